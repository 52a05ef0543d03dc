//! Lines and words, which both script languages split in the same way.

use anyhow::{Context, Result, bail, ensure};

use crate::data::parse_integer;

/// The lines of a script.
pub struct Lines<'a> {
    lines: std::iter::Peekable<std::str::Lines<'a>>,
    /// The number of the line that was read last.
    pub number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Lines { lines: text.lines().peekable(), number: 0 }
    }

    /// The words of the next line that has any, without its comment and with its continuations.
    pub fn next_words(&mut self) -> Option<Words<'a>> {
        let mut words = Vec::new();
        for line in self.lines.by_ref() {
            self.number += 1;
            let line = line.split('#').next().unwrap_or_default().trim_end();
            let continued = line.strip_suffix('\\');
            words.extend(continued.unwrap_or(line).split_whitespace());
            if continued.is_none() && !words.is_empty() {
                break;
            }
        }
        (!words.is_empty()).then(|| Words(words.into_iter().peekable()))
    }

    /// The text as it stands, up to and without the first line that `is_end` accepts.
    pub fn text_until(&mut self, is_end: impl Fn(&str) -> bool) -> String {
        let mut text = String::new();
        while let Some(line) = self.lines.next_if(|line| !is_end(line.trim())) {
            self.number += 1;
            text.extend([line, "\n"]);
        }
        text
    }
}

/// The words of one command.
pub struct Words<'a>(std::iter::Peekable<std::vec::IntoIter<&'a str>>);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.0.next()
    }
}

impl<'a> Words<'a> {
    pub fn word(&mut self) -> Result<&'a str> {
        self.next().context("the command ends too soon")
    }

    /// Takes the next word if it is `keyword`.
    pub fn accept(&mut self, keyword: &str) -> bool {
        self.0.next_if_eq(&keyword).is_some()
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        ensure!(self.accept(keyword), "expected {keyword}");
        Ok(())
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let word = self.word()?;
        parse_integer(word)
            .and_then(|value| value.try_into().ok())
            .with_context(|| format!("bad integer {word}"))
    }

    /// Takes words for as long as they start like numbers.
    pub fn numbers(&mut self) -> Vec<&'a str> {
        let is_number =
            |word: &&str| word.starts_with(|first: char| first.is_ascii_digit() || "-.".contains(first));
        std::iter::from_fn(|| self.0.next_if(is_number)).collect()
    }

    /// Checks that no word is left.
    pub fn finish(mut self) -> Result<()> {
        self.next().map_or(Ok(()), |word| bail!("unexpected {word}"))
    }
}
