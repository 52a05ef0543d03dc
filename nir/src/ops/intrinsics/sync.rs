//! Atomics on derefs, barriers and critical sections.

intrinsics! {
    group 3;

    /// Combines memory with `data` in one step, and gives the old value.
    DEREF_ATOMIC: Atomic = deref_atomic(pointer: Pointer, data: PointeeOf(0))
        [op: AtomicOp, access: Access, scope: MemoryScope, semantics: Semantics]
        -> PointeeOf(0), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT | ARITHMETIC;
    /// Stores `data` if memory equals the integer `compare`, and gives the old value. If it stores nothing it
    /// is a load, with `semantics` but without their release.
    DEREF_ATOMIC_SWAP: Atomic = deref_atomic_swap(pointer: Pointer, compare: PointeeOf(0), data: PointeeOf(0))
        [access: Access, scope: MemoryScope, semantics: Semantics]
        -> PointeeOf(0), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT;
    /// Loads atomically.
    DEREF_ATOMIC_LOAD: Atomic = deref_atomic_load(pointer: Pointer)
        [access: Access, scope: MemoryScope, semantics: Semantics] -> PointeeOf(0), READS_MEMORY | BARRIER | DIVERGENT;
    /// Stores atomically.
    DEREF_ATOMIC_STORE: Atomic = deref_atomic_store(pointer: Pointer, data: PointeeOf(0))
        [access: Access, scope: MemoryScope, semantics: Semantics], WRITES_MEMORY | BARRIER;
    /// Waits for all invocations of the execution scope, and orders memory. With the execution scope `invocation`
    /// it only orders memory, and with empty semantics it only waits.
    BARRIER: Barrier = barrier() [execution: ExecutionScope, memory: MemoryScope, semantics: Semantics],
        BARRIER | CONVERGENT;
    /// The first half of a split barrier: tells the others that this invocation has arrived.
    BARRIER_ARRIVE: Barrier = barrier_arrive() [execution: ExecutionScope, memory: MemoryScope, semantics: Semantics],
        BARRIER | CONVERGENT;
    /// The second half of a split barrier: waits until all have arrived.
    BARRIER_WAIT: Barrier = barrier_wait() [execution: ExecutionScope, memory: MemoryScope, semantics: Semantics],
        BARRIER | CONVERGENT;
    /// Enters the fragment's critical section.
    BEGIN_INVOCATION_INTERLOCK: Barrier = begin_invocation_interlock() [], BARRIER | CONVERGENT;
    /// Leaves the fragment's critical section.
    END_INVOCATION_INTERLOCK: Barrier = end_invocation_interlock() [], BARRIER | CONVERGENT;
}
