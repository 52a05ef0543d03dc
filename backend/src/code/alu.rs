//! ALU instructions. One that SPIR-V cannot apply to the whole vector is written for each component in turn.

use nir::{Alu, AluFamily, AluFlags, AluOp, AluSrc, BaseType, Literal, Shape, Value};
use spirv::{Capability, Decoration, GlslStd450Op, Op, PackedVectorFormat};

use super::alu_table::{self, Selection};
use super::{Emitter, Typed};
use crate::declare::MAX_VECTOR;
use crate::module::Id;
use crate::{Error, Result};

/// The components of an ALU instruction that one SPIR-V instruction computes: all, or just one.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a> {
    pub(super) value: Value,
    pub(super) alu: Alu<'a>,
    only: Option<u8>,
}

impl Lanes<'_> {
    pub(super) fn shape(self) -> Shape {
        if self.only.is_some() { self.alu.shape().with_components(1) } else { self.alu.shape() }
    }

    /// An operand, and the number of its components that are read.
    pub(super) fn src(self, position: usize) -> (AluSrc, u8) {
        let src = self.alu.src(position);
        match self.only {
            Some(lane) => (AluSrc::component(src.value(), src.swizzle().get(lane)), 1),
            None => (src, self.alu.src_components(position)),
        }
    }

    pub(super) fn is_whole(self) -> bool {
        self.only.is_none()
    }
}

impl Emitter<'_, '_> {
    pub(super) fn alu(&mut self, value: Value, alu: Alu<'_>) -> Result<Typed> {
        let (op, components) = (alu.op(), alu.shape().components());
        if op.family() == AluFamily::Copy {
            return Ok(self.gather(value, alu));
        }
        // SPIR-V has one offset and one count for a whole vector of bit fields, and one packed dot product.
        let is_scalar = op.family() == AluFamily::PackedDot
            || op.family() == AluFamily::BitField && op.sources().len() > 1;
        if components == 1 || components <= MAX_VECTOR && !is_scalar {
            return self.lanes(Lanes { value, alu, only: None });
        }
        let lanes = (0..components).map(|lane| self.lanes(Lanes { value, alu, only: Some(lane) }));
        let parts = lanes.collect::<Result<Vec<Typed>>>()?;
        Ok(self.join(parts[0].base, &parts.iter().map(|part| part.id).collect::<Vec<Id>>()))
    }

    /// Writes a `mov` or a `vec`.
    fn gather(&mut self, value: Value, alu: Alu<'_>) -> Typed {
        let base = self.choose_base(value, alu.srcs().map(|src| src.value()));
        if alu.op() == AluOp::MOV {
            return Typed::new(self.fetch(alu.src(0), alu.shape().components(), base), alu.shape(), base);
        }
        let parts: Vec<Id> = alu.srcs().map(|src| self.swizzled(src, 1, base)).collect();
        self.join(base, &parts)
    }

    fn lanes(&mut self, lanes: Lanes<'_>) -> Result<Typed> {
        let op = lanes.alu.op();
        match alu_table::selection(op) {
            // GLSL's instructions for these stop at 32 bits.
            Some(_) if op.family() == AluFamily::Transcendental && lanes.shape().bit_size() == 64 => {
                Err(Error::unsupported(format_args!("{op} on 64 bits")))
            }
            Some(selection) => Ok(self.selected(lanes, selection)),
            None => self.conversion(lanes),
        }
    }

    /// Writes an operation that has a row in the table.
    fn selected(&mut self, lanes: Lanes<'_>, selection: Selection) -> Typed {
        let (alu, shape) = (lanes.alu, lanes.shape());
        let base = match alu.op() {
            AluOp::BCSEL => self.choose_base(lanes.value, alu.srcs().skip(1).map(|src| src.value())),
            op => alu_table::result_base(op, shape.bit_size()),
        };
        let mut operands = self.operands(lanes, base);
        let op = match selection {
            Selection::Core(op) => op,
            Selection::Logical(_, op) if self.body.shape(alu.src(0).value()).bit_size() == 1 => op,
            Selection::Logical(op, _) => op,
            Selection::MinMax(_, op) if alu.flags().contains(AluFlags::PRESERVE_NAN) => {
                self.extend(op, &mut operands)
            }
            Selection::MinMax(op, _) | Selection::Extended(op) => self.extend(op, &mut operands),
            Selection::Member(op, member) => return self.member_of_pair(lanes, op, member, operands),
        };
        let result = self.compute(op, base, shape.components(), &operands);
        self.decorate_alu(result.id, alu);
        if matches!(alu.op(), AluOp::F2E4M3FN_SAT | AluOp::F2E5M2_SAT) {
            self.decorate(result.id, Decoration::SaturatedToLargestFloat8NormalConversionEXT);
        }
        result
    }

    /// Turns the operands into those of an `OpExtInst` that calls `op`.
    fn extend(&mut self, op: GlslStd450Op, operands: &mut Vec<u32>) -> Op {
        *operands = self.glsl(op, operands);
        Op::ExtInst
    }

    /// The operands of the selected instruction, with any that the operation leaves implied.
    fn operands(&mut self, lanes: Lanes<'_>, result: BaseType) -> Vec<u32> {
        let (op, shape) = (lanes.alu.op(), lanes.shape());
        let mut operands = Vec::new();
        for position in 0..op.sources().len() {
            let (src, components) = lanes.src(position);
            let own = alu_table::source_base(op, position, self.body.shape(src.value()).bit_size());
            operands.push(self.swizzled(
                src,
                components,
                if op == AluOp::BCSEL && position > 0 { result } else { own },
            ));
        }
        let one = if result.is_float() { Literal::float_bits(1.0, shape.bit_size()) } else { 1 };
        let mut splat = |bits| self.decls.literal(result, &Literal::splat(shape, bits));
        match op {
            AluOp::FRCP => operands.insert(0, splat(one)),
            AluOp::FSAT => operands.extend([splat(0), splat(one)]),
            AluOp::B2I | AluOp::B2F => operands.extend([splat(one), splat(0)]),
            AluOp::FFMA_FUSED => self.require(Capability::FMAKHR),
            _ if op.family() == AluFamily::PackedDot => {
                self.require(Capability::DotProduct);
                self.require(Capability::DotProductInput4x8BitPacked);
                operands.push(PackedVectorFormat::PackedVectorFormat4x8Bit as u32);
            }
            _ => {}
        }
        operands
    }

    /// Writes an instruction that gives a struct of two, and takes one member.
    fn member_of_pair(&mut self, lanes: Lanes<'_>, op: Op, member: u32, mut operands: Vec<u32>) -> Typed {
        let (src, components) = lanes.src(0);
        let mut bases =
            [alu_table::source_base(lanes.alu.op(), 0, self.body.shape(src.value()).bit_size()); 2];
        if op == Op::ExtInst {
            self.extend(GlslStd450Op::FrexpStruct, &mut operands);
            bases[1] = BaseType::Int32;
        }
        let members = bases.map(|base| self.decls.vector_type(base, components));
        let ty = self.decls.module.ty(Op::TypeStruct, &members);
        let pair = self.op(op, ty, &operands);
        if op == Op::ExtInst {
            self.decorate_float(pair, lanes.alu.flags());
        }
        self.compute(Op::CompositeExtract, bases[member as usize], components, &[pair, member])
    }
}
