//! The summary after a run over many files: the counts, and the failures grouped by cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use crate::problem::{BOLD, Escaped, GREEN, Problem, RED};

#[derive(Default)]
pub struct Summary {
    pub files: usize,
    pub translated: usize,
    /// Files in folders that have no entry point of the wanted stage and name.
    pub unmatched: usize,
    /// Warnings that were not shown.
    pub hidden_warnings: usize,
    causes: BTreeMap<String, Cause>,
}

struct Cause {
    count: usize,
    first_subject: String,
}

impl Summary {
    pub fn add_failure(&mut self, problem: &Problem) {
        let first_subject = problem.details.subject.clone().unwrap_or_default();
        let opcode = problem.details.opcode.as_ref().filter(|&name| !problem.message.contains(name));
        let opcode = opcode.map_or_else(String::new, |name| format!("{name}: "));
        self.causes
            .entry(opcode + &generalize(&problem.message))
            .or_insert(Cause { count: 0, first_subject })
            .count += 1;
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failed: usize = self.causes.values().map(|cause| cause.count).sum();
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
        let mut causes: Vec<_> = self.causes.iter().collect();
        causes.sort_by_key(|(_, cause)| Reverse(cause.count));
        for (text, Cause { count, first_subject }) in causes {
            writeln!(f, "{RED}{count:>7}{RED:#}  {}", Escaped(text))?;
            writeln!(
                f,
                "{:9}{}{}",
                "",
                if *count > 1 { "first in " } else { "in " },
                Escaped(first_subject)
            )?;
        }
        Ok(())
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
    let is_number = !stem.is_empty() && stem.bytes().all(|byte| byte.is_ascii_digit());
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
