//! The summary after a run over many files: the counts, and the failures and skipped comparisons grouped by cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use anstyle::Style;

use crate::compare::Outcome;
use crate::problem::{BOLD, Escaped, GREEN, Problem, RED, YELLOW};

#[derive(Default)]
pub struct Summary {
    pub files: usize,
    pub translated: usize,
    /// Files in folders that have no entry point of the wanted stage and name.
    pub unmatched: usize,
    /// Warnings that were not shown.
    pub hidden_warnings: usize,
    pub comparisons: Comparisons,
    failures: Causes,
}

impl Summary {
    pub fn add_failure(&mut self, problem: &Problem) {
        let opcode = problem.details.opcode.as_ref().filter(|&name| !problem.message.contains(name));
        let opcode = opcode.map_or_else(String::new, |name| format!("{name}: "));
        let subject = problem.details.subject.as_deref().unwrap_or_default();
        self.failures.add(opcode + &generalize(&problem.message), subject);
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failed = self.failures.count();
        let translated = counted(self.translated, "entry point");
        write!(f, "{BOLD}{}:{BOLD:#} {GREEN}{translated} translated{GREEN:#}", counted(self.files, "file"))?;
        let style = if failed == 0 { GREEN } else { RED };
        write!(f, ", {style}{failed} failed{style:#}")?;
        if self.unmatched > 0 {
            write!(f, ", {} with no matching entry point", counted(self.unmatched, "file"))?;
        }
        if self.hidden_warnings > 0 {
            write!(f, ", {} (see -v)", counted(self.hidden_warnings, "warning"))?;
        }
        writeln!(f)?;
        f.write_str(&self.failures.list(RED))
    }
}

/// The outcomes of `--compare-each`.
#[derive(Default)]
pub struct Comparisons {
    same: usize,
    different: usize,
    not_compared: Causes,
    reached: usize,
    instructions: usize,
}

impl Comparisons {
    pub fn add(&mut self, subject: &str, outcome: Outcome) {
        match outcome {
            Outcome::Same { reached, instructions } => {
                self.same += 1;
                self.reached += reached;
                self.instructions += instructions;
            }
            Outcome::NotCompared(cause) => self.not_compared.add(generalize(&cause), subject),
            Outcome::Different => self.different += 1,
        }
    }

    /// The counts, and with `lists_causes` why some entry points were left out. It avoids the words `not compared`,
    /// by which programs find the lines about those.
    pub fn report(&self, lists_causes: bool) -> String {
        let Self { same, different, reached, instructions, .. } = *self;
        let (skipped, style) = (self.not_compared.count(), if different == 0 { GREEN } else { RED });
        if same + different + skipped == 0 {
            return String::new();
        }
        let mut text =
            format!("{BOLD}comparison:{BOLD:#} {GREEN}{} the same{GREEN:#}", counted(same, "entry point"));
        text += &format!(", {style}{different} different{style:#}, {skipped} skipped");
        if instructions > 0 {
            let share = 100.0 * reached as f64 / instructions as f64;
            text += &format!("; the runs reached {share:.1}% of {}", counted(instructions, "instruction"));
        }
        let causes = if lists_causes { self.not_compared.list(YELLOW) } else { String::new() };
        format!("{text}\n{causes}")
    }
}

/// How often each cause came up, and where first.
#[derive(Default)]
struct Causes(BTreeMap<String, (usize, String)>);

impl Causes {
    fn add(&mut self, cause: String, subject: &str) {
        self.0.entry(cause).or_insert_with(|| (0, subject.to_owned())).0 += 1;
    }

    fn count(&self) -> usize {
        self.0.values().map(|(count, _)| count).sum()
    }

    /// Two lines for each cause, the most frequent first.
    fn list(&self, style: Style) -> String {
        let mut causes: Vec<_> = self.0.iter().collect();
        causes.sort_by_key(|(_, (count, _))| Reverse(count));
        let lines = causes.into_iter().map(|(text, (count, subject))| {
            let place = if *count > 1 { "first in" } else { "in" };
            format!("{style}{count:>7}{style:#}  {}\n{:9}{place} {}\n", Escaped(text), "", Escaped(subject))
        });
        lines.collect()
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A message without what differs from one module to the next: ids, numbers and quoted names.
fn generalize(message: &str) -> String {
    let unquoted: Vec<&str> = message.split('"').step_by(2).collect();
    let words: Vec<String> = unquoted.join("\"...\"").split_whitespace().map(generalize_word).collect();
    words.join(" ")
}

fn generalize_word(word: &str) -> String {
    let stem = word.trim_end_matches([',', ':', ';', '.', ')']);
    // A descriptor such as `0.1[2]` counts as a number.
    let is_decimal = stem.starts_with(|c: char| c.is_ascii_digit())
        && stem.bytes().all(|byte| byte.is_ascii_digit() || b".[]".contains(&byte));
    let is_number = is_decimal || stem.starts_with("0x");
    let general = if stem.starts_with('%') {
        "%id"
    } else if is_number {
        "N"
    } else {
        stem
    };
    format!("{general}{}", &word[stem.len()..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cause_keeps_feature_names_and_drops_particulars() {
        let cause = super::generalize("OpLoad: %12 \"my var\" needs Float16, with 3 components");
        assert_eq!(cause, "OpLoad: %id \"...\" needs Float16, with N components");
    }
}
