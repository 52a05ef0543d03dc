//! Variables, and the decorations that they share with struct members.

use super::{BuiltIn, Constant, LiteralSampler, Name, Type};
use crate::{Shader, Stage, StageFlags, TypeKind};

handle! {
    /// A variable of a shader.
    pub struct VariableId;
}

numbered_enum! {
    /// The kind of memory that a variable lives in or a deref points to.
    pub enum Mode {
        /// A local, which only one function names. It starts undefined in each call.
        Function = 0 "function_temp",
        /// A global that belongs to one invocation.
        Private = 1 "shader_temp",
        /// An input, built-in or not.
        ShaderIn = 2 "shader_in",
        /// An output.
        ShaderOut = 3 "shader_out",
        /// Textures, samplers, images and other handles, OpenGL's loose uniforms, and kernel arguments.
        Uniform = 4 "uniform",
        /// A uniform buffer.
        Ubo = 5 "ubo",
        /// A storage buffer.
        Ssbo = 6 "ssbo",
        PushConstant = 7 "push_const",
        /// Memory that a workgroup shares. Variables whose type is a block all start at offset 0, unless they are
        /// [`Access::RESTRICT`].
        Shared = 8 "shared",
        /// Device memory that is reached by address.
        Global = 9 "global",
        /// A kernel's constant memory.
        Constant = 10 "constant",
        /// A kernel's pointer to global, shared or function memory.
        Generic = 11 "generic",
        TaskPayload = 12 "task_payload",
        RayPayload = 13 "ray_payload",
        IncomingRayPayload = 14 "incoming_ray_payload",
        CallableData = 15 "callable_data",
        IncomingCallableData = 16 "incoming_callable_data",
        HitAttribute = 17 "hit_attribute",
        ShaderRecord = 18 "shader_record",
        TileImage = 19 "tile_image",
        /// OpenGL's atomic counters.
        AtomicCounter = 20 "atomic_counter",
        /// The shader's [constant data](Shader::constant_data), which is reached by offset.
        ConstantData = 21 "constant_data",
        /// The attributes that an invocation records in a hit object, or reads from one.
        HitObjectAttribute = 22 "hit_object_attribute",
    }
}

flags! {
    /// How memory may be, or is, accessed. An access carries the flags of its variable and members too.
    pub struct Access(u16): u32 {
        /// Writes are seen by other invocations without a barrier's cache maintenance.
        const COHERENT = 1;
        /// The access may not be removed, merged or reordered.
        const VOLATILE = 1 << 1;
        /// No other variable reaches the same memory. With `NON_WRITEABLE` on a load, it only says that the shader writes
        /// that memory by no route.
        const RESTRICT = 1 << 2;
        /// The shader does not write this memory through this variable.
        const NON_WRITEABLE = 1 << 3;
        /// The shader does not read this memory through this variable.
        const NON_READABLE = 1 << 4;
        /// The descriptor may differ between the invocations of a subgroup.
        const NON_UNIFORM = 1 << 5;
        /// The memory is unlikely to be used again soon.
        const NON_TEMPORAL = 1 << 6;
        /// Other variables may reach the same memory.
        const ALIASED = 1 << 7;
        /// The access takes part in ordering between invocations.
        const NON_PRIVATE = 1 << 8;
        /// A store is made available, or a load visible, to the subgroup.
        const SUBGROUP_COHERENT = 1 << 9;
        /// The same for the workgroup.
        const WORKGROUP_COHERENT = 1 << 10;
        /// The same for the queue family.
        const QUEUE_FAMILY_COHERENT = 1 << 11;
        /// The same for the device.
        const DEVICE_COHERENT = 1 << 12;
        /// The same for the shaders that call each other in a ray-tracing pipeline.
        const SHADER_CALL_COHERENT = 1 << 13;
        /// The access must be robust, even where the driver does not check the bounds of others.
        const BOUNDS_CHECKED = 1 << 14;
        /// The access stands for a narrower one. Some of its bytes may lie beyond the memory's end or belong to other
        /// invocations, but it neither uses nor changes those.
        const WIDENED = 1 << 15;
    }
}

impl Access {
    /// Whether each such access must really reach memory, because others may watch or change it.
    pub const fn is_observable(self) -> bool {
        let scoped = Self::SUBGROUP_COHERENT.bits() * 0b11111;
        self.bits() & (Self::COHERENT.bits() | Self::VOLATILE.bits() | scoped) != 0
    }
}

flags! {
    /// Interpolation, precision and the other qualifiers of a variable or member.
    pub struct Qualifiers(u16): u32 {
        /// Not interpolated.
        const FLAT = 1;
        /// Interpolated without perspective correction.
        const NO_PERSPECTIVE = 1 << 1;
        /// Interpolated inside the covered part of the pixel.
        const CENTROID = 1 << 2;
        /// Interpolated at each sample.
        const SAMPLE = 1 << 3;
        /// One value for a whole patch.
        const PATCH = 1 << 4;
        /// Computed alike in every shader that has the same expression.
        const INVARIANT = 1 << 5;
        /// One value for each primitive of a mesh.
        const PER_PRIMITIVE = 1 << 6;
        /// A fragment input that is an array of the vertices' values.
        const PER_VERTEX = 1 << 7;
        /// A fragment input that is read vertex by vertex.
        const EXPLICIT_INTERPOLATION = 1 << 8;
        /// 16 bits of precision are enough.
        const RELAXED_PRECISION = 1 << 9;
        /// A mesh output that is an array with an element for each view.
        const PER_VIEW = 1 << 10;
        /// The viewport's index is added to this layer.
        const VIEWPORT_RELATIVE = 1 << 11;
        /// The texture holds the weights of `sample_weighted`, and its descriptor has a type of its own.
        const WEIGHT_TEXTURE = 1 << 12;
        /// The texture is read by `block_match`, and its descriptor has a type of its own.
        const BLOCK_MATCH_TEXTURE = 1 << 13;
        /// The sampler holds the search window of `block_match`.
        const BLOCK_MATCH_SAMPLER = 1 << 14;
    }
}

/// Declares [`Decorations`]: optional integers, kept small by using a type's largest value for "unset".
macro_rules! decorations {
    ($($(#[$meta:meta])* $field:ident / $with:ident: $stored:ty,)*) => {
        /// Where a variable or a member is bound or placed, and how it is qualified.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct Decorations {
            $(pub(crate) $field: $stored,)*
            pub(crate) built_in: Option<BuiltIn>,
            pub(crate) literal_sampler: Option<LiteralSampler>,
            pub(crate) access: Access,
            pub(crate) qualifiers: Qualifiers,
        }

        impl Decorations {
            /// No decorations.
            #[inline]
            pub const fn new() -> Self {
                let (access, qualifiers) = (Access::empty(), Qualifiers::empty());
                Self { $($field: <$stored>::MAX,)* built_in: None, literal_sampler: None, access, qualifiers }
            }
            $(
                $(#[$meta])*
                #[inline]
                pub const fn $field(&self) -> Option<u32> {
                    if self.$field == <$stored>::MAX { None } else { Some(self.$field as u32) }
                }

                #[doc = concat!("A copy with another [`", stringify!($field), "`](Self::", stringify!($field), ").")]
                /// `u32::MAX` unsets it, as does a number that is too large for any device.
                #[inline]
                #[must_use]
                pub const fn $with(mut self, $field: u32) -> Self {
                    self.$field = if $field < <$stored>::MAX as u32 { $field as $stored } else { <$stored>::MAX };
                    self
                }
            )*
        }
    };
}

decorations! {
    /// The descriptor set.
    set / with_set: u32,
    /// The binding within the set.
    binding / with_binding: u32,
    /// The first location of an input, an output or a loose uniform, or a kernel argument's position.
    location / with_location: u32,
    /// The byte offset in the parent struct, a transform-feedback buffer, an atomic-counter buffer, or the memory that
    /// `load_uniform` reads.
    offset / with_offset: u32,
    /// The index of an input attachment.
    input_attachment / with_input_attachment: u32,
    /// The stride of the transform-feedback buffer.
    xfb_stride / with_xfb_stride: u16,
    /// The transform-feedback buffer.
    xfb_buffer / with_xfb_buffer: u8,
    /// The geometry stream.
    stream / with_stream: u8,
    /// The first component within the location.
    component / with_component: u8,
    /// The input of dual-source blending that an output feeds.
    blend_index / with_blend_index: u8,
    /// The base-2 logarithm of a kernel variable's alignment.
    alignment_log2 / with_alignment_log2: u8,
}

impl Default for Decorations {
    fn default() -> Self {
        Self::new()
    }
}

impl Decorations {
    /// The built-in meaning.
    #[inline]
    pub const fn built_in(&self) -> Option<BuiltIn> {
        self.built_in
    }

    /// The state of a sampler that a kernel spells out, so that nothing is bound to it.
    #[inline]
    pub const fn literal_sampler(&self) -> Option<LiteralSampler> {
        self.literal_sampler
    }

    /// A copy with another [`literal_sampler`](Self::literal_sampler).
    #[must_use]
    pub const fn with_literal_sampler(self, literal_sampler: Option<LiteralSampler>) -> Self {
        Self { literal_sampler, ..self }
    }

    /// The memory qualifiers.
    #[inline]
    pub const fn access(&self) -> Access {
        self.access
    }

    /// The interpolation and other qualifiers.
    #[inline]
    pub const fn qualifiers(&self) -> Qualifiers {
        self.qualifiers
    }

    /// A copy with another built-in meaning.
    #[inline]
    #[must_use]
    pub const fn with_built_in(self, built_in: Option<BuiltIn>) -> Self {
        Self { built_in, ..self }
    }

    /// A copy with other memory qualifiers.
    #[inline]
    #[must_use]
    pub const fn with_access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// A copy with other qualifiers.
    #[inline]
    #[must_use]
    pub const fn with_qualifiers(self, qualifiers: Qualifiers) -> Self {
        Self { qualifiers, ..self }
    }
}

record! {
    /// A variable. Code reaches it through [`Builder::deref_var`](crate::Builder::deref_var).
    pub struct Variable {
        /// The memory that it lives in.
        mode / with_mode: Mode,
        /// The type, with any explicit layout.
        ty / with_ty: Type,
        /// The name.
        name / with_name: Name,
        /// The value at the shader's start. Locals have none: they are set by stores.
        initializer / with_initializer: Option<Constant>,
        /// The binding, location, built-in meaning and qualifiers.
        decorations / with_decorations: Decorations,
    }
}

impl Variable {
    /// A variable without a name, an initializer or decorations.
    #[inline]
    pub const fn new(mode: Mode, ty: Type) -> Self {
        Self { mode, ty, name: Name::NONE, initializer: None, decorations: Decorations::new() }
    }

    /// Whether this is an input or an output whose outermost array counts vertices or primitives. That array takes no
    /// locations.
    pub fn is_arrayed(&self, shader: &Shader) -> bool {
        use BuiltIn::{
            ClipDistance, CullDistance, PointSize, Position, PositionPerViewNv, PrimitiveIndicesNv,
        };
        let first_member = shader.member(shader.without_arrays(self.ty), 0);
        let qualifiers = self.decorations.qualifiers
            | first_member.map_or(Qualifiers::empty(), |first| first.decorations().qualifiers);
        let has_vertices = match (shader.stage(), self.mode) {
            (Stage::Mesh, Mode::ShaderOut) => self.decorations.built_in != Some(PrimitiveIndicesNv),
            (Stage::Fragment, Mode::ShaderIn) => qualifiers.contains(Qualifiers::PER_VERTEX),
            (Stage::TessControl, Mode::ShaderIn | Mode::ShaderOut)
            | (Stage::TessEval | Stage::Geometry, Mode::ShaderIn) => {
                let built_in = self.decorations.built_in;
                !qualifiers.contains(Qualifiers::PATCH)
                    && matches!(
                        built_in,
                        None | Some(Position | PointSize | ClipDistance | CullDistance | PositionPerViewNv)
                    )
            }
            _ => false,
        };
        has_vertices && matches!(shader.type_kind(self.ty), TypeKind::Array(_))
    }

    /// Whether this is an output at a location that is [`PER_VIEW`](Qualifiers::PER_VIEW), or has such a member. The
    /// views share their locations, so no slot can name one, and lowering leaves the derefs of such a variable.
    pub fn is_per_view(&self, shader: &Shader) -> bool {
        let has_views =
            |it: Decorations| it.qualifiers.contains(Qualifiers::PER_VIEW) && it.built_in.is_none();
        let members = || shader.members(shader.without_arrays(self.ty)).map(|member| member.decorations());
        self.mode == Mode::ShaderOut
            && shader.properties().flags().contains(StageFlags::NV_MESH)
            && members().chain([self.decorations]).any(has_views)
    }
}
