# A sample of the corpus in the interpreter, before and after each pass.
need_shared
export SPIRV2NIR_CORPUS=$SPIRV2NIR_SHARED/corpus
SPIRV2NIR_SAMPLE=7 cargo test --locked --workspace --test compare -- --ignored --nocapture
SPIRV2NIR_SAMPLE=13 SPIRV2NIR_PASSES=target=minimal,finalize cargo test --locked --workspace --test compare -- --ignored --nocapture
