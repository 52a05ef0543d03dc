//! One waterfall loop, and the run of neighbouring accesses that share it.
//!
//! The loop stands where the last access of the run was. Only pure instructions lie between the accesses. One that
//! needs no access's result stays before the loop. The others go into it if a later access needs one, and else after it.

use super::choice::Choice;
use crate::passes::lower::subgroups::all_equal;
use crate::passes::optimize::cse::can_move;
use crate::{Builder, Cursor, Instr, Jump, Shape, Value};

/// The most instructions that one loop takes or displaces. It bounds the registers that they hold, and keeps the pass
/// linear.
const LONGEST_RUN: usize = 64;

pub(super) struct Waterfall {
    keys: Vec<Value>,
    /// The accesses, each with its choice, and what is computed from their results, in order.
    run: Vec<(Instr, Option<Choice>)>,
    /// Up to here, all of the run goes into the loop. After it, only the accesses do.
    inside: usize,
    /// Whether it serves whole quads.
    keeps_quads: bool,
}

impl Waterfall {
    pub(super) fn new(access: Instr, choice: Choice, keeps_quads: bool) -> Self {
        Self { keys: choice.keys.clone(), run: vec![(access, Some(choice))], inside: 0, keeps_quads }
    }

    pub(super) fn accesses(&self) -> impl DoubleEndedIterator<Item = Instr> {
        self.run.iter().filter(|entry| entry.1.is_some()).map(|entry| entry.0)
    }

    fn reads_run(&self, b: &Builder<'_>, instr: Instr) -> bool {
        b.sources(instr).any(|source| self.run.iter().any(|entry| entry.0 == source.instr()))
    }

    /// Takes note of an instruction that needs no loop. Returns whether the run can go on after it.
    pub(super) fn pass_over(&mut self, b: &Builder<'_>, instr: Instr) -> bool {
        let can_pass = can_move(b, instr) && self.run.len() < LONGEST_RUN;
        if can_pass && self.reads_run(b, instr) {
            self.run.push((instr, None));
        }
        can_pass
    }

    /// Whether the next access can share the loop.
    pub(super) fn admits(&self, b: &Builder<'_>, access: Instr, choice: &Choice, keeps_quads: bool) -> bool {
        // In a loop for whole quads, an invocation also samples textures that are not its own, and nothing may read that.
        choice.keys == self.keys
            && keeps_quads == self.keeps_quads
            && self.run.len() < LONGEST_RUN
            && !(keeps_quads && self.reads_run(b, access))
    }

    pub(super) fn add(&mut self, b: &Builder<'_>, access: Instr, choice: Choice) {
        if self.reads_run(b, access) {
            self.inside = self.run.len();
        }
        self.run.push((access, Some(choice)));
    }

    pub(super) fn build(mut self, b: &mut Builder<'_>) {
        // What follows the last access is already in place.
        let count = self.run.iter().rposition(|entry| entry.1.is_some()).map_or(0, |last| last + 1);
        self.run.truncate(count);
        let Some(&(last, _)) = self.run.last() else { return };
        // An earlier loop may have replaced the result that is a key here.
        for keys in
            self.run.iter_mut().filter_map(|entry| Some(&mut entry.1.as_mut()?.keys)).chain([&mut self.keys])
        {
            keys.iter_mut().for_each(|key| *key = b.current(*key));
        }
        b.set_cursor(Cursor::Before(last));
        if self.keeps_quads {
            self.serve_quads(b)
        } else {
            self.serve_invocations(b)
        }
        for (instr, _) in self.run[self.inside..].iter().filter(|entry| entry.1.is_none()) {
            b.move_here(*instr, *instr);
        }
    }

    /// Whether this invocation's keys are these.
    fn agrees(&self, b: &mut Builder<'_>, firsts: &[Value]) -> Value {
        let each: Vec<Value> =
            self.keys.iter().zip(firsts).map(|(&key, &first)| all_equal(b, key, first, false)).collect();
        each.into_iter().reduce(|so_far, next| b.iand(so_far, next)).unwrap_or_else(|| b.imm_bool(true))
    }

    /// The accesses precede the only break, so their results still dominate their uses.
    fn serve_invocations(&self, b: &mut Builder<'_>) {
        let node = b.push_loop();
        let firsts: Vec<Value> =
            self.keys.iter().map(|&key| b.read_first_invocation(b.shape(key), key)).collect();
        let agrees = self.agrees(b, &firsts);
        b.push_if(agrees);
        for (position, (instr, choice)) in self.run.iter().enumerate() {
            match choice {
                Some(choice) => choice.serve(b, *instr, &firsts),
                None if position < self.inside => b.move_here(*instr, *instr),
                None => {}
            }
        }
        b.jump(Jump::Break);
        b.pop_loop(node);
    }

    /// All invocations stay until the last is served, and a whole quad samples if any of it needs the descriptor:
    ///
    /// ```text
    /// loop {
    ///     first = read_invocation(i, ballot_find_lsb(ballot(waits)))
    ///     if quad_vote_any(i == first) { result = i == first ? tex textures[first] : result }
    ///     waits &= i != first
    ///     if !vote_any(waits) { break }
    /// }
    /// ```
    fn serve_quads(&self, b: &mut Builder<'_>) {
        let samples: Vec<(Value, &Choice)> =
            self.run.iter().filter_map(|(access, choice)| b.result(*access).zip(choice.as_ref())).collect();
        let always = b.imm_bool(true);
        let initial: Vec<Value> = samples.iter().map(|sample| b.undef(b.shape(sample.0))).collect();
        let node = b.push_loop();
        let waits = b.phi(node.start(), Shape::BOOL, &[]);
        let waiting = b.ballot(Shape::new(32, 4), waits);
        let leader = b.ballot_find_lsb(Shape::WORD, waiting);
        let firsts: Vec<Value> =
            self.keys.iter().map(|&key| b.read_invocation(b.shape(key), key, leader)).collect();
        let agrees = self.agrees(b, &firsts);
        let quad_agrees = b.quad_vote_any(Shape::BOOL, agrees);
        let round = b.push_if(quad_agrees);
        for (&(sample, choice), initial) in samples.iter().zip(initial) {
            let copy = Value(b.duplicate(sample.instr()).0);
            choice.serve(b, copy.instr(), &firsts);
            let earlier = b.phi(node.start(), b.shape(sample), &[]);
            let chosen = b.bcsel(agrees, copy, earlier);
            let result = b.if_phi(round, chosen, earlier);
            b.set_incoming(earlier, &[(node.start(), initial), (node.end(), result)]);
            b.replace(sample, result);
        }
        b.pop_if(round);
        let differs = b.inot(agrees);
        let still_waits = b.iand(waits, differs);
        b.set_incoming(waits, &[(node.start(), always), (node.end(), still_waits)]);
        let any_waits = b.vote_any(Shape::BOOL, still_waits);
        let exit = b.push_if(any_waits);
        b.push_else(exit);
        b.jump(Jump::Break);
        b.pop_loop(node);
    }
}
