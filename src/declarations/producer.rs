//! What the tool that wrote a module tells about its meaning.

use super::Module;

/// The ids of generators in Khronos's registry.
const GLSLANG: u32 = 8;
const SHADERC: u32 = 13;
const DXC: u32 = 14;

impl Module<'_> {
    /// The generator version of glslang, if the module comes from that, or from shaderc, which wraps it.
    fn glslang_version(&self) -> Option<u32> {
        matches!(self.header.generator >> 16, GLSLANG | SHADERC).then_some(self.header.generator & 0xffff)
    }

    /// Whether a compute shader's `barrier()` may lack its memory semantics, and have too wide a scope.
    pub(crate) fn has_bare_barriers(&self) -> bool {
        self.glslang_version().is_some_and(|version| version < 3)
    }

    /// Whether `OpKill` stands for HLSL's `discard`. A module that can demote would have said so.
    pub(crate) fn kill_is_hlsl_discard(&self) -> bool {
        !self.has_demotion
            && (self.header.generator >> 16 == DXC || self.is_hlsl && self.glslang_version().is_some())
    }
}
