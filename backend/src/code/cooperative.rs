//! Cooperative matrices. The IR keeps them in variables, so each operation loads its operands and stores its
//! result.

use nir::{
    Access, BaseType, CooperativeMatrixType, Intrinsic, IntrinsicOp as I, Mode, Type, TypeKind, Value, index,
};
use spirv::{Capability, Decoration, Op};

use super::alu_table::{self, Selection};
use super::memory::{Direction, access_of};
use super::{Emitter, Typed};
use crate::module::Id;
use crate::{Error, Result};

impl Emitter<'_, '_> {
    pub(super) fn cooperative(&mut self, intrinsic: Intrinsic<'_>) -> Result<Option<Typed>> {
        match intrinsic.op() {
            I::CMAT_LENGTH => {
                let ty = self
                    .decls
                    .memory_type(Mode::Function, intrinsic.get(index::Type).unwrap_or(Type::VOID))?;
                return Ok(Some(self.compute(Op::CooperativeMatrixLengthKHR, BaseType::Uint32, 1, &[ty])));
            }
            I::CMAT_EXTRACT => {
                let (element, base) = self.matrix_element(intrinsic.src(0), intrinsic.src(1))?;
                return Ok(Some(self.compute(Op::Load, base, 1, &[element])));
            }
            I::CMAT_STORE => {
                let (pointer, place) = self.matrix_place(intrinsic, 0, Direction::Write)?;
                let matrix = self.matrix(intrinsic.src(1))?;
                self.code.push(Op::CooperativeMatrixStoreKHR, &[pointer, matrix], &place);
            }
            I::CMAT_INSERT => {
                let matrix = self.matrix(intrinsic.src(2))?;
                self.set_matrix(intrinsic.src(0), matrix)?;
                let (element, base) = self.matrix_element(intrinsic.src(0), intrinsic.src(3))?;
                let value = self.get(intrinsic.src(1), base);
                self.effect(Op::Store, &[element, value]);
            }
            _ => {
                let result = self.compute_matrix(intrinsic)?;
                self.set_matrix(intrinsic.src(0), result)?;
            }
        }
        Ok(None)
    }

    /// The value that an operation gives to its target.
    fn compute_matrix(&mut self, intrinsic: Intrinsic<'_>) -> Result<Id> {
        let target = self.matrix_type(intrinsic.src(0))?;
        let ty = self.decls.memory_type(Mode::Function, self.body.shape(intrinsic.src(0)).pointee())?;
        if intrinsic.op() == I::CMAT_LOAD {
            let (pointer, place) = self.matrix_place(intrinsic, 1, Direction::Read)?;
            return Ok(self.op(Op::CooperativeMatrixLoadKHR, ty, &[&[pointer], &place[..]].concat()));
        }
        let mut operands = Vec::new();
        for source in intrinsic.srcs().skip(1) {
            let is_matrix = self.body.shape(source).is_pointer();
            operands.push(if is_matrix { self.matrix(source)? } else { self.get(source, target.base()) });
        }
        let op = match (intrinsic.op(), intrinsic.get(index::AluOp).and_then(alu_table::selection)) {
            (I::CMAT_CONSTRUCT, _) => Op::CompositeConstruct,
            (I::CMAT_BITCAST, _) => Op::Bitcast,
            (I::CMAT_SCALAR_OP, _) => Op::MatrixTimesScalar,
            (I::CMAT_CONVERT, _) => return self.convert_matrix(intrinsic, target, operands[0]),
            (I::CMAT_TRANSPOSE, _) => {
                self.require(Capability::CooperativeMatrixConversionsNV);
                Op::CooperativeMatrixTransposeNV
            }
            (I::CMAT_MULADD, _) => {
                operands.extend(intrinsic.get(index::MulAdd).map(|flags| flags.bits()));
                Op::CooperativeMatrixMulAddKHR
            }
            (_, Some(Selection::Core(op))) => op,
            _ => return Err(self.unsupported(intrinsic)),
        };
        let result = self.op(op, ty, &operands);
        self.decorate_intrinsic(result, intrinsic, target.base());
        Ok(result)
    }

    fn convert_matrix(
        &mut self,
        convert: Intrinsic<'_>,
        target: CooperativeMatrixType,
        matrix: Id,
    ) -> Result<Id> {
        let source = self.matrix_type(convert.src(1))?;
        let from = convert.get(index::SourceType).unwrap_or(source.base());
        let to = convert.get(index::DestType).unwrap_or(target.base());
        if source.usage() != target.usage() {
            self.require(Capability::CooperativeMatrixConversionsNV);
        }
        let op = match (from.is_float(), to.is_float()) {
            _ if source == target => return Ok(matrix),
            _ if source.base() == target.base() => Op::CooperativeMatrixConvertNV,
            (true, true) => Op::FConvert,
            (true, false) if to.is_signed() => Op::ConvertFToS,
            (true, false) => Op::ConvertFToU,
            (false, true) if from.is_signed() => Op::ConvertSToF,
            (false, true) => Op::ConvertUToF,
            (false, false) if from.bit_size() == to.bit_size() => Op::Bitcast,
            (false, false)
                if from.is_signed() || target.base().is_signed() && to.bit_size() < from.bit_size() =>
            {
                Op::SConvert
            }
            (false, false) => Op::UConvert,
        };
        let ty = self.decls.memory_type(Mode::Function, self.body.shape(convert.src(0)).pointee())?;
        let result = self.op(op, ty, &[matrix]);
        self.decorate_intrinsic(result, convert, if from.is_float() { from } else { to });
        if convert.get(index::Flag) == Some(true) {
            self.decorate(result, Decoration::SaturatedToLargestFloat8NormalConversionEXT);
        }
        Ok(result)
    }

    /// The pointer of a load or a store, and the operands that say how the matrix lies there.
    fn matrix_place(
        &mut self,
        intrinsic: Intrinsic<'_>,
        position: usize,
        direction: Direction,
    ) -> Result<(Id, Vec<u32>)> {
        let (access, alignment) = (access_of(intrinsic), intrinsic.get(index::Alignment).unwrap_or(0));
        let pointer = self.pointer(intrinsic.src(position), access)?;
        let layout = self.decls.word(intrinsic.get(index::Flag).unwrap_or(false).into());
        let mut place = vec![layout, self.get_uint(intrinsic.src(2))];
        place.extend(self.memory_operands(pointer, direction, access, alignment));
        Ok((pointer.id, place))
    }

    fn matrix_type(&self, deref: Value) -> Result<CooperativeMatrixType> {
        match self.shader.type_kind(self.body.shape(deref).pointee()) {
            TypeKind::CooperativeMatrix(matrix) => Ok(matrix),
            _ => Err(Error::invalid("a deref of a cooperative matrix is expected")),
        }
    }

    fn matrix(&mut self, deref: Value) -> Result<Id> {
        let pointer = self.pointer(deref, Access::empty())?;
        self.read(pointer, Access::empty(), 0)
    }

    fn set_matrix(&mut self, deref: Value, matrix: Id) -> Result<()> {
        let pointer = self.pointer(deref, Access::empty())?;
        self.write(pointer, matrix, Access::empty(), 0)
    }

    /// A pointer to one of the elements that this invocation holds, and their type.
    fn matrix_element(&mut self, deref: Value, index: Value) -> Result<(Id, BaseType)> {
        let (base, matrix) = (self.matrix_type(deref)?.base(), self.pointer(deref, Access::empty())?);
        let (ty, index) =
            (self.decls.pointer_type(matrix.mode, Type::scalar(base), 0)?, self.get_uint(index));
        Ok((self.op(Op::AccessChain, ty, &[matrix.id, index]), base))
    }
}
