//! The instructions inside a block, one module for each family.

pub(crate) mod alu;
mod amd;
mod atomic;

mod composite;
mod context;
pub(crate) mod convert;
mod cooperative;
pub(crate) mod expand;
mod glsl;
mod handle;
mod image;
mod image_operands;
pub(crate) mod interpolation;
mod matrix;
mod numeric;
mod opencl;
mod operands;
mod plain;
mod ray;
mod select;
mod stage;
mod subgroup;
mod sync;
mod texture;
mod vector;

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::ExtSet;
use crate::words::Inst;
use context::Context;

/// Translates an instruction, unless its opcode belongs to another family.
type Family = fn(&mut Context<'_, '_>, spirv::Op) -> Option<Result>;

/// The commonest first.
const FAMILIES: [Family; 10] = [
    texture::translate,
    sync::translate,
    image::translate,
    atomic::translate,
    subgroup::translate,
    stage::translate,
    cooperative::translate,
    ray::translate,
    alu::translate_integer_extension,
    opencl::translate,
];

#[inline(always)]
fn ends_block_by_extension(opcode: u16) -> bool {
    match_opcode! { opcode;
        TerminateInvocation | IgnoreIntersectionKHR | TerminateRayKHR | EmitMeshTasksEXT => true,
        _ => false,
    }
}

impl<'a> Translator<'a> {
    /// Translates the instructions from an offset on, and stops [`at`](Self::at) the first that ends its block or
    /// announces its end.
    ///
    /// The handlers that are called directly check their own operands. The rest run under [`checked`](Self::checked).
    #[inline(always)]
    pub(crate) fn instructions(&mut self, offset: usize) -> Result {
        if self.module.keeps_locations {
            self.instructions_with::<true>(offset)
        } else {
            self.instructions_with::<false>(offset)
        }
    }

    #[inline(never)]
    fn instructions_with<const LOCATIONS: bool>(&mut self, offset: usize) -> Result {
        let mut rest = self.words.get(offset..).unwrap_or_default();
        loop {
            self.at = self.words.len() - rest.len();
            let Some((Inst { opcode, operands }, after)) = Inst::take(rest) else { return Ok(()) };
            rest = after;
            if LOCATIONS {
                self.update_location();
            }
            match_opcode! { opcode;
                Load => self.load(operands),
                Store => self.store(operands),
                AccessChain | InBoundsAccessChain => self.access_chain(operands),
                CompositeExtract => self.composite_extract(operands, &mut rest),
                CompositeConstruct => self.composite_construct(operands),
                VectorShuffle => self.vector_shuffle(operands),
                Variable => self.declare_local(operands),
                Phi => self.phi(operands),
                ExtInst => self.extended_instruction(opcode, operands),
                Branch | BranchConditional | Switch | SelectionMerge | LoopMerge | Return | ReturnValue | Unreachable
                    | Kill | Label | FunctionEnd => return Ok(()),
                _ => match self.plain_binary(opcode, operands)? {
                    true => continue,
                    false if ends_block_by_extension(opcode) => return Ok(()),
                    false => self.other_instruction(opcode, operands),
                },
            }?;
        }
    }

    /// Apart from the commonest, whose opcodes are close enough for one jump table.
    #[inline(never)]
    fn other_instruction(&mut self, opcode: u16, operands: &'a [u32]) -> Result {
        let inst = Inst { opcode, operands };
        match_opcode! { opcode;
            CompositeInsert => self.composite_insert(inst),
            Select => self.select(inst),
            ImageSampleImplicitLod => if self.plain_sample(operands)? { Ok(()) } else { self.checked(|t| t.uncommon_instruction(inst)) },
            CopyObject | CopyLogical | ExpectKHR => self.copy_object(inst),
            FunctionCall => self.call(inst),
            Undef => self.null_or_undef(inst),
            Line | NoLine => {
                self.source_line(inst);
                Ok(())
            },
            UntypedVariableKHR => self.local_variable(inst),
            Nop | AssumeTrueKHR | LifetimeStart | LifetimeStop | UntypedPrefetchKHR => Ok(()),
            ExtInstWithForwardRefsKHR => self.extended_instruction(opcode, operands),
            _ => self.operation(inst),
        }
    }

    #[inline(never)]
    fn declare_local(&mut self, operands: &'a [u32]) -> Result {
        self.local_variable(Inst { opcode: spirv::Op::Variable as u16, operands })
    }

    /// Runs a handler, and has the IR's validator check the shapes of what it built.
    #[inline]
    pub(crate) fn checked<T>(&mut self, handler: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let first = self.b.bound();
        let result = handler(self)?;
        self.b.check_since(first)?;
        Ok(result)
    }

    /// Arithmetic checks its own operands, and is most of what remains.
    #[inline(always)]
    fn operation(&mut self, inst: Inst<'a>) -> Result {
        let cx = &mut Context::new(self, inst.operands);
        alu::translate(cx, inst.opcode)
            .or_else(|| matrix::translate(cx, inst.opcode))
            .or_else(|| convert::translate(cx, inst.opcode))
            .unwrap_or_else(|| self.checked(|t| t.uncommon_instruction(inst)))
    }

    #[inline(never)]
    fn extended_instruction(&mut self, opcode: u16, operands: &'a [u32]) -> Result {
        let inst = Inst { opcode, operands };
        let ([result_type, result, set, number], operands) = inst.split()?;
        let translate = match self.ext_set(set)? {
            ExtSet::ShaderDebugInfo | ExtSet::Ignored => return self.non_semantic(inst).map(drop),
            ExtSet::Glsl450 if self.plain_glsl([result_type, result, number], operands)? => return Ok(()),
            ExtSet::Glsl450 => {
                return glsl::translate(&mut Context::extended(self, result_type, result, operands), number);
            }
            ExtSet::OpenCl => opencl::translate_extended,
            ExtSet::AmdGcnShader => amd::gcn_shader,
            ExtSet::AmdShaderBallot => amd::shader_ballot,
            ExtSet::AmdTrinaryMinMax => amd::trinary_minmax,
            ExtSet::AmdExplicitVertexParameter => amd::explicit_vertex_parameter,
            ExtSet::DebugPrintf => stage::debug_printf,
        };
        self.checked(|t| translate(&mut Context::extended(t, result_type, result, operands), number))
    }

    #[inline(never)]
    fn uncommon_instruction(&mut self, inst: Inst<'a>) -> Result {
        match_opcode! { inst.opcode;
            PtrAccessChain | InBoundsPtrAccessChain => self.ptr_access_chain(inst),
            UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR
                | UntypedInBoundsPtrAccessChainKHR => self.untyped_access_chain(inst),
            RawAccessChainNV => self.raw_access_chain(inst),
            ArrayLength | UntypedArrayLengthKHR => self.runtime_array_length(inst),
            PtrEqual | PtrNotEqual => self.compare_pointers(inst),
            PtrDiff => self.pointer_difference(inst),
            ConvertPtrToU | ConvertUToPtr => self.convert_address(inst),
            BufferPointerEXT => self.buffer_pointer(inst),
            CopyMemory => self.copy_memory(inst),
            VectorExtractDynamic | VectorInsertDynamic => self.vector_dynamic(inst),
            CompositeConstructReplicateEXT => self.construct_replicated(inst),
            _ => {
                let (op, cx) = (inst.op()?, &mut Context::new(self, inst.operands));
                let result = FAMILIES.iter().find_map(|translate| translate(cx, op));
                result.unwrap_or_else(|| bail!(Unsupported, "Op{op:?} is not supported in a function"))
            },
        }
    }
}
