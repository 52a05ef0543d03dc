//! The rules of intrinsics.

use super::Check;
use super::instr::{Rules, is_numeric};
use crate::index::{self, Kind};
use crate::{
    ImageType, Intrinsic, IntrinsicFamily, IntrinsicInfo, IntrinsicOp, Mode, Operand, Shape, TypeKind,
};

impl Rules<'_> {
    pub(super) fn intrinsic(self, intrinsic: Intrinsic<'_>) -> Check {
        let info = self.shader.intrinsic_info(intrinsic.op());
        let info = info.ok_or_else(|| invalid!("the intrinsic is not declared"))?;
        self.signature(intrinsic, info)?;
        check_indices(intrinsic, info)?;
        // A driver's intrinsics have no further rules, and nor have the two commonest.
        if matches!(intrinsic.op(), IntrinsicOp::LOAD_DEREF | IntrinsicOp::STORE_DEREF)
            || intrinsic.op().custom_index().is_some()
        {
            return Ok(());
        }
        match intrinsic.op().family() {
            IntrinsicFamily::CooperativeMatrix => return self.matrix_operands(intrinsic, info),
            IntrinsicFamily::RayTracing | IntrinsicFamily::HitObject => {
                return self.hit_object_operands(intrinsic, info);
            }
            IntrinsicFamily::Tensor => return self.tensor_access(intrinsic),
            IntrinsicFamily::ImageProcessing => return self.processed_textures(intrinsic, info),
            IntrinsicFamily::Abort => return self.message(intrinsic),
            _ => {}
        }
        self.stated_type(intrinsic, info)?;
        if let Some(image) = intrinsic.get(index::Image) {
            return self.image_access(intrinsic, info, image);
        }
        match intrinsic.op() {
            IntrinsicOp::COPY_DEREF => {
                let [target, source] = [0, 1].map(|position| self.body.shape(intrinsic.src(position)));
                self.same_shape(source, source.with_pointee(target.pointee()), "the source of a copy")?;
                ensure!(self.pointee_kind(intrinsic.src(0)) != TypeKind::Void, "a copy needs a type");
            }
            IntrinsicOp::DEREF_ARRAY_LENGTH => {
                let is_array = matches!(self.pointee_kind(intrinsic.src(0)), TypeKind::Array(_));
                ensure!(is_array, "only an array has a length");
            }
            IntrinsicOp::RESOURCE_INDEX => {
                let types = intrinsic.resource_type().zip(intrinsic.get(index::DescriptorType));
                let fits = types.is_some_and(|(resource, descriptor)| resource.fits(descriptor));
                ensure!(fits, "the resource type does not fit the descriptor type");
            }
            _ => {}
        }
        Ok(())
    }

    /// A `dest_type` says how to read the result, and a `source_type` the texel or the value, so each has its size.
    fn stated_type(self, intrinsic: Intrinsic<'_>, info: &IntrinsicInfo) -> Check {
        let data = || {
            let is_data = |&position: &usize| matches!(info.source_name(position), Some("texel" | "value"));
            (0..intrinsic.srcs().len()).find(is_data).map(|position| self.body.shape(intrinsic.src(position)))
        };
        let result = intrinsic.get(index::DestType).map(|base| (base, intrinsic.shape()));
        let Some((base, shape)) = result.or_else(|| Some((intrinsic.get(index::SourceType)?, data()?)))
        else {
            return Ok(());
        };
        ensure!(base.bit_size() == shape.bit_size(), "{} cannot take {shape} for {base}", info.name());
        Ok(())
    }

    /// Each pointer but the one to memory stands for a matrix value.
    fn matrix_operands(self, intrinsic: Intrinsic<'_>, info: &IntrinsicInfo) -> Check {
        for (position, (value, operand)) in intrinsic.srcs().zip(info.sources()).enumerate() {
            let is_matrix = matches!(self.pointee_kind(value), TypeKind::CooperativeMatrix(_))
                && matches!(self.body.shape(value).mode(), Some(Mode::Function | Mode::Private));
            ensure!(
                is_matrix || operand != Operand::Pointer || info.source_name(position) == Some("pointer"),
                "source {position} of {} is no local or private cooperative matrix",
                info.name()
            );
        }
        match intrinsic.op() {
            IntrinsicOp::CMAT_COORDINATES => {
                let is_matrix = matches!(self.type_index(intrinsic), TypeKind::CooperativeMatrix(_));
                ensure!(is_matrix, "only a cooperative matrix has coordinates");
                Ok(())
            }
            IntrinsicOp::CMAT_REDUCE => self.reduction(intrinsic),
            _ => Ok(()),
        }
    }

    pub(super) fn type_index(self, intrinsic: Intrinsic<'_>) -> TypeKind {
        intrinsic.get(index::Type).map_or(TypeKind::Void, |ty| self.shader.type_kind(ty))
    }

    fn image_access(self, intrinsic: Intrinsic<'_>, info: &IntrinsicInfo, image: ImageType) -> Check {
        let (name, handle) = (info.name(), self.body.shape(intrinsic.src(0)));
        let fits = match self.pointee_kind(intrinsic.src(0)) {
            TypeKind::Image(declared) => super::tex::geometry(declared) == super::tex::geometry(image),
            // A kernel asks for the channels of any image, also of one that has become a texture.
            TypeKind::Texture(_) => {
                matches!(intrinsic.op(), IntrinsicOp::IMAGE_DEREF_FORMAT | IntrinsicOp::IMAGE_DEREF_ORDER)
            }
            _ => is_numeric(handle, 0),
        };
        ensure!(fits, "the {image} image of {name} cannot be {}", self.shader.quote_shape(handle));
        if info.source_name(1) == Some("coord") {
            self.has_shape(intrinsic.src(1), Shape::new(32, image.texel_coordinates()), "the coordinate")?;
        }
        Ok(())
    }

    fn signature(self, intrinsic: Intrinsic<'_>, info: &IntrinsicInfo) -> Check {
        let (name, shape) = (info.name(), intrinsic.shape());
        let is_open = info.sources.last() == Some(&Operand::Rest);
        let (given, wanted) = (intrinsic.srcs().len(), info.sources.len() - usize::from(is_open));
        ensure!(given == wanted || is_open && given > wanted, "{name} takes {wanted} sources, not {given}");
        for (position, (value, operand)) in intrinsic.srcs().zip(info.sources()).enumerate() {
            let found = self.body.shape(value);
            ensure!(
                self.admits(operand, found, intrinsic),
                "source {position} of {name} is {}, but must be {operand}",
                self.shader.quote_shape(found)
            );
        }
        let Some(operand) = info.result else {
            ensure!(shape == Shape::NONE, "{name} has no result");
            return Ok(());
        };
        ensure!(
            self.admits(operand, shape, intrinsic),
            "the result of {name} is {}, but must be {operand}",
            self.shader.quote_shape(shape)
        );
        self.legal_shape(shape)
    }

    #[inline]
    fn admits(self, operand: Operand, shape: Shape, intrinsic: Intrinsic<'_>) -> bool {
        let source = |position: u8| intrinsic.srcs().nth(position.into()).map(|value| self.body.shape(value));
        let agrees = |wanted, found| wanted == 0 || wanted == found;
        match operand {
            Operand::Any | Operand::Rest => true,
            Operand::Pointer => shape.is_pointer(),
            Operand::Bits(bit_size, components) => {
                shape.is_bits()
                    && agrees(bit_size, shape.bit_size())
                    && agrees(components, shape.components())
            }
            Operand::Number(components) => is_numeric(shape, components),
            Operand::Like(position) => source(position) == Some(shape),
            Operand::PointeeOf(position) => {
                source(position).and_then(|pointer| self.shader.type_shape(pointer.pointee())) == Some(shape)
            }
        }
    }
}

fn check_indices(intrinsic: Intrinsic<'_>, info: &IntrinsicInfo) -> Check {
    let words = intrinsic.index_words();
    let (name, given, wanted) = (info.name(), words.len(), info.indices.len());
    ensure!(given == wanted, "{name} takes {wanted} indices, not {given}");
    for (word, kind) in words.zip(info.indices()) {
        let is_alignment = matches!(kind, Kind::Alignment | Kind::SourceAlignment);
        let is_legal = if is_alignment { word.count_ones() <= 1 } else { kind.admits(word) };
        ensure!(is_legal, "the {kind} of {name} cannot be {word}");
    }
    Ok(())
}
