//! Texture instructions. This gathers their operands, and [`Sampling`] applies the texel rules.

use nir::{AluFlags, AluOp, Shape, Stage, StageFlags, Tex, TexFlags, TexOp, TexSrc, Value};

use super::access::READ_ONLY;
use super::images::UNCOMPRESSED;
use super::pointer::{Pointer, Root};
use super::subgroup_ops::quad_neighbours;
use super::{Lane, Machine, Purpose};
use crate::Sampler;
use crate::error::Result;
use crate::image::{Lod, Request, Sampling, Texel, floats, texel_to_value};
use crate::random::Random;
use crate::resources::BoundImage;
use crate::value::{Scalar, Vector};

impl<'a> Machine<'a> {
    /// Runs a texture instruction. Its result is undefined if any of its sources is.
    pub(super) fn texture(&mut self, lane: &Lane<'_, 'a>, tex: &Tex, shape: Shape) -> Result<Option<Vector>> {
        let (Some(texture), flags) = (tex.src(TexSrc::Texture), tex.flags()) else { return Ok(None) };
        let Some(handle) =
            self.checked_handle(lane, (0, texture), flags.contains(TexFlags::TEXTURE_NON_UNIFORM))?
        else {
            return Ok(None);
        };
        let reads_texels =
            tex.src(TexSrc::Coord).is_some() && !matches!(tex.op(), TexOp::Lod | TexOp::FragmentMaskFetch);
        let Some(handle) = self.plane(lane, tex, handle)? else { return Ok(None) };
        let bound = self.bound_image(handle, tex.image(), reads_texels.then_some(tex.result_type()))?;
        let mut operands = tex.srcs().filter(|(role, _)| !matches!(role, TexSrc::Texture | TexSrc::Sampler));
        if !operands.all(|(role, source)| is_usable(role, &lane.get(source))) {
            return Ok(None);
        }
        let word = |word: u32| Ok(Some(Vector::of(shape, [word])));
        let texel = match (tex.op(), tex.src(TexSrc::Sampler), tex.src(TexSrc::Coord)) {
            (op @ (TexOp::Txs | TexOp::FaceSize), ..) => {
                let level = tex.src(TexSrc::Lod).map_or(0, |level| lane.get(level).int(0));
                let size = bound.image.query_size(level, op == TexOp::FaceSize);
                return Ok(size.map(|size| Vector::of(shape, size)));
            }
            (TexOp::QueryLevels, ..) => return word(bound.image.levels()),
            (TexOp::TextureSamples, ..) => return word(bound.image.samples()),
            (TexOp::FragmentMaskFetch, ..) => return word(UNCOMPRESSED),
            (TexOp::CompareState, Some(sampler), _) => {
                let state = |it: Sampler| [it.compare_op as u32, bound.format.is_unorm().into()];
                return Ok(self.sampler(lane, tex, sampler, bound)?.map(|it| Vector::of(shape, state(it))));
            }
            (TexOp::SamplerBias, Some(sampler), _) => {
                self.sampler(lane, tex, sampler, bound)?.map(|it| [Scalar::float(it.lod_bias.into(), 64); 4])
            }
            (TexOp::Txf | TexOp::TxfMs | TexOp::FragmentFetch, _, Some(coordinates)) => {
                self.fetch(lane, tex, bound, coordinates)?
            }
            (_, Some(sampler), Some(coordinates)) => match self.sampler(lane, tex, sampler, bound)? {
                Some(sampler) => self.sample(lane, tex, (bound, sampler), coordinates)?,
                None => None,
            },
            (op, ..) => {
                return Err(error!(Unsupported, "the interpreter does not know the texture operation {op}"));
            }
        };
        let channels = shape.components() - u8::from(flags.contains(TexFlags::SPARSE));
        Ok(texel.map(|texel| texel_to_value(texel, tex.result_type().is_float(), shape, channels)))
    }

    /// The handle of the plane that an instruction names, or `None` if that is undefined.
    fn plane(&self, lane: &Lane<'_, 'a>, tex: &Tex, handle: Pointer) -> Result<Option<Pointer>> {
        let Some((plane, descriptor)) = tex.src(TexSrc::Plane).zip(handle.descriptor()) else {
            return Ok(Some(handle));
        };
        if self.resources.generator().is_some() {
            return Err(error!(Unsupported, "the planes of a Y'CbCr image cannot be generated"));
        }
        let plane = lane.scalar(plane);
        Ok(plane.is_defined().then(|| Pointer::new(Root::of(descriptor.plane(plane.bits as u32)))))
    }

    /// Reads one texel by its integer coordinates, without a sampler.
    fn fetch(
        &mut self,
        lane: &Lane<'_, 'a>,
        tex: &Tex,
        bound: BoundImage,
        coordinates: Value,
    ) -> Result<Option<Texel>> {
        let Some(at) = self.texel_position(lane.invocation(), tex.image(), &lane.get(coordinates))? else {
            return Ok(None);
        };
        let at = at.for_fetch(&|role| tex.src(role).map(|source| lane.get(source)));
        self.read_texel(bound, at, lane.uses(), self.reader(lane.invocation(), READ_ONLY, false)).map(Some)
    }

    /// The sampler that a source names, or `None` if that is undefined. A rectangle texture's coordinates count texels.
    fn sampler(
        &mut self,
        lane: &Lane<'_, 'a>,
        tex: &Tex,
        source: Value,
        bound: BoundImage,
    ) -> Result<Option<Sampler>> {
        let is_non_uniform = tex.flags().contains(TexFlags::SAMPLER_NON_UNIFORM);
        let Some(handle) = self.checked_handle(lane, (1, source), is_non_uniform)? else { return Ok(None) };
        let Some(handle) = self.plane(lane, tex, handle)? else { return Ok(None) };
        let sampler = match (handle.root, handle.descriptor()) {
            (Root::Sampler(literal), _) => Sampler::of_literal(literal),
            (_, Some(descriptor)) => self.resources.sampler(descriptor, bound.format)?,
            _ => return Err(error!(OutOfBounds, "the sampler's handle names no descriptor")),
        };
        Ok(Some(if tex.image().dim() == nir::ImageDim::Rect {
            sampler.with_unnormalized_coordinates(true)
        } else {
            sampler
        }))
    }

    /// Runs the ops that use a sampler: samples, gathers and the query of the level of detail.
    fn sample(
        &mut self,
        lane: &Lane<'_, 'a>,
        tex: &Tex,
        (bound, sampler): (BoundImage, Sampler),
        coordinates: Value,
    ) -> Result<Option<Texel>> {
        let operand = |role| tex.src(role).map(|source| lane.get(source));
        let Some(mut request) = Request::new(tex, &operand) else { return Ok(None) };
        if let Some(projector) = operand(TexSrc::Projector) {
            request.coordinates = floats(&self.project(lane.get(coordinates), Some(&projector)), tex);
            request.reference =
                operand(TexSrc::Comparator).map(|it| self.project(it, Some(&projector)).float(0));
        }
        if let Some(lod) = self.implicit_lod(lane, tex, coordinates) {
            request.lod = lod;
        }
        request.may_compare_last = matches!(self.purpose, Purpose::Variation(seed) if seed % 2 == 1);
        if let Some(random) = &mut self.choices {
            disturb(random, tex, &mut request);
        }
        // A texel that is filtered takes several times as long as an instruction.
        self.charge(8)?;
        let reader = self.reader(lane.invocation(), READ_ONLY, false);
        let mut fetch = |at| self.read_texel(bound, at, lane.uses(), reader);
        Sampling::new((bound.image, bound.format), sampler, request, &mut fetch).run(tex, &operand)
    }

    /// Divides by the projector as the shader itself would.
    fn project(&mut self, value: Vector, projector: Option<&Vector>) -> Vector {
        let Some(projector) = projector else { return value };
        let divisor = Vector::from_fn(value.shape(), |_| Scalar::float(projector.float(0), value.bit_size()));
        self.arithmetic.apply(AluOp::FDIV, AluFlags::empty(), &[value, divisor])
    }

    /// The derivatives that an instruction takes across its quad. A stage without quads has none, and samples at level 0.
    fn implicit_lod(&mut self, lane: &Lane<'_, 'a>, tex: &Tex, coordinates: Value) -> Option<Lod> {
        let has_quads = self.shader.stage() == Stage::Fragment
            || self
                .shader
                .properties()
                .flags()
                .intersects(StageFlags::DERIVATIVE_QUADS | StageFlags::DERIVATIVE_LINEAR);
        (has_quads && tex.has_implicit_derivatives() && tex.src(TexSrc::Lod).is_none()).then(|| {
            match [0, 1].map(|axis| self.implicit_derivative(lane, tex, coordinates, axis)) {
                [Some(ddx), Some(ddy)] => Lod::Derivatives([ddx, ddy]),
                _ => Lod::Undefined,
            }
        })
    }

    /// The change of the coordinates along an axis. It is defined where the neighbours are active and use the same descriptors.
    fn implicit_derivative(
        &mut self,
        lane: &Lane<'_, 'a>,
        tex: &Tex,
        coordinates: Value,
        axis: usize,
    ) -> Option<[f64; 3]> {
        for handle in [tex.src(TexSrc::Texture)?, tex.src(TexSrc::Sampler)?] {
            let [near, far] = quad_neighbours(lane, handle, axis, false)?;
            if near.bits() != far.bits() {
                return None;
            }
        }
        let [near, far] = quad_neighbours(lane, coordinates, axis, false)?;
        let projectors =
            tex.src(TexSrc::Projector).and_then(|projector| quad_neighbours(lane, projector, axis, false));
        let near = self.project(near, projectors.as_ref().map(|both| &both[0]));
        let far = self.project(far, projectors.as_ref().map(|both| &both[1]));
        let (from, to) = (floats(&near, tex), floats(&far, tex));
        (near.is_defined() && far.is_defined()).then(|| [0, 1, 2].map(|at| to[at] - from[at]))
    }
}

/// Moves what a lowering computes in 32-bit floats, and the interpreter exactly: a level from gradients, and the
/// position of a gather with offsets. Vulkan asks for far less precision of both.
fn disturb(random: &mut Random, tex: &Tex, request: &mut Request) {
    const LEVEL_ERROR: f64 = 1.0 / (1 << 14) as f64;
    const COORDINATE_ERROR: f64 = 4.0 * f32::EPSILON as f64;
    if tex.op() == TexOp::Txd {
        request.bias += random.pick([-LEVEL_ERROR, LEVEL_ERROR]);
    } else if tex.op() == TexOp::Tg4 && tex.src(TexSrc::Offset).or(tex.src(TexSrc::GatherOffsets)).is_some() {
        for coordinate in &mut request.coordinates {
            // Far from the origin the error spans many texels, and any of them may be the one.
            let share = if random.coin() { 1.0 } else { (random.next() >> 11) as f64 / (1_u64 << 53) as f64 };
            *coordinate +=
                coordinate.abs().max(1.0) * share * random.pick([-COORDINATE_ERROR, COORDINATE_ERROR]);
        }
    }
}

/// Whether an operand is defined. Each device limits the offsets of texels, and this one to a signed byte.
fn is_usable(role: TexSrc, operand: &Vector) -> bool {
    let is_offset = matches!(role, TexSrc::Offset | TexSrc::GatherOffsets);
    let fits = || (0..operand.shape().components()).all(|at| i8::try_from(operand.int(at)).is_ok());
    operand.is_defined() && (!is_offset || fits())
}
