//! Accesses that are flagged [`Access::WIDENED`]. Their extra bytes may lie beyond the memory's end, and an atomic leaves
//! those bytes alone that its operand cannot change.

use nir::{Access, AtomicOp, Shape};

use super::Machine;
use super::access::Target;
use super::subgroup::Invocation;
use crate::error::Result;
use crate::resources::Window;
use crate::value::{Scalar, Vector};

const BYTE: Shape = Shape::scalar(8);

/// Whether a widened access starts inside its memory and ends outside.
pub(super) fn overhangs(window: Window, offset: u64, shape: Shape, target: Target) -> bool {
    target.access.contains(Access::WIDENED) && offset < window.size && window.size - offset < size_of(shape)
}

fn size_of(shape: Shape) -> u64 {
    u64::from(shape.bit_size() / 8) * u64::from(shape.components())
}

fn byte_of(value: &Vector, at: u64) -> Scalar {
    let size = u64::from(value.shape().bit_size() / 8);
    let (whole, shift) = (value.at((at / size) as u8), 8 * (at % size));
    Scalar { bits: whole.bits >> shift, undefined: whole.undefined >> shift }.truncated(8)
}

impl Target {
    fn byte(self, at: u64) -> Self {
        Self { pointer: self.pointer.plus(at), ..self }
    }
}

impl Machine<'_> {
    /// Loads a value of which only the first `inside` bytes exist. The others are undefined.
    pub(super) fn load_overhanging(
        &mut self,
        invocation: Invocation,
        target: Target,
        shape: Shape,
        inside: u64,
    ) -> Result<Vector> {
        let size = u64::from(shape.bit_size() / 8);
        Vector::try_from_fn(shape, |component| {
            let mut whole = Scalar::default();
            for at in (0..size).rev().map(|byte| u64::from(component) * size + byte) {
                let byte = match at < inside {
                    true => self.load(invocation, target.byte(at), BYTE, Default::default())?,
                    false => Vector::undefined(BYTE),
                };
                let Scalar { bits, undefined } = byte.at(0);
                whole = Scalar { bits: whole.bits << 8 | bits, undefined: whole.undefined << 8 | undefined };
            }
            Ok(whole)
        })
    }

    /// Stores the bytes of a value for which `is_stored` holds.
    pub(super) fn store_bytes(
        &mut self,
        invocation: Invocation,
        target: Target,
        value: &Vector,
        is_stored: impl Fn(u64) -> bool,
    ) -> Result {
        (0..size_of(value.shape())).filter(|&at| is_stored(at)).try_for_each(|at| {
            self.store(invocation, target.byte(at), &Vector::from_fn(BYTE, |_| byte_of(value, at)))
        })
    }

    /// Stores an atomic's new value, except for the bytes in which its operand is the identity.
    pub(super) fn store_affected_bytes(
        &mut self,
        invocation: Invocation,
        target: Target,
        new: &Vector,
        (op, operand): (AtomicOp, &Vector),
    ) -> Result {
        let identity = match op {
            AtomicOp::Iand => 0xff,
            AtomicOp::Ior => 0,
            _ => return self.store(invocation, target, new),
        };
        self.store_bytes(invocation, target, new, |at| byte_of(operand, at).get() != Some(identity))
    }
}
