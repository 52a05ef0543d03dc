//! Removing variables that nothing reads, like `nir_remove_dead_variables`.
//!
//! It takes two runs. The first removes the stores to such a variable. Once dead-code elimination has taken its derefs,
//! the next removes the variable itself.

use crate::code::{Class, DerefAccess, InstrRef};
use crate::passes::walk::for_each_function;
use crate::{Access, Body, DerefKind, Instr, Mode, Shader, Stage, StageFlags, VariableId};

/// What a run has removed.
#[derive(Clone, Copy)]
pub(in crate::passes) struct Removed {
    pub(super) stores: bool,
    variables: bool,
}

impl Removed {
    pub(in crate::passes) fn anything(self) -> bool {
        self.stores || self.variables
    }
}

/// Inputs and outputs always stay, as declaring them has effects. One walk.
pub(in crate::passes) fn run(shader: &mut Shader) -> Removed {
    let mut uses = vec![Use::None; shader.variable_bound()];
    for variable in shader.constants.addresses() {
        uses[variable.index()] = Use::Any;
    }
    let is_lowered = shader.earlier_uses.is_some();
    if is_lowered {
        // A lowered access names no variable, but reflection still describes its binding by one.
        for (variable, _) in shader.used_bindings() {
            uses[variable.index()] = Use::Any;
        }
    }
    let is_whole = shader.is_single_function();
    let shared_overlaps = super::memory::shared_variables_overlap(shader);
    // Whether only the reads that were found can see what a variable of this mode holds.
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

    // Without a variable whose stores could go, it only matters which are named.
    let has_unseen = shader.variables().any(|(_, variable)| is_unseen(variable.mode));
    let find = if has_unseen { find_uses } else { find_names };
    let writes: Vec<_> = shader.functions.iter().map(|function| find(&function.body, &mut uses)).collect();
    let stores = has_unseen
        && for_each_function(shader, |b| {
            let mut progress = false;
            for &(write, variable) in &writes[b.function().index()] {
                if uses[variable.index()] != Use::Any && is_unseen(b.shader.variable(variable).mode) {
                    b.remove(write);
                    progress = true;
                }
            }
            progress
        });
    let mut variables = false;
    for (slot, used) in shader.variables.iter_mut().zip(uses) {
        variables |= slot
            .take_if(|variable| {
                // After lowering, only its variable tells an input attachment's index, or the place of a loose uniform.
                let is_bound = is_descriptor(variable.mode)
                    && variable.decorations.input_attachment().is_none()
                    && !(is_lowered
                        && variable.mode == Mode::Uniform
                        && (variable.decorations.binding().is_none()
                            || variable.decorations.offset().is_some()));
                used == Use::None && (is_unseen(variable.mode) || is_bound)
            })
            .is_some();
    }
    Removed { stores, variables }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    None,
    /// Derefs name it, and at most write through them.
    Named,
    Any,
}

/// Counts each variable that a deref names as read, and so lists no stores.
fn find_names(body: &Body, uses: &mut [Use]) -> Vec<(Instr, VariableId)> {
    for variable in body.unordered().filter_map(InstrRef::variable) {
        uses[variable.index()] = Use::Any;
    }
    Vec::new()
}

/// Notes how each variable is used, and lists the stores and copies that are not volatile, with their targets.
fn find_uses(body: &Body, uses: &mut [Use]) -> Vec<(Instr, VariableId)> {
    let mut roots: Vec<Option<VariableId>> = vec![None; body.bound()];
    let (mut writes, mut read) = (Vec::new(), Vec::with_capacity(body.live_count() / 2));
    for (instr, this) in body.ordered() {
        if matches!(this.class(), Class::Alu | Class::Const) {
            continue;
        }
        match (this.deref_kind(), this.deref_access()) {
            (Some(DerefKind::Var(variable)), _) => {
                roots[instr.index()] = Some(variable);
                uses[variable.index()] = uses[variable.index()].max(Use::Named);
            }
            (Some(DerefKind::Array(parent, _) | DerefKind::Struct(parent, _)), _) => {
                roots[instr.index()] = roots[parent.index()]
            }
            (
                _,
                Some(
                    DerefAccess::Store { pointer: target, value: source, access }
                    | DerefAccess::Copy { target, source, access },
                ),
            ) if !access.contains(Access::VOLATILE) => {
                if let Some(variable) = roots[target.index()] {
                    writes.push((instr, variable));
                }
                read.push(source);
            }

            _ => this.for_each_source(|source| read.push(source)),
        }
    }
    // This waits for the end, because a phi can read a later deref.
    for variable in read.iter().filter_map(|value| roots[value.index()]) {
        uses[variable.index()] = Use::Any;
    }
    writes
}
