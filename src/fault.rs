//! Why translation stops. A fault says what is wrong; the caller of the handlers adds where.

use std::fmt;

use crate::{ErrorKind, Limit};

/// One pointer wide, so that results travel in registers.
#[derive(Debug)]
pub(crate) struct Fault(pub(crate) Box<Details>);

#[derive(Debug)]
pub(crate) struct Details {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    /// The id at fault. Without one, the instruction's result is named.
    pub(crate) id: Option<u32>,
    /// Whether only the merge information is at fault, so that the graph may still have a meaning.
    pub(crate) unstructured: bool,
}

pub(crate) type Result<T = (), E = Fault> = std::result::Result<T, E>;

impl Fault {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, id: Option<u32>, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details { kind, message: message.to_string(), id, unstructured: false }))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn of_id(id: u32, what: &str) -> Self {
        Self::new(ErrorKind::Invalid, Some(id), format_args!("%{id} {what}"))
    }

    #[cold]
    pub(crate) fn limit(limit: Limit, value: u32) -> Self {
        Self::new(ErrorKind::Limit, None, format_args!("the limit on {limit} ({value}) is exceeded"))
    }

    #[cold]
    pub(crate) fn unstructured(label: u32, why: &str) -> Self {
        let mut fault = Self::new(ErrorKind::Invalid, Some(label), format_args!("%{label} {why}"));
        fault.0.unstructured = true;
        fault
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn too_few_operands() -> Self {
        Self::new(ErrorKind::Malformed, None, format_args!("the instruction has too few operands"))
    }
}

impl From<nir::ValidationError> for Fault {
    #[cold]
    fn from(error: nir::ValidationError) -> Self {
        Self::new(ErrorKind::Invalid, None, format_args!("the operand and result types do not fit: {error}"))
    }
}

/// A fault of a kind: `fault!(Unsupported, "...")`, or `fault!(id => "is not a type")` for an invalid id.
macro_rules! fault {
    ($id:expr => $($message:tt)+) => {{
        let id: u32 = $id;
        $crate::fault::Fault::new($crate::ErrorKind::Invalid, Some(id), format_args!("%{id} {}", format_args!($($message)+)))
    }};
    ($kind:ident, $($message:tt)+) => {
        $crate::fault::Fault::new($crate::ErrorKind::$kind, None, format_args!($($message)+))
    };
}

/// Returns a [`fault!`].
macro_rules! bail {
    ($($fault:tt)+) => { return Err(fault!($($fault)+)) };
}

/// Returns a [`fault!`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($fault:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            bail!($($fault)+);
        }
    }};
}
