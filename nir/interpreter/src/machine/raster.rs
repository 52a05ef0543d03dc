//! Rasterizes one triangle into quads of fragments, and gives their barycentric coordinates.
//!
//! There is one sample at the centre of each pixel, no clipping, and no test or blending after the shader.

use nir::{BuiltIn, Slot};

use super::subgroup::Invocation;
use super::{Machine, Subgroup};
use crate::error::Result;
use crate::memory::{Space, region};
use crate::value::{Scalar, float_value};

/// The weights of the second and the third vertex, as 32-bit floats.
pub(super) type Barycentric = [Scalar; 2];

const CORNERS: Space = Space::Input(Slot::BuiltIn(BuiltIn::Position));
/// The corners of a triangle that covers the viewport, in clip coordinates.
const COVERING: [[f64; 4]; 3] = [[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0, 3.0, 0.0, 1.0]];
/// Vulkan's standard locations of four samples.
const SAMPLES: [[f64; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
/// The numbers of helper invocations that lie outside the viewport have this bit.
const OUTSIDE: u32 = 1 << 31;
const LARGEST_VIEWPORT: u32 = 1 << 15;

/// A place within a pixel.
#[derive(Clone, Copy)]
pub(super) enum Position {
    Center,
    Centroid,
    OwnSample,
    Sample(Scalar),
    Offset([Scalar; 2]),
}

/// For each corner: x and y in pixels, the depth, and the reciprocal of the clip coordinate w.
#[derive(Default)]
pub(super) struct Triangle([[f64; 4]; 3]);

impl Triangle {
    /// Twice the signed area of the triangle that a point makes with the edge opposite each corner.
    fn edge_functions(&self, [x, y]: [f64; 2]) -> [f64; 3] {
        [(1, 2), (2, 0), (0, 1)].map(|(from, to)| {
            let (from, to) = (self.0[from], self.0[to]);
            (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0])
        })
    }

    /// Positive if the corners run clockwise on the screen, whose y points down.
    fn doubled_area(&self) -> f64 {
        self.edge_functions([self.0[0][0], self.0[0][1]])[0]
    }

    /// The weight of each corner at a point, without perspective.
    fn weights(&self, point: [f64; 2]) -> [f64; 3] {
        self.edge_functions(point).map(|area| area / self.doubled_area())
    }

    /// A point exactly on an edge belongs to the triangle if that is a left edge or a horizontal top edge.
    fn covers(&self, [x, y]: [f64; 2]) -> bool {
        let [here, right, below] = [[x, y], [x + 1.0, y], [x, y + 1.0]].map(|point| self.weights(point));
        // Tuples compare in order, so a weight of 0 is decided by whether it grows to the right, and then downwards.
        self.doubled_area() != 0.0
            && (0..3).all(|edge| (here[edge], right[edge], below[edge]) > (0.0, 0.0, 0.0))
    }

    /// The depth and the reciprocal of w at a point.
    pub fn depth_and_inverse_w(&self, point: [f64; 2]) -> [f64; 2] {
        [2, 3].map(|field| {
            self.weights(point).iter().zip(&self.0).map(|(weight, corner)| weight * corner[field]).sum()
        })
    }
}

impl<'a> Machine<'a> {
    pub(super) fn draw_triangle(&mut self, subgroups: &mut Vec<Subgroup<'a>>) -> Result {
        let [width, height] = self.launch.viewport;
        if width.max(height) > LARGEST_VIEWPORT {
            return Err(error!(
                InvalidInputs,
                "a side of the viewport has more than {LARGEST_VIEWPORT} pixels"
            ));
        }
        self.workgroup.triangle = self.triangle()?;
        let mut batch = Vec::new();
        for (top, left) in
            (0..height).step_by(2).flat_map(|top| (0..width).step_by(2).map(move |left| (top, left)))
        {
            self.charge(1)?;
            let quad =
                [0, 1, 2, 3].map(|at| self.fragment([left + at % 2, top + at / 2], batch.len() as u32 + at));
            if quad.iter().any(|fragment| !fragment.is_helper) {
                batch.extend(quad);
            }
            if batch.len() == self.launch.subgroup_size as usize {
                self.run_workgroup(&std::mem::take(&mut batch), subgroups)?;
            }
        }
        self.run_workgroup(&batch, subgroups)
    }

    fn fragment(&self, [x, y]: [u32; 2], position: u32) -> Invocation {
        let [width, height] = self.launch.viewport;
        let is_inside = x < width && y < height;
        let is_covered = is_inside && self.workgroup.triangle.covers([x, y].map(|it| f64::from(it) + 0.5));
        let number = if is_inside { y * width + x } else { OUTSIDE | position };
        Invocation {
            number,
            position,
            coordinates: [x, y, 0],
            is_helper: !is_covered,
            ..Invocation::default()
        }
    }

    pub(super) fn faces_front(&self) -> bool {
        self.resources.find(CORNERS).is_none() || self.workgroup.triangle.doubled_area() < 0.0
    }

    fn triangle(&self) -> Result<Triangle> {
        let given = self.resources.find(CORNERS).map(|id| self.resources.memory(id));
        let [width, height] = self.launch.viewport.map(f64::from);
        let mut triangle = Triangle::default();
        for (vertex, corner) in (0..).zip(&mut triangle.0) {
            let component = |at: usize| {
                let scalar = given.and_then(|given| given.read(region(vertex) + 4 * at as u64, 4, None));
                scalar.map_or(COVERING[vertex as usize][at], |scalar| float_value(scalar.bits, 32))
            };
            let [x, y, z, w] = std::array::from_fn(component);
            if w.is_nan() || w <= 0.0 {
                return Err(error!(
                    InvalidInputs,
                    "vertex {vertex} of the triangle has w = {w}, and nothing is clipped"
                ));
            }
            *corner = [(x / w + 1.0) * width / 2.0, (y / w + 1.0) * height / 2.0, z / w, 1.0 / w];
        }
        Ok(triangle)
    }

    /// A position's offset from the corner of its pixel, or `None` if that is undefined.
    ///
    /// With generated inputs the centre, the centroid and four samples all lie apart, so that a pass cannot confuse them.
    pub(super) fn within_pixel(
        &mut self,
        invocation: Invocation,
        position: Position,
    ) -> Result<Option<[f64; 2]>> {
        Ok(match position {
            Position::Offset([x, y]) => {
                x.get().zip(y.get()).map(|(x, y)| [x, y].map(|bits| 0.5 + float_value(bits, 32)))
            }
            Position::Center => Some([0.5; 2]),
            _ if self.resources.generator().is_none() => Some([0.5; 2]),
            Position::Centroid => Some([0.625, 0.25]),
            Position::Sample(sample) => sample.get().map(|sample| SAMPLES[sample as usize % SAMPLES.len()]),
            Position::OwnSample => {
                let sample = self.built_in_input(invocation, BuiltIn::SampleId)?;
                return self.within_pixel(invocation, Position::Sample(sample));
            }
        })
    }

    pub(super) fn barycentric(
        &mut self,
        invocation: Invocation,
        position: Position,
        has_perspective: bool,
    ) -> Result<Barycentric> {
        let Some(within) = self.within_pixel(invocation, position)? else {
            return Ok([Scalar::undefined(32); 2]);
        };
        let triangle = &self.workgroup.triangle;
        let mut weights =
            triangle.weights([0, 1].map(|axis| f64::from(invocation.coordinates[axis]) + within[axis]));
        if has_perspective {
            weights = [0, 1, 2].map(|corner| weights[corner] * triangle.0[corner][3]);
        }
        Ok([1, 2].map(|corner| Scalar::float(weights[corner] / weights.iter().sum::<f64>(), 32)))
    }
}
