//! Sampling, gathers, fetches and queries. Unless a test says otherwise, a texel holds its own position in memory.

use nir::ImageDim::{Buffer, Cube, D1, D2, D3};
use nir::ImageFormat;
use nir_interpreter::Filter::{Linear, Nearest};
use nir_interpreter::{AddressMode, CompareOp, Image, Sampler};

use crate::UNDEFINED;
use crate::table::{Table, float_bytes, floats, ramp};

fn table_of(textures: &[(&str, Image, Sampler)]) -> Table {
    let mut table = Table::new();
    for &(declaration, image, sampler) in textures {
        table.combined(declaration, image, &ramp(image), sampler);
    }
    table
}

#[test]
fn filters_offsets_gathers_and_fetches() {
    // Level 0 holds 4y + x, level 1 holds 16 + 2y + x, and level 2 holds 20.
    let image = floats(D2, [4, 4, 1]).with_levels(3);
    let mut table = table_of(&[
        ("sampler2D nearest", image, Sampler::new(Nearest)),
        ("sampler2D linear", image, Sampler::new(Linear)),
        ("sampler2D coarse", image, Sampler::new(Linear).with_lod_bias(1.0).with_lod_range(1.0, 2.0)),
    ]);
    table.image("texture2D bare", image, &ramp(image));
    let descriptor = table.declare("sampler separate");
    table.inputs.bind_sampler(descriptor, Sampler::new(Linear));
    table.check(&[
        ("textureLod(nearest, vec2(0.3, 0.6), 0)", &[9.0, 0.0, 0.0, 1.0]),
        ("textureLod(nearest, vec2(0.3, 0.6), 1)", &[18.0]),
        ("textureLod(linear, vec2(0.4375, 0.5625), 0)", &[8.25]),
        ("textureLod(linear, vec2(0, 0.125), 0)", &[1.5]),
        ("textureLod(linear, vec2(0.5), 1.5)", &[18.75]),
        ("textureLod(sampler2D(bare, separate), vec2(0.5), 0)", &[7.5]),
        ("textureLodOffset(nearest, vec2(0.3, 0.6), 0, ivec2(1, -1))", &[6.0]),
        ("textureLodOffset(nearest, vec2(0.3, 0.6), 1, ivec2(1, -1))", &[17.0]),
        ("textureProjLod(nearest, vec3(0.6, 1.2, 2), 0)", &[9.0]),
        ("textureProj(nearest, vec4(0.6, 1.2, 99, 2))", &[9.0]),
        ("textureGather(nearest, vec2(0.5))", &[9.0, 10.0, 6.0, 5.0]),
        ("textureGather(coarse, vec2(0.5))", &[9.0, 10.0, 6.0, 5.0]),
        ("textureGather(nearest, vec2(0))", &[3.0, 0.0, 12.0, 15.0]),
        ("textureGather(nearest, vec2(0.5), 3)", &[1.0; 4]),
        ("textureGatherOffset(nearest, vec2(0.5), ivec2(1, 0))", &[10.0, 11.0, 7.0, 6.0]),
        (
            "textureGatherOffsets(nearest, vec2(0.5), ivec2[](ivec2(0), ivec2(1, 0), ivec2(-1, 2), ivec2(2, -1)))",
            &[5.0, 6.0, 12.0, 3.0],
        ),
        ("texelFetch(bare, ivec2(1, 2), 0)", &[9.0, 0.0, 0.0, 1.0]),
        ("texelFetch(nearest, ivec2(1, 1), 1)", &[19.0]),
        ("texelFetchOffset(nearest, ivec2(1, 2), 0, ivec2(2, -1))", &[7.0]),
        ("texelFetch(nearest, ivec2(4, 0), 0)", &[UNDEFINED; 4]),
        ("texelFetch(nearest, ivec2(0), 3)", &[UNDEFINED; 4]),
        ("float(sparseTexelsResidentARB(sparseTextureLodARB(linear, vec2(0.5), 0, texel)))", &[1.0]),
        ("texel", &[7.5, 0.0, 0.0, 1.0]),
        ("textureSize(bare, 1)", &[2.0, 2.0]),
        ("textureSize(bare, 3)", &[UNDEFINED; 2]),
        ("textureQueryLevels(bare)", &[3.0]),
    ]);
}

#[test]
fn every_dimensionality() {
    let (nearest, linear) = (Sampler::new(Nearest), Sampler::new(Linear));
    table_of(&[
        ("sampler1D line", floats(D1, [4, 1, 1]), linear),
        ("sampler1DArray lines", floats(D1, [4, 1, 1]).with_layers(3), nearest),
        ("sampler2DArray planes", floats(D2, [2, 2, 1]).with_layers(3), linear),
        ("sampler3D volume", floats(D3, [2, 2, 4]).with_levels(2), linear),
        ("sampler2DRect rectangle", floats(D2, [4, 2, 1]), linear),
        ("sampler2D unnormalized", floats(D2, [4, 2, 1]), nearest.with_unnormalized_coordinates(true)),
        ("samplerBuffer texels", floats(Buffer, [7, 1, 1]), nearest),
        ("sampler2DMSArray samples", floats(D2, [2, 2, 1]).with_layers(2).with_samples(4), nearest),
    ])
    .check(&[
        ("texture(line, 0.5)", &[1.5]),
        ("textureSize(line, 0)", &[4.0]),
        // A layer is rounded to even, and clamped.
        ("texture(lines, vec2(0.3, 0.5))", &[1.0]),
        ("texture(lines, vec2(0.3, 1.5))", &[9.0]),
        ("texture(lines, vec2(0.3, 7))", &[9.0]),
        ("texture(lines, vec2(0.3, -1))", &[1.0]),
        ("texelFetch(lines, ivec2(3, 1), 0)", &[7.0]),
        ("textureSize(lines, 0)", &[4.0, 3.0]),
        ("texture(planes, vec3(0.5, 0.5, 1.25))", &[5.5]),
        ("textureGather(planes, vec3(0.5, 0.5, 2))", &[10.0, 11.0, 9.0, 8.0]),
        ("texelFetch(planes, ivec3(0, 0, 3), 0)", &[UNDEFINED]),
        ("textureSize(planes, 0)", &[2.0, 2.0, 3.0]),
        ("texture(volume, vec3(0.5))", &[7.5]),
        ("textureOffset(volume, vec3(0.75, 0.25, 0.125), ivec3(0, 0, 2))", &[9.0]),
        ("texelFetch(volume, ivec3(0, 0, 1), 1)", &[17.0]),
        ("textureSize(volume, 1)", &[1.0, 1.0, 2.0]),
        ("texture(rectangle, vec2(2, 1.5))", &[5.5]),
        ("textureSize(rectangle)", &[4.0, 2.0]),
        ("textureLod(unnormalized, vec2(2.5, 1.5), 0)", &[6.0]),
        ("texelFetch(texels, 5)", &[5.0]),
        ("textureSize(texels)", &[7.0]),
        ("texelFetch(samples, ivec3(1, 1, 1), 2)", &[30.0]),
        ("texelFetch(samples, ivec3(0), 4)", &[UNDEFINED]),
        ("textureSamples(samples)", &[4.0]),
    ]);
}

#[test]
fn cubes_filter_across_edges_and_corners() {
    // Texel (i, j) of a face holds 4 * face + 2j + i.
    let cube = floats(Cube, [2, 2, 1]);
    table_of(&[
        ("samplerCube nearest", cube, Sampler::new(Nearest)),
        ("samplerCube linear", cube, Sampler::new(Linear)),
        ("samplerCubeArray cubes", cube.with_layers(12), Sampler::new(Linear)),
    ])
    .check(&[
        ("texture(nearest, vec3(1, 0.5, -0.5))", &[1.0]),
        ("texture(nearest, vec3(-1, 0.5, -0.5))", &[4.0]),
        ("texture(nearest, vec3(0.5, 1, -0.5))", &[9.0]),
        ("texture(nearest, vec3(0.5, -1, -0.5))", &[15.0]),
        ("texture(nearest, vec3(0.5, -0.5, 1))", &[19.0]),
        ("texture(nearest, vec3(1, -1, -2))", &[22.0]),
        ("texture(nearest, vec3(1, 1, 1))", &[17.0]),
        ("texture(linear, vec3(1, 0.5, 1))", &[(17.0 + 0.0) / 2.0]),
        ("texture(linear, vec3(0.5, 1, -1))", &[(20.0 + 9.0) / 2.0]),
        ("texture(linear, vec3(-1, -1, 0.5))", &[(12.0 + 7.0) / 2.0]),
        ("texture(linear, vec3(1, 1, 1))", &[(17.0 + 0.0 + 11.0) / 3.0]),
        ("textureGather(linear, vec3(1, 0, 1))", &[19.0, 2.0, 0.0, 17.0]),
        ("texture(cubes, vec4(1, 0.5, 1, 1))", &[24.0 + 8.5]),
        ("textureSize(cubes, 0)", &[2.0, 2.0, 2.0]),
    ]);
}

#[test]
fn address_modes() {
    // What the texel coordinates -6, -1, 4 and 9 read in a row of four. The border is 7.
    let modes: [(_, &[f32]); 5] = [
        (AddressMode::Repeat, &[2.0, 3.0, 0.0, 1.0]),
        (AddressMode::MirroredRepeat, &[2.0, 0.0, 3.0, 1.0]),
        (AddressMode::ClampToEdge, &[0.0, 0.0, 3.0, 3.0]),
        (AddressMode::ClampToBorder, &[7.0; 4]),
        (AddressMode::MirrorClampToEdge, &[3.0, 0.0, 3.0, 3.0]),
    ];
    let (mut table, mut cases, row) = (Table::new(), Vec::new(), floats(D2, [4, 1, 1]));
    for (mode, expected) in modes {
        let modes = [mode, AddressMode::Repeat, AddressMode::ClampToBorder];
        let sampler = Sampler::new(Linear).with_address_modes(modes).with_border([7.0; 4]);
        table.combined(&format!("sampler2D {mode:?}"), row, &ramp(row), sampler);
        let reads = [-6, -1, 4, 9].map(|x| format!("texture({mode:?}, vec2(({x} + 0.5) / 4, 2.5)).x"));
        cases.push((format!("vec4({})", reads.join(", ")), expected));
    }
    // The border is filtered like a texel, and has only the channels of the format.
    cases.push(("texture(ClampToBorder, vec2(0, 0.5))".into(), &[3.5, 0.0, 0.0, 1.0]));
    table.check(&cases);
}

#[test]
fn level_selection() {
    // Each texel holds the number of its level.
    let levels = |faces: usize| {
        let level = |level: usize| vec![level as f32; faces * (64 >> (2 * level))];
        float_bytes(&Vec::from_iter((0..4).flat_map(level)))
    };
    let (image, linear) = (floats(D2, [8, 8, 1]).with_levels(4), Sampler::new(Linear));
    let mut table = table_of(&[(
        "sampler1D mixed",
        floats(D1, [4, 1, 1]),
        Sampler::new(Nearest).with_min_filter(Linear),
    )]);
    table.combined("sampler2D linear", image, &levels(1), linear);
    table.combined("sampler2D nearest", image, &levels(1), linear.with_mip_filter(Nearest));
    table.combined(
        "sampler2D biased",
        image,
        &levels(1),
        linear.with_lod_bias(1.0).with_lod_range(0.5, 2.25),
    );
    table.combined("samplerCube cube", floats(Cube, [8, 8, 1]).with_levels(4), &levels(6), linear);
    table.check(&[
        ("textureLod(linear, pixel, 1.25)", &[1.25]),
        ("textureLod(linear, pixel, -1)", &[0.0]),
        ("textureLod(linear, pixel, 9)", &[3.0]),
        ("textureLod(nearest, pixel, 1.5)", &[1.0]),
        ("textureLod(nearest, pixel, 1.6)", &[2.0]),
        ("textureLod(biased, pixel, 0)", &[1.0]),
        ("textureLod(biased, pixel, -3)", &[0.5]),
        ("textureLod(biased, pixel, 3)", &[2.25]),
        ("texture(linear, pixel / 4)", &[1.0]),
        ("texture(linear, pixel / vec2(8, 2))", &[2.0]),
        ("texture(linear, pixel / 4, 0.5)", &[1.5]),
        ("texture(linear, vec2(0.5), 2)", &[0.0]),
        ("textureProj(linear, vec3(pixel, 4))", &[1.0]),
        ("textureClampARB(linear, pixel / 4, 2.5)", &[2.5]),
        ("textureGrad(linear, pixel, vec2(0.5, 0), vec2(0, 0.125))", &[2.0]),
        ("textureGrad(linear, pixel, vec2(0), vec2(0.3, 0.4))", &[2.0]),
        ("textureGrad(cube, vec3(0, 0, 2), vec3(2, 0, 0), vec3(0))", &[2.0]),
        ("textureQueryLod(linear, pixel * 4)", &[3.0, 5.0]),
        ("textureQueryLod(biased, pixel / 32)", &[0.5, -1.0]),
        ("textureLod(mixed, 0.5, 0)", &[2.0]),
        ("textureLod(mixed, 0.5, 0.25)", &[1.5]),
    ]);
}

#[test]
fn depth_comparison() {
    // A gather compares its reference of 0.25 with 0.5, 0.75, 0.25 and 0.
    let depths = float_bytes(&[0.0, 0.25, 0.5, 0.75]);
    let ops: [(_, &[f32]); 8] = [
        (CompareOp::Never, &[0.0; 4]),
        (CompareOp::Less, &[1.0, 1.0, 0.0, 0.0]),
        (CompareOp::Equal, &[0.0, 0.0, 1.0, 0.0]),
        (CompareOp::LessOrEqual, &[1.0, 1.0, 1.0, 0.0]),
        (CompareOp::Greater, &[0.0, 0.0, 0.0, 1.0]),
        (CompareOp::NotEqual, &[1.0, 1.0, 0.0, 1.0]),
        (CompareOp::GreaterOrEqual, &[0.0, 0.0, 1.0, 1.0]),
        (CompareOp::Always, &[1.0; 4]),
    ];
    let (mut table, mut cases) = (Table::new(), Vec::new());
    for (op, expected) in ops {
        let sampler = Sampler::new(Linear).with_compare_op(op);
        table.combined(&format!("sampler2DShadow {op:?}"), floats(D2, [2, 2, 1]), &depths, sampler);
        cases.push((format!("textureGather({op:?}, vec2(0.5), 0.25)"), expected));
    }
    let equal = Sampler::new(Nearest).with_compare_op(CompareOp::Equal);
    table.combined("sampler2DShadow unorm", Image::new(ImageFormat::R16, D2, [1; 3]), &[0xff; 2], equal);
    // Each texel is compared before it is filtered, and the reference is clamped for a normalized format.
    cases.push(("texture(Less, vec3(0.5, 0.5, 0.6))".into(), &[0.25]));
    cases.push(("textureProj(Less, vec4(1, 1, 1.2, 2))".into(), &[0.25]));
    cases.push(("texture(unorm, vec3(0.5, 0.5, 2))".into(), &[1.0]));
    table.check(&cases);
}

#[test]
fn integers_are_sampled_but_not_blended() {
    let (mut table, image) = (Table::new(), Image::new(ImageFormat::R8i, D1, [2, 1, 1]));
    let bordered = Sampler::new(Nearest).with_address_modes([AddressMode::ClampToBorder; 3]);
    table.combined("isampler1D nearest", image, &[0xfe, 3], bordered.with_border([1.0; 4]));
    table.combined("isampler1D linear", image, &[0xfe, 3], Sampler::new(Linear));
    table.check(&[
        ("texture(nearest, 0.25)", &[-2.0, 0.0, 0.0, 1.0]),
        ("texture(nearest, 2.0)", &[1.0]),
        ("texture(linear, 0.5)", &[UNDEFINED]),
    ]);
}

#[test]
fn a_view_finds_its_texels_in_the_whole_image() {
    use nir::{ImageDim, ImageFormat};
    // Three layers of 4x2 texels of four bytes take 96 bytes, and their next level 24.
    let whole = nir_interpreter::Image::new(ImageFormat::Rgba8, ImageDim::D2, [4, 2, 1])
        .with_layers(3)
        .with_levels(3);
    let view = whole.view(ImageFormat::R32ui, ImageDim::D2, 1..9, 1..2);
    assert_eq!(view.extent(0), [2, 1, 1]);
    assert_eq!(view.texel_bytes([1, 0, 0], 0), Some(108..112));
    assert_eq!(view.texel_bytes([0, 0, 0], 1), Some(124..128));
    assert_eq!([view.texel_bytes([0, 0, 1], 0), view.texel_bytes([0, 0, 0], 2)], [None, None]);
}
