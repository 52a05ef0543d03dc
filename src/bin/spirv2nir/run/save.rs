//! The files of `--save`: a buffer's bytes, or an image or a fragment output as a PNG.

use spirv2nir::nir::{Literal, Shape, Slot, Stage};

use super::attributes::flag_name;
use super::picture::{self, to_byte};
use super::print::components;
use super::resources::Resources;
use super::syntax::Saved;
use super::varyings::{Leaf, Varyings};
use super::{Finished, RunArgs};
use crate::problem::Problem;

/// Refuses to save what does not exist. This comes before the run, which may take long.
pub fn check(
    flags: &RunArgs,
    stage: Stage,
    resources: &Resources,
    varyings: &Varyings,
) -> Result<(), Problem> {
    for save in &flags.save {
        match save.source {
            Saved::Resource(place)
                if !resources.buffers.contains_key(&place) && !resources.images.contains_key(&place) =>
            {
                return Err(Problem::refusal(format!("--save names {place}, where nothing is bound"))
                    .hint(format!("add --buffer {place}=WORD,... or --image {place}=WxH")));
            }
            Saved::FragmentOutput(_) if stage != Stage::Fragment => {
                return Err(Problem::refusal(format!("--save cannot draw the outputs of a {stage} shader"))
                    .hint("name a buffer or an image as SET.BINDING"));
            }
            Saved::FragmentOutput(slot) if varyings.outputs.iter().all(|leaf| leaf.slot != slot) => {
                return Err(Problem::refusal(format!("the shader writes no output {}", flag_name(slot)))
                    .hint("--emit json lists its outputs"));
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn contents(run: &Finished<'_>, source: Saved) -> Result<Vec<u8>, Problem> {
    match source {
        Saved::FragmentOutput(slot) => frame(run, slot),
        Saved::Resource(place) => match run.resources.images.get(&place) {
            Some((buffer, texels)) => {
                picture::encode(texels.width, &texels.download(&run.outputs.buffer(*buffer)))
            }
            None => Ok(run.outputs.buffer(run.resources.buffers[&place])),
        },
    }
}

/// A pixel without a defined output is transparent. In the others, a missing channel is 0, or opaque.
fn frame(run: &Finished<'_>, slot: Slot) -> Result<Vec<u8>, Problem> {
    let [width, height] = run.launch.viewport;
    let leaves: Vec<&Leaf> = run.varyings.outputs.iter().filter(|leaf| leaf.slot == slot).collect();
    let color = |pixel| {
        let mut channels = [None; 4];
        for leaf in &leaves {
            let values = components(&run.outputs, pixel, leaf);
            for (channel, bits) in channels[leaf.component..].iter_mut().zip(values) {
                *channel = bits.map(|bits| channel_of(bits, leaf));
            }
        }
        let [red, green, blue, alpha] = channels;
        let is_drawn = channels.iter().any(Option::is_some);
        [red, green, blue, alpha.or(is_drawn.then_some(u8::MAX))].map(Option::unwrap_or_default)
    };
    picture::encode(width, &Vec::from_iter((0..width * height).map(color)))
}

fn channel_of(bits: u64, leaf: &Leaf) -> u8 {
    let literal = Literal::splat(Shape::scalar(leaf.base.bit_size()), bits);
    match leaf.base {
        base if base.is_float() => to_byte(literal.float(0)),
        base if base.is_signed() => literal.int(0).clamp(0, 255) as u8,
        _ => bits.min(255) as u8,
    }
}
