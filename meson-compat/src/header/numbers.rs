//! The header of the IR's ops, enums and flags, from their tables.

use spirv2nir::nir::analysis::{Features, Usage};
use spirv2nir::nir::*;

use super::Header;

const PREAMBLE: &str = "\
/* The numbers of spirv2nir's ops, enums and flags. docs/ops.md and the Rust documentation of `nir` say what each means.
 * This file is written from the IR's tables. Numbers are only ever added. SPDX-License-Identifier: MIT
 */
#ifndef SPIRV2NIR_NUMBERS_H
#define SPIRV2NIR_NUMBERS_H
";

impl Header {
    /// The prefix of the constants is the type's name in the singular, without any `_op`.
    fn numbers(&mut self, name: &str, members: impl Iterator<Item = (String, String)>) {
        let singular = if name.ends_with("ss") { name } else { name.trim_end_matches('s') };
        let prefix = singular.trim_end_matches("_op").to_uppercase();
        let constant = |member: &str| format!("SPIRV2NIR_{prefix}_{}", member.to_uppercase());
        // An enumerator must fit in an `int`, so a higher flag is a macro.
        let is_high =
            |number: &str| number.strip_prefix("0x").is_some_and(|hex| i32::from_str_radix(hex, 16).is_err());
        let (high, low): (Vec<_>, Vec<_>) = members.partition(|(_, number)| is_high(number));
        let lines = low.iter().map(|(member, number)| (&[][..], format!("{} = {number},", constant(member))));
        self.block(&[], "enum", &format!("spirv2nir_{name}"), lines);
        for (member, number) in high {
            self.0 += &format!("#define {} {number}ull\n", constant(&member));
        }
    }
}

pub(super) fn header() -> String {
    let mut header = Header(PREAMBLE.into());
    macro_rules! enums {
        ($($ty:ty => $name:literal,)*) => {$(
            header.numbers($name, <$ty>::all().map(|member| (member.name().into(), member.number().to_string())));
        )*};
    }
    macro_rules! flags {
        ($($ty:ty => $name:literal,)*) => {$(
            header.numbers($name, <$ty>::all().iter_names().map(|(member, flag)| (member.into(), format!("{:#x}", flag.bits()))));
        )*};
    }
    enums! {
        Stage => "stage", Scope => "scope", Mode => "mode", BaseType => "base_type", BuiltIn => "built_in",
        Primitive => "primitive", TessSpacing => "tess_spacing", DepthLayout => "depth_layout", Linkage => "linkage",
        ImageDim => "image_dim", ImageFormat => "image_format", DepthHint => "depth_hint", MatrixUse => "matrix_use",
        DescriptorType => "descriptor_type", SamplerAddressing => "sampler_addressing", ImageAccess => "image_access",
        Marker => "marker", Jump => "jump", AluOp => "alu_op", TexOp => "tex_op", TexSrc => "tex_src",
        index::Kind => "index", AtomicOp => "atomic_op", RayQueryValue => "ray_query_value",
        ResourceType => "resource_type", AluClass => "alu_class", Hint => "hint", passes::Phase => "phase",
        passes::DescriptorPart => "descriptor_part", HitObjectValue => "hit_object_value", BlockMatch => "block_match_kind",
    }
    let name_of = |op: IntrinsicOp| op.info().map_or("", IntrinsicInfo::name).into();
    header.numbers("intrinsic_op", IntrinsicOp::all().map(|op| (name_of(op), op.number().to_string())));
    flags! {
        StageFlags => "stage_flags", FloatControls => "float_controls", Features => "features", Usage => "usage",
        StructFlags => "struct_flags", Access => "access", Qualifiers => "qualifiers", AluFlags => "alu_flags",
        TexFlags => "tex_flags", Effects => "effects", MemorySemantics => "memory_semantics",
        MulAddFlags => "mul_add_flags", passes::AluFeatures => "alu_features",
        passes::VariableFeatures => "variable_features", passes::MemoryFeatures => "memory_features",
        passes::IoFeatures => "io_features", passes::TextureFeatures => "texture_features",
        passes::SubgroupFeatures => "subgroup_features", analysis::FloatRange => "float_range",
    }
    header.0 + "\n#endif\n"
}
