//! The fast paths of the walk. They take the instructions whose [operands' features](Features) show that no step but
//! value numbering can change them, which is nearly all. [`Walk::visit`] would do the same to those.

use super::Walk;
use crate::code::{Class, DerefAccess};
use crate::passes::optimize::algebraic::Features;
use crate::passes::optimize::fold;
use crate::{AluOp, Builder, DerefKind, Instr, Value};

/// What an ALU instruction's operands show if copy propagation may change it.
const NEED_PROPAGATION: Features = Features::UNKNOWN.union(Features::COPY);

impl Walk<'_> {
    /// Does what [`visit`](Self::visit) does, with a fast path for arithmetic that only needs value numbering.
    #[inline(always)]
    pub(super) fn pass_alu<const N: usize>(
        &mut self,
        b: &mut Builder<'_>,
        instr: Instr,
        op: AluOp,
        sources: [Value; N],
    ) -> Option<Instr> {
        let (mut sources, mut operands) = (sources, self.offers.of(sources));
        if operands.all.intersects(NEED_PROPAGATION) {
            sources = b.body.update_short_sources(instr);
            operands = self.offers.of(sources);
            if operands.all.intersects(NEED_PROPAGATION) {
                return self.visit(b, instr);
            }
        }
        if sources[0] == sources[N - 1] && op.is_copy() {
            return self.visit(b, instr);
        }
        if operands.all.intersects(self.triggers[usize::from(op.0)] | Features::VECTOR_CONSTANT)
            || !operands.all.contains(Features::VARIES)
            || N == 3 && op == AluOp::BCSEL
        {
            // The braces make a copy for the call, so that the usual path keeps the features in registers.
            return self.visit_alu(b, instr, op, &{ operands });
        }
        if !self.subexpressions.merge_dominated(b, instr, sources.into_iter().fold(sources[0], Value::max)) {
            self.offers.keep_alu(instr, op, operands.all);
        }
        None
    }

    /// The fast path for the commonest of the other instructions, which only change if they read an undef. Returns
    /// whether it took the instruction.
    #[inline(always)]
    pub(super) fn pass_other(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        let this = b.at(instr);
        let has_merged = match (this.class(), this.deref_access()) {
            (Class::Deref, _) => return self.pass_deref(b, instr),
            (Class::Alu, _) => return this.vec4().is_some_and(|sources| self.pass_vec4(b, instr, sources)),
            (Class::Const, _) => self.subexpressions.merge_constant(b, instr),
            (_, Some(DerefAccess::Load { pointer, access })) if access.is_empty() => {
                let Some([pointer]) = self.defined(b, instr, [pointer]) else { return false };
                self.subexpressions.merge_load(b, instr, pointer)
            }
            (_, Some(DerefAccess::Store { pointer, value, .. })) => {
                let Some(_) = self.defined(b, instr, [pointer, value]) else { return false };
                self.subexpressions.pass_effect(b.at(instr));
                return true;
            }
            _ => return false,
        };
        if !has_merged {
            self.offers.keep(instr, b.at(instr));
        }
        true
    }

    /// Scalarization leaves one for each operation on four components.
    #[inline(never)]
    fn pass_vec4(&mut self, b: &mut Builder<'_>, instr: Instr, [x, y, z, w]: [Value; 4]) -> bool {
        let parts = self.offers.of([x, y, z]).all | self.offers.get(w);
        if parts.intersects(NEED_PROPAGATION) || !parts.contains(Features::VARIES) || x == w {
            return false;
        }
        if !self.subexpressions.merge_dominated(b, instr, x.max(y).max(z.max(w))) {
            self.offers.keep_alu(instr, AluOp::VEC4, parts);
        }
        true
    }

    #[inline(always)]
    fn pass_deref(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        let has_merged = match b.at(instr).deref_kind() {
            Some(DerefKind::Var(variable)) => self.subexpressions.merge_variable(b, instr, variable),
            Some(DerefKind::Struct(parent, _)) => {
                let Some([parent]) = self.defined(b, instr, [parent]) else { return false };
                self.subexpressions.merge_dominated(b, instr, parent)
            }
            Some(DerefKind::Array(parent, index)) => {
                let Some([parent, index]) = self.defined(b, instr, [parent, index]) else { return false };
                if !self.offers.get(index).contains(Features::CONSTANT)
                    && fold::is_local_of_one_element(b, parent)
                {
                    return false;
                }
                self.subexpressions.merge_dominated(b, instr, parent.max(index))
            }
            _ => return false,
        };
        if !has_merged {
            self.offers.keep_deref(instr);
        }
        true
    }

    /// Brings an instruction's sources up to date, and gives them unless one may be undefined.
    #[inline(always)]
    fn defined<const N: usize>(
        &self,
        b: &mut Builder<'_>,
        instr: Instr,
        sources: [Value; N],
    ) -> Option<[Value; N]> {
        let are_defined =
            |sources| !self.offers.of(sources).all.intersects(Features::UNKNOWN | Features::UNDEFINED);
        if are_defined(sources) {
            return Some(sources);
        }
        Some(b.body.update_short_sources(instr)).filter(|&sources| are_defined(sources))
    }
}
