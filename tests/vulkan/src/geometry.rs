//! An acceleration structure for rays to hit.

use anyhow::Result;
use ash::khr::acceleration_structure;
use ash::vk::{self, AccelerationStructureTypeKHR as Type, BuildAccelerationStructureFlagsKHR as Flags};

use crate::{Buffer, Device};

/// Two instances, neither of them opaque.
///
/// | instance | shape | moved by | custom index | mask | hit group |
/// |---|---|---|---|---|---|
/// | 0 | the triangle (0, 0, 0), (4, 0, 0), (0, 4, 0) | (0, 0, 2) | 70 | 1 | 0 |
/// | 1 | the box from (0, 0, 0) to (2, 2, 2) | (10, 0, 4) | 71 | 2 | 1 |
pub struct Geometry<'d> {
    top: Structure<'d>,
    _shapes: [Structure<'d>; 2],
}

impl Device {
    /// Builds the one [`Geometry`].
    pub fn geometry(&self) -> Result<Geometry<'_>> {
        let floats =
            |values: &[f32]| self.buffer_of_words(&values.iter().map(|it| it.to_bits()).collect::<Vec<_>>());
        let at = |buffer: &Buffer| vk::DeviceOrHostAddressConstKHR { device_address: buffer.address() };

        let vertices = floats(&[0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 4.0, 0.0]);
        let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
            .vertex_format(vk::Format::R32G32B32_SFLOAT)
            .vertex_data(at(&vertices))
            .vertex_stride(12)
            .max_vertex(2)
            .index_type(vk::IndexType::NONE_KHR);
        let corners = floats(&[0.0, 0.0, 0.0, 2.0, 2.0, 2.0]);
        let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default().data(at(&corners)).stride(24);
        let shapes = [
            Structure::new(self, vk::GeometryTypeKHR::TRIANGLES, Data { triangles }, 1)?,
            Structure::new(self, vk::GeometryTypeKHR::AABBS, Data { aabbs }, 1)?,
        ];

        let records = [shapes[0].instance(0, [0.0, 0.0, 2.0]), shapes[1].instance(1, [10.0, 0.0, 4.0])];
        let records = self.buffer_of_words(&records.concat());
        let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(at(&records));
        let top = Structure::new(self, vk::GeometryTypeKHR::INSTANCES, Data { instances }, 2)?;
        Ok(Geometry { top, _shapes: shapes })
    }
}

impl Geometry<'_> {
    pub(crate) fn raw(&self) -> vk::AccelerationStructureKHR {
        self.top.raw
    }
}

type Data<'a> = vk::AccelerationStructureGeometryDataKHR<'a>;

struct Structure<'d> {
    commands: acceleration_structure::Device,
    raw: vk::AccelerationStructureKHR,
    _storage: Buffer<'d>,
}

impl<'d> Structure<'d> {
    fn new(device: &'d Device, kind: vk::GeometryTypeKHR, data: Data, count: u32) -> Result<Self> {
        let commands = acceleration_structure::Device::new(device.instance(), device.raw());
        let ty = if kind == vk::GeometryTypeKHR::INSTANCES { Type::TOP_LEVEL } else { Type::BOTTOM_LEVEL };
        let geometries = [vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(kind)
            .geometry(data)
            .flags(vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION)];
        let build = vk::AccelerationStructureBuildGeometryInfoKHR::default()
            .ty(ty)
            .flags(Flags::ALLOW_DATA_ACCESS)
            .geometries(&geometries);
        let ranges = [vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count)];
        let mut sizes = Default::default();
        // SAFETY: the buffers have the sizes that the driver asks for, and outlive the submission.
        unsafe {
            let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
            commands.get_acceleration_structure_build_sizes(on_device, &build, &[count], &mut sizes);
            let size = sizes.acceleration_structure_size;
            let [storage, scratch] =
                [size, sizes.build_scratch_size].map(|size| device.buffer(&vec![0; size as usize]));
            let info =
                vk::AccelerationStructureCreateInfoKHR::default().ty(ty).buffer(storage.raw()).size(size);
            let raw = commands.create_acceleration_structure(&info, None)?;
            let scratch = vk::DeviceOrHostAddressKHR { device_address: scratch.address() };
            let build = build.dst_acceleration_structure(raw).scratch_data(scratch);
            device
                .submit(|buffer| commands.cmd_build_acceleration_structures(buffer, &[build], &[&ranges]))?;
            Ok(Structure { commands, raw, _storage: storage })
        }
    }

    /// The words of a `VkAccelerationStructureInstanceKHR`.
    fn instance(&self, index: u32, [x, y, z]: [f32; 3]) -> Vec<u32> {
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(self.raw);
        // SAFETY: the handle is this value's own.
        let address = unsafe { self.commands.get_acceleration_structure_device_address(&info) };
        let transform = [1.0, 0.0, 0.0, x, 0.0, 1.0, 0.0, y, 0.0, 0.0, 1.0, z].map(f32::to_bits);
        let (custom_index, mask, hit_group) = (70 + index, 1 << index, index);
        [&transform[..], &[custom_index | mask << 24, hit_group, address as u32, (address >> 32) as u32]]
            .concat()
    }
}

impl Drop for Structure<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is this value's own, and no submission is pending.
        unsafe { self.commands.destroy_acceleration_structure(self.raw, None) }
    }
}
