//! Lowering accesses whose descriptor differs within a subgroup, like `nir_lower_non_uniform_access`.
//!
//! The access goes in a "waterfall" loop. Each iteration serves the invocations that agree with the first one left:
//!
//! ```text
//! loop {
//!     first = read_first_invocation(i)
//!     if i == first { result = tex textures[first]; break }
//! }
//! ```
//!
//! A sample's implicit derivatives survive where its quad agrees, which is all that Vulkan promises.

use crate::passes::walk::has_room;
use crate::{
    Access, Builder, Cursor, DerefKind, Effects, Instr, IntrinsicOp, Jump, Mode, Operand, Shape, TexFlags,
    TexSrc, Value, index,
};

/// A descriptor behind more derefs than this keeps its flag, so that the pass stays linear.
const LONGEST_CHAIN: usize = 64;

pub(in crate::passes) fn run(b: &mut Builder<'_>) -> bool {
    b.for_each(|b, instr| {
        let (handles, mut choice) = (non_uniform_handles(b, instr), Choice::default());
        if handles.is_empty()
            || !has_room(b)
            || handles.into_iter().try_for_each(|handle| choice.add(b, handle)).is_none()
        {
            return false;
        }
        let access = without_flags(b, instr);
        if !choice.keys.is_empty() {
            choice.serve_in_turn(b, access);
        }
        true
    }) || !has_room(b)
}

fn non_uniform_handles(b: &Builder<'_>, instr: Instr) -> Vec<Value> {
    if let Some(tex) = b.as_tex(instr) {
        let roles = [
            (TexFlags::TEXTURE_NON_UNIFORM, TexSrc::Texture),
            (TexFlags::SAMPLER_NON_UNIFORM, TexSrc::Sampler),
        ];
        let flagged = roles.into_iter().filter(|&(flag, _)| tex.flags().contains(flag));
        return flagged.filter_map(|(_, role)| tex.src(role)).collect();
    }
    let flagged = b
        .as_intrinsic(instr)
        .filter(|access| access.get(index::Access).is_some_and(|flags| flags.contains(Access::NON_UNIFORM)));
    let Some((intrinsic, info)) = flagged.and_then(|access| Some((access, access.info()?))) else {
        return Vec::new();
    };
    // A cooperative operation needs all its invocations, which then agree on the descriptor anyway.
    if info.effects().contains(Effects::CONVERGENT) {
        return Vec::new();
    }
    let is_handle = |&(position, (source, operand)): &(usize, (Value, Operand))| match b.shape(source).mode()
    {
        Some(mode) => matches!(mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo),
        None => operand == Operand::Any || info.source_name(position) == Some("buffer"),
    };
    intrinsic
        .srcs()
        .zip(info.sources())
        .enumerate()
        .filter(is_handle)
        .map(|(_, (source, _))| source)
        .collect()
}

fn without_flags(b: &mut Builder<'_>, instr: Instr) -> Instr {
    if let Some((mut tex, old)) = b.as_tex(instr).zip(b.result(instr)) {
        tex.set_flags(tex.flags() - TexFlags::TEXTURE_NON_UNIFORM - TexFlags::SAMPLER_NON_UNIFORM);
        let new = b.tex(b.shape(old), &tex);
        b.replace(old, new);
        return new.instr();
    }
    let flags = b.as_intrinsic(instr).and_then(|access| access.get(index::Access)).unwrap_or_default();
    b.set_index(instr, index::Access, flags - Access::NON_UNIFORM);
    instr
}

/// How an access chooses its descriptors.
#[derive(Default)]
struct Choice {
    /// The indices and resources that the choice depends on.
    keys: Vec<Value>,
    /// What leads from them to the access, each after its sources.
    steps: Vec<Value>,
}

impl Choice {
    /// Adds the keys and steps of a handle. Gives `None` for a deref that is itself chosen at run time. Once descriptors are lowered there is none.
    fn add(&mut self, b: &Builder<'_>, handle: Value) -> Option<()> {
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

    /// Moves the access into a loop. It precedes the only break, so its result still dominates its uses.
    fn serve_in_turn(self, b: &mut Builder<'_>, access: Instr) {
        b.set_cursor(Cursor::Before(access));
        b.push_loop();
        let mut uniform: Vec<(Value, Value)> = Vec::new();
        let mut agrees = None;
        for key in self.keys {
            let first = b.read_first_invocation(b.shape(key), key);
            let is_equal = b.ieq(key, first);
            agrees = Some(agrees.map_or(is_equal, |so_far| b.iand(so_far, is_equal)));
            uniform.push((key, first));
        }
        let agrees = agrees.unwrap_or_else(|| b.imm_splat(Shape::BOOL, 1));
        b.push_if(agrees);
        let read_uniform = |b: &mut Builder<'_>, instr, uniform: &[(Value, Value)]| {
            b.map_sources(instr, |_, source| {
                uniform.iter().find(|pair| pair.0 == source).map_or(source, |pair| pair.1)
            });
        };
        for step in self.steps {
            let copy = b.duplicate(step.instr());
            read_uniform(b, copy, &uniform);
            uniform.extend(b.result(copy).map(|copy| (step, copy)));
        }
        b.move_here(access, access);
        read_uniform(b, access, &uniform);
        b.jump(Jump::Break);
    }
}
