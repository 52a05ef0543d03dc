//! Removing the outputs that the next stage never reads, like `nir_remove_unused_varyings`.

use super::place::{Place, for_each_access};
use super::slots::Slots;
use crate::passes::lower::all_or_nothing;
use crate::passes::lower::copies::expand_copies;
use crate::passes::lower::types::update_deref_shapes;
use crate::passes::walk::{grow_each_function, try_grow_each_function};
use crate::passes::{Error, Options};
use crate::stored::bytes::Put;
use crate::{Decorations, Intrinsic, IntrinsicOp, Mode, Shader, Slot, Stage, StageFlags, Variable, index};

/// For each of a location's four components, a bit for each location. The last stands for all from there on.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::passes) struct Locations([u128; 4]);

impl Put for Locations {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
    }
}

impl Locations {
    pub(in crate::passes) const ALL: Self = Self([u128::MAX; 4]);

    /// `width` components from `component` on, in `count` locations from `first` on.
    pub(in crate::passes) fn span(first: u32, count: u32, component: u32, width: u32) -> Self {
        const LAST: u32 = u128::BITS - 1;
        let (first, last) = (first.min(LAST), first.saturating_add(count.saturating_sub(1)).min(LAST));
        let bits = u128::MAX << first & u128::MAX >> (LAST - last);
        Self([0, 1, 2, 3].map(|at| if at >= component && at - component < width { bits } else { 0 }))
    }

    pub(in crate::passes) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    pub(super) fn intersects(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).any(|(x, y)| x & y != 0)
    }

    /// What a shader reads of its inputs.
    pub(in crate::passes) fn read_by(shader: &Shader) -> Self {
        use IntrinsicOp as Op;
        let mut lowered = shader.clone();
        let ops = [Op::LOAD_INPUT, Op::LOAD_PER_VERTEX_INPUT, Op::LOAD_INTERPOLATED_INPUT];
        super::io::run(&mut lowered).map_or(Self::ALL, |_| Self::loaded_by(&lowered, &ops))
    }

    fn loaded_by(shader: &Shader, ops: &[IntrinsicOp]) -> Self {
        let bodies = shader.function_ids().map(|function| shader.function(function).body());
        let reached = bodies.flat_map(|body| {
            let loads = body
                .instrs()
                .filter_map(|instr| body.as_intrinsic(instr))
                .filter(|load| ops.contains(&load.op()));
            loads.filter_map(|load| Self::reached_by(load, load.shape()))
        });
        reached.fold(Self::default(), Self::union)
    }

    /// What a lowered access of this shape may reach, unless that is a built-in.
    fn reached_by(access: Intrinsic<'_>, shape: crate::Shape) -> Option<Self> {
        let Slot::Location(first) = access.get(index::Slot)? else { return None };
        let width = u32::from(shape.components()) * u32::from(shape.bit_size().max(32) / 32);
        Some(Self::span(first.into(), access.get(index::Range)?, access.get(index::Component)?, width))
    }

    /// What an access through a deref may reach, unless that is a built-in.
    fn at(shader: &Shader, place: &Place) -> Option<Self> {
        let (Slot::Location(first), (base, components)) = place.slot().ok().zip(place.vector(shader))? else {
            return None;
        };
        let width = u32::from(components) * u32::from(base.bit_size().max(32) / 32);
        Some(Self::span(first.into(), place.range, place.component, width))
    }
}

/// Makes each unread output private, for `ssa` to remove, and removes unread lowered stores. Built-ins stay, and so
/// does everything under transform feedback.
pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let is_captured = shader.properties().flags().contains(StageFlags::TRANSFORM_FEEDBACK);
    let has_next_stage = !is_captured && shader.stage() != Stage::Fragment;
    let Some(read) = options.lower.next_stage_reads.filter(|_| has_next_stage) else { return Ok(false) };
    all_or_nothing(shader, |shader| Ok(demote_variables(shader, read)? | remove_stores(shader, read)?))
}

fn demote_variables(shader: &mut Shader, read: Locations) -> Result<bool, Error> {
    // In these stages invocations read each other's outputs.
    let outputs_are_shared = shader.stage().shares_outputs();
    let (slots, mut is_needed) = (Slots::new(shader), vec![None; shader.variable_bound()]);
    try_grow_each_function(shader, |b| {
        expand_copies(b, |_, shape| shape.mode() == Some(Mode::ShaderOut))?;
        for_each_access(b, &slots, &[Mode::ShaderOut], |b, instr, place| {
            let is_store =
                b.as_intrinsic(instr).is_some_and(|access| access.op() == IntrinsicOp::STORE_DEREF);
            let is_read = place.is_per_view(b.shader())
                || Locations::at(b.shader(), &place).is_none_or(|reached| reached.intersects(read));
            *is_needed[place.variable.index()].get_or_insert(false) |=
                is_read || outputs_are_shared && !is_store;
            Ok(false)
        })
    })?;
    let unread = shader
        .variables()
        .filter(|(id, output)| is_needed[id.index()] == Some(false) && output.initializer().is_none());
    let unread: Vec<(_, Variable)> = unread.map(|(id, output)| (id, *output)).collect();
    for &(id, output) in &unread {
        shader.set_variable(id, output.with_mode(Mode::Private).with_decorations(Decorations::new()));
    }
    grow_each_function(shader, update_deref_shapes)
}

fn remove_stores(shader: &mut Shader, read: Locations) -> Result<bool, Error> {
    use IntrinsicOp as Op;
    let needed = read.union(Locations::loaded_by(shader, &[Op::LOAD_OUTPUT, Op::LOAD_PER_VERTEX_OUTPUT]));
    grow_each_function(shader, |b| {
        b.for_each(|b, instr| {
            let store = b
                .as_intrinsic(instr)
                .filter(|store| matches!(store.op(), Op::STORE_OUTPUT | Op::STORE_PER_VERTEX_OUTPUT));
            let reached = store.and_then(|store| Locations::reached_by(store, b.shape(store.srcs().last()?)));
            let is_unread = reached.is_some_and(|reached| !reached.intersects(needed));
            if is_unread {
                b.remove(instr);
            }
            is_unread
        })
    })
}
