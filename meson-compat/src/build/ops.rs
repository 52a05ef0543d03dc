//! Building any ALU op, intrinsic or texture operation. `spirv2nir_ops.h` has a helper for each op on top of these.

use spirv2nir::nir::index::{self, Index, Kind};
use spirv2nir::nir::{
    AluFlags, AluOp, AluProperties, AluSrc, BaseType, Effects, IntrinsicInfo, IntrinsicOp, Operand,
    ResourceType, Tex, TexFlags, TexOp, TexSrc,
};

use super::values::swizzle;
use super::{Builder, Outcome, bits_shape, invalid, numbered};
use crate::pointers::{Char, Chars, In};
use crate::walk::Handle;
use crate::walk::code::ShapeDesc;
use crate::walk::declarations::ImageDesc;

fn alu_op(number: u32, sources: usize) -> Outcome<AluOp> {
    let op = numbered(number, "ALU op", AluOp::from_number)?;
    let wanted = op.sources().len();
    if sources == wanted {
        Ok(op)
    } else {
        Err(invalid(format_args!("{op} takes {wanted} sources, not {sources}")))
    }
}

/// The inverse of the header's `SPIRV2NIR_OPERAND_` macros.
fn operand(number: u32) -> Outcome<Operand> {
    numbered(number, "operand", |number| {
        Some(match number.to_be_bytes() {
            [0, 1, 0, 0] => Operand::Any,
            [0, 2, 0, 0] => Operand::Pointer,
            [0, 3, components, bit_size] => Operand::Bits(bit_size, components),
            [0, 4, components, 0] => Operand::Number(components),
            [0, 5, position, 0] => Operand::Like(position),
            [0, 6, position, 0] => Operand::PointeeOf(position),
            [0, 7, 0, 0] => Operand::Rest,
            _ => return None,
        })
    })
}

impl IntrinsicDesc {
    fn info(&self) -> Outcome<IntrinsicInfo> {
        let sources = self.sources.into_iter().take_while(|&number| number != 0).map(operand);
        let indices =
            numbered(self.index_count, "count of indices", |count| self.indices.get(..count as usize))?;
        let indices = indices.iter().map(|&number| numbered(number, "index", Kind::from_number));
        let info = IntrinsicInfo::new(&self.name.to_text()?)
            .with_sources(&sources.collect::<Outcome<Vec<_>>>()?)
            .with_indices(&indices.collect::<Outcome<Vec<_>>>()?)
            .with_effects(numbered(self.effects, "set of effects", Effects::from_bits)?);
        Ok(if self.result == 0 { info } else { info.with_result(operand(self.result)?) })
    }
}

fn have_same_signature(a: &IntrinsicInfo, b: &IntrinsicInfo) -> bool {
    a.sources().eq(b.sources())
        && a.indices().eq(b.indices())
        && (a.result(), a.effects()) == (b.result(), b.effects())
}

impl Builder<'_, '_> {
    fn intrinsic_op(&self, number: u32) -> Outcome<IntrinsicOp> {
        let mut declared = self.inner.shader().declared_intrinsics().map(|(op, _)| op);
        numbered(number, "intrinsic", |number| {
            IntrinsicOp::from_number(number).or_else(|| declared.find(|op| op.number() == number))
        })
    }

    fn tex(&self, desc: &TexDesc) -> Outcome<Tex> {
        let texture = self.value(desc.sources[TexSrc::Texture.number() as usize])?;
        let declared = self.inner.shader().type_kind(self.inner.shape(texture).pointee()).image();
        let image = match declared.filter(|_| !desc.has_image) {
            Some(image) => image,
            None => desc.image.image_type()?,
        };
        let result_type = numbered(desc.result_type, "base type", BaseType::from_number)?;
        let mut tex = Tex::new(numbered(desc.op, "texture op", TexOp::from_number)?, image, result_type);
        tex.set_flags(numbered(desc.flags, "set of texture flags", TexFlags::from_bits)?);
        tex.set_component(numbered(desc.component, "component to gather", |it| {
            (it < 4).then_some(it as u8)
        })?);
        for (role, source) in (0..).zip(desc.sources).filter(|(_, source)| source.given().is_some()) {
            tex.set_src(numbered(role, "texture source", TexSrc::from_number)?, self.value(source)?);
        }
        Ok(tex)
    }
}

c_api! {
    structs {
        /// An operand of arithmetic, and which of its components each position reads. It never grows.
        AluSource "spirv2nir_alu_source" {
            value: Handle,
            swizzle: [u8; 16],
        }

        /// An intrinsic of the driver's own. What is left 0 is absent.
        IntrinsicDesc "spirv2nir_intrinsic_desc" {
            name: Chars,
            /// Each a SPIRV2NIR_OPERAND_, up to the first 0.
            sources: [u32; 16],
            /// A SPIRV2NIR_OPERAND_.
            result: u32,
            /// spirv2nir_effects flags. Without any, passes neither move nor remove it.
            effects: u32,
            /// Each a spirv2nir_index.
            indices: [u32; 15],
            index_count: u32,
        }

        /// A texture operation.
        TexDesc "spirv2nir_tex_desc" {
            /// By spirv2nir_tex_src, with 0 for each that is absent.
            sources: [Handle; 32],
            /// A spirv2nir_tex_op.
            op: u32,
            /// The spirv2nir_base_type of the result.
            result_type: u32,
            /// spirv2nir_tex_flags.
            flags: u32,
            /// The component that a gather reads.
            component: u32,
            /// The components of the result, or 0 for all.
            result_components: u32,
            /// Whether `image` holds even where the texture is a deref, whose type otherwise does.
            has_image: bool,
            image: ImageDesc,
        }
    }
    builder {
        /// Sets the spirv2nir_alu_flags of the arithmetic that is built from now on.
        fn spirv2nir_set_alu_flags(b, flags: u32) {
            numbered(flags, "set of ALU flags", AluFlags::from_bits).map(|flags| b.inner.set_alu_flags(flags))
        }

        /// A spirv2nir_alu_op whose shape follows from its sources. Scalars are repeated to fit vectors.
        fn spirv2nir_build_alu(b, op: u32, sources: In<Handle>, count: usize) -> Handle {
            let (op, sources) = (alu_op(op, count)?, b.values(&sources, count)?);
            b.build(|b| b.alu(op, &sources))
        }

        /// A spirv2nir_alu_op with a given shape and swizzles.
        fn spirv2nir_build_alu_with(b, op: u32, shape: ShapeDesc, sources: In<AluSource>, count: usize) -> Handle {
            let (op, shape) = (alu_op(op, count)?, b.shape(shape)?);
            let srcs = sources.slice(count)?.iter().map(|source| Ok(AluSrc::new(b.value(source.value)?, swizzle(&source.swizzle)?)));
            let srcs = srcs.collect::<Outcome<Vec<_>>>()?;
            b.build(|b| b.alu_with(op, shape, &srcs))
        }

        /// A conversion to a bit size. It gives the value itself where the op would change nothing.
        fn spirv2nir_build_conversion(b, op: u32, value: Handle, bit_size: u32) -> Handle {
            let is_conversion = |op: &AluOp| op.properties().contains(AluProperties::CONVERSION);
            let op = numbered(op, "conversion", |number| AluOp::from_number(number).filter(is_conversion))?;
            let (value, result) = (b.value(value)?, bits_shape(1, bit_size)?);
            b.build(|b| b.convert(op, value, result.bit_size()))
        }

        /// Declares an intrinsic, and gives its op. If one of that name is declared already, it must be the same, and its
        /// op is given. So this also finds an op in a shader that was loaded.
        fn spirv2nir_declare_intrinsic(b, desc: In<IntrinsicDesc>, desc_size: usize) -> u32 {
            let info = desc.read(desc_size)?.info()?;
            let known = b.inner.shader().declared_intrinsics().find(|(_, known)| known.name() == info.name());
            let op = match known.map(|(op, known)| (op, have_same_signature(known, &info))) {
                Some((op, true)) => op,
                Some(_) => return Err(invalid(format_args!("{:?} is declared already, and differently", info.name()))),
                None => b.edit().shader_mut().declare_intrinsic(info).ok_or_else(|| invalid("too many intrinsics are declared"))?,
            };
            Ok(op.number())
        }

        /// A spirv2nir_intrinsic_op, or a declared one. The shape may be all zeros if the op and its sources fix it.
        fn spirv2nir_build_intrinsic(
            b,
            op: u32,
            shape: ShapeDesc,
            sources: In<Handle>,
            source_count: usize,
            indices: In<u32>,
            index_count: usize,
        ) -> Handle {
            let (op, sources, indices) = (b.intrinsic_op(op)?, b.values(&sources, source_count)?, indices.slice(index_count)?);
            // The validator would take one more word for the instruction's flags.
            numbered(index_count, "count of this op's indices", |count| b.inner.shader().intrinsic_info(op).filter(|info| info.indices().len() == count))?;
            // Without a shape the validator says what is missing.
            let shape = b.optional_shape(shape)?.or_else(|| b.inner.result_shape(op, &sources)).unwrap_or_default();
            b.build(|b| b.intrinsic(op, shape, &sources, indices))
        }

        /// The words of SPIRV2NIR_INDEX_TYPE, SPIRV2NIR_INDEX_FORMAT and SPIRV2NIR_INDEX_IMAGE.
        fn spirv2nir_type_index(b, r#type: Handle) -> u32 {
            Ok(index::Type::to_word(b.view().ty(r#type)?))
        }

        fn spirv2nir_format_index(b, format: In<Char>) -> u32 {
            b.name(&format).map(index::Format::to_word)
        }

        fn spirv2nir_image_index(_b, image: In<ImageDesc>) -> u32 {
            image.get()?.image_type().map(index::Image::to_word)
        }

        /// Sets the spirv2nir_resource_type of a resource_index, which starts as the writable one of its descriptor type.
        fn spirv2nir_set_resource_type(b, resource: Handle, resource_type: u32) {
            let (resource, resource_type) = (b.own(resource)?, numbered(resource_type, "resource type", ResourceType::from_number)?);
            let fits = b.inner.result(resource).is_some_and(|resource| b.edit().set_resource_type(resource, resource_type));
            if fits { Ok(()) } else { Err(invalid(format_args!("the operand is no resource_index that can be a {resource_type}"))) }
        }

        /// A texture operation.
        fn spirv2nir_build_tex(b, desc: In<TexDesc>, desc_size: usize) -> Handle {
            let desc = desc.read(desc_size)?;
            let tex = b.tex(&desc)?;
            if desc.result_components == 0 {
                return b.build(|b| b.infer().tex(&tex));
            }
            let shape = bits_shape(desc.result_components as usize, tex.result_type().bit_size().into())?;
            b.build(|b| b.tex(shape, &tex))
        }
    }
}
