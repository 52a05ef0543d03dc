# The example driver, with no part of Mesa: real programs, the compute cases and the conformance scripts.
need_packages vulkan-tools
cargo build --locked --workspace --lib --test driver
SPIRV2NIR_DRIVER_DIR=$(realpath "${CARGO_TARGET_DIR:-target}/debug")
export SPIRV2NIR_DRIVER_DIR SPIRV2NIR_TEST_LEVELS=original
run=$PWD/backend/driver/run

"$run" vulkaninfo >"$SCRATCH/info"
grep 'deviceName.*spirv2nir example driver' "$SCRATCH/info"
"$run" cargo test --locked --workspace --test cases -- --exact cases --nocapture

# ncnn must give the numbers that it gives on lavapipe.
python3 -m pip install -q --no-deps --target "$SCRATCH/python" ncnn==1.0.20261020 numpy
checks=$PWD/backend/layer/checks
(
    cd "$SCRATCH" || exit
    export PYTHONPATH=$SCRATCH/python NCNN_VULKAN_DRIVER=libvulkan.so.1 GALLIVM_PERF=nopt
    python3 "$checks/network.py" >expected
    "$run" python3 "$checks/network.py" >found
    # ncnn picks other kernels here, and each driver's halves are up to 5e-3 from its own floats.
    "$checks/same-numbers" expected found 8e-3
)

need_shared "runwords and the conformance scripts"
SPIRV2NIR_CTS=$SPIRV2NIR_SHARED/suites/cts "$run" cargo test --locked --workspace --test cts -- --ignored --nocapture
# shellcheck source=/dev/null
source "$SPIRV2NIR_SHARED/tools/env.sh"
glslangValidator --quiet -V --stdin -S comp -o "$SCRATCH/square.spv" \
    <<<$'#version 450\nlayout(binding = 0) buffer B { uint w[]; };\nvoid main() { w[1] = w[0] * w[0]; }'
[ "$("$run" runwords "$SCRATCH/square.spv" 7 0)" = "7 49" ]
