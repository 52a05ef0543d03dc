//! The numbers of SPIR-V that are newer than the `spirv` crate.
//!
//! With these traits in scope, each is named like a variant of the crate's enum. A row can go once the crate has it.

#![allow(non_upper_case_globals)]

macro_rules! newer {
    ($($extension:ident for $enum:ident { $($name:ident = $number:literal,)* })*) => {$(
        pub(crate) trait $extension {
            $(const $name: u32 = $number;)*

            /// The name of a number in this table.
            fn name_of(number: u32) -> Option<&'static str> {
                [$((Self::$name, stringify!($name))),*].into_iter().find(|row| row.0 == number).map(|row| row.1)
            }
        }

        impl $extension for spirv::$enum {}
    )*};
}

newer! {
    NewerOps for Op {
        AbortKHR = 5121,
        ConstantDataKHR = 5147,
        SpecConstantDataKHR = 5148,
        PoisonKHR = 5158,
        FreezeKHR = 5159,
        FDot2MixAcc32VALVE = 6916,
        FDot2MixAcc16VALVE = 6917,
        FDot4MixAcc32VALVE = 6918,
    }
    // All of these are implemented.
    NewerCapabilities for Capability {
        AbortKHR = 5120,
        ConstantDataKHR = 5146,
        PoisonFreezeKHR = 5156,
        DotProductFloat16AccFloat32VALVE = 6912,
        DotProductFloat16AccFloat16VALVE = 6913,
        DotProductBFloat16AccVALVE = 6914,
        DotProductFloat8AccFloat32VALVE = 6915,
    }
}

/// The execution mode `ArithmeticPoisonKHR`.
pub(crate) const ARITHMETIC_POISON: u32 = 5157;
