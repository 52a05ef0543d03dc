//! Expands the folders on the command line into files.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use walkdir::WalkDir;

use crate::args::{Args, Emit};
use crate::problem::Problem;

/// Extensions that claim to be SPIR-V: a file in a folder that has one is never skipped.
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

/// All that a run reads.
#[derive(Default)]
pub struct Inputs {
    /// In the order given, with each folder's modules sorted by name.
    pub files: Vec<Input>,
    /// One for each link that the search did not follow.
    pub warnings: Vec<Problem>,
    /// The libraries, the rules, and the buffers and images of `--run`.
    other_files: Vec<PathBuf>,
    /// The paths of all those files, without links. Only a run that replaces a file needs them.
    real_paths: OnceCell<HashSet<PathBuf>>,
}

impl Inputs {
    /// Whether a path leads to a regular file that the run reads, under any name.
    pub fn contains(&self, path: &Path) -> bool {
        let real_paths = || {
            let paths = self.files.iter().map(|input| &input.path).chain(&self.other_files);
            let stdin = Path::new("/dev/stdin");
            paths
                .filter_map(|path| fs::canonicalize(if path == Path::new("-") { stdin } else { path }).ok())
                .collect()
        };
        path.is_file()
            && fs::canonicalize(path)
                .is_ok_and(|real| self.real_paths.get_or_init(real_paths).contains(&real))
    }
}

/// The files that the command line names.
pub fn collect(args: &Args) -> Inputs {
    let other_files =
        args.link.iter().chain(&args.rules).cloned().chain(args.run.files().map(Path::to_owned)).collect();
    let mut inputs = Inputs { other_files, ..Inputs::default() };
    for path in &args.files {
        if path.is_dir() && path != Path::new("-") {
            Search::new(path, args.out_dir.as_deref()).run(&mut inputs);
        } else {
            let relative = path.file_name().filter(|&name| name != "-").unwrap_or("stdin".as_ref()).into();
            inputs.files.push(Input { path: path.clone(), relative, found: false });
        }
    }
    inputs
}

/// The search of one folder. It follows links, and enters each real folder once.
struct Search<'a> {
    root: &'a Path,
    real_root: PathBuf,
    /// The folder of `--out-dir`, unless it contains the root, where its files cannot be told from inputs.
    real_out_dir: Option<PathBuf>,
    entered: HashSet<PathBuf>,
}

impl<'a> Search<'a> {
    fn new(root: &'a Path, out_dir: Option<&Path>) -> Self {
        let real_root = real_path(root);
        let real_out_dir =
            out_dir.map(real_path).filter(|out| *out == real_root || !real_root.starts_with(out));
        Search { root, real_root, real_out_dir, entered: HashSet::new() }
    }

    fn run(mut self, inputs: &mut Inputs) {
        let walk = WalkDir::new(self.root).follow_links(true).sort_by_file_name().into_iter();
        let mut walk = walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git");
        while let Some(entry) = walk.next() {
            let mut pass_over = |path: &Path, why: &str| {
                inputs.warnings.push(Problem::warning(why).about(path.display().to_string()));
            };
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    if entry.depth() > 0 && !self.enters(entry.path(), entry.path_is_symlink()) {
                        pass_over(entry.path(), REPEATED_FOLDER);
                        walk.skip_current_dir();
                    }
                }
                Ok(entry) => self.add(entry.path(), is_module(entry.path()), inputs),
                Err(error) => match error.path() {
                    Some(path) if error.loop_ancestor().is_some() => pass_over(path, REPEATED_FOLDER),
                    Some(path) if !path.exists() && !claims_spirv(path) => {
                        pass_over(path, "this link leads nowhere")
                    }
                    // Listed as an input: reading it will fail too, and the error is then reported in order.
                    path => self.add(path.unwrap_or(self.root), true, inputs),
                },
            }
        }
    }

    /// Whether to search a folder. One below the root is searched under its own name and not through a link, and a
    /// parent of the root is never searched.
    fn enters(&mut self, folder: &Path, is_link: bool) -> bool {
        let real = real_path(folder);
        let leads_back = is_link && (real.starts_with(&self.real_root) || self.real_root.starts_with(&real));
        !leads_back && self.entered.insert(real)
    }

    fn add(&self, path: &Path, is_wanted: bool, inputs: &mut Inputs) {
        if is_wanted && !self.is_output(path) {
            let relative = path.strip_prefix(self.root).unwrap_or(path).to_owned();
            inputs.files.push(Input { path: path.to_owned(), relative, found: true });
        }
    }

    /// Whether an earlier run with the same `--out-dir` may have written this file.
    fn is_output(&self, path: &Path) -> bool {
        let mut endings = Emit::value_variants().iter().map(|emit| emit.extension());
        endings.any(|ending| !ending.is_empty() && path.to_string_lossy().ends_with(ending))
            && self.real_out_dir.as_ref().is_some_and(|out_dir| real_path(path).starts_with(out_dir))
    }
}

const REPEATED_FOLDER: &str = "this folder is passed over, since the search already covers all or part of it";

/// The canonical path, or the path itself if it does not exist.
fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn claims_spirv(path: &Path) -> bool {
    path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// Whether a search takes this file. It never takes a pipe or a device, since reading one could block.
fn is_module(path: &Path) -> bool {
    path.is_file() && (claims_spirv(path) || super::may_be_spirv(path))
}
