//! A file test whose input is printed IR. The tool does not read that, so each run calls the passes directly.

use std::ops::ControlFlow;

use spirv2nir::nir::{Shader, passes};

use super::directives::Run;
use super::{Input, RoundTripError};
use crate::common::Outcome;

pub struct Ir {
    shader: Shader,
    options: passes::Options,
}

impl Ir {
    /// The text from the line `library_line` on, if there is one, is a library for the pass `link`.
    pub fn parse(text: &str, library_line: Option<usize>) -> Result<Ir, String> {
        // Blank lines stand in for the other part, so that errors name the lines of the file.
        let parse_part = |is_library: bool| {
            let is_in_part = |number| library_line.is_some_and(|first| number >= first) == is_library;
            let lines =
                (1..).zip(text.lines()).map(|(number, line)| if is_in_part(number) { line } else { "" });
            testkit::parse_ir(&lines.collect::<Vec<_>>().join("\n")).map_err(|error| error.to_string())
        };
        let mut options = passes::Options::new();
        if library_line.is_some() {
            options = options.library(parse_part(true)?.into());
        }
        Ok(Ir { shader: parse_part(false)?, options })
    }

    /// The shader after the passes of a run, with the error of the one that failed.
    ///
    /// It fails if a pass leaves invalid IR, or if its report of progress does not match what it did.
    fn run_passes(&self, run: &Run) -> Result<(Shader, Option<passes::Error>), String> {
        if !run.without_passes().arguments.is_empty() {
            return Err("a run on IR takes only `--passes` and `--optimize`".to_owned());
        }
        let list = run.pass_list().collect::<Vec<_>>().join(",");
        let (mut shader, mut text, mut problem) = (self.shader.clone(), self.shader.to_string(), None);
        let result = passes::run_with(&mut shader, &list, &self.options, &mut |step| {
            let (name, before) = (step.name(), std::mem::replace(&mut text, step.shader().to_string()));
            if let Err(error) = step.shader().validate() {
                problem = Some(format!("the IR is invalid after {name}: {error}"));
            } else if step.progress() != (before != text) {
                problem = Some(format!("{name} wrongly reports its progress as {}", step.progress()));
            }
            if problem.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if let Some(problem) = problem {
            return Err(format!("{problem}\n{shader}"));
        }
        shader.validate().map_err(|error| format!("a pass that failed left invalid IR: {error}"))?;
        Ok((shader, result.err()))
    }
}

impl Input for Ir {
    fn run(&self, run: &Run) -> Result<Outcome, String> {
        Ok(match self.run_passes(run)? {
            (shader, None) => {
                Outcome { status: Some(0), stdout: shader.to_string().into(), stderr: String::new() }
            }
            (_, Some(error)) => {
                Outcome { status: Some(1), stdout: Vec::new(), stderr: format!("error: {error}\n") }
            }
        })
    }

    /// A fragment of IR need not be a whole Vulkan shader, so the round trip goes through the printer and the parser.
    fn round_trip(&self, run: &Run) -> Result<(), RoundTripError> {
        let (shader, _) = self.run_passes(run).map_err(RoundTripError::Bug)?;
        testkit::check_print_and_parse(&shader).map_err(RoundTripError::Bug)
    }

    fn tests_a_pass(&self) -> bool {
        true
    }
}
