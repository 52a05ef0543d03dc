//! Describes a shader as a whole: its execution modes, interface, bindings and specialization constants.

use spirv2nir::nir::analysis::Varying;
use spirv2nir::nir::index::{self, Index};
use spirv2nir::nir::{DepthLayout, Mode, Primitive, TessSpacing};

use super::{Handle, View, get, nth, or_none};
use crate::diagnostic::Text;
use crate::pointers::{In, Out};
use crate::shader::Shader;
use crate::status::Status;

fn describe_shader(view: View<'_>) -> ShaderDesc {
    let (shader, info, modes) = (view.shader, view.info(), view.shader.properties());
    let push_constants = info.push_constant_range().unwrap_or_default();
    let layout = |layout: Option<DepthLayout>| or_none(layout.map(DepthLayout::number));
    ShaderDesc {
        entry_point: view.function_handle(shader.entry_point()),
        stage_flags: modes.flags().bits(),
        push_constant_start: push_constants.start,
        push_constant_end: push_constants.end,
        shared_size: info.shared_size(),
        scratch_size: modes.scratch_size(),
        stage: shader.stage().number(),
        features: info.features().bits(),
        function_count: shader.function_ids().len() as u32,
        variable_count: view.variables().len() as u32,
        input_count: info.inputs().len() as u32,
        output_count: info.outputs().len() as u32,
        system_value_count: info.system_values().len() as u32,
        binding_count: info.bindings().len() as u32,
        spec_constant_count: shader.spec_constants().len() as u32,
        workgroup_size: modes.workgroup_size().unwrap_or_default(),
        workgroup_size_hint: modes.workgroup_size_hint().unwrap_or_default(),
        float_controls: [16, 32, 64].map(|bit_size| modes.float_controls(bit_size).bits()),
        subgroup_size: or_none(modes.subgroup_size()),
        subgroups_per_workgroup: or_none(modes.subgroups_per_workgroup()),
        input_primitive: or_none(modes.input_primitive().map(Primitive::number)),
        output_primitive: or_none(modes.output_primitive().map(Primitive::number)),
        output_vertices: or_none(modes.output_vertices()),
        output_primitives: or_none(modes.output_primitives()),
        invocations: or_none(modes.invocations()),
        tess_spacing: or_none(modes.tess_spacing().map(TessSpacing::number)),
        depth_layout: layout(modes.depth_layout()),
        stencil_front_layout: layout(modes.stencil_front_layout()),
        stencil_back_layout: layout(modes.stencil_back_layout()),
        pointer_bits: or_none(modes.pointer_bits()),
        captured_output_count: or_none(view.captured().map(|outputs| outputs.len() as u32)),
        input_cull_start: or_none(modes.input_cull_start()),
        output_cull_start: or_none(modes.output_cull_start()),
        view_mask: modes.view_mask(),
        constant_data_size: shader.constant_data().len() as u32,
    }
}

fn describe_varying(view: View<'_>, varying: Varying) -> VaryingDesc {
    VaryingDesc {
        name: view.text(varying.name()),
        variable: view.variable_handle(varying.variable()),
        r#type: view.type_handle(varying.ty()),
        slot: or_none(varying.slot().map(index::Slot::to_word)),
        component: varying.component(),
        qualifiers: varying.qualifiers().bits(),
        usage: varying.usage().bits(),
    }
}

c_api! {
    structs {
        /// A shader's execution modes, and what its code uses. That is most precise after the "ssa" pipeline.
        ShaderDesc "spirv2nir_shader_desc" {
            /// The function that the pipeline runs, or 0 in a library.
            entry_point: Handle,
            /// spirv2nir_stage_flags.
            stage_flags: u64,
            /// The bytes of the push constants that are read.
            push_constant_start: u64,
            push_constant_end: u64,
            /// The bytes of workgroup memory, and of each invocation's memory that "explicit-io" has given offsets.
            shared_size: u64,
            scratch_size: u32,
            /// A spirv2nir_stage.
            stage: u32,
            /// spirv2nir_features flags.
            features: u32,
            function_count: u32,
            variable_count: u32,
            input_count: u32,
            output_count: u32,
            system_value_count: u32,
            binding_count: u32,
            spec_constant_count: u32,
            /// After specialization, or zeros if the shader gives none.
            workgroup_size: [u32; 3],
            workgroup_size_hint: [u32; 3],
            /// The spirv2nir_float_controls of 16-, 32- and 64-bit floats.
            float_controls: [u32; 3],
            /// From here on, what the shader does not declare is SPIRV2NIR_NONE.
            subgroup_size: u32,
            subgroups_per_workgroup: u32,
            /// Each a spirv2nir_primitive. The input is also the tessellator's domain.
            input_primitive: u32,
            output_primitive: u32,
            output_vertices: u32,
            output_primitives: u32,
            invocations: u32,
            /// A spirv2nir_tess_spacing.
            tess_spacing: u32,
            /// Each a spirv2nir_depth_layout.
            depth_layout: u32,
            stencil_front_layout: u32,
            stencil_back_layout: u32,
            /// The size of a kernel's pointers.
            pointer_bits: u32,
            /// The outputs that transform feedback captures. It is SPIRV2NIR_NONE only for more than any device allows.
            captured_output_count: u32,
            /// Where the cull distances start among the clip distances, if they are merged.
            input_cull_start: u32,
            output_cull_start: u32,
            /// The views that multiview has been lowered for, or 0.
            view_mask: u32,
            /// The bytes that load_constant reads from.
            constant_data_size: u32,
        }

        /// Consecutive 32-bit components of one output slot, and where transform feedback records them.
        CapturedOutputDesc "spirv2nir_captured_output_desc" {
            buffer: u32,
            /// The byte offset in a vertex's record, and the bytes from one record to the next.
            offset: u32,
            stride: u32,
            stream: u32,
            /// The location or the built-in (see SPIRV2NIR_SLOT_KIND), and the element of a built-in array.
            slot: u32,
            element: u32,
            /// The first component, and their number.
            component: u32,
            components: u32,
        }

        /// An input or an output: a variable, a member of a block, or the lowered accesses to a slot that has neither.
        VaryingDesc "spirv2nir_varying_desc" {
            name: Text,
            /// 0 if there is none. The lowerings keep it.
            variable: Handle,
            r#type: Handle,
            /// Where it starts (see SPIRV2NIR_SLOT_KIND), or SPIRV2NIR_NONE.
            slot: u32,
            component: u32,
            /// spirv2nir_qualifiers flags.
            qualifiers: u32,
            /// spirv2nir_usage flags.
            usage: u32,
        }

        /// A descriptor, or an array of them. Variables that share a binding each have one of these.
        BindingDesc "spirv2nir_binding_desc" {
            name: Text,
            /// 0 if there is none. The lowerings keep it.
            variable: Handle,
            set: u32,
            binding: u32,
            /// A spirv2nir_descriptor_type, whose numbers are Vulkan's.
            descriptor_type: u32,
            /// 0 if the pipeline layout decides.
            count: u32,
            /// spirv2nir_usage flags.
            usage: u32,
            /// A spirv2nir_resource_type, whose numbers are those of VkSpirvResourceTypeFlagBitsEXT.
            resource_type: u64,
        }

        /// A specialization constant, with the value that translation gave it.
        SpecConstantDesc "spirv2nir_spec_constant_desc" {
            name: Text,
            bits: u64,
            id: u32,
            /// A spirv2nir_base_type.
            base_type: u32,
        }
    }
    functions {
        /// Describes a shader. Every walk starts here.
        fn spirv2nir_get_shader(shader: In<Shader>, desc: Out<ShaderDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| Ok(describe_shader(view)))
        }

        /// Describes the input at an index below `input_count`.
        fn spirv2nir_get_input(shader: In<Shader>, index: u32, desc: Out<VaryingDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| Ok(describe_varying(view, nth(view.info().inputs(), index)?)))
        }

        /// Describes the output at an index below `output_count`.
        fn spirv2nir_get_output(shader: In<Shader>, index: u32, desc: Out<VaryingDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| Ok(describe_varying(view, nth(view.info().outputs(), index)?)))
        }

        /// Gives the spirv2nir_built_in at an index below `system_value_count`.
        fn spirv2nir_system_value_at(shader: In<Shader>, index: u32, built_in: Out<u32>) {
            built_in.set(nth(shader.get()?.view()?.info().system_values(), index)?.number())
        }

        /// Describes the captured output at an index below `captured_output_count`.
        fn spirv2nir_get_captured_output(shader: In<Shader>, index: u32, desc: Out<CapturedOutputDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| {
                let found = *view.captured().into_iter().flatten().nth(index as usize).ok_or(Status::OutOfRange)?;
                Ok(CapturedOutputDesc {
                    buffer: found.buffer(),
                    offset: found.offset(),
                    stride: found.stride(),
                    stream: found.stream(),
                    slot: index::Slot::to_word(found.slot()),
                    element: found.element(),
                    component: found.component(),
                    components: found.components(),
                })
            })
        }

        /// Copies the constant data to `size` bytes, which must be at least `constant_data_size`.
        fn spirv2nir_copy_constant_data(shader: In<Shader>, bytes: Out<u8>, size: usize) {
            bytes.copy(size, &Vec::from_iter(shader.get()?.get()?.constant_data()))
        }

        /// Gives the bytes that are reached by offset in a payload or the hit attributes, by their spirv2nir_mode.
        fn spirv2nir_payload_size(shader: In<Shader>, mode: u32, size: Out<u32>) {
            let modes = shader.get()?.get()?.properties();
            size.set(Mode::from_number(mode).and_then(|mode| modes.payload_size(mode)).ok_or(Status::OutOfRange)?)
        }

        /// Describes the binding at an index below `binding_count`.
        fn spirv2nir_get_binding(shader: In<Shader>, index: u32, desc: Out<BindingDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| {
                let found = nth(view.info().bindings(), index)?;
                Ok(BindingDesc {
                    name: view.text(found.name()),
                    variable: view.variable_handle(found.variable()),
                    set: found.set(),
                    binding: found.binding(),
                    descriptor_type: found.descriptor_type().number(),
                    resource_type: found.resource_type().number().into(),
                    count: found.count(),
                    usage: found.usage().bits(),
                })
            })
        }

        /// Describes the specialization constant at an index below `spec_constant_count`.
        fn spirv2nir_get_spec_constant(shader: In<Shader>, index: u32, desc: Out<SpecConstantDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| {
                let found = nth(view.shader.spec_constants(), index)?;
                Ok(SpecConstantDesc { name: view.text(found.name()), bits: found.bits(), id: found.id(), base_type: found.ty().number() })
            })
        }
    }
}
