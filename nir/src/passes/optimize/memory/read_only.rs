//! Finding the buffers and images that a shader only reads, like `nir_opt_access`.
//!
//! Their loads get the flags `NON_WRITEABLE` and `RESTRICT`. Those can then be merged and moved, and a back end may
//! use a cache that does not see writes. Any two buffers or images may be the same memory, so one write rules all out,
//! except the variables that are `RESTRICT` and not themselves written.
//!
//! Nothing is inferred in a shader that could learn of another's write: by an observable access, an atomic, a barrier on
//! such memory, or a call.

use crate::analysis::MemoryAccess;
use crate::code::{Class, DerefAccess};
use crate::{
    Access, Body, Effects, ImageDim, Instr, Intrinsic, IntrinsicFamily, IntrinsicOp, MemorySemantics, Mode,
    Shader, Value, index,
};

const INFERRED: Access = Access::NON_WRITEABLE.union(Access::RESTRICT);

/// What an instruction does to buffers and images. The value is its pointer or handle, if it has one.
enum Use {
    None,
    Load(Option<Value>),
    Store(Option<Value>),
    Synchronizes,
}

/// Two walks over a shader that is one function.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    let Some(entry) = shader.entry_point.filter(|_| shader.is_single_function()) else { return false };
    let b = &mut shader.builder(entry);
    let (mut loads, mut stores) = (Vec::new(), Vec::new());
    for instr in b.instrs() {
        match use_of(b, instr) {
            Use::None => {}
            Use::Load(place) => loads.push((instr, place)),
            Use::Store(place) => stores.push(place),
            Use::Synchronizes => return false,
        }
    }
    if loads.is_empty() {
        return false;
    }
    let roots = if stores.is_empty() { Vec::new() } else { super::paths::root_variables(b) };
    let root = |place: Option<Value>| *roots.get(place?.index())?;
    let mut is_written = vec![false; b.shader.variable_bound()];
    for &place in &stores {
        // A pointer of unknown origin may derive from any variable.
        let Some(variable) = root(place) else { return false };
        is_written[variable.index()] = true;
    }
    let mut progress = false;
    for (load, place) in loads {
        let access = b.as_intrinsic(load).and_then(|load| load.get(index::Access)).unwrap_or_default();
        let is_apart =
            access.contains(Access::RESTRICT) && root(place).is_some_and(|it| !is_written[it.index()]);
        if (stores.is_empty() || is_apart) && !access.contains(INFERRED) {
            progress |= b.set_index(load, index::Access, access | INFERRED);
        }
    }
    progress
}

fn use_of(body: &Body, instr: Instr) -> Use {
    let this = body.at(instr);
    match (this.intrinsic(), this.deref_access()) {
        // Most intrinsics end here.
        (_, Some(DerefAccess::Load { pointer, .. } | DerefAccess::Store { pointer, .. }))
            if !matches!(body.shape(pointer).mode(), Some(Mode::Ssbo | Mode::Global | Mode::Generic)) =>
        {
            Use::None
        }
        (Some(intrinsic), _) => use_of_intrinsic(body, instr, intrinsic),
        _ if this.class() == Class::Call => Use::Synchronizes,
        _ => Use::None,
    }
}

fn use_of_intrinsic(body: &Body, instr: Instr, intrinsic: Intrinsic<'_>) -> Use {
    use IntrinsicFamily as Family;
    let effects = intrinsic.info().map_or(Effects::empty(), |info| info.effects);
    let access = intrinsic.get(index::Access).unwrap_or_default();
    let external = MemorySemantics::BUFFER | MemorySemantics::GLOBAL | MemorySemantics::IMAGE;
    let place = intrinsic.srcs().next().filter(|&place| body.shape(place).is_pointer());
    let mode = MemoryAccess::of(body, instr).map(|it| it.mode).or(place.and_then(|it| body.shape(it).mode()));
    let image = intrinsic.get(index::Image);
    let is_external = image.is_some()
        || intrinsic.op().family() == Family::Tensor
        || matches!(mode, Some(Mode::Ssbo | Mode::Global | Mode::Generic));
    match intrinsic.op().family() {
        _ if intrinsic.get(index::Semantics).is_some_and(|it| it.intersects(external)) => Use::Synchronizes,
        Family::Barrier if intrinsic.op() != IntrinsicOp::BARRIER => Use::Synchronizes,
        Family::RayTracing | Family::Declared if !effects.contains(Effects::CAN_ELIMINATE) => {
            Use::Synchronizes
        }
        _ if !is_external || effects.contains(Effects::CAN_REORDER) => Use::None,
        Family::Atomic => Use::Synchronizes,
        _ if access.is_observable() || access.contains(Access::NON_PRIVATE) => Use::Synchronizes,
        // `cmat_load_ssbo` also gets here, although it only writes its matrix.
        _ if effects.contains(Effects::WRITES_MEMORY) => Use::Store(place),
        // The pipeline itself writes attachments, and a generic pointer may reach a local.
        _ if mode == Some(Mode::Generic)
            || image.is_some_and(|it| matches!(it.dim, ImageDim::Subpass | ImageDim::Tile)) =>
        {
            Use::None
        }
        Family::Memory | Family::Image | Family::Tensor => Use::Load(place),
        _ => Use::None,
    }
}
