//! Matrix instructions. The handlers check the operands, and [`expand::matrix`](crate::expand::matrix) does the
//! arithmetic.

use super::context::{Context, expected};
use super::cooperative;
use super::dispatch::Row;
use super::numeric::{Class, Numeric};
use crate::error::Result;
use crate::expand::matrix::{self, MAX_SIDE, Matrix};
use crate::module::Type;

/// A matrix operand.
#[derive(Clone, Copy)]
struct MatrixOperand {
    id: u32,
    matrix: Matrix,
    column: Numeric,
}

impl MatrixOperand {
    /// The type of a row.
    fn row(&self) -> Numeric {
        self.column.with_components(self.matrix.columns().len() as u8)
    }
}

impl Context<'_, '_> {
    /// Reads a matrix.
    #[inline(always)]
    fn matrix(&mut self) -> Result<MatrixOperand> {
        let id = self.word()?;
        let Type::Matrix { columns: count @ 2..=4, column: column_type } =
            self.t.module.types[self.t.module.type_of(id)].kind
        else {
            return Err(self.t.module.ids.is_not(id, "a matrix of up to four columns"));
        };
        let column = self.numeric(column_type, id)?;
        if !Class::Float.admits(column.base) || usize::from(column.components) > MAX_SIDE {
            return Err(expected(id, "a matrix of up to four rows of 16-, 32- or 64-bit floats"));
        }
        let mut columns = [nir::Value::from_index(0); MAX_SIDE];
        self.t.columns(id, column_type, &mut columns[..count as usize])?;
        Ok(MatrixOperand { id, matrix: Matrix::new(columns, count as u8), column })
    }
}

pub(super) const HANDLERS: &[Row] = handlers! {
    MatrixTimesVector => SelfChecked(times_vector),
    VectorTimesMatrix => SelfChecked(vector_times),
    MatrixTimesMatrix => SelfChecked(times_matrix),
    MatrixTimesScalar => SelfChecked(times_scalar),
    OuterProduct => Validated(outer_product),
    Transpose => SelfChecked(transpose),
};

/// Reads the result's ids and a matrix, and sets the result's ALU flags.
fn result_and_matrix(cx: &mut Context<'_, '_>) -> Result<MatrixOperand> {
    cx.result_ids()?;
    let operand = cx.matrix()?;
    cx.set_alu_flags(operand.column.base);
    Ok(operand)
}

#[inline(never)]
fn times_vector(cx: &mut Context<'_, '_>) -> Result {
    let left = result_and_matrix(cx)?;
    let vector = cx.operand(left.row())?;
    let value = matrix::times_vector(cx.b(), &left.matrix, vector);
    cx.define(value)
}

#[inline(never)]
fn vector_times(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (vector, right) = (cx.numeric_operand()?, cx.matrix()?);
    let vector = cx.operand_as(vector, right.column)?;
    cx.set_alu_flags(right.column.base);
    let value = matrix::vector_times(cx.b(), vector, &right.matrix);
    cx.define(value)
}

fn times_matrix(cx: &mut Context<'_, '_>) -> Result {
    let (left, right) = (result_and_matrix(cx)?, cx.matrix()?);
    if right.column != left.row() {
        return Err(expected(right.id, "a matrix with a row for each column of the left one"));
    }
    let product = matrix::times_matrix(cx.b(), &left.matrix, &right.matrix);
    cx.define_parts(product.columns())
}

fn times_scalar(cx: &mut Context<'_, '_>) -> Result {
    if cx.gives_cooperative_matrix() {
        return cooperative::times_scalar(cx);
    }
    let left = result_and_matrix(cx)?;
    let scalar = cx.operand(left.column.scalar())?;
    let product = matrix::times_scalar(cx.b(), &left.matrix, scalar);
    cx.define_parts(product.columns())
}

fn outer_product(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (column, row) = (cx.operand_of(Class::Float)?, cx.numeric_operand()?);
    if row.ty.base != column.ty.base || usize::from(row.ty.components) > MAX_SIDE {
        return Err(expected(row.id, "a row of the result"));
    }
    cx.set_alu_flags(column.ty.base);
    let product = matrix::outer_product(cx.b(), column.value, row.value);
    cx.define_parts(product.columns())
}

fn transpose(cx: &mut Context<'_, '_>) -> Result {
    let operand = result_and_matrix(cx)?;
    let transposed = matrix::transpose(cx.b(), &operand.matrix);
    cx.define_parts(transposed.columns())
}

fn result_and_square_matrix(cx: &mut Context<'_, '_>) -> Result<Matrix> {
    let operand = result_and_matrix(cx)?;
    if operand.row() == operand.column {
        Ok(operand.matrix)
    } else {
        Err(expected(operand.id, "a square matrix"))
    }
}

pub(super) fn determinant(cx: &mut Context<'_, '_>) -> Result {
    let operand = result_and_square_matrix(cx)?;
    let value = matrix::determinant(cx.b(), &operand);
    cx.define(value)
}

pub(super) fn inverse(cx: &mut Context<'_, '_>) -> Result {
    let operand = result_and_square_matrix(cx)?;
    let inverse = matrix::inverse(cx.b(), &operand);
    cx.define_parts(inverse.columns())
}
