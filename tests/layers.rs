//! The frontend's modules depend on each other one way: each may use only those that `src/lib.rs` declares before it.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// The files of a top-level module, apart from its tests.
fn files_of(source: &Path, module: &str) -> Vec<PathBuf> {
    let folder = source.join(module);
    let mut files =
        if folder.is_dir() { testkit::files_under(folder) } else { vec![folder.with_extension("rs")] };
    files.retain(|file| !file.ends_with("tests.rs"));
    files
}

#[test]
fn each_layer_uses_only_earlier_ones() {
    let source = testkit::repository().join("src");
    let root = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let layers: Vec<&str> =
        root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(layers.len() > 1, "src/lib.rs declares no layers");
    let path = Regex::new(r"\bcrate::(?:\{([^;]*)\}|(\w+))").unwrap();

    let mut wrong = Vec::new();
    for (position, layer) in layers.iter().enumerate() {
        for file in files_of(&source, layer) {
            let text = std::fs::read_to_string(&file).unwrap();
            let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for found in path.captures_iter(&code) {
                let list = found.get(1).or(found.get(2)).unwrap().as_str();
                // A name that is no layer is one of the crate's re-exports, which would hide its layer.
                for used in list.split(',').map(str::trim).filter(|used| !used.is_empty()) {
                    if !layers[..=position].contains(&used) {
                        wrong.push(format!("{} uses crate::{used}", file.display()));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
