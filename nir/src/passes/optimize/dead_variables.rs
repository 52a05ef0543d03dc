//! Removing variables that nothing reads, with the stores to them.

use crate::code::record::{Class, deref_op};
use crate::passes::ssa::locals::privates_are_local;
use crate::passes::walk::for_each_function;
use crate::{Access, Body, Instr, IntrinsicOp, Mode, Shader, Stage, StageFlags, Value, VariableId, index};

/// Inputs and outputs always stay, as declaring them has effects. One walk.
pub(in crate::passes) fn run(shader: &mut Shader) -> bool {
    let mut uses = vec![Use::None; shader.variable_bound()];
    shader.constants.addresses().for_each(|variable| uses[variable.index()] = Use::Any);
    if shader.earlier_uses.is_some() {
        // A lowered access names no variable, but reflection still describes its binding by one.
        shader.used_bindings().for_each(|(variable, _)| uses[variable.index()] = Use::Any);
    }
    let writes: Vec<_> =
        shader.functions.iter().map(|function| find_uses(&function.body, &mut uses)).collect();
    let is_whole = privates_are_local(shader);
    let shared_overlaps = super::memory::shared_variables_overlap(shader);
    let is_unseen = |mode| match mode {
        Mode::Private => is_whole,
        Mode::Shared => is_whole && !shared_overlaps,
        _ => mode == Mode::Function,
    };
    // A kernel's arguments and OpenGL's resources are part of an interface that the application can query.
    let is_bound_by_use = is_whole
        && shader.stage() != Stage::Kernel
        && !shader.properties().flags.contains(StageFlags::OPENGL);
    let is_descriptor =
        |mode| is_bound_by_use && matches!(mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConstant);

    let mut progress = for_each_function(shader, |b| {
        let mut progress = false;
        for &(write, variable) in &writes[b.function().index()] {
            if uses[variable.index()] != Use::Any && is_unseen(b.shader.variable(variable).mode) {
                b.remove(write);
                progress = true;
            }
        }
        progress
    });
    for (slot, used) in shader.variables.iter_mut().zip(uses) {
        progress |= slot
            .take_if(|variable| {
                // Once descriptors are lowered, only its variable tells an input attachment's index.
                let is_bound =
                    is_descriptor(variable.mode) && variable.decorations.input_attachment().is_none();
                used == Use::None && (is_unseen(variable.mode) || is_bound)
            })
            .is_some();
    }
    progress
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    None,
    /// Derefs name it, and at most write through them.
    Named,
    Any,
}

/// Notes how each variable is used, and lists the plain writes.
fn find_uses(body: &Body, uses: &mut [Use]) -> Vec<(Instr, VariableId)> {
    let mut roots: Vec<Option<VariableId>> = vec![None; body.bound()];
    let (mut writes, mut readers) = (Vec::new(), Vec::new());
    for instr in body.instrs() {
        let record = body.record(instr);
        let first = record.words[0];
        match (record.class, record.op) {
            (Class::Deref, deref_op::VAR) => {
                roots[instr.index()] = Some(VariableId(first));
                uses[first as usize] = uses[first as usize].max(Use::Named);
            }
            (Class::Deref, deref_op::ARRAY | deref_op::STRUCT) => {
                roots[instr.index()] = roots[first as usize]
            }
            (Class::Intrinsic, _) if is_plain_write(body, instr) => {
                writes.extend(roots[first as usize].map(|variable| (instr, variable)));
                readers.push(Value(record.words[1]));
            }
            (Class::Deref | Class::Intrinsic | Class::Tex | Class::Phi | Class::Call, _) => {
                readers.extend(body.sources(instr))
            }
            _ => {}
        }
    }
    readers
        .iter()
        .filter_map(|value| roots[value.index()])
        .for_each(|variable| uses[variable.index()] = Use::Any);
    writes
}

fn is_plain_write(body: &Body, instr: Instr) -> bool {
    body.as_intrinsic(instr).is_some_and(|write| {
        let access = || {
            write.get(index::Access).unwrap_or_default() | write.get(index::SourceAccess).unwrap_or_default()
        };
        matches!(write.op(), IntrinsicOp::STORE_DEREF | IntrinsicOp::COPY_DEREF)
            && !access().contains(Access::VOLATILE)
    })
}
