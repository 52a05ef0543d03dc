//! Reads the part of a module before its first function, once, into the [`Module`].
//!
//! [`Reader::read_until_functions`] is the dispatch, and each handler is a method that takes the instruction.
//! Types, execution modes and names go into the shader at once. Constants and global variables wait in the module
//! until code uses them.

mod addresses;
mod annotations;
mod capability;
mod constant_data;
mod constants;
mod deferred;
mod execution_modes;
mod spec_op;
mod spec_rounding;
mod structs;
mod tensors;
mod types;

use nir::{AluFlags, Mode, Shader, StageFlags};
use spirv::{MemoryModel, Op};

use crate::api::{EntryDeclaration, Environment};
use crate::arena::ArenaVec;
use crate::error::Result;
use crate::handles;
use crate::module::{Kind, Module, TypeRef, is_block};
use crate::words::{HEADER_WORDS, Inst, Text, unreadable};

/// OpenCL's arithmetic follows IEEE 754, and its math library depends on the order of operations.
pub(crate) const KERNEL_FLOAT_FLAGS: AluFlags = AluFlags::EXACT
    .union(AluFlags::PRESERVE_NAN)
    .union(AluFlags::PRESERVE_INF)
    .union(AluFlags::PRESERVE_SIGNED_ZERO);

/// The state that is needed only while declarations are read.
struct Reader<'r, 'a> {
    module: &'r mut Module<'a>,
    shader: &'r mut Shader,
    /// The offsets of the entry point's execution modes. They are applied last, because some refer to constants.
    execution_modes: ArenaVec<'a, u32>,
}

/// Reads all declarations, and returns the offset of the first function.
#[inline(never)]
pub(crate) fn read(
    module: &mut Module<'_>,
    shader: &mut Shader,
    entry: &EntryDeclaration<'_>,
) -> Result<usize> {
    let mut reader = Reader { execution_modes: ArenaVec::new_in(module.arena), module, shader };
    if reader.module.options.environment == Environment::OpenGl {
        reader.add_stage_flags(StageFlags::OPENGL);
    }
    if entry.is_nv_mesh {
        reader.add_stage_flags(StageFlags::NV_MESH);
    }
    let functions_start = reader.read_until_functions()?;
    reader.apply_execution_modes()?;
    reader.declare_interface(entry.interface)?;
    Ok(functions_start)
}

impl<'a> Reader<'_, 'a> {
    /// Reads declarations up to the first function, and returns its offset. The opcodes that nearly every module has
    /// are matched here, where their handlers are inlined, and the rest in [`other`](Self::other).
    #[inline(always)]
    fn read_until_functions(&mut self) -> Result<usize> {
        let words = self.module.words;
        let mut rest = &words[HEADER_WORDS..];
        while !rest.is_empty() {
            let offset = words.len() - rest.len();
            self.module.set_position(offset);
            let Some((Inst { opcode, operands }, after)) = Inst::take(rest) else {
                return Err(unreadable(words, offset));
            };
            let from_here = std::mem::replace(&mut rest, after);
            // Each arm names its opcode again, so that the inlined handler is specialized for it.
            let inst = |op: Op| Inst { opcode: op as u16, operands };
            match_opcode! { opcode;
                Capability => self.capability(inst(Op::Capability)),
                MemoryModel => self.memory_model(inst(Op::MemoryModel)),
                Source => self.source(inst(Op::Source)),
                Name | MemberName => {
                    rest = self.names(from_here)?;
                    Ok(())
                },
                Decorate => self.decoration_of_id(inst(Op::Decorate)),
                MemberDecorate => self.decoration_of_member(inst(Op::MemberDecorate)),
                TypeVoid => self.type_void(inst(Op::TypeVoid)),
                TypeBool => self.type_bool(inst(Op::TypeBool)),
                TypeInt => self.type_int(inst(Op::TypeInt)),
                TypeFloat => self.type_float(inst(Op::TypeFloat)),
                TypeVector => self.type_vector(inst(Op::TypeVector)),
                TypeStruct => self.type_struct(inst(Op::TypeStruct)),
                TypePointer => self.type_pointer(inst(Op::TypePointer)),
                TypeFunction => self.type_function(inst(Op::TypeFunction)),
                Constant => self.scalar_constant(inst(Op::Constant)),
                ConstantComposite => self.composite_constant(inst(Op::ConstantComposite)),
                Variable => self.module.declare_global(self.shader, inst(Op::Variable)),
                Extension | EntryPoint | SourceExtension => Ok(()),
                Function => return Ok(offset),
                _ => self.other(opcode, operands),
            }?;
        }
        Ok(words.len())
    }

    /// The rest of the dispatch. A new declaration goes here. It is not inlined, which keeps the code of the loop
    /// small.
    #[inline(never)]
    fn other(&mut self, opcode: u16, operands: &'a [u32]) -> Result {
        let inst = Inst { opcode, operands };
        match_opcode! { opcode;
            ExtInstImport => self.ext_inst_import(inst),
            ExecutionMode | ExecutionModeId => self.note_execution_mode(inst),
            String => self.module.define_other(inst.first::<1>()?[0], Kind::String),
            ExtInst | ExtInstWithForwardRefsKHR => self.non_semantic_declaration(inst),
            DecorateId => self.decoration_of_id(inst),
            MemberDecorateIdEXT => self.decoration_of_member(inst),
            DecorationGroup => self.module.define_other(inst.first::<1>()?[0], Kind::Other),
            GroupDecorate | GroupMemberDecorate => self.group_decorate(inst),

            TypeMatrix => self.type_matrix(inst),
            TypeArray | TypeRuntimeArray => self.type_array(inst),
            TypeOpaque => self.type_incomplete_struct(inst),
            TypeUntypedPointerKHR => self.type_pointer(inst),
            TypeForwardPointer => self.type_forward_pointer(inst),
            TypeImage => handles::declare_image_type(self.module, self.shader, inst),
            TypeSampler => handles::declare_sampler_type(self.module, self.shader, inst),
            TypeSampledImage => handles::declare_sampled_image_type(self.module, self.shader, inst),
            TypeAccelerationStructureKHR | TypeBufferEXT | TypeTensorARM =>
                handles::declare_descriptor_type(self.module, self.shader, inst),
            TypeRayQueryKHR | TypeHitObjectEXT | TypeHitObjectNV => self.type_ray_object(inst),
            TypeVectorIdEXT => self.type_vector_id(inst),
            TypeTensorLayoutNV => self.type_tensor_layout(inst),
            TypeTensorViewNV => self.type_tensor_view(inst),
            TypeCooperativeMatrixKHR => self.type_cooperative_matrix(inst),
            TypeEvent => self.type_event(inst),

            ConstantTrue | ConstantFalse => self.bool_constant(inst),
            SpecConstant | SpecConstantTrue | SpecConstantFalse => self.spec_constant(inst),
            ConstantDataKHR | SpecConstantDataKHR => self.constant_data(inst),
            SpecConstantComposite => self.unless_deferred(inst, Self::composite_constant),
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT =>
                self.unless_deferred(inst, Self::replicated_constant),
            ConstantNull | Undef | PoisonKHR => self.null_or_undef(inst),
            ConstantSampler => handles::declare_literal_sampler(self.module, self.shader, inst),
            ConstantSizeOfEXT => self.descriptor_size(inst),
            SpecConstantOp => self.unless_deferred(inst, Self::spec_constant_op),
            UntypedVariableKHR => self.module.declare_global(self.shader, inst),

            Nop | SourceContinued | ModuleProcessed | Line | NoLine => Ok(()),
            DecorateString | MemberDecorateString => Ok(()),
            _ => bail!(Unsupported, "Op{:?} is not supported outside a function", inst.op()?),
        }
    }

    fn ext_inst_import(&mut self, inst: Inst<'a>) -> Result {
        let ([result], name) = inst.split()?;
        self.module.import_ext_set(result, Text(name))
    }

    fn memory_model(&mut self, inst: Inst<'a>) -> Result {
        let [addressing, model] = inst.first()?;
        let pointer_bits = match_number! { AddressingModel as u32, addressing;
            Logical | PhysicalStorageBuffer64 => 0,
            Physical32 => 32,
            Physical64 => 64,
            _ => bail!(Unsupported, "addressing model {addressing} is unknown"),
        };
        ensure!(
            pointer_bits == 0 || self.module.is_kernel(),
            Unsupported,
            "only kernels can have physical addressing"
        );
        if self.module.is_kernel() {
            self.module.features.set_kernel_pointer_bits(pointer_bits);
            self.module.features.float_defaults.add(|_| true, KERNEL_FLOAT_FLAGS);
            let properties =
                self.shader.properties().with_pointer_bits((pointer_bits != 0).then_some(pointer_bits));
            self.shader.set_properties(properties);
        }
        match MemoryModel::from_u32(model) {
            Some(MemoryModel::Vulkan) => self.add_stage_flags(StageFlags::VULKAN_MEMORY_MODEL),
            Some(_) => {}
            None => bail!(Unsupported, "memory model {model} is unknown"),
        }
        Ok(())
    }

    /// Adds the interface variables that matter even if no code uses them. Neighbouring stages see every input and
    /// output. Workgroup blocks overlap, so the size and the initializer of an unused one count too.
    fn declare_interface(&mut self, interface: &[u32]) -> Result {
        for &id in interface {
            let entry = self.module.ids.get(id);
            if entry.kind == Kind::UnusedVariable && self.matters_unused(entry.ty) {
                self.module.global_variable(self.shader, id)?;
            }
        }
        Ok(())
    }

    fn matters_unused(&self, pointer_type: TypeRef) -> bool {
        let Some(pointer) = self.module.types.pointer(pointer_type) else { return false };
        match pointer.mode {
            Mode::ShaderIn | Mode::ShaderOut => true,
            Mode::Shared => {
                pointer.pointee == TypeRef::VOID
                    || is_block(self.shader, self.module.types[pointer.pointee].ir)
            }
            _ => false,
        }
    }
}
