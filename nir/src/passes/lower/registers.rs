//! Out-of-SSA translation: replacing phis with registers, like `nir_convert_from_ssa`.
//!
//! A register is stored on a phi's edges and loaded where the phi was. The loads of a block come before its stores,
//! so phis that swap values need no temporary. No edge of the control-flow tree is critical, so each store runs only
//! on its own edge.
//!
//! A phi that only feeds another one shares its register, and needs neither a load nor a store on that edge. So a
//! value that leaves many nested ifs is loaded once:
//!
//! ```text
//! if a {                            if a {
//!     if b { } else { }                 if b { r = x } else { r = y }
//!     p = phi(x, y)          =>     } else { r = z }
//! } else { }                        q = r
//! q = phi(p, z)
//! ```
//!
//! The phis of one register form a tree. Sharing is safe if no other store to the register runs between the inner phi
//! and its edge. That holds if both lie directly in the same loop, and the part of the list from the inner phi's
//! first store to that edge holds no other edge of the outer phi.

use super::phis::after_phis;
use crate::{Body, Builder, Cursor, Instr, Marker, Value};

/// Replaces phis with registers. Phis of derefs stay.
pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    let joins: Vec<Instr> = b.instrs().filter(|&instr| has_phis(b, instr)).collect();
    if joins.is_empty() {
        return false;
    }
    // Only a loop's header reads phis that come later, so in this order each phi precedes the one that reads it.
    let (headers, others): (Vec<Instr>, Vec<Instr>) =
        joins.iter().partition(|&&marker| b.as_marker(marker) == Some(Marker::Loop));
    let phis: Vec<Value> =
        others.iter().chain(&headers).flat_map(|&marker| non_pointer_phis(b, marker)).collect();
    let mut facts = Facts::new(b);
    for &phi in &phis {
        facts.coalesce(b, phi);
    }
    let mut registers = vec![Value(0); b.bound()];
    for &phi in phis.iter().rev() {
        let shape = b.shape(phi);
        registers[phi.index()] = match facts.of(phi).shares_with {
            Some(reader) => registers[reader.index()],
            None => b.at_start(|b| b.decl_reg(shape)),
        };
    }
    for &phi in &phis {
        store_on_edges(b, &facts, phi, registers[phi.index()]);
    }
    for marker in joins {
        b.set_cursor(after_phis(b, marker));
        for phi in non_pointer_phis(b, marker).collect::<Vec<_>>() {
            let is_read = facts.of(phi).shares_with.is_none();
            let loaded = is_read.then(|| b.load_reg(b.shape(phi), registers[phi.index()]));
            b.replace_instr(phi.instr(), loaded);
        }
    }
    true
}

/// The phis after a marker that are not pointers.
fn non_pointer_phis(body: &Body, marker: Instr) -> impl Iterator<Item = Value> {
    body.phis_after(marker).filter(|&phi| !body.shape(phi).is_pointer())
}

fn has_phis(body: &Body, instr: Instr) -> bool {
    body.as_marker(instr).is_some() && non_pointer_phis(body, instr).next().is_some()
}

fn incoming(body: &Body, phi: Value) -> Vec<(Instr, Value)> {
    body.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()).collect()
}

fn store_on_edges(b: &mut Builder<'_>, facts: &Facts, phi: Value, register: Value) {
    for (edge, value) in incoming(b, phi) {
        // An edge that is never taken may name a value that comes after it.
        let is_defined = !b.is_undef(value) && facts.of(value).position < facts.of(edge).position;
        if is_defined && facts.of(value).shares_with.is_none() {
            b.set_cursor(Cursor::Before(edge));
            b.store_reg(register, value);
        }
    }
}

/// What is known of an instruction.
#[derive(Clone, Copy, Default)]
struct Fact {
    /// Its place in the list, from 1.
    position: u32,
    /// The position of the innermost loop around it, or 0. A marker lies in the block that it ends.
    enclosing_loop: u32,
    uses: u32,
    /// For a phi that is done, the position of the first store to its register. For all else 0.
    first_store: u32,
    /// For a phi that shares a register, the phi that reads it.
    shares_with: Option<Value>,
}

struct Facts(Vec<Fact>);

impl Facts {
    fn new(body: &Body) -> Self {
        let (mut facts, mut loops) = (vec![Fact::default(); body.bound()], Vec::new());
        for (position, instr) in (1..).zip(body.instrs()) {
            let fact = &mut facts[instr.index()];
            (fact.position, fact.enclosing_loop) = (position, loops.last().copied().unwrap_or(0));
            for source in body.sources(instr) {
                facts[source.index()].uses += 1;
            }
            match body.as_marker(instr) {
                Some(Marker::Loop) => loops.push(position),
                Some(Marker::EndLoop) => drop(loops.pop()),
                _ => {}
            }
        }
        Self(facts)
    }

    fn of(&self, instr: impl Into<Instr>) -> Fact {
        self.0[instr.into().index()]
    }

    /// Lets the phis that only `phi` reads share its register, where that is safe.
    fn coalesce(&mut self, body: &Body, phi: Value) {
        let mut incoming = incoming(body, phi);
        incoming.sort_unstable_by_key(|&(edge, _)| self.of(edge).position);
        let (mut first_store, mut previous_edge) = (u32::MAX, 0);
        for (edge, value) in incoming {
            let (edge, inner) = (self.of(edge), self.of(value));
            let shares = inner.uses == 1
                && inner.first_store > previous_edge
                && inner.position < edge.position
                && inner.enclosing_loop == edge.enclosing_loop;
            self.0[value.index()].shares_with = shares.then_some(phi);
            first_store = first_store.min(if shares { inner.first_store } else { edge.position });
            previous_edge = edge.position;
        }
        // A loop's header is stored after it is loaded, so it never shares with its reader.
        let fact = &mut self.0[phi.index()];
        fact.first_store = if previous_edge < fact.position { first_store } else { 0 };
    }
}
