//! The rules of the intrinsics on hit objects, tensors and blocks of textures, of reductions, and of abort messages.

use super::Check;
use super::instr::{Rules, is_numeric};
use crate::{AluClass, AluOp, Intrinsic, IntrinsicInfo, IntrinsicOp, Operand, Shape, TypeKind, index};

/// The ops that can combine the elements of a cooperative matrix.
const REDUCTIONS: [AluOp; 13] = {
    use AluOp as A;
    [
        A::FADD,
        A::FMUL,
        A::FMIN,
        A::FMAX,
        A::IADD,
        A::IMUL,
        A::IMIN,
        A::IMAX,
        A::UMIN,
        A::UMAX,
        A::IAND,
        A::IOR,
        A::IXOR,
    ]
};

impl Rules<'_> {
    pub(super) fn hit_object_operands(self, intrinsic: Intrinsic<'_>, info: &IntrinsicInfo) -> Check {
        for (position, source) in intrinsic.srcs().enumerate().take(2) {
            let (name, kind) = match info.source_name(position) {
                Some("object") => ("hit object", TypeKind::HitObject),
                Some("query") => ("ray query", TypeKind::RayQuery),
                _ => continue,
            };
            ensure!(self.pointee_kind(source) == kind, "source {position} of {} is no {name}", info.name());
        }
        let Some(value) = intrinsic.get(index::HitObjectValue) else { return Ok(()) };
        let (base, components) = value.column_type();
        ensure!(
            intrinsic.get(index::Base) < Some(value.columns()),
            "the {value} of a hit object has no such column"
        );
        self.same_shape(
            intrinsic.shape(),
            Shape::new(base.bit_size(), components),
            "the value of a hit object",
        )
    }

    pub(super) fn tensor_access(self, intrinsic: Intrinsic<'_>) -> Check {
        let kind @ TypeKind::Tensor(tensor) = self.type_index(intrinsic) else {
            return Err(invalid!("the type of an access to a tensor is no tensor"));
        };
        let shape_of = |position| self.body.shape(intrinsic.src(position));
        ensure!(
            self.pointee_kind(intrinsic.src(0)) == kind || is_numeric(shape_of(0), 0),
            "the tensor has another type"
        );
        if let Some(dimension) = intrinsic.get(index::Base) {
            ensure!(dimension < tensor.rank.into(), "the tensor has no dimension {dimension}");
            return Ok(());
        }
        ensure!(shape_of(1).components() == tensor.rank, "the coordinates do not fit the tensor's rank");
        let elements =
            if intrinsic.op() == IntrinsicOp::TENSOR_LOAD { intrinsic.shape() } else { shape_of(2) };
        let has_size = |shape: Shape| shape.bit_size() == tensor.base.bit_size();
        let fits = has_size(elements) && has_size(shape_of(2)) && elements.components() <= 4;
        ensure!(fits, "a tensor of {} cannot give or take {elements}", tensor.base);
        Ok(())
    }

    pub(super) fn processed_textures(self, intrinsic: Intrinsic<'_>, info: &IntrinsicInfo) -> Check {
        let handles =
            intrinsic.srcs().zip(info.sources()).take_while(|&(_, operand)| operand == Operand::Any);
        for (position, (handle, _)) in handles.enumerate() {
            let fits = match self.pointee_kind(handle) {
                TypeKind::CombinedSampler(_) => true,
                TypeKind::Texture(_) => position % 2 == 0,
                TypeKind::Sampler => position % 2 == 1,
                _ => is_numeric(self.body.shape(handle), 0),
            };
            ensure!(fits, "source {position} of {} is not the texture or sampler that it takes", info.name());
        }
        Ok(())
    }

    pub(super) fn reduction(self, intrinsic: Intrinsic<'_>) -> Check {
        let [TypeKind::CooperativeMatrix(target), TypeKind::CooperativeMatrix(matrix)] =
            [0, 1].map(|position| self.pointee_kind(intrinsic.src(position)))
        else {
            return Err(invalid!("a reduction takes two cooperative matrices"));
        };
        let op = intrinsic.get(index::AluOp).filter(|op| REDUCTIONS.contains(op));
        let is_ieee = crate::BaseType::float(matrix.base.bit_size()) == Some(matrix.base);
        let takes_elements = op.is_some_and(|op| match op.result().class() {
            AluClass::Float => is_ieee,
            _ => matrix.base.is_integer() || matches!(op, AluOp::IAND | AluOp::IOR | AluOp::IXOR),
        });
        ensure!(
            takes_elements && target.base.bit_size() == matrix.base.bit_size(),
            "the op cannot combine such elements"
        );
        let block =
            [intrinsic.get(index::Rows), intrinsic.get(index::Columns)].map(Option::unwrap_or_default);
        let (sizes, results) = ([matrix.rows, matrix.columns], [target.rows, target.columns]);
        let halves = block == [2, 2] && results.map(|side| side.saturating_mul(2)) == sizes;
        let fits =
            |axis: usize| block[axis] == sizes[axis] || block[axis] == 1 && results[axis] == sizes[axis];
        let spans_an_axis = block[0] == sizes[0] || block[1] == sizes[1];
        ensure!(
            halves || fits(0) && fits(1) && spans_an_axis,
            "the block of a reduction does not fit its matrices"
        );
        Ok(())
    }

    pub(super) fn message(self, abort: Intrinsic<'_>) -> Check {
        let words = abort.get(index::Range).unwrap_or(0).div_ceil(4);
        ensure!(abort.srcs().len() == words as usize, "the message must have {words} words");
        abort.srcs().try_for_each(|word| self.has_shape(word, Shape::WORD, "a word of the message"))
    }
}
