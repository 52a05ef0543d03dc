//! Matches checks against lines of output.
//!
//! A pattern is text to find within one line. Any run of spaces matches any other, `...` matches anything,
//! `{{regex}}` is a regular expression, and `$name` matches a value (`%12`) or an unnamed variable (`#3`):
//! the same one wherever it recurs.

use std::collections::BTreeMap;

use regex_lite::Regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    /// On some line after that of the last ordered check.
    Later,
    /// On the line right after that of the last ordered check.
    Next,
    Anywhere,
    /// On exactly this many lines of the whole output.
    Times(usize),
}

pub struct Check {
    position: Position,
    regex: Regex,
    /// The names of the groups `v0`, `v1` and so on.
    variables: Vec<String>,
    description: String,
}

type Bindings = BTreeMap<String, String>;

impl Check {
    pub fn new(position: Position, pattern: &str, line: usize) -> Result<Check, String> {
        if pattern.is_empty() {
            return Err("an empty pattern matches everything".to_owned());
        }
        let mut variables = Vec::new();
        let tokens = Regex::new(r"\{\{(.+?)\}\}|\$(\w+)|\s*\.\.\.\s*|\s+|.").unwrap();
        let source = tokens.replace_all(pattern, |token: &regex_lite::Captures<'_>| {
            match (token.get(1), token.get(2)) {
                (Some(regex), _) => format!("(?:{})", regex.as_str()),
                (_, Some(name)) => {
                    variables.push(name.as_str().to_owned());
                    format!(r"(?<v{}>[%#]\d+)\b", variables.len() - 1)
                }
                _ if token[0].trim() == "..." => ".*?".to_owned(),
                _ if token[0].trim().is_empty() => r"\s+".to_owned(),
                _ => regex_lite::escape(&token[0]),
            }
        });
        let regex = Regex::new(&source).map_err(|error| error.to_string())?;
        Ok(Check { position, regex, variables, description: format!("line {line}, `{pattern}`") })
    }

    /// Each way in which the line matches, as the bindings that then hold.
    fn matches(&self, line: &str, bindings: &Bindings) -> impl Iterator<Item = Bindings> {
        let starts = std::iter::successors(self.regex.captures(line), |found| {
            let next = (found.get(0)?.start() + 1..line.len()).find(|&index| line.is_char_boundary(index))?;
            self.regex.captures_at(line, next)
        });
        starts.filter_map(|found| {
            let mut bindings = bindings.clone();
            let consistent = self.variables.iter().enumerate().all(|(index, name)| {
                let value = &found[format!("v{index}").as_str()];
                bindings.entry(name.clone()).or_insert_with(|| value.to_owned()) == value
            });
            consistent.then_some(bindings)
        })
    }
}

/// Looks for lines and values that satisfy all checks at once, and else names the furthest check that it reached.
pub fn check(checks: &[Check], text: &str) -> Result<(), String> {
    let mut search = Search { checks, lines: text.lines().collect(), furthest: 0 };
    if search.from(0, 0, &Bindings::new()) {
        return Ok(());
    }
    let Check { position, description, .. } = &checks[search.furthest];
    Err(match position {
        Position::Later | Position::Anywhere => format!("{description}: not found"),
        Position::Next => format!("{description}: not on the next line"),
        Position::Times(0) => format!("{description}: found"),
        Position::Times(count) => format!("{description}: not on exactly {count} lines"),
    })
}

struct Search<'a> {
    checks: &'a [Check],
    lines: Vec<&'a str>,
    furthest: usize,
}

impl Search<'_> {
    fn from(&mut self, index: usize, cursor: usize, bindings: &Bindings) -> bool {
        let Some(check) = self.checks.get(index) else { return true };
        self.furthest = self.furthest.max(index);
        let candidates = match check.position {
            Position::Later => cursor..self.lines.len(),
            Position::Next => cursor..self.lines.len().min(cursor + 1),
            Position::Anywhere => 0..self.lines.len(),
            Position::Times(count) => {
                let found = self.lines.iter().filter(|line| check.matches(line, bindings).next().is_some());
                return found.count() == count && self.from(index + 1, cursor, bindings);
            }
        };
        // A later line with the same bindings can only help a check that is tied to it by `check-next`.
        let mut ordered = self.checks[index + 1..]
            .iter()
            .filter(|c| matches!(c.position, Position::Later | Position::Next));
        let line_matters = check.position != Position::Anywhere
            && ordered.next().is_some_and(|c| c.position == Position::Next);
        let mut tried = Vec::new();
        for line in candidates {
            for bindings in check.matches(self.lines[line], bindings) {
                let cursor = if check.position == Position::Anywhere { cursor } else { line + 1 };
                if (line_matters || !tried.contains(&bindings)) && self.from(index + 1, cursor, &bindings) {
                    return true;
                }
                tried.push(bindings);
            }
        }
        false
    }
}

#[test]
fn checks_follow_order_counts_and_values() {
    use Position::*;
    let holds = |checks: &[(Position, &str)]| {
        let checks: Vec<_> =
            checks.iter().map(|&(position, text)| Check::new(position, text, 1).unwrap()).collect();
        check(&checks, "%1 = load  (a)\n%12 = load (b)\n%3 = fadd %12, %1\nstore %3").is_ok()
    };
    assert!(holds(&[(Later, "load (a)"), (Later, "fadd"), (Next, "store")]));
    assert!(holds(&[(Later, "load"), (Next, "fadd")]));
    assert!(!holds(&[(Later, "fadd"), (Later, "load")]));
    assert!(!holds(&[(Later, "(a)"), (Next, "fadd")]));
    assert!(holds(&[(Later, "$x = load"), (Later, "fadd $x, ..."), (Anywhere, "$x ... (b)")]));
    assert!(!holds(&[(Later, "$x = load (a)"), (Later, "fadd $x")]));
    assert!(holds(&[(Times(2), r"{{\bload\b}}"), (Times(0), "fmul")]));
    assert!(!holds(&[(Times(1), "load")]));
}
