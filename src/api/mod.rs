//! The public types.

mod diagnostic;
mod entry_point;
mod options;

pub use diagnostic::{Diagnostic, Error, ErrorKind};
pub(crate) use entry_point::EntryDeclaration;
pub use entry_point::{EntryPoint, entry_points};
pub use options::{Environment, Limit, Options, SpecValue};
