//! Joining loads, or stores, of adjacent bytes into wider ones, like `nir_opt_load_store_vectorize`.
//!
//! An offset is taken apart into a sum of multiples of values, and a constant. Accesses that differ only in the constant
//! form [runs](super::runs). Each run is sorted, and cut greedily into the longest pieces that the target has.

use super::runs;
use crate::analysis::{Alignments, MemoryAccess};
use crate::passes::Options;
use crate::passes::target::memory::Memory;
use crate::passes::walk::for_each_function;
use crate::{
    Access, AluOp, AluSrc, Body, Builder, Cursor, Instr, Literal, Mode, Shader, Shape, Value, index,
};

/// How many sums and products deep an offset is taken apart.
const MAX_DEPTH: u32 = 5;
/// Few machines load longer vectors.
const MAX_COMPONENTS: i64 = 4;

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> bool {
    for_each_function(shader, |b| {
        let key_of =
            |access: &MemoryAccess| (access.flags, access.shape.bit_size(), Sum::of(b, access).terms);
        let mut runs = runs::find(b, can_join, key_of);
        runs.retain(|run| run.len() > 1);
        if runs.is_empty() {
            return false;
        }
        let joiner = Joiner { memory: &options.target.memory, alignments: Alignments::new(b) };
        // All pieces are chosen first, because an offset may be computed from a load that is joined.
        let pieces: Vec<Piece> = runs.iter().flat_map(|run| joiner.pieces(b, run)).collect();
        pieces.iter().for_each(|piece| piece.build(b));
        !pieces.is_empty()
    })
}

/// A check of bounds may treat a vector as one, so that it would lose the parts that lie inside.
fn can_join(access: &MemoryAccess) -> bool {
    use Mode::{Constant, ConstantData, Function, Global, PushConstant, Shared, Ssbo, Ubo};
    !access.flags.intersects(Access::BOUNDS_CHECKED | Access::WIDENED)
        && matches!(
            access.mode,
            Ubo | Ssbo | PushConstant | Shared | Global | Constant | ConstantData | Function
        )
}

/// An offset, modulo its bit size.
#[derive(Default)]
struct Sum {
    /// Components of values with their factors, in order.
    terms: Vec<(Value, u8, u64)>,
    constant: u64,
}

impl Sum {
    fn of(body: &Body, access: &MemoryAccess) -> Self {
        let mut sum = Self::default();
        sum.add(body, access.offset.into(), 1, MAX_DEPTH);
        sum.terms.sort_unstable();
        sum
    }

    fn add(&mut self, body: &Body, term: AluSrc, factor: u64, depth: u32) {
        let (component, bit_size) = (term.swizzle().get(0), body.shape(term.value()).bit_size());
        let alu = body.as_alu(term.value()).filter(|alu| depth > 0 && alu.op().is_per_component());
        let operand =
            |at| alu.map(|alu| AluSrc::component(alu.src(at).value(), alu.src(at).swizzle().get(component)));
        let constant = |at| body.const_splat(operand(at)?, 1);
        let parts = match alu.map(|alu| alu.op()) {
            Some(AluOp::MOV) => vec![(0, 1)],
            Some(AluOp::IADD) => vec![(0, 1), (1, 1)],
            Some(AluOp::IMUL) => Vec::from_iter((0..2).find_map(|at| Some((1 - at, constant(at)?)))),
            Some(AluOp::ISHL) => {
                Vec::from_iter(constant(1).filter(|&it| it < bit_size.into()).map(|it| (0, 1 << it)))
            }
            _ => Vec::new(),
        };
        match body.const_splat(term, 1) {
            Some(bits) => self.constant = self.constant.wrapping_add(bits.wrapping_mul(factor)),
            None if parts.is_empty() => {
                self.terms.push((term.value(), component, Literal::truncate(factor, bit_size)))
            }
            None => {}
        }
        for (inner, scale) in parts.into_iter().filter_map(|(at, scale)| Some((operand(at)?, scale))) {
            self.add(body, inner, factor.wrapping_mul(scale), depth - 1);
        }
    }
}

/// An access of a run.
#[derive(Clone, Copy)]
struct Member {
    instr: Instr,
    /// Its position in the run.
    order: usize,
    /// Its bytes, counted from the run's first access.
    start: i64,
    end: i64,
}

/// Accesses that become one. They are sorted by their first bytes.
struct Piece {
    members: Vec<Member>,
    shape: Shape,
    alignment: u32,
}

struct Joiner<'a> {
    memory: &'a Memory,
    alignments: Alignments,
}

impl Joiner<'_> {
    fn pieces(&self, body: &Body, run: &[Instr]) -> Vec<Piece> {
        let accesses: Vec<MemoryAccess> =
            run.iter().filter_map(|&instr| MemoryAccess::of(body, instr)).collect();
        let origin = Sum::of(body, &accesses[0]).constant;
        let member = |(order, access): (usize, &MemoryAccess)| {
            let distance = Sum::of(body, access).constant.wrapping_sub(origin);
            let start = Literal::sign_extend(distance, body.shape(access.offset).bit_size());
            Member { instr: access.instr, order, start, end: start.saturating_add(access.bytes().into()) }
        };
        let mut members: Vec<Member> = accesses.iter().enumerate().map(member).collect();
        members.sort_by_key(|member| member.start);
        // Stores to the same bytes must keep their order.
        if accesses[0].is_store() && members.windows(2).any(|pair| pair[0].end > pair[1].start) {
            return Vec::new();
        }
        let (mut pieces, mut rest) = (Vec::new(), &members[..]);
        while let Some(lowest) = rest.first() {
            let piece = self.longest_piece(body, &accesses[lowest.order], rest);
            rest = &rest[piece.as_ref().map_or(1, |piece| piece.members.len())..];
            pieces.extend(piece);
        }
        pieces
    }

    /// The most members from the lowest on that one access can stand for, if those are several.
    fn longest_piece(&self, body: &Body, lowest: &MemoryAccess, members: &[Member]) -> Option<Piece> {
        let alignment = self.alignments.of_access(body, lowest.instr, self.memory.buffer_alignment)?.bytes();
        let (start, unit) = (members[0].start, i64::from(lowest.shape.bit_size() / 8));
        let (mut end, mut longest) = (members[0].end, None);
        for (count, member) in (2..).zip(&members[1..]).take(2 * MAX_COMPONENTS as usize) {
            if member.start > end
                || (member.start - start) % unit != 0
                || member.end - start > MAX_COMPONENTS * unit
            {
                break;
            }
            end = end.max(member.end);
            let shape = lowest.shape.with_components(((end - start) / unit) as u8);
            if end - start <= MAX_COMPONENTS * unit && self.memory.has_size(lowest.mode, shape, alignment) {
                longest = Some((count, shape));
            }
        }
        longest.map(|(count, shape)| Piece { members: members[..count].to_vec(), shape, alignment })
    }
}

impl Piece {
    /// Builds the access in the place of the first load, or of the last store.
    fn build(&self, b: &mut Builder<'_>) {
        let accesses: Vec<_> = self.members.iter().filter_map(|it| MemoryAccess::of(b, it.instr)).collect();
        let in_order = (0..self.members.len()).map(|at| (self.members[at].order, at));
        let Some((_, at)) = (if accesses[0].is_store() { in_order.max() } else { in_order.min() }) else {
            return;
        };
        let (place, start) = (accesses[at], self.members[0].start);
        b.set_cursor(Cursor::Before(place.instr));
        let offset = match place.is_store() {
            true => accesses[0].offset,
            false => b.iadd_imm(place.offset, (start - self.members[at].start) as u64),
        };
        let data = place.data.map(|_| b.vec(&accesses.iter().filter_map(|it| it.data).collect::<Vec<_>>()));
        let joined = b.duplicate(place.instr);
        b.set_source(joined, place.position, offset);
        b.set_index(joined, index::Alignment, self.alignment);
        match data {
            Some(data) => b.set_source(joined, place.position + 1, data),
            None => b.set_shape(Value(joined.0), self.shape),
        }
        for (member, access) in self.members.iter().zip(accesses) {
            let first = ((member.start - start) / i64::from(self.shape.bit_size() / 8)) as u8;
            let part = b.result(joined).map(|all| b.channels(all, first..first + access.shape.components()));
            b.replace_instr(member.instr, part);
        }
    }
}
