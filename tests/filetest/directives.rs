//! Reads the directives in a file's comments.

use super::pattern::{Check, Place};

pub struct Directives {
    pub target_env: String,
    /// The header's generator word, which no assembler lets a file choose.
    pub generator: Option<u32>,
    pub runs: Vec<Run>,
}

/// One run of the tool.
#[derive(Default)]
pub struct Run {
    pub arguments: Vec<String>,
    pub checks: Vec<Check>,
    pub errors: Vec<Check>,
    pub warnings: Vec<Check>,
}

impl Directives {
    /// Directives stand on lines of their own. Other comments are prose.
    pub fn parse(text: &str, comment: &str) -> Result<Directives, String> {
        let mut directives =
            Directives { target_env: "vulkan1.3".to_owned(), generator: None, runs: Vec::new() };
        for (index, line) in text.lines().enumerate() {
            if let Some((name, value)) =
                line.trim().strip_prefix(comment).and_then(|line| line.split_once(':'))
            {
                let number = index + 1;
                directives
                    .add(name.trim(), value.trim(), number)
                    .map_err(|e| format!("line {number}: {e}"))?;
            }
        }
        if directives
            .runs
            .iter()
            .all(|run| run.checks.is_empty() && run.errors.is_empty() && run.warnings.is_empty())
        {
            return Err("the file checks nothing".to_owned());
        }
        Ok(directives)
    }

    fn add(&mut self, name: &str, value: &str, line: usize) -> Result<(), String> {
        let check = |place, pattern| Check::new(place, pattern, line);
        match name {
            "env" => self.target_env = value.to_owned(),
            "generator" => {
                let word = u32::from_str_radix(value.trim_start_matches("0x"), 16);
                self.generator = Some(word.map_err(|_| "the generator is not a hexadecimal number")?);
            }
            "run" => {
                let arguments = value.split_whitespace().map(str::to_owned).collect();
                self.runs.push(Run { arguments, ..Run::default() });
            }
            "check" => self.run().checks.push(check(Place::Later, value)?),
            "check-next" => self.run().checks.push(check(Place::Next, value)?),
            "check-any" => self.run().checks.push(check(Place::Anywhere, value)?),
            "check-not" => self.run().checks.push(check(Place::Times(0), value)?),
            "check-count" => {
                let (count, pattern) = value.split_once(' ').ok_or("write `check-count: N PATTERN`")?;
                let count = count.parse().map_err(|_| "the count is not a number")?;
                self.run().checks.push(check(Place::Times(count), pattern)?);
            }
            "error" => self.run().errors.push(check(Place::Anywhere, value)?),
            "warning" => self.run().warnings.push(check(Place::Anywhere, value)?),
            _ if name.to_lowercase().starts_with("check") && !name.contains(' ') => {
                return Err(format!("there is no directive `{name}`"));
            }
            _ => {}
        }
        Ok(())
    }

    /// The run that a check belongs to. Checks before any `run:` line get one without arguments.
    fn run(&mut self) -> &mut Run {
        if self.runs.is_empty() {
            self.runs.push(Run::default());
        }
        self.runs.last_mut().unwrap()
    }
}

impl Run {
    pub fn line(&self) -> String {
        self.arguments.join(" ")
    }

    pub fn has_flag(&self, flags: &[&str]) -> bool {
        self.arguments.iter().any(|argument| flags.iter().any(|flag| argument.starts_with(flag)))
    }

    pub fn passes(&self) -> impl Iterator<Item = &str> {
        self.arguments.windows(2).filter(|pair| pair[0] == "--passes").flat_map(|pair| pair[1].split(','))
    }
}
