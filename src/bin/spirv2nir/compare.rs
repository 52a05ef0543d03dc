//! `--compare-each`: checks after each pass that the shader still gives the results that it gave as translated.
//!
//! Every step is checked against the one baseline, and not against the step before. So the original runs only once, and
//! small differences cannot add up unseen.

use nir_interpreter::{Baseline, Comparison, Difference, Error, Verdict};
use spirv2nir::nir::Shader;

use crate::args::Args;
use crate::problem::{BUG_HINT, Problem, Severity};

/// The passes that change a shader's interface on purpose. What they leave becomes the new baseline.
const INTERFACE_PASSES: [&str; 3] = ["link", "remove-unread-varyings", "kernel-to-compute"];

/// How many lines of the inputs a difference shows.
const SHOWN_INPUT_LINES: usize = 24;

/// What came of the comparison of one entry point.
pub enum Outcome {
    /// No pass changed a result. The runs reached this many of the shader's instructions.
    Same {
        reached: usize,
        instructions: usize,
    },
    /// The cause, without what is particular to one pass or invocation.
    NotCompared(String),
    Different,
}

/// Follows one shader through its passes.
pub struct Comparer {
    settings: Comparison<'static>,
    baseline: Result<Baseline<'static>, Error>,
    /// The coverage of the first baseline that a pass was checked against.
    coverage: Option<Outcome>,
    /// Why the first step that could not be judged was not, and its pass if the baseline was not to blame.
    undecided: Option<(Error, Option<&'static str>)>,
    /// The passes that could not be judged since the last one that could. A difference may come from any of them.
    unchecked: Vec<&'static str>,
    /// A message for each step that is not compared.
    notes: Vec<String>,
    is_different: bool,
}

impl Comparer {
    pub fn new(args: &Args, shader: &Shader) -> Self {
        let mut settings = Comparison::new();
        settings = args.interpretation.seed.into_iter().fold(settings, Comparison::with_seed);
        settings = args.interpretation.step_limit.into_iter().fold(settings, Comparison::with_step_limit);
        settings = args.subgroup_size().into_iter().fold(settings, Comparison::with_subgroup_size);
        Self {
            settings,
            baseline: settings.baseline(shader),
            coverage: None,
            undecided: None,
            unchecked: Vec::new(),
            notes: Vec::new(),
            is_different: false,
        }
    }

    /// Checks the shader after a pass that changed it.
    pub fn check(&mut self, pass: &'static str, shader: &Shader) -> Result<(), Problem> {
        if INTERFACE_PASSES.contains(&pass) {
            self.notes
                .push(format!("{pass} changes the interface, so later passes are compared with its result"));
            self.baseline = self.settings.baseline(shader);
            self.unchecked.clear();
            return Ok(());
        }
        let baseline = match &self.baseline {
            Ok(baseline) => baseline,
            Err(error) => {
                self.undecided.get_or_insert((error.clone(), None));
                return Ok(());
            }
        };
        match baseline.check(shader) {
            Verdict::Different(difference) => {
                self.is_different = true;
                return Err(self.describe(pass, &difference));
            }
            Verdict::NotCompared(error) => {
                self.undecided.get_or_insert((error, Some(pass)));
                self.unchecked.push(pass);
            }
            _ => {
                self.coverage.get_or_insert(coverage(baseline));
                self.unchecked.clear();
            }
        }
        Ok(())
    }

    pub fn is_different(&self) -> bool {
        self.is_different
    }

    /// The outcome and the notes. An entry point counts as compared only if no pass was left unjudged.
    pub fn finish(mut self) -> (Outcome, Vec<String>) {
        let outcome = match (self.undecided, self.coverage, self.baseline) {
            _ if self.is_different => Ok(Outcome::Different),
            (Some(undecided), ..) => Err(undecided),
            (None, Some(coverage), _) => Ok(coverage),
            (None, None, baseline) => {
                baseline.map(|baseline| coverage(&baseline)).map_err(|error| (error, None))
            }
        };
        let outcome = outcome.unwrap_or_else(|(error, pass)| {
            let message = error.to_string();
            self.notes.push(pass.map_or(message.clone(), |pass| format!("after {pass}, {message}")));
            Outcome::NotCompared(message.split(", in invocation").next().unwrap_or_default().into())
        });
        (outcome, self.notes)
    }

    fn describe(&self, pass: &str, difference: &Difference) -> Problem {
        let mut problem = Problem::new(Severity::Bug, format!("the pass {pass} changes a result"))
            .note("difference", difference.to_string());
        if !self.unchecked.is_empty() {
            let earlier = self.unchecked.join(", ");
            problem =
                problem.note("note", format!("the cause may be a pass that could not be judged: {earlier}"));
        }
        let inputs = difference.inputs().to_string();
        for line in inputs.lines().take(SHOWN_INPUT_LINES) {
            problem = problem.note("input", line);
        }
        if let more @ 1.. = inputs.lines().count().saturating_sub(SHOWN_INPUT_LINES) {
            problem = problem.note("input", format!("and {more} more lines"));
        }
        problem.hint("--print-after-each shows what the pass did").hint(BUG_HINT)
    }
}

fn coverage(baseline: &Baseline<'_>) -> Outcome {
    Outcome::Same { reached: baseline.instructions_reached(), instructions: baseline.instructions() }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    /// A shader that multiplies the first 200 words of a buffer by a factor.
    fn scaling(factor: u32) -> Shader {
        let word = |at| {
            format!(
                "32 %old{at} = @load_ssbo (%buffer, {at}) (align=4)
                %new{at} = imul %old{at}, {factor}
                @store_ssbo (%buffer, {at}, %new{at}) (align=4)\n"
            )
        };
        let words: String = (0..800).step_by(4).map(word).collect();
        let buffer = "%buffer = @resource_index (0) (desc_type=storage_buffer, range=1)";
        testkit::parse_ir(&format!("impl main {{\n{buffer}\n{words}}}")).unwrap()
    }

    /// No pass of ours is known to be wrong, so the tests of the whole tool cannot reach this.
    #[test]
    fn a_wrong_pass_is_named_with_the_result_and_the_inputs() {
        let args = Args::parse_from(["spirv2nir", "--optimize", "--compare-each", "-"]);
        let mut comparer = Comparer::new(&args, &scaling(3));
        assert!(comparer.check("cse", &scaling(3)).is_ok());
        let problem = comparer.check("algebraic", &scaling(5)).unwrap_err();
        assert_eq!(
            (problem.severity, &*problem.message),
            (Severity::Bug, "the pass algebraic changes a result")
        );
        let text = anstream::adapter::strip_str(&problem.to_string()).to_string();
        for part in ["of buffer 0.0 was", "input: byte 0 of buffer 0.0:", "more lines"] {
            assert!(text.contains(part), "{text}");
        }
        assert!(matches!(comparer.finish(), (Outcome::Different, notes) if notes.is_empty()));
    }
}
