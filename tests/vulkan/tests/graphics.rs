//! Draws the programs in `tests/vulkan/programs` at every level, and compares each pixel with its exact value.

use anyhow::{Result, ensure};
use ash::vk::{DescriptorType as Type, Filter, Format, ShaderStageFlags};
use spirv2nir_vulkan_tests::{Device, Image, Level, Program, Resource, at_each, stages_in};

const SIZE: u8 = 16;

type Pixel = [u8; 4];

/// The interpreter has no tessellator and links no stages, so it draws only with a vertex and a fragment shader.
fn levels(program: &Program) -> Vec<Level> {
    if program.has(ShaderStageFlags::VERTEX) && !program.has(ShaderStageFlags::TESSELLATION_CONTROL) {
        Level::selected_with_interpreter()
    } else {
        Level::selected()
    }
}

fn check(program: &Program, count: u32, expected: impl Fn(u8, u8) -> Pixel) -> Result<()> {
    at_each(&levels(program), |level| {
        let pixels = (0..SIZE).flat_map(|y| (0..SIZE).map(move |x| (x, y)));
        for ((x, y), found) in pixels.zip(program.draw(level, SIZE.into(), count)?) {
            ensure!(found == expected(x, y), "pixel ({x}, {y}) is {found:?}, not {:?}", expected(x, y));
        }
        Ok(())
    })
}

// The three textures are 4 x 4 and repeat. No two of their texels are equal.

fn first(x: u8, y: u8) -> Pixel {
    [10 + x % 4, 20 + y % 4, 30 + x % 4 + y % 4 * 4, 255]
}

fn second(x: u8, y: u8) -> Pixel {
    [100 + x % 4, 120 + x % 4 + y % 4 * 4, 140 + y % 4, 200]
}

fn depth(x: u8, y: u8) -> f32 {
    f32::from(x % 4 + y % 4 * 4) / 16.0
}

fn texture(format: Format, texel: impl Fn(u8, u8) -> [u8; 4]) -> Result<Image<'static>> {
    let texels: Vec<_> = (0..16).map(|index| u32::from_le_bytes(texel(index % 4, index / 4))).collect();
    Device::shared().image(format, [4, 4], &texels, Filter::NEAREST)
}

/// What `bands.frag` draws.
fn band(x: u8, y: u8) -> Pixel {
    let (u, v) = (x / 4, y / 4);
    let lit = |reference, u, v| if reference < depth(u, v) { 255 } else { 0 };
    let gathered = [(u, v + 1), (u + 1, v + 1), (u + 1, v), (u, v)];
    let shifted = second(u + 1, v + 3);
    match y {
        0 => first(u, v),
        1 | 9 => second(u, v),
        2 => first(v, u),
        3 => shifted,
        4 => [shifted[0], shifted[1], first(u, v)[2], first(u, v)[3]],
        5 => [lit(0.35, u, v); 4],
        6 => [lit(0.35, v, u); 4],
        7 => [lit(0.4, u, v); 4],
        8 => first(x / 8 + 2, y / 8 + 1),
        10 => gathered.map(|(u, v)| second(u, v)[1]),
        11 => gathered.map(|(u, v)| lit(0.7, u, v)),
        12 => first(u + 2, v),
        13 => [first, second][usize::from(x % 2)](u, v),
        14 => [4, 4, 10, 20],
        _ => [if (4..12).contains(&x) { 255 } else { 0 }; 4],
    }
}

#[test]
fn textures_and_samplers_of_every_kind() -> Result<()> {
    let first = texture(Format::R8G8B8A8_UNORM, first)?;
    let second = texture(Format::R8G8B8A8_UNORM, second)?;
    let depths = texture(Format::D32_SFLOAT, |x, y| depth(x, y).to_le_bytes())?;
    let [first, second, depths] = [&first, &second, &depths].map(Resource::Image);
    let stages = stages_in("textures");
    let program = Program::new(Device::shared(), &stages)
        .bind(0, Type::SAMPLED_IMAGE, first)
        .bind(1, Type::SAMPLER, first)
        .bind(2, Type::COMBINED_IMAGE_SAMPLER, second)
        .bind(3, Type::COMBINED_IMAGE_SAMPLER, depths)
        .bind(4, Type::SAMPLED_IMAGE, depths)
        .bind(5, Type::SAMPLER, depths)
        .bind(6, Type::COMBINED_IMAGE_SAMPLER, first)
        .bind(6, Type::COMBINED_IMAGE_SAMPLER, second);
    check(&program, 3, band)
}

#[test]
fn a_guarded_undefined_handle() -> Result<()> {
    let image = texture(Format::R8G8B8A8_UNORM, second)?;
    let stages = stages_in("undefined-handle");
    let program = Program::new(Device::shared(), &stages)
        .bind(1, Type::SAMPLER, Resource::Image(&image))
        .bind(2, Type::COMBINED_IMAGE_SAMPLER, Resource::Image(&image));
    check(&program, 3, |x, y| if x < SIZE / 2 { second(x / 4, y / 4) } else { [255, 0, 255, 255] })
}

/// The fragment shader counts up to its input, and discards from the loop's continue construct beyond 10.
#[test]
fn a_discard_from_a_continue_construct() -> Result<()> {
    let text = include_str!("../../files/stages/kill-from-continue.spvasm");
    let mut stages = stages_in("column");
    stages.push((
        ShaderStageFlags::FRAGMENT,
        testkit::assemble(text, "vulkan1.3").map_err(anyhow::Error::msg)?,
    ));
    let program = Program::new(Device::shared(), &stages);
    at_each(&levels(&program), |level| {
        let reds: Vec<u8> =
            program.draw(level, SIZE.into(), 3)?[..SIZE.into()].iter().map(|pixel| pixel[0]).collect();
        ensure!(reds == [&[255; 10][..], &[0; 6]].concat(), "the first row is {reds:?}");
        Ok(())
    })
}

#[test]
fn tessellation_and_geometry_stages() -> Result<()> {
    let stages = stages_in("tessellation");
    check(&Program::new(Device::shared(), &stages), 3, |x, y| [x, y, 7, 1 + y / 8])
}

#[test]
fn arrays_of_structs_between_stages() -> Result<()> {
    let stages = stages_in("varyings");
    check(&Program::new(Device::shared(), &stages), 3, |x, y| {
        [10, 20, 30 + y % 3 * 10, 70 + y % 2 * 20].map(|first| first + x % 3)
    })
}

#[test]
fn task_and_mesh_stages() -> Result<()> {
    let stages = stages_in("mesh");
    check(&Program::new(Device::shared(), &stages), 4, |x, y| {
        let (column, row) = (x / 4, y / 4);
        if column <= row { [x, y, 10 * (column + 1), row + 1] } else { [0; 4] }
    })
}
