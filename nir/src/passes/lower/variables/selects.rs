//! Keeping small indexed locals in SSA values, like `nir_lower_indirect_derefs` but without branches.
//!
//! An access with a run-time index becomes one access for each element, and the variable can then be promoted:
//!
//! ```text
//! x = a[i]    =>    x = i == 2 ? a[2] : i == 1 ? a[1] : a[0]
//! a[i] = x    =>    a[0] = i == 0 ? x : a[0];  a[1] = i == 1 ? x : a[1];  a[2] = ...
//! ```

use super::locals::Locals;
use crate::passes::lower::all_or_nothing;
use crate::passes::lower::copies::expand_copies;
use crate::passes::lower::types::Containing;
use crate::passes::ssa::{dead_code, locals as promotion};
use crate::passes::target::variables::opaque_types;
use crate::passes::walk::check_limit;
use crate::passes::{Error, Options};
use crate::{
    Access, Builder, DerefKind, Instr, IntrinsicOp, Layouts, Mode, Shader, TypeKind, Value, VariableId,
};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let Some((entry_point, modes)) = super::traceable_locals(shader, options) else { return Ok(false) };
    all_or_nothing(shader, |shader| {
        let (layouts, mut b) = (Layouts::new(shader), shader.builder(entry_point));
        let locals = Locals::new(&b, &layouts, &modes);
        let chosen = choose(&b, &layouts, &locals, options.target.variables.select_bytes);
        if !chosen.contains(&true) {
            return Ok(false);
        }
        let part =
            |locals: &Locals, pointer| locals.part(pointer).filter(|part| chosen[part.variable.index()]);
        expand_copies(&mut b, |pointer, _| part(&locals, pointer).is_some())?;
        let locals = Locals::new(&b, &layouts, &modes);
        b.try_for_each(|b, instr| {
            lower(b, instr, |pointer| part(&locals, pointer).is_some_and(|it| it.offset.is_none()))
        })?;
        drop(b);
        // The derefs with run-time indices are unused now, but would still keep their variables in memory.
        dead_code::run(shader);
        promotion::run_with_dead_code(shader)?;
        Ok(true)
    })
}

/// By variable: whether it is indexed and small. One that holds logical pointers, which have no bytes, may have any size.
fn choose(b: &Builder<'_>, layouts: &Layouts, locals: &Locals, most_bytes: u32) -> Vec<bool> {
    let (shader, opaque) = (b.shader(), opaque_types(b.shader()));
    let is_address = |mode| matches!(mode, Mode::Global | Mode::Constant | Mode::Generic);
    let holding = |wanted| {
        Containing::new(
            shader,
            |kind| matches!(kind, TypeKind::Pointer(mode, _) if is_address(mode) == wanted),
        )
    };
    let (logical, addresses) = (holding(false), holding(true));
    let fits = |variable: VariableId| {
        let ty = shader.variable(variable).ty();
        // An address has no size until `explicit-io` has made it an integer.
        !opaque.has(ty) && (logical.has(ty) || !addresses.has(ty) && layouts.size(ty) <= most_bytes.into())
    };
    let mut chosen = vec![false; shader.variable_bound()];
    for part in b.instrs().filter_map(|instr| locals.part(b.result(instr)?)) {
        chosen[part.variable.index()] |= part.offset.is_none() && fits(part.variable);
    }
    chosen
}

fn lower(b: &mut Builder<'_>, instr: Instr, is_indexed: impl Fn(Value) -> bool) -> Result<bool, Error> {
    let access = b
        .as_intrinsic(instr)
        .filter(|it| matches!(it.op(), IntrinsicOp::LOAD_DEREF | IntrinsicOp::STORE_DEREF));
    let Some(access) = access.filter(|access| is_indexed(access.src(0))) else { return Ok(false) };
    let (pointer, data, shape) = (access.src(0), access.srcs().nth(1), access.shape());
    let mut loaded = None;
    for Case { pointer, condition } in cases(b, pointer)? {
        let old = b.load(pointer, Access::empty());
        let mut choose =
            |then, otherwise| condition.map_or(then, |condition| b.select(condition, then, otherwise));
        match data {
            Some(data) => {
                let new = choose(data, old);
                b.store(pointer, new, Access::empty());
            }
            None => loaded = Some(loaded.map_or(old, |others| choose(old, others))),
        }
    }
    let result = data.is_none().then(|| loaded.unwrap_or_else(|| b.undef(shape)));
    b.replace_instr(instr, result);
    Ok(true)
}

/// One of the places that a deref may point to.
#[derive(Clone, Copy)]
struct Case {
    /// A deref with constant indices.
    pointer: Value,
    /// Whether the run-time indices so far choose it.
    condition: Option<Value>,
}

fn cases(b: &mut Builder<'_>, pointer: Value) -> Result<Vec<Case>, Error> {
    let mut chain: Vec<Value> =
        std::iter::successors(Some(pointer), |&part| b.as_deref(part)?.parent()).collect();
    let mut cases = Vec::from_iter(chain.pop().map(|root| Case { pointer: root, condition: None }));
    for step in chain.into_iter().rev() {
        let mut next = Vec::new();
        for case in cases {
            let length = b.shader().type_kind(b.shape(case.pointer).pointee()).length().unwrap_or(0);
            let (positions, index) = match b.as_deref(step).map(|deref| deref.kind()) {
                Some(DerefKind::Struct(_, member)) => (member..member + 1, None),
                Some(DerefKind::Array(_, index)) => match b.const_bits(index) {
                    Some(at) if at < length.into() => (at as u32..at as u32 + 1, None),
                    Some(_) => continue,
                    None => (0..length, Some(b.i2i(index, 32))),
                },
                _ => continue,
            };
            for position in positions {
                check_limit(b)?;
                let is_chosen = index.map(|index| b.ieq_imm(index, position.into()));
                let condition =
                    case.condition.into_iter().chain(is_chosen).reduce(|outer, own| b.iand(outer, own));
                next.push(Case { pointer: b.deref_part(case.pointer, position), condition });
            }
        }
        cases = next;
    }
    Ok(cases)
}
