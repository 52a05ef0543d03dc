//! Replacing the atomics that the target lacks with a loop around a compare-and-swap.

use crate::analysis::MemoryAccess;
use crate::passes::walk::grow_each_function;
use crate::passes::{Error, Options};
use crate::{AluFlags, AluOp, AtomicOp, Builder, IntrinsicOp, Jump, Shader, Shape, Stage, Value};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let memory = &options.target.memory;
    if memory.has_all_atomics() {
        return Ok(false);
    }
    grow_each_function(shader, |b| {
        b.rewrite(|b, instr| {
            let access = MemoryAccess::of(b, instr)?;
            swap_until_unchanged(b, &access, memory.lacking_atomic(b, &access)?)
        })
    })
}

/// Each round guesses the old value, and swaps in what the op makes of that. A wrong guess changes nothing, and gives the
/// next guess. The first guess is 0, which saves a load and ends the loop of a robust access that is out of bounds.
fn swap_until_unchanged(b: &mut Builder<'_>, access: &MemoryAccess, op: AtomicOp) -> Option<Value> {
    let (atomic, data) = (b.as_intrinsic(access.instr)?, access.data?);
    let swap = IntrinsicOp::DEREF_ATOMIC_SWAP.by_address(access.mode)?;
    // A vector of halves is swapped as one integer.
    let bits = u8::try_from(access.bytes() * 8).ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
    let mut sources: Vec<Value> = atomic.srcs().take(access.position + 1).collect();
    // The swap has the indices that follow the op.
    let indices: Vec<u32> = atomic.index_words().skip(1).collect();
    let zero = b.imm(0, bits);
    let rounds = b.push_loop();
    let guess = b.phi(rounds.start(), Shape::scalar(bits), &[]);
    let old = b.bitcast(guess, access.shape.bit_size());
    if matches!(op, AtomicOp::Fmin | AtomicOp::Fmax) {
        // These atomics always prefer a number to a NaN.
        b.set_alu_flags(b.alu_flags() | AluFlags::PRESERVE_NAN);
    }
    let new = combining_op(op).map_or(data, |op| b.alu(op, &[old, data]));
    sources.extend([guess, b.bitcast(new, bits)]);
    let swapped = b.intrinsic(swap, Shape::scalar(bits), &sources, &indices);
    let found = b.result(swapped)?;
    let mut is_done = b.ieq(found, guess);
    if b.shader().stage() == Stage::Fragment {
        // A helper's atomics have no effect and an undefined result, so it might never guess right.
        let is_helper = b.is_helper_invocation(Shape::BOOL);
        is_done = b.ior(is_helper, is_done);
    }
    let exit = b.push_if(is_done);
    b.jump(Jump::Break);
    b.pop_if(exit);
    b.set_incoming(guess, &[(rounds.start(), zero), (rounds.end(), found)]);
    b.pop_loop(rounds);
    Some(b.bitcast(found, access.shape.bit_size()))
}

/// The op that combines the old value with the data. An exchange needs none.
fn combining_op(op: AtomicOp) -> Option<AluOp> {
    Some(match op {
        AtomicOp::Iadd => AluOp::IADD,
        AtomicOp::Imin => AluOp::IMIN,
        AtomicOp::Umin => AluOp::UMIN,
        AtomicOp::Imax => AluOp::IMAX,
        AtomicOp::Umax => AluOp::UMAX,
        AtomicOp::Iand => AluOp::IAND,
        AtomicOp::Ior => AluOp::IOR,
        AtomicOp::Ixor => AluOp::IXOR,
        AtomicOp::Xchg => return None,
        AtomicOp::Fadd => AluOp::FADD,
        AtomicOp::Fmin => AluOp::FMIN,
        AtomicOp::Fmax => AluOp::FMAX,
    })
}
