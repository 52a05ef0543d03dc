//! The cooperative instructions that take a function: per-element operations and reductions.
//!
//! The IR has no function operands. So an invocation loops over the elements that it holds, asks for the coordinates of
//! each, and calls the function itself.

use nir::{Access, AluFlags, AluOp, Shape, Value};
use spirv::{CooperativeMatrixReduce as Reduce, Op};

use super::call::{call_with, find_callee, push_arguments};
use super::context::{Context, invalid};
use super::cooperative::Cooperative;
use super::dispatch::Row;
use super::numeric::Class;
use crate::error::Result;
use crate::expand::single_op::single_op;
use crate::function::FunctionTranslator;
use crate::module::{ExtSet, Type};
use crate::words::Inst;

pub(super) const HANDLERS: &[Row] = handlers! {
    CooperativeMatrixPerElementOpNV => Validated(per_element),
    CooperativeMatrixReduceNV => Validated(reduce),
};

/// One of the elements that an invocation holds.
#[derive(Clone, Copy)]
pub(super) struct Element {
    index: Value,
    pub(super) row: Value,
    pub(super) column: Value,
}

impl Element {
    /// Its value in a matrix of the type that is being visited.
    pub(super) fn load(self, t: &mut FunctionTranslator<'_>, matrix: Value) -> Value {
        let place = t.b.deref_array(matrix, self.index);
        t.b.load(place, Access::empty())
    }

    pub(super) fn store(self, t: &mut FunctionTranslator<'_>, matrix: Value, value: Value) {
        let place = t.b.deref_array(matrix, self.index);
        t.b.store(place, value, Access::empty());
    }
}

/// Builds a loop whose counter runs from 0 up to `count`.
fn counted_loop<'a>(
    t: &mut FunctionTranslator<'a>,
    count: Value,
    body: impl FnOnce(&mut FunctionTranslator<'a>, Value) -> Result,
) -> Result {
    let (node, index) = t.push_counted_loop(count);
    body(t, index)?;
    t.b.pop_loop(node);
    Ok(())
}

/// Builds a loop that visits each element that the invocation holds of a matrix, apart from padding.
pub(super) fn for_each_element<'a>(
    t: &mut FunctionTranslator<'a>,
    matrix: Cooperative,
    visit: impl FnOnce(&mut FunctionTranslator<'a>, Element) -> Result,
) -> Result {
    let ty = t.b.shape(matrix.deref).pointee();
    let length = t.b.cmat_length(Shape::WORD, ty);
    counted_loop(t, length, |t, index| {
        let coordinates = t.b.cmat_coordinates(Shape::new(32, 2), index, ty);
        let [row, column] = [0, 1].map(|axis| t.b.channel(coordinates, axis));
        let exists = t.b.ult_imm(row, matrix.ty.rows().into());
        let node = t.b.push_if(exists);
        visit(t, Element { index, row, column })?;
        t.b.pop_if(node);
        Ok(())
    })
}

fn per_element(cx: &mut Context<'_, '_>) -> Result {
    let result = cx.cooperative_result()?;
    let (matrix, function) = (cx.cooperative()?.like(&result)?, cx.word()?);
    // Each argument comes with whether it is a matrix, of which the function gets one element.
    let mut arguments = vec![(matrix, true)];
    for &parameter in find_callee(cx.t, function)?.2.iter().skip(3) {
        if matches!(cx.t.module.types[cx.t.module.type_of(cx.peek())].kind, Type::CooperativeMatrix(_)) {
            arguments.push((cx.cooperative()?.like(&result)?, true));
        } else {
            let (id, start) = (cx.word()?, cx.t.leaves.len());
            push_arguments(cx.t, &[id], &[parameter])?;
            arguments.extend(cx.t.leaves.drain(start..).map(|leaf| (leaf, false)));
        }
    }
    cx.b().set_alu_flags(AluFlags::empty());
    for_each_element(cx.t, result, |t, element| {
        let mut passed = vec![element.row, element.column];
        passed.extend(
            arguments
                .iter()
                .map(|&(value, is_matrix)| if is_matrix { element.load(t, value) } else { value }),
        );
        let value = call_with(t, function, result.element().shape(), &passed)?;
        element.store(t, result.deref, value);
        Ok(())
    })?;
    cx.define(result.deref)
}

fn reduce(cx: &mut Context<'_, '_>) -> Result {
    let (result, matrix, [mask, function]) = (cx.cooperative_result()?, cx.cooperative()?, cx.words()?);
    matrix.require(matrix.element().matches(result.element()) && matrix.ty.scope() == result.ty.scope())?;
    let (rows, columns) = (matrix.ty.rows(), matrix.ty.columns());
    let block = match Reduce::from_bits(mask) {
        Some(Reduce::ROW) => [1, columns],
        Some(Reduce::COLUMN) => [rows, 1],
        Some(Reduce::_2X2) => [2, 2],
        Some(both) if both == Reduce::ROW | Reduce::COLUMN => [rows, columns],
        _ => return Err(invalid("the reduction is over neither rows, columns nor squares")),
    };
    match single_operation(cx, function, matrix)? {
        Some(op) => _ = cx.b().cmat_reduce(result.deref, matrix.deref, op, block[0], block[1]),
        None => reduce_by_calls(cx.t, result, matrix, block, function)?,
    }
    cx.define(result.deref)
}

/// If a combining function only applies one commutative op to its parameters, sets that op's flags and returns it.
fn single_operation(cx: &mut Context<'_, '_>, function: u32, matrix: Cooperative) -> Result<Option<AluOp>> {
    const MOST_INSTRUCTIONS: usize = 32;
    let (index, base) = (find_callee(cx.t, function)?.0, matrix.ty.base());
    let module = &cx.t.module;
    let mut rest = &module.words[module.functions.get(index).words.clone()];
    let all = std::iter::from_fn(|| Inst::take(rest).map(|(inst, after)| (rest = after, inst).1));
    let set_of =
        |inst: &Inst<'_>| module.ext_set(*inst.operands.get(2).filter(|_| inst.is(Op::ExtInst))?).ok();
    let is_debug = |inst: &Inst<'_>| {
        inst.is(Op::Line)
            || inst.is(Op::NoLine)
            || matches!(set_of(inst), Some(ExtSet::ShaderDebugInfo | ExtSet::Ignored))
    };
    let code: Vec<Inst<'_>> = all.take(MOST_INSTRUCTIONS).filter(|inst| !is_debug(inst)).collect();
    let [_, first, second, label, ref operation @ .., end] = code[..] else { return Ok(None) };
    let (&[_, x], &[_, y], &[returned]) = (first.operands, second.operands, end.operands) else {
        return Ok(None);
    };
    if !rest.is_empty() || !label.is(Op::Label) || !end.is(Op::ReturnValue) || x == y {
        return Ok(None);
    }
    let (op, flags) = match operation {
        // The order is open, so a function that keeps one parameter may give any element.
        [] if returned == x || returned == y => (
            if base.is_integer() { AluOp::UMAX } else { AluOp::FMAX },
            AluFlags::PRESERVE_NAN | AluFlags::PRESERVE_INF,
        ),
        [only]
            if only.operands.get(1) == Some(&returned)
                && [[x, y], [y, x]].iter().any(|it| only.operands.ends_with(it)) =>
        {
            let found = match *only.operands {
                [_, _, _, number, _, _] if set_of(only) == Some(ExtSet::Glsl450) => extremum(number),
                [_, _, _, _] => single_op(only.opcode).map(|found| (found.op, AluFlags::empty())),
                _ => None,
            };
            let Some(found) = found else { return Ok(None) };
            found
        }
        _ => return Ok(None),
    };
    use AluOp as A;
    let fits = match op {
        A::FADD | A::FMUL | A::FMIN | A::FMAX => Class::Float.admits(base),
        A::IADD | A::IMUL | A::IMIN | A::IMAX | A::UMIN | A::UMAX | A::IAND | A::IOR | A::IXOR => {
            base.is_integer()
        }
        _ => false,
    };
    let prefers_numbers = module.options.switches.nan_preserving_min_max && matches!(op, A::FMIN | A::FMAX);
    cx.t.use_float_flags_of(returned, cx.t.module.features.float_defaults.of(base));
    let flags =
        cx.b().alu_flags() | flags | if prefers_numbers { AluFlags::PRESERVE_NAN } else { AluFlags::empty() };
    cx.b().set_alu_flags(flags - AluFlags::NO_SIGNED_WRAP - AluFlags::NO_UNSIGNED_WRAP);
    Ok(fits.then_some(op))
}

/// The op of a minimum or a maximum in GLSL.std.450, and the flags that it implies.
fn extremum(number: u32) -> Option<(AluOp, AluFlags)> {
    let plain = AluFlags::empty();
    Some(match_number! { GlslStd450Op as u32, number;
        FMin => (AluOp::FMIN, plain),
        FMax => (AluOp::FMAX, plain),
        NMin => (AluOp::FMIN, AluFlags::PRESERVE_NAN),
        NMax => (AluOp::FMAX, AluFlags::PRESERVE_NAN),
        SMin => (AluOp::IMIN, plain),
        SMax => (AluOp::IMAX, plain),
        UMin => (AluOp::UMIN, plain),
        UMax => (AluOp::UMAX, plain),
        _ => return None,
    })
}

/// Reduces by any function. Each round fetches one element of every block, by a bitwise reduction of a copy in which all
/// others are 0, and combines it with the result so far.
fn reduce_by_calls(
    t: &mut FunctionTranslator<'_>,
    result: Cooperative,
    matrix: Cooperative,
    [rows, columns]: [u32; 2],
    function: u32,
) -> Result {
    let [masked, fetched] = [matrix, result].map(|like| t.temporary(t.b.shape(like.deref).pointee()));
    t.b.set_alu_flags(AluFlags::empty());
    let (rounds, zero) =
        (t.b.imm_u32(rows.saturating_mul(columns)), t.b.imm_splat(matrix.element().shape(), 0));
    counted_loop(t, rounds, |t, round| {
        for_each_element(t, matrix, |t, element| {
            let [rows, columns] = [rows, columns].map(|side| t.b.imm_u32(side));
            let (row, column) = (t.b.umod(element.row, rows), t.b.umod(element.column, columns));
            let before = t.b.imul(row, columns);
            let (position, value) = (t.b.iadd(before, column), element.load(t, matrix.deref));
            let is_due = t.b.ieq(position, round);
            let kept = t.b.bcsel(is_due, value, zero);
            element.store(t, masked, kept);
            Ok(())
        })?;
        t.b.cmat_reduce(fetched, masked, AluOp::IOR, rows, columns);
        let is_first = t.b.ieq_imm(round, 0);
        let node = t.b.push_if(is_first);
        t.b.copy_deref(result.deref, fetched, Access::empty(), Access::empty());
        t.b.push_else(node);
        for_each_element(t, result, |t, element| {
            let both = [result.deref, fetched].map(|matrix| element.load(t, matrix));
            let combined = call_with(t, function, result.element().shape(), &both)?;
            element.store(t, result.deref, combined);
            Ok(())
        })?;
        t.b.pop_if(node);
        Ok(())
    })
}
