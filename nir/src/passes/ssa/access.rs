//! Giving accesses the flags of the variables and members that they turn out to reach.
//!
//! A callee cannot know that a pointer which it was given leads to coherent or volatile memory.

use crate::{Access, Builder, DerefKind, Instr, Shader, Value, index};

/// The flags that an access must not lack.
const BINDING: Access = Access::COHERENT.union(Access::VOLATILE).union(Access::ALIASED);

/// Whether any declaration has such a flag.
pub(super) fn may_be_missing(shader: &Shader) -> bool {
    let variables = shader.variables.iter().flatten().map(|variable| variable.decorations.access());
    let members = shader.types.all_members().iter().map(|member| member.decorations.access());
    variables.chain(members).any(|access| access.intersects(BINDING))
}

/// One walk. A choice of pointers has the flags of all that come before it in the list.
pub(super) fn inherit(b: &mut Builder<'_>) -> bool {
    let mut flags = vec![Access::empty(); b.bound()];
    b.for_each(|b, instr| {
        let inherited = |sources: &mut dyn Iterator<Item = Value>| {
            sources.fold(Access::empty(), |all, source| all | flags[source.index()])
        };
        if b.record(instr).shape.is_pointer() {
            flags[instr.index()] = inherited(&mut b.sources(instr)) | declared(b, instr) & BINDING;
            return false;
        }
        let Some(intrinsic) = b.as_intrinsic(instr) else { return false };
        let old = [intrinsic.get(index::Access), intrinsic.get(index::SourceAccess)];
        let own_sources = if old[1].is_some() { 1 } else { usize::MAX };
        let stored = usize::from(intrinsic.op() == crate::IntrinsicOp::STORE_DEREF);
        let own = inherited(&mut intrinsic.srcs().take(own_sources.min(intrinsic.srcs().len() - stored)));
        let new = [
            old[0].map(|access| access | own),
            old[1].map(|access| access | inherited(&mut intrinsic.srcs().skip(1).take(1))),
        ];
        new[0].map(|access| b.set_index(instr, index::Access, access));
        new[1].map(|access| b.set_index(instr, index::SourceAccess, access));
        new != old
    })
}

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
