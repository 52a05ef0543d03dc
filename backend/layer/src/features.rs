//! Turns on the device features and extensions that the back end's output may need although its input did not.
//!
//! Nothing is known of the shaders when the device is created, so the layer takes all of them that exist.

use std::ffi::{CStr, c_char, c_void};
use std::mem::offset_of;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::prelude::VkResult;
use ash::vk::{
    self, PhysicalDeviceFeatures as Vulkan10, PhysicalDeviceVulkan11Features as Vulkan11,
    PhysicalDeviceVulkan12Features as Vulkan12, PhysicalDeviceVulkan13Features as Vulkan13,
    StructureType as Type, TaggedStructure,
};

use crate::raw;

/// The leading features of one structure.
struct Group {
    structure: Type,
    count: usize,
    home: Home,
}

enum Home {
    /// Since `version`, the same run of features also lies at `offset` in a structure that excludes the group's.
    Core {
        version: u32,
        structure: Type,
        offset: usize,
    },
    Extension(&'static CStr),
}

const fn since(minor: u32, structure: Type, offset: usize) -> Home {
    Home::Core { version: vk::make_api_version(0, 1, minor, 0), structure, offset }
}

macro_rules! groups {
    (@home 1.1 $first:ident) => { since(1, Vulkan11::STRUCTURE_TYPE, offset_of!(Vulkan11, $first)) };
    (@home 1.2 $first:ident) => { since(2, Vulkan12::STRUCTURE_TYPE, offset_of!(Vulkan12, $first)) };
    (@home 1.3 $first:ident) => { since(3, Vulkan13::STRUCTURE_TYPE, offset_of!(Vulkan13, $first)) };
    (@home $extension:literal) => { Home::Extension($extension) };
    ($($structure:expr, $count:literal in ($($home:tt)*);)*) => {
        &[$(Group { structure: $structure, count: $count, home: groups!(@home $($home)*) }),*]
    };
}

/// Newer than ash.
const UNTYPED_POINTERS_FEATURES: Type = Type::from_raw(1_000_387_000);

const GROUPS: &[Group] = groups! {
    Type::PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, 4 in (1.1 storage_buffer16_bit_access);
    Type::PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES, 2 in (1.1 variable_pointers_storage_buffer);
    Type::PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES, 1 in (1.1 shader_draw_parameters);
    Type::PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, 3 in (1.2 storage_buffer8_bit_access);
    Type::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, 2 in (1.2 shader_float16);
    Type::PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES, 10 in (1.2 shader_input_attachment_array_dynamic_indexing);
    Type::PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES, 1 in (1.2 scalar_block_layout);
    Type::PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, 1 in (1.2 uniform_buffer_standard_layout);
    Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, 1 in (1.2 shader_subgroup_extended_types);
    Type::PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, 2 in (1.2 vulkan_memory_model);
    Type::PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES, 1 in (1.3 shader_demote_to_helper_invocation);
    Type::PHYSICAL_DEVICE_SHADER_TERMINATE_INVOCATION_FEATURES, 1 in (1.3 shader_terminate_invocation);
    Type::PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES, 1 in (1.3 shader_integer_dot_product);
    Type::PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES, 1 in (1.3 maintenance4);
    Type::PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, 1 in (c"VK_KHR_shader_float_controls2");
    Type::PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, 4 in (c"VK_KHR_workgroup_memory_explicit_layout");
    UNTYPED_POINTERS_FEATURES, 1 in (c"VK_KHR_shader_untyped_pointers");
};

/// Where the wanted features of Vulkan 1.0 lie in their structure.
const BASE_FEATURES: &[usize] = &[
    offset_of!(Vulkan10, image_cube_array),
    offset_of!(Vulkan10, shader_image_gather_extended),
    offset_of!(Vulkan10, shader_uniform_buffer_array_dynamic_indexing),
    offset_of!(Vulkan10, shader_sampled_image_array_dynamic_indexing),
    offset_of!(Vulkan10, shader_storage_buffer_array_dynamic_indexing),
    offset_of!(Vulkan10, shader_storage_image_array_dynamic_indexing),
    offset_of!(Vulkan10, shader_clip_distance),
    offset_of!(Vulkan10, shader_cull_distance),
    offset_of!(Vulkan10, shader_int64),
    offset_of!(Vulkan10, shader_int16),
];

/// Every feature structure is a header and a run of booleans, so one shape serves for all groups.
#[repr(C)]
#[derive(Clone, Copy)]
struct Features {
    structure: Type,
    next: *const c_void,
    enabled: [vk::Bool32; 20],
}

impl Features {
    fn none(structure: Type) -> Self {
        Features { structure, next: std::ptr::null(), enabled: [vk::FALSE; 20] }
    }
}

/// Which of the wanted features a physical device has.
pub struct Support {
    base: Vulkan10,
    groups: Vec<(&'static Group, Features)>,
}

impl Support {
    pub unsafe fn query(instance: &ash::Instance, physical: vk::PhysicalDevice) -> VkResult<Support> {
        // SAFETY: `physical` belongs to `instance`, and `Features` is as large as any group's structure.
        unsafe {
            let api_version = instance.get_physical_device_properties(physical).api_version;
            let extensions = instance.enumerate_device_extension_properties(physical)?;
            let exists = |group: &&Group| match group.home {
                Home::Core { version, .. } => api_version >= version,
                Home::Extension(name) => extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(name)),
            };
            let groups = GROUPS.iter().filter(exists).map(|group| {
                let mut features = Features::none(group.structure);
                let mut head =
                    vk::PhysicalDeviceFeatures2 { p_next: (&raw mut features).cast(), ..Default::default() };
                instance.get_physical_device_features2(physical, &mut head);
                features.enabled[group.count..].fill(vk::FALSE);
                (group, features)
            });
            Ok(Support { base: instance.get_physical_device_features(physical), groups: groups.collect() })
        }
    }
}

/// A program's `VkDeviceCreateInfo`, with more turned on.
///
/// A chain cannot be copied, since it may hold structures of unknown size, and no structure may be in it twice.
/// So features in the program's own structures are set in place, and cleared again on drop.
pub struct Request<'a> {
    original: vk::DeviceCreateInfo<'a>,
    extensions: Vec<*const c_char>,
    base: Vulkan10,
    added: Vec<Features>,
    set_in_place: Vec<*mut vk::Bool32>,
    /// Threads may create devices from one chain.
    _turn: MutexGuard<'static, ()>,
}

impl<'a> Request<'a> {
    pub unsafe fn new(info: &vk::DeviceCreateInfo<'a>) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        // SAFETY: the info's pointers are valid.
        let (extensions, base) = unsafe {
            let extensions =
                raw::array(info.pp_enabled_extension_names, info.enabled_extension_count as usize);
            (extensions.to_vec(), info.p_enabled_features.as_ref().copied().unwrap_or_default())
        };
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Request { original: *info, extensions, base, added: Vec::new(), set_in_place: Vec::new(), _turn }
    }

    pub fn extensions(&self) -> impl Iterator<Item = &CStr> {
        // SAFETY: each is a C string of the program's, or a static one.
        self.extensions.iter().map(|&name| unsafe { CStr::from_ptr(name) })
    }

    /// Turns on all that `support` lists.
    pub fn add(&mut self, support: &Support) {
        self.add_base(&support.base);
        for (group, features) in &support.groups {
            if let Home::Extension(name) = group.home
                && self.extensions().all(|enabled| enabled != name)
            {
                self.extensions.push(name.as_ptr());
            }
            let Some(first) = self.place_of(group) else {
                self.added.push(*features);
                continue;
            };
            for index in (0..group.count).filter(|&index| features.enabled[index] == vk::TRUE) {
                // SAFETY: the group's features follow one another in both of its structures.
                unsafe { self.set(first.add(index)) };
            }
        }
    }

    fn add_base(&mut self, supported: &Vulkan10) {
        let chained = self.chained(Type::PHYSICAL_DEVICE_FEATURES_2);
        for &offset in BASE_FEATURES {
            // SAFETY: the offset is that of a boolean in `Vulkan10`, and a structure's tag tells its type.
            unsafe {
                match chained {
                    _ if *std::ptr::from_ref(supported).byte_add(offset).cast::<vk::Bool32>()
                        == vk::FALSE => {}
                    Some(head) => self.set(
                        head.byte_add(offset_of!(vk::PhysicalDeviceFeatures2, features) + offset).cast(),
                    ),
                    None => *(&raw mut self.base).byte_add(offset).cast() = vk::TRUE,
                }
            }
        }
    }

    /// Where the program's chain has the group's first feature.
    fn place_of(&self, group: &Group) -> Option<*mut vk::Bool32> {
        let at = |structure, offset| Some(self.chained(structure)?.wrapping_byte_add(offset).cast());
        at(group.structure, offset_of!(Features, enabled)).or_else(|| match group.home {
            Home::Core { structure, offset, .. } => at(structure, offset),
            Home::Extension(_) => None,
        })
    }

    fn chained(&self, structure: Type) -> Option<*mut c_void> {
        // SAFETY: the info's chain is valid.
        unsafe { raw::chained(self.original.p_next, structure) }.next()
    }

    unsafe fn set(&mut self, feature: *mut vk::Bool32) {
        // SAFETY: the feature is in the program's chain, and the other threads wait their turn.
        unsafe {
            if *feature == vk::FALSE {
                *feature = vk::TRUE;
                self.set_in_place.push(feature);
            }
        }
    }

    /// The info for the driver.
    pub fn info(&mut self) -> vk::DeviceCreateInfo<'_> {
        let mut info = self.original.enabled_extension_names(&self.extensions);
        if self.chained(Type::PHYSICAL_DEVICE_FEATURES_2).is_none() {
            info.p_enabled_features = &self.base;
        }
        for features in &mut self.added {
            features.next = info.p_next;
            info.p_next = std::ptr::from_ref(features).cast();
        }
        info
    }
}

impl Drop for Request<'_> {
    fn drop(&mut self) {
        // SAFETY: the program's chain outlives the request.
        self.set_in_place.iter().for_each(|&feature| unsafe { *feature = vk::FALSE });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A device that has every wanted feature but `shaderInt64` and `shaderFloat16`.
    fn support() -> Support {
        let groups = GROUPS.iter().map(|group| {
            let mut features = Features::none(group.structure);
            features.enabled[..group.count].fill(vk::TRUE);
            if group.structure == Type::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES {
                features.enabled[0] = vk::FALSE;
            }
            (group, features)
        });
        Support { base: Vulkan10::default().shader_int16(true), groups: groups.collect() }
    }

    #[test]
    fn a_request_without_a_chain_gains_structures_and_extensions() {
        let base = Vulkan10::default().geometry_shader(true);
        let names = [vk::KHR_SHADER_FLOAT_CONTROLS2_NAME.as_ptr()];
        let original =
            vk::DeviceCreateInfo::default().enabled_features(&base).enabled_extension_names(&names);
        // SAFETY: the infos point at live values.
        unsafe {
            let mut request = Request::new(&original);
            request.add(&support());
            let count = |name| request.extensions().filter(|&it| it == name).count();
            assert_eq!(count(vk::KHR_SHADER_FLOAT_CONTROLS2_NAME), 1);
            assert_eq!(count(vk::KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_NAME), 1);
            let info = request.info();
            let base = *info.p_enabled_features;
            assert_eq!((base.geometry_shader, base.shader_int16, base.shader_int64), (1, 1, 0));
            let small: &vk::PhysicalDeviceShaderFloat16Int8Features = raw::find(info.p_next).unwrap();
            assert_eq!((small.shader_float16, small.shader_int8), (0, 1));
        }
    }

    #[test]
    fn chained_structures_are_not_repeated_and_are_restored() {
        let mut head = vk::PhysicalDeviceFeatures2::default();
        let mut core = Vulkan12::default().scalar_block_layout(true);
        let original = vk::DeviceCreateInfo::default().push_next(&mut head).push_next(&mut core);
        // SAFETY: the infos point at live values.
        unsafe {
            let mut request = Request::new(&original);
            request.add(&support());
            let info = request.info();
            assert!(info.p_enabled_features.is_null());
            assert!(raw::find::<vk::PhysicalDevice8BitStorageFeatures>(info.p_next).is_none());
            assert_eq!(
                raw::find::<vk::PhysicalDeviceFeatures2>(info.p_next).unwrap().features.shader_int16,
                1
            );
            let core: &Vulkan12 = raw::find(info.p_next).unwrap();
            assert_eq!((core.storage_push_constant8, core.shader_float16, core.shader_int8), (1, 0, 1));
        }
        assert_eq!((head.features.shader_int16, core.shader_int8, core.scalar_block_layout), (0, 0, 1));
    }
}
