//! Why a shader cannot be stored or loaded.

use std::{error, fmt};

use crate::ValidationError;

/// The cause of an [`Error`]. To a cache each is a miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes do not start as a stored shader does.
    NotStored,
    /// A later release wrote them, in a version of the format that this one does not know.
    Version,
    /// They are cut short or changed, or do not follow the format.
    Damaged,
    /// The shader breaks a rule of the IR.
    Invalid,
}

/// The failure of [`store`](super::store) or [`load`](super::load). It displays as one line, whose wording may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

impl Error {
    #[cold]
    pub(super) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    /// The kind.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl From<ValidationError> for Error {
    fn from(error: ValidationError) -> Self {
        Self::new(ErrorKind::Invalid, format_args!("{error}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl error::Error for Error {}
