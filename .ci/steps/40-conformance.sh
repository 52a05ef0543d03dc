# The compute scripts of the Vulkan conformance suite, at every level.
need_shared
SPIRV2NIR_CTS=$SPIRV2NIR_SHARED/suites/cts cargo test --locked --workspace --test cts -- --ignored --nocapture
