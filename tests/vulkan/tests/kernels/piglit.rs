//! piglit's OpenCL kernels translate and validate, and give on lavapipe the results that their files expect.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use nir::{Mode, Shader, TypeKind, passes};
use spirv2nir::Options;
use spirv2nir_vulkan_tests::{Device, check_all, translate};

use crate::compile::{LIBCLC, OPTIMISATION_LEVELS, compile, library};
use crate::launch::launch;
use crate::outside::piglit_files;
use crate::script::{self, Test};

/// The files that are translated but not run, because they expect a result that OpenCL C rules out.
const NOT_RUN: [&str; 7] = [
    "fdiv-modifiers-f32",      // 4 / 0 is infinite, not NaN
    "fdiv-modifiers-f64",      // the same
    "builtin-float-copysign-", // copysign(-4, NaN) is 4
    "builtin-float-fmod-",     // fmod(3, infinity) is 3
    "builtin-float-lgamma_r-", // gamma(1.5) is positive
    "builtin-float-pow-",      // pow(2147483647, -infinity) is 0
    "builtin-float-tgamma-",   // tgamma(0) is infinite
];

/// The files that are translated but not run, because a compute dispatch does not give what they need.
const BEYOND_DISPATCH: [&str; 2] = [
    "amdgcn-f64-inline-immediates", // a denormal double, which Vulkan may flush
    "local-size-test-should-skip",  // 2^60 invocations in a workgroup
];

#[derive(Debug, Default)]
struct Tally {
    validated_kernels: AtomicUsize,
    passed_tests: AtomicUsize,
    /// Some files are for one vendor's hardware, or are beyond LLVM's SPIR-V translator.
    uncompiled_modules: AtomicUsize,
}

#[test]
#[ignore = "needs piglit, clang-15, llvm-spirv-15 and libclc-15"]
fn piglit_kernels_validate_and_run() {
    let files =
        [piglit_files("tests/cl/program/execute", "cl"), piglit_files("generated_tests/cl", "cl")].concat();
    let (libclc32, tally) = (library("spirv-mesa3d-.spv"), Tally::default());
    check_all(files, |path| path.display().to_string(), |path| check_file(path, &libclc32, &tally));
    println!("{tally:?}");
    assert!(tally.passed_tests.into_inner() > tally.uncompiled_modules.into_inner());
}

fn check_file(path: &Path, libclc32: &Shader, tally: &Tally) -> Result<()> {
    let mut tests = script::parse(&std::fs::read_to_string(path)?)?;
    let is_run = !NOT_RUN.iter().chain(&BEYOND_DISPATCH).any(|name| path.to_string_lossy().contains(name));
    tests.retain(|test| is_run && !test.needs_opencl);
    let [plain, optimised] = OPTIMISATION_LEVELS;
    // The tests alternate between the two levels.
    let builds = [
        ("spir64", plain, &*LIBCLC, 0),
        ("spir64", optimised, &LIBCLC, 1),
        ("spir", optimised, libclc32, tests.len()),
    ];
    for (target, level, libclc, first_test) in builds {
        let Ok(words) = compile(path, &["-target", target, "-cl-std=CL1.2", level]) else {
            tally.uncompiled_modules.fetch_add(1, Ordering::Relaxed);
            continue;
        };
        for entry in spirv2nir::entry_points(&words)? {
            let kernel = linked(&words, entry.name(), libclc)
                .with_context(|| format!("{} for {target} at {level}", entry.name()))?;
            tally.validated_kernels.fetch_add(1, Ordering::Relaxed);
            for test in tests.iter().skip(first_test).step_by(2).filter(|test| test.kernel == entry.name()) {
                run(kernel.clone(), test).with_context(|| format!("{:?} at {level}", test.name))?;
                tally.passed_tests.fetch_add(1, Ordering::Relaxed);
            }
        }
    }
    Ok(())
}

/// Gives the linked kernel, once a copy of it has stayed valid through the lowerings.
fn linked(words: &[u32], name: &str, libclc: &Shader) -> Result<Shader> {
    let mut kernel = translate(words, &Options::new().entry_point(name), "")?;
    passes::link(&mut kernel, &[libclc])?;
    passes::to_ssa(&mut kernel)?;
    let mut lowered = kernel.clone();
    for pass in ["readonly-images-to-tex", "explicit-io"] {
        lowered.validate().with_context(|| format!("before {pass}"))?;
        passes::run(&mut lowered, pass)?;
    }
    lowered.validate()?;
    Ok(kernel)
}

fn is_local_pointer(kernel: &Shader, position: usize) -> bool {
    let mut arguments =
        kernel.variables().filter(|(_, variable)| variable.decorations().location() == Some(position as u32));
    arguments
        .any(|(_, variable)| matches!(kernel.type_kind(variable.ty()), TypeKind::Pointer(Mode::Shared, _)))
}

fn run(kernel: Shader, test: &Test) -> Result<()> {
    let (mut arguments, mut buffers, mut local_bytes) = (Vec::new(), Vec::new(), 0u64);
    while let Some(argument) = test.inputs.get(&arguments.len()).or(test.outputs.get(&arguments.len())) {
        let position = arguments.len();
        let mut bytes = test.inputs.get(&position).map_or(vec![0xcd; argument.size], |input| input.bytes());
        if is_local_pointer(&kernel, position) {
            bytes = local_bytes.to_le_bytes().into();
            local_bytes += argument.size.next_multiple_of(128) as u64;
        } else if argument.is_buffer {
            let buffer = (!bytes.is_empty()).then(|| Device::shared().buffer(&bytes));
            bytes = buffer.as_ref().map_or(0, |buffer| buffer.address()).to_le_bytes().into();
            buffers.extend(buffer.zip(Some(position)));
        }
        arguments.push(bytes);
    }
    launch(kernel, test.range, ["", "optimize"], &arguments.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    for (buffer, position) in &buffers {
        if let Some(output) = test.outputs.get(position) {
            output.expect(&buffer.bytes()).with_context(|| format!("argument {position}"))?;
        }
    }
    Ok(())
}
