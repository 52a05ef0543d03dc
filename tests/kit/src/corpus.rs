//! A folder of real shaders, with a `manifest.tsv` that has one row for each entry point.
//!
//! The columns are `file`, `stage`, `entry`, `valid` (`vulkan`, `spirv` or `invalid`) and `mesa` (`ok` or `refused`).

use std::fmt;
use std::path::{Path, PathBuf};

/// What `spirv-val` says of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    /// Valid for Vulkan.
    Vulkan,
    /// Valid SPIR-V, but not for Vulkan.
    Spirv,
    /// Not valid.
    Invalid,
}

/// One entry point of the corpus.
#[derive(Clone, Debug)]
pub struct Row {
    /// The module's path within the corpus.
    pub file: String,
    /// The module's full path.
    pub path: PathBuf,
    /// The short name of the stage.
    pub stage: String,
    /// The name of the entry point.
    pub entry: String,
    /// What `spirv-val` says of the module.
    pub validity: Validity,
    /// Whether Mesa's frontend accepts the entry point.
    pub mesa_accepts: bool,
}

impl Row {
    /// Reads the module.
    pub fn words(&self) -> Vec<u32> {
        crate::read_words(&self.path)
    }

    /// Whether the module is under one of these folders of the corpus, such as `apps/`.
    pub fn is_under(&self, folders: &[&str]) -> bool {
        folders.iter().any(|folder| self.file.starts_with(folder))
    }

    fn parse(folder: &Path, line: &str) -> Option<Row> {
        let [file, stage, entry, valid, mesa] = line.split('\t').collect::<Vec<_>>().try_into().ok()?;
        let validity = match valid {
            "vulkan" => Validity::Vulkan,
            "spirv" => Validity::Spirv,
            "invalid" => Validity::Invalid,
            _ => return None,
        };
        Some(Row {
            file: file.to_owned(),
            path: folder.join(file),
            stage: stage.to_owned(),
            entry: entry.to_owned(),
            validity,
            mesa_accepts: mesa == "ok",
        })
    }
}

/// Prints the arguments that make the `spirv2nir` tool translate this row, from within the corpus.
impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -s {} -e {}", self.file, self.stage, self.entry)
    }
}

/// The folder that `SPIRV2NIR_CORPUS` names. A relative path starts at the root of the repository.
pub fn folder() -> PathBuf {
    let named =
        std::env::var_os("SPIRV2NIR_CORPUS").expect("set SPIRV2NIR_CORPUS to the folder of the corpus");
    crate::repository().join(named)
}

/// Every row of the manifest in `folder`.
pub fn read_manifest(folder: &Path) -> Vec<Row> {
    let path = folder.join("manifest.tsv");
    let text = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    let parse = |line| Row::parse(folder, line).unwrap_or_else(|| panic!("bad row in the manifest: {line}"));
    text.lines().skip(1).map(parse).collect()
}

/// The rows of the corpus in [`folder`] that [`select`](crate::select) keeps.
pub fn rows() -> Vec<Row> {
    crate::select(read_manifest(&folder()), Row::to_string)
}
