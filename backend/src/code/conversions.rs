//! Conversions between bit sizes, and bit casts.
//!
//! These are the only instructions that may take an 8- or 16-bit value when the module has just its storage capability,
//! so they must not ask for the arithmetic one.

use nir::{AluOp, BaseType, FloatControls, Literal};
use spirv::{Decoration, FPRoundingMode, GlslStd450Op, Op};

use super::alu::Lanes;
use super::{Emitter, Typed, alu_table};
use crate::declare::{float, uint};
use crate::{Error, Result};

/// The float, signed or unsigned type like `base`, in another size.
pub(super) fn resized(base: BaseType, bit_size: u8) -> BaseType {
    match base {
        _ if base.is_float() => float(bit_size),
        _ if base.is_signed() => BaseType::int(bit_size).unwrap_or(BaseType::Bool),
        _ => uint(bit_size),
    }
}

impl Emitter<'_, '_> {
    /// Converts a scalar or a vector to the size of `to`, reading it as the same kind of type: float, signed or
    /// unsigned.
    pub(super) fn convert(&mut self, typed: Typed, to: BaseType) -> Typed {
        let source = self.cast(typed, resized(to, typed.base.bit_size()));
        match to {
            _ if source.base.bit_size() == to.bit_size() => self.cast(source, to),
            _ if to.is_float() => self.resize(Op::FConvert, source, to),
            _ if to.is_signed() => self.resize(Op::SConvert, source, to),
            _ => self.resize(Op::UConvert, source, to),
        }
    }

    fn resize(&mut self, op: Op, source: Typed, base: BaseType) -> Typed {
        if [source.base, base].contains(&BaseType::Uint64) {
            self.decls.require_arithmetic(BaseType::Uint64);
        }
        let ty = self.decls.vector_type(base, source.components);
        Typed { id: self.op(op, ty, &[source.id]), base, ..source }
    }

    /// Writes an ALU operation that has no row in the table.
    pub(super) fn conversion(&mut self, lanes: Lanes<'_>) -> Result<Typed> {
        let (op, shape, (src, components)) = (lanes.alu.op(), lanes.shape(), lanes.src(0));
        let (from, to) = (self.body.shape(src.value()).bit_size(), shape.bit_size());
        let held = self.base_of(src.value());
        let base = match op {
            AluOp::F2F | AluOp::F2F_RTNE | AluOp::F2F_RTZ => float(from),
            AluOp::I2I | AluOp::U2U => held.filter(|base| base.is_integer()).unwrap_or(uint(from)),
            _ if alu_table::regroups_bits(op) => held.unwrap_or(self.any_base(from)),
            _ => return Err(Error::unsupported(format_args!("the operation {op}"))),
        };
        let source = Typed { id: self.fetch(src, components, base), base, components };
        let wanted = self.demands.base(lanes.value);
        Ok(match op {
            _ if from == to => source,
            AluOp::F2F_RTNE | AluOp::F2F_RTZ if to < from => self.round(lanes, source)?,
            AluOp::F2F | AluOp::F2F_RTNE | AluOp::F2F_RTZ => {
                let result = self.resize(Op::FConvert, source, float(to));
                self.decorate_alu(result.id, lanes.alu);
                result
            }
            // `OpSConvert` may have a result of either signedness, and it truncates just as `OpUConvert` does.
            AluOp::I2I | AluOp::U2U if op == AluOp::I2I || to < from => {
                self.resize(Op::SConvert, source, wanted.filter(|base| base.is_integer()).unwrap_or(uint(to)))
            }
            AluOp::U2U => self.resize(Op::UConvert, source, uint(to)),
            _ => self.bitcast(source, wanted.unwrap_or(self.any_base(to)), shape.components()),
        })
    }

    /// Narrows a float in the way that the operation names.
    fn round(&mut self, lanes: Lanes<'_>, source: Typed) -> Result<Typed> {
        let (bit_size, is_toward_zero) = (lanes.shape().bit_size(), lanes.alu.op() == AluOp::F2F_RTZ);
        let result = self.resize(Op::FConvert, source, float(bit_size));
        // Vulkan allows the decoration only on the way to 16-bit storage.
        if bit_size == 16 && self.demands.is_only_stored(lanes.value) && lanes.is_whole() {
            let mode = if is_toward_zero { FPRoundingMode::RTZ } else { FPRoundingMode::RTE };
            self.decls.module.decorate(result.id, Decoration::FPRoundingMode, &[mode as u32]);
        } else if is_toward_zero {
            return Ok(self.step_toward_zero(lanes, source, result));
        } else if self.shader.properties().float_controls(bit_size).contains(FloatControls::ROUND_TO_ZERO) {
            return Err(Error::unsupported("rounding to nearest in a shader that rounds towards zero"));
        } else {
            self.decls.rounds_to_even.insert(bit_size);
        }
        Ok(result)
    }

    /// Where a conversion has rounded away from zero, takes the float just before its result.
    fn step_toward_zero(&mut self, lanes: Lanes<'_>, exact: Typed, rounded: Typed) -> Typed {
        let (bits, components) = (uint(rounded.base.bit_size()), rounded.components);
        let widened = self.resize(Op::FConvert, rounded, exact.base);
        // Otherwise the driver may fold the narrowing and the widening away.
        self.decorate_exact(widened.id);
        let magnitudes = [widened, exact].map(|value| {
            let operands = self.glsl(GlslStd450Op::FAbs, &[value.id]);
            self.compute(Op::ExtInst, exact.base, components, &operands).id
        });
        let grew = self.compute(Op::FOrdGreaterThan, BaseType::Bool, components, &magnitudes);
        let [one, zero] = [1, 0].map(|step| self.decls.literal(bits, &Literal::splat(lanes.shape(), step)));
        let operands = [
            self.cast(rounded, bits).id,
            self.compute(Op::Select, bits, components, &[grew.id, one, zero]).id,
        ];
        self.compute(Op::ISub, bits, components, &operands)
    }
}
