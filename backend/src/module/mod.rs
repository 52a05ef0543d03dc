//! A SPIR-V module under construction: its sections, its ids and its capabilities. Nothing here knows the IR.

mod extensions;
mod section;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(crate) use extensions::newer;
pub(crate) use section::{MAX_WORDS, Section, text_words};
use spirv::{Capability, Decoration, Op};

use crate::{Error, Result};

/// A result id.
pub(crate) type Id = u32;
/// A major and a minor version of SPIR-V.
pub(crate) type Version = (u8, u8);

/// SPIR-V's limit on the id bound.
const MAX_ID_BOUND: Id = 0x3f_ffff;

/// One IR instruction or constant can stand for thousands of words, so the output has a limit of its own.
const MAX_MODULE_WORDS: usize = 1 << 24;

/// The sections of a module, each of which can grow at any time.
#[derive(Default)]
pub(crate) struct Module {
    version: Version,
    needed_version: Version,
    last_id: Id,
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
    imports: BTreeMap<&'static str, Id>,
    /// The memory model, the entry point and its execution modes.
    pub(crate) entry: Section,
    strings: Section,
    names: Section,
    decorations: Section,
    /// Types, constants and global variables.
    pub(crate) globals: Section,
    pub(crate) functions: Section,
    /// The functions that instructions take as operands. They come last, because Mesa 26.2.3 splits large cooperative
    /// matrices only in the first function that it keeps.
    pub(crate) helpers: Section,
    interned: HashMap<Vec<u32>, Id>,
}

impl Module {
    pub(crate) fn new(version: Version) -> Self {
        Self { version, needed_version: version, ..Self::default() }
    }

    /// The version that is being written.
    pub(crate) fn version(&self) -> Version {
        self.version
    }

    /// The version, or a later one if the contents need that.
    pub(crate) fn needed_version(&self) -> Version {
        self.needed_version
    }

    pub(crate) fn require_version(&mut self, version: Version) {
        self.needed_version = self.needed_version.max(version);
    }

    /// Declares a capability, with the extension or the version that brings it.
    pub(crate) fn require(&mut self, capability: Capability) {
        if self.capabilities.insert(capability as u32) {
            self.require_version(extensions::earliest_version(capability));
            if let Some(extension) = extensions::extension_of(capability) {
                self.require_extension(extension);
            }
        }
    }

    /// Declares one of the [`newer`] capabilities.
    pub(crate) fn require_newer(&mut self, (capability, extension): (u32, &'static str)) {
        self.capabilities.insert(capability);
        self.require_extension(extension);
    }

    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    /// Declares an extension, unless the version includes it.
    pub(crate) fn require_extension(&mut self, name: &'static str) {
        if extensions::core_since(name).is_none_or(|core| self.version < core) {
            self.extensions.insert(name);
        }
    }

    /// Declares the extension for `OpIsHelperInvocationEXT`, which stayed in its extension when the rest became core.
    pub(crate) fn require_helper_query(&mut self) {
        self.extensions.insert("SPV_EXT_demote_to_helper_invocation");
    }

    pub(crate) fn new_id(&mut self) -> Id {
        self.last_id = self.last_id.saturating_add(1);
        self.last_id
    }

    /// The id of an extended instruction set.
    pub(crate) fn import(&mut self, name: &'static str) -> Id {
        let id = self.imports.get(name).copied().unwrap_or_else(|| self.new_id());
        self.imports.insert(name, id);
        id
    }

    /// The id that `key` had before, or else a new one, which `declare` then declares.
    fn intern(&mut self, key: Vec<u32>, declare: impl FnOnce(&mut Self, Id)) -> Id {
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.new_id();
        self.interned.insert(key, id);
        declare(self, id);
        id
    }

    /// Declares a type once.
    pub(crate) fn ty(&mut self, op: Op, operands: &[u32]) -> Id {
        self.strided_type(op, operands, 0)
    }

    /// Declares an array or pointer type once for each stride. A stride of 0 means none.
    pub(crate) fn strided_type(&mut self, op: Op, operands: &[u32], stride: u32) -> Id {
        self.intern([&[op as u32, stride], operands].concat(), |module, id| {
            module.globals.push(op, &[id], operands);
            if stride != 0 {
                module.decorate(id, Decoration::ArrayStride, &[stride]);
            }
        })
    }

    /// Declares once a pointer to a struct that also has a forward declaration.
    pub(crate) fn forward_pointer(&mut self, class: u32, pointee: Id) -> Id {
        self.intern(vec![Op::TypeForwardPointer as u32, class, pointee], |module, id| {
            module.globals.push(Op::TypeForwardPointer, &[id, class], &[]);
            module.globals.push(Op::TypePointer, &[id, class, pointee], &[]);
        })
    }

    /// Declares a constant or an undefined value once.
    pub(crate) fn constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let key = [&[op as u32, ty], operands].concat();
        self.intern(key, |module, id| module.globals.push(op, &[ty, id], operands))
    }

    pub(crate) fn string(&mut self, text: &str) -> Id {
        let id = self.new_id();
        self.strings.push(Op::String, &[id], &text_words(text));
        id
    }

    /// Names an id, or one member of it. An empty or overlong name is left out.
    pub(crate) fn name(&mut self, target: impl Into<Target>, text: &str) {
        if (1..MAX_WORDS).contains(&text.len()) {
            match target.into() {
                Target::Id(id) => self.names.push(Op::Name, &[id], &text_words(text)),
                Target::Member(id, member) => {
                    self.names.push(Op::MemberName, &[id, member], &text_words(text))
                }
            }
        }
    }

    pub(crate) fn decorate(&mut self, target: impl Into<Target>, decoration: Decoration, operands: &[u32]) {
        match target.into() {
            Target::Id(id) => self.decorations.push(Op::Decorate, &[id, decoration as u32], operands),
            Target::Member(id, member) => {
                self.decorations.push(Op::MemberDecorate, &[id, member, decoration as u32], operands);
            }
        }
    }

    /// Fails once the module, with `pending` words that are not part of it yet, is too long.
    pub(crate) fn check_size(&self, pending: usize) -> Result<()> {
        let sections =
            [&self.strings, &self.names, &self.decorations, &self.globals, &self.functions, &self.helpers];
        let words = pending + sections.into_iter().map(Section::position).sum::<usize>();
        if words > MAX_MODULE_WORDS { Err(Error::limit("words", MAX_MODULE_WORDS)) } else { Ok(()) }
    }

    /// Joins the sections in the order that SPIR-V fixes.
    pub(crate) fn into_words(self) -> Result<Vec<u32>> {
        if self.last_id >= MAX_ID_BOUND {
            return Err(Error::limit("ids", MAX_ID_BOUND));
        }
        let version = u32::from_be_bytes([0, self.version.0, self.version.1, 0]);
        let header = vec![spirv::MAGIC_NUMBER, version, 0, self.last_id + 1, 0];
        let mut all = Section { words: header, overflowed: false };
        for &capability in &self.capabilities {
            all.push(Op::Capability, &[capability], &[]);
        }
        for name in &self.extensions {
            all.push(Op::Extension, &[], &text_words(name));
        }
        for (name, &id) in &self.imports {
            all.push(Op::ExtInstImport, &[id], &text_words(name));
        }
        for section in [
            self.entry,
            self.strings,
            self.names,
            self.decorations,
            self.globals,
            self.functions,
            self.helpers,
        ] {
            all.append(&section);
        }
        if all.overflowed { Err(Error::limit("words in an instruction", MAX_WORDS)) } else { Ok(all.words) }
    }
}

/// What a name or a decoration is for.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Id(Id),
    Member(Id, u32),
}

impl From<Id> for Target {
    fn from(id: Id) -> Self {
        Self::Id(id)
    }
}
