//! Sends rays at a triangle and a box at every level. The expected values follow from the geometry.

use anyhow::{Result, ensure};
use ash::vk::DescriptorType as Type;
use spirv2nir_vulkan_tests::{Buffer, Device, Dispatch, Level, Program, Resource, at_each, stages_in};

/// Gives `run` a buffer of zeros, and compares what it leaves there with one row for each ray.
fn check<const N: usize>(expected: &[[f32; N]], run: impl Fn(&Level, &Buffer) -> Result<()>) -> Result<()> {
    at_each(&Level::selected(), |level| {
        let results = Device::shared().buffer_of_words(&vec![0; expected.len() * N]);
        run(level, &results)?;
        let found: Vec<_> = results.words().into_iter().map(f32::from_bits).collect();
        for (ray, (found, expected)) in found.chunks(N).zip(expected).enumerate() {
            let close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4);
            ensure!(close, "ray {ray} gives {found:?}, not {expected:?}");
        }
        Ok(())
    })
}

#[test]
fn ray_queries() -> Result<()> {
    let geometry = Device::shared().geometry()?;
    let stages = stages_in("ray-query");
    let expected = [
        [1.0, 1.0, 0.5, 101.0, 3.0, 70.0, 0.0, 2.0, 0.0, 0.25, 0.5, 44.0],
        [1.0, 2.0, 0.5, 111.0, 5.0, 71.0, 1.0, 4.0, -10.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 0.5, 106.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 0.5, 101.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [1.0, 0.0, 0.5, 101.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 1.5, 102.0, 3.0, 70.0, 0.0, 2.0, 0.0, 0.5, 0.25, 44.0],
    ];
    check(&expected, |level, results| {
        Dispatch::new(&stages[0].1)
            .bind(0, 0, Type::ACCELERATION_STRUCTURE_KHR, Resource::Geometry(&geometry))
            .storage(1, results)
            .run(level)
    })
}

#[test]
fn a_pipeline_of_all_six_stages() -> Result<()> {
    let geometry = Device::shared().geometry()?;
    let stages = stages_in("ray-tracing");
    let expected = [
        [103.0, 3.0, 70.0, 0.25, 0.5, 24.0, 11.0, 105.0],
        [104.0, 5.0, 71.0, 1.0, -10.0, 2.0, 9.0, 111.0],
        [101.0, 50.5, 0.0, 0.0, 0.0, 0.0, 0.0, 117.0],
        [102.0, 16.0, 0.0, 0.0, 0.0, 0.0, 0.0, 123.0],
        [101.0, 50.5, 0.0, 0.0, 0.0, 0.0, 1.0, 129.0],
        [103.0, 3.0, 70.0, 0.125, 0.75, 24.0, 1.0, 135.0],
    ];
    check(&expected, |level, results| {
        Program::new(Device::shared(), &stages)
            .bind(0, Type::ACCELERATION_STRUCTURE_KHR, Resource::Geometry(&geometry))
            .bind(1, Type::STORAGE_BUFFER, Resource::Buffer(results))
            .trace(level, expected.len() as u32)
    })
}
