//! Lowerings: passes that replace a high-level form with one that is nearer to the hardware, like NIR's `nir_lower_*`.
//!
//! Each takes time linear in the size of the shader. Those that follow pointers walk the list once, keep what they have
//! worked out about each deref in a [`ByValue`] table, and rebuild the accesses from that. The derefs are then dead.
//! `binding`, `copies`, `flow`, `initializers`, `phis` and `types` hold what several lowerings share.

mod binding;
mod copies;
pub(super) mod descriptors;
pub(super) mod explicit_io;
mod flow;
pub(super) mod images;
mod initializers;
pub(super) mod int64;
pub(super) mod interface;
pub(super) mod kernel;
pub(super) mod layout;
pub(super) mod lcssa;
pub(super) mod memory;
pub(super) mod non_uniform;
pub(super) mod options;
pub(super) mod partitions;
mod phis;
pub(super) mod projection;
pub(super) mod registers;
pub(super) mod samplers;
pub(super) mod scalar;
pub(super) mod small_ints;
pub(super) mod subgroups;
pub(super) mod textures;
pub(super) mod types;
pub(super) mod variables;

use super::ssa::dead_code::run as remove_dead_code;
use super::walk::has_room;
use super::{Error, ErrorKind};
use crate::{Builder, Instr, InstrKind, Linkage, Shader, Value};

/// The pipeline `lower-all`. The passes that read types come first, and then those for arithmetic, which by then includes
/// that of offsets. None of them changes what a driver must bind.
pub(super) const ALL: &str = "ssa,lower-system-values,lower-io,lower-explicit-io,lower-descriptors,lower-non-uniform,\
    lower-tex-projection,lower-int64,lower-small-ints,scalarize-alu,scalarize-phis,copy-prop,dead-code,from-ssa";

/// Runs a pass that may fail half-way on a clone of the shader, and keeps the result only if it succeeds. A clone is
/// cheap, because all storage is flat.
fn all_or_nothing(
    shader: &mut Shader,
    pass: impl FnOnce(&mut Shader) -> Result<bool, Error>,
) -> Result<bool, Error> {
    let mut copy = shader.clone();
    let progress = pass(&mut copy)?;
    if progress {
        *shader = copy;
    }
    Ok(progress)
}

/// Like [`Builder::rewrite`], but it stops at the instruction limit. It then reports progress, so that the caller checks
/// the limit and fails.
fn expand(b: &mut Builder<'_>, lower: impl Fn(&mut Builder<'_>, Instr) -> Option<Value>) -> bool {
    b.rewrite(|b, instr| if has_room(b) { lower(b, instr) } else { None }) || !has_room(b)
}

fn unsupported(message: impl Into<Box<str>>) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

/// The error for an instruction that takes or gives a pointer which the pass must get rid of.
fn unsupported_use(b: &Builder<'_>, instr: Instr) -> Error {
    let user = match b.kind(instr) {
        InstrKind::Call(call) if b.shader().function(call.callee()).linkage() == Linkage::Import => {
            return super::link::unresolved(b.shader().text(b.shader().function(call.callee()).name()));
        }
        InstrKind::Call(_) | InstrKind::Param(_) => return crosses_call(),
        InstrKind::Intrinsic(intrinsic) => {
            b.shader().intrinsic_info(intrinsic.op()).map_or("", |info| info.name())
        }
        _ => "a cast or a choice",
    };
    unsupported(format!("a pointer cannot be followed through {user}"))
}

fn crosses_call() -> Error {
    unsupported("a pointer cannot be followed through a call: run ssa first")
}

/// What a walk has worked out about the values that a function had at its start.
struct ByValue<T>(Vec<Option<T>>);

impl<T: Copy> ByValue<T> {
    fn new(b: &Builder<'_>) -> Self {
        Self(vec![None; b.bound()])
    }

    fn get(&self, value: Value) -> Option<T> {
        self.0.get(value.index()).copied().flatten()
    }

    fn set(&mut self, value: Value, known: Option<T>) {
        self.0[value.index()] = known;
    }
}
