//! Runs the growth shapes whose phis could be quadratic, at sizes below and above the one from which
//! their jumps are merged into fewer edges.

use anyhow::ensure;
use ash::vk::{DescriptorType, Filter, Format};
use spirv2nir_vulkan_tests::{Device, Dispatch, Level, Resource, at_each, check_all};
use testkit::shapes::{PHI_SHAPES, TEXELS};

/// Enough jumps for two rounds of that merging.
const WIDE_JOINS: usize = 210;

#[test]
fn the_phi_shapes_compute_their_results() {
    let sizes = |name| match name {
        // Lavapipe cannot nest much deeper, and takes long over all these calls.
        "nested ifs" => [3, 40],
        "repeated returns" => [1, 3],
        _ => [3, WIDE_JOINS],
    };
    let cases = PHI_SHAPES.iter().flat_map(|phi| sizes(phi.shape.name).map(|size| (phi, size))).collect();
    let levels = Level::selected_or("ssa optimize lower-all ssa,remove-continue-lists");
    check_all(
        cases,
        |(phi, size)| format!("{} at {size}", phi.shape.name),
        |&(phi, size)| {
            let (words, device) = (phi.shape.words(size), Device::shared());
            let [first, second] =
                TEXELS.map(|texel| device.image(Format::R32_UINT, [1, 1], &[texel], Filter::NEAREST));
            let textures = [first?, second?];
            at_each(&levels, |level| {
                for x in [0, size as u32 / 2, size as u32 - 1, size as u32 + 4] {
                    let buffer = device.buffer_of_words(&[x]);
                    let dispatch = textures.iter().fold(
                        Dispatch::new(&words).storage(0, &buffer),
                        |dispatch, texture| {
                            dispatch.bind(0, 1, DescriptorType::SAMPLED_IMAGE, Resource::Image(texture))
                        },
                    );
                    dispatch.run(level)?;
                    let (found, expected) = (buffer.words()[0], (phi.result)(size, x));
                    ensure!(found == expected, "{x} gives {found}, not {expected}");
                }
                Ok(())
            })
        },
    );
}
