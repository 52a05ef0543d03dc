//! Which accesses may use a descriptor that differs within a subgroup.
//!
//! An id's entry has the mark of its own `NonUniform` decoration, and those of the pointers and handles that it is made
//! from. A mark cannot follow a value into a callee, a phi or a local, because those ids are made before all that flows
//! into them is known. Such values are noted instead, and one of the [`fixups`](crate::fixups) follows them in the IR.

use nir::{Access, DerefKind, Mode, Scope, Shape, TypeKind, Value};
use spirv::Decoration;

use super::Node;
use crate::fault::Result;
use crate::translator::Translator;

pub(crate) const MISPLACED_NON_UNIFORM: &str =
    "NonUniform marks what the operand of an access is made from, but not that operand";

impl Translator<'_> {
    /// Whether a value, or what it was made from, is marked `NonUniform`.
    #[inline]
    pub(crate) fn is_non_uniform(&self, id: u32) -> bool {
        self.ids.get(id).access.contains(Access::NON_UNIFORM)
    }

    /// The flag that every access to a variable gets. With descriptor heaps, Vulkan makes non-uniformity the default.
    #[inline]
    pub(crate) fn implied_non_uniform(&self, mode: Mode, ty: nir::Type) -> Access {
        let is_forced = match mode {
            Mode::Uniform => self.options.switches.non_uniform_textures,
            Mode::Ubo | Mode::Ssbo => self.options.switches.non_uniform_buffers,
            _ => return Access::empty(),
        };
        let is_implied = self.module.has_descriptor_heaps || is_forced && self.holds_many_descriptors(ty);
        if is_implied { Access::NON_UNIFORM } else { Access::empty() }
    }

    fn holds_many_descriptors(&self, ty: nir::Type) -> bool {
        matches!(self.b.shader().type_kind(ty), TypeKind::Array(_) | TypeKind::Void)
    }

    fn driver_forces_non_uniform(&self) -> bool {
        self.options.switches.non_uniform_textures || self.options.switches.non_uniform_buffers
    }

    /// Whether a flag can have no other source than the module's decorations.
    fn marks_are_explicit(&self) -> bool {
        !self.module.has_descriptor_heaps && !self.driver_forces_non_uniform()
    }

    /// The flag of an element that a non-uniform index chooses. Producers mark the index instead of the access, and
    /// that matters where it chooses a descriptor.
    #[cold]
    pub(crate) fn non_uniform_choice(&self, element: Shape) -> Access {
        if nir::frontend::chooses_descriptor(self.b.shader(), element) {
            Access::NON_UNIFORM
        } else {
            Access::empty()
        }
    }

    /// The flags that a pointer or a handle takes from what it is made of. Decorating it as uniform overrides the
    /// default of descriptor heaps.
    #[inline]
    pub(crate) fn inherited_access(&self, result: u32, access: Access) -> Access {
        if access.contains(Access::NON_UNIFORM) && self.is_declared_uniform(result) {
            return access - Access::NON_UNIFORM;
        }
        access
    }

    #[cold]
    fn is_declared_uniform(&self, id: u32) -> bool {
        let scope = || {
            Scope::from_number(self.constant_u32(self.decoration_operand(id, Decoration::UniformId)?).ok()?)
        };
        let spans_subgroup = |scope| !matches!(scope, Scope::Invocation | Scope::ShaderCall);
        self.module.has_descriptor_heaps
            && !self.driver_forces_non_uniform()
            && (self.decoration(id, Decoration::Uniform).is_some() || scope().is_some_and(spans_subgroup))
    }

    /// Warns unless a result that an access will use, and that is made from something non-uniform, says so itself.
    #[cold]
    pub(crate) fn expect_non_uniform(&mut self, result: u32) {
        if !self.is_non_uniform(result) && self.marks_are_explicit() {
            self.warn(MISPLACED_NON_UNIFORM);
        }
    }

    /// Notes an operand that is passed, returned, stored or merged by a phi.
    #[inline(always)]
    pub(crate) fn note_crossing(&mut self, id: u32) -> Result {
        if self.is_non_uniform(id) { self.note_non_uniform_crossing(id) } else { Ok(()) }
    }

    #[cold]
    fn note_non_uniform_crossing(&mut self, id: u32) -> Result {
        if self.large_value(id).is_some() {
            return Ok(());
        }
        if self.marks_are_explicit() {
            self.fixups.first_crossing.get_or_insert(self.at);
        }
        let tree = self.tree(id)?;
        self.for_each_leaf(tree, self.type_of(id), |t, leaf, _| {
            if let Node::Value(value) = leaf.node()
                && t.may_differ(value)
            {
                t.fixups.non_uniform.push((t.b.function(), value));
            }
            Ok(())
        })
    }

    /// Constants and single descriptors are shared by all their uses, which must not all take the mark.
    fn may_differ(&self, value: Value) -> bool {
        match self.b.as_deref(value).map(|deref| (deref.kind(), deref.ty())) {
            Some((DerefKind::Var(_), ty)) => {
                self.module.has_descriptor_heaps || self.holds_many_descriptors(ty)
            }
            _ => self.b.as_const(value).is_none() && !self.b.is_undef(value),
        }
    }
}
