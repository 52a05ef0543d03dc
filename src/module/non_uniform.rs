//! Decides which accesses may use a descriptor that differs within a subgroup.
//!
//! An id's entry has [`Access::NON_UNIFORM`] if the id is decorated `NonUniform`, or derives from a pointer or a handle
//! that has the flag. The flag cannot follow a value into a callee, a phi or memory, because the ids on the other side
//! are defined before everything that flows into them is known. Such a value is said to *escape*. It is noted in the
//! [`Fixups`](super::Fixups), and a pass over the finished IR follows it from there.

use nir::{Access, Mode, Scope, Shader, TypeKind};
use spirv::Decoration;

use super::Module;

pub(crate) const MISPLACED_NON_UNIFORM: &str =
    "NonUniform marks what the operand of an access is made from, but not that operand";

/// Whether a variable of this type holds more than one descriptor. An untyped variable is a whole heap.
fn holds_many_descriptors(shader: &Shader, ty: nir::Type) -> bool {
    matches!(shader.type_kind(ty), TypeKind::Array(_) | TypeKind::Void)
}

impl Module<'_> {
    /// Whether an id, or what it derives from, is decorated `NonUniform`.
    #[inline]
    pub(crate) fn is_non_uniform(&self, id: u32) -> bool {
        self.ids.get(id).access.contains(Access::NON_UNIFORM)
    }

    /// The flag that every access to a variable gets without any decoration: because the driver forces it, or because
    /// Vulkan makes non-uniformity the default with descriptor heaps.
    #[inline]
    pub(crate) fn implied_non_uniform(&self, shader: &Shader, mode: Mode, ty: nir::Type) -> Access {
        let is_forced = match mode {
            Mode::Uniform => self.options.switches.non_uniform_textures,
            Mode::Ubo | Mode::Ssbo => self.options.switches.non_uniform_buffers,
            _ => return Access::empty(),
        };
        let is_implied =
            self.features.has_descriptor_heaps() || is_forced && holds_many_descriptors(shader, ty);
        if is_implied { Access::NON_UNIFORM } else { Access::empty() }
    }

    fn driver_forces_non_uniform(&self) -> bool {
        self.options.switches.non_uniform_textures || self.options.switches.non_uniform_buffers
    }

    /// Whether the flag can only come from the module's own decorations.
    fn flags_are_explicit(&self) -> bool {
        !self.features.has_descriptor_heaps() && !self.driver_forces_non_uniform()
    }

    /// The flags that a pointer or a handle inherits from a source with `access`. Decorating the result as uniform
    /// overrides the default of descriptor heaps.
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
        self.features.has_descriptor_heaps()
            && !self.driver_forces_non_uniform()
            && (self.decoration(id, Decoration::Uniform).is_some() || scope().is_some_and(spans_subgroup))
    }

    /// Warns if `result`, which derives from something non-uniform and feeds an access, is not decorated itself.
    #[cold]
    pub(crate) fn expect_non_uniform(&mut self, result: u32) {
        if !self.is_non_uniform(result) && self.flags_are_explicit() {
            self.warn(MISPLACED_NON_UNIFORM);
        }
    }

    /// Records that a non-uniform value escapes at the current instruction, in case that needs a warning.
    pub(crate) fn note_non_uniform_escape(&mut self) {
        if self.flags_are_explicit() {
            self.fixups.note_non_uniform_escape(self.position);
        }
    }

    /// Whether the deref of a whole variable of this type can lead to different descriptors.
    pub(crate) fn may_choose_descriptor(&self, shader: &Shader, ty: nir::Type) -> bool {
        self.features.has_descriptor_heaps() || holds_many_descriptors(shader, ty)
    }
}
