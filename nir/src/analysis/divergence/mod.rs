//! Divergence analysis: which values may differ between the invocations of a subgroup.
//!
//! One pass builds a graph whose edges mean "if this is divergent, so is that". The divergent nodes are those that can
//! be reached from a *seed*, such as a load of a per-invocation input. There are three kinds of edge:
//!
//! - Data: from each source to the instruction that reads it.
//! - Joins: from an if to the phis after it, and to the exit or the continues of a loop that it jumps out of. From
//!   those, on to the phis where the jumps arrive.
//! - Time: from a loop's exit to each later reader of a value from inside it. Invocations that left in different
//!   iterations hold different values, even of one that was uniform in each iteration.
//!
//! ```text
//! loop {
//!     i = phi(0, next)        uniform: all who are still in the loop agree
//!     if i == lane { break }  divergent, as `lane` is a seed; so the loop's exit is divergent
//!     next = i + 1            uniform
//! }
//! x = i * 2                   divergent, by the edge from the exit
//! ```
//!
//! What an intrinsic does follows from the `UNIFORM` and `DIVERGENT` effects in its table row. `repacking` adds the
//! seeds for ray-tracing stages, whose subgroups change as they run.

mod repacking;

use super::reachable;
use crate::{
    Access, BaseType, Body, BuiltIn, DerefKind, Effects, FunctionId, ImageDim, Instr, InstrKind, Intrinsic,
    IntrinsicOp, Jump, Loop, Marker, Mode, Shader, Value, index,
};

/// What may differ between the invocations of a subgroup that run an instruction together. All else is uniform.
///
/// It looks at one function and not into memory, so it tells most after [`to_ssa`](crate::passes::to_ssa). After the
/// pass `lcssa`, with which `finalize` ends, a value that is uniform where it is defined is so at all its uses. A load
/// of a register counts as divergent.
///
/// It assumes that a subgroup belongs to one draw or dispatch, and that the shader has no data race. It does not
/// assume that a subgroup belongs to one primitive, patch, view or shader record.
#[derive(Clone, Debug)]
pub struct Divergence(Vec<bool>);

impl Divergence {
    /// Analyses a function, in linear time.
    pub fn new(shader: &Shader, function: FunctionId) -> Self {
        let body = shader.function(function).body();
        let mut graph = Graph::new(shader, body);
        for instr in body.instrs() {
            graph.add(instr);
        }
        if shader.stage().is_ray_tracing() {
            graph.seeds.extend(repacking::seeds(body));
        }
        Self(reachable(body.bound() * 2, &graph.edges, graph.seeds))
    }

    /// Whether a value may differ where it is defined. For an if's marker or another instruction without a result,
    /// whether one of its sources may.
    ///
    /// A uniform value differs after its loop if that [has a divergent exit](Self::has_divergent_exit). The
    /// instructions that read it there count as divergent.
    #[inline]
    pub fn is_divergent(&self, instr: impl Into<Instr>) -> bool {
        self.0[instr.into().index()]
    }

    /// Whether some instruction reads a value after a loop with a divergent exit that holds its definition.
    pub(crate) fn outlives_divergent_loop(&self, value: Value) -> bool {
        self.0[self.0.len() / 2 + value.index()]
    }

    /// Whether some invocations may continue while others go on in the loop's body.
    pub fn has_divergent_continue(&self, node: Loop) -> bool {
        self.is_divergent(node.start)
    }

    /// Whether invocations may leave a loop in different iterations or by different breaks.
    pub fn has_divergent_exit(&self, node: Loop) -> bool {
        self.is_divergent(node.end)
    }
}

/// The graph of what makes what divergent, while it is being built.
///
/// Each instruction is a node. A loop's first marker stands for its continues, and its last for its exit. Each loop has
/// one more node, [`outer_exits`](Self::outer_exits), for the exits of all the loops around it. A reader that is
/// several loops away from its value gets one edge from that node, which keeps the graph linear in size. Each
/// value has a second node too, which stands for its reads after its loop.
struct Graph<'a> {
    shader: &'a Shader,
    body: &'a Body,
    edges: Vec<(u32, u32)>,
    seeds: Vec<u32>,
    /// The innermost loop around each instruction.
    loop_of: Vec<Option<Loop>>,
    /// For the first marker of each loop, whether its end has been passed.
    is_closed: Vec<bool>,
    /// Whether each deref lies in an input that the whole subgroup shares.
    is_uniform_input: Vec<bool>,
    current_loop: Option<Loop>,
    /// The jumps in each open construct.
    jumps: Vec<Jumps>,
    /// The marker that precedes the current block, and so its phis.
    last_marker: Instr,
}

/// Whether a construct holds a break or a continue of the current loop.
#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: bool,
    continues: bool,
}

impl<'a> Graph<'a> {
    fn new(shader: &'a Shader, body: &'a Body) -> Self {
        Self {
            shader,
            body,
            edges: Vec::with_capacity(body.bound() * 2),
            seeds: Vec::new(),
            loop_of: vec![None; body.bound()],
            is_closed: vec![false; body.bound()],
            is_uniform_input: vec![false; body.bound()],
            current_loop: None,
            jumps: Vec::new(),
            last_marker: Instr::START,
        }
    }

    /// The node that is divergent if the exit of any loop around this one is.
    fn outer_exits(&self, node: Loop) -> u32 {
        self.body.bound() as u32 + node.start.0
    }

    fn add(&mut self, instr: Instr) {
        self.loop_of[instr.index()] = self.current_loop;
        match self.body.kind(instr) {
            // These are the same in every iteration.
            InstrKind::Const(_) | InstrKind::Undef => self.loop_of[instr.index()] = None,
            InstrKind::Param(_) => self.seeds.push(instr.0),
            InstrKind::Marker(marker) => self.add_marker(instr, marker),
            InstrKind::Phi(phi) => self.add_phi(instr, phi.incoming().len()),
            InstrKind::Jump(jump @ (Jump::Break | Jump::Continue)) => {
                if let Some(jumps) = self.jumps.last_mut() {
                    jumps.breaks |= jump == Jump::Break;
                    jumps.continues |= jump == Jump::Continue;
                }
            }
            InstrKind::Deref(deref) => {
                self.is_uniform_input[instr.index()] = match deref.kind {
                    DerefKind::Var(id) => {
                        self.shader.variable(id).decorations.built_in().is_some_and(BuiltIn::is_uniform)
                    }
                    _ => deref.parent().is_some_and(|parent| self.is_uniform_input[parent.index()]),
                };
            }
            InstrKind::Intrinsic(intrinsic) if self.body.result(instr).is_some() => {
                let info = self.shader.intrinsic_info(intrinsic.op());
                let effects = info.map_or(Effects::DIVERGENT, |info| info.effects);
                if self.diverges(intrinsic, effects) {
                    self.seeds.push(instr.0);
                } else if effects.contains(Effects::UNIFORM) {
                    return;
                } else if intrinsic.op() == IntrinsicOp::SHUFFLE {
                    // All who name the same invocation get the same value.
                    return self.add_source(instr, intrinsic.src(1));
                }
            }
            InstrKind::Tex
                if self.body.as_tex(instr).is_some_and(|tex| tex.image().dim == ImageDim::Subpass) =>
            {
                self.seeds.push(instr.0);
            }
            _ => {}
        }
        for value in self.body.sources(instr) {
            self.add_source(instr, value);
        }
    }

    /// Adds the data edge for a source, and the time edges if it comes from a loop that has ended.
    fn add_source(&mut self, reader: Instr, value: Value) {
        self.edges.push((value.0, reader.0));
        let closed = |node: &Loop| self.is_closed[node.start.index()];
        if let Some(home) = self.loop_of[value.index()].filter(closed) {
            let leaves_more = self.loop_of[home.start.index()].filter(closed).is_some();
            let after_loop = self.body.bound() as u32 + value.0;
            self.edges.extend([(home.end.0, reader.0), (home.end.0, after_loop)]);
            if leaves_more {
                self.edges.extend([reader.0, after_loop].map(|to| (self.outer_exits(home), to)));
            }
        }
    }

    /// Adds the edge from whatever decides which of its `edges` predecessors an invocation comes from.
    fn add_phi(&mut self, phi: Instr, edges: usize) {
        let marker = self.last_marker;
        let cause = match self.body.as_marker(marker) {
            Some(Marker::EndIf) => self.body.as_if(marker).map(|node| node.start),
            Some(Marker::EndLoop) => Some(marker),
            // With one back edge, all invocations come round the same way.
            Some(Marker::Loop) if edges <= 2 => None,
            _ => self.current_loop.map(|node| node.start),
        };
        if let Some(cause) = cause {
            self.edges.push((cause.0, phi.0));
        }
    }

    fn add_marker(&mut self, instr: Instr, marker: Marker) {
        self.last_marker = instr;
        match (marker, self.body.as_if(instr), self.body.as_loop(instr)) {
            (Marker::If, ..) => self.jumps.push(Jumps::default()),
            (Marker::EndIf, Some(node), _) => self.close_if(node.start),
            (Marker::Loop, _, Some(node)) => {
                self.jumps.push(Jumps::default());
                // A divergent continue makes the exit divergent, as those who take it miss any later break.
                self.edges.push((node.start.0, node.end.0));
                if let Some(outer) = self.current_loop.replace(node) {
                    let inherited = self.outer_exits(node);
                    self.edges.extend([(outer.end.0, inherited), (self.outer_exits(outer), inherited)]);
                }
            }
            (Marker::EndLoop, _, Some(node)) => {
                self.jumps.pop();
                // Only now is it known which inner loops the values on the back edges come from.
                for phi in self.body.phis_after(node.start) {
                    for value in self.body.sources(phi.instr()) {
                        self.add_source(phi.instr(), value);
                    }
                }
                self.is_closed[node.start.index()] = true;
                self.current_loop = self.loop_of[node.start.index()];
            }
            _ => {}
        }
    }

    /// Makes the loop's exit and continues depend on an if that holds such jumps.
    fn close_if(&mut self, start: Instr) {
        let Jumps { breaks, continues } = self.jumps.pop().unwrap_or_default();
        if let (Some(node), Some(outer)) = (self.current_loop, self.jumps.last_mut()) {
            outer.breaks |= breaks;
            outer.continues |= continues;
            if breaks {
                self.edges.push((start.0, node.end.0));
            }
            if continues {
                self.edges.push((start.0, node.start.0));
            }
        }
    }

    /// Whether an intrinsic's result may differ although its sources do not.
    fn diverges(&self, intrinsic: Intrinsic<'_>, effects: Effects) -> bool {
        match intrinsic.op() {
            IntrinsicOp::LOAD_SYSTEM_VALUE => {
                return !intrinsic.get(index::BuiltIn).is_some_and(BuiltIn::is_uniform);
            }
            // One shader may run with several records.
            IntrinsicOp::LOAD_BASE_ADDRESS => return !intrinsic.get(index::Mode).is_some_and(is_common),
            // Each invocation with a NaN is a part by itself.
            IntrinsicOp::PARTITION => {
                return intrinsic.get(index::SourceType).is_some_and(BaseType::is_float);
            }
            _ if effects.contains(Effects::UNIFORM) => return false,
            _ => {}
        }
        let is_private = |pointer: Value| {
            self.body.shape(pointer).mode().is_some_and(|mode| !is_common(mode))
                && !self.is_uniform_input[pointer.index()]
        };
        effects.contains(Effects::DIVERGENT)
            || intrinsic.srcs().any(is_private)
            || intrinsic.get(index::Access).is_some_and(Access::is_observable)
            || intrinsic.get(index::Image).is_some_and(|image| image.dim == ImageDim::Subpass)
    }
}

/// Whether one address in this mode means the same memory to a whole subgroup.
const fn is_common(mode: Mode) -> bool {
    use Mode::*;
    matches!(
        mode,
        Uniform | Ubo | Ssbo | PushConstant | Shared | Global | Constant | TaskPayload | AtomicCounter
    )
}
