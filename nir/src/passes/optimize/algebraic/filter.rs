//! Ruling out nearly all rules before any is matched.
//!
//! The rules are grouped by their outermost op. Each also has a mask of the [`Features`] that it needs of that op's
//! operands, and is only matched if the instruction has all of those. The rarest of them is its *trigger*, so one test
//! against the triggers of an op rules out all its rules.

use super::conditions::Implies;
use super::features::{Features, Operands};
use super::rules::{Pattern, Rule};
use crate::analysis::Groups;
use crate::{AluOp, AluProperties, Body, Instr};

/// Some features for each op.
pub(in crate::passes::optimize) type Triggers = [Features; 1 << u8::BITS];

bitflags::bitflags! {
    /// The orders in which an instruction's first two operands are tried.
    #[derive(Clone, Copy)]
    pub(super) struct Orders: u8 {
        const AS_GIVEN = 1;
        const SWAPPED = 1 << 1;
    }
}

/// What is known of a rule without matching it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) wanted: Operands,
    /// The rule's position in its table.
    pub(super) position: usize,
    commutes: bool,
    /// Whether it has two operands, and names one letter in or just below both.
    shares_a_value: bool,
}

impl Entry {
    /// The orders of an instruction's operands in which the rule may match.
    #[inline]
    pub(super) fn orders(&self, body: &Body, instr: Instr, offered: &Operands) -> Orders {
        let mut orders = Orders::empty();
        orders.set(Orders::AS_GIVEN, offered.offer(&self.wanted, 0));
        orders.set(Orders::SWAPPED, self.commutes && offered.offer(&self.wanted, 1));
        let is_ruled_out = orders.is_empty() || self.shares_a_value && !may_share_a_value(body, instr);
        if is_ruled_out { Orders::empty() } else { orders }
    }
}

fn may_share_a_value(body: &Body, instr: Instr) -> bool {
    let Some((_, [first, second])) = body.at(instr).short_alu() else { return true };
    // A letter can only stand below an ALU instruction, and those have few operands.
    let (below_first, below_second) = (body.at(first), body.at(second));
    let is_in_second =
        |value| value == second || below_second.alu().is_some() && below_second.any_source(|it| it == value);
    is_in_second(first) || below_first.alu().is_some() && below_first.any_source(is_in_second)
}

pub(super) struct Filter {
    /// By op, in the order of the table.
    entries: Groups<Entry>,
    /// An instruction needs a closer look only if its operands have one of these, or are all constant.
    pub(super) triggers: Box<Triggers>,
}

impl Filter {
    pub(super) fn new(rules: &[Rule]) -> Self {
        let entry = |(position, rule): (usize, &Rule)| {
            let Pattern::Op { op, operands, .. } = &rule.from else { return None };
            let commutes = op.properties().contains(AluProperties::COMMUTATIVE);
            let shares_a_value =
                matches!(&operands[..], [first, second] if letters_near(first) & letters_near(second) != 0);
            Some((op.number(), Entry { wanted: wanted_by(operands), position, commutes, shares_a_value }))
        };
        let entries: Vec<_> = (0..).zip(rules).filter_map(entry).collect();
        let mut triggers = Box::new([Features::empty(); 1 << u8::BITS]);
        for &(op, Entry { wanted, .. }) in &entries {
            triggers[op as usize] |= rarest(wanted.all);
        }
        for op in AluOp::all().filter(|&op| super::may_be_decided_by_ranges(op)) {
            triggers[usize::from(op.0)] = Features::all();
        }
        Self { entries: Groups::new(AluOp::COUNT, &entries), triggers }
    }

    #[inline]
    pub(super) fn entries(&self, op: AluOp) -> &[Entry] {
        self.entries.get(op.number() as usize)
    }
}

/// A bit for each letter that a pattern is, or has as an operand.
fn letters_near(pattern: &Pattern) -> u8 {
    let letter = |pattern: &Pattern| if let Pattern::Operand(slot, _) = *pattern { 1 << slot } else { 0 };
    match pattern {
        Pattern::Op { operands, .. } => operands.iter().map(letter).fold(0, |all, bit| all | bit),
        _ => letter(pattern),
    }
}

/// The kind of these features that the fewest instructions are likely to have. Without any, it gives all features.
fn rarest(features: Features) -> Features {
    const BY_RARITY: [Features; 8] = [
        Features::UNDEFINED,
        Features::NUMBERS,
        Features::OPS_OF_REPEATED,
        Features::OPS_OF_CONSTANT,
        Features::OPS,
        Features::REPEATED,
        Features::CONSTANT,
        Features::BOOLEANS,
    ];
    let mut kinds = BY_RARITY.into_iter().map(|kind| kind & features);
    kinds.find(|found| !found.is_empty()).unwrap_or(Features::all())
}

/// The features that a pattern with these operands needs. Recursion goes only as deep as the rule.
fn wanted_by(operands: &[Pattern]) -> Operands {
    let mut slots = 0;
    let wanted = |operand: &Pattern| match *operand {
        Pattern::Operand(slot, None) if slots >> slot & 1 != 0 => Features::REPEATED,
        Pattern::Operand(slot, condition) => {
            slots |= 1 << slot;
            match condition.map_or(Implies::Nothing, |condition| condition.implies()) {
                Implies::Nothing => Features::empty(),
                Implies::Constant => Features::CONSTANT,
                Implies::Undefined => Features::UNDEFINED,
                Implies::Boolean => Features::BOOLEANS,
            }
        }
        Pattern::Op { op, ref operands, .. } => Features::of_op(op, wanted_by(operands).all),
        Pattern::Int(number) => Features::of_number(number as u32),
        Pattern::Float(number) => Features::of_number((number as f32).to_bits()),
    };
    let wanted: Vec<Features> = operands.iter().map(wanted).collect();
    let each =
        std::array::from_fn(|at| wanted.get(at).map_or(Features::empty(), |&own| own - Features::REPEATED));
    Operands { all: wanted.into_iter().collect(), each }
}
