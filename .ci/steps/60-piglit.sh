# piglit's OpenGL tests through zink and the layer: all at one level, and a different sample at each of the others.
need_shared
need_packages piglit
# With a test among the targets, Cargo reuses what it built for the tests.
cargo build --locked --workspace --lib --test layer
export SPIRV2NIR_LAYER_DIR=${CARGO_TARGET_DIR:-target}/debug

# Each level is PASSES/N, and runs every Nth test.
for level in optimize/1 /23 ssa/29 explicit-io/13 target=minimal,finalize/7; do
    backend/layer/checks/logged "${level%/*}" "$SPIRV2NIR_SHARED/tools/piglit" --every "${level#*/}"
done
SPIRV2NIR_LINK=1 backend/layer/checks/logged optimize "$SPIRV2NIR_SHARED/tools/piglit" --every 5
