//! Turns on the device features and extensions that the back end's output may need although its input did not.
//!
//! Nothing is known of the shaders when the device is created, so the layer enables all that the device has.

use std::ffi::{CStr, c_char, c_void};
use std::io;
use std::mem::offset_of;

use ash::vk::{
    self, PhysicalDeviceFeatures as Vulkan10, PhysicalDeviceVulkan11Features as Vulkan11,
    PhysicalDeviceVulkan12Features as Vulkan12, PhysicalDeviceVulkan13Features as Vulkan13,
    StructureType as Type, TaggedStructure,
};

use crate::chain::Chain;
use crate::raw;

/// The leading features of one structure.
struct Group {
    structure: Type,
    count: usize,
    home: Home,
    /// The structure of a Vulkan version that has the same run of features, and their offset in it. A chain may hold
    /// only one of the two.
    core: Option<(Type, usize)>,
}

/// What a device needs for a group to exist.
enum Home {
    Version(u32),
    Extension(&'static CStr),
}

macro_rules! groups {
    (@core) => { None };
    (@core $core:ident $first:ident) => { Some(($core::STRUCTURE_TYPE, offset_of!($core, $first))) };
    ($($structure:expr, $count:literal, $home:expr $(, $core:ident . $first:ident)?;)*) => {
        &[$(Group { structure: $structure, count: $count, home: $home, core: groups!(@core $($core $first)?) }),*]
    };
}

const fn since(minor: u32) -> Home {
    Home::Version(vk::make_api_version(0, 1, minor, 0))
}

/// The start of `VkPhysicalDeviceVulkan14Features`, which is newer than ash.
#[repr(C)]
struct Vulkan14 {
    header: vk::BaseOutStructure<'static>,
    earlier: [vk::Bool32; 3],
    shader_float_controls2: vk::Bool32,
}

impl Vulkan14 {
    const STRUCTURE_TYPE: Type = Type::from_raw(55);
}

/// Newer than ash.
const UNTYPED_POINTERS_FEATURES: Type = Type::from_raw(1_000_387_000);
const COOPERATIVE_MATRIX_2_FEATURES: Type = Type::from_raw(1_000_593_000);

const GROUPS: &[Group] = groups! {
    Type::PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, 4, since(1), Vulkan11.storage_buffer16_bit_access;
    Type::PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES, 2, since(1), Vulkan11.variable_pointers_storage_buffer;
    Type::PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES, 1, since(1), Vulkan11.shader_draw_parameters;
    Type::PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, 3, since(2), Vulkan12.storage_buffer8_bit_access;
    Type::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, 2, since(2), Vulkan12.shader_float16;
    Type::PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES, 10, since(2), Vulkan12.shader_input_attachment_array_dynamic_indexing;
    Type::PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES, 1, since(2), Vulkan12.scalar_block_layout;
    Type::PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, 1, since(2), Vulkan12.uniform_buffer_standard_layout;
    Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, 1, since(2), Vulkan12.shader_subgroup_extended_types;
    Type::PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, 2, since(2), Vulkan12.vulkan_memory_model;
    Type::PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES, 1, since(3), Vulkan13.shader_demote_to_helper_invocation;
    Type::PHYSICAL_DEVICE_SHADER_TERMINATE_INVOCATION_FEATURES, 1, since(3), Vulkan13.shader_terminate_invocation;
    Type::PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES, 1, since(3), Vulkan13.shader_integer_dot_product;
    Type::PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES, 1, since(3), Vulkan13.maintenance4;
    Type::PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, 1,
        Home::Extension(c"VK_KHR_shader_float_controls2"), Vulkan14.shader_float_controls2;
    Type::PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, 4,
        Home::Extension(c"VK_KHR_workgroup_memory_explicit_layout");
    UNTYPED_POINTERS_FEATURES, 1, Home::Extension(c"VK_KHR_shader_untyped_pointers");
    COOPERATIVE_MATRIX_2_FEATURES, 7, Home::Extension(c"VK_NV_cooperative_matrix2");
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

/// The members of a feature structure. No group's structure has more.
type Members = [vk::Bool32; 20];

/// Every feature structure is a header and a run of Booleans, so one shape serves for all groups.
#[repr(C)]
#[derive(Default)]
struct Features {
    header: vk::BaseOutStructure<'static>,
    members: Members,
}

/// Which of the wanted features a physical device has.
pub struct Support {
    base: Vulkan10,
    groups: Vec<(&'static Group, Members)>,
}

impl Support {
    pub unsafe fn query(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        extensions: &[vk::ExtensionProperties],
    ) -> Support {
        // SAFETY: `physical` belongs to `instance`, and `Features` is as large as any group's structure.
        unsafe {
            let api_version = instance.get_physical_device_properties(physical).api_version;
            let exists = |group: &&Group| match group.home {
                Home::Version(version) => api_version >= version,
                Home::Extension(name) => extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(name)),
            };
            let groups = GROUPS.iter().filter(exists).map(|group| {
                let mut features = Features::default();
                features.header.s_type = group.structure;
                let mut head =
                    vk::PhysicalDeviceFeatures2 { p_next: (&raw mut features).cast(), ..Default::default() };
                instance.get_physical_device_features2(physical, &mut head);
                (group, features.members)
            });
            Support { base: instance.get_physical_device_features(physical), groups: groups.collect() }
        }
    }
}

/// Whether turning on these members of a group leaves every valid shader valid.
///
/// The Vulkan memory model forbids the scope `Device` unless its second feature is on too
/// (VUID-RuntimeSpirv-vulkanMemoryModel-06265). No other feature here forbids anything.
fn is_harmless(group: &Group, members: &Members) -> bool {
    group.structure != Type::PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES || members[1] == vk::TRUE
}

/// A copy of a program's `VkDeviceCreateInfo`, with more features and extensions enabled.
pub struct Request<'a> {
    original: vk::DeviceCreateInfo<'a>,
    extensions: Vec<*const c_char>,
    /// The features of Vulkan 1.0, unless the chain has them.
    base: Vulkan10,
    chain: Chain,
}

impl<'a> Request<'a> {
    pub unsafe fn new(info: &vk::DeviceCreateInfo<'a>) -> io::Result<Self> {
        // SAFETY: the info's pointers are valid.
        unsafe {
            Ok(Request {
                original: *info,
                extensions: raw::array(
                    info.pp_enabled_extension_names,
                    info.enabled_extension_count as usize,
                )
                .to_vec(),
                base: info.p_enabled_features.as_ref().copied().unwrap_or_default(),
                chain: Chain::copy(info.p_next)?,
            })
        }
    }

    pub fn extensions(&self) -> impl Iterator<Item = &CStr> {
        // SAFETY: each is a C string of the program's, or a static one.
        self.extensions.iter().map(|&name| unsafe { CStr::from_ptr(name) })
    }

    /// Turns on all that `support` lists and that is harmless.
    pub fn add(&mut self, support: &Support) {
        self.add_base(&support.base);
        for (group, members) in support.groups.iter().filter(|(group, members)| is_harmless(group, members)) {
            if let Home::Extension(name) = group.home
                && self.extensions().all(|enabled| enabled != name)
            {
                self.extensions.push(name.as_ptr());
            }
            let first = self.place_of(group);
            for (position, supported) in members[..group.count].iter().enumerate() {
                // SAFETY: the group's features follow one another in both of its structures.
                unsafe { *first.add(position) |= supported };
            }
        }
    }

    fn add_base(&mut self, supported: &Vulkan10) {
        let enabled: *mut Vulkan10 = match self.chain.find(Type::PHYSICAL_DEVICE_FEATURES_2) {
            Some(head) => raw::feature(head, 0).cast(),
            None => &raw mut self.base,
        };
        for &offset in BASE_FEATURES {
            // SAFETY: the offset is that of a Boolean in `Vulkan10`.
            unsafe {
                let is_supported = *std::ptr::from_ref(supported).byte_add(offset).cast::<vk::Bool32>();
                *enabled.byte_add(offset).cast::<vk::Bool32>() |= is_supported;
            }
        }
    }

    /// The group's first feature in the chain, which gains the group's structure if it has no place for it.
    fn place_of(&mut self, group: &Group) -> *mut vk::Bool32 {
        if let Some((core, offset)) = group.core
            && let Some(structure) = self.chain.find(core)
        {
            return structure.wrapping_byte_add(offset).cast();
        }
        let structure: *mut c_void =
            self.chain.find(group.structure).unwrap_or_else(|| self.chain.push(group.structure));
        raw::feature(structure, 0)
    }

    /// The info for the driver.
    pub fn info(&mut self) -> vk::DeviceCreateInfo<'_> {
        let mut info = self.original.enabled_extension_names(&self.extensions);
        if self.chain.find(Type::PHYSICAL_DEVICE_FEATURES_2).is_none() {
            info.p_enabled_features = &self.base;
        }
        info.p_next = self.chain.link();
        info
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A device that has `shaderInt16` and every feature of the groups, except one member of one structure.
    fn support_without(structure: Type, position: usize) -> Support {
        let members =
            |group: &Group| std::array::from_fn(|at| ((group.structure, at) != (structure, position)).into());
        let groups = GROUPS.iter().map(|group| (group, members(group)));
        Support { base: Vulkan10::default().shader_int16(true), groups: groups.collect() }
    }

    fn without_float16() -> Support {
        support_without(Type::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, 0)
    }

    #[test]
    fn a_request_without_a_chain_gains_structures_and_extensions() {
        let base = Vulkan10::default().geometry_shader(true);
        let names = [vk::KHR_SHADER_FLOAT_CONTROLS2_NAME.as_ptr()];
        let original =
            vk::DeviceCreateInfo::default().enabled_features(&base).enabled_extension_names(&names);
        // SAFETY: the infos point at live values.
        unsafe {
            let mut request = Request::new(&original).unwrap();
            request.add(&without_float16());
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
    fn chained_structures_are_neither_repeated_nor_changed() {
        let mut newest = Features::default();
        newest.header.s_type = Vulkan14::STRUCTURE_TYPE;
        let mut head = vk::PhysicalDeviceFeatures2 { p_next: (&raw mut newest).cast(), ..Default::default() };
        let mut core = Vulkan12::default().scalar_block_layout(true);
        let original = vk::DeviceCreateInfo::default().push_next(&mut head).push_next(&mut core);
        // SAFETY: the infos point at live values.
        unsafe {
            let mut request = Request::new(&original).unwrap();
            request.add(&without_float16());
            let info = request.info();
            assert!(info.p_enabled_features.is_null());
            assert!(raw::find::<vk::PhysicalDevice8BitStorageFeatures>(info.p_next).is_none());
            assert!(raw::find::<vk::PhysicalDeviceShaderFloatControls2FeaturesKHR>(info.p_next).is_none());
            let newest_copy = raw::chained(info.p_next, Vulkan14::STRUCTURE_TYPE).next().unwrap();
            assert_eq!(*raw::feature(newest_copy, 3), vk::TRUE);

            let enabled = |chain| {
                let (head, core) =
                    (raw::find::<vk::PhysicalDeviceFeatures2>(chain), raw::find::<Vulkan12>(chain));
                let (base, core) = (head.unwrap().features, core.unwrap());
                [base.shader_int16, core.shader_float16, core.shader_int8, core.scalar_block_layout]
            };
            assert_eq!(enabled(info.p_next), [1, 0, 1, 1]);
            assert_eq!(enabled(original.p_next), [0, 0, 0, 1]);
        }
    }

    #[test]
    fn the_memory_model_is_turned_on_only_with_its_device_scope() {
        let enabled = |support: &Support| {
            let mut core = Vulkan12::default();
            // SAFETY: the infos point at live values.
            unsafe {
                let mut request =
                    Request::new(&vk::DeviceCreateInfo::default().push_next(&mut core)).unwrap();
                request.add(support);
                let core: &Vulkan12 = raw::find(request.info().p_next).unwrap();
                [core.vulkan_memory_model, core.vulkan_memory_model_device_scope]
            }
        };
        assert_eq!(enabled(&without_float16()), [1, 1]);
        assert_eq!(enabled(&support_without(Type::PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, 1)), [0, 0]);
    }
}
