//! What a program sees of the device, and what the layer passes on of it.

use std::ffi::c_void;
use std::fs;

use ash::vk::{self, StructureType as Type};
use spirv2nir_vulkan_tests::{Device, Dispatch, Level};

use crate::child::under_layer;

/// Any feature structure with at most 48 members.
#[repr(C)]
struct Features {
    structure: Type,
    next: *const c_void,
    members: [vk::Bool32; 48],
}

// SAFETY: the statics below are never written.
unsafe impl Sync for Features {}

impl Features {
    const fn none(structure: Type, next: *const Features) -> Self {
        Features { structure, next: next.cast(), members: [vk::FALSE; 48] }
    }
}

/// `VkPhysicalDeviceCooperativeMatrix2FeaturesNV`, and the positions of three of its members.
const MATRIX_FEATURES: Type = Type::from_raw(1_000_593_000);
const REDUCTIONS: usize = 2;
const CONVERSIONS: usize = 3;
const PER_ELEMENT_OPERATIONS: usize = 4;
/// `VkPhysicalDeviceShaderEnqueueFeaturesAMDX`.
const ENQUEUE_FEATURES: Type = Type::from_raw(1_000_134_000);

/// Creates and destroys another device with this chain.
fn create_device(chain: &Features) -> Result<(), vk::Result> {
    let shared = Device::shared();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo { p_next: std::ptr::from_ref(chain).cast(), ..Default::default() };
    // SAFETY: all that the info points at outlives the call, and nothing else uses the new device.
    unsafe {
        shared
            .instance()
            .create_device(shared.physical(), &info.queue_create_infos(&queues), None)?
            .destroy_device(None);
    }
    Ok(())
}

#[test]
fn a_chain_in_read_only_memory_may_hold_unknown_structures() {
    static HEAD: Features = Features::none(Type::PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &UNKNOWN);
    static UNKNOWN: Features = Features::none(Type::from_raw(1_999_999_000), &TAIL);
    static TAIL: Features = Features::none(Type::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, std::ptr::null());
    under_layer(&[], || Ok(create_device(&HEAD)?));
}

#[test]
fn a_feature_is_hidden_and_refused_unless_the_layer_can_translate_its_shaders() {
    let run = under_layer(&[], || {
        let [matrix, mut enqueue] = [MATRIX_FEATURES, ENQUEUE_FEATURES].map(|structure| {
            let mut features = Features::none(structure, std::ptr::null());
            let mut all =
                vk::PhysicalDeviceFeatures2 { p_next: (&raw mut features).cast(), ..Default::default() };
            // SAFETY: the structure is large enough for its type.
            unsafe {
                Device::shared()
                    .instance()
                    .get_physical_device_features2(Device::shared().physical(), &mut all)
            };
            features
        });
        assert_eq!([REDUCTIONS, CONVERSIONS, PER_ELEMENT_OPERATIONS].map(|at| matrix.members[at]), [1; 3]);
        assert_eq!(enqueue.members[0], vk::FALSE);

        enqueue.members[0] = vk::TRUE;
        assert_eq!(create_device(&enqueue), Err(vk::Result::ERROR_FEATURE_NOT_PRESENT));
        Ok(())
    });
    assert!(run.stderr.contains("VK_AMDX_shader_enqueue"), "{}", run.stderr);
}

#[test]
fn a_shader_gets_the_descriptor_sizes_of_the_device() {
    let words = testkit::assemble(include_str!("heap-size-of.spvasm"), "vulkan1.3").unwrap();
    let sizes = || {
        let buffer = Device::shared().buffer_of_words(&[0; 3]);
        Dispatch::new(&words).storage(0, &buffer).run(&Level::Original).unwrap();
        buffer.words()
    };
    let run =
        under_layer(&[("SPIRV2NIR_DUMP", "dump")], || Ok(fs::write("sizes", format!("{:?}", sizes()))?));
    let expected = sizes();
    assert_eq!(fs::read_to_string(run.folder.path().join("sizes")).unwrap(), format!("{expected:?}"));

    let key = run.log[0].rsplit(' ').next().unwrap();
    let arguments = fs::read_to_string(run.folder.path().join(format!("dump/{key}.cs.args"))).unwrap();
    for (kind, size) in ["sampler", "image", "buffer"].into_iter().zip(expected) {
        assert!(arguments.contains(&format!("--{kind}-descriptor-size {size}")), "{arguments}");
    }
}
