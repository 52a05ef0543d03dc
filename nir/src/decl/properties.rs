//! What a shader declares about how its stage runs.

use crate::{BuiltIn, Mode, Slot};

numbered_enum! {
    /// A kind of primitive that a stage reads or writes.
    pub enum Primitive {
        Points = 0 "points",
        Lines = 1 "lines",
        LinesAdjacency = 2 "lines_adjacency",
        LineStrip = 3 "line_strip",
        Triangles = 4 "triangles",
        TrianglesAdjacency = 5 "triangles_adjacency",
        TriangleStrip = 6 "triangle_strip",
        Quads = 7 "quads",
        Isolines = 8 "isolines",
    }
}

numbered_enum! {
    /// How the tessellator divides an edge.
    pub enum TessSpacing {
        Equal = 0 "equal",
        FractionalEven = 1 "fractional_even",
        FractionalOdd = 2 "fractional_odd",
    }
}

numbered_enum! {
    /// How a written depth or stencil reference relates to the one that it replaces.
    pub enum DepthLayout {
        Greater = 0 "greater",
        Less = 1 "less",
        Unchanged = 2 "unchanged",
    }
}

flags! {
    /// The switches of a stage.
    pub struct StageFlags(u64): u64 {
        /// Fragment coordinates start at the lower left, not the upper left.
        const ORIGIN_LOWER_LEFT = 1;
        /// Pixel centres are at whole coordinates.
        const PIXEL_CENTER_INTEGER = 1 << 1;
        /// Depth and stencil tests run before the shader.
        const EARLY_FRAGMENT_TESTS = 1 << 2;
        /// Depth and stencil tests may run both before and after the shader.
        const EARLY_AND_LATE_FRAGMENT_TESTS = 1 << 3;
        /// The sample mask shows coverage after the early tests.
        const POST_DEPTH_COVERAGE = 1 << 4;
        /// The shader writes depth.
        const DEPTH_REPLACING = 1 << 5;
        /// The shader writes the stencil reference.
        const STENCIL_REPLACING = 1 << 6;
        /// Critical sections exclude each other for a pixel.
        const PIXEL_INTERLOCK = 1 << 7;
        /// Critical sections exclude each other for a sample.
        const SAMPLE_INTERLOCK = 1 << 8;
        /// Critical sections run in primitive order.
        const INTERLOCK_ORDERED = 1 << 9;
        /// Reads of colour tile images ignore rasterization order.
        const NON_COHERENT_COLOR_READS = 1 << 10;
        /// Reads of the depth tile image ignore rasterization order.
        const NON_COHERENT_DEPTH_READS = 1 << 11;
        /// Reads of the stencil tile image ignore rasterization order.
        const NON_COHERENT_STENCIL_READS = 1 << 12;
        /// The tessellator's triangles wind clockwise.
        const CLOCKWISE = 1 << 13;
        /// The tessellator's triangles wind counterclockwise.
        const COUNTERCLOCKWISE = 1 << 14;
        /// The tessellator makes points.
        const POINT_MODE = 1 << 15;
        /// Outputs are captured by transform feedback.
        const TRANSFORM_FEEDBACK = 1 << 16;
        /// Derivatives group a workgroup's invocations in squares of four.
        const DERIVATIVE_QUADS = 1 << 17;
        /// Derivatives group a workgroup's invocations in runs of four.
        const DERIVATIVE_LINEAR = 1 << 18;
        /// Invocations reconverge as early as the control-flow tree allows.
        const MAXIMAL_RECONVERGENCE = 1 << 19;
        /// A subgroup that enters a construct together leaves it together.
        const SUBGROUP_UNIFORM_CONTROL_FLOW = 1 << 20;
        /// Derivatives need only their quad to be active.
        const QUAD_DERIVATIVES = 1 << 21;
        /// Quads are always filled with helper invocations.
        const FULL_QUADS = 1 << 22;
        /// Memory follows Vulkan's memory model.
        const VULKAN_MEMORY_MODEL = 1 << 23;
        /// The shader is written for OpenGL.
        const OPENGL = 1 << 24;
        /// The workgroup's memory starts as zeros. Set where `explicit-io` takes the initializers away.
        const ZERO_SHARED_MEMORY = 1 << 25;
        /// The fragment shader runs once for each sample, because it statically uses `SampleId`, `SamplePosition` or an
        /// input that is interpolated at each sample. It stays set when the code that reads them is dead.
        const SAMPLE_SHADING = 1 << 26;
        /// Critical sections exclude each other for all pixels of a coarse fragment.
        const SHADING_RATE_INTERLOCK = 1 << 27;
        /// The mesh pipeline is NVIDIA's. Counts are outputs and not intrinsics, the primitives' indices are one flat
        /// array, and the task payload is passed when the task shader ends.
        const NV_MESH = 1 << 28;
        /// Hit objects and reordering come from NVIDIA's extension. They mean the same as otherwise.
        const NV_REORDERING = 1 << 29;
        /// The flags of a ray may force opacity micromaps to two states.
        const OPACITY_MICROMAPS = 1 << 30;
        /// A storage buffer may hold 4 GiB or more, so that offsets into it need 64 bits.
        const INDEXING_64 = 1 << 31;
        /// A division by zero, an overflow or a conversion out of range spoils its result, and nothing else.
        const ARITHMETIC_POISON = 1 << 32;
    }
}

flags! {
    /// How floats of one size round and treat denormals. What an operation must preserve is in its
    /// [`AluFlags`](crate::AluFlags).
    pub struct FloatControls(u8): u32 {
        /// Denormals are kept.
        const DENORM_PRESERVE = 1;
        /// Denormals become zero.
        const DENORM_FLUSH_TO_ZERO = 1 << 1;
        /// Signed zeros, infinities and NaNs are kept.
        const SIGNED_ZERO_INF_NAN_PRESERVE = 1 << 2;
        /// Results round to the nearest value, and ties to the even one.
        const ROUND_TO_EVEN = 1 << 3;
        /// Results round towards zero.
        const ROUND_TO_ZERO = 1 << 4;
    }
}

record! {
    /// The execution modes of a shader.
    #[derive(Default)]
    pub struct Properties {
        /// The switches.
        flags / with_flags: StageFlags,
        /// The size of a workgroup, after specialization. A kernel may leave it to the launch.
        workgroup_size / with_workgroup_size: Option<[u32; 3]>,
        /// The workgroup size that a kernel expects, without requiring it.
        workgroup_size_hint / with_workgroup_size_hint: Option<[u32; 3]>,
        /// The subgroup size that a kernel requires.
        subgroup_size / with_subgroup_size: Option<u32>,
        /// The number of subgroups in a workgroup that a kernel requires.
        subgroups_per_workgroup / with_subgroups_per_workgroup: Option<u32>,
        /// The input of a geometry shader, or the domain of the tessellator.
        input_primitive / with_input_primitive: Option<Primitive>,
        /// The output of a geometry or mesh shader.
        output_primitive / with_output_primitive: Option<Primitive>,
        /// The vertices of an output patch, or the most that a geometry or mesh shader emits.
        output_vertices / with_output_vertices: Option<u32>,
        /// The most primitives that a mesh shader emits.
        output_primitives / with_output_primitives: Option<u32>,
        /// How often a geometry shader runs for each primitive.
        invocations / with_invocations: Option<u32>,
        /// The tessellator's spacing.
        tess_spacing / with_tess_spacing: Option<TessSpacing>,
        /// The promise about written depth.
        depth_layout / with_depth_layout: Option<DepthLayout>,
        /// The promise about the stencil reference written for front faces.
        stencil_front_layout / with_stencil_front_layout: Option<DepthLayout>,
        /// The promise about the stencil reference written for back faces.
        stencil_back_layout / with_stencil_back_layout: Option<DepthLayout>,
        /// The controls of 16-bit floats.
        float16_controls / with_float16_controls: FloatControls,
        /// The controls of 32-bit floats.
        float32_controls / with_float32_controls: FloatControls,
        /// The controls of 64-bit floats.
        float64_controls / with_float64_controls: FloatControls,
        /// The size of a kernel's pointers: 32 or 64. Vulkan's device addresses always have 64 bits.
        pointer_bits / with_pointer_bits: Option<u8>,
        /// The bytes of workgroup memory that are reached by offset, not through variables.
        shared_size / with_shared_size: u32,
        /// The bytes of scratch memory that each invocation reaches by offset.
        scratch_size / with_scratch_size: u32,
        /// The end of the push constants that are reached by offset.
        push_constant_size / with_push_constant_size: u32,
        /// The start of the push constants that are reached by offset. Offsets still count from 0.
        push_constant_start / with_push_constant_start: u32,
        /// The bytes of the task payload, if reached by offset.
        task_payload_size / with_task_payload_size: u32,
        /// The bytes of the largest payload that is passed to a ray, if reached by offset.
        ray_payload_size / with_ray_payload_size: u32,
        /// The bytes of the incoming ray payload, if reached by offset.
        incoming_ray_payload_size / with_incoming_ray_payload_size: u32,
        /// The bytes of the largest data that is passed to a callable shader, if reached by offset.
        callable_data_size / with_callable_data_size: u32,
        /// The bytes of the incoming callable data, if reached by offset.
        incoming_callable_data_size / with_incoming_callable_data_size: u32,
        /// The bytes of the hit attributes, if reached by offset.
        hit_attribute_size / with_hit_attribute_size: u32,
        /// If the input cull distances are merged into the clip distances, the element at which they start.
        input_cull_start / with_input_cull_start: Option<u32>,
        /// The same for the outputs.
        output_cull_start / with_output_cull_start: Option<u32>,
        /// The views for which `lower-multiview` has made the shader, or 0.
        view_mask / with_view_mask: u32,
        /// The bytes of the largest attributes of a hit object, if reached by offset.
        hit_object_attribute_size / with_hit_object_attribute_size: u32,
    }
}

impl Properties {
    /// The bytes that are reached by offset in the payload or the hit attributes of this mode. Other modes give `None`.
    pub const fn payload_size(&self, mode: Mode) -> Option<u32> {
        let mut copy = *self;
        copy.payload_size_mut(mode).copied()
    }

    pub(crate) const fn payload_size_mut(&mut self, mode: Mode) -> Option<&mut u32> {
        Some(match mode {
            Mode::TaskPayload => &mut self.task_payload_size,
            Mode::RayPayload => &mut self.ray_payload_size,
            Mode::IncomingRayPayload => &mut self.incoming_ray_payload_size,
            Mode::CallableData => &mut self.callable_data_size,
            Mode::IncomingCallableData => &mut self.incoming_callable_data_size,
            Mode::HitAttribute => &mut self.hit_attribute_size,
            Mode::HitObjectAttribute => &mut self.hit_object_attribute_size,
            _ => return None,
        })
    }

    /// Where the merged cull distances start among the inputs or the outputs.
    pub(crate) const fn cull_start(&self, mode: Mode) -> Option<u32> {
        if matches!(mode, Mode::ShaderIn) { self.input_cull_start } else { self.output_cull_start }
    }

    /// What the variables call an element of a lowered input or output. It differs only for a merged cull distance.
    pub fn unmerged(&self, mode: Mode, slot: Slot, element: u32) -> (Slot, u32) {
        match (slot, self.cull_start(mode).and_then(|start| element.checked_sub(start))) {
            (Slot::BuiltIn(BuiltIn::ClipDistance), Some(cull)) => {
                (Slot::BuiltIn(BuiltIn::CullDistance), cull)
            }
            _ => (slot, element),
        }
    }

    /// The controls of floats of this size.
    pub const fn float_controls(&self, bit_size: u8) -> FloatControls {
        match bit_size {
            16 => self.float16_controls,
            32 => self.float32_controls,
            64 => self.float64_controls,
            _ => FloatControls::empty(),
        }
    }
}
