//! What a rewrite must keep of a float operation's result, by its flags and the shader's float controls.

use crate::{Alu, AluFlags, FloatControls, Shader};

bitflags::bitflags! {
    /// What a rewrite may change, or what an instruction demands to be kept.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct FloatDemands: u8 {
        const ROUNDING = 1;
        const NAN = 1 << 1;
        const INF = 1 << 2;
        const SIGNED_ZERO = 1 << 3;
        /// That denormals are flushed.
        const FLUSH = 1 << 4;
        /// A promise not to wrap. Any rule may drop it, but one that only regroups a sum is not worth that.
        const NO_WRAP = 1 << 5;
    }
}

/// The demands that hold for a whole shader.
#[derive(Clone, Copy)]
pub(super) struct FloatRules {
    /// For 16, 32 and 64 bits.
    controls: [FloatControls; 3],
    /// OpenCL always has NaNs, infinities and signed zeros.
    is_kernel: bool,
}

impl FloatRules {
    pub(super) fn new(shader: &Shader) -> Self {
        Self {
            controls: [16, 32, 64].map(|size| shader.properties().float_controls(size)),
            is_kernel: shader.stage() == crate::Stage::Kernel,
        }
    }

    /// Whether the shader has float controls for any size.
    pub(super) fn has_controls(&self) -> bool {
        self.controls != [FloatControls::empty(); 3]
    }

    pub(super) fn controls(&self, bit_size: u8) -> FloatControls {
        match bit_size {
            16 | 32 | 64 => self.controls[usize::from(bit_size / 32)],
            _ => FloatControls::empty(),
        }
    }

    /// A quick test for the usual case of [`demands`](Self::demands).
    #[inline]
    pub(super) fn demands_nothing(&self, alu: Alu<'_>) -> bool {
        AluFlags::RELAXED_PRECISION.contains(alu.flags()) && !self.is_kernel && !self.has_controls()
    }

    /// What an instruction that works on floats of this size demands. An exact one demands all but flushing.
    pub(super) fn demands(&self, alu: Alu<'_>, bit_size: u8) -> FloatDemands {
        let controls = self.controls(bit_size);
        let (flags, mut demands) = (alu.flags(), FloatDemands::empty());
        demands.set(FloatDemands::NAN, flags.contains(AluFlags::PRESERVE_NAN));
        demands.set(FloatDemands::INF, flags.contains(AluFlags::PRESERVE_INF));
        demands.set(FloatDemands::SIGNED_ZERO, flags.contains(AluFlags::PRESERVE_SIGNED_ZERO));
        if flags.contains(AluFlags::EXACT) {
            demands = (FloatDemands::FLUSH | FloatDemands::NO_WRAP).complement();
        }
        demands.set(FloatDemands::NO_WRAP, flags.contains(AluFlags::NO_UNSIGNED_WRAP));
        if self.is_kernel || controls.contains(FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE) {
            demands |= FloatDemands::NAN | FloatDemands::INF | FloatDemands::SIGNED_ZERO;
        }
        if controls.intersects(
            FloatControls::ROUND_TO_EVEN | FloatControls::ROUND_TO_ZERO | FloatControls::DENORM_PRESERVE,
        ) {
            demands |= FloatDemands::ROUNDING;
        }
        demands.set(FloatDemands::FLUSH, controls.contains(FloatControls::DENORM_FLUSH_TO_ZERO));
        demands
    }
}
