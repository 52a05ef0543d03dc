//! Copies, fills and clears. Every copy is one of a box of bytes, row by row.

use std::ffi::c_void;

use ash::vk;
use nir::{BaseType, Literal, Shape};

use super::commands::CommandBuffer;
use super::ffi::{Handle, array, bytes};
use super::images::Image;
use super::memory::Buffer;

/// The first byte of a box in a buffer or an image, and the distances between its rows and its slices or layers.
#[derive(Clone, Copy)]
struct Place {
    start: *mut u8,
    row_pitch: usize,
    slice_pitch: usize,
}

impl Place {
    fn in_image(image: &Image, part: vk::ImageSubresourceLayers, at: vk::Offset3D) -> Self {
        let texture = image.texture();
        let coordinates = [at.x.into(), at.y.into(), i64::from(at.z) + i64::from(part.base_array_layer)];
        let start =
            texture.texel(coordinates, part.mip_level).expect("a region lies outside its image").cast();
        let [width, height, _] = texture.image.extent(part.mip_level);
        Self::new(start, image, [width, height])
    }

    fn new(start: *mut u8, of: &Image, [width, height]: [u32; 2]) -> Self {
        let row_pitch = width as usize * of.texel_size() as usize;
        Self { start, row_pitch, slice_pitch: row_pitch * height as usize }
    }

    fn row(self, y: usize, z: usize) -> *mut u8 {
        self.start.wrapping_add(y * self.row_pitch + z * self.slice_pitch)
    }
}

/// The bytes in a row, the rows, and the slices or layers.
fn box_size(image: &Image, part: vk::ImageSubresourceLayers, extent: vk::Extent3D) -> [usize; 3] {
    let layers = image.layers(part.base_array_layer, part.layer_count).len();
    [
        extent.width as usize * image.texel_size() as usize,
        extent.height as usize,
        layers.max(extent.depth as usize),
    ]
}

unsafe fn copy_box(commands: &mut CommandBuffer, from: Place, to: Place, [bytes, rows, slices]: [usize; 3]) {
    commands.record(move |_| {
        for (y, z) in (0..slices).flat_map(|z| (0..rows).map(move |y| (y, z))) {
            unsafe { from.row(y, z).copy_to(to.row(y, z), bytes) }
        }
    });
}

unsafe fn copy_bytes(commands: &mut CommandBuffer, from: *const u8, to: *mut u8, size: u64) {
    commands.record(move |_| unsafe { from.copy_to(to, size as usize) });
}

/// Repeats a pattern as often as it fits.
unsafe fn fill(commands: &mut CommandBuffer, start: *mut u8, size: usize, pattern: Vec<u8>) {
    commands.record(move |_| {
        let target = unsafe { std::slice::from_raw_parts_mut(start, size) };
        target.chunks_exact_mut(pattern.len()).for_each(|chunk| chunk.copy_from_slice(&pattern));
    });
}

// Each kind of region has two structures with the same fields, so the code for one region is a macro.

macro_rules! copy_between_images {
    ($commands:expr, $from:expr, $to:expr, $regions:expr) => {
        for it in $regions {
            let from = Place::in_image($from, it.src_subresource, it.src_offset);
            let to = Place::in_image($to, it.dst_subresource, it.dst_offset);
            copy_box($commands, from, to, box_size($from, it.src_subresource, it.extent));
        }
    };
}

/// Gives the place in the buffer, the place in the image and the size of each region.
macro_rules! buffer_and_image {
    ($buffer:expr, $image:expr, $regions:expr) => {
        $regions.iter().map(|it| {
            // A length of 0 means that the texels are tightly packed.
            let sides = [
                it.buffer_row_length.max(it.image_extent.width),
                it.buffer_image_height.max(it.image_extent.height),
            ];
            let in_buffer = Place::new($buffer.at(it.buffer_offset), $image, sides);
            let in_image = Place::in_image($image, it.image_subresource, it.image_offset);
            (in_buffer, in_image, box_size($image, it.image_subresource, it.image_extent))
        })
    };
}

commands!(
    fn vkCmdCopyBuffer(
        commands: &mut CommandBuffer,
        from: &Buffer,
        to: &Buffer,
        count: u32,
        regions: *const vk::BufferCopy,
    ) {
        for it in array(regions, count) {
            copy_bytes(commands, from.at(it.src_offset), to.at(it.dst_offset), it.size);
        }
    }

    fn vkCmdCopyBuffer2(commands: &mut CommandBuffer, info: &vk::CopyBufferInfo2) {
        let (from, to) = (info.src_buffer.object(), info.dst_buffer.object());
        for it in array(info.p_regions, info.region_count) {
            copy_bytes(commands, from.at(it.src_offset), to.at(it.dst_offset), it.size);
        }
    }

    fn vkCmdUpdateBuffer(
        commands: &mut CommandBuffer,
        buffer: &Buffer,
        offset: u64,
        size: u64,
        data: *const c_void,
    ) {
        fill(commands, buffer.at(offset), size as usize, bytes(data, size as usize).to_vec());
    }

    fn vkCmdFillBuffer(commands: &mut CommandBuffer, buffer: &Buffer, offset: u64, size: u64, word: u32) {
        fill(commands, buffer.at(offset), buffer.size_of(offset, size) as usize, word.to_ne_bytes().to_vec());
    }

    fn vkCmdCopyImage(
        commands: &mut CommandBuffer,
        from: &Image,
        _: vk::ImageLayout,
        to: &Image,
        _: vk::ImageLayout,
        count: u32,
        regions: *const vk::ImageCopy,
    ) {
        copy_between_images!(commands, from, to, array(regions, count));
    }

    fn vkCmdCopyImage2(commands: &mut CommandBuffer, info: &vk::CopyImageInfo2) {
        let (from, to) = (info.src_image.object(), info.dst_image.object());
        copy_between_images!(commands, from, to, array(info.p_regions, info.region_count));
    }

    fn vkCmdCopyBufferToImage(
        commands: &mut CommandBuffer,
        buffer: &Buffer,
        image: &Image,
        _: vk::ImageLayout,
        count: u32,
        regions: *const vk::BufferImageCopy,
    ) {
        for (from, to, size) in buffer_and_image!(buffer, image, array(regions, count)) {
            copy_box(commands, from, to, size);
        }
    }

    fn vkCmdCopyBufferToImage2(commands: &mut CommandBuffer, info: &vk::CopyBufferToImageInfo2) {
        let (buffer, image) = (info.src_buffer.object(), info.dst_image.object());
        for (from, to, size) in buffer_and_image!(buffer, image, array(info.p_regions, info.region_count)) {
            copy_box(commands, from, to, size);
        }
    }

    fn vkCmdCopyImageToBuffer(
        commands: &mut CommandBuffer,
        image: &Image,
        _: vk::ImageLayout,
        buffer: &Buffer,
        count: u32,
        regions: *const vk::BufferImageCopy,
    ) {
        for (to, from, size) in buffer_and_image!(buffer, image, array(regions, count)) {
            copy_box(commands, from, to, size);
        }
    }

    fn vkCmdCopyImageToBuffer2(commands: &mut CommandBuffer, info: &vk::CopyImageToBufferInfo2) {
        let (buffer, image) = (info.dst_buffer.object(), info.src_image.object());
        for (to, from, size) in buffer_and_image!(buffer, image, array(info.p_regions, info.region_count)) {
            copy_box(commands, from, to, size);
        }
    }

    fn vkCmdClearColorImage(
        commands: &mut CommandBuffer,
        image: &Image,
        _: vk::ImageLayout,
        color: &vk::ClearColorValue,
        count: u32,
        ranges: *const vk::ImageSubresourceRange,
    ) {
        // The format decides whether the words are floats, and an integer keeps its low bits whatever its sign.
        let (whole, mut texel) = (image.texture().image, vec![0; image.texel_size() as usize]);
        whole.encode(
            &Literal::new(Shape::new(32, 4), color.uint32.map(u64::from)),
            BaseType::Uint32,
            &mut texel,
        );
        for range in array(ranges, count) {
            for mip_level in (range.base_mip_level..image.levels).take(range.level_count as usize) {
                let &vk::ImageSubresourceRange { aspect_mask, base_array_layer, layer_count, .. } = range;
                let part =
                    vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer, layer_count };
                let [width, height, depth] = whole.extent(mip_level);
                let size = box_size(image, part, vk::Extent3D { width, height, depth }).into_iter().product();
                fill(
                    commands,
                    Place::in_image(image, part, vk::Offset3D::default()).start,
                    size,
                    texel.clone(),
                );
            }
        }
    }
);
