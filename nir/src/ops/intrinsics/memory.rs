//! Memory accesses by address, which `explicit-io` makes of those through derefs.
//!
//! Each has the sources and indices of its deref form, with the address in the pointer's place. Offsets and strides
//! count bytes, and the alignment is never 0.

use crate::{IntrinsicOp, Mode};

intrinsics! {
    family 9;

    /// Loads from a uniform buffer.
    LOAD_UBO = load_ubo(buffer: WORD, offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | CAN_REORDER | READS_MEMORY;
    /// Loads from the push constants.
    LOAD_PUSH_CONSTANT = load_push_constant(offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | CAN_REORDER | READS_MEMORY;
    /// Loads from device memory that nothing writes while the shader runs.
    LOAD_GLOBAL_CONSTANT = load_global_constant(address: SCALAR) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | CAN_REORDER | READS_MEMORY;
    /// Loads from the invocation's own memory.
    LOAD_SCRATCH = load_scratch(offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Stores to the invocation's own memory.
    STORE_SCRATCH = store_scratch(offset: WORD, value: Number(0)) [access: Access, alignment: Alignment], WRITES_MEMORY;

    /// Loads from a storage buffer.
    LOAD_SSBO = load_ssbo(buffer: WORD, offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | READS_MEMORY;
    /// Stores to a storage buffer.
    STORE_SSBO = store_ssbo(buffer: WORD, offset: WORD, value: Number(0)) [access: Access, alignment: Alignment],
        WRITES_MEMORY;
    /// `deref_atomic` on a storage buffer.
    SSBO_ATOMIC = ssbo_atomic(buffer: WORD, offset: WORD, data: Number(0))
        [op: AtomicOp, access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(2), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT | ARITHMETIC;
    /// `deref_atomic_swap` on a storage buffer.
    SSBO_ATOMIC_SWAP = ssbo_atomic_swap(buffer: WORD, offset: WORD, compare: SCALAR, data: Like(2))
        [access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(2), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_load` on a storage buffer.
    SSBO_ATOMIC_LOAD = ssbo_atomic_load(buffer: WORD, offset: WORD)
        [access: Access, scope: MemoryScope, semantics: Semantics] -> Number(0), READS_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_store` on a storage buffer.
    SSBO_ATOMIC_STORE = ssbo_atomic_store(buffer: WORD, offset: WORD, data: Number(0))
        [access: Access, scope: MemoryScope, semantics: Semantics], WRITES_MEMORY | BARRIER;
    /// `cmat_load` from a storage buffer.
    CMAT_LOAD_SSBO = cmat_load_ssbo(target: Pointer, buffer: WORD, offset: WORD, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;
    /// `cmat_store` to a storage buffer.
    CMAT_STORE_SSBO = cmat_store_ssbo(buffer: WORD, offset: WORD, matrix: Pointer, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;

    /// Loads from the workgroup's memory.
    LOAD_SHARED = load_shared(offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | READS_MEMORY;
    /// Stores to the workgroup's memory.
    STORE_SHARED = store_shared(offset: WORD, value: Number(0)) [access: Access, alignment: Alignment], WRITES_MEMORY;
    /// `deref_atomic` on the workgroup's memory.
    SHARED_ATOMIC = shared_atomic(offset: WORD, data: Number(0))
        [op: AtomicOp, access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT | ARITHMETIC;
    /// `deref_atomic_swap` on the workgroup's memory.
    SHARED_ATOMIC_SWAP = shared_atomic_swap(offset: WORD, compare: SCALAR, data: Like(1))
        [access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_load` on the workgroup's memory.
    SHARED_ATOMIC_LOAD = shared_atomic_load(offset: WORD) [access: Access, scope: MemoryScope, semantics: Semantics]
        -> Number(0), READS_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_store` on the workgroup's memory.
    SHARED_ATOMIC_STORE = shared_atomic_store(offset: WORD, data: Number(0))
        [access: Access, scope: MemoryScope, semantics: Semantics], WRITES_MEMORY | BARRIER;
    /// `cmat_load` from the workgroup's memory.
    CMAT_LOAD_SHARED = cmat_load_shared(target: Pointer, offset: WORD, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;
    /// `cmat_store` to the workgroup's memory.
    CMAT_STORE_SHARED = cmat_store_shared(offset: WORD, matrix: Pointer, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;

    /// Loads from a device address of 32 or 64 bits.
    LOAD_GLOBAL = load_global(address: SCALAR) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | READS_MEMORY;
    /// Stores to a device address.
    STORE_GLOBAL = store_global(address: SCALAR, value: Number(0)) [access: Access, alignment: Alignment],
        WRITES_MEMORY;
    /// `deref_atomic` on a device address.
    GLOBAL_ATOMIC = global_atomic(address: SCALAR, data: Number(0))
        [op: AtomicOp, access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT | ARITHMETIC;
    /// `deref_atomic_swap` on a device address.
    GLOBAL_ATOMIC_SWAP = global_atomic_swap(address: SCALAR, compare: SCALAR, data: Like(1))
        [access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_load` on a device address.
    GLOBAL_ATOMIC_LOAD = global_atomic_load(address: SCALAR) [access: Access, scope: MemoryScope, semantics: Semantics]
        -> Number(0), READS_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_store` on a device address.
    GLOBAL_ATOMIC_STORE = global_atomic_store(address: SCALAR, data: Number(0))
        [access: Access, scope: MemoryScope, semantics: Semantics], WRITES_MEMORY | BARRIER;
    /// `cmat_load` from a device address.
    CMAT_LOAD_GLOBAL = cmat_load_global(target: Pointer, address: SCALAR, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;
    /// `cmat_store` to a device address.
    CMAT_STORE_GLOBAL = cmat_store_global(address: SCALAR, matrix: Pointer, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;

    /// The bytes in the bound range of a uniform or storage buffer. It may be rounded down to the alignment.
    BUFFER_SIZE = buffer_size(buffer: WORD) [mode: Mode, access: Access, alignment: Alignment]
        -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The device address of the bound range of a uniform or storage buffer.
    BUFFER_ADDRESS = buffer_address(buffer: WORD) [mode: Mode, access: Access] -> SCALAR, CAN_ELIMINATE | CAN_REORDER;
    /// The device address at which the driver keeps the push constants, the shader record or the workgroup's memory.
    LOAD_BASE_ADDRESS = load_base_address() [mode: Mode] -> SCALAR, CAN_ELIMINATE | CAN_REORDER | UNIFORM;
}

/// The deref forms, in the order of each row of `BY_MODE`.
const BY_DEREF: [IntrinsicOp; 8] = [
    IntrinsicOp::LOAD_DEREF,
    IntrinsicOp::STORE_DEREF,
    IntrinsicOp::DEREF_ATOMIC,
    IntrinsicOp::DEREF_ATOMIC_SWAP,
    IntrinsicOp::DEREF_ATOMIC_LOAD,
    IntrinsicOp::DEREF_ATOMIC_STORE,
    IntrinsicOp::CMAT_LOAD,
    IntrinsicOp::CMAT_STORE,
];

/// The first row of each kind of memory above, and how many of `BY_DEREF` it has.
const BY_MODE: [(Mode, IntrinsicOp, u16); 7] = [
    (Mode::Ubo, IntrinsicOp::LOAD_UBO, 1),
    (Mode::PushConstant, IntrinsicOp::LOAD_PUSH_CONSTANT, 1),
    (Mode::Constant, IntrinsicOp::LOAD_GLOBAL_CONSTANT, 1),
    (Mode::Function, IntrinsicOp::LOAD_SCRATCH, 2),
    (Mode::Ssbo, IntrinsicOp::LOAD_SSBO, 8),
    (Mode::Shared, IntrinsicOp::LOAD_SHARED, 8),
    (Mode::Global, IntrinsicOp::LOAD_GLOBAL, 8),
];

impl IntrinsicOp {
    /// What this access through a deref becomes by address in a kind of memory: `load_ssbo` for `load_deref`.
    /// Scratch memory is [`Mode::Function`].
    pub fn by_address(self, mode: Mode) -> Option<Self> {
        let position = BY_DEREF.iter().position(|&op| op == self)? as u16;
        let &(_, first, count) = BY_MODE.iter().find(|row| row.0 == mode)?;
        (position < count).then_some(Self(first.0 + position))
    }

    /// The inverse of [`by_address`](Self::by_address): the deref form and the kind of memory.
    pub fn by_deref(self) -> Option<(Self, Mode)> {
        BY_MODE.iter().find_map(|&(mode, first, count)| {
            let position = self.0.checked_sub(first.0).filter(|&position| position < count)?;
            Some((BY_DEREF[usize::from(position)], mode))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_access_mirrors_its_deref_form() {
        let mut count = 0;
        for (op, (deref_op, mode)) in IntrinsicOp::all().filter_map(|op| Some((op, op.by_deref()?))) {
            let (row, deref_row) = (op.info().unwrap(), deref_op.info().unwrap());
            let buffer_sources = usize::from(matches!(mode, Mode::Ubo | Mode::Ssbo));
            assert_eq!(deref_op.by_address(mode), Some(op));
            assert!(row.indices().eq(deref_row.indices()), "{}", row.name());
            assert_eq!(row.sources().len(), deref_row.sources().len() + buffer_sources, "{}", row.name());
            assert_eq!(row.result().is_some(), deref_row.result().is_some(), "{}", row.name());
            count += 1;
        }
        assert_eq!(count, Row::BUFFER_SIZE as usize);
    }
}
