//! Raises accesses by offset or address to accesses to the elements of [`Arrays`].

use nir::{
    Access, AtomicOp, BaseType, Builder, DescriptorType, Instr, IntrinsicOp as I, Mode, Shape, Value, index,
};

use super::arrays::{Arrays, Element};
use super::resources::{Descriptor, Resources};
use super::simplify::is_in_words;
use super::{load_or_store, replace_each};
use crate::{Error, Result};

pub(super) fn raise(b: &mut Builder<'_>, resources: &Resources) -> Result<()> {
    let mut arrays = Arrays::new(b.shader());
    // The type of each array depends on all its accesses, so they are surveyed first.
    for operation in b.instrs().filter_map(|instr| Operation::of(b, instr)) {
        arrays.want(operation.mode, operation.element);
        for binding in operation.resource.into_iter().flat_map(|resource| resources.bindings_of(b, resource))
        {
            arrays.note_access(binding, operation.end(b), operation.writes());
        }
    }
    replace_each(b, |b, instr| {
        if let Some(call) = pass_payload(b, &mut arrays, instr) {
            return Some(Ok(b.result(call)));
        }
        if let Some(address) = buffer_address(b, &mut arrays, resources, instr) {
            return Some(address);
        }
        let mut operation = Operation::of(b, instr)?;
        if let Err(error) = operation.check() {
            return Some(Err(error));
        }
        operation.element = arrays.granted(operation.mode, operation.element);
        let Some(resource) = operation.resource else { return Some(operation.build(b, &mut arrays, None)) };
        let wanted = if operation.mode == Mode::Ubo {
            DescriptorType::UniformBuffer
        } else {
            DescriptorType::StorageBuffer
        };
        let build = |b: &mut Builder<'_>, descriptor| operation.build(b, &mut arrays, Some(descriptor));
        Some(resources.resolve(
            b,
            (resource, operation.shape),
            |found| found.descriptor_type == wanted,
            build,
        ))
    })
}

/// Builds the address of a storage buffer. The back end gets it by a cooperative load, so it is asked for at the start of
/// the shader, where all invocations are still together.
fn buffer_address(
    b: &mut Builder<'_>,
    arrays: &mut Arrays,
    resources: &Resources,
    instr: Instr,
) -> Option<Result<Option<Value>>> {
    let query = b.as_intrinsic(instr).filter(|query| query.op() == I::BUFFER_ADDRESS)?;
    let (resource, shape, is_storage) =
        (query.src(0), query.shape(), query.get(index::Mode) == Some(Mode::Ssbo));
    Some(resources.resolve(
        b,
        (resource, shape),
        |_| true,
        |b, descriptor| match descriptor {
            Descriptor::Bound(binding, index) if is_storage && b.as_const(index).is_some() => {
                Ok(Some(b.at_start(|b| {
                    let [index, first] =
                        [b.const_bits(index).unwrap_or(0) as u32, 0].map(|index| b.imm_u32(index));
                    let descriptor = Some(Descriptor::Bound(binding, index));
                    let array = arrays.deref(b, (Mode::Ssbo, descriptor), Element::uint(32), Access::empty());
                    let start = b.deref_array(array, first);
                    b.deref_address(shape, start)
                })))
            }
            _ => Err(Error::unsupported(
                "the address of a uniform buffer, or of a buffer that is chosen at run time",
            )),
        },
    ))
}

/// Builds the deref form of a call that passes its payload by offset.
fn pass_payload(b: &mut Builder<'_>, arrays: &mut Arrays, instr: Instr) -> Option<Instr> {
    let call = b.as_intrinsic(instr)?;
    let (op, mode) = call.op().with_payload_deref()?;
    let (mut sources, indices): (Vec<Value>, Vec<u32>) =
        (call.srcs().collect(), call.index_words().collect());
    sources.push(arrays.deref(b, (mode, None), Element::uint(32), Access::empty()));
    // The last two indices are the payload's size and type.
    Some(b.intrinsic(op, Shape::NONE, &sources, &indices[..indices.len() - 2]))
}

/// An access by address, decoded.
struct Operation {
    /// The deref form.
    op: I,
    mode: Mode,
    shape: Shape,
    resource: Option<Value>,
    /// The sources of the deref form, with the offset or address in the pointer's place.
    sources: Vec<Value>,
    indices: Vec<u32>,
    access: Access,
    element: Element,
}

impl Operation {
    fn of(b: &Builder<'_>, instr: Instr) -> Option<Self> {
        let intrinsic = b.as_intrinsic(instr)?;
        let (op, mode) = match intrinsic.op() {
            I::BUFFER_SIZE => (I::DEREF_ARRAY_LENGTH, intrinsic.get(index::Mode)?),
            op => op.by_deref()?,
        };
        let mut sources: Vec<Value> = intrinsic.srcs().collect();
        let resource =
            matches!(mode, Mode::Ubo | Mode::Ssbo).then(|| sources.remove(usize::from(op == I::CMAT_LOAD)));
        let data = sources.get(1).map_or(intrinsic.shape(), |&data| b.shape(data));
        let aligned_bits = intrinsic.get(index::Alignment).map_or(32, |bytes| bytes.clamp(1, 4) as u8 * 8);
        let element = match (op, intrinsic.get(index::AtomicOp)) {
            (I::LOAD_DEREF | I::STORE_DEREF, _) if is_in_words(mode) => Element::uint(32),
            (I::LOAD_DEREF | I::STORE_DEREF, _) => Element::uint(data.bit_size().min(aligned_bits)),
            (I::DEREF_ARRAY_LENGTH, _) => Element::uint(aligned_bits),
            (I::CMAT_LOAD | I::CMAT_STORE, _) => {
                let matrix = b.shape(sources[usize::from(op == I::CMAT_STORE)]).pointee();
                Element::uint(b.shader().type_shape(b.shader().part_type(matrix, 0)?)?.bit_size())
            }
            (_, op)
                if data.bit_size() == 16
                    || matches!(op, Some(AtomicOp::Fadd | AtomicOp::Fmin | AtomicOp::Fmax)) =>
            {
                Element { base: BaseType::float(data.bit_size())?, components: data.components() }
            }
            _ => Element { components: data.components(), ..Element::uint(data.bit_size()) },
        };
        let (shape, indices, access) =
            (intrinsic.shape(), intrinsic.index_words().collect(), intrinsic.get(index::Access)?);
        Some(Self { op, mode, shape, resource, sources, indices, access, element })
    }

    fn check(&self) -> Result<()> {
        match self.mode {
            Mode::Uniform => Err(Error::unsupported("a uniform outside a buffer")),
            mode if is_in_words(mode) && self.element != Element::uint(32) => {
                Err(Error::unsupported("an atomic on a lowered payload that is not on an integer word"))
            }
            _ => Ok(()),
        }
    }

    /// Whether it writes to the memory at its address.
    fn writes(&self) -> bool {
        self.op.info().is_some_and(|info| info.effects().contains(nir::Effects::WRITES_MEMORY))
            && self.op != I::CMAT_LOAD
    }

    /// The offset just past a load, if that is a constant.
    fn end(&self, b: &Builder<'_>) -> Option<u64> {
        let offset = b.const_bits(*self.sources.first().filter(|_| self.op == I::LOAD_DEREF)?)?;
        Some(offset + u64::from(self.shape.bit_size() / 8) * u64::from(self.shape.components()))
    }

    fn build(
        &self,
        b: &mut Builder<'_>,
        arrays: &mut Arrays,
        descriptor: Option<Descriptor>,
    ) -> Result<Option<Value>> {
        let (bytes, shift) = (u64::from(self.element.bytes()), self.element.bytes().ilog2().into());
        let is_global = matches!(self.mode, Mode::Global | Mode::Constant);
        let array = (!is_global).then(|| arrays.deref(b, (self.mode, descriptor), self.element, self.access));
        if self.op == I::DEREF_ARRAY_LENGTH {
            let array = array
                .filter(|_| self.mode == Mode::Ssbo)
                .ok_or_else(|| Error::unsupported("the size of a uniform buffer"))?;
            let length = b.deref_array_length(Shape::WORD, array, self.access);
            return Ok(Some(b.ishl_imm(length, shift)));
        }
        let position = usize::from(self.op == I::CMAT_LOAD);
        let address = self.sources[position];
        let within = b.iadd_imm(address, u64::from(self.element.start(b.shader(), self.mode)).wrapping_neg());
        let first = if is_global { address } else { b.ushr_imm(within, shift) };
        let element_at = |b: &mut Builder<'_>, at: u64| match array {
            Some(array) => {
                let index = b.iadd_imm(first, at);
                b.deref_array(array, index)
            }
            None => {
                let address = b.iadd_imm(first, at * bytes);
                b.deref_cast(address, Mode::Global, self.element.ty())
            }
        };
        if matches!(self.op, I::LOAD_DEREF | I::STORE_DEREF) {
            return Ok(self.element_by_element(b, element_at));
        }
        let mut sources = self.sources.clone();
        sources[position] = element_at(b, 0);
        if matches!(self.op, I::CMAT_LOAD | I::CMAT_STORE) {
            sources[2] = b.ushr_imm(sources[2], shift);
        }
        let instr = b.intrinsic(self.op, self.shape, &sources, &self.indices);
        Ok(b.result(instr))
    }

    /// A load or a store, in which each component takes one element or several.
    fn element_by_element(
        &self,
        b: &mut Builder<'_>,
        element_at: impl Fn(&mut Builder<'_>, u64) -> Value,
    ) -> Option<Value> {
        let (data, element_bits) = (self.sources.get(1).copied(), self.element.base.bit_size());
        let shape = data.map_or(self.shape, |data| b.shape(data));
        let per_component = shape.bit_size() / element_bits;
        let mut components = Vec::new();
        for component in 0..shape.components() {
            let stored =
                data.map(|data| b.channel(data, component)).map(|whole| b.bitcast(whole, element_bits));
            let mut pieces = Vec::new();
            for piece in 0..per_component {
                let pointer = element_at(b, u64::from(component * per_component + piece));
                let stored = stored.map(|all| b.channel(all, piece));
                pieces.extend(load_or_store(b, pointer, stored, self.access));
            }
            if data.is_none() {
                let all = b.vec(&pieces);
                components.push(b.bitcast(all, shape.bit_size()));
            }
        }
        data.is_none().then(|| b.vec(&components))
    }
}
