//! Variables whose meaning the pipeline fixes.

use Origin::{Divergent, FragmentVarying, Uniform, Varying};

use crate::Stage;

enum_table! {
    /// The meaning of a built-in variable or block member. The numbers are SPIR-V's.
    pub enum BuiltIn {
        Position = 0 "position" => Varying,
        PointSize = 1 "point_size" => Varying,
        ClipDistance = 3 "clip_distance" => Varying,
        CullDistance = 4 "cull_distance" => Varying,
        VertexId = 5 "vertex_id" => Divergent,
        InstanceId = 6 "instance_id" => Divergent,
        PrimitiveId = 7 "primitive_id" => FragmentVarying,
        InvocationId = 8 "invocation_id" => Divergent,
        Layer = 9 "layer" => Varying,
        ViewportIndex = 10 "viewport_index" => Varying,
        TessLevelOuter = 11 "tess_level_outer" => Varying,
        TessLevelInner = 12 "tess_level_inner" => Varying,
        TessCoord = 13 "tess_coord" => Divergent,
        PatchVertices = 14 "patch_vertices" => Uniform,
        FragCoord = 15 "frag_coord" => Divergent,
        PointCoord = 16 "point_coord" => Divergent,
        FrontFacing = 17 "front_facing" => Divergent,
        SampleId = 18 "sample_id" => Divergent,
        SamplePosition = 19 "sample_position" => Divergent,
        SampleMask = 20 "sample_mask" => Divergent,
        FragDepth = 22 "frag_depth" => Divergent,
        HelperInvocation = 23 "helper_invocation" => Divergent,
        NumWorkgroups = 24 "num_workgroups" => Uniform,
        WorkgroupSize = 25 "workgroup_size" => Uniform,
        WorkgroupId = 26 "workgroup_id" => Uniform,
        LocalInvocationId = 27 "local_invocation_id" => Divergent,
        GlobalInvocationId = 28 "global_invocation_id" => Divergent,
        LocalInvocationIndex = 29 "local_invocation_index" => Divergent,
        WorkDim = 30 "work_dim" => Uniform,
        GlobalSize = 31 "global_size" => Uniform,
        EnqueuedWorkgroupSize = 32 "enqueued_workgroup_size" => Uniform,
        GlobalOffset = 33 "global_offset" => Uniform,
        GlobalLinearId = 34 "global_linear_id" => Divergent,
        SubgroupSize = 36 "subgroup_size" => Uniform,
        SubgroupMaxSize = 37 "subgroup_max_size" => Uniform,
        NumSubgroups = 38 "num_subgroups" => Uniform,
        NumEnqueuedSubgroups = 39 "num_enqueued_subgroups" => Uniform,
        SubgroupId = 40 "subgroup_id" => Uniform,
        SubgroupLocalInvocationId = 41 "subgroup_local_invocation_id" => Divergent,
        VertexIndex = 42 "vertex_index" => Divergent,
        InstanceIndex = 43 "instance_index" => Divergent,
        CoreIdArm = 4160 "core_id_arm" => Divergent,
        CoreCountArm = 4161 "core_count_arm" => Divergent,
        CoreMaxIdArm = 4162 "core_max_id_arm" => Divergent,
        WarpIdArm = 4163 "warp_id_arm" => Divergent,
        WarpMaxIdArm = 4164 "warp_max_id_arm" => Divergent,
        SubgroupEqMask = 4416 "subgroup_eq_mask" => Divergent,
        SubgroupGeMask = 4417 "subgroup_ge_mask" => Divergent,
        SubgroupGtMask = 4418 "subgroup_gt_mask" => Divergent,
        SubgroupLeMask = 4419 "subgroup_le_mask" => Divergent,
        SubgroupLtMask = 4420 "subgroup_lt_mask" => Divergent,
        BaseVertex = 4424 "base_vertex" => Uniform,
        BaseInstance = 4425 "base_instance" => Uniform,
        DrawIndex = 4426 "draw_index" => Uniform,
        PrimitiveShadingRate = 4432 "primitive_shading_rate" => Divergent,
        DeviceIndex = 4438 "device_index" => Uniform,
        ViewIndex = 4440 "view_index" => Divergent,
        ShadingRate = 4444 "shading_rate" => Divergent,
        BaryCoordNoPerspAmd = 4992 "bary_coord_no_persp_amd" => Divergent,
        BaryCoordNoPerspCentroidAmd = 4993 "bary_coord_no_persp_centroid_amd" => Divergent,
        BaryCoordNoPerspSampleAmd = 4994 "bary_coord_no_persp_sample_amd" => Divergent,
        BaryCoordSmoothAmd = 4995 "bary_coord_smooth_amd" => Divergent,
        BaryCoordSmoothCentroidAmd = 4996 "bary_coord_smooth_centroid_amd" => Divergent,
        BaryCoordSmoothSampleAmd = 4997 "bary_coord_smooth_sample_amd" => Divergent,
        BaryCoordPullModelAmd = 4998 "bary_coord_pull_model_amd" => Divergent,
        FragStencilRef = 5014 "frag_stencil_ref" => Divergent,
        SamplerHeap = 5122 "sampler_heap" => Divergent,
        ResourceHeap = 5123 "resource_heap" => Divergent,
        ViewportMaskNv = 5253 "viewport_mask_nv" => Varying,
        PositionPerViewNv = 5261 "position_per_view_nv" => Varying,
        ViewportMaskPerViewNv = 5262 "viewport_mask_per_view_nv" => Varying,
        FullyCovered = 5264 "fully_covered" => Divergent,
        TaskCountNv = 5274 "task_count_nv" => Divergent,
        PrimitiveCountNv = 5275 "primitive_count_nv" => Divergent,
        PrimitiveIndicesNv = 5276 "primitive_indices_nv" => Divergent,
        ClipDistancePerViewNv = 5277 "clip_distance_per_view_nv" => Varying,
        CullDistancePerViewNv = 5278 "cull_distance_per_view_nv" => Varying,
        LayerPerViewNv = 5279 "layer_per_view_nv" => Varying,
        MeshViewCountNv = 5280 "mesh_view_count_nv" => Uniform,
        MeshViewIndicesNv = 5281 "mesh_view_indices_nv" => Uniform,
        BaryCoord = 5286 "bary_coord" => Divergent,
        BaryCoordNoPersp = 5287 "bary_coord_no_persp" => Divergent,
        FragSize = 5292 "frag_size" => Divergent,
        FragInvocationCount = 5293 "frag_invocation_count" => Divergent,
        PrimitivePointIndices = 5294 "primitive_point_indices" => Divergent,
        PrimitiveLineIndices = 5295 "primitive_line_indices" => Divergent,
        PrimitiveTriangleIndices = 5296 "primitive_triangle_indices" => Divergent,
        CullPrimitive = 5299 "cull_primitive" => Divergent,
        LaunchId = 5319 "launch_id" => Divergent,
        LaunchSize = 5320 "launch_size" => Uniform,
        WorldRayOrigin = 5321 "world_ray_origin" => Divergent,
        WorldRayDirection = 5322 "world_ray_direction" => Divergent,
        ObjectRayOrigin = 5323 "object_ray_origin" => Divergent,
        ObjectRayDirection = 5324 "object_ray_direction" => Divergent,
        RayTmin = 5325 "ray_tmin" => Divergent,
        RayTmax = 5326 "ray_tmax" => Divergent,
        InstanceCustomIndex = 5327 "instance_custom_index" => Divergent,
        ObjectToWorld = 5330 "object_to_world" => Divergent,
        WorldToObject = 5331 "world_to_object" => Divergent,
        HitT = 5332 "hit_t" => Divergent,
        HitKind = 5333 "hit_kind" => Divergent,
        HitTriangleVertexPositions = 5335 "hit_triangle_vertex_positions" => Divergent,
        IncomingRayFlags = 5351 "incoming_ray_flags" => Divergent,
        RayGeometryIndex = 5352 "ray_geometry_index" => Divergent,
        WarpsPerSm = 5374 "warps_per_sm" => Divergent,
        SmCount = 5375 "sm_count" => Divergent,
        WarpId = 5376 "warp_id" => Divergent,
        SmId = 5377 "sm_id" => Divergent,
        ClusterId = 5436 "cluster_id" => Divergent,
        CullMask = 6021 "cull_mask" => Divergent,
    }

    struct Row {
        origin: Origin,
    }
}

/// Where the value of a built-in comes from when it is an input.
enum Origin {
    /// An earlier stage writes it.
    Varying,
    /// An earlier stage writes it for a fragment shader. In other stages it is a divergent system value.
    FragmentVarying,
    /// A system value that may differ within a subgroup. Also the entry of a built-in that is only ever an output.
    Divergent,
    /// A system value that is the same in the whole subgroup.
    Uniform,
}

impl BuiltIn {
    /// Whether an input with this meaning comes from the pipeline itself, and not from an earlier stage.
    pub const fn is_system_value(self, stage: Stage) -> bool {
        match self.row().origin {
            Varying => false,
            FragmentVarying => !matches!(stage, Stage::Fragment),
            Divergent | Uniform => true,
        }
    }

    /// Whether all invocations of a subgroup see the same value.
    pub(crate) const fn is_uniform(self) -> bool {
        matches!(self.row().origin, Uniform)
    }
}
