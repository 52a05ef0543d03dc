//! From a format's components to the shader's colour: the swizzle, range expansion and model conversion.

use super::conversion::{ComponentSwizzle, YcbcrConversion, YcbcrModel, YcbcrRange};
use crate::passes::lower::textures::floats;
use crate::{Builder, Value};

/// The position of luma among R, G and B. The other two are Cr and Cb.
const LUMA: usize = 1;

/// Converts the format's R, G, B and A, which are scalars.
pub(super) fn convert(b: &mut Builder<'_>, conversion: &YcbcrConversion, components: [Value; 4]) -> Value {
    let swizzled: [Value; 4] = std::array::from_fn(|at| match conversion.swizzle[at] {
        ComponentSwizzle::Identity => components[at],
        ComponentSwizzle::Zero => floats(b, [0.0]),
        ComponentSwizzle::One => floats(b, [1.0]),
        ComponentSwizzle::R => components[0],
        ComponentSwizzle::G => components[1],
        ComponentSwizzle::B => components[2],
        ComponentSwizzle::A => components[3],
    });
    if conversion.model == YcbcrModel::RgbIdentity {
        return b.vec(&swizzled);
    }
    // Both steps are affine, so each result is one sum of products.
    let expansions = [0, 1, 2].map(|at| expansion(conversion, at));
    let [red, green, blue] = matrix(conversion.model).map(|row| {
        let constant = row.iter().zip(expansions).map(|(weight, (_, offset))| weight * offset).sum();
        let mut sum = floats(b, [constant]);
        for at in (0..3).filter(|&at| row[at] != 0.0) {
            let factor = floats(b, [row[at] * expansions[at].0]);
            let product = b.fmul(swizzled[at], factor);
            sum = b.fadd(product, sum);
        }
        sum
    });
    b.vec(&[red, green, blue, swizzled[3]])
}

/// The factor and then the offset that take a normalized component to a luma from 0 to 1, or to a chroma around 0.
fn expansion(conversion: &YcbcrConversion, component: usize) -> (f64, f64) {
    let codes = (1u64 << conversion.bits[component].clamp(1, 32)) as f64;
    // The code of zero, and the number of codes in one unit.
    let (zero, unit) = match (conversion.range, component) {
        (YcbcrRange::Full, LUMA) => (0.0, codes - 1.0),
        (YcbcrRange::Full, _) => (codes / 2.0, codes - 1.0),
        (YcbcrRange::Narrow, LUMA) => (codes * 16.0 / 256.0, codes * 219.0 / 256.0),
        (YcbcrRange::Narrow, _) => (codes / 2.0, codes * 224.0 / 256.0),
    };
    ((codes - 1.0) / unit, -zero / unit)
}

/// The weights of Cr, Y' and Cb in each of R', G' and B'.
fn matrix(model: YcbcrModel) -> [[f64; 3]; 3] {
    // The shares of red and blue in luma.
    let (red, blue) = match model {
        YcbcrModel::RgbIdentity | YcbcrModel::YcbcrIdentity => {
            return [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        }
        YcbcrModel::Bt709 => (0.2126, 0.0722),
        YcbcrModel::Bt601 => (0.299, 0.114),
        YcbcrModel::Bt2020 => (0.2627, 0.0593),
    };
    let (green, cr, cb) = (1.0 - red - blue, 2.0 * (1.0 - red), 2.0 * (1.0 - blue));
    [[cr, 1.0, 0.0], [-cr * red / green, 1.0, -cb * blue / green], [0.0, 1.0, cb]]
}
