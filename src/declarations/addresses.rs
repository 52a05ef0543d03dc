//! A kernel's constant pointers. `OpSpecConstantOp` computes them as the address of a global plus an offset.

use nir::BaseType;

use super::Reader;
use crate::error::Result;
use crate::module::{Node, Tree, TypeRef};
use crate::words::split;

impl Reader<'_, '_> {
    /// Folds a cast or an access chain on a constant pointer. Returns `None` for any other operation.
    pub(super) fn fold_address(
        &mut self,
        ty: TypeRef,
        result: u32,
        opcode: u32,
        operands: &[u32],
    ) -> Result<Option<Tree>> {
        let ([base], indices) = split(operands)?;
        let is_pointer = |ty| self.module.types.pointer(ty).is_some();
        let has_pointer = is_pointer(ty) || is_pointer(self.module.type_of(base));
        let offset = match_number! { Op as u32, opcode;
            Bitcast => if has_pointer { 0 } else { return Ok(None) },
            PtrCastToGeneric | GenericCastToPtr | ConvertPtrToU | ConvertUToPtr => 0,
            AccessChain | InBoundsAccessChain => self.chain_offset(base, 0, indices)?,
            PtrAccessChain | InBoundsPtrAccessChain => {
                let ([element], indices) = split(indices)?;
                self.chain_offset(base, self.signed_constant(element)?, indices)?
            },
            _ => return Ok(None),
        };
        let shape = self.module.types[ty].shape;
        ensure!(
            shape.components() == 1 && shape.bit_size() >= 8,
            Invalid,
            "the result is no pointer or integer"
        );
        let Node::Global(id) = self.module.constant_tree(base, self.module.type_of(base))?.node() else {
            let address = self.module.constant_bits(base)?.wrapping_add_signed(offset);
            return Ok(Some(self.module.trees.add_literal([address & u64::MAX >> (64 - shape.bit_size())])));
        };
        let (global, start) = self.module.pointed_to(id);
        let offset = offset.checked_add(start.into()).and_then(|sum| i32::try_from(sum).ok());
        let is_whole =
            shape.bit_size() == self.module.features.kernel_pointer_bits() && result < Tree::MAX_INDEX;
        let is_address = is_pointer_sized_integer(self.module.types.base(ty));
        let Some(offset) = offset.filter(|_| is_whole && is_address) else {
            bail!(
                Unsupported,
                "a constant address that is cut short, or lies 2 GiB from its variable, is not supported"
            );
        };
        self.module.add_address(result, global, offset);
        Ok(Some(Tree::new(Node::Global(result))))
    }

    fn signed_constant(&self, id: u32) -> Result<i64> {
        Ok(self.module.constant(id).ok_or_else(|| self.module.ids.is_not(id, "a constant index"))?.int(0))
    }

    /// The offset in bytes that an access chain adds to `base`, by the C layout.
    fn chain_offset(&mut self, base: u32, element: i64, indices: &[u32]) -> Result<i64> {
        let Some(pointer) = self.module.types.pointer(self.module.type_of(base)) else {
            bail!(base => "is not a pointer")
        };
        let mut ty = self.module.types[pointer.pointee].ir;
        let mut offset = self.module.layouts(self.shader)?.padded_size(ty).wrapping_mul(element as u64);
        for &id in indices {
            let index = self.signed_constant(id)?;
            let Some(part) = self.shader.part_type(ty, index as u32) else {
                bail!(id => "is the index of no part")
            };
            offset = offset.wrapping_add(match self.shader.element_type(ty) {
                Some(_) => self.module.layouts(self.shader)?.stride(ty).wrapping_mul(index as u64),
                None => self.module.layouts(self.shader)?.member_offset(ty, index as u32),
            });
            ty = part;
        }
        Ok(offset as i64)
    }
}

/// Whether a type can hold an address. `base` is `None` for a pointer type.
fn is_pointer_sized_integer(base: Option<BaseType>) -> bool {
    matches!(base, None | Some(BaseType::Uint32 | BaseType::Uint64))
}
