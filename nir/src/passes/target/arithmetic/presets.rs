//! The arithmetic of the presets `minimal` and `desktop`.

use super::{ALL_SIZES, AluFeatures, Arithmetic};
use crate::{AluClass, AluFamily, AluOp, AluOp as Op};

/// What `minimal` has of the arithmetic on doubles. It also compares and converts them.
const BASIC_DOUBLE_OPS: &[AluOp] =
    &[Op::FNEG, Op::FABS, Op::FADD, Op::FSUB, Op::FMUL, Op::FFMA, Op::FFMA_FUSED];

/// The float ops that `desktop` builds from others at every size.
const COMPOSED_OPS: &[AluOp] = &[Op::FDIV, Op::FMOD, Op::FREM, Op::FLRP, Op::FSIGN, Op::FQUANTIZE2F16];
const NATIVE_TRANSCENDENTALS: &[AluOp] = &[Op::FEXP2, Op::FLOG2, Op::FSIN, Op::FCOS];
const NATIVE_INT64_OPS: &[AluOp] =
    &[Op::ISHL, Op::ISHR, Op::USHR, Op::IEQ, Op::INE, Op::ILT, Op::IGE, Op::ULT, Op::UGE];
/// The ops that `desktop` does on two 16-bit components at once.
const PACKED_OPS: &[AluOp] = &[
    Op::FNEG,
    Op::FADD,
    Op::FSUB,
    Op::FMUL,
    Op::FFMA,
    Op::FFMA_FUSED,
    Op::FMIN,
    Op::FMAX,
    Op::IADD,
    Op::ISUB,
    Op::IMUL,
    Op::IMIN,
    Op::IMAX,
    Op::UMIN,
    Op::UMAX,
];

impl Arithmetic {
    pub(in crate::passes) fn minimal() -> Self {
        let mut this = Self::scalar();
        this.set_type(AluClass::Int, 16, false);
        this.set_type(AluClass::Float, 16, false);
        this.remove(64, |op| {
            let computes = matches!(op.family(), AluFamily::FloatArithmetic | AluFamily::Dot);
            computes && !BASIC_DOUBLE_OPS.contains(&op)
        });
        this
    }

    pub(in crate::passes) fn desktop() -> Self {
        let mut this = Self::scalar();
        this.remove(ALL_SIZES, |op| match op.family() {
            AluFamily::Transcendental => !NATIVE_TRANSCENDENTALS.contains(&op),
            AluFamily::Dot => true,
            _ => COMPOSED_OPS.contains(&op),
        });
        this.remove(64, |op| matches!(op, Op::FRCP | Op::FSQRT | Op::FRSQ));
        this.remove(16, |op| {
            op.family() == AluFamily::BitField
                || matches!(op, Op::IMUL_HIGH | Op::UMUL_HIGH | Op::UADD_CARRY | Op::USUB_BORROW)
        });
        NATIVE_INT64_OPS.iter().for_each(|&op| this.set_op(op, 64, true));
        PACKED_OPS.iter().for_each(|&op| this.set_width(Some(op), 16, 2));
        this.phi_widths.update(16, |_| 2);
        this.set_features(AluFeatures::all());
        this
    }

    /// What the presets share: a scalar machine without division, 8- or 64-bit integers, or transcendental doubles.
    fn scalar() -> Self {
        let mut this = Self::default();
        this.set_width(None, ALL_SIZES, 1);
        this.set_type(AluClass::Int, 8 | 64, false);
        this.remove(ALL_SIZES, |op| op.family() == AluFamily::IntDivision);
        this.remove(64, |op| op.family() == AluFamily::Transcendental);
        this.set_features(AluFeatures::ONE_BIT_BOOLEANS);
        this
    }

    fn remove(&mut self, sizes: u8, is_lacking: impl Fn(AluOp) -> bool) {
        AluOp::all().filter(|&op| is_lacking(op)).for_each(|op| self.set_op(op, sizes, false));
    }
}
