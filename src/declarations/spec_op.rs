//! `OpSpecConstantOp`, which is folded as soon as it is read. Arithmetic uses the IR's own constant folder.

use nir::{AluOp, Literal, Shape};
use spirv::Op;

use super::Reader;
use super::spec_rounding::Typed;
use crate::error::Result;
use crate::expand::convert::narrowing_op;
use crate::expand::single_op::{Form, SingleOp, single_op};
use crate::module::{Kind, Part, Tree, Type, TypeRef};
use crate::words::{Inst, split};

/// The ALU op of an opcode, and whether it takes the operands in the other order.
fn alu_op(opcode: u32) -> Option<(AluOp, bool)> {
    let opcode = u16::try_from(opcode).ok()?;
    if let Some(SingleOp { op, form, .. }) = single_op(opcode) {
        return Some((op, form == Form::CompareSwapped));
    }
    let op = match_opcode! { opcode;
        SConvert => AluOp::I2I,
        UConvert => AluOp::U2U,
        FConvert => AluOp::F2F,
        QuantizeToF16 => AluOp::FQUANTIZE2F16,
        ConvertFToS => AluOp::F2I,
        ConvertFToU => AluOp::F2U,
        ConvertSToF => AluOp::I2F,
        ConvertUToF => AluOp::U2F,
        _ => return None,
    };
    Some((op, false))
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn spec_constant_op(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result, opcode], operands) = inst.split()?;
        let ty = self.module.ty(result_type)?;
        if self.module.is_kernel()
            && let Some(address) = self.fold_address(ty, result, opcode, operands)?
        {
            return self.module.define_constant(ty, result, address);
        }
        let tree = match_number! { Op as u32, opcode;
            CompositeExtract => self.fold_extract(ty, operands)?,
            CompositeInsert => self.fold_insert(ty, operands)?,
            VectorShuffle => self.fold_shuffle(ty, operands)?,
            Select => self.fold_select(ty, operands)?,
            Bitcast => self.fold_bitcast(ty, operands)?,
            FConvert => self.fold_float_conversion(ty, result, operands)?,
            _ => self.fold_alu(ty, result, opcode, operands)?,
        };
        self.module.define_constant(ty, result, tree)
    }

    #[inline]
    fn literal(&self, id: u32) -> Result<Literal> {
        self.module.constant(id).ok_or_else(|| self.module.ids.is_not(id, "a constant scalar or vector"))
    }

    /// The shape of the literal that holds a constant of this type. One element stands for a whole cooperative matrix.
    fn literal_shape(&self, ty: TypeRef) -> Shape {
        match self.module.types[ty].kind {
            Type::CooperativeMatrix(matrix) => Shape::scalar(matrix.base().bit_size()),
            _ => self.module.types[ty].shape,
        }
    }

    fn literal_of(&self, tree: Tree, ty: TypeRef) -> Option<Literal> {
        let is_matrix = matches!(self.module.types[ty].kind, Type::CooperativeMatrix(_));
        self.module.trees.literal(
            if is_matrix { self.module.trees.part(tree, 1, 0) } else { tree },
            self.literal_shape(ty),
        )
    }

    /// Reads an operand of arithmetic, with its denormals flushed if the entry point asks for that.
    fn typed(&self, id: u32) -> Result<Typed> {
        let entry = self.module.ids.get(id);
        let literal = self.literal_of(entry.tree(), entry.ty).filter(|_| entry.kind == Kind::Constant);
        let typed =
            self.module.types.base(entry.ty).zip(literal).map(|(base, literal)| Typed { base, literal });
        let typed = typed.ok_or_else(|| self.module.ids.is_not(id, "a constant scalar or vector"))?;
        Ok(Typed { literal: self.flushed(typed), ..typed })
    }

    /// Stores a folded result, which must have the shape of its type. `None` means that folding failed.
    #[inline]
    fn folded(&mut self, ty: TypeRef, literal: Option<Literal>) -> Result<Tree> {
        let shape = self.literal_shape(ty);
        let Some(literal) = literal.filter(|literal| literal.shape() == shape && shape.is_bits()) else {
            bail!(Invalid, "the operands do not fit the operation and its result type")
        };
        let tree = self.module.trees.add_literal(literal.components());
        Ok(if shape == self.module.types[ty].shape { tree } else { self.module.trees.add_splat(tree) })
    }

    /// Stores the result of arithmetic. `nearest` is the folder's result, which is corrected for the rounding mode.
    fn computed(
        &mut self,
        ty: TypeRef,
        result: u32,
        op: AluOp,
        operands: &[Literal],
        nearest: Option<Literal>,
    ) -> Result<Tree> {
        let components = self.literal_shape(ty).components();
        let nearest =
            nearest.filter(|_| operands.iter().all(|operand| operand.shape().components() == components));
        let nearest = self.module.types.base(ty).zip(nearest).map(|(base, literal)| Typed { base, literal });
        let rounded = nearest.map(|nearest| self.rounded(result, op, operands, nearest)).transpose()?;
        self.folded(ty, rounded)
    }

    fn fold_alu(&mut self, ty: TypeRef, result: u32, opcode: u32, operands: &[u32]) -> Result<Tree> {
        let Some((op, swapped)) = alu_op(opcode) else {
            match Op::from_u32(opcode) {
                Some(op) => bail!(Unsupported, "Op{op:?} is not supported in a specialization constant"),
                None => bail!(Unsupported, "opcode {opcode} is unknown"),
            }
        };
        let operands: &[Literal] = match *operands {
            [a] => &[self.typed(a)?.literal],
            [a, b] if swapped => &[self.typed(b)?.literal, self.typed(a)?.literal],
            [a, b] => &[self.typed(a)?.literal, self.typed(b)?.literal],
            _ => &[],
        };
        self.computed(ty, result, op, operands, op.fold(self.literal_shape(ty), operands))
    }

    /// Converts by way of a double, which holds every other float exactly.
    fn fold_float_conversion(&mut self, ty: TypeRef, result: u32, operands: &[u32]) -> Result<Tree> {
        let ([source], _) = split(operands)?;
        let (wide, saturate) =
            ([self.typed(source)?.widened()], self.module.rounding_and_saturation(result)?.1);
        let narrow =
            self.module.types.base(ty).and_then(|base| narrowing_op(base, saturate)).unwrap_or(AluOp::F2F);
        self.computed(ty, result, AluOp::F2F, &wide, narrow.fold(self.literal_shape(ty), &wide))
    }

    fn fold_bitcast(&mut self, ty: TypeRef, operands: &[u32]) -> Result<Tree> {
        let ([source], _) = split(operands)?;
        let (source, shape) = (self.literal(source)?, self.module.types[ty].shape);
        let bytes_of = |shape: Shape| usize::from(shape.bit_size() / 8);
        let bytes: Vec<u8> = source
            .components()
            .flat_map(|bits| bits.to_le_bytes().into_iter().take(bytes_of(source.shape())))
            .collect();
        let fits = !bytes.is_empty() && bytes.len() == bytes_of(shape) * usize::from(shape.components());
        let join = |chunk: &[u8]| chunk.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        self.folded(ty, fits.then(|| Literal::new(shape, bytes.chunks(bytes_of(shape)).map(join))))
    }

    fn fold_select(&mut self, ty: TypeRef, operands: &[u32]) -> Result<Tree> {
        let ([condition, then, otherwise], _) = split(operands)?;
        if self.module.ids.get(condition).shape == Shape::BOOL {
            return self.module.constant_tree(
                if self.module.constant_bits(condition)? != 0 { then } else { otherwise },
                ty,
            );
        }
        let sources = [self.literal(condition)?, self.literal(then)?, self.literal(otherwise)?];
        self.folded(ty, AluOp::BCSEL.fold(sources[1].shape(), &sources))
    }

    fn fold_shuffle(&mut self, ty: TypeRef, operands: &[u32]) -> Result<Tree> {
        let ([first, second], picks) = split(operands)?;
        let (first, second) = (self.literal(first)?, self.literal(second)?);
        let pick = |&at: &u32| first.components().chain(second.components()).nth(at as usize).unwrap_or(0);
        let shape = u8::try_from(picks.len()).map(|count| first.shape().with_components(count));
        self.folded(ty, shape.ok().map(|shape| Literal::new(shape, picks.iter().map(pick))))
    }

    fn fold_extract(&mut self, ty: TypeRef, operands: &[u32]) -> Result<Tree> {
        let ([composite], indices) = split(operands)?;
        let whole = self.module.constant_tree(composite, self.module.type_of(composite))?;
        let Part { tree: part, ty: part_type, component } =
            self.module.find_part(whole, self.module.type_of(composite), indices)?;
        let Some(component) = component else {
            ensure!(
                self.module.same_structure(part_type, ty)?,
                Invalid,
                "the result type is not the type of that part"
            );
            return Ok(part);
        };
        // All elements of a constant cooperative matrix are equal.
        let pick = |vector: Literal| {
            let component = component.min(u32::from(vector.shape().components()) - 1);
            vector.swizzled(nir::Swizzle::splat(component as u8), 1)
        };
        self.folded(ty, self.literal_of(part, part_type).map(pick))
    }

    fn fold_insert(&mut self, ty: TypeRef, operands: &[u32]) -> Result<Tree> {
        let ([object, composite], indices) = split(operands)?;
        let whole = self.module.constant_tree(composite, ty)?;
        let old = self.module.find_part(whole, ty, indices)?;
        let new = match old.component {
            None => self.module.constant_tree(object, old.ty)?,
            Some(component) => self.fold_insert_component(old, component, object)?,
        };
        self.module.replace_part(whole, ty, indices, new)
    }

    fn fold_insert_component(&mut self, old: Part, component: u32, object: u32) -> Result<Tree> {
        let info = self.module.types[old.ty];
        let is_matrix = matches!(info.kind, Type::CooperativeMatrix(_));
        ensure!(!is_matrix, Unsupported, "a constant cooperative matrix cannot have unequal elements");
        let (vector, bits) =
            (self.module.trees.literal(old.tree, info.shape), self.module.constant_bits(object)?);
        let replaced = |(at, old)| if at == component { bits } else { old };
        let new =
            vector.map(|vector| Literal::new(vector.shape(), (0..).zip(vector.components()).map(replaced)));
        self.folded(old.ty, new)
    }
}
