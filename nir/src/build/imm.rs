//! Integer arithmetic with a constant second operand.

use crate::{AluOp, Builder, Literal, Value};

/// A row is `method = OP, identity;`, where the identity is the constant with which the op changes nothing.
macro_rules! with_constant {
    ($($method:ident = $op:ident, $identity:expr;)*) => {
        /// Each of these takes the low bits of the constant, and builds nothing if that would change nothing.
        impl Builder<'_> {$(
            #[doc = concat!("[`AluOp::", stringify!($op), "`] with a constant.")]
            pub fn $method(&mut self, value: Value, constant: u64) -> Value {
                self.alu_imm(AluOp::$op, value, constant, $identity)
            }
        )*}
    };
}

with_constant! {
    iadd_imm = IADD, Some(0);
    imul_imm = IMUL, Some(1);
    iand_imm = IAND, Some(u64::MAX);
    ior_imm = IOR, Some(0);
    ishl_imm = ISHL, Some(0);
    ishr_imm = ISHR, Some(0);
    ushr_imm = USHR, Some(0);
    ieq_imm = IEQ, None;
    ine_imm = INE, None;
    ilt_imm = ILT, None;
    ult_imm = ULT, None;
    uge_imm = UGE, None;
}

impl Builder<'_> {
    fn alu_imm(&mut self, op: AluOp, value: Value, constant: u64, identity: Option<u64>) -> Value {
        let fixed_size = op.source(1).map(|source| source.bit_size()).filter(|&bits| bits != 0);
        let bit_size = fixed_size.unwrap_or(self.shape(value).bit_size());
        let low_bits = |bits| Literal::truncate(bits, bit_size);
        if identity.map(low_bits) == Some(low_bits(constant)) {
            return value;
        }
        let constant = self.imm(constant, bit_size);
        self.alu(op, &[value, constant])
    }
}
