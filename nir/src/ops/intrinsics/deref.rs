//! Memory accesses through derefs.

intrinsics! {
    group 0;

    /// Loads a scalar, a vector or a pointer.
    LOAD_DEREF: Memory = load_deref(pointer: Pointer) [access: Access, alignment: Alignment]
        -> PointeeOf(0), CAN_ELIMINATE | READS_MEMORY;
    /// Stores a scalar, a vector or a pointer. One component of a vector is stored through a deref of it.
    STORE_DEREF: Memory = store_deref(pointer: Pointer, value: PointeeOf(0)) [access: Access, alignment: Alignment],
        WRITES_MEMORY;
    /// Copies an object to one of the same type. Copies between layouts are loads and stores.
    COPY_DEREF: Memory = copy_deref(target: Pointer, source: Pointer) [access: Access, source_access: SourceAccess],
        READS_MEMORY | WRITES_MEMORY;
    /// The number of elements in a runtime array that is the last member of a buffer.
    DEREF_ARRAY_LENGTH: PointerQuery = deref_array_length(array: Pointer) [access: Access]
        -> SCALAR, CAN_ELIMINATE | CAN_REORDER;
    /// The address that a deref points to. A cast turns it into a deref again. In a storage buffer it is a device address.
    DEREF_ADDRESS: Address = deref_address(pointer: Pointer) [] -> SCALAR, CAN_ELIMINATE | CAN_REORDER;
    /// Whether two derefs point to the same place.
    DEREF_EQUAL: PointerQuery = deref_equal(a: Pointer, b: Like(0)) [] -> BOOL, CAN_ELIMINATE | CAN_REORDER;
    /// The number of elements from `b` to `a`, which point into the same array.
    DEREF_DIFFERENCE: PointerQuery = deref_difference(a: Pointer, b: Like(0)) [stride: Stride] -> SCALAR,
        CAN_ELIMINATE | CAN_REORDER;
    /// Whether a generic pointer points into memory of a mode.
    DEREF_MODE_IS: PointerQuery = deref_mode_is(pointer: Pointer) [mode: Mode] -> BOOL, CAN_ELIMINATE | CAN_REORDER;
}
