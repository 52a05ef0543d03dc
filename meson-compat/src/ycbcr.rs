//! The Y'CbCr conversion that a callback describes for `finalize`.

use spirv2nir::nir::passes::{
    ChromaFilter, ChromaLocation, ChromaSubsampling, ComponentSwizzle, ImmutableSampler, YcbcrConversion,
    YcbcrModel, YcbcrPlanes, YcbcrRange,
};

use crate::pointers::{Out, UserData};
use crate::status::Status;

impl YcbcrCallback {
    /// A null callback knows no conversion.
    pub(crate) fn ask(
        self,
        user_data: UserData,
        sampler: ImmutableSampler,
    ) -> Result<Option<YcbcrConversion>, Status> {
        let (mut desc, index) = (YcbcrDesc::default(), sampler.index().unwrap_or(u32::MAX));
        Out::lend(&mut desc, |desc| self.call(user_data, sampler.set(), sampler.binding(), index, desc)).ok();
        (desc.planes != 0).then(|| desc.conversion().ok_or(Status::OutOfRange)).transpose()
    }
}

impl YcbcrDesc {
    fn conversion(&self) -> Option<YcbcrConversion> {
        let [r, g, b, a] = self.swizzle.map(ComponentSwizzle::from_number);
        let [x, y] = self.chroma_locations.map(ChromaLocation::from_number);
        let explicit_filter =
            if self.is_explicit { Some(ChromaFilter::from_number(self.filter)?) } else { None };
        let conversion =
            YcbcrConversion::new(YcbcrModel::from_number(self.model)?, YcbcrRange::from_number(self.range)?)
                .with_planes(YcbcrPlanes::from_number(self.planes)?)
                .with_subsampling(ChromaSubsampling::from_number(self.subsampled_axes)?)
                .with_bits(self.bits.map(|bits| bits.min(32) as u8))
                .with_swizzle([r?, g?, b?, a?])
                .with_locations([x?, y?])
                .with_chroma_filter(ChromaFilter::from_number(self.chroma_filter)?)
                .with_explicit_filter(explicit_filter);
        Some(conversion)
    }
}

c_api! {
    structs {
        /// A VkSamplerYcbcrConversion, with what its format implies.
        YcbcrDesc "spirv2nir_ycbcr_desc" {
            /// 1, 2 or 3, or 0 if the sampler has no conversion. Of two planes, the second has Cb and then Cr.
            planes: u32,
            /// 0 for 4:4:4, 1 for 4:2:2 and 2 for 4:2:0.
            subsampled_axes: u32,
            /// The bit depths of R, G and B after the swizzle.
            bits: [u32; 3],
            /// A VkSamplerYcbcrModelConversion.
            model: u32,
            /// A VkSamplerYcbcrRange.
            range: u32,
            /// Each a VkComponentSwizzle.
            swizzle: [u32; 4],
            /// The VkChromaLocation along x and y.
            chroma_locations: [u32; 2],
            /// A VkFilter.
            chroma_filter: u32,
            /// The sampler's own VkFilter, which only explicit reconstruction reads.
            filter: u32,
            /// Whether chroma is reconstructed explicitly.
            is_explicit: bool,
        }
    }
    callbacks {
        /// Fills in the conversion of a combined sampler, if it has one. The struct starts as zeros. `index` is the
        /// element of the binding, or SPIRV2NIR_NONE if that is chosen at run time.
        YcbcrCallback "spirv2nir_ycbcr_callback" (
            user_data: UserData, set: u32, binding: u32, index: u32, conversion: Out<YcbcrDesc>
        );
    }
}
