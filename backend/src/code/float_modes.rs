//! Turns the [`AluFlags`] of ALU instructions and arithmetic intrinsics into decorations.

use nir::{
    Alu, AluClass, AluFamily, AluFlags, AluOp, BaseType, Body, FloatControls, InstrKind, Intrinsic, Shader,
    Shape, TypeKind,
};
use spirv::{Capability, Decoration, FPFastMathMode};

use super::Emitter;
use super::alu_table::{self, Selection};
use crate::module::Id;

const PRESERVE_ALL: AluFlags =
    AluFlags::PRESERVE_NAN.union(AluFlags::PRESERVE_INF).union(AluFlags::PRESERVE_SIGNED_ZERO);

/// The fast-math freedoms that each flag denies the device.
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

/// The sizes of the floats that an instruction reads and gives.
fn float_sizes(body: &Body, alu: Alu<'_>) -> impl Iterator<Item = u8> {
    let reads_floats = alu.op().source(0).is_some_and(|source| source.class() == AluClass::Float);
    let read = reads_floats.then(|| body.shape(alu.src(0).value()).bit_size());
    read.into_iter().chain((alu.op().result().class() == AluClass::Float).then(|| alu.shape().bit_size()))
}

/// Whether some instruction must preserve more than its opcode and the execution modes say. Not every device
/// has the capability for that, so it is asked for only then.
pub(super) fn needs_fast_math_modes(shader: &Shader) -> bool {
    let is_preserved = |bit_size| {
        shader.properties().float_controls(bit_size).contains(FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE)
    };
    let operand_size = |shape: Shape| match shader.type_kind(shape.pointee()) {
        TypeKind::CooperativeMatrix(matrix) => matrix.base().bit_size(),
        _ => shape.bit_size(),
    };
    let demands_more = |body: &Body, instr| match body.kind(instr) {
        InstrKind::Alu(alu) if alu.flags().intersects(PRESERVE_ALL - implied_by(alu.op())) => {
            float_sizes(body, alu).map(is_preserved).reduce(|one, other| one || other) == Some(false)
        }
        InstrKind::Intrinsic(intrinsic) if intrinsic.flags().intersects(PRESERVE_ALL) => {
            !intrinsic.srcs().any(|source| is_preserved(operand_size(body.shape(source))))
        }
        _ => false,
    };
    let mut bodies = shader.function_ids().map(|function| shader.function(function).body());
    bodies.any(|body| body.instrs().any(|instr| demands_more(body, instr)))
}

/// What the instruction for an operation preserves without any decoration.
fn implied_by(op: AluOp) -> AluFlags {
    let has_nan_form = matches!(alu_table::selection(op), Some(Selection::MinMax(..)));
    if has_nan_form || op.family() == AluFamily::Comparison {
        AluFlags::PRESERVE_NAN | AluFlags::PRESERVE_INF
    } else {
        AluFlags::empty()
    }
}

impl Emitter<'_, '_> {
    /// Puts an instruction's flags on its result.
    pub(super) fn decorate_alu(&mut self, id: Id, alu: Alu<'_>) {
        let flags = alu.flags();
        if float_sizes(self.body, alu).next().is_some() {
            self.decorate_float(id, flags);
        }
        if flags.contains(AluFlags::RELAXED_PRECISION) && alu.shape().bit_size() == 32 {
            self.decorate(id, Decoration::RelaxedPrecision);
        }
        // These are only promises, so they can be dropped before SPIR-V 1.4.
        if self.has_version(1, 4) && matches!(alu.op(), AluOp::IADD | AluOp::ISUB | AluOp::IMUL | AluOp::ISHL)
        {
            let promises = [
                (AluFlags::NO_SIGNED_WRAP, Decoration::NoSignedWrap),
                (AluFlags::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap),
            ];
            for (flag, decoration) in promises {
                if flags.contains(flag) {
                    self.decorate(id, decoration);
                }
            }
        }
    }

    /// Puts the flags of an intrinsic that computes with this type on its result.
    pub(super) fn decorate_intrinsic(&mut self, id: Id, intrinsic: Intrinsic<'_>, base: BaseType) {
        if base.is_float() {
            self.decorate_float(id, intrinsic.flags());
        }
    }

    /// Forbids all fast math, so that the driver cannot cancel a narrowing against a widening.
    pub(super) fn decorate_exact(&mut self, id: Id) {
        self.decorate_float(id, PRESERVE_ALL | AluFlags::EXACT);
    }

    pub(super) fn decorate_float(&mut self, id: Id, flags: AluFlags) {
        if !flags.intersects(PRESERVE_ALL | AluFlags::EXACT) {
            return;
        }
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
