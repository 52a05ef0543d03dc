//! The conditions that a rule may put on an operand. `docs/optimization.md` lists them, and a test keeps it complete.

use crate::analysis::{FloatRange, IntegerRange, Ranges};
use crate::{AluClass, AluSrc, Body, InstrKind, Literal, Shape};

/// An operand at one position of a match.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) body: &'a Body,
    pub(super) ranges: &'a Ranges,
    pub(super) src: AluSrc,
    pub(super) position: u8,
    /// The shape of the whole pattern's result, and the bit size of the op that reads the operand.
    pub(super) result: Shape,
    pub(super) user_bits: u8,
}

/// What the [filter](super::filter) may assume of an operand that meets a condition.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Implies {
    Nothing,
    Constant,
    Undefined,
    Boolean,
}

enum Test {
    One(fn(Subject<'_>) -> bool),
    /// It also looks at an earlier operand, which comes second.
    Two(fn(Subject<'_>, Subject<'_>) -> bool),
}

use Implies::{Boolean, Constant, Nothing, Undefined};
use Test::{One, Two};

/// Floats of this magnitude are normal at every size, as are their reciprocals.
const MODERATE: std::ops::RangeInclusive<f64> = 1.0 / 16384.0..=16384.0;
/// A larger term may be there to round off bits, as in `(x + 1024.0) - 1024.0`. It also bounds a float that is squared.
const MAX_TERM: f64 = 128.0;

#[rustfmt::skip]
static ROWS: [(&str, Implies, Test); 30] = [
    ("constant", Constant, One(|a| a.bits().is_some())),
    ("undefined", Undefined, One(|a| a.body.is_undef(a.src.value()))),
    ("boolean", Boolean, One(|a| a.bit_size() == 1)),
    ("result_size", Nothing, One(|a| a.bit_size() == a.result.bit_size())),
    // A shader may move or store other sizes without arithmetic of their type.
    ("gives_word", Nothing, One(|a| a.result.bit_size() == 32)),
    ("widened", Nothing, One(|a| a.user_bits > a.bit_size())),
    ("widened_word", Nothing, One(|a| a.user_bits > 32 && a.bit_size() == 32)),
    ("cut_later", Nothing, One(|a| a.user_bits >= a.result.bit_size())),
    ("through_8", Nothing, One(|a| a.is_word_cut_to(8))),
    ("through_16", Nothing, One(|a| a.is_word_cut_to(16))),
    ("power_of_two", Constant, One(|a| a.bits().is_some_and(u64::is_power_of_two))),
    ("positive_power_of_two", Constant, One(|a| a.bits().is_some_and(u64::is_power_of_two) && a.smallest() > 0)),
    ("count", Constant, One(|a| a.is_count_with(0))),
    ("count_with", Constant, Two(|a, b| b.bits().is_some_and(|other| a.is_count_with(other)))),
    ("not_negative", Nothing, One(|a| a.smallest() >= 0)),
    ("positive", Nothing, One(|a| a.smallest() > 0)),
    ("covers", Constant, Two(|a, b| a.bits().is_some_and(|mask| b.integer().possible_bits() & !mask == 0))),
    ("above", Nothing, Two(|a, b| a.integer().unsigned().start() > b.integer().unsigned().end())),
    ("at_least", Nothing, Two(|a, b| a.integer().unsigned().start() >= b.integer().unsigned().end())),
    ("signed_at_least", Nothing, Two(|a, b| a.smallest() >= *b.integer().signed().end())),
    ("float_not_negative", Nothing, One(|a| a.is_never(FloatRange::NEGATIVE))),
    ("float_at_most_one", Nothing, One(|a| a.is_never(FloatRange::ABOVE_ONE))),
    ("float_unit", Nothing, One(|a| a.is_never(FloatRange::NEGATIVE | FloatRange::ABOVE_ONE))),
    ("float_computed", Nothing, One(|a| a.is_computed_float())),
    ("moderate", Constant, One(|a| is_moderate(a.float()))),
    ("moderate_positive", Constant, One(|a| (1.0 / MAX_TERM..=MAX_TERM).contains(&a.float()))),
    ("exact_reciprocal", Constant, One(|a| is_moderate(a.float()) && a.float().to_bits() << 12 == 0)),
    ("factor_with", Constant, Two(|a, b| is_moderate(a.float()) && is_moderate(a.float() * b.float()))),
    ("near", Constant, Two(|a, b| is_moderate(a.float()) && (0.125..=8.0).contains(&(a.float() / b.float()).abs()))),
    ("term_with", Constant, Two(|a, b| a.is_term_with(b.float()))),
];

fn is_moderate(number: f64) -> bool {
    MODERATE.contains(&number.abs())
}

/// A row of the table, with the earlier operand that it names, if it does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Condition {
    row: usize,
    pub(super) other: usize,
}

impl Condition {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(Self { row: ROWS.iter().position(|row| row.0 == name)?, other: 0 })
    }

    pub(super) fn implies(self) -> Implies {
        ROWS[self.row].1
    }

    pub(super) fn names_another(self) -> bool {
        matches!(ROWS[self.row].2, Two(_))
    }

    /// Whether it holds at every position. `other` is the operand that it names.
    pub(super) fn holds(self, subject: Subject<'_>, other: Option<AluSrc>) -> bool {
        let mut each = (0..subject.result.components()).map(|position| Subject { position, ..subject });
        match ROWS[self.row].2 {
            One(test) => each.all(test),
            Two(test) => {
                other.is_some_and(|src| each.all(|subject| test(subject, Subject { src, ..subject })))
            }
        }
    }
}

impl Subject<'_> {
    fn bit_size(self) -> u8 {
        self.body.shape(self.src.value()).bit_size()
    }

    fn component(self) -> u8 {
        self.src.swizzle().get(self.position)
    }

    fn bits(self) -> Option<u64> {
        Some(self.body.as_const(self.src.value())?.bits(self.component()))
    }

    /// A constant as a float. Anything else gives a NaN.
    fn float(self) -> f64 {
        let bits = self.bits().filter(|_| self.bit_size() >= 16);
        bits.map_or(f64::NAN, |bits| Literal::float_value(bits, self.bit_size()))
    }

    fn integer(self) -> IntegerRange {
        self.ranges.integer(self.body, self.src.value(), self.component())
    }

    fn smallest(self) -> i64 {
        *self.integer().signed().start()
    }

    fn is_never(self, classes: FloatRange) -> bool {
        !self.ranges.float(self.body, self.src.value(), self.component()).intersects(classes)
    }

    /// Whether it is no denormal, or one that might already have been flushed.
    fn is_computed_float(self) -> bool {
        match self.body.kind(self.src.value()) {
            InstrKind::Const(_) => self.float() == 0.0 || self.float().abs() >= *MODERATE.start(),
            InstrKind::Alu(alu) => alu.op().result().class() == AluClass::Float,
            kind => matches!(kind, InstrKind::Tex),
        }
    }

    fn is_word_cut_to(self, bit_size: u8) -> bool {
        (self.bit_size(), self.user_bits, self.result.bit_size()) == (32, bit_size, 32)
    }

    fn is_count_with(self, other: u64) -> bool {
        self.bits().is_some_and(|count| count.saturating_add(other) < self.user_bits.into())
    }

    /// Whether both terms are small, and their sum and difference need no rounding.
    fn is_term_with(self, other: f64) -> bool {
        let (own, bit_size) = (self.float(), self.bit_size());
        let is_exact = |sum: f64| {
            Literal::float_value(Literal::float_bits(sum, bit_size), bit_size) == sum
                && (sum == 0.0 || is_moderate(sum))
        };
        own.abs().max(other.abs()) <= MAX_TERM
            && is_moderate(own)
            && is_exact(own + other)
            && is_exact(own - other)
            && (own + other) - other == own
    }
}

#[test]
fn the_manual_lists_each_condition() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/optimization.md")).unwrap();
    for (name, ..) in &ROWS {
        assert!(manual.contains(&format!("`{name}")), "{name}");
    }
}
