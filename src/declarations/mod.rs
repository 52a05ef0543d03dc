//! The part of a module before its functions.

mod capability;
mod constants;
pub(crate) mod debug_info;
mod decorations;
mod execution_modes;
mod initializer;
mod spec_op;
mod structs;
mod types;
mod variables;

use std::collections::BTreeMap;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use nir::{AluFlags, Mode, Shape, StageFlags};
use spirv::{AddressingModel, MemoryModel, Op};

pub(crate) use decorations::Decoration;

use crate::api::EntryDeclaration;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{ExtSet, Kind};
use crate::words::{HEADER_WORDS, Header, Inst, Text};
use crate::{Environment, Options};

/// What holds for the whole module.
pub(crate) struct Module<'a> {
    pub(crate) header: Header,
    /// The size of a pointer of any storage class under physical addressing, else 0.
    pub(crate) kernel_pointer_bits: u8,
    /// The bytes of the narrowest access to a buffer or to shared memory that its capabilities allow.
    pub(crate) narrowest_access: u8,
    /// The flags of float operations that have no `FPFastMathMode`, by bit size divided by 16.
    float_flags: [AluFlags; 8],
    /// Whether instructions are given locations.
    pub(crate) keeps_locations: bool,
    pub(crate) location: nir::Location,
    /// The strings that are in the shader already, by id.
    strings: BTreeMap<u32, nir::Name>,
    /// The variables that hold constant tables, by the id of the constant.
    pub(crate) tables: BTreeMap<u32, nir::VariableId>,
    /// The constant that is decorated as the workgroup size.
    workgroup_size: Option<u32>,
    /// The offsets of the entry point's execution modes. They are read last, because some name constants.
    execution_modes: BumpVec<'a, u32>,
    /// The ids of the variables that the module declares for tracing rays and calling shaders.
    pub(crate) payloads: BumpVec<'a, u32>,
}

impl<'a> Module<'a> {
    pub(crate) fn new(header: Header, options: &Options, arena: &'a Bump) -> Self {
        Self {
            header,
            kernel_pointer_bits: 0,
            narrowest_access: 4,
            float_flags: [AluFlags::empty(); 8],
            keeps_locations: options.switches.source_lines || options.switches.spirv_offsets,
            location: nir::Location::default(),
            strings: BTreeMap::new(),
            tables: BTreeMap::new(),
            workgroup_size: None,
            execution_modes: BumpVec::with_capacity_in(4, arena),
            payloads: BumpVec::new_in(arena),
        }
    }

    /// The default flags of operations on floats of this size. Size 0 has none.
    #[inline(always)]
    pub(crate) fn float_flags(&self, bit_size: u8) -> AluFlags {
        self.float_flags[usize::from(bit_size / 16 % 8)]
    }

    /// The shape of an address in memory of this mode, unless its pointers are logical.
    #[inline]
    pub(crate) fn address_shape(&self, mode: Mode) -> Option<Shape> {
        match (mode, self.kernel_pointer_bits) {
            (Mode::Global, 0) => Some(Shape::scalar(64)),
            (_, 0) | (Mode::ShaderIn | Mode::Uniform, _) => None,
            (_, bits) => Some(Shape::scalar(bits)),
        }
    }
}

const EXT_SETS: [(&str, ExtSet); 10] = [
    ("GLSL.std.450", ExtSet::Glsl450),
    ("OpenCL.std", ExtSet::OpenCl),
    ("SPV_AMD_gcn_shader", ExtSet::AmdGcnShader),
    ("SPV_AMD_shader_ballot", ExtSet::AmdShaderBallot),
    ("SPV_AMD_shader_trinary_minmax", ExtSet::AmdTrinaryMinMax),
    ("SPV_AMD_shader_explicit_vertex_parameter", ExtSet::AmdExplicitVertexParameter),
    ("NonSemantic.DebugPrintf", ExtSet::DebugPrintf),
    ("NonSemantic.Shader.DebugInfo.100", ExtSet::ShaderDebugInfo),
    ("OpenCL.DebugInfo.100", ExtSet::Ignored),
    ("DebugInfo", ExtSet::Ignored),
];

impl<'a> Translator<'a> {
    /// Reads everything before the first function, and gives that function's offset.
    pub(crate) fn read_declarations(&mut self, entry: EntryDeclaration<'a>) -> Result<usize> {
        if self.options.environment == Environment::OpenGl {
            self.add_stage_flags(StageFlags::OPENGL);
        }
        let (words, mut offset) = (self.words, HEADER_WORDS);
        while offset < words.len() {
            self.at = offset;
            let inst = Inst::at(words, offset)?;
            if inst.is(Op::Function) {
                break;
            }
            self.declaration(inst, entry.function)?;
            offset += inst.size();
        }
        self.apply_execution_modes()?;
        self.declare_interface(entry.interface)?;
        Ok(offset)
    }

    #[inline(always)]
    fn declaration(&mut self, inst: Inst<'a>, entry_function: u32) -> Result {
        match_opcode! { inst.opcode;
            Name => self.name(inst),
            MemberName => self.member_name(inst),
            Decorate => self.decorate(inst),
            MemberDecorate => self.member_decorate(inst),
            Constant => self.scalar_constant(inst),
            ConstantComposite => self.composite_constant(inst),
            Variable => self.declare_global(inst),
            TypePointer => self.type_pointer(inst),
            TypeVoid => self.type_void(inst),
            TypeBool => self.type_bool(inst),
            TypeInt => self.type_int(inst),
            TypeFloat => self.type_float(inst),
            TypeVector => self.type_vector(inst),
            TypeMatrix => self.type_matrix(inst),
            TypeArray | TypeRuntimeArray => self.type_array(inst),
            TypeStruct => self.type_struct(inst),
            TypeFunction => self.type_function(inst),
            _ => self.other_declaration(inst, entry_function),
        }
    }

    /// Apart from the commonest, whose opcodes are close enough for one jump table.
    #[inline(never)]
    fn other_declaration(&mut self, inst: Inst<'a>, entry_function: u32) -> Result {
        match_opcode! { inst.opcode;
            DecorateId => self.decorate(inst),
            MemberDecorateIdEXT => self.member_decorate(inst),
            TypeUntypedPointerKHR => self.type_pointer(inst),
            TypeForwardPointer => self.type_forward_pointer(inst),
            TypeImage => self.type_image(inst),
            TypeSampler => self.type_sampler(inst),
            TypeSampledImage => self.type_sampled_image(inst),
            TypeCooperativeMatrixKHR => self.type_cooperative_matrix(inst),
            TypeAccelerationStructureKHR | TypeRayQueryKHR | TypeBufferEXT => self.type_opaque(inst),
            TypeEvent => self.type_event(inst),
            TypeOpaque => self.type_incomplete_struct(inst),
            ConstantSampler => self.literal_sampler(inst),
            ConstantTrue | ConstantFalse => self.bool_constant(inst),
            SpecConstant | SpecConstantTrue | SpecConstantFalse => self.spec_constant(inst),
            SpecConstantComposite => self.composite_constant(inst),
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => self.replicated_constant(inst),
            ConstantNull | Undef => self.null_or_undef(inst),
            ConstantSizeOfEXT => self.descriptor_size(inst),
            SpecConstantOp => self.spec_constant_op(inst),
            UntypedVariableKHR => self.declare_global(inst),
            Capability => self.capability(inst),
            ExtInstImport => self.import_ext_set(inst),
            MemoryModel => self.memory_model(inst),
            ExecutionMode | ExecutionModeId => self.note_execution_mode(inst, entry_function),
            DecorationGroup => self.define_other(inst.first::<1>()?[0], Kind::Other),
            GroupDecorate | GroupMemberDecorate => self.group_decorate(inst),
            String => self.define_other(inst.first::<1>()?[0], Kind::String),
            ExtInst | ExtInstWithForwardRefsKHR => self.non_semantic_declaration(inst),
            Nop | Extension | EntryPoint | Source | SourceContinued | SourceExtension | ModuleProcessed | Line
                | NoLine | DecorateString | MemberDecorateString => Ok(()),
            _ => bail!(Unsupported, "Op{:?} is not supported outside a function", inst.op()?),
        }
    }

    /// Defines an id by the offset of the current instruction.
    pub(crate) fn define_other(&mut self, id: u32, kind: Kind) -> Result {
        self.ids.define(id, kind, self.at as u32).map(drop)
    }

    fn import_ext_set(&mut self, inst: Inst<'a>) -> Result {
        let ([result], name) = inst.split()?;
        let name = Text(name);
        let set = match EXT_SETS.iter().find(|(known, _)| name.is(known)) {
            Some(&(_, set)) => set,
            None if name.starts_with("NonSemantic.") => ExtSet::Ignored,
            None => bail!(Unsupported, "the instruction set {:?} is not supported", name.decode()),
        };
        self.define_other(result, Kind::ExtSet(set))
    }

    /// The instruction set that an id imports.
    #[inline]
    pub(crate) fn ext_set(&self, id: u32) -> Result<ExtSet> {
        match self.ids.get(id).kind {
            Kind::ExtSet(set) => Ok(set),
            _ => Err(self.ids.is_not(id, "an instruction set")),
        }
    }

    fn non_semantic_declaration(&mut self, inst: Inst<'a>) -> Result {
        let [_, result, set, _] = inst.first()?;
        let has_semantics = !matches!(self.ext_set(set)?, ExtSet::ShaderDebugInfo | ExtSet::Ignored);
        ensure!(!has_semantics, set => "is a set whose instructions must be in a function");
        self.define_other(result, Kind::Other)
    }

    fn memory_model(&mut self, inst: Inst<'a>) -> Result {
        let [addressing, model] = inst.first()?;
        self.module.kernel_pointer_bits = match AddressingModel::from_u32(addressing) {
            Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64) => 0,
            Some(_) if !self.is_kernel() => bail!(Unsupported, "only kernels can have physical addressing"),
            Some(AddressingModel::Physical32) => 32,
            Some(AddressingModel::Physical64) => 64,
            None => bail!(Unsupported, "addressing model {addressing} is unknown"),
        };
        if self.is_kernel() {
            let bits = Some(self.module.kernel_pointer_bits).filter(|&bits| bits != 0);
            let properties = self.b.shader().properties().with_pointer_bits(bits);
            self.b.shader_mut().set_properties(properties);
            self.module.float_flags[1..].fill(crate::kernel::FLOAT_FLAGS);
        }
        match MemoryModel::from_u32(model) {
            Some(MemoryModel::Vulkan) => self.add_stage_flags(StageFlags::VULKAN_MEMORY_MODEL),
            Some(_) => {}
            None => bail!(Unsupported, "memory model {model} is unknown"),
        }
        Ok(())
    }
}
