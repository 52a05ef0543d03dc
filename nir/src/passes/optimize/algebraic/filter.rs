//! Ruling out nearly all rules before any is matched.
//!
//! The rules are grouped by their outermost op. Each also has a mask of the features that it needs of that op's operands,
//! such as "one is the constant 0". A rule is only matched if the instruction has all of those. Two features
//! look one level deeper, at the operands of those operands.
//!
//! What a value adds to the features of its readers is worked out once, and kept in [`Traits`]. Most instructions then
//! cost a look at that table for each operand, and one test against the *triggers* of their op.

use std::hash::Hasher;

use super::conditions::Implies;
use super::rules::{Pattern, Rule};
use crate::analysis::Groups;
use crate::code::{Class, InstrRef};
use crate::passes::hash::WordHasher;
use crate::{AluOp, Body, Instr, Value};

pub(super) struct Filter {
    /// For each op, the features that each of its rules needs, with the rule's position in its table.
    rules: Groups<(u64, u32)>,
    /// For each op, the rarest feature of each of its rules.
    triggers: Box<[u64; 1 << u8::BITS]>,
}

impl Filter {
    pub(super) fn new(rules: &[Rule]) -> Self {
        let entry = |(position, rule): (u32, &Rule)| match &rule.from {
            Pattern::Op { op, operands, .. } => Some((op.number(), (wanted_by(operands), position))),
            _ => None,
        };
        let entries: Vec<_> = (0..).zip(rules).filter_map(entry).collect();
        let mut triggers = Box::new([0; 1 << u8::BITS]);
        for &(op, (wanted, _)) in &entries {
            triggers[op as usize] |= rarest(wanted);
        }
        for op in AluOp::all().filter(|&op| super::may_be_decided_by_ranges(op)) {
            triggers[usize::from(op.0)] = u64::MAX;
        }
        Self { rules: Groups::new(AluOp::COUNT, &entries), triggers }
    }

    /// Whether a rule, or the ranges of its operands, may simplify an instruction.
    #[inline]
    pub(super) fn is_triggered(&self, op: AluOp, offered: Features) -> bool {
        self.triggers[usize::from(op.0)] & offered.features != 0
    }

    /// The positions of the rules that may match an instruction.
    #[inline]
    pub(super) fn candidates(&self, op: AluOp, offered: Features) -> impl Iterator<Item = usize> {
        let rules = self.rules.get(op.number() as usize).iter();
        rules
            .filter(move |(wanted, _)| wanted & !offered.features == 0)
            .map(|&(_, position)| position as usize)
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
/// An operand is neither constant nor undefined.
const VARIES: u64 = 1 << 10;
const VECTOR_CONSTANT: u64 = 1 << 11;
const FIXED_FEATURES: u8 = 12;

/// The one of these features that the fewest instructions are likely to have. Without any, it gives all features.
fn rarest(features: u64) -> u64 {
    const OPS: u64 = u64::MAX << FIXED_FEATURES;
    let by_rarity = [UNDEFINED, ZERO, ONE, ALL_ONES, UNIT, REPEATED, SHARED, CONSTANT, OPS, BOOLEANS];
    by_rarity.into_iter().map(|kind| kind & features).find(|&found| found != 0).unwrap_or(u64::MAX)
}

/// The commonest ops, which have a bit to themselves.
const COMMON_OPS: [AluOp; 8] =
    [AluOp::FADD, AluOp::FSUB, AluOp::FMUL, AluOp::FFMA, AluOp::FNEG, AluOp::FDIV, AluOp::IADD, AluOp::BCSEL];

fn op_feature(op: AluOp) -> u64 {
    const FIRST_SHARED: usize = FIXED_FEATURES as usize + COMMON_OPS.len();
    static POSITIONS: [u8; 1 << u8::BITS] = {
        let (mut positions, mut at) = ([0; 1 << u8::BITS], 0);
        while at < positions.len() {
            positions[at] = (FIRST_SHARED + at % (64 - FIRST_SHARED)) as u8;
            at += 1;
        }
        at = 0;
        while at < COMMON_OPS.len() {
            positions[COMMON_OPS[at].0 as usize] = FIXED_FEATURES + at as u8;
            at += 1;
        }
        positions
    };
    1 << POSITIONS[usize::from(op.0)]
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

/// The features that the operands of an ALU instruction may have.
#[derive(Clone, Copy)]
pub(in crate::passes::optimize) struct Features {
    features: u64,
    /// The [bits](bit_of) of the operands and of theirs.
    values: u64,
}

impl Features {
    /// Whether each operand is a constant or undefined.
    pub(in crate::passes::optimize) fn are_constant(self) -> bool {
        self.features & VARIES == 0
    }

    pub(in crate::passes::optimize) fn has_vector_constant(self) -> bool {
        self.features & VECTOR_CONSTANT != 0
    }

    /// A hash of an instruction and of what a pattern sees below it.
    pub(super) fn fingerprint(self, body: &Body, instr: Instr) -> u32 {
        let mut hasher = WordHasher::default();
        let hash = body.hash_instr(instr);
        hasher
            .write_u64(self.features ^ self.values.rotate_left(32) ^ u64::from(hash.near.unwrap_or(0)) << 40);
        hasher.finish() as u32 ^ hash.bits
    }
}

/// What one value adds to the features of an instruction that reads it.
#[derive(Clone, Copy, Default)]
struct Offer {
    /// It is 0 until they have been worked out.
    features: u64,
    /// The [bit](bit_of) of the value, and those of its own operands.
    values: u64,
}

/// Values that share a bit only let more rules through.
fn bit_of(value: Value) -> u64 {
    1 << (value.index() % 64)
}

/// The offers of the values that a walk has passed.
pub(in crate::passes::optimize) struct Traits(Vec<Offer>);

impl Traits {
    pub(in crate::passes::optimize) fn new(body: &Body) -> Self {
        Self(vec![Offer::default(); body.bound() + body.bound() / 4])
    }

    /// Takes each ALU instruction in order, with its sources up to date.
    #[inline(always)]
    pub(in crate::passes::optimize) fn visit(&mut self, body: &Body, instr: Instr, op: AluOp) -> Features {
        if self.0.len() < body.bound() {
            self.grow(body);
        }
        let only_if = |condition: bool, features: u64| if condition { features } else { 0 };
        let (this, offers) = (body.at(instr), &mut self.0[..]);
        let (mut found, mut operands, mut seen) = (0, 0, 0);
        this.for_each_source(
            #[inline(always)]
            |source| {
                let offer = &mut offers[source.index()];
                if offer.features == 0 {
                    *offer = Offer { features: features_of_leaf(body.at(source)), values: bit_of(source) };
                }
                found |= offer.features
                    | only_if(operands & bit_of(source) != 0, REPEATED)
                    | only_if(seen & offer.values != 0, SHARED);
                (operands, seen) = (operands | bit_of(source), seen | offer.values);
            },
        );
        let features = op_feature(op)
            | VARIES
            | only_if(this.shape().bit_size() == 1, BOOLEANS)
            | only_if(found & CONSTANT != 0, INNER_CONSTANT)
            | only_if(found & REPEATED != 0, SHARED);
        offers[instr.index()] = Offer { features, values: operands | bit_of(Value(instr.0)) };
        Features { features: found, values: seen }
    }

    /// Says that an ALU instruction has become one of another class.
    pub(in crate::passes::optimize) fn forget(&mut self, instr: Instr) {
        self.0[instr.index()] = Offer::default();
    }

    #[cold]
    fn grow(&mut self, body: &Body) {
        self.0.resize(body.bound() + body.bound() / 4, Offer::default());
    }
}

/// The features of an operand that is no ALU instruction.
#[inline]
fn features_of_leaf(definition: InstrRef<'_>) -> u64 {
    let shape = definition.shape();
    let features = match (definition.class(), definition.const_u32()) {
        (Class::Undef, _) => UNDEFINED,
        (_, Some(0 | 0x8000_0000)) => CONSTANT | ZERO,
        (_, Some(1)) => CONSTANT | ONE,
        (_, Some(u32::MAX)) => CONSTANT | ALL_ONES,
        (_, Some(bits)) if f32::from_bits(bits).abs() == 1.0 => CONSTANT | UNIT,
        (_, Some(_)) => CONSTANT,
        (Class::Const, _) if shape.components() > 1 => {
            CONSTANT | ZERO | ONE | ALL_ONES | UNIT | VECTOR_CONSTANT
        }
        (Class::Const, _) => CONSTANT | ZERO | ONE | ALL_ONES | UNIT,
        _ => VARIES,
    };
    features | if shape.bit_size() == 1 { BOOLEANS } else { 0 }
}
