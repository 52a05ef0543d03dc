//! Errors and warnings, with their place in the module.

use std::{error, fmt};

use spirv::Op;

use super::source_line::source_line_at;
use crate::error::{ErrorKind, RawError};
use crate::words::{self, Inst, Text};

/// Why a module was refused.
///
/// ```
/// use spirv2nir::{ErrorKind, Options};
///
/// # let bytes = std::fs::read("examples/shaders/blur.comp.spv")?;
/// # let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
/// let error = spirv2nir::translate(&words, &Options::new().capabilities([])).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Unsupported);
/// assert_eq!((error.opcode_name(), error.byte_offset()), (Some("OpCapability"), Some(20)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub type Error = Diagnostic;

/// An error or a warning. Its text is for people and may change.
///
/// Names from the module are escaped in `Display`, and raw in the accessors.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Contents>);

#[derive(Clone, Debug)]
struct Contents {
    kind: ErrorKind,
    message: String,
    byte_offset: Option<usize>,
    opcode: Option<u16>,
    opcode_name: Option<String>,
    id: Option<u32>,
    id_name: Option<String>,
    source: Option<(String, u32)>,
}

impl Diagnostic {
    /// Locates an error at the instruction at a word offset, or nowhere if that is 0. It reads the module again to
    /// find the opcode, the name and the source line, so a translation that succeeds keeps nothing for the sake of
    /// errors.
    #[cold]
    pub(crate) fn new(error: RawError, words: &[u32], offset: usize) -> Self {
        let details = error.into_details();
        let opcode = words.get(offset).filter(|_| offset != 0).map(|&first| first as u16);
        let op = opcode.and_then(|opcode| Op::from_u32(opcode.into()));
        let id = details.id.or_else(|| result_id(op?, Inst::at(words, offset).ok()?));
        Self(Box::new(Contents {
            kind: details.kind,
            message: details.message,
            byte_offset: (offset != 0).then_some(offset * 4),
            opcode,
            opcode_name: op.map(|op| format!("Op{op:?}")),
            id,
            id_name: id.and_then(|id| name_of(words, id)),
            source: source_line_at(words, offset),
        }))
    }

    /// What sort of thing is wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The offset of the instruction from the start of the module.
    pub fn byte_offset(&self) -> Option<usize> {
        self.0.byte_offset
    }

    /// The instruction's opcode.
    pub fn opcode(&self) -> Option<u16> {
        self.0.opcode
    }

    /// The opcode's name, such as `OpLoad`.
    pub fn opcode_name(&self) -> Option<&str> {
        self.0.opcode_name.as_deref()
    }

    /// The offending id, or else the instruction's result.
    pub fn id(&self) -> Option<u32> {
        self.0.id
    }

    /// The name that the module gives that id.
    pub fn id_name(&self) -> Option<&str> {
        self.0.id_name.as_deref()
    }

    /// The source file that the module gives for the instruction.
    pub fn source_file(&self) -> Option<&str> {
        self.0.source.as_ref().map(|(file, _)| file.as_str())
    }

    /// The line in that file.
    pub fn source_line(&self) -> Option<u32> {
        self.0.source.as_ref().map(|&(_, line)| line)
    }
}

/// The id that an instruction defines. That is its first operand if it has no result type, and else its second.
fn result_id(op: Op, inst: Inst<'_>) -> Option<u32> {
    let has_no_type =
        op.is_type() || matches!(op, Op::Label | Op::ExtInstImport | Op::String | Op::DecorationGroup);
    if has_no_type {
        return inst.operands.first().copied();
    }
    inst.operands.get(1).copied().filter(|_| !defines_nothing(op))
}

fn defines_nothing(op: Op) -> bool {
    use Op::*;
    const STATEMENTS: &[Op] = &[
        Capability,
        Extension,
        MemoryModel,
        EntryPoint,
        ExecutionMode,
        ExecutionModeId,
        Store,
        CopyMemory,
        CopyMemorySized,
        ImageWrite,
        AtomicStore,
        AtomicFlagClear,
        ControlBarrier,
        MemoryBarrier,
        LoopMerge,
        SelectionMerge,
        LifetimeStart,
        LifetimeStop,
        TraceRayKHR,
        TraceNV,
        ExecuteCallableKHR,
        ExecuteCallableNV,
        RayQueryInitializeKHR,
        RayQueryGenerateIntersectionKHR,
        CooperativeMatrixStoreKHR,
        SetMeshOutputsEXT,
        MemberDecorateIdEXT,
        GroupWaitEvents,
    ];
    op.is_debug() || op.is_annotation() || words::ends_block(op as u16) || STATEMENTS.contains(&op)
}

fn name_of(words: &[u32], id: u32) -> Option<String> {
    words::instructions(words).find_map(|(_, inst)| match inst.operands {
        [target, text @ ..] if inst.is(Op::Name) && *target == id => Some(Text(text).decode()),
        _ => None,
    })
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line)) = &self.0.source {
            write!(f, "{}:{line}: ", file.escape_debug())?;
        }
        if let Some(offset) = self.byte_offset() {
            write!(f, "byte {offset}")?;
            if let Some(name) = self.opcode_name() {
                write!(f, ", {name}")?;
            }
            if let Some(id) = self.id() {
                write!(f, ", id %{id}")?;
            }
            if let Some(name) = self.id_name() {
                write!(f, " {name:?}")?;
            }
            f.write_str(": ")?;
        }
        f.write_str(self.message())
    }
}

impl error::Error for Diagnostic {}
