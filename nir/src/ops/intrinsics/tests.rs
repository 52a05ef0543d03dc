//! Checks that the columns of each row agree with each other.
//!
//! Passes and analyses trust the columns, so a row that omits an effect would be miscompiled in silence.

use crate::index::Kind;
use crate::{Effects, IntrinsicFamily as Family, IntrinsicInfo, IntrinsicOp, Mode, Operand};

fn rows() -> impl Iterator<Item = (IntrinsicOp, &'static IntrinsicInfo)> {
    IntrinsicOp::all().map(|op| (op, op.info().unwrap()))
}

#[test]
fn each_row_has_the_effects_of_its_family() {
    for (op, row) in rows() {
        let divergent = if row.result().is_some() { Effects::DIVERGENT } else { Effects::empty() };
        let required = match op.family() {
            Family::Declared => panic!("{} is built in", row.name()),
            Family::Atomic => Effects::BARRIER | divergent,
            Family::Barrier => Effects::BARRIER | Effects::CONVERGENT,
            Family::Derivative => Effects::CONVERGENT | Effects::ARITHMETIC,
            Family::RayTracing => Effects::BARRIER | divergent,
            Family::RayQuery | Family::HitObject => Effects::READS_MEMORY | divergent,
            Family::Abort => Effects::BARRIER | Effects::NO_RETURN,
            Family::Tensor | Family::ImageProcessing | Family::Opaque => Effects::empty(),
            Family::Interpolation | Family::Barycentric | Family::Io => divergent,
            Family::SystemValue | Family::State | Family::Print => divergent,
            Family::PointerQuery | Family::Address | Family::Descriptor => Effects::CAN_REORDER,
            // Only the ops that merely take a ballot apart are independent of the other invocations.
            Family::Subgroup if !row.sources().take(1).eq([Operand::Bits(32, 4)]) => Effects::CONVERGENT,
            Family::Subgroup | Family::Memory | Family::Image | Family::CooperativeMatrix => Effects::empty(),
            Family::Discard | Family::Emit | Family::Register => Effects::empty(),
        };
        assert!(row.effects().contains(required), "{} must be {required}", row.name());
        assert!(!row.effects().contains(Effects::DIVERGENT | Effects::UNIFORM), "{}", row.name());
    }
}

#[test]
fn each_row_has_the_indices_of_its_family() {
    for (op, row) in rows() {
        let (family, name) = (op.family(), row.name());
        let has = |kind| row.position_of(kind).is_some();
        assert_eq!(family == Family::Atomic, has(Kind::Semantics) && !has(Kind::ExecutionScope), "{name}");
        assert_eq!(family == Family::Io, has(Kind::Slot), "{name}");
        assert_eq!(family == Family::SystemValue, has(Kind::BuiltIn), "{name}");
        assert!(!has(Kind::Image) || matches!(family, Family::Image | Family::Atomic), "{name}");
    }
}

#[test]
fn each_access_without_a_handle_mirrors_a_deref_form() {
    for (op, row) in rows() {
        let name = row.name();
        let Some((deref_op, mode)) = op.by_deref() else {
            let has_handle = matches!(row.sources().next(), Some(Operand::Pointer | Operand::Any));
            let is_access = matches!(op.family(), Family::Memory | Family::Atomic);
            assert!(has_handle || !is_access, "{name} must name its deref form");
            continue;
        };
        let deref_row = deref_op.info().unwrap();
        let buffer_sources = usize::from(matches!(mode, Mode::Ubo | Mode::Ssbo));
        assert_eq!(deref_op.by_address(mode), Some(op), "{name}");
        assert_eq!(op.family(), deref_op.family(), "{name}");
        assert!(row.indices().eq(deref_row.indices()), "{name}");
        assert_eq!(row.sources().len(), deref_row.sources().len() + buffer_sources, "{name}");
        assert_eq!(row.result().is_some(), deref_row.result().is_some(), "{name}");
    }
}
