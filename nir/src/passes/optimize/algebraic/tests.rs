//! Checks every rule against the folder, on edge values, and the messages of the parser.
//!
//! A trial builds a rule's pattern with a constant for each operand, and lets the real matcher apply that one rule. A
//! constant's range is exact, so the conditions on ranges are tried as well.

use super::filter::Orders;
use super::rules::MAX_BINDINGS;
use super::*;
use crate::passes::optimize::float_rules::FloatDemands;
use crate::{AluProperties, AluSrc, Body, Shape};
use crate::{Function, Stage};

const INTEGERS: [u64; 10] = [0, 1, 2, 3, 8, 31, 0xf0, 1 << 31, (1 << 31) - 1, u64::MAX];
const FLOATS: [f64; 12] = [0.0, -0.0, 1.0, -1.0, 0.25, 3.0, -2.5, 0.1, 1e-40, 3e38, f64::INFINITY, f64::NAN];
/// The size of the result where that is free, and the sizes below its first and its second comparison or conversion.
const SIZES: [[u8; 3]; 11] = [
    [1, 1, 1],
    [1, 64, 32],
    [32, 8, 32],
    [32, 16, 32],
    [1, 32, 32],
    [32, 32, 32],
    [16, 32, 16],
    [64, 32, 16],
    [16, 32, 64],
    [32, 16, 64],
    [8, 8, 8],
];

/// One choice of operands, which take their sizes from the operations that read them.
struct Trial {
    choices: [usize; MAX_BINDINGS],
    bound: [Option<Value>; MAX_BINDINGS],
}

impl Trial {
    fn build(
        &mut self,
        b: &mut Builder<'_>,
        pattern: &Pattern,
        class: AluClass,
        sizes: &[u8],
    ) -> Option<Value> {
        let bit_size = Some(sizes[0]).filter(|&size| class.admits(size))?;
        match *pattern {
            Pattern::Operand(slot, condition) => {
                let bits = match class {
                    AluClass::Float => Literal::float_bits(FLOATS[self.choices[slot]], bit_size),
                    _ => *INTEGERS.get(self.choices[slot])?,
                };
                let is_undefined = condition.is_some_and(|it| it.implies() == conditions::Implies::Undefined);
                let make =
                    || if is_undefined { b.undef(Shape::scalar(bit_size)) } else { b.imm(bits, bit_size) };
                Some(*self.bound[slot].get_or_insert_with(make))
                    .filter(|&it| b.shape(it).bit_size() == bit_size)
            }
            Pattern::Int(_) | Pattern::Float(_) => Some(b.imm(pattern.constant_bits(bit_size)?, bit_size)),
            Pattern::Op { op, ref operands, .. } => {
                let is_free =
                    op.result().bit_size != 0 || op.properties().contains(AluProperties::CONVERSION);
                let below = if is_free { &sizes[1.min(sizes.len() - 1)..] } else { sizes };
                let srcs = op.sources().zip(operands).map(|(ty, operand)| {
                    let class = if op == AluOp::BCSEL && ty.bit_size == 0 { class } else { ty.class };
                    let fixed = [ty.bit_size, below[0]];
                    self.build(b, operand, class, if ty.bit_size == 0 { below } else { &fixed })
                        .map(AluSrc::from)
                });
                let srcs: Vec<AluSrc> = srcs.collect::<Option<_>>()?;
                let fits =
                    op.result().class.admits(bit_size) && [0, bit_size].contains(&op.result().bit_size);
                fits.then(|| b.alu_with(op, Shape::scalar(bit_size), &srcs))
            }
        }
    }
}

/// Folds a tree, and notes the NaNs and infinities among the floats in it. An undefined operand gives `None`.
fn evaluate(body: &Body, value: Value, touches: &mut FloatDemands) -> Option<Literal> {
    let Some(alu) = body.as_alu(value) else { return Some(body.as_const(value)?.literal()) };
    let operands: Vec<Literal> =
        alu.srcs().map(|src| evaluate(body, src.value, touches)).collect::<Option<_>>()?;
    let result = alu.op().fold(alu.shape(), &operands)?;
    for (ty, literal) in alu.op().sources().zip(&operands).chain([(alu.op().result(), &result)]) {
        let number = if ty.class == AluClass::Float { literal.float(0) } else { 0.0 };
        touches.set(FloatDemands::NAN, touches.contains(FloatDemands::NAN) || number.is_nan());
        touches.set(FloatDemands::INF, touches.contains(FloatDemands::INF) || number.is_infinite());
    }
    Some(result)
}

fn slot_count(pattern: &Pattern) -> u32 {
    match pattern {
        Pattern::Operand(slot, _) => *slot as u32 + 1,
        Pattern::Op { operands, .. } => operands.iter().map(slot_count).max().unwrap_or(0),
        _ => 0,
    }
}

fn agree(rule: &Rule, is_float: bool, old: Literal, new: Literal) -> bool {
    let (x, y) = (old.float(0), new.float(0));
    let (epsilon, tiny) = if old.shape().bit_size() == 16 { (2e-3, 1e-4) } else { (1e-6, 1e-37) };
    old == new
        || is_float
            && (x.is_nan() && y.is_nan()
                || x == y && rule.changes.contains(FloatDemands::SIGNED_ZERO)
                || rule.changes.contains(FloatDemands::ROUNDING) && is_near(rule, x, y, epsilon, tiny))
}

/// Sums may cancel, so their error counts from the terms, which are at most 3 where that matters.
fn is_near(rule: &Rule, x: f64, y: f64, epsilon: f64, tiny: f64) -> bool {
    let is_sum =
        matches!(rule.from, Pattern::Op { op: AluOp::FADD | AluOp::FSUB | AluOp::FFMA | AluOp::FLRP, .. });
    (x - y).abs() <= tiny + epsilon * if is_sum { x.abs().max(4.0) } else { x.abs() }
}

/// Gives `None` if the rule did not apply, and else whether it kept the result.
fn try_rule(rule: &Rule, choices: [usize; MAX_BINDINGS], sizes: [u8; 3], options: &Options) -> Option<bool> {
    let mut shader = Shader::new(Stage::Compute);
    let (function, floats) = (shader.add_function(Function::new(&[])), FloatRules::new(&shader));
    let (rewriter, b) = (Rewriter::new(&shader, options, &floats), &mut shader.builder(function));
    let Pattern::Op { op, .. } = rule.from else { panic!("{rule:?} matches no operation") };
    // A select is tried on floats if the rule is about them.
    let class =
        if op == AluOp::BCSEL && !rule.changes.is_empty() { AluClass::Float } else { op.result().class };
    let sizes = [if op.result().bit_size == 0 { sizes[0] } else { op.result().bit_size }, sizes[1], sizes[2]];
    let value = Trial { choices, bound: [None; MAX_BINDINGS] }.build(b, &rule.from, class, &sizes)?;
    // An interpolation that far outside its ends cancels to nothing, however it is written.
    if op == AluOp::FLRP && FLOATS[choices[2]] == 3e38 {
        return None;
    }
    let mut touches = FloatDemands::empty();
    let old = evaluate(b, value, &mut touches);
    rewriter.try_rule(b, value.instr(), rule, Orders::all()).then(|| {
        let new = evaluate(b, b.current(value), &mut FloatDemands::empty());
        let is_float = class == AluClass::Float;
        old.is_none_or(|old| {
            touches.intersects(rule.changes) || new.is_some_and(|new| agree(rule, is_float, old, new))
        })
    })
}

#[test]
fn each_rule_keeps_all_that_it_does_not_own_up_to() {
    let (options, mut faults) = (Options::new(), Vec::new());
    let lines = BUILT_IN.text().lines().filter(|line| line.starts_with('('));
    for (rule, line) in BUILT_IN.0.rules.iter().zip(lines) {
        let choices = |number| [0, 1, 2, 3].map(|slot| number / FLOATS.len().pow(slot) % FLOATS.len());
        let all_choices = (0..FLOATS.len().pow(slot_count(&rule.from))).map(choices);
        let trials = all_choices.flat_map(|choices| SIZES.map(|sizes| (choices, sizes)));
        let outcomes: Vec<_> =
            trials.filter_map(|it| Some((try_rule(rule, it.0, it.1, &options)?, it))).collect();
        match outcomes.iter().find(|outcome| !outcome.0) {
            Some((_, (choices, sizes))) => {
                faults.push(format!("{line} fails for {choices:?} at {sizes:?} bits"))
            }
            None if outcomes.is_empty() => faults.push(format!("{line} never applied")),
            None => {}
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_wrong_rule_is_refused_with_its_line_and_cause() {
    for (text, expected) in [
        (
            "(iadd a 0) => a;\r\n(iplus a 0) => a;",
            "line 2: expected the name of a per-component op, but found \"iplus\"",
        ),
        ("(fdot3 a a) => a;", "line 1: expected the name of a per-component op, but found \"fdot3\""),
        ("(iadd a) => a;", "line 1: expected an operand, but found \")\""),
        ("(iadd a 0) => b;", "line 1: the replacement names an operand that the pattern lacks"),
        ("(iand {a: covers b} b) => b;", "line 1: expected an earlier operand, but found \"b\""),
        ("\u{feff}// A comment.\n(ineg a) => a", "line 2: expected `;`, but the text ends"),
        (&"(ineg ".repeat(1000), "line 1: one side of a rule may have at most 8 operations"),
    ] {
        assert_eq!(text.parse::<Rules>().unwrap_err().message(), expected);
    }
}
