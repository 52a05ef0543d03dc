//! Everything outside functions: types, constants, global variables and the entry point.
//!
//! Each item is declared when `code` first asks for it, and requires its own capabilities. So the module holds only
//! what the shader uses.

mod built_ins;
mod constants;
mod decorations;
mod entry_point;
mod handles;
mod memory;
mod scalars;
mod types;
mod variables;

use std::collections::{BTreeSet, HashMap};

use nir::{Constant, Mode, Shader, StageFlags};
pub(crate) use scalars::{MAX_VECTOR, float, uint};
use spirv::Capability;

use crate::module::{Id, Module};
use crate::{Error, Result, Target};

/// The module, and what the shader's declarations became in it.
pub(crate) struct Declarations<'a> {
    pub(crate) shader: &'a Shader,
    pub(crate) module: Module,
    /// Whether a `uint64_t` is one, and not a pair of words.
    pub(crate) has_int64: bool,
    types: types::Types,
    scalars: scalars::Scalars,
    /// The initializers, by the id of their type.
    constants: HashMap<(Constant, Id), Id>,
    /// The file names and formats. Each is read once, however long it is and however often it is used.
    strings: HashMap<nir::Name, Id>,
    /// The structs that wrap what casts point to.
    wrappers: HashMap<nir::Type, Id>,
    /// The 8- and 16-bit types behind the pointers that are bitcast to addresses.
    bitcast_pointees: BTreeSet<nir::BaseType>,
    /// The global variables, by index.
    variables: Vec<Option<Id>>,
    /// How many shared variables are blocks. If any is, shared memory has an explicit layout.
    shared_blocks: usize,
    has_many_buffers: bool,
    /// The modes whose memory some cast reads as another type, so that their pointers must be untyped.
    untyped_modes: BTreeSet<Mode>,
    /// The sizes of float to which some conversion must round to nearest even.
    pub(crate) rounds_to_even: BTreeSet<u8>,
}

impl<'a> Declarations<'a> {
    /// Starts a module with the shader's inputs and outputs, which count even where no code uses them.
    pub(crate) fn new(shader: &'a Shader, target: Target) -> Result<Self> {
        if shader.stage() == nir::Stage::Kernel {
            return Err(Error::unsupported("a kernel that has not been through kernel-to-compute"));
        }
        let is_shared_block = |variable: &nir::Variable| {
            variable.mode() == Mode::Shared && types::is_block(shader, variable.ty())
        };
        let mut this = Self {
            shader,
            module: Module::new(target.version),
            has_int64: target.has_int64,
            types: types::Types::new(shader),
            scalars: scalars::Scalars::default(),
            constants: HashMap::new(),
            strings: HashMap::new(),
            wrappers: HashMap::new(),
            bitcast_pointees: BTreeSet::new(),
            variables: vec![None; shader.variable_bound()],
            shared_blocks: shader.variables().filter(|(_, variable)| is_shared_block(variable)).count(),
            has_many_buffers: memory::has_many_buffers(shader),
            untyped_modes: memory::reinterpreted_modes(shader),
            rounds_to_even: BTreeSet::new(),
        };
        this.module.require(Capability::Shader);
        for (id, variable) in shader.variables() {
            // Even unused, these are seen: by the neighbouring stages, or through an overlapping block.
            let is_task_memory = variable.mode() == Mode::TaskPayload && this.has_flag(StageFlags::NV_MESH);
            if matches!(variable.mode(), Mode::ShaderIn | Mode::ShaderOut)
                || is_task_memory
                || is_shared_block(variable)
            {
                this.variable(id)?;
            }
        }
        Ok(this)
    }

    pub(crate) fn string(&mut self, text: nir::Name) -> Id {
        *self.strings.entry(text).or_insert_with(|| self.module.string(self.shader.text(text)))
    }

    pub(crate) fn has_flag(&self, flag: StageFlags) -> bool {
        self.shader.properties().flags().contains(flag)
    }

    /// The one of two forms that the shader's hit objects and reordering have: the EXT or NVIDIA's.
    pub(crate) fn reordering<T>(&mut self, [ext, nv]: [T; 2]) -> T {
        let is_nv = self.has_flag(StageFlags::NV_REORDERING);
        self.module.require(if is_nv {
            Capability::ShaderInvocationReorderNV
        } else {
            Capability::ShaderInvocationReorderEXT
        });
        if is_nv { nv } else { ext }
    }

    pub(crate) fn uses_vulkan_memory_model(&self) -> bool {
        self.has_flag(StageFlags::VULKAN_MEMORY_MODEL)
    }
}
