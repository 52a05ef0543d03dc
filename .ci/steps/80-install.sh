# The tool does its main job outside the checkout, installed from Git and from its packages.
repository=$PWD
export CARGO_TARGET_DIR=$SCRATCH/target CARGO_PROFILE_DEV_OPT_LEVEL=0
install=(cargo install --quiet --debug)

check_installed() {
    cp "$repository/examples/shaders/textured.frag.spv" .
    "$1/bin/spirv2nir" --optimize textured.frag.spv | grep 'texture2D albedo'
    "$1/bin/spirv2nir" --run --image 0.0=1x1 textured.frag.spv | grep 'pixel 0,0: discarded'
}

# Installing from the packages, below, is what verifies them.
cargo package --quiet --workspace --allow-dirty --no-verify
cd "$SCRATCH" || exit

"${install[@]}" --locked --root from-git --git "file://$repository" spirv2nir
check_installed from-git

for package in spirv2nir spirv2nir-nir spirv2nir-interpreter spirv2nir-backend; do
    mkdir "$package"
    tar -xzf "target/package/$package"-[0-9]*.crate -C "$package" --strip-components 1
done
# The packages stand in for their published copies.
"${install[@]}" --root from-packages --path spirv2nir \
    --config "patch.crates-io.spirv2nir-nir.path='$SCRATCH/spirv2nir-nir'" \
    --config "patch.crates-io.spirv2nir-interpreter.path='$SCRATCH/spirv2nir-interpreter'" \
    --config "patch.crates-io.spirv2nir-backend.path='$SCRATCH/spirv2nir-backend'"
check_installed from-packages
