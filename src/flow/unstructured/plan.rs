//! Lays out any graph as nested ifs and loops, with each block appearing once.
//!
//! An edge that is neither a break nor a continue *falls*: control runs to the end of each list that it is in,
//! until it meets its target. A [`Unit`] is placed once all edges into it are laid out, in the innermost list that
//! holds them all. If edges to other targets are falling at that point too, the unit gets a *guard*, which tests
//! the selector, and the falling edges set the selector to their target's label.
//!
//! For `a || b`, the edges are A → T, A → B, B → T, B → E and T → E:
//!
//! ```text
//! A
//! if a { selector = T } else {
//!     B                                          B has one edge, so it is placed right there
//!     if b { selector = T } else { selector = E }
//! }
//! if selector == T { T }                         the edge B → E is falling too, so T needs a guard
//! E                                              no other edge is falling, so E needs none
//! ```
//!
//! Invariants:
//!
//! - At any point of the output, control is on exactly one edge, and `falling` counts the edges that it can be on.
//! - Every edge that can reach a guard has set the selector. No other edge does, so an if-else or a `while` costs
//!   nothing.
//! - A loop is placed as one unit, so its blocks stay inside it. An edge to a side entry passes the guards at the
//!   loop's start.

use super::graph::Graph;
use super::loops::{Loops, Unit};

/// One step of writing the code, from top to bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// A block's instructions. One without successors ends in a jump of its own.
    Block(u32),
    /// Control takes an edge, and sets the selector if a label is given.
    Edge {
        from: u32,
        edge: usize,
        label: Option<u32>,
    },
    /// Opens an if on whether a block takes an edge.
    IfTaken {
        from: u32,
        edge: usize,
    },
    /// Opens an if on whether the selector is among `count` labels.
    IfSelected {
        first: u32,
        count: u32,
    },
    Else,
    EndIf,
    Loop,
    EndLoop,
    Break,
    Continue,
}

/// What remains to be done. A stack of these takes the place of recursion.
#[derive(Clone, Copy)]
enum Task {
    /// Lays out the units that are ready in the innermost list.
    Drain,
    /// Lays out an edge inside the if that this step opens or goes on with.
    Arm(Step, u32, usize),
    Edge(u32, usize),
    EndList,
    EndIf,
    EndLoop,
}

/// An open list of the output: the function's body, an arm of an if, or a loop's body.
struct List {
    first_step: usize,
    loop_depth: u32,
    ready: Vec<Unit>,
    /// [`Planner::falling`] and the length of [`Planner::unlabelled`] at its start.
    falling_before: u32,
    unlabelled_before: usize,
}

struct OpenLoop {
    header: u32,
    /// The steps of the edges that break out of it.
    breaks: Vec<usize>,
}

/// The edges into a unit: how many there are, how many are laid out, and the step of the first.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    expected: u32,
    seen: u32,
    first_step: usize,
}

struct Planner<'a> {
    graph: &'a Graph,
    loops: Loops,
    steps: Vec<Step>,
    tasks: Vec<Task>,
    lists: Vec<List>,
    open_loops: Vec<OpenLoop>,
    /// The edges into each block, and into each loop from outside.
    arrivals: Vec<[Arrivals; 2]>,
    /// For each header, the number of falling edges that go back to it.
    falling_back: Vec<u32>,
    /// The number of edges that are falling, in all open lists.
    falling: u32,
    /// The steps of the falling edges that no guard has needed a label from.
    unlabelled: Vec<usize>,
}

/// The steps for a graph with at least one block. Their number is linear in the size of the graph.
pub(super) fn plan(graph: &Graph) -> Vec<Step> {
    let mut planner = Planner::new(graph);
    while let Some(task) = planner.tasks.pop() {
        planner.run(task);
    }
    planner.steps
}

impl<'a> Planner<'a> {
    fn new(graph: &'a Graph) -> Self {
        let mut planner = Self {
            graph,
            loops: Loops::new(graph),
            steps: Vec::new(),
            tasks: vec![Task::Drain],
            lists: Vec::new(),
            open_loops: Vec::new(),
            arrivals: vec![Default::default(); graph.block_count()],
            falling_back: vec![0; graph.block_count()],
            falling: 1,
            unlabelled: Vec::new(),
        };
        let entry = planner.loops.unit(0);
        let headers =
            (0..graph.block_count() as u32).filter(|&block| planner.loops.unit(block) == Unit::Loop(block));
        let entries: Vec<Unit> = headers.flat_map(|header| planner.entries(header)).collect();
        for unit in planner.loops.entered.clone().into_iter().flatten().chain(entries).chain([entry]) {
            planner.arrivals(unit).expected += 1;
        }
        planner.lists.push(List {
            first_step: 0,
            loop_depth: 0,
            ready: vec![entry],
            falling_before: 0,
            unlabelled_before: 0,
        });
        planner
    }

    /// The units of a loop that an iteration may start with.
    fn entries(&self, header: u32) -> Vec<Unit> {
        self.loops.nodes[header as usize].side_entries.iter().copied().chain([Unit::Block(header)]).collect()
    }

    fn arrivals(&mut self, unit: Unit) -> &mut Arrivals {
        let (Unit::Block(block) | Unit::Loop(block)) = unit;
        &mut self.arrivals[block as usize][usize::from(unit == Unit::Loop(block))]
    }

    fn list(&mut self) -> &mut List {
        self.lists.last_mut().expect("the function's own list is never closed")
    }

    fn run(&mut self, task: Task) {
        match task {
            Task::Drain => {
                if let Some(unit) = self.list().ready.pop() {
                    self.tasks.push(Task::Drain);
                    self.place(unit);
                }
            }
            Task::Arm(opening, from, edge) => {
                self.open(opening, Task::EndList);
                self.edge(from, edge);
            }
            Task::Edge(from, edge) => self.edge(from, edge),
            Task::EndList => self.lists.truncate(self.lists.len() - 1),
            Task::EndIf => self.steps.push(Step::EndIf),
            Task::EndLoop => self.close_loop(),
        }
    }

    fn open(&mut self, step: Step, end: Task) {
        self.steps.push(step);
        self.lists.push(List {
            first_step: self.steps.len(),
            loop_depth: self.open_loops.len() as u32,
            ready: Vec::new(),
            falling_before: self.falling,
            unlabelled_before: self.unlabelled.len(),
        });
        self.tasks.extend([end, Task::Drain]);
    }

    /// Takes the current list's edges off [`Self::unlabelled`]. They get their labels if a guard has to tell them
    /// apart.
    fn settle(&mut self, needs_labels: bool) {
        let first = self.list().unlabelled_before;
        for step in self.unlabelled.drain(first..).filter(|_| needs_labels) {
            if let Step::Edge { edge, label, .. } = &mut self.steps[step] {
                *label = Some(self.loops.nodes[self.graph.target(*edge) as usize].label);
            }
        }
    }

    /// Lays out a unit whose edges have all arrived, behind a guard if other edges are still falling in this list.
    fn place(&mut self, unit: Unit) {
        self.falling -= self.arrivals(unit).expected;
        let needs_guard = self.falling != self.list().falling_before;
        self.settle(needs_guard);
        if needs_guard {
            let (Unit::Block(block) | Unit::Loop(block)) = unit;
            let node = &self.loops.nodes[block as usize];
            let count = if unit == Unit::Loop(block) { node.size } else { 1 };
            self.tasks.push(Task::EndIf);
            self.open(Step::IfSelected { first: node.label, count }, Task::EndList);
        }
        match unit {
            Unit::Block(block) => self.block(block),
            Unit::Loop(header) => {
                self.open_loops.push(OpenLoop { header, breaks: Vec::new() });
                self.open(Step::Loop, Task::EndLoop);
                for entry in self.entries(header) {
                    self.falling += 1;
                    self.arrive(entry);
                }
            }
        }
    }

    /// Lays out a block, and queues an arm for each of its edges.
    fn block(&mut self, from: u32) {
        self.steps.push(Step::Block(from));
        let edges = self.graph.edges(from);
        let arm = |edge| Task::Arm(Step::IfTaken { from, edge }, from, edge);
        let (first, second) = (edges.start, edges.start + 1);
        match edges.len() {
            1 => self.edge(from, first),
            // What follows an early exit needs no list of its own.
            2 if self.jumps(first) => self.tasks.extend([Task::Edge(from, second), Task::EndIf, arm(first)]),
            2 if self.jumps(second) => self.tasks.extend([Task::Edge(from, first), Task::EndIf, arm(second)]),
            2 => self.tasks.extend([Task::EndIf, Task::Arm(Step::Else, from, second), arm(first)]),
            _ => self.tasks.extend(edges.rev().flat_map(|edge| [Task::EndIf, arm(edge)])),
        }
    }

    /// Whether the arm for this edge ends in a jump: it breaks, or it is one block that leaves the function.
    fn jumps(&self, edge: usize) -> bool {
        let to = self.graph.target(edge);
        match self.open_loops.last() {
            Some(open) => !self.loops.contains(open.header, to),
            None => self.graph.edges(to).is_empty() && self.arrivals[to as usize][0].expected == 1,
        }
    }

    /// Lays out an edge as a continue, a break or a fall.
    fn edge(&mut self, from: u32, edge: usize) {
        let (to, entered, step) = (self.graph.target(edge), self.loops.entered[edge], self.steps.len());
        let passes_entry_guards = match entered.unwrap_or(Unit::Loop(to)) {
            Unit::Loop(header) => !self.loops.nodes[header as usize].side_entries.is_empty(),
            Unit::Block(_) => false,
        };
        let label = passes_entry_guards.then_some(self.loops.nodes[to as usize].label);
        self.steps.push(Step::Edge { from, edge, label });
        let is_nested =
            self.lists.len() > 1 && self.steps[self.lists[self.lists.len() - 1].first_step - 1] != Step::Loop;
        match self.open_loops.last_mut() {
            Some(open) if open.header == to && is_nested => return self.steps.push(Step::Continue),
            Some(open) if !self.loops.contains(open.header, to) => {
                open.breaks.push(step);
                self.steps.push(Step::Break);
            }
            _ => {
                self.falling += 1;
                self.unlabelled.push(step);
            }
        }
        match entered {
            Some(unit) => self.arrive(unit),
            None => self.falling_back[to as usize] += 1,
        }
    }

    /// Counts an edge into a unit. The last one makes the unit ready, in the innermost list that holds all its
    /// edges.
    fn arrive(&mut self, unit: Unit) {
        let step = self.steps.len();
        let arrivals = self.arrivals(unit);
        if arrivals.seen == 0 {
            arrivals.first_step = step;
        }
        arrivals.seen += 1;
        let Arrivals { expected, seen, first_step } = *arrivals;
        if seen == expected {
            let depth = match unit {
                Unit::Loop(header) => self.loops.nodes[header as usize].depth,
                Unit::Block(block) => {
                    self.loops.nodes[block as usize].depth + u32::from(self.loops.unit(block) != unit)
                }
            };
            let holders =
                self.lists.partition_point(|list| list.first_step <= first_step && list.loop_depth <= depth);
            self.lists[holders - 1].ready.push(unit);
        }
    }

    /// Ends a loop. Of the edges that fall to the end of its body, those that do not lead to its header must break.
    fn close_loop(&mut self) {
        let Some(OpenLoop { header, breaks }) = self.open_loops.pop() else { return };
        let repeating = self.falling_back[header as usize];
        self.falling -= repeating;
        let some_leave = self.falling != self.list().falling_before;
        if repeating != 0 {
            self.settle(some_leave);
        }
        let repeats = Step::IfSelected { first: self.loops.nodes[header as usize].label, count: 1 };
        match (some_leave, repeating) {
            (false, _) => {}
            (true, 0) => self.steps.push(Step::Break),
            (true, _) => self.steps.extend([repeats, Step::Else, Step::Break, Step::EndIf]),
        }
        self.steps.push(Step::EndLoop);
        self.lists.pop();
        self.falling += breaks.len() as u32;
        self.unlabelled.extend(breaks);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FUEL: usize = 60;

    fn mix(seed: u64) -> u64 {
        (seed ^ seed >> 29).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(31)
    }

    fn graph(successors: &[&[u32]]) -> Graph {
        let mut graph = Graph::default();
        for targets in successors {
            graph.push(targets.iter().copied());
        }
        graph
    }

    fn random_graph(mut seed: u64) -> Graph {
        let mut below = |bound: u64| {
            seed = mix(seed);
            seed % bound
        };
        let (mut graph, count) = (Graph::default(), 1 + below(14));
        for block in 0..count {
            let successors = [0, 1, 1, 2, 2, 2, 2, 4][below(8) as usize];
            let mut target =
                || if below(3) == 0 { below(count) } else { (block + 1 + below(3)) % count } as u32;
            graph.push((0..successors).map(|_| target()).map(|to| to.max(count.min(2) as u32 - 1)));
        }
        graph
    }

    /// The edge that a block takes after this many blocks have run.
    fn choice(graph: &Graph, block: u32, time: usize, seed: u64) -> Option<usize> {
        graph.edges(block).nth(mix(mix(seed) ^ time as u64) as usize % graph.edges(block).len().max(1))
    }

    /// The position of the first step from `at` on that `is_wanted`, outside any construct that opens on the way.
    fn find(steps: &[Step], mut at: usize, is_wanted: impl Fn(Step) -> bool) -> usize {
        let mut depth = 0;
        while depth > 0 || !is_wanted(steps[at]) {
            match steps[at] {
                Step::IfTaken { .. } | Step::IfSelected { .. } | Step::Loop => depth += 1,
                Step::EndIf | Step::EndLoop if depth > 0 => depth -= 1,
                _ => {}
            }
            at += 1;
        }
        at
    }

    /// The blocks that the steps run.
    fn interpret(graph: &Graph, steps: &[Step], seed: u64) -> Vec<u32> {
        let (mut trace, mut loops, mut at, mut selector) = (Vec::new(), Vec::new(), 0, None);
        let mut taken = vec![None; graph.block_count()];
        while trace.len() < FUEL {
            let skip_unless = |holds| {
                if holds { at } else { find(steps, at + 1, |step| matches!(step, Step::Else | Step::EndIf)) }
            };
            match steps[at] {
                Step::Block(block) => {
                    taken[block as usize] = choice(graph, block, trace.len(), seed);
                    trace.push(block);
                    if taken[block as usize].is_none() {
                        break;
                    }
                }
                Step::Edge { from, edge, label } => {
                    assert_eq!(taken[from as usize], Some(edge));
                    selector = label;
                }
                Step::IfTaken { from, edge } => at = skip_unless(taken[from as usize] == Some(edge)),
                Step::IfSelected { first, count } => {
                    at = skip_unless((first..first + count).contains(&selector.unwrap()))
                }
                Step::Else => at = skip_unless(false),
                Step::EndIf => {}
                Step::Loop => loops.push(at),
                Step::EndLoop | Step::Continue => at = *loops.last().unwrap(),
                Step::Break => at = find(steps, loops.pop().unwrap() + 1, |step| step == Step::EndLoop),
            }
            at += 1;
        }
        trace
    }

    #[test]
    fn the_steps_follow_the_graph() {
        for seed in 0..20_000 {
            let graph = random_graph(seed);
            let (steps, mut time) = (plan(&graph), 0..);
            let next = |&block: &u32| Some(graph.target(choice(&graph, block, time.next()?, seed)?));
            let expected: Vec<u32> = std::iter::successors(Some(0), next).take(FUEL).collect();
            assert_eq!(interpret(&graph, &steps, seed), expected, "{graph:?}\n{steps:?}");
            assert!(steps.len() <= 10 * (graph.block_count() + graph.edge_count()));
        }
    }

    #[test]
    fn a_loop_around_an_if_else_needs_no_selector() {
        let steps = plan(&graph(&[&[1], &[2, 6], &[3, 4], &[5], &[5], &[1], &[]]));
        assert!(
            !steps
                .iter()
                .any(|step| matches!(step, Step::IfSelected { .. } | Step::Edge { label: Some(_), .. }))
        );
    }

    #[test]
    fn an_irreducible_loop_stays_inside_the_loop_around_it() {
        let steps = plan(&graph(&[&[1], &[2, 3], &[3], &[2, 4], &[1, 5], &[]]));
        let position = |wanted| steps.iter().position(|&step| step == wanted).unwrap();
        assert_eq!(steps.iter().filter(|&&step| step == Step::Loop).count(), 2);
        assert!(position(Step::EndLoop) < position(Step::Block(4)));
    }
}
