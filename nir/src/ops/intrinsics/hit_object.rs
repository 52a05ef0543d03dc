//! Hit objects, which part the tracing of a ray from the shader that its hit or miss runs, and reordering between the two.
//!
//! `object` is a deref of a hit object, and `attributes` one of a `hit_object_attribute` variable. Each op that takes
//! those or a payload has a second form, as `trace_ray` has. There they are the first `size` bytes of their memory.

intrinsics! {
    group 12;
    /// Like `trace_ray`, but records the closest hit or the miss, and runs no shader for it.
    HIT_OBJECT_TRACE_RAY: RayTracing = hit_object_trace_ray(
        object: Pointer, scene: Any, flags: WORD, cull_mask: WORD, sbt_offset: WORD, sbt_stride: WORD, miss_index: WORD,
        origin: Bits(32, 3), tmin: WORD, direction: Bits(32, 3), tmax: WORD, payload: Pointer
    ) [access: Access], READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// `hit_object_trace_ray` with its payload by offset.
    HIT_OBJECT_TRACE_RAY_WITH_PAYLOAD: RayTracing = hit_object_trace_ray_with_payload(
        object: Pointer, scene: Any, flags: WORD, cull_mask: WORD, sbt_offset: WORD, sbt_stride: WORD, miss_index: WORD,
        origin: Bits(32, 3), tmin: WORD, direction: Bits(32, 3), tmax: WORD
    ) [access: Access, size: Range, payload: Type], READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// Runs the closest-hit or miss shader of the object, unless it is empty.
    HIT_OBJECT_EXECUTE_SHADER: RayTracing = hit_object_execute_shader(object: Pointer, payload: Pointer) [],
        READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// `hit_object_execute_shader` with its payload by offset.
    HIT_OBJECT_EXECUTE_SHADER_WITH_PAYLOAD: RayTracing = hit_object_execute_shader_with_payload(object: Pointer)
        [size: Range, payload: Type], READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// May regroup the invocations, so that those whose hints agree in the low `bits` run together.
    REORDER: RayTracing = reorder(hint: WORD, bits: WORD) [], BARRIER;
    /// Like `reorder`, but the object's shader counts before the hint. Without a hint, `bits` is 0.
    HIT_OBJECT_REORDER: RayTracing = hit_object_reorder(object: Pointer, hint: WORD, bits: WORD) [],
        READS_MEMORY | BARRIER;
    /// Makes the object neither a hit nor a miss.
    HIT_OBJECT_RECORD_EMPTY: HitObject = hit_object_record_empty(object: Pointer) [], READS_MEMORY | WRITES_MEMORY;
    /// Records a miss.
    HIT_OBJECT_RECORD_MISS: HitObject = hit_object_record_miss(
        object: Pointer, flags: WORD, miss_index: WORD, origin: Bits(32, 3), tmin: WORD, direction: Bits(32, 3), tmax: WORD
    ) [], READS_MEMORY | WRITES_MEMORY;
    /// Records a hit. With the flag, `sbt_offset` is the index of the shader's record itself, and `sbt_stride` is 0.
    HIT_OBJECT_RECORD_HIT: HitObject = hit_object_record_hit(
        object: Pointer, scene: Any, instance: WORD, primitive: WORD, geometry: WORD, kind: WORD, sbt_offset: WORD,
        sbt_stride: WORD, origin: Bits(32, 3), tmin: WORD, direction: Bits(32, 3), tmax: WORD, attributes: Pointer
    ) [access: Access, by_index: Flag], READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// `hit_object_record_hit` with its attributes by offset.
    HIT_OBJECT_RECORD_HIT_WITH_ATTRIBUTES: HitObject = hit_object_record_hit_with_attributes(
        object: Pointer, scene: Any, instance: WORD, primitive: WORD, geometry: WORD, kind: WORD, sbt_offset: WORD,
        sbt_stride: WORD, origin: Bits(32, 3), tmin: WORD, direction: Bits(32, 3), tmax: WORD
    ) [access: Access, by_index: Flag, size: Range, attributes: Type], READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// Records the committed hit of a ray query. `kind` and the attributes count only for a hit in a box, and `kind` only
    /// with the flag.
    HIT_OBJECT_RECORD_QUERY: HitObject
        = hit_object_record_query(object: Pointer, query: Pointer, sbt_index: WORD, kind: WORD, attributes: Pointer)
        [has_kind: Flag], READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// `hit_object_record_query` with its attributes by offset.
    HIT_OBJECT_RECORD_QUERY_WITH_ATTRIBUTES: HitObject
        = hit_object_record_query_with_attributes(object: Pointer, query: Pointer, sbt_index: WORD, kind: WORD)
        [has_kind: Flag, size: Range, attributes: Type], READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// Changes which record of the shader binding table the object stands for.
    HIT_OBJECT_SET_SBT_INDEX: HitObject = hit_object_set_sbt_index(object: Pointer, sbt_index: WORD) [],
        READS_MEMORY | WRITES_MEMORY;
    /// Writes the attributes of the hit to the variable.
    HIT_OBJECT_GET_ATTRIBUTES: HitObject = hit_object_get_attributes(object: Pointer, attributes: Pointer) [],
        READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// `hit_object_get_attributes` with its attributes by offset.
    HIT_OBJECT_GET_ATTRIBUTES_BY_OFFSET: HitObject = hit_object_get_attributes_by_offset(object: Pointer)
        [size: Range, attributes: Type], READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// A value of the object, or one column of it.
    HIT_OBJECT_LOAD: HitObject = hit_object_load(object: Pointer) [value: HitObjectValue, column: Base]
        -> Bits(0, 0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Loads from the attributes that are recorded in, or were read from, a hit object.
    LOAD_HIT_OBJECT_ATTRIBUTE: Memory(LOAD_DEREF in HitObjectAttribute) = load_hit_object_attribute(offset: WORD)
        [access: Access, alignment: Alignment] -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Stores to those attributes.
    STORE_HIT_OBJECT_ATTRIBUTE: Memory(STORE_DEREF in HitObjectAttribute)
        = store_hit_object_attribute(offset: WORD, value: Number(0)) [access: Access, alignment: Alignment], WRITES_MEMORY;
}
