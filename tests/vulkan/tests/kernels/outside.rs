//! libclc, and piglit's OpenCL and OpenGL tests, translate and validate.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Error, Result};
use nir::{Linkage, passes};
use spirv2nir::{Environment, Options};
use spirv2nir_vulkan_tests::{check_all, translate};

use crate::compile::{LIBCLC, OPTIMISATION_LEVELS, compile, library};

/// The files with an extension below a folder of piglit's, which `SPIRV2NIR_PIGLIT` or else Debian provides.
fn piglit_files(folder: &str, extension: &str) -> Vec<PathBuf> {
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
#[ignore = "needs piglit, clang-15, llvm-spirv-15 and libclc-15"]
fn piglit_kernels_translate_link_and_lower() {
    let files =
        [piglit_files("tests/cl/program/execute", "cl"), piglit_files("generated_tests/cl", "cl")].concat();
    let (libclc32, kernels, uncompiled) =
        (library("spirv-mesa3d-.spv"), AtomicUsize::new(0), AtomicUsize::new(0));
    check_all(
        files,
        |path| path.display().to_string(),
        |path| {
            let [plain, optimised] = OPTIMISATION_LEVELS;
            for (target, level, libclc) in
                [("spir64", plain, &*LIBCLC), ("spir64", optimised, &LIBCLC), ("spir", optimised, &libclc32)]
            {
                // Some are for one vendor's hardware, or are beyond the translator.
                let Ok(words) = compile(path, &["-target", target, "-cl-std=CL1.2", level]) else {
                    uncompiled.fetch_add(1, Ordering::Relaxed);
                    continue;
                };
                for entry in spirv2nir::entry_points(&words)? {
                    check_kernel(&words, entry.name(), libclc)
                        .with_context(|| format!("{} for {target} at {level}", entry.name()))?;
                    kernels.fetch_add(1, Ordering::Relaxed);
                }
            }
            Ok(())
        },
    );
    println!("{kernels:?} kernels were checked, and {uncompiled:?} modules could not be made");
    assert!(kernels.into_inner() > 10 * uncompiled.into_inner());
}

fn check_kernel(words: &[u32], name: &str, libclc: &nir::Shader) -> Result<()> {
    let mut kernel = translate(words, &Options::new().entry_point(name), "")?;
    passes::link(&mut kernel, &[libclc])?;
    for pass in ["ssa", "readonly-images-to-tex", "explicit-io"] {
        passes::run(&mut kernel, pass)?;
        kernel.validate().context(pass)?;
    }
    Ok(())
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
