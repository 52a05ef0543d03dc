//! libclc and piglit's OpenGL modules translate and validate.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Error;
use nir::{Linkage, passes};
use spirv2nir::{Environment, Options};
use spirv2nir_vulkan_tests::{check_all, translate};

use crate::compile::{LIBCLC, library};

/// The files with an extension below a folder of piglit's, which `SPIRV2NIR_PIGLIT` or else Debian provides.
pub fn piglit_files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let debian = || format!("/usr/lib/{}-linux-gnu/piglit", std::env::consts::ARCH);
    let root = std::env::var("SPIRV2NIR_PIGLIT").unwrap_or_else(|_| debian());
    let mut files = testkit::files_under(Path::new(&root).join(folder));
    files.retain(|path| path.extension().is_some_and(|found| found == extension));
    files
}

#[test]
#[ignore = "needs libclc-15"]
fn libclc_validates_before_and_after_ssa() {
    for mut library in [LIBCLC.clone(), library("spirv-mesa3d-.spv")] {
        library.validate().unwrap();
        let exports =
            library.function_ids().filter(|&id| library.function(id).linkage() == Linkage::Export).count();
        assert!(exports > 2000, "{exports} exports");
        passes::to_ssa(&mut library).unwrap();
        library.validate().unwrap();
    }
}

#[test]
#[ignore = "needs piglit"]
fn piglit_opengl_modules_translate() {
    let modules = AtomicUsize::new(0);
    check_all(
        piglit_files("tests/spec/arb_gl_spirv", "shader_test"),
        |path| path.display().to_string(),
        |path| {
            let script = std::fs::read_to_string(path)?;
            for (_, text) in script.split("\n[").filter_map(|section| section.split_once(" shader spirv]")) {
                let words = testkit::assemble(text, "opengl4.5").map_err(Error::msg)?;
                translate(&words, &Options::new().environment(Environment::OpenGl), "optimize,explicit-io")?;
                modules.fetch_add(1, Ordering::Relaxed);
            }
            Ok(())
        },
    );
    println!("{modules:?} modules were checked");
    assert_ne!(modules.into_inner(), 0);
}
