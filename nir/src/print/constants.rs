//! Prints constant scalars and vectors, and the initializers of variables.

use std::fmt::{self, Display, Formatter};

use super::{Printer, join, show};
use crate::{Constant, ConstantKind, Literal};

/// `(0x3f800000 = 1.0, 0x00000002 = 2)`. Values have no type, so the readable form is a guess.
pub(super) fn literal(literal: Literal) -> impl Display {
    let component = move |at| {
        show(move |f| match usize::from(literal.shape().bit_size() / 4) {
            0 => write!(f, "{}", guess(literal, at)),
            digits => write!(f, "0x{:0digits$x} = {}", literal.bits(at), guess(literal, at)),
        })
    };
    show(move |f| match literal.shape().components() {
        0 => f.write_str("(null)"),
        count => write!(f, "({})", show(|f| join(f, ", ", (0..count).map(component)))),
    })
}

/// Below these magnitudes, the bits of a half or of a wider float are more likely a small integer.
const SMALLEST_PLAUSIBLE_HALF: f64 = 1e-4;
const SMALLEST_PLAUSIBLE_FLOAT: f64 = 1e-30;

/// A component as a float if it is one of a plausible magnitude, and else as an integer.
pub(super) fn guess(literal: Literal, at: u8) -> impl Display {
    show(move |f| {
        let (bit_size, float) = (literal.shape().bit_size(), literal.float(at));
        let smallest = if bit_size == 16 { SMALLEST_PLAUSIBLE_HALF } else { SMALLEST_PLAUSIBLE_FLOAT };
        match bit_size {
            1 => write!(f, "{}", literal.bits(at) != 0),
            _ if bit_size == 8 || float.is_nan() || float.abs() < smallest => {
                write!(f, "{}", literal.int(at))
            }
            64 => write!(f, "{float:?}"),
            _ => write!(f, "{:?}", float as f32),
        }
    })
}

/// How often each aggregate constant is used. One with several uses is declared once and then named, because writing it
/// out at each use could make the text exponential.
pub(super) struct Sharing {
    /// The canonical numbers of those with several uses. A position here is the printed number.
    shared: Vec<u32>,
}

impl Printer<'_> {
    pub(super) fn sharing(&self) -> Sharing {
        let (shader, order) = (self.shader, &self.order);
        let initializers = shader.variables().filter_map(|(_, variable)| variable.initializer);
        let parts = order.constants.iter().flat_map(|&constant| shader.constants.stored_parts(constant));
        let mut counts = vec![0_usize; order.constants.len()];
        for constant in initializers.chain(parts).filter(|&constant| self.has_parts(constant)) {
            counts[order.constant_number(constant) as usize] += 1;
        }
        Sharing {
            shared: (0..).zip(counts).filter(|&(_, count)| count > 1).map(|(number, _)| number).collect(),
        }
    }

    fn has_parts(&self, constant: Constant) -> bool {
        matches!(self.shader.constant_kind(constant), ConstantKind::Aggregate(_) | ConstantKind::Splat(_))
    }

    fn shared_number(&self, sharing: &Sharing, constant: Constant) -> Option<usize> {
        sharing.shared.binary_search(&self.order.constant_number(constant)).ok()
    }

    pub(super) fn write_shared_constants(&self, f: &mut Formatter<'_>, sharing: &Sharing) -> fmt::Result {
        for (number, &canonical) in sharing.shared.iter().enumerate() {
            write!(f, "decl_const const#{number} = ")?;
            self.write_parts(f, sharing, self.order.constants[canonical as usize])?;
            writeln!(f)?;
        }
        Ok(())
    }

    pub(super) fn write_constant(
        &self,
        f: &mut Formatter<'_>,
        sharing: &Sharing,
        constant: Constant,
    ) -> fmt::Result {
        match self.shader.constant_kind(constant) {
            ConstantKind::Null => f.write_str("null"),
            ConstantKind::Literal(value) => write!(f, "{}", literal(value)),
            ConstantKind::Address(variable, 0) => write!(f, "&{}", self.variable_label(variable)),
            ConstantKind::Address(variable, offset) => {
                write!(f, "&{}{offset:+}", self.variable_label(variable))
            }
            _ => match self.shared_number(sharing, constant) {
                Some(number) => write!(f, "const#{number}"),
                None => self.write_parts(f, sharing, constant),
            },
        }
    }

    /// Writes `{ a, b }`, or `{ a, ... }` for a splat. Open aggregates wait on a stack, since the input picks the depth.
    fn write_parts(&self, f: &mut Formatter<'_>, sharing: &Sharing, aggregate: Constant) -> fmt::Result {
        let mut open = vec![(aggregate, 0)];
        while let Some((constant, index)) = open.pop() {
            let is_splat = matches!(self.shader.constant_kind(constant), ConstantKind::Splat(_));
            let Some(part) = self.shader.constant_part(constant, index).filter(|_| !is_splat || index == 0)
            else {
                f.write_str(if is_splat {
                    ", ... }"
                } else if index == 0 {
                    "{}"
                } else {
                    " }"
                })?;
                continue;
            };
            f.write_str(if index == 0 { "{ " } else { ", " })?;
            open.push((constant, index + 1));
            // An aggregate with only this use is written in place.
            if self.has_parts(part) && self.shared_number(sharing, part).is_none() {
                open.push((part, 0));
            } else {
                self.write_constant(f, sharing, part)?;
            }
        }
        Ok(())
    }
}
