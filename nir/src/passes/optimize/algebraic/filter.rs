//! Ruling out nearly all rules before any is matched.
//!
//! The rules are grouped by their outermost op. Each also has a mask of the features that it needs of that op's operands,
//! such as "one is the constant 0". A rule is only matched if the instruction has all of those. Two features
//! look one level deeper, at the operands of those operands.

use super::conditions::Implies;
use super::rules::{Pattern, Rule};
use crate::analysis::Groups;
use crate::code::Class;
use crate::{AluOp, Body, Instr, Value};

/// For each op, the features that each of its rules needs, with the rule's position in its table.
pub(super) struct Filter(Groups<(u64, u32)>);

impl Filter {
    pub(super) fn new(rules: &[Rule]) -> Self {
        let entry = |(position, rule): (u32, &Rule)| match &rule.from {
            Pattern::Op { op, operands, .. } => Some((op.number(), (wanted_by(operands), position))),
            _ => None,
        };
        Self(Groups::new(AluOp::COUNT, &(0..).zip(rules).filter_map(entry).collect::<Vec<_>>()))
    }

    /// The positions of the rules that may match an instruction of this op with these [`features`].
    #[inline]
    pub(super) fn candidates(&self, op: AluOp, offered: u64) -> impl Iterator<Item = usize> {
        let rules = self.0.get(op.number() as usize).iter();
        rules.filter(move |(wanted, _)| wanted & !offered == 0).map(|&(_, position)| position as usize)
    }
}

/// Features of an instruction's operands. The other bits stand for the ops that give them, several to a bit.
const CONSTANT: u64 = 1;
const ZERO: u64 = 1 << 1;
const ONE: u64 = 1 << 2;
const ALL_ONES: u64 = 1 << 3;
const UNDEFINED: u64 = 1 << 4;
const BOOLEANS: u64 = 1 << 5;
/// Two operands are the same value.
const REPEATED: u64 = 1 << 6;
/// A float constant of magnitude 1.
const UNIT: u64 = 1 << 7;
/// An operand's own operands include a constant.
const INNER_CONSTANT: u64 = 1 << 8;
/// A value appears twice among the operands and theirs.
const SHARED: u64 = 1 << 9;
const FIXED_FEATURES: u8 = 10;

const fn op_feature(op: AluOp) -> u64 {
    1 << (FIXED_FEATURES + op.0 % (64 - FIXED_FEATURES))
}

/// The features that a rule with these operands needs.
fn wanted_by(operands: &[Pattern]) -> u64 {
    let mut slots = 0;
    let wanted = |operand: &Pattern| match *operand {
        Pattern::Operand(slot, None) if slots >> slot & 1 != 0 => REPEATED,
        Pattern::Operand(slot, condition) => {
            slots |= 1 << slot;
            match condition.map_or(Implies::Nothing, |condition| condition.implies()) {
                Implies::Nothing => 0,
                Implies::Constant => CONSTANT,
                Implies::Undefined => UNDEFINED,
                Implies::Boolean => BOOLEANS,
            }
        }
        Pattern::Op { op, .. } => op_feature(op),
        Pattern::Int(0) => ZERO,
        Pattern::Int(1) => ONE,
        Pattern::Int(-1) => ALL_ONES,
        Pattern::Float(0.0) => ZERO,
        Pattern::Float(1.0 | -1.0) => UNIT,
        Pattern::Int(_) | Pattern::Float(_) => CONSTANT,
    };
    operands.iter().map(wanted).fold(wanted_within(operands), |all, features| all | features)
}

fn wanted_within(operands: &[Pattern]) -> u64 {
    let inner = operands.iter().flat_map(|operand| match operand {
        Pattern::Op { operands, .. } => &operands[..],
        _ => &[],
    });
    let is_constant = |operand: &Pattern| match *operand {
        Pattern::Operand(_, condition) => condition.is_some_and(|it| it.implies() == Implies::Constant),
        Pattern::Op { .. } => false,
        Pattern::Int(_) | Pattern::Float(_) => true,
    };
    let (mut slots, mut wanted) = (0, if inner.clone().any(is_constant) { INNER_CONSTANT } else { 0 });
    for operand in operands.iter().chain(inner) {
        if let Pattern::Operand(slot, _) = *operand {
            wanted |= if slots >> slot & 1 != 0 { SHARED } else { 0 };
            slots |= 1 << slot;
        }
    }
    wanted
}

/// The features that an ALU instruction may have. Its sources must be up to date.
#[inline]
pub(super) fn features(body: &Body, instr: Instr) -> u64 {
    let (mut found, mut previous) = (0, [None; 2]);
    // A bit for each value that has been seen. Values that share one only let more rules through.
    let (mut seen, mut seen_twice) = (0_u64, 0);
    let mut see = |value: Value| {
        seen_twice |= seen & 1 << (value.index() % 64);
        seen |= 1 << (value.index() % 64);
    };
    let sources = body.at(instr).sources();
    // Comparing each operand with the two before it is only enough for three.
    let is_long = sources.len() > 3;
    for source in sources {
        if previous.contains(&Some(source)) {
            found |= REPEATED;
        }
        let definition = body.at(source);
        see(source);
        previous = [previous[1], Some(source)];
        found |= if definition.shape().bit_size() == 1 { BOOLEANS } else { 0 };
        found |= match definition.class() {
            Class::Undef => UNDEFINED,
            Class::Const => match definition.const_u32() {
                Some(0) => CONSTANT | ZERO,
                Some(1) => CONSTANT | ONE,
                Some(u32::MAX) => CONSTANT | ALL_ONES,
                Some(0x8000_0000) => CONSTANT | ZERO,
                Some(bits) if f32::from_bits(bits).abs() == 1.0 => CONSTANT | UNIT,
                Some(_) => CONSTANT,
                None => CONSTANT | ZERO | ONE | ALL_ONES | UNIT,
            },
            _ => definition.alu_op().map_or(0, |op| {
                let mut features = op_feature(op);
                definition.for_each_source(|inner| {
                    see(inner);
                    features |= if body.at(inner).class() == Class::Const { INNER_CONSTANT } else { 0 };
                });
                features
            }),
        };
    }
    found | if is_long { REPEATED } else { 0 } | if seen_twice != 0 { SHARED } else { 0 }
}
