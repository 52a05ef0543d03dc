//! Where outputs leave an invocation, and whether a shader already writes them only there.

use std::collections::{BTreeMap, BTreeSet};

use super::access::IoAccess;
use super::declared::{Declared, Position};
use crate::{Body, Effects, Instr, IntrinsicOp as Op, Jump, Shader, Stage, index};

/// A place at which the outputs leave the invocation.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    End,
    /// A vertex of this stream.
    Vertex(u32),
}

impl Exit {
    /// The exit that an instruction is, which may be [`Instr::END`].
    pub(super) fn at(shader: &Shader, body: &Body, is_entry_point: bool, instr: Instr) -> Option<Self> {
        if shader.stage() == Stage::Geometry {
            let emit = body.as_intrinsic(instr).filter(|emit| emit.op() == Op::EMIT_VERTEX)?;
            return emit.get(index::Base).map(Self::Vertex);
        }
        let ends = match body.as_jump(instr) {
            // A terminated invocation has no outputs.
            Some(Jump::Halt) => !body.as_intrinsic(body.prev(instr)).is_some_and(|last| {
                last.op().info().is_some_and(|info| info.effects().contains(Effects::NO_RETURN))
            }),
            Some(jump) => is_entry_point && jump == Jump::Return,
            None => is_entry_point && instr == Instr::END && body.as_jump(body.prev(instr)).is_none(),
        };
        ends.then_some(Self::End)
    }
}

/// Whether the shader has the form that `write-outputs-once` gives: it reads no output, and before each exit, with only
/// arithmetic in between, it stores each component at most once.
pub(super) fn is_written_once(shader: &Shader) -> bool {
    // Only a geometry shader needs the declarations, for its streams.
    let declared = (shader.stage() == Stage::Geometry).then(|| Declared::new(shader));
    let Ok(declared) = declared.transpose() else { return false };
    shader.function_ids().all(|function| {
        let (body, mut run) = (shader.function(function).body(), Run::default());
        body.instrs().chain([Instr::END]).all(|instr| {
            if let Some(access) = IoAccess::of(body, instr).filter(IoAccess::is_plain_output) {
                return run.add(body, &access, declared.as_ref());
            }
            match Exit::at(shader, body, shader.entry_point() == Some(function), instr) {
                Some(exit) => run.close(exit),
                None if run.stored.is_empty() => true,
                None => instr != Instr::END && is_pure(body, instr),
            }
        })
    })
}

fn is_pure(body: &Body, instr: Instr) -> bool {
    body.as_alu(instr).is_some()
        || body.as_const(instr).is_some()
        || body.result(instr).is_some_and(|value| body.is_undef(value))
}

/// The stores since the last exit.
#[derive(Default)]
struct Run {
    /// Each with its stream, if it is declared.
    stored: BTreeMap<Position, Option<u32>>,
    /// By stream, all that has been stored so far.
    earlier: BTreeMap<u32, BTreeSet<Position>>,
}

impl Run {
    /// Adds an access, and returns whether it may stay as it is.
    fn add(&mut self, body: &Body, access: &IoAccess, declared: Option<&Declared>) -> bool {
        let Some(offset) = body.const_bits(access.offset).filter(|_| access.data.is_some()) else {
            return false;
        };
        let offset = offset as u32;
        (0..access.shape.components()).all(|lane| {
            let holder = declared.and_then(|declared| declared.holder(access, offset, lane));
            self.stored
                .insert(Position::of(access, offset, lane), holder.map(|holder| holder.stream))
                .is_none()
        })
    }

    /// Ends the run, and returns whether it suits the exit. A vertex must repeat what earlier ones stored.
    fn close(&mut self, exit: Exit) -> bool {
        let stored = std::mem::take(&mut self.stored);
        let Exit::Vertex(stream) = exit else { return true };
        let earlier = self.earlier.entry(stream).or_default();
        earlier.extend(stored.keys());
        earlier.len() == stored.len() && stored.values().all(|own| own.is_none_or(|own| own == stream))
    }
}
