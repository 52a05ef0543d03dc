//! The Vulkan commands and their objects.
//!
//! A handle is the address of a boxed object, so a command takes `&Buffer` where Vulkan passes a `VkBuffer`, and
//! destroys one by taking its box. That needs a 64-bit host, as Cranelift does. Like any driver, this one trusts the
//! program to follow Vulkan's rules of valid usage. Those rules are what makes each command's unsafe code sound.

#[macro_use]
mod ffi;

mod cache;
mod commands;
mod descriptors;
mod device;
mod features;
mod formats;
mod images;
mod instance;
mod loader;
mod memory;
mod pipeline;
mod pool;
mod properties;
mod queue;
mod sync;
mod transfers;
