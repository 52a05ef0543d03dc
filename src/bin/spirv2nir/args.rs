//! The command line, as `clap` parses it. The doc comments on the fields are the text of `--help`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{ColorChoice, Parser, ValueEnum, ValueHint};
use spirv2nir::nir::{Shader, Stage, passes};
use spirv2nir::{EntryPoint, Options};

use crate::run::{Interpretation, RunArgs};
use crate::translation_args::Translation;

const AFTER_HELP: &str = "\
Examples:
  spirv2nir shader.spv                       Print the IR as translated
  spirv2nir -s fs --optimize shader.spv      Pick an entry point and optimise it
  spirv2nir --passes ssa --emit none dumps/  Check a whole folder and print a summary
  spirv2nir --run --buffer 0.0=1,2,3 a.spv   Run a shader without a GPU, and print its buffer
  spirv2nir --optimize --compare-each a.spv  Check that no pass changes a result

Exit status: 0 done, 1 input refused, 2 wrong usage, 70 a bug in spirv2nir.";

/// Translate SPIR-V to a compact NIR-style IR
#[derive(Parser)]
#[command(name = "spirv2nir", version, after_help = AFTER_HELP, arg_required_else_help = true, max_term_width = 120)]
pub struct Args {
    /// SPIR-V as a binary, a C array, hex words or assembly; a stored shader; a folder of such files; or - for standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    #[arg(required_unless_present_any = ["list_passes", "completions", "man"])]
    pub files: Vec<PathBuf>,

    #[command(flatten)]
    pub selection: Selection,

    #[command(flatten)]
    pub translation: Translation,

    /// Run these passes and pipelines in order, such as ssa, optimize or explicit-io
    #[arg(long, value_name = "A,B", value_parser = pass_list, help_heading = "Passes")]
    passes: Vec<String>,

    /// Link imported functions against this library, such as libclc, before any other pass
    #[arg(long, value_name = "LIBRARY", value_hint = ValueHint::FilePath, help_heading = "Passes")]
    pub link: Vec<PathBuf>,

    /// Link the entry points as the stages of one graphics pipeline, before any pass
    #[arg(long, conflicts_with_all = ["library", "list_entry_points"], help_heading = "Passes")]
    pub link_stages: bool,

    /// Add the algebraic rules of FILE to the built-in ones
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Passes")]
    pub rules: Vec<PathBuf>,

    /// Run the optimize pipeline, after any other passes
    #[arg(long, help_heading = "Passes")]
    optimize: bool,

    /// Validate the IR after every pass, not only after translation and at the end
    #[arg(long, help_heading = "Passes")]
    pub validate_each: bool,

    /// List the pipelines, passes and settings that --passes takes
    #[arg(long, exclusive = true, help_heading = "Passes")]
    pub list_passes: bool,

    /// What to write [default: nir, or none with --run and --compare-each]
    #[arg(long, value_name = "FORM", help_heading = "Output")]
    emit: Option<Emit>,

    /// Write to FILE instead of standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,

    /// Write one file for each entry point into DIR, named after its input
    #[arg(long, value_name = "DIR", conflicts_with = "output", help_heading = "Output")]
    #[arg(value_hint = ValueHint::DirPath)]
    pub out_dir: Option<PathBuf>,

    /// Show in the IR listing which SPIR-V instruction each part came from
    #[arg(long, help_heading = "Output")]
    pub annotate: bool,

    #[command(flatten)]
    pub interpretation: Interpretation,

    #[command(flatten)]
    pub run: RunArgs,

    /// Print the IR to standard error after translation and after each pass
    #[arg(long, help_heading = "Reports")]
    pub print_after_each: bool,

    /// Print counts of what went in and what came out
    #[arg(long, help_heading = "Reports")]
    pub stats: bool,

    /// Print the time that translation and each pass took
    #[arg(long, help_heading = "Reports")]
    pub timings: bool,

    /// Show warnings
    #[arg(short, long, help_heading = "Reports")]
    pub verbose: bool,

    /// When to use colour; auto follows the terminal and NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Reports")]
    pub color: ColorChoice,

    /// How many files to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N", help_heading = "Other")]
    jobs: Option<NonZeroUsize>,

    /// Print the completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true, help_heading = "Other")]
    pub completions: Option<clap_complete::Shell>,

    /// Print the manual page
    #[arg(long, exclusive = true, help_heading = "Other")]
    pub man: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Entry points")]
pub struct Selection {
    /// The stage: vs tcs tes gs fs cs cl task mesh rgen rahit rchit rmiss rint rcall, or a long form such as fragment
    #[arg(short, long)]
    pub stage: Option<Stage>,

    /// The name of the entry point
    #[arg(short, long)]
    pub entry: Option<String>,

    /// Take every entry point that matches, as with several files or a folder
    #[arg(short, long)]
    pub all: bool,

    /// Translate every exported function instead of an entry point
    #[arg(long, conflicts_with_all = ["entry", "all", "list_entry_points"])]
    pub library: bool,

    /// List the entry points that match, and translate nothing
    #[arg(short, long, conflicts_with_all = ["emit", "out_dir"])]
    pub list_entry_points: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// The IR as text
    Nir,
    /// Vulkan SPIR-V, made from the IR by the reference back end
    Spirv,
    /// The shader's interface and needs
    Json,
    /// The control flow, for Graphviz
    Dot,
    /// The stored form of the IR, which is also taken as input
    Cache,
    /// Nothing: only check
    None,
}

impl Emit {
    /// What `--out-dir` appends to a file's name.
    pub fn extension(self) -> &'static str {
        match self {
            Emit::Nir => ".nir",
            Emit::Spirv => ".out.spv",
            Emit::Json => ".json",
            Emit::Dot => ".dot",
            Emit::Cache => ".cache",
            Emit::None => "",
        }
    }
}

impl Selection {
    pub fn matches(&self, entry: &EntryPoint) -> bool {
        self.admits(entry.stage(), Some(entry.name()))
    }

    pub fn matches_stored(&self, shader: &Shader) -> bool {
        self.admits(shader.stage(), entry_name(shader))
    }

    fn admits(&self, stage: Stage, name: Option<&str>) -> bool {
        self.stage.is_none_or(|wanted| wanted == stage)
            && self.entry.as_deref().is_none_or(|wanted| Some(wanted) == name)
    }
}

/// The name of a shader's entry point, unless it is a library.
pub fn entry_name(shader: &Shader) -> Option<&str> {
    shader.entry_point().map(|function| shader.text(shader.function(function).name()))
}

impl Args {
    /// The library's options.
    pub fn options(&self) -> Options {
        let Selection { stage, entry, library, .. } = &self.selection;
        let options = self.translation.options().library(*library).spirv_offsets(self.annotate);
        entry.iter().fold(stage.iter().copied().fold(options, Options::stage), Options::entry_point)
    }

    /// The options for a library of `--link`.
    pub fn library_options(&self) -> Options {
        self.translation.options().library(true)
    }

    /// The passes to run, as one list.
    pub fn passes(&self) -> String {
        let lists = self.passes.iter().map(String::as_str).chain(self.optimize.then_some("optimize"));
        (!self.link.is_empty()).then_some("link").into_iter().chain(lists).collect::<Vec<_>>().join(",")
    }

    /// The value that the list of passes gives a setting.
    fn setting(&self, name: &str) -> Option<&str> {
        let items = self.passes.iter().flat_map(|list| list.split(','));
        items.filter_map(|item| item.trim().strip_prefix(name)?.strip_prefix('=')).next_back()
    }

    /// The subgroup size that the passes are told to assume.
    pub fn assumed_subgroup_size(&self) -> Option<u32> {
        self.setting("subgroup-size")?.parse().ok()
    }

    /// The subgroup size of the interpreter, unless it is left to choose.
    pub fn subgroup_size(&self) -> Option<u32> {
        self.interpretation.subgroup_size.or(self.assumed_subgroup_size())
    }

    /// The workgroup size for a kernel that requires none.
    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        let sides = self.setting("workgroup-size")?.split('x').map(|side| side.parse().ok());
        sides.collect::<Option<Vec<u32>>>()?.try_into().ok()
    }

    /// The form in which the shader is written.
    pub fn emit(&self) -> Emit {
        let is_interpreted = self.interpretation.run || self.interpretation.compare_each;
        self.emit.unwrap_or(if is_interpreted { Emit::None } else { Emit::Nir })
    }

    /// Whether anything goes to the main output.
    pub fn has_output(&self) -> bool {
        self.interpretation.run || self.emit() != Emit::None
    }

    /// The file of `-o`, unless that is standard output.
    pub fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// How many files to work on at once. Threads beyond a few for each core would only take memory.
    pub fn threads(&self) -> usize {
        const MOST_PER_CORE: usize = 4;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        self.jobs.map_or(cores, |jobs| jobs.get().min(cores * MOST_PER_CORE))
    }

    /// Whether every matching entry point is taken, and a summary follows.
    pub fn is_batch(&self) -> bool {
        self.selection.all
            || self.link_stages
            || self.files.len() > 1
            || self.files.iter().any(|path| path.is_dir())
    }
}

/// Tries the list on an empty shader, so that a wrong name is wrong usage before any file is read.
fn pass_list(list: &str) -> Result<String, String> {
    match passes::run(&mut Shader::new(Stage::Compute), list) {
        Err(error) if error.kind() == passes::ErrorKind::UnknownPass => {
            Err(format!("{error}; see --list-passes"))
        }
        _ => Ok(list.to_owned()),
    }
}
