//! Ruling out nearly all rules before any is matched.
//!
//! The rules are chained by their outermost op. Each also has a mask of the features that it needs of that op's operands,
//! such as "one is the constant 0". A rule is only matched if the instruction has all of those. Both tables are built at
//! compile time.

use super::table::RULES;
use super::{Pattern, Test};
use crate::code::Class;
use crate::{AluOp, Body, Instr};

/// Ends a chain of rules.
pub(super) const END: u8 = u8::MAX;

/// The first rule for each op, and for each rule the next one with the same op.
pub(super) static CHAINS: ([u8; 256], [u8; RULES.len()]) = {
    assert!(RULES.len() < END as usize);
    let (mut first, mut next, mut index) = ([END; 256], [END; RULES.len()], RULES.len());
    while index > 0 {
        index -= 1;
        if let Pattern::Op(op, _) = RULES[index].from {
            next[index] = first[op.0 as usize];
            first[op.0 as usize] = index as u8;
        }
    }
    (first, next)
};

/// Features of an instruction's operands. The other bits stand for the ops that give them, several to a bit.
const CONSTANT: u64 = 1;
const ZERO: u64 = 1 << 1;
const ONE: u64 = 1 << 2;
const ALL_ONES: u64 = 1 << 3;
const UNDEFINED: u64 = 1 << 4;
const BOOLEANS: u64 = 1 << 5;
/// Two operands are the same value.
const REPEATED: u64 = 1 << 6;
const FIXED_FEATURES: u8 = 7;

const fn op_feature(op: AluOp) -> u64 {
    1 << (FIXED_FEATURES + op.0 % (64 - FIXED_FEATURES))
}

/// The features that each rule needs.
pub(super) static WANTED: [u64; RULES.len()] = {
    let (mut wanted, mut index) = ([0; RULES.len()], 0);
    while index < RULES.len() {
        if let Pattern::Op(_, operands) = RULES[index].from {
            wanted[index] = wanted_by(operands);
        }
        index += 1;
    }
    wanted
};

const fn wanted_by(mut operands: &[Pattern]) -> u64 {
    let (mut wanted, mut slots) = (0, 0);
    while let [operand, rest @ ..] = operands {
        wanted |= match *operand {
            Pattern::Any(slot) if slots >> slot & 1 != 0 => REPEATED,
            Pattern::Any(slot) => {
                slots |= 1 << slot;
                0
            }
            Pattern::Such(_, Test::ResultSize | Test::GivesWord) => 0,
            Pattern::Such(_, Test::Boolean) => BOOLEANS,
            Pattern::Such(_, Test::Undefined) => UNDEFINED,
            Pattern::Op(op, _) => op_feature(op),
            Pattern::Int(0) => ZERO,
            Pattern::Int(1) => ONE,
            Pattern::Int(-1) => ALL_ONES,
            Pattern::Float(value) if value.to_bits() == 0 => ZERO,
            _ => CONSTANT,
        };
        operands = rest;
    }
    wanted
}

/// The features that an ALU instruction may have. Its sources must be up to date.
#[inline]
pub(super) fn features(body: &Body, instr: Instr) -> u64 {
    let (mut found, mut previous, mut last_bit_size) = (0, [None; 2], 0);
    body.at(instr).for_each_source(|source| {
        if previous.contains(&Some(source)) {
            found |= REPEATED;
        }
        let definition = body.at(source);
        (previous, last_bit_size) = ([previous[1], Some(source)], definition.shape().bit_size());
        found |= match definition.class() {
            Class::Undef => UNDEFINED,
            Class::Const => match definition.const_u32() {
                Some(0) => CONSTANT | ZERO,
                Some(1) => CONSTANT | ONE,
                Some(u32::MAX) => CONSTANT | ALL_ONES,
                Some(_) => CONSTANT,
                None => CONSTANT | ZERO | ONE | ALL_ONES,
            },
            _ => definition.alu_op().map_or(0, op_feature),
        };
    });
    // Comparing each operand with the two before it is only enough for three.
    let is_long = body.at(instr).sources().len() > 3;
    found | if is_long { REPEATED } else { 0 } | if last_bit_size == 1 { BOOLEANS } else { 0 }
}
