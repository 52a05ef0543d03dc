//! What must be kept of each float operation's result.

use crate::{Alu, AluFlags, FloatControls, Properties, Shader};

bitflags::bitflags! {
    /// What a rewrite may change, or what an instruction demands to be kept.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Care: u8 {
        const ROUNDING = AluFlags::EXACT.0;
        const NAN = AluFlags::PRESERVE_NAN.0;
        const INF = AluFlags::PRESERVE_INF.0;
        const SIGNED_ZERO = AluFlags::PRESERVE_SIGNED_ZERO.0;
        /// That denormals are flushed.
        const FLUSH = 1 << 7;
    }
}

/// The demands that hold for a whole shader.
#[derive(Clone, Copy)]
pub(super) struct FloatRules {
    properties: Properties,
    /// OpenCL always has NaNs, infinities and signed zeros.
    is_kernel: bool,
}

impl FloatRules {
    pub(super) fn new(shader: &Shader) -> Self {
        Self { properties: *shader.properties(), is_kernel: shader.stage() == crate::Stage::Kernel }
    }

    pub(super) fn controls(&self, bit_size: u8) -> FloatControls {
        self.properties.float_controls(bit_size)
    }

    /// What an instruction that works on floats of this size demands. An exact one demands all but flushing.
    pub(super) fn demands(&self, alu: Alu<'_>, bit_size: u8) -> Care {
        let controls = self.controls(bit_size);
        let mut care = Care::from_bits_truncate(alu.flags().0);
        if care.contains(Care::ROUNDING) {
            care = Care::FLUSH.complement();
        }
        if self.is_kernel || controls.contains(FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE) {
            care |= Care::NAN | Care::INF | Care::SIGNED_ZERO;
        }
        if controls.intersects(
            FloatControls::ROUND_TO_EVEN | FloatControls::ROUND_TO_ZERO | FloatControls::DENORM_PRESERVE,
        ) {
            care |= Care::ROUNDING;
        }
        care.set(Care::FLUSH, controls.contains(FloatControls::DENORM_FLUSH_TO_ZERO));
        care
    }
}
