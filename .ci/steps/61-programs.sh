# Real programs under the layer: vkcube shows its cube, and ncnn computes the same results as without it.
need_packages vulkan-tools xvfb xauth x11-apps netpbm
# With a test among the targets, Cargo reuses what it built for the tests.
cargo build --locked --workspace --lib --test layer
python3 -m pip install -q --no-deps --target "$SCRATCH/python" ncnn==1.0.20261020 numpy
python3 -m pip install -q --target "$SCRATCH/lint" ruff==0.17.8 mypy==2.5.0
export PYTHONPATH=$SCRATCH/python:$SCRATCH/lint
"$SCRATCH/lint/bin/ruff" check --no-cache backend/layer/checks
python3 -m mypy --strict --ignore-missing-imports --cache-dir "$SCRATCH/mypy" backend/layer/checks/network.py
SPIRV2NIR_LAYER_DIR=$(realpath "${CARGO_TARGET_DIR:-target}/debug")
export SPIRV2NIR_LAYER_DIR
layer=$PWD/backend/layer
cd "$SCRATCH" || exit

for passes in "" ssa optimize explicit-io; do
    "$layer/checks/logged" "$passes" xvfb-run -a -s "-screen 0 400x400x24" "$layer/checks/cube"
done

# ncnn would load a driver that these name without the loader, which therefore has to search for it.
export XDG_DATA_DIRS=${VK_DRIVER_FILES%/vulkan/icd.d/*}
unset VK_DRIVER_FILES VK_ICD_FILENAMES
export NCNN_VULKAN_DRIVER=libvulkan.so.1 GALLIVM_PERF=nopt
python3 "$layer/checks/network.py" >expected
"$layer/checks/logged" explicit-io python3 "$layer/checks/network.py" >found
"$layer/checks/same-numbers" expected found
