//! The reference back end: IR to Vulkan SPIR-V.
