//! The columns of the ALU table that say what kind of operation a row is.
//!
//! Code that treats a kind of op in a special way asks these columns. It never compares op numbers, because a new op
//! gets the next free number and not one beside its relatives.

numbered_enum! {
    /// The kind of an ALU operation, as [`AluOp::family`](crate::AluOp::family) gives it.
    ///
    /// An op never changes its family. A later release may add families, and ops to any family.
    pub enum AluFamily {
        /// Moves components without changing them: `mov` and `vec2` to `vec16`.
        Copy = 0 "copy",
        /// Chooses one of its operands, such as `bcsel`.
        Select = 1 "select",
        /// Combines Booleans, or integers bit by bit, such as `iand`.
        Logic = 2 "logic",
        /// Shifts an integer, such as `ishl`.
        Shift = 3 "shift",
        /// Inserts, extracts, reverses, counts or finds the bits of an integer, such as `bit_count`.
        BitField = 4 "bit_field",
        /// Integer arithmetic that neither divides nor saturates, such as `iadd` and `umin`.
        IntArithmetic = 5 "int_arithmetic",
        /// An integer quotient or remainder, such as `udiv`. On some hardware a zero divisor traps.
        IntDivision = 6 "int_division",
        /// Integer arithmetic that saturates, such as `iadd_sat`.
        Saturating = 7 "saturating",
        /// A dot product of small integers that are packed in a word, such as `sdot_4x8`.
        PackedDot = 8 "packed_dot",
        /// Compares or classifies its operands and gives a Boolean, such as `flt` and `fisnan`.
        Comparison = 9 "comparison",
        /// Algebraic floating-point arithmetic and rounding, such as `fadd`, `fsqrt` and `ffloor`.
        FloatArithmetic = 10 "float_arithmetic",
        /// An exponential, logarithmic, trigonometric or hyperbolic function, such as `fexp2`.
        Transcendental = 11 "transcendental",
        /// A dot product of float vectors, such as `fdot3`.
        Dot = 12 "dot",
        /// Converts each component to another type or size, such as `i2f` and `f2bf`.
        Conversion = 13 "conversion",
        /// Joins or splits components and keeps their bits, such as `pack_64_2x32`.
        BitPacking = 14 "bit_packing",
        /// Converts between floats and a word of smaller encodings, such as `pack_unorm_4x8`.
        FloatPacking = 15 "float_packing",
        /// Gives or takes a Boolean as a 32-bit word of all ones or all zeros, such as `flt32` and `b32csel`.
        WordBoolean = 16 "word_boolean",
    }
}

/// How an op's cost on typical hardware compares with that of a branch around it.
///
/// This is a judgement that tuning may change, so it is not public.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cost {
    /// Running it needlessly is cheaper than the branch.
    Cheap,
    /// It is worth the branch.
    Slow,
}
