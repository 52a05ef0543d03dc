//! What must be kept of each float operation's result.

use crate::{Alu, AluFlags, FloatControls, Mode, Properties, Qualifiers, Shader};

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
    /// An invariant output must not depend on what else its shader holds, and inexact rewrites do.
    has_invariant_output: bool,
    /// OpenCL always has NaNs, infinities and signed zeros.
    is_kernel: bool,
}

impl FloatRules {
    pub(super) fn new(shader: &Shader) -> Self {
        // Any struct counts, as finding those of the outputs could take the product of their numbers.
        let outputs = shader.variables().filter(|(_, variable)| variable.mode == Mode::ShaderOut);
        let members = shader.types.all_members().iter().map(|member| member.decorations);
        let mut all = outputs.map(|(_, variable)| variable.decorations).chain(members);
        let has_invariant_output = all.any(|own| own.qualifiers().contains(Qualifiers::INVARIANT));
        Self {
            properties: *shader.properties(),
            has_invariant_output,
            is_kernel: shader.stage() == crate::Stage::Kernel,
        }
    }

    pub(super) fn controls(&self, bit_size: u8) -> FloatControls {
        self.properties.float_controls(bit_size)
    }

    /// What an instruction that works on floats of this size demands. An exact one demands all but flushing.
    pub(super) fn demands(&self, alu: Alu<'_>, bit_size: u8) -> Care {
        let controls = self.controls(bit_size);
        let mut care = Care::from_bits_truncate(alu.flags().0);
        if self.has_invariant_output || care.contains(Care::ROUNDING) {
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
