//! Result codes, and the guard against panics.

use std::ffi::{CString, c_char};
use std::panic::{self, AssertUnwindSafe};

pub(crate) type Result<T = ()> = std::result::Result<T, Status>;

c_api! {
    enums {
        /// The outcome of a call. `spirv2nir_result_message` gives the text.
        Status "spirv2nir_result" "" {
            /// The call succeeded.
            Success = 0,
            /// A pointer that is needed is null.
            NullPointer = 1,
            /// A pointer is not aligned for its type.
            Misaligned = 2,
            /// An index, a size or a number is out of range.
            OutOfRange = 3,
            /// The handle is from before the shader last changed.
            StaleHandle = 4,
            /// The handle does not name an object of the kind that is needed.
            InvalidHandle = 5,
            /// A string is not UTF-8.
            BadString = 6,
            /// The module ends too early.
            Truncated = 7,
            /// The input is not a sequence of SPIR-V instructions.
            Malformed = 8,
            /// The module breaks a rule of SPIR-V.
            InvalidModule = 9,
            /// The shader needs a feature that the library, the options or a pass lack.
            Unsupported = 10,
            /// No entry point, or more than one, matches the options.
            NoEntryPoint = 11,
            /// A specialization value does not fit its constant.
            BadSpecialization = 12,
            /// A limit is exceeded.
            LimitExceeded = 13,
            /// The list names a pass or a setting that does not exist.
            UnknownPass = 14,
            /// The library has a bug. A shader that it was changing can only be destroyed.
            InternalError = 15,
            /// What was built, or what a stored shader holds, breaks a rule of the IR.
            InvalidIr = 16,
            /// The bytes are not a stored shader, or are cut short or changed.
            Damaged = 17,
            /// A later release stored the shader, in a format that this one does not know.
            LaterVersion = 18,
            /// One of the driver's callbacks has failed.
            DriverError = 19,
            /// The text of some rules has a mistake.
            BadRules = 20,
        }
    }
}

impl Status {
    pub(crate) fn message(self) -> &'static str {
        Self::ALL[self as usize].1.trim_ascii()
    }
}

/// Keeps a panic from unwinding into C. No input should cause one.
pub(crate) fn guard(call: impl FnOnce() -> Result) -> Status {
    let outcome = panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(Status::InternalError));
    outcome.err().unwrap_or(Status::Success)
}

/// Each status's documentation, without its leading space and with a zero after it.
static MESSAGES: [[u8; 80]; Status::ALL.len()] = {
    let (mut messages, mut number) = ([[0; 80]; Status::ALL.len()], 0);
    while number < messages.len() {
        let text = Status::ALL[number].1.trim_ascii().as_bytes();
        assert!(text.len() < messages[number].len());
        messages[number].split_at_mut(text.len()).0.copy_from_slice(text);
        number += 1;
    }
    messages
};

#[unsafe(no_mangle)]
extern "C" fn spirv2nir_result_message(result: u32) -> *const c_char {
    MESSAGES
        .get(result as usize)
        .map_or(c"The result is unknown.".as_ptr(), |message| message.as_ptr().cast())
}

/// A text for C, in which a zero would end it early.
pub(crate) fn c_string(text: impl ToString) -> CString {
    CString::new(text.to_string().replace('\0', "\\0")).unwrap_or_default()
}
