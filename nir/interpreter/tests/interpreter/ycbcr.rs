//! `lower-ycbcr`, against the formulas in the Vulkan specification's chapter on image operations.

use nir::passes::{
    self, ChromaFilter, ChromaLocation, ChromaSubsampling, ComponentSwizzle, Hooks, ImmutableSampler,
    Options, Target, YcbcrConversion, YcbcrModel, YcbcrPlanes, YcbcrRange,
};
use nir::{ImageDim, ImageFormat, Shader};
use nir_interpreter::{AddressMode, Descriptor, Filter, Image, Sampler};

use crate::table::float_bytes;
use crate::{assert_floats, bits, compute, run, with_words, words};

const SIDE: i32 = 4;
/// Unnormalized luma coordinates, also at the edges. None is a tie for a nearest filter.
const POINTS: [[f32; 2]; 5] = [[0.25, 0.375], [1.5, 2.5], [2.25, 1.125], [3.875, 3.625], [1.75, 0.875]];

/// An image with a conversion, and its sampler's own filter.
#[derive(Clone, Copy, Debug)]
struct Case(YcbcrConversion, ChromaFilter);

impl Hooks for Case {
    fn ycbcr_conversion(&mut self, sampler: ImmutableSampler) -> Option<YcbcrConversion> {
        (sampler.binding() == 1).then_some(self.0)
    }
}

/// Filters texels at unnormalized coordinates.
fn filtered(filter: ChromaFilter, [u, v]: [f32; 2], texel: impl Fn(i32, i32) -> f32) -> f32 {
    if filter == ChromaFilter::Nearest {
        return texel(u.floor() as i32, v.floor() as i32);
    }
    let [(i, a), (j, b)] = [u - 0.5, v - 0.5].map(|at| (at.floor() as i32, at - at.floor()));
    let row = |j| (1.0 - a) * texel(i, j) + a * texel(i + 1, j);
    (1.0 - b) * row(j) + b * row(j + 1)
}

impl Case {
    /// By how much a component, which is R, G or B, is subsampled along x and y.
    fn divisors(self, component: usize) -> [i32; 2] {
        match self.0.subsampling() {
            ChromaSubsampling::Horizontal if component != 1 => [2, 1],
            ChromaSubsampling::Both if component != 1 => [2, 2],
            _ => [1, 1],
        }
    }

    /// A stored value. All differ, and the coordinates are clamped to the edge.
    fn texel(self, component: usize, i: i32, j: i32) -> f32 {
        let [width, height] = self.divisors(component).map(|divisor| SIDE / divisor);
        let number = (component as i32 * SIDE + j.clamp(0, height - 1)) * SIDE + i.clamp(0, width - 1);
        (number * 29 % 53 + 4) as f32 / 64.0
    }

    fn reconstructed(self, component: usize, point: [f32; 2]) -> f32 {
        let (divisors, stored) = (self.divisors(component), |i, j| self.texel(component, i, j));
        let is_cosited = self.0.locations().map(|location| location == ChromaLocation::CositedEven);
        if divisors == [1, 1] {
            return filtered(self.1, point, stored);
        }
        if self.0.explicit_filter().is_none() {
            let halved = |axis: usize| 0.5 * (point[axis] + if is_cosited[axis] { 0.5 } else { 0.0 });
            let point = [0, 1].map(|axis| if divisors[axis] == 2 { halved(axis) } else { point[axis] });
            return filtered(self.0.chroma_filter(), point, stored);
        }
        filtered(self.1, point, |i, j| {
            let at = [i, j].map(|index| index.clamp(0, SIDE - 1));
            if self.0.chroma_filter() == ChromaFilter::Nearest {
                return stored(at[0] / divisors[0], at[1] / divisors[1]);
            }
            let halved = |axis: usize| 0.5 * (at[axis] as f32 - if is_cosited[axis] { 0.0 } else { 0.5 });
            let centre = |axis| 0.5 + if divisors[axis] == 2 { halved(axis) } else { at[axis] as f32 };
            filtered(ChromaFilter::Linear, [0, 1].map(centre), stored)
        })
    }

    fn expected(self, point: [f32; 2]) -> [f32; 4] {
        let stored = [0, 1, 2].map(|component| self.reconstructed(component, point));
        let [r, g, b, a] = [0, 1, 2, 3].map(|at| match self.0.swizzle()[at] {
            ComponentSwizzle::Identity => *stored.get(at).unwrap_or(&1.0),
            ComponentSwizzle::Zero => 0.0,
            ComponentSwizzle::R => stored[0],
            ComponentSwizzle::G => stored[1],
            ComponentSwizzle::B => stored[2],
            _ => 1.0,
        });
        let n = i32::from(self.0.bits()[0]);
        let (most, unit) = (2f32.powi(n) - 1.0, 2f32.powi(n - 8));
        let (y, [cb, cr]) = match self.0.range() {
            YcbcrRange::Full => (g, [b, r].map(|c| c - 2f32.powi(n - 1) / most)),
            _ => (
                (g * most - 16.0 * unit) / (219.0 * unit),
                [b, r].map(|c| (c * most - 128.0 * unit) / (224.0 * unit)),
            ),
        };
        // The weights of red and blue in luma, from the ITU's recommendations.
        let (kr, kb) = match self.0.model() {
            YcbcrModel::RgbIdentity => return [r, g, b, a],
            YcbcrModel::YcbcrIdentity => return [cr, y, cb, a],
            YcbcrModel::Bt709 => (0.2126, 0.0722),
            YcbcrModel::Bt601 => (0.299, 0.114),
            _ => (0.2627, 0.0593),
        };
        let (red, blue) = (y + 2.0 * (1.0 - kr) * cr, y + 2.0 * (1.0 - kb) * cb);
        [red, (y - kr * red - kb * blue) / (1.0 - kr - kb), blue, a]
    }

    fn check(mut self, shader: &Shader) {
        let coordinates = POINTS.iter().flat_map(|[u, v]| [u / SIDE as f32, v / SIDE as f32, 0.0, 0.0]);
        let (mut inputs, results) = with_words(&bits(&Vec::from_iter(coordinates)));
        let planes: &[(ImageFormat, &[usize])] = match self.0.planes() {
            YcbcrPlanes::Two => &[(ImageFormat::R32f, &[1]), (ImageFormat::Rg32f, &[2, 0])],
            _ => &[(ImageFormat::R32f, &[1]), (ImageFormat::R32f, &[2]), (ImageFormat::R32f, &[0])],
        };
        for (plane, &(format, components)) in (0..).zip(planes) {
            let divisors = self.divisors(components[0]);
            let [width, height] = divisors.map(|divisor| SIDE / divisor);
            let texel =
                |at| components.iter().map(move |&component| self.texel(component, at % width, at / width));
            let texels =
                inputs.add_buffer(&float_bytes(&Vec::from_iter((0..width * height).flat_map(texel))));
            let descriptor = Descriptor::new(0, 1).plane(plane);
            inputs.bind_image(
                descriptor,
                texels,
                Image::new(format, ImageDim::D2, [width as u32, height as u32, 1]),
            );
            let filter = if divisors == [1, 1] { self.1 } else { self.0.chroma_filter() };
            let sampler =
                Sampler::new(if filter == ChromaFilter::Linear { Filter::Linear } else { Filter::Nearest });
            inputs.bind_sampler(descriptor, sampler.with_address_modes([AddressMode::ClampToEdge; 3]));
        }
        let mut shader = shader.clone();
        passes::finalize(&mut shader, &Options::new().target(Target::minimal()), &mut self).unwrap();
        for (found, point) in words(&run(&shader, &inputs), results).chunks(4).zip(POINTS) {
            assert_floats(found, &self.expected(point), &format!("{point:?} of {self:?}"));
        }
    }
}

/// Each invocation replaces its coordinates by the colour there.
fn sampling() -> Shader {
    let body = "vec4 color = textureLod(video, uintBitsToFloat(uvec2(words[4 * id], words[4 * id + 1])), 0);
        for (int at = 0; at < 4; at++) words[4 * id + at] = floatBitsToUint(color[at]);";
    compute(POINTS.len() as u32, "", "layout(binding = 1) uniform sampler2D video;", body)
}

#[test]
fn each_model_and_range_at_each_depth() {
    use ComponentSwizzle::{B, G, Identity, R, Zero};
    let shader = sampling();
    for (model, range) in
        YcbcrModel::all().flat_map(|model| YcbcrRange::all().map(move |range| (model, range)))
    {
        for (bits, swizzle) in [(8, [Identity; 4]), (10, [B, G, R, Identity]), (16, [G, R, Identity, Zero])] {
            let conversion = YcbcrConversion::new(model, range).with_planes(YcbcrPlanes::Three);
            Case(conversion.with_bits([bits; 3]).with_swizzle(swizzle), ChromaFilter::Nearest).check(&shader);
        }
    }
}

#[test]
fn each_reconstruction_of_subsampled_chroma() {
    use ChromaFilter::{Linear, Nearest};
    use ChromaLocation::{CositedEven, Midpoint};
    let (shader, plain) = (sampling(), YcbcrConversion::new(YcbcrModel::Bt601, YcbcrRange::Narrow));
    let formats =
        [(YcbcrPlanes::Two, ChromaSubsampling::Both), (YcbcrPlanes::Three, ChromaSubsampling::Horizontal)];
    for (planes, subsampling) in formats {
        for locations in [[Midpoint; 2], [CositedEven; 2], [CositedEven, Midpoint]] {
            let format = plain.with_planes(planes).with_subsampling(subsampling).with_locations(locations);
            Case(format.with_chroma_filter(Linear), Linear).check(&shader);
            for (chroma, own) in [(Nearest, Nearest), (Nearest, Linear), (Linear, Nearest), (Linear, Linear)]
            {
                Case(format.with_chroma_filter(chroma).with_explicit_filter(Some(own)), own).check(&shader);
            }
        }
    }
}
