//! Why a shader could not be written.

use std::fmt;

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader holds something that Vulkan's SPIR-V cannot express.
    Unsupported,
    /// The module would pass one of SPIR-V's limits.
    Limit,
    /// The shader breaks a rule of the IR.
    Invalid,
}

/// The error of [`emit`](crate::emit).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

impl Error {
    pub(crate) fn unsupported(what: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Unsupported, message: format!("Vulkan SPIR-V cannot express {what}").into() }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
