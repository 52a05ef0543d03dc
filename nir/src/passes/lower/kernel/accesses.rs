//! The accesses that Vulkan lacks: misaligned ones, those of more than four components, and those of scratch memory.

use crate::passes::Error;
use crate::passes::lower::{try_each_function, unsupported};
use crate::{
    Access, ArrayType, Builder, Instr, IntrinsicOp, MemorySemantics, Mode, Scope, Shader, Shape, Type,
    TypeKind, Value, Variable, VariableId, index,
};

pub(super) fn lower(shader: &mut Shader) -> Result<bool, Error> {
    let words = shader.properties().scratch_size().div_ceil(4).max(1);
    let array = shader.add_type(TypeKind::Array(ArrayType::new(Type::UINT32, words)));
    let name = shader.add_text("scratch");
    let scratch = shader.add_variable(Variable::new(Mode::Function, array).with_name(name));
    try_each_function(shader, |b| {
        b.try_for_each(|b, instr| {
            let Some(intrinsic) = b.as_intrinsic(instr) else { return Ok(false) };
            if intrinsic.op() == IntrinsicOp::PRINTF {
                return Err(unsupported("a kernel with printf cannot become a compute shader"));
            }
            Ok(order_as_vulkan(b, instr)
                | Transfer::of(b, instr, scratch).is_some_and(|transfer| transfer.split(b, instr)))
        })
    })
}

/// Global memory is a buffer, there is one device, and no order is total.
fn order_as_vulkan(b: &mut Builder<'_>, instr: Instr) -> bool {
    let Some(intrinsic) = b.as_intrinsic(instr) else { return false };
    let Some((mut semantics, scope)) = intrinsic.get(index::Semantics).zip(intrinsic.get(index::MemoryScope))
    else {
        return false;
    };
    semantics.set(
        MemorySemantics::BUFFER,
        semantics.intersects(MemorySemantics::BUFFER | MemorySemantics::GLOBAL),
    );
    b.set_index(instr, index::Semantics, semantics - MemorySemantics::GLOBAL - MemorySemantics::SEQUENTIAL);
    b.set_index(instr, index::MemoryScope, if scope == Scope::CrossDevice { Scope::Device } else { scope })
}

/// A load or a store by address.
struct Transfer {
    op: IntrinsicOp,
    /// The array of words that stands for the memory, if that is scratch.
    scratch: Option<VariableId>,
    address: Value,
    data: Option<Value>,
    shape: Shape,
    access: Access,
    alignment: u32,
}

impl Transfer {
    fn of(b: &Builder<'_>, instr: Instr, scratch: VariableId) -> Option<Self> {
        let intrinsic = b.as_intrinsic(instr)?;
        let (by_deref, mode) =
            intrinsic.op().by_deref().filter(|(_, mode)| !matches!(mode, Mode::Ubo | Mode::Ssbo))?;
        let data = match by_deref {
            IntrinsicOp::LOAD_DEREF => None,
            IntrinsicOp::STORE_DEREF => Some(intrinsic.src(1)),
            _ => return None,
        };
        Some(Self {
            op: intrinsic.op(),
            scratch: (mode == Mode::Function).then_some(scratch),
            address: intrinsic.src(0),
            data,
            shape: data.map_or(intrinsic.shape(), |data| b.shape(data)),
            access: intrinsic.get(index::Access)?,
            alignment: intrinsic.get(index::Alignment)?.max(1),
        })
    }

    /// Makes the access in aligned scalar units, unless Vulkan can make it whole.
    fn split(&self, b: &mut Builder<'_>, instr: Instr) -> bool {
        let size = u32::from(self.shape.bit_size() / 8);
        if self.scratch.is_none() && self.alignment >= size && self.shape.components() <= 4 {
            return false;
        }
        let unit = size.min(self.alignment).min(if self.scratch.is_some() { 4 } else { 8 });
        let component = |at: u8| {
            let pieces =
                self.data.map(|data| b.channel(data, at)).map(|scalar| b.bitcast(scalar, unit as u8 * 8));
            let piece = |index: u32| {
                let data = pieces.map(|pieces| b.channel(pieces, index as u8));
                self.unit(b, u32::from(at) * size + index * unit, unit, data)
            };
            let loaded: Vec<Value> = (0..size / unit).filter_map(piece).collect();
            self.data.is_none().then(|| b.vec(&loaded)).map(|pieces| b.bitcast(pieces, self.shape.bit_size()))
        };
        let components: Vec<Value> = (0..self.shape.components()).filter_map(component).collect();
        let result = self.data.is_none().then(|| b.vec(&components));
        b.replace_instr(instr, result);
        true
    }

    /// Stores `data`, or else loads, this many bytes at an offset.
    fn unit(&self, b: &mut Builder<'_>, offset: u32, bytes: u32, data: Option<Value>) -> Option<Value> {
        let (address, bit_size) = (b.iadd_imm(self.address, offset.into()), bytes as u8 * 8);
        if let Some(scratch) = self.scratch {
            return in_words(b, scratch, address, bit_size, data);
        }
        let sources: Vec<Value> = [address].into_iter().chain(data).collect();
        let shape = if data.is_some() { Shape::NONE } else { Shape::scalar(bit_size) };
        let instr = b.intrinsic(self.op, shape, &sources, &[self.access.bits().into(), bytes]);
        b.result(instr)
    }
}

/// Accesses an aligned scalar of up to 32 bits in an array of words that no other invocation sees.
fn in_words(
    b: &mut Builder<'_>,
    array: VariableId,
    offset: Value,
    bit_size: u8,
    data: Option<Value>,
) -> Option<Value> {
    let (array, index) = (b.deref_var(array), b.ushr_imm(offset, 2));
    let word = b.deref_array(array, index);
    let field = |b: &mut Builder<'_>| {
        let byte = b.iand_imm(offset, 3);
        (b.load(word, Access::empty()), b.ishl_imm(byte, 3), b.imm_u32(bit_size.into()))
    };
    let stored = match (data, bit_size) {
        (None, 32) => return Some(b.load(word, Access::empty())),
        (Some(data), 32) => data,
        (None, _) => {
            let (old, first_bit, _) = field(b);
            let lowered = b.ushr(old, first_bit);
            return Some(b.u2u(lowered, bit_size));
        }
        (Some(data), _) => {
            let ((old, first_bit, count), data) = (field(b), b.u2u(data, 32));
            b.bitfield_insert(old, data, first_bit, count)
        }
    };
    b.store(word, stored, Access::empty());
    None
}
