//! Flagging the accesses whose descriptor is chosen by a value that is known to be non-uniform.
//!
//! Vulkan wants the mark on the operand of each access, but producers put it on an index or a handle that then crosses
//! a call or a local. The mark follows the [flow of data](super::graph) through arithmetic, derefs and the memory of one
//! invocation. What is loaded from a buffer or a texture does not inherit it.

use super::graph::{Graph, Node, has_own_regions, instrs};
use crate::analysis::{Groups, reachable};
use crate::code::Class;
use crate::{
    Access, Body, Builder, DerefKind, FunctionId, Instr, InstrKind, IntrinsicOp, Mode, Shader, Shape,
    StructFlags, TexFlags, TexSrc, TypeKind, Value, index,
};

/// Returns whether an access lacked the flag. Linear in the size of the shader.
pub(crate) fn spread(shader: &mut Shader, marked: &[(FunctionId, Value)]) -> bool {
    let by_function: Vec<_> = marked.iter().map(|&(function, value)| (function.0, value)).collect();
    let by_function = Groups::new(shader.functions.len(), &by_function);
    if !shader
        .function_ids()
        .any(|function| may_lack_flags(shader, function, by_function.get(function.index())))
    {
        return false;
    }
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

/// Whether any access could gain a flag. glslang flags every access itself and also marks what it loads, so this one
/// scan spares its shaders the graph, which costs several times as much as their translation.
fn may_lack_flags(shader: &Shader, function: FunctionId, marked: &[Value]) -> bool {
    let body = shader.function(function).body();
    let mut may_vary = vec![false; body.bound()];
    for value in marked {
        may_vary[value.index()] = true;
    }
    for instr in body.instrs() {
        let this = body.at(instr);
        if this.shape().is_pointer() {
            may_vary[instr.index()] |= match this.deref_kind() {
                Some(DerefKind::Var(_)) => false,
                Some(DerefKind::Struct(parent, _)) => may_vary[parent.index()],
                Some(DerefKind::Array(parent, index)) => {
                    may_vary[parent.index()]
                        || body.as_const(index).is_none() && chooses_descriptor(shader, this.shape())
                }
                _ => true,
            };
        }
        let lacks_flags = match this.class() {
            Class::Tex => !missing_texture_flags(body, instr, &may_vary).is_empty(),
            Class::Intrinsic => {
                this.any_source(|source| is_marked_descriptor(body, source, &may_vary))
                    && missing_access_flags(body, instr, &may_vary) != [None, None]
            }
            _ => false,
        };
        if lacks_flags {
            return true;
        }
    }
    false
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

fn missing_texture_flags(body: &Body, instr: Instr, is_marked: &[bool]) -> TexFlags {
    let Some(tex) = body.as_tex(instr) else { return TexFlags::empty() };
    let roles =
        [(TexSrc::Texture, TexFlags::TEXTURE_NON_UNIFORM), (TexSrc::Sampler, TexFlags::SAMPLER_NON_UNIFORM)];
    let is_reached = |role| tex.src(role).is_some_and(|handle| is_marked_descriptor(body, handle, is_marked));
    let needed: TexFlags =
        roles.into_iter().filter(|&(role, _)| is_reached(role)).map(|(_, flag)| flag).collect();
    needed - tex.flags()
}

fn flag_texture(b: &mut Builder<'_>, instr: Instr, is_marked: &[bool]) -> bool {
    let missing = missing_texture_flags(b, instr, is_marked);
    let Some(mut tex) = b.as_tex(instr).filter(|_| !missing.is_empty()) else { return false };
    tex.set_flags(tex.flags() | missing);
    let flagged = b.tex(b.shape(Value(instr.0)), &tex);
    b.replace(Value(instr.0), flagged);
    true
}

/// The new values of an intrinsic's `Access` and `SourceAccess`, where they must change.
fn missing_access_flags(body: &Body, instr: Instr, is_marked: &[bool]) -> [Option<Access>; 2] {
    let Some(access) = body.as_intrinsic(instr) else { return [None; 2] };
    let is_reached = |source| is_marked_descriptor(body, source, is_marked);
    let reached = match access.op() {
        IntrinsicOp::STORE_DEREF => [is_reached(access.src(0)), false],
        IntrinsicOp::COPY_DEREF => [0, 1].map(|position| is_reached(access.src(position))),
        _ => [access.srcs().any(is_reached), false],
    };
    let flagged = |old: Option<Access>| {
        old.filter(|old| !old.contains(Access::NON_UNIFORM)).map(|old| old | Access::NON_UNIFORM)
    };
    [
        reached[0].then(|| flagged(access.get(index::Access))).flatten(),
        reached[1].then(|| flagged(access.get(index::SourceAccess))).flatten(),
    ]
}

fn flag_access(b: &mut Builder<'_>, instr: Instr, is_marked: &[bool]) -> bool {
    let [own, source] = missing_access_flags(b, instr, is_marked);
    if let Some(flags) = own {
        b.set_index(instr, index::Access, flags);
    }
    if let Some(flags) = source {
        b.set_index(instr, index::SourceAccess, flags);
    }
    own.is_some() || source.is_some()
}
