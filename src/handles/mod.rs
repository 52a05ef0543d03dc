//! Textures, samplers and images: how the frontend represents them, from their types to the instructions that use them.
//!
//! # The model
//!
//! A *handle* is a value of an image or sampler type. The IR has no such values. A handle is instead a deref of its
//! descriptor, in the mode `uniform`, so loading one emits nothing: the result is the pointer.
//!
//! | SPIR-V type | descriptor's IR type | value |
//! |---|---|---|
//! | image with Sampled 1, a bare texture | `Texture` | one deref |
//! | image with Sampled 2, a storage image | `Image` | one deref |
//! | sampler, a bare sampler | `Sampler` | one deref |
//! | sampled image | `CombinedSampler` | a pair: the texture's deref and the sampler's |
//!
//! The pair makes the two kinds of sampled image one. [`load`] of a combined sampler gives the same deref twice, and
//! [`combine`], which is `OpSampledImage`, gives two different ones:
//!
//! ```text
//! %a = OpLoad %sampled_image %combined          a = (&combined, &combined)
//! %t = OpLoad %image %texture                   t = &texture
//! %s = OpLoad %sampler %sampler                 s = &sampler
//! %b = OpSampledImage %sampled_image %t %s      b = (&texture, &sampler)
//! %u = OpImage %image %a                        u = &combined
//! ```
//!
//! [`Handle::tex`] puts the halves into a tex instruction, which does not care where they came from.
//!
//! # Calls, locals, phis and selects
//!
//! To the rest of the frontend a pair is an aggregate with two leaves, so it is passed, stored and selected like any
//! struct. A local that holds a handle has the type of a pointer to the descriptor (`TypeInfo::local`). One
//! parameter or local must hold either kind of sampled image, so [`FunctionTranslator::coerce`] casts the halves of a
//! combined sampler to the texture and sampler types on the way in.
//!
//! # Undefined handles
//!
//! `OpUndef` and `OpConstantNull` of a handle type give an undef deref. Optimisers leave such handles on paths that
//! never run, and drivers expect every texture source to lead to a variable. So each handler asks
//! [`Handle::is_undefined`] once it has checked its operands, and if so emits no access: a read gives undef, and a
//! write does nothing. An undefined sampler alone stays in the instruction.
//!
//! # The counterpart in the IR
//!
//! What a local, a phi or a parameter holds is not known here. `to_ssa` finds out, and the rules in
//! `nir/src/passes/handles/` then finish the job: they remove the casts, fold accesses to handles that turn
//! out to be undefined, and move a choice between elements of one array into the index.

mod types;

use nir::{Access, BaseType, Builder, ImageType, Tex, TexFlags, TexOp, TexSrc, Value};

use crate::error::Result;
use crate::function::{FunctionTranslator, Pointer};
use crate::module::{Module, Type, TypeRef};

pub(crate) use types::{
    declare_descriptor_type, declare_image_type, declare_literal_sampler, declare_sampled_image_type,
    declare_sampler_type,
};

/// The positions of the halves in a sampled image.
const TEXTURE: u32 = 0;
const SAMPLER: u32 = 1;

/// An operand that is a texture, a storage image or a sampled image.
#[derive(Clone, Copy)]
pub(crate) struct Handle {
    pub(crate) id: u32,
    /// The texture or the image.
    pub(crate) deref: Value,
    /// The other half, if this is a sampled image.
    sampler: Option<Value>,
    pub(crate) image: ImageType,
    pub(crate) is_storage: bool,
    /// The memory qualifiers, and whether the descriptor may be non-uniform.
    pub(crate) access: Access,
}

impl Handle {
    pub(crate) fn read(t: &mut FunctionTranslator<'_>, id: u32) -> Result<Self> {
        let ty = t.module.type_of(id);
        if !matches!(t.module.types[ty].kind, Type::SampledImage { .. }) {
            let pointer = t.pointer(id)?;
            return Self::bare(&t.module, id, ty, pointer);
        }
        let (deref, sampler) = (t.part_value(id, TEXTURE)?, t.part_value(id, SAMPLER)?);
        let texture = Pointer { deref, access: t.module.ids.get(id).access };
        Ok(Self {
            sampler: Some(sampler),
            ..Self::bare(&t.module, id, t.module.types.part(ty, TEXTURE), texture)?
        })
    }

    /// The texture or storage image of type `ty` whose descriptor `pointer` points to.
    pub(crate) fn bare(module: &Module<'_>, id: u32, ty: TypeRef, pointer: Pointer) -> Result<Self> {
        let (image, is_storage) = match module.types[ty].kind {
            Type::Texture(image) => (image, false),
            Type::StorageImage(image) => (image, true),
            _ => bail!(id => "is not an image"),
        };
        Ok(Self { id, deref: pointer.deref, sampler: None, image, is_storage, access: pointer.access })
    }

    /// Whether the texture or image is undefined, so that no access to it may be emitted.
    pub(crate) fn is_undefined(&self, b: &Builder<'_>) -> bool {
        b.is_undef(self.deref)
    }

    /// The texture and the sampler of a sampled image.
    pub(crate) fn halves(&self) -> Result<[Value; 2]> {
        Ok([self.deref, self.sampler.ok_or_else(|| error!(self.id => "is not a sampled image"))?])
    }

    /// Starts a tex instruction with the texture, the sampler if `op` needs one, and their non-uniform flags.
    pub(crate) fn tex(&self, op: TexOp, result_type: BaseType) -> Result<Tex> {
        let (mut tex, mut flags) = (Tex::new(op, self.image, result_type), TexFlags::empty());
        let is_non_uniform = self.access.contains(Access::NON_UNIFORM);
        tex.set_src(TexSrc::Texture, self.deref);
        flags.set(TexFlags::TEXTURE_NON_UNIFORM, is_non_uniform);
        if op.needs_sampler() {
            tex.set_src(TexSrc::Sampler, self.halves()?[1]);
            flags.set(TexFlags::SAMPLER_NON_UNIFORM, is_non_uniform);
        }
        tex.set_flags(flags);
        Ok(tex)
    }

    /// Checks that a result type has the same kind of image. Producers differ on the other properties.
    fn check_result_type(&self, module: &Module<'_>, result_type: u32) -> Result {
        let geometry = |image: ImageType| (image.dim(), image.arrayed(), image.multisampled());
        let fits = module.types.image(module.ty(result_type)?).map(geometry) == Some(geometry(self.image));
        ensure!(fits, result_type => "is not a type with the operand's image");
        Ok(())
    }
}

/// Defines the result of an `OpLoad` if `pointer` leads to the descriptor of a handle of type `ty`, and returns whether
/// it does. A handle in a local or inside an aggregate takes the general load instead.
pub(crate) fn load(
    t: &mut FunctionTranslator<'_>,
    ty: TypeRef,
    result: u32,
    pointer: Pointer,
) -> Result<bool> {
    let (Pointer { deref, access }, shape, info) = (pointer, t.b.shape(pointer.deref), &t.module.types[ty]);
    match info.kind {
        _ if shape.pointee() != info.ir => return Ok(false),
        Type::Texture(_) | Type::StorageImage(_) | Type::Sampler => {
            t.define_with_access(result, ty, shape, deref, access)?
        }
        Type::SampledImage { .. } => {
            let pair = t.module.trees.add_values(&[deref, deref]);
            t.define_aggregate(ty, result, pair)?;
            t.module.ids.add_access(result, access)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// `OpSampledImage`. Either operand may itself be a sampled image, of which the matching half is taken.
pub(crate) fn combine(
    t: &mut FunctionTranslator<'_>,
    result_type: u32,
    result: u32,
    texture: Handle,
    sampler_id: u32,
) -> Result {
    texture.check_result_type(&t.module, result_type)?;
    let sampler = match t.module.types[t.module.type_of(sampler_id)].kind {
        Type::Sampler => t.pointer(sampler_id)?.deref,
        Type::SampledImage { .. } => t.part_value(sampler_id, SAMPLER)?,
        _ => return Err(t.module.ids.is_not(sampler_id, "a sampler")),
    };
    t.define_parts(result_type, result, &[texture.deref, sampler])?;
    // The pair has one flag, so it is non-uniform if either half is.
    let access = t
        .module
        .inherited_access(result, texture.access | t.module.ids.get(sampler_id).access & Access::NON_UNIFORM);
    if access.contains(Access::NON_UNIFORM) {
        t.module.expect_non_uniform(result);
    }
    t.module.ids.add_access(result, access)
}

/// `OpImage`, which drops the sampler.
pub(crate) fn extract_texture(
    t: &mut FunctionTranslator<'_>,
    result_type: u32,
    result: u32,
    handle: Handle,
) -> Result {
    handle.check_result_type(&t.module, result_type)?;
    t.define_pointer(result_type, result, Pointer { deref: handle.deref, access: handle.access })
}
