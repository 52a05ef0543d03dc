# The README's test command, which needs no outside data.
tests/run --locked --workspace --no-fail-fast
