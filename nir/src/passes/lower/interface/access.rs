//! A lowered load or store of an input or an output, decoded so that a pass can change it and build it again.

use crate::index::{self, Index};
use crate::{
    BaseType, Body, Builder, Instr, IntrinsicFamily, IntrinsicOp as Op, Mode, Qualifiers, Shader, Shape,
    Slot, Value,
};

#[derive(Clone, Copy)]
pub(in crate::passes) struct IoAccess {
    pub(in crate::passes) op: Op,
    /// The source before the offset: a vertex, or barycentric coordinates.
    pub(super) first: Option<Value>,
    pub(in crate::passes) offset: Value,
    /// What a store writes.
    pub(super) data: Option<Value>,
    /// The shape of what is loaded or stored.
    pub(in crate::passes) shape: Shape,
    pub(in crate::passes) slot: Slot,
    pub(super) component: u32,
    pub(super) range: u32,
    pub(super) base: BaseType,
    pub(super) qualifiers: Qualifiers,
}

impl IoAccess {
    pub(in crate::passes) fn of(body: &Body, instr: Instr) -> Option<Self> {
        let access = body.as_intrinsic(instr).filter(|access| access.op().family() == IntrinsicFamily::Io)?;
        let stored = access.get(index::SourceType);
        let data = stored.and(access.srcs().last());
        let offset_position = access.srcs().len().checked_sub(1 + usize::from(data.is_some()))?;
        Some(Self {
            op: access.op(),
            first: access.srcs().next().filter(|_| offset_position == 1),
            offset: access.src(offset_position),
            data,
            shape: data.map_or(access.shape(), |data| body.shape(data)),
            slot: access.get(index::Slot)?,
            component: access.get(index::Component)?,
            range: access.get(index::Range)?,
            base: stored.or(access.get(index::DestType))?,
            qualifiers: access.get(index::Qualifiers)?,
        })
    }

    /// Every access of a shader, with the body that holds it.
    pub(super) fn all(shader: &Shader) -> impl Iterator<Item = (&Body, Self)> {
        let bodies = shader.function_ids().map(|function| shader.function(function).body());
        bodies.flat_map(|body| body.instrs().filter_map(move |instr| Some((body, Self::of(body, instr)?))))
    }

    pub(in crate::passes) fn mode(&self) -> Mode {
        let is_output =
            self.data.is_some() || matches!(self.op, Op::LOAD_OUTPUT | Op::LOAD_PER_VERTEX_OUTPUT);
        if is_output { Mode::ShaderOut } else { Mode::ShaderIn }
    }

    /// Whether it reaches an output that is not one of several vertices'.
    pub(super) fn is_plain_output(&self) -> bool {
        matches!(self.op, Op::LOAD_OUTPUT | Op::STORE_OUTPUT)
    }

    /// The position in the slot of one component of the value.
    pub(super) fn position(&self, lane: u8) -> u32 {
        self.component.saturating_add(u32::from(lane) * u32::from(self.shape.bit_size().max(32) / 32))
    }

    /// Builds the access. Gives the value if it is a load.
    pub(super) fn build(&self, b: &mut Builder<'_>) -> Option<Value> {
        let sources: Vec<Value> = self.first.into_iter().chain([self.offset]).chain(self.data).collect();
        let (slot, qualifiers) =
            (index::Slot::to_word(self.slot), index::Qualifiers::to_word(self.qualifiers));
        let indices = [slot, self.component, self.range, self.base.number(), qualifiers];
        let shape = if self.data.is_some() { Shape::NONE } else { self.shape };
        let instr = b.intrinsic(self.op, shape, &sources, &indices);
        b.result(instr)
    }

    /// Builds the access at a constant offset.
    pub(super) fn build_at(&self, b: &mut Builder<'_>, offset: u32) -> Option<Value> {
        Self { offset: b.imm_u32(offset), ..*self }.build(b)
    }
}
