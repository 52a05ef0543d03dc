//! Descriptors, inputs, outputs, system values and registers, once their variables or phis are lowered.
//!
//! A *resource* is a word that stands for a descriptor. Textures, images, ray tracing and buffer accesses take one.
//!
//! An input or output lies `offset` slots after its `slot`, in a variable or member that spans `range` slots. A slot
//! is a location, or one element of a built-in array. `component` counts 32 bits, and no access leaves its slot.

intrinsics! {
    group 10;

    /// The resource at an index in a binding of `count` descriptors. A count of 0 is left to the pipeline layout.
    /// It also has a resource type, which tells read-only from writable.
    RESOURCE_INDEX: Descriptor = resource_index(index: WORD)
        [set: DescriptorSet, binding: Binding, descriptor_type: DescriptorType, count: Range]
        -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The resource of a handle that has no binding: one in a descriptor heap, say.
    DEREF_RESOURCE: Descriptor = deref_resource(descriptor: Pointer) [] -> WORD, CAN_ELIMINATE | CAN_REORDER;

    /// An input that is not interpolated.
    LOAD_INPUT: Io = load_input(offset: WORD)
        [slot: Slot, component: Component, range: Range, dest_type: DestType, qualifiers: Qualifiers]
        -> Bits(0, 0), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// An input of one vertex of the primitive or patch.
    LOAD_PER_VERTEX_INPUT: Io = load_per_vertex_input(vertex: WORD, offset: WORD)
        [slot: Slot, component: Component, range: Range, dest_type: DestType, qualifiers: Qualifiers]
        -> Bits(0, 0), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// A fragment's input at the position that a `load_barycentric_*` gave.
    LOAD_INTERPOLATED_INPUT: Io = load_interpolated_input(barycentric: Bits(32, 2), offset: WORD)
        [slot: Slot, component: Component, range: Range, dest_type: DestType, qualifiers: Qualifiers]
        -> Number(0), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// Reads an output back.
    LOAD_OUTPUT: Io = load_output(offset: WORD)
        [slot: Slot, component: Component, range: Range, dest_type: DestType, qualifiers: Qualifiers]
        -> Bits(0, 0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Reads an output of one vertex back, or of one primitive if the qualifiers say so.
    LOAD_PER_VERTEX_OUTPUT: Io = load_per_vertex_output(vertex: WORD, offset: WORD)
        [slot: Slot, component: Component, range: Range, dest_type: DestType, qualifiers: Qualifiers]
        -> Bits(0, 0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Writes an output.
    STORE_OUTPUT: Io = store_output(offset: WORD, value: Bits(0, 0))
        [slot: Slot, component: Component, range: Range, source_type: SourceType, qualifiers: Qualifiers],
        WRITES_MEMORY;
    /// Writes an output of one vertex, or of one primitive if the qualifiers say so.
    STORE_PER_VERTEX_OUTPUT: Io = store_per_vertex_output(vertex: WORD, offset: WORD, value: Bits(0, 0))
        [slot: Slot, component: Component, range: Range, source_type: SourceType, qualifiers: Qualifiers],
        WRITES_MEMORY;

    /// The barycentric coordinates of the pixel's centre.
    LOAD_BARYCENTRIC_PIXEL: Barycentric = load_barycentric_pixel() [no_perspective: Flag]
        -> Bits(32, 2), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// The barycentric coordinates of the centroid of the covered samples.
    LOAD_BARYCENTRIC_CENTROID: Barycentric = load_barycentric_centroid() [no_perspective: Flag]
        -> Bits(32, 2), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// The barycentric coordinates of the sample that is being shaded.
    LOAD_BARYCENTRIC_SAMPLE: Barycentric = load_barycentric_sample() [no_perspective: Flag]
        -> Bits(32, 2), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// The barycentric coordinates of a sample.
    LOAD_BARYCENTRIC_AT_SAMPLE: Barycentric = load_barycentric_at_sample(sample: WORD) [no_perspective: Flag]
        -> Bits(32, 2), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// The barycentric coordinates of an offset from the pixel's centre.
    LOAD_BARYCENTRIC_AT_OFFSET: Barycentric = load_barycentric_at_offset(offset: Bits(32, 2)) [no_perspective: Flag]
        -> Bits(32, 2), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;

    /// A built-in input that no earlier stage writes, or one element or column of it.
    LOAD_SYSTEM_VALUE: SystemValue = load_system_value() [built_in: BuiltIn, element: Base, dest_type: DestType]
        -> Bits(0, 0), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// Like `load_system_value`, for one that may change as the invocation runs.
    LOAD_VOLATILE_SYSTEM_VALUE: SystemValue = load_volatile_system_value()
        [built_in: BuiltIn, element: Base, dest_type: DestType] -> Bits(0, 0), CAN_ELIMINATE | DIVERGENT;

    /// Declares a register of the result's shape. Only `load_reg` and `store_reg` use the result.
    DECL_REG: Register = decl_reg() [] -> Bits(0, 0), CAN_ELIMINATE;
    /// What was last stored in a register.
    LOAD_REG: Register = load_reg(register: Bits(0, 0)) [] -> Like(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Sets a register.
    STORE_REG: Register = store_reg(register: Bits(0, 0), value: Like(0)) [], WRITES_MEMORY;

    /// A system value that varies across the pixel, such as `bary_coord`, at the result of a `load_barycentric_*`.
    LOAD_INTERPOLATED_SYSTEM_VALUE: SystemValue = load_interpolated_system_value(barycentric: Bits(32, 2))
        [built_in: BuiltIn, dest_type: DestType, qualifiers: Qualifiers]
        -> Number(0), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
}
