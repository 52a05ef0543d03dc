//! What is known of a lowered pointer, and the arithmetic on it.

use super::Plan;
use super::plan::TAG_BITS;
use crate::passes::lower::binding::Binding;
use crate::{Builder, Literal, Mode, Value};

/// The buffer that an offset lies in.
#[derive(Clone, Copy)]
pub(super) enum Buffer {
    /// Known by its variable. Each access asks for the resource anew, next to where it is needed.
    Bound(Binding),
    /// Chosen at run time.
    Resource(Value),
}

/// `dynamic + constant` bytes into a buffer, or into all memory of a mode.
#[derive(Clone, Copy)]
pub(super) struct Address {
    /// The memory that it really points to, which a cast to a generic pointer does not hide.
    pub(super) mode: Mode,
    pub(super) buffer: Option<Buffer>,
    /// Whether it lies in a packed struct, so that its type says nothing of its alignment.
    pub(super) is_packed: bool,
    dynamic: Option<Value>,
    constant: u64,
    /// A power of two that divides both the start of the memory and `dynamic`.
    multiple: u32,
}

impl Address {
    /// The start of a buffer, or of the memory of a mode.
    pub(super) fn start(plan: &Plan<'_>, mode: Mode, buffer: Option<Buffer>) -> Self {
        let multiple = plan.options.target.memory.buffer_alignment;
        Self { mode, buffer, is_packed: false, dynamic: None, constant: 0, multiple }
    }

    /// An offset of which nothing is known, with the resource of its buffer if the mode has buffers.
    pub(super) fn unknown(plan: &Plan<'_>, mode: Mode, resource: Option<Value>, offset: Value) -> Self {
        Self { multiple: 1, ..Self::start(plan, mode, resource.map(Buffer::Resource)).based_at(offset) }
    }

    /// The same place in a copy of the memory that starts at a well-aligned device address.
    pub(super) fn based_at(self, base: Value) -> Self {
        Self { dynamic: Some(base), ..self }
    }

    pub(super) fn resource(self, b: &mut Builder<'_>) -> Option<Value> {
        Some(match self.buffer? {
            Buffer::Bound(binding) => binding.resource(b),
            Buffer::Resource(resource) => resource,
        })
    }

    /// The whole offset. Where bounds are checked it saturates, since a wrapped one might pass the check.
    pub(super) fn offset(self, b: &mut Builder<'_>, plan: &Plan<'_>) -> Value {
        let saturates = plan.checks_bounds(self.mode);
        let constant = if saturates { self.constant.min(u32::MAX.into()) } else { self.constant };
        match self.dynamic {
            None => b.imm(constant, plan.offset_bits(self.mode)),
            Some(dynamic) if saturates && constant != 0 => {
                let constant = b.imm(constant, 32);
                b.uadd_sat(dynamic, constant)
            }
            Some(dynamic) => b.iadd_imm(dynamic, constant),
        }
    }

    /// Whether a generic pointer points into memory of this mode. What has no tag is global.
    pub(super) fn is_in(self, b: &mut Builder<'_>, plan: &Plan<'_>, mode: Mode) -> Value {
        if self.mode != Mode::Generic {
            return b.imm_bool(self.mode == mode);
        }
        let pointer = self.offset(b, plan);
        let top_bits = b.ushr_imm(pointer, u64::from(b.shape(pointer).bit_size() - TAG_BITS));
        if let Some(tag) = plan.tag(mode) {
            return b.ieq_imm(top_bits, tag);
        }
        let tags = [Mode::Shared, Mode::Function].into_iter().filter_map(|mode| plan.tag(mode));
        tags.fold(b.imm_bool(true), |so_far, tag| {
            let differs = b.ine_imm(top_bits, tag);
            b.iand(so_far, differs)
        })
    }

    /// The address a constant number of bytes further on.
    pub(super) fn plus(self, plan: &Plan<'_>, bytes: u64) -> Self {
        let add = if plan.checks_bounds(self.mode) { u64::saturating_add } else { u64::wrapping_add };
        Self { constant: add(self.constant, bytes), ..self }
    }

    /// An element of an array that starts here.
    pub(super) fn element(self, b: &mut Builder<'_>, plan: &Plan<'_>, index: Value, stride: u64) -> Self {
        if !plan.checks_bounds(self.mode) {
            return self.stepped(b, plan, index, stride);
        }
        if let Some(index) = b.const_bits(index) {
            return self.plus(plan, index.saturating_mul(stride));
        }
        let index = b.i2i(index, b.shape(index).bit_size().max(32));
        let last = b.imm(u64::from(u32::MAX) / stride.max(1), b.shape(index).bit_size());
        let clamped = b.umin(index, last);
        let bytes = scaled(b, clamped, stride, 32);
        self.with_dynamic(self.dynamic.map_or(bytes, |dynamic| b.uadd_sat(dynamic, bytes)), stride)
    }

    /// The place a signed number of strides away.
    pub(super) fn stepped(self, b: &mut Builder<'_>, plan: &Plan<'_>, index: Value, stride: u64) -> Self {
        let literal = b.as_const(index).map(|index| index.literal());
        let is_checked = plan.checks_bounds(self.mode);
        if let Some(index) = literal.as_ref().map(|index| Literal::int(index, 0)).filter(|_| !is_checked) {
            return self.plus(plan, (index as u64).wrapping_mul(stride));
        }
        // A step back must not leave `dynamic` negative, or adding the constant would saturate.
        let base = if is_checked {
            Self { constant: 0, ..self.with_dynamic(self.offset(b, plan), self.constant) }
        } else {
            self
        };
        let bytes = scaled(b, index, stride, plan.offset_bits(self.mode));
        base.with_dynamic(base.dynamic.map_or(bytes, |dynamic| b.iadd(dynamic, bytes)), stride)
    }

    fn with_dynamic(self, dynamic: Value, step: u64) -> Self {
        Self { dynamic: Some(dynamic), multiple: lowest_bit(step | u64::from(self.multiple)), ..self }
    }

    /// The alignment of an access. What the shader `promised` counts unless the offset is known to break it.
    pub(super) fn alignment(self, promised: u32) -> u32 {
        let proven = lowest_bit(self.constant | u64::from(self.multiple));
        if proven < self.multiple { proven } else { proven.max(promised) }
    }
}

fn scaled(b: &mut Builder<'_>, index: Value, stride: u64, bit_size: u8) -> Value {
    let index = b.i2i(index, bit_size);
    b.imul_imm(index, stride)
}

/// The largest power of two, up to 2^31, that divides a number.
pub(super) fn lowest_bit(number: u64) -> u32 {
    1 << number.trailing_zeros().min(31)
}
