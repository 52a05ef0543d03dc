//! Leaving SSA form.

use super::phis::after_phis;
use crate::{Builder, Cursor, Value};

/// Gives each phi a register, which is stored on each edge and loaded where the phi was.
///
/// The loads all come before any store of the next round, so phis that swap values need no temporary. No edge of
/// the control-flow tree is critical, so each store runs only on its own edge. Phis of derefs stay.
pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    b.for_each(|b, marker| {
        if b.as_marker(marker).is_none() {
            return false;
        }
        let phis: Vec<Value> = b.phis_after(marker).filter(|&phi| !b.shape(phi).is_pointer()).collect();
        let loads = after_phis(b, marker);
        let mut stores = Vec::new();
        for &phi in &phis {
            let shape = b.shape(phi);
            let register = b.at_start(|b| b.decl_reg(shape));
            let incoming = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming());
            stores.extend(incoming.map(|(edge, value)| (edge, register, value)));
            b.set_cursor(loads);
            let loaded = b.load_reg(shape, register);
            b.replace(phi, loaded);
        }
        for (edge, register, value) in stores {
            if !b.is_undef(value) {
                b.set_cursor(Cursor::Before(edge));
                b.store_reg(register, b.current(value));
            }
        }
        !phis.is_empty()
    })
}
