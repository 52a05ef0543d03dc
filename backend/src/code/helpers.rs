//! The cooperative operations that SPIR-V can only express by handing a function to the driver.
//!
//! A reduction takes one that combines two elements. An element's coordinates, and the address of a storage buffer, are
//! only ever *passed to* such a function. Its result must be an element of the matrix, so it returns a few bits of the
//! number, a *digit*, and the caller puts the number together again.

use nir::{
    AluClass, AluFlags, BaseType, CooperativeMatrixType, Intrinsic, Mode, Type, TypeKind, Value, index,
};
use spirv::{Capability, CooperativeMatrixReduce as Reduce, Op, StorageClass, TensorAddressingOperands};

use super::alu_table::{self, Selection};
use super::{Emitter, Typed};
use crate::declare::uint;
use crate::module::{Id, Section};
use crate::{Error, Result};

const WORD: BaseType = BaseType::Uint32;

/// The bits of a digit: an integer that an element of this type holds exactly.
fn digit_bits(element: BaseType) -> u32 {
    match element.bit_size() {
        8 if element.is_float() => 2,
        8 | 16 => 7,
        _ => 22,
    }
}

fn scalar(id: Id, base: BaseType) -> Typed {
    Typed { id, base, components: 1 }
}

impl Emitter<'_, '_> {
    /// Writes a function of one block with these parameter types. `body` gives its result, which has the type `base`.
    fn helper(
        &mut self,
        base: BaseType,
        parameters: &[Id],
        body: impl FnOnce(&mut Self, &[Id]) -> Typed,
    ) -> Id {
        let result = self.decls.vector_type(base, 1);
        let ty = self.decls.module.ty(Op::TypeFunction, &[&[result], parameters].concat());
        let outer = std::mem::take(&mut self.code);
        let function = self.op(Op::Function, result, &[0, ty]);
        let arguments = Vec::from_iter(parameters.iter().map(|&ty| self.op(Op::FunctionParameter, ty, &[])));
        let label = self.decls.module.new_id();
        self.effect(Op::Label, &[label]);
        let returned = body(self, &arguments);
        self.effect(Op::ReturnValue, &[returned.id]);
        self.effect(Op::FunctionEnd, &[]);
        let written: Section = std::mem::replace(&mut self.code, outer);
        self.decls.module.helpers.append(&written);
        function
    }

    /// Applies an op to an unsigned integer and a constant.
    fn with_constant(&mut self, op: Op, operand: Typed, constant: u64) -> Typed {
        let constant = self.decls.scalar(operand.base, constant);
        self.compute(op, operand.base, 1, &[operand.id, constant])
    }

    /// The digit of an unsigned integer that starts at the bit `shift`, as an element.
    fn digit(&mut self, number: Typed, shift: u32, element: BaseType) -> Typed {
        let shifted = self.with_constant(Op::ShiftRightLogical, number, shift.into());
        let low = self.convert(shifted, WORD);
        let digit = self.with_constant(Op::BitwiseAnd, low, (1 << digit_bits(element)) - 1);
        if !element.is_float() {
            return self.convert(digit, element);
        }
        let float = self.compute(Op::ConvertUToF, BaseType::Float32, 1, &[digit.id]);
        if element == float.base { float } else { self.compute(Op::FConvert, element, 1, &[float.id]) }
    }

    /// Puts an integer of this type and this many bits together from the digits that `digit_at` gives for each shift.
    fn join_digits(
        &mut self,
        (base, bits): (BaseType, u32),
        element: BaseType,
        mut digit_at: impl FnMut(&mut Self, u32) -> Typed,
    ) -> Typed {
        let mut number = scalar(self.decls.scalar(base, 0), base);
        for shift in (0..bits).step_by(digit_bits(element) as usize) {
            let mut digit = digit_at(self, shift);
            if element.is_float() {
                if element != BaseType::Float32 {
                    digit = self.compute(Op::FConvert, BaseType::Float32, 1, &[digit.id]);
                }
                digit = self.compute(Op::ConvertFToU, WORD, 1, &[digit.id]);
            }
            let wide = self.convert(digit, base);
            let placed = self.with_constant(Op::ShiftLeftLogical, wide, shift.into());
            number = self.compute(Op::BitwiseOr, base, 1, &[number.id, placed.id]);
        }
        number
    }

    /// The id of a matrix type, and of a matrix of zeros of it.
    fn zeros(&mut self, ty: Type, matrix: CooperativeMatrixType) -> Result<[Id; 2]> {
        let (ty, zero) = (self.decls.memory_type(Mode::Function, ty)?, self.decls.scalar(matrix.base(), 0));
        Ok([ty, self.decls.module.constant(Op::ConstantComposite, ty, &[zero])])
    }

    pub(super) fn coordinates(&mut self, query: Intrinsic<'_>) -> Result<Typed> {
        let ir = query.get(index::Type).unwrap_or(Type::VOID);
        let TypeKind::CooperativeMatrix(matrix) = self.shader.type_kind(ir) else {
            return Err(self.unsupported(query));
        };
        self.require(Capability::CooperativeMatrixPerElementOperationsNV);
        let ([ty, zeros], element, columns) =
            (self.zeros(ir, matrix)?, matrix.base(), u64::from(matrix.columns().max(1)));
        let [word, element_type] = [WORD, element].map(|base| self.decls.vector_type(base, 1));
        let [to_matrix, to_element] =
            [ty, element_type].map(|ty| self.decls.pointer_to(Mode::Function, Some(ty), 0));
        // Only a variable can be indexed at run time.
        let (local, to_element, index) =
            (self.decls.module.new_id(), to_element?, self.get_uint(query.src(0)));
        self.locals.push(Op::Variable, &[to_matrix?, local, StorageClass::Function as u32], &[]);
        let bits =
            u32::BITS - matrix.rows().saturating_mul(matrix.columns()).saturating_sub(1).leading_zeros();
        let position = self.join_digits((WORD, bits), element, |e, shift| {
            let function = e.helper(element, &[word, word, element_type], |e, arguments| {
                let before = e.with_constant(Op::IMul, scalar(arguments[0], WORD), columns);
                let position = e.compute(Op::IAdd, WORD, 1, &[before.id, arguments[1]]);
                e.digit(position, shift, element)
            });
            let digits = e.op(Op::CooperativeMatrixPerElementOpNV, ty, &[zeros, function]);
            e.effect(Op::Store, &[local, digits]);
            let place = e.op(Op::AccessChain, to_element, &[local, index]);
            e.compute(Op::Load, element, 1, &[place])
        });
        let both = [Op::UDiv, Op::UMod].map(|op| self.with_constant(op, position, columns).id);
        Ok(self.join(WORD, &both))
    }

    /// The device address of an element of a storage buffer, from loads that "decode" it. All invocations of the matrix's
    /// scope must ask together, as they do for the load that the address is for.
    pub(super) fn address_in_buffer(&mut self, deref: Value) -> Result<Typed> {
        let as_matrix = |ty| match self.shader.type_kind(ty) {
            TypeKind::CooperativeMatrix(matrix) => Some((ty, matrix)),
            _ => None,
        };
        let found = self
            .shader
            .variables()
            .find_map(|(_, variable)| as_matrix(self.shader.without_arrays(variable.ty())));
        let (ir, matrix) = found.ok_or_else(|| Error::unsupported("the address of a storage buffer"))?;
        use Capability::{
            CooperativeMatrixBlockLoadsNV, CooperativeMatrixTensorAddressingNV, TensorAddressingNV,
        };
        for capability in
            [TensorAddressingNV, CooperativeMatrixTensorAddressingNV, CooperativeMatrixBlockLoadsNV]
        {
            self.require(capability);
        }
        let ([ty, zeros], element) = (self.zeros(ir, matrix)?, matrix.base());
        let (pointer, [zero, one]) = (self.typed_pointer(deref)?, [0, 1].map(|it| self.decls.word(it)));
        // A tensor of one element, which each element of the matrix then stands for.
        let layout_type = self.decls.module.ty(Op::TypeTensorLayoutNV, &[one, zero]);
        let empty = self.op(Op::CreateTensorLayoutNV, layout_type, &[]);
        let layout = self.op(Op::TensorLayoutSetDimensionNV, layout_type, &[empty, one]);
        let word = self.decls.vector_type(WORD, 1);
        let (block, coordinates) = (
            self.decls.pointer_to(Mode::Global, Some(word), 0)?,
            self.decls.module.ty(Op::TypeArray, &[word, one]),
        );
        Ok(self.join_digits((BaseType::Uint64, u64::BITS), element, |e, shift| {
            let function = e.helper(element, &[block, coordinates, coordinates], |e, arguments| {
                let address = e.compute(Op::ConvertPtrToU, BaseType::Uint64, 1, &arguments[..1]);
                e.digit(address, shift, element)
            });
            let operands =
                [pointer, zeros, layout, 0, TensorAddressingOperands::DECODE_FUNC.bits(), function];
            let digits = e.op(Op::CooperativeMatrixLoadTensorNV, ty, &operands);
            e.compute(Op::CompositeExtract, element, 1, &[digits, 0])
        }))
    }

    pub(super) fn reduce_matrix(&mut self, reduce: Intrinsic<'_>) -> Result<()> {
        let ((_, ty), matrix) = (self.matrix_target(reduce)?, self.matrix_type(reduce.src(1))?);
        let mut mask = Reduce::empty();
        mask.set(Reduce::ROW, reduce.get(index::Columns) == Some(matrix.columns()));
        mask.set(Reduce::COLUMN, reduce.get(index::Rows) == Some(matrix.rows()));
        if [reduce.get(index::Rows), reduce.get(index::Columns)] == [Some(2); 2]
            && !mask.contains(Reduce::ROW | Reduce::COLUMN)
        {
            mask = Reduce::_2X2;
        }
        self.require(Capability::CooperativeMatrixReductionsNV);
        let (function, operand) =
            (self.combining_function(reduce, matrix.base())?, self.matrix(reduce.src(1))?);
        let result = self.op(Op::CooperativeMatrixReduceNV, ty, &[operand, mask.bits(), function]);
        self.set_matrix(reduce.src(0), result)
    }

    fn combining_function(&mut self, reduce: Intrinsic<'_>, element: BaseType) -> Result<Id> {
        let op = reduce.get(index::AluOp).ok_or_else(|| self.unsupported(reduce))?;
        let (opcode, extended) = match alu_table::selection(op) {
            Some(Selection::Core(opcode) | Selection::Logical(opcode, _)) => (opcode, None),
            Some(Selection::MinMax(_, op)) if reduce.flags().contains(AluFlags::PRESERVE_NAN) => {
                (Op::ExtInst, Some(op))
            }
            Some(Selection::MinMax(op, _) | Selection::Extended(op)) => (Op::ExtInst, Some(op)),
            _ => return Err(self.unsupported(reduce)),
        };
        let takes_bits = element.is_float() && op.result().class() != AluClass::Float;
        let (base, ty) =
            (if takes_bits { uint(element.bit_size()) } else { element }, self.decls.vector_type(element, 1));
        Ok(self.helper(element, &[ty, ty], |e, arguments| {
            let cast = Vec::from_iter(arguments.iter().map(|&id| e.cast(scalar(id, element), base).id));
            let operands = extended.map_or(cast.clone(), |op| e.glsl(op, &cast));
            let combined = e.compute(opcode, base, 1, &operands);
            e.decorate_intrinsic(combined.id, reduce, base);
            e.cast(combined, element)
        }))
    }
}
