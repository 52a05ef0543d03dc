//! Lowering the subgroup operations that the target lacks, like `nir_lower_subgroups`.
//!
//! Each rule replaces one instruction with simpler ones, which the walk then visits in turn. So a rule need not know
//! what else the target lacks:
//!
//! ```text
//! vote_ieq -> read_first_invocation -> read_invocation -> shuffle of a vector -> shuffles of words
//!          -> vote_all -> ballot_word
//! ```
//!
//! No rule builds an op that leads back to it, and all end at the ballot and the shuffle of one word, which every
//! machine has. No result depends on the value of an inactive invocation.

mod ballots;
mod lanes;
mod moves;
mod reductions;

use self::lanes::Lanes;
pub(super) use self::lanes::mask_of_known_size;
use super::{remove_dead_code, unsupported};
use crate::hash::WordMap;
use crate::passes::target::subgroups::{Subgroups, is_mask, is_quad_op};
use crate::passes::walk::{grow_each_function, has_room};
use crate::passes::{Error, Options, SubgroupFeatures};
use crate::{
    AluFlags, AluOp, Builder, BuiltIn, Cursor, Instr, IntrinsicFamily, IntrinsicOp, Shader, Shape, Stage,
    StageFlags, Value, index,
};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let mut target = options.target.subgroups;
    if target.has_full_ballots() && target.features == SubgroupFeatures::all() {
        return Ok(false);
    }
    target.size = target.size.or(shader.properties().subgroup_size());
    if let Some(size) = target.size.filter(|&size| !size.is_power_of_two() || size > target.ballot_bits) {
        let most = target.ballot_bits;
        return Err(unsupported(format!("the subgroup size {size} is no power of two up to {most}")));
    }
    let (lanes, quad_ops) = (Lanes::new(shader, &target), count_quad_ops(shader));
    let progress = grow_each_function(shader, |b| {
        Lowering { target, lanes, narrow_ballots: WordMap::default() }.run(b)
    })?;
    if progress {
        if count_quad_ops(shader) < quad_ops {
            keep_helpers_active(shader);
        }
        remove_dead_code(shader);
    }
    Ok(progress)
}

/// The operations of a fragment shader that helper invocations must take part in.
fn count_quad_ops(shader: &Shader) -> usize {
    let bodies = shader.function_ids().map(|function| shader.function(function).body());
    let intrinsics = bodies.flat_map(|body| body.instrs().filter_map(|instr| body.as_intrinsic(instr)));
    let is_fragment = shader.stage() == Stage::Fragment;
    if is_fragment { intrinsics.filter(|it| is_quad_op(it.op())).count() } else { 0 }
}

/// Unlike a quad operation, a ballot or a shuffle neither brings helper invocations about nor keeps them active.
fn keep_helpers_active(shader: &mut Shader) {
    let properties = *shader.properties();
    let needed = StageFlags::FULL_QUADS | StageFlags::MAXIMAL_RECONVERGENCE;
    shader.set_properties(properties.with_flags(properties.flags() | needed));
}

/// Runs a lowering that builds subgroup operations, and then lowers those that the target lacks.
pub(in crate::passes) fn after(
    shader: &mut Shader,
    options: &Options,
    pass: impl FnOnce(&mut Shader) -> Result<bool, Error>,
) -> Result<bool, Error> {
    Ok(pass(shader)? && run(shader, options).map(|_| true)?)
}

struct Lowering {
    target: Subgroups,
    lanes: Lanes,
    /// For each lowered `ballot`, the mask that it was widened from. Such a mask has no bit beyond the subgroup.
    narrow_ballots: WordMap<Value, Value>,
}

/// A subgroup intrinsic, decoded so that the builder is free.
#[derive(Clone, Copy)]
struct Operation {
    instr: Instr,
    op: IntrinsicOp,
    shape: Shape,
    /// Those that it lacks repeat its result.
    sources: [Value; 3],
    flags: AluFlags,
    combine: Option<AluOp>,
    /// 0 stands for the whole subgroup.
    cluster_size: u32,
}

impl Operation {
    fn of(b: &Builder<'_>, instr: Instr) -> Option<Self> {
        let intrinsic = b.as_intrinsic(instr)?;
        Some(Self {
            instr,
            op: intrinsic.op(),
            shape: intrinsic.shape(),
            sources: [0, 1, 2].map(|position| intrinsic.srcs().nth(position).unwrap_or(Value(instr.0))),
            flags: intrinsic.flags(),
            combine: intrinsic.get(index::AluOp),
            cluster_size: intrinsic.get(index::ClusterSize).unwrap_or(0),
        })
    }

    /// The same operation on other data.
    fn on(&self, b: &mut Builder<'_>, data: Value) -> Value {
        let copy = Value(b.duplicate(self.instr).0);
        b.set_source(copy.instr(), 0, data);
        b.set_shape(copy, b.shape(data));
        copy
    }
}

impl Lowering {
    fn run(&mut self, b: &mut Builder<'_>) -> bool {
        let (mut progress, mut instr) = (false, b.next(Instr::START));
        while instr != Instr::END {
            let previous = b.prev(instr);
            let Some(new) = self.lower(b, instr) else {
                instr = b.next(instr);
                continue;
            };
            b.replace(Value(instr.0), new);
            (progress, instr) = (true, if has_room(b) { b.next(previous) } else { Instr::END });
        }
        progress
    }

    fn lower(&mut self, b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
        let intrinsic = b.as_intrinsic(instr)?;
        match intrinsic.op().family() {
            IntrinsicFamily::Subgroup => {}
            IntrinsicFamily::SystemValue => return self.system_value(b, instr),
            _ => return None,
        }
        let has_op = self.target.has_op(intrinsic);
        if has_op && self.target.missing_shape(b, intrinsic).is_none() {
            return None;
        }
        let operation = Operation::of(b, instr)?;
        b.set_cursor(Cursor::Before(instr));
        match operation.combine {
            Some(combine) => self.reduction(b, &operation, combine, has_op),
            None => self.ballot_op(b, &operation).or_else(|| self.movement(b, &operation, has_op)),
        }
    }

    /// Computes the masks where the machine has no ballots of four words, and the only id in a subgroup of one.
    fn system_value(&self, b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
        let load = b.as_intrinsic(instr).filter(|_| !self.target.has_full_ballots())?;
        let (built_in, shape) = (load.get(index::BuiltIn)?, load.shape());
        b.set_cursor(Cursor::Before(instr));
        if built_in == BuiltIn::SubgroupLocalInvocationId && self.target.is_single() {
            return Some(b.imm_splat(shape, 0));
        }
        if !is_mask(built_in) {
            return None;
        }
        let mask = self.lanes.built_in_mask(b, built_in);
        Some(lanes::resize(b, mask, shape))
    }
}

/// Builds with the flags of a float operation. All else is built without any: an invocation's number, for one, must not
/// take on relaxed precision.
fn with_flags<'s>(
    b: &mut Builder<'s>,
    flags: AluFlags,
    build: impl FnOnce(&mut Builder<'s>) -> Value,
) -> Value {
    let saved = b.alu_flags();
    b.set_alu_flags(flags);
    let value = build(b);
    b.set_alu_flags(saved);
    value
}

/// Whether two values are equal in all components. A NaN equals nothing.
pub(super) fn all_equal(b: &mut Builder<'_>, one: Value, other: Value, is_float: bool) -> Value {
    let equal = match is_float {
        true => with_flags(b, b.alu_flags() | AluFlags::PRESERVE_NAN, |b| b.feq(one, other)),
        false => b.ieq(one, other),
    };
    fold_components(b, equal, AluOp::IAND)
}

/// Combines the components of a vector.
fn fold_components(b: &mut Builder<'_>, vector: Value, op: AluOp) -> Value {
    (1..b.shape(vector).components()).fold(b.channel(vector, 0), |so_far, component| {
        let next = b.channel(vector, component);
        b.alu(op, &[so_far, next])
    })
}

/// The vector of what `each` builds from each component of `vector`.
fn map_components<'s>(
    b: &mut Builder<'s>,
    vector: Value,
    mut each: impl FnMut(&mut Builder<'s>, Value) -> Value,
) -> Value {
    let mut parts = Vec::new();
    for component in 0..b.shape(vector).components() {
        let scalar = b.channel(vector, component);
        parts.push(each(b, scalar));
    }
    b.vec(&parts)
}

/// Applies an operation on words to the two halves of a 64-bit scalar.
fn by_halves(b: &mut Builder<'_>, operation: &Operation) -> Value {
    let [low, high] = [AluOp::UNPACK_64_2X32_SPLIT_X, AluOp::UNPACK_64_2X32_SPLIT_Y].map(|unpack| {
        let half = b.alu(unpack, &operation.sources[..1]);
        operation.on(b, half)
    });
    b.pack_64_2x32_split(low, high)
}
