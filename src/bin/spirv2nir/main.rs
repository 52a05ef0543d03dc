//! The `spirv2nir` tool: reads modules, translates them, runs passes and writes the result.
//!
//! `args` parses the command line, `usage` checks it, and `input` finds and decodes the files. `session` makes what is
//! `common` to all files, runs a `job` for each in parallel, and delivers the results in order. A job calls the library,
//! `emit` renders its result, and `diagnose` turns its errors into the messages of `problem`. `run` and `compare` hand
//! the shader to the interpreter.

#![forbid(unsafe_code)]

mod args;
mod common;
mod compare;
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
mod run;
mod session;
mod slice;
mod statistics;
mod summary;
mod translation_args;
mod usage;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ColorChoice, CommandFactory, Parser};
use spirv2nir::nir::passes;

use args::Args;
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
        if let Err(message) = usage::check(&args, &inputs) {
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
