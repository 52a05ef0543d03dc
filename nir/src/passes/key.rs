//! The canonical bytes of the options and the target, for a cache key. Each part lists its fields where it is declared.

use super::{
    AddressFormat, AluFeatures, ChromaFilter, ChromaLocation, ChromaSubsampling, ComponentSwizzle,
    IoFeatures, MemoryFeatures, Options, SubgroupFeatures, Target, TextureFeatures, VariableFeatures,
    YcbcrConversion, YcbcrModel, YcbcrPlanes, YcbcrRange,
};
use crate::stored;
use crate::stored::bytes::{Put, put_bytes, put_fields};

macro_rules! put_as {
    ($($($ty:ty),+ => |$value:ident| $number:expr;)*) => {$($(
        impl Put for $ty {
            fn put(&self, out: &mut Vec<u8>) {
                let $value = *self;
                $number.put(out);
            }
        }
    )+)*};
}

put_as! {
    AluFeatures, IoFeatures, MemoryFeatures, SubgroupFeatures, TextureFeatures, VariableFeatures => |flags| flags.bits();
    AddressFormat, ChromaFilter, ChromaLocation, ChromaSubsampling, ComponentSwizzle, YcbcrModel, YcbcrPlanes, YcbcrRange
        => |variant| variant as u32;
    u128 => |bits| [bits as u64, (bits >> 64) as u64];
}

put_fields! {
    Target { arithmetic, variables, memory, interface, textures, subgroups, unrolling }
    YcbcrConversion { model, range, bits, swizzle, planes, subsampling, locations, chroma_filter, explicit_filter }
}

impl Target {
    /// Bytes that tell this machine from any other, for a cache key. They do not depend on the host or on the order in
    /// which the target was described. A later release may give others, and may compile differently: hash a build id too.
    pub fn cache_key(&self) -> Vec<u8> {
        let mut key = Vec::new();
        self.put(&mut key);
        key
    }
}

impl Options {
    /// Like [`Target::cache_key`], for all options: the target, the settings, the rules and the libraries.
    pub fn cache_key(&self) -> Vec<u8> {
        let Self { target, lower, ends_in_registers, rules, libraries } = self;
        let mut key = target.cache_key();
        lower.put(&mut key);
        (*ends_in_registers, [rules.len(), libraries.len()]).put(&mut key);
        rules.iter().for_each(|rules| put_bytes(rules.text().as_bytes(), &mut key));
        for library in libraries {
            let bytes = stored::store(library, &stored::Options::new());
            put_bytes(&bytes.unwrap_or_else(|_| library.to_string().into()), &mut key);
        }
        key
    }
}
