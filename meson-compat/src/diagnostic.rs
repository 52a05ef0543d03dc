//! Diagnostics: the details of an error or a warning, as C reads them.

use std::ffi::CString;

use spirv2nir::ErrorKind;
use spirv2nir::nir::{self, passes, stored};

use crate::pointers::{Chars, In, Object, Out};
use crate::status::{Result, Status, c_string};

pub(crate) struct Diagnostic {
    status: Status,
    text: CString,
    place: Option<spirv2nir::Diagnostic>,
}

impl Diagnostic {
    pub(crate) fn new(status: Status, text: impl ToString) -> Self {
        Self { status, text: c_string(text), place: None }
    }

    pub(crate) fn status(&self) -> Status {
        self.status
    }

    /// Names the function that failed.
    pub(crate) fn in_call(self, function: &str) -> Self {
        Self::new(self.status, format_args!("{function}: {}", self.text.to_string_lossy()))
    }

    pub(crate) fn describe(&self) -> DiagnosticDesc {
        let place = self.place.as_ref();
        let text_of =
            |text: fn(&spirv2nir::Diagnostic) -> Option<&str>| place.and_then(text).unwrap_or("").into();
        DiagnosticDesc {
            result: self.status as u32,
            opcode: place.and_then(|place| place.opcode()).map_or(0, u32::from),
            id: place.and_then(|place| place.id()).unwrap_or(0),
            source_line: place.and_then(|place| place.source_line()).unwrap_or(0),
            byte_offset: place.and_then(|place| place.byte_offset()).unwrap_or(0),
            text: self.text.to_str().unwrap_or("").into(),
            id_name: text_of(spirv2nir::Diagnostic::id_name),
            source_file: text_of(spirv2nir::Diagnostic::source_file),
        }
    }
}

impl From<Status> for Diagnostic {
    fn from(status: Status) -> Self {
        Self::new(status, status.message())
    }
}

impl From<spirv2nir::Diagnostic> for Diagnostic {
    fn from(diagnostic: spirv2nir::Diagnostic) -> Self {
        let status = match diagnostic.kind() {
            ErrorKind::Truncated => Status::Truncated,
            ErrorKind::Malformed => Status::Malformed,
            ErrorKind::Unsupported => Status::Unsupported,
            ErrorKind::EntryPoint => Status::NoEntryPoint,
            ErrorKind::Specialization => Status::BadSpecialization,
            ErrorKind::Limit => Status::LimitExceeded,
            _ => Status::InvalidModule,
        };
        Self { status, text: c_string(&diagnostic), place: Some(diagnostic) }
    }
}

impl From<passes::Error> for Diagnostic {
    fn from(error: passes::Error) -> Self {
        let status = match error.kind() {
            passes::ErrorKind::UnknownPass => Status::UnknownPass,
            passes::ErrorKind::Limit => Status::LimitExceeded,
            passes::ErrorKind::Driver => Status::DriverError,
            passes::ErrorKind::Syntax => Status::BadRules,
            _ => Status::Unsupported,
        };
        Self::new(status, error)
    }
}

impl From<nir::ValidationError> for Diagnostic {
    fn from(error: nir::ValidationError) -> Self {
        Self::new(Status::InvalidIr, error)
    }
}

impl From<stored::Error> for Diagnostic {
    fn from(error: stored::Error) -> Self {
        let status = match error.kind() {
            stored::ErrorKind::Version => Status::LaterVersion,
            stored::ErrorKind::Invalid => Status::InvalidIr,
            _ => Status::Damaged,
        };
        Self::new(status, error)
    }
}

/// Where a call leaves the details of its failure.
pub(crate) type ErrorOut = Out<Object<Diagnostic>>;

/// Runs a call whose failure has details, and hands them to a caller who asked for them.
pub(crate) fn reporting(
    error: &ErrorOut,
    call: impl FnOnce() -> std::result::Result<(), Diagnostic>,
) -> Result {
    error.set_optional(|| Object::NULL)?;
    call().or_else(|diagnostic| {
        let status = diagnostic.status;
        error.set_optional(|| Object::new(diagnostic)).and(Err(status))
    })
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { data: text.into(), length: text.len() }
    }
}

c_api! {
    structs {
        /// UTF-8 that need not end in a zero. Print it with "%.*s". A name from a module may hold control characters.
        Text "spirv2nir_text" {
            data: Chars,
            length: usize,
        }

        /// An error or a warning. A field that is unknown is 0 or empty.
        DiagnosticDesc "spirv2nir_diagnostic_desc" {
            /// A spirv2nir_result.
            result: u32,
            /// The opcode of the offending instruction.
            opcode: u32,
            /// The offending id, or else that instruction's result.
            id: u32,
            source_line: u32,
            /// The offset of that instruction in the module.
            byte_offset: usize,
            /// One line with the cause and the place. It ends in a zero, and its wording may change.
            text: Chars,
            id_name: Text,
            source_file: Text,
        }
    }
    functions {
        /// Describes an error. The texts last as long as the diagnostic.
        fn spirv2nir_get_diagnostic(diagnostic: In<Diagnostic>, desc: Out<DiagnosticDesc>, desc_size: usize) {
            desc.fill(desc_size, diagnostic.get()?.describe())
        }

        /// Frees an error. It may be null.
        fn spirv2nir_diagnostic_destroy(diagnostic: Object<Diagnostic>) {
            diagnostic.destroy()
        }
    }
}
