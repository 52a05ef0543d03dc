//! The rules of types, variables, initializers, the entry point and the call graph.

use std::collections::HashSet;

use super::Check;
use crate::print::Printer;
use crate::{
    BaseType, Constant, ConstantKind, FunctionId, Linkage, Mode, Shader, Shape, Type, TypeKind, Variable,
};

pub(super) fn check(shader: &Shader, mut parts_left: usize) -> Check {
    for ty in shader.declared_types() {
        let place = |error: super::ValidationError| {
            error.in_declaration(format_args!("type {}", shader.quote_type(ty)))
        };
        check_type(shader, ty).map_err(place)?;
    }
    let mut checked = HashSet::new();
    for (id, variable) in shader.variables() {
        check_variable(shader, variable, &mut checked, &mut parts_left).map_err(|error| {
            error.in_declaration(format_args!("variable {}", Printer::new(shader).variable_label(id)))
        })?;
    }
    check_entry_point(shader).map_err(|error| error.in_declaration(format_args!("the entry point")))
}

#[inline]
pub(super) fn type_exists(shader: &Shader, ty: Type) -> bool {
    ty == Type::VOID || !matches!(shader.type_kind(ty), TypeKind::Void)
}

fn check_type(shader: &Shader, ty: Type) -> Check {
    ensure!(ty.index() < Shape::MAX_TYPES, "there are too many types");
    let is_part = |part: Type| part < ty && shader.type_kind(part) != TypeKind::Void;
    let is_length = |length| (2..=Shape::MAX_COMPONENTS).contains(&length);
    match shader.type_kind(ty) {
        TypeKind::Vector(vector) => {
            ensure!(is_length(vector.components), "a vector has 2 to 16 components");
        }
        TypeKind::Matrix(matrix) => {
            ensure!(
                is_length(matrix.rows) && is_length(matrix.columns),
                "a matrix has 2 to 16 rows and columns"
            );
            ensure!(matrix.base.is_float(), "a matrix holds floats");
        }
        TypeKind::Array(array) => {
            ensure!(is_part(array.element), "the element is not an earlier type");
        }
        TypeKind::Struct(_) => {
            ensure!(shader.members(ty).all(|member| is_part(member.ty)), "a member is not an earlier type");
        }
        TypeKind::Pointer(_, pointee) => {
            ensure!(pointee == Type::VOID || is_part(pointee), "the pointee is not an earlier type");
        }
        TypeKind::Tensor(tensor) => {
            ensure!(tensor.rank <= Shape::MAX_COMPONENTS, "a tensor has at most 16 dimensions");
        }
        TypeKind::CooperativeMatrix(matrix) => {
            ensure!(matrix.base != BaseType::Bool, "a cooperative matrix holds integers or floats");
        }
        _ => {}
    }
    Ok(())
}

/// `checked` holds the pairs that are known to fit, so that shared parts are visited once.
fn check_variable(
    shader: &Shader,
    variable: &Variable,
    checked: &mut HashSet<(Constant, Type)>,
    parts_left: &mut usize,
) -> Check {
    ensure!(type_exists(shader, variable.ty), "its type does not exist");
    ensure!(variable.mode != Mode::Generic, "no variable lives in generic memory");
    let Some(initializer) = variable.initializer else { return Ok(()) };
    ensure!(variable.mode != Mode::Function, "a local cannot have an initializer");
    let mut pending = vec![(initializer, variable.ty)];
    while let Some((constant, ty)) = pending.pop() {
        *parts_left =
            parts_left.checked_sub(1).ok_or_else(|| invalid!("the initializers have too many parts"))?;
        if checked.insert((constant, ty)) {
            let fits = constant_fits(shader, constant, ty, &mut pending);
            ensure!(fits, "its initializer has a part that is no {}", shader.quote_type(ty));
        }
    }
    Ok(())
}

/// Whether a constant fits a type, provided that the pairs which it adds to `parts` do.
fn constant_fits(shader: &Shader, constant: Constant, ty: Type, parts: &mut Vec<(Constant, Type)>) -> bool {
    let kind = shader.type_kind(ty);
    match shader.constant_kind(constant) {
        ConstantKind::Null => true,
        ConstantKind::Literal(literal) => kind.shape() == Some(literal.shape()),
        ConstantKind::Address(variable, offset) => {
            let is_address =
                matches!(kind, TypeKind::Pointer(..) | TypeKind::Scalar(BaseType::Uint32 | BaseType::Uint64));
            is_address
                && (offset == 0 || !matches!(kind, TypeKind::Pointer(..)))
                && shader.get_variable(variable).is_some()
        }
        _ if kind.shape().is_some() => false,
        ConstantKind::Splat(part) => {
            let Some(element) = kind.element() else { return false };
            parts.push((part, element));
            true
        }
        ConstantKind::Aggregate(count) => {
            if kind.length() != Some(count) {
                return false;
            }
            for index in 0..count {
                let Some(pair) = shader.constant_part(constant, index).zip(shader.part_type(ty, index))
                else {
                    return false;
                };
                parts.push(pair);
            }
            true
        }
    }
}

fn check_entry_point(shader: &Shader) -> Check {
    let Some(entry) = shader.entry_point() else { return Ok(()) };
    let function =
        shader.functions.get(entry.index()).ok_or_else(|| invalid!("the function does not exist"))?;
    ensure!(function.params.is_empty(), "it has parameters");
    ensure!(function.linkage != Linkage::Import, "it is imported");
    Ok(())
}

/// Sorts the call graph topologically. What is left over lies on a cycle, or is called from one. `calls` is sorted by caller.
pub(super) fn check_no_recursion(shader: &Shader, calls: &[(u32, FunctionId)]) -> Check {
    let mut callers = vec![0u32; shader.functions.len()];
    for (_, callee) in calls {
        callers[callee.index()] += 1;
    }
    let mut free: Vec<FunctionId> = shader.function_ids().filter(|id| callers[id.index()] == 0).collect();
    while let Some(function) = free.pop() {
        let first = calls.partition_point(|&(caller, _)| caller < function.0);
        for &(_, callee) in calls[first..].iter().take_while(|&&(caller, _)| caller == function.0) {
            callers[callee.index()] -= 1;
            if callers[callee.index()] == 0 {
                free.push(callee);
            }
        }
    }
    let Some(function) = shader.function_ids().find(|id| callers[id.index()] != 0) else { return Ok(()) };
    let printer = Printer::new(shader);
    Err(invalid!("it is reached by recursion")
        .in_declaration(format_args!("function {}", printer.function_label(function))))
}
