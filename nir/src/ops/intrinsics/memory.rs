//! Memory accesses by offset or address, to which `explicit-io` lowers accesses through derefs.
//!
//! Each row names the deref op that it stands for and the mode of the memory. It has that op's sources and indices, with
//! the address in the place of the pointer. Offsets and strides count bytes, and the alignment is never 0.

use crate::{IntrinsicOp, Mode};

intrinsics! {
    group 9;

    /// Loads from a uniform buffer.
    LOAD_UBO: Memory(LOAD_DEREF in Ubo) = load_ubo(buffer: WORD, offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | CAN_REORDER | READS_MEMORY;
    /// Loads from the push constants.
    LOAD_PUSH_CONSTANT: Memory(LOAD_DEREF in PushConstant) = load_push_constant(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | CAN_REORDER | READS_MEMORY;
    /// Loads from device memory that nothing writes while the shader runs.
    LOAD_GLOBAL_CONSTANT: Memory(LOAD_DEREF in Constant) = load_global_constant(address: SCALAR)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | CAN_REORDER | READS_MEMORY;
    /// Loads from the invocation's own memory.
    LOAD_SCRATCH: Memory(LOAD_DEREF in Function) = load_scratch(offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Stores to the invocation's own memory.
    STORE_SCRATCH: Memory(STORE_DEREF in Function) = store_scratch(offset: WORD, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;

    /// Loads from a storage buffer.
    LOAD_SSBO: Memory(LOAD_DEREF in Ssbo) = load_ssbo(buffer: WORD, offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | READS_MEMORY;
    /// Stores to a storage buffer.
    STORE_SSBO: Memory(STORE_DEREF in Ssbo) = store_ssbo(buffer: WORD, offset: WORD, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;
    /// `deref_atomic` on a storage buffer.
    SSBO_ATOMIC: Atomic(DEREF_ATOMIC in Ssbo) = ssbo_atomic(buffer: WORD, offset: WORD, data: Number(0))
        [op: AtomicOp, access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(2), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT | ARITHMETIC;
    /// `deref_atomic_swap` on a storage buffer.
    SSBO_ATOMIC_SWAP: Atomic(DEREF_ATOMIC_SWAP in Ssbo)
        = ssbo_atomic_swap(buffer: WORD, offset: WORD, compare: SCALAR, data: Like(2))
        [access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(2), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_load` on a storage buffer.
    SSBO_ATOMIC_LOAD: Atomic(DEREF_ATOMIC_LOAD in Ssbo) = ssbo_atomic_load(buffer: WORD, offset: WORD)
        [access: Access, scope: MemoryScope, semantics: Semantics] -> Number(0), READS_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_store` on a storage buffer.
    SSBO_ATOMIC_STORE: Atomic(DEREF_ATOMIC_STORE in Ssbo)
        = ssbo_atomic_store(buffer: WORD, offset: WORD, data: Number(0))
        [access: Access, scope: MemoryScope, semantics: Semantics], WRITES_MEMORY | BARRIER;
    /// `cmat_load` from a storage buffer.
    CMAT_LOAD_SSBO: CooperativeMatrix(CMAT_LOAD in Ssbo)
        = cmat_load_ssbo(target: Pointer, buffer: WORD, offset: WORD, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;
    /// `cmat_store` to a storage buffer.
    CMAT_STORE_SSBO: CooperativeMatrix(CMAT_STORE in Ssbo)
        = cmat_store_ssbo(buffer: WORD, offset: WORD, matrix: Pointer, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;

    /// Loads from the workgroup's memory.
    LOAD_SHARED: Memory(LOAD_DEREF in Shared) = load_shared(offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | READS_MEMORY;
    /// Stores to the workgroup's memory.
    STORE_SHARED: Memory(STORE_DEREF in Shared) = store_shared(offset: WORD, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;
    /// `deref_atomic` on the workgroup's memory.
    SHARED_ATOMIC: Atomic(DEREF_ATOMIC in Shared) = shared_atomic(offset: WORD, data: Number(0))
        [op: AtomicOp, access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT | ARITHMETIC;
    /// `deref_atomic_swap` on the workgroup's memory.
    SHARED_ATOMIC_SWAP: Atomic(DEREF_ATOMIC_SWAP in Shared)
        = shared_atomic_swap(offset: WORD, compare: SCALAR, data: Like(1))
        [access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_load` on the workgroup's memory.
    SHARED_ATOMIC_LOAD: Atomic(DEREF_ATOMIC_LOAD in Shared) = shared_atomic_load(offset: WORD)
        [access: Access, scope: MemoryScope, semantics: Semantics] -> Number(0), READS_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_store` on the workgroup's memory.
    SHARED_ATOMIC_STORE: Atomic(DEREF_ATOMIC_STORE in Shared) = shared_atomic_store(offset: WORD, data: Number(0))
        [access: Access, scope: MemoryScope, semantics: Semantics], WRITES_MEMORY | BARRIER;
    /// `cmat_load` from the workgroup's memory.
    CMAT_LOAD_SHARED: CooperativeMatrix(CMAT_LOAD in Shared)
        = cmat_load_shared(target: Pointer, offset: WORD, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;
    /// `cmat_store` to the workgroup's memory.
    CMAT_STORE_SHARED: CooperativeMatrix(CMAT_STORE in Shared)
        = cmat_store_shared(offset: WORD, matrix: Pointer, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;

    /// Loads from a device address of 32 or 64 bits.
    LOAD_GLOBAL: Memory(LOAD_DEREF in Global) = load_global(address: SCALAR) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | READS_MEMORY;
    /// Stores to a device address.
    STORE_GLOBAL: Memory(STORE_DEREF in Global) = store_global(address: SCALAR, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;
    /// `deref_atomic` on a device address.
    GLOBAL_ATOMIC: Atomic(DEREF_ATOMIC in Global) = global_atomic(address: SCALAR, data: Number(0))
        [op: AtomicOp, access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT | ARITHMETIC;
    /// `deref_atomic_swap` on a device address.
    GLOBAL_ATOMIC_SWAP: Atomic(DEREF_ATOMIC_SWAP in Global)
        = global_atomic_swap(address: SCALAR, compare: SCALAR, data: Like(1))
        [access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_load` on a device address.
    GLOBAL_ATOMIC_LOAD: Atomic(DEREF_ATOMIC_LOAD in Global) = global_atomic_load(address: SCALAR)
        [access: Access, scope: MemoryScope, semantics: Semantics] -> Number(0), READS_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_store` on a device address.
    GLOBAL_ATOMIC_STORE: Atomic(DEREF_ATOMIC_STORE in Global) = global_atomic_store(address: SCALAR, data: Number(0))
        [access: Access, scope: MemoryScope, semantics: Semantics], WRITES_MEMORY | BARRIER;
    /// `cmat_load` from a device address.
    CMAT_LOAD_GLOBAL: CooperativeMatrix(CMAT_LOAD in Global)
        = cmat_load_global(target: Pointer, address: SCALAR, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;
    /// `cmat_store` to a device address.
    CMAT_STORE_GLOBAL: CooperativeMatrix(CMAT_STORE in Global)
        = cmat_store_global(address: SCALAR, matrix: Pointer, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;

    /// The bytes in the bound range of a uniform or storage buffer. It may be rounded down to the alignment.
    BUFFER_SIZE: PointerQuery = buffer_size(buffer: WORD) [mode: Mode, access: Access, alignment: Alignment]
        -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The device address of the bound range of a uniform or storage buffer.
    BUFFER_ADDRESS: Address = buffer_address(buffer: WORD) [mode: Mode, access: Access]
        -> SCALAR, CAN_ELIMINATE | CAN_REORDER;
    /// The device address at which the driver keeps the push constants, the shader record or the workgroup's memory.
    LOAD_BASE_ADDRESS: Address = load_base_address() [mode: Mode] -> SCALAR, CAN_ELIMINATE | CAN_REORDER | UNIFORM;
    /// An offset or address plus a constant. Only accesses use it, and a back end puts the constant in their
    /// instructions. A 32-bit sum does not wrap, unless the target says that its offsets do.
    ADD_BASE: Address = add_base(offset: SCALAR) [base: Base] -> Like(0), CAN_ELIMINATE | CAN_REORDER;
    /// The resource that stands for a buffer's descriptor of any width. Only accesses and queries use it, and a back end
    /// gives them the descriptor itself.
    WIDE_RESOURCE: Descriptor = wide_resource(descriptor: Number(0)) [] -> WORD, CAN_ELIMINATE | CAN_REORDER;
}

impl IntrinsicOp {
    /// The op that does this access through a deref by address instead, in memory of this mode. For `load_deref` and
    /// [`Mode::Ssbo`] that is `load_ssbo`. Scratch memory is [`Mode::Function`].
    pub fn by_address(self, mode: Mode) -> Option<Self> {
        (GROUP..).zip(&super::GROUPS[GROUP.into()..]).find_map(|(group, rows)| {
            let position = rows.iter().position(|row| row.by_deref == Some((self, mode)))?;
            Some(Self::new(group, position as u8))
        })
    }

    /// The inverse of [`by_address`](Self::by_address): the deref form and the mode of the memory.
    pub fn by_deref(self) -> Option<(Self, Mode)> {
        self.info()?.by_deref
    }
}
