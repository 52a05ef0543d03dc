//! Raises the resources of textures, samplers, images and acceleration structures to derefs of variables.

use std::collections::HashMap;

use nir::{
    Access, Builder, Decorations, DescriptorType as D, ImageType, Instr, IntrinsicOp, Mode, ResourceType,
    Shape, TexSrc, Type, TypeKind, Value, VariableId, index,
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

/// Which source of an op is an acceleration structure.
pub(super) fn scene_position(op: IntrinsicOp) -> Option<usize> {
    match op {
        IntrinsicOp::TRACE_RAY => Some(0),
        IntrinsicOp::RQ_INITIALIZE => Some(1),
        _ => None,
    }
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
}

#[derive(Clone, Copy)]
enum Role {
    Texture(ImageType),
    Sampler,
    Image(ImageType),
    Scene,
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
            _ => return None,
        })
    }
}

fn uses(b: &Builder<'_>, instr: Instr) -> Vec<Use> {
    let roles = match (b.as_tex(instr), b.as_intrinsic(instr)) {
        (Some(tex), _) => match tex.src(TexSrc::Sampler) {
            None => vec![([0, 0], Role::Texture(tex.image()))],
            sampler if sampler == tex.src(TexSrc::Texture) => vec![([0, 1], Role::Texture(tex.image()))],
            _ => vec![([0, 0], Role::Texture(tex.image())), ([1, 1], Role::Sampler)],
        },
        (_, Some(intrinsic)) => match scene_position(intrinsic.op()) {
            Some(position) => vec![([position; 2], Role::Scene)],
            None => {
                intrinsic.get(index::Image).map(|image| ([0, 0], Role::Image(image))).into_iter().collect()
            }
        },
        _ => Vec::new(),
    };
    let with_resource = |(positions, role): ([usize; 2], Role)| {
        let resource = b.sources(instr).nth(positions[0]).filter(|&source| b.shape(source) == Shape::WORD)?;
        Some(Use { resource, positions, role })
    };
    roles.into_iter().filter_map(with_resource).collect()
}

struct Handles<'a> {
    resources: &'a Resources,
    declared: HashMap<(u32, u32, ResourceType, Type), Decorations>,
    variables: HashMap<(Binding, Type), VariableId>,
}

impl Handles<'_> {
    /// Copies an instruction with a deref for each of its at most two `uses`. `derefs` are those chosen so far.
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
                let deref = self.deref(b, descriptor, next.role)?;
                self.rebuild(b, instr, uses, &[derefs, &[deref]].concat())
            },
        )
    }

    fn deref(&mut self, b: &mut Builder<'_>, descriptor: Descriptor, role: Role) -> Result<Value> {
        let (binding, index) = match descriptor {
            Descriptor::Deref(deref) => return Ok(deref),
            Descriptor::Bound(binding, index) => (binding, index),
        };
        let misuse =
            || Error::invalid(format_args!("a {} is used as another descriptor", binding.descriptor_type));
        let ty = b.shader_mut().add_type(role.type_in(binding).ok_or_else(misuse)?);
        let variable = *self.variables.entry((binding, ty)).or_insert_with(|| {
            let key = (binding.set, binding.binding, binding.resource_type, ty);
            let decorations = self.declared.get(&key).copied().unwrap_or_default();
            let variable = binding.variable(b, Mode::Uniform, ty, decorations);
            b.shader_mut().add_variable(variable)
        });
        Ok(binding.element(b, variable, index))
    }
}
