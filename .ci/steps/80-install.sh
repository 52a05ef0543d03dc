# The tool does its main job outside the checkout, installed from Git and from its packages.
repository=$PWD
install=(cargo install --quiet --debug --target-dir "$repository/target")

check_installed() {
    cp "$repository/examples/shaders/textured.frag.spv" .
    "$1/bin/spirv2nir" --optimize textured.frag.spv | grep 'texture2D albedo'
}

# Installing from the packages, below, is what verifies them.
cargo package --quiet --workspace --allow-dirty --no-verify --target-dir target
cd "$SCRATCH"

"${install[@]}" --locked --root from-git --git "file://$repository" spirv2nir
check_installed from-git

for package in spirv2nir spirv2nir-nir spirv2nir-backend; do
    mkdir "$package"
    tar -xzf "$repository/target/package/$package"-[0-9]*.crate -C "$package" --strip-components 1
done
# The packages stand in for their published copies.
"${install[@]}" --root from-packages --path spirv2nir \
    --config "patch.crates-io.spirv2nir-nir.path='$SCRATCH/spirv2nir-nir'" \
    --config "patch.crates-io.spirv2nir-backend.path='$SCRATCH/spirv2nir-backend'"
check_installed from-packages
