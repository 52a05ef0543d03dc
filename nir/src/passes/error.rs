//! Why a pass did not finish.

use std::fmt;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No pass, pipeline or setting has this name, or a setting cannot have this value.
    UnknownPass,
    /// The result would pass the shader's [`instruction_limit`](crate::Shader::instruction_limit).
    Limit,
    /// The shader holds something that the pass cannot express, or that the options rule out.
    Unsupported,
    /// The observer asked to stop.
    Stopped,
    /// One of the driver's [`Hooks`](super::Hooks) failed.
    Driver,
    /// The text of some [`Rules`](super::Rules) is malformed.
    Syntax,
}

/// Why a pass did not finish. The shader still validates and means the same, though it may be partly transformed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    pass: Option<&'static str>,
    message: Box<str>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<Box<str>>) -> Self {
        Self { kind, pass: None, message: message.into() }
    }

    /// An error of the kind [`ErrorKind::Driver`], for a driver's own pass to return.
    pub fn from_driver(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Driver, message.to_string())
    }

    /// Names the pass, unless a more specific one is named already.
    pub(super) fn in_pass(self, name: &'static str) -> Self {
        Self { pass: self.pass.or(Some(name)), ..self }
    }

    /// The kind.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The name of the pass that was running.
    pub fn pass(&self) -> Option<&str> {
        self.pass
    }

    /// What went wrong, without the name of the pass. The wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pass {
            Some(pass) => write!(f, "{pass}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
