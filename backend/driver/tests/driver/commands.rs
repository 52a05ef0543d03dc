//! Descriptors, transfers and synchronization.

use ash::vk::{self, DescriptorType as Type};

use crate::pipeline::Pipeline;
use crate::{glsl, on_driver};

#[test]
fn transfers_feed_an_indirect_dispatch_with_dynamic_offsets() {
    on_driver(|device| unsafe {
        let (raw, buffer) = (device.raw(), device.buffer_of_words(&[0; 16]));
        let words = glsl(
            "layout(binding = 0) buffer B { uint words[]; } parts[2];
            void main() { parts[1].words[gl_WorkGroupID.x] = parts[0].words[gl_WorkGroupID.x] + parts[0].words.length(); }",
        );
        let pipeline = Pipeline::new(device, &words, &[(Type::STORAGE_BUFFER_DYNAMIC, 2)])?;
        let ranges =
            [0, 16].map(|offset| vk::DescriptorBufferInfo { buffer: buffer.raw(), offset, range: 12 });
        raw.update_descriptor_sets(
            &[pipeline.write(0, Type::STORAGE_BUFFER_DYNAMIC).buffer_info(&ranges)],
            &[],
        );
        let compiled = pipeline.compile(device, 0, vk::PipelineCache::null(), Default::default())?;
        device.submit(|commands| {
            raw.cmd_update_buffer(commands, buffer.raw(), 0, &testkit::to_bytes(&[2, 1, 1]));
            raw.cmd_fill_buffer(commands, buffer.raw(), 32, vk::WHOLE_SIZE, 7);
            let region = vk::BufferCopy { src_offset: 0, dst_offset: 16, size: 8 };
            raw.cmd_copy_buffer(commands, buffer.raw(), buffer.raw(), &[region]);
            pipeline.bind(device, commands, compiled, &[16, 32]);
            raw.cmd_dispatch_indirect(commands, buffer.raw(), 0);
        })?;
        assert_eq!(buffer.words(), [2, 1, 1, 0, 2, 1, 0, 0, 7, 7, 7, 7, 5, 4, 7, 7]);
        Ok(())
    });
}

#[test]
fn a_view_sees_its_level_and_layer_through_its_swizzle() {
    on_driver(|device| unsafe {
        let (raw, buffer) = (device.raw(), device.buffer_of_words(&[10, 20, 99, 30, 40, 0, 0, 0, 0]));
        let (format, layout, color) =
            (vk::Format::R32_UINT, vk::ImageLayout::GENERAL, vk::ImageAspectFlags::COLOR);
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format);
        let info = info.extent(vk::Extent3D { width: 8, height: 4, depth: 1 }).mip_levels(2).array_layers(3);
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let image = raw.create_image(&info.samples(vk::SampleCountFlags::TYPE_1).usage(usage), None)?;
        raw.bind_image_memory(image, device.allocate(raw.get_image_memory_requirements(image))?, 0)?;

        let all = vk::ImageSubresourceRange::default().aspect_mask(color).level_count(2).layer_count(3);
        let part = all.base_mip_level(1).level_count(1).base_array_layer(2).layer_count(1);
        let swizzle = vk::ComponentMapping::default().r(vk::ComponentSwizzle::ONE).g(vk::ComponentSwizzle::R);
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format);
        let image_view = raw.create_image_view(&info.components(swizzle).subresource_range(part), None)?;
        let sampler = raw.create_sampler(&Default::default(), None)?;

        let words = glsl(
            "WORDS layout(binding = 1) uniform usampler2D view;
            void main() {
                uvec4 gathered = textureGather(view, vec2(0.5), 1), fetched = texelFetch(view, ivec2(0, 1), 0);
                words[0] = gathered.w; words[1] = gathered.z; words[2] = gathered.x; words[3] = gathered.y;
                words[4] = fetched.r; words[5] = fetched.g; words[6] = textureGather(view, vec2(0.5), 0).z;
                words[7] = textureSize(view, 0).x; words[8] = textureQueryLevels(view);
            }",
        );
        let pipeline =
            Pipeline::new(device, &words, &[(Type::STORAGE_BUFFER, 1), (Type::COMBINED_IMAGE_SAMPLER, 1)])?;
        let range = [vk::DescriptorBufferInfo { buffer: buffer.raw(), offset: 0, range: vk::WHOLE_SIZE }];
        let view = [vk::DescriptorImageInfo { sampler, image_view, image_layout: layout }];
        let writes = [
            pipeline.write(0, Type::STORAGE_BUFFER).buffer_info(&range),
            pipeline.write(1, Type::COMBINED_IMAGE_SAMPLER).image_info(&view),
        ];
        raw.update_descriptor_sets(&writes, &[]);
        let compiled = pipeline.compile(device, 0, vk::PipelineCache::null(), Default::default())?;

        // The middle 2x2 texels of the level's 4x2 come from rows of three words.
        let region = vk::BufferImageCopy::default()
            .buffer_row_length(3)
            .image_subresource(vk::ImageSubresourceLayers {
                aspect_mask: color,
                mip_level: 1,
                base_array_layer: 2,
                layer_count: 1,
            })
            .image_offset(vk::Offset3D { x: 1, y: 0, z: 0 })
            .image_extent(vk::Extent3D { width: 2, height: 2, depth: 1 });
        device.submit(|commands| {
            raw.cmd_clear_color_image(
                commands,
                image,
                layout,
                &vk::ClearColorValue { uint32: [77; 4] },
                &[all],
            );
            raw.cmd_copy_buffer_to_image(commands, buffer.raw(), image, layout, &[region]);
            pipeline.bind(device, commands, compiled, &[]);
            raw.cmd_dispatch(commands, 1, 1, 1);
        })?;
        assert_eq!(buffer.words(), [10, 20, 30, 40, 1, 77, 1, 4, 1]);
        Ok(())
    });
}

#[test]
fn a_submission_waits_for_a_later_signal() {
    on_driver(|device| unsafe {
        let (raw, buffer) = (device.raw(), device.buffer_of_words(&[0]));
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let semaphore =
            raw.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut timeline), None)?;
        let (fence, event) =
            (raw.create_fence(&Default::default(), None)?, raw.create_event(&Default::default(), None)?);
        let pool = raw.create_command_pool(&Default::default(), None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = raw.allocate_command_buffers(&info)?[0];
        raw.begin_command_buffer(commands, &Default::default())?;
        raw.cmd_fill_buffer(commands, buffer.raw(), 0, 4, 5);
        raw.cmd_set_event2(commands, event, &Default::default());
        raw.end_command_buffer(commands)?;

        let [wait, signal] =
            [3, 4].map(|value| [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).value(value)]);
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let submission = vk::SubmitInfo2::default().command_buffer_infos(&buffers);
        let submission = submission.wait_semaphore_infos(&wait).signal_semaphore_infos(&signal);
        raw.queue_submit2(raw.get_device_queue(0, 0), &[submission], fence)?;
        raw.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(semaphore).value(2))?;
        assert_eq!(raw.wait_for_fences(&[fence], true, 20_000_000), Err(vk::Result::TIMEOUT));
        assert_eq!(
            (raw.get_fence_status(fence)?, raw.get_event_status(event)?, buffer.words()),
            (false, false, vec![0])
        );

        raw.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(semaphore).value(3))?;
        raw.wait_semaphores(
            &vk::SemaphoreWaitInfo::default().semaphores(&[semaphore]).values(&[4]),
            u64::MAX,
        )?;
        raw.device_wait_idle()?;
        assert_eq!(
            (raw.get_fence_status(fence)?, raw.get_event_status(event)?, buffer.words()),
            (true, true, vec![5])
        );
        Ok(())
    });
}
