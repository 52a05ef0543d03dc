//! Mutations of a module's arithmetic, which keep every type. They give the optimiser's rules their edge cases.

use spirv::{Capability, Decoration, ExecutionMode, Op};
use spirv2nir::nir::Literal;

use super::Mutator;
use crate::module::{Class, Definition, Inst};

const EDGE_FLOATS: [f64; 12] =
    [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 0.1, 3.0, 1e-40, 1e30, f64::INFINITY, f64::NAN];

/// Ops whose operands and result have one type, each with the number of its operands.
#[rustfmt::skip]
const INTEGER_OPS: &[(Op, usize)] = &[
    (Op::SNegate, 1), (Op::Not, 1), (Op::BitReverse, 1), (Op::IAdd, 2), (Op::ISub, 2), (Op::IMul, 2), (Op::UDiv, 2),
    (Op::SDiv, 2), (Op::UMod, 2), (Op::SRem, 2), (Op::SMod, 2), (Op::BitwiseAnd, 2), (Op::BitwiseOr, 2),
    (Op::BitwiseXor, 2), (Op::ShiftLeftLogical, 2), (Op::ShiftRightLogical, 2), (Op::ShiftRightArithmetic, 2),
];
const FLOAT_OPS: &[(Op, usize)] = &[
    (Op::FNegate, 1),
    (Op::FAdd, 2),
    (Op::FSub, 2),
    (Op::FMul, 2),
    (Op::FDiv, 2),
    (Op::FRem, 2),
    (Op::FMod, 2),
];
#[rustfmt::skip]
const BOOLEAN_OPS: &[(Op, usize)] =
    &[(Op::LogicalNot, 1), (Op::LogicalAnd, 2), (Op::LogicalOr, 2), (Op::LogicalEqual, 2), (Op::Select, 3)];

/// The same for GLSL.std.450, by runs of numbers: `SAbs`, `SSign`, `UMin` and so on.
const INTEGER_FUNCTIONS: &[(u32, u32, usize)] =
    &[(5, 5, 1), (7, 7, 1), (38, 39, 2), (41, 42, 2), (44, 45, 3), (73, 75, 1)];
/// `Round` to `FAbs`, `Floor` to `Atanh`, `Atan2` and `Pow`, `Exp` to `InverseSqrt`, `FMin`, `FMax`, `FClamp`, `FMix`,
/// and `SmoothStep` and `Fma`.
const FLOAT_FUNCTIONS: &[(u32, u32, usize)] = &[
    (1, 4, 1),
    (8, 24, 1),
    (25, 26, 2),
    (27, 32, 1),
    (37, 37, 2),
    (40, 40, 2),
    (43, 43, 3),
    (46, 46, 3),
    (49, 50, 3),
];

impl Mutator {
    /// The declaration of a scalar type, or of a vector type's components.
    fn component_type(&self, ty: u32) -> Option<&Inst> {
        let declaration = |id| Some(&self.module.insts[self.ids.get(id)?.at]);
        let whole = declaration(&ty)?;
        if whole.op() == Op::TypeVector { declaration(whole.operands.get(1)?) } else { Some(whole) }
    }

    /// Passes an operand in a function through a new operation, whose other operands are in scope there.
    pub(super) fn insert_arithmetic(&mut self) -> Option<()> {
        let (at, position, Definition { id: operand, class: Class::Value(ty), .. }) = self.id_operand()?
        else {
            return None;
        };
        let (ops, functions) = match self.component_type(ty)?.op() {
            _ if at < self.module.code_start() => return None,
            Op::TypeInt => (INTEGER_OPS, INTEGER_FUNCTIONS),
            Op::TypeFloat => (FLOAT_OPS, FLOAT_FUNCTIONS),
            Op::TypeBool => (BOOLEAN_OPS, &[][..]),
            _ => return None,
        };
        let import = self.module.insts.iter().find(|inst| inst.op() == Op::ExtInstImport);
        let set =
            import.and_then(|import| import.operands.first().copied()).filter(|_| self.rng.u8(..3) == 0);
        let id = self.module.fresh_id();
        let (mut inst, count) = match set.zip(self.rng.choice(functions)) {
            Some((set, &(first, last, count))) => {
                (Inst::new(Op::ExtInst, [ty, id, set, self.rng.u32(first..=last)]), count)
            }
            None => self.rng.choice(ops).map(|&(op, count)| (Inst::new(op, [ty, id]), count))?,
        };
        let mut operands = vec![operand];
        for _ in 1..count {
            operands.push(self.id_for(at, |class| class == Class::Value(ty))?);
        }
        self.rng.shuffle(&mut operands);
        inst.operands.extend(operands);
        self.module.insts[at].operands[position] = id;
        self.module.insts.insert(at, inst);
        Some(())
    }

    pub(super) fn change_constant(&mut self) -> Option<()> {
        let constants = (0..self.module.insts.len()).filter(|&at| self.module.insts[at].op() == Op::Constant);
        let at = self.rng.choice(Vec::from_iter(constants))?;
        let ty = self.component_type(*self.module.insts[at].operands.first()?)?;
        let bits = match (ty.op(), &ty.operands[..]) {
            (Op::TypeFloat, &[_, width @ (16 | 32 | 64)]) => {
                Literal::float_bits(self.rng.choice(EDGE_FLOATS)?, width as u8)
            }
            _ => u64::from(self.word()) << 32 | u64::from(self.word()),
        };
        for (word, part) in self.module.insts[at].operands.iter_mut().skip(2).zip([bits, bits >> 32]) {
            *word = part as u32;
        }
        Some(())
    }

    /// Adds a float control to the entry point, or a decoration that binds or frees the arithmetic of one instruction.
    pub(super) fn change_float_rules(&mut self) -> Option<()> {
        const CONTROLS: [(Capability, ExecutionMode); 5] = [
            (Capability::DenormPreserve, ExecutionMode::DenormPreserve),
            (Capability::DenormFlushToZero, ExecutionMode::DenormFlushToZero),
            (Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve),
            (Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
            (Capability::RoundingModeRTZ, ExecutionMode::RoundingModeRTZ),
        ];
        if self.rng.bool() {
            let at = self.module.insts.iter().position(|inst| inst.op().is_type())?;
            let target =
                self.rng.choice(Vec::from_iter(self.ids.values().filter(|found| found.function != 0)))?.id;
            let decoration = self.rng.choice([Decoration::NoContraction, Decoration::RelaxedPrecision])?;
            self.module.insts.insert(at, Inst::new(Op::Decorate, [target, decoration as u32]));
            return Some(());
        }
        let at = self.module.insts.iter().rposition(|inst| inst.op() == Op::EntryPoint)?;
        let (function, width) =
            (*self.module.insts[at].operands.get(1)?, self.rng.choice([16, 32, 32, 32, 64])?);
        let (capability, mode) = self.rng.choice(CONTROLS)?;
        self.module.insts.insert(at + 1, Inst::new(Op::ExecutionMode, [function, mode as u32, width]));
        self.module.insts.insert(0, Inst::new(Op::Capability, [capability as u32]));
        Some(())
    }
}
