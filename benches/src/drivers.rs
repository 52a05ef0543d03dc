//! The example driver beside lavapipe, on ncnn's kernels: the time to a first result, and the speed of the code.
//!
//! Each driver runs in a child process, which is this program with `--only dispatch`, so that ours has no Mesa beside it.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};

use spirv2nir::nir::DescriptorType;
use spirv2nir::nir::analysis::ShaderInfo;
use spirv2nir_vulkan_tests::{Device, Dispatch};

use crate::workload::{self, Job};

/// Every push constant has this value, which ncnn's kernels read as the sides of their tensors. The second kind of
/// dispatch covers a cube of this side.
const SIDE: u32 = 32;
const BUFFER_BYTES: usize = 4 << 20;

/// Seconds from the words to the end of a dispatch of one workgroup, and seconds for the whole cube.
type Times = [f64; 2];

/// Times one kernel. It may only use storage buffers.
fn measure(job: &Job, repeats: usize) -> Result<Times, Box<dyn Error>> {
    let shader = spirv2nir::translate(&job.words, &job.options)?;
    let workgroup = shader.properties().workgroup_size().ok_or("it is no compute shader")?;
    let bindings = Vec::from_iter(ShaderInfo::new(&shader).bindings());
    if bindings.iter().any(|it| it.descriptor_type() != DescriptorType::StorageBuffer || it.set() != 0) {
        return Err("it needs more than storage buffers in set 0".into());
    }
    let buffers: BTreeMap<_, _> =
        bindings.iter().map(|it| (it.binding(), Device::shared().buffer(&vec![0; BUFFER_BYTES]))).collect();
    let dispatch =
        Dispatch::new(&job.words).entry_point(&job.entry).push_constants(&testkit::to_bytes(&[SIDE; 64]));
    let dispatch =
        buffers.iter().fold(dispatch, |dispatch, (&binding, buffer)| dispatch.storage(binding, buffer));

    let mut best = [f64::INFINITY; 2];
    for _ in 0..repeats {
        let times = dispatch.time(&[[1; 3], workgroup.map(|side| SIDE.div_ceil(side))])?;
        best = [0, 1].map(|at| best[at].min(times[at].as_secs_f64()));
    }
    Ok(best)
}

/// The child's part: a line for each kernel that the driver of this process can run.
pub fn print_times(folder: &Path, repeats: usize) {
    for job in workload::load_kernels(folder) {
        match measure(&job, repeats) {
            Ok([first, cube]) => println!("{}\t{first}\t{cube}", job.file),
            Err(error) => eprintln!("left out {}: {error}", job.file),
        }
    }
}

fn times_under(
    command: &mut Command,
    folder: &Path,
    repeats: usize,
) -> Result<BTreeMap<String, Times>, Box<dyn Error>> {
    let command = command.args(["--only", "dispatch", "--repeats", &repeats.to_string()]).arg(folder);
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("a driver's run ended with {}", output.status).into());
    }
    let row = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [file, first, cube] => Some((file.to_owned(), [first.parse().ok()?, cube.parse().ok()?])),
        _ => None,
    };
    Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(row).collect())
}

pub fn report(folder: &Path, repeats: usize, worst: usize) -> Result<(), Box<dyn Error>> {
    let own = std::env::current_exe()?;
    let release = own.ancestors().nth(2).ok_or("the benchmark is not in a build folder")?;
    let mut ours = Command::new(testkit::repository().join("backend/driver/run"));
    let ours = times_under(ours.env("SPIRV2NIR_DRIVER_DIR", release).arg(&own), folder, repeats)?;
    // These undo the settings with which the tests make lavapipe start faster.
    let cores = std::thread::available_parallelism()?.to_string();
    let settings = [("MESA_SHADER_CACHE_DISABLE", "true"), ("GALLIVM_PERF", ""), ("LP_NUM_THREADS", &cores)];
    let mut lavapipe = Command::new(&own);
    let theirs = times_under(
        lavapipe.envs(settings).env("VK_DRIVER_FILES", testkit::lavapipe_manifest()),
        folder,
        repeats,
    )?;

    let mut both: Vec<_> =
        ours.iter().filter_map(|(file, &ours)| Some((file, ours, *theirs.get(file)?))).collect();
    println!("The example driver beside lavapipe: {} kernels that both run", both.len());
    for (at, what) in ["words to first result", "a cube of invocations"].into_iter().enumerate() {
        let each = 1e3 / both.len() as f64;
        let [ours, theirs] =
            both.iter().fold([0.0; 2], |sums, row| [sums[0] + row.1[at], sums[1] + row.2[at]]);
        println!(
            "  {what}  {:>8.2} ms each, lavapipe {:>8.2} ms, {:.2} times as fast",
            ours * each,
            theirs * each,
            theirs / ours
        );
        both.sort_by(|a, b| (a.2[at] / a.1[at]).total_cmp(&(b.2[at] / b.1[at])));
        for (file, ours, theirs) in both.iter().take(worst) {
            println!("    {:>6.2}  {:>8.2} ms  {file}", theirs[at] / ours[at], ours[at] * 1e3);
        }
    }
    println!();
    Ok(())
}
