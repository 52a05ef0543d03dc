//! Loop-invariant code motion, like `nir_opt_licm`.
//!
//! An instruction that stands directly in a loop moves in front of the outermost loop that defines none of its sources.
//! It never leaves an if, because that would run it more often. What cannot be speculated, such as a division or a load
//! from a buffer, moves only if the first trip surely reaches it. One forward walk does it all.

use super::cse::{can_move, can_speculate_load};
use crate::code::Class;
use crate::passes::ssa::dead_code::has_side_effect;
use crate::{AluFamily, Builder, Cursor, Instr, Marker, Value};

/// A loop that the walk is in. A *depth* is a number of loops around a place.
#[derive(Clone, Copy)]
struct OpenLoop {
    start: Instr,
    /// The ifs around the walk's position inside it.
    ifs: u32,
    /// The least depth that an instruction reaches from directly in it without leaving an if.
    reach: usize,
    /// The least depth from which control surely comes to the walk's position.
    sure_reach: usize,
}

pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    if !b.has_any(|instr| instr.is_marker(Marker::Loop)) {
        return false;
    }
    let (mut depths, mut loops) = (vec![0_u32; b.bound()], Vec::<OpenLoop>::new());
    let (mut next, mut progress) = (b.next_flow(Instr::START), false);
    while next != Instr::END {
        let (instr, this) = (next, b.at(next));
        if has_side_effect(this) {
            pass_effect(b, &mut loops, instr);
        }
        next = if loops.is_empty() { b.next_flow(instr) } else { this.next() };
        // Constants are built again where they are needed, so they stay, and hold nothing back.
        if let Some(here) = loops.last().filter(|_| !b.at(instr).is_const_or_undef()) {
            depths[instr.index()] = loops.len() as u32;
            progress |= here.ifs == 0 && hoist(b, &loops, &mut depths, instr);
        }
    }
    progress
}

/// Moves an instruction that stands directly in the innermost loop as far out as it can go.
fn hoist(b: &mut Builder<'_>, loops: &[OpenLoop], depths: &mut [u32], instr: Instr) -> bool {
    let mut needed = 0;
    b.at(instr).for_each_source(|source| {
        needed = depths.get(source.index()).map_or(needed, |&it| needed.max(it as usize))
    });
    let Some(here) = loops.last().filter(|_| needed < loops.len() && can_move(b, instr)) else {
        return false;
    };
    let depth = needed.max(if can_speculate(b, instr) { here.reach } else { here.sure_reach });
    let Some(outermost) = loops.get(depth) else { return false };
    // The copies of constants get the instruction's location.
    b.set_cursor(Cursor::Before(instr));
    b.move_cursor(Cursor::Before(outermost.start));
    b.map_sources(instr, |b, source| match b.at(source).is_const_or_undef() {
        true => Value(b.duplicate(source.instr()).0),
        false => source,
    });
    b.move_here(instr, instr);
    if depth < here.sure_reach {
        b.body.drop_promises(instr);
    }
    depths[instr.index()] = depth as u32;
    true
}

/// Follows a marker, a jump or another side effect. Control may not get past it.
fn pass_effect(b: &Builder<'_>, loops: &mut Vec<OpenLoop>, instr: Instr) {
    let (depth, outer) = (loops.len(), loops.last().copied());
    if let Some(here) = loops.last_mut() {
        here.sure_reach = depth;
    }
    match (b.as_marker(instr), loops.last_mut()) {
        (Some(Marker::Loop), _) => {
            let [reach, sure_reach] = match outer {
                // Nothing can be put between a jump and the loop that follows it.
                _ if b.edge_before(instr) != instr => [depth + 1; 2],
                Some(outer) if outer.ifs == 0 => [outer.reach, outer.sure_reach],
                _ => [depth; 2],
            };
            loops.push(OpenLoop { start: instr, ifs: 0, reach, sure_reach });
        }
        (Some(Marker::EndLoop), _) => drop(loops.pop()),
        (Some(Marker::If), Some(here)) => here.ifs += 1,
        (Some(Marker::EndIf), Some(here)) => here.ifs -= 1,
        _ => {}
    }
}

fn can_speculate(b: &Builder<'_>, instr: Instr) -> bool {
    match b.at(instr).alu_op() {
        Some(op) => op.family() != AluFamily::IntDivision,
        None => b.at(instr).class() == Class::Deref || can_speculate_load(b, instr),
    }
}
