//! Arm's tensors. An array of elements is accessed four at a time.

use nir::{Access, AluSrc, Shape, TensorType, Type, TypeKind, Value};
use spirv::TensorOperands as Operands;

use super::context::{Context, expected};
use super::dispatch::Row;
use super::numeric::Class;
use crate::error::Result;

pub(super) const HANDLERS: &[Row] = handlers! {
    TensorReadARM => Validated(read),
    TensorWriteARM => Validated(write),
    TensorQuerySizeARM => Validated(size),
};

const MOST_AT_ONCE: usize = 4;

/// A tensor operand.
struct Tensor {
    deref: Value,
    ir: Type,
    ty: TensorType,
    access: Access,
}

impl Tensor {
    fn read(cx: &mut Context<'_, '_>) -> Result<Self> {
        let (id, pointer) = cx.pointer()?;
        let ir = cx.b().shape(pointer.deref).pointee();
        match cx.b().shader().type_kind(ir) {
            TypeKind::Tensor(ty) if ty.rank() != 0 => {
                Ok(Self { deref: pointer.deref, ir, ty, access: pointer.access })
            }
            _ => Err(expected(id, "a tensor with a rank")),
        }
    }

    fn element(&self) -> Shape {
        Shape::scalar(self.ty.base().bit_size())
    }

    /// Reads the coordinates of the first element.
    fn coordinates(&self, cx: &mut Context<'_, '_>) -> Result<Vec<Value>> {
        let (id, coordinates) = (cx.peek(), cx.scalars()?);
        let is_alike = |&other: &Value| cx.t.b.shape(other) == cx.t.b.shape(coordinates[0]);
        let fits = coordinates.len() == self.ty.rank().into() && coordinates.iter().all(is_alike);
        if fits {
            Ok(coordinates)
        } else {
            Err(expected(id, "an array with a coordinate for each dimension"))
        }
    }

    /// Reads the tensor operands into the access flags, and returns the value for what is out of bounds.
    fn operands(&mut self, cx: &mut Context<'_, '_>) -> Result<Option<Value>> {
        let mask = Operands::from_bits_truncate(cx.optional_word().unwrap_or(0));
        self.access.set(Access::NON_TEMPORAL, mask.contains(Operands::NONTEMPORAL_ARM));
        self.access.set(Access::NON_PRIVATE, mask.contains(Operands::NON_PRIVATE_ELEMENT_ARM));
        let outside = mask.contains(Operands::OUT_OF_BOUNDS_VALUE_ARM).then(|| cx.word()).transpose()?;
        for scoped in [Operands::MAKE_ELEMENT_AVAILABLE_ARM, Operands::MAKE_ELEMENT_VISIBLE_ARM] {
            if mask.contains(scoped) {
                self.access |= cx.coherence()?;
            }
        }
        outside.map(|id| cx.t.value_shaped(id, self.element())).transpose()
    }
}

/// The vector of coordinates `distance` elements further along the innermost dimension.
fn moved(cx: &mut Context<'_, '_>, coordinates: &[Value], distance: usize) -> Value {
    let mut moved = coordinates.to_vec();
    if let Some(innermost) = moved.last_mut() {
        *innermost = cx.b().iadd_imm(*innermost, distance as u64);
    }
    cx.b().vec(&moved)
}

fn read(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let mut tensor = Tensor::read(cx)?;
    let (coordinates, given) = (tensor.coordinates(cx)?, tensor.operands(cx)?);
    let count = cx.t.module.types.length(cx.result_ty()?).unwrap_or(1);
    cx.t.module.spend(count)?;
    let (outside, mut elements) =
        (given.unwrap_or_else(|| cx.b().imm_splat(tensor.element(), 0)), Vec::new());
    for first in (0..count as usize).step_by(MOST_AT_ONCE) {
        let shape = tensor.element().with_components((count as usize - first).min(MOST_AT_ONCE) as u8);
        let (at, b) = (moved(cx, &coordinates, first), cx.b());
        let run = b.tensor_load(shape, tensor.deref, at, outside, tensor.ir, tensor.access, given.is_some());
        elements.extend((0..shape.components()).map(|component| b.channel(run, component)));
    }
    cx.define_scalars(&elements)
}

fn write(cx: &mut Context<'_, '_>) -> Result {
    let mut tensor = Tensor::read(cx)?;
    let (coordinates, id, elements) = (tensor.coordinates(cx)?, cx.peek(), cx.scalars()?);
    tensor.operands(cx)?;
    ensure!(elements.iter().all(|&it| cx.t.b.shape(it) == tensor.element()), id => "is not made of the tensor's elements");
    for (first, run) in (0..).step_by(MOST_AT_ONCE).zip(elements.chunks(MOST_AT_ONCE)) {
        let at = moved(cx, &coordinates, first);
        let run = cx.b().vec_of(&Vec::from_iter(run.iter().copied().map(AluSrc::from)));
        cx.b().tensor_store(tensor.deref, at, run, tensor.ir, tensor.access);
    }
    Ok(())
}

fn size(cx: &mut Context<'_, '_>) -> Result {
    let (ty, tensor, dimension) = (cx.result_of(Class::Integer)?, Tensor::read(cx)?, cx.constant()?);
    let length = cx.b().tensor_size(
        ty.shape(),
        tensor.deref,
        tensor.ir,
        tensor.access & Access::NON_UNIFORM,
        dimension,
    );
    cx.define(length)
}
