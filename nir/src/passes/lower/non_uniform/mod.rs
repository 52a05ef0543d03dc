//! Lowering accesses whose descriptor differs within a subgroup, like `nir_lower_non_uniform_access`.
//!
//! The access goes in a "waterfall" loop. Each iteration serves the invocations that agree with the first one left:
//!
//! ```text
//! loop {
//!     first = read_first_invocation(i)
//!     if i == first { result = tex textures[first]; break }
//! }
//! ```
//!
//! A quad that agrees on the descriptor is served in one iteration, so its implicit derivatives survive. That is all
//! that Vulkan promises without `quadDivergentImplicitLod`. `waterfall` has the loop for a driver that reports it.

mod choice;
mod waterfall;

use self::choice::Choice;
use self::waterfall::Waterfall;
use crate::analysis::Divergence;
use crate::passes::target::subgroups::Subgroups;
use crate::passes::walk::{grow_each_function, has_room};
use crate::passes::{Error, Options, SubgroupFeatures as Has};
use crate::{
    Access, Body, Builder, Effects, Instr, Intrinsic, IntrinsicFamily, Mode, Operand, Shader, TexFlags,
    Value, index,
};

/// The pass `lower-non-uniform`: a loop of its own for every flagged access.
pub(in crate::passes) fn each_access(b: &mut Builder<'_>) -> bool {
    b.for_each(|b, instr| {
        let Some(choice) = choice_of(b, instr, Has::empty()).filter(|_| has_room(b)) else { return false };
        clear_flags(b, instr, Has::empty());
        if !choice.keys.is_empty() {
            Waterfall::new(instr, choice, false).build(b);
        }
        true
    }) || !has_room(b)
}

/// The pass `lower-divergent-descriptors`: only the loops that the target needs, shared between accesses.
pub(in crate::passes) fn for_target(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let target = &options.target.subgroups;
    let divergences: Vec<Option<Divergence>> = shader
        .function_ids()
        .map(|function| {
            let body = shader.function(function).body();
            let is_needed = body.instrs().any(|instr| needs_loop(body, instr, target.features));
            is_needed.then(|| Divergence::new(shader, function))
        })
        .collect();
    grow_each_function(shader, |b| {
        divergences[b.function().index()]
            .as_ref()
            .is_some_and(|divergence| share_loops(b, target, divergence))
    })
}

fn share_loops(b: &mut Builder<'_>, target: &Subgroups, divergence: &Divergence) -> bool {
    // All loops are planned before any is built, because the analysis knows only the original instructions.
    let (mut loops, mut is_open) = (Vec::<Waterfall>::new(), false);
    let (mut uniform_accesses, features) = (Vec::new(), target.features);
    for instr in b.instrs() {
        let open = loops.last_mut().filter(|_| is_open);
        let Some(mut choice) = choice_of(b, instr, features) else {
            is_open = open.is_some_and(|open| open.pass_over(b, instr));
            continue;
        };
        choice.keep_divergent_keys(divergence);
        if choice.keys.is_empty() || target.is_single() {
            uniform_accesses.push(instr);
            is_open = open.is_some_and(|open| open.pass_over(b, instr));
            continue;
        }
        let keeps_quads = target.has_quad_divergent_lod
            && b.as_tex(instr).is_some_and(|tex| tex.has_implicit_derivatives());
        match open.filter(|open| open.admits(b, instr, &choice, keeps_quads)) {
            Some(open) => open.add(b, instr, choice),
            None => loops.push(Waterfall::new(instr, choice, keeps_quads)),
        }
        is_open = true;
    }
    let progress = !loops.is_empty() || !uniform_accesses.is_empty();
    for access in uniform_accesses {
        clear_flags(b, access, features);
    }
    for waterfall in loops {
        if has_room(b) {
            waterfall.accesses().for_each(|access| clear_flags(b, access, features));
            waterfall.build(b);
        }
    }
    progress
}

/// The flag of each handle of a texture instruction, and the feature that it needs.
const TEX_HANDLES: [(TexFlags, Has); 2] = [
    (TexFlags::TEXTURE_NON_UNIFORM, Has::DIVERGENT_TEXTURES),
    (TexFlags::SAMPLER_NON_UNIFORM, Has::DIVERGENT_SAMPLERS),
];

/// Whether an instruction's descriptor may differ within a subgroup, although a machine with these features needs it
/// to be the same.
pub(in crate::passes) fn needs_loop(body: &Body, instr: Instr, features: Has) -> bool {
    !divergent_handles(body, instr, features).is_empty()
}

/// The sources for which [`needs_loop`] holds.
fn divergent_handles(body: &Body, instr: Instr, features: Has) -> Vec<Value> {
    if let Some(tex) = body.as_tex(instr) {
        let is_chosen = |&(_, (flag, needed)): &_| tex.flags().contains(flag) && !features.contains(needed);
        let handles = body.tex_handles(instr).into_iter().zip(TEX_HANDLES);
        return handles.filter(is_chosen).filter_map(|(handle, _)| handle).collect();
    }
    let is_flagged = |access: &Intrinsic<'_>| {
        access.get(index::Access).is_some_and(|flags| flags.contains(Access::NON_UNIFORM))
    };
    let Some((intrinsic, info)) =
        body.as_intrinsic(instr).filter(is_flagged).and_then(|it| Some((it, it.info()?)))
    else {
        return Vec::new();
    };
    // A cooperative operation needs all its invocations, which then agree on the descriptor anyway.
    if info.effects().contains(Effects::CONVERGENT) {
        return Vec::new();
    }
    let is_handle =
        |&(position, (source, operand)): &(usize, (Value, Operand))| match body.shape(source).mode() {
            Some(mode) => matches!(mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo),
            None => operand == Operand::Any || info.source_name(position) == Some("buffer"),
        };
    let handles =
        intrinsic.srcs().zip(info.sources()).enumerate().filter(is_handle).map(|(_, (source, _))| source);
    let handles: Vec<Value> = handles.collect();
    // One flag stands for all handles, so they are served together.
    let is_native = handles.iter().all(|&handle| features.contains(feature_for(body, intrinsic, handle)));
    if is_native { Vec::new() } else { handles }
}

/// What a machine needs for an intrinsic's handle to differ.
fn feature_for(body: &Body, intrinsic: Intrinsic<'_>, handle: Value) -> Has {
    let by_address = intrinsic.op().by_deref().map(|(_, mode)| mode);
    match (body.shape(handle).mode().or(by_address).or(intrinsic.get(index::Mode)), intrinsic.op().family()) {
        _ if intrinsic.op().scene_position().is_some() => Has::DIVERGENT_SCENES,
        (_, IntrinsicFamily::ImageProcessing) => Has::DIVERGENT_TEXTURES | Has::DIVERGENT_SAMPLERS,
        (_, IntrinsicFamily::Tensor) => Has::DIVERGENT_IMAGES,
        _ if intrinsic.get(index::Image).is_some() => Has::DIVERGENT_IMAGES,
        (Some(Mode::Ubo), _) => Has::DIVERGENT_UBOS,
        (Some(Mode::Ssbo), _) => Has::DIVERGENT_SSBOS,
        _ => Has::DIVERGENT_UBOS | Has::DIVERGENT_SSBOS,
    }
}

/// How an instruction chooses its divergent descriptors, if it has any and they can be traced.
fn choice_of(b: &Builder<'_>, instr: Instr, features: Has) -> Option<Choice> {
    let handles = Some(divergent_handles(b, instr, features)).filter(|handles| !handles.is_empty())?;
    let mut choice = Choice::default();
    handles.into_iter().try_for_each(|handle| choice.add(b, handle))?;
    Some(choice)
}

/// Clears the flags of the handles that [`divergent_handles`] gives. The instruction keeps its handle.
fn clear_flags(b: &mut Builder<'_>, instr: Instr, features: Has) {
    if let Some((mut tex, value)) = b.as_tex(instr).zip(b.result(instr)) {
        let served = TEX_HANDLES.into_iter().filter(|&(_, needed)| !features.contains(needed));
        tex.set_flags(tex.flags() - served.map(|(flag, _)| flag).collect());
        let shape = b.shape(value);
        let new = b.body.encode_tex(shape, &tex);
        return b.body.overwrite(instr, new);
    }
    let flags = b.as_intrinsic(instr).and_then(|access| access.get(index::Access)).unwrap_or_default();
    b.set_index(instr, index::Access, flags - Access::NON_UNIFORM);
}
