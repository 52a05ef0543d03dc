//! The invariants that must hold for any input words. Each function panics if one is violated.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;

use fastrand::Rng;
use spirv2nir::nir::{self, Shader, passes};
use spirv2nir::{Environment, Limit, Options, SpecValue};

/// Pseudo-random choices that are seeded by the words, so that a saved input reproduces its failure.
pub fn choices(words: &[u32]) -> Rng {
    let mut hasher = DefaultHasher::new();
    words.hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}

pub(crate) fn random_options(words: &[u32], rng: &mut Rng) -> Options {
    let mut options = Options::new();
    if let Some(entry) = spirv2nir::entry_points(words).ok().and_then(|entries| rng.choice(entries)) {
        options = options.stage(entry.stage()).entry_point(entry.name());
    } else {
        options = options.library(rng.bool());
    }
    if rng.bool() {
        return options;
    }
    let mut rarely = || rng.u8(..4) == 0;
    options = options
        .environment(if rarely() { Environment::OpenGl } else { Environment::Vulkan })
        .names(!rarely())
        .source_lines(rarely())
        .spirv_offsets(rarely())
        .relaxed_precision_as_16_bit(rarely())
        .non_uniform_textures(rarely())
        .non_uniform_buffers(rarely())
        .terminate_as_demote(rarely())
        .nan_preserving_min_max(rarely());
    (0..rng.u8(..3)).fold(options, |options, _| {
        options.specialize(rng.u32(..4), SpecValue::Bits(rng.u64(..) >> rng.u8(..64)))
    })
}

/// A few single passes in any order, mostly around a pipeline or two.
pub(crate) fn random_list(rng: &mut Rng, left_out: &[&str]) -> String {
    let (pipelines, singles): (Vec<_>, Vec<_>) =
        passes::all().filter(|pass| !left_out.contains(&pass.name())).partition(|pass| pass.is_pipeline());
    let mut list = Vec::new();
    for (group, count) in [
        (&singles, rng.u8(..8).saturating_sub(4)),
        (&pipelines, rng.u8(..8).min(1)),
        (&singles, rng.u8(..4)),
        (&pipelines, rng.u8(..2)),
    ] {
        list.extend((0..count).filter_map(|_| rng.choice(group)).map(|pass| pass.name()));
    }
    list.join(",")
}

/// Settings that each make a preset into another machine, in any combination.
pub const TARGET_VARIATIONS: [&str; 16] = [
    "alu-features=none",
    "vector-width=32:2",
    "scratch=0",
    "unroll=0:0",
    "registers=true",
    "memory-features=+wrapping-offsets",
    "max-constant-offset=ssbo:255",
    "max-constant-offset=shared:4095",
    "access-sizes=ssbo:32:4:4",
    "access-sizes=shared:16+32+64:16:16",
    "access-sizes=function_temp:8+32:8:8",
    "io-features=local-index+multiview+view-index",
    "texture-features=comparison+sampler-bias",
    "ballot-bits=128",
    "subgroup-features=vectors+booleans+bits64+read-first+scan",
    "quad-divergent-lod=true",
];

/// The settings for a variation of one of the presets, or nothing. Most lowerings do nothing without one.
pub(crate) fn random_target(rng: &mut Rng) -> String {
    let Some(preset) = [None, Some("target=minimal"), Some("target=desktop")][rng.usize(..3)] else {
        return String::new();
    };
    let variations = TARGET_VARIATIONS.into_iter().filter(|_| rng.u8(..6) == 0);
    Vec::from_iter(std::iter::once(preset).chain(variations)).join(",")
}

pub(crate) fn assert_valid(shader: &Shader, after: &str) {
    if let Err(error) = shader.validate() {
        panic!("invalid IR after {after}: {error}");
    }
}

/// Formats without keeping the text.
pub(crate) fn print(what: impl std::fmt::Display) {
    struct Discard;
    impl Write for Discard {
        fn write_str(&mut self, _: &str) -> std::fmt::Result {
            Ok(())
        }
    }
    write!(Discard, "{what}").expect("printing does not fail");
}

pub(crate) fn translate(words: &[u32], options: &Options) -> Option<Shader> {
    let shader = spirv2nir::translate_with_warnings(words, options, &mut print).map_err(print).ok()?;
    assert_valid(&shader, "translation");
    Some(shader)
}

/// The words give an error or valid IR, which prints and reaches SSA form. Returns whether they translated.
pub fn check_frontend(words: &[u32]) -> bool {
    let Some(mut shader) = translate(words, &random_options(words, &mut choices(words))) else {
        return false;
    };
    print(&shader);
    passes::to_ssa(&mut shader).map_err(print).ok();
    assert_valid(&shader, "to_ssa");
    true
}

/// The words give an error, or IR that stays valid through a pipeline and some passes, and that the analyses, the
/// printer and the back end take. Returns whether they translated.
pub fn check_pipelines(words: &[u32]) -> bool {
    let mut rng = choices(words);
    // Validating after each pass is slow on the largest shaders, and they show nothing that small ones do not.
    let options =
        random_options(words, &mut rng).limit(Limit::Expansion, 1 << 12).limit(Limit::Instructions, 1 << 16);
    translate(words, &options).map(|shader| check_passes(shader, &mut rng)).is_some()
}

pub(crate) fn check_passes(mut shader: Shader, rng: &mut Rng) {
    let list = [random_target(rng), random_list(rng, &[])].join(",");
    let mut observer = |step: passes::Step<'_>| {
        assert_valid(step.shader(), &format!("{} in {list}", step.name()));
        ControlFlow::Continue(())
    };
    passes::run_with(&mut shader, &list, &passes::Options::new(), &mut observer).map_err(print).ok();
    assert_valid(&shader, &list);
    print(&shader);
    print(shader.display_dot());
    nir::analysis::ShaderInfo::new(&shader);
    spirv2nir_backend::emit(&shader, &spirv2nir_backend::Options::new()).map_err(print).ok();
}
