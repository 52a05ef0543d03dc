//! One file test: an input, and runs on it with what each must print.
//!
//! The input is a SPIR-V module, which `module` gives to the tool, or printed IR, on which `ir` runs the passes in this
//! process. Either way a run leaves an exit status and two streams, and `directives` and `pattern` judge those.

mod directives;
mod ir;
mod module;
mod pattern;

use std::path::Path;

use crate::common::Outcome;
use directives::{Directives, Run};

pub struct FileTest {
    input: Box<dyn Input>,
    runs: Vec<Run>,
}

/// What a file's runs work on.
trait Input {
    fn run(&self, run: &Run) -> Result<Outcome, String>;

    /// Writes the result of a run in a form that can be read back, and reads it.
    fn round_trip(&self, run: &Run) -> Result<(), RoundTripError>;

    /// Whether each run is there to show a pass at work, so that its checks must tell its output from its input.
    fn tests_a_pass(&self) -> bool;
}

enum RoundTripError {
    /// The result has no valid SPIR-V form, which a `no-round-trip:` directive may state.
    Impossible(String),
    /// No directive excuses it.
    Bug(String),
}

impl FileTest {
    pub fn load(path: &Path) -> Result<FileTest, String> {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let directives = Directives::parse(&text, if extension == "spvasm" { ";" } else { "//" })?;
        let input: Box<dyn Input> = match &*extension {
            "nir" => Box::new(ir::Ir::parse(&text, directives.library_line)?),
            _ => Box::new(module::Module::compile(&text, &extension, &directives)?),
        };
        Ok(FileTest { input, runs: directives.runs })
    }

    /// Checks what each run prints.
    pub fn check(&self) -> Result<(), String> {
        for run in &self.runs {
            let heading = format!("run: {}", run.line());
            let outcome = self.input.run(run).map_err(|reason| format!("{heading}\n{reason}"))?;
            check_outcome(run, &outcome)
                .and_then(|()| self.compare_with_input(run, &outcome))
                .map_err(|reason| format!("{heading}\n{reason}\n{}{}", outcome.stderr, outcome.text()))?;
        }
        Ok(())
    }

    /// Checks that the passes of an `unchanged:` run did nothing, and that other checks of a pass are not vacuous.
    fn compare_with_input(&self, run: &Run, outcome: &Outcome) -> Result<(), String> {
        let must_change = self.input.tests_a_pass() && run.errors.is_empty();
        if !run.is_unchanged && !must_change {
            return Ok(());
        }
        let before = self.input.run(&run.without_passes())?.text();
        if run.is_unchanged && before != outcome.text() {
            return Err(format!("the IR should be unchanged, but it was\n{before}and is now"));
        }
        if !run.is_unchanged && pattern::check(&run.checks, &before).is_ok() {
            return Err(
                "the checks also hold without the passes; add one that does not, or `unchanged:`".into()
            );
        }
        Ok(())
    }

    /// Checks that the result of each run survives a round trip, or that the file says why it cannot.
    ///
    /// The round trip is tried either way, so a `no-round-trip:` that is no longer true fails too.
    pub fn round_trip(&self) -> Result<(), String> {
        for run in self.runs.iter().filter(|run| run.errors.is_empty()) {
            let problem = match (self.input.round_trip(run), run.skips_round_trip) {
                (Ok(()), false) | (Err(RoundTripError::Impossible(_)), true) => continue,
                (Ok(()), true) => "the round trip works, so remove `no-round-trip:`".to_owned(),
                (Err(RoundTripError::Impossible(reason)), false) => {
                    format!("{reason}\nIf that is as it should be, say why in a `no-round-trip:` directive.")
                }
                (Err(RoundTripError::Bug(reason)), _) => reason,
            };
            return Err(format!("run: {}\n{problem}", run.line()));
        }
        Ok(())
    }

    /// The pass of each successful run that has exactly one, and whether it must change the shader.
    pub fn passes_run_alone(&self) -> impl Iterator<Item = (&str, bool)> {
        self.runs.iter().filter(|run| run.errors.is_empty()).filter_map(|run| {
            let passes: Vec<&str> = run.pass_list().filter(|item| !item.contains('=')).collect();
            (passes.len() == 1).then(|| (passes[0], !run.is_unchanged))
        })
    }
}

fn check_outcome(run: &Run, outcome: &Outcome) -> Result<(), String> {
    let expected_status = i32::from(!run.errors.is_empty());
    if outcome.status != Some(expected_status) {
        return Err(format!("expected exit status {expected_status}, got {:?}", outcome.status));
    }
    let warnings = messages(&outcome.stderr, "warning:");
    if run.warnings.is_empty() && run.errors.is_empty() && !warnings.is_empty() {
        return Err("there is a warning, but no `warning:` line".to_owned());
    }
    pattern::check(&run.warnings, &warnings)?;
    pattern::check(&run.errors, &messages(&outcome.stderr, "error:"))?;
    pattern::check(&run.checks, &outcome.text())
}

/// One line for each message with this label, its position included but not the assembly that it quotes.
fn messages(stderr: &str, label: &str) -> String {
    let joined = stderr.replace("\n       -->", " -->");
    joined.lines().filter(|line| line.starts_with(label)).collect::<Vec<_>>().join("\n")
}
