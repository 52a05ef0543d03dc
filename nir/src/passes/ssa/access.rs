//! Giving accesses the flags of the variables and members that they turn out to reach.
//!
//! A callee cannot know that a pointer which it was given leads to coherent or volatile memory.

use crate::{Access, Builder, DerefKind, Instr, IntrinsicOp, Shader, Value, index};

/// The flags that an access must have if its memory does.
const INHERITED: Access = Access::COHERENT.union(Access::VOLATILE).union(Access::ALIASED);

/// Whether any declaration has such a flag.
pub(in crate::passes) fn may_be_missing(shader: &Shader) -> bool {
    let variables = shader.variables.iter().flatten().map(|variable| variable.decorations.access());
    let members = shader.types.all_members().iter().map(|member| member.decorations.access());
    variables.chain(members).any(|access| access.intersects(INHERITED))
}

/// Passes the flags down each chain of derefs in one walk, and returns whether an access gained any. A phi or a select
/// of pointers has the flags of those of its sources that precede it in the list.
pub(super) fn inherit(b: &mut Builder<'_>) -> bool {
    let mut flags = vec![Access::empty(); b.bound()];
    b.for_each(|b, instr| {
        if b.at(instr).shape().is_pointer() {
            let inherited: Access = b.sources(instr).map(|source| flags[source.index()]).collect();
            flags[instr.index()] = inherited | declared(b, instr) & INHERITED;
            return false;
        }
        let Some(intrinsic) = b.as_intrinsic(instr) else { return false };
        let old = [intrinsic.get(index::Access), intrinsic.get(index::SourceAccess)];
        // The second source has an index of its own in a copy, and is only data in a store.
        let only_first = old[1].is_some() || intrinsic.op() == IntrinsicOp::STORE_DEREF;
        let flags_of = |source: Value| flags[source.index()];
        let own = intrinsic.srcs().take(if only_first { 1 } else { usize::MAX }).map(flags_of).collect();
        let of_source = intrinsic.srcs().nth(1).map_or(Access::empty(), flags_of);
        let new = [old[0].map(|access| access | own), old[1].map(|access| access | of_source)];
        if let Some(access) = new[0] {
            b.set_index(instr, index::Access, access);
        }
        if let Some(access) = new[1] {
            b.set_index(instr, index::SourceAccess, access);
        }
        new != old
    })
}

/// The flags of the variable or the member that a deref names.
fn declared(b: &Builder<'_>, instr: Instr) -> Access {
    match b.as_deref(instr).map(|deref| deref.kind) {
        Some(DerefKind::Var(variable)) => b.shader.variable(variable).decorations.access(),
        Some(DerefKind::Struct(parent, member)) => b
            .shader
            .member(b.shape(parent).pointee(), member)
            .map_or(Access::empty(), |member| member.decorations.access()),
        _ => Access::empty(),
    }
}
