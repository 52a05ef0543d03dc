//! Building the load, store or atomic by address that stands for one through a deref.

use super::Plan;
use super::address::{Address, lowest_bit};
use super::plan::TAG_BITS;
use crate::index::{self, Index};
use crate::passes::lower::flow::branch;
use crate::passes::lower::memory::bounds::is_inside;
use crate::passes::lower::{unsupported, unsupported_use};
use crate::passes::{AddressFormat, Error};
use crate::{Access, Builder, Instr, IntrinsicOp, Mode, Shape, Type, TypeKind, Value};

/// An access through a deref, without the deref.
#[derive(Clone)]
struct Operation {
    op: IntrinsicOp,
    shape: Shape,
    /// The other sources, and the position among them where the address goes.
    sources: Vec<Value>,
    position: usize,
    indices: Vec<u32>,
    access: Access,
    alignment: u32,
}

/// Builds the accesses that stand for `instr`, whose source at `position` has this address, and gives their result.
pub(super) fn lower(
    b: &mut Builder<'_>,
    plan: &Plan<'_>,
    instr: Instr,
    position: usize,
    address: Address,
) -> Result<Option<Value>, Error> {
    let known = b.as_intrinsic(instr).filter(|access| access.op().by_address(Mode::Global).is_some());
    let intrinsic = known.ok_or_else(|| unsupported_use(b, instr))?;
    let (op, pointee) = (intrinsic.op(), b.shape(intrinsic.src(position)).pointee());
    let kind = b.shader().type_kind(pointee);
    let natural =
        if address.is_packed { 1 } else { plan.layouts.alignment(kind.element().unwrap_or(pointee)) };
    let mut operation = Operation {
        op,
        shape: intrinsic.shape(),
        sources: intrinsic
            .srcs()
            .enumerate()
            .filter(|source| source.0 != position)
            .map(|source| source.1)
            .collect(),
        position,
        indices: intrinsic.index_words().collect(),
        access: intrinsic.get(index::Access).unwrap_or_default(),
        alignment: intrinsic.get(index::Alignment).filter(|&promised| promised != 0).unwrap_or(natural),
    };
    if operation.is_cooperative() {
        // The stride is given in elements, and is needed in bytes.
        operation.sources[1] = b.imul_imm(operation.sources[1], plan.layouts.padded_size(pointee).max(1));
        return operation.at(b, plan, address);
    }
    let is_boolean = stored_shape(b, pointee)?.bit_size() == 1;
    if is_boolean {
        // In memory a Boolean is a word.
        for data in &mut operation.sources {
            *data = b.b2i(*data, 32);
        }
        operation.shape =
            if operation.shape == Shape::NONE { Shape::NONE } else { operation.shape.with_bit_size(32) };
    }
    // A row-major column is scattered, and a raw access chain checks the bounds of each component.
    let is_piecewise = operation.access.contains(Access::BOUNDS_CHECKED)
        && matches!(op, IntrinsicOp::LOAD_DEREF | IntrinsicOp::STORE_DEREF);
    let result = match kind {
        TypeKind::Vector(vector) if vector.stride() != 0 || is_piecewise => {
            let mut components = Vec::new();
            for at in 0..vector.components() {
                let place = address.plus(plan, u64::from(at) * plan.layouts.stride(pointee));
                components.extend(operation.component(b, at).at(b, plan, place)?);
            }
            (!components.is_empty()).then(|| b.vec(&components))
        }
        _ => operation.at(b, plan, address)?,
    };
    Ok(result.map(|value| if is_boolean { b.ine_imm(value, 0) } else { value }))
}

/// The shape of a type in memory. Lowered pointers are integers by now, so any other pointer has no bytes to access.
fn stored_shape(b: &Builder<'_>, ty: Type) -> Result<Shape, Error> {
    b.shader().type_shape(ty).filter(|shape| shape.is_bits()).ok_or_else(|| {
        unsupported(format!("{} has no bytes to load or store by address", b.shader().display_type(ty)))
    })
}

impl Operation {
    fn is_cooperative(&self) -> bool {
        matches!(self.op, IntrinsicOp::CMAT_LOAD | IntrinsicOp::CMAT_STORE)
    }

    /// The load or store of one component.
    fn component(&self, b: &mut Builder<'_>, at: u8) -> Self {
        let shape = if self.shape == Shape::NONE { Shape::NONE } else { self.shape.with_components(1) };
        let sources: Vec<Value> = self.sources.iter().map(|&data| b.channel(data, at)).collect();
        let component = Self { shape, sources, ..self.clone() };
        Self { alignment: self.alignment.min(lowest_bit(component.size(b))), ..component }
    }

    /// The bytes that it reads or writes.
    fn size(&self, b: &Builder<'_>) -> u64 {
        let shape = self.sources.first().map_or(self.shape, |&data| b.shape(data));
        u64::from(shape.bit_size() / 8) * u64::from(shape.components())
    }

    /// Builds the access at an address, under a bounds check if it needs one.
    fn at(&self, b: &mut Builder<'_>, plan: &Plan<'_>, address: Address) -> Result<Option<Value>, Error> {
        let (mode, offset) = (address.mode, address.offset(b, plan));
        let mut this = Self { alignment: address.alignment(self.alignment), ..self.clone() };
        let Some(resource) = address.resource(b) else {
            return match mode {
                Mode::Generic => this.in_any(b, plan, &[Mode::Shared, Mode::Function], offset),
                _ => this.in_mode(b, plan, mode, offset),
            };
        };
        // Robust buffer access does not cover cooperative matrices.
        let is_checked = (plan.checks_bounds(mode) || self.access.contains(Access::BOUNDS_CHECKED))
            && !self.is_cooperative();
        this.access.set(Access::BOUNDS_CHECKED, is_checked && plan.keeps_resources());
        if !is_checked || plan.keeps_resources() {
            return this.in_buffer(b, plan, mode, resource, offset);
        }
        let bytes = self.size(b);
        let size =
            b.buffer_size(Shape::WORD, resource, mode, self.access, this.alignment.min(lowest_bit(bytes)));
        let is_inside = is_inside(b, offset, bytes, size);
        branch(b, is_inside, |b, is_inside| match is_inside {
            true => this.in_buffer(b, plan, mode, resource, offset),
            false => Ok((self.shape != Shape::NONE).then(|| b.imm_splat(self.shape, 0))),
        })
    }

    fn in_buffer(
        &self,
        b: &mut Builder<'_>,
        plan: &Plan<'_>,
        mode: Mode,
        resource: Value,
        offset: Value,
    ) -> Result<Option<Value>, Error> {
        if plan.keeps_resources() || plan.format(mode) == AddressFormat::IndexOffset {
            return self.build(b, mode, &[resource, offset]);
        }
        let bits = plan.address_bits(mode);
        let (base, offset) =
            (b.buffer_address(Shape::scalar(bits), resource, mode, self.access), b.u2u(offset, bits));
        let address = b.iadd(base, offset);
        self.build(b, if mode == Mode::Ubo { Mode::Constant } else { Mode::Global }, &[address])
    }

    fn in_mode(
        &self,
        b: &mut Builder<'_>,
        plan: &Plan<'_>,
        mode: Mode,
        offset: Value,
    ) -> Result<Option<Value>, Error> {
        let memory = match (mode, plan.format(mode)) {
            (Mode::Private, _) => Mode::Function,
            _ if plan.only().is_some() => mode,
            (Mode::Shared, AddressFormat::Address64) => Mode::Global,
            (Mode::PushConstant, AddressFormat::Address64) | (Mode::ShaderRecord, _) => Mode::Constant,
            _ => mode,
        };
        let untagged = match plan.tag(mode) {
            Some(_) if b.shape(offset).bit_size() == 32 => {
                b.iand_imm(offset, u64::from(u32::MAX >> TAG_BITS))
            }
            _ => b.u2u(offset, plan.address_bits(mode)),
        };
        self.build(b, memory, &[untagged])
    }

    /// Follows a generic pointer into the one of `modes` whose tag it has, or else into global memory.
    fn in_any(
        &self,
        b: &mut Builder<'_>,
        plan: &Plan<'_>,
        modes: &[Mode],
        pointer: Value,
    ) -> Result<Option<Value>, Error> {
        let Some((&mode, others)) = modes.split_first() else {
            return self.in_mode(b, plan, Mode::Global, pointer);
        };
        let Some(tag) = plan.tag(mode).filter(|_| self.op.by_address(mode).is_some()) else {
            return self.in_any(b, plan, others, pointer);
        };
        let top_bits = b.ushr_imm(pointer, u64::from(b.shape(pointer).bit_size() - TAG_BITS));
        let is_there = b.ieq_imm(top_bits, tag);
        branch(b, is_there, |b, is_there| match is_there {
            true => self.in_mode(b, plan, mode, pointer),
            false => self.in_any(b, plan, others, pointer),
        })
    }

    fn build(&self, b: &mut Builder<'_>, memory: Mode, address: &[Value]) -> Result<Option<Value>, Error> {
        let Some((op, info)) = self.op.by_address(memory).and_then(|op| Some((op, op.info()?))) else {
            let name = self.op.info().map_or("an access", |info| info.name());
            return Err(unsupported(format!("{name} cannot reach {memory} memory by address")));
        };
        let (before, after) = self.sources.split_at(self.position);
        let word = |(kind, &word)| match kind {
            index::Kind::Access => index::Access::to_word(self.access),
            index::Kind::Alignment => self.alignment,
            _ => word,
        };
        let indices: Vec<u32> = info.indices().zip(&self.indices).map(word).collect();
        let instr = b.intrinsic(op, self.shape, &[before, address, after].concat(), &indices);
        Ok(b.result(instr))
    }
}
