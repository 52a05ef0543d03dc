# The cases, pipelines and random programs on lavapipe after `finalize`, and the conformance scripts.
export SPIRV2NIR_TEST_LEVELS="target=minimal,finalize target=desktop,subgroup-size=8,alu-features=none,finalize"
cargo test --locked --workspace --test cases --test graphics --test rays --test random
need_shared "the conformance scripts"
export SPIRV2NIR_TEST_LEVELS=target=minimal,finalize
SPIRV2NIR_CTS=$SPIRV2NIR_SHARED/suites/cts cargo test --locked --workspace --test cts -- --ignored --nocapture
