//! The levels of a test: whether the driver gets the original module, or its round trip with which passes.

use std::collections::HashSet;
use std::fmt;
use std::ops::ControlFlow;

use anyhow::{Context, Error, Result, ensure};
use spirv2nir::Options;

use crate::dispatch::Shader;

/// The variable that chooses the levels, separated by spaces: `original none ssa optimize,explicit-io`.
const VARIABLE: &str = "SPIRV2NIR_TEST_LEVELS";
const DEFAULT_LEVELS: &str = "original none ssa optimize explicit-io";
const INTERPRETER_LEVELS: &str = "interpret:none interpret:lower-all";

/// The words as they are, or their round trip through the frontend, some passes and the back end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Level {
    /// The driver gets the original words.
    Original,
    /// The driver gets the back end's output after these passes, given as for `--passes`.
    RoundTrip(String),
    /// The same, but the passes run under an instruction limit that makes one of them fail. The driver gets what is left.
    AfterFailure(String, u32),
    /// The interpreter runs the IR after these passes.
    Interpreted(String),
}

impl Level {
    /// `original`, `none` for a round trip without passes, or a list of passes. After `interpret:`, the last two mean
    /// the interpreter.
    pub fn named(name: &str) -> Level {
        if let Some(passes) = name.strip_prefix("interpret:") {
            return Level::named(passes).interpreted();
        }
        match name {
            "original" => Level::Original,
            "none" => Level::RoundTrip(String::new()),
            passes => Level::RoundTrip(passes.to_owned()),
        }
    }

    /// The levels that `SPIRV2NIR_TEST_LEVELS` names, or else the standard ones.
    pub fn selected() -> Vec<Level> {
        Level::selected_or(DEFAULT_LEVELS)
    }

    /// Like [`selected`](Self::selected), but the standard levels include the interpreter.
    pub fn selected_with_interpreter() -> Vec<Level> {
        Level::selected_or(&format!("{DEFAULT_LEVELS} {INTERPRETER_LEVELS}"))
    }

    /// The levels that `SPIRV2NIR_TEST_LEVELS` names, or else those that `default` does.
    pub fn selected_or(default: &str) -> Vec<Level> {
        let names = std::env::var(VARIABLE).unwrap_or_else(|_| default.to_owned());
        names.split_whitespace().map(Level::named).collect()
    }

    /// A level for each different shader that the passes leave when they fail, as the limit grows from 0.
    pub fn failures(words: &[u32], passes: &str) -> Result<Vec<Level>> {
        let translated = translate(words, &Options::new(), "")?;
        let (mut levels, mut seen) = (Vec::new(), HashSet::new());
        for limit in std::iter::successors(Some(0u32), |limit| limit.checked_add(limit / 3 + 1)) {
            let (shader, has_failed) = run_under_limit(translated.clone(), passes, limit)?;
            if !has_failed {
                break;
            } else if seen.insert(shader.to_string()) {
                levels.push(Level::AfterFailure(passes.to_owned(), limit));
            }
        }
        Ok(levels)
    }

    /// The same passes, with the interpreter in place of the back end and the driver.
    pub fn interpreted(&self) -> Level {
        match self {
            Level::RoundTrip(passes) => Level::Interpreted(passes.clone()),
            other => other.clone(),
        }
    }

    /// The words that the driver gets for `shader`.
    pub(crate) fn apply(&self, shader: &Shader) -> Result<Vec<u32>> {
        ensure!(!matches!(self, Level::Interpreted(_)), "the interpreter cannot run this kind of pipeline");
        if *self == Level::Original {
            return Ok(shader.words.to_vec());
        }
        let output = spirv2nir_backend::Options::new().entry_point(shader.entry_point);
        let words = spirv2nir_backend::emit(&self.translate(shader)?, &output)?;
        validate(&words)?;
        Ok(words)
    }

    /// The IR of `shader` after this level's passes.
    pub(crate) fn translate(&self, shader: &Shader) -> Result<nir::Shader> {
        let entries = shader.specialization.iter().map(|it| (it.constant_id, it.offset as usize, it.size));
        let mut options = Options::new()
            .entry_point(shader.entry_point)
            .specialization_data(entries, &shader.specialization_data);
        // A module for a dispatch may have other stages too. One for a graphics pipeline has only its own.
        if spirv2nir::entry_points(shader.words)?.iter().any(|entry| entry.stage() == nir::Stage::Compute) {
            options = options.stage(nir::Stage::Compute);
        }
        match self {
            Level::Original => translate(shader.words, &options, ""),
            Level::RoundTrip(passes) | Level::Interpreted(passes) => {
                translate(shader.words, &options, passes)
            }
            Level::AfterFailure(passes, limit) => {
                Ok(run_under_limit(translate(shader.words, &options, "")?, passes, *limit)?.0)
            }
        }
    }
}

/// Translates a module and runs passes on it. The IR must be valid after each step.
pub fn translate(words: &[u32], options: &Options, passes: &str) -> Result<nir::Shader> {
    let mut shader = spirv2nir::translate(words, options)?;
    shader.validate().context("after translation")?;
    let mut validity = Ok(());
    let outcome = nir::passes::run_with(&mut shader, passes, &Default::default(), &mut |step| {
        validity = step.shader().validate().with_context(|| format!("after {}", step.name()));
        if validity.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    validity?;
    outcome?;
    Ok(shader)
}

/// Gives the shader that the passes leave, with its old limit, and whether they failed at `limit`.
fn run_under_limit(mut shader: nir::Shader, passes: &str, limit: u32) -> Result<(nir::Shader, bool)> {
    let old_limit = shader.instruction_limit();
    shader.set_instruction_limit(limit);
    let has_failed = match nir::passes::run(&mut shader, passes) {
        Err(error) if error.kind() == nir::passes::ErrorKind::Limit => true,
        outcome => outcome.map(|_| false)?,
    };
    shader.set_instruction_limit(old_limit);
    shader.validate().with_context(|| format!("after {passes} under a limit of {limit}"))?;
    Ok((shader, has_failed))
}

/// Checks that a module is valid for the device, which has the bit operations of maintenance 9 at every width.
pub fn validate(words: &[u32]) -> Result<()> {
    testkit::validate_with(words, &["--target-env", "vulkan1.4", "--allow-vulkan-32-bit-bitwise"])
        .map_err(Error::msg)
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Level::Original => "original",
            Level::RoundTrip(passes) if passes.is_empty() => "none",
            Level::RoundTrip(passes) => passes,
            Level::Interpreted(passes) => return write!(f, "interpret:{}", Level::RoundTrip(passes.clone())),
            Level::AfterFailure(passes, limit) => return write!(f, "{passes}, failed at a limit of {limit}"),
        })
    }
}
