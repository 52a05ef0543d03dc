//! Runs small programs under the layer on lavapipe, and checks their results and what the layer reports.

mod child;
mod compute;
mod creation;
mod device;
mod failure;
mod settings;
