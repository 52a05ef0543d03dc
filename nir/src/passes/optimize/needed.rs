//! Keeping only the instructions, ifs and loops that a side effect depends on.

use crate::code::record::Class;
use crate::passes::ssa::dead_code::has_effect;
use crate::{Builder, Instr, Jump, Marker};

/// What an instruction needs besides its sources. [`Instr::START`] stands for nothing.
#[derive(Clone, Copy)]
struct Needs {
    /// The opening marker of the construct that it lies in, that it is a marker of, or whose edges it chooses by.
    construct: Instr,
    /// A loop starts a chain of the jumps that leave or repeat it.
    next_jump: Instr,
}

/// The body must have no unreachable code. A loop that nothing breaks from counts as a side effect.
pub(super) fn remove_the_rest(b: &mut Builder<'_>) -> bool {
    let mut needs = vec![Needs { construct: Instr::START, next_jump: Instr::START }; b.bound()];
    let mut pending = find_needs(b, &mut needs);
    let mut is_needed = vec![false; b.bound()];
    is_needed[Instr::START.index()] = true;
    pending.retain(|root| !std::mem::replace(&mut is_needed[root.index()], true));
    while let Some(instr) = pending.pop() {
        let mut need = |other: u32| {
            if !std::mem::replace(&mut is_needed[other as usize], true) {
                pending.push(Instr(other));
            }
        };
        let record = b.record(instr);
        record.for_each_source(&b.pool, &mut need);
        need(needs[instr.index()].construct.0);
        if matches!(record.class, Class::Marker | Class::Jump) {
            need(needs[instr.index()].next_jump.0);
            b.operands(instr).1.iter().for_each(|&marker| need(marker));
        }
    }
    let mut progress = false;
    for instr in (Instr::END.0 + 1..b.bound() as u32).map(Instr) {
        if !is_needed[instr.index()] && b.contains(instr) {
            b.remove(instr);
            progress = true;
        }
    }
    // Later walks are faster for it.
    if is_needed.iter().filter(|&&is_needed| is_needed).count() < b.bound() / 2 {
        b.compact();
    }
    progress
}

/// Fills in `needs`, and gives the side effects.
fn find_needs(b: &Builder<'_>, needs: &mut [Needs]) -> Vec<Instr> {
    let (mut roots, mut loops) = (Vec::new(), Vec::new());
    let (mut construct, mut last_opening) = (Instr::START, Instr::START);
    for instr in b.instrs() {
        let record = b.record(instr);
        needs[instr.index()].construct = construct;
        if matches!(record.class, Class::Alu | Class::Const | Class::Deref) {
            continue;
        }
        match (record.class, b.as_marker(instr), b.as_jump(instr), loops.last_mut()) {
            (Class::Phi, ..) => needs[instr.index()].construct = last_opening,
            (_, Some(marker @ (Marker::If | Marker::Loop)), ..) => {
                (construct, last_opening) = (instr, instr);
                loops.extend((marker == Marker::Loop).then_some((instr, false)));
            }
            (_, Some(marker), ..) => {
                last_opening = construct;
                if marker == Marker::EndLoop && loops.pop().is_some_and(|(_, breaks)| !breaks) {
                    roots.push(construct);
                }
                if matches!(marker, Marker::EndIf | Marker::EndLoop) {
                    construct = needs[construct.index()].construct;
                }
            }
            (_, _, Some(jump @ (Jump::Break | Jump::Continue)), Some((start, breaks))) => {
                *breaks |= jump == Jump::Break;
                needs[instr.index()].next_jump =
                    std::mem::replace(&mut needs[start.index()].next_jump, instr);
            }
            _ if has_effect(b.shader, b, instr) => roots.push(instr),
            _ => {}
        }
    }
    roots
}
