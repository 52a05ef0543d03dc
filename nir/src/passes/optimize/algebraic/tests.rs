//! Checks every rule against the folder, on edge values.

use super::*;

const INTEGERS: [u64; 9] = [0, 1, 2, 3, 8, 31, 1 << 31, (1 << 31) - 1, u64::MAX];
const FLOATS: [f64; 11] = [0.0, -0.0, 1.0, -1.0, 0.25, 3.0, -2.5, 1e-40, 3e38, f64::INFINITY, f64::NAN];

/// One choice of operands, which take their sizes from the operations that read them.
struct Trial {
    choices: [usize; MAX_BINDINGS],
    bound: [Option<Literal>; MAX_BINDINGS],
    /// What the operands or the results on the way touch.
    touches: FloatDemands,
    bit_size: u8,
}

impl Trial {
    fn evaluate(&mut self, pattern: &Pattern, class: AluClass, bit_size: u8) -> Option<Literal> {
        let shape = Shape::scalar(bit_size);
        let literal = match *pattern {
            Pattern::Any(slot) | Pattern::Such(slot, _) => {
                let bits = match class {
                    AluClass::Float => Literal::float_bits(FLOATS[self.choices[slot]], bit_size),
                    _ => *INTEGERS.get(self.choices[slot])?,
                };
                let literal = *self.bound[slot].get_or_insert(Literal::splat(shape, bits));
                let passes = match pattern {
                    Pattern::Such(_, Test::PowerOfTwo) => bits.is_power_of_two(),
                    Pattern::Such(_, Test::ExactReciprocal) => [0.25, -1.0].contains(&literal.float(0)),
                    Pattern::Such(_, Test::Boolean) => bit_size == 1,
                    Pattern::Such(_, Test::Undefined) => false,
                    _ => true,
                };
                Some(literal).filter(|literal| passes && literal.shape() == shape)?
            }
            Pattern::Float(_) if bit_size == 1 => return None,
            Pattern::Int(_) | Pattern::Float(_) => {
                Some(Literal::splat(shape, constant_bits(pattern, bit_size)))
                    .filter(|_| class.admits(bit_size))?
            }
            Pattern::Op(op, operands) => {
                let is_free =
                    op.result().bit_size != 0 || op.properties().contains(AluProperties::CONVERSION);
                let shared = if is_free { self.bit_size } else { bit_size };
                let sources = op.sources().zip(operands).map(|(ty, operand)| {
                    let size = if ty.bit_size == 0 { shared } else { ty.bit_size };
                    ty.class.admits(size).then(|| self.evaluate(operand, ty.class, size))?
                });
                let sources: Option<Vec<_>> = sources.collect();
                op.fold(shape, &sources?).filter(|_| [0, bit_size].contains(&op.result().bit_size))?
            }
        };
        if class == AluClass::Float {
            self.touches.set(
                FloatDemands::NAN,
                self.touches.contains(FloatDemands::NAN) || literal.float(0).is_nan(),
            );
            self.touches.set(
                FloatDemands::INF,
                self.touches.contains(FloatDemands::INF) || literal.float(0).is_infinite(),
            );
        }
        Some(literal)
    }
}

fn slot_count(pattern: &Pattern) -> u32 {
    match *pattern {
        Pattern::Any(slot) | Pattern::Such(slot, _) => slot as u32 + 1,
        Pattern::Op(_, operands) => operands.iter().map(slot_count).max().unwrap_or(0),
        _ => 0,
    }
}

fn agree(rule: &Rule, class: AluClass, old: Literal, new: Literal) -> bool {
    let (x, y) = (old.float(0), new.float(0));
    old == new
        || class == AluClass::Float
            && (x.is_nan() && y.is_nan()
                || x == y && rule.changes.contains(FloatDemands::SIGNED_ZERO)
                || rule.changes.contains(FloatDemands::ROUNDING) && (x - y).abs() <= x.abs() * 1e-6)
}

#[test]
fn each_rule_keeps_all_that_it_does_not_own_up_to() {
    for rule in RULES {
        let Pattern::Op(op, operands) = rule.from else { panic!("{rule:?} matches no operation") };
        let mut checked = operands.iter().any(|operand| matches!(operand, Pattern::Such(_, Test::Undefined)));
        let sizes = [(1, 1), (1, 32), (32, 32)].into_iter();
        for ((result_size, bit_size), number) in
            sizes.flat_map(|sizes| (0..FLOATS.len().pow(slot_count(&rule.from))).map(move |n| (sizes, n)))
        {
            let choices = [0, 1, 2, 3].map(|slot| number / FLOATS.len().pow(slot) % FLOATS.len());
            let mut trial =
                Trial { choices, bound: [None; MAX_BINDINGS], touches: FloatDemands::empty(), bit_size };
            let result = op.result();
            let size = if result.bit_size == 0 { result_size } else { result.bit_size };
            let old = trial.evaluate(&rule.from, result.class, size).filter(|_| result.class.admits(size));
            if let Some(old) = old.filter(|_| !trial.touches.intersects(rule.changes))
                && let Some(new) = trial.evaluate(&rule.to, result.class, size)
            {
                assert!(
                    agree(rule, result.class, old, new),
                    "{rule:?} fails for {choices:?} at {bit_size} bits"
                );
                checked = true;
            }
        }
        assert!(checked, "{rule:?} was never tried");
    }
}
