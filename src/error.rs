//! Errors as the translator passes them up.
//!
//! A [`RawError`] says only what is wrong. The top level adds the place, and makes a [`Diagnostic`](crate::Diagnostic)
//! of it.

use std::fmt;

/// What sort of thing is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The words end in the middle of something.
    Truncated,
    /// The words are not a sequence of SPIR-V instructions.
    Malformed,
    /// The instructions break a rule of SPIR-V.
    Invalid,
    /// The module needs a feature that this library, or the driver's [`Options`](crate::Options), lack.
    Unsupported,
    /// No entry point, or more than one, matches the options.
    EntryPoint,
    /// A specialization value does not fit its constant.
    Specialization,
    /// A [`Limit`](crate::Limit) is exceeded.
    Limit,
}

/// An error without its place in the module. It is boxed, so that a `Result` fits in a register.
#[derive(Debug)]
pub(crate) struct RawError(Box<Details>);

#[derive(Debug)]
pub(crate) struct Details {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    /// The offending id. Without one, the diagnostic names the instruction's result.
    pub(crate) id: Option<u32>,
    is_in_merge_information: bool,
}

pub(crate) type Result<T = (), E = RawError> = std::result::Result<T, E>;

impl RawError {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, id: Option<u32>, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details { kind, message: message.to_string(), id, is_in_merge_information: false }))
    }

    /// An invalid use of an id. `what` completes a sentence that starts with the id.
    #[cold]
    #[inline(never)]
    pub(crate) fn of_id(id: u32, what: &str) -> Self {
        Self::new(ErrorKind::Invalid, Some(id), format_args!("%{id} {what}"))
    }

    /// The merge information around the block `label` does not describe structured control flow.
    #[cold]
    pub(crate) fn in_merge_information(label: u32, why: &str) -> Self {
        let mut error = Self::of_id(label, why);
        error.0.is_in_merge_information = true;
        error
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn too_few_operands() -> Self {
        Self::new(ErrorKind::Malformed, None, format_args!("the instruction has too few operands"))
    }

    /// Whether only merge information is wrong, so that the function can still be translated from its branches.
    pub(crate) fn is_in_merge_information(&self) -> bool {
        self.0.is_in_merge_information
    }

    pub(crate) fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn into_details(self) -> Details {
        *self.0
    }
}

impl From<nir::ValidationError> for RawError {
    #[cold]
    fn from(error: nir::ValidationError) -> Self {
        Self::new(ErrorKind::Invalid, None, format_args!("the operand and result types do not fit: {error}"))
    }
}

/// Makes a [`RawError`]: `error!(Unsupported, "...")` names its kind, and `error!(id => "is not a type")` an
/// invalid id.
macro_rules! error {
    ($id:expr => $($message:tt)+) => {{
        let id: u32 = $id;
        $crate::error::RawError::new(
            $crate::error::ErrorKind::Invalid,
            Some(id),
            format_args!("%{id} {}", format_args!($($message)+)),
        )
    }};
    ($kind:ident, $($message:tt)+) => {
        $crate::error::RawError::new($crate::error::ErrorKind::$kind, None, format_args!($($message)+))
    };
}

/// Returns an [`error!`] from the enclosing function.
macro_rules! bail {
    ($($error:tt)+) => { return Err(error!($($error)+)) };
}

/// Returns an [`error!`] from the enclosing function unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            bail!($($error)+);
        }
    }};
}
