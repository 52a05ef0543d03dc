# The same for the modules of further producers, and for those that the conformance suite hands to a driver.
need_shared
for suite in producers cts-modules; do
    SPIRV2NIR_CORPUS=$SPIRV2NIR_SHARED/suites/$suite cargo test --locked --workspace --test corpus --test reflection -- --ignored --nocapture
done
