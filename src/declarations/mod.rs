//! The part of a module before its functions.

mod capability;
mod constants;
pub(crate) mod debug_info;
mod decorations;
mod execution_modes;
mod float_defaults;
mod initializer;
mod producer;
mod sample_shading;
mod spec_op;
mod spec_rounding;
mod structs;
mod types;
mod variables;

use std::collections::BTreeMap;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use nir::{Mode, Shape, StageFlags};
use spirv::{AddressingModel, MemoryModel, Op, SourceLanguage};

pub(crate) use decorations::Decoration;
use float_defaults::FloatDefaults;

use crate::api::EntryDeclaration;
use crate::fault::Result;
use crate::memory::SharedLayout;
use crate::translator::Translator;
use crate::values::{ExtSet, Kind, TypeRef};
use crate::words::{HEADER_WORDS, Header, Inst, Text, unreadable};
use crate::{Environment, Options};

/// What holds for the whole module.
pub(crate) struct Module<'a> {
    pub(crate) header: Header,
    /// The id of the function that is asked for.
    pub(crate) entry_function: u32,
    /// The size of a pointer of any storage class under physical addressing, else 0.
    pub(crate) kernel_pointer_bits: u8,
    /// The bytes of the narrowest access to a buffer or to shared memory that its capabilities allow.
    pub(crate) narrowest_access: u8,
    pub(crate) float_defaults: FloatDefaults,
    /// Whether it declares the capabilities `DescriptorHeapEXT`, `UntypedPointersKHR` and `DemoteToHelperInvocation`.
    pub(crate) has_descriptor_heaps: bool,
    has_untyped_pointers: bool,
    has_demotion: bool,
    /// Whether its `OpSource` names HLSL.
    is_hlsl: bool,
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
    /// The types of its workgroup variables, and what they say of strides once that is needed.
    pub(crate) shared_types: BumpVec<'a, TypeRef>,
    pub(crate) shared_layout: Option<SharedLayout>,
}

impl<'a> Module<'a> {
    #[inline(always)]
    pub(crate) fn new(header: Header, options: &Options, arena: &'a Bump) -> Self {
        Self {
            header,
            entry_function: 0,
            kernel_pointer_bits: 0,
            narrowest_access: 4,
            float_defaults: FloatDefaults::default(),
            has_descriptor_heaps: false,
            has_untyped_pointers: false,
            has_demotion: false,
            is_hlsl: false,
            keeps_locations: options.switches.source_lines || options.switches.spirv_offsets,
            location: nir::Location::default(),
            strings: BTreeMap::new(),
            tables: BTreeMap::new(),
            workgroup_size: None,
            execution_modes: BumpVec::with_capacity_in(4, arena),
            payloads: BumpVec::new_in(arena),
            shared_types: BumpVec::new_in(arena),
            shared_layout: None,
        }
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

/// The last stands for every other set without semantics too.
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
        self.module.entry_function = entry.function;
        let functions_start = self.read_each_declaration()?;
        self.apply_execution_modes()?;
        self.declare_interface(entry.interface)?;
        Ok(functions_start)
    }

    #[inline(always)]
    fn read_each_declaration(&mut self) -> Result<usize> {
        let mut rest = &self.words[HEADER_WORDS..];
        while !rest.is_empty() {
            self.at = self.words.len() - rest.len();
            let Some((inst, after)) = Inst::take(rest) else { return Err(unreadable(self.words, self.at)) };
            // Each arm names its opcode again, so that the handler is made for that alone.
            let (operands, first) = (inst.operands, rest);
            let inst = |op: Op| Inst { opcode: op as u16, operands };
            rest = after;
            match_opcode! { first[0] as u16;
                Name | MemberName => {
                    rest = self.read_names(first)?;
                    Ok(())
                },
                Decorate => self.decorate(inst(Op::Decorate)),
                MemberDecorate => self.member_decorate(inst(Op::MemberDecorate)),
                Constant => self.scalar_constant(inst(Op::Constant)),
                Variable => self.declare_global(inst(Op::Variable)),
                TypePointer => self.type_pointer(inst(Op::TypePointer)),
                TypeVoid => self.type_void(inst(Op::TypeVoid)),
                TypeBool => self.type_bool(inst(Op::TypeBool)),
                TypeInt => self.type_int(inst(Op::TypeInt)),
                TypeVector => self.type_vector(inst(Op::TypeVector)),
                TypeFloat => self.type_float(inst(Op::TypeFloat)),
                MemoryModel => self.memory_model(inst(Op::MemoryModel)),
                TypeFunction => self.type_function(inst(Op::TypeFunction)),
                TypeStruct => self.type_struct(operands),
                ConstantComposite => self.composite_constant(inst(Op::ConstantComposite)),
                Capability => self.capability(inst(Op::Capability)),
                Source => {
                    self.module.is_hlsl |= operands.first() == Some(&(SourceLanguage::HLSL as u32));
                    Ok(())
                },
                Extension | EntryPoint | SourceExtension => Ok(()),
                Function => return Ok(self.at),
                _ => self.other_declaration(first[0] as u16, operands),
            }?;
        }
        Ok(self.words.len())
    }

    /// Apart from the commonest, whose opcodes are close enough for one jump table.
    #[inline(never)]
    fn other_declaration(&mut self, opcode: u16, operands: &'a [u32]) -> Result {
        let inst = Inst { opcode, operands };
        match_opcode! { opcode;
            TypeMatrix => self.type_matrix(inst),
            TypeArray | TypeRuntimeArray => self.type_array(inst),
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
            ExtInstImport => self.import_ext_set(inst),
            ExecutionMode | ExecutionModeId => self.note_execution_mode(inst),
            DecorationGroup => self.define_other(inst.first::<1>()?[0], Kind::Other),
            GroupDecorate | GroupMemberDecorate => self.group_decorate(inst),
            String => self.define_other(inst.first::<1>()?[0], Kind::String),
            ExtInst | ExtInstWithForwardRefsKHR => self.non_semantic_declaration(inst),
            Nop | SourceContinued | ModuleProcessed | Line | NoLine | DecorateString | MemberDecorateString => Ok(()),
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
        let place = match EXT_SETS.iter().position(|(known, _)| name.is(known)) {
            Some(place) => place,
            None if name.starts_with("NonSemantic.") => EXT_SETS.len() - 1,
            None => bail!(Unsupported, "the instruction set {:?} is not supported", name.decode()),
        };
        self.ids.define(result, Kind::ExtSet, place as u32).map(drop)
    }

    /// The instruction set that an id imports.
    #[inline]
    pub(crate) fn ext_set(&self, id: u32) -> Result<ExtSet> {
        Ok(EXT_SETS[self.ids.payload(id, Kind::ExtSet, "an instruction set")? as usize].1)
    }

    fn non_semantic_declaration(&mut self, inst: Inst<'a>) -> Result {
        let [_, result, set, _] = inst.first()?;
        let has_semantics = !matches!(self.ext_set(set)?, ExtSet::ShaderDebugInfo | ExtSet::Ignored);
        ensure!(!has_semantics, set => "is a set whose instructions must be in a function");
        self.define_other(result, Kind::Other)
    }

    #[inline(always)]
    fn memory_model(&mut self, inst: Inst<'a>) -> Result {
        let [addressing, model] = inst.first()?;
        let is_usual = [addressing, model] == [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32];
        if is_usual && !self.is_kernel() { Ok(()) } else { self.uncommon_memory_model(addressing, model) }
    }

    #[cold]
    fn uncommon_memory_model(&mut self, addressing: u32, model: u32) -> Result {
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
            self.module.float_defaults.add(|_| true, crate::kernel::FLOAT_FLAGS);
        }
        match MemoryModel::from_u32(model) {
            Some(MemoryModel::Vulkan) => self.add_stage_flags(StageFlags::VULKAN_MEMORY_MODEL),
            Some(_) => {}
            None => bail!(Unsupported, "memory model {model} is unknown"),
        }
        Ok(())
    }
}
