//! `--run` with images from PNG files, and into them.

use std::fs::File;
use std::io::BufReader;

use png::{BitDepth, ColorType};

use super::batch::folder_of;
use super::*;

/// A PNG of two pixels in a row. `chunks` adds a palette or a transparent colour.
fn png_of(
    color: ColorType,
    depth: BitDepth,
    row: &[u8],
    chunks: fn(&mut png::Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    chunks(&mut encoder);
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    file
}

fn rgba(row: [u8; 8]) -> Vec<u8> {
    png_of(ColorType::Rgba, BitDepth::Eight, &row, |_| {})
}

fn pixels_of(path: PathBuf) -> Vec<u8> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

#[test]
fn every_kind_of_png_draws_the_same_frame() {
    use {BitDepth::*, ColorType::*};
    // A grey of one third, and then white or a transparent pixel, which the shader discards.
    let (opaque, cut_out) = ([85, 85, 85, 255, 255, 255, 255, 255], [85, 85, 85, 255, 0, 0, 0, 0]);
    let palette = |encoder: &mut png::Encoder<&mut Vec<u8>>| {
        encoder.set_palette(vec![9, 9, 9, 85, 85, 85]);
        encoder.set_trns(vec![0]);
    };
    for (file, expected) in [
        (rgba(opaque), opaque),
        (png_of(Rgb, Sixteen, &[[85; 6], [255; 6]].concat(), |_| {}), opaque),
        (png_of(Grayscale, Two, &[0b0111_0000], |_| {}), opaque),
        (png_of(Grayscale, Eight, &[85, 7], |encoder| encoder.set_trns(vec![0, 7])), cut_out),
        (png_of(GrayscaleAlpha, Eight, &[85, 255, 9, 0], |_| {}), cut_out),
        (png_of(Indexed, One, &[0b1000_0000], palette), cut_out),
    ] {
        let folder = folder_of(&[("a.spv", &sample("textured.frag.spv")), ("in.png", &file)]);
        assert_eq!(
            run_in(&folder, "--run --image 0.0=in.png --viewport 2x1 --save 0=out.png a.spv").output(),
            ""
        );
        assert_eq!(pixels_of(folder.path().join("out.png")), expected);
    }
}

#[test]
fn a_sampler_filters_and_wraps_as_it_is_told() {
    let picture = rgba([0, 0, 0, 255, 255, 0, 0, 255]);
    let folder = folder_of(&[
        ("a.spv", &sample("textured.frag.spv")),
        ("in.png", &picture),
        ("cut.png", &picture[..50]),
    ]);
    for (sampler, red) in [("", "0.75"), ("--sampler 0.1=clamp", "1.0"), ("--sampler 0.1=nearest", "1.0")] {
        let output =
            run_in(&folder, &format!("--run --image 0.0=in.png --input 0=0.875,0.5 {sampler} a.spv"))
                .output();
        assert_eq!(output, format!("pixel 0,0 location 0: {red} 0.0 0.0 1.0\n"));
    }
    for (flags, status, message) in [
        ("--image 0.0=cut.png", 1, "damaged"),
        ("--image 0.0=a.spv", 1, "no PNG file"),
        ("--image 0.3=in.png", 1, "declares no image at 0.3"),
        ("--image 0.0=in.png --image 0.0=in.png", 1, "no array"),
        ("--image 0.0=in.png --save 0=in.png", 2, "would overwrite an input"),
    ] {
        run_in(&folder, &format!("--run {flags} a.spv")).assert_fails(status, &[message]);
    }
}

#[test]
fn storage_images_keep_their_formats_and_are_saved() {
    let shader = glsl(
        "comp",
        "layout(binding = 0, rgba16f) uniform image2DArray layers; layout(binding = 1, r32ui) uniform uimage2D counts;
        void main() {
            imageStore(layers, ivec3(1, 0, 1), imageLoad(layers, ivec3(0)).wzyx * 2.0);
            imageAtomicAdd(counts, ivec2(1, 0), 5);
        }",
    );
    let folder = folder_of(&[("a.spv", &shader), ("in.png", &rgba([10, 20, 30, 200, 1, 2, 3, 4]))]);
    let images = "--image 0.0=in.png --image 0.0=2x1 --image 0.1=in.png";
    run_in(&folder, &format!("--run {images} --save 0.0=layers.png --save 0.1=counts.png a.spv")).output();
    let layers = [10, 20, 30, 200, 1, 2, 3, 4, 0, 0, 0, 0, 255, 60, 40, 20];
    assert_eq!(pixels_of(folder.path().join("layers.png")), layers);
    assert_eq!(pixels_of(folder.path().join("counts.png")), [10, 0, 0, 255, 6, 0, 0, 255]);
}
