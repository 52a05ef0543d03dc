//! Turning tests of phis into plain phis of Booleans, and those into the conditions that they repeat.

use crate::passes::optimize::float_rules::FloatRules;
use crate::passes::optimize::fold;
use crate::passes::phis::value_on;
use crate::{Body, Builder, Cursor, If, Instr, Shape, Value};

/// The most phis and constants that one comparison is folded through.
const MAX_CHOICES: usize = 24;

/// The if that a phi follows, if it follows one.
pub(super) fn if_before(body: &Body, phi: Value) -> Option<If> {
    // A phi of a loop's header or end is never entered from a list of an if.
    let edge = body.as_phi(phi)?.edge(0)?;
    body.as_if(edge).filter(|node| node.start != edge)
}

/// Replaces `phi(true, false)` after an if with its condition, and `phi(false, true)` with the negation.
pub(super) fn replace_by_condition(b: &mut Builder<'_>, phi: Value) -> bool {
    let Some(node) = if_before(b, phi).filter(|_| b.shape(phi) == Shape::BOOL) else { return false };
    let (condition, values) =
        (b.condition(node), [node.else_marker, node.end].map(|edge| value_on(b, phi, edge)));
    let new = match values.map(|value| b.const_bits(value)) {
        [Some(1), Some(0)] => condition,
        [Some(0), Some(1)] => {
            b.set_cursor(Cursor::BlockEnd(node.start));
            b.inot(condition)
        }
        _ => return false,
    };
    b.replace(phi, new);
    true
}

/// Replaces a Boolean operation on constants and one phi, if the phi chooses among constants or further such phis.
pub(super) fn fold_comparison(b: &mut Builder<'_>, rules: &FloatRules, value: Value) -> bool {
    let mut varying = b.sources(value.instr()).filter(|&source| b.as_const(source).is_none());
    let (Shape::BOOL, Some(phi), None) = (b.shape(value), varying.next(), varying.next()) else {
        return false;
    };
    drop(varying);
    let Some(tree) = b.as_phi(phi).and_then(|_| Choice::of(b, rules, value, phi, &mut { MAX_CHOICES }))
    else {
        return false;
    };
    let folded = tree.build(b);
    b.replace(value, folded);
    replace_by_condition(b, folded);
    true
}

/// What an operation gives for each value that its phi can have.
enum Choice {
    Constant(bool),
    Undefined,
    Phi(Value, Vec<(Instr, Choice)>),
}

impl Choice {
    /// `fuel` bounds the recursion, also around loops.
    fn of(body: &Body, rules: &FloatRules, test: Value, operand: Value, fuel: &mut usize) -> Option<Self> {
        *fuel = fuel.checked_sub(1)?;
        if let Some(phi) = body.as_phi(operand) {
            let edges =
                phi.incoming().map(|(edge, value)| Some((edge, Self::of(body, rules, test, value, fuel)?)));
            return Some(Self::Phi(operand, edges.collect::<Option<_>>()?));
        }
        if body.is_undef(operand) {
            return Some(Self::Undefined);
        }
        let chosen = body.as_const(operand)?;
        let bits = |_, source, component| body.as_const(source).unwrap_or(chosen).bits(component);
        Some(Self::Constant(fold::evaluate(rules, body, body.as_alu(test)?, bits)?.bits(0) != 0))
    }

    fn build(self, b: &mut Builder<'_>) -> Value {
        match self {
            Self::Constant(holds) => b.at_start(|b| b.imm_bool(holds)),
            Self::Undefined => b.at_start(|b| b.undef(Shape::BOOL)),
            Self::Phi(old, edges) => {
                let incoming: Vec<_> =
                    edges.into_iter().map(|(edge, choice)| (edge, choice.build(b))).collect();
                b.phi(old.instr(), Shape::BOOL, &incoming)
            }
        }
    }
}
