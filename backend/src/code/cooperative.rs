//! Cooperative matrices. The IR keeps them in variables, so each operation loads its operands and stores its
//! result.

use nir::{
    Access, BaseType, CooperativeMatrixType, Intrinsic, IntrinsicOp as I, Mode, Type, TypeKind, Value, index,
};
use spirv::{Capability, Decoration, Op};

use super::alu_table::{self, Selection};
use super::intrinsics::Case::{self, Compute, Effect};
use super::memory::{Direction, access_of};
use super::{Emitter, Typed};
use crate::module::Id;
use crate::{Error, Result};

pub(super) fn select(op: I) -> Option<Case> {
    Some(match op {
        I::CMAT_LENGTH => Compute(|e, it| e.matrix_length(it)),
        I::CMAT_COORDINATES => Compute(|e, it| e.coordinates(it)),
        I::CMAT_REDUCE => Effect(|e, it| e.reduce_matrix(it)),
        I::CMAT_EXTRACT => Compute(|e, it| e.extract_element(it)),
        I::CMAT_INSERT => Effect(|e, it| e.insert_element(it)),
        I::CMAT_LOAD => Effect(|e, it| e.load_matrix(it)),
        I::CMAT_STORE => Effect(|e, it| e.store_matrix(it)),
        I::CMAT_CONVERT => Effect(|e, it| e.convert_matrix(it)),
        I::CMAT_CONSTRUCT => Effect(|e, it| e.compute_matrix(it, Op::CompositeConstruct)),
        I::CMAT_BITCAST => Effect(|e, it| e.compute_matrix(it, Op::Bitcast)),
        I::CMAT_SCALAR_OP => Effect(|e, it| e.compute_matrix(it, Op::MatrixTimesScalar)),
        I::CMAT_TRANSPOSE => Effect(|e, it| e.compute_matrix(it, Op::CooperativeMatrixTransposeNV)),
        I::CMAT_MULADD => Effect(|e, it| e.compute_matrix(it, Op::CooperativeMatrixMulAddKHR)),
        I::CMAT_UNARY_OP | I::CMAT_BINARY_OP => Effect(|e, it| e.element_wise(it)),
        _ => return None,
    })
}

impl Emitter<'_, '_> {
    fn matrix_length(&mut self, query: Intrinsic<'_>) -> Result<Typed> {
        let ty = self.decls.memory_type(Mode::Function, query.get(index::Type).unwrap_or(Type::VOID))?;
        Ok(self.compute(Op::CooperativeMatrixLengthKHR, BaseType::Uint32, 1, &[ty]))
    }

    fn extract_element(&mut self, extract: Intrinsic<'_>) -> Result<Typed> {
        let (element, base) = self.matrix_element(extract.src(0), extract.src(1))?;
        Ok(self.compute(Op::Load, base, 1, &[element]))
    }

    fn insert_element(&mut self, insert: Intrinsic<'_>) -> Result<()> {
        let matrix = self.matrix(insert.src(2))?;
        self.set_matrix(insert.src(0), matrix)?;
        let (element, base) = self.matrix_element(insert.src(0), insert.src(3))?;
        let value = self.get(insert.src(1), base);
        self.effect(Op::Store, &[element, value]);
        Ok(())
    }

    fn load_matrix(&mut self, load: Intrinsic<'_>) -> Result<()> {
        let (_, ty) = self.matrix_target(load)?;
        let (pointer, layout) = self.matrix_in_memory(load, 1, Direction::Read)?;
        let matrix = self.op(Op::CooperativeMatrixLoadKHR, ty, &[&[pointer], &layout[..]].concat());
        self.set_matrix(load.src(0), matrix)
    }

    fn store_matrix(&mut self, store: Intrinsic<'_>) -> Result<()> {
        let (pointer, layout) = self.matrix_in_memory(store, 0, Direction::Write)?;
        let matrix = self.matrix(store.src(1))?;
        self.code.push(Op::CooperativeMatrixStoreKHR, &[pointer, matrix], &layout);
        Ok(())
    }

    /// SPIR-V's ordinary arithmetic instructions also take matrices.
    fn element_wise(&mut self, intrinsic: Intrinsic<'_>) -> Result<()> {
        match intrinsic.get(index::AluOp).and_then(alu_table::selection) {
            Some(Selection::Core(op)) => self.compute_matrix(intrinsic, op),
            _ => Err(self.unsupported(intrinsic)),
        }
    }

    /// Applies `op` to the sources after the first, and stores the result in the first.
    fn compute_matrix(&mut self, intrinsic: Intrinsic<'_>, op: Op) -> Result<()> {
        let (target, ty) = self.matrix_target(intrinsic)?;
        let mut operands = Vec::new();
        for source in intrinsic.srcs().skip(1) {
            let is_matrix = self.body.shape(source).is_pointer();
            operands.push(if is_matrix { self.matrix(source)? } else { self.get(source, target.base()) });
        }
        if let Some(flags) = intrinsic.get(index::MulAdd) {
            operands.push(flags.bits());
        }
        if op == Op::CooperativeMatrixTransposeNV {
            self.require(Capability::CooperativeMatrixConversionsNV);
        }
        let result = self.op(op, ty, &operands);
        self.decorate_intrinsic(result, intrinsic, target.base());
        self.set_matrix(intrinsic.src(0), result)
    }

    fn convert_matrix(&mut self, convert: Intrinsic<'_>) -> Result<()> {
        let (target, ty) = self.matrix_target(convert)?;
        let matrix = self.matrix(convert.src(1))?;
        let source = self.matrix_type(convert.src(1))?;
        let from = convert.get(index::SourceType).unwrap_or(source.base());
        let to = convert.get(index::DestType).unwrap_or(target.base());
        if source.usage() != target.usage() {
            self.require(Capability::CooperativeMatrixConversionsNV);
        }
        let op = match (from.is_float(), to.is_float()) {
            _ if source == target => return self.set_matrix(convert.src(0), matrix),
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
        let result = self.op(op, ty, &[matrix]);
        self.decorate_intrinsic(result, convert, if from.is_float() { from } else { to });
        if convert.get(index::Flag) == Some(true) {
            self.decorate(result, Decoration::SaturatedToLargestFloat8NormalConversionEXT);
        }
        self.set_matrix(convert.src(0), result)
    }

    /// The type of the matrix that an intrinsic writes, in the IR and in the output.
    pub(super) fn matrix_target(&mut self, intrinsic: Intrinsic<'_>) -> Result<(CooperativeMatrixType, Id)> {
        let (target, pointee) =
            (self.matrix_type(intrinsic.src(0))?, self.body.shape(intrinsic.src(0)).pointee());
        Ok((target, self.decls.memory_type(Mode::Function, pointee)?))
    }

    /// The pointer of a load or a store, and the operands that give the matrix's layout and the memory access.
    fn matrix_in_memory(
        &mut self,
        intrinsic: Intrinsic<'_>,
        position: usize,
        direction: Direction,
    ) -> Result<(Id, Vec<u32>)> {
        let (access, alignment) = (access_of(intrinsic), intrinsic.get(index::Alignment).unwrap_or(0));
        let pointer = self.pointer(intrinsic.src(position), access)?;
        let layout = self.decls.word(intrinsic.get(index::Flag).unwrap_or(false).into());
        let mut operands = vec![layout, self.get_uint(intrinsic.src(2))];
        operands.extend(self.memory_operands(pointer, direction, access, alignment));
        Ok((pointer.id, operands))
    }

    pub(super) fn matrix_type(&self, deref: Value) -> Result<CooperativeMatrixType> {
        match self.shader.type_kind(self.body.shape(deref).pointee()) {
            TypeKind::CooperativeMatrix(matrix) => Ok(matrix),
            _ => Err(Error::invalid("a deref of a cooperative matrix is expected")),
        }
    }

    pub(super) fn matrix(&mut self, deref: Value) -> Result<Id> {
        let pointer = self.pointer(deref, Access::empty())?;
        self.read(pointer, Access::empty(), 0)
    }

    pub(super) fn set_matrix(&mut self, deref: Value, matrix: Id) -> Result<()> {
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
