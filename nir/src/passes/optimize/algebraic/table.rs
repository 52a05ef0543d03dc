//! The algebraic rules.
//!
//! A row is `from => to, WHAT | IT | CHANGES;`. In a pattern, `(OP x y)` is an operation, `a` to `d` are operands,
//! `{a: Test}` is an operand that passes a test, `1` and `ones` are integers, and `[1.0]` is a float. Commutative
//! operands match in either order. Every rule must give something simpler, or they would never stop.

use super::{FloatDemands, Pattern, Rule, Test};
use crate::AluOp;

macro_rules! slot {
    (a) => {
        0
    };
    (b) => {
        1
    };
    (c) => {
        2
    };
    (d) => {
        3
    };
}

macro_rules! pattern {
    (ones) => { Pattern::Int(-1) };
    ($name:ident) => { Pattern::Any(slot!($name)) };
    ({$name:ident: $test:ident}) => { Pattern::Such(slot!($name), Test::$test) };
    ([$float:literal]) => { Pattern::Float($float) };
    (($op:ident $($operand:tt)+)) => { Pattern::Op(AluOp::$op, &[$(pattern!($operand)),+]) };
    ($int:literal) => { Pattern::Int($int) };
}

macro_rules! rules {
    ($($from:tt => $to:tt $(, $($demands:ident)|+)?;)*) => {
        pub(super) const RULES: &[Rule] = &[$(
            Rule { from: pattern!($from), to: pattern!($to), changes: FloatDemands::empty()$($(.union(FloatDemands::$demands))+)? },
        )*];
    };
}

rules! {
    // Integer arithmetic.
    (IADD a 0) => a;
    (IADD (IADD a {b: Constant}) {c: Constant}) => (IADD a (IADD b c));
    (IADD a (INEG b)) => (ISUB a b);
    (IADD (ISUB a b) b) => a;
    (ISUB a 0) => a;
    (ISUB 0 a) => (INEG a);
    (ISUB a a) => 0;
    (ISUB (IADD a {b: Constant}) {c: Constant}) => (IADD a (ISUB b c));
    (ISUB (IADD a b) b) => a;
    (ISUB (IADD a b) a) => b;
    (INEG (INEG a)) => a;
    (IABS (IABS a)) => (IABS a);
    (IABS (INEG a)) => (IABS a);
    (IMUL a 0) => 0;
    (IMUL a 1) => a;
    (IMUL a ones) => (INEG a);
    (IMUL (IMUL a {b: Constant}) {c: Constant}) => (IMUL a (IMUL b c));
    (IMUL a {b: PowerOfTwo}) => (ISHL a (FIND_LSB b));
    (UDIV a {b: PowerOfTwo}) => (USHR a (FIND_LSB b));
    (UMOD a {b: PowerOfTwo}) => (IAND a (IADD b ones));
    (IDIV a 1) => a;
    (IREM a 1) => 0;
    (IMOD a 1) => 0;
    (IMIN a a) => a;
    (IMAX a a) => a;
    (UMIN a a) => a;
    (UMAX a a) => a;
    (UMIN a 0) => 0;
    (UMAX a 0) => a;
    (UMIN a ones) => a;

    // Bits and Booleans.
    (INOT (INOT a)) => a;
    (IAND a a) => a;
    (IAND a 0) => 0;
    (IAND a ones) => a;
    (IAND a (INOT a)) => 0;
    (IAND (IAND a {b: Constant}) {c: Constant}) => (IAND a (IAND b c));
    (IAND (INOT a) (INOT b)) => (INOT (IOR a b));
    (IOR a a) => a;
    (IOR a 0) => a;
    (IOR a ones) => ones;
    (IOR a (INOT a)) => ones;
    (IOR (IOR a {b: Constant}) {c: Constant}) => (IOR a (IOR b c));
    (IOR (INOT a) (INOT b)) => (INOT (IAND a b));
    (IXOR a a) => 0;
    (IXOR a 0) => a;
    (IXOR a ones) => (INOT a);
    (ISHL a 0) => a;
    (ISHR a 0) => a;
    (USHR a 0) => a;
    (ISHL 0 a) => 0;
    (USHR 0 a) => 0;

    // Comparisons.
    (IEQ a a) => ones;
    (IEQ {a: Boolean} ones) => a;
    (IEQ {a: Boolean} 0) => (INOT a);
    (IEQ (B2I a) 0) => (INOT a);
    (IEQ (BCSEL a {b: Constant} {c: Constant}) {d: Constant}) => (BCSEL a (IEQ b d) (IEQ c d));
    (INE a a) => 0;
    (INE {a: Boolean} 0) => a;
    (INE {a: Boolean} ones) => (INOT a);
    (INE (B2I a) 0) => a;
    (INE (BCSEL a {b: Constant} {c: Constant}) {d: Constant}) => (BCSEL a (INE b d) (INE c d));
    (ILT a a) => 0;
    (ULT a a) => 0;
    (ULT a 0) => 0;
    (IGE a a) => ones;
    (UGE a a) => ones;
    (UGE a 0) => ones;
    (INOT (IEQ a b)) => (INE a b);
    (INOT (INE a b)) => (IEQ a b);
    (INOT (ILT a b)) => (IGE a b);
    (INOT (IGE a b)) => (ILT a b);
    (INOT (ULT a b)) => (UGE a b);
    (INOT (UGE a b)) => (ULT a b);
    (INOT (FEQ a b)) => (FNEU a b);
    (INOT (FNEU a b)) => (FEQ a b);
    (INOT (FLTU a b)) => (FGE a b);
    (INOT (FGEU a b)) => (FLT a b);
    (FNEU (B2F a) [0.0]) => a;
    (FEQ (B2F a) [0.0]) => (INOT a);

    // Selects.
    (BCSEL ones a b) => a;
    (BCSEL 0 a b) => b;
    (BCSEL a b b) => b;
    (BCSEL a b {c: Undefined}) => b;
    (BCSEL a {b: Undefined} c) => c;
    (BCSEL (INOT a) b c) => (BCSEL a c b);
    (BCSEL a (BCSEL a b c) d) => (BCSEL a b d);
    (BCSEL a b (BCSEL a c d)) => (BCSEL a b d);
    (BCSEL a {b: Boolean} 0) => (IAND a b);
    (BCSEL a ones {b: Boolean}) => (IOR a b);
    (BCSEL a 0 {b: Boolean}) => (IAND (INOT a) b);
    (BCSEL a {b: Boolean} ones) => (IOR (INOT a) b);
    (BCSEL a b a) => (IAND a b);
    (BCSEL a a b) => (IOR a b);
    (BCSEL {a: GivesWord} [1.0] [0.0]) => (B2F a);

    // Float arithmetic.
    (FNEG (FNEG a)) => a, FLUSH;
    (FABS (FABS a)) => (FABS a);
    (FABS (FNEG a)) => (FABS a);
    (FADD a [-0.0]) => a, FLUSH;
    (FADD a [0.0]) => a, FLUSH | SIGNED_ZERO;
    (FADD a (FNEG b)) => (FSUB a b);
    (FSUB a [0.0]) => a, FLUSH;
    (FSUB [-0.0] a) => (FNEG a), FLUSH;
    (FSUB [0.0] a) => (FNEG a), FLUSH | SIGNED_ZERO;
    (FSUB a (FNEG b)) => (FADD a b);
    (FMUL a [1.0]) => a, FLUSH;
    (FMUL a [-1.0]) => (FNEG a), FLUSH;
    (FMUL a [0.0]) => [0.0], NAN | INF | SIGNED_ZERO;
    (FMUL (FNEG a) (FNEG b)) => (FMUL a b);
    (FDIV a {b: ExactReciprocal}) => (FMUL a (FRCP b));
    (FDIV [1.0] a) => (FRCP a);
    (FRCP (FSQRT a)) => (FRSQ a), ROUNDING;
    (FFMA a [1.0] b) => (FADD a b);
    (FFMA a [0.0] b) => b, FLUSH | NAN | INF | SIGNED_ZERO;
    (FFMA a b [0.0]) => (FMUL a b), SIGNED_ZERO;
    (FLRP a b [0.0]) => a, FLUSH | NAN | INF | SIGNED_ZERO;
    (FLRP a b [1.0]) => b, FLUSH | NAN | INF | SIGNED_ZERO;
    (FLRP [0.0] a b) => (FMUL a b), NAN | INF | SIGNED_ZERO;
    (FPOW a [1.0]) => a, FLUSH | ROUNDING;
    (FPOW a [2.0]) => (FMUL a a), ROUNDING;
    (FPOW [2.0] a) => (FEXP2 a), ROUNDING;
    (FMIN a a) => a, FLUSH;
    (FMAX a a) => a, FLUSH;
    (FMIN (FMAX a [0.0]) [1.0]) => (FSAT a);
    (FMAX (FMIN a [1.0]) [0.0]) => (FSAT a), NAN;
    (FSAT (FSAT a)) => (FSAT a);
    (FSAT (B2F a)) => (B2F a);
    (FFLOOR (FFLOOR a)) => (FFLOOR a);
    (FTRUNC (FTRUNC a)) => (FTRUNC a);

    // Conversions.
    (I2I {a: ResultSize}) => a;
    (U2U {a: ResultSize}) => a;
    (F2I (FTRUNC a)) => (F2I a);
    (F2U (FTRUNC a)) => (F2U a);
    (I2F (B2I a)) => (B2F a);
    (U2F (B2I a)) => (B2F a);
    (U2U (B2I {a: GivesWord})) => (B2I a);
    (UNPACK_64_2X32_SPLIT_X (PACK_64_2X32_SPLIT a b)) => a;
    (UNPACK_64_2X32_SPLIT_Y (PACK_64_2X32_SPLIT a b)) => b;
    (PACK_64_2X32_SPLIT (UNPACK_64_2X32_SPLIT_X a) (UNPACK_64_2X32_SPLIT_Y a)) => a;
}
