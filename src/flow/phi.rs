//! `OpPhi`, as a local that each predecessor stores and the block loads.
//!
//! The IR's edges are not the module's once switches and deep exits are rewritten, and a local needs no edges.

use nir::{Access, Cursor, Mode, Variable};

use super::outline::Block;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind, Pointer};
use crate::words::split;

#[derive(Clone, Copy, Debug)]
pub(super) struct Phi {
    offset: u32,
    deref: nir::Value,
}

impl Translator<'_> {
    #[inline(never)]
    pub(crate) fn phi(&mut self, operands: &[u32]) -> Result {
        let ([result_type, result], incoming) = split(operands)?;
        let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
        self.make_storable(ty);
        let (local, stored) = (self.types[ty].local, self.types[ty].ir);
        ensure!(local != nir::Type::VOID, result_type => "is not the type of a value");
        let variable = self.b.shader_mut().add_variable(Variable::new(Mode::Function, local));
        let deref = self.b.at_start(|b| b.deref_var(variable));
        self.flow.phis.push(Phi { offset: self.at as u32, deref });
        if shape.components() != 0 {
            let value = self.b.load_deref(shape, deref, Access::empty(), 0);
            return self.define_unchecked(result, ty, shape, value).map(drop);
        }
        if local != stored && !self.is_kernel() {
            self.warn("a phi chooses between textures, samplers or other handles");
        }
        let local = Pointer { deref, access: Access::empty() };
        if self.is_large(ty) {
            return self.defer_load(ty, result, local);
        }
        let tree = self.load_tree(local, 0, ty)?;
        self.define_tree(ty, result, tree)?;
        // Only the values that come from earlier blocks are known yet. The others are usually made from this one.
        let kept = Access::NON_UNIFORM | Access::COHERENT | Access::VOLATILE;
        let access: Access = incoming.iter().step_by(2).map(|&id| self.ids.get(id).access).collect();
        self.add_access(result, access & kept)
    }

    /// Stores each phi's values at the ends of those predecessors that were reached.
    #[inline(always)]
    pub(super) fn store_phi_values(&mut self) -> Result {
        if self.flow.phis.is_empty() { Ok(()) } else { self.store_each_phi_value() }
    }

    fn store_each_phi_value(&mut self) -> Result {
        // Reading these operands here finds them hidden, but what counts is whether each predecessor saw them.
        let mut needs_repair = self.flow.visibility.needs_repair;
        for index in 0..self.flow.phis.len() {
            let Phi { offset, deref } = self.flow.phis[index];
            let ([result_type, _], incoming) = self.go_to(offset as usize)?.split()?;
            let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
            for &[value, label] in incoming.as_chunks().0 {
                let Block { last: Some(last), region, .. } = self.flow.blocks[self.block(label)? as usize]
                else {
                    continue;
                };
                self.b.set_cursor(Cursor::After(last));
                if shape.components() != 0 {
                    let stored = self.value_shaped(value, shape)?;
                    self.b.store_deref(deref, stored, Access::empty(), 0);
                    self.note_crossing(value)?;
                } else {
                    // The stores of the block's other phis may yet go before this one.
                    self.stabilize(value);
                    self.store_as(Pointer { deref, access: Access::empty() }, 0, value, ty)?;
                }
                let entry = self.ids.get(value);
                needs_repair |=
                    entry.kind != Kind::Constant && !self.flow.visibility.saw(entry.region(), region);
            }
        }
        self.flow.phis.clear();
        self.flow.visibility.needs_repair = needs_repair;
        Ok(())
    }
}
