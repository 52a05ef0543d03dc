//! Lowering partitioned subgroup operations to a loop that gives each partition an iteration of its own.
//!
//! In its iteration a partition is all that is active, so the plain subgroup operation does the work.

use super::subgroups::all_equal;
use crate::{Builder, Instr, IntrinsicOp, Jump, Shape, Value, index};

pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    b.rewrite(lower)
}

fn lower(b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
    let intrinsic = b.as_intrinsic(instr)?;
    let combine = match intrinsic.op() {
        IntrinsicOp::PARTITIONED_REDUCE => Builder::reduce,
        IntrinsicOp::PARTITIONED_INCLUSIVE_SCAN => Builder::inclusive_scan,
        IntrinsicOp::PARTITIONED_EXCLUSIVE_SCAN => Builder::exclusive_scan,
        IntrinsicOp::PARTITION => {
            let (value, is_float) = (intrinsic.src(0), intrinsic.get(index::SourceType)?.is_float());
            return Some(for_each_part(b, value, is_float, active_invocations));
        }
        _ => return None,
    };
    let (shape, value, ballot, op) =
        (intrinsic.shape(), intrinsic.src(0), intrinsic.src(1), intrinsic.get(index::AluOp)?);
    // The ballots of one part may differ in the bits of inactive invocations.
    let active = active_invocations(b);
    let part = b.iand(ballot, active);
    let leader = b.ballot_find_lsb(Shape::WORD, part);
    Some(for_each_part(b, leader, false, |b| combine(b, shape, value, op)))
}

fn active_invocations(b: &mut Builder<'_>) -> Value {
    let always = b.imm_bool(true);
    b.ballot(Shape::new(32, 4), always)
}

/// Runs `operation` once among each set of invocations with equal keys.
pub(super) fn for_each_part<'s>(
    b: &mut Builder<'s>,
    key: Value,
    is_float: bool,
    operation: impl FnOnce(&mut Builder<'s>) -> Value,
) -> Value {
    let rounds = b.push_loop();
    let first = b.read_first_invocation(b.shape(key), key);
    let is_equal = all_equal(b, key, first, is_float);
    // A NaN equals nothing, and is a part by itself.
    let is_first = b.elect(Shape::BOOL);
    let takes_part = b.ior(is_equal, is_first);
    let round = b.push_if(takes_part);
    let result = operation(b);
    b.jump(Jump::Break);
    b.pop_if(round);
    b.pop_loop(rounds);
    result
}
