//! The SPIR-V frontend of a Vulkan driver.
