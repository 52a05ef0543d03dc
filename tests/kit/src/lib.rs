//! Helpers for the tests and the benchmark: outside tools, the corpus, generated modules and a parser for printed IR.
//! Only the parser depends on the product, and only on `nir`.
//!
//! A missing tool or an unreadable corpus is a problem of the set-up, so the helper panics and says what to do.
//! A shader that a tool refuses is a test result, so it comes back as `Err` with the tool's message.

#![forbid(unsafe_code)]

pub mod corpus;
mod ir;
mod locate;
mod parallel;
pub mod shapes;
mod spirv_tools;

pub use ir::{ParseError, check_print_and_parse, parse_ir};
pub use locate::{header, lavapipe, lavapipe_manifest, tool, vulkan_loader};
pub use parallel::parallel_map;
pub use spirv_tools::{
    assemble, compile_glsl, compile_hlsl, disassemble, run_tool, validate, validate_for, validate_with,
};

use std::path::{Path, PathBuf};

/// The words of a little-endian module. Bytes after the last whole word are dropped.
pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The bytes of a module, little-endian.
pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Reads a binary module.
pub fn read_words(path: impl AsRef<Path>) -> Vec<u32> {
    let path = path.as_ref();
    to_words(&std::fs::read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display())))
}

/// Every file under `folder`, at any depth, sorted by path.
pub fn files_under(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut folders = vec![folder.as_ref().to_owned()];
    while let Some(folder) = folders.pop() {
        let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
        for entry in entries.unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display())) {
            let path = entry.path();
            if path.is_dir() { folders.push(path) } else { files.push(path) }
        }
    }
    files.sort();
    files
}

/// Keeps the items that the environment asks for.
///
/// `SPIRV2NIR_FILTER=a,b` keeps those whose name contains `a` or `b`. `SPIRV2NIR_SAMPLE=N` then keeps every Nth.
pub fn select<T>(items: Vec<T>, name: impl Fn(&T) -> String) -> Vec<T> {
    let filter = std::env::var("SPIRV2NIR_FILTER").unwrap_or_default();
    items
        .into_iter()
        .filter(|item| filter.split(',').any(|part| name(item).contains(part)))
        .step_by(count_from_env("SPIRV2NIR_SAMPLE").unwrap_or(1))
        .collect()
}

fn count_from_env(variable: &str) -> Option<usize> {
    let value = std::env::var(variable).ok()?;
    let count = value.parse().ok().filter(|&count| count > 0);
    Some(count.unwrap_or_else(|| panic!("{variable} must be a positive number, not {value:?}")))
}

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the kit is in tests/kit")
}
