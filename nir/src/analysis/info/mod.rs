//! Reflection: what a shader reads, writes and needs, for a driver to build a pipeline from. It is the counterpart of
//! NIR's `shader_info`.
//!
//! `scan` notes what the code touches, and `interface` joins that with what the variables declare. `lowered` attributes
//! lowered accesses to their variables, so that the answer is the same before and after lowering.

mod interface;
mod lowered;
mod scan;

use std::ops::Range;

pub(crate) use lowered::EarlierUses;
pub(crate) use scan::PartUsages;

use crate::{BuiltIn, DescriptorType, Name, Qualifiers, ResourceType, Shader, Slot, Type, VariableId};

flags! {
    /// How code uses a binding, an input or an output. One that is only declared has no flags.
    pub struct Usage(u8): u32 {
        /// It is loaded or fetched from.
        const READ = 1;
        /// It is stored to.
        const WRITE = 1 << 1;
        /// It is accessed atomically.
        const ATOMIC = 1 << 2;
        /// It takes part in filtering, as the texture or the sampler.
        const SAMPLE = 1 << 3;
        /// It takes part in a depth comparison.
        const COMPARE = 1 << 4;
        /// Its size or another property is asked for.
        const QUERY = 1 << 5;
        /// A pointer to it goes where the analysis does not follow: into a call, a phi, a select or memory. It then
        /// also counts as read and written, as far as its kind allows.
        const ESCAPES = 1 << 6;
    }
}

flags! {
    /// What a shader's code does that a pipeline must prepare for.
    pub struct Features(u16): u32 {
        /// It discards fragments, by `terminate` or `demote`.
        const DISCARD = 1;
        /// It demotes invocations to helpers.
        const DEMOTE = 1 << 1;
        /// It takes derivatives, also by sampling with an implicit level.
        const DERIVATIVES = 1 << 2;
        /// It has subgroup or quad operations.
        const SUBGROUPS = 1 << 3;
        /// It waits for other invocations.
        const CONTROL_BARRIERS = 1 << 4;
        /// It writes buffers, images or device addresses.
        const WRITES_MEMORY = 1 << 5;
        /// It has atomics.
        const ATOMICS = 1 << 6;
        /// It has ray queries.
        const RAY_QUERIES = 1 << 7;
        /// It has cooperative matrices.
        const COOPERATIVE_MATRICES = 1 << 8;
        /// It has hit objects.
        const HIT_OBJECTS = 1 << 9;
        /// It may abort.
        const ABORT = 1 << 10;
    }
}

record! {
    /// An input or an output: a variable, a member of a block, or the lowered accesses to a slot that has neither.
    pub struct Varying {
        /// Where it starts. A block's member without a location of its own follows the one before it.
        slot: Option<Slot>,
        /// The first component within the slot.
        component: u32,
        /// The variable, if there is one. The lowerings keep it.
        variable: Option<VariableId>,
        /// The name of the variable or member.
        name: Name,
        /// The type of the variable or member, or of the first lowered access.
        ty: Type,
        /// The interpolation and other qualifiers.
        qualifiers: Qualifiers,
        /// How the code uses it.
        usage: Usage,
    }
}

record! {
    /// A descriptor or an array of them. Variables that share a binding each have an entry.
    pub struct Binding {
        /// The descriptor set.
        set: u32,
        /// The binding within the set.
        binding: u32,
        /// What it holds.
        descriptor_type: DescriptorType,
        /// How the shader declares it, which a descriptor heap's `resourceMask` is matched against.
        resource_type: ResourceType,
        /// The number of descriptors, or 0 if the pipeline layout decides.
        count: u32,
        /// The variable, if there is one. The lowerings keep it.
        variable: Option<VariableId>,
        /// The name of the variable.
        name: Name,
        /// How the code uses it.
        usage: Usage,
    }
}

/// A summary of a shader, before or after any lowering.
///
/// A lowering changes it only where it changes what the shader needs. For instance, `lower-system-values` computes some
/// built-ins from others, and a bounds check asks for a buffer's size.
///
/// It covers all functions, and is most precise after [`to_ssa`](crate::passes::to_ssa). The workgroup size and the
/// specialization constants need no analysis: see [`Shader::properties`] and [`Shader::spec_constants`].
#[derive(Clone, Debug, Default)]
pub struct ShaderInfo {
    inputs: Vec<Varying>,
    outputs: Vec<Varying>,
    system_values: Vec<BuiltIn>,
    bindings: Vec<Binding>,
    push_constants: Option<Range<u64>>,
    shared_size: u64,
    features: Features,
}

impl ShaderInfo {
    /// Gathers the facts, in nearly linear time.
    pub fn new(shader: &Shader) -> Self {
        interface::describe(shader, scan::Scan::new(shader))
    }

    /// What the stage before this one or the vertex buffers give, by slot.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Varying> + Clone + '_ {
        self.inputs.iter().copied()
    }

    /// What this stage passes on, by slot.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = Varying> + Clone + '_ {
        self.outputs.iter().copied()
    }

    /// The built-in inputs that the code reads and no earlier stage writes, by number.
    pub fn system_values(&self) -> impl ExactSizeIterator<Item = BuiltIn> + Clone + '_ {
        self.system_values.iter().copied()
    }

    /// The descriptors, by set and binding.
    pub fn bindings(&self) -> impl ExactSizeIterator<Item = Binding> + Clone + '_ {
        self.bindings.iter().copied()
    }

    /// The bytes that cover every member of the push constants that the code reads, if there is one.
    pub fn push_constant_range(&self) -> Option<Range<u64>> {
        self.push_constants.clone()
    }

    /// The bytes of workgroup memory that the code reaches, laid out as [`Layouts`](crate::Layouts) says.
    pub fn shared_size(&self) -> u64 {
        self.shared_size
    }

    /// What the code does.
    pub fn features(&self) -> Features {
        self.features
    }
}
