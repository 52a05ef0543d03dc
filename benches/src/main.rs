//! Measures spirv2nir against Mesa and naga. `docs/performance.md` has the method. It needs Linux and glibc.

mod cache;
mod chart;
mod drivers;
mod growth;
mod heap;
mod mesa;
mod ours;
mod quality;
/// The tool's own code, so that the benchmark takes many entry points as `--all` does.
#[expect(dead_code)]
#[path = "../../src/bin/spirv2nir/slice.rs"]
mod slice;
mod speed;
mod spirv_opt;
mod threads;
mod workload;

use std::error::Error;
use std::path::PathBuf;

use lexopt::prelude::*;

use ours::Depth;

const USAGE: &str = "\
Usage: cargo bench -p spirv2nir-bench -- [OPTIONS] [FOLDER]

FOLDER holds .spv files. The default is $SPIRV2NIR_CORPUS, or else the bundled samples.
Relative paths start at the root of the repository.

  --only PART    Run one part: speed, quality, spirv-opt, cache, threads, growth or drivers. For drivers,
                 first build the example driver with --release. It runs dispatch, which times
                 the Vulkan driver at hand
  --set NAME     Take one set: small or large
  --repeats N    Take the best of N runs [default: 7]
  --worst N      List the N entry points with the lowest ratios, or with the worst code
  --chart FILE   Draw the ratios as SVG
  --loop DEPTH   Measure nothing: run translate, ssa, optimize, scalar, lower-all or finalize on each entry point
                 as often as --repeats says, for perf and callgrind

SPIRV2NIR_FILTER=a,b keeps the files and shapes whose name contains a or b; SPIRV2NIR_SAMPLE=N keeps every Nth file.";

#[derive(Default)]
struct Settings {
    folder: Option<PathBuf>,
    only: Option<String>,
    set: Option<String>,
    repeats: usize,
    worst: usize,
    chart: Option<PathBuf>,
    profile: Option<Depth>,
}

impl Settings {
    fn parse() -> Result<Settings, lexopt::Error> {
        let folder = std::env::var_os("SPIRV2NIR_CORPUS").map(PathBuf::from);
        let mut settings = Settings { folder, repeats: 7, ..Settings::default() };
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("only") => {
                    let parts = [
                        "speed",
                        "quality",
                        "spirv-opt",
                        "cache",
                        "threads",
                        "growth",
                        "drivers",
                        "dispatch",
                    ];
                    settings.only = Some(one_of(&mut parser, &parts)?)
                }
                Long("set") => settings.set = Some(one_of(&mut parser, &["small", "large"])?),
                Long("repeats") => {
                    settings.repeats = parser.value()?.parse::<std::num::NonZeroUsize>()?.get()
                }
                Long("worst") => settings.worst = parser.value()?.parse()?,
                Long("chart") => settings.chart = Some(parser.value()?.into()),
                Long("loop") => settings.profile = Some(parser.value()?.parse()?),
                // Cargo passes this to every benchmark.
                Long("bench") => {}
                Long("help") | Short('h') => {
                    println!("{USAGE}");
                    std::process::exit(0);
                }
                Value(folder) => settings.folder = Some(folder.into()),
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(settings)
    }

    fn wants(&self, part: &str) -> bool {
        self.only.as_deref().is_none_or(|only| only == part)
    }
}

fn one_of(parser: &mut lexopt::Parser, choices: &[&str]) -> Result<String, lexopt::Error> {
    let value = parser.value()?.string()?;
    choices
        .contains(&value.as_str())
        .then_some(value)
        .ok_or_else(|| format!("choose from {choices:?}").into())
}

fn main() -> Result<(), Box<dyn Error>> {
    let settings = Settings::parse().unwrap_or_else(|error| {
        eprintln!("error: {error}\n\n{USAGE}");
        std::process::exit(2)
    });
    let folder =
        testkit::repository().join(settings.folder.as_deref().unwrap_or("examples/shaders".as_ref()));
    if settings.only.as_deref() == Some("dispatch") {
        drivers::print_times(&folder, settings.repeats);
        return Ok(());
    }
    heap::keep_freed_memory();
    let mut sets = workload::load(&folder);
    sets.retain(|set| settings.set.as_deref().is_none_or(|name| name == set.name));
    if let Some(depth) = settings.profile {
        ours::run_for_profiler(&sets, depth, settings.repeats);
        return Ok(());
    }
    let mesa = mesa::Mesa::load().inspect_err(|reason| println!("Mesa is left out: {reason}\n")).ok();
    if settings.wants("speed") {
        let results: Vec<_> =
            sets.iter().map(|set| speed::measure(set, mesa.as_ref(), settings.repeats)).collect();
        speed::print(&results, settings.worst);
        if let Some(path) = &settings.chart {
            std::fs::write(
                testkit::repository().join(path),
                chart::draw(&results).ok_or("a chart needs Mesa")?,
            )?;
        }
    }
    if let Some(mesa) = mesa.as_ref().filter(|_| settings.wants("quality")) {
        quality::report(&workload::load_for_quality(&folder), mesa, settings.worst);
    }
    if settings.wants("spirv-opt") {
        spirv_opt::report(&sets, settings.repeats);
    }
    if settings.wants("cache") {
        cache::report(&sets, settings.repeats);
    }
    if settings.wants("threads") {
        threads::report(&sets, settings.repeats);
    }
    if settings.wants("drivers") {
        let outcome = drivers::report(&folder, settings.repeats, settings.worst);
        outcome.unwrap_or_else(|reason| println!("The drivers are left out: {reason}\n"));
    }
    if settings.wants("growth") {
        growth::report(settings.repeats);
    }
    Ok(())
}

/// The shortest of several runs in seconds, dropping the result included.
fn best_time<T>(repeats: usize, mut run: impl FnMut() -> T) -> f64 {
    let timed = |_| {
        let start = std::time::Instant::now();
        drop(std::hint::black_box(run()));
        start.elapsed().as_secs_f64()
    };
    (0..repeats).map(timed).fold(f64::INFINITY, f64::min)
}
