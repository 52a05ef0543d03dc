//! Tracing a descriptor back to the values that choose it.

use crate::analysis::Divergence;
use crate::passes::propagate::non_uniform::chooses_descriptor;
use crate::{Builder, DerefKind, Instr, IntrinsicOp, Mode, Type, Value};

/// A descriptor behind more derefs than this keeps its flag, so that the pass stays linear.
const LONGEST_CHAIN: usize = 64;

/// How an access chooses its descriptors.
#[derive(Default)]
pub(super) struct Choice {
    /// The indices and resources that the choice depends on.
    pub(super) keys: Vec<Value>,
    /// What leads from them to the access, each after its sources.
    steps: Vec<Value>,
}

impl Choice {
    /// Adds the keys and steps of a handle. Gives `None` for a deref that is itself chosen at run time. Once descriptors
    /// are lowered there is none.
    pub(super) fn add(&mut self, b: &Builder<'_>, handle: Value) -> Option<()> {
        if !b.shape(handle).is_pointer() {
            match b.as_intrinsic(handle).map(|resource| (resource.op(), resource)) {
                Some((IntrinsicOp::RESOURCE_INDEX, resource)) => self.add_key(b, resource.src(0)),
                Some((IntrinsicOp::DEREF_RESOURCE, resource)) => self.add(b, resource.src(0))?,
                _ => {
                    self.add_key(b, handle);
                    return Some(());
                }
            }
            self.add_step(handle);
            return Some(());
        }
        let parent = |&pointer: &Value| b.as_deref(pointer)?.parent();
        let chain: Vec<Value> = std::iter::successors(Some(handle), parent).take(LONGEST_CHAIN).collect();
        let (&root, rest) = chain.split_last()?;
        match b.as_deref(root).map(|deref| deref.kind()) {
            Some(DerefKind::Var(_)) => {}
            None if !b.shape(root).is_pointer() => self.add_key(b, root),
            _ => return None,
        }
        let mut is_in_buffer = false;
        for &step in rest.iter().rev() {
            match b.as_deref(step).map(|deref| (deref.kind(), deref.mode())) {
                Some((DerefKind::Array(_, index) | DerefKind::PtrAsArray(_, index, _), _))
                    if !is_in_buffer =>
                {
                    self.add_key(b, index);
                }
                Some((DerefKind::Struct(..), Mode::Ubo | Mode::Ssbo)) => is_in_buffer = true,
                Some((DerefKind::Cast(_), Mode::Ubo | Mode::Ssbo)) => is_in_buffer |= points_to_data(b, step),
                _ => {}
            }
            self.add_step(step);
        }
        Some(())
    }

    fn add_key(&mut self, b: &Builder<'_>, key: Value) {
        if b.as_const(key).is_none() && !b.is_undef(key) && !self.keys.contains(&key) {
            self.keys.push(key);
        }
    }

    fn add_step(&mut self, step: Value) {
        if !self.steps.contains(&step) {
            self.steps.push(step);
        }
    }

    /// Drops the keys that are the same in all invocations of the access, and puts the others in a fixed order.
    pub(super) fn keep_divergent_keys(&mut self, divergence: &Divergence) {
        // A step that has left a loop carries the key of each invocation's last iteration.
        if !self.steps.iter().any(|&step| divergence.outlives_divergent_loop(step)) {
            self.keys.retain(|&key| divergence.is_divergent(key) || divergence.outlives_divergent_loop(key));
        }
        self.keys.sort_unstable();
    }

    /// Moves an access to the cursor, after copies of the steps that read `firsts` in place of the keys.
    pub(super) fn serve(&self, b: &mut Builder<'_>, access: Instr, firsts: &[Value]) {
        let mut uniform: Vec<(Value, Value)> =
            self.keys.iter().copied().zip(firsts.iter().copied()).collect();
        let read_uniform = |b: &mut Builder<'_>, instr, uniform: &[(Value, Value)]| {
            b.map_sources(instr, |_, source| {
                uniform.iter().find(|pair| pair.0 == source).map_or(source, |pair| pair.1)
            });
        };
        for &step in &self.steps {
            let copy = b.duplicate(step.instr());
            read_uniform(b, copy, &uniform);
            uniform.extend(b.result(copy).map(|copy| (step, copy)));
        }
        b.move_here(access, access);
        // A key may also be data, such as a coordinate, which a quad's other invocations must keep as their own.
        let is_tex = b.as_tex(access).is_some();
        let handles = b.tex_handles(access).into_iter().flatten().count();
        for (position, source) in b.sources(access).enumerate().collect::<Vec<_>>() {
            let pair = uniform.iter().find(|pair| pair.0 == source);
            if let Some(&(_, same)) = pair.filter(|_| !is_tex || position < handles) {
                b.set_source(access, position, same);
            }
        }
    }
}

/// Whether a pointer in buffer memory has a type that only a buffer's contents can have, unlike a block or an array of them.
fn points_to_data(b: &Builder<'_>, pointer: Value) -> bool {
    let (shader, shape) = (b.shader(), b.shape(pointer));
    shader.without_arrays(shape.pointee()) != Type::VOID && !chooses_descriptor(shader, shape)
}
