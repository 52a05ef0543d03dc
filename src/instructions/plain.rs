//! The short way for the commonest arithmetic and sampling.
//!
//! It takes only what is plainly right, and returns whether it has. The rest, with every error, is left to the
//! instruction's family.

use nir::{AluFlags, AluOp, AluSrc, BaseType, ImageDim, Tex, TexOp, TexSrc, TypeKind, Value};
use spirv::{GlslStd450Op, Op};

use super::alu::{Form, single_op};
use super::expand::geometry;
use super::glsl::single_float_op;
use super::numeric::Class;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind, Type, TypeRef};

#[derive(Clone, Copy)]
#[repr(align(8))]
struct Row {
    op: AluOp,
    form: Form,
    /// A bit for each base type that the operands may have.
    bases: u16,
}

impl Row {
    const fn new(op: AluOp, class: Class, form: Form) -> Self {
        let (mut bases, mut number) = (0, 1);
        while let Some(base) = BaseType::from_number(number) {
            // A shift's count has 32 bits in the IR, so operands of one shape must have as many.
            let fits = class.admits(base) && (!matches!(form, Form::Shift) || base.bit_size() == 32);
            bases |= (fits as u16) << number;
            number += 1;
        }
        Self { op, form, bases }
    }

    #[inline(always)]
    fn admits(self, ty: TypeRef) -> bool {
        ty.has_base_in(self.bases)
    }
}

/// [`single_op`] for the opcodes that have two operands.
static ROWS: [Option<Row>; 256] = {
    let (mut rows, mut opcode) = ([None; 256], 0);
    while opcode < rows.len() {
        rows[opcode] = match single_op(opcode as u16) {
            Some((_, _, Form::Unary)) | None => None,
            Some((op, class, form)) => Some(Row::new(op, class, form)),
        };
        opcode += 1;
    }
    rows
};

const ON_FLOATS: Row = Row::new(AluOp::FMUL, Class::Float, Form::Binary);

impl Translator<'_> {
    /// One op on two operands of one shape.
    #[inline(always)]
    pub(super) fn plain_binary(&mut self, opcode: u16, operands: &[u32]) -> Result<bool> {
        let &[result_type, result, a, b] = operands else { return Ok(false) };
        let Some(Some(row)) = ROWS.get(usize::from(opcode)) else {
            return Ok(
                opcode == Op::VectorTimesScalar as u16 && self.plain_scaling(result_type, result, a, b)?
            );
        };
        let (first, second) = (self.type_of(a), self.type_of(b));
        let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
        let fits = match row.form {
            Form::Binary | Form::Shift if first == ty && second == ty => true,
            _ => self.mixed_operands_fit(row, ty, first, second),
        };
        if !fits || !row.admits(first) || !self.use_plain_flags_of(result, first) {
            return Ok(false);
        }
        let (a, b) = (self.operand(a)?.value, self.operand(b)?.value);
        let sources = if row.form == Form::CompareSwapped { [b, a] } else { [a, b] };
        let value = self.b.alu_reading(row.op, shape, ty.components(), sources);
        self.define_unchecked(result, ty, shape, value).map(|_| true)
    }

    /// Whether operands fit a result of another type: that of a comparison, or one of another sign.
    #[inline(always)]
    fn mixed_operands_fit(&self, row: &Row, result: TypeRef, first: TypeRef, second: TypeRef) -> bool {
        let shape = first.numeric_shape();
        let gives_result = match row.form {
            Form::Compare | Form::CompareSwapped => {
                result == TypeRef::numeric(BaseType::Bool, first.components())
            }
            _ => row.admits(result) && result.numeric_shape() == shape,
        };
        gives_result && (first == second || row.admits(second) && second.numeric_shape() == shape)
    }

    #[inline(always)]
    fn plain_scaling(&mut self, result_type: u32, result: u32, vector: u32, scalar: u32) -> Result<bool> {
        let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
        let is_plain =
            ON_FLOATS.admits(ty) && self.type_of(vector) == ty && self.type_of(scalar) == ty.component();
        if !is_plain || !self.use_plain_flags_of(result, ty) {
            return Ok(false);
        }
        let (vector, (scalar, _, component)) = (self.operand(vector)?.value, self.vector_part(scalar)?);
        let value = self.b.alu_per_component(
            AluOp::FMUL,
            shape,
            [vector.into(), AluSrc::component(scalar, component)],
        );
        self.define_unchecked(result, ty, shape, value).map(|_| true)
    }

    /// An instruction of GLSL.std.450 whose operands are all floats of the result's type.
    #[inline(always)]
    pub(super) fn plain_glsl(
        &mut self,
        [result_type, result, number]: [u32; 3],
        operands: &[u32],
    ) -> Result<bool> {
        let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
        let is_plain = ON_FLOATS.admits(ty) && operands.iter().all(|&id| self.type_of(id) == ty);
        if !is_plain || !self.use_plain_flags_of(result, ty) {
            return Ok(false);
        }
        let op = single_float_op(number).filter(|op| op.sources().len() == operands.len());
        let mut sources = [Value::from_index(0); 3];
        if op.is_none() && (number != GlslStd450Op::Normalize as u32 || operands.len() != 1) {
            return Ok(false);
        }
        for (source, &id) in sources.iter_mut().zip(operands) {
            *source = self.operand(id)?.value;
        }
        let value = match (op, operands.len(), sources) {
            (None, _, [x, ..]) => geometry::normalize(&mut self.b, x),
            (Some(op), 1, [x, ..]) => self.b.alu_plain(op, shape, [x]),
            (Some(op), 2, [x, y, _]) => self.b.alu_plain(op, shape, [x, y]),
            (Some(op), ..) => self.b.alu_plain(op, shape, sources),
        };
        self.define_unchecked(result, ty, shape, value).map(|_| true)
    }

    /// `OpImageSampleImplicitLod` of floats from a texture, with nothing but its coordinates.
    #[inline(never)]
    pub(super) fn plain_sample(&mut self, operands: &[u32]) -> Result<bool> {
        let (&[result_type, result, sampled, coordinates] | &[result_type, result, sampled, coordinates, 0]) =
            operands
        else {
            return Ok(false);
        };
        let (&Entry { ty, shape, .. }, source) = (self.type_entry(result_type)?, self.ids.get(sampled));
        let mut halves = [Value::from_index(0); 2];
        let is_plain = ty == TypeRef::numeric(BaseType::Float32, 4)
            && source.kind == Kind::Aggregate
            && source.access.is_empty()
            && matches!(self.types[source.ty].kind, Type::SampledImage { .. })
            && self.flow.visibility.sees(source.region())
            && self.trees.read_values(source.tree(), &mut halves)
            && self.ids.get(result).alu_flags.is_empty();
        let [texture, sampler] = halves;
        if !is_plain || self.b.is_undef(texture) {
            return Ok(false);
        }
        let image = match halves.map(|half| self.b.shader().type_kind(self.b.shape(half).pointee())) {
            [TypeKind::CombinedSampler(image), TypeKind::CombinedSampler(_)]
            | [TypeKind::Texture(image), TypeKind::Sampler] => image,
            _ => return Ok(false),
        };
        let fits = Some(image) == self.types.image(source.ty)
            && matches!(image.dim(), ImageDim::D2 | ImageDim::D3 | ImageDim::Cube)
            && (image.texel(), image.multisampled()) == (Some(BaseType::Float32), false)
            && self.type_of(coordinates) == TypeRef::numeric(BaseType::Float32, image.coordinates());
        if !fits {
            return Ok(false);
        }
        let mut tex = Tex::new(TexOp::Tex, image, BaseType::Float32);
        tex.set_src(TexSrc::Texture, texture);
        tex.set_src(TexSrc::Sampler, sampler);
        tex.set_src(TexSrc::Coord, self.operand(coordinates)?.value);
        let value = self.b.tex(shape, &tex);
        self.define_unchecked(result, ty, shape, value).map(|_| true)
    }

    /// Takes a result's flags, and returns whether it is to be computed at its full size.
    #[inline(always)]
    fn use_plain_flags_of(&mut self, result: u32, operands: TypeRef) -> bool {
        let defaults =
            operands.as_numeric().map_or(AluFlags::empty(), |(base, _)| self.module.float_defaults.of(base));
        self.use_float_flags_of(result, defaults);
        !(self.b.alu_flags().contains(AluFlags::RELAXED_PRECISION)
            && self.options.switches.relaxed_precision_as_16_bit)
    }
}
