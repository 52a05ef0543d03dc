//! `OpSpecConstantOp`, which is folded as it is read, by the IR's own op table.

use nir::{AluOp, Literal, Shape};
use spirv::Op;

use crate::fault::Result;
use crate::instructions::alu::{Form, single_op};
use crate::translator::Translator;
use crate::values::{Tree, TypeRef};
use crate::words::{Inst, split};

/// The ALU op of an opcode, and whether it takes the operands in the other order.
fn alu_op(opcode: u32) -> Option<(AluOp, bool)> {
    let opcode = u16::try_from(opcode).ok()?;
    if let Some((op, _, form)) = single_op(opcode) {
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

/// The ops that widen a float that is not IEEE 754's to 32 bits, and narrow it again.
fn minifloat_ops(base: Option<nir::BaseType>) -> Option<[AluOp; 2]> {
    match base? {
        nir::BaseType::BFloat16 => Some([AluOp::BF2F, AluOp::F2BF]),
        nir::BaseType::FloatE4M3 => Some([AluOp::E4M3FN2F, AluOp::F2E4M3FN]),
        nir::BaseType::FloatE5M2 => Some([AluOp::E5M22F, AluOp::F2E5M2]),
        _ => None,
    }
}

impl<'a> Translator<'a> {
    pub(super) fn spec_constant_op(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result, opcode], operands) = inst.split()?;
        let ty = self.ty(result_type)?;
        if self.is_kernel()
            && let Some(address) = self.fold_address(ty, result, opcode, operands)?
        {
            return self.define_constant(ty, result, address);
        }
        let tree = match_number! { Op as u32, opcode;
            CompositeExtract => self.fold_extract(ty, operands)?,
            CompositeInsert => self.fold_insert(ty, operands)?,
            VectorShuffle => self.fold_shuffle(ty, operands)?,
            Select => self.fold_select(ty, operands)?,
            Bitcast => self.fold_bitcast(ty, operands)?,
            FConvert => self.fold_float_conversion(ty, operands)?,
            _ => self.fold_alu(ty, opcode, operands)?,
        };
        self.define_constant(ty, result, tree)
    }

    #[inline]
    fn literal(&self, id: u32) -> Result<Literal> {
        self.constant(id).ok_or_else(|| self.ids.is_not(id, "a constant scalar or vector"))
    }

    /// Stores a result, which must have its type's shape.
    #[inline]
    fn folded(&mut self, ty: TypeRef, literal: Option<Literal>) -> Result<Tree> {
        match &literal {
            Some(literal) if literal.shape() == self.types[ty].shape && literal.shape().is_bits() => {
                Ok(self.trees.add_literal(literal.components()))
            }
            _ => bail!(Invalid, "the operands do not fit the operation and its result type"),
        }
    }

    fn fold_alu(&mut self, ty: TypeRef, opcode: u32, operands: &[u32]) -> Result<Tree> {
        let Some((op, swapped)) = alu_op(opcode) else {
            match Op::from_u32(opcode) {
                Some(op) => bail!(Unsupported, "Op{op:?} is not supported in a specialization constant"),
                None => bail!(Unsupported, "opcode {opcode} is unknown"),
            }
        };
        let shape = self.types[ty].shape;
        let folded = match *operands {
            [a] => op.fold(shape, &[self.literal(a)?]),
            [a, b] if swapped => op.fold(shape, &[self.literal(b)?, self.literal(a)?]),
            [a, b] => op.fold(shape, &[self.literal(a)?, self.literal(b)?]),
            _ => None,
        };
        let fit = operands.iter().all(|&id| self.ids.get(id).shape.components() == shape.components());
        self.folded(ty, folded.filter(|_| fit))
    }

    fn fold_float_conversion(&mut self, ty: TypeRef, operands: &[u32]) -> Result<Tree> {
        let ([source], _) = split(operands)?;
        let shape = self.types[ty].shape;
        let [widen, _] = minifloat_ops(self.types.base(self.type_of(source))).unwrap_or([AluOp::F2F; 2]);
        let [_, narrow] = minifloat_ops(self.types.base(ty)).unwrap_or([AluOp::F2F; 2]);
        let wide = widen.fold(shape.with_bit_size(64), &[self.literal(source)?]);
        self.folded(ty, wide.and_then(|wide| narrow.fold(shape, &[wide])))
    }

    fn fold_bitcast(&mut self, ty: TypeRef, operands: &[u32]) -> Result<Tree> {
        let ([source], _) = split(operands)?;
        let (source, shape) = (self.literal(source)?, self.types[ty].shape);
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
        if self.ids.get(condition).shape == Shape::BOOL {
            return self
                .constant_tree(if self.constant_bits(condition)? != 0 { then } else { otherwise }, ty);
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
        let whole = self.constant_tree(composite, self.type_of(composite))?;
        let (part, part_type, component) = self.walk(whole, self.type_of(composite), indices, |_| {})?;
        let Some(component) = component else {
            ensure!(
                self.same_structure(part_type, ty)?,
                Invalid,
                "the result type is not the type of that part"
            );
            return Ok(part);
        };
        let vector = self.trees.literal(part, self.types[part_type].shape);
        self.folded(ty, vector.map(|vector| vector.swizzled(nir::Swizzle::splat(component as u8), 1)))
    }

    fn fold_insert(&mut self, ty: TypeRef, operands: &[u32]) -> Result<Tree> {
        let ([object, composite], indices) = split(operands)?;
        let whole = self.constant_tree(composite, ty)?;
        self.replace_part(whole, ty, indices, |t, old, part_type, component| {
            let Some(component) = component else { return t.constant_tree(object, part_type) };
            let (vector, bits) = (t.trees.literal(old, t.types[part_type].shape), t.constant_bits(object)?);
            let replaced = |(at, old)| if at == component { bits } else { old };
            t.folded(
                part_type,
                vector
                    .map(|vector| Literal::new(vector.shape(), (0..).zip(vector.components()).map(replaced))),
            )
        })
    }
}
