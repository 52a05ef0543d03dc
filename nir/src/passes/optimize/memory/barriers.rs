//! Merging barriers that have no access to memory between them, like `nir_opt_combine_barriers`.

use crate::passes::optimize::cse::can_move;
use crate::{Builder, Instr, IntrinsicOp, MemorySemantics, Scope, index};

/// The scopes that contain each other, narrowest first.
const NESTED: [Scope; 6] = [
    Scope::Invocation,
    Scope::Subgroup,
    Scope::Workgroup,
    Scope::QueueFamily,
    Scope::Device,
    Scope::CrossDevice,
];

#[derive(Clone, Copy)]
struct Barrier {
    instr: Instr,
    execution: Scope,
    memory: Scope,
    semantics: MemorySemantics,
}

/// Each barrier takes over the one before it, with the wider scopes and the semantics of both. One walk.
pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    if !b.has_any(|instr| instr.is_intrinsic(IntrinsicOp::BARRIER)) {
        return false;
    }
    let mut previous: Option<Barrier> = None;
    b.for_each(|b, instr| {
        let Some(barrier) = Barrier::of(b, instr) else {
            previous = previous.filter(|_| can_move(b, instr));
            return false;
        };
        let earlier = previous.replace(barrier);
        let Some((earlier, both)) = earlier.and_then(|it| Some((it, barrier.joined_with(it)?))) else {
            return false;
        };
        b.remove(earlier.instr);
        b.set_index(instr, index::ExecutionScope, both.execution);
        b.set_index(instr, index::MemoryScope, both.memory);
        b.set_index(instr, index::Semantics, both.semantics);
        previous = Some(both);
        true
    })
}

impl Barrier {
    fn of(b: &Builder<'_>, instr: Instr) -> Option<Self> {
        let barrier = b.as_intrinsic(instr).filter(|found| found.op() == IntrinsicOp::BARRIER)?;
        let (execution, memory) = (barrier.get(index::ExecutionScope)?, barrier.get(index::MemoryScope)?);
        Some(Self { instr, execution, memory, semantics: barrier.get(index::Semantics)? })
    }

    fn joined_with(self, other: Self) -> Option<Self> {
        // A memory scope means nothing without semantics.
        let memory = match (self.semantics.is_empty(), other.semantics.is_empty()) {
            (_, true) => self.memory,
            (true, _) => other.memory,
            _ => wider(self.memory, other.memory)?,
        };
        let (execution, semantics) =
            (wider(self.execution, other.execution)?, self.semantics | other.semantics);
        Some(Self { execution, memory, semantics, ..self })
    }
}

fn wider(a: Scope, b: Scope) -> Option<Scope> {
    let rank = |scope| NESTED.iter().position(|&known| known == scope);
    if a == b { Some(a) } else { Some(NESTED[rank(a)?.max(rank(b)?)]) }
}
