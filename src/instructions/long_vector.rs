//! Long vectors: those of one component or of more than four.
//!
//! Each is an array of scalars, so loads, stores, phis, calls and extracts need nothing here. Most arithmetic runs
//! [per component](super::per_component). What mixes components has a handler below.

use nir::{Access, AluOp, ArrayType, BaseType, Builder, Shape, TypeKind, Value};
use spirv::{GlslStd450Op as Glsl, Op};

use super::context::{Context, expected};
use super::dispatch::{Action, Handler};
use super::numeric::Class;
use super::per_component;
use crate::error::Result;
use crate::expand::convert::{narrowing_op, widening_op};
use crate::expand::{geometry, integer};
use crate::function::FunctionTranslator;
use crate::module::{ExtSet, Kind, Type, TypeRef};
use crate::words::Inst;

/// The runs of opcodes that work on each component apart, with the number of operands before the first vector.
const PER_COMPONENT: [(Op, Op, usize); 9] = [
    (Op::ConvertFToU, Op::QuantizeToF16, 0),
    (Op::SNegate, Op::VectorTimesScalar, 0),
    (Op::IAddCarry, Op::SMulExtended, 0),
    (Op::IsNan, Op::FUnordGreaterThanEqual, 0),
    (Op::ShiftRightLogical, Op::BitCount, 0),
    (Op::DPdx, Op::FwidthCoarse, 0),
    (Op::GroupNonUniformIAdd, Op::GroupNonUniformLogicalXor, 2),
    (Op::FmaKHR, Op::FmaKHR, 0),
    (Op::ArithmeticFenceEXT, Op::ArithmeticFenceEXT, 0),
];

/// Translates an instruction that computes with a long vector, and returns whether it is one.
pub(super) fn translate<'a>(t: &mut FunctionTranslator<'a>, inst: Inst<'a>) -> Result<bool> {
    let &[result_type, _, ref operands @ ..] = inst.operands else { return Ok(false) };
    let run = PER_COMPONENT.iter().find(|run| (run.0 as u16..=run.1 as u16).contains(&inst.opcode));
    let (handler, ids): (Handler, _) = match_opcode! { inst.opcode;
        CompositeConstruct => (construct, operands.get(..).filter(|_| is_vector(t, t.module.type_of(result_type)))),
        VectorShuffle => (shuffle, operands.get(..2)),
        VectorExtractDynamic => (extract_dynamic, Some(operands)),
        VectorInsertDynamic => (insert_dynamic, Some(operands)),
        Bitcast => (bitcast, Some(operands)),
        Dot => (dot, Some(operands)),
        SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => (integer_dot, operands.get(..2)),
        Any => (|cx| fold(cx, AluOp::IOR), Some(operands)),
        All | GroupNonUniformAllEqual | SubgroupAllEqualKHR | GroupNonUniformPartitionEXT =>
            (|cx| fold(cx, AluOp::IAND), Some(operands)),
        ExtInst => (extended, operands.get(2..).filter(|_| is_arithmetic_set(t, operands[0]))),
        _ => (each_component, run.and_then(|run| operands.get(run.2..))),
    };
    let is_long = |&id: &u32| t.module.types.is_long_vector(t.module.type_of(id));
    let has_result = t.module.ids.get(result_type).kind == Kind::Type;
    if !ids.is_some_and(|ids| has_result && (is_long(&result_type) || ids.iter().any(is_long))) {
        return Ok(false);
    }
    let cx = &mut Context::new(t, inst);
    cx.result_ids()?;
    Action::Validated(handler).run(cx).map(|()| true)
}

fn is_vector(t: &FunctionTranslator<'_>, ty: TypeRef) -> bool {
    ty.as_numeric().is_some() || t.module.types.is_long_vector(ty)
}

fn is_arithmetic_set(t: &FunctionTranslator<'_>, set: u32) -> bool {
    matches!(t.module.ext_set(set), Ok(ExtSet::Glsl450 | ExtSet::AmdTrinaryMinMax))
}

/// The type of the components of a scalar or a vector of any length, and their number.
fn components_of(cx: &Context<'_, '_>, id: u32) -> Result<(BaseType, u32)> {
    let (ty, types) = (cx.t.module.type_of(id), &cx.t.module.types);
    let found = match types[ty].kind {
        Type::Numeric(base, count) => Some((base, count.into())),
        Type::Array { element, length } if types.is_long_vector(ty) => types.base(element).zip(Some(length)),
        _ => None,
    };
    found.ok_or_else(|| expected(id, "a scalar or a vector"))
}

/// Reads a scalar or a vector of any length. Returns the type of its components too.
fn vector(cx: &mut Context<'_, '_>) -> Result<(BaseType, Vec<Value>)> {
    Ok((components_of(cx, cx.peek())?.0, cx.scalars()?))
}

/// Reads `N` vectors with the same number and size of components, of which `admits` must take the type.
fn vectors<const N: usize>(
    cx: &mut Context<'_, '_>,
    admits: fn(BaseType) -> bool,
) -> Result<(BaseType, [Vec<Value>; N])> {
    let ((base, count), mut all) = (components_of(cx, cx.peek())?, std::array::from_fn(|_| Vec::new()));
    for slot in &mut all {
        let (id, (own, components)) = (cx.peek(), vector(cx)?);
        let fits = admits(own) && own.bit_size() == base.bit_size() && components.len() == count as usize;
        ensure!(fits, id => "is not a vector of the type that this instruction takes");
        *slot = components;
    }
    cx.set_alu_flags(base);
    Ok((base, all))
}

/// Runs the ordinary handler for each component of the first long operand from `first` on.
fn results_by_component(cx: &mut Context<'_, '_>, first: usize) -> Result<Vec<Value>> {
    let types = &cx.t.module.types;
    let operands = cx.unread().operands.iter().skip(first).map(|&id| cx.t.module.type_of(id));
    let count = operands.filter(|&ty| types.is_long_vector(ty)).find_map(|ty| types.length(ty));
    per_component::run(cx, first, count.ok_or_else(|| cx.wrong_result("the type of the operands"))?)
}

fn each_component(cx: &mut Context<'_, '_>) -> Result {
    let opcode = cx.unread().opcode;
    let run = PER_COMPONENT.iter().find(|run| (run.0 as u16..=run.1 as u16).contains(&opcode));
    let mut results = results_by_component(cx, run.map_or(2, |run| run.2))?;
    let ty = cx.result_ty()?;
    if matches!(cx.t.module.types[ty].kind, Type::Struct { .. }) {
        // The results alternate between the two members.
        results = results.iter().step_by(2).chain(results.iter().skip(1).step_by(2)).copied().collect();
    }
    let start = cx.t.leaves.len();
    cx.t.leaves.extend(results);
    let tree = cx.t.pop_leaves(start, ty)?;
    cx.t.define_tree(ty, cx.result, tree)
}

/// Joins the results for all components into one.
fn fold(cx: &mut Context<'_, '_>, op: AluOp) -> Result {
    cx.numeric_result()?;
    let results = results_by_component(cx, 0)?;
    let value = combine(cx.b(), op, &results);
    cx.define(value)
}

/// Combines at least one value, from the first to the last.
fn combine(b: &mut Builder<'_>, op: AluOp, values: &[Value]) -> Value {
    values[1..].iter().fold(values[0], |so_far, &next| b.alu(op, &[so_far, next]))
}

fn construct(cx: &mut Context<'_, '_>) -> Result {
    let mut components = Vec::new();
    while cx.has_more() {
        components.extend(vector(cx)?.1);
    }
    cx.define_scalars(&components)
}

fn shuffle(cx: &mut Context<'_, '_>) -> Result {
    let both = [vector(cx)?.1, vector(cx)?.1].concat();
    // Any value will do for an undefined component.
    let pick = |&at: &u32| both.get(if at == u32::MAX { 0 } else { at as usize }).copied();
    let picked: Option<Vec<Value>> = cx.remaining().iter().map(pick).collect();
    cx.define_scalars(&picked.ok_or_else(|| error!(Invalid, "the vectors have no such component"))?)
}

/// Reads an index, and stores the components in a new local array. Returns the array, and its element at the index.
/// An index out of range only makes the result undefined, so it is clamped.
fn indexed_copy(cx: &mut Context<'_, '_>, base: BaseType, components: &[Value]) -> Result<[Value; 2]> {
    let (index, count) = (cx.index()?, components.len() as u32);
    let ty = cx.b().shader_mut().add_type(TypeKind::Array(ArrayType::new(nir::Type::scalar(base), count)));
    let (array, b) = (cx.t.temporary(ty), cx.b());
    for (at, &component) in (0..).zip(components) {
        let element = b.deref_part(array, at);
        b.store(element, component, Access::empty());
    }
    let last = b.imm_u32(count - 1);
    let index = b.umin(index, last);
    Ok([array, b.deref_array(array, index)])
}

fn extract_dynamic(cx: &mut Context<'_, '_>) -> Result {
    let (base, components) = vector(cx)?;
    let [_, element] = indexed_copy(cx, base, &components)?;
    let value = cx.b().load(element, Access::empty());
    cx.define(value)
}

fn insert_dynamic(cx: &mut Context<'_, '_>) -> Result {
    let ((base, mut components), id) = (vector(cx)?, cx.word()?);
    let new = cx.t.value_shaped(id, Shape::scalar(base.bit_size()))?;
    let ([array, element], b) = (indexed_copy(cx, base, &components)?, cx.b());
    b.store(element, new, Access::empty());
    for (at, component) in (0..).zip(&mut components) {
        let element = b.deref_part(array, at);
        *component = b.load(element, Access::empty());
    }
    cx.define_scalars(&components)
}

fn bitcast(cx: &mut Context<'_, '_>) -> Result {
    let (id, (from, components), (to, _)) = (cx.peek(), vector(cx)?, components_of(cx, cx.result_type)?);
    let in_one = usize::from((to.bit_size() / from.bit_size()).max(1));
    let fits = from != BaseType::Bool && to != BaseType::Bool && components.len().is_multiple_of(in_one);
    ensure!(fits, id => "is not made of numbers with as many bits in all as the result");
    let (b, mut results) = (cx.b(), Vec::new());
    for run in components.chunks(in_one) {
        let joined = b.vec(run);
        let cast = b.bitcast(joined, to.bit_size());
        results.extend((0..b.shape(cast).components()).map(|component| b.channel(cast, component)));
    }
    cx.define_scalars(&results)
}

fn sum_of_products(b: &mut Builder<'_>, [multiply, add]: [AluOp; 2], x: &[Value], y: &[Value]) -> Value {
    let products: Vec<Value> = x.iter().zip(y).map(|(&x, &y)| b.alu(multiply, &[x, y])).collect();
    combine(b, add, &products)
}

fn float_dot(b: &mut Builder<'_>, x: &[Value], y: &[Value]) -> Value {
    sum_of_products(b, [AluOp::FMUL, AluOp::FADD], x, y)
}

fn dot(cx: &mut Context<'_, '_>) -> Result {
    let (base, mut both) = vectors::<2>(cx, |base| Class::Float.admits(base) || base == BaseType::BFloat16)?;
    let b = cx.b();
    if let Some(widen) = widening_op(base) {
        both.iter_mut().flatten().for_each(|component| *component = b.alu(widen, &[*component]));
    }
    let sum = float_dot(b, &both[0], &both[1]);
    let value = narrowing_op(base, false).map_or(sum, |narrow| b.alu(narrow, &[sum]));
    cx.define(value)
}

fn integer_dot(cx: &mut Context<'_, '_>) -> Result {
    let (signed, accumulate) = match_opcode! { cx.unread().opcode;
        SDot => ([true, true], None),
        UDot => ([false, false], None),
        SUDot => ([true, false], None),
        SDotAccSat => ([true, true], Some(AluOp::IADD_SAT)),
        UDotAccSat => ([false, false], Some(AluOp::UADD_SAT)),
        _ => ([true, false], Some(AluOp::IADD_SAT)),
    };
    let (ty, (_, mut both)) = (cx.result_of(Class::Integer)?, vectors::<2>(cx, BaseType::is_integer)?);
    for (vector, is_signed) in both.iter_mut().zip(signed) {
        vector.iter_mut().for_each(|it| *it = cx.resized(integer::resize_op(is_signed), *it, ty.bit_size()));
    }
    let mut sum = sum_of_products(cx.b(), [AluOp::IMUL, AluOp::IADD], &both[0], &both[1]);
    if let Some(add) = accumulate {
        let accumulator = cx.operand(ty.scalar())?;
        sum = cx.b().alu(add, &[sum, accumulator]);
    }
    cx.define(sum)
}

fn extended(cx: &mut Context<'_, '_>) -> Result {
    use Glsl::{Distance, FaceForward, Length, Normalize, Reflect, Refract};
    let [set, number] = cx.unread().first()?;
    match Glsl::from_u32(number).filter(|_| cx.t.module.ext_set(set).is_ok_and(|set| set == ExtSet::Glsl450))
    {
        Some(op @ (Length | Distance | Normalize | FaceForward | Reflect | Refract)) => {
            cx.words::<2>()?;
            let components = geometric(cx, op)?;
            cx.define_scalars(&components)
        }
        _ => each_component(cx),
    }
}

/// The components of one of GLSL's geometric functions.
fn geometric(cx: &mut Context<'_, '_>, op: Glsl) -> Result<Vec<Value>> {
    let is_float = |base| Class::Float.admits(base);
    Ok(match op {
        Glsl::Length | Glsl::Normalize => {
            let ((_, [x]), b) = (vectors(cx, is_float)?, cx.b());
            let squared = float_dot(b, &x, &x);
            if op == Glsl::Length {
                return Ok(vec![b.fsqrt(squared)]);
            }
            let scale = b.frsq(squared);
            x.into_iter().map(|component| b.fmul(component, scale)).collect()
        }
        Glsl::Distance => {
            let ((_, [x, y]), b) = (vectors(cx, is_float)?, cx.b());
            let difference: Vec<Value> = x.into_iter().zip(y).map(|(x, y)| b.fsub(x, y)).collect();
            let squared = float_dot(b, &difference, &difference);
            vec![b.fsqrt(squared)]
        }
        Glsl::FaceForward => {
            let ((_, [normal, incident, reference]), b) = (vectors(cx, is_float)?, cx.b());
            let cosine = float_dot(b, &reference, &incident);
            normal.into_iter().map(|normal| geometry::face_forward_by(b, cosine, normal)).collect()
        }
        _ => {
            let (base, [incident, normal]) = vectors(cx, is_float)?;
            let eta = (op == Glsl::Refract).then(|| cx.operand_of(Class::Float)).transpose()?;
            let eta = eta.map(|eta| cx.resized(AluOp::F2F, eta.value, base.bit_size()));
            let b = cx.b();
            let cosine = float_dot(b, &normal, &incident);
            let component = |(incident, normal)| match eta {
                Some(eta) => geometry::refract_by(b, cosine, incident, normal, eta),
                None => geometry::reflect_by(b, cosine, incident, normal),
            };
            incident.into_iter().zip(normal).map(component).collect()
        }
    })
}
