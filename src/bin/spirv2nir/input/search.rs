//! Expands the folders on the command line into files.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// Extensions that claim to be SPIR-V: a file in a folder that has one is never passed over.
const EXTENSIONS: [&str; 3] = ["spv", "spirv", "spvasm"];

/// One file to work on.
pub struct Input {
    pub path: PathBuf,
    /// The path below the folder that was named, or else the file's name.
    pub relative: PathBuf,
    /// Whether it was found in a folder instead of being named.
    pub found: bool,
}

impl Input {
    /// The name to show to the user.
    pub fn name(&self) -> String {
        if self.path == Path::new("-") { "<stdin>".to_owned() } else { self.path.display().to_string() }
    }
}

/// The files that `paths` name, in the order given, with each folder's modules sorted by name.
pub fn collect(paths: &[PathBuf]) -> Vec<Input> {
    let mut inputs = Vec::new();
    for path in paths {
        if path.is_dir() && path != Path::new("-") {
            inputs.extend(modules_in(path));
        } else {
            let relative = path.file_name().filter(|&name| name != "-").unwrap_or("stdin".as_ref()).into();
            inputs.push(Input { path: path.clone(), relative, found: false });
        }
    }
    inputs
}

fn modules_in(folder: &Path) -> impl Iterator<Item = Input> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let visible = walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git");
    visible.filter_map(move |entry| {
        let path = match entry {
            Ok(entry) => Some(entry.into_path()).filter(|path| is_module(path))?,
            // Reading it fails in the same way, and that is reported in its turn.
            Err(error) => error.path()?.to_owned(),
        };
        let relative = path.strip_prefix(folder).ok()?.to_owned();
        Some(Input { path, relative, found: true })
    })
}

fn is_module(path: &Path) -> bool {
    let claims =
        path.extension().is_some_and(|found| EXTENSIONS.iter().any(|e| found.eq_ignore_ascii_case(e)));
    // A broken link is an error to report. A pipe or a device would block.
    (claims && !path.exists()) || (path.is_file() && (claims || super::may_be_spirv(path)))
}
