//! Sampling, step by step as in the Vulkan specification's chapter on it: the level of detail, the levels, the texels
//! around the coordinates, wrapping, depth comparison and filtering. All of it is computed in `f64`.

use nir::{ImageDim, Tex, TexOp, TexSrc};

use super::{Filter, Format, Image, Operands, Sampler, Texel, TexelPosition, cube};
use crate::error::Result;
use crate::value::{Scalar, Vector};

/// Keeps texel coordinates, and the offsets that are added to them, far from overflow.
const FARTHEST_TEXEL: f64 = 1e15;

/// Where the level of detail comes from.
#[derive(Clone, Copy)]
pub(crate) enum Lod {
    Explicit(f64),
    /// The derivatives of the coordinates along x and y.
    Derivatives([[f64; 3]; 2]),
    /// A plain gather reads the first level, whatever the bias and the range of its sampler.
    BaseLevel,
    Undefined,
}

/// The operands of one sample or gather, after any projection.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub coordinates: [f64; 3],
    pub layer: f64,
    pub lod: Lod,
    pub bias: f64,
    pub min_lod: f64,
    pub offset: [i64; 3],
    pub reference: Option<f64>,
    /// Whether a linear filter blends the depths and then compares, which Vulkan allows in place of the reverse.
    pub may_compare_last: bool,
}

impl Request {
    /// The request that an instruction's own sources make. The caller applies a projector and implicit derivatives.
    pub fn new(tex: &Tex, operands: Operands<'_>) -> Option<Self> {
        let (coordinates, offset) = (operands(TexSrc::Coord)?, operands(TexSrc::Offset));
        let float = |role| operands(role).map(|operand| operand.float(0));
        let lod = match (float(TexSrc::Lod), operands(TexSrc::Ddx), operands(TexSrc::Ddy)) {
            (Some(lod), ..) => Lod::Explicit(lod),
            (_, Some(ddx), Some(ddy)) => Lod::Derivatives([floats(&ddx, tex), floats(&ddy, tex)]),
            _ if tex.op() == TexOp::Tg4 && !tex.has_implicit_derivatives() => Lod::BaseLevel,
            _ => Lod::Explicit(0.0),
        };
        Some(Self {
            coordinates: floats(&coordinates, tex),
            layer: coordinates.float(tex.image().dim().coordinates()),
            lod,
            bias: float(TexSrc::Bias).unwrap_or(0.0),
            min_lod: float(TexSrc::MinLod).unwrap_or(0.0),
            offset: [0, 1, 2].map(|axis| offset.as_ref().map_or(0, |offset| offset.int(axis))),
            reference: float(TexSrc::Comparator),
            may_compare_last: false,
        })
    }
}

/// The coordinates of the image's dimensions, without any layer.
pub(crate) fn floats(vector: &Vector, tex: &Tex) -> [f64; 3] {
    [0, 1, 2].map(|at| if at < tex.image().dim().coordinates() { vector.float(at) } else { 0.0 })
}

/// One request on one image.
pub(crate) struct Sampling<'a> {
    image: Image,
    format: Format,
    sampler: Sampler,
    /// For a cube, its coordinates and derivatives are those within the face.
    request: Request,
    face: Option<usize>,
    fetch: &'a mut dyn FnMut(TexelPosition) -> Result<Texel>,
}

impl<'a> Sampling<'a> {
    pub fn new(
        (image, format): (Image, Format),
        sampler: Sampler,
        mut request: Request,
        fetch: &'a mut dyn FnMut(TexelPosition) -> Result<Texel>,
    ) -> Self {
        let direction = request.coordinates;
        let face = (image.dim() == ImageDim::Cube).then(|| cube::face_of(direction));
        if let Some(face) = face {
            request.coordinates = cube::project(face, direction);
            if let Lod::Derivatives(derivatives) = &mut request.lod {
                *derivatives =
                    derivatives.map(|derivative| cube::project_derivative(face, direction, derivative));
            }
        }
        Self { image, format, sampler, request, face, fetch }
    }

    /// The result of a sample, a gather or a query of the level of detail, or `None` if it is undefined.
    pub fn run(&mut self, tex: &Tex, operands: Operands<'_>) -> Result<Option<Texel>> {
        match tex.op() {
            TexOp::Lod => Ok(self
                .query_lod()
                .map(|[level, lod]| [level, lod, 0.0, 0.0].map(|it| Scalar::float(it, 64)))),
            TexOp::Tg4 => {
                let pairs = |all: Vector| [0, 2, 4, 6].map(|at| [all.int(at), all.int(at + 1)]);
                self.gather(tex.component(), operands(TexSrc::GatherOffsets).map(pairs))
            }
            _ => self.sample(),
        }
    }

    /// The level of detail before it is clamped.
    fn unclamped_lod(&self) -> Option<f64> {
        let base = match self.request.lod {
            Lod::Explicit(lod) => lod,
            Lod::Derivatives(derivatives) => {
                let scale = self.scale(0);
                let length = |along: [f64; 3]| {
                    (0..3).map(|axis| (along[axis] * scale[axis]).powi(2)).sum::<f64>().sqrt()
                };
                length(derivatives[0]).max(length(derivatives[1])).log2()
            }
            Lod::BaseLevel => return Some(0.0),
            Lod::Undefined => return None,
        };
        Some(base + f64::from(self.sampler.lod_bias) + self.request.bias).filter(|lod| !lod.is_nan())
    }

    /// The level of detail after it is clamped, or `None` if it is undefined.
    fn lod(&self) -> Option<f64> {
        if matches!(self.request.lod, Lod::BaseLevel) {
            return Some(0.0);
        }
        // With one level and one filter the level of detail decides nothing, so it need not be defined.
        let is_irrelevant = self.image.levels() == 1 && self.sampler.min_filter == self.sampler.mag_filter;
        let lod = self.unclamped_lod().or(is_irrelevant.then_some(0.0))?;
        Some(lod.max(self.request.min_lod).max(self.sampler.min_lod.into()).min(self.sampler.max_lod.into()))
    }

    /// The level that a level of detail selects. With linear filtering, its fraction weighs the next level.
    fn level(&self, lod: f64) -> f64 {
        let level = lod.clamp(0.0, (self.image.levels() - 1).into());
        if self.sampler.mip_filter == Filter::Nearest { (level + 0.5).ceil() - 1.0 } else { level }
    }

    /// The results of a level-of-detail query: the level that would be read, and the level of detail before clamping.
    fn query_lod(&self) -> Option<[f64; 2]> {
        Some([self.level(self.lod()?), self.unclamped_lod()?])
    }

    /// Texels for each unit of each coordinate.
    fn scale(&self, level: u32) -> [f64; 3] {
        if self.sampler.is_normalized { self.image.extent(level).map(f64::from) } else { [1.0; 3] }
    }

    /// The first texel of the filter's footprint, and the weight of the second along each axis.
    fn footprint(&self, level: u32, filter: Filter) -> Option<([i64; 3], [f64; 3])> {
        let (mut first, mut weights) = ([0; 3], [0.0; 3]);
        let axes = if self.face.is_some() { 2 } else { self.image.dim().coordinates().into() };
        for axis in 0..axes {
            let shift = if filter == Filter::Linear { 0.5 } else { 0.0 };
            let position = self.request.coordinates[axis] * self.scale(level)[axis] - shift;
            if position.is_nan() || position.abs() > FARTHEST_TEXEL {
                return None;
            }
            first[axis] = (position.floor() as i64).wrapping_add(self.request.offset[axis]);
            if filter == Filter::Linear {
                weights[axis] = position - position.floor();
            } else if self.face.is_some() {
                first[axis] = first[axis].clamp(0, i64::from(self.image.extent(level)[axis]) - 1);
            }
        }
        Some((first, weights))
    }

    /// The filtered texel, or `None` if it is undefined.
    fn sample(&mut self) -> Result<Option<Texel>> {
        let Some(lod) = self.lod() else { return Ok(None) };
        let (filter, level) =
            (if lod > 0.0 { self.sampler.min_filter } else { self.sampler.mag_filter }, self.level(lod));
        let is_linear = [self.sampler.min_filter, self.sampler.mag_filter].contains(&Filter::Linear);
        let last_reference = self.request.reference.take_if(|_| is_linear && self.request.may_compare_last);
        let mut weighted = Vec::new();
        for (level, level_weight) in [(level as u32, 1.0 - level.fract()), (level as u32 + 1, level.fract())]
        {
            let Some((first, weights)) = self.footprint(level, filter) else { return Ok(None) };
            for corner in 0..8 {
                let steps = [corner & 1, corner >> 1 & 1, corner >> 2];
                let along = |axis: usize| if steps[axis] == 1 { weights[axis] } else { 1.0 - weights[axis] };
                let weight = level_weight * along(0) * along(1) * along(2);
                if weight != 0.0 {
                    weighted.push((
                        weight,
                        self.texel(level, [0, 1, 2].map(|axis| first[axis].wrapping_add(steps[axis])))?,
                    ));
                }
            }
        }
        Ok(self.blend(&weighted).map(|texel| self.compare(texel, last_reference)))
    }

    /// One channel of four texels: those of the bilinear footprint, or the footprint's first at each of four offsets.
    fn gather(&mut self, channel: u8, offsets: Option<[[i64; 2]; 4]>) -> Result<Option<Texel>> {
        let Some(level) = self.lod().map(|lod| self.level(lod) as u32) else { return Ok(None) };
        let Some(([x, y, _], _)) = self.footprint(level, Filter::Linear) else { return Ok(None) };
        let channel = if self.request.reference.is_some() { 0 } else { usize::from(channel) };
        let mut gathered = Texel::default();
        for (result, [dx, dy]) in gathered.iter_mut().zip(offsets.unwrap_or([[0, 1], [1, 1], [1, 0], [0, 0]]))
        {
            *result = self.texel(level, [x.wrapping_add(dx), y.wrapping_add(dy), 0])?[channel];
        }
        Ok(Some(gathered))
    }

    /// A weighted sum of texels. Integers cannot be blended.
    fn blend(&self, weighted: &[(f64, Texel)]) -> Option<Texel> {
        if let [(_, only)] = weighted {
            return Some(*only);
        }
        let channel = |at: usize| {
            let sum = weighted.iter().map(|(weight, texel)| weight * f64::from_bits(texel[at].bits)).sum();
            Scalar::float(sum, 64).defined_if(weighted.iter().all(|(_, texel)| texel[at].is_defined()), 64)
        };
        self.format.is_float().then(|| std::array::from_fn(channel))
    }

    /// One texel, after wrapping and depth comparison.
    fn texel(&mut self, level: u32, xyz: [i64; 3]) -> Result<Texel> {
        let last = f64::from(self.image.array_length().max(1) - 1);
        let layer = self.request.layer.round_ties_even().clamp(0.0, last) as i64;
        let at = TexelPosition { xyz, layer, level: level.into(), sample: 0 };
        let texel = match self.face {
            Some(face) => self.cube_texel(face, at)?,
            None => self.wrapped_texel(at)?,
        };
        Ok(self.compare(texel, self.request.reference))
    }

    /// Replaces a texel's depth by the result of its comparison with the reference, if there is one.
    fn compare(&self, mut texel: Texel, reference: Option<f64>) -> Texel {
        if let Some(reference) = reference {
            let reference = if self.format.is_unorm() { reference.clamp(0.0, 1.0) } else { reference };
            let passes = self.sampler.compare_op.passes(reference, f64::from_bits(texel[0].bits));
            texel[0] = Scalar::float(u8::from(passes).into(), 64).defined_if(texel[0].is_defined(), 64);
        }
        texel
    }

    fn wrapped_texel(&mut self, at: TexelPosition) -> Result<Texel> {
        let extent = self.image.extent(at.level as u32);
        match [0, 1, 2].map(|axis| self.sampler.address_modes[axis].wrap(at.xyz[axis], extent[axis])) {
            [Some(x), Some(y), Some(z)] => (self.fetch)(TexelPosition { xyz: [x, y, z], ..at }),
            _ if self.format.is_float() => {
                Ok(self.format.complete(self.sampler.border.map(|it| Scalar::float(it.into(), 64))))
            }
            _ => Ok(self.format.complete(self.sampler.border.map(|it| Scalar::new(it as i64 as u64)))),
        }
    }

    /// A cube ignores the address modes. Beyond an edge lies the next face, and beyond a corner the mean of three texels.
    fn cube_texel(&mut self, face: usize, at: TexelPosition) -> Result<Texel> {
        let size = self.image.extent(at.level as u32)[0];
        let [x, y, _] = at.xyz.map(|coordinate| coordinate.clamp(-1, size.into()));
        let [inside_x, inside_y] = [x, y].map(|coordinate| coordinate.clamp(0, i64::from(size) - 1));
        let mut read = |xy: [i64; 2]| {
            let (face, [x, y]) =
                if xy == [inside_x, inside_y] { (face, xy) } else { cube::across_edge(face, xy, size) };
            (self.fetch)(TexelPosition {
                xyz: [x, y, 0],
                layer: at.layer * i64::from(cube::FACES) + face as i64,
                ..at
            })
        };
        if x == inside_x || y == inside_y {
            return read([x, y]);
        }
        let around = [read([inside_x, inside_y])?, read([x, inside_y])?, read([inside_x, y])?];
        Ok(self.blend(&around.map(|texel| (1.0 / 3.0, texel))).unwrap_or(around[0]))
    }
}
