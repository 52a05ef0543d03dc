//! Cooperative matrices. The IR keeps one in a variable, so each result is a new local that is written once.

use nir::{AluOp, BaseType, CooperativeMatrixType, MatrixUse, MulAddFlags, Shape, TypeKind, Value};
use spirv::CooperativeMatrixLayout;

use super::context::{Context, expected, invalid, unsupported};
use super::convert::Side;
use super::dispatch::Row;
use super::load_store::MemoryOperands;
use super::numeric::{Class, Numeric};
use crate::error::Result;
use crate::function::Pointer;
use crate::module::{Type, TypeRef};

/// A cooperative matrix operand or result.
#[derive(Clone, Copy)]
pub(super) struct Cooperative {
    id: u32,
    pub(super) deref: Value,
    pub(super) ty: CooperativeMatrixType,
}

impl Cooperative {
    pub(super) fn element(&self) -> Numeric {
        Numeric::new(self.ty.base(), 1)
    }

    fn size(&self) -> [u32; 2] {
        [self.ty.rows(), self.ty.columns()]
    }

    /// The deref, if the condition holds.
    pub(super) fn require(&self, holds: bool) -> Result<Value> {
        if holds {
            Ok(self.deref)
        } else {
            Err(expected(self.id, "a cooperative matrix that suits the result"))
        }
    }

    /// The deref, if the matrix has this size and the scope of `result`.
    fn sized(&self, size: [u32; 2], result: &Self) -> Result<Value> {
        self.require(self.size() == size && self.ty.scope() == result.ty.scope())
    }

    /// The deref, if the matrix has the type of `result`, apart from the signedness of its elements.
    pub(super) fn like(&self, result: &Self) -> Result<Value> {
        self.require(
            self.element().matches(result.element()) && self.ty.with_base(result.ty.base()) == result.ty,
        )
    }
}

impl Context<'_, '_> {
    /// Whether the result of an arithmetic instruction is a deref, and so can only be a cooperative matrix. Call it
    /// before the result's ids are read.
    pub(super) fn gives_cooperative_matrix(&self) -> bool {
        self.t.module.ids.get(self.peek()).shape.is_pointer()
    }

    fn cooperative_type(&self, ty: TypeRef, id: u32) -> Result<CooperativeMatrixType> {
        match self.t.module.types[ty].kind {
            Type::CooperativeMatrix(matrix) => Ok(matrix),
            _ => Err(self.t.module.ids.is_not(id, "a cooperative matrix")),
        }
    }

    pub(super) fn cooperative(&mut self) -> Result<Cooperative> {
        let id = self.word()?;
        Ok(Cooperative {
            id,
            ty: self.cooperative_type(self.t.module.type_of(id), id)?,
            deref: self.t.operand(id)?.value,
        })
    }

    /// Reads the result's type and id, sets its ALU flags, and adds the local that will hold it.
    pub(super) fn cooperative_result(&mut self) -> Result<Cooperative> {
        self.result_ids()?;
        let (id, ty) = (self.result, self.t.module.ty(self.result_type)?);
        let matrix = self.cooperative_type(ty, self.result_type)?;
        self.set_alu_flags(matrix.base());
        Ok(Cooperative { id, deref: self.t.temporary(self.t.module.types[ty].local), ty: matrix })
    }
}

pub(super) const HANDLERS: &[Row] = handlers! {
    CooperativeMatrixLoadKHR => Validated(load),
    CooperativeMatrixStoreKHR => Validated(store),
    CooperativeMatrixLengthKHR => Validated(length),
    CooperativeMatrixMulAddKHR => Validated(mul_add),
    CooperativeMatrixConvertNV => Validated(change_use),
    CooperativeMatrixTransposeNV => Validated(transpose),
};

/// Reads the pointer to a matrix's first element. An untyped one points to bytes, so that the stride counts those.
fn first_element(cx: &mut Context<'_, '_>) -> Result<Pointer> {
    let (id, pointer) = cx.pointer()?;
    Ok(cx.typed(id, pointer, Numeric::new(BaseType::Uint8, 1)))
}

/// Reads whether the layout is column-major, and the stride.
fn layout(cx: &mut Context<'_, '_>) -> Result<(bool, Value)> {
    let column_major = match CooperativeMatrixLayout::from_u32(cx.constant()?) {
        Some(CooperativeMatrixLayout::RowMajorKHR) => false,
        Some(CooperativeMatrixLayout::ColumnMajorKHR) => true,
        _ => return Err(unsupported("a cooperative matrix layout other than row-major and column-major")),
    };
    Ok((column_major, if cx.has_more() { cx.index()? } else { cx.b().imm_u32(0) }))
}

fn load(cx: &mut Context<'_, '_>) -> Result {
    let (result, pointer) = (cx.cooperative_result()?, first_element(cx)?);
    let ((column_major, stride), MemoryOperands { access, alignment }) = (layout(cx)?, cx.memory_operands()?);
    cx.b().cmat_load(result.deref, pointer.deref, stride, column_major, pointer.access | access, alignment);
    cx.define(result.deref)
}

fn store(cx: &mut Context<'_, '_>) -> Result {
    let (pointer, matrix) = (first_element(cx)?, cx.cooperative()?);
    let ((column_major, stride), MemoryOperands { access, alignment }) = (layout(cx)?, cx.memory_operands()?);
    cx.b().cmat_store(pointer.deref, matrix.deref, stride, column_major, pointer.access | access, alignment);
    Ok(())
}

fn length(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let id = cx.word()?;
    let ty = cx.t.module.ty(id)?;
    cx.cooperative_type(ty, id)?;
    let value = cx.t.b.cmat_length(Shape::WORD, cx.t.module.types[ty].ir);
    cx.define(value)
}

fn mul_add(cx: &mut Context<'_, '_>) -> Result {
    let result = cx.cooperative_result()?;
    let (a, b, c) = (cx.cooperative()?, cx.cooperative()?, cx.cooperative()?);
    let flags = MulAddFlags::from_bits(cx.optional_word().unwrap_or(0));
    let flags = flags.ok_or_else(|| invalid("a cooperative matrix operand is unknown"))?;
    let ([rows, columns], inner) = (result.size(), a.ty.columns());
    for (matrix, usage) in [(a, MatrixUse::A), (b, MatrixUse::B), (c, MatrixUse::Accumulator)] {
        matrix.require(matrix.ty.usage() == usage)?;
    }
    cx.set_mixed_alu_flags(&[result, a, b, c].map(|matrix| matrix.ty.base()));
    let (a, b) = (a.sized([rows, inner], &result)?, b.sized([inner, columns], &result)?);
    let c = c.sized(result.size(), &result)?;
    cx.b().cmat_muladd(result.deref, a, b, c, flags);
    cx.define(result.deref)
}

/// An arithmetic instruction with one or two operands, applied to each element.
#[cold]
pub(super) fn element_wise(cx: &mut Context<'_, '_>, class: Class, op: AluOp) -> Result {
    let result = cx.cooperative_result()?;
    use AluOp as A;
    let is_defined = matches!(op, A::FNEG | A::FADD | A::FSUB | A::FMUL | A::FDIV)
        || matches!(op, A::INEG | A::IADD | A::ISUB | A::IMUL | A::IDIV | A::UDIV);
    if !is_defined || !class.admits(result.ty.base()) {
        return Err(cx.wrong_result("a type that this instruction takes"));
    }
    let first = cx.cooperative()?.like(&result)?;
    if op.sources().len() == 1 {
        cx.b().cmat_unary_op(result.deref, first, op);
    } else {
        let second = cx.cooperative()?.like(&result)?;
        cx.b().cmat_binary_op(result.deref, first, second, op);
    }
    cx.define(result.deref)
}

pub(super) fn times_scalar(cx: &mut Context<'_, '_>) -> Result {
    let result = cx.cooperative_result()?;
    let (matrix, scalar) = (cx.cooperative()?.like(&result)?, cx.operand(result.element())?);
    let op = if result.ty.base().is_float() { AluOp::FMUL } else { AluOp::IMUL };
    cx.b().cmat_scalar_op(result.deref, matrix, scalar, op);
    cx.define(result.deref)
}

pub(super) fn convert(cx: &mut Context<'_, '_>, from: Side, to: Side) -> Result {
    let (result, operand) = (cx.cooperative_result()?, cx.cooperative()?);
    let from = from.interpret(operand.ty.base()).ok_or_else(|| expected(operand.id, from.description()))?;
    let to = to.interpret(result.ty.base()).ok_or_else(|| cx.wrong_result(to.description()))?;
    let (matrix, (_, saturate)) =
        (operand.sized(result.size(), &result)?, cx.t.module.rounding_and_saturation(cx.result)?);
    cx.set_mixed_alu_flags(&[from, to]);
    cx.b().cmat_convert(result.deref, matrix, to, from, saturate);
    cx.define(result.deref)
}

fn change_use(cx: &mut Context<'_, '_>) -> Result {
    let (result, operand) = (cx.cooperative_result()?, cx.cooperative()?);
    let matrix = operand.require(operand.ty.with_usage(result.ty.usage()) == result.ty)?;
    cx.b().cmat_convert(result.deref, matrix, result.ty.base(), result.ty.base(), false);
    cx.define(result.deref)
}

fn transpose(cx: &mut Context<'_, '_>) -> Result {
    let (result, operand) = (cx.cooperative_result()?, cx.cooperative()?);
    let mut matrix = operand.sized([result.ty.columns(), result.ty.rows()], &result)?;
    let (from, to) = (operand.ty.base(), result.ty.base());
    // The instruction may also change the type of the elements, which is an operation of its own in the IR.
    if from != to {
        let ty = cx.b().shader_mut().add_type(TypeKind::CooperativeMatrix(operand.ty.with_base(to)));
        let (converted, (_, saturate)) =
            (cx.t.temporary(ty), cx.t.module.rounding_and_saturation(cx.result)?);
        cx.set_mixed_alu_flags(&[from, to]);
        cx.b().cmat_convert(converted, matrix, to, from, saturate);
        matrix = converted;
    }
    cx.b().cmat_transpose(result.deref, matrix);
    cx.define(result.deref)
}

pub(super) fn bitcast(cx: &mut Context<'_, '_>) -> Result {
    let (result, operand) = (cx.cooperative_result()?, cx.cooperative()?);
    let same_size = operand.element().bit_size() == result.element().bit_size();
    let matrix = operand.require(same_size && operand.ty.with_base(result.ty.base()) == result.ty)?;
    cx.b().cmat_bitcast(result.deref, matrix);
    cx.define(result.deref)
}
