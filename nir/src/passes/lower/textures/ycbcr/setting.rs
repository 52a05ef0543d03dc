//! Conversions that are given in advance: by [`Options::ycbcr_conversion`], or by the setting `ycbcr`.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::ImmutableSampler;
use super::conversion::{
    ChromaFilter, ChromaLocation, ChromaSubsampling, ComponentSwizzle, YcbcrConversion, YcbcrModel,
    YcbcrPlanes, YcbcrRange,
};
use crate::passes::Options;
use crate::stored::bytes::Put;

/// The conversions of a pipeline's samplers. An entry without an index serves a whole binding.
#[derive(Clone, Debug, Default)]
pub(in crate::passes) struct Conversions(BTreeMap<(u32, u32, Option<u32>), YcbcrConversion>);

impl Put for Conversions {
    fn put(&self, out: &mut Vec<u8>) {
        let entries =
            self.0.iter().map(|(&(set, binding, index), &conversion)| (([set, binding], index), conversion));
        Vec::from_iter(entries).put(out);
    }
}

impl Conversions {
    /// The conversion of an element, or else of its binding. A run-time index gets the binding's first entry.
    pub(super) fn get(
        &self,
        ImmutableSampler { set, binding, index }: ImmutableSampler,
    ) -> Option<YcbcrConversion> {
        let whole = (set, binding, None);
        let found = match index {
            Some(_) => self.0.get(&(set, binding, index)).or_else(|| self.0.get(&whole)),
            None => {
                self.0.range(whole..=(set, binding, Some(u32::MAX))).next().map(|(_, conversion)| conversion)
            }
        };
        found.copied()
    }
}

impl Options {
    /// Gives `lower-ycbcr` the conversion of one element of a binding, or without an index of all its other elements.
    /// [`Hooks::ycbcr_conversion`](crate::passes::Hooks::ycbcr_conversion) is asked first.
    #[must_use]
    pub fn ycbcr_conversion(
        mut self,
        set: u32,
        binding: u32,
        index: Option<u32>,
        conversion: YcbcrConversion,
    ) -> Self {
        self.lower.conversions.0.insert((set, binding, index), conversion);
        self
    }
}

/// Applies `SET.BINDING[.INDEX]:ITEM+ITEM...`.
pub(in crate::passes) fn apply(options: Options, value: &str) -> Option<Options> {
    let (place, items) = value.split_once(':')?;
    let place: Vec<u32> = place.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let (&[set, binding] | &[set, binding, _]) = &place[..] else { return None };
    let conversion = items
        .split('+')
        .try_fold(YcbcrConversion::new(YcbcrModel::RgbIdentity, YcbcrRange::Full), with_item)?;
    Some(options.ycbcr_conversion(set, binding, place.get(2).copied(), conversion))
}

fn named<T: Display>(mut all: impl Iterator<Item = T>, name: &str) -> Option<T> {
    all.find(|variant| variant.to_string() == name)
}

fn with_item(old: YcbcrConversion, item: &str) -> Option<YcbcrConversion> {
    let location = |name| named(ChromaLocation::all(), name);
    match item.split_once('-') {
        Some(("x", name)) => Some(old.with_locations([location(name)?, old.locations[1]])),
        Some(("y", name)) => Some(old.with_locations([old.locations[0], location(name)?])),
        Some(("bits", depth)) => {
            Some(old.with_bits([depth.parse().ok().filter(|bits| (1..=32).contains(bits))?; 3]))
        }
        Some(("chroma", name)) => Some(old.with_chroma_filter(named(ChromaFilter::all(), name)?)),
        Some(("explicit", name)) => Some(old.with_explicit_filter(Some(named(ChromaFilter::all(), name)?))),
        Some(("swizzle", letters)) => {
            let each = letters.chars().map(|letter| named(ComponentSwizzle::all(), &letter.to_string()));
            Some(old.with_swizzle(each.collect::<Option<Vec<_>>>()?.try_into().ok()?))
        }
        _ => (named(YcbcrModel::all(), item).map(|model| old.with_model(model)))
            .or_else(|| named(YcbcrRange::all(), item).map(|range| old.with_range(range)))
            .or_else(|| named(YcbcrPlanes::all(), item).map(|planes| old.with_planes(planes)))
            .or_else(|| named(ChromaSubsampling::all(), item).map(|sizes| old.with_subsampling(sizes))),
    }
}
