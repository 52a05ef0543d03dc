//! The built-in inputs that follow from an invocation's place in the launch. All others are read from the inputs.

use nir::{BuiltIn, Shape, Stage, StageFlags};

use super::Machine;
use super::raster::{Barycentric, Position};
use super::subgroup::{Invocation, Mask};
use crate::error::Result;
use crate::value::{Scalar, Vector, float_value};

impl Machine<'_> {
    /// All components of a built-in, if the interpreter computes it. `at` is where an interpolated one is read.
    pub(super) fn system_value(
        &mut self,
        invocation: Invocation,
        built_in: BuiltIn,
        bit_size: u8,
        at: Option<Barycentric>,
    ) -> Result<Option<Vector>> {
        let shape = Shape::new(bit_size, 4);
        if let Some(mask) = self.subgroup_mask(invocation, built_in) {
            let component = |at: u32| mask.checked_shr(at * u32::from(bit_size)).unwrap_or(0) as u64;
            return Ok(Some(Vector::of(shape, (0..4).map(component))));
        }
        if let Some(integers) = self.integer_system_value(invocation, built_in) {
            return Ok(Some(Vector::of(shape, integers)));
        }
        let floats = match built_in {
            _ if self.shader.stage() != Stage::Fragment => return Ok(None),
            BuiltIn::FragCoord => Some(self.frag_coord(invocation)),
            BuiltIn::SamplePosition => {
                self.within_pixel(invocation, Position::OwnSample)?.map(|[x, y]| [x, y, 0.0, 0.0])
            }
            BuiltIn::BaryCoord | BuiltIn::BaryCoordNoPersp => {
                let center =
                    self.barycentric(invocation, Position::Center, built_in == BuiltIn::BaryCoord)?;
                let [i, j] =
                    at.unwrap_or(center).map(|weight| weight.get().map(|bits| float_value(bits, 32)));
                i.zip(j).map(|(i, j)| [1.0 - i - j, i, j, 0.0])
            }
            _ => return Ok(None),
        };
        Ok(Some(floats.map_or(Vector::undefined(shape), |floats| {
            Vector::new(shape, floats.map(|it| Scalar::float(it, bit_size)))
        })))
    }

    fn subgroup_mask(&self, invocation: Invocation, built_in: BuiltIn) -> Option<Mask> {
        let size = self.launch.subgroup_size;
        let (all, own) = (Mask::MAX >> (Mask::BITS - size), 1 << (invocation.position % size));
        Some(match built_in {
            BuiltIn::SubgroupEqMask => own,
            BuiltIn::SubgroupLtMask => own - 1,
            BuiltIn::SubgroupLeMask => own | (own - 1),
            BuiltIn::SubgroupGeMask => all & !(own - 1),
            BuiltIn::SubgroupGtMask => all & !(own | (own - 1)),
            _ => return None,
        })
    }

    fn integer_system_value(&self, invocation: Invocation, built_in: BuiltIn) -> Option<[u32; 3]> {
        let (launch, group, size, local) =
            (&self.launch, self.workgroup.id, self.workgroup.size, invocation.coordinates);
        let global = [0, 1, 2].map(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]));
        let groups = [0, 1, 2].map(|axis| launch.groups[axis].wrapping_add(launch.first_group[axis]));
        let global_size = [0, 1, 2].map(|axis| groups[axis].wrapping_mul(size[axis]));
        let linear = |[x, y, z]: [u32; 3], [width, height, _]: [u32; 3]| {
            z.wrapping_mul(height).wrapping_add(y).wrapping_mul(width).wrapping_add(x)
        };
        let scalar = match built_in {
            BuiltIn::WorkgroupId => return Some(group),
            BuiltIn::NumWorkgroups => return Some(groups),
            BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => return Some(size),
            BuiltIn::LocalInvocationId => return Some(local),
            BuiltIn::GlobalInvocationId => return Some(global),
            BuiltIn::GlobalSize => return Some(global_size),
            BuiltIn::GlobalOffset => return Some([0; 3]),
            BuiltIn::LaunchId => return Some([invocation.number, 0, 0]),
            BuiltIn::LaunchSize => return Some([launch.invocations, 1, 1]),
            BuiltIn::WorkDim => {
                global_size.iter().rposition(|&side| side > 1).map_or(1, |axis| axis as u32 + 1)
            }
            BuiltIn::LocalInvocationIndex => linear(local, size),
            BuiltIn::GlobalLinearId => linear(global, global_size),
            BuiltIn::SubgroupSize | BuiltIn::SubgroupMaxSize => launch.subgroup_size,
            BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => {
                size.iter().product::<u32>().div_ceil(launch.subgroup_size)
            }
            BuiltIn::SubgroupId => invocation.position / launch.subgroup_size,
            BuiltIn::SubgroupLocalInvocationId => invocation.position % launch.subgroup_size,
            BuiltIn::VertexIndex | BuiltIn::VertexId => launch.first_vertex.wrapping_add(invocation.number),
            BuiltIn::InvocationId => invocation.number,
            BuiltIn::HelperInvocation => invocation.is_helper.into(),
            BuiltIn::SampleMask if self.resources.generator().is_none() => (!invocation.is_helper).into(),
            BuiltIn::FrontFacing => self.faces_front().into(),
            _ => return None,
        };
        Some([scalar, 0, 0])
    }

    fn frag_coord(&self, invocation: Invocation) -> [f64; 4] {
        let flags = self.shader.properties().flags();
        let [x, y] = [0, 1].map(|axis| f64::from(invocation.coordinates[axis]) + 0.5);
        let [depth, inverse_w] = self.workgroup.triangle.depth_and_inverse_w([x, y]);
        let y = if flags.contains(StageFlags::ORIGIN_LOWER_LEFT) {
            f64::from(self.launch.viewport[1]) - y
        } else {
            y
        };
        let shift = if flags.contains(StageFlags::PIXEL_CENTER_INTEGER) { 0.5 } else { 0.0 };
        [x - shift, y - shift, depth, inverse_w]
    }
}
