//! The ALU flags for float operations that have no `FPFastMathMode` of their own. Execution modes set them for each
//! type.

use nir::{AluFlags, BaseType};

use super::fast_math_flags;

#[derive(Default)]
pub(crate) struct FloatDefaults {
    /// By the number of the base type. Those that are not floats have none.
    flags: [AluFlags; 16],
    has_fast_math_default: bool,
}

impl FloatDefaults {
    pub(crate) fn of(&self, base: BaseType) -> AluFlags {
        self.flags[base.number() as usize % self.flags.len()]
    }

    /// Adds flags to each float type for which `test` holds.
    pub(crate) fn add(&mut self, test: impl Fn(BaseType) -> bool, flags: AluFlags) {
        for base in BaseType::all().filter(|&base| base.is_float() && test(base)) {
            self.flags[base.number() as usize] |= flags;
        }
    }

    /// Applies an `FPFastMathDefault`. Once a module has any, a type without one allows no fast math at all.
    pub(crate) fn set_fast_math(&mut self, base: BaseType, mode: u32) {
        if !std::mem::replace(&mut self.has_fast_math_default, true) {
            self.add(|_| true, fast_math_flags(0));
        }
        if base.is_float() {
            self.flags[base.number() as usize] = fast_math_flags(mode);
        }
    }
}
