//! Sampler Y'CbCr conversion, like `nir_vk_lower_ycbcr_tex`.
//!
//! This file finds the samples whose sampler has a conversion. `planes` reads and reconstructs the format's components,
//! and `color` converts them. Each new sample has a `plane` source, which also marks it as done.

mod color;
pub(in crate::passes) mod conversion;
mod planes;
pub(in crate::passes) mod setting;

use self::conversion::YcbcrConversion;
use crate::passes::lower::{all_or_nothing, unsupported};
use crate::passes::propagate::invariance;
use crate::passes::walk::check_limit;
use crate::passes::{Error, Hooks, Options};
use crate::{
    Body, Cursor, DerefKind, FunctionId, ImageDim, Instr, IntrinsicOp, Mode, Shader, Tex, TexFamily, TexSrc,
    TypeKind, Value, Variable, index,
};

/// Arrays of descriptors that nest deeper than this are not followed, so that the pass stays linear.
const LONGEST_CHAIN: usize = 16;

record! {
    /// The place of a descriptor that a shader samples, as [`lower_ycbcr`] hands it to the driver.
    pub struct ImmutableSampler {
        /// The descriptor set.
        set: u32,
        /// The binding within the set.
        binding: u32,
        /// The element of the binding, or `None` if it is chosen at run time. Vulkan then allows no conversion, but a
        /// driver may answer with one that all elements share.
        index: Option<u32>,
    }
}

/// The pass `lower-ycbcr`, with a callback that gives the conversion of a combined sampler, if it has one. Returns
/// whether the shader changed.
///
/// A converted sample becomes samples with a constant [`TexSrc::Plane`], and arithmetic. Run it after `optimize`, which
/// makes indices constant, and before the pipeline layout is applied.
///
/// # Errors
/// If an image with a conversion is gathered, fetched, compared or sampled with an offset, which Vulkan forbids. If a
/// sample may have a conversion but its binding cannot be found. If the instruction limit is passed. The shader is then
/// unchanged.
pub fn lower_ycbcr(
    shader: &mut Shader,
    mut conversion_of: impl FnMut(ImmutableSampler) -> Option<YcbcrConversion>,
) -> Result<bool, Error> {
    let samples = converted_samples(shader, &mut conversion_of)?;
    if samples.is_empty() {
        return Ok(false);
    }
    all_or_nothing(shader, |shader| {
        for samples in samples.chunk_by(|one, next| one.function == next.function) {
            let mut b = shader.builder(samples[0].function);
            for sample in samples {
                b.set_cursor(Cursor::Before(sample.instr));
                let color = b.as_tex(sample.instr).map(|tex| planes::sample(&mut b, tex, &sample.conversion));
                b.replace_instr(sample.instr, color);
                check_limit(&b)?;
            }
        }
        invariance::run(shader);
        Ok(true)
    })
}

pub(in crate::passes) fn run(
    shader: &mut Shader,
    options: &Options,
    hooks: &mut dyn Hooks,
) -> Result<bool, Error> {
    lower_ycbcr(shader, |sampler| {
        hooks.ycbcr_conversion(sampler).or_else(|| options.lower.conversions.get(sampler))
    })
}

struct Sample {
    function: FunctionId,
    instr: Instr,
    conversion: YcbcrConversion,
}

fn converted_samples(
    shader: &Shader,
    conversion_of: &mut dyn FnMut(ImmutableSampler) -> Option<YcbcrConversion>,
) -> Result<Vec<Sample>, Error> {
    let (mut samples, mut has_unknown_binding) = (Vec::new(), false);
    for function in shader.function_ids() {
        let body = shader.function(function).body();
        for (instr, tex) in body.instrs().filter_map(|instr| Some((instr, body.as_tex(instr)?))) {
            let is_pending = tex.op().family() != TexFamily::Query && tex.src(TexSrc::Plane).is_none();
            let Some(texture) = tex.src(TexSrc::Texture).filter(|&it| is_pending && !body.is_undef(it))
            else {
                continue;
            };
            match origin(shader, body, texture) {
                Origin::Bound(sampler) => {
                    if let Some(conversion) = conversion_of(sampler) {
                        check_use(&tex, sampler, &conversion)?;
                        samples.push(Sample { function, instr, conversion });
                    }
                }
                Origin::Unbound => {}
                Origin::Unknown => has_unknown_binding = true,
            }
        }
    }
    if has_unknown_binding && declared_textures(shader).any(|sampler| conversion_of(sampler).is_some()) {
        return Err(unsupported("a texture may have a Y'CbCr conversion, but its binding is not known"));
    }
    Ok(samples)
}

fn check_use(tex: &Tex, sampler: ImmutableSampler, conversion: &YcbcrConversion) -> Result<(), Error> {
    let is_plain_sample =
        tex.op().family() == TexFamily::Sample && !tex.is_shadow() && tex.src(TexSrc::Offset).is_none();
    let problem = if !is_plain_sample || !tex.result_type().is_float() {
        "can only be sampled as floats, without an offset or a comparison"
    } else if planes::subsampled_axes(conversion) > 0 && tex.image().dim() != ImageDim::D2 {
        "is subsampled, and must be 2D"
    } else {
        return Ok(());
    };
    Err(unsupported(format!("the Y'CbCr image at {}.{} {problem}", sampler.set, sampler.binding)))
}

/// Where a texture comes from.
enum Origin {
    Bound(ImmutableSampler),
    /// A variable without a binding, such as a descriptor heap, which has no immutable samplers.
    Unbound,
    /// A parameter, a choice between variables, or a resource in the driver's own layout.
    Unknown,
}

fn origin(shader: &Shader, body: &Body, mut handle: Value) -> Origin {
    // The flat index so far, in arrays of `span` descriptors.
    let (mut element, mut span) = (Some(0u32), 1u32);
    let constant = |index| body.const_bits(index).and_then(|bits| u32::try_from(bits).ok());
    for _ in 0..LONGEST_CHAIN {
        if let Some(resource) = body.as_intrinsic(handle) {
            let place = resource.get(index::DescriptorSet).zip(resource.get(index::Binding));
            match (resource.op(), place) {
                (IntrinsicOp::RESOURCE_INDEX, Some((set, binding))) => {
                    return Origin::Bound(ImmutableSampler {
                        set,
                        binding,
                        index: constant(resource.src(0)),
                    });
                }
                (IntrinsicOp::DEREF_RESOURCE, _) => handle = resource.src(0),
                _ => break,
            }
        }
        handle = match body.as_deref(handle).map(|deref| deref.kind()) {
            Some(DerefKind::Var(id)) => {
                return place(shader.variable(id), element).map_or(Origin::Unbound, Origin::Bound);
            }
            Some(DerefKind::Array(array, index)) => {
                element = element.and_then(|inner| constant(index)?.checked_mul(span)?.checked_add(inner));
                if let TypeKind::Array(ty) = shader.type_kind(body.shape(array).pointee()) {
                    span = span.saturating_mul(ty.length());
                }
                array
            }
            Some(DerefKind::Cast(parent) | DerefKind::Struct(parent, _)) => parent,
            Some(DerefKind::PtrAsArray(parent, ..)) => {
                element = None;
                parent
            }
            _ => break,
        };
    }
    Origin::Unknown
}

fn place(variable: &Variable, index: Option<u32>) -> Option<ImmutableSampler> {
    let decorations = variable.decorations();
    Some(ImmutableSampler { set: decorations.set().unwrap_or(0), binding: decorations.binding()?, index })
}

fn declared_textures(shader: &Shader) -> impl Iterator<Item = ImmutableSampler> {
    shader.variables().filter_map(|(_, variable)| {
        let element = shader.without_arrays(variable.ty());
        let is_texture =
            matches!(shader.type_kind(element), TypeKind::CombinedSampler(_) | TypeKind::Texture(_));
        place(variable, (element == variable.ty()).then_some(0))
            .filter(|_| is_texture && variable.mode() == Mode::Uniform)
    })
}
