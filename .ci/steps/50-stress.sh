# A short run of each fuzz target. Then the corpus: mutated, and on a small stack.
cargo fmt --manifest-path fuzz/Cargo.toml --check
cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target --all-targets -- -D warnings
for target in words structured pipelines wrong_code c_api stored; do
    FUZZ_RUNS=3000 fuzz/run "$target" 20 >"$SCRATCH/log" 2>&1 || { tail -n 60 "$SCRATCH/log"; exit 1; }
    echo "$target: $(grep number_of_executed_units "$SCRATCH/log")"
done

need_shared "the corpus"
export SPIRV2NIR_CORPUS=$SPIRV2NIR_SHARED/corpus SPIRV2NIR_MUTATIONS=10000
cargo test --locked --workspace --test mutations --test limits -- --ignored --nocapture
