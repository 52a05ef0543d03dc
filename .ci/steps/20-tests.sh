# The README's test command, which needs no outside data.
tests/run --locked --workspace --no-fail-fast

# The samples that the manual's commands use.
SPIRV2NIR_CORPUS=tests/samples/corpus cargo test --locked --workspace --test corpus -- --ignored
SPIRV2NIR_CTS=tests/samples/conformance cargo test --locked --workspace --test cts -- --ignored
