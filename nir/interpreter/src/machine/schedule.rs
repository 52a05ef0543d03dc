//! Runs the subgroups of a workgroup in turn, and the instructions of one subgroup in order.

use nir::{Instr, InstrKind, Intrinsic, IntrinsicFamily, IntrinsicOp, Linkage, Marker, Scope, Value, index};

use super::program::FunctionPlan;
use super::subgroup::{Mask, lanes};
use super::{Lane, Machine, Purpose, Subgroup};
use crate::error::{Error, Result};
use crate::value::Vector;

/// A subgroup lets the others run after this many trips around loops, since it may be waiting for one of them.
const TRIPS_PER_TURN: u32 = 1024;
/// The registers of all invocations together. Each takes 16 bytes of the host's memory.
const MOST_REGISTERS: usize = 1 << 24;

impl<'a> Machine<'a> {
    pub(super) fn run_subgroups(&mut self, subgroups: &mut [Subgroup<'a>]) -> Result {
        let mut is_at_barrier = vec![false; subgroups.len()];
        while subgroups.iter().any(|subgroup| !subgroup.is_finished()) {
            let first = self.choose(subgroups.len() as u64) as usize;
            let mut has_run = false;
            for at in (first..subgroups.len()).chain(0..first) {
                if !subgroups[at].is_finished() && !is_at_barrier[at] {
                    is_at_barrier[at] = self.take_turn(&mut subgroups[at])?;
                    has_run = true;
                }
            }
            // All that have not finished are waiting, so the barrier opens.
            if !has_run {
                is_at_barrier.fill(false);
            }
        }
        Ok(())
    }

    /// Runs a subgroup for a while. Returns whether it stopped at a barrier.
    fn take_turn(&mut self, subgroup: &mut Subgroup<'a>) -> Result<bool> {
        let mut trips = 0;
        while !subgroup.is_finished() && trips < TRIPS_PER_TURN {
            let (function, instr) = (subgroup.function(), subgroup.advance());
            let kind =
                if instr == Instr::END { InstrKind::Marker(Marker::End) } else { function.body.kind(instr) };
            self.trace.reach(function.id, instr);
            let stepped = self.charge(subgroup.active().count_ones().max(1).into());
            let repeats = stepped.and_then(|()| self.step(subgroup, instr, kind));
            trips += u32::from(repeats.map_err(|error| error.at(function.id, instr))?);
            if matches!(kind, InstrKind::Intrinsic(intrinsic) if waits_for_workgroup(intrinsic)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Runs one instruction for the active invocations. Returns whether it went back to the start of a loop.
    fn step(&mut self, subgroup: &mut Subgroup<'a>, instr: Instr, kind: InstrKind<'a>) -> Result<bool> {
        let body = subgroup.function().body;
        match kind {
            InstrKind::Marker(marker) => match body.as_if(instr).filter(|_| marker == Marker::If) {
                Some(node) => {
                    let taken = self.branch(subgroup, instr, body.condition(node))?;
                    subgroup.enter_if(node, taken);
                }
                None => return Ok(subgroup.pass_marker(instr, marker)),
            },
            InstrKind::Jump(jump) => subgroup.jump(instr, jump),
            InstrKind::Call(call) => {
                self.enter(subgroup, self.program.function(call.callee()), &Vec::from_iter(call.args()))?;
            }
            InstrKind::Intrinsic(discard)
                if matches!(discard.op(), IntrinsicOp::TERMINATE_IF | IntrinsicOp::DEMOTE_IF) =>
            {
                self.discard_if(subgroup, instr, discard)?;
            }
            _ => self.run_lanes(subgroup, instr, kind)?,
        }
        Ok(false)
    }

    pub(super) fn enter(
        &mut self,
        subgroup: &mut Subgroup<'a>,
        callee: &'a FunctionPlan<'a>,
        arguments: &[Value],
    ) -> Result {
        let function = self.shader.function(callee.id);
        if function.linkage() == Linkage::Import {
            return Err(error!(
                Unsupported,
                "the imported function {:?} is not linked",
                self.shader.text(function.name())
            ));
        }
        self.registers += subgroup.missing_registers(callee);
        if self.registers > MOST_REGISTERS {
            return Err(error!(Limit, "the workgroup has more values than the interpreter allows"));
        }
        self.charge(callee.params.len() as u64)?;
        for lane in lanes(subgroup.active()) {
            self.forget_locals(callee.id, subgroup.invocations[lane])?;
        }
        subgroup.call(callee, arguments);
        Ok(())
    }

    /// The active invocations in which a condition holds.
    fn branch(&mut self, subgroup: &Subgroup<'a>, instr: Instr, condition: Value) -> Result<Mask> {
        let mut taken = 0;
        for lane in lanes(subgroup.active()) {
            let holds = subgroup.get(lane, condition);
            self.record(subgroup, lane, instr, &holds);
            if let Err(error) = self.require_defined(holds.at(0), "the condition of a branch") {
                self.tolerate_in_helper(subgroup, lane, error)?;
            }
            taken |= Mask::from(holds.at(0).bits) << lane;
        }
        Ok(taken)
    }

    /// Runs a discard that has a condition for the invocations in which that holds.
    fn discard_if(&mut self, subgroup: &mut Subgroup<'a>, instr: Instr, discard: Intrinsic<'a>) -> Result {
        let (active, taken) = (subgroup.active(), self.branch(subgroup, instr, discard.src(0))?);
        subgroup.set_active(taken);
        self.run_lanes(subgroup, instr, InstrKind::Intrinsic(discard))?;
        subgroup.set_active(if discard.op() == IntrinsicOp::TERMINATE_IF { active & !taken } else { active });
        Ok(())
    }

    fn run_lanes(&mut self, subgroup: &mut Subgroup<'a>, instr: Instr, kind: InstrKind<'a>) -> Result {
        let (body, active) = (subgroup.function().body, subgroup.active());
        // Invocations that access memory at once may do so in any order. An exclusive or permutes their numbers.
        let shuffle = if matches!(kind, InstrKind::Intrinsic(_)) {
            self.choose(self.launch.subgroup_size.into())
        } else {
            0
        };
        let order = if shuffle == 0 {
            active
        } else {
            lanes(active).fold(0, |mask, lane| mask | 1 << (lane as u64 ^ shuffle))
        };
        self.descriptors_used = [None; 2];
        for index in lanes(order).map(|lane| lane ^ shuffle as usize) {
            let outcome = self.execute(&mut Lane { subgroup, index, instr }, kind);
            let result =
                outcome.or_else(|error| self.tolerate_in_helper(subgroup, index, error).map(|()| None))?;
            if let Some(value) = body.result(instr) {
                let result = result.unwrap_or_else(|| Vector::undefined(body.shape(value)));
                subgroup.set(index, value, &result);
                if !body.shape(value).is_pointer() {
                    self.record(subgroup, index, instr, &result);
                }
            }
        }
        Ok(())
    }

    /// A helper invocation's inputs lie outside its primitive, and its atomics give undefined values. A shader cannot
    /// help what follows from that, so it is no error.
    fn tolerate_in_helper(&self, subgroup: &Subgroup<'a>, lane: usize, error: Error) -> Result {
        let invocation = subgroup.invocations[lane];
        // What it then does may reach its quad, and a variation must not miss that.
        let is_variation = matches!(self.purpose, Purpose::Variation(_));
        match invocation.is_helper && error.kind().is_undefined_behaviour() && !is_variation {
            true => Ok(()),
            false => Err(error.in_invocation(invocation.number)),
        }
    }

    fn record(&mut self, subgroup: &Subgroup<'a>, lane: usize, instr: Instr, value: &Vector) {
        if self.trace.invocation == Some(subgroup.invocations[lane].number) {
            self.trace.record(subgroup.function().id, instr, value.to_string());
        }
    }
}

/// A subgroup is always in step, so only a barrier of the workgroup has to wait. A split one waits in its second half.
fn waits_for_workgroup(intrinsic: nir::Intrinsic<'_>) -> bool {
    intrinsic.op().family() == IntrinsicFamily::Barrier
        && intrinsic.op() != IntrinsicOp::BARRIER_ARRIVE
        && intrinsic.get(index::ExecutionScope) == Some(Scope::Workgroup)
}
