# Formatting, lints and documentation, of all code.
need_packages shellcheck
cargo fmt --all --check
cargo clippy --locked --workspace --all-targets -- -D warnings
# The library as a driver builds it.
cargo check --locked -p spirv2nir --no-default-features
RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --no-deps
{
    git ls-files '*.sh'
    git grep -lE '^#!.*\b(ba)?sh$' -- ':!*.rs' ':!*.md'
} | sort -u | xargs shellcheck --shell=bash --external-sources
