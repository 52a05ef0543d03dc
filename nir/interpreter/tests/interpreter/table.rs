//! Evaluates a table of GLSL expressions in one fragment, with images and samplers bound by name.

use nir::{ImageDim, ImageFormat};
use nir_interpreter::{Buffer, Descriptor, Image, Inputs, Outputs, Sampler};

use crate::{after, assert_floats, bits, glsl, run, run_both, with_words, words};

const MOST_CASES: usize = 64;
const EXTENSIONS: &str = "ARB_sparse_texture2 ARB_sparse_texture_clamp EXT_samplerless_texture_functions \
    EXT_shader_atomic_float EXT_shader_explicit_arithmetic_types_int64 EXT_shader_image_int64";
const PRELUDE: &str = "
    layout(binding = 0) buffer Results { vec4 results[]; };
    vec4 pad(float x) { return vec4(x); }
    vec4 pad(vec2 x) { return x.xyxy; }
    vec4 pad(vec3 x) { return x.xyzx; }
    vec4 pad(vec4 x) { return x; }";

pub struct Table {
    pub inputs: Inputs,
    results: Buffer,
    declarations: Vec<String>,
}

/// An image with one float in each texel.
pub fn floats(dim: ImageDim, extent: [u32; 3]) -> Image {
    Image::new(ImageFormat::R32f, dim, extent)
}

/// The bytes of an image of floats in which each texel holds its own position in memory.
pub fn ramp(image: Image) -> Vec<u8> {
    float_bytes(&Vec::from_iter((0..image.size().unwrap() / 4).map(|index| index as f32)))
}

pub fn float_bytes(floats: &[f32]) -> Vec<u8> {
    testkit::to_bytes(&bits(floats))
}

impl Table {
    pub fn new() -> Self {
        let (inputs, results) = with_words(&[0; 4 * MOST_CASES]);
        Self { inputs, results, declarations: Vec::new() }
    }

    /// Declares a uniform, such as `sampler2D name`, at the next binding.
    pub fn declare(&mut self, declaration: &str) -> Descriptor {
        let binding = self.declarations.len() as u32 + 1;
        self.declarations.push(format!("layout(binding = {binding}) uniform {declaration};"));
        Descriptor::new(0, binding)
    }

    pub fn image(&mut self, declaration: &str, image: Image, texels: &[u8]) -> Buffer {
        let (descriptor, texels) = (self.declare(declaration), self.inputs.add_buffer(texels));
        self.inputs.bind_image(descriptor, texels, image);
        texels
    }

    pub fn combined(&mut self, declaration: &str, image: Image, texels: &[u8], sampler: Sampler) {
        self.image(declaration, image, texels);
        self.inputs.bind_sampler(Descriptor::new(0, self.declarations.len() as u32), sampler);
    }

    /// Checks the first components of each expression, in order. They may use `pixel`, which is (0.5, 0.5) and grows by 1
    /// towards each neighbour, and `texel`, a variable.
    #[track_caller]
    pub fn check(&self, cases: &[(impl AsRef<str>, &[f32])]) -> [Outputs; 2] {
        let mut source = format!("{PRELUDE} {}", self.declarations.join("\n"));
        source += "void main() { vec2 pixel = gl_FragCoord.xy; vec4 texel;\n";
        for (index, (expression, _)) in cases.iter().enumerate() {
            source += &format!("results[{index}] = pad(({}));\n", expression.as_ref());
        }
        let shader = glsl("frag", EXTENSIONS, &(source + "}"));
        for preset in ["minimal", "desktop"] {
            let outputs = run(&after(&format!("target={preset},finalize"), &shader), &self.inputs);
            // A lowering may give an undefined result any value.
            let results = words(&outputs, self.results);
            for (found, (expression, expected)) in
                results.chunks(4).zip(cases).filter(|(_, case)| !case.1[0].is_nan())
            {
                assert_floats(found, expected, &format!("{} at {preset}", expression.as_ref()));
            }
        }
        let runs = run_both(&shader, &self.inputs);
        for outputs in &runs {
            for (found, (expression, expected)) in words(outputs, self.results).chunks(4).zip(cases) {
                assert_floats(found, expected, expression.as_ref());
            }
        }
        runs
    }
}
