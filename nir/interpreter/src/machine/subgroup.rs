//! A subgroup: its invocations, their registers, and which of them are active.
//!
//! All invocations share one program counter, and a mask says which of them run the instruction there. An if runs its two
//! lists in turn, each with a part of the mask. A jump takes the active invocations out of the mask and parks them in the
//! construct that they leave, until the program counter gets to where they go on. That is the IR's rule of reconvergence.
//!
//! ```text
//! loop {              active in the first round, of invocations 0 to 3
//!     if id < 2 {     0 1 2 3
//!         break       0 1          now parked in the loop's `breaks`
//!     }
//!     ...             2 3
//! }                   repeats until none is active; then `breaks` become active
//! ```
//!
//! Invariant: every live invocation is either active or parked in exactly one construct or frame. A phi does nothing where
//! it stands. It gets its value when an invocation takes an edge to it, so it is ready whenever that invocation resumes.

use nir::{Instr, Jump, Marker, Value};

use super::program::FunctionPlan;
use crate::value::{Scalar, Vector};

/// One bit for each invocation of a subgroup.
pub(super) type Mask = u128;

/// The positions of the set bits.
pub(super) fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Invocation {
    /// Its number within the run.
    pub number: u32,
    /// Its position within the workgroup, which is also its region in private memory.
    pub position: u32,
    /// Its local invocation id, or a fragment's pixel.
    pub coordinates: [u32; 3],
    pub is_helper: bool,
    pub barriers_passed: u16,
    pub vertices_emitted: u32,
    /// The rays that it has traced or reported.
    pub rays: u32,
}

enum Construct {
    If { waiting: Mask, finished: Mask },
    Loop { breaks: Mask, continues: Mask },
}

struct Frame<'a> {
    function: &'a FunctionPlan<'a>,
    /// The instruction that runs next.
    next: Instr,
    /// The open constructs, each with its next marker.
    constructs: Vec<(Construct, Instr)>,
    returned: Mask,
}

#[derive(Default)]
pub(super) struct Subgroup<'a> {
    pub invocations: Vec<Invocation>,
    active: Mask,
    frames: Vec<Frame<'a>>,
    /// By function, then by invocation and register. No function is recursive, so each needs only one set.
    registers: Vec<Vec<Scalar>>,
}

impl<'a> Subgroup<'a> {
    /// Starts over with these invocations. Old register contents stay, since nothing reads a value before it is defined.
    pub fn start(&mut self, invocations: &[Invocation]) {
        self.invocations = invocations.to_vec();
        self.active = Mask::MAX >> (Mask::BITS as usize - invocations.len());
    }

    /// The registers that a call of this function would add.
    pub fn missing_registers(&self, function: &FunctionPlan<'_>) -> usize {
        let present = self.registers.get(function.id.index()).map_or(0, Vec::len);
        (function.register_count * self.invocations.len()).saturating_sub(present)
    }

    /// Calls a function. `arguments` are values of the caller.
    pub fn call(&mut self, callee: &'a FunctionPlan<'a>, arguments: &[Value]) {
        let (index, missing) = (callee.id.index(), self.missing_registers(callee));
        self.registers.resize_with(self.registers.len().max(index + 1), Vec::new);
        self.registers[index].extend(std::iter::repeat_n(Scalar::default(), missing));
        for lane in lanes(self.active) {
            for &(param, position) in &callee.params {
                let argument = self.get(lane, arguments[position as usize]);
                self.set_in(callee, lane, param, &argument);
            }
        }
        let next = callee.body.next(Instr::START);
        self.frames.push(Frame { function: callee, next, constructs: Vec::new(), returned: 0 });
    }

    pub fn active(&self) -> Mask {
        self.active
    }

    /// Changes the active invocations. Those that are left out never resume.
    pub fn set_active(&mut self, active: Mask) {
        self.active = active;
    }

    pub fn is_finished(&self) -> bool {
        self.frames.is_empty()
    }

    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("the subgroup is running")
    }

    pub fn function(&self) -> &'a FunctionPlan<'a> {
        self.frames.last().expect("the subgroup is running").function
    }

    /// Moves to the next instruction, and gives it. Where no invocation is active, that is the next marker at which some
    /// may resume.
    pub fn advance(&mut self) -> Instr {
        let is_idle = self.active == 0;
        let frame = self.frame();
        let instr =
            if is_idle { frame.constructs.last().map_or(Instr::END, |open| open.1) } else { frame.next };
        frame.next = frame.function.body.next(instr);
        instr
    }

    /// Enters an if. `taken` are the active invocations whose condition holds.
    pub fn enter_if(&mut self, node: nir::If, taken: Mask) {
        let waiting = std::mem::replace(&mut self.active, taken) & !taken;
        self.frame().constructs.push((Construct::If { waiting, finished: 0 }, node.else_marker()));
    }

    /// Runs any marker but the start of an if. Returns whether it went back to the start of a loop.
    pub fn pass_marker(&mut self, instr: Instr, marker: Marker) -> bool {
        self.take_edge(instr);
        let (mut active, mut repeats) = (self.active, false);
        let frame = self.frame();
        let body = frame.function.body;
        // The innermost construct is taken off the stack, and put back if it has a further marker.
        let open = if marker == Marker::Loop { None } else { frame.constructs.pop() };
        match (open.map(|open| open.0), body.as_if(instr), body.as_loop(instr)) {
            (Some(Construct::If { waiting, .. }), Some(node), _) if marker == Marker::Else => {
                frame.constructs.push((Construct::If { waiting: 0, finished: active }, node.end()));
                active = waiting;
            }
            (Some(Construct::If { finished, .. }), ..) => active |= finished,
            (Some(Construct::Loop { breaks, continues }), _, Some(node)) if marker == Marker::Continuing => {
                frame.constructs.push((Construct::Loop { breaks, continues: 0 }, node.end()));
                active |= continues;
            }
            (Some(Construct::Loop { breaks, continues }), _, Some(node)) if active | continues != 0 => {
                frame.constructs.push((
                    Construct::Loop { breaks, continues: 0 },
                    node.continuing().unwrap_or(node.end()),
                ));
                frame.next = body.next(node.start());
                (active, repeats) = (active | continues, true);
            }
            (Some(Construct::Loop { breaks, .. }), ..) => active = breaks,
            (None, _, Some(node)) => {
                frame.constructs.push((
                    Construct::Loop { breaks: 0, continues: 0 },
                    node.continuing().unwrap_or(node.end()),
                ));
            }
            // The end of the function.
            (None, ..) => {
                active |= frame.returned;
                self.frames.pop();
            }
        }
        self.active = active;
        repeats
    }

    pub fn jump(&mut self, instr: Instr, jump: Jump) {
        self.take_edge(instr);
        let jumping = std::mem::take(&mut self.active);
        let frame = self.frame();
        let innermost_loop = frame.constructs.iter_mut().rev().find_map(|(construct, _)| match construct {
            Construct::Loop { breaks, continues } => Some((breaks, continues)),
            Construct::If { .. } => None,
        });
        match (jump, innermost_loop) {
            (Jump::Break, Some((breaks, _))) => *breaks |= jumping,
            (Jump::Continue, Some((_, continues))) => *continues |= jumping,
            (Jump::Return, _) => frame.returned |= jumping,
            // An invocation that halts is parked nowhere.
            _ => {}
        }
    }

    /// Gives the phis at the end of an edge their values. All are read before any is written.
    fn take_edge(&mut self, edge: Instr) {
        let Some(copies) = self.function().phi_copies.get(&edge) else { return };
        for lane in lanes(self.active) {
            let values: Vec<Vector> = copies.iter().map(|&(_, source)| self.get(lane, source)).collect();
            for (&(phi, _), value) in copies.iter().zip(&values) {
                self.set(lane, phi, value);
            }
        }
    }

    pub fn get(&self, lane: usize, value: Value) -> Vector {
        let function = self.function();
        let first = lane * function.register_count + function.first_register[value.index()];
        Vector::new(function.body.shape(value), self.registers[function.id.index()][first..].iter().copied())
    }

    pub fn set(&mut self, lane: usize, value: Value, to: &Vector) {
        self.set_in(self.function(), lane, value, to);
    }

    fn set_in(&mut self, function: &FunctionPlan<'_>, lane: usize, value: Value, to: &Vector) {
        let shape = Vector::shape_for(function.body.shape(value));
        let first = lane * function.register_count + function.first_register[value.index()];
        for (register, at) in
            self.registers[function.id.index()][first..].iter_mut().zip(0..shape.components())
        {
            *register = to.at(at).truncated(shape.bit_size());
        }
    }
}

/// One invocation's view of the instruction that is running.
pub(super) struct Lane<'s, 'a> {
    pub subgroup: &'s mut Subgroup<'a>,
    pub index: usize,
    pub instr: Instr,
}

impl Lane<'_, '_> {
    pub fn get(&self, value: Value) -> Vector {
        self.subgroup.get(self.index, value)
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        self.get(value).at(0)
    }

    /// A value of another invocation, if that is active.
    pub fn get_from(&self, other: usize, value: Value) -> Option<Vector> {
        let is_active = other < Mask::BITS as usize && self.subgroup.active >> other & 1 != 0;
        is_active.then(|| self.subgroup.get(other, value))
    }

    pub fn shape(&self, value: Value) -> nir::Shape {
        self.subgroup.function().body.shape(value)
    }

    /// What the function does with the instruction's result.
    pub fn uses(&self) -> super::uses::ComponentUses {
        self.subgroup.function().uses.of(self.instr)
    }

    pub fn invocation(&self) -> Invocation {
        self.subgroup.invocations[self.index]
    }

    pub fn invocation_mut(&mut self) -> &mut Invocation {
        &mut self.subgroup.invocations[self.index]
    }
}
