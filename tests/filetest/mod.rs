//! One file test: a module, and runs of the tool on it with what each must print.

mod directives;
mod pattern;

use std::path::Path;

use crate::common;
use directives::{Directives, Run};

/// The back end must be able to express what these leave. It may refuse the result of other passes.
const PIPELINES: [&str; 3] = ["ssa", "optimize", "explicit-io"];

pub struct FileTest {
    words: Vec<u32>,
    runs: Vec<Run>,
}

impl FileTest {
    pub fn load(path: &Path) -> Result<FileTest, String> {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let is_assembly = extension == "spvasm";
        let Directives { target_env, generator, runs } =
            Directives::parse(&text, if is_assembly { ";" } else { "//" })?;
        let mut words = match &*extension {
            "spvasm" => testkit::assemble(&text, &target_env),
            "hlsl" => testkit::compile_hlsl(&text, "frag"),
            stage => testkit::compile_glsl(&text, stage, &target_env),
        }?;
        words[2] = generator.unwrap_or(words[2]);
        Ok(FileTest { words, runs })
    }

    /// Checks what each run prints.
    pub fn check(&self) -> Result<(), String> {
        self.runs.iter().try_for_each(|run| {
            let result = self.run_tool(run, &["--verbose", "--validate-each"]);
            let context =
                |reason| format!("run: {}\n{reason}\n{}{}", run.line(), result.stderr, result.text());
            check_run(run, &result).map_err(context)
        })
    }

    /// Checks that the back end gives valid SPIR-V after each run, if the file is valid for Vulkan itself.
    pub fn round_trip(&self) -> Result<(), String> {
        if testkit::validate(&self.words).is_err() {
            return Ok(());
        }
        let has_own_output =
            |run: &Run| run.has_flag(&["--emit", "--annotate", "--library", "--list-entry-points"]);
        self.runs.iter().filter(|run| run.errors.is_empty() && !has_own_output(run)).try_for_each(|run| {
            let result = self.run_tool(run, &["--emit", "spirv"]);
            match result.status {
                Some(0) => testkit::validate(&testkit::to_words(&result.stdout)),
                Some(1) if run.passes().any(|pass| !PIPELINES.contains(&pass)) => Ok(()),
                _ => Err(result.stderr),
            }
            .map_err(|reason| format!("run: {} --emit spirv\n{reason}", run.line()))
        })
    }

    fn run_tool(&self, run: &Run, more: &[&str]) -> common::Run {
        common::run(common::tool().args(&run.arguments).args(more).arg("-"), &testkit::to_bytes(&self.words))
    }
}

fn check_run(run: &Run, result: &common::Run) -> Result<(), String> {
    let expected_status = i32::from(!run.errors.is_empty());
    if result.status != Some(expected_status) {
        return Err(format!("expected exit status {expected_status}, got {:?}", result.status));
    }
    let warnings = messages(&result.stderr, "warning:");
    if run.warnings.is_empty() && run.errors.is_empty() && !warnings.is_empty() {
        return Err("there is a warning, but no `warning:` line".to_owned());
    }
    pattern::check(&run.warnings, &warnings)?;
    pattern::check(&run.errors, &messages(&result.stderr, "error:"))?;
    pattern::check(&run.checks, &result.text())
}

/// One line for each message with this label, its position included but not the assembly that it quotes.
fn messages(stderr: &str, label: &str) -> String {
    let joined = stderr.replace("\n       -->", " -->");
    joined.lines().filter(|line| line.starts_with(label)).collect::<Vec<_>>().join("\n")
}
