//! Which memory is lowered, to what format, and where its variables lie.

use std::ops::Range;

use crate::analysis::PartUsages;
use crate::passes::lower::types::Containing;
use crate::passes::lower::unsupported;
use crate::passes::{AddressFormat, Error, Options};
use crate::{
    ConstantKind, Layouts, Mode, Properties, Shader, Shape, Stage, StageFlags, TypeKind, Variable, VariableId,
};

/// The number of top bits of a kernel's pointer that hold its [tag](Plan::tag).
pub(super) const TAG_BITS: u8 = 2;

/// Every offset that is laid out here must leave room for a tag.
const MEMORY_SIZE_LIMIT: u64 = 1 << (32 - TAG_BITS);

/// How much one run lowers.
#[derive(Clone, Copy)]
pub(super) enum Extent<'a> {
    /// Each mode to the target's format, with its bounds checks.
    Whole,
    /// The same, but buffers keep their resources, and their accesses only get the flag for a bounds check.
    ToResources,
    /// Only these modes, each to its own ops by offset.
    Only(&'a [Mode]),
}

pub(super) struct Plan<'a> {
    pub(super) options: &'a Options,
    extent: Extent<'a>,
    pub(super) layouts: Layouts,
    /// The size of every pointer, in a kernel.
    kernel_bits: Option<u8>,
    /// The types that have no bytes to address: ray queries and the like, and pointers that stay derefs.
    opaque: Containing,
    /// By variable.
    offsets: Vec<u32>,
    /// The variables that are of no more use once their memory is laid out.
    replaced: Vec<VariableId>,
    /// The shader's, with the sizes of what is laid out.
    properties: Properties,
}

impl<'a> Plan<'a> {
    pub(super) fn new(shader: &Shader, options: &'a Options, extent: Extent<'a>) -> Result<Self, Error> {
        use TypeKind::{Array, Matrix, Pointer, Scalar, Struct, Vector, Void};
        let properties = *shader.properties();
        let mut plan = Self {
            options,
            extent,
            layouts: Layouts::new(shader),
            kernel_bits: properties.pointer_bits().or((shader.stage() == Stage::Kernel).then_some(64)),
            opaque: Containing::default(),
            offsets: vec![0; shader.variable_bound()],
            replaced: Vec::new(),
            properties,
        };
        if plan.only().is_some() {
            plan.kernel_bits = None;
        } else if let Some(mode) = Mode::all().find(|&mode| !admits(mode, plan.format(mode))) {
            return Err(unsupported(format!("{mode} memory cannot have the format {:?}", plan.format(mode))));
        }
        plan.opaque = Containing::by_induction(shader, |opaque, ty| match shader.type_kind(ty) {
            Void | Scalar(_) | Vector(_) | Matrix(_) | Array(_) | Struct(_) => false,
            Pointer(mode, pointee) => !plan.addresses(mode, opaque.has(pointee)),
            _ => true,
        });
        Ok(plan)
    }

    /// Gives an offset to each variable whose memory the shader lays out.
    pub(super) fn place_variables(&mut self, shader: &Shader, uses: &PartUsages) -> Result<(), Error> {
        let mut lowered: Vec<_> = shader
            .variables()
            .filter(|(_, held)| self.lowers(Shape::pointer(held.mode(), held.ty())))
            .collect();
        self.check_overlap(shader, lowered.iter().map(|(_, variable)| *variable))?;
        // Aliased shared blocks overlap at offset 0, and everything else follows them.
        lowered.sort_by_key(|(_, variable)| !shader.overlays_shared_memory(variable));
        lowered.into_iter().try_for_each(|(id, variable)| self.place(shader, uses, id, variable))
    }

    /// SPIR-V ignores the offsets and strides of locals and of plain shared variables, so their parts must stay apart.
    fn check_overlap<'s>(
        &self,
        shader: &Shader,
        lowered: impl Iterator<Item = &'s Variable>,
    ) -> Result<(), Error> {
        let mut own = lowered
            .filter(|variable| matches!(variable.mode(), Mode::Function | Mode::Private | Mode::Shared))
            .peekable();
        if own.peek().is_none() {
            return Ok(());
        }
        let overlapping = Containing::by_induction(shader, |_, ty| self.layouts.parts_overlap(shader, ty));
        match own.find(|variable| overlapping.has(variable.ty()) && !shader.overlays_shared_memory(variable))
        {
            Some(variable) => {
                Err(unsupported(format!("the parts of a {} variable overlap", variable.mode())))
            }
            None => Ok(()),
        }
    }

    pub(super) fn only(&self) -> Option<&'a [Mode]> {
        if let Extent::Only(modes) = self.extent { Some(modes) } else { None }
    }

    /// Whether later passes check the bounds of buffers and find their addresses.
    pub(super) fn keeps_resources(&self) -> bool {
        !matches!(self.extent, Extent::Whole)
    }

    pub(super) fn format(&self, mode: Mode) -> AddressFormat {
        if let Some(only) = self.only() {
            return if only.contains(&mode) { AddressFormat::Offset32 } else { AddressFormat::Deref };
        }
        self.options.target.memory.format(mode).unwrap_or(match (mode, self.kernel_bits) {
            (Mode::Ubo | Mode::Ssbo, _) => AddressFormat::IndexOffset,
            (Mode::PushConstant | Mode::Shared, _) | (Mode::Function, Some(_)) => AddressFormat::Offset32,
            (Mode::Global | Mode::Constant | Mode::Generic, Some(32)) => AddressFormat::Offset32,
            (Mode::Global | Mode::Constant | Mode::Generic, _) => AddressFormat::Address64,
            _ => AddressFormat::Deref,
        })
    }

    /// Whether pointers of this shape become addresses.
    pub(super) fn lowers(&self, shape: Shape) -> bool {
        shape.mode().is_some_and(|mode| self.addresses(mode, self.opaque.has(shape.pointee())))
    }

    fn addresses(&self, mode: Mode, is_opaque: bool) -> bool {
        self.format(mode) != AddressFormat::Deref
            && !(matches!(mode, Mode::Function | Mode::Private | Mode::Uniform) && is_opaque)
    }

    /// The size of a device address in this mode's format.
    pub(super) fn address_bits(&self, mode: Mode) -> u8 {
        if self.format(mode) == AddressFormat::Address64 { 64 } else { 32 }
    }

    /// The bit size of the integer that stands for a pointer. In a buffer, that is always an offset.
    pub(super) fn offset_bits(&self, mode: Mode) -> u8 {
        match mode {
            Mode::Ubo | Mode::Ssbo => 32,
            _ => self.address_bits(mode).max(self.kernel_bits.unwrap_or(0)),
        }
    }

    /// A kernel's pointers to shared and scratch memory have this in their top two bits. That tells them from each
    /// other, from device addresses and from null, so a cast to or from a generic pointer changes nothing.
    pub(super) fn tag(&self, mode: Mode) -> Option<u64> {
        let tag = match mode {
            Mode::Shared => 1,
            Mode::Function => 2,
            _ => return None,
        };
        self.kernel_bits.filter(|_| self.format(mode) == AddressFormat::Offset32).map(|_| tag)
    }

    /// The null pointer. Outside kernels, an offset of 0 is a place like any other.
    pub(super) fn null(&self, mode: Mode) -> u64 {
        let is_offset =
            !matches!(mode, Mode::Global | Mode::Constant | Mode::Generic) && self.kernel_bits.is_none();
        if is_offset { u32::MAX.into() } else { 0 }
    }

    pub(super) fn checks_bounds(&self, mode: Mode) -> bool {
        mode == Mode::Ubo && self.options.lower.checks_ubo_bounds
            || mode == Mode::Ssbo && self.options.lower.checks_ssbo_bounds
    }

    pub(super) fn offset(&self, variable: VariableId) -> u32 {
        self.offsets[variable.index()]
    }

    fn place(
        &mut self,
        shader: &Shader,
        uses: &PartUsages,
        id: VariableId,
        variable: &Variable,
    ) -> Result<(), Error> {
        type Resize = fn(Properties, u32) -> Properties;
        let (mode, ty) = (variable.mode(), variable.ty());
        let (used, resize): (u32, Resize) = match mode {
            Mode::Shared => (self.properties.shared_size(), Properties::with_shared_size),
            Mode::Function | Mode::Private => (self.properties.scratch_size(), Properties::with_scratch_size),
            Mode::PushConstant => {
                self.replaced.push(id);
                return self.place_push_constants(uses.used_bytes(shader, &self.layouts, id));
            }
            _ if self.only().is_some() => return self.keep_place(id, variable),
            _ => return Ok(()),
        };
        self.replaced.push(id);
        let declared = variable.decorations().alignment_log2().map_or(1, |log2| 1 << log2.min(31));
        let overlaps = shader.overlays_shared_memory(variable);
        if (mode == Mode::Shared || self.only().is_some()) && !overlaps && !uses.is_used(id) {
            return Ok(());
        }
        let start = if overlaps {
            0
        } else {
            u64::from(used).next_multiple_of(self.layouts.alignment(ty).max(declared).into())
        };
        let end = start.saturating_add(self.layouts.size(ty));
        self.properties = resize(self.properties, used.max(checked_end(mode, end)?));
        self.offsets[id.index()] = start as u32;
        match variable.initializer().map(|constant| shader.constant_kind(constant)) {
            None => {}
            Some(ConstantKind::Null) if mode == Mode::Shared => {
                self.properties =
                    self.properties.with_flags(self.properties.flags() | StageFlags::ZERO_SHARED_MEMORY);
            }
            Some(_) => {
                return Err(unsupported(format!("a {mode} variable has an initializer that is not null")));
            }
        }
        Ok(())
    }

    /// A payload starts its memory, and any other such variable lies at its `offset`. The driver still needs to know
    /// the uniforms and the atomic counters.
    fn keep_place(&mut self, id: VariableId, variable: &Variable) -> Result<(), Error> {
        let (mode, size) = (variable.mode(), self.layouts.size(variable.ty()));
        match self.properties.payload_size_mut(mode) {
            Some(largest) => *largest = checked_end(mode, size)?.max(*largest),
            None if mode == Mode::ShaderRecord => {}
            None => self.offsets[id.index()] = variable.decorations().offset().unwrap_or(0),
        }
        if !matches!(mode, Mode::Uniform | Mode::AtomicCounter) {
            self.replaced.push(id);
        }
        Ok(())
    }

    /// A block of push constants starts at offset 0, but the pipeline layout need only cover the bytes that are used.
    fn place_push_constants(&mut self, used: Option<Range<u64>>) -> Result<(), Error> {
        let Some(used) = used else { return Ok(()) };
        let (mut start, end) = (used.start as u32, checked_end(Mode::PushConstant, used.end)?);
        if self.properties.push_constant_size() != 0 {
            start = start.min(self.properties.push_constant_start());
        }
        let end = end.max(self.properties.push_constant_size());
        self.properties = self.properties.with_push_constant_start(start).with_push_constant_size(end);
        Ok(())
    }

    /// Removes the variables that were laid out, and records the sizes of their memory. Returns whether there were any.
    pub(super) fn finish(self, shader: &mut Shader) -> bool {
        shader.set_properties(self.properties);
        self.replaced.iter().for_each(|&id| shader.remove_variable(id));
        !self.replaced.is_empty()
    }
}

fn checked_end(mode: Mode, end: u64) -> Result<u32, Error> {
    match end < MEMORY_SIZE_LIMIT {
        true => Ok(end as u32),
        false => Err(unsupported(format!("the {mode} variables take a gibibyte or more"))),
    }
}

/// Whether memory of a mode can have a format.
fn admits(mode: Mode, format: AddressFormat) -> bool {
    match (mode, format) {
        (_, AddressFormat::Deref) | (Mode::Ubo | Mode::Ssbo, _) => true,
        (_, AddressFormat::IndexOffset) | (Mode::Function, AddressFormat::Address64) => false,
        (Mode::PushConstant | Mode::Shared | Mode::Function | Mode::ShaderRecord, _) => true,
        _ => matches!(mode, Mode::Global | Mode::Constant | Mode::Generic),
    }
}
