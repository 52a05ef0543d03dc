//! The flow of data through a whole shader, as a graph.
//!
//! The nodes are the instructions of all functions, their parameters, and *regions* of memory. A value flows to its
//! users, an argument to its parameter, a write to its region, and a region to its reads:
//!
//! ```text
//! %2 = fmul %0, %1            %0, %1 -> %2
//! store_deref (&t, %2)        %2 -> store -> region of t
//! %3 = load_deref (&t)        region of t -> %3
//! ```
//!
//! Each local, private variable and output is a region, and all other memory together is one. Two regions are merged
//! where one pointer may lead into either, as in Steensgaard's analysis. The graph ignores the order of accesses and
//! does not tell the calls of a function apart, so it may show a flow that no run has, but it misses none.

use crate::{
    Body, DerefKind, Effects, FunctionId, Instr, InstrKind, Intrinsic, IntrinsicOp, Mode, Shader, Value,
};

/// A node's number.
pub(super) type Node = u32;

/// The region of buffers, images, workgroup memory and whatever is reached by address.
const OTHER_MEMORY: Node = 0;
/// The region of all variables whose address is stored somewhere.
const ESCAPED: Node = 1;
const FIRST_VARIABLE: Node = 2;

pub(super) struct Graph<'a> {
    pub(super) shader: &'a Shader,
    /// The first node of each function: the function itself, then its parameters, then its instructions.
    functions: Vec<Node>,
    /// A union-find forest, in which each pointer is joined with its region.
    parents: Vec<Node>,
}

/// Whether each variable of this mode is a region.
pub(super) fn has_own_regions(mode: Mode) -> bool {
    matches!(mode, Mode::Function | Mode::Private | Mode::ShaderOut)
}

impl<'a> Graph<'a> {
    pub(super) fn new(shader: &'a Shader) -> Self {
        let mut count = FIRST_VARIABLE + shader.variable_bound() as Node;
        let mut functions = Vec::new();
        for function in &shader.functions {
            functions.push(count);
            count += (1 + function.params.len() + function.body.bound()) as Node;
        }
        let mut graph = Self { shader, functions, parents: (0..count).collect() };
        for (function, instr) in instrs(shader) {
            graph.merge_regions(function, instr);
        }
        // A parent has a lower number than its child, so one sweep makes each node name its root.
        for node in 0..graph.parents.len() {
            graph.parents[node] = graph.parents[graph.parents[node] as usize];
        }
        graph
    }

    /// The number of nodes: each stands for itself, and then for the region that it is the root of.
    pub(super) fn size(&self) -> usize {
        2 * self.parents.len()
    }

    pub(super) fn body(&self, function: FunctionId) -> &'a Body {
        self.shader.function(function).body()
    }

    /// A node without any flow of data, which stands for running the function.
    pub(super) fn function(&self, function: FunctionId) -> Node {
        self.functions[function.index()]
    }

    fn param(&self, function: FunctionId, position: u32) -> Node {
        self.function(function) + 1 + position
    }

    pub(super) fn instr(&self, function: FunctionId, instr: impl Into<Instr>) -> Node {
        self.param(function, self.shader.function(function).params.len() as u32) + instr.into().0
    }

    /// Whether a value is a pointer or a register that leads into a region other than [`OTHER_MEMORY`].
    fn has_region(&self, function: FunctionId, value: Value) -> bool {
        let body = self.body(function);
        body.shape(value).mode().is_some_and(has_own_regions)
            || body.as_intrinsic(value).is_some_and(|register| register.op() == IntrinsicOp::DECL_REG)
    }

    /// The region that an access with this source reaches.
    fn region(&self, function: FunctionId, source: Option<Value>) -> Node {
        let pointer = source.filter(|&source| self.has_region(function, source));
        let member = pointer.map_or(OTHER_MEMORY, |pointer| self.instr(function, pointer));
        self.parents.len() as Node + self.parents[member as usize]
    }

    fn merge_regions(&mut self, function: FunctionId, instr: Instr) {
        let (body, node) = (self.body(function), self.instr(function, instr));
        let is_tracked = |value: &Value| body.shape(*value).mode().is_some_and(has_own_regions);
        match body.kind(instr) {
            InstrKind::Call(call) => {
                for (position, argument) in
                    (0..).zip(call.args()).filter(|(_, argument)| is_tracked(argument))
                {
                    self.join(self.instr(function, argument), self.param(call.callee(), position));
                }
            }
            InstrKind::Intrinsic(store)
                if store.op() == IntrinsicOp::STORE_DEREF && is_tracked(&store.src(1)) =>
            {
                self.join(self.instr(function, store.src(1)), ESCAPED);
            }
            _ if !body.result(instr).as_ref().is_some_and(is_tracked) => {}
            InstrKind::Intrinsic(_) => self.join(node, ESCAPED),
            InstrKind::Param(position) => self.join(node, self.param(function, position)),
            kind => {
                if let InstrKind::Deref(deref) = kind
                    && let DerefKind::Var(variable) = deref.kind
                {
                    self.join(node, FIRST_VARIABLE + variable.0);
                }
                for source in body.sources(instr).filter(is_tracked) {
                    self.join(node, self.instr(function, source));
                }
            }
        }
    }

    fn join(&mut self, first: Node, second: Node) {
        let roots = [first, second].map(|mut node| {
            while self.parents[node as usize] != node {
                let grandparent = self.parents[self.parents[node as usize] as usize];
                self.parents[node as usize] = grandparent;
                node = grandparent;
            }
            node
        });
        self.parents[roots[0].max(roots[1]) as usize] = roots[0].min(roots[1]);
    }

    /// Adds the `(from, to)` edges into an instruction, and those from it to memory or to a callee.
    pub(super) fn add_flow(&self, function: FunctionId, instr: Instr, edges: &mut Vec<(Node, Node)>) {
        let (body, node) = (self.body(function), self.instr(function, instr));
        let sources = body.sources(instr).map(|source| self.instr(function, source));
        match body.kind(instr) {
            InstrKind::Call(call) => {
                return edges.extend(sources.zip((0..).map(|position| self.param(call.callee(), position))));
            }
            InstrKind::Param(position) => edges.push((self.param(function, position), node)),
            InstrKind::Intrinsic(intrinsic) => self.add_accesses(function, node, intrinsic, edges),
            _ => {}
        }
        edges.extend(sources.map(|source| (source, node)));
    }

    /// An intrinsic writes through its first source and reads through any, unless it may do anything at all.
    fn add_accesses(
        &self,
        function: FunctionId,
        node: Node,
        access: Intrinsic<'_>,
        edges: &mut Vec<(Node, Node)>,
    ) {
        let effects = self.shader.intrinsic_info(access.op()).map_or(Effects::empty(), |info| info.effects);
        let body = self.body(function);
        let first = self.region(function, access.srcs().next());
        let others = access.srcs().skip(1).filter(|&source| body.shape(source).is_pointer());
        let others = others.map(|pointer| self.region(function, Some(pointer)));
        let by_address = access.op().by_deref().map(|_| self.region(function, None));
        let is_constant = effects.contains(Effects::CAN_REORDER)
            || access.op() == IntrinsicOp::LOAD_DEREF
                && body.shape(access.src(0)).mode().is_some_and(is_read_only);
        if effects.contains(Effects::READS_MEMORY) && !is_constant {
            edges.extend(others.clone().chain([first]).chain(by_address).map(|region| (region, node)));
        }
        if effects.contains(Effects::WRITES_MEMORY) {
            let others =
                others.filter(|_| effects.contains(Effects::BARRIER) || access.op().info().is_none());
            edges.extend(others.chain([first]).map(|region| (node, region)));
        }
    }
}

fn is_read_only(mode: Mode) -> bool {
    matches!(mode, Mode::ShaderIn | Mode::Ubo | Mode::PushConstant | Mode::Uniform | Mode::Constant)
}

/// The instructions and markers of all functions, in order.
pub(super) fn instrs(shader: &Shader) -> impl Iterator<Item = (FunctionId, Instr)> {
    let of = |function| shader.function(function).body().instrs().map(move |instr| (function, instr));
    shader.function_ids().flat_map(of)
}
