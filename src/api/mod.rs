//! The public types: options, diagnostics and entry points.

mod diagnostic;
mod entry_point;
mod options;
mod source_line;

pub use diagnostic::{Diagnostic, Error};
pub(crate) use entry_point::EntryDeclaration;
pub use entry_point::{EntryPoint, entry_points};
pub(crate) use options::Specialization;
pub use options::{Environment, Limit, Options, SpecValue};
pub(crate) use source_line::{DEBUG_LINE, DEBUG_NO_LINE, DEBUG_SOURCE};
