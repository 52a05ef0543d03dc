//! What ten times the size costs, from translation through `optimize`, `lower-all` and `finalize`.

use std::error::Error;
use std::hint::black_box;

use spirv2nir::nir::passes;
use testkit::shapes::{self, Shape};

use crate::ours::{Depth, compile};
use crate::slice::Slicer;
use crate::workload::Job;
use crate::{best_time, heap};

const FACTOR: usize = 10;

pub fn report(repeats: usize) {
    let filter = std::env::var("SPIRV2NIR_FILTER").unwrap_or_default();
    for (pipeline, depth) in
        [("optimize", Depth::Optimize), ("lower-all", Depth::LowerAll), ("finalize", Depth::Finalize)]
    {
        println!("growth, from translation through {pipeline}, at a size and at ten times that");
        println!("  {:<28}{:>7}{:>26}{:>30}", "shape", "size", "ms", "peak MiB");
        let shapes = shapes::all().map(|shape| (shape, main_only as Compile));
        let shapes = shapes.chain([(&shapes::MANY_ENTRY_POINTS, each_entry_point as Compile)]);
        for (shape, compile) in
            shapes.filter(|(shape, _)| filter.split(',').any(|part| shape.name.contains(part)))
        {
            let columns = columns(shape, |job| compile(job, depth), repeats)
                .unwrap_or_else(|error| format!("  failed: {error}"));
            println!("  {:<28}{:>7}{columns}", shape.name, shape.base_size);
        }
    }
}

type Outcome = Result<(), Box<dyn Error>>;
type Compile = fn(&Job, Depth) -> Outcome;

fn main_only(job: &Job, depth: Depth) -> Outcome {
    compile(job, depth).map(|shader| drop(black_box(shader)))
}

fn each_entry_point(job: &Job, depth: Depth) -> Outcome {
    let slicer = Slicer::new(&job.words).ok_or("the module cannot be sliced")?;
    for entry in spirv2nir::entry_points(&job.words)? {
        let words = slicer.slice(entry.name()).ok_or("an entry point has no slice")?;
        main_only(&Job::new(String::new(), words, entry.stage(), entry.name()), depth)?;
    }
    Ok(())
}

fn columns(shape: &Shape, run: impl Fn(&Job) -> Outcome, repeats: usize) -> Result<String, Box<dyn Error>> {
    let stage = "cs".parse()?;
    let jobs = [1, FACTOR]
        .map(|times| Job::new(shape.name.to_owned(), shape.words(shape.base_size * times), stage, "main"));
    run(&jobs[0])?;
    // The large one may exceed the instruction limit. Its figures are then those of the refusal.
    let note = match run(&jobs[1]) {
        Err(error) if is_limit(&*error) => "  refused at the limit",
        outcome => outcome.map(|()| "")?,
    };
    let many_small = || {
        for _ in 0..FACTOR {
            drop(black_box(run(&jobs[0])));
        }
    };
    let [small, large] = best_times_in_turn(repeats, [&many_small, &|| drop(black_box(run(&jobs[1])))]);
    let mebibytes =
        jobs.each_ref().map(|job| heap::usage(|| run(job)).peak_bytes as f64 / f64::from(1 << 20));
    let column = |[small, large]: [f64; 2]| format!("{small:>10.2} {large:>9.2} {:>6.1}x", large / small);
    Ok(column([small * 1e3 / FACTOR as f64, large * 1e3]) + &column(mebibytes) + note)
}

fn is_limit(error: &(dyn Error + 'static)) -> bool {
    error.downcast_ref::<passes::Error>().is_some_and(|error| error.kind() == passes::ErrorKind::Limit)
}

/// The shortest of several runs of each, taken in turn, so that a busy spell of the machine slows both alike.
fn best_times_in_turn(repeats: usize, runs: [&dyn Fn(); 2]) -> [f64; 2] {
    (0..repeats).fold([f64::INFINITY; 2], |best, _| [0, 1].map(|at| best[at].min(best_time(1, runs[at]))))
}
