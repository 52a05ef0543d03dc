//! The walk that gives each lowered pointer its address, and rebuilds what uses one.

use super::address::{Address, Buffer, lowest_bit};
use super::plan::TAG_BITS;
use super::{Plan, access};
use crate::passes::lower::binding::Binding;
use crate::passes::lower::phis::DerivedPhi;
use crate::passes::lower::{ByValue, unsupported, unsupported_use};
use crate::passes::propagate::non_uniform::chooses_descriptor;
use crate::passes::walk::check_limit;
use crate::passes::{AddressFormat, Error};
use crate::{
    Access, Builder, DerefKind, Instr, InstrKind, IntrinsicOp, Mode, Shape, StageFlags, StructFlags,
    TypeKind, Value, VariableId, index,
};

pub(super) fn lower(b: &mut Builder<'_>, plan: &Plan<'_>) -> Result<bool, Error> {
    let mut lowering = PointerLowering { plan, addresses: ByValue::new(b), phis: Vec::new() };
    let progress = b.try_for_each(|b, instr| lowering.visit(b, instr))?;
    let mut outcome = Ok(progress);
    for (phi, part) in std::mem::take(&mut lowering.phis) {
        phi.connect(b, |b, pointer| {
            let derived = lowering.require(pointer).map(|address| match part {
                Part::Resource => address.resource(b).unwrap_or(pointer),
                Part::Offset => address.offset(b, plan),
            });
            match derived {
                Ok(value) => value,
                Err(error) => {
                    outcome = Err(error);
                    pointer
                }
            }
        });
    }
    outcome
}

struct PointerLowering<'a> {
    plan: &'a Plan<'a>,
    addresses: ByValue<Address>,
    /// The phis that stand for the parts of phis of pointers. Their edges are filled in at the end.
    phis: Vec<(DerivedPhi, Part)>,
}

/// One of the values that a lowered pointer consists of.
#[derive(Clone, Copy)]
enum Part {
    Resource,
    Offset,
}

const fn has_buffers(mode: Mode) -> bool {
    matches!(mode, Mode::Ubo | Mode::Ssbo)
}

impl PointerLowering<'_> {
    fn get(&self, pointer: Value) -> Option<Address> {
        self.addresses.get(pointer)
    }

    fn require(&self, pointer: Value) -> Result<Address, Error> {
        self.get(pointer)
            .ok_or_else(|| unsupported("a pointer that stays a deref meets one that becomes an address"))
    }

    fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> Result<bool, Error> {
        let lowered = b.result(instr).filter(|&value| self.plan.lowers(b.shape(value)));
        if let Some((pointer, mode)) = lowered.and_then(|value| Some((value, b.shape(value).mode()?))) {
            if mode == Mode::Ssbo && may_pass_32_bits(b, pointer) {
                return Err(unsupported(
                    "a storage buffer with 64-bit indexing cannot be reached by 32-bit offsets",
                ));
            }
            let address = self.address(b, pointer, mode)?;
            self.addresses.set(pointer, address);
            return Ok(false);
        }
        let stores_parts = self.store_parts(b, instr)?;
        Ok(self.lower_use(b, instr)? || stores_parts)
    }

    /// Rebuilds an instruction if one of its sources has an address.
    fn lower_use(&self, b: &mut Builder<'_>, instr: Instr) -> Result<bool, Error> {
        let used =
            b.sources(instr).enumerate().find_map(|(position, source)| Some((position, self.get(source)?)));
        let Some((position, address)) = used else { return Ok(false) };
        check_limit(b)?;
        let result = self.rebuild(b, instr, position, address)?;
        b.replace_instr(instr, result);
        Ok(true)
    }

    /// Makes a store of a lowered pointer store its parts, for which the place has been retyped.
    fn store_parts(&self, b: &mut Builder<'_>, instr: Instr) -> Result<bool, Error> {
        let store = b.as_intrinsic(instr).filter(|store| store.op() == IntrinsicOp::STORE_DEREF);
        let pointer = store.map(|store| store.src(1)).filter(|&value| self.plan.lowers(b.shape(value)));
        let Some(pointer) = pointer else { return Ok(false) };
        let (resource, offset) = self.parts(b, pointer)?;
        let stored = resource.map_or(offset, |resource| b.vec2(resource, offset));
        b.set_source(instr, 1, stored);
        Ok(true)
    }

    /// Reads back what `store_parts` wrote. The place may itself have an address.
    fn load_parts(
        &self,
        b: &mut Builder<'_>,
        place: Value,
        access: Access,
        mode: Mode,
    ) -> Result<Address, Error> {
        let load = b.load(place, access);
        self.lower_use(b, load.instr())?;
        let stored = b.current(load);
        let offset = b.channel(stored, has_buffers(mode).into());
        Ok(Address::unknown(self.plan, mode, has_buffers(mode).then(|| b.channel(stored, 0)), offset))
    }

    /// Works out the address of a pointer. Gives `None` for a part of a local that is not lowered.
    fn address(&mut self, b: &mut Builder<'_>, pointer: Value, mode: Mode) -> Result<Option<Address>, Error> {
        let (plan, bits) = (self.plan, self.plan.offset_bits(mode));
        let of_parts = |build: &mut dyn FnMut(Part, Shape) -> Value| {
            let resource = has_buffers(mode).then(|| build(Part::Resource, Shape::WORD));
            Address::unknown(plan, mode, resource, build(Part::Offset, Shape::scalar(bits)))
        };
        Ok(Some(match b.kind(pointer) {
            InstrKind::Deref(deref) => return self.deref(b, deref.kind(), mode),
            InstrKind::Undef => of_parts(&mut |_, shape| b.undef(shape)),
            InstrKind::Const(_) => of_parts(&mut |_, shape| b.imm_splat(shape, plan.null(mode))),
            InstrKind::Phi(_) => of_parts(&mut |part, shape| {
                let phi = DerivedPhi::new(b, pointer, shape);
                let value = phi.value;
                self.phis.push((phi, part));
                value
            }),
            InstrKind::Intrinsic(load) if load.op() == IntrinsicOp::LOAD_DEREF => {
                let (place, access) = (load.src(0), load.get(index::Access).unwrap_or_default());
                // Even if it was volatile, the old load must go.
                b.set_index(pointer.instr(), index::Access, Access::empty());
                self.load_parts(b, place, access, mode)?
            }
            _ => return Err(unsupported_use(b, pointer.instr())),
        }))
    }

    fn deref(&self, b: &mut Builder<'_>, kind: DerefKind, mode: Mode) -> Result<Option<Address>, Error> {
        let plan = self.plan;
        Ok(match kind {
            DerefKind::Var(variable) => Some(self.variable(b, variable, mode)),
            DerefKind::Array(parent, index) => self.get(parent).map(|array| {
                let stride = plan.layouts.stride(b.shape(parent).pointee());
                rebound(array, |binding| binding.element(b, index)).unwrap_or_else(|| array.element(b, plan, index, stride))
            }),
            DerefKind::PtrAsArray(parent, index, stride) => self.get(parent).map(|first| {
                let ty = b.shape(parent).pointee();
                let stride = if stride == 0 { plan.layouts.padded_size(ty) } else { stride.into() };
                rebound(first, |binding| binding.neighbour(b, ty, index)).unwrap_or_else(|| first.stepped(b, plan, index, stride))
            }),
            DerefKind::Struct(parent, member) => self.get(parent).map(|mut whole| {
                let ty = b.shape(parent).pointee();
                whole.is_packed |= matches!(b.shader().type_kind(ty), TypeKind::Struct(declared) if declared.flags().contains(StructFlags::PACKED));
                whole.plus(plan, plan.layouts.member_offset(ty, member))
            }),
            DerefKind::Cast(source) => Some(self.cast(b, source, mode)?),
            DerefKind::Select(condition, then, otherwise) => {
                let [then, otherwise] = [self.parts(b, then)?, self.parts(b, otherwise)?];
                let resource = then.0.zip(otherwise.0).map(|(then, otherwise)| b.bcsel(condition, then, otherwise));
                Some(Address::unknown(plan, mode, resource, b.bcsel(condition, then.1, otherwise.1)))
            }
        })
    }

    fn variable(&self, b: &mut Builder<'_>, variable: VariableId, mode: Mode) -> Address {
        let (plan, shape) = (self.plan, Shape::scalar(self.plan.offset_bits(mode)));
        let start = Address::start(plan, mode, Binding::of(b, variable).map(Buffer::Bound));
        let start = match mode {
            Mode::Ubo | Mode::Ssbo => start,
            Mode::AtomicCounter => {
                let (place, zero) = (b.shader().variable(variable).decorations(), b.imm_u32(0));
                let resource = b.variable_resource(Shape::WORD, zero, mode, place.location().unwrap_or(0));
                Address::start(plan, Mode::Ssbo, Some(Buffer::Resource(resource)))
            }
            _ if plan.only().is_some() => start,
            // The driver finds room for a kernel's global variables, and replaces these two instructions.
            Mode::Global | Mode::Constant => {
                let whole = b.deref_var(variable);
                Address::unknown(plan, mode, None, b.deref_address(shape, whole))
            }
            _ if mode == Mode::ShaderRecord || plan.format(mode) == AddressFormat::Address64 => {
                start.based_at(b.load_base_address(shape, mode))
            }
            _ => start.plus(plan, plan.tag(mode).unwrap_or(0) << (shape.bit_size() - TAG_BITS)),
        };
        start.plus(plan, plan.offset(variable).into())
    }

    fn cast(&self, b: &mut Builder<'_>, source: Value, mode: Mode) -> Result<Address, Error> {
        if has_buffers(mode) && b.shape(source).mode() == Some(Mode::Uniform) {
            let resource = b.deref_resource(Shape::WORD, source);
            return Ok(Address::start(self.plan, mode, Some(Buffer::Resource(resource))));
        }
        let integer = if b.shape(source).is_pointer() {
            let address = self.require(source)?;
            let is_generic =
                mode == Mode::Generic && matches!(address.mode, Mode::Global | Mode::Shared | Mode::Function);
            if address.mode == mode
                || is_generic && self.plan.offset_bits(address.mode) == self.plan.offset_bits(mode)
            {
                return Ok(address);
            }
            Some(address.offset(b, self.plan)).filter(|_| address.buffer.is_none())
        } else {
            Some(source)
        };
        let integer = integer.filter(|_| !has_buffers(mode));
        let integer =
            integer.ok_or_else(|| unsupported("a pointer into a buffer is cast from or to other memory"))?;
        Ok(Address::unknown(self.plan, mode, None, b.u2u(integer, self.plan.offset_bits(mode))))
    }

    /// A pointer's resource, if it has one, and its offset.
    fn parts(&self, b: &mut Builder<'_>, pointer: Value) -> Result<(Option<Value>, Value), Error> {
        let address = self.require(pointer)?;
        Ok((address.resource(b), address.offset(b, self.plan)))
    }

    /// Builds what stands for an instruction whose source at `position` is the first that has an address.
    fn rebuild(
        &self,
        b: &mut Builder<'_>,
        instr: Instr,
        position: usize,
        address: Address,
    ) -> Result<Option<Value>, Error> {
        let Some(intrinsic) = b.as_intrinsic(instr) else { return Err(unsupported_use(b, instr)) };
        let (plan, shape, first) = (self.plan, intrinsic.shape(), intrinsic.src(0));
        let pointee = b.shape(first).pointee();
        let flags = intrinsic.get(index::Access).unwrap_or_default();
        let integer = match intrinsic.op() {
            IntrinsicOp::DEREF_ADDRESS => {
                let (resource, offset) = (address.resource(b), address.offset(b, plan));
                resource.map_or(offset, |resource| {
                    let (start, offset) = (
                        b.buffer_address(shape, resource, address.mode, flags),
                        b.u2u(offset, shape.bit_size()),
                    );
                    b.iadd(start, offset)
                })
            }
            IntrinsicOp::DEREF_MODE_IS => {
                let mode = intrinsic.get(index::Mode).unwrap_or(Mode::Global);
                return Ok(Some(address.is_in(b, plan, mode)));
            }
            IntrinsicOp::DEREF_EQUAL => {
                let second = intrinsic.src(1);
                let [x, y] = [self.parts(b, first)?, self.parts(b, second)?];
                let same_offset = b.ieq(x.1, y.1);
                let same_buffer = x.0.zip(y.0).map(|(x, y)| b.ieq(x, y));
                return Ok(Some(
                    same_buffer.map_or(same_offset, |same_buffer| b.iand(same_buffer, same_offset)),
                ));
            }
            IntrinsicOp::DEREF_DIFFERENCE => {
                let declared = intrinsic.get(index::Stride).filter(|&stride| stride != 0);
                let stride = declared.map_or(plan.layouts.padded_size(pointee), u64::from).max(1);
                let [x, y] = [first, intrinsic.src(1)].map(|pointer| self.require(pointer));
                let (x, y) = (x?.offset(b, plan), y?.offset(b, plan));
                let (bytes, stride) = (b.isub(x, y), b.imm(stride, b.shape(x).bit_size()));
                let elements = b.idiv(bytes, stride);
                b.i2i(elements, shape.bit_size())
            }
            IntrinsicOp::DEREF_ARRAY_LENGTH => {
                let resource = address.resource(b).ok_or_else(|| unsupported_use(b, instr))?;
                let stride = plan.layouts.stride(pointee).max(1);
                let granule = address.alignment(1).min(lowest_bit(stride));
                let size = b.buffer_size(Shape::WORD, resource, address.mode, flags, granule);
                let start = address.offset(b, plan);
                let (bytes, stride) = (b.usub_sat(size, start), b.imm(stride.min(u32::MAX.into()), 32));
                b.udiv(bytes, stride)
            }
            _ => return access::lower(b, plan, instr, position, address),
        };
        Ok(Some(b.u2u(integer, shape.bit_size())))
    }
}

/// Whether a shader with 64-bit indexing makes a pointer to, or into, an array that no type bounds.
fn may_pass_32_bits(b: &Builder<'_>, pointer: Value) -> bool {
    let is_open = |array| {
        let ty = b.shape(array).pointee();
        b.shader().type_kind(ty).length() == Some(0) && !chooses_descriptor(b.shader(), b.shape(pointer))
    };
    b.shader().properties().flags().contains(StageFlags::INDEXING_64)
        && match b.as_deref(pointer).map(|deref| deref.kind()) {
            Some(DerefKind::Array(array, _)) => is_open(array),
            Some(DerefKind::Struct(..)) => {
                b.shader().type_kind(b.shape(pointer).pointee()).length() == Some(0)
            }
            kind => matches!(kind, Some(DerefKind::PtrAsArray(..))),
        }
}

/// The same offset in another descriptor of the binding, if `choose` finds one.
fn rebound(mut address: Address, choose: impl FnOnce(Binding) -> Option<Binding>) -> Option<Address> {
    let Some(Buffer::Bound(binding)) = address.buffer else { return None };
    address.buffer = Some(Buffer::Bound(choose(binding)?));
    Some(address)
}
