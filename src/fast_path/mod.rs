//! The list of fast paths.
//!
//! A fast path handles one common form of an instruction or an operand, and leaves every other form to the general
//! code. It must give the same IR, warnings and errors as that code, which is complete without it. The tests in this
//! folder hold each one to that by switching it off. In any other build there is no switch, and no cost.
//!
//! A new fast path should save about 1% of translation's instructions. `docs/frontend.md` has the figures.

#[cfg(test)]
mod tests;

use crate::api::Options;

macro_rules! fast_paths {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum FastPath {
            $($(#[$doc])* $name,)+
        }

        #[cfg(test)]
        const ALL: &[FastPath] = &[$(FastPath::$name),+];
    };
}

// All are in `instructions/fast_paths.rs`, unless they name another file.
fast_paths! {
    /// `OpLoad` of a scalar or a vector, without memory operands.
    Load,
    /// `OpLoad` of a handle or of plain data, without memory operands.
    LoadOther,
    /// `OpStore` of a scalar or a vector, without memory operands.
    Store,
    /// `OpAccessChain` from a pointer that is already a deref.
    AccessChain,
    /// `OpCompositeExtract` of one component of a vector.
    ExtractComponent,
    /// Further extracts from the same vector that follow at once.
    ExtractRun,
    /// `OpCompositeExtract` of one part of an aggregate.
    ExtractPart,
    /// `OpCompositeConstruct` of a vector from two to four scalars.
    ConstructVector,
    /// `OpVectorShuffle` of two or three components of one vector.
    Swizzle,
    /// An instruction that is one ALU op on two operands of one shape.
    BinaryOp,
    /// `OpVectorTimesScalar` of 32-bit floats.
    ScaleVector,
    /// `OpVariable` of a scalar or a vector in a function, without decorations or an initializer.
    Local,
    /// `OpImageSampleImplicitLod` of a float texture, without image operands.
    Sample,
    /// `OpConstant` of 32 bits, in `declarations/constants.rs`.
    WordConstant,
    /// The first use of a global without an initializer, in `module/variables.rs`.
    PlainGlobal,
    /// A function's first use of a 32-bit constant or of a global, in `function/operands.rs`.
    FirstUse,
}

impl FastPath {
    #[cfg(not(test))]
    #[inline]
    pub(crate) fn is_on(self, _: &Options) -> bool {
        true
    }

    #[cfg(test)]
    pub(crate) fn is_on(self, options: &Options) -> bool {
        options.disabled_fast_paths & self.bit() == 0
    }

    #[cfg(test)]
    fn bit(self) -> u32 {
        1 << self as u32
    }
}
