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
    /// The bits of each scalar that is known here.
    known: Vec<Option<u64>>,
    /// Those scalars, oldest first, and how many there were at the start of each open list.
    trail: Vec<Value>,
    lists: Vec<usize>,
}

pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    if !b.has_any(|instr| instr.is_marker(Marker::If)) {
        return false;
    }
    let mut facts = Facts { known: vec![None; b.bound()], ..Facts::default() };
    let (mut instr, mut progress) = (b.next(Instr::START), false);
    while instr != Instr::END {
        let (this, is_known) = (b.at(instr), |source: Value| facts.get(source).is_some());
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
        instr = next;
    }
    progress
}

impl Facts {
    fn get(&self, value: Value) -> Option<u64> {
        *self.known.get(value.index())?
    }

    fn cross(&mut self, body: &Body, instr: Instr, marker: Marker) {
        if !matches!(marker, Marker::If | Marker::Loop) {
            for value in self.trail.drain(self.lists.pop().unwrap_or(0)..) {
                self.known[value.index()] = None;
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
        let is_variable = !matches!(body.at(value).class(), Class::Const | Class::Undef);
        if !is_variable || body.shape(value).components() != 1 || self.get(value).is_some() {
            return;
        }
        self.known[value.index()] = Some(bits);
        self.trail.push(value);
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
