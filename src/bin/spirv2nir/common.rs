//! What all jobs of a run share, and is made before the first: the options of the passes, and the linked stages.

use std::path::Path;

use spirv2nir::nir::passes::{self, VaryingCounts};
use spirv2nir::nir::{Shader, Stage};

use crate::args::Args;
use crate::diagnose;
use crate::input::{self, Contents, Input};
use crate::listing::Listing;
use crate::problem::Problem;

pub struct Common {
    pub pass_options: passes::Options,
    /// With `--link-stages`, the entry points of all files once they are linked.
    stages: Vec<Shader>,
    pub varyings: Option<VaryingCounts>,
}

impl Common {
    pub fn new(args: &Args, inputs: &[Input]) -> Result<Self, Problem> {
        let mut options = passes::Options::new();
        for path in &args.link {
            options = options.library(library(args, path).map_err(about(path))?.into());
        }
        for path in &args.rules {
            options = options.rules(rules(path).map_err(about(path))?);
        }
        let mut common = Common { pass_options: options, stages: Vec::new(), varyings: None };
        if args.link_stages {
            for input in inputs {
                common.stages.extend(entry_points(args, &input.path).map_err(about(&input.path))?);
            }
            let mut stages: Vec<&mut Shader> = common.stages.iter_mut().collect();
            let counts = passes::link_stages(&mut stages, &common.pass_options);
            common.varyings = Some(counts.map_err(|error| diagnose::pass_refusal(&error))?);
        }
        Ok(common)
    }

    /// The shader that takes the place of an entry point. A pipeline has at most one of each stage.
    pub fn linked(&self, stage: Stage) -> Option<&Shader> {
        self.stages.iter().find(|shader| shader.stage() == stage)
    }
}

fn about(path: &Path) -> impl Fn(Problem) -> Problem {
    move |problem| problem.about(path.display().to_string())
}

fn refusal_in(words: &[u32]) -> impl Fn(spirv2nir::Error) -> Problem + Copy {
    move |error| diagnose::refusal(&error, &Listing::new(words))
}

fn library(args: &Args, path: &Path) -> Result<Shader, Problem> {
    match input::read(path, &args.translation)? {
        Contents::Module(input::Module { words, .. }) => {
            spirv2nir::translate(&words, &args.library_options()).map_err(refusal_in(&words))
        }
        Contents::Stored(shader) => Ok(*shader),
    }
}

fn rules(path: &Path) -> Result<passes::Rules, Problem> {
    input::read_text(path)?.parse().map_err(|error: passes::Error| Problem::refusal(error.to_string()))
}

/// Translates the entry points of a file that match.
fn entry_points(args: &Args, path: &Path) -> Result<Vec<Shader>, Problem> {
    let words = match input::read(path, &args.translation)? {
        Contents::Module(module) => module.words,
        Contents::Stored(shader) => {
            return Ok(Vec::from_iter(args.selection.matches_stored(&shader).then_some(*shader)));
        }
    };
    let all = spirv2nir::entry_points(&words).map_err(refusal_in(&words))?;
    let translate = |entry: &spirv2nir::EntryPoint| {
        let options = args.options().stage(entry.stage()).entry_point(entry.name());
        spirv2nir::translate(&words, &options).map_err(refusal_in(&words))
    };
    // Only a few stages can be linked, so that one more is enough for the error.
    const MOST_STAGES: usize = 5;
    all.iter().filter(|entry| args.selection.matches(entry)).take(MOST_STAGES + 1).map(translate).collect()
}
