//! Loop-closed SSA form, like `nir_convert_to_lcssa`: a value leaves a loop only through a phi after that loop.
//!
//! A value that is uniform in each iteration differs after the loop if invocations leave in different iterations. With
//! the phi, the two are different values, and each is either uniform or divergent at all its uses:
//!
//! ```text
//! loop {                          loop {
//!     i = phi(0, next)                i = phi(0, next)        uniform
//!     if i == lane { break }  =>      if i == lane { break }
//! }                               }
//! x = i * 2                       j = phi(i)                  divergent
//!                                 x = j * 2
//! ```
//!
//! Constants and undefs are the same in every iteration, and need no phi. Derefs, resources and barycentric positions
//! are built again at their use, because a back end needs to see what they name.

use super::ByValue;
use crate::analysis::{BlockId, Cfg};
use crate::passes::Error;
use crate::passes::ssa::budget::PhiBudget;
use crate::passes::walk::{has_room, try_grow_each_function};
use crate::{
    Body, Builder, Cursor, DerefKind, Instr, InstrKind, IntrinsicFamily, Loop, Marker, Shader, Value,
};

/// A longer chain goes through a phi, so that rebuilding stays linear.
const MAX_REBUILT_DEPTH: u8 = 16;

pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    let mut budget = PhiBudget::new(shader);
    try_grow_each_function(shader, |b| {
        let has_loops = b.instrs().any(|instr| b.at(instr).is_marker(Marker::Loop));
        Ok(has_loops && close(b, &mut budget, |_| true)?)
    })
}

/// Closes the loops that pass a test.
pub(in crate::passes) fn close(
    b: &mut Builder<'_>,
    budget: &mut PhiBudget,
    is_chosen: impl Fn(Loop) -> bool,
) -> Result<bool, Error> {
    let nest = Nest::new(b, is_chosen);
    let mut uses = nest.escaping_uses(b);
    if uses.is_empty() {
        return Ok(false);
    }
    // In this order, each use of a value leaves all the loops that the one before it left.
    uses.sort_by_key(|found| nest.position(found.point));
    let mut closer = Closer { cfg: Cfg::new(b), outermost: ByValue::new(b), nest, budget };
    uses.into_iter().try_for_each(|found| closer.close(b, found)).map(|()| true)
}

/// One use of a value.
#[derive(Clone, Copy)]
struct Use {
    reader: Instr,
    source: usize,
    /// Where the value must be ready: the reader, or a phi's edge.
    point: Instr,
    value: Value,
}

/// For each instruction, its position in the list and the innermost chosen loop around it. A marker lies in the block that it
/// ends.
struct Nest(Vec<(u32, Option<Loop>)>);

impl Nest {
    fn new(body: &Body, is_chosen: impl Fn(Loop) -> bool) -> Self {
        let (mut places, mut open) = (vec![(0, None); body.bound()], Vec::new());
        for (position, instr) in (1..).zip(body.instrs()) {
            places[instr.index()] = (position, open.last().copied());
            match body.as_marker(instr) {
                Some(Marker::Loop) => open.extend(body.as_loop(instr).filter(|&node| is_chosen(node))),
                Some(Marker::EndLoop) => drop(open.pop_if(|node| node.end() == instr)),
                _ => {}
            }
        }
        Self(places)
    }

    fn position(&self, instr: Instr) -> u32 {
        self.0[instr.index()].0
    }

    /// The innermost loop around `inner`, if it ends before `point`.
    fn loop_left(&self, inner: Instr, point: Instr) -> Option<Loop> {
        self.0.get(inner.index())?.1.filter(|node| self.position(node.end()) < self.position(point))
    }

    fn escapes(&self, body: &Body, found: &Use) -> bool {
        self.loop_left(found.value.instr(), found.point).is_some()
            && !matches!(body.kind(found.value), InstrKind::Const(_) | InstrKind::Undef)
    }

    fn escaping_uses(&self, body: &Body) -> Vec<Use> {
        let uses_by = |reader| {
            let phi = body.as_phi(reader);
            body.sources(reader).enumerate().map(move |(source, value)| Use {
                reader,
                source,
                point: phi.and_then(|phi| phi.edge(source)).unwrap_or(reader),
                value,
            })
        };
        body.instrs().flat_map(uses_by).filter(|found| self.escapes(body, found)).collect()
    }
}

struct Closer<'a> {
    cfg: Cfg,
    nest: Nest,
    /// For each value, its latest phi and the loop that this follows.
    outermost: ByValue<(Value, Loop)>,
    budget: &'a mut PhiBudget,
}

impl Closer<'_> {
    fn close(&mut self, b: &mut Builder<'_>, first: Use) -> Result<(), Error> {
        let is_reachable = self.cfg.is_reachable(self.cfg.block_of(first.point));
        let mut pending = vec![(first, 0)];
        while let Some((found, depth)) = pending.pop().filter(|_| has_room(b)) {
            let new = if !is_reachable {
                // The value need not dominate such a use, and so not the breaks either.
                b.at_start(|b| b.undef(b.shape(found.value)))
            } else if depth < MAX_REBUILT_DEPTH && is_rebuilt(b, found.value) {
                b.set_cursor(Cursor::Before(if depth == 0 { found.point } else { found.reader }));
                let reader = b.duplicate(found.value.instr());
                let uses = b.sources(reader).enumerate().map(|(source, value)| Use {
                    reader,
                    source,
                    value,
                    ..found
                });
                pending.extend(uses.filter(|it| self.nest.escapes(b, it)).map(|it| (it, depth + 1)));
                Value(reader.0)
            } else {
                self.through_phis(b, found)?
            };
            b.set_source(found.reader, found.source, new);
        }
        Ok(())
    }

    /// Takes a value out of each loop that ends before its use.
    fn through_phis(&mut self, b: &mut Builder<'_>, found: Use) -> Result<Value, Error> {
        let known = self.outermost.get(found.value);
        let (mut value, mut inner) =
            known.map_or((found.value, found.value.instr()), |it| (it.0, it.1.start()));
        while let Some(node) = self.nest.loop_left(inner, found.point) {
            let breaks = self.cfg.predecessors(self.cfg.block_after(node.end()));
            self.budget.spend(breaks.len() as u64);
            self.budget.check()?;
            let (shape, mut undef) = (b.shape(value), None);
            let on_edge = |block: BlockId| match self.cfg.is_reachable(block) {
                true => (self.cfg.edge(block), value),
                false => (self.cfg.edge(block), *undef.get_or_insert_with(|| b.at_start(|b| b.undef(shape)))),
            };
            let incoming: Vec<_> = breaks.map(on_edge).collect();
            (value, inner) = (b.phi(node.end(), shape, &incoming), node.start());
            self.outermost.set(found.value, Some((value, node)));
        }
        Ok(value)
    }
}

fn is_rebuilt(body: &Body, value: Value) -> bool {
    match body.kind(value) {
        InstrKind::Deref(deref) => !matches!(deref.kind(), DerefKind::Select(..)),
        InstrKind::Intrinsic(intrinsic) => {
            matches!(intrinsic.op().family(), IntrinsicFamily::Descriptor | IntrinsicFamily::Barycentric)
        }
        _ => false,
    }
}
