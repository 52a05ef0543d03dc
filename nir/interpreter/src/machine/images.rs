//! Texel accesses, and the intrinsics on storage images and input attachments.
//!
//! As in Vulkan, a texel outside the image reads as undefined, and a write to one does nothing.

use nir::{
    Access, BaseType, BuiltIn, ImageDim, ImageType, Intrinsic, IntrinsicOp as Op, Shape, Value, index,
};

use super::access::atomic_uses;
use super::pointer::Pointer;
use super::subgroup::Invocation;
use super::uses::ComponentUses;
use super::{Lane, Machine, Purpose, unsupported};
use crate::error::Result;
use crate::generator::Use;
use crate::image::{Texel, TexelPosition, texel_to_value, value_to_texel};
use crate::memory::Accessor;
use crate::resources::BoundImage;
use crate::value::{Scalar, Vector};

/// The fragment mask that gives each sample a fragment of its own.
pub(super) const UNCOMPRESSED: u32 = 0x7654_3210;

/// The source that has this name in the op's row, if there is one.
fn named_source(lane: &Lane<'_, '_>, intrinsic: Intrinsic<'_>, name: &str) -> Option<Vector> {
    let info = intrinsic.op().info()?;
    let (_, source) = (0..).zip(intrinsic.srcs()).find(|&(at, _)| info.source_name(at) == Some(name))?;
    Some(lane.get(source))
}

/// The mip level that an intrinsic accesses. It is 0 for an op without such a source.
fn level_of(lane: &Lane<'_, '_>, intrinsic: Intrinsic<'_>) -> Vector {
    named_source(lane, intrinsic, "lod").unwrap_or(Vector::new(Shape::WORD, []))
}

impl<'a> Machine<'a> {
    /// The handle that one of an instruction's sources holds, or `None` if it is an undefined one.
    pub(super) fn checked_handle(
        &mut self,
        lane: &Lane<'_, 'a>,
        (position, source): (usize, Value),
        is_non_uniform: bool,
    ) -> Result<Option<Pointer>> {
        let Some(handle) = self.handle(lane, source)? else { return Ok(None) };
        self.require_defined(handle.offset, "the index of a descriptor")?;
        if handle.is_out_of_range {
            return Err(error!(OutOfBounds, "an index lies outside its array of descriptors"));
        }
        self.check_uniform(lane.invocation(), position, handle, is_non_uniform)?;
        Ok(Some(handle))
    }

    pub(super) fn bound_image(
        &mut self,
        handle: Pointer,
        declared: ImageType,
        texel: Option<BaseType>,
    ) -> Result<BoundImage> {
        let descriptor = handle
            .descriptor()
            .ok_or_else(|| error!(OutOfBounds, "the image's handle names no descriptor"))?;
        self.resources.image(descriptor, declared, texel)
    }

    /// The position that integer coordinates name, or `None` if one is undefined.
    pub(super) fn texel_position(
        &mut self,
        invocation: Invocation,
        declared: ImageType,
        coordinates: &Vector,
    ) -> Result<Option<TexelPosition>> {
        let mut at = TexelPosition::new(declared.dim(), |at| coordinates.int(at));
        if matches!(declared.dim(), ImageDim::Subpass | ImageDim::Tile) {
            at.xyz = [0, 1, 2].map(|axis| at.xyz[axis] + i64::from(invocation.coordinates[axis]));
            at.layer = self.built_in_input(invocation, BuiltIn::ViewIndex)?.bits as i64;
        }
        Ok(coordinates.is_defined().then_some(at))
    }

    /// Where a texel starts in its memory, if it lies in the image.
    fn texel_offset(&self, bound: BoundImage, at: TexelPosition) -> Result<Option<u64>> {
        let Some(index) = bound.image.texel_index(at) else { return Ok(None) };
        let size = self.resources.memory(bound.memory).size;
        if index >= size / bound.format.size() {
            return Err(error!(
                InvalidInputs,
                "a buffer of {size} bytes is too small for the image {}", bound.image
            ));
        }
        Ok(Some(index * bound.format.size()))
    }

    pub(super) fn read_texel(
        &mut self,
        bound: BoundImage,
        at: TexelPosition,
        uses: ComponentUses,
        reader: Option<Accessor>,
    ) -> Result<Texel> {
        let (format, mut words) = (bound.format, [Scalar::default(); 4]);
        let Some(offset) = self.texel_offset(bound, at)? else {
            return Ok(if self.launch.is_robust { format.decode(words) } else { [Scalar::undefined(64); 4] });
        };
        let size = format.word_size();
        for at in 0..format.words() {
            let usage = if format.is_float() { Use::Float } else { uses[usize::from(at)] };
            words[usize::from(at)] =
                self.resources.read(bound.memory, offset + u64::from(at * size), size, usage, reader)?;
        }
        Ok(format.decode(words))
    }

    fn write_texel(
        &mut self,
        invocation: Invocation,
        bound: BoundImage,
        at: TexelPosition,
        texel: Texel,
        is_atomic: bool,
    ) -> Result {
        let Some(offset) = self.texel_offset(bound, at)? else { return Ok(()) };
        let size = bound.format.word_size();
        for (at, word) in (0..bound.format.words()).zip(bound.format.encode(texel)) {
            self.write(invocation, bound.memory, (offset + u64::from(at * size), size), word, is_atomic)?;
        }
        Ok(())
    }

    /// Runs a load, store, atomic or query of a storage image or an input attachment.
    pub(super) fn image_access(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
    ) -> Result<Option<Vector>> {
        let (op, shape, access) =
            (intrinsic.op(), intrinsic.shape(), intrinsic.get(index::Access).unwrap_or_default());
        let (Some(declared), Some(info)) = (intrinsic.get(index::Image), op.info()) else { return Ok(None) };
        let writes = info.effects().contains(nir::Effects::WRITES_MEMORY);
        let Some(handle) =
            self.checked_handle(lane, (0, intrinsic.src(0)), access.contains(Access::NON_UNIFORM))?
        else {
            // Such a write vanishes, but a pass may also take an undefined handle for any other.
            return match self.purpose {
                Purpose::Baseline if writes => {
                    Err(error!(UndefinedValue, "the image that is written is undefined"))
                }
                _ => Ok(None),
            };
        };
        let texel_type = intrinsic.get(index::DestType).or(intrinsic.get(index::SourceType));
        let bound = self.bound_image(handle, declared, texel_type)?;
        let word = |word: u32| Ok(Some(Vector::of(shape, [word])));
        match op {
            Op::IMAGE_DEREF_SIZE | Op::IMAGE_DEREF_FACE_SIZE => {
                let level = level_of(lane, intrinsic);
                let size = bound.image.query_size(level.int(0), op == Op::IMAGE_DEREF_FACE_SIZE);
                Ok(size.map(|size| Vector::of(shape, size).defined_if(level.is_defined())))
            }
            Op::IMAGE_DEREF_SAMPLES => word(bound.image.samples()),
            Op::IMAGE_DEREF_LEVELS => word(bound.image.levels()),
            Op::IMAGE_DEREF_FRAGMENT_MASK_LOAD_AMD => word(UNCOMPRESSED),
            Op::IMAGE_DEREF_FORMAT | Op::IMAGE_DEREF_ORDER => Err(unsupported(self.shader, intrinsic)),
            _ => match self.accessed_texel(lane, intrinsic, declared)? {
                Some(at) => self.texel_access(lane, intrinsic, bound, at),
                None if writes => Err(error!(UndefinedValue, "the texel that is written is undefined")),
                None => Ok(None),
            },
        }
    }

    /// The position that an intrinsic's coordinates, level and sample name, or `None` if one of them is undefined.
    fn accessed_texel(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        declared: ImageType,
    ) -> Result<Option<TexelPosition>> {
        let named = |name| named_source(lane, intrinsic, name);
        let coordinates = named("coord").unwrap_or(Vector::new(Shape::new(32, 2), []));
        let level = level_of(lane, intrinsic);
        let sample = named("sample").or(named("fragment")).filter(|_| declared.multisampled());
        let sample = sample.unwrap_or(Vector::new(Shape::WORD, []));
        if !level.is_defined() || !sample.is_defined() {
            return Ok(None);
        }
        let at = self.texel_position(lane.invocation(), declared, &coordinates)?;
        Ok(at.map(|at| TexelPosition { level: level.int(0), sample: sample.int(0), ..at }))
    }

    /// Reads a texel if the intrinsic has a result, and writes it if the intrinsic has data.
    fn texel_access(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        bound: BoundImage,
        at: TexelPosition,
    ) -> Result<Option<Vector>> {
        let data =
            ["compare", "data", "texel"].into_iter().filter_map(|name| named_source(lane, intrinsic, name));
        let data = Vec::from_iter(data);
        let (invocation, shape, is_float) = (lane.invocation(), intrinsic.shape(), bound.format.is_float());
        let is_atomic = intrinsic.op().family() == nir::IntrinsicFamily::Atomic;
        let mut old = None;
        if shape != Shape::NONE {
            let reader = self.reader(invocation, intrinsic.get(index::Access).unwrap_or_default(), is_atomic);
            let uses = if is_atomic { atomic_uses(intrinsic) } else { lane.uses() };
            let texel = self.read_texel(bound, at, uses, reader)?;
            let channels = shape.components() - u8::from(intrinsic.op() == Op::IMAGE_DEREF_SPARSE_LOAD);
            old = Some(texel_to_value(texel, is_float, shape, channels));
        }
        let new = match (&old, &data[..]) {
            (_, []) => return Ok(old),
            (Some(old), _) => self.combine_atomically(intrinsic, old, &data)?,
            (None, [value, ..]) => value.clone(),
        };
        let is_signed = intrinsic.get(index::SourceType).is_some_and(BaseType::is_signed);
        self.write_texel(invocation, bound, at, value_to_texel(&new, is_float, is_signed), is_atomic)?;
        Ok(old.map(|old| old.defined_if(!invocation.is_helper)))
    }
}
