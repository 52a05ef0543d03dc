//! Lowering built-in inputs to intrinsics, like `nir_lower_system_values`. Those that follow from others are computed.

use super::barycentric::Barycentric;
use super::place::{Place, for_each_access};
use super::slots::Slots;
use super::workgroup::index_from_id;
use crate::passes::lower::copies::expand_copies;
use crate::passes::lower::subgroups::mask_of_known_size;
use crate::passes::lower::{all_or_nothing, remove_dead_code, unsupported, unsupported_use};
use crate::passes::walk::try_grow_each_function;
use crate::passes::{Error, IoFeatures, Options};
use crate::{
    Access, BaseType, Builder, BuiltIn, Instr, IntrinsicOp, Literal, Mode, Shader, Shape, Stage, Value, index,
};

/// No system value has more elements or columns than a sample mask of 128 samples.
const MOST_ELEMENTS: u32 = 4;
/// A ballot has this many bits.
const MAX_SUBGROUP_SIZE: u32 = 128;

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let properties = shader.properties();
    let known = Known {
        subgroup_size: options.target.subgroups.size.or(properties.subgroup_size()),
        // A kernel's last workgroup may be smaller, and its ids have an offset.
        workgroup_size: properties.workgroup_size().filter(|_| shader.stage() != Stage::Kernel),
        has_local_id: options.target.interface.has(IoFeatures::LOCAL_ID),
    };
    if let Some(size) =
        known.subgroup_size.filter(|&size| !size.is_power_of_two() || size > MAX_SUBGROUP_SIZE)
    {
        return Err(unsupported(format!(
            "the subgroup size {size} is no power of two up to {MAX_SUBGROUP_SIZE}"
        )));
    }
    if !shader.variables().any(|(_, variable)| variable.mode() == Mode::ShaderIn) {
        return Ok(false);
    }
    all_or_nothing(shader, |shader| {
        let slots = Slots::new(shader);
        let progress = try_grow_each_function(shader, |b| {
            let expanded = expand_copies(b, |_, shape| shape.mode() == Some(Mode::ShaderIn))?;
            Ok(for_each_access(b, &slots, &[Mode::ShaderIn], |b, instr, place| known.lower(b, instr, place))?
                | expanded)
        })?;
        remove_dead_code(shader);
        Ok(progress)
    })
}

/// What is fixed before the shader runs.
struct Known {
    subgroup_size: Option<u32>,
    workgroup_size: Option<[u32; 3]>,
    has_local_id: bool,
}

impl Known {
    fn lower(&self, b: &mut Builder<'_>, instr: Instr, place: Place) -> Result<bool, Error> {
        let Some(built_in) = place.system_value(b.shader().stage()) else { return Ok(false) };
        let load = b.as_intrinsic(instr).and_then(|load| {
            Some((load, Barycentric::of(load.op(), load.srcs().nth(1), &place)?, place.vector(b.shader())?))
        });
        let (load, barycentric, (base, components)) = load.ok_or_else(|| unsupported_use(b, instr))?;
        // No built-in of a workgroup's invocation can change.
        let is_volatile = load.get(index::Access).is_some_and(|access| access.contains(Access::VOLATILE))
            && !b.shader().stage().has_workgroups();
        let shape = Shape::new(base.bit_size(), components);
        let names_place = load.op() != IntrinsicOp::LOAD_DEREF
            || obeys_qualifiers(built_in) && !barycentric.is_pixel_center();
        let value = if names_place && place.is_interpolated(b.shader().stage(), base) {
            let coordinates = barycentric.build(b);
            b.load_interpolated_system_value(shape, coordinates, built_in, base, place.qualifiers)
        } else {
            self.load(b, &place, (built_in, base, shape), is_volatile)
        };
        let value = place.lane.map_or(value, |lane| b.extract_dynamic(value, lane));
        b.replace_instr(instr, Some(value));
        Ok(true)
    }

    /// Loads or computes the scalar or vector that `place` lies in.
    fn load(
        &self,
        b: &mut Builder<'_>,
        place: &Place,
        (built_in, base, shape): (BuiltIn, BaseType, Shape),
        is_volatile: bool,
    ) -> Value {
        let element = |b: &mut Builder<'_>, at| match is_volatile {
            true => b.load_volatile_system_value(shape, built_in, at, base),
            false => b.load_system_value(shape, built_in, at, base),
        };
        let derived = if is_volatile { None } else { self.derive(b, built_in) };
        let derived = derived.filter(|&value| shape.bit_size() == 32 && b.shape(value) == shape);
        let mut value = derived.unwrap_or_else(|| element(b, place.offset));
        if let Some(dynamic) = place.dynamic_offset {
            for at in 1..place.range.min(MOST_ELEMENTS) {
                let (is_chosen, other) =
                    (b.ieq_imm(dynamic, at.into()), element(b, place.offset.wrapping_add(at)));
                value = b.bcsel(is_chosen, other, value);
            }
        }
        value
    }

    /// Computes a built-in from others and from what is known, if that is enough.
    fn derive(&self, b: &mut Builder<'_>, built_in: BuiltIn) -> Option<Value> {
        let load = |b: &mut Builder<'_>, built_in, components| {
            b.load_system_value(Shape::new(32, components), built_in, 0, BaseType::Uint32)
        };
        let constant = |b: &mut Builder<'_>, size: [u32; 3]| {
            b.constant(&Literal::new(Shape::new(32, 3), size.map(u64::from)))
        };
        Some(match built_in {
            BuiltIn::SubgroupSize => b.imm_u32(self.subgroup_size?),
            BuiltIn::WorkgroupSize => constant(b, self.workgroup_size?),
            BuiltIn::GlobalInvocationId => {
                let (size, group) = (constant(b, self.workgroup_size?), load(b, BuiltIn::WorkgroupId, 3));
                let (first, local) = (b.imul(group, size), load(b, BuiltIn::LocalInvocationId, 3));
                b.iadd(first, local)
            }
            BuiltIn::LocalInvocationIndex if self.has_local_id => {
                let sides = self.workgroup_size?.map(|side| b.imm_u32(side));
                index_from_id(b, sides, 32)
            }
            BuiltIn::SubgroupEqMask
            | BuiltIn::SubgroupGeMask
            | BuiltIn::SubgroupGtMask
            | BuiltIn::SubgroupLeMask
            | BuiltIn::SubgroupLtMask => mask_of_known_size(b, built_in, self.subgroup_size?),
            _ => return None,
        })
    }
}

/// Whether `Centroid` and `Sample` move the place at which a built-in is read. Vulkan ignores them on `FragCoord`.
const fn obeys_qualifiers(built_in: BuiltIn) -> bool {
    matches!(built_in, BuiltIn::BaryCoord | BuiltIn::BaryCoordNoPersp | BuiltIn::PointCoord)
}
