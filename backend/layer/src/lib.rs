//! The Vulkan layer `VK_LAYER_SPIRV2NIR_roundtrip`.
//!
//! When a program creates a pipeline or a shader object, the layer sends each stage through the frontend, the
//! chosen passes and the back end, and the driver gets the result. `docs/layer.md` is the manual.
//!
//! Every `unsafe fn` here has one contract: its arguments are valid as the Vulkan specification and the
//! loader's layer interface demand.

mod chain;
mod device;
mod features;
mod heap;
mod hidden;
mod instance;
mod loader;
mod pipeline;
mod raw;
mod report;
mod round_trip;
mod shader_object;
mod stage;
