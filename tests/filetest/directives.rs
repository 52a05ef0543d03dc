//! Reads the directives in a file's comments.

use super::pattern::{Check, Position};

pub struct Directives {
    pub target_env: String,
    /// The header's generator word, which no assembler lets a file choose.
    pub generator: Option<u32>,
    /// The line of `library:`, which splits a file of IR in two.
    pub library_line: Option<usize>,
    /// Whether `no-round-trip:` stood before the first run, where it holds for all runs.
    skips_round_trips: bool,
    pub runs: Vec<Run>,
}

/// The arguments of one run, and what is expected of it.
#[derive(Default)]
pub struct Run {
    pub arguments: Vec<String>,
    pub checks: Vec<Check>,
    pub errors: Vec<Check>,
    pub warnings: Vec<Check>,
    pub is_unchanged: bool,
    pub skips_round_trip: bool,
}

impl Directives {
    /// Directives stand on lines of their own. Other comments are prose.
    pub fn parse(text: &str, comment: &str) -> Result<Directives, String> {
        let mut directives = Directives {
            target_env: "vulkan1.3".to_owned(),
            generator: None,
            library_line: None,
            skips_round_trips: false,
            runs: Vec::new(),
        };
        for (number, line) in (1..).zip(text.lines()) {
            if let Some((name, value)) =
                line.trim().strip_prefix(comment).and_then(|line| line.split_once(':'))
            {
                directives
                    .add(name.trim(), value.trim(), number)
                    .map_err(|error| format!("line {number}: {error}"))?;
            }
        }
        if !directives.runs.iter().any(Run::expects_something) {
            return Err("the file checks nothing".to_owned());
        }
        Ok(directives)
    }

    fn add(&mut self, name: &str, value: &str, line: usize) -> Result<(), String> {
        let check = |position, pattern| Check::new(position, pattern, line);
        match name {
            "env" => self.target_env = value.to_owned(),
            "generator" => {
                let word = u32::from_str_radix(value.trim_start_matches("0x"), 16);
                self.generator = Some(word.map_err(|_| "the generator is not a hexadecimal number")?);
            }
            "library" => self.library_line = Some(line),
            "run" => self.start_run(value),
            "check" => self.run().checks.push(check(Position::Later, value)?),
            "check-next" => self.run().checks.push(check(Position::Next, value)?),
            "check-any" => self.run().checks.push(check(Position::Anywhere, value)?),
            "check-not" => self.run().checks.push(check(Position::Times(0), value)?),
            "check-count" => {
                let (count, pattern) = value.split_once(' ').ok_or("write `check-count: N PATTERN`")?;
                let count = count.parse().map_err(|_| "the count is not a number")?;
                self.run().checks.push(check(Position::Times(count), pattern)?);
            }
            "error" => self.run().errors.push(check(Position::Anywhere, value)?),
            "warning" => self.run().warnings.push(check(Position::Anywhere, value)?),
            "unchanged" | "no-round-trip" if value.is_empty() => {
                return Err(format!("`{name}:` needs a reason"));
            }
            "unchanged" if self.run().pass_list().next().is_none() => {
                return Err("`unchanged:` needs a run with passes".to_owned());
            }
            "unchanged" => self.run().is_unchanged = true,
            "no-round-trip" if self.runs.is_empty() => self.skips_round_trips = true,
            "no-round-trip" => self.run().skips_round_trip = true,
            _ if name.to_lowercase().starts_with("check") && !name.contains(' ') => {
                return Err(format!("there is no directive `{name}`"));
            }
            _ => {}
        }
        Ok(())
    }

    fn start_run(&mut self, arguments: &str) {
        let arguments = arguments.split_whitespace().map(str::to_owned).collect();
        self.runs.push(Run { arguments, skips_round_trip: self.skips_round_trips, ..Run::default() });
    }

    /// The run that a check belongs to. Checks before any `run:` line get one without arguments.
    fn run(&mut self) -> &mut Run {
        if self.runs.is_empty() {
            self.start_run("");
        }
        self.runs.last_mut().unwrap()
    }
}

impl Run {
    pub fn line(&self) -> String {
        self.arguments.join(" ")
    }

    fn expects_something(&self) -> bool {
        self.is_unchanged || [&self.checks, &self.errors, &self.warnings].iter().any(|list| !list.is_empty())
    }

    /// The passes and settings that it runs, in order.
    pub fn pass_list(&self) -> impl Iterator<Item = &str> {
        let lists = self.arguments.windows(2).filter(|pair| pair[0] == "--passes");
        let optimizes = self.arguments.iter().any(|argument| argument == "--optimize");
        lists.flat_map(|pair| pair[1].split(',')).chain(optimizes.then_some("optimize"))
    }

    pub fn without_passes(&self) -> Run {
        self.without("--passes", "--optimize")
    }

    pub fn without_output_form(&self) -> Run {
        self.without("--emit", "--annotate")
    }

    /// A run of the same arguments, less an option with its value and a switch.
    fn without(&self, option: &str, switch: &str) -> Run {
        let (mut arguments, mut rest) = (Vec::new(), self.arguments.iter());
        while let Some(argument) = rest.next() {
            if argument == option {
                rest.next();
            } else if argument != switch {
                arguments.push(argument.clone());
            }
        }
        Run { arguments, ..Run::default() }
    }
}
