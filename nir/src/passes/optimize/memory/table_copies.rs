//! Reading a constant table itself, in the place of a local copy of it.
//!
//! glslang copies a constant array to a local before it indexes it at run time. Where the copy is made does not matter: a
//! load that comes before it gives an undefined value, for which the table's is as good as any.

use crate::code::DerefAccess;
use crate::passes::lower::types::update_deref_shapes;
use crate::{Body, DerefKind, Instr, IntrinsicOp, Mode, Shader, VariableId};

/// What may change a variable.
#[derive(Clone, Copy, PartialEq)]
enum Writes {
    None,
    /// Only copies of the whole of this one.
    CopiesOf(VariableId),
    Any,
}

/// Three walks over a shader that is one function.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    let Some(entry) = shader.entry_point.filter(|_| shader.is_single_function()) else { return false };
    let b = &mut shader.builder(entry);
    if !b.has_any(|instr| instr.is_intrinsic(IntrinsicOp::COPY_DEREF)) {
        return false;
    }
    let mut writes = vec![Writes::None; b.shader.variable_bound()];
    find_writes(b, &mut writes);
    b.shader.constants.addresses().for_each(|escaped| writes[escaped.index()] = Writes::Any);
    let table_of = |shader: &Shader, local: VariableId| {
        let Writes::CopiesOf(table) = writes[local.index()] else { return None };
        let is_constant =
            shader.variable(table).mode == Mode::Private && writes[table.index()] == Writes::None;
        (is_constant && shader.variable(local).mode == Mode::Function).then_some(table)
    };
    let whole = |body: &Body, instr: Instr| body.at(body.sources(instr).next()?).variable();
    let is_copy = |&instr: &Instr| b.at(instr).is_intrinsic(IntrinsicOp::COPY_DEREF);
    let copies =
        b.instrs().filter(is_copy).filter(|&it| whole(b, it).and_then(|it| table_of(b.shader, it)).is_some());
    let copies: Vec<Instr> = copies.collect();
    copies.iter().for_each(|&copy| b.remove(copy));
    b.for_each(|b, instr| {
        let table = b.at(instr).variable().and_then(|local| table_of(b.shader, local));
        table.inspect(|&table| b.body.set_variable(instr, table)).is_some()
    }) && update_deref_shapes(b)
}

fn find_writes(body: &Body, writes: &mut [Writes]) {
    let (roots, mut changed) = (super::paths::root_variables(body), Vec::new());
    for instr in body.instrs() {
        let this = body.at(instr);
        match (this.deref_kind(), this.deref_access()) {
            (Some(DerefKind::Array(..) | DerefKind::Struct(..)), _) => {}
            (_, Some(DerefAccess::Load { access, .. })) if !access.is_observable() => {}
            (_, Some(DerefAccess::Copy { target, source, access })) if !access.is_observable() => {
                match (body.at(target).variable(), body.at(source).variable().map(Writes::CopiesOf)) {
                    (Some(local), Some(copy)) if [Writes::None, copy].contains(&writes[local.index()]) => {
                        writes[local.index()] = copy;
                    }
                    _ => changed.push(target),
                }
            }
            _ => changed.extend(this.sources()),
        }
    }
    for variable in changed.into_iter().filter_map(|pointer| roots[pointer.index()]) {
        writes[variable.index()] = Writes::Any;
    }
}
