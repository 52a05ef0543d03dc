//! Which values have only one reader. A rule asks that where it would otherwise add instructions.
//!
//! The answers only guide profit, so they may be stale.

use std::cell::{OnceCell, RefCell};

use crate::code::InstrRef;
use crate::{Body, Builder, FunctionId, Shader, Value};

/// What one walk has asked.
#[derive(Default)]
pub(super) struct Readers {
    /// How often each value was read at the first question.
    counts: OnceCell<Vec<u8>>,
    /// The values for which the answer was no.
    shared: RefCell<Vec<Value>>,
}

impl Readers {
    pub(super) fn has_one(&self, body: &Body, value: Value) -> bool {
        let has_one = self.counts.get_or_init(|| count(body)).get(value.index()) == Some(&1);
        self.shared.borrow_mut().extend((!has_one).then_some(value));
        has_one
    }

    pub(super) fn list_obstacles(self, b: &Builder<'_>, Obstacles(obstacles): &mut Obstacles) {
        let values = self.shared.into_inner();
        obstacles.extend((!values.is_empty()).then(|| Shared {
            function: b.function(),
            bound: b.bound(),
            values,
        }));
    }
}

/// The values that have kept a rule from applying, because something else read them.
#[derive(Default)]
pub(in crate::passes::optimize) struct Obstacles(Vec<Shared>);

struct Shared {
    function: FunctionId,
    /// A lower bound tells that the function has been compacted since.
    bound: usize,
    values: Vec<Value>,
}

impl Obstacles {
    /// Whether one of them may have only one reader by now.
    pub(in crate::passes::optimize) fn may_have_gone(&self, shader: &Shader) -> bool {
        self.0.iter().any(|Shared { function, bound, values }| {
            let body = shader.function(*function).body();
            body.bound() < *bound || {
                let counts = count(body);
                values.iter().any(|value| counts[value.index()] == 1)
            }
        })
    }
}

/// Counts the readers of each value. Scalarization leaves many copies that nothing reads, and those do not count.
fn count(body: &Body) -> Vec<u8> {
    let (mut counts, mut copies) = (vec![0; body.bound()], Vec::with_capacity(body.live_count() / 4));
    for (instr, this) in body.reversed() {
        if this.is_copy() {
            copies.push(instr);
        } else {
            count_sources(body, this, &mut counts);
        }
    }
    for copy in copies {
        if counts[copy.index()] > 0 {
            count_sources(body, body.at(copy), &mut counts);
        }
    }
    counts
}

#[inline(always)]
fn count_sources(body: &Body, instr: InstrRef<'_>, counts: &mut [u8]) {
    instr.for_each_source(
        #[inline(always)]
        |source| {
            let count = &mut counts[body.current(source).index()];
            *count = count.saturating_add(1);
        },
    );
}
