# Every entry point of the corpus, through every pipeline and back to valid SPIR-V.
need_shared
SPIRV2NIR_CORPUS=$SPIRV2NIR_SHARED/corpus cargo test --locked --workspace --test corpus --test coverage --test reflection -- --ignored --nocapture
