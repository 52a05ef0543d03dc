//! Raises the resources of textures, samplers, images, tensors and acceleration structures to derefs of variables.

use std::collections::HashMap;

use nir::{
    Access, BaseType, BlockMatch, Builder, Decorations, DescriptorType as D, ImageDim, ImageType, Instr,
    Intrinsic, IntrinsicFamily, IntrinsicOp, Mode, Qualifiers, ResourceType, Shape, TensorType, TexSrc, Type,
    TypeKind, Value, VariableId, index,
};

use super::replace_each;
use super::resources::{Binding, Descriptor, Resources};
use crate::{Error, Result};

pub(super) fn raise(b: &mut Builder<'_>, resources: &Resources) -> Result<()> {
    // The old variables supply what no intrinsic says: an input attachment's index, or that an image is never read.
    let declared = b.shader().variables().filter_map(|(_, variable)| {
        let (decorations, ty) = (variable.decorations(), b.shader().without_arrays(variable.ty()));
        let resource_type = ResourceType::of(b.shader(), variable)?;
        Some(((decorations.set().unwrap_or(0), decorations.binding()?, resource_type, ty), decorations))
    });
    let mut handles = Handles { resources, declared: HashMap::new(), variables: HashMap::new() };
    for (key, decorations) in declared {
        handles
            .declared
            .entry(key)
            .and_modify(|known| *known = merged(*known, decorations))
            .or_insert(decorations);
    }
    replace_each(b, |b, instr| {
        let uses = uses(b, instr);
        (!uses.is_empty()).then(|| handles.rebuild(b, instr, &uses, &[]))
    })
}

/// Gives each access to a tile image its variable again.
pub(super) fn raise_tile_images(b: &mut Builder<'_>) -> Result<()> {
    let tiles = b.shader().variables().filter(|(_, variable)| variable.mode() == Mode::TileImage);
    let by_location: HashMap<_, _> = tiles.map(|(id, tile)| (tile.decorations().location(), id)).collect();
    b.try_for_each(|b, instr| {
        let Some(resource) = b.as_intrinsic(instr).and_then(|access| b.as_intrinsic(access.srcs().next()?))
        else {
            return Ok(false);
        };
        if resource.op() != IntrinsicOp::VARIABLE_RESOURCE {
            return Ok(false);
        }
        let (index, is_tile) = (resource.src(0), resource.get(index::Mode) == Some(Mode::TileImage));
        let variable = by_location.get(&resource.get(index::Base)).filter(|_| is_tile);
        let whole = b.deref_var(*variable.ok_or_else(|| Error::unsupported("a resource without a binding"))?);
        let is_array = matches!(b.shader().type_kind(b.shape(whole).pointee()), TypeKind::Array(_));
        let image = if is_array { b.deref_array(whole, index) } else { whole };
        b.set_source(instr, 0, image);
        Ok(true)
    })?;
    Ok(())
}

/// The decorations of one variable that stands for two aliases: what either demands, and what both promise.
fn merged(one: Decorations, other: Decorations) -> Decorations {
    let demands = (one.access() | other.access()) & (Access::COHERENT | Access::VOLATILE | Access::ALIASED);
    one.with_access(demands | one.access() & other.access())
}

/// A resource that an instruction takes.
#[derive(Clone, Copy)]
struct Use {
    resource: Value,
    /// The positions among the sources. A combined sampler has two.
    positions: [usize; 2],
    role: Role,
    /// What the instruction needs its variable to be decorated with.
    qualifiers: Qualifiers,
}

#[derive(Clone, Copy)]
enum Role {
    Texture(ImageType),
    Sampler,
    Image(ImageType),
    Scene,
    Tensor(TensorType),
}

impl Role {
    /// The type of a variable that plays this role in a binding, if it can.
    fn type_in(self, binding: Binding) -> Option<TypeKind> {
        let is_combined = binding.resource_type == ResourceType::CombinedSampledImage;
        Some(match (self, binding.descriptor_type) {
            (Self::Texture(image), _) if is_combined => TypeKind::CombinedSampler(image),
            (Self::Texture(image), D::SampledImage | D::UniformTexelBuffer) => TypeKind::Texture(image),
            (Self::Sampler, D::Sampler | D::CombinedImageSampler) => TypeKind::Sampler,
            (Self::Image(image), D::StorageImage | D::StorageTexelBuffer | D::InputAttachment) => {
                TypeKind::Image(image)
            }
            (Self::Scene, D::AccelerationStructure) => TypeKind::AccelerationStructure,
            (Self::Tensor(tensor), D::Tensor) => TypeKind::Tensor(tensor),
            _ => return None,
        })
    }
}

fn uses(b: &Builder<'_>, instr: Instr) -> Vec<Use> {
    let sources: Vec<Value> = b.sources(instr).take(4).collect();
    let one = |at: usize, role| Use {
        resource: sources[at],
        positions: [at; 2],
        role,
        qualifiers: Qualifiers::empty(),
    };
    // A texture and the sampler after it, with the qualifiers of each. Both halves of a combined sampler are one resource.
    let pair = |at: usize, image, [of_texture, of_sampler]: [Qualifiers; 2]| {
        let texture = Use { qualifiers: of_texture, ..one(at, Role::Texture(image)) };
        match sources[at] == sources[at + 1] {
            true => vec![Use { positions: [at, at + 1], qualifiers: of_texture | of_sampler, ..texture }],
            false => vec![texture, Use { qualifiers: of_sampler, ..one(at + 1, Role::Sampler) }],
        }
    };
    let mut uses = match (b.as_tex(instr), b.as_intrinsic(instr)) {
        (Some(tex), _) if tex.src(TexSrc::Sampler).is_some() => {
            pair(0, tex.image(), [Qualifiers::empty(); 2])
        }
        (Some(tex), _) => vec![one(0, Role::Texture(tex.image()))],
        (_, Some(intrinsic)) if intrinsic.op().family() == IntrinsicFamily::ImageProcessing => {
            let textures = (0..).step_by(2).zip(processed_textures(intrinsic));
            textures.flat_map(|(at, (image, qualifiers))| pair(at, image, qualifiers)).collect()
        }
        (_, Some(intrinsic)) => match (intrinsic.op().scene_position(), intrinsic.get(index::Type)) {
            (Some(position), _) => vec![one(position, Role::Scene)],
            (_, Some(ty)) if intrinsic.op().family() == IntrinsicFamily::Tensor => {
                match b.shader().type_kind(ty) {
                    TypeKind::Tensor(tensor) => vec![one(0, Role::Tensor(tensor))],
                    _ => Vec::new(),
                }
            }
            _ => Vec::from_iter(intrinsic.get(index::Image).map(|image| one(0, Role::Image(image)))),
        },
        _ => Vec::new(),
    };
    uses.retain(|used| b.shape(used.resource) == Shape::WORD);
    uses
}

/// The type of each texture of an image-processing op, with the qualifiers that it and its sampler need.
fn processed_textures(intrinsic: Intrinsic<'_>) -> Vec<(ImageType, [Qualifiers; 2])> {
    let (floats, none) = (|dim| ImageType::new(dim, Some(BaseType::Float32)), Qualifiers::empty());
    let plain = (floats(ImageDim::D2), [none; 2]);
    match (intrinsic.get(index::BlockMatch), intrinsic.get(index::Flag)) {
        (Some(how), _) => {
            let has_window = matches!(how, BlockMatch::WindowSsd | BlockMatch::WindowSad);
            let of_sampler = if has_window { Qualifiers::BLOCK_MATCH_SAMPLER } else { none };
            vec![(plain.0, [Qualifiers::BLOCK_MATCH_TEXTURE, of_sampler]); 2]
        }
        (_, Some(is_separable)) => {
            let weights = floats(if is_separable { ImageDim::D1 } else { ImageDim::D2 }).with_arrayed(true);
            vec![plain, (weights, [Qualifiers::WEIGHT_TEXTURE, none])]
        }
        _ => vec![plain],
    }
}

struct Handles<'a> {
    resources: &'a Resources,
    declared: HashMap<(u32, u32, ResourceType, Type), Decorations>,
    variables: HashMap<(Binding, Type, Qualifiers), VariableId>,
}

impl Handles<'_> {
    /// Copies an instruction with a deref for each of its at most four `uses`. `derefs` are those chosen so far.
    fn rebuild(
        &mut self,
        b: &mut Builder<'_>,
        instr: Instr,
        uses: &[Use],
        derefs: &[Value],
    ) -> Result<Option<Value>> {
        let Some(&next) = uses.get(derefs.len()) else {
            let copy = b.duplicate(instr);
            for (used, &deref) in uses.iter().zip(derefs) {
                for position in used.positions {
                    b.set_source(copy, position, deref);
                }
            }
            return Ok(b.result(copy));
        };
        let shape = b.result(instr).map_or(Shape::NONE, |result| b.shape(result));
        if b.is_undef(next.resource) && matches!(next.role, Role::Sampler) {
            let sampler = b.shader_mut().add_type(TypeKind::Sampler);
            let undefined = b.undef(Shape::pointer(Mode::Uniform, sampler));
            return self.rebuild(b, instr, uses, &[derefs, &[undefined]].concat());
        }
        self.resources.resolve(
            b,
            (next.resource, shape),
            |found| next.role.type_in(found).is_some(),
            |b, descriptor| {
                let deref = self.deref(b, descriptor, next)?;
                self.rebuild(b, instr, uses, &[derefs, &[deref]].concat())
            },
        )
    }

    fn deref(
        &mut self,
        b: &mut Builder<'_>,
        descriptor: Descriptor,
        Use { role, qualifiers, .. }: Use,
    ) -> Result<Value> {
        let (binding, index) = match descriptor {
            Descriptor::Deref(deref) => return Ok(deref),
            Descriptor::Bound(binding, index) => (binding, index),
        };
        let misuse =
            || Error::invalid(format_args!("a {} is used as another descriptor", binding.descriptor_type));
        let ty = b.shader_mut().add_type(role.type_in(binding).ok_or_else(misuse)?);
        let variable = *self.variables.entry((binding, ty, qualifiers)).or_insert_with(|| {
            let key = (binding.set, binding.binding, binding.resource_type, ty);
            let decorations = self.declared.get(&key).copied().unwrap_or_default();
            let kept = decorations.qualifiers() & Qualifiers::RELAXED_PRECISION;
            let variable =
                binding.variable(b, Mode::Uniform, ty, decorations.with_qualifiers(kept | qualifiers));
            b.shader_mut().add_variable(variable)
        });
        Ok(binding.element(b, variable, index))
    }
}
