//! The rules of the list: its links, the nesting of its markers, and where jumps and phis stand.

use super::Verdict;
use crate::{Body, Effects, Instr, InstrKind, Jump, Marker, Shader};

/// Checks that the live records form one list, and gives each one's position in it.
pub(super) fn check_links(body: &Body) -> Verdict<Vec<u32>> {
    let mut positions = vec![0; body.bound()];
    let live = body.records.iter().filter(|record| record.is_live()).count() as u32;
    let mut at = Instr::START;
    for position in 1..live {
        let next = Instr(body.record(at).next);
        let is_linked = body.contains(next) && body.prev(next) == at && next != Instr::START;
        ensure!(is_linked && positions[next.index()] == 0, "the links of the instruction list are broken");
        (positions[next.index()], at) = (position, next);
    }
    ensure!(live == 0 || at == Instr::END, "the instruction list does not end with its end marker");
    Ok(positions)
}

/// Where a walk of the list is.
#[derive(Default)]
struct Walk {
    /// The markers that must still come, the next one last, each with the marker that opened its construct.
    awaited: Vec<(Instr, Instr)>,
    /// For each open loop, whether the walk is in its continue list.
    loops: Vec<bool>,
    takes_phis: bool,
    has_jumped: bool,
    must_halt: bool,
}

pub(super) fn check_nesting(shader: &Shader, body: &Body) -> Verdict {
    let mut walk = Walk::default();
    for instr in body.instrs() {
        walk.step(shader, body, instr).map_err(|error| error.at(instr))?;
    }
    walk.end_block()?;
    match walk.awaited.last() {
        Some(&(_, opening)) => Err(fault!("the construct is never closed").at(opening)),
        None => Ok(()),
    }
}

impl Walk {
    fn step(&mut self, shader: &Shader, body: &Body, instr: Instr) -> Verdict {
        let kind = body.kind(instr);
        if let InstrKind::Marker(marker) = kind {
            self.end_block()?;
            return self.marker(body, instr, marker);
        }
        ensure!(!self.has_jumped, "the instruction follows a jump in its block");
        match kind {
            InstrKind::Phi(_) => {
                ensure!(self.takes_phis, "a phi must come first in a block where edges meet");
                return Ok(());
            }
            InstrKind::Jump(jump) => self.jump(jump)?,
            InstrKind::Intrinsic(intrinsic) => {
                let info = shader.intrinsic_info(intrinsic.op());
                self.must_halt |= info.is_some_and(|info| info.effects.contains(Effects::NO_RETURN));
            }
            _ => {}
        }
        self.takes_phis = false;
        Ok(())
    }

    fn end_block(&mut self) -> Verdict {
        ensure!(!self.must_halt, "a block with an intrinsic that does not return must end in a halt");
        self.has_jumped = false;
        Ok(())
    }

    fn jump(&mut self, jump: Jump) -> Verdict {
        match jump {
            Jump::Break | Jump::Continue => {
                let in_continue_list = *self.loops.last().ok_or_else(|| fault!("the jump is in no loop"))?;
                ensure!(jump == Jump::Break || !in_continue_list, "a continue list cannot continue");
            }
            Jump::Halt => self.must_halt = false,
            Jump::Return => {}
        }
        self.has_jumped = true;
        Ok(())
    }

    fn marker(&mut self, body: &Body, instr: Instr, marker: Marker) -> Verdict {
        self.takes_phis = !matches!(marker, Marker::If | Marker::Else);
        match (marker, body.operands(instr).1) {
            (Marker::If | Marker::Loop, &[middle, end]) => {
                self.awaited.push((Instr(end), instr));
                self.awaited.extend((Instr(middle) != Instr::START).then_some((Instr(middle), instr)));
            }
            (_, links) => {
                let found = links.first().map(|&opening| (instr, Instr(opening)));
                ensure!(found.is_some() && self.awaited.pop() == found, "the markers do not nest");
            }
        }
        match (marker, self.loops.last_mut()) {
            (Marker::Loop, _) => self.loops.push(false),
            (Marker::Continuing, Some(in_continue_list)) => *in_continue_list = true,
            (Marker::EndLoop, _) => self.loops.truncate(self.loops.len().saturating_sub(1)),
            _ => {}
        }
        Ok(())
    }
}
