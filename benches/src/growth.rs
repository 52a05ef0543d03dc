//! What ten times the size costs, from translation through `optimize`.

use std::error::Error;

use testkit::shapes::{SHAPES, Shape};

use crate::ours::{Depth, compile};
use crate::workload::Job;
use crate::{best_time, heap};

pub fn report(repeats: usize) {
    println!("growth, from translation through optimize, at a size and at ten times that");
    println!("  {:<28}{:>7}{:>26}{:>30}", "shape", "size", "ms", "peak MiB");
    let filter = std::env::var("SPIRV2NIR_FILTER").unwrap_or_default();
    for shape in SHAPES.iter().filter(|shape| filter.split(',').any(|part| shape.name.contains(part))) {
        let columns = columns(shape, repeats).unwrap_or_else(|error| format!("  failed: {error}"));
        println!("  {:<28}{:>7}{columns}", shape.name, shape.base_size);
    }
}

fn columns(shape: &Shape, repeats: usize) -> Result<String, Box<dyn Error>> {
    let (small, large) =
        (cost(shape, shape.base_size, repeats)?, cost(shape, shape.base_size * 10, repeats)?);
    let column = |i: usize| format!("{:>10.2} {:>9.2} {:>6.1}x", small[i], large[i], large[i] / small[i]);
    Ok(column(0) + &column(1))
}

/// Milliseconds and peak mebibytes.
fn cost(shape: &Shape, size: usize, repeats: usize) -> Result<[f64; 2], Box<dyn Error>> {
    let job = Job::new(shape.name.to_owned(), shape.words(size), "cs".parse()?, "main");
    let run = || compile(&job, Depth::Optimize);
    run()?;
    Ok([best_time(repeats, run) * 1e3, heap::usage(run).peak_bytes as f64 / f64::from(1 << 20)])
}
