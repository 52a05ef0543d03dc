# The lowerings on lavapipe, and a sample of the conformance scripts through them.
export SPIRV2NIR_TEST_LEVELS="subgroup-size=8,robust=ssbo,address-format=function_temp:offset32,optimize,split-samplers,lower-all"
cargo test --locked --workspace --test cases --test graphics --test rays --test random
need_shared "the conformance scripts"
export SPIRV2NIR_SAMPLE=5
SPIRV2NIR_CTS=$SPIRV2NIR_SHARED/suites/cts cargo test --locked --workspace --test cts -- --ignored --nocapture
