//! Operations on a whole workgroup, which go through shared memory, and Intel's subgroup shuffles and block
//! accesses.

use nir::{Access, AluOp, BaseType, Builder, BuiltIn, Literal, MemorySemantics, Mode, Scope, Shape, Value};
use spirv::{GroupOperation, Op};

use super::{count_up, new_variable, only_if};
use crate::error::Result;
use crate::expand::fold_components;
use crate::function::FunctionTranslator;
use crate::instructions::context::{Context, expected, invalid, unsupported};
use crate::instructions::numeric::{Class, Numeric, NumericOperand};
use crate::instructions::subgroup::group_operation;

const PLAIN: Access = Access::empty();

/// An invocation's index in a group, and the size of the group.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub(super) index: Value,
    pub(super) size: Value,
}

impl Group {
    pub(super) fn of(cx: &mut Context<'_, '_>, scope: Scope) -> Result<Self> {
        let size_type = Shape::scalar(cx.t.module.features.size_bits());
        match scope {
            Scope::Subgroup => Ok(Self::read(cx, BuiltIn::SubgroupLocalInvocationId, BuiltIn::SubgroupSize)),
            Scope::Workgroup if cx.t.module.is_kernel() => {
                let sides = load_built_in(cx.t, BuiltIn::WorkgroupSize, size_type.with_components(3));
                let index = load_built_in(cx.t, BuiltIn::LocalInvocationIndex, size_type);
                Ok(Self { index, size: fold_components(cx.b(), AluOp::IMUL, sides) })
            }
            _ => Err(unsupported("a group operation in this scope")),
        }
    }

    /// The subgroup as Intel's instructions see it: at its full size, even if it is the workgroup's last.
    fn full_subgroup(cx: &mut Context<'_, '_>) -> Self {
        let size = if cx.t.module.is_kernel() { BuiltIn::SubgroupMaxSize } else { BuiltIn::SubgroupSize };
        Self::read(cx, BuiltIn::SubgroupLocalInvocationId, size)
    }

    fn read(cx: &mut Context<'_, '_>, index: BuiltIn, size: BuiltIn) -> Self {
        Self { index: load_built_in(cx.t, index, Shape::WORD), size: load_built_in(cx.t, size, Shape::WORD) }
    }
}

/// Loads a built-in input of unsigned integers, which the module need not declare.
fn load_built_in(t: &mut FunctionTranslator<'_>, built_in: BuiltIn, shape: Shape) -> Value {
    let ty =
        nir::Type::vector(BaseType::uint(shape.bit_size()).unwrap_or(BaseType::Uint32), shape.components());
    let variable = t.module.built_in_input(t.b.shader_mut(), built_in, ty);
    let deref = t.b.deref_var(variable);
    t.b.load(deref, PLAIN)
}

pub(super) fn group_barrier(b: &mut Builder<'_>, scope: Scope, memory: MemorySemantics) {
    b.barrier(scope, scope, MemorySemantics::ACQUIRE | MemorySemantics::RELEASE | memory);
}

fn wait_for_workgroup(b: &mut Builder<'_>) {
    group_barrier(b, Scope::Workgroup, MemorySemantics::SHARED);
}

/// A kernel's group operation with workgroup scope, whose result and scope are already read. `combining` is its op,
/// if it is a reduction or a scan.
pub(in crate::instructions) fn in_workgroup(
    cx: &mut Context<'_, '_>,
    combining: Option<(Class, AluOp)>,
) -> Result {
    let (operation, class, op) = match (cx.unread().op()?, combining) {
        (Op::GroupBroadcast, _) => return broadcast(cx),
        (Op::GroupAll, _) => (GroupOperation::Reduce, Class::Bool, AluOp::IAND),
        (Op::GroupAny, _) => (GroupOperation::Reduce, Class::Bool, AluOp::IOR),
        (_, Some((class, op))) => (group_operation(cx)?, class, op),
        _ => return Err(unsupported("this group operation in the scope of a workgroup")),
    };
    let operand = cx.operand_of(class)?;
    let total = shared_variable(cx.b(), operand.ty);
    cx.set_alu_flags(operand.ty.base);
    let value = match operation {
        GroupOperation::Reduce => {
            let subgroups = Group::read(cx, BuiltIn::SubgroupId, BuiltIn::NumSubgroups);
            let b = cx.b();
            let part = NumericOperand { value: b.reduce(operand.ty.shape(), operand.value, op), ..operand };
            let (is_elected, nobody) = (b.elect(Shape::BOOL), b.imm_u32(u32::MAX));
            let index = b.bcsel(is_elected, subgroups.index, nobody);
            take_turns(b, Group { index, ..subgroups }, total, op, part);
            b.load(total, PLAIN)
        }
        GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan => {
            let invocations = Group::of(cx, Scope::Workgroup)?;
            let before = take_turns(cx.b(), invocations, total, op, operand);
            if operation == GroupOperation::ExclusiveScan {
                before
            } else {
                cx.b().alu(op, &[before, operand.value])
            }
        }
        _ => return Err(invalid("a workgroup can only reduce and scan")),
    };
    cx.define(value)
}

/// A new shared variable. The barrier makes sure that, in a loop, every invocation has finished reading its
/// previous value.
fn shared_variable(b: &mut Builder<'_>, ty: Numeric) -> Value {
    wait_for_workgroup(b);
    new_variable(b, Mode::Shared, nir::Type::vector(ty.base, ty.components))
}

/// The members of a group combine their `part` into `total`, one after another. Returns the value that each found
/// there. Unlike a tree reduction, this needs no array of the group's size, which may be unknown until the launch.
fn take_turns(b: &mut Builder<'_>, group: Group, total: Value, op: AluOp, part: NumericOperand) -> Value {
    let found = new_variable(b, Mode::Function, b.shape(total).pointee());
    let bit_size = b.shape(group.size).bit_size();
    let range = [b.imm(0, bit_size), group.size, b.imm(1, bit_size)];
    count_up(b, range, |b, turn| {
        let is_own = b.ieq(turn, group.index);
        only_if(b, is_own, |b| {
            let nothing = b.imm_splat(part.ty.shape(), identity(op, part.ty.bit_size()));
            let (is_first, so_far) = (b.ieq_imm(turn, 0), b.load(total, PLAIN));
            let before = b.bcsel(is_first, nothing, so_far);
            let after = b.alu(op, &[before, part.value]);
            b.store(found, before, PLAIN);
            b.store(total, after, PLAIN);
        });
        wait_for_workgroup(b);
    });
    b.load(found, PLAIN)
}

/// The bits of the value that leaves the other operand of `op` unchanged.
fn identity(op: AluOp, bit_size: u8) -> u64 {
    let sign_bit = 1 << (bit_size - 1);
    match op {
        AluOp::IMUL => 1,
        AluOp::IAND | AluOp::UMIN => u64::MAX,
        AluOp::IMIN => sign_bit - 1,
        AluOp::IMAX => sign_bit,
        AluOp::FMUL => Literal::float_bits(1.0, bit_size),
        AluOp::FMIN => Literal::float_bits(f64::INFINITY, bit_size),
        AluOp::FMAX => Literal::float_bits(f64::NEG_INFINITY, bit_size),
        _ => 0,
    }
}

fn broadcast(cx: &mut Context<'_, '_>) -> Result {
    let (operand, chosen, bit_size) =
        (cx.numeric_operand()?, cx.operand_of(Class::Integer)?, cx.t.module.features.size_bits());
    if chosen.ty.components > 3 {
        return Err(expected(chosen.id, "a local id of up to three components"));
    }
    let own = load_built_in(cx.t, BuiltIn::LocalInvocationId, Shape::new(bit_size, 3));
    let b = cx.b();
    let (own, chosen) = (b.channels(own, 0..chosen.ty.components), b.u2u(chosen.value, bit_size));
    let (agrees, slot) = (b.ieq(own, chosen), shared_variable(b, operand.ty));
    let is_chosen = fold_components(b, AluOp::IAND, agrees);
    only_if(b, is_chosen, |b| _ = b.store(slot, operand.value, PLAIN));
    wait_for_workgroup(b);
    let value = b.load(slot, PLAIN);
    cx.define(value)
}

/// Intel's shuffle up or down. The subgroup's two values are laid end to end, and each invocation reads at a
/// distance from its own place.
pub(super) fn shuffle_pair(cx: &mut Context<'_, '_>, is_up: bool) -> Result {
    let ty = cx.result()?;
    let ([low, high], delta) = (cx.operands(ty)?, cx.index()?);
    let Group { index, size } = Group::full_subgroup(cx);
    let b = cx.b();
    let distance = if is_up { b.isub(size, delta) } else { delta };
    let position = b.iadd(index, distance);
    let (is_low, wrapped) = (b.ult(position, size), b.isub(position, size));
    let invocation = b.bcsel(is_low, position, wrapped);
    let [low, high] = [low, high].map(|value| b.shuffle(ty.shape(), value, invocation));
    let value = b.bcsel(is_low, low, high);
    cx.define(value)
}

/// The places of an invocation's components in a block, where those of the whole subgroup are interleaved.
fn block_places(cx: &mut Context<'_, '_>, first: Value, components: u8) -> Vec<Value> {
    let Group { index, size } = Group::full_subgroup(cx);
    let b = cx.b();
    let own = b.deref_ptr_as_array(first, index, 0);
    std::iter::successors(Some(own), |&place| Some(b.deref_ptr_as_array(place, size, 0)))
        .take(components.into())
        .collect()
}

pub(super) fn read_block(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result()?;
    let pointer = cx.pointer_to(ty.scalar())?;
    let places = block_places(cx, pointer.deref, ty.components);
    let components: Vec<Value> = places.into_iter().map(|place| cx.b().load(place, pointer.access)).collect();
    let value = cx.b().vec(&components);
    cx.define(value)
}

pub(super) fn write_block(cx: &mut Context<'_, '_>) -> Result {
    let ([_, data], _) = cx.unread().split()?;
    let ty = cx.numeric(cx.t.module.type_of(data), data)?;
    let (pointer, data) = (cx.pointer_to(ty.scalar())?, cx.operand(ty)?);
    for (at, place) in (0..).zip(block_places(cx, pointer.deref, ty.components)) {
        let component = cx.b().channel(data, at);
        cx.b().store(place, component, pointer.access);
    }
    Ok(())
}
