//! The error for a shader that cannot be written.

use std::fmt;

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader holds something that Vulkan's SPIR-V cannot express.
    Unsupported,
    /// The module would exceed one of SPIR-V's limits, or the shader its instruction limit.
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

    pub(crate) fn limit(what: &str, limit: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Limit, message: format!("the output would have over {limit} {what}").into() }
    }

    pub(crate) fn invalid(why: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Invalid, message: format!("invalid IR: {why}").into() }
    }

    pub(crate) fn of_pass(error: &nir::passes::Error) -> Self {
        let is_limit = error.kind() == nir::passes::ErrorKind::Limit;
        let kind = if is_limit { ErrorKind::Limit } else { ErrorKind::Unsupported };
        Self { kind, message: error.to_string().into() }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong. The wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
