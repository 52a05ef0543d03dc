//! The column of the intrinsic table that says what kind of operation a row is.
//!
//! Code that treats a kind of op in a special way asks this column. It never compares op numbers, because a new op
//! gets the next free number and not one beside its relatives.

numbered_enum! {
    /// The kind of an intrinsic, as [`IntrinsicOp::family`](crate::IntrinsicOp::family) gives it.
    ///
    /// An op never changes its family. A later release may add families, and ops to any family. Lowering an access
    /// [to its form by address](crate::IntrinsicOp::by_address) keeps its family.
    pub enum IntrinsicFamily {
        /// A driver's own intrinsic, from [`Shader::declare_intrinsic`](crate::Shader::declare_intrinsic).
        Declared = 0 "declared",
        /// A plain load, store or copy, through a deref or by address.
        Memory = 1 "memory",
        /// An atomic access through a deref, by address or to a texel. One to a texel has an
        /// [`Image`](crate::index::Image) index.
        Atomic = 2 "atomic",
        /// Compares pointers, or gives the size or mode of what one points to, without accessing that memory.
        PointerQuery = 3 "pointer_query",
        /// Gives the address of memory as an integer.
        Address = 4 "address",
        /// A control barrier, a memory barrier, or an end of a critical section.
        Barrier = 5 "barrier",
        /// Discards the fragment.
        Discard = 6 "discard",
        /// Passes vertices, primitives or mesh workgroups to the next stage.
        Emit = 7 "emit",
        /// The difference of a value between neighbouring invocations of a quad.
        Derivative = 8 "derivative",
        /// Interpolates an input variable at a chosen position.
        Interpolation = 9 "interpolation",
        /// A query of, or a non-atomic access to, a storage image or an attachment; or a test of sparse residency.
        Image = 10 "image",
        /// A subgroup or quad operation, or an operation on a ballot.
        Subgroup = 11 "subgroup",
        /// Calls, reports to or ends a shader of a ray-tracing pipeline, or reorders its invocations.
        RayTracing = 12 "ray_tracing",
        /// An operation on a ray query.
        RayQuery = 13 "ray_query",
        /// An operation on cooperative matrices, including their loads and stores.
        CooperativeMatrix = 14 "cooperative_matrix",
        /// Reads state that changes as the invocation runs and that no variable holds, such as a clock.
        State = 15 "state",
        /// Prints a formatted message.
        Print = 16 "print",
        /// Gives the word that stands for a descriptor after lowering.
        Descriptor = 17 "descriptor",
        /// Accesses a lowered input or output by its [`Slot`](crate::Slot).
        Io = 18 "io",
        /// Gives the barycentric coordinates at which lowered inputs are interpolated.
        Barycentric = 19 "barycentric",
        /// Loads a lowered built-in input that no earlier stage writes.
        SystemValue = 20 "system_value",
        /// Declares, loads or stores a register, which takes the place of phis out of SSA form.
        Register = 21 "register",
        /// Records in or reads from a hit object, without running a shader.
        HitObject = 22 "hit_object",
        /// An access to, or a query of, a tensor.
        Tensor = 23 "tensor",
        /// Filters or compares whole blocks of a texture.
        ImageProcessing = 24 "image_processing",
        /// Ends the invocation with a message for the application, and soon all others.
        Abort = 25 "abort",
        /// Gives its source again, and only restricts the optimiser. A machine needs no more than a move.
        Opaque = 26 "opaque",
    }
}
