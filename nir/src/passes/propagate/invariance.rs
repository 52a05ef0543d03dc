//! Making exact the float arithmetic that an invariant output depends on.
//!
//! Such an output must not depend on what else its shader holds, and inexact rewrites do. A store to one depends on the
//! [flow of data](super::graph) into it, and on the branches that decide whether those instructions run.
//!
//! The frontend marks a shader as soon as it is translated, so that the flag can be trusted in any state. But there a
//! function or a local that serves two outputs ties them together. Those marks are therefore *provisional*: `ssa` runs
//! the pass again, which takes back the ones that SSA form shows to be needless.

use super::graph::{Graph, Node, instrs};
use crate::analysis::reachable;
use crate::code::Exactness;
use crate::{
    AluClass, AluOp, Body, Decorations, DerefKind, Effects, FunctionId, Instr, InstrKind, IntrinsicOp, Jump,
    Marker, Mode, Qualifiers, Shader, Type, index,
};

/// Returns whether any flag changed. Linear in the size of the shader.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    mark(shader, false)
}

pub(crate) fn mark(shader: &mut Shader, is_provisional: bool) -> bool {
    if !may_apply(shader) {
        return false;
    }
    let graph = Graph::new(shader);
    let mut edges = Vec::new();
    for (function, instr) in instrs(shader) {
        graph.add_flow(function, instr, &mut edges);
    }
    for function in shader.function_ids() {
        add_control(&graph, function, &mut edges);
    }
    // The search goes against the flow, from the writes to what they depend on.
    for (from, to) in &mut edges {
        std::mem::swap(from, to);
    }
    let feeds = reachable(graph.size(), &edges, invariant_writes(&graph));
    let arithmetic = instrs(shader).filter(|&(function, instr)| computes_floats(graph.body(function), instr));
    let arithmetic: Vec<_> = arithmetic
        .map(|(function, instr)| (function, instr, feeds[graph.instr(function, instr) as usize]))
        .collect();
    let mut progress = false;
    for (function, instr, feeds) in arithmetic {
        let body = &mut shader.functions[function.index()].body;
        let was_exact = body.exactness(instr);
        let exactness = match feeds {
            _ if was_exact == Exactness::Exact => continue,
            true if is_provisional => Exactness::Provisional,
            true => Exactness::Exact,
            false => Exactness::Inexact,
        };
        body.set_exactness(instr, exactness);
        progress |= (was_exact == Exactness::Inexact) == feeds;
    }
    progress
}

fn is_invariant(decorations: &Decorations) -> bool {
    decorations.qualifiers().contains(Qualifiers::INVARIANT)
}

/// Whether the shader may have an invariant output. Any struct's member counts, because this test runs on every shader
/// and must be quick.
pub(in crate::passes) fn may_apply(shader: &Shader) -> bool {
    shader.variables.iter().flatten().any(|variable| is_invariant(&variable.decorations))
        || shader.types.all_members().iter().any(|member| is_invariant(&member.decorations))
}

fn computes_floats(body: &Body, instr: Instr) -> bool {
    let has_floats = |op: AluOp| op.sources().chain([op.result()]).any(|ty| ty.class == AluClass::Float);
    match body.kind(instr) {
        InstrKind::Alu(alu) => has_floats(alu.op()),
        InstrKind::Intrinsic(intrinsic) => {
            intrinsic.is_arithmetic()
                && intrinsic.get(index::AluOp).is_none_or(has_floats)
                && intrinsic.get(index::AtomicOp).is_none_or(|op| op == crate::AtomicOp::Fadd)
        }
        _ => false,
    }
}

/// Adds an edge to each instruction from what decides whether, and how often, it runs.
fn add_control(graph: &Graph<'_>, function: FunctionId, edges: &mut Vec<(Node, Node)>) {
    let body = graph.body(function);
    let (mut constructs, mut loops): (Vec<Node>, Vec<Node>) = Default::default();
    // A write runs if its function does, and no return has come before it. A phi chooses by the construct before it.
    let (mut last_return, mut last_construct) = (graph.function(function), None);
    for instr in body.instrs() {
        let node = graph.instr(function, instr);
        edges.extend(constructs.last().map(|&construct| (construct, node)));
        match body.kind(instr) {
            InstrKind::Marker(marker @ (Marker::If | Marker::Loop)) => {
                constructs.push(node);
                if marker == Marker::Loop {
                    loops.push(node);
                }
                last_construct = Some(node);
            }
            InstrKind::Marker(marker @ (Marker::EndIf | Marker::EndLoop)) => {
                loops.pop_if(|_| marker == Marker::EndLoop);
                last_construct = constructs.pop();
            }
            InstrKind::Marker(_) => last_construct = constructs.last().copied(),
            InstrKind::Phi(_) => edges.extend(last_construct.map(|construct| (construct, node))),
            InstrKind::Jump(Jump::Break | Jump::Continue) => {
                edges.extend(loops.last().map(|&inner| (node, inner)))
            }
            InstrKind::Jump(_) => {
                edges.extend(loops.first().map(|&outer| (node, outer)));
                edges.push((std::mem::replace(&mut last_return, node), node));
            }
            InstrKind::Call(call) => {
                edges.extend([(last_return, node), (node, graph.function(call.callee()))])
            }
            InstrKind::Intrinsic(intrinsic)
                if !has_effect(graph.shader, intrinsic.op(), Effects::CAN_ELIMINATE) =>
            {
                edges.push((last_return, node));
            }
            _ => {}
        }
    }
}

fn has_effect(shader: &Shader, op: IntrinsicOp, effect: Effects) -> bool {
    shader.intrinsic_info(op).is_some_and(|info| info.effects.contains(effect))
}

/// The instructions that may write an invariant output, or emit one as part of a vertex.
fn invariant_writes(graph: &Graph<'_>) -> Vec<Node> {
    let (shader, mut writes) = (graph.shader, Vec::new());
    let holds_invariant = types_with_invariant_members(shader);
    for function in shader.function_ids() {
        let body = graph.body(function);
        let mut is_inside = vec![false; body.bound()];
        for instr in body.instrs() {
            if body.result(instr).is_some_and(|pointer| body.shape(pointer).mode() == Some(Mode::ShaderOut)) {
                is_inside[instr.index()] = points_into_invariant(shader, body, instr, &is_inside);
            }
            let Some(intrinsic) = body.as_intrinsic(instr) else { continue };
            let output =
                intrinsic.srcs().next().filter(|&place| body.shape(place).mode() == Some(Mode::ShaderOut));
            let is_invariant = match output {
                Some(place) => {
                    is_inside[place.index()] || holds_invariant[body.shape(place).pointee().index()]
                }
                None => {
                    intrinsic.get(index::Qualifiers).is_some_and(|own| own.contains(Qualifiers::INVARIANT))
                }
            };
            if is_invariant && has_effect(shader, intrinsic.op(), Effects::WRITES_MEMORY)
                || intrinsic.op() == IntrinsicOp::EMIT_VERTEX
            {
                writes.push(graph.instr(function, instr));
            }
        }
    }
    writes
}

/// Whether a pointer to an output may lead into an invariant one. `known` tells that for the pointers before it.
fn points_into_invariant(shader: &Shader, body: &Body, pointer: Instr, known: &[bool]) -> bool {
    match body.as_deref(pointer).map(|deref| deref.kind) {
        Some(DerefKind::Var(variable)) => is_invariant(&shader.variable(variable).decorations),
        Some(DerefKind::Array(parent, _)) => known[parent.index()],
        Some(DerefKind::Struct(parent, member)) => {
            let member = shader.member(body.shape(parent).pointee(), member);
            known[parent.index()] || member.is_some_and(|member| is_invariant(&member.decorations))
        }
        _ => true,
    }
}

/// By type index. A type's parts come before it.
fn types_with_invariant_members(shader: &Shader) -> Vec<bool> {
    let mut holds = vec![false; shader.type_bound()];
    for ty in (0..shader.type_bound()).map(Type::from_index) {
        holds[ty.index()] = shader.element_type(ty).is_some_and(|element| holds[element.index()])
            || shader
                .members(ty)
                .any(|member| is_invariant(&member.decorations) || holds[member.ty().index()]);
    }
    holds
}
