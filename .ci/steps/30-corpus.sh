# Every entry point of the corpus, through every pipeline and back to valid SPIR-V, and through the printer and the
# parser. Then the coverage of the grammar, and reflection before and after lowering.
need_shared
SPIRV2NIR_CORPUS=$SPIRV2NIR_SHARED/corpus cargo test --locked --workspace --test corpus --test coverage --test reflection -- --ignored --nocapture
# The frontend gives the same with its fast paths off.
SPIRV2NIR_CORPUS=$SPIRV2NIR_SHARED/corpus cargo test --locked --workspace --lib fast_path -- --ignored
