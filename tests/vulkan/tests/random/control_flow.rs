//! Writes the statements that have blocks of their own.

use spirv::Op;

use crate::function::{Function, REGISTER_TYPES};
use crate::module::{Id, Type};
use crate::program::*;

/// What a 64-bit selector has in its upper word.
const HIGH_WORD: u32 = 0x8000_0001;

impl Function<'_> {
    fn labels<const N: usize>(&mut self) -> [Id; N] {
        std::array::from_fn(|_| self.module.new_id())
    }

    fn target(&self, jump: Jump) -> Option<Id> {
        self.targets.iter().rfind(|&&(kind, _)| kind == jump).map(|&(_, label)| label)
    }

    /// Takes `jump`, unless the current block has ended.
    pub fn jump(&mut self, jump: Jump) {
        match self.target(jump) {
            Some(label) => self.branch(label),
            None if self.is_open => self.leave_function(),
            None => {}
        }
    }

    /// Writes `block` into the current basic block, and goes on to `next` if it has no exit of its own.
    fn block(&mut self, block: &Block, next: Id) {
        self.statements(&block.statements);
        if let Some(jump) = block.exit {
            self.jump(jump);
        }
        self.branch(next);
    }

    /// Branches two ways. `merge` is the merge instruction, which must come just before the branch.
    fn fork(
        &mut self,
        mut condition: Id,
        polarity: Polarity,
        merge: Option<(Op, &[u32])>,
        mut labels: [Id; 2],
    ) {
        if polarity == Polarity::Negated {
            condition = self.value(Op::LogicalNot, Type::Bool, &[condition]);
            labels.reverse();
        }
        if let Some((op, operands)) = merge {
            self.emit(op, operands);
        }
        self.terminate(Op::BranchConditional, &[condition, labels[0], labels[1]], &labels);
    }

    pub fn jump_if(&mut self, condition: &Condition, jump: Jump, polarity: Polarity) {
        let (condition, [next]) = (self.condition(condition), self.labels());
        self.fork(condition, polarity, None, [self.target(jump).unwrap(), next]);
        self.begin(next);
    }

    pub fn selection(&mut self, selection: &If) {
        let (condition, [merge, then, otherwise]) = (self.condition(&selection.condition), self.labels());
        self.targets.push((Jump::LeaveIf, merge));
        let shortcuts = selection.arms.each_ref().map(|arm| {
            let is_skipped = selection.skips_empty_arms && arm.statements.is_empty();
            self.target(arm.exit.unwrap_or(Jump::LeaveIf)).filter(|_| is_skipped)
        });
        let labels = [shortcuts[0].unwrap_or(then), shortcuts[1].unwrap_or(otherwise)];
        self.fork(condition, Polarity::Plain, Some((Op::SelectionMerge, &[merge, 0])), labels);
        for arm in (0..2).filter(|&arm| shortcuts[arm].is_none()) {
            self.begin(labels[arm]);
            self.block(&selection.arms[arm], merge);
        }
        self.targets.pop();
        self.begin_merge(merge);
    }

    pub fn repeat(&mut self, repeat: &Loop) {
        let trip_count = self.index(&repeat.trip_count, LENGTH);
        let [header, test, body, continuing, merge] = self.labels();
        let (counter, back_edge_slots) = self.begin_header(header);
        let (header_block, outer_targets) = (self.blocks.len() - 1, self.targets.len());
        self.counters.push(counter);

        let is_own_target = repeat.shape == LoopShape::SingleBlock;
        let operands = [merge, if is_own_target { header } else { continuing }, 0];
        let mut loop_merge = Some((Op::LoopMerge, &operands[..]));
        let after_header = match repeat.shape {
            LoopShape::TestInHeader | LoopShape::SingleBlock => None,
            LoopShape::TestAfterHeader => Some(test),
            LoopShape::TestAtEnd => Some(body),
        };
        if let Some(label) = after_header {
            if let Some((op, operands)) = loop_merge.take() {
                self.emit(op, operands);
            }
            self.branch(label);
            self.begin(label);
        }
        let tests_first = matches!(repeat.shape, LoopShape::TestInHeader | LoopShape::TestAfterHeader);
        if tests_first {
            let goes_on = self.value(Op::ULessThan, Type::Bool, &[counter, trip_count]);
            self.fork(goes_on, repeat.polarity, loop_merge.take(), [body, merge]);
            self.begin(body);
        }
        if !is_own_target {
            self.targets.extend([(Jump::Break, merge), (Jump::Continue, continuing)]);
            self.block(&repeat.body, continuing);
            self.targets.truncate(outer_targets);
            self.begin(continuing);
        }
        self.statements(&repeat.continuing);

        let next = self.with_constant(Op::IAdd, counter, 1);
        let latch = self.current().label;
        for (slot, value) in back_edge_slots.into_iter().zip([next].into_iter().chain(self.registers)) {
            self.blocks[header_block].words[slot..slot + 2].copy_from_slice(&[value, latch]);
        }
        if tests_first {
            self.branch(header);
        } else {
            let goes_on = self.value(Op::ULessThan, Type::Bool, &[next, trip_count]);
            self.fork(goes_on, repeat.polarity, loop_merge, [header, merge]);
        }
        self.counters.pop();
        self.begin_merge(merge);
    }

    /// Starts a loop's header, with a phi for its counter and for each register. Returns the counter, and
    /// where in the block each phi's operands for the back edge belong.
    fn begin_header(&mut self, header: Id) -> (Id, Vec<usize>) {
        let (before, zero) = (self.current().label, self.module.word(0));
        self.branch(header);
        self.open(header);
        let mut slots = Vec::new();
        let mut phi = |this: &mut Self, ty, initial| {
            let id = this.value(Op::Phi, ty, &[initial, before, 0, 0]);
            slots.push(this.current().words.len() - 2);
            id
        };
        let counter = phi(self, Type::Word, zero);
        for (register, ty) in REGISTER_TYPES.into_iter().enumerate() {
            self.registers[register] = phi(self, ty, self.registers[register]);
        }
        (counter, slots)
    }

    pub fn switch(&mut self, switch: &Switch) {
        let mut selector = self.index(&switch.selector, Switch::VALUES);
        if switch.is_64_bit {
            let high = self.module.constant(Op::Constant, Type::Long, &[0, HIGH_WORD]);
            let low = self.value(Op::UConvert, Type::Long, &[selector]);
            selector = self.value(Op::BitwiseOr, Type::Long, &[low, high]);
        }
        let labels: Vec<_> = (0..=switch.cases.len()).map(|_| self.module.new_id()).collect();
        let merge = labels[switch.cases.len()];
        let mut operands = vec![selector, labels[switch.default]];
        let mut successors = vec![labels[switch.default]];
        // A case must come just before the one that it falls through to.
        for (case, &label) in labels.iter().enumerate() {
            for (value, _) in (0..).zip(&switch.targets).filter(|&(_, &target)| target == Some(case)) {
                operands
                    .extend([value].into_iter().chain(switch.is_64_bit.then_some(HIGH_WORD)).chain([label]));
                successors.push(label);
            }
        }
        self.emit(Op::SelectionMerge, &[merge, 0]);
        self.terminate(Op::Switch, &operands, &successors);

        self.targets.push((Jump::LeaveSwitch, merge));
        for ((case, falls_through), labels) in switch.cases.iter().zip(labels.windows(2)) {
            self.begin(labels[0]);
            self.block(case, if *falls_through { labels[1] } else { merge });
        }
        self.targets.pop();
        self.begin_merge(merge);
    }
}
