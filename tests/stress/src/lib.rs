//! Hostile input, and the promises that must hold for it. The fuzz targets and the property tests share both.

#![forbid(unsafe_code)]

mod module;
mod mutate;
mod promises;

pub use mutate::mutate;
pub use promises::{check_frontend, check_pipelines, choices};
