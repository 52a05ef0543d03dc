//! Using what a condition says inside the code that it guards, like a part of `nir_opt_if`.
//!
//! ```text
//! if x == 3 && c {                 if x == 3 && c {
//!     y = c ? x : z         =>         y = true ? 3 : z
//! }                                }
//! if d { break }                   if d { break }
//! use d                            use false
//! ```
//!
//! One forward walk keeps the values that are known, and forgets those of each list at its end. Phis keep their sources,
//! because a constant would only make a phi of equal values unequal.

use crate::code::Class;
use crate::{AluOp, AluSrc, Body, Builder, Cursor, Instr, Marker, Value};

/// How many logical operations deep a condition is taken apart.
const MAX_DEPTH: u8 = 4;

#[derive(Default)]
struct Facts {
    /// For each scalar that is known here, its position in `trail`, counted from 1.
    known: Vec<u32>,
    /// Those scalars with their bits, oldest first, and how many there were at the start of each open list.
    trail: Vec<(Value, u64)>,
    lists: Vec<usize>,
}

pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    let mut facts = Facts { known: vec![0; b.bound()], ..Facts::default() };
    let (mut instr, mut progress) = (b.next_flow(Instr::START), false);
    while instr != Instr::END {
        let (this, is_known) =
            (b.at(instr), |source: Value| facts.known.get(source.index()).is_some_and(|&at| at != 0));
        let (class, next) = (this.class(), this.next());
        if !facts.trail.is_empty() && class != Class::Phi && this.any_source(is_known) {
            // A jump may precede a marker, and nothing can go between them.
            b.set_cursor(Cursor::BlockEnd(instr));
            b.map_sources(instr, |b, source| {
                facts.get(source).map_or(source, |bits| b.imm_splat(b.shape(source), bits))
            });
            progress = true;
        }
        if class == Class::Marker
            && let Some(marker) = b.as_marker(instr)
        {
            facts.cross(b, instr, marker);
        }
        instr = if facts.trail.is_empty() { b.next_flow(instr) } else { next };
    }
    progress
}

impl Facts {
    fn get(&self, value: Value) -> Option<u64> {
        Some(self.trail[self.known.get(value.index())?.checked_sub(1)? as usize].1)
    }

    fn cross(&mut self, body: &Body, instr: Instr, marker: Marker) {
        if !matches!(marker, Marker::If | Marker::Loop) {
            for (value, _) in self.trail.drain(self.lists.pop().unwrap_or(0)..) {
                self.known[value.index()] = 0;
            }
        }
        if !matches!(marker, Marker::EndIf | Marker::EndLoop) {
            self.lists.push(self.trail.len());
        }
        let Some(node) = body.as_if(instr) else { return };
        let goes_on = [node.else_marker, node.end].map(|end| body.edge_before(end) == end);
        let holds = match marker {
            Marker::EndIf if goes_on[0] == goes_on[1] => return,
            Marker::EndIf => goes_on[0],
            _ => marker == Marker::If,
        };
        self.assume(body, body.condition(node), holds.into(), MAX_DEPTH);
    }

    fn assume(&mut self, body: &Body, value: Value, bits: u64, depth: u8) {
        let is_variable = !body.at(value).is_const_or_undef();
        if !is_variable || body.shape(value).components() != 1 || self.get(value).is_some() {
            return;
        }
        self.trail.push((value, bits));
        self.known[value.index()] = self.trail.len() as u32;
        let Some(alu) = body.as_alu(value).filter(|alu| depth > 0 && alu.shape().bit_size() == 1) else {
            return;
        };
        let mut assume = |src: AluSrc, bits| self.assume(body, src.value, bits, depth - 1);
        match (alu.op(), bits) {
            (AluOp::INOT, _) => assume(alu.src(0), bits ^ 1),
            (AluOp::IAND, 1) | (AluOp::IOR, 0) => alu.srcs().for_each(|src| assume(src, bits)),
            (AluOp::IEQ, 1) | (AluOp::INE, 0) => {
                for at in 0..2 {
                    body.const_splat(alu.src(at), 1).inspect(|&bits| assume(alu.src(1 - at), bits));
                }
            }
            _ => {}
        }
    }
}
