//! Declaring and changing variables, functions and the shader's properties.

use std::ffi::c_void;

use spirv2nir::nir::{
    self, Access, BuiltIn, Decorations, DepthLayout, DerefKind, FloatControls, Function, Linkage,
    LiteralSampler, Primitive, Properties, Qualifiers, SamplerAddressing, Shape, StageFlags, TessSpacing,
    Variable,
};

use super::types::optional;
use super::{Builder, Outcome, invalid, mode, numbered};
use crate::pointers::{Char, In};
use crate::walk::code::ShapeDesc;
use crate::walk::{Handle, NONE};

/// Gives the derefs of a function the modes and types that their variables now have.
pub(super) fn update_derefs(b: &mut nir::Builder<'_>) {
    for instr in Vec::from_iter(b.instrs()) {
        let Some((value, deref)) = b.result(instr).zip(b.as_deref(instr)) else { continue };
        let part = |parent, index| {
            b.shader().part_type(b.shape(parent).pointee(), index).map(|ty| b.shape(parent).with_pointee(ty))
        };
        let shape = match deref.kind() {
            DerefKind::Var(id) => {
                b.shader().get_variable(id).map(|variable| Shape::pointer(variable.mode(), variable.ty()))
            }
            DerefKind::Array(parent, _) => part(parent, 0),
            DerefKind::Struct(parent, member) => part(parent, member),
            DerefKind::PtrAsArray(source, ..) | DerefKind::Select(_, source, _) => Some(b.shape(source)),
            _ => None,
        };
        if let Some(shape) = shape.filter(|shape| shape.is_pointer()) {
            b.set_shape(value, shape);
        }
    }
}

fn literal_sampler(bits: u32) -> Option<LiteralSampler> {
    Some(LiteralSampler::new(SamplerAddressing::from_number(bits >> 2)?, bits & 1 != 0, bits & 2 != 0))
}

pub(super) fn decorated(old: Decorations, key: u32, value: u32) -> Outcome<Decorations> {
    // A number that its field cannot hold would read back as absent.
    macro_rules! set {
        ($with:ident, $get:ident) => {
            numbered(value, stringify!($get), |value| {
                Some(old.$with(value)).filter(|new| new.$get().unwrap_or(NONE) == value)
            })?
        };
    }
    Ok(match numbered(key, "decoration", Decoration::from_number)? {
        Decoration::Set => set!(with_set, set),
        Decoration::Binding => set!(with_binding, binding),
        Decoration::Location => set!(with_location, location),
        Decoration::Component => set!(with_component, component),
        Decoration::BlendIndex => set!(with_blend_index, blend_index),
        Decoration::Offset => set!(with_offset, offset),
        Decoration::InputAttachment => set!(with_input_attachment, input_attachment),
        Decoration::XfbBuffer => set!(with_xfb_buffer, xfb_buffer),
        Decoration::XfbStride => set!(with_xfb_stride, xfb_stride),
        Decoration::Stream => set!(with_stream, stream),
        Decoration::AlignmentLog2 => set!(with_alignment_log2, alignment_log2),
        Decoration::BuiltIn => old.with_built_in(optional(value, "built-in", BuiltIn::from_number)?),
        Decoration::Access => old.with_access(numbered(value, "set of access flags", Access::from_bits)?),
        Decoration::Qualifiers => {
            old.with_qualifiers(numbered(value, "set of qualifiers", Qualifiers::from_bits)?)
        }
        Decoration::LiteralSampler => {
            old.with_literal_sampler(optional(value, "literal sampler", literal_sampler)?)
        }
    })
}

fn with_property(old: Properties, property: Property, value: u32) -> Outcome<Properties> {
    let given = (value != NONE).then_some(value);
    let primitive = || optional(value, "primitive", Primitive::from_number);
    let layout = || optional(value, "depth layout", DepthLayout::from_number);
    let controls = || numbered(value, "set of float controls", FloatControls::from_bits);
    Ok(match property {
        Property::SubgroupSize => old.with_subgroup_size(given),
        Property::SubgroupsPerWorkgroup => old.with_subgroups_per_workgroup(given),
        Property::InputPrimitive => old.with_input_primitive(primitive()?),
        Property::OutputPrimitive => old.with_output_primitive(primitive()?),
        Property::OutputVertices => old.with_output_vertices(given),
        Property::OutputPrimitives => old.with_output_primitives(given),
        Property::Invocations => old.with_invocations(given),
        Property::TessSpacing => old.with_tess_spacing(optional(value, "spacing", TessSpacing::from_number)?),
        Property::DepthLayout => old.with_depth_layout(layout()?),
        Property::StencilFrontLayout => old.with_stencil_front_layout(layout()?),
        Property::StencilBackLayout => old.with_stencil_back_layout(layout()?),
        Property::Float16Controls => old.with_float16_controls(controls()?),
        Property::Float32Controls => old.with_float32_controls(controls()?),
        Property::Float64Controls => old.with_float64_controls(controls()?),
        Property::PointerBits => old.with_pointer_bits(optional(value, "size of a pointer", |bits| {
            matches!(bits, 32 | 64).then_some(bits as u8)
        })?),
        Property::SharedSize => old.with_shared_size(value),
        Property::ScratchSize => old.with_scratch_size(value),
        Property::PushConstantStart => old.with_push_constant_start(value),
        Property::PushConstantSize => old.with_push_constant_size(value),
        Property::TaskPayloadSize => old.with_task_payload_size(value),
        Property::RayPayloadSize => old.with_ray_payload_size(value),
        Property::IncomingRayPayloadSize => old.with_incoming_ray_payload_size(value),
        Property::CallableDataSize => old.with_callable_data_size(value),
        Property::IncomingCallableDataSize => old.with_incoming_callable_data_size(value),
        Property::HitAttributeSize => old.with_hit_attribute_size(value),
        Property::InputCullStart => old.with_input_cull_start(given),
        Property::OutputCullStart => old.with_output_cull_start(given),
        Property::ViewMask => old.with_view_mask(value),
        Property::HitObjectAttributeSize => old.with_hit_object_attribute_size(value),
    })
}

impl Builder<'_, '_> {
    /// The shader, for a change that one of our passes could not bear in its midst.
    fn whole_shader(&mut self) -> Outcome<&mut nir::Shader> {
        self.check_outside_pass()?;
        Ok(self.edit().shader_mut())
    }

    fn change_variable(
        &mut self,
        handle: Handle,
        change: impl FnOnce(Variable) -> Outcome<Variable>,
    ) -> Outcome {
        let (id, &old) = self.view().variable(handle)?;
        self.whole_shader()?.set_variable(id, change(old)?);
        Ok(())
    }

    fn change_properties(&mut self, change: impl FnOnce(Properties) -> Outcome<Properties>) -> Outcome {
        let shader = self.whole_shader()?;
        shader.set_properties(change(*shader.properties())?);
        Ok(())
    }
}

c_api! {
    enums {
        /// A field of spirv2nir_variable_desc. SPIRV2NIR_NONE takes away any but the flags.
        Decoration "spirv2nir_decoration" "Decoration" {
            Set = 0,
            Binding = 1,
            Location = 2,
            Component = 3,
            BlendIndex = 4,
            Offset = 5,
            InputAttachment = 6,
            XfbBuffer = 7,
            XfbStride = 8,
            Stream = 9,
            AlignmentLog2 = 10,
            BuiltIn = 11,
            Access = 12,
            Qualifiers = 13,
            /// 4 times a spirv2nir_sampler_addressing, plus 1 if it is normalized, plus 2 if it is linear.
            LiteralSampler = 14,
        }

        /// An execution mode or a size, as spirv2nir_shader_desc and `spirv2nir_payload_size` give them.
        Property "spirv2nir_property" "Property" {
            SubgroupSize = 0,
            SubgroupsPerWorkgroup = 1,
            InputPrimitive = 2,
            OutputPrimitive = 3,
            OutputVertices = 4,
            OutputPrimitives = 5,
            Invocations = 6,
            TessSpacing = 7,
            DepthLayout = 8,
            StencilFrontLayout = 9,
            StencilBackLayout = 10,
            Float16Controls = 11,
            Float32Controls = 12,
            Float64Controls = 13,
            PointerBits = 14,
            /// From here to the hit attributes, the bytes that are reached by offset.
            SharedSize = 15,
            ScratchSize = 16,
            PushConstantStart = 17,
            PushConstantSize = 18,
            TaskPayloadSize = 19,
            RayPayloadSize = 20,
            IncomingRayPayloadSize = 21,
            CallableDataSize = 22,
            IncomingCallableDataSize = 23,
            HitAttributeSize = 24,
            InputCullStart = 25,
            OutputCullStart = 26,
            ViewMask = 27,
            HitObjectAttributeSize = 28,
        }
    }
    builder {
        /// Declares a variable of a spirv2nir_mode, without decorations. The name may be null.
        fn spirv2nir_add_variable(b, its_mode: u32, r#type: Handle, name: In<Char>) -> Handle {
            let variable = Variable::new(mode(its_mode)?, b.view().ty(r#type)?).with_name(b.name(&name)?);
            let id = b.whole_shader()?.add_variable(variable);
            Ok(b.view().variable_handle(Some(id)))
        }

        /// Sets a spirv2nir_decoration of a variable.
        fn spirv2nir_decorate(b, variable: Handle, decoration: u32, value: u32) {
            b.change_variable(variable, |old| Ok(old.with_decorations(decorated(old.decorations(), decoration, value)?)))
        }

        /// Gives a variable another spirv2nir_mode and type, and its derefs with it. The caller mends what reads those.
        fn spirv2nir_retype_variable(b, variable: Handle, its_mode: u32, r#type: Handle) {
            let (mode, ty) = (mode(its_mode)?, b.view().ty(r#type)?);
            b.change_variable(variable, |old| Ok(old.with_mode(mode).with_ty(ty)))?;
            b.state.has_retyped = true;
            update_derefs(b.inner);
            Ok(())
        }

        /// Gives a variable another name, which may be null.
        fn spirv2nir_rename_variable(b, variable: Handle, name: In<Char>) {
            let name = b.name(&name)?;
            b.change_variable(variable, |old| Ok(old.with_name(name)))
        }

        /// Gives a variable a constant to start with, or none for 0.
        fn spirv2nir_set_initializer(b, variable: Handle, constant: Handle) {
            let constant = constant.given().map(|constant| b.view().constant(constant)).transpose()?;
            b.change_variable(variable, |old| Ok(old.with_initializer(constant)))
        }

        /// Removes a variable. By the end of the pass no deref may name it.
        fn spirv2nir_remove_variable(b, variable: Handle) {
            let (id, _) = b.view().variable(variable)?;
            b.whole_shader().map(|shader| shader.remove_variable(id))
        }

        /// Declares a function with a spirv2nir_linkage, and so far without code. It comes last among the functions, where
        /// a later `spirv2nir_shader_build` can find it.
        fn spirv2nir_add_function(b, name: In<Char>, linkage: u32, params: In<ShapeDesc>, count: usize) -> Handle {
            let params = params.slice(count)?.iter().map(|&param| b.shape(param)).collect::<Outcome<Vec<_>>>()?;
            let function = Function::new(&params).with_name(b.name(&name)?).with_linkage(numbered(linkage, "linkage", Linkage::from_number)?);
            let id = b.whole_shader()?.add_function(function);
            Ok(b.view().function_handle(Some(id)))
        }

        /// Appends to what load_constant reads, and gives the offset of the new bytes.
        fn spirv2nir_add_constant_data(b, bytes: In<c_void>, size: usize) -> u32 {
            let offset = b.edit().shader_mut().add_constant_data(&bytes.bytes(size)?);
            u32::try_from(offset).map_err(|_| invalid("there is too much constant data"))
        }

        /// Sets a spirv2nir_property. SPIRV2NIR_NONE takes away one that a shader need not declare.
        fn spirv2nir_set_property(b, property: u32, value: u32) {
            b.change_properties(|old| with_property(old, numbered(property, "property", Property::from_number)?, value))
        }

        /// Sets or clears some spirv2nir_stage_flags.
        fn spirv2nir_set_stage_flags(b, flags: u64, on: bool) {
            let flags = numbered(flags, "set of stage flags", StageFlags::from_bits)?;
            b.change_properties(|old| Ok(old.with_flags(if on { old.flags() | flags } else { old.flags() - flags })))
        }

        /// Sets the size of a workgroup. Three zeros take it away.
        fn spirv2nir_set_workgroup_size(b, x: u32, y: u32, z: u32) {
            let size = Some([x, y, z]).filter(|&size| size != [0; 3]);
            if size.is_some_and(|size| size.contains(&0)) {
                return Err(invalid("a side of the workgroup is 0"));
            }
            b.change_properties(|old| Ok(old.with_workgroup_size(size)))
        }
    }
}
