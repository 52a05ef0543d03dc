//! Steps that finish the frontend's translation. They are outside the promise of stability.

use crate::passes::propagate::{invariance, non_uniform};
use crate::{FunctionId, Shader, Shape, Value};

/// Makes exact what may feed an invariant output. The pipeline `ssa` later frees what turns out not to.
pub fn mark_invariance(shader: &mut Shader) {
    invariance::mark(shader, true);
}

/// Flags each access whose descriptor depends on one of these values. Returns whether any lacked the flag.
pub fn spread_non_uniform(shader: &mut Shader, marked: &[(FunctionId, Value)]) -> bool {
    non_uniform::spread(shader, marked)
}

/// Whether an index that gives a deref of this shape chooses a descriptor, and not a place inside a buffer.
pub fn chooses_descriptor(shader: &Shader, element: Shape) -> bool {
    non_uniform::chooses_descriptor(shader, element)
}
