//! Matrix arithmetic, as vector arithmetic on columns.

use nir::{AluOp, AluSrc, Builder, Swizzle, Value};

use super::geometry::{cross, dot};
use super::mul_add;

/// The most rows or columns of a matrix.
pub(crate) const MAX_SIDE: usize = 4;

/// A matrix as 1 to 4 columns of one shape, with at most 4 rows.
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    columns: [Value; MAX_SIDE],
    count: u8,
}

impl Matrix {
    /// The matrix of the first `count` of these columns.
    pub(crate) fn new(columns: [Value; MAX_SIDE], count: u8) -> Self {
        Self { columns, count: count.min(MAX_SIDE as u8) }
    }

    pub(crate) fn from_fn(count: u8, mut column: impl FnMut(u8) -> Value) -> Self {
        let mut columns = [column(0); MAX_SIDE];
        for (at, slot) in (1..count).zip(&mut columns[1..]) {
            *slot = column(at);
        }
        Self { columns, count: count.min(MAX_SIDE as u8) }
    }

    pub(crate) fn columns(&self) -> &[Value] {
        &self.columns[..usize::from(self.count)]
    }

    pub(crate) fn map(self, mut change: impl FnMut(Value) -> Value) -> Self {
        Self::from_fn(self.count, |at| change(self.columns[usize::from(at)]))
    }
}

/// A vector with one component for each column, which `part` computes.
fn across(b: &mut Builder<'_>, m: &Matrix, mut part: impl FnMut(&mut Builder<'_>, Value) -> AluSrc) -> Value {
    let mut parts = [AluSrc::from(m.columns[0]); MAX_SIDE];
    for (slot, &column) in parts.iter_mut().zip(m.columns()) {
        *slot = part(b, column);
    }
    b.vec_of(&parts[..m.columns().len()])
}

pub(crate) fn transpose(b: &mut Builder<'_>, m: &Matrix) -> Matrix {
    let rows = b.shape(m.columns[0]).components();
    Matrix::from_fn(rows, |row| across(b, m, |_, column| AluSrc::component(column, row)))
}

pub(crate) fn times_scalar(b: &mut Builder<'_>, m: &Matrix, scalar: Value) -> Matrix {
    m.map(|column| b.fmul(column, scalar))
}

/// Sums the columns, each scaled by one component. It starts at the last, whose factor is often the constant 1.
pub(crate) fn times_vector(b: &mut Builder<'_>, m: &Matrix, vector: Value) -> Value {
    let (shape, [x, y, z, _], last) = (b.shape(m.columns[0]), m.columns, m.count - 1);
    let factor = |at| AluSrc::component(vector, at);
    let mut sum =
        b.alu_per_component(AluOp::FMUL, shape, [m.columns[usize::from(last)].into(), factor(last)]);
    // Written out, so that each swizzle is a constant.
    if last > 2 {
        sum = mul_add(b, shape, z.into(), factor(2), sum);
    }
    if last > 1 {
        sum = mul_add(b, shape, y.into(), factor(1), sum);
    }
    if last > 0 { mul_add(b, shape, x.into(), factor(0), sum) } else { sum }
}

pub(crate) fn vector_times(b: &mut Builder<'_>, vector: Value, m: &Matrix) -> Value {
    let (shape, mut products) = (b.shape(vector), m.columns);
    let op = [AluOp::FDOT2, AluOp::FDOT3, AluOp::FDOT4][usize::from(shape.components().clamp(2, 4) - 2)];
    for column in products.iter_mut().take(m.count.into()) {
        *column = b.alu_reading(op, shape.with_components(1), shape.components(), [vector, *column]);
    }
    match m.count {
        4 => b.vec_of_components(shape.with_components(4), products, [0; 4]),
        count => b.vec_of(&products.map(AluSrc::from)[..count.into()]),
    }
}

pub(crate) fn times_matrix(b: &mut Builder<'_>, left: &Matrix, right: &Matrix) -> Matrix {
    right.map(|column| times_vector(b, left, column))
}

pub(crate) fn outer_product(b: &mut Builder<'_>, column: Value, row: Value) -> Matrix {
    let (shape, count) = (b.shape(column), b.shape(row).components());
    Matrix::from_fn(count, |at| b.alu_with(AluOp::FMUL, shape, &[column.into(), AluSrc::component(row, at)]))
}

/// The cofactors of one column of a square matrix. Their dot product with that column is the determinant.
fn cofactors(b: &mut Builder<'_>, m: &Matrix, column: u8) -> Value {
    let other = |step: u8| m.columns[usize::from((column + step) % m.count)];
    if m.count == 3 {
        return cross(b, other(1), other(2));
    }
    let minors = if m.count == 2 {
        b.swizzled(AluSrc::new(other(1), Swizzle::new([1, 0])), 2)
    } else {
        // Rotating three columns keeps the sign. This way, two columns share all their 2x2 minors.
        let steps = if column.is_multiple_of(2) { [1, 2, 3] } else { [3, 1, 2] };
        minors_of_three(b, steps.map(other))
    };
    let negated = b.fneg(minors);
    let signed =
        |row: u8| AluSrc::component(if (row + column).is_multiple_of(2) { minors } else { negated }, row);
    b.vec_of(&[0, 1, 2, 3].map(signed)[..usize::from(m.count)])
}

/// For each of four rows, the determinant of three columns without that row.
fn minors_of_three(b: &mut Builder<'_>, [u, v, w]: [Value; 3]) -> Value {
    let shape = b.shape(u);
    // Position `r` of these reads the first, the second and the third of the rows other than `r`.
    let [first, second, third] = [[1, 0, 0, 0], [2, 2, 1, 1], [3, 3, 3, 2]].map(Swizzle::new);
    let mut term = |lead, upper, lower| {
        let down = b.alu_with(AluOp::FMUL, shape, &[AluSrc::new(v, upper), AluSrc::new(w, lower)]);
        let up = b.alu_with(AluOp::FMUL, shape, &[AluSrc::new(v, lower), AluSrc::new(w, upper)]);
        let minor = b.fsub(down, up);
        b.alu_with(AluOp::FMUL, shape, &[AluSrc::new(u, lead), minor.into()])
    };
    let terms = [term(first, second, third), term(second, first, third), term(third, first, second)];
    let difference = b.fsub(terms[0], terms[1]);
    b.fadd(difference, terms[2])
}

pub(crate) fn determinant(b: &mut Builder<'_>, m: &Matrix) -> Value {
    let cofactors = cofactors(b, m, 0);
    dot(b, m.columns[0], cofactors)
}

pub(crate) fn inverse(b: &mut Builder<'_>, m: &Matrix) -> Matrix {
    let cofactors = Matrix::from_fn(m.count, |column| cofactors(b, m, column));
    let determinant = dot(b, m.columns[0], cofactors.columns[0]);
    let (adjugate, scale) = (transpose(b, &cofactors), b.frcp(determinant));
    times_scalar(b, &adjugate, scale)
}
