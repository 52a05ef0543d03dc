# The oldest Rust that is supported builds the libraries and the tool, and a 32-bit host stores the same bytes.
command -v node >/dev/null || need_packages nodejs
version=$(grep -oP '^rust-version = "\K[^"]+' Cargo.toml)
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/spirv2nir-rust-$version
if [ ! -x "$prefix/bin/cargo" ]; then
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge \
        "rust=$version" "rust-std-wasm32-unknown-unknown=$version" >/dev/null
fi

# Without optimisation, which is quicker, and keeps the checks that would show a length overflowing 32 bits.
old_cargo() {
    PATH=$prefix/bin:$PATH cargo --config profile.dev.opt-level=0 --config profile.dev.package.spirv2nir-interpreter.opt-level=0 \
        "$@" --locked --quiet --target-dir "$SCRATCH/target"
}
old_cargo build -p spirv2nir -p spirv2nir-capi
old_cargo build -p spirv2nir-wasm-check --target wasm32-unknown-unknown

export SPIRV2NIR_WASM=$SCRATCH/target/wasm32-unknown-unknown/debug/spirv2nir_wasm_check.wasm
compare=(cargo test --locked --workspace --test same_bytes -- --ignored --nocapture)
SPIRV2NIR_CORPUS=tests/samples/corpus "${compare[@]}"
need_shared "the corpus"
SPIRV2NIR_CORPUS=$SPIRV2NIR_SHARED/corpus SPIRV2NIR_SAMPLE=11 "${compare[@]}"
