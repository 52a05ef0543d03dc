//! An offset or an address as the sum of a dynamic part and a constant, so that nearby ones share the dynamic part.

use crate::analysis::MemoryAccess;
use crate::{AluFlags, AluOp, AluSrc, Body, Builder, Literal, Value};

/// What happens where a sum does not fit its bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::passes::lower) enum Overflow {
    Wraps,
    /// The sum is the largest number, which lies outside every buffer.
    Saturates,
    /// It always fits.
    Never,
}

#[derive(Clone, Copy)]
pub(in crate::passes::lower) struct Offset {
    /// One component of a value.
    pub(super) dynamic: Option<(Value, u8)>,
    pub(super) constant: u64,
    pub(super) overflow: Overflow,
    bit_size: u8,
}

impl Offset {
    /// A value that is not taken apart. `overflow` is for what is added to it.
    pub(super) fn whole(body: &Body, value: Value, overflow: Overflow) -> Self {
        Self { dynamic: Some((value, 0)), constant: 0, overflow, bit_size: body.shape(value).bit_size() }
    }

    /// The offset of an access. A bounded one saturates, since a wrapped offset might lie in the buffer again.
    ///
    /// No other access crosses the end of the address space, so the offsets of its bytes do not overflow. That is noted
    /// only if it `is_useful`, because the promise would also cover the stray accesses that hardware tolerates.
    pub(in crate::passes::lower) fn of(body: &Body, access: &MemoryAccess, is_useful: bool) -> Self {
        let sum = Self::sum(body, access.offset);
        if access.is_bounded() {
            let exact = sum.filter(|sum| sum.overflow != Overflow::Wraps);
            let whole = Self::whole(body, access.offset, Overflow::Saturates);
            return Self { overflow: Overflow::Saturates, ..exact.unwrap_or(whole) };
        }
        let overflow = if is_useful { Overflow::Never } else { Overflow::Wraps };
        sum.filter(|sum| sum.overflow != Overflow::Saturates).unwrap_or(Self::whole(
            body,
            access.offset,
            overflow,
        ))
    }

    /// Takes a constant, or the sum of a value and a constant, apart.
    fn sum(body: &Body, value: Value) -> Option<Self> {
        let bit_size = body.shape(value).bit_size();
        if let Some(constant) = body.const_bits(value) {
            return Some(Self { dynamic: None, constant, overflow: Overflow::Never, bit_size });
        }
        let alu = body.as_alu(value)?;
        let overflow = match alu.op() {
            AluOp::IADD if alu.flags().contains(AluFlags::NO_UNSIGNED_WRAP) => Overflow::Never,
            AluOp::IADD => Overflow::Wraps,
            AluOp::UADD_SAT => Overflow::Saturates,
            _ => return None,
        };
        let (at, constant) = (0..2).find_map(|at| Some((at, body.const_splat(alu.src(at), 1)?)))?;
        let dynamic = alu.src(1 - at);
        Some(Self {
            dynamic: Some((dynamic.value(), dynamic.swizzle().get(0))),
            constant,
            overflow,
            bit_size,
        })
    }

    /// The offset that lies a few bytes after or before this one.
    pub(super) fn plus(self, bytes: i64) -> Self {
        let largest = Literal::all_ones(self.bit_size);
        match self.constant.checked_add_signed(bytes).filter(|&sum| sum <= largest) {
            Some(constant) => Self { constant, ..self },
            None if self.overflow == Overflow::Saturates && bytes > 0 => Self { constant: largest, ..self },
            None => {
                let constant = self.constant.wrapping_add_signed(bytes) & largest;
                Self { constant, overflow: Overflow::Wraps, ..self }
            }
        }
    }

    /// The same offset from another start, which may have more bits. The constant stays outermost where it can.
    pub(in crate::passes::lower) fn after(self, b: &mut Builder<'_>, start: Value) -> Self {
        let bit_size = b.shape(start).bit_size();
        if self.overflow == Overflow::Wraps && bit_size != self.bit_size {
            let offset = self.build(b);
            return Self::whole(b, offset, Overflow::Never).after(b, start);
        }
        let dynamic = self.dynamic_part(b).map_or(start, |dynamic| {
            let dynamic = b.u2u(dynamic, bit_size);
            self.overflow.add(b, start, dynamic)
        });
        Self { dynamic: Some((dynamic, 0)), bit_size, ..self }
    }

    pub(super) fn dynamic_part(self, b: &mut Builder<'_>) -> Option<Value> {
        self.dynamic.map(|(value, at)| b.swizzled(AluSrc::component(b.current(value), at), 1))
    }

    pub(in crate::passes::lower) fn build(self, b: &mut Builder<'_>) -> Value {
        match self.dynamic_part(b) {
            None => b.imm(self.constant, self.bit_size),
            Some(dynamic) if self.constant == 0 => dynamic,
            Some(dynamic) => {
                let constant = b.imm(self.constant, self.bit_size);
                self.overflow.add(b, dynamic, constant)
            }
        }
    }
}

impl Overflow {
    pub(in crate::passes::lower) fn add(self, b: &mut Builder<'_>, x: Value, y: Value) -> Value {
        let flags = b.alu_flags();
        b.set_alu_flags(if self == Self::Never { AluFlags::NO_UNSIGNED_WRAP } else { AluFlags::empty() });
        let sum = if self == Self::Saturates { b.uadd_sat(x, y) } else { b.iadd(x, y) };
        b.set_alu_flags(flags);
        sum
    }
}
