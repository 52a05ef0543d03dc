//! The operations that read another invocation's value, as shuffles and by parts.

use super::{Lowering, Operation, by_halves, lanes, map_components};
use crate::{AluOp, Builder, IntrinsicOp as Op, Value, index};

impl Lowering {
    /// `has_op` says that the machine only lacks the shape of the data.
    pub(super) fn movement(&self, b: &mut Builder<'_>, operation: &Operation, has_op: bool) -> Option<Value> {
        let (shape, [value, selector, invocation]) = (operation.shape, operation.sources);
        Some(match operation.op {
            Op::WRITE_INVOCATION_AMD => {
                let own = self.lanes.own(b);
                let is_written = b.ieq(own, invocation);
                b.bcsel(is_written, operation.sources[1], value)
            }
            _ if has_op => by_parts(b, operation),
            Op::QUAD_SWIZZLE_AMD | Op::MASKED_SWIZZLE_AMD => self.swizzle(b, operation)?,
            // Reading any other invocation is undefined.
            _ if self.target.is_single() => value,
            Op::READ_FIRST_INVOCATION => {
                let first = self.first_active(b);
                b.read_invocation(shape, value, first)
            }
            Op::READ_INVOCATION => b.shuffle(shape, value, selector),
            Op::QUAD_SWAP_HORIZONTAL => swap(b, value, 1),
            Op::QUAD_SWAP_VERTICAL => swap(b, value, 2),
            Op::QUAD_SWAP_DIAGONAL => swap(b, value, 3),
            _ => {
                let other = self.relative_lane(b, operation)?;
                b.shuffle(shape, value, other)
            }
        })
    }

    /// The invocation that an op finds from this one and from its second source.
    fn relative_lane(&self, b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
        let (own, selector) = (self.lanes.own(b), operation.sources[1]);
        Some(match operation.op {
            Op::SHUFFLE_XOR => b.ixor(own, selector),
            Op::SHUFFLE_UP => b.isub(own, selector),
            Op::SHUFFLE_DOWN => b.iadd(own, selector),
            Op::QUAD_BROADCAST => {
                let quad = b.iand_imm(own, !3);
                b.ior(quad, selector)
            }
            Op::ROTATE if operation.cluster_size == 0 => {
                let (moved, last) = (b.iadd(own, selector), self.lanes.last(b));
                b.iand(moved, last)
            }
            Op::ROTATE => {
                let (moved, last) = (b.iadd(own, selector), u64::from(operation.cluster_size - 1));
                let (cluster, within) = (b.iand_imm(own, !last), b.iand_imm(moved, last));
                b.ior(cluster, within)
            }
            _ => return None,
        })
    }

    /// AMD's swizzles, which give 0 for an inactive invocation.
    fn swizzle(&self, b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
        let pattern = b.as_intrinsic(operation.instr)?.get(index::Base)?;
        let own = self.lanes.own(b);
        let other = if operation.op == Op::QUAD_SWIZZLE_AMD {
            let (quad, position) = (b.iand_imm(own, !3), b.iand_imm(own, 3));
            let (fields, offset) = (b.imm_u32(pattern), b.ishl_imm(position, 1));
            let field = b.ushr(fields, offset);
            let within = b.iand_imm(field, 3);
            b.ior(quad, within)
        } else {
            let kept = b.iand_imm(own, (pattern | !31).into());
            let (set, flips) = (b.ior_imm(kept, (pattern >> 5 & 31).into()), b.imm_u32(pattern >> 10 & 31));
            b.ixor(set, flips)
        };
        let active = self.lanes.active(b);
        let is_active = lanes::contains(b, active, other);
        let source = b.bcsel(is_active, other, own);
        let (found, zero) =
            (b.shuffle(operation.shape, operation.sources[0], source), b.imm_splat(operation.shape, 0));
        Some(b.bcsel(is_active, found, zero))
    }
}

fn swap(b: &mut Builder<'_>, value: Value, flipped_bits: u32) -> Value {
    let mask = b.imm_u32(flipped_bits);
    b.shuffle_xor(b.shape(value), value, mask)
}

/// Moves a vector by its components, and a scalar as one or two words.
fn by_parts(b: &mut Builder<'_>, operation: &Operation) -> Value {
    let value = operation.sources[0];
    match operation.shape.bit_size() {
        _ if operation.shape.components() > 1 => {
            map_components(b, value, |b, scalar| operation.on(b, scalar))
        }
        64 => by_halves(b, operation),
        1 => {
            let word = b.b2i(value, 32);
            let moved = operation.on(b, word);
            b.ine_imm(moved, 0)
        }
        bit_size => {
            let word = b.u2u(value, 32);
            let moved = operation.on(b, word);
            b.convert(AluOp::U2U, moved, bit_size)
        }
    }
}
