//! The fast paths for instructions in a block. [`crate::fast_path`] lists them and states their contract.
//!
//! Each function returns whether it has translated the instruction. It decides that before it changes anything, except
//! that it may already have read an operand that the handler reads first too. It reads operands in the handler's order,
//! so constants are emitted, and errors found, in the same order.

use nir::{
    Access, AluFlags, AluOp, AluSrc, BaseType, ImageDim, Mode, Shape, Tex, TexOp, TexSrc, TypeKind, Value,
    Variable,
};
use spirv::Op;

use super::access_chain::follow_chain;
use super::vector::is_component_of;
use crate::error::Result;
use crate::expand::single_op::{Class, Form, OPCODE_BOUND, SingleOp, single_op};
use crate::fast_path::FastPath;
use crate::function::{FunctionTranslator, Operand, Pointer};
use crate::module::{Entry, Kind, Node, PointerType, Type, TypeRef};
use crate::words::{Inst, first_word};
use crate::{handles, memory};

/// Tries the fast path for the instruction that `rest` starts with, and takes off what it has translated.
#[inline(always)]
pub(super) fn translate(t: &mut FunctionTranslator<'_>, rest: &mut &[u32]) -> Result<bool> {
    let Some(&first) = rest.first() else { return Ok(false) };
    let opcode = first as u16;
    Ok(match_opcode! { opcode;
        Load => of_fixed_size(t, FastPath::Load, rest, load)?,
        Store => of_fixed_size(t, FastPath::Store, rest, store)?,
        AccessChain => of_any_size(t, FastPath::AccessChain, rest, access_chain)?,
        CompositeExtract => extract_components(t, rest)?
            || of_fixed_size(t, FastPath::ExtractPart, rest, extract_part)?,
        CompositeConstruct => of_any_size(t, FastPath::ConstructVector, rest, construct_vector)?,
        VectorShuffle => of_any_size(t, FastPath::Swizzle, rest, swizzle)?,
        VectorTimesScalar => of_fixed_size(t, FastPath::ScaleVector, rest, scale_vector)?,
        Variable => of_fixed_size(t, FastPath::Local, rest, local)?,
        ImageSampleImplicitLod => of_any_size(t, FastPath::Sample, rest, sample)?,
        _ => of_fixed_size(t, FastPath::BinaryOp, rest, |t, operands| binary_op(t, opcode, operands))?,
    })
}

/// Offers an instruction to a fast path if it has `N` operands. Where the next one starts is then a constant.
#[inline(always)]
fn of_fixed_size<'a, const N: usize>(
    t: &mut FunctionTranslator<'a>,
    path: FastPath,
    rest: &mut &[u32],
    translate: impl FnOnce(&mut FunctionTranslator<'a>, [u32; N]) -> Result<bool>,
) -> Result<bool> {
    let Some((&first, words)) = rest.split_first() else { return Ok(false) };
    let Some((&operands, after)) = words.split_first_chunk() else { return Ok(false) };
    let is_done = first >> 16 == N as u32 + 1 && path.is_on(t.module.options) && translate(t, operands)?;
    if is_done {
        *rest = after;
    }
    Ok(is_done)
}

/// Offers an instruction of any size to a fast path.
#[inline(always)]
fn of_any_size<'a>(
    t: &mut FunctionTranslator<'a>,
    path: FastPath,
    rest: &mut &[u32],
    translate: impl FnOnce(&mut FunctionTranslator<'a>, &[u32]) -> Result<bool>,
) -> Result<bool> {
    let Some((inst, after)) = Inst::take(rest) else { return Ok(false) };
    let is_done = path.is_on(t.module.options) && translate(t, inst.operands)?;
    if is_done {
        *rest = after;
    }
    Ok(is_done)
}

fn local(t: &mut FunctionTranslator<'_>, [result_type, result, _]: [u32; 3]) -> Result<bool> {
    let (&Entry { ty, shape, .. }, declared) = (t.module.type_entry(result_type)?, t.module.ids.get(result));
    let is_numeric = |to: PointerType| to.mode == Mode::Function && to.pointee.is_numeric_pointee_of(shape);
    if declared.is_decorated() || !t.module.types.pointer(ty).is_some_and(is_numeric) {
        return Ok(false);
    }
    let variable = Variable::new(Mode::Function, shape.pointee()).with_name(declared.name);
    let variable = t.b.shader_mut().add_variable(variable);
    let deref = t.b.deref_var_shaped(shape, variable);
    t.define_unchecked(result, ty, shape, deref)?;
    Ok(true)
}

fn load(t: &mut FunctionTranslator<'_>, [result_type, result, source]: [u32; 3]) -> Result<bool> {
    let &Entry { ty, shape, .. } = t.module.type_entry(result_type)?;
    let pointer = t.operand(source)?;
    if !ty.is_numeric_pointee_of(pointer.shape) {
        return Ok(FastPath::LoadOther.is_on(t.module.options) && load_other(t, ty, result, source)?);
    }
    let value = t.b.load_deref(shape, pointer.value, pointer.access, 0);
    t.define_unchecked(result, ty, shape, value)?;
    Ok(true)
}

/// Loads a handle or plain data through the pointer `source`, which has been read once already.
#[inline(never)]
fn load_other(t: &mut FunctionTranslator<'_>, ty: TypeRef, result: u32, source: u32) -> Result<bool> {
    let entry = t.module.ids.get(source);
    let (pointer, shape) = (Pointer { deref: entry.value, access: entry.access }, entry.shape);
    let is_simple = t.is_ready(entry)
        && shape.is_pointer()
        && !pointer.access.contains(Access::NON_UNIFORM)
        && t.module.types.pointer(entry.ty).is_some_and(|declared| declared.pointee == ty);
    if !is_simple {
        return Ok(false);
    }
    if !memory::points_to_plain_data(t, shape, ty) || t.module.is_large(ty) {
        return handles::load(t, ty, result, pointer);
    }
    let tree = memory::load_plain_data(t, pointer, shape, ty)?;
    t.define_aggregate(ty, result, tree)?;
    Ok(true)
}

fn store(t: &mut FunctionTranslator<'_>, [target, object]: [u32; 2]) -> Result<bool> {
    let pointer = t.operand(target)?;
    if !t.module.type_of(object).is_numeric_pointee_of(pointer.shape) {
        return Ok(false);
    }
    let value = t.operand(object)?.value;
    t.b.store_deref(pointer.value, value, pointer.access, 0);
    memory::note_escape(t, object)?;
    Ok(true)
}

fn access_chain(t: &mut FunctionTranslator<'_>, operands: &[u32]) -> Result<bool> {
    let [result_type, result, base, ref indices @ ..] = *operands else { return Ok(false) };
    let Operand { value: deref, shape, access, .. } = t.operand(base)?;
    if !shape.is_pointer() {
        return Ok(false);
    }
    follow_chain(t, [result_type, result], Pointer { deref, access }, shape, indices)?;
    Ok(true)
}

fn extract_components(t: &mut FunctionTranslator<'_>, rest: &mut &[u32]) -> Result<bool> {
    const EXTRACT_WITH_ONE_INDEX: u32 = first_word(Op::CompositeExtract, 5);
    let Some((&[EXTRACT_WITH_ONE_INDEX, result_type, result, composite, index], after)) =
        rest.split_first_chunk()
    else {
        return Ok(false);
    };
    let (&Entry { ty, shape, .. }, source) = (t.module.type_entry(result_type)?, t.module.ids.get(composite));
    if !FastPath::ExtractComponent.is_on(t.module.options) || !is_component_of(t, source, index, shape) {
        return Ok(false);
    }
    let (vector, count) = (source.value, u32::from(source.shape.components()));
    t.define_component(result, ty, shape, vector, index)?;
    *rest = after;
    // The other components often follow at once, and need none of those look-ups again.
    while FastPath::ExtractRun.is_on(t.module.options)
        && let Some((&[EXTRACT_WITH_ONE_INDEX, next_type, result, next_composite, index], after)) =
            rest.split_first_chunk()
        && (next_type, next_composite) == (result_type, composite)
        && index < count
        && t.define_component(result, ty, shape, vector, index).is_ok()
    {
        *rest = after;
    }
    Ok(true)
}

fn extract_part(
    t: &mut FunctionTranslator<'_>,
    [result_type, result, composite, index]: [u32; 4],
) -> Result<bool> {
    let (&Entry { ty, shape, .. }, source) = (t.module.type_entry(result_type)?, t.module.ids.get(composite));
    let is_simple = source.kind == Kind::Aggregate && source.access.is_empty() && t.is_dominated_by(source);
    let Some(length) = t.module.types.length(source.ty) else { return Ok(false) };
    if !is_simple || index >= length || t.module.types.part(source.ty, index) != ty {
        return Ok(false);
    }
    let part = t.module.trees.part(source.tree(), length, index);
    match part.node() {
        Node::Value(value) if t.b.shape(value) == shape => t.define_unchecked(result, ty, shape, value)?,
        Node::Parts(_) if shape == Shape::NONE => t.define_aggregate(ty, result, part)?,
        _ => return Ok(false),
    }
    Ok(true)
}

#[inline(never)]
fn construct_vector(t: &mut FunctionTranslator<'_>, operands: &[u32]) -> Result<bool> {
    match *operands {
        [result_type, result, x, y] => vector_of_scalars(t, result_type, result, [x, y]),
        [result_type, result, x, y, z] => vector_of_scalars(t, result_type, result, [x, y, z]),
        [result_type, result, x, y, z, w] => vector_of_scalars(t, result_type, result, [x, y, z, w]),
        _ => Ok(false),
    }
}

fn vector_of_scalars<const N: usize>(
    t: &mut FunctionTranslator<'_>,
    result_type: u32,
    result: u32,
    parts: [u32; N],
) -> Result<bool> {
    let &Entry { ty, shape, .. } = t.module.type_entry(result_type)?;
    if usize::from(shape.components()) != N
        || parts.iter().any(|&id| t.module.ids.get(id).shape != shape.with_components(1))
    {
        return Ok(false);
    }
    let (mut values, mut components) = ([Value::from_index(0); N], [0; N]);
    for position in 0..N {
        (values[position], _, components[position]) = t.swizzle_source(parts[position])?;
    }
    let value = t.b.vec_of_components(shape, values, components);
    t.define_unchecked(result, ty, shape, value)?;
    Ok(true)
}

fn swizzle(t: &mut FunctionTranslator<'_>, operands: &[u32]) -> Result<bool> {
    match *operands {
        [result_type, result, first, second, x, y] if first == second => {
            swizzle_of(t, [result_type, result, first], [x, y])
        }
        [result_type, result, first, second, x, y, z] if first == second => {
            swizzle_of(t, [result_type, result, first], [x, y, z])
        }
        _ => Ok(false),
    }
}

fn swizzle_of<const N: usize>(
    t: &mut FunctionTranslator<'_>,
    [result_type, result, vector]: [u32; 3],
    picks: [u32; N],
) -> Result<bool> {
    let (&Entry { ty, shape, .. }, vector) = (t.module.type_entry(result_type)?, t.module.ids.get(vector));
    let count = u32::from(vector.shape.components());
    if !t.is_ready(vector)
        || picks.iter().any(|&pick| pick >= count)
        || shape != vector.shape.with_components(N as u8)
    {
        return Ok(false);
    }
    let value = t.b.vec_of_components(shape, [vector.value; N], picks.map(|pick| pick as u8));
    t.define_unchecked(result, ty, shape, value)?;
    Ok(true)
}

/// A row of [`single_op`] with two operands, in the form that is quickest to test.
#[derive(Clone, Copy)]
struct BinaryRow {
    op: AluOp,
    form: Form,
    /// A bit for each base type that the operands may have.
    bases: u16,
}

/// A bit for each base type of a class. A shift's count has 32 bits in the IR, so operands of one shape must too.
const fn bases_of(class: Class, form: Form) -> u16 {
    let (mut bases, mut number) = (0, 1);
    while let Some(base) = BaseType::from_number(number) {
        let fits = class.admits(base) && (!matches!(form, Form::Shift) || base.bit_size() == 32);
        bases |= (fits as u16) << number;
        number += 1;
    }
    bases
}

static BINARY_ROWS: [Option<BinaryRow>; OPCODE_BOUND] = {
    let (mut rows, mut opcode) = ([None; OPCODE_BOUND], 0);
    while opcode < OPCODE_BOUND {
        rows[opcode] = match single_op(opcode as u16) {
            Some(SingleOp { form: Form::Unary, .. }) | None => None,
            Some(SingleOp { op, class, form }) => Some(BinaryRow { op, form, bases: bases_of(class, form) }),
        };
        opcode += 1;
    }
    rows
};

fn binary_op(
    t: &mut FunctionTranslator<'_>,
    opcode: u16,
    [result_type, result, a, b]: [u32; 4],
) -> Result<bool> {
    let Some(Some(row)) = BINARY_ROWS.get(usize::from(opcode)) else { return Ok(false) };
    let (first, second) = (t.module.type_of(a), t.module.type_of(b));
    let &Entry { ty, shape, .. } = t.module.type_entry(result_type)?;
    let fits = match row.form {
        Form::Binary | Form::Shift if first == ty && second == ty => true,
        _ => mixed_operands_fit(row, ty, first, second),
    };
    if !fits || !first.has_base_in(row.bases) || !use_flags_at_full_size(t, result, first) {
        return Ok(false);
    }
    let (flags, a, b) = (t.b.alu_flags(), t.operand(a)?.value, t.operand(b)?.value);
    // Setting them again spares the load of a byte that has only just been stored.
    t.b.set_alu_flags(flags);
    let sources = if row.form == Form::CompareSwapped { [b, a] } else { [a, b] };
    let value = t.b.alu_reading(row.op, shape, ty.components(), sources);
    t.define_unchecked(result, ty, shape, value)?;
    Ok(true)
}

/// Whether the operands fit a result of another type: that of a comparison, or an integer of the other sign.
fn mixed_operands_fit(row: &BinaryRow, result: TypeRef, first: TypeRef, second: TypeRef) -> bool {
    let is_like_first =
        |ty: TypeRef| ty.has_base_in(row.bases) && ty.numeric_shape() == first.numeric_shape();
    let result_fits = match row.form {
        Form::Compare | Form::CompareSwapped => {
            result == TypeRef::numeric(BaseType::Bool, first.components())
        }
        _ => is_like_first(result),
    };
    result_fits && (first == second || is_like_first(second))
}

fn scale_vector(
    t: &mut FunctionTranslator<'_>,
    [result_type, result, vector, scalar]: [u32; 4],
) -> Result<bool> {
    let &Entry { ty, shape, .. } = t.module.type_entry(result_type)?;
    let fits = matches!(ty.as_numeric(), Some((BaseType::Float32, _)))
        && t.module.type_of(vector) == ty
        && t.module.type_of(scalar) == TypeRef::numeric(BaseType::Float32, 1);
    if !fits || !use_flags_at_full_size(t, result, ty) {
        return Ok(false);
    }
    let (vector, (scalar, _, component)) = (t.operand(vector)?.value, t.swizzle_source(scalar)?);
    let value =
        t.b.alu_per_component(AluOp::FMUL, shape, [vector.into(), AluSrc::component(scalar, component)]);
    t.define_unchecked(result, ty, shape, value)?;
    Ok(true)
}

#[inline(never)]
fn sample(t: &mut FunctionTranslator<'_>, operands: &[u32]) -> Result<bool> {
    let ([result_type, result, sampled, coordinates] | [result_type, result, sampled, coordinates, 0]) =
        *operands
    else {
        return Ok(false);
    };
    let (&Entry { ty, shape, .. }, source) = (t.module.type_entry(result_type)?, t.module.ids.get(sampled));
    let mut halves = [Value::from_index(0); 2];
    let is_simple = ty == TypeRef::numeric(BaseType::Float32, 4)
        && source.kind == Kind::Aggregate
        && source.access.is_empty()
        && matches!(t.module.types[source.ty].kind, Type::SampledImage { .. })
        && t.is_dominated_by(source)
        && t.module.trees.read_values(source.tree(), &mut halves)
        && t.module.ids.get(result).alu_flags.is_empty();
    let [texture, sampler] = halves;
    if !is_simple || t.b.is_undef(texture) {
        return Ok(false);
    }
    // The rest stands in for the validator, which checks what the handler builds.
    let image = match halves.map(|half| t.b.shader().type_kind(t.b.shape(half).pointee())) {
        [TypeKind::CombinedSampler(image), TypeKind::CombinedSampler(_)]
        | [TypeKind::Texture(image), TypeKind::Sampler] => image,
        _ => return Ok(false),
    };
    let fits = Some(image) == t.module.types.image(source.ty)
        && matches!(image.dim(), ImageDim::D2 | ImageDim::D3 | ImageDim::Cube)
        && (image.texel(), image.multisampled()) == (Some(BaseType::Float32), false)
        && t.module.type_of(coordinates) == TypeRef::numeric(BaseType::Float32, image.coordinates());
    if !fits {
        return Ok(false);
    }
    let mut tex = Tex::new(TexOp::Tex, image, BaseType::Float32);
    tex.set_src(TexSrc::Texture, texture);
    tex.set_src(TexSrc::Sampler, sampler);
    tex.set_src(TexSrc::Coord, t.operand(coordinates)?.value);
    let value = t.b.tex(shape, &tex);
    t.define_unchecked(result, ty, shape, value)?;
    Ok(true)
}

/// Sets the ALU flags for a result whose operands have type `operands`. Returns false if it must be computed in 16
/// bits, which only the handlers do.
#[inline(always)]
fn use_flags_at_full_size(t: &mut FunctionTranslator<'_>, result: u32, operands: TypeRef) -> bool {
    let defaults = operands
        .as_numeric()
        .map_or(AluFlags::empty(), |(base, _)| t.module.features.float_defaults.of(base));
    t.use_float_flags_of(result, defaults);
    !(t.b.alu_flags().contains(AluFlags::RELAXED_PRECISION)
        && t.module.options.switches.relaxed_precision_as_16_bit)
}
