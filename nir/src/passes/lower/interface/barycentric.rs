//! The place in a pixel at which a fragment shader reads an input.

use super::place::Place;
use crate::{Builder, BuiltIn, IntrinsicOp as Op, Qualifiers, Shape, Value};

/// A `load_barycentric_*` that is still to be built.
#[derive(Clone, Copy)]
pub(super) struct Barycentric {
    op: Op,
    /// The sample or the offset.
    operand: Option<Value>,
    no_perspective: bool,
}

impl Barycentric {
    /// Where a load or an interpolation reads `input`. Gives `None` for any other op.
    pub(super) fn of(op: Op, operand: Option<Value>, input: &Place) -> Option<Self> {
        let has = |qualifier| input.qualifiers.contains(qualifier);
        let op = match op {
            Op::LOAD_DEREF if has(Qualifiers::SAMPLE) => Op::LOAD_BARYCENTRIC_SAMPLE,
            Op::LOAD_DEREF if !has(Qualifiers::CENTROID) => Op::LOAD_BARYCENTRIC_PIXEL,
            Op::LOAD_DEREF | Op::INTERP_DEREF_AT_CENTROID => Op::LOAD_BARYCENTRIC_CENTROID,
            Op::INTERP_DEREF_AT_SAMPLE => Op::LOAD_BARYCENTRIC_AT_SAMPLE,
            Op::INTERP_DEREF_AT_OFFSET => Op::LOAD_BARYCENTRIC_AT_OFFSET,
            _ => return None,
        };
        let no_perspective = match input.built_in {
            Some(BuiltIn::BaryCoord) => false,
            Some(BuiltIn::BaryCoordNoPersp) => true,
            _ => has(Qualifiers::NO_PERSPECTIVE),
        };
        Some(Self { op, operand, no_perspective })
    }

    pub(super) fn is_pixel_center(self) -> bool {
        self.op == Op::LOAD_BARYCENTRIC_PIXEL
    }

    pub(super) fn build(self, b: &mut Builder<'_>) -> Value {
        Value(
            b.intrinsic(self.op, Shape::new(32, 2), self.operand.as_slice(), &[self.no_perspective.into()]).0,
        )
    }
}
