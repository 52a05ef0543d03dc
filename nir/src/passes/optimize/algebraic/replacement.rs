//! The right side of a rule that has matched: its bit sizes, whether the target has it, and building it.

use super::rules::{MAX_BINDINGS, Pattern};
use crate::passes::target::arithmetic::{Arithmetic, Form};
use crate::{Alu, AluOp, AluProperties, AluSrc, AluType, Body, Builder, Shape, Swizzle, Value};

/// The operands that a pattern's letters stand for.
#[derive(Clone, Copy)]
pub(super) struct Bindings {
    /// A bit for each letter that is bound. Restoring it takes back the later ones.
    pub(super) slots: u8,
    operands: [AluSrc; MAX_BINDINGS],
}

impl Default for Bindings {
    fn default() -> Self {
        Self { slots: 0, operands: [AluSrc::component(Value(0), 0); MAX_BINDINGS] }
    }
}

impl Bindings {
    pub(super) fn get(&self, slot: usize) -> Option<AluSrc> {
        (self.slots >> slot & 1 != 0).then_some(self.operands[slot])
    }

    /// Binds a letter, unless it stands for another operand already.
    pub(super) fn bind(&mut self, slot: usize, operand: AluSrc) -> bool {
        if let Some(known) = self.get(slot) {
            return known == operand;
        }
        (self.slots, self.operands[slot]) = (self.slots | 1 << slot, operand);
        true
    }
}

/// Recursion goes only as deep as the rule.
pub(super) struct Replacement<'a> {
    pub(super) bound: &'a Bindings,
    /// That of the instruction which it replaces.
    pub(super) shape: Shape,
    /// See [`Rule::has_one_size`](super::rules::Rule::has_one_size).
    pub(super) has_one_size: bool,
}

fn size_of(ty: AluType, shared: u8) -> u8 {
    if ty.bit_size == 0 { shared } else { ty.bit_size }
}

impl Replacement<'_> {
    /// Whether it is well formed, and the target has its ops. If the instruction that it replaces has yet to be made
    /// legal, their sizes and widths do not matter.
    pub(super) fn is_allowed(
        &self,
        body: &Body,
        target: &Arithmetic,
        old: Alu<'_>,
        pattern: &Pattern,
    ) -> bool {
        if target.has_everything() {
            return self.has_one_size || self.can_give(body, pattern, self.shape.bit_size(), None);
        } else if self.has_one_size && !matches!(pattern, Pattern::Op { .. }) {
            return true;
        }
        let is_legal = target.admits(Form::of(body, old));
        let has = |form: Form| if is_legal { target.admits(form) } else { target.has(form.op) };
        self.can_give(body, pattern, self.shape.bit_size(), Some(&has))
    }

    /// Whether a pattern can give this bit size, and each instruction that it needs passes a test.
    fn can_give(
        &self,
        body: &Body,
        pattern: &Pattern,
        bit_size: u8,
        test: Option<&dyn Fn(Form) -> bool>,
    ) -> bool {
        let Pattern::Op { op, ref operands, .. } = *pattern else {
            return pattern.constant_bits(bit_size).is_some()
                || self.bit_size(body, pattern) == Some(bit_size);
        };
        let shared = self.operand_size(body, op, operands).unwrap_or(bit_size);
        let operand_fits = |(ty, operand): (AluType, &Pattern)| {
            ty.class.admits(size_of(ty, shared)) && self.can_give(body, operand, size_of(ty, shared), test)
        };
        op.result().class.admits(bit_size)
            && self.bit_size(body, pattern).is_none_or(|own| own == bit_size)
            && test.is_none_or(|test| test(Form::new(op, shared, bit_size, self.shape.components())))
            && op.sources().zip(operands).all(operand_fits)
    }

    /// The bit size of a pattern, unless it takes that from its surroundings.
    fn bit_size(&self, body: &Body, pattern: &Pattern) -> Option<u8> {
        match *pattern {
            Pattern::Operand(slot, _) => Some(body.shape(self.bound.get(slot)?.value).bit_size()),
            Pattern::Op { op, .. } if op.result().bit_size != 0 => Some(op.result().bit_size),
            Pattern::Op { op, ref operands, .. } if !op.properties().contains(AluProperties::CONVERSION) => {
                self.operand_size(body, op, operands)
            }
            _ => None,
        }
    }

    /// The size that an op's unsized operands share, if one of them tells.
    fn operand_size(&self, body: &Body, op: AluOp, operands: &[Pattern]) -> Option<u8> {
        let mut unsized_operands = op.sources().zip(operands).filter(|(ty, _)| ty.bit_size == 0);
        unsized_operands.find_map(|(_, operand)| self.bit_size(body, operand))
    }

    /// Builds a pattern that [is allowed](Self::is_allowed).
    pub(super) fn build(&self, b: &mut Builder<'_>, pattern: &Pattern, bit_size: u8) -> AluSrc {
        match *pattern {
            Pattern::Operand(slot, _) => {
                self.bound.get(slot).expect("the parser has checked that it is bound")
            }
            Pattern::Int(_) | Pattern::Float(_) => {
                AluSrc::new(b.imm(pattern.constant_bits(bit_size).unwrap_or(0), bit_size), Swizzle::splat(0))
            }
            Pattern::Op { op, ref operands, .. } => {
                let shared = if self.has_one_size { None } else { self.operand_size(b, op, operands) }
                    .unwrap_or(bit_size);
                let mut srcs = [AluSrc::from(Value(0)); 4];
                for ((src, ty), operand) in srcs.iter_mut().zip(op.sources()).zip(operands) {
                    *src = self.build(b, operand, size_of(ty, shared));
                }
                b.alu_with(op, self.shape.with_bit_size(bit_size), &srcs[..operands.len()]).into()
            }
        }
    }
}
