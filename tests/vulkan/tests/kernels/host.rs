//! The kernels in `kernels/` give on lavapipe what the same C gives on the host.
//!
//! A comment `// standard: CL2.0` chooses the language, and `// ulps: N` compares the words as floats.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use spirv2nir::Options;
use spirv2nir_vulkan_tests::{Device, check_all, translate};

use crate::compile::{LIBCLC, OPTIMISATION_LEVELS, compile};
use crate::launch::{Range, launch, random_words};

#[test]
#[ignore = "needs clang-15, llvm-spirv-15 and libclc-15"]
fn kernels_compute_what_the_host_does() {
    let mut files = testkit::files_under(Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels"));
    files.retain(|path| path.extension().is_some_and(|extension| extension == "cl"));
    check_all(files, |path| name(path).to_owned(), |path| check(path));
}

fn name(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap()
}

fn check(path: &Path) -> Result<()> {
    let source = std::fs::read_to_string(path)?;
    let setting = |key| source.lines().find_map(|line| line.strip_prefix(key));
    let standard = format!("-cl-std={}", setting("// standard: ").unwrap_or("CL1.2"));
    let ulps = setting("// ulps: ").map_or(Ok(0), str::parse)?;
    let input: Vec<u32> = random_words(1).take(256).collect();
    let expected = run_on_host(path, &input)?;
    ensure!(expected.iter().any(|&word| word != 0), "the kernel writes nothing");
    for (level, passes) in OPTIMISATION_LEVELS.into_iter().zip([["", ""], ["optimize", "optimize"]]) {
        // LLVM's SPIR-V translator does not support the reductions that Clang's vectorisers make.
        let words =
            compile(path, &["-target", "spir64", &standard, level, "-fno-slp-vectorize", "-fno-vectorize"])?;
        let found = run_on_device(&words, passes, &input, expected.len()).context(level)?;
        let differs = |&at: &usize| found[at].abs_diff(expected[at]) > ulps;
        if let Some(at) = (0..found.len()).find(differs) {
            let (item, word) = (at / 16, at % 16);
            anyhow::bail!(
                "{level}: word {word} of work-item {item} is {:#x}, not {:#x}",
                found[at],
                expected[at]
            );
        }
    }
    Ok(())
}

fn run_on_host(kernel: &Path, input: &[u32]) -> Result<Vec<u32>> {
    let program = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("kernel-{}", name(kernel)));
    let mut clang = Command::new(testkit::tool("clang-15"));
    clang.args(["-w", "-fwrapv", "-fsigned-char", "-ffp-contract=off", &format!("-DKERNEL={kernel:?}")]);
    let built = clang
        .arg(kernel.with_file_name("host.c"))
        .arg("-o")
        .arg(&program)
        .args(["-lm", "-pthread"])
        .output()?;
    ensure!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let input_file = program.with_extension("in");
    std::fs::write(&input_file, testkit::to_bytes(input))?;
    let run = Command::new(&program).stdin(std::fs::File::open(input_file)?).output()?;
    ensure!(run.status.success(), "on the host: {}", run.status);
    Ok(testkit::to_words(&run.stdout))
}

fn run_on_device(words: &[u32], passes: [&str; 2], input: &[u32], output_words: usize) -> Result<Vec<u32>> {
    let mut kernel = translate(words, &Options::new().entry_point("test"), "")?;
    nir::passes::link(&mut kernel, &[&LIBCLC])?;
    let buffers = [&vec![0; output_words][..], input].map(|words| Device::shared().buffer_of_words(words));
    let [output, input] = buffers.each_ref().map(|buffer| buffer.address().to_le_bytes());
    // The `Settings` of `host.c`, with its padding.
    let settings = [0xfd, 0x1234_5678_9abc_def0, 600 << 16 | u64::from(-500i16 as u16)].map(u64::to_le_bytes);
    launch(kernel, Range::TWO_GROUPS, passes, &[&output, &input, &[7], settings.as_flattened(), &[0; 8]])?;
    Ok(buffers[0].words())
}
