//! The usage rules that `clap` cannot express, because they depend on values or on the files.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::args::{Args, Emit};
use crate::input::{self, Inputs};

pub fn check(args: &Args, inputs: &Inputs) -> Result<(), String> {
    if args.link_stages
        && args
            .files
            .iter()
            .any(|path| path == Path::new("-") || path.exists() && !path.is_file() && !path.is_dir())
    {
        return Err("--link-stages reads each input twice, so it takes files and no pipe".into());
    }
    check_interpretation(args)?;
    check_saves(args, inputs)?;
    check_output(args, inputs)
}

fn check_interpretation(args: &Args) -> Result<(), String> {
    if args.interpretation.run && args.is_batch() {
        return Err("--run takes one file, and no folder".into());
    }
    if args.interpretation.run && args.emit() != Emit::None {
        return Err(
            "--run prints its results instead of the shader; drop --emit, or add --trace N for the IR".into(),
        );
    }
    if args.interpretation.compare_each && args.passes().is_empty() {
        return Err("--compare-each has no passes to check; add --passes A,B or --optimize".into());
    }
    if let Some((given, assumed)) = args.interpretation.subgroup_size.zip(args.assumed_subgroup_size())
        && given != assumed
    {
        return Err(format!("--subgroup-size {given} contradicts subgroup-size={assumed} in --passes"));
    }
    args.run.check_repeats()
}

fn check_saves(args: &Args, inputs: &Inputs) -> Result<(), String> {
    let mut outputs: HashSet<PathBuf> = args.output_file().map(destination).into_iter().collect();
    for path in args.run.save.iter().map(|save| &save.path) {
        if inputs.contains(path) {
            return Err(format!("--save to {path:?} would overwrite an input; name another file"));
        }
        if !outputs.insert(destination(path)) {
            return Err(format!("two outputs go to {path:?}"));
        }
    }
    Ok(())
}

/// The one name of a file that may not exist yet.
fn destination(path: &Path) -> PathBuf {
    let in_real_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

fn check_output(args: &Args, inputs: &Inputs) -> Result<(), String> {
    if args.annotate && args.emit() != Emit::Nir {
        return Err("--annotate adds to the IR listing, so it needs --emit nir".into());
    }
    if let Some(path) = args.output_file().filter(|path| args.has_output() && inputs.contains(path))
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
    } else if let Some((form, unit)) = binary_form(args.emit()) {
        if args.is_batch() {
            return Err(format!("--emit {form} writes one {unit} for each entry point; add --out-dir DIR"));
        }
        if args.output_file().is_none() && io::stdout().is_terminal() {
            return Err(format!(
                "--emit {form} writes binary, and this is a terminal; add -o FILE or a pipe"
            ));
        }
    }
    Ok(())
}

/// The name of a form of output that is no text, and what one such file is called.
fn binary_form(emit: Emit) -> Option<(&'static str, &'static str)> {
    match emit {
        Emit::Spirv => Some(("spirv", "module")),
        Emit::Cache => Some(("cache", "file")),
        _ => None,
    }
}

/// Whether the output replaces the binary module that it was made from with another, which is allowed.
fn rewrites_in_place(args: &Args, output: &Path) -> bool {
    let is_library =
        args.link.iter().any(|library| library.canonicalize().ok() == output.canonicalize().ok());
    args.emit() == Emit::Spirv && input::is_binary(output) && !is_library
}
