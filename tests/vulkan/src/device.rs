//! The Vulkan device, opened with every extension and shader feature that it has.

use std::ffi::{CStr, c_void};
use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, StructureType as Type};

/// A dispatch that takes longer than this is taken to hang.
const TIMEOUT: Duration = Duration::from_secs(300);

const FEATURE_STRUCTURES: &[Type] = &[
    Type::PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
    Type::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    Type::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
    Type::PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
    Type::PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
    Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT,
    Type::PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_SHADER_EXPECT_ASSUME_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT,
    Type::PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
    Type::PHYSICAL_DEVICE_SHADER_QUAD_CONTROL_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT,
    Type::PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
    // Newer than ash: untyped pointers, relaxed extended instructions, replicated composites,
    // maintenance 9 and NV cooperative matrices 2.
    Type::from_raw(1_000_387_000),
    Type::from_raw(1_000_558_000),
    Type::from_raw(1_000_564_000),
    Type::from_raw(1_000_584_000),
    Type::from_raw(1_000_593_000),
];

/// Every feature structure is a header and a run of booleans, so one shape serves for all.
#[repr(C)]
struct Features {
    structure: Type,
    next: *mut c_void,
    enabled: [vk::Bool32; 64],
}

/// A Vulkan device and its one queue. It lives until the process ends.
pub struct Device {
    _loader: ash::Entry,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    raw: ash::Device,
    extensions: Vec<vk::ExtensionProperties>,
    queue: Mutex<vk::Queue>,
}

impl Device {
    /// The device that all tests of this process share. Panics where there is none.
    pub fn shared() -> &'static Device {
        static DEVICE: OnceLock<Device> = OnceLock::new();
        DEVICE.get_or_init(|| Device::open(&[]).expect("cannot open lavapipe"))
    }

    /// Opens the first CPU device, on a new instance with these layers.
    pub fn open(layers: &[&CStr]) -> Result<Device> {
        set_up_lavapipe();
        let layers: Vec<_> = layers.iter().map(|name| name.as_ptr()).collect();
        let application = vk::ApplicationInfo::default().api_version(vk::make_api_version(0, 1, 4, 0));
        let info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_layer_names(&layers);
        // SAFETY: the library is the Vulkan loader, and all that `info` points at outlives the calls.
        unsafe {
            let loader = ash::Entry::load_from(testkit::vulkan_loader())?;
            let instance = loader.create_instance(&info, None).context("vkCreateInstance")?;
            let physical = instance
                .enumerate_physical_devices()?
                .into_iter()
                .find(|&device| {
                    instance.get_physical_device_properties(device).device_type == vk::PhysicalDeviceType::CPU
                })
                .context("Vulkan has no CPU device")?;
            let extensions = instance.enumerate_device_extension_properties(physical)?;
            let raw = create_device(&instance, physical, &extensions)?;
            let queue = Mutex::new(raw.get_device_queue(0, 0));
            Ok(Device { _loader: loader, instance, physical, raw, extensions, queue })
        }
    }

    /// The instance, for calls that this crate does not wrap.
    pub fn instance(&self) -> &ash::Instance {
        &self.instance
    }

    /// The physical device, for calls that this crate does not wrap.
    pub fn physical(&self) -> vk::PhysicalDevice {
        self.physical
    }

    /// The device, for calls that this crate does not wrap.
    pub fn raw(&self) -> &ash::Device {
        &self.raw
    }

    /// Whether the device has this extension, which is then enabled.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|it| it.extension_name_as_c_str().is_ok_and(|it| it.to_str() == Ok(name)))
    }

    /// Whether this is the project's own driver, under `backend/driver/run`, and not lavapipe.
    pub fn is_example_driver(&self) -> bool {
        // SAFETY: `physical` belongs to `instance`.
        is_example_driver(&unsafe { self.instance.get_physical_device_properties(self.physical) })
    }

    /// The number of invocations in a subgroup.
    pub fn subgroup_size(&self) -> u32 {
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
        // SAFETY: `physical` belongs to `instance`.
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut properties) };
        subgroups.subgroup_size
    }

    /// Allocates host-coherent memory that has a device address. The caller frees it.
    pub fn allocate(&self, needs: vk::MemoryRequirements) -> Result<vk::DeviceMemory> {
        // SAFETY: `physical` belongs to `instance`.
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let (index, _) = (0..)
            .zip(memory.memory_types_as_slice())
            .find(|(index, it)| {
                needs.memory_type_bits >> index & 1 == 1 && it.property_flags.contains(wanted)
            })
            .context("no host-coherent memory")?;
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index)
            .push_next(&mut flags);
        // SAFETY: the memory type is one of the device's.
        Ok(unsafe { self.raw.allocate_memory(&info, None) }?)
    }

    /// Runs the commands that `record` writes, and returns once the host can read their results.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let device = &self.raw;
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ | vk::AccessFlags::MEMORY_READ);
        let (all, host) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
        // SAFETY: the pool and the fence are this call's own, and the queue is locked for the submission.
        unsafe {
            let pool = device.create_command_pool(&Default::default(), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            record(commands[0]);
            device.cmd_pipeline_barrier(
                commands[0],
                all,
                all | host,
                Default::default(),
                &[to_host],
                &[],
                &[],
            );
            device.end_command_buffer(commands[0])?;

            let fence = device.create_fence(&Default::default(), None)?;
            let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
            device.queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&commands)], fence)?;
            if let Err(error) = device.wait_for_fences(&[fence], true, TIMEOUT.as_nanos() as u64) {
                // The driver still uses the caller's resources, so unwinding would free them under it.
                eprintln!("the device did not finish: {error}");
                std::process::abort();
            }
            device.destroy_fence(fence, None);
            device.destroy_command_pool(pool, None);
        }
        Ok(())
    }
}

/// Points the loader at lavapipe alone, and makes that quick for small shaders that run once: LLVM does not
/// optimise, and no threads start. Subgroups get 8 invocations on any CPU.
/// A variable that is set already keeps its value.
fn set_up_lavapipe() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let manifest = testkit::lavapipe_manifest().into_os_string();
        let defaults = [
            ("VK_DRIVER_FILES", manifest),
            ("GALLIVM_PERF", "nopt".into()),
            ("LP_NUM_THREADS", "0".into()),
            ("LP_NATIVE_VECTOR_WIDTH", "256".into()),
        ];
        for (name, value) in defaults.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()) {
            // SAFETY: Rust's own readers of the environment take a lock, and no Vulkan code is loaded yet.
            unsafe { std::env::set_var(name, value) }
        }
    });
}

fn is_example_driver(properties: &vk::PhysicalDeviceProperties) -> bool {
    properties.device_name_as_c_str() == Ok(c"spirv2nir example driver")
}

fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    extensions: &[vk::ExtensionProperties],
) -> Result<ash::Device> {
    // SAFETY: `physical` belongs to `instance`.
    let properties = unsafe { instance.get_physical_device_properties(physical) };
    let is_current = properties.api_version >= vk::make_api_version(0, 1, 4, 0);
    ensure!(is_current || is_example_driver(&properties), "this lavapipe is older than Vulkan 1.4");

    let mut features = vk::PhysicalDeviceFeatures2::default();
    let mut chain: Vec<_> = FEATURE_STRUCTURES
        .iter()
        .map(|&structure| Features { structure, next: std::ptr::null_mut(), enabled: [0; 64] })
        .collect();
    for link in &mut chain {
        link.next = std::mem::replace(&mut features.p_next, std::ptr::from_mut(link).cast());
    }
    let names: Vec<_> = extensions.iter().map(|it| it.extension_name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    // SAFETY: each link of `chain` is at least as large as the structure that it stands for.
    unsafe {
        instance.get_physical_device_features2(physical, &mut features);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);
        instance.create_device(physical, &info, None).context("vkCreateDevice")
    }
}
