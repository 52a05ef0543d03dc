//! Cooperative matrices of subgroup scope. Each invocation holds one run of the elements, in row-major order.

use nir::{
    AluFlags, AluOp, BaseType, CooperativeMatrixType, Intrinsic, IntrinsicOp as Op, MulAddFlags, Scope,
    Shape, Type, TypeKind, Value, index,
};

use super::access::Target;
use super::pointer::Pointer;
use super::subgroup::Invocation;
use super::{Lane, Machine, unsupported};
use crate::error::Result;
use crate::value::{Scalar, Vector};

/// The conversions from and to 32-bit floats of the types that have no arithmetic of their own. The last one saturates.
const SMALL_FLOATS: [(BaseType, [AluOp; 3]); 3] = [
    (BaseType::BFloat16, [AluOp::BF2F, AluOp::F2BF, AluOp::F2BF]),
    (BaseType::FloatE4M3, [AluOp::E4M3FN2F, AluOp::F2E4M3FN, AluOp::F2E4M3FN_SAT]),
    (BaseType::FloatE5M2, [AluOp::E5M22F, AluOp::F2E5M2, AluOp::F2E5M2_SAT]),
];

#[derive(Clone, Copy)]
struct Matrix {
    pointer: Pointer,
    ty: CooperativeMatrixType,
    /// The elements that each invocation holds.
    length: u32,
}

impl Matrix {
    fn shape(self) -> Shape {
        Shape::scalar(self.ty.base().bit_size())
    }

    /// One of the elements of an invocation.
    fn element(self, index: u64) -> Target {
        let pointer = self.pointer.plus(index.wrapping_mul(u64::from(self.ty.base().bit_size() / 8)));
        let is_out_of_range = pointer.is_out_of_range || index >= self.length.into();
        Target::new(Pointer { is_out_of_range, ..pointer }, Type::scalar(self.ty.base()))
    }

    /// The index, row and column of each element of an invocation.
    fn positions(self, lane: usize) -> impl Iterator<Item = (u64, u64, u64)> {
        let (length, columns) = (u64::from(self.length), u64::from(self.ty.columns()).max(1));
        let position = move |index| {
            (index, (lane as u64 * length + index) / columns, (lane as u64 * length + index) % columns)
        };
        (0..length).map(position).take_while(move |&(_, row, _)| row < self.ty.rows().into())
    }
}

impl<'a> Machine<'a> {
    fn matrix(&mut self, lane: &Lane<'_, 'a>, source: Value) -> Result<Matrix> {
        match self.shader.type_kind(lane.shape(source).pointee()) {
            TypeKind::CooperativeMatrix(ty)
                if ty.scope() == Scope::Subgroup && ty.base() != BaseType::Bool =>
            {
                let length = self.layout.elements_per_invocation(ty);
                Ok(Matrix { pointer: self.require_pointer(lane, source)?, ty, length })
            }
            _ => Err(error!(Unsupported, "the interpreter has only cooperative matrices of subgroup scope")),
        }
    }

    fn load_element(&mut self, invocation: Invocation, matrix: Matrix, index: u64) -> Result<Vector> {
        self.load(invocation, matrix.element(index), matrix.shape(), Default::default())
    }

    /// An element of the whole matrix, from the invocation that holds it.
    fn load_shared_element(
        &mut self,
        lane: &Lane<'_, 'a>,
        matrix: Matrix,
        row: u64,
        column: u64,
    ) -> Result<Vector> {
        let (at, length) = (
            row.wrapping_mul(matrix.ty.columns().into()).wrapping_add(column),
            u64::from(matrix.length).max(1),
        );
        match lane.subgroup.invocations.get((at / length) as usize) {
            Some(&holder) => self.load_element(holder, matrix, at % length),
            None => Ok(Vector::undefined(matrix.shape())),
        }
    }

    pub(super) fn cooperative_op(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
    ) -> Result<Option<Vector>> {
        let op = intrinsic.op().by_deref().map_or(intrinsic.op(), |(op, _)| op);
        match (op, intrinsic.get(index::Type).map(|ty| self.shader.type_kind(ty))) {
            (Op::CMAT_LENGTH, Some(TypeKind::CooperativeMatrix(ty))) => {
                return Ok(Some(Vector::of(Shape::WORD, [self.layout.elements_per_invocation(ty)])));
            }
            (Op::CMAT_COORDINATES, Some(TypeKind::CooperativeMatrix(ty)))
                if ty.scope() == Scope::Subgroup =>
            {
                let (index, length) =
                    (lane.scalar(intrinsic.src(0)), self.layout.elements_per_invocation(ty));
                let (at, columns) =
                    (lane.index as u64 * u64::from(length) + index.bits, u64::from(ty.columns()).max(1));
                let is_held = index.get().is_some_and(|index| index < length.into());
                return Ok(Some(
                    Vector::of(intrinsic.shape(), [at / columns, at % columns]).defined_if(is_held),
                ));
            }
            (Op::CMAT_LENGTH | Op::CMAT_COORDINATES, _) => return Err(unsupported(self.shader, intrinsic)),
            (Op::CMAT_EXTRACT, _) => {
                let (matrix, index) = (self.matrix(lane, intrinsic.src(0))?, lane.scalar(intrinsic.src(1)));
                let index = index.get().filter(|&index| index < matrix.length.into());
                return index.map(|index| self.load_element(lane.invocation(), matrix, index)).transpose();
            }
            (Op::CMAT_LOAD | Op::CMAT_STORE, _) => {
                self.transfer_matrix(lane, intrinsic, op == Op::CMAT_LOAD)?
            }
            _ => {
                let target = self.matrix(lane, intrinsic.src(0))?;
                for position in target.positions(lane.index) {
                    self.charge(1)?;
                    let value = self.compute_element(lane, intrinsic, target, position)?;
                    let value = Vector::new(target.shape(), [value.at(0)]);
                    self.store(lane.invocation(), target.element(position.0), &value)?;
                }
            }
        }
        Ok(None)
    }

    fn transfer_matrix(&mut self, lane: &Lane<'_, 'a>, intrinsic: Intrinsic<'a>, is_load: bool) -> Result {
        let (_, start, rest) = self.decode_access(lane, intrinsic, is_load.into())?;
        let matrix = self.matrix(lane, if is_load { intrinsic.src(0) } else { rest[0] })?;
        // Through a deref the stride counts what that points to, and by address it counts bytes.
        let unit = self.layout.padded_size(start.ty).max(1);
        let stride = self
            .require_defined(lane.scalar(rest[rest.len() - 1]), "the stride of a matrix")?
            .wrapping_mul(unit);
        let (invocation, size) = (lane.invocation(), u64::from(matrix.ty.base().bit_size() / 8));
        for (index, row, column) in matrix.positions(lane.index) {
            self.charge(1)?;
            let (major, minor) =
                if intrinsic.get(index::Flag) == Some(true) { (column, row) } else { (row, column) };
            let pointer = start.pointer.plus(major.wrapping_mul(stride).wrapping_add(minor * size));
            let (in_memory, held) =
                (Target { pointer, ty: Type::scalar(matrix.ty.base()), ..start }, matrix.element(index));
            let (from, to) = if is_load { (in_memory, held) } else { (held, in_memory) };
            let value = self.load(invocation, from, matrix.shape(), Default::default())?;
            self.store(invocation, to, &value)?;
        }
        Ok(())
    }

    /// One element of the target of an op that computes a matrix.
    fn compute_element(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        target: Matrix,
        (index, row, column): (u64, u64, u64),
    ) -> Result<Vector> {
        match intrinsic.op() {
            Op::CMAT_MULADD => return self.multiply_add(lane, intrinsic, target, row, column),
            Op::CMAT_REDUCE => return self.reduce_block(lane, intrinsic, [row, column]),
            Op::CMAT_TRANSPOSE => {
                let source = self.matrix(lane, intrinsic.src(1))?;
                return self.load_shared_element(lane, source, column, row);
            }
            _ => {}
        }
        // The same element of each operand that is a matrix, and the value of each that is a scalar.
        let (mut operands, mut base) = (Vec::new(), target.ty.base());
        for source in intrinsic.srcs().skip(1) {
            if lane.shape(source).is_pointer() {
                let matrix = self.matrix(lane, source)?;
                base = matrix.ty.base();
                operands.push(self.load_element(lane.invocation(), matrix, index)?);
            } else {
                operands.push(lane.get(source));
            }
        }
        Ok(match (intrinsic.op(), intrinsic.get(index::AluOp), &operands[..]) {
            (Op::CMAT_CONSTRUCT | Op::CMAT_BITCAST, _, [value]) => value.clone(),
            (Op::CMAT_INSERT, _, [new, old, at]) => {
                if at.at(0).bits == index { new } else { old }.clone().defined_if(at.is_defined())
            }
            (Op::CMAT_CONVERT, _, [value]) => {
                // The indices only give the signs of integers.
                let from = with_sign(base, intrinsic.get(index::SourceType).is_some_and(BaseType::is_signed));
                let to = with_sign(
                    target.ty.base(),
                    intrinsic.get(index::DestType).is_some_and(BaseType::is_signed),
                );
                self.convert(value.clone(), from, to, intrinsic.get(index::Flag) == Some(true))
            }
            (_, Some(op), [_, ..]) => {
                let wide = arithmetic_type(base);
                let operands: Vec<Vector> =
                    operands.into_iter().map(|it| self.convert(it, base, wide, false)).collect();
                let result = self.arithmetic.apply(op, intrinsic.flags(), &operands);
                self.convert(result, wide, base, false)
            }
            _ => return Err(unsupported(self.shader, intrinsic)),
        })
    }

    /// Combines the block that gives the element of a reduction at this row and column.
    fn reduce_block(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        at: [u64; 2],
    ) -> Result<Vector> {
        let (matrix, op) =
            (self.matrix(lane, intrinsic.src(1))?, intrinsic.get(index::AluOp).unwrap_or(AluOp::IOR));
        let span = |at: u64, block: Option<u32>, whole: u32| {
            let first = if block == Some(whole) { 0 } else { at * u64::from(block.unwrap_or(0)) };
            first..first + u64::from(block.unwrap_or(0))
        };
        let mut combined = None;
        for row in span(at[0], intrinsic.get(index::Rows), matrix.ty.rows()) {
            for column in span(at[1], intrinsic.get(index::Columns), matrix.ty.columns()) {
                self.charge(1)?;
                let next = self.load_shared_element(lane, matrix, row, column)?;
                combined = Some(match combined {
                    Some(so_far) => self.arithmetic.apply(op, intrinsic.flags(), &[so_far, next]),
                    None => next,
                });
            }
        }
        Ok(combined.unwrap_or(Vector::undefined(matrix.shape())))
    }

    /// Products are summed in 64 bits for integers, and in at least 32 bits for floats.
    fn multiply_add(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        target: Matrix,
        row: u64,
        column: u64,
    ) -> Result<Vector> {
        let (flags, result) = (intrinsic.get(index::MulAdd).unwrap_or_default(), target.ty.base());
        let (wide, multiply, add) = match result {
            BaseType::Float64 => (result, AluOp::FMUL, AluOp::FADD),
            _ if result.is_float() => (BaseType::Float32, AluOp::FMUL, AluOp::FADD),
            _ => (BaseType::Int64, AluOp::IMUL, AluOp::IADD),
        };
        let element = |machine: &mut Self, (position, sign), row, column| {
            let matrix = machine.matrix(lane, intrinsic.src(position))?;
            let value = machine.load_shared_element(lane, matrix, row, column)?;
            Ok::<_, crate::Error>(machine.convert(
                value,
                with_sign(matrix.ty.base(), flags.contains(sign)),
                wide,
                false,
            ))
        };
        let mut sum = element(self, (3, MulAddFlags::C_SIGNED), row, column)?;
        for inner in 0..self.matrix(lane, intrinsic.src(1))?.ty.columns().into() {
            self.charge(1)?;
            let factors = [
                element(self, (1, MulAddFlags::A_SIGNED), row, inner)?,
                element(self, (2, MulAddFlags::B_SIGNED), inner, column)?,
            ];
            let product = self.arithmetic.apply(multiply, AluFlags::empty(), &factors);
            sum = self.arithmetic.apply(add, AluFlags::empty(), &[sum, product]);
        }
        if flags.contains(MulAddFlags::SATURATE) && result.is_integer() {
            let (range, is_signed) = (1i128 << result.bit_size(), flags.contains(MulAddFlags::RESULT_SIGNED));
            let low = if is_signed { -range / 2 } else { 0 };
            let clamped = Scalar::new(i128::from(sum.int(0)).clamp(low, low + range - 1) as u64);
            sum = Vector::new(sum.shape(), [clamped]).defined_if(sum.is_defined());
        }
        Ok(self.convert(sum, wide, result, false))
    }

    fn convert(&mut self, value: Vector, from: BaseType, to: BaseType, saturates: bool) -> Vector {
        let small = |base| SMALL_FLOATS.iter().find(|row| row.0 == base).map(|row| row.1);
        let (wide_from, wide_to) = (arithmetic_type(from), arithmetic_type(to));
        let between = match (wide_from.is_float(), wide_to.is_float()) {
            _ if wide_from == wide_to => None,
            (true, true) => Some(AluOp::F2F),
            (true, false) => Some(if to.is_signed() { AluOp::F2I } else { AluOp::F2U }),
            (false, true) => Some(if from.is_signed() { AluOp::I2F } else { AluOp::U2F }),
            (false, false) => Some(if from.is_signed() { AluOp::I2I } else { AluOp::U2U }),
        };
        let steps = [
            (small(from).map(|ops| ops[0]), wide_from),
            (between, wide_to),
            (small(to).map(|ops| ops[1 + usize::from(saturates)]), to),
        ];
        let mut value = Vector::new(Shape::scalar(from.bit_size()), [value.at(0)]);
        for (op, result) in steps {
            if let Some(op) = op {
                value = self.arithmetic.evaluate(
                    op,
                    AluFlags::empty(),
                    Shape::scalar(result.bit_size()),
                    &[value],
                );
            }
        }
        value
    }
}

/// The type in which arithmetic on elements of this type is done.
fn arithmetic_type(base: BaseType) -> BaseType {
    if SMALL_FLOATS.iter().any(|row| row.0 == base) { BaseType::Float32 } else { base }
}

/// An integer type with this sign. A float type stays.
fn with_sign(base: BaseType, is_signed: bool) -> BaseType {
    let integer = if is_signed { BaseType::int(base.bit_size()) } else { BaseType::uint(base.bit_size()) };
    integer.filter(|_| base.is_integer()).unwrap_or(base)
}
