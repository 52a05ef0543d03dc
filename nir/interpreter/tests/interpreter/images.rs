//! Storage images, their formats and atomics, and input attachments.

use nir::ImageDim::{Buffer, Cube, D1, D2, D3};
use nir::ImageFormat::{self, *};
use nir_interpreter::Image;

use crate::table::{Table, float_bytes, floats, ramp};
use crate::{UNDEFINED, assert_words};

#[test]
fn formats_convert_both_ways() {
    /// The format, its name in GLSL, the prefix of its types, a texel's bytes and its value.
    type Row = (ImageFormat, &'static str, &'static str, &'static [u8], [f32; 4]);
    let formats: &[Row] = &[
        (Rg32f, "rg32f", "", &[0, 0, 0xc0, 0x3f, 0, 0, 0, 0xc0], [1.5, -2.0, 0.0, 1.0]),
        (Rg16f, "rg16f", "", &[0, 0x3e, 0, 0xc0], [1.5, -2.0, 0.0, 1.0]),
        (R11fG11fB10f, "r11f_g11f_b10f", "", &[0xe0, 0x03, 0x20, 0x70], [1.5, 2.0, 0.5, 1.0]),
        (Rgba8, "rgba8", "", &[0, 51, 255, 102], [0.0, 0.2, 1.0, 0.4]),
        (R16, "r16", "", &[0x33, 0x33], [0.2, 0.0, 0.0, 1.0]),
        (Rgb10A2, "rgb10_a2", "", &[0xff, 0x03, 0x50, 0x95], [1.0, 0.0, 1.0 / 3.0, 2.0 / 3.0]),
        (Rg8Snorm, "rg8_snorm", "", &[0x81, 64], [-1.0, 64.0 / 127.0, 0.0, 1.0]),
        (R16Snorm, "r16_snorm", "", &[0xff, 0x7f], [1.0, 0.0, 0.0, 1.0]),
        (Rgba8i, "rgba8i", "i", &[0x80, 0xff, 1, 0x7f], [-128.0, -1.0, 1.0, 127.0]),
        (Rg16ui, "rg16ui", "u", &[0xff, 0xff, 2, 1], [65535.0, 258.0, 0.0, 1.0]),
        (Rgb10A2ui, "rgb10_a2ui", "u", &[1, 0x08, 0x30, 0xc0], [1.0, 2.0, 3.0, 3.0]),
    ];
    let (mut table, mut cases, mut buffers) = (Table::new(), Vec::new(), Vec::new());
    for (format, name, prefix, bytes, value) in formats {
        let declaration = format!("layout({name}) {prefix}image1D {format:?}");
        let texels = [bytes, &vec![0x55; bytes.len()][..]].concat();
        buffers.push(table.image(&declaration, Image::new(*format, D1, [2, 1, 1]), &texels));
        let store =
            format!("imageStore({format:?}, 1, {prefix}vec4{:?})", <(f32, f32, f32, f32)>::from(*value));
        cases.push((format!("{store}, imageLoad({format:?}, 0)"), &value[..]));
    }
    for outputs in table.check(&cases) {
        for (&buffer, (format, _, _, bytes, _)) in buffers.iter().zip(formats) {
            assert_eq!(outputs.buffer(buffer), bytes.repeat(2), "{format}");
        }
    }
}

#[test]
fn values_are_clamped_to_the_range_of_the_format() {
    let mut table = Table::new();
    for (declaration, format) in [
        ("layout(rgba8) image1D unorm", Rgba8),
        ("layout(rgba8_snorm) image1D snorm", Rgba8Snorm),
        ("layout(r11f_g11f_b10f) image1D small", R11fG11fB10f),
    ] {
        table.image(declaration, Image::new(format, D1, [1; 3]), &[0x80; 4]);
    }
    table.check(&[
        ("imageLoad(snorm, 0)", &[-1.0]),
        ("imageStore(snorm, 0, vec4(-2, 2, 0, 0)), imageLoad(snorm, 0)", &[-1.0, 1.0]),
        ("imageStore(unorm, 0, vec4(-2, 2, 0.199, 0)), imageLoad(unorm, 0)", &[0.0, 1.0, 0.2]),
        ("imageStore(small, 0, vec4(-2, -0.0, 3, 0)), imageLoad(small, 0)", &[0.0, 0.0, 3.0]),
    ]);
}

#[test]
fn every_dimensionality() {
    let mut table = Table::new();
    for (declaration, image) in [
        ("image1DArray lines", floats(D1, [4, 1, 1]).with_layers(2)),
        ("image2D plane", floats(D2, [3, 2, 1])),
        ("image3D volume", floats(D3, [2, 3, 4])),
        ("imageCube cube", floats(Cube, [2, 2, 1])),
        ("imageCubeArray cubes", floats(Cube, [2, 2, 1]).with_layers(18)),
        ("imageBuffer texels", floats(Buffer, [5, 1, 1])),
        ("image2DMS samples", floats(D2, [2, 2, 1]).with_samples(2)),
    ] {
        table.image(&format!("layout(r32f) {declaration}"), image, &ramp(image));
    }
    table.check(&[
        ("imageLoad(lines, ivec2(2, 1))", &[6.0]),
        ("imageLoad(plane, ivec2(1, 1))", &[4.0]),
        ("imageLoad(volume, ivec3(1, 2, 3))", &[23.0]),
        ("imageLoad(cube, ivec3(1, 0, 5))", &[21.0]),
        ("imageLoad(cubes, ivec3(0, 1, 13))", &[54.0]),
        ("imageLoad(texels, 4)", &[4.0]),
        ("imageLoad(samples, ivec2(0, 1), 1)", &[5.0]),
        ("imageStore(samples, ivec2(0), 1, vec4(9)), imageLoad(samples, ivec2(0), 0)", &[0.0]),
        ("imageLoad(samples, ivec2(0), 1)", &[9.0]),
        ("imageSize(lines)", &[4.0, 2.0]),
        ("imageSize(volume)", &[2.0, 3.0, 4.0]),
        ("imageSize(cube)", &[2.0, 2.0]),
        ("imageSize(cubes)", &[2.0, 2.0, 3.0]),
        ("imageSize(texels)", &[5.0]),
        ("imageSamples(samples)", &[2.0]),
    ]);
}

#[test]
fn input_attachments_are_read_at_the_fragment() {
    let mut table = Table::new();
    let (plain, samples) = (floats(D2, [2, 2, 1]), floats(D2, [2, 2, 1]).with_samples(2));
    table.image(
        "layout(input_attachment_index = 0) subpassInput plain",
        plain,
        &float_bytes(&[1.0, 3.0, 8.0, 9.0]),
    );
    table.image("layout(input_attachment_index = 1) subpassInputMS samples", samples, &ramp(samples));
    table.check(&[
        ("subpassLoad(plain)", &[1.0]),
        ("dFdxFine(subpassLoad(plain))", &[2.0]),
        ("dFdyFine(subpassLoad(plain))", &[7.0]),
        ("subpassLoad(samples, 1)", &[1.0]),
    ]);
}

#[test]
fn texels_outside_the_image() {
    for (is_robust, expected) in [(false, [UNDEFINED; 4]), (true, [0.0, 0.0, 0.0, 1.0])] {
        let mut table = Table::new();
        table.inputs.set_robust_access(is_robust);
        let texels = table.image("layout(r32ui) uimage2D plane", Image::new(R32ui, D2, [1, 2, 1]), &[1; 8]);
        for outputs in table.check(&[
            ("imageStore(plane, ivec2(1, 0), uvec4(5)), imageLoad(plane, ivec2(1, 0))", &expected),
            ("imageAtomicAdd(plane, ivec2(0, -1), 1u)", &expected[..1]),
        ]) {
            assert_eq!(outputs.buffer(texels), [1; 8]);
        }
    }
}

/// Each atomic gives what the one before it left. The three helper invocations change nothing.
#[test]
fn atomics() {
    let mut table = Table::new();
    let texel = |format| Image::new(format, D1, [1; 3]);
    let signed = table.image("layout(r32i) iimage1D i", texel(R32i), &5i32.to_le_bytes());
    let unsigned = table.image("layout(r32ui) uimage1D u", texel(R32ui), &5u32.to_le_bytes());
    let float = table.image("layout(r32f) image1D f", texel(R32f), &1.5f32.to_le_bytes());
    let long = table.image("layout(r64ui) u64image1D l", texel(R64ui), &0xffff_ffffu64.to_le_bytes());
    for outputs in table.check(&[
        ("imageAtomicAdd(i, 0, 2)", &[5.0]),
        ("imageAtomicMin(i, 0, -3)", &[7.0]),
        ("imageAtomicMax(i, 0, 6)", &[-3.0]),
        ("imageAtomicAnd(i, 0, 3)", &[6.0]),
        ("imageAtomicOr(i, 0, 8)", &[2.0]),
        ("imageAtomicXor(i, 0, 3)", &[10.0]),
        ("imageAtomicCompSwap(i, 0, 1, 20)", &[9.0]),
        ("imageAtomicCompSwap(i, 0, 9, 30)", &[9.0]),
        ("imageAtomicExchange(i, 0, -1)", &[30.0]),
        ("imageAtomicMax(u, 0, 0x80000000u)", &[5.0]),
        ("imageAtomicAdd(f, 0, 0.25)", &[1.5]),
        ("uint(imageAtomicAdd(l, 0, 2ul) >> 24)", &[255.0]),
    ]) {
        assert_words(&outputs, signed, &[u32::MAX]);
        assert_words(&outputs, unsigned, &[1 << 31]);
        assert_words(&outputs, float, &[1.75f32.to_bits()]);
        assert_words(&outputs, long, &[1, 1]);
    }
}
