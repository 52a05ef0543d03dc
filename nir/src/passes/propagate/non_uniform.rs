//! Flagging the accesses whose descriptor is chosen by a value that is known to be non-uniform.
//!
//! Vulkan wants the mark on the operand of each access, but producers put it on an index or a handle that then crosses
//! a call or a local. The mark follows the [flow of data](super::graph) through arithmetic, derefs and the memory of one
//! invocation. What is loaded from a buffer or a texture does not inherit it.

use super::graph::{Graph, Node, has_own_regions, instrs};
use crate::analysis::reachable;
use crate::{
    Access, Body, Builder, DerefKind, FunctionId, Instr, InstrKind, IntrinsicOp, Mode, Shader, Shape,
    StructFlags, TexFlags, TexSrc, TypeKind, Value, index,
};

/// Returns whether an access lacked the flag. Linear in the size of the shader.
pub(crate) fn spread(shader: &mut Shader, marked: &[(FunctionId, Value)]) -> bool {
    let graph = Graph::new(shader);
    let mut edges = Vec::new();
    for (function, instr) in instrs(shader) {
        add_flow(&graph, function, instr, &mut edges);
    }
    let starts = marked.iter().map(|&(function, value)| graph.instr(function, value));
    let is_reached = reachable(graph.size(), &edges, starts);
    let first_nodes: Vec<Node> =
        shader.function_ids().map(|function| graph.instr(function, Instr::START)).collect();
    let mut progress = false;
    for (function, first) in shader.function_ids().zip(first_nodes) {
        if shader.function(function).body().instrs().next().is_some() {
            let b = &mut shader.builder(function);
            let is_marked = &is_reached[first as usize..][..b.bound()];
            progress |=
                b.for_each(|b, instr| flag_texture(b, instr, is_marked) || flag_access(b, instr, is_marked));
        }
    }
    progress
}

/// Whether an index that gives a deref of this shape chooses a descriptor, and not a place inside a buffer.
pub(crate) fn chooses_descriptor(shader: &Shader, element: Shape) -> bool {
    match (element.mode(), shader.type_kind(shader.without_arrays(element.pointee()))) {
        (Some(Mode::Ubo | Mode::Ssbo), TypeKind::Struct(block)) => block.flags.contains(StructFlags::BLOCK),
        (mode, _) => mode == Some(Mode::Uniform),
    }
}

fn add_flow(graph: &Graph<'_>, function: FunctionId, instr: Instr, edges: &mut Vec<(Node, Node)>) {
    let body = graph.body(function);
    let passes_on = match body.kind(instr) {
        InstrKind::Deref(deref) if matches!(deref.mode, Mode::Ubo | Mode::Ssbo) => match deref.kind {
            DerefKind::Array(parent, _) | DerefKind::PtrAsArray(parent, ..)
                if !chooses_descriptor(graph.shader, body.shape(Value(instr.0))) =>
            {
                return edges.push((graph.instr(function, parent), graph.instr(function, instr)));
            }
            _ => true,
        },
        InstrKind::Intrinsic(access) => {
            let is_local = |pointer| body.shape(pointer).mode().is_some_and(has_own_regions);
            match access.op() {
                IntrinsicOp::LOAD_DEREF | IntrinsicOp::STORE_DEREF => is_local(access.src(0)),
                IntrinsicOp::COPY_DEREF => access.srcs().all(is_local),
                _ => false,
            }
        }
        kind => !matches!(kind, InstrKind::Tex),
    };
    if passes_on {
        graph.add_flow(function, instr, edges);
    }
}

/// Whether a source is a descriptor, or a place in a buffer, that the mark has reached.
fn is_marked_descriptor(body: &Body, source: Value, is_marked: &[bool]) -> bool {
    matches!(body.shape(source).mode(), Some(Mode::Uniform | Mode::Ubo | Mode::Ssbo))
        && is_marked.get(source.index()) == Some(&true)
}

fn flag_texture(b: &mut Builder<'_>, instr: Instr, is_marked: &[bool]) -> bool {
    let Some(mut tex) = b.as_tex(instr) else { return false };
    let roles =
        [(TexSrc::Texture, TexFlags::TEXTURE_NON_UNIFORM), (TexSrc::Sampler, TexFlags::SAMPLER_NON_UNIFORM)];
    let is_reached = |role| tex.src(role).is_some_and(|handle| is_marked_descriptor(b, handle, is_marked));
    let flags: TexFlags =
        roles.into_iter().filter(|&(role, _)| is_reached(role)).map(|(_, flag)| flag).collect();
    if tex.flags().contains(flags) {
        return false;
    }
    tex.set_flags(tex.flags() | flags);
    let flagged = b.tex(b.shape(Value(instr.0)), &tex);
    b.replace(Value(instr.0), flagged);
    true
}

fn flag_access(b: &mut Builder<'_>, instr: Instr, is_marked: &[bool]) -> bool {
    let Some(access) = b.as_intrinsic(instr) else { return false };
    let old = [access.get(index::Access), access.get(index::SourceAccess)];
    let is_reached = |source| is_marked_descriptor(b, source, is_marked);
    let reached = match access.op() {
        IntrinsicOp::STORE_DEREF => [is_reached(access.src(0)), false],
        IntrinsicOp::COPY_DEREF => [0, 1].map(|position| is_reached(access.src(position))),
        _ => [access.srcs().any(is_reached), false],
    };
    let [own, source] =
        [0, 1].map(|at| old[at].filter(|old| reached[at] && !old.contains(Access::NON_UNIFORM)));
    own.is_some_and(|old| b.set_index(instr, index::Access, old | Access::NON_UNIFORM))
        | source.is_some_and(|old| b.set_index(instr, index::SourceAccess, old | Access::NON_UNIFORM))
}
