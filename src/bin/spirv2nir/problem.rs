//! Errors and warnings as the user sees them: a message, its position in the module, an excerpt and hints.

use std::fmt;

use anstyle::{AnsiColor, Style};

use crate::listing::Line;

pub const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const FRAME: Style = AnsiColor::Blue.on_default().bold();

pub const BUG_HINT: &str = "this is a bug in spirv2nir; please report it with the input";

/// How bad a problem is. The worst one of a run decides its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    /// The input is refused, or the output cannot be written.
    Refusal,
    /// A bug in spirv2nir itself.
    Bug,
}

/// One error or warning. Its texts may come from the module, and are escaped when it is shown.
pub struct Problem {
    pub severity: Severity,
    pub message: String,
    pub details: Box<Details>,
}

/// What may follow the message.
#[derive(Default)]
pub struct Details {
    /// The file and the entry point.
    pub subject: Option<String>,
    /// The byte offset, the opcode and the id.
    pub position: Option<String>,
    /// The name of the opcode, by which the summary tells causes apart.
    pub opcode: Option<String>,
    pub excerpt: Vec<Line>,
    /// Labelled lines, such as the source line and a hint.
    pub notes: Vec<(&'static str, String)>,
}

impl Problem {
    pub fn new(severity: Severity, message: impl Into<String>) -> Problem {
        Problem { severity, message: message.into(), details: Box::default() }
    }

    pub fn warning(message: impl Into<String>) -> Problem {
        Problem::new(Severity::Warning, message)
    }

    pub fn refusal(message: impl Into<String>) -> Problem {
        Problem::new(Severity::Refusal, message)
    }

    pub fn bug(message: impl Into<String>) -> Problem {
        Problem::new(Severity::Bug, message).hint(BUG_HINT)
    }

    pub fn note(mut self, label: &'static str, text: impl Into<String>) -> Problem {
        self.details.notes.push((label, text.into()));
        self
    }

    pub fn hint(self, hint: impl Into<String>) -> Problem {
        self.note("hint", hint)
    }

    pub fn about(mut self, subject: impl Into<String>) -> Problem {
        self.details.subject = Some(subject.into());
        self
    }
}

/// The text has a terminal's colour codes. The output stream removes them where colour is not wanted.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (style, label) = match self.severity {
            Severity::Warning => (YELLOW, "warning"),
            Severity::Refusal => (RED, "error"),
            Severity::Bug => (RED, "internal error"),
        };
        let Details { subject, position, excerpt, notes, .. } = &*self.details;
        write!(f, "{style}{label}:{style:#} ")?;
        if let Some(subject) = subject {
            write!(f, "{}: ", Escaped(subject))?;
        }
        writeln!(f, "{BOLD}{}{BOLD:#}", Escaped(&self.message))?;
        if let Some(position) = position {
            writeln!(f, "{FRAME}{:>10}{FRAME:#} {}", "-->", Escaped(position))?;
        }
        for Line { byte_offset, text, marked } in excerpt {
            let (mark, style) = if *marked { ('>', style) } else { (' ', Style::new()) };
            writeln!(
                f,
                "{style}{mark}{style:#}{FRAME}{byte_offset:>7} |{FRAME:#} {style}{}{style:#}",
                Escaped(text)
            )?;
        }
        for (label, text) in notes {
            writeln!(f, "{FRAME}{:>10}{FRAME:#} {BOLD}{label}:{BOLD:#} {}", "=", Escaped(text))?;
        }
        Ok(())
    }
}

/// Text from a module or a file name, with all that a terminal would act on written as an escape.
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for c in self.0.chars() {
            match c {
                '"' | '\'' | '\\' => write!(f, "{c}")?,
                _ => write!(f, "{}", c.escape_debug())?,
            }
        }
        Ok(())
    }
}
