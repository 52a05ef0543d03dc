//! ALU operations on run-time values.
//!
//! The op table's own folding computes each result, so a new op needs nothing here. This module adds what folding leaves
//! out: which bits of the result are undefined (`definedness`), the shader's rounding and denormal modes (`rounding`), and,
//! for comparisons, the freedom that the IR gives an implementation (`noise`).

mod definedness;
mod noise;
mod rounding;

use nir::{AluClass, AluFlags, AluOp, FloatControls, Literal, Properties, Shader, Shape, Stage};

use crate::random::Random;
use crate::value::Vector;

const PRESERVE_ALL: AluFlags =
    AluFlags::PRESERVE_NAN.union(AluFlags::PRESERVE_INF).union(AluFlags::PRESERVE_SIGNED_ZERO);

/// Evaluates ALU operations in one shader's floating-point environment.
pub(crate) struct Arithmetic {
    properties: Properties,
    is_kernel: bool,
    /// If set, each float result is drawn from all those that the IR allows.
    noise: Option<Random>,
    /// The noise reaches one operation in this many.
    spacing: u64,
}

/// One operation on floats, with its operands' bits.
struct FloatOp<'a> {
    op: AluOp,
    flags: AluFlags,
    operands: &'a [Literal],
}

impl Arithmetic {
    pub fn new(shader: &Shader, noise: Option<Random>, spacing: u64) -> Self {
        Self { properties: *shader.properties(), is_kernel: shader.stage() == Stage::Kernel, noise, spacing }
    }

    /// Computes an op whose sources and result all have one shape. Gives an undefined value if the op does not take
    /// that many sources of that size, as can happen with the op of a reduction.
    pub fn apply(&mut self, op: AluOp, flags: AluFlags, sources: &[Vector]) -> Vector {
        let shape = sources[0].shape();
        match op.result().class().admits(shape.bit_size()) && op.is_per_component() {
            true => self.evaluate(op, flags, shape, sources),
            false => Vector::undefined(shape),
        }
    }

    /// Computes an op on sources that are already swizzled.
    pub fn evaluate(&mut self, op: AluOp, flags: AluFlags, shape: Shape, sources: &[Vector]) -> Vector {
        let mut operands: Vec<Literal> = sources.iter().map(Vector::bits).collect();
        let has_floats = op.sources().chain([op.result()]).any(|ty| ty.class() == AluClass::Float);
        let result = match has_floats {
            true => self.compute_floats(op, flags, shape, &mut operands),
            false => op.fold(shape, &operands).map(|result| Vector::from(&result)),
        };
        match result {
            Some(result) => definedness::propagate(op, flags, sources, result),
            None => Vector::undefined(shape),
        }
    }

    fn compute_floats(
        &mut self,
        op: AluOp,
        flags: AluFlags,
        shape: Shape,
        operands: &mut [Literal],
    ) -> Option<Vector> {
        let float_size =
            if op.result().class() == AluClass::Float { shape } else { operands.first()?.shape() };
        let flags = self.effective_flags(flags, float_size.bit_size());
        let is_disturbed = self.noise.as_mut().is_some_and(|random| random.below(self.spacing) == 0);
        let mut noise = self.noise.as_mut().filter(|_| is_disturbed);
        for (operand, _) in
            operands.iter_mut().zip(op.sources()).filter(|(_, ty)| ty.class() == AluClass::Float)
        {
            let controls = self.properties.float_controls(operand.shape().bit_size());
            *operand = match &mut noise {
                Some(random) => noise::disturb_operand(random, op, flags, operand, controls),
                None => rounding::flush(operand, controls),
            };
        }
        let operation = FloatOp { op, flags, operands };
        let controls = self.properties.float_controls(shape.bit_size());
        let result = rounding::compute(&operation, shape, &self.properties)?;
        Some(match noise {
            Some(random) => noise::disturb_result(random, &operation, &result, controls),
            None => Vector::from(&result),
        })
    }

    /// An instruction's flags, with those that its exactness and the shader's float controls imply.
    fn effective_flags(&self, mut flags: AluFlags, bit_size: u8) -> AluFlags {
        let controls = self.properties.float_controls(bit_size);
        if self.is_kernel
            || flags.contains(AluFlags::EXACT)
            || controls.contains(FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE)
        {
            flags |= PRESERVE_ALL;
        }
        flags
    }
}
