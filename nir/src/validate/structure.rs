//! The rules of the list: its links, the nesting of its markers, and where jumps and phis stand.

use super::Check;
use crate::code::MarkerLinks;
use crate::{Body, Effects, Instr, Jump, Marker, Shader};

/// Checks that the live instructions form one list, and gives each one's position in it.
pub(super) fn check_links(body: &Body) -> Check<Vec<u32>> {
    let mut positions = vec![0; body.bound()];
    let live = body.unordered().filter(|instr| instr.is_live()).count() as u32;
    let mut at = Instr::START;
    for position in 1..live {
        let next = body.at(at).next();
        let is_linked = body.contains(next) && body.prev(next) == at && next != Instr::START;
        ensure!(is_linked && positions[next.index()] == 0, "the links of the instruction list are broken");
        (positions[next.index()], at) = (position, next);
    }
    ensure!(live == 0 || at == Instr::END, "the instruction list does not end with its end marker");
    Ok(positions)
}

/// What is open at a position in the list.
#[derive(Default)]
struct Nesting {
    /// The markers that must still come, the next one last, each with the marker that opened its construct.
    awaited: Vec<(Instr, Instr)>,
    /// For each open loop, whether the walk is in its continue list.
    loops: Vec<bool>,
    has_constructs: bool,
    takes_phis: bool,
    has_jumped: bool,
    must_halt: bool,
}

/// Checks the nesting, and tells whether there is any if or loop.
pub(super) fn check_nesting(shader: &Shader, body: &Body) -> Check<bool> {
    let mut nesting = Nesting::default();
    for instr in body.instrs() {
        nesting.step(shader, body, instr).map_err(|error| error.at(instr))?;
    }
    nesting.end_block()?;
    match nesting.awaited.last() {
        Some(&(_, opening)) => Err(invalid!("the construct is never closed").at(opening)),
        None => Ok(nesting.has_constructs),
    }
}

impl Nesting {
    fn step(&mut self, shader: &Shader, body: &Body, instr: Instr) -> Check {
        if let Some(marker) = body.as_marker(instr) {
            self.end_block()?;
            return self.marker(body, instr, marker);
        }
        ensure!(!self.has_jumped, "the instruction follows a jump in its block");
        if body.as_phi(instr).is_some() {
            ensure!(self.takes_phis, "a phi must come first in a block where edges meet");
            return Ok(());
        } else if let Some(jump) = body.as_jump(instr) {
            self.jump(jump)?;
        } else if let Some(intrinsic) = body.as_intrinsic(instr) {
            let info = shader.intrinsic_info(intrinsic.op());
            self.must_halt |= info.is_some_and(|info| info.effects.contains(Effects::NO_RETURN));
        }
        self.takes_phis = false;
        Ok(())
    }

    fn end_block(&mut self) -> Check {
        ensure!(!self.must_halt, "a block with an intrinsic that does not return must end in a halt");
        self.has_jumped = false;
        Ok(())
    }

    fn jump(&mut self, jump: Jump) -> Check {
        match jump {
            Jump::Break | Jump::Continue => {
                let in_continue_list =
                    *self.loops.last().ok_or_else(|| invalid!("the jump is in no loop"))?;
                ensure!(jump == Jump::Break || !in_continue_list, "a continue list cannot continue");
            }
            Jump::Halt => self.must_halt = false,
            Jump::Return => {}
        }
        self.has_jumped = true;
        Ok(())
    }

    fn marker(&mut self, body: &Body, instr: Instr, marker: Marker) -> Check {
        (self.has_constructs, self.takes_phis) = (true, !matches!(marker, Marker::If | Marker::Else));
        match body.at(instr).marker_links() {
            Some(MarkerLinks::Opening { middle, end }) => {
                self.awaited.push((end, instr));
                if let Some(middle) = middle {
                    self.awaited.push((middle, instr));
                }
            }
            Some(MarkerLinks::Later { opening }) if self.awaited.last() == Some(&(instr, opening)) => {
                self.awaited.pop();
            }
            _ => return Err(invalid!("the markers do not nest")),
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
