//! Questions about the calls between the translated functions.

use nir::FunctionId;

use crate::arena::ArenaVec;
use crate::error::Result;
use crate::function::FunctionTranslator;

/// Refuses a shader with a cycle of calls.
///
/// This is Kahn's algorithm: it removes the functions that no remaining function calls. Any that are left are on a
/// cycle, or are called from one.
pub(super) fn refuse_recursion(t: &mut FunctionTranslator<'_>) -> Result {
    let (calls, shader) = (t.module.functions.calls(), t.b.shader());
    if calls.is_empty() {
        return Ok(());
    }
    let callers = t.module.arena.alloc_slice_fill_copy(shader.function_ids().len(), 0u32);
    for (_, callee) in calls {
        callers[callee.index()] += 1;
    }
    let mut uncalled = ArenaVec::with_capacity_in(callers.len(), t.module.arena);
    uncalled.extend(shader.function_ids().filter(|id| callers[id.index()] == 0));
    while let Some(function) = uncalled.pop() {
        for callee in edges_from(calls, function) {
            callers[callee.index()] -= 1;
            if callers[callee.index()] == 0 {
                uncalled.push(callee);
            }
        }
    }
    let mut functions = t.module.functions.all().iter();
    let Some(left) = functions.find(|info| info.ir.is_some_and(|id| callers[id.index()] != 0)).cloned()
    else {
        return Ok(());
    };
    t.module.set_position(left.words.start);
    bail!(left.id => "is reached by recursion, which shaders may not use")
}

/// For each function of the shader, whether it is one of `pending` or calls one, directly or not.
pub(super) fn transitive_callers(t: &FunctionTranslator<'_>, mut pending: Vec<FunctionId>) -> Vec<bool> {
    let mut reversed: Vec<_> =
        t.module.functions.calls().iter().map(|&(caller, callee)| (callee, caller)).collect();
    reversed.sort_unstable();
    let mut is_found = vec![false; t.b.shader().function_ids().len()];
    while let Some(callee) = pending.pop() {
        if !std::mem::replace(&mut is_found[callee.index()], true) {
            pending.extend(edges_from(&reversed, callee));
        }
    }
    is_found
}

/// The targets of the edges that leave `source`, in a list that is sorted by source.
fn edges_from(edges: &[(FunctionId, FunctionId)], source: FunctionId) -> impl Iterator<Item = FunctionId> {
    let first = edges.partition_point(|&(from, _)| from < source);
    edges[first..].iter().take_while(move |&&(from, _)| from == source).map(|&(_, to)| to)
}
