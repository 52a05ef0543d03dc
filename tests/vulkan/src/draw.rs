//! One draw into a new image.

use anyhow::{Context, Result};
use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Part, ShaderStageFlags};

use crate::dispatch::Shader;
use crate::interpret::Mirror;
use crate::program::Pipeline;
use crate::{Creation, Level, Program};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

impl Program<'_> {
    /// Draws `count` vertices, or that many groups if there is a mesh shader, into a square image of zeros.
    /// Returns its RGBA pixels row by row. Three vertices make a triangle or a patch.
    pub fn draw(&self, level: &Level, size: u32, count: u32) -> Result<Vec<[u8; 4]>> {
        if let Level::Interpreted(_) = level {
            let [vertex, fragment] = [ShaderStageFlags::VERTEX, ShaderStageFlags::FRAGMENT].map(|stage| {
                let only = self.stages.iter().find(|it| it.0 == stage && self.stages.len() == 2);
                level.translate(&Shader::new(
                    only.context("the interpreter draws with a vertex and a fragment shader")?.1,
                ))
            });
            return Mirror::new(&self.bindings)?.draw([&vertex?, &fragment?], size, count);
        }
        let target =
            self.device.image(FORMAT, [size; 2], &vec![0; size.pow(2) as usize], vk::Filter::NEAREST)?;
        let area = vk::Rect2D::from(vk::Extent2D { width: size, height: size });
        let attachment = target.descriptor();
        let attachments = [vk::RenderingAttachmentInfo::default()
            .image_view(attachment.image_view)
            .image_layout(attachment.image_layout)];
        let rendering =
            vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&attachments);
        let device = self.device.raw();
        let point = vk::PipelineBindPoint::GRAPHICS;
        self.with_stages(level, |stages, descriptors| {
            let pipeline = self.graphics_pipeline(stages, descriptors.layout, area)?;
            // SAFETY: all that the commands use outlives the submission, which finishes before it returns.
            self.device.submit(|commands| unsafe {
                device.cmd_begin_rendering(commands, &rendering);
                device.cmd_bind_pipeline(commands, point, pipeline.raw);
                descriptors.bind(commands, point);
                if self.has(ShaderStageFlags::MESH_EXT) {
                    let mesh = ash::ext::mesh_shader::Device::new(self.device.instance(), device);
                    mesh.cmd_draw_mesh_tasks(commands, count, 1, 1);
                } else {
                    device.cmd_draw(commands, count, 1, 0, 0);
                }
                device.cmd_end_rendering(commands);
            })
        })?;
        Ok(target.words()?.into_iter().map(u32::to_le_bytes).collect())
    }

    /// Whether the program has this stage.
    pub fn has(&self, stage: ShaderStageFlags) -> bool {
        self.stages.iter().any(|it| it.0 == stage)
    }

    fn graphics_pipeline(
        &self,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
        area: vk::Rect2D,
    ) -> Result<Pipeline<'_>> {
        let create = |info: vk::GraphicsPipelineCreateInfo| self.with_fixed_state(info.layout(layout), area);
        let info = vk::GraphicsPipelineCreateInfo::default();
        if self.creation != Creation::Libraries {
            return create(info.stages(stages));
        }
        let library = |parts, stages: Vec<_>| {
            let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(parts);
            create(info.flags(vk::PipelineCreateFlags::LIBRARY_KHR).stages(&stages).push_next(&mut parts))
        };
        let (fragment, earlier) =
            stages.iter().copied().partition(|it| it.stage == ShaderStageFlags::FRAGMENT);
        let libraries = [
            library(Part::VERTEX_INPUT_INTERFACE | Part::FRAGMENT_OUTPUT_INTERFACE, Vec::new())?,
            library(Part::PRE_RASTERIZATION_SHADERS, earlier)?,
            library(Part::FRAGMENT_SHADER, fragment)?,
        ];
        let handles = libraries.each_ref().map(|library| library.raw);
        Ok(create(info.push_next(&mut vk::PipelineLibraryCreateInfoKHR::default().libraries(&handles)))?
            .keeping(libraries))
    }

    /// Creates a pipeline that has no vertex buffers, culling, depth test or blending.
    fn with_fixed_state(
        &self,
        info: vk::GraphicsPipelineCreateInfo,
        area: vk::Rect2D,
    ) -> Result<Pipeline<'_>> {
        let topology = if self.has(ShaderStageFlags::TESSELLATION_CONTROL) {
            vk::PrimitiveTopology::PATCH_LIST
        } else {
            vk::PrimitiveTopology::TRIANGLE_LIST
        };
        let size = area.extent.width as f32;
        let (viewports, scissors) =
            ([vk::Viewport::default().width(size).height(size).max_depth(1.0)], [area]);
        let writes =
            [vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA)];

        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let mut formats = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
        let info = info
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .tessellation_state(&patches)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .push_next(&mut formats);
        // SAFETY: all that the info points at outlives the call.
        let created =
            unsafe { self.device.raw().create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        Pipeline::new(self.device, created)
    }
}
