//! The flags of `--run` and `--compare-each`. The doc comments on the fields are the text of `--help`.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use clap::{ArgGroup, ValueEnum, value_parser};
use nir_interpreter::{Descriptor, Sampler};
use spirv2nir::nir::Slot;

use super::syntax::{self, Data, ImageSource, Invocation, Save, Word};

/// Every vertex has inputs of its own, so their number bounds the memory that those take.
pub const MOST_INVOCATIONS: u32 = 1 << 16;

/// What to interpret, and the settings that both uses share.
#[derive(clap::Args)]
#[command(next_help_heading = "Interpreter")]
#[command(group = ArgGroup::new("interpreted").args(["run", "compare_each"]).multiple(true))]
pub struct Interpretation {
    /// Interpret the shader after the passes, and print its buffers and outputs instead of the IR
    #[arg(long, conflicts_with_all = ["all", "library", "list_entry_points", "out_dir", "annotate"])]
    pub run: bool,

    /// Run the shader on generated inputs before and after each pass, and exit with 70 if a result changes
    #[arg(long, conflicts_with_all = ["library", "list_entry_points"])]
    pub compare_each: bool,

    /// The seed of the inputs that --compare-each generates [default: 0]
    #[arg(long, value_name = "N", requires = "compare_each")]
    pub seed: Option<u64>,

    /// The invocations in a subgroup [default: the subgroup-size of --passes, or 32 to run and 8 to compare]
    #[arg(long, value_name = "N", requires = "interpreted", value_parser = syntax::subgroup_size)]
    pub subgroup_size: Option<u32>,

    /// The most instructions that all invocations may run [default: 100 million to run, 2 million to compare]
    #[arg(long, value_name = "N", requires = "interpreted")]
    pub step_limit: Option<u64>,
}

/// What `--run` binds, launches and shows.
#[derive(clap::Args)]
#[command(next_help_heading = "With --run")]
#[group(requires = "run")]
pub struct RunArgs {
    /// Bind a buffer: decimal, 0x... or float words, WORD*COUNT to repeat one, &SET.BINDING for an address; or @FILE
    #[arg(long, value_name = "SET.BINDING=WORD,...", value_parser = syntax::buffer)]
    pub buffer: Vec<(Descriptor, Data)>,

    /// Set the push constants, with words as for --buffer
    #[arg(long, value_name = "WORD,...", allow_hyphen_values = true, value_parser = syntax::data)]
    pub push_constants: Option<Data>,

    /// Set a kernel's argument, or a loose uniform of OpenGL, with words as for --buffer
    #[arg(long, value_name = "LOCATION=WORD,...", value_parser = syntax::uniform)]
    pub uniform: Vec<(u32, Data)>,

    /// Bind a texture or a storage image from a PNG file, or a blank one of WxH texels. Repeat it for more layers
    #[arg(long, value_name = "SET.BINDING=PNG", value_parser = syntax::image)]
    pub image: Vec<(Descriptor, ImageSource)>,

    /// Set a sampler, such as 0.1=nearest,clamp [default: linear,repeat,less]
    #[arg(long, value_name = "SET.BINDING=MODE,...", value_parser = syntax::sampler)]
    pub sampler: Vec<(Descriptor, Sampler)>,

    /// Set an input by its location or its built-in's name, with / between vertices, such as 0=0.5,1/2,3
    #[arg(long, value_name = "LOCATION=VALUE,...", value_parser = syntax::input)]
    pub input: Vec<(Slot, Vec<Vec<Word>>)>,

    /// The number of workgroups [default: 1,1,1]
    #[arg(long, value_name = "X,Y,Z", value_parser = syntax::groups)]
    pub groups: Option<[u32; 3]>,

    /// The number of vertices or rays [default: as many as --input lists, or 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MOST_INVOCATIONS)))]
    pub invocations: Option<u32>,

    /// The pixels that a fragment shader is drawn over [default: 1x1, or 256x256 if an output is saved]
    #[arg(long, value_name = "WxH", value_parser = syntax::size)]
    pub viewport: Option<[u32; 2]>,

    /// Read zeros outside a buffer or an image, and drop writes there, instead of stopping with an error
    #[arg(long)]
    pub robust_access: bool,

    /// Save a buffer's bytes, or an image or a fragment output as a PNG, such as 0.1=out.bin or 0=frame.png
    #[arg(long, value_name = "WHAT=FILE", value_parser = syntax::save)]
    pub save: Vec<Save>,

    /// How to print the words of buffers [default: uint]
    #[arg(long, value_name = "FORM")]
    pub print_as: Option<WordForm>,

    /// Print the IR to standard error with the values of one invocation: its number, or a pixel as X,Y
    #[arg(long, value_name = "INVOCATION", value_parser = syntax::invocation)]
    pub trace: Option<Invocation>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum WordForm {
    /// Unsigned decimal
    #[default]
    Uint,
    /// Signed decimal
    Int,
    /// Floats of 32 bits
    Float,
    /// Hexadecimal
    Hex,
}

impl RunArgs {
    /// The files that the flags read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let buffers = self.buffer.iter().map(|(_, data)| data);
        let data = buffers.chain(self.uniform.iter().map(|(_, data)| data)).chain(&self.push_constants);
        data.filter_map(Data::file).chain(self.image.iter().filter_map(|(_, source)| source.file()))
    }

    /// Refuses a place that is set twice. Only `--image` gives that a meaning.
    pub fn check_repeats(&self) -> Result<(), String> {
        let images: BTreeSet<_> = self.image.iter().map(|image| image.0).collect();
        if let Some((descriptor, _)) = self.buffer.iter().find(|buffer| images.contains(&buffer.0)) {
            return Err(format!("both --buffer and --image bind {descriptor}"));
        }
        check_distinct("--buffer", &self.buffer)?;
        check_distinct("--uniform", &self.uniform)?;
        check_distinct("--sampler", &self.sampler)?;
        check_distinct("--input", &self.input)
    }
}

fn check_distinct<K: Ord + Display, V>(flag: &str, settings: &[(K, V)]) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    match settings.iter().find(|(place, _)| !seen.insert(place)) {
        Some((place, _)) => Err(format!("{flag} sets {place} twice")),
        None => Ok(()),
    }
}
