//! Typed constructors for each class of instruction.
//!
//! They give a [`NewInstr`], which [`Body::insert`] or [`Body::overwrite`] then places. Those that may need the pool
//! of operands are methods of the body.

use super::alu::{IDENTITY_BYTES, NARROW_COMPONENTS};
use super::record::{Class, Head, INLINE_WORDS, Record, deref_op};
use crate::{
    AluFlags, AluOp, AluSrc, Body, DerefKind, FunctionId, If, Instr, IntrinsicOp, Jump, Literal, Loop,
    Marker, Shape, Swizzle, Tex, Value,
};

/// An encoded instruction that is not in the list yet. It is only valid for the body that encoded it.
#[must_use]
pub(crate) struct NewInstr(pub(super) Record);

impl NewInstr {
    /// An instruction whose operands are known to fit in its record. The first `sources` of `words` are sources.
    #[inline(always)]
    fn small<const N: usize>(head: Head, sources: usize, words: [u32; N]) -> Self {
        const { assert!(N <= INLINE_WORDS) };
        let word = |at: usize| words.get(at).copied().unwrap_or(0);
        Self(Record::inline(head, [word(0), word(1), word(2), word(3)], sources, N))
    }

    #[inline]
    pub(super) fn marker<const N: usize>(marker: Marker, sources: usize, words: [u32; N]) -> Self {
        Self::small(Head::new(Class::Marker, marker as u16, Shape::NONE), sources, words)
    }

    #[inline]
    pub(crate) fn undef(shape: Shape) -> Self {
        Self::small(Head::new(Class::Undef, 0, shape), 0, [])
    }

    #[inline]
    pub(crate) fn param(shape: Shape, position: u32) -> Self {
        Self::small(Head::new(Class::Param, 0, shape), 0, [position])
    }

    #[inline]
    pub(crate) fn jump(jump: Jump) -> Self {
        Self::small(Head::new(Class::Jump, jump as u16, Shape::NONE), 0, [])
    }

    /// A phi without edges.
    #[inline]
    pub(crate) fn empty_phi(shape: Shape) -> Self {
        Self::small(Head::new(Class::Phi, 0, shape), 0, [])
    }

    /// A scalar constant with the low bits of `bits`.
    #[inline(always)]
    pub(crate) fn scalar(bits: u64, bit_size: u8) -> Self {
        let head = Head::new(Class::Const, 0, Shape::scalar(bit_size));
        match bit_size {
            64 => Self::small(head, 0, halves(bits)),
            _ => Self::small(head, 0, [Literal::truncate(bits, bit_size) as u32]),
        }
    }

    #[inline(always)]
    pub(crate) fn deref(shape: Shape, kind: DerefKind) -> Self {
        let head = |op| Head::new(Class::Deref, op, shape);
        match kind {
            DerefKind::Var(variable) => Self::small(head(deref_op::VAR), 0, [variable.0]),
            DerefKind::Array(parent, index) => Self::small(head(deref_op::ARRAY), 2, [parent.0, index.0]),
            DerefKind::Struct(parent, member) => Self::small(head(deref_op::STRUCT), 1, [parent.0, member]),
            DerefKind::PtrAsArray(parent, index, stride) => {
                Self::small(head(deref_op::PTR_AS_ARRAY), 2, [parent.0, index.0, stride])
            }
            DerefKind::Cast(source) => Self::small(head(deref_op::CAST), 1, [source.0]),
            DerefKind::Select(condition, then, otherwise) => {
                Self::small(head(deref_op::SELECT), 3, [condition.0, then.0, otherwise.0])
            }
        }
    }
}

/// The low and the high word.
#[inline]
fn halves(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}

impl Body {
    #[inline(always)]
    fn encode(&mut self, head: Head, sources: &[u32], attributes: &[u32]) -> NewInstr {
        NewInstr(Record::new(head, sources, attributes, &mut self.pool))
    }

    /// Encodes any number of operands. They are gathered in the pool, and moved into the record if they fit.
    pub(super) fn encode_gathered(
        &mut self,
        head: Head,
        sources: impl IntoIterator<Item = u32>,
        attributes: impl IntoIterator<Item = u32>,
    ) -> NewInstr {
        let pool = &mut self.pool;
        let start = pool.len();
        pool.extend(sources);
        let source_count = pool.len() - start;
        pool.extend(attributes);
        let total = pool.len() - start;
        if total > INLINE_WORDS {
            return NewInstr(Record::pooled(head, start, source_count, total));
        }
        let words = std::array::from_fn(|at| pool.get(start + at).copied().unwrap_or(0));
        pool.truncate(start);
        NewInstr(Record::inline(head, words, source_count, total))
    }

    #[inline]
    pub(crate) fn encode_constant(&mut self, literal: &Literal) -> NewInstr {
        self.encode_gathered(Head::new(Class::Const, 0, literal.shape()), [], literal.words())
    }

    /// A constant from the zero-extended bits of its components.
    #[inline]
    pub(crate) fn encode_components(&mut self, shape: Shape, components: &[u64]) -> NewInstr {
        let head = Head::new(Class::Const, 0, shape);
        match (shape.bit_size(), components) {
            (..=32, &[x]) => NewInstr::small(head, 0, [x as u32]),
            (..=32, &[x, y]) => NewInstr::small(head, 0, [x as u32, y as u32]),
            (..=32, &[x, y, z]) => NewInstr::small(head, 0, [x as u32, y as u32, z as u32]),
            (..=32, &[x, y, z, w]) => NewInstr::small(head, 0, [x as u32, y as u32, z as u32, w as u32]),
            (bit_size, _) => {
                let words = |&bits: &u64| halves(bits).into_iter().take(1 + usize::from(bit_size == 64));
                self.encode_gathered(head, [], components.iter().flat_map(words))
            }
        }
    }

    /// An intrinsic with any number of operands. `flags` must be empty unless the op is arithmetic.
    #[inline]
    pub(crate) fn encode_intrinsic(
        &mut self,
        op: IntrinsicOp,
        shape: Shape,
        sources: &[Value],
        indices: &[u32],
        flags: AluFlags,
    ) -> NewInstr {
        let attributes = indices.iter().copied().chain((!flags.is_empty()).then_some(flags.bits()));
        let sources = sources.iter().map(|source| source.0);
        self.encode_gathered(Head::new(Class::Intrinsic, op.0, shape), sources, attributes)
    }

    /// An intrinsic without flags, whose number of operands is known at compile time.
    #[inline]
    pub(crate) fn encode_fixed_intrinsic<const S: usize, const I: usize>(
        &mut self,
        op: IntrinsicOp,
        shape: Shape,
        sources: [Value; S],
        indices: [u32; I],
    ) -> NewInstr {
        self.encode(Head::new(Class::Intrinsic, op.0, shape), &sources.map(|source| source.0), &indices)
    }

    #[inline]
    pub(crate) fn encode_tex(&mut self, shape: Shape, tex: &Tex) -> NewInstr {
        let sources = tex.srcs().map(|(_, value)| value.0);
        self.encode_gathered(Head::new(Class::Tex, tex.op() as u16, shape), sources, tex.attributes())
    }

    pub(crate) fn encode_call(&mut self, callee: FunctionId, args: &[Value]) -> NewInstr {
        self.encode_gathered(Head::new(Class::Call, 0, Shape::NONE), args.iter().map(|arg| arg.0), [callee.0])
    }

    #[inline]
    pub(crate) fn encode_phi(&mut self, shape: Shape, incoming: &[(Instr, Value)]) -> NewInstr {
        let head = Head::new(Class::Phi, 0, shape);
        if let [(first_edge, first), (second_edge, second)] = *incoming {
            return NewInstr::small(head, 2, [first.0, second.0, first_edge.0, second_edge.0]);
        }
        let values = incoming.iter().map(|(_, value)| value.0);
        self.encode_gathered(head, values, incoming.iter().map(|(edge, _)| edge.0))
    }
}

// ALU instructions. Each has exactly one encoding, which `equality` relies on: the narrow one, with a byte for each
// swizzle, wherever that is enough, and with 0 in the positions that are not read.
impl Body {
    /// Any ALU instruction that reads `read` positions of each operand.
    #[inline(always)]
    pub(crate) fn encode_alu(
        &mut self,
        op: AluOp,
        flags: AluFlags,
        shape: Shape,
        read: u8,
        srcs: &[AluSrc],
    ) -> NewInstr {
        match *srcs {
            [a] => self.encode_fixed_alu(op, flags, shape, read, [a]),
            [a, b] => self.encode_fixed_alu(op, flags, shape, read, [a, b]),
            [a, b, c] => self.encode_fixed_alu(op, flags, shape, read, [a, b, c]),
            [a, b, c, d] => self.encode_fixed_alu(op, flags, shape, read, [a, b, c, d]),
            _ => self.encode_wide_alu(Head::alu(op, flags, shape), read, srcs),
        }
    }

    /// The same for up to four operands, whose number is known at compile time.
    #[inline(always)]
    pub(crate) fn encode_fixed_alu<const N: usize>(
        &mut self,
        op: AluOp,
        flags: AluFlags,
        shape: Shape,
        read: u8,
        srcs: [AluSrc; N],
    ) -> NewInstr {
        let head = Head::alu(op, flags, shape);
        match Swizzle::to_bytes(srcs.map(|src| src.swizzle), read) {
            Some(bytes) => self.encode(head, &srcs.map(|src| src.value.0), &[bytes]),
            None => self.encode_wide_alu(head, read, &srcs),
        }
    }

    /// An ALU instruction that reads the first `read` components of each source in order.
    #[inline(always)]
    pub(crate) fn encode_unswizzled_alu<const N: usize>(
        &mut self,
        op: AluOp,
        flags: AluFlags,
        shape: Shape,
        read: u8,
        sources: [Value; N],
    ) -> NewInstr {
        let head = Head::alu(op, flags, shape);
        match IDENTITY_BYTES.get(usize::from(read)) {
            Some(byte) if (1..=4).contains(&N) => {
                let for_each_source = byte * (u32::from_le_bytes([1; 4]) >> (32 - 8 * N));
                self.encode(head, &sources.map(|value| value.0), &[for_each_source])
            }
            _ => self.encode_wide_alu(head, read, &sources.map(AluSrc::from)),
        }
    }

    /// A `mov` without flags.
    #[inline(always)]
    pub(crate) fn encode_mov(&mut self, shape: Shape, components: u8, src: AluSrc) -> NewInstr {
        let head = Head::alu(AluOp::MOV, AluFlags::empty(), shape);
        match src.swizzle.first(components).to_byte() {
            Some(byte) => NewInstr::small(head, 1, [src.value.0, byte]),
            None => self.encode_wide_alu(head, components, &[src]),
        }
    }

    /// Inserts a vector of one component of each of 2 to 4 values: a `vec`, a `mov` if the values are all the same,
    /// or nothing if that would change nothing. Gives `None` if a component is beyond the fourth.
    #[inline(always)]
    pub(crate) fn insert_narrow_vec<const N: usize>(
        &mut self,
        shape: Shape,
        values: [Value; N],
        components: [u8; N],
        before: Instr,
    ) -> Option<Value> {
        if components.iter().any(|&component| component >= NARROW_COMPONENTS) {
            return None;
        }
        let packed = |bits: usize| (0..N).fold(0, |word, at| word | u32::from(components[at]) << (bits * at));
        let head = |op| Head::alu(op, AluFlags::empty(), shape);
        Some(if values.iter().any(|&value| value != values[0]) {
            let vec = self.encode(head(AluOp::vec(N)?), &values.map(|value| value.0), &[packed(8)]);
            Value(self.insert(vec, before).0)
        } else if packed(2) == IDENTITY_BYTES[N] && self.shape(values[0]) == shape {
            values[0]
        } else {
            Value(self.insert(NewInstr::small(head(AluOp::MOV), 1, [values[0].0, packed(2)]), before).0)
        })
    }

    /// The encoding with two words for each swizzle, which only vectors of more than four components need.
    #[inline(always)]
    fn encode_wide_alu(&mut self, head: Head, read: u8, srcs: &[AluSrc]) -> NewInstr {
        // Only the operands come from the call. The caller can then keep the record in registers on its usual path.
        NewInstr(self.gather_wide_operands(read, srcs).with_head(head))
    }

    #[cold]
    fn gather_wide_operands(&mut self, read: u8, srcs: &[AluSrc]) -> Record {
        let swizzles = srcs.iter().flat_map(|src| halves(src.swizzle.first(read).0));
        self.encode_gathered(
            Head::new(Class::Alu, 0, Shape::NONE),
            srcs.iter().map(|src| src.value.0),
            swizzles,
        )
        .0
    }
}

// Ifs and loops. The markers of one name each other, so they are inserted together.
impl Body {
    #[inline]
    pub(crate) fn insert_if(&mut self, condition: Value, before: Instr) -> If {
        let first = self.records.len() as u32;
        let start = self.insert(NewInstr::marker(Marker::If, 1, [condition.0, first + 1, first + 2]), before);
        let else_marker = self.insert(NewInstr::marker(Marker::Else, 0, [first]), before);
        let end = self.insert(NewInstr::marker(Marker::EndIf, 0, [first]), before);
        If { start, else_marker, end }
    }

    #[inline]
    pub(crate) fn insert_loop(&mut self, before: Instr) -> Loop {
        let first = self.records.len() as u32;
        let start = self.insert(NewInstr::marker(Marker::Loop, 0, [Instr::START.0, first + 1]), before);
        let end = self.insert(NewInstr::marker(Marker::EndLoop, 0, [first]), before);
        Loop { start, continuing: None, end }
    }

    /// Gives a loop's `Continuing` marker, after inserting one at the loop's end if it has none.
    #[inline]
    pub(crate) fn ensure_continue_list(&mut self, node: Loop) -> Instr {
        if self.record(node.start).words[0] == Instr::START.0 {
            let continuing = self.insert(NewInstr::marker(Marker::Continuing, 0, [node.start.0]), node.end);
            self.records[node.start.index()].words[0] = continuing.0;
        }
        Instr(self.record(node.start).words[0])
    }

    /// Adds the marker that opens an if or, without a condition, a loop, at the end of the list. It is for code that
    /// comes in order, and so has its handles in order. The body is invalid until the construct has its other markers.
    pub(crate) fn append_opening(&mut self, condition: Option<Value>) -> Instr {
        let unknown = Instr::START.0;
        let new = match condition {
            Some(condition) => NewInstr::marker(Marker::If, 1, [condition.0, unknown, unknown]),
            None => NewInstr::marker(Marker::Loop, 0, [unknown, unknown]),
        };
        self.insert(new, Instr::END)
    }

    /// Adds one of those other markers at the end of the list.
    pub(crate) fn append_later_marker(&mut self, marker: Marker, opening: Instr) -> Instr {
        let instr = self.insert(NewInstr::marker(marker, 0, [opening.0]), Instr::END);
        let links = self.records[opening.index()].operands_mut(&mut self.pool).1;
        links[usize::from(matches!(marker, Marker::EndIf | Marker::EndLoop))] = instr.0;
        instr
    }

    /// Makes a loop forget its `Continuing` marker, which the caller removes.
    pub(crate) fn detach_continue_list(&mut self, node: Loop) {
        self.records[node.start.index()].words[0] = Instr::START.0;
    }
}
