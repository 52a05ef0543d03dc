//! A backward analysis that finds the type in which each value's uses read it.
//!
//! Phis, selects and copies may take any type of their size. Choosing the demanded one saves casts, and with them
//! capabilities: casting a 16-bit float, for example, needs 16-bit integers.

use nir::{AluClass, AluOp, BaseType, Body, InstrKind, IntrinsicOp, Mode, Shader, Type, TypeKind, Value};

use super::alu_table;

/// The type of the components of a scalar or a vector.
pub(super) fn base_type(shader: &Shader, ty: Type) -> Option<BaseType> {
    match shader.type_kind(ty) {
        TypeKind::Scalar(base) => Some(base),
        TypeKind::Vector(vector) => Some(vector.base()),
        _ => None,
    }
}

#[derive(Clone, Copy, Default)]
struct Demand {
    base: Option<BaseType>,
    /// Whether some use is not a store of floats to a buffer or an output.
    has_other_uses: bool,
}

/// The demands on the values of one function.
pub(super) struct Demands(Vec<Demand>);

impl Demands {
    /// Visits uses before definitions, so that an instruction which only moves bits can pass its own demand on.
    pub(super) fn new(shader: &Shader, body: &Body) -> Self {
        let mut this = Self(vec![Demand::default(); body.bound()]);
        for instr in body.instrs().rev() {
            let (kind, own) = (body.kind(instr), this.0[instr.index()].base);
            for (position, source) in body.sources(instr).enumerate() {
                let (base, is_stored_to_buffer) = match kind {
                    InstrKind::Alu(alu) => (operand_demand(alu.op(), position, body, source, own), false),
                    InstrKind::Phi(_) => (own, false),
                    InstrKind::Intrinsic(store)
                        if store.op() == IntrinsicOp::STORE_DEREF && position == 1 =>
                    {
                        let target = body.shape(store.src(0));
                        let is_buffer =
                            matches!(target.mode(), Some(Mode::Ssbo | Mode::Global | Mode::ShaderOut));
                        let base = base_type(shader, target.pointee());
                        (base, is_buffer && base.is_some_and(BaseType::is_float))
                    }
                    _ => (None, false),
                };
                let demand = &mut this.0[source.index()];
                demand.base = base.or(demand.base);
                demand.has_other_uses |= !is_stored_to_buffer;
            }
        }
        this
    }

    /// The type that some use demands.
    pub(super) fn base(&self, value: Value) -> Option<BaseType> {
        self.0[value.index()].base
    }

    /// Whether every use stores the value, as floats, to a buffer or an output.
    pub(super) fn is_only_stored(&self, value: Value) -> bool {
        self.base(value).is_some() && !self.0[value.index()].has_other_uses
    }
}

/// The demand of an ALU op on one source, given the demand `own` on its result.
fn operand_demand(
    op: AluOp,
    position: usize,
    body: &Body,
    source: Value,
    own: Option<BaseType>,
) -> Option<BaseType> {
    if alu_table::regroups_bits(op) {
        return None;
    }
    if alu_table::moves_bits(op) && op.source(position)?.class() == AluClass::Bits {
        return own;
    }
    Some(alu_table::source_base(op, position, body.shape(source).bit_size()))
}
