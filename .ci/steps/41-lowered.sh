# The cases, random programs and edge values once more, after the lowerings that a scalar back end would run.
lowered=optimize,explicit-io,lower-descriptors,lower-non-uniform,lower-system-values
lowered+=,lower-small-ints,lower-int64,scalarize-alu,scalarize-phis,optimize,from-ssa
SPIRV2NIR_TEST_LEVELS=$lowered SPIRV2NIR_SEEDS=200..400 \
    cargo test --locked --workspace --no-fail-fast --test cases --test random --test alu -- cases random round_trip
