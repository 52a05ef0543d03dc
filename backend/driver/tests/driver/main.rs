//! Tests of the driver's own part: its commands, its cache and its errors. `docs/driver.md` says how the suites that
//! check shaders run on it.

mod cache;
mod commands;
mod pipeline;
mod shaders;

use std::process::{Command, Output};
use std::{env, thread};

use anyhow::Result;
use spirv2nir_vulkan_tests::Device;

const IS_CHILD: &str = "SPIRV2NIR_DRIVER_TEST_CHILD";

/// Starts the current test again through the run script. There it runs `program`, and ends. Gives its standard error.
fn on_driver(program: impl FnOnce(&Device) -> Result<()>) -> String {
    if env::var_os(IS_CHILD).is_some() {
        assert!(Device::shared().is_example_driver());
        program(Device::shared()).unwrap();
        std::process::exit(0);
    }
    let test = env::current_exe().unwrap();
    let Output { status, stderr, .. } = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/run"))
        .arg(&test)
        .args(["--exact", "--nocapture", thread::current().name().unwrap()])
        .env(IS_CHILD, "1")
        .env("SPIRV2NIR_DRIVER_DIR", test.parent().unwrap())
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    assert!(status.success(), "{status}\n{stderr}");
    stderr
}

/// A compute shader whose binding 0 is the array `words`.
fn glsl(source: &str) -> Vec<u32> {
    let source = format!(
        "#version 460\n{}",
        source.replace("WORDS", "layout(binding = 0) buffer B { uint words[]; };")
    );
    testkit::compile_glsl(&source, "comp", "vulkan1.3").unwrap()
}
