//! Reads the tokens of one line.
//!
//! What a token is depends on where it stands (`2D` is a name and `%1.x` is three tokens), so there is no separate
//! lexer. Each method skips leading spaces. Those named `eat` consume nothing unless they succeed, and a `Line` is
//! `Copy`, so looking further ahead is done on a copy.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::{ParseError, Parsed};

/// The unread part of a line.
#[derive(Clone, Copy)]
pub struct Line<'t> {
    pub number: usize,
    rest: &'t str,
}

/// The printed name of a variable, a function, a struct or a member: `name`, `name#7`, `#7` or `"any text"`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub text: String,
    pub number: Option<usize>,
}

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        self.number.map_or(Ok(()), |number| write!(f, "#{number}"))
    }
}

/// The lines of a text that hold more than a comment.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.lines()).map(|(number, rest)| Line { number, rest }).filter(|line| !line.is_at_end())
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$".contains(c)
}

impl<'t> Line<'t> {
    pub fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError { line: Some(self.number), message: message.into() }
    }

    /// An error that says what should have come next, and what does.
    pub fn expected(&self, what: impl Display) -> ParseError {
        if self.is_at_end() {
            return self.error(format!("expected {what} before the end of the line"));
        }
        self.error(format!("expected {what}, found `{}`", self.rest.trim()))
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.trim().is_empty() || self.starts_with("//")
    }

    pub fn expect_end(&self) -> Parsed {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn starts_with(&self, text: &str) -> bool {
        self.rest.trim_start().starts_with(text)
    }

    /// Runs `read`, and gives back what it consumed if it finds nothing.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    /// Consumes punctuation.
    pub fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(text);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    pub fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    /// Consumes the longest run of such characters, which may be empty.
    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'t str {
        let start = self.rest.trim_start();
        let (taken, rest) = start.split_at(start.find(|c| !belongs(c)).unwrap_or(start.len()));
        self.rest = rest;
        taken
    }

    /// Consumes a word for which `meaning` gives a value. The first part of a label such as `flat#3` is no word.
    pub fn eat_word_as<T>(&mut self, meaning: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        self.attempt(|line| {
            let word = line.take_while(is_word_char);
            if word.is_empty() || line.rest.starts_with('#') { None } else { meaning(word) }
        })
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.eat_word_as(|word| (word == keyword).then_some(())).is_some()
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'t str> {
        self.eat_word_as(Some).ok_or_else(|| self.expected(what))
    }

    /// Consumes a word that is the printed name of one of the choices.
    pub fn eat_one_of<T: Display>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.eat_word_as(|word| choices.into_iter().find(|choice| choice.to_string() == word))
    }

    pub fn one_of<T: Display>(&mut self, what: &str, choices: impl IntoIterator<Item = T>) -> Parsed<T> {
        self.eat_one_of(choices).ok_or_else(|| self.expected(what))
    }

    /// Consumes one flag. `names` is what `iter_names` gives for the set of all flags.
    pub fn eat_flag<F>(&mut self, mut names: impl Iterator<Item = (&'static str, F)>) -> Option<F> {
        self.eat_word_as(|word| Some(names.find(|(name, _)| name.eq_ignore_ascii_case(word))?.1))
    }

    /// Reads `(unroll)` or `(dont_unroll)` for the verb `unroll`, if one is there.
    pub fn eat_hint(&mut self, verb: &str) -> Option<nir::Hint> {
        let prefers = self.eat(&format!("({verb})")).then_some(nir::Hint::Prefer);
        prefers.or_else(|| self.eat(&format!("(dont_{verb})")).then_some(nir::Hint::Avoid))
    }

    /// Reads `none`, or flags joined by `|`.
    pub fn flags<F: FromIterator<F>>(
        &mut self,
        names: impl Iterator<Item = (&'static str, F)> + Clone,
    ) -> Parsed<F> {
        let mut flags = Vec::new();
        let mut has_more = !self.eat_keyword("none");
        while has_more {
            flags.push(self.eat_flag(names.clone()).ok_or_else(|| self.expected("a flag"))?);
            has_more = self.eat("|");
        }
        Ok(flags.into_iter().collect())
    }

    /// Consumes something that looks like a number, if `meaning` gives a value for it.
    pub fn eat_number_as<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        self.attempt(|line| meaning(line.take_while(|c| c.is_ascii_alphanumeric() || ".+-".contains(c))))
    }

    pub fn integer<T: FromStr>(&mut self) -> Parsed<T> {
        self.eat_number_as(|text| text.parse().ok()).ok_or_else(|| self.expected("an integer in range"))
    }

    /// Consumes `%name`, and gives the name.
    pub fn eat_value_name(&mut self) -> Option<&'t str> {
        self.attempt(|line| {
            line.rest = line.rest.trim_start().strip_prefix('%')?;
            Some(line.take_while(|c| c.is_ascii_alphanumeric() || c == '_')).filter(|name| !name.is_empty())
        })
    }

    pub fn label(&mut self) -> Parsed<Label> {
        let text = if self.starts_with("\"") { self.quoted()? } else { self.take_while(is_word_char).into() };
        let mut number = None;
        // A space ends a label: in `vec4 #3` the number is the name of a variable.
        if let Some(rest) = self.rest.strip_prefix('#') {
            self.rest = rest;
            let digits = self.take_while(|c| c.is_ascii_digit());
            number = Some(digits.parse().map_err(|_| self.expected("a number after `#`"))?);
        }
        if text.is_empty() && number.is_none() {
            return Err(self.expected("a name"));
        }
        Ok(Label { text, number })
    }

    /// Reads a string with the escapes of Rust's `Debug`.
    pub fn quoted(&mut self) -> Parsed<String> {
        self.expect("\"")?;
        let mut text = String::new();
        let mut chars = self.rest.chars();
        loop {
            match chars.next().ok_or_else(|| self.error("the string is never closed"))? {
                '"' => break,
                '\\' => text.push(unescape(&mut chars).ok_or_else(|| self.error("unknown escape"))?),
                plain => text.push(plain),
            }
        }
        self.rest = chars.as_str();
        Ok(text)
    }

    /// Reads items that are separated by commas, and the `close` after them.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(format_args!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// The character that the escape after a backslash stands for.
fn unescape(chars: &mut std::str::Chars<'_>) -> Option<char> {
    match chars.next()? {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'u' => {
            let (digits, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
            *chars = rest.chars();
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)
        }
        other => "\\\"'".contains(other).then_some(other),
    }
}
