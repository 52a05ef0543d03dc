//! Taking the constant out of an access's offset, for the back end to put in the instruction, like `nir_opt_offsets`.
//!
//! ```text
//! load_shared (i + 1) * 4 + 64        =>        load_shared add_base(i * 4, base=68)
//! ```
//!
//! Hardware may add the constant in more than 32 bits, or check the bounds of the unwrapped sum. So a constant moves only
//! through arithmetic that cannot wrap, unless the target's sum wraps too.

use super::accesses;
use crate::analysis::{MemoryAccess, Ranges};
use crate::passes::walk::{grow_each_function, has_room};
use crate::passes::{Error, MemoryFeatures, Options};
use crate::{Alu, AluFlags, AluOp, AluSrc, Body, Builder, Literal, Shader, Value};

/// How many sums and products a constant moves through. It bounds the work for each access.
const MAX_DEPTH: u32 = 4;

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let memory = &options.target.memory;
    let may_fold = |body: &Body, access: &MemoryAccess| {
        memory.max_offset(access.mode) > 0 && body.as_alu(access.offset).is_some()
    };
    grow_each_function(shader, |b| {
        if !accesses(b).any(|access| may_fold(b, &access)) {
            return false;
        }
        let ranges = Ranges::new(b.shader());
        b.for_each(|b, instr| {
            let access = MemoryAccess::of(b, instr).filter(|access| may_fold(b, access) && has_room(b));
            access.is_some_and(|access| {
                let may_wrap = b.shape(access.offset).bit_size() == 64
                    || memory.features.contains(MemoryFeatures::WRAPPING_OFFSETS);
                Terms { ranges: &ranges, may_wrap }.fold(b, &access, memory.max_offset(access.mode))
            })
        })
    })
}

/// An operation that a constant can move through.
enum Node {
    Constant(u64),
    Sum(AluSrc, AluSrc),
    Product(AluSrc, u64),
    Other,
}

/// Splits offsets into a constant and the rest.
#[derive(Clone, Copy)]
struct Terms<'a> {
    ranges: &'a Ranges,
    may_wrap: bool,
}

impl Terms<'_> {
    /// Folds the constant from as deep as the target's limit allows.
    fn fold(self, b: &mut Builder<'_>, access: &MemoryAccess, max_offset: u32) -> bool {
        let (offset, shape) = (AluSrc::from(access.offset), b.shape(access.offset));
        let constant = |depth| self.constant(b, offset, depth) & Literal::all_ones(shape.bit_size());
        let fitting =
            |depth| Some((depth, u32::try_from(constant(depth)).ok().filter(|&it| it <= max_offset)?));
        let Some((depth, base @ 1..)) = (1..=MAX_DEPTH).rev().find_map(fitting) else { return false };
        let rest = self.rest(b, offset, depth).unwrap_or_else(|| b.imm_splat(shape, 0));
        let sum = b.add_base(shape, rest, base);
        b.set_source(access.instr, access.position, sum);
        true
    }

    fn node(self, body: &Body, term: AluSrc, depth: u32) -> Node {
        if let Some(constant) = body.const_splat(term, 1) {
            return Node::Constant(constant);
        }
        let scalar = body.as_alu(term.value()).filter(|alu| depth > 0 && alu.shape().components() == 1);
        let Some(alu) = scalar else { return Node::Other };
        let factor = |at: usize| Some(Node::Product(alu.src(1 - at), body.const_splat(alu.src(at), 1)?));
        let node = match alu.op() {
            AluOp::IADD | AluOp::UADD_SAT => Some(Node::Sum(alu.src(0), alu.src(1))),
            AluOp::IMUL => factor(1).or_else(|| factor(0)),
            AluOp::ISHL => body
                .const_splat(alu.src(1), 1)
                .filter(|&count| count < alu.shape().bit_size().into())
                .map(|count| Node::Product(alu.src(0), 1 << count)),
            _ => None,
        };
        let wraps_alike = self.may_wrap && alu.op() != AluOp::UADD_SAT;
        node.filter(|node| wraps_alike || self.never_wraps(body, alu, node)).unwrap_or(Node::Other)
    }

    /// Whether a sum or a product gives its mathematical result.
    fn never_wraps(self, body: &Body, alu: Alu<'_>, node: &Node) -> bool {
        let largest =
            |term: AluSrc| *self.ranges.integer(body, term.value(), term.swizzle().get(0)).unsigned().end();
        let result = || match *node {
            Node::Sum(x, y) => largest(x).checked_add(largest(y)),
            Node::Product(x, factor) => largest(x).checked_mul(factor),
            _ => None,
        };
        alu.flags().contains(AluFlags::NO_UNSIGNED_WRAP)
            || result().is_some_and(|result| result <= Literal::all_ones(alu.shape().bit_size()))
    }

    fn constant(self, body: &Body, term: AluSrc, depth: u32) -> u64 {
        match self.node(body, term, depth) {
            Node::Constant(constant) => constant,
            Node::Sum(x, y) => {
                self.constant(body, x, depth - 1).wrapping_add(self.constant(body, y, depth - 1))
            }
            Node::Product(x, factor) => self.constant(body, x, depth - 1).wrapping_mul(factor),
            Node::Other => 0,
        }
    }

    /// Builds a term without its [`constant`](Self::constant). Gives `None` if nothing is left.
    fn rest(self, b: &mut Builder<'_>, term: AluSrc, depth: u32) -> Option<Value> {
        let has_constant = self.constant(b, term, depth) != 0;
        match self.node(b, term, depth) {
            Node::Constant(_) => None,
            Node::Sum(x, y) if has_constant => match (self.rest(b, x, depth - 1), self.rest(b, y, depth - 1))
            {
                (Some(x), Some(y)) => Some(b.iadd(x, y)),
                (x, y) => x.or(y),
            },
            Node::Product(x, factor) if has_constant => {
                self.rest(b, x, depth - 1).map(|x| b.imul_imm(x, factor))
            }
            _ => Some(b.swizzled(term, 1)),
        }
    }
}
