//! One shader stage as the program describes it, whether for a pipeline or for a shader object.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use ash::vk::{self, ShaderStageFlags as Flags};
use nir::Stage;

use crate::device::Device;
use crate::heap::DescriptorSizes;
use crate::raw;

const STAGES: [(Flags, Stage); 14] = [
    (Flags::VERTEX, Stage::Vertex),
    (Flags::TESSELLATION_CONTROL, Stage::TessControl),
    (Flags::TESSELLATION_EVALUATION, Stage::TessEval),
    (Flags::GEOMETRY, Stage::Geometry),
    (Flags::FRAGMENT, Stage::Fragment),
    (Flags::COMPUTE, Stage::Compute),
    (Flags::TASK_EXT, Stage::Task),
    (Flags::MESH_EXT, Stage::Mesh),
    (Flags::RAYGEN_KHR, Stage::RayGen),
    (Flags::ANY_HIT_KHR, Stage::AnyHit),
    (Flags::CLOSEST_HIT_KHR, Stage::ClosestHit),
    (Flags::MISS_KHR, Stage::Miss),
    (Flags::INTERSECTION_KHR, Stage::Intersection),
    (Flags::CALLABLE_KHR, Stage::Callable),
];

/// All that a translation takes from the program and the device.
#[derive(Hash)]
pub struct Source {
    /// Empty where the program gave no code, which the frontend then refuses.
    pub words: Arc<[u32]>,
    /// `None` for a stage that the IR does not have.
    pub stage: Option<Stage>,
    pub entry_point: String,
    /// The id of each specialization constant, and its offset and size in `data`.
    pub constants: Vec<(u32, usize, usize)>,
    pub data: Vec<u8>,
    /// `None` unless the module and the device both have descriptor heaps.
    pub descriptor_sizes: Option<DescriptorSizes>,
}

impl Source {
    pub unsafe fn of_pipeline_stage(device: &Device, info: &vk::PipelineShaderStageCreateInfo) -> Source {
        // SAFETY: the info is valid.
        unsafe {
            let words = device.words_of(info.module).or_else(|| {
                let inline: &vk::ShaderModuleCreateInfo = raw::find(info.p_next)?;
                Some(raw::words(inline.p_code.cast(), inline.code_size))
            });
            Source::new(
                device,
                words.unwrap_or_default(),
                info.stage,
                info.p_name,
                info.p_specialization_info,
            )
        }
    }

    pub unsafe fn of_shader_object(device: &Device, info: &vk::ShaderCreateInfoEXT) -> Source {
        // SAFETY: the info is valid.
        unsafe {
            let words = raw::words(info.p_code.cast(), info.code_size);
            Source::new(device, words, info.stage, info.p_name, info.p_specialization_info)
        }
    }

    unsafe fn new(
        device: &Device,
        words: Arc<[u32]>,
        stage: Flags,
        name: *const c_char,
        specialization: *const vk::SpecializationInfo,
    ) -> Source {
        // SAFETY: the name is a C string, and the specialization is null or valid.
        unsafe {
            let specialization = specialization.as_ref().copied().unwrap_or_default();
            let entries = raw::array(specialization.p_map_entries, specialization.map_entry_count as usize);
            Source {
                descriptor_sizes: device.descriptor_sizes.filter(|_| DescriptorSizes::matter_to(&words)),
                words,
                stage: STAGES.iter().find(|row| row.0 == stage).map(|row| row.1),
                entry_point: CStr::from_ptr(name).to_string_lossy().into_owned(),
                constants: entries.iter().map(|it| (it.constant_id, it.offset as usize, it.size)).collect(),
                data: raw::array(specialization.p_data.cast(), specialization.data_size).to_vec(),
            }
        }
    }

    pub fn stage_name(&self) -> &'static str {
        self.stage.map_or("unknown", Stage::name)
    }
}
