//! Textures, samplers and images as operands, and the instructions that pair them up and take them apart.

use nir::{Access, ImageType, Value};

use super::context::{Context, expected};
use crate::fault::Result;
use crate::values::{Pointer, Type, TypeRef};

/// A texture, a storage image or a sampled image.
#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub(super) id: u32,
    pub(super) deref: Value,
    pub(super) sampler: Option<Value>,
    pub(super) image: ImageType,
    pub(super) is_storage: bool,
    pub(super) access: Access,
}

impl Context<'_, '_> {
    /// Reads a texture, a storage image or a sampled image.
    #[inline]
    pub(super) fn handle(&mut self) -> Result<Handle> {
        let id = self.word()?;
        let ty = self.t.type_of(id);
        if !matches!(self.t.types[ty].kind, Type::SampledImage { .. }) {
            let pointer = self.t.pointer(id)?;
            return self.handle_of(id, ty, pointer);
        }
        let (tree, mut halves) = (self.t.tree(id)?, [Value::from_index(0); 2]);
        if !self.t.trees.read_values(tree, &mut halves)
            || !halves.iter().all(|&half| self.t.b.shape(half).is_pointer())
        {
            halves = [self.t.part_value(id, 0)?, self.t.part_value(id, 1)?];
        }
        let texture = Pointer { deref: halves[0], access: self.t.ids.get(id).access };
        Ok(Handle { sampler: Some(halves[1]), ..self.handle_of(id, self.t.types.part(ty, 0), texture)? })
    }

    /// The handle of type `ty` whose descriptor a pointer points to.
    #[inline]
    pub(super) fn handle_of(
        &self,
        id: u32,
        ty: TypeRef,
        Pointer { deref, access }: Pointer,
    ) -> Result<Handle> {
        let (image, is_storage) = match self.t.types[ty].kind {
            Type::Texture(image) => (image, false),
            Type::StorageImage(image) => (image, true),
            _ => return Err(expected(id, "an image")),
        };
        Ok(Handle { id, deref, sampler: None, image, is_storage, access })
    }

    /// Checks that a handle's image is of the kind that the result's type names.
    fn check_result_image(&self, handle: &Handle) -> Result {
        let geometry = |image: ImageType| (image.dim(), image.arrayed(), image.multisampled());
        match self.t.types.image(self.t.ty(self.result_type)?) {
            Some(image) if geometry(image) == geometry(handle.image) => Ok(()),
            _ => Err(self.wrong_result("a type with the operand's image")),
        }
    }
}

/// `OpSampledImage`.
pub(super) fn pair(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (texture, id) = (cx.handle()?, cx.word()?);
    cx.check_result_image(&texture)?;
    let sampler = match cx.t.types[cx.t.type_of(id)].kind {
        Type::Sampler => cx.t.pointer(id)?.deref,
        Type::SampledImage { .. } => cx.t.part_value(id, 1)?,
        _ => return Err(cx.t.ids.is_not(id, "a sampler")),
    };
    cx.define_parts(&[texture.deref, sampler])?;
    let access =
        cx.t.inherited_access(cx.result, texture.access | cx.t.ids.get(id).access & Access::NON_UNIFORM);
    if access.contains(Access::NON_UNIFORM) {
        cx.t.expect_non_uniform(cx.result);
    }
    cx.t.add_access(cx.result, access)
}

/// `OpImage`.
pub(super) fn texture_of_pair(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let handle = cx.handle()?;
    cx.check_result_image(&handle)?;
    cx.t.define_pointer(cx.result_type, cx.result, Pointer { deref: handle.deref, access: handle.access })
}
