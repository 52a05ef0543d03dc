//! Constants and initializers.

use nir::{BaseType, Constant, ConstantKind, Literal, Mode, Type, TypeKind};
use spirv::Op;

use super::Declarations;
use crate::module::{Id, MAX_WORDS};
use crate::{Error, Result};

impl Declarations<'_> {
    /// An unsigned 32-bit constant.
    pub(crate) fn word(&mut self, value: u32) -> Id {
        self.scalar(BaseType::Uint32, value.into())
    }

    /// The constant of a type with these bits.
    pub(crate) fn scalar(&mut self, base: BaseType, bits: u64) -> Id {
        self.require_values(base);
        let ty = self.vector_type(base, 1);
        let spare = 64 - base.bit_size();
        // A word's spare bits repeat the sign of a signed type, and are otherwise clear.
        let bits =
            if base.is_signed() { ((bits << spare) as i64 >> spare) as u64 } else { bits << spare >> spare };
        match base.bit_size() {
            1 => self.module.constant(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, &[]),
            64 if self.is_pair(base) => {
                let halves = [self.word(bits as u32), self.word((bits >> 32) as u32)];
                self.module.constant(Op::ConstantComposite, ty, &halves)
            }
            64 => self.module.constant(Op::Constant, ty, &[bits as u32, (bits >> 32) as u32]),
            _ => self.module.constant(Op::Constant, ty, &[bits as u32]),
        }
    }

    /// The scalar or vector constant of a type with these bits.
    pub(crate) fn literal(&mut self, base: BaseType, literal: &Literal) -> Id {
        let parts: Vec<Id> = literal.components().map(|bits| self.scalar(base, bits)).collect();
        if let [scalar] = parts[..] {
            return scalar;
        }
        let ty = self.vector_type(base, literal.shape().components());
        self.module.constant(Op::ConstantComposite, ty, &parts)
    }

    /// Declares a variable's initializer, after its parts. They may be shared and thousands deep, so the stack is
    /// explicit.
    pub(super) fn initializer(&mut self, constant: Constant, mode: Mode, ty: Type) -> Result<Id> {
        self.require_arithmetic_within(ty);
        let layout = self.layout_of(mode);
        let mut stack = vec![(constant, ty)];
        let mut id = 0;
        while let Some(&(constant, ty)) = stack.last() {
            let key = (constant, self.ty(ty, layout)?);
            if let Some(&known) = self.constants.get(&key) {
                id = known;
                stack.pop();
                continue;
            }
            let (depth, mut parts) = (stack.len(), Vec::new());
            for (part, part_type) in self.constant_parts(constant, ty)? {
                let key = (part, self.ty(part_type, layout)?);
                match self.constants.get(&key) {
                    Some(&id) => parts.push(id),
                    None => stack.push((part, part_type)),
                }
            }
            // If a part was missing, this constant is visited again after it.
            if stack.len() == depth {
                let id = self.declare_constant(constant, ty, key.1, &parts)?;
                self.constants.insert(key, id);
                self.module.check_size(0)?;
            }
        }
        Ok(id)
    }

    /// The parts that a constant stores. A splat has one, whatever length its type claims.
    fn constant_parts(&self, constant: Constant, ty: Type) -> Result<Vec<(Constant, Type)>> {
        let count = match self.shader.constant_kind(constant) {
            ConstantKind::Aggregate(count) => count,
            ConstantKind::Splat(_) => 1,
            _ => 0,
        };
        let part = |index| self.shader.constant_part(constant, index).zip(self.shader.part_type(ty, index));
        (0..count).map(part).collect::<Option<_>>().ok_or_else(misfit)
    }

    fn declare_constant(&mut self, constant: Constant, ty: Type, type_id: Id, parts: &[Id]) -> Result<Id> {
        Ok(match (self.shader.constant_kind(constant), self.shader.type_kind(ty)) {
            (ConstantKind::Null, _) => self.module.constant(Op::ConstantNull, type_id, &[]),
            (ConstantKind::Literal(literal), TypeKind::Scalar(base)) => self.literal(base, &literal),
            (ConstantKind::Literal(literal), TypeKind::Vector(vector)) => {
                self.literal(vector.base(), &literal)
            }
            (ConstantKind::Aggregate(_), _) => self.module.constant(Op::ConstantComposite, type_id, parts),
            // A cooperative matrix has no length, and takes its one value once.
            (ConstantKind::Splat(_), kind) => match kind.length().unwrap_or(1) as usize {
                count @ ..=MAX_WORDS => {
                    self.module.constant(Op::ConstantComposite, type_id, &parts.repeat(count))
                }
                _ => return Err(Error::limit("parts in a constant", MAX_WORDS)),
            },
            (ConstantKind::Address(variable, _), TypeKind::Pointer(Mode::Ssbo | Mode::Shared, _))
                if self
                    .shader
                    .variable(variable)
                    .initializer()
                    .is_none_or(|first| first == Constant::NULL) =>
            {
                self.variable(variable)?
            }
            (ConstantKind::Address(..), _) => return Err(Error::unsupported("an address as an initializer")),
            _ => return Err(misfit()),
        })
    }
}

fn misfit() -> Error {
    Error::invalid("an initializer does not fit its type")
}
