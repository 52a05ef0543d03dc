//! Memory forwarding: NIR's `nir_opt_copy_prop_vars` and `nir_opt_dead_write_vars` in one walk.
//!
//! The walk numbers the instructions, and calls that number the *time*. For each [`Path`] it remembers the value last
//! loaded or stored there, and when. A write never searches for what it makes stale. It only notes its time, in its
//! group of paths that may alias, or for all memory. So each instruction costs constant time.
//!
//! ```text
//! 1  store &a[0], %x
//! 2  store &a[1], %y       Both paths are direct and differ, so a[0] stays known.
//! 3  load &a[0]            Replaced by %x.
//! 4  store &a[%i], %z      An indirect write to the group of `a`, at time 4.
//! 5  load &a[0]            Stays, because its content dates from time 1.
//! 6  store &b, %x          Removed at time 7, because nothing may have read its group since.
//! 7  store &b, %y
//! ```
//!
//! # Invariants
//!
//! - A content is used only if no write that may alias it is newer, and if [its scope is open](Scopes).
//!   Every path from it to the load then lies between them in the list, apart from back edges. For those, the start of a
//!   loop counts as a write to everything.
//! - A store is only removed by a later one in the same block. For that, each marker counts as a read of everything.
//! - Volatile and coherent accesses are never removed. They count, as barriers and other side effects do, as a read of
//!   everything and a write to all but locals.

pub(in crate::passes) mod barriers;
mod paths;
pub(in crate::passes) mod read_only;
pub(in crate::passes) mod table_copies;

pub(in crate::passes) use paths::root_variables;
pub(super) use paths::shared_variables_overlap;
use paths::{Path, Paths};

use crate::analysis::{ScopeId, Scopes};
use crate::code::{Class, DerefAccess};
use crate::passes::Options;
use crate::passes::walk::for_each_function;
use crate::{Builder, Effects, Instr, IntrinsicOp, Marker, Mode, Shader, Value, index};

bitflags::bitflags! {
    /// What the walk removes.
    #[derive(Clone, Copy)]
    pub(in crate::passes) struct Steps: u8 {
        /// Loads whose results are known.
        const LOADS = 1;
        /// Stores that are overwritten unseen, or that change nothing.
        const STORES = 1 << 1;
    }
}

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options, steps: Steps) -> bool {
    let shared_overlaps = shared_variables_overlap(shader);
    // Times go on from one function to the next, so the groups need no reset.
    let (mut groups, mut now) = (vec![Group::default(); Paths::group_count(shader)], 0);
    for_each_function(shader, |b| {
        let mut forwarder = Forwarder {
            steps,
            buffer_stores_may_vanish: options.lower.checks_ssbo_bounds,
            paths: Paths::new(b, shared_overlaps),
            scopes: Scopes::default(),
            contents: vec![None; b.bound()],
            groups: &mut groups,
            now,
            all_written: 0,
            globals_written: 0,
            all_read: 0,
        };
        let (mut instr, mut progress) = (b.next(Instr::START), false);
        while instr != Instr::END {
            progress |= forwarder.visit(b, instr);
            instr = b.at(instr).next();
        }
        now = forwarder.now;
        progress
    })
}

/// What a place was last seen to hold.
#[derive(Clone, Copy)]
struct Content {
    value: Value,
    time: u32,
    scope: ScopeId,
    /// The store that put it there, unless a load saw it last.
    store: Option<Instr>,
}

/// When a group of places was last accessed.
#[derive(Clone, Copy, Default)]
struct Group {
    read: u32,
    written: u32,
    /// The last write through a path that is not direct.
    written_indirectly: u32,
    /// The root of the last write, and the time of the last one under any other root.
    last_root: u32,
    written_elsewhere: u32,
}

/// The state of the walk through one function.
struct Forwarder<'a> {
    steps: Steps,
    /// With bounds checks, a load need not give what was just stored.
    buffer_stores_may_vanish: bool,
    paths: Paths,
    scopes: Scopes,
    /// By path.
    contents: Vec<Option<Content>>,
    groups: &'a mut [Group],
    now: u32,
    /// The last time that anything may have been written.
    all_written: u32,
    /// The same for all but locals.
    globals_written: u32,
    /// The last time that anything may have been read, or that the next store stopped being sure to run.
    all_read: u32,
}

impl Forwarder<'_> {
    #[inline]
    fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        self.now += 1;
        match b.at(instr).class() {
            Class::Deref => self.paths.visit(b, instr),
            Class::Intrinsic => return self.intrinsic(b, instr).unwrap_or(false),
            Class::Call => (self.all_read, self.all_written) = (self.now, self.now),
            Class::Marker => {
                self.scopes.cross(b.at(instr));
                self.all_read = self.now;
                if b.at(instr).is_marker(Marker::Loop) {
                    self.all_written = self.now;
                }
            }
            _ => {}
        }
        false
    }

    fn intrinsic(&mut self, b: &mut Builder<'_>, instr: Instr) -> Option<bool> {
        let intrinsic = b.as_intrinsic(instr)?;
        let is_observable = match b.at(instr).deref_access() {
            Some(DerefAccess::Load { access, .. } | DerefAccess::Store { access, .. }) => {
                access.is_observable()
            }
            _ => intrinsic.get(index::Access).is_some_and(|access| access.is_observable()),
        };
        if matches!(intrinsic.op(), IntrinsicOp::LOAD_DEREF | IntrinsicOp::STORE_DEREF) && !is_observable {
            let (pointer, stored) = (intrinsic.src(0), intrinsic.srcs().nth(1));
            match (self.paths.get(pointer), stored) {
                (Some(path), Some(value)) => return Some(self.store(b, instr, path, value)),
                (Some(path), None) => return Some(self.load(b, Value(instr.0), path)),
                // Nothing writes these, so reading them tells and changes nothing.
                _ if matches!(
                    b.shape(pointer).mode()?,
                    Mode::ShaderIn | Mode::Uniform | Mode::Ubo | Mode::PushConstant
                ) =>
                {
                    return None;
                }
                _ => {}
            }
        }
        let effects = b.shader.intrinsic_info(intrinsic.op())?.effects;
        if effects.contains(Effects::READS_MEMORY) || !effects.contains(Effects::CAN_ELIMINATE) {
            self.all_read = self.now;
        }
        if is_observable || !effects.contains(Effects::CAN_ELIMINATE) {
            self.globals_written = self.now;
            let may_be_local =
                |source: &Value| matches!(b.shape(*source).mode(), Some(Mode::Function | Mode::Generic));
            for pointer in intrinsic.srcs().filter(may_be_local) {
                match self.paths.get(pointer) {
                    Some(path) => self.note_write(Path { is_direct: false, ..path }),
                    None => self.all_written = self.now,
                }
            }
        }
        None
    }

    fn load(&mut self, b: &mut Builder<'_>, load: Value, path: Path) -> bool {
        let may_vanish = self.buffer_stores_may_vanish && path.mode == Mode::Ssbo;
        let known = self.content(path).filter(|known| !(may_vanish && known.store.is_some()));
        if let Some(known) = known.filter(|_| self.steps.contains(Steps::LOADS)) {
            b.replace(load, known.value);
            return true;
        }
        self.groups[path.group as usize].read = self.now;
        self.remember(path, load, None);
        false
    }

    fn store(&mut self, b: &mut Builder<'_>, store: Instr, path: Path, value: Value) -> bool {
        let removes = self.steps.contains(Steps::STORES);
        let is_private = matches!(path.mode, Mode::Function | Mode::Private);
        if removes && is_private && self.content(path).is_some_and(|known| known.value == value) {
            b.remove(store);
            return true;
        }
        let last_read = self.all_read.max(self.groups[path.group as usize].read);
        let unseen = self.contents[path.id as usize].filter(|known| removes && known.time > last_read);
        let overwritten = unseen.and_then(|known| known.store);
        if let Some(dead) = overwritten {
            b.remove(dead);
        }
        self.note_write(path);
        self.remember(path, value, Some(store));
        overwritten.is_some()
    }

    fn remember(&mut self, path: Path, value: Value, store: Option<Instr>) {
        self.contents[path.id as usize] =
            Some(Content { value, time: self.now, scope: self.scopes.current(), store });
    }

    fn note_write(&mut self, path: Path) {
        let group = &mut self.groups[path.group as usize];
        if std::mem::replace(&mut group.last_root, path.root) != path.root {
            group.written_elsewhere = group.written;
        }
        group.written = self.now;
        if !path.is_direct {
            group.written_indirectly = self.now;
        }
    }

    /// What a place surely holds now.
    fn content(&self, path: Path) -> Option<Content> {
        let group = &self.groups[path.group as usize];
        // Direct writes under the same root either have this very path, or do not overlap it.
        let nearby = match path.is_direct && group.last_root == path.root {
            true => group.written_indirectly.max(group.written_elsewhere),
            false => group.written,
        };
        let anywhere =
            self.all_written.max(if path.mode == Mode::Function { 0 } else { self.globals_written });
        self.contents[path.id as usize]
            .filter(|known| known.time >= nearby.max(anywhere) && self.scopes.is_open(known.scope))
    }
}
