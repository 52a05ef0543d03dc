//! Accesses by offset to constant data, uniforms, payloads and hit attributes, and the calls that pass such a payload.
//!
//! The accesses have the form of those in [`memory`](super::memory). [`Properties`](crate::Properties) has the size of
//! each memory that can be written.

intrinsics! {
    group 11;

    /// Loads from the shader's constant data.
    LOAD_CONSTANT: Memory(LOAD_DEREF in ConstantData) = load_constant(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | CAN_REORDER | READS_MEMORY;
    /// Loads from OpenGL's loose uniforms or a kernel's arguments, whose variables give their offsets.
    LOAD_UNIFORM: Memory(LOAD_DEREF in Uniform) = load_uniform(offset: WORD) [access: Access, alignment: Alignment]
        -> Number(0), CAN_ELIMINATE | CAN_REORDER | READS_MEMORY;
    /// Loads from the record of the shader binding table that this invocation was started from.
    LOAD_SHADER_RECORD: Memory(LOAD_DEREF in ShaderRecord) = load_shader_record(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | CAN_REORDER | READS_MEMORY | DIVERGENT;

    /// Loads from the task payload.
    LOAD_TASK_PAYLOAD: Memory(LOAD_DEREF in TaskPayload) = load_task_payload(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | READS_MEMORY;
    /// Stores to the task payload, which the workgroup shares.
    STORE_TASK_PAYLOAD: Memory(STORE_DEREF in TaskPayload) = store_task_payload(offset: WORD, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;
    /// `deref_atomic` on the task payload.
    TASK_PAYLOAD_ATOMIC: Atomic(DEREF_ATOMIC in TaskPayload) = task_payload_atomic(offset: WORD, data: Number(0))
        [op: AtomicOp, access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT | ARITHMETIC;
    /// `deref_atomic_swap` on the task payload.
    TASK_PAYLOAD_ATOMIC_SWAP: Atomic(DEREF_ATOMIC_SWAP in TaskPayload)
        = task_payload_atomic_swap(offset: WORD, compare: SCALAR, data: Like(1))
        [access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(1), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_load` on the task payload.
    TASK_PAYLOAD_ATOMIC_LOAD: Atomic(DEREF_ATOMIC_LOAD in TaskPayload) = task_payload_atomic_load(offset: WORD)
        [access: Access, scope: MemoryScope, semantics: Semantics] -> Number(0), READS_MEMORY | BARRIER | DIVERGENT;
    /// `deref_atomic_store` on the task payload.
    TASK_PAYLOAD_ATOMIC_STORE: Atomic(DEREF_ATOMIC_STORE in TaskPayload)
        = task_payload_atomic_store(offset: WORD, data: Number(0))
        [access: Access, scope: MemoryScope, semantics: Semantics], WRITES_MEMORY | BARRIER;
    /// Like `launch_mesh_workgroups`, and passes them the first `size` bytes of the task payload, which hold a value
    /// of this type.
    LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD: Emit = launch_mesh_workgroups_with_payload(grid: Bits(32, 3))
        [size: Range, payload: Type], READS_MEMORY | BARRIER | CONVERGENT | NO_RETURN;

    /// Loads from the payload that this invocation passes to a ray.
    LOAD_RAY_PAYLOAD: Memory(LOAD_DEREF in RayPayload) = load_ray_payload(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Stores to the payload that this invocation passes to a ray.
    STORE_RAY_PAYLOAD: Memory(STORE_DEREF in RayPayload) = store_ray_payload(offset: WORD, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;
    /// Loads from the payload of the ray that this invocation runs for.
    LOAD_INCOMING_RAY_PAYLOAD: Memory(LOAD_DEREF in IncomingRayPayload) = load_incoming_ray_payload(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Stores to the payload of the ray that this invocation runs for.
    STORE_INCOMING_RAY_PAYLOAD: Memory(STORE_DEREF in IncomingRayPayload)
        = store_incoming_ray_payload(offset: WORD, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;
    /// `trace_ray`, whose shaders read and write the first `size` bytes of the ray payload. Those hold a value of this
    /// type.
    TRACE_RAY_WITH_PAYLOAD: RayTracing = trace_ray_with_payload(
        scene: Any, flags: WORD, cull_mask: WORD, sbt_offset: WORD, sbt_stride: WORD, miss_index: WORD,
        origin: Bits(32, 3), tmin: WORD, direction: Bits(32, 3), tmax: WORD
    ) [access: Access, size: Range, payload: Type], READS_MEMORY | WRITES_MEMORY | BARRIER;

    /// Loads from the data that this invocation passes to a callable shader.
    LOAD_CALLABLE_DATA: Memory(LOAD_DEREF in CallableData) = load_callable_data(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Stores to the data that this invocation passes to a callable shader.
    STORE_CALLABLE_DATA: Memory(STORE_DEREF in CallableData) = store_callable_data(offset: WORD, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;
    /// Loads from the data that this callable shader was given.
    LOAD_INCOMING_CALLABLE_DATA: Memory(LOAD_DEREF in IncomingCallableData)
        = load_incoming_callable_data(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Stores to the data that this callable shader was given.
    STORE_INCOMING_CALLABLE_DATA: Memory(STORE_DEREF in IncomingCallableData)
        = store_incoming_callable_data(offset: WORD, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;
    /// `execute_callable`, whose shader reads and writes the first `size` bytes of the callable data. Those hold a
    /// value of this type.
    EXECUTE_CALLABLE_WITH_DATA: RayTracing = execute_callable_with_data(sbt_index: WORD) [size: Range, data: Type],
        READS_MEMORY | WRITES_MEMORY | BARRIER;

    /// Loads from the attributes of the hit.
    LOAD_HIT_ATTRIBUTE: Memory(LOAD_DEREF in HitAttribute) = load_hit_attribute(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Stores to the attributes that `report_ray_intersection` reports.
    STORE_HIT_ATTRIBUTE: Memory(STORE_DEREF in HitAttribute) = store_hit_attribute(offset: WORD, value: Number(0))
        [access: Access, alignment: Alignment], WRITES_MEMORY;

    /// The resource of a variable that has no place in a descriptor set, or of the element at `index` of an array of
    /// them. For an atomic counter it is the buffer, which is accessed like a storage buffer.
    VARIABLE_RESOURCE: Descriptor = variable_resource(index: WORD) [mode: Mode, location: Base]
        -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The device address of a kernel's global or constant variable.
    VARIABLE_ADDRESS: Address = variable_address() [mode: Mode, location: Base]
        -> SCALAR, CAN_ELIMINATE | CAN_REORDER | UNIFORM;
}

impl crate::IntrinsicOp {
    /// For a call that passes a payload by offset: its form that takes a deref instead, and the payload's memory.
    pub fn with_payload_deref(self) -> Option<(Self, crate::Mode)> {
        PAYLOAD_CALLS.iter().find(|call| call.1 == self).map(|call| (call.0, call.2))
    }

    /// The inverse of [`with_payload_deref`](Self::with_payload_deref).
    pub(crate) fn with_payload_by_offset(self) -> Option<(Self, crate::Mode)> {
        PAYLOAD_CALLS.iter().find(|call| call.0 == self).map(|call| (call.1, call.2))
    }
}

/// Each call with a deref as its last source, its form without that, and the memory that the payload then lies in.
const PAYLOAD_CALLS: [(crate::IntrinsicOp, crate::IntrinsicOp, crate::Mode); 8] = {
    use crate::{IntrinsicOp as Op, Mode};
    [
        (Op::TRACE_RAY, Op::TRACE_RAY_WITH_PAYLOAD, Mode::RayPayload),
        (Op::EXECUTE_CALLABLE, Op::EXECUTE_CALLABLE_WITH_DATA, Mode::CallableData),
        (
            Op::LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD_DEREF,
            Op::LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD,
            Mode::TaskPayload,
        ),
        (Op::HIT_OBJECT_TRACE_RAY, Op::HIT_OBJECT_TRACE_RAY_WITH_PAYLOAD, Mode::RayPayload),
        (Op::HIT_OBJECT_EXECUTE_SHADER, Op::HIT_OBJECT_EXECUTE_SHADER_WITH_PAYLOAD, Mode::RayPayload),
        (Op::HIT_OBJECT_RECORD_HIT, Op::HIT_OBJECT_RECORD_HIT_WITH_ATTRIBUTES, Mode::HitObjectAttribute),
        (Op::HIT_OBJECT_RECORD_QUERY, Op::HIT_OBJECT_RECORD_QUERY_WITH_ATTRIBUTES, Mode::HitObjectAttribute),
        (Op::HIT_OBJECT_GET_ATTRIBUTES, Op::HIT_OBJECT_GET_ATTRIBUTES_BY_OFFSET, Mode::HitObjectAttribute),
    ]
};
