//! Which values may differ between the invocations of a subgroup.

use super::groups::Groups;
use crate::{
    Access, Body, BuiltIn, DerefKind, Effects, FunctionId, ImageDim, Instr, InstrKind, Intrinsic,
    IntrinsicOp, Jump, Loop, Marker, Mode, Shader, Value, index,
};

/// What may differ between the invocations of a subgroup that run an instruction together. All else is uniform.
///
/// It looks at one function and not into memory, so it tells most after [`to_ssa`](crate::passes::to_ssa).
#[derive(Clone, Debug)]
pub struct Divergence(Vec<bool>);

impl Divergence {
    /// Analyses a function, in linear time.
    pub fn new(shader: &Shader, function: FunctionId) -> Self {
        let body = shader.function(function).body();
        let mut graph = Graph::new(shader, body);
        body.instrs().for_each(|instr| graph.add(instr));
        let consequences = Groups::new(body.bound() * 2, &graph.edges);
        let (mut is_divergent, mut pending) = (vec![false; body.bound() * 2], graph.seeds);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_divergent[node as usize], true) {
                pending.extend(consequences.get(node as usize));
            }
        }
        Self(is_divergent)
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

    /// Whether some invocations may continue while others go on in the loop's body.
    pub fn has_divergent_continue(&self, node: Loop) -> bool {
        self.is_divergent(node.start)
    }

    /// Whether invocations may leave a loop in different iterations or by different breaks.
    pub fn has_divergent_exit(&self, node: Loop) -> bool {
        self.is_divergent(node.end)
    }
}

/// What makes what divergent. A node is an instruction; a loop's two markers stand for its continues and its exit;
/// and beyond the instructions, each loop has a node for the exits of the loops around it.
struct Graph<'a> {
    shader: &'a Shader,
    body: &'a Body,
    edges: Vec<(u32, u32)>,
    seeds: Vec<u32>,
    /// The innermost loop around each instruction.
    loop_of: Vec<Option<Loop>>,
    /// By the start of a loop, whether the walk has passed its end.
    is_closed: Vec<bool>,
    /// Whether each deref lies in an input that the whole subgroup shares.
    is_uniform_input: Vec<bool>,
    current_loop: Option<Loop>,
    /// For each open construct, whether it holds a break and a continue of the current loop.
    jumps: Vec<[bool; 2]>,
    last_marker: Instr,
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

    fn outer_exits(&self, node: Loop) -> u32 {
        self.body.bound() as u32 + node.start.0
    }

    fn add(&mut self, instr: Instr) {
        self.loop_of[instr.index()] = self.current_loop;
        match self.body.kind(instr) {
            InstrKind::Const(_) | InstrKind::Undef => self.loop_of[instr.index()] = None,
            InstrKind::Param(_) => self.seeds.push(instr.0),
            InstrKind::Marker(marker) => self.add_marker(instr, marker),
            InstrKind::Phi(phi) => self.add_phi(instr, phi.incoming().len()),
            InstrKind::Jump(jump @ (Jump::Break | Jump::Continue)) => {
                self.jumps
                    .last_mut()
                    .into_iter()
                    .for_each(|held| held[usize::from(jump == Jump::Continue)] = true);
            }
            InstrKind::Deref(deref) => {
                self.is_uniform_input[instr.index()] = match deref.kind {
                    DerefKind::Var(id) => {
                        self.shader.variable(id).decorations.built_in().is_some_and(is_uniform)
                    }
                    _ => deref.parent().is_some_and(|parent| self.is_uniform_input[parent.index()]),
                };
            }
            InstrKind::Intrinsic(intrinsic) if self.body.result(instr).is_some() => {
                let info = self.shader.intrinsic_info(intrinsic.op());
                let effects = info.map_or(Effects::DIVERGENT, |info| info.effects);
                if effects.contains(Effects::UNIFORM) {
                    return;
                }
                self.seeds.extend(self.diverges(intrinsic, effects).then_some(instr.0));
            }
            _ => {}
        }
        self.body.sources(instr).for_each(|value| self.add_source(instr, value));
    }

    fn add_source(&mut self, reader: Instr, value: Value) {
        self.edges.push((value.0, reader.0));
        let closed = |node: &Loop| self.is_closed[node.start.index()];
        if let Some(home) = self.loop_of[value.index()].filter(closed) {
            let leaves_more = self.loop_of[home.start.index()].filter(closed).is_some();
            self.edges.push((home.end.0, reader.0));
            self.edges.extend(leaves_more.then_some((self.outer_exits(home), reader.0)));
        }
    }

    fn add_phi(&mut self, phi: Instr, edges: usize) {
        let marker = self.last_marker;
        let cause = match self.body.as_marker(marker) {
            Some(Marker::EndIf) => self.body.as_if(marker).map(|node| node.start),
            Some(Marker::EndLoop) => Some(marker),
            // With one back edge, all invocations come round the same way.
            Some(Marker::Loop) if edges <= 2 => None,
            _ => self.current_loop.map(|node| node.start),
        };
        self.edges.extend(cause.map(|cause| (cause.0, phi.0)));
    }

    fn add_marker(&mut self, instr: Instr, marker: Marker) {
        self.last_marker = instr;
        match (marker, self.body.as_if(instr), self.body.as_loop(instr)) {
            (Marker::If, ..) => self.jumps.push([false; 2]),
            (Marker::EndIf, Some(node), _) => self.close_if(node.start),
            (Marker::Loop, _, Some(node)) => {
                self.jumps.push([false; 2]);
                // Those that continued do not reach a later break.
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
                    self.body.sources(phi.instr()).for_each(|value| self.add_source(phi.instr(), value));
                }
                self.is_closed[node.start.index()] = true;
                self.current_loop = self.loop_of[node.start.index()];
            }
            _ => {}
        }
    }

    fn close_if(&mut self, start: Instr) {
        let [breaks, continues] = self.jumps.pop().unwrap_or_default();
        if let (Some(node), Some(outer)) = (self.current_loop, self.jumps.last_mut()) {
            *outer = [outer[0] | breaks, outer[1] | continues];
            self.edges.extend(breaks.then_some((start.0, node.end.0)));
            self.edges.extend(continues.then_some((start.0, node.start.0)));
        }
    }

    /// Whether an intrinsic's result may differ although its sources do not.
    fn diverges(&self, intrinsic: Intrinsic<'_>, effects: Effects) -> bool {
        if intrinsic.op() == IntrinsicOp::LOAD_SYSTEM_VALUE {
            return !intrinsic.get(index::BuiltIn).is_some_and(is_uniform);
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

const fn is_uniform(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(
        built_in,
        NumWorkgroups
            | WorkgroupSize
            | WorkgroupId
            | WorkDim
            | GlobalSize
            | EnqueuedWorkgroupSize
            | GlobalOffset
            | SubgroupSize
            | SubgroupMaxSize
            | NumSubgroups
            | NumEnqueuedSubgroups
            | SubgroupId
            | BaseVertex
            | BaseInstance
            | DrawIndex
            | DeviceIndex
            | PatchVertices
            | LaunchSize
    )
}
