//! The value types of the [indices](crate::index) of atomics, barriers, rays, cooperative matrices and block matching.

use Owner::{Hit, Query};

use crate::BaseType::{self, Bool, Float32, Int32, Uint32};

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
    /// How a barrier or an atomic orders memory, and which memory. The bits are SPIR-V's, except that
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

enum_table! {
    /// What `rq_load` reads.
    pub enum RayQueryValue {
        Tmin = 0 "tmin" => (Float32, 1, 1, Query),
        Flags = 1 "flags" => (Uint32, 1, 1, Query),
        WorldRayDirection = 2 "world_ray_direction" => (Float32, 3, 1, Query),
        WorldRayOrigin = 3 "world_ray_origin" => (Float32, 3, 1, Query),
        CandidateAabbOpaque = 4 "candidate_aabb_opaque" => (Bool, 1, 1, Query),
        IntersectionType = 5 "intersection_type" => (Uint32, 1, 1, Hit),
        T = 6 "t" => (Float32, 1, 1, Hit),
        InstanceCustomIndex = 7 "instance_custom_index" => (Uint32, 1, 1, Hit),
        InstanceId = 8 "instance_id" => (Uint32, 1, 1, Hit),
        InstanceSbtOffset = 9 "instance_sbt_offset" => (Uint32, 1, 1, Hit),
        GeometryIndex = 10 "geometry_index" => (Uint32, 1, 1, Hit),
        PrimitiveIndex = 11 "primitive_index" => (Uint32, 1, 1, Hit),
        Barycentrics = 12 "barycentrics" => (Float32, 2, 1, Hit),
        FrontFace = 13 "front_face" => (Bool, 1, 1, Hit),
        ObjectRayDirection = 14 "object_ray_direction" => (Float32, 3, 1, Hit),
        ObjectRayOrigin = 15 "object_ray_origin" => (Float32, 3, 1, Hit),
        /// One of four columns.
        ObjectToWorld = 16 "object_to_world" => (Float32, 3, 4, Hit),
        /// One of four columns.
        WorldToObject = 17 "world_to_object" => (Float32, 3, 4, Hit),
        /// One of three vertices.
        TriangleVertexPositions = 18 "triangle_vertex_positions" => (Float32, 3, 3, Hit),
        ClusterId = 19 "cluster_id" => (Int32, 1, 1, Hit),
    }

    struct RayQueryRow {
        base: BaseType,
        components: u8,
        columns: u32,
        owner: Owner,
    }
}

/// What a value of a ray query describes.
enum Owner {
    /// The query as a whole.
    Query,
    /// Either the candidate or the committed hit, as the instruction chooses.
    Hit,
}

impl RayQueryValue {
    /// The type of the value, or of one of its columns.
    pub const fn column_type(self) -> (crate::BaseType, u8) {
        (self.row().base, self.row().components)
    }

    /// The number of columns or vertices, which is 1 for a scalar or a vector.
    pub const fn columns(self) -> u32 {
        self.row().columns
    }

    /// Whether the candidate and the committed hit each have this value.
    pub const fn is_per_hit(self) -> bool {
        matches!(self.row().owner, Hit)
    }
}

enum_table! {
    /// What `hit_object_load` reads.
    pub enum HitObjectValue {
        IsEmpty = 0 "is_empty" => (Bool, 1, 1),
        IsHit = 1 "is_hit" => (Bool, 1, 1),
        IsMiss = 2 "is_miss" => (Bool, 1, 1),
        Tmin = 3 "tmin" => (Float32, 1, 1),
        Tmax = 4 "tmax" => (Float32, 1, 1),
        Flags = 5 "flags" => (Uint32, 1, 1),
        Time = 6 "time" => (Float32, 1, 1),
        WorldRayOrigin = 7 "world_ray_origin" => (Float32, 3, 1),
        WorldRayDirection = 8 "world_ray_direction" => (Float32, 3, 1),
        ObjectRayOrigin = 9 "object_ray_origin" => (Float32, 3, 1),
        ObjectRayDirection = 10 "object_ray_direction" => (Float32, 3, 1),
        /// One of four columns.
        ObjectToWorld = 11 "object_to_world" => (Float32, 3, 4),
        /// One of four columns.
        WorldToObject = 12 "world_to_object" => (Float32, 3, 4),
        /// One of three vertices.
        TriangleVertexPositions = 13 "triangle_vertex_positions" => (Float32, 3, 3),
        InstanceCustomIndex = 14 "instance_custom_index" => (Uint32, 1, 1),
        InstanceId = 15 "instance_id" => (Uint32, 1, 1),
        GeometryIndex = 16 "geometry_index" => (Uint32, 1, 1),
        PrimitiveIndex = 17 "primitive_index" => (Uint32, 1, 1),
        HitKind = 18 "hit_kind" => (Uint32, 1, 1),
        /// The index of its record in the shader binding table.
        SbtIndex = 19 "sbt_index" => (Uint32, 1, 1),
        /// The low and the high word of the address of that record's data.
        ShaderRecordAddress = 20 "shader_record_address" => (Uint32, 2, 1),
        ClusterId = 21 "cluster_id" => (Int32, 1, 1),
    }
    struct HitObjectRow {
        base: BaseType,
        components: u8,
        columns: u32,
    }
}

impl HitObjectValue {
    /// The type of the value, or of one of its columns.
    pub const fn column_type(self) -> (crate::BaseType, u8) {
        (self.row().base, self.row().components)
    }

    /// The number of columns or vertices, which is 1 for a scalar or a vector.
    pub const fn columns(self) -> u32 {
        self.row().columns
    }
}

numbered_enum! {
    /// What `block_match` gives: sums of squared (SSD) or of absolute (SAD) differences.
    pub enum BlockMatch {
        /// The sum for each component.
        Ssd = 0 "ssd",
        Sad = 1 "sad",
        /// The least or the greatest sum within the sampler's window, and where it is.
        WindowSsd = 2 "window_ssd",
        WindowSad = 3 "window_sad",
        /// The sums of the first component for four neighbouring target blocks.
        GatherSsd = 4 "gather_ssd",
        GatherSad = 5 "gather_sad",
    }
}

flags! {
    /// How a cooperative multiply-add treats integers. The bits are SPIR-V's.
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
