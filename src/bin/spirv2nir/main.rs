//! The `spirv2nir` tool: reads modules, translates them, runs passes and writes the result.
//!
//! `args` parses the command line, and `input` finds and decodes the files. `session` runs a `job` for each file, in
//! parallel, and delivers the results in order. A job calls the library, `emit` renders its result, and `diagnose` turns
//! its errors into the messages of `problem`.

#![forbid(unsafe_code)]

mod args;
mod diagnose;
mod emit;
mod input;
mod job;
mod json;
mod listing;
mod module;
mod output;
mod parallel;
mod problem;
mod session;
mod slice;
mod statistics;
mod summary;
mod translation_args;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ColorChoice, CommandFactory, Parser};
use spirv2nir::nir::passes;

use args::{Args, Emit};
use input::Inputs;
use problem::Severity;

const EXIT_REFUSED: u8 = 1;
/// `EX_SOFTWARE` of BSD's `sysexits.h`.
const EXIT_BUG: u8 = 70;

fn main() -> ExitCode {
    let args = Args::parse();
    match args.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let worst = if args.files.is_empty() {
        describe_self(&args).err().and_then(|error| session::report_write_error(&error))
    } else {
        let inputs = input::collect(&args);
        if let Err(message) = check_usage(&args, &inputs) {
            Args::command().error(ErrorKind::ArgumentConflict, message).exit();
        }
        session::run(&args, &inputs)
    };
    match worst {
        None | Some(Severity::Warning) => ExitCode::SUCCESS,
        Some(Severity::Refusal) => ExitCode::from(EXIT_REFUSED),
        Some(Severity::Bug) => ExitCode::from(EXIT_BUG),
    }
}

/// Answers the options that need no input.
fn describe_self(args: &Args) -> io::Result<()> {
    let mut text = Vec::new();
    if let Some(shell) = args.completions {
        clap_complete::generate(shell, &mut Args::command(), "spirv2nir", &mut text);
    } else if args.man {
        clap_mangen::Man::new(Args::command()).render(&mut text)?;
    } else {
        list_passes(&mut text)?;
    }
    io::stdout().write_all(&text)
}

fn list_passes(text: &mut impl Write) -> io::Result<()> {
    let (pipelines, single): (Vec<_>, Vec<_>) = passes::all().partition(|pass| pass.is_pipeline());
    let width = passes::all().map(|pass| pass.name().len()).max().unwrap_or(0);
    for (heading, group) in [("Pipelines", pipelines), ("Passes", single)] {
        writeln!(text, "{heading}:")?;
        for pass in group {
            writeln!(text, "  {:width$}  {}", pass.name(), pass.summary())?;
        }
        writeln!(text)?;
    }
    writeln!(text, "Settings, which hold for the whole list:")?;
    for setting in passes::settings() {
        writeln!(text, "  {:width$}  {}", format!("{}=VALUE", setting.name()), setting.summary())?;
    }
    Ok(())
}

/// Checks the usage rules that `clap` cannot express, because they depend on values or on the files.
fn check_usage(args: &Args, inputs: &Inputs) -> Result<(), String> {
    if args.annotate && args.emit != Emit::Nir {
        return Err("--annotate adds to the IR listing, so it needs --emit nir".into());
    }
    if let Some(path) = args.output_file().filter(|path| args.emit != Emit::None && inputs.contains(path))
        && !rewrites_in_place(args, path)
    {
        return Err(format!("-o {path:?} would overwrite an input; name another file"));
    }
    if args.out_dir.is_some() {
        let mut names: Vec<&Path> = inputs.files.iter().map(|input| input.relative.as_path()).collect();
        names.sort();
        if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(format!(
                "two inputs are named {:?}; give --out-dir a folder that holds both",
                pair[0]
            ));
        }
    } else if args.emit == Emit::Spirv {
        if args.is_batch() {
            return Err("--emit spirv writes one module for each entry point; add --out-dir DIR".into());
        }
        if args.output_file().is_none() && io::stdout().is_terminal() {
            return Err("--emit spirv writes binary, and this is a terminal; add -o FILE or a pipe".into());
        }
    }
    Ok(())
}

/// Whether the output replaces the binary module that it was made from with another, which is allowed.
fn rewrites_in_place(args: &Args, output: &Path) -> bool {
    let is_library =
        args.link.iter().any(|library| library.canonicalize().ok() == output.canonicalize().ok());
    args.emit == Emit::Spirv && input::is_binary(output) && !is_library
}
