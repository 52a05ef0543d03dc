//! The types of the indices that only intrinsics have.

numbered_enum! {
    /// How an atomic combines memory with its data. A subtraction adds the negated data.
    pub enum AtomicOp {
        Iadd = 0 "iadd",
        Imin = 1 "imin",
        Umin = 2 "umin",
        Imax = 3 "imax",
        Umax = 4 "umax",
        Iand = 5 "iand",
        Ior = 6 "ior",
        Ixor = 7 "ixor",
        /// Replaces the value, which may be an integer or a float.
        Xchg = 8 "xchg",
        Fadd = 9 "fadd",
        Fmin = 10 "fmin",
        Fmax = 11 "fmax",
    }
}

flags! {
    /// How a barrier or an atomic orders memory, and which memory. The bits are Khronos's, except that
    /// acquire-release is `ACQUIRE | RELEASE`. A value has both an ordering and a kind of memory, or is empty.
    pub struct MemorySemantics(u16): u32 {
        /// Later accesses stay after it.
        const ACQUIRE = 1 << 1;
        /// Earlier accesses stay before it.
        const RELEASE = 1 << 2;
        /// All such operations have one order. Only kernels ask for it, along with both orderings above.
        const SEQUENTIAL = 1 << 4;
        /// Storage buffers and device addresses.
        const BUFFER = 1 << 6;
        /// Workgroup memory and task payloads.
        const SHARED = 1 << 8;
        /// A kernel's global memory.
        const GLOBAL = 1 << 9;
        /// OpenGL's atomic counters.
        const ATOMIC_COUNTER = 1 << 10;
        /// Storage images.
        const IMAGE = 1 << 11;
        /// Outputs.
        const OUTPUT = 1 << 12;
        /// Earlier writes become available. Without Vulkan's memory model every release does that, unflagged.
        const MAKE_AVAILABLE = 1 << 13;
        /// Available writes become visible. Without Vulkan's memory model every acquire does that, unflagged.
        const MAKE_VISIBLE = 1 << 14;
    }
}

numbered_enum! {
    /// What `rq_load` reads. From `IntersectionType` on, each belongs to the candidate or the committed hit.
    pub enum RayQueryValue {
        Tmin = 0 "tmin",
        Flags = 1 "flags",
        WorldRayDirection = 2 "world_ray_direction",
        WorldRayOrigin = 3 "world_ray_origin",
        CandidateAabbOpaque = 4 "candidate_aabb_opaque",
        IntersectionType = 5 "intersection_type",
        T = 6 "t",
        InstanceCustomIndex = 7 "instance_custom_index",
        InstanceId = 8 "instance_id",
        InstanceSbtOffset = 9 "instance_sbt_offset",
        GeometryIndex = 10 "geometry_index",
        PrimitiveIndex = 11 "primitive_index",
        Barycentrics = 12 "barycentrics",
        FrontFace = 13 "front_face",
        ObjectRayDirection = 14 "object_ray_direction",
        ObjectRayOrigin = 15 "object_ray_origin",
        /// One of four columns.
        ObjectToWorld = 16 "object_to_world",
        /// One of four columns.
        WorldToObject = 17 "world_to_object",
        /// One of three vertices.
        TriangleVertexPositions = 18 "triangle_vertex_positions",
        ClusterId = 19 "cluster_id",
    }
}

impl RayQueryValue {
    /// The type of the value, or of one of its columns.
    pub const fn column_type(self) -> (crate::BaseType, u8) {
        use crate::BaseType::{Bool, Float32, Int32, Uint32};
        match self {
            Self::CandidateAabbOpaque | Self::FrontFace => (Bool, 1),
            Self::Tmin | Self::T => (Float32, 1),
            Self::ClusterId => (Int32, 1),
            Self::Barycentrics => (Float32, 2),
            Self::Flags
            | Self::IntersectionType
            | Self::InstanceCustomIndex
            | Self::InstanceId
            | Self::InstanceSbtOffset
            | Self::GeometryIndex
            | Self::PrimitiveIndex => (Uint32, 1),
            _ => (Float32, 3),
        }
    }

    /// The number of columns or vertices, which is 1 for a scalar or a vector.
    pub const fn columns(self) -> u32 {
        match self {
            Self::ObjectToWorld | Self::WorldToObject => 4,
            Self::TriangleVertexPositions => 3,
            _ => 1,
        }
    }

    /// Whether the candidate and the committed hit each have this value.
    pub const fn is_per_hit(self) -> bool {
        self.number() >= Self::IntersectionType.number()
    }
}

flags! {
    /// How a cooperative multiply-add treats integers. The bits are Khronos's.
    pub struct MulAddFlags(u8): u32 {
        /// The elements of `a` are signed.
        const A_SIGNED = 1;
        /// The elements of `b` are signed.
        const B_SIGNED = 1 << 1;
        /// The elements of `c` are signed.
        const C_SIGNED = 1 << 2;
        /// The elements of the result are signed.
        const RESULT_SIGNED = 1 << 3;
        /// The addition saturates.
        const SATURATE = 1 << 4;
    }
}
