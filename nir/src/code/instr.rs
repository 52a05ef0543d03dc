//! Handles of instructions and values, and the views that read them.

use super::InstrRef;
use super::record::{Class, Record};
use crate::index::{self, Index};
use crate::{
    Alu, AluFlags, AluSrc, Body, FunctionId, Hint, IntrinsicInfo, IntrinsicOp, Literal, Mode, ResourceType,
    Shape, Tex, TexSrc, Type, VariableId,
};

handle! {
    /// An instruction or a marker of one [`Body`]. A pass may renumber them.
    pub struct Instr;
}

impl Instr {
    /// The marker before a body's first instruction.
    pub const START: Self = Self(0);
    /// The marker after a body's last instruction.
    pub const END: Self = Self(1);
    /// The lowest handle that an instruction can have.
    pub(crate) const FIRST: Self = Self(2);
}

handle! {
    /// An SSA value. It has the same index as the instruction that gives it.
    pub struct Value;
}

impl Value {
    /// The instruction that gives this value.
    #[inline]
    pub const fn instr(self) -> Instr {
        Instr(self.0)
    }
}

impl From<Value> for Instr {
    #[inline]
    fn from(value: Value) -> Self {
        value.instr()
    }
}

numbered_enum! {
    /// The end of one block and the start of the next. [`Body::as_if`] and [`Body::as_loop`] give the construct.
    pub enum Marker {
        Start = 0 "start",
        End = 1 "end",
        /// Opens an if. Its one source is the condition.
        If = 2 "if",
        /// Separates an if's two lists. Every if has one.
        Else = 3 "else",
        EndIf = 4 "endif",
        /// Opens a loop, which only a jump leaves.
        Loop = 5 "loop",
        /// Starts a loop's continue list, if it has one. The list may break, but not continue.
        Continuing = 6 "continuing",
        /// Goes back to the start of the loop.
        EndLoop = 7 "endloop",
    }
}

numbered_enum! {
    /// A jump. It is the last instruction of its block.
    pub enum Jump {
        /// Leaves the innermost loop.
        Break = 0 "break",
        /// Goes to the innermost loop's continue list, or to its start if it has none.
        Continue = 1 "continue",
        /// Leaves the function.
        Return = 2 "return",
        /// Ends the invocation. It follows an intrinsic that does not return, such as `terminate`.
        Halt = 3 "halt",
    }
}

/// What an instruction is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum InstrKind<'a> {
    /// A boundary of an if or a loop.
    Marker(Marker),
    /// A constant. One whose shape is a pointer is the null pointer.
    Const(Const<'a>),
    /// An undefined value or deref.
    Undef,
    /// The function's parameter at this position.
    Param(u32),
    /// Arithmetic.
    Alu(Alu<'a>),
    /// A step of an address computation.
    Deref(Deref),
    /// An operation with a row in the intrinsic table.
    Intrinsic(Intrinsic<'a>),
    /// A texture operation, which [`Body::as_tex`] describes.
    Tex,
    /// A choice by the edge that entered the block. Phis come first in their block.
    Phi(Phi<'a>),
    /// A call.
    Call(Call<'a>),
    /// A jump.
    Jump(Jump),
    /// An instruction that is no longer in the list.
    Removed,
}

/// A constant instruction.
#[derive(Clone, Copy, Debug)]
pub struct Const<'a> {
    shape: Shape,
    words: &'a [u32],
}

impl Const<'_> {
    /// The bits of one component, zero-extended. A component that is not there reads as 0.
    #[inline]
    pub fn bits(self, component: u8) -> u64 {
        Literal::component_of_words(self.shape, self.words, component)
    }

    /// All components.
    #[inline]
    pub fn literal(self) -> Literal {
        Literal::from_words(self.shape, self.words)
    }

    /// Whether it holds exactly the components of its shape, and no bits beyond their size.
    pub(crate) fn fits_its_shape(self) -> bool {
        let bit_size = self.shape.bit_size();
        let count = usize::from(self.shape.components()) << usize::from(bit_size == 64);
        let fits = |&word: &u32| Literal::truncate(word.into(), bit_size) == u64::from(word);
        self.words.len() == count && self.words.iter().all(fits)
    }
}

/// How a deref finds its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DerefKind {
    /// A whole variable.
    Var(VariableId),
    /// The parent's element, column or component at a signed scalar index.
    Array(Value, Value),
    /// The parent's member at an index.
    Struct(Value, u32),
    /// The parent moved by a signed scalar index times a stride in bytes. Stride 0 is the pointee's own.
    PtrAsArray(Value, Value, u32),
    /// Another deref or an integer address, seen with this deref's mode and type.
    Cast(Value),
    /// The first deref if the Boolean holds, else the second.
    Select(Value, Value, Value),
}

record! {
    /// A deref instruction.
    pub struct Deref {
        /// How it finds its address.
        kind: DerefKind,
        /// The memory that it points to.
        mode: Mode,
        /// The type that it points to.
        ty: Type,
    }
}

impl Deref {
    /// The deref or address that this one starts from. A variable and a select have none.
    #[inline]
    pub const fn parent(&self) -> Option<Value> {
        match self.kind {
            DerefKind::Var(_) | DerefKind::Select(..) => None,
            DerefKind::Array(parent, _)
            | DerefKind::Struct(parent, _)
            | DerefKind::PtrAsArray(parent, ..)
            | DerefKind::Cast(parent) => Some(parent),
        }
    }
}

/// An intrinsic instruction.
#[derive(Clone, Copy, Debug)]
pub struct Intrinsic<'a> {
    pub(super) body: &'a Body,
    pub(super) record: &'a Record,
}

impl<'a> Intrinsic<'a> {
    /// The operation.
    #[inline]
    pub fn op(self) -> IntrinsicOp {
        IntrinsicOp(self.record.op)
    }

    /// The row of its op, built-in or declared.
    #[inline]
    pub(crate) fn info(self) -> Option<&'a IntrinsicInfo> {
        self.body.custom_intrinsics.info(self.op())
    }

    /// Whether it has flags.
    #[inline]
    pub(crate) fn is_arithmetic(self) -> bool {
        self.info().is_some_and(IntrinsicInfo::is_arithmetic)
    }

    /// The shape of the result, which is [`Shape::NONE`] if there is none.
    #[inline]
    pub fn shape(self) -> Shape {
        self.record.shape
    }

    /// One source.
    ///
    /// # Panics
    /// If the instruction has no such source.
    #[inline]
    pub fn src(self, index: usize) -> Value {
        self.body.resolve(self.record.operands(&self.body.pool).0[index])
    }

    /// All sources.
    #[inline]
    pub fn srcs(self) -> impl ExactSizeIterator<Item = Value> + Clone + 'a {
        self.record.operands(&self.body.pool).0.iter().map(|&source| self.body.resolve(source))
    }

    /// An index, as in `load.get(index::Access)`, or `None` if its op has no such index.
    #[inline]
    pub fn get<I: Index>(self, _: I) -> Option<I::Value> {
        let position = self.info()?.position_of(I::KIND)?;
        I::from_word(*self.record.operands(&self.body.pool).1.get(position)?)
    }

    /// The indices as words, in the order of [`IntrinsicInfo::indices`](crate::IntrinsicInfo::indices).
    #[inline]
    pub fn index_words(self) -> impl ExactSizeIterator<Item = u32> + Clone + 'a {
        self.split_attributes().0.iter().copied()
    }

    /// How the shader declares the descriptor of a `resource_index`, or `None` for any other op.
    ///
    /// Two that differ only in this are different resources.
    pub fn resource_type(self) -> Option<ResourceType> {
        match self.split_attributes() {
            _ if self.op() != IntrinsicOp::RESOURCE_INDEX => None,
            (_, Some(word)) => ResourceType::from_number(word),
            (_, None) => self.get(index::DescriptorType).map(ResourceType::implied_by),
        }
    }

    /// What an [`ARITHMETIC`](crate::Effects::ARITHMETIC) intrinsic must keep of its result. Others have no flags.
    #[inline]
    pub fn flags(self) -> AluFlags {
        AluFlags(if self.is_arithmetic() { self.split_attributes().1.unwrap_or(0) as u8 } else { 0 })
    }

    /// The indices, and the word that may follow them: the flags of arithmetic, or the resource type of a
    /// `resource_index`. Neither is an index, because an op's list of indices never changes.
    #[inline]
    fn split_attributes(self) -> (&'a [u32], Option<u32>) {
        let (op, words) = (self.op(), self.record.operands(&self.body.pool).1);
        let may_have_more = self.is_arithmetic() || op == IntrinsicOp::RESOURCE_INDEX;
        match (self.info(), words.split_last()) {
            (Some(info), Some((&last, indices))) if may_have_more && indices.len() == info.indices.len() => {
                (indices, Some(last))
            }
            _ => (words, None),
        }
    }
}

/// A phi instruction.
#[derive(Clone, Copy, Debug)]
pub struct Phi<'a> {
    body: &'a Body,
    record: &'a Record,
}

impl<'a> Phi<'a> {
    /// The value for each predecessor, reachable or not, in no fixed order.
    ///
    /// A predecessor is named by its edge: the jump that ends it, or else the marker that it runs into.
    /// Edges stay the same when blocks are split or joined.
    #[inline]
    pub fn incoming(self) -> impl ExactSizeIterator<Item = (Instr, Value)> + Clone + 'a {
        let (values, edges) = self.record.operands(&self.body.pool);
        edges.iter().zip(values).map(|(&edge, &value)| (Instr(edge), self.body.resolve(value)))
    }

    /// The edge of the value at a position.
    #[inline]
    pub fn edge(self, position: usize) -> Option<Instr> {
        self.record.operands(&self.body.pool).1.get(position).copied().map(Instr)
    }
}

/// A call instruction.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    body: &'a Body,
    record: &'a Record,
}

impl<'a> Call<'a> {
    /// The function that is called.
    #[inline]
    pub fn callee(self) -> FunctionId {
        FunctionId(self.record.operands(&self.body.pool).1[0])
    }

    /// The arguments.
    #[inline]
    pub fn args(self) -> impl ExactSizeIterator<Item = Value> + Clone + 'a {
        self.record.operands(&self.body.pool).0.iter().map(|&source| self.body.resolve(source))
    }
}

/// Reading instructions. Each method takes an [`Instr`] or a [`Value`].
impl Body {
    /// What an instruction is.
    #[inline]
    pub fn kind(&self, instr: impl Into<Instr>) -> InstrKind<'_> {
        let instr = instr.into();
        let (body, record) = (self, self.record(instr));
        let kind = match record.class {
            Class::Marker => self.as_marker(instr).map(InstrKind::Marker),
            Class::Const => self.as_const(instr).map(InstrKind::Const),
            Class::Undef => Some(InstrKind::Undef),
            Class::Param => Some(InstrKind::Param(record.words[0])),
            Class::Alu => Some(InstrKind::Alu(Alu { body, record })),
            Class::Deref => self.as_deref(instr).map(InstrKind::Deref),
            Class::Intrinsic => Some(InstrKind::Intrinsic(Intrinsic { body, record })),
            Class::Tex => Some(InstrKind::Tex),
            Class::Phi => Some(InstrKind::Phi(Phi { body, record })),
            Class::Call => Some(InstrKind::Call(Call { body, record })),
            Class::Jump => self.as_jump(instr).map(InstrKind::Jump),
            Class::Removed | Class::Replaced => None,
        };
        kind.unwrap_or(InstrKind::Removed)
    }

    #[inline]
    fn record_of(&self, class: Class, instr: impl Into<Instr>) -> Option<&Record> {
        self.records.get(instr.into().index()).filter(|record| record.class == class)
    }

    /// The instruction, if it is a marker.
    #[inline]
    pub fn as_marker(&self, instr: Instr) -> Option<Marker> {
        Marker::from_number((self.record_of(Class::Marker, instr)?.op as u8).into())
    }

    /// Whether the if that this marker opens should be flattened, or the loop unrolled. Nothing else has a hint.
    #[inline]
    pub fn hint(&self, marker: Instr) -> Hint {
        let number = self.record_of(Class::Marker, marker).map_or(0, |record| record.op >> 8);
        Hint::from_number(number.into()).unwrap_or_default()
    }

    /// The instruction, if it is a jump.
    #[inline]
    pub fn as_jump(&self, instr: Instr) -> Option<Jump> {
        Jump::from_number(self.record_of(Class::Jump, instr)?.op.into())
    }

    /// The instruction, if it is a constant.
    #[inline]
    pub fn as_const(&self, instr: impl Into<Instr>) -> Option<Const<'_>> {
        let record = self.record_of(Class::Const, instr)?;
        Some(Const { shape: record.shape, words: record.operands(&self.pool).1 })
    }

    /// The instruction, if it is arithmetic.
    #[inline]
    pub fn as_alu(&self, instr: impl Into<Instr>) -> Option<Alu<'_>> {
        Some(Alu { body: self, record: self.record_of(Class::Alu, instr)? })
    }

    /// The instruction, if it is an intrinsic.
    #[inline]
    pub fn as_intrinsic(&self, instr: impl Into<Instr>) -> Option<Intrinsic<'_>> {
        Some(Intrinsic { body: self, record: self.record_of(Class::Intrinsic, instr)? })
    }

    /// The instruction, if it is a phi.
    #[inline]
    pub fn as_phi(&self, instr: impl Into<Instr>) -> Option<Phi<'_>> {
        Some(Phi { body: self, record: self.record_of(Class::Phi, instr)? })
    }

    /// The instruction, if it is a call.
    #[inline]
    pub fn as_call(&self, instr: Instr) -> Option<Call<'_>> {
        Some(Call { body: self, record: self.record_of(Class::Call, instr)? })
    }

    /// The instruction, if it is a texture operation.
    #[inline]
    pub fn as_tex(&self, instr: impl Into<Instr>) -> Option<Tex> {
        self.decode_tex(self.record_of(Class::Tex, instr)?)
    }

    fn decode_tex(&self, record: &Record) -> Option<Tex> {
        let (sources, attributes) = record.operands(&self.pool);
        Tex::decode(record.op, sources.iter().map(|&source| self.resolve(source)), attributes)
    }

    /// What [`Tex::has_implicit_derivatives`] says of a texture operation, without decoding the rest.
    #[inline]
    pub(crate) fn tex_has_implicit_derivatives(&self, instr: Instr) -> bool {
        let Some(record) = self.record_of(Class::Tex, instr) else { return false };
        let has_bias = record.operands(&self.pool).1[0] >> TexSrc::Bias.number() & 1 != 0;
        crate::TexOp::from_number(record.op.into()).is_some_and(|op| op.has_implicit_derivatives(has_bias))
    }

    /// The texture and the sampler of a texture operation, without decoding the rest. They are its first sources.
    #[inline]
    pub(crate) fn tex_handles(&self, instr: Instr) -> [Option<Value>; 2] {
        let Some(record) = self.record_of(Class::Tex, instr) else { return [None; 2] };
        let (sources, attributes) = record.operands(&self.pool);
        let mut sources = sources.iter().map(|&source| self.resolve(source));
        let has = |role: TexSrc| attributes[0] >> role.number() & 1 != 0;
        [TexSrc::Texture, TexSrc::Sampler].map(|role| if has(role) { sources.next() } else { None })
    }

    /// The instruction, if it is a deref. Phis, parameters, loads and undefs can have a pointer's shape too.
    #[inline]
    pub fn as_deref(&self, instr: impl Into<Instr>) -> Option<Deref> {
        let record = self.record_of(Class::Deref, instr)?;
        let kind = record.deref_kind(|source| self.resolve(source));
        Some(Deref { kind, mode: record.shape.mode()?, ty: record.shape.pointee() })
    }

    /// Whether the value is undefined.
    #[inline]
    pub fn is_undef(&self, value: Value) -> bool {
        self.record_of(Class::Undef, value).is_some()
    }

    /// The zero-extended bits of a constant's first component.
    #[inline]
    pub fn const_bits(&self, value: Value) -> Option<u64> {
        Some(self.as_const(value)?.bits(0))
    }

    /// The bits of a constant operand whose first `count` positions are all equal.
    pub fn const_splat(&self, src: AluSrc, count: u8) -> Option<u64> {
        if let Some(bits) =
            (InstrRef { body: self, record: self.record_of(Class::Const, src.value)? }).const_u32()
        {
            return Some(bits.into());
        }
        let constant = self.as_const(src.value)?;
        let bits = |position| constant.bits(src.swizzle.get(position));
        (1..count).all(|position| bits(position) == bits(0)).then(|| bits(0))
    }

    /// The variable that a deref chain starts from, through casts. Linear in the length of the chain.
    pub fn root_variable(&self, mut pointer: Value) -> Option<VariableId> {
        loop {
            let deref = self.as_deref(pointer)?;
            match deref.kind {
                DerefKind::Var(variable) => return Some(variable),
                _ => pointer = deref.parent()?,
            }
        }
    }
}
