//! Tensors.
//!
//! `tensor` is a deref of a tensor, or what the driver lowered that to, and the index `type` is its type. `coord` has
//! an unsigned integer for each dimension, the outermost first. A value's components are neighbours in the innermost one.

intrinsics! {
    group 13;
    /// Reads 1 to 4 elements. With the flag, one that lies outside the tensor reads as the constant `outside`.
    TENSOR_LOAD: Tensor = tensor_load(tensor: Any, coord: Number(0), outside: Bits(0, 1))
        [tensor_type: Type, access: Access, has_outside: Flag] -> Bits(0, 0), CAN_ELIMINATE | READS_MEMORY;
    /// Writes 1 to 4 elements.
    TENSOR_STORE: Tensor = tensor_store(tensor: Any, coord: Number(0), elements: Bits(0, 0))
        [tensor_type: Type, access: Access], WRITES_MEMORY;
    /// The length of one dimension.
    TENSOR_SIZE: Tensor = tensor_size(tensor: Any) [tensor_type: Type, access: Access, dimension: Base]
        -> SCALAR, CAN_ELIMINATE | CAN_REORDER;
}
