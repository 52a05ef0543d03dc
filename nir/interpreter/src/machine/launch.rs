//! Forms the invocations of a stage into workgroups. A stage that has no workgroups runs one subgroup at a time.

use nir::{Stage, StageFlags};

use super::raster::Triangle;
use super::subgroup::Invocation;
use super::{Machine, Subgroup};
use crate::error::Result;
use crate::memory::Owner;

/// Four times what devices allow.
const MOST_INVOCATIONS: u64 = 4096;

/// What the invocations that are running have in common.
#[derive(Default)]
pub(super) struct Workgroup {
    pub id: [u32; 3],
    pub size: [u32; 3],
    pub triangle: Triangle,
}

impl<'a> Machine<'a> {
    pub(super) fn launch_all(&mut self) -> Result {
        let (properties, mut subgroups) = (self.shader.properties(), Vec::new());
        let in_a_row = |count: Option<u32>| [count.unwrap_or(1), 1, 1];
        match self.shader.stage() {
            Stage::Fragment => self.draw_triangle(&mut subgroups),
            Stage::TessControl => {
                self.run_grid([1; 3], in_a_row(properties.output_vertices()), &mut subgroups)
            }
            Stage::Geometry => self.run_grid([1; 3], in_a_row(properties.invocations()), &mut subgroups),
            stage if stage.has_workgroups() => {
                let size = properties.workgroup_size().unwrap_or(self.launch.workgroup_size);
                self.run_grid(self.launch.groups, size, &mut subgroups)
            }
            _ => self.run_independent(&mut subgroups),
        }
    }

    fn run_grid(&mut self, groups: [u32; 3], size: [u32; 3], subgroups: &mut Vec<Subgroup<'a>>) -> Result {
        let count = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        if count == 0 {
            return Err(error!(InvalidInputs, "the workgroup has no invocations"));
        } else if count > MOST_INVOCATIONS {
            return Err(error!(
                Limit,
                "the workgroup has {count} invocations, and the interpreter allows {MOST_INVOCATIONS}"
            ));
        }
        let count = count as u32;
        let in_quads = self.shader.properties().flags().contains(StageFlags::DERIVATIVE_QUADS)
            && size[..2].iter().all(|side| side % 2 == 0);
        for group in 0..groups.into_iter().map(u64::from).fold(1, u64::saturating_mul) {
            let id = coordinates(group, groups);
            self.workgroup.id = [0, 1, 2].map(|axis| id[axis].wrapping_add(self.launch.first_group[axis]));
            self.workgroup.size = size;
            let invocation = |position: u32| {
                let [x, y, z] = if in_quads {
                    quad_coordinates(position, size)
                } else {
                    coordinates(position.into(), size)
                };
                let number = (group as u32).wrapping_mul(count).wrapping_add((z * size[1] + y) * size[0] + x);
                Invocation { number, position, coordinates: [x, y, z], ..Invocation::default() }
            };
            self.run_workgroup(&Vec::from_iter((0..count).map(invocation)), subgroups)?;
        }
        Ok(())
    }

    /// Runs vertices or rays.
    fn run_independent(&mut self, subgroups: &mut Vec<Subgroup<'a>>) -> Result {
        let (count, size) = (self.launch.invocations, self.launch.subgroup_size);
        for first in (0..count).step_by(size as usize) {
            let invocation =
                |position| Invocation { number: first + position, position, ..Invocation::default() };
            self.run_workgroup(&Vec::from_iter((0..size.min(count - first)).map(invocation)), subgroups)?;
        }
        Ok(())
    }

    /// Runs invocations to their end. `subgroups` only keeps their registers allocated from one call to the next.
    pub(super) fn run_workgroup(
        &mut self,
        invocations: &[Invocation],
        subgroups: &mut Vec<Subgroup<'a>>,
    ) -> Result {
        self.charge(invocations.len() as u64)?;
        self.initialize_outputs(invocations)?;
        let chunks = invocations.chunks(self.launch.subgroup_size as usize);
        subgroups.resize_with(chunks.len(), Subgroup::default);
        for (subgroup, chunk) in subgroups.iter_mut().zip(chunks) {
            subgroup.start(chunk);
            self.enter(subgroup, self.program.entry_point(), &[])?;
        }
        self.run_subgroups(subgroups)?;
        for &invocation in subgroups.iter().flat_map(|subgroup| &subgroup.invocations) {
            self.finish_outputs(invocation);
        }
        for owner in [Owner::Invocation, Owner::Workgroup] {
            self.resources.forget_writes(owner);
        }
        self.charge(self.resources.memory_count() as u64 / 8)
    }
}

/// The position in a grid of the element with this number, where x varies fastest.
fn coordinates(number: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [number % width, number / width % height, number / width / height].map(|coordinate| coordinate as u32)
}

/// Like [`coordinates`], but each four invocations in a row form a square.
fn quad_coordinates(position: u32, [width, height, depth]: [u32; 3]) -> [u32; 3] {
    let [x, y, z] = coordinates((position / 4).into(), [width / 2, height / 2, depth]);
    [2 * x + position % 2, 2 * y + position / 2 % 2, z]
}
