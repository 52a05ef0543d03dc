//! The instructions inside a block, one module for each family.

mod composite;

use crate::fault::Result;
use crate::translator::Translator;
use crate::words::Inst;

impl<'a> Translator<'a> {
    /// Translates an instruction, or returns `false` for one that ends a block or announces its end.
    ///
    /// The handlers that are called directly check their own operands. The rest run under [`checked`](Self::checked).
    #[inline(always)]
    pub(crate) fn instruction(&mut self, inst: Inst<'a>) -> Result<bool> {
        match_opcode! { inst.opcode;
            Load => self.load(inst),
            Store => self.store(inst),
            AccessChain | InBoundsAccessChain => self.access_chain(inst),
            CompositeExtract => self.composite_extract(inst),
            CompositeConstruct => self.composite_construct(inst),
            CompositeInsert => self.composite_insert(inst),
            VectorShuffle => self.vector_shuffle(inst),
            Select => self.select(inst),
            CopyObject | CopyLogical | ExpectKHR => self.copy_object(inst),
            Variable | UntypedVariableKHR => self.local_variable(inst),
            Phi => self.phi(inst),
            FunctionCall => self.call(inst),
            Undef => self.null_or_undef(inst),
            Line | NoLine => {
                self.source_line(inst);
                Ok(())
            },
            Nop | AssumeTrueKHR | LifetimeStart | LifetimeStop => Ok(()),
            ExtInst | ExtInstWithForwardRefsKHR => match self.non_semantic(inst)? {
                true => Ok(()),
                false => self.checked(|t| t.uncommon_instruction(inst)),
            },
            Branch | BranchConditional | Switch | SelectionMerge | LoopMerge | Return | ReturnValue | Unreachable
                | Kill | TerminateInvocation | IgnoreIntersectionKHR | TerminateRayKHR | EmitMeshTasksEXT | Label
                | FunctionEnd => return Ok(false),
            _ => self.checked(|t| t.uncommon_instruction(inst)),
        }?;
        Ok(true)
    }

    /// Runs a handler, and has the IR's validator check the shapes of what it built.
    #[inline]
    pub(crate) fn checked<T>(&mut self, handler: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let first = self.b.bound();
        let result = handler(self)?;
        self.b.check_since(first)?;
        Ok(result)
    }

    #[inline(never)]
    fn uncommon_instruction(&mut self, inst: Inst<'a>) -> Result {
        match_opcode! { inst.opcode;
            PtrAccessChain | InBoundsPtrAccessChain => self.ptr_access_chain(inst),
            UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR
                | UntypedInBoundsPtrAccessChainKHR => self.untyped_access_chain(inst),
            RawAccessChainNV => self.raw_access_chain(inst),
            ArrayLength | UntypedArrayLengthKHR => self.runtime_array_length(inst),
            PtrEqual | PtrNotEqual | PtrDiff => self.compare_pointers(inst),
            ConvertPtrToU | ConvertUToPtr => self.convert_address(inst),
            BufferPointerEXT => self.buffer_pointer(inst),
            CopyMemory => self.copy_memory(inst),
            VectorExtractDynamic | VectorInsertDynamic => self.vector_dynamic(inst),
            CompositeConstructReplicateEXT => self.construct_replicated(inst),
            _ => bail!(Unsupported, "Op{:?} is not supported in a function", inst.op()?),
        }
    }
}
