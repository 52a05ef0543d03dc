//! A cache key changes with each option, and not with the order in which they are set.

use std::collections::BTreeSet;

use spirv2nir::nir::passes::{self, Target};
use spirv2nir::nir::{AluOp, Mode, Stage};
use spirv2nir::{Environment, Limit, Options, SpecValue};

#[track_caller]
fn assert_distinct(keys: Vec<Vec<u8>>) {
    assert_eq!(BTreeSet::from_iter(&keys).len(), keys.len());
}

#[test]
fn each_option_of_a_translation_counts() {
    let new = Options::new;
    let options = [
        new(),
        new().stage(Stage::Vertex),
        new().entry_point(""),
        new().entry_point("main"),
        new().environment(Environment::OpenGl),
        new().names(false),
        new().nan_preserving_min_max(true),
        new().capabilities([]),
        new().capabilities([1]),
        new().image_descriptor_size(32),
        new().limit(Limit::IdBound, 99),
        new().specialize(1, SpecValue::Int(1)),
        new().specialize(2, SpecValue::Int(1)),
        new().specialize(1, SpecValue::Int(1 << 64 | 1)),
        new().specialize(1, SpecValue::Float(0.0)),
        new().specialize(1, SpecValue::Float(-0.0)),
    ];
    assert_distinct(options.iter().map(Options::cache_key).collect());
    let data = [7_u32, 9].map(u32::to_ne_bytes);
    let one_way =
        new().capabilities([5, 1, 5]).specialization_data([(3, 4, 4), (2, 0, 4)], data.as_flattened());
    let another =
        new().specialize(2, SpecValue::Bits(7)).specialize(3, SpecValue::Bits(9)).capabilities([1, 5]);
    assert_eq!(one_way.cache_key(), another.cache_key());
}

#[test]
fn each_setting_of_the_passes_counts() {
    let settings = "target=desktop robust=ubo robust=ssbo without=fdiv without=fdiv:64 vector-width=32:2 alu-features=none
        scratch=0 unroll=0:0 unroll-further=0:0 registers=true max-constant-offset=ssbo:255 max-constant-offset=shared:255
        access-sizes=ssbo:32:4:4 address-format=ssbo:address64 buffer-alignment=4 io-features=multiview
        texture-features=comparison subgroup-size=8 subgroup-features=scan quad-divergent-lod=true next-stage-reads=
        workgroup-size=2x1x1 view-mask=3 ycbcr=0.1:bt709+narrow ycbcr=0.1:bt709+narrow+two-planes";
    let lists =
        settings.split_whitespace().chain([""]).map(|list| passes::Options::new().settings(list).unwrap());
    let others = [
        passes::Options::new().rules("(imul a 3) => (iadd (ishl a 1) a);".parse().unwrap()),
        passes::Options::new().library(crate::samples::code().into()),
        passes::Options::new().library(crate::samples::declarations().into()),
    ];
    assert_distinct(lists.chain(others).map(|options| options.cache_key()).collect());
}

#[test]
fn a_detour_gives_the_same_target() {
    let detour = Target::new()
        .alu_op(AluOp::FDIV, 0, false)
        .alu_op(AluOp::FDIV, 0, true)
        .max_constant_offset(Mode::Ssbo, 0);
    assert_eq!(detour.cache_key(), Target::new().cache_key());
    assert_distinct(
        [Target::new(), Target::minimal(), Target::desktop()].iter().map(Target::cache_key).collect(),
    );
}
