//! The flags of ALU instructions.

use nir::{Alu, AluClass, AluFlags, AluOp, Body, FloatControls, Shader};
use spirv::{Capability, Decoration, FPFastMathMode};

use super::Emitter;
use crate::module::Id;

const PRESERVE_ALL: AluFlags =
    AluFlags::PRESERVE_NAN.union(AluFlags::PRESERVE_INF).union(AluFlags::PRESERVE_SIGNED_ZERO);

/// What each flag takes from the device.
const FREEDOMS: [(AluFlags, FPFastMathMode); 4] = [
    (AluFlags::PRESERVE_NAN, FPFastMathMode::NOT_NAN),
    (AluFlags::PRESERVE_INF, FPFastMathMode::NOT_INF),
    (AluFlags::PRESERVE_SIGNED_ZERO, FPFastMathMode::NSZ),
    (
        AluFlags::EXACT,
        FPFastMathMode::ALLOW_RECIP
            .union(FPFastMathMode::ALLOW_CONTRACT)
            .union(FPFastMathMode::ALLOW_REASSOC)
            .union(FPFastMathMode::ALLOW_TRANSFORM),
    ),
];

/// The size of the floats that an instruction reads, if it reads any.
fn float_size(body: &Body, alu: Alu<'_>) -> Option<u8> {
    (alu.op().source(0)?.class() == AluClass::Float).then(|| body.shape(alu.src(0).value()).bit_size())
}

/// Whether some instruction must preserve more than its opcode and the execution modes say. Not every device
/// has the capability for that, so it is asked for only then.
pub(super) fn needs_fast_math_modes(shader: &Shader) -> bool {
    let demands_more = |body: &Body, alu: Alu<'_>| {
        let Some(bit_size) = float_size(body, alu) else { return false };
        let implied = match alu.op() {
            _ if shader
                .properties()
                .float_controls(bit_size)
                .contains(FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE) =>
            {
                PRESERVE_ALL
            }
            AluOp::FMIN | AluOp::FMAX | AluOp::FSAT => AluFlags::PRESERVE_NAN | AluFlags::PRESERVE_INF,
            op if op.result().class() == AluClass::Bool => AluFlags::PRESERVE_NAN | AluFlags::PRESERVE_INF,
            _ => AluFlags::empty(),
        };
        alu.flags().intersects(PRESERVE_ALL - implied)
    };
    let mut bodies = shader.function_ids().map(|function| shader.function(function).body());
    bodies.any(|body| body.instrs().filter_map(|instr| body.as_alu(instr)).any(|alu| demands_more(body, alu)))
}

impl Emitter<'_, '_> {
    /// Puts an instruction's flags on its result.
    pub(super) fn decorate_alu(&mut self, id: Id, alu: Alu<'_>) {
        let flags = alu.flags();
        if float_size(self.body, alu).is_some() && flags.intersects(PRESERVE_ALL | AluFlags::EXACT) {
            self.decorate_float(id, flags);
        }
        if flags.contains(AluFlags::RELAXED_PRECISION) && alu.shape().bit_size() == 32 {
            self.decorate(id, Decoration::RelaxedPrecision);
        }
        // These are only promises, so an older version does without them.
        if self.has_version(1, 4) && matches!(alu.op(), AluOp::IADD | AluOp::ISUB | AluOp::IMUL | AluOp::ISHL)
        {
            let promises = [
                (AluFlags::NO_SIGNED_WRAP, Decoration::NoSignedWrap),
                (AluFlags::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap),
            ];
            promises.into_iter().filter(|row| flags.contains(row.0)).for_each(|row| self.decorate(id, row.1));
        }
    }

    /// Keeps the driver from taking a narrowing and a widening to cancel out.
    pub(super) fn decorate_exact(&mut self, id: Id) {
        self.decorate_float(id, PRESERVE_ALL | AluFlags::EXACT);
    }

    fn decorate_float(&mut self, id: Id, flags: AluFlags) {
        if !self.functions.use_fast_math_modes {
            if flags.contains(AluFlags::EXACT) {
                self.decorate(id, Decoration::NoContraction);
            }
            return;
        }
        let allowed =
            FREEDOMS.iter().filter(|row| !flags.contains(row.0)).fold(0, |mask, row| mask | row.1.bits());
        self.require(Capability::FloatControls2);
        self.decls.module.decorate(id, Decoration::FPFastMathMode, &[allowed]);
    }
}
