//! Why a run ended early.

use std::fmt;

use nir::{FunctionId, Instr, Shader};

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// Makes an [`Error`] of a kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader fails validation, has no entry point, or declares memory in a way that has no meaning.
    InvalidShader,
    /// The shader needs something that the inputs lack, or that they give in a form that does not fit.
    InvalidInputs,
    /// The shader has an operation that neither the interpreter nor the [`Driver`](crate::Driver) implements.
    Unsupported,
    /// The shader branched on an undefined value, or accessed memory through one.
    UndefinedValue,
    /// The shader accessed memory outside its buffer, variable or array.
    OutOfBounds,
    /// The address of an access lacks the alignment that the instruction claims.
    Misaligned,
    /// A descriptor differs within a subgroup, and the access lacks the non-uniform flag.
    NonUniformDescriptor,
    /// The run reached its step limit, or needs more memory than the interpreter allows.
    Limit,
    /// A comparison found no inputs on which the shader has a result to compare.
    NoResult,
}

impl ErrorKind {
    /// Whether the shader itself did what the IR leaves undefined.
    pub(crate) fn is_undefined_behaviour(self) -> bool {
        matches!(
            self,
            Self::UndefinedValue | Self::OutOfBounds | Self::Misaligned | Self::NonUniformDescriptor
        )
    }
}

/// The reason why a shader could not be run to its end.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    instr: Option<(FunctionId, Instr)>,
    invocation: Option<u32>,
}

impl Error {
    /// An error that a [`Driver`](crate::Driver) can end a run with.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), instr: None, invocation: None }))
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The instruction that was running, if any.
    pub fn instr(&self) -> Option<(FunctionId, Instr)> {
        self.0.instr
    }

    /// The [number](crate::Interpreter::trace_invocation) of the invocation that was running, if any.
    pub fn invocation(&self) -> Option<u32> {
        self.0.invocation
    }

    /// The line of the printed shader that holds the instruction. `shader` must be the one that ran.
    pub fn quote(&self, shader: &Shader) -> Option<String> {
        const MARK: &str = "the failing instruction";
        let (function, instr) = self.0.instr?;
        let body = shader.function(shader.function_ids().find(|&id| id == function)?).body();
        let is_failing = |at_body, at| std::ptr::eq(at_body, body) && at == instr;
        let text = shader.display_annotated(|body, at| is_failing(body, at).then(|| MARK.into())).to_string();
        let line = text.lines().find_map(|line| line.strip_suffix(MARK))?;
        Some(line.trim_end_matches([' ', '/']).split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub(crate) fn at(mut self, function: FunctionId, instr: Instr) -> Self {
        self.0.instr = Some((function, instr));
        self
    }

    pub(crate) fn in_invocation(mut self, invocation: u32) -> Self {
        self.0.invocation = Some(invocation);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match self.0.invocation {
            Some(invocation) => write!(f, ", in invocation {invocation}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}
