//! Constant pointers: the address of a global plus an offset, which `OpSpecConstantOp` computes.

use nir::{BaseType, Value};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Node, Tree, TypeRef};
use crate::words::split;

impl Translator<'_> {
    /// Folds a cast or an access chain of a constant pointer. Gives `None` for any other operation.
    pub(crate) fn fold_address(
        &mut self,
        ty: TypeRef,
        result: u32,
        opcode: u32,
        operands: &[u32],
    ) -> Result<Option<Tree>> {
        let ([base], indices) = split(operands)?;
        let is_pointer = |ty| self.types.pointer(ty).is_some();
        let offset = match_number! { Op as u32, opcode;
            Bitcast => if is_pointer(ty) || is_pointer(self.type_of(base)) { 0 } else { return Ok(None) },
            PtrCastToGeneric | GenericCastToPtr | ConvertPtrToU | ConvertUToPtr => 0,
            AccessChain | InBoundsAccessChain => self.chain_offset(base, 0, indices)?,
            PtrAccessChain | InBoundsPtrAccessChain => {
                let ([element], indices) = split(indices)?;
                self.chain_offset(base, self.signed_constant(element)?, indices)?
            },
            _ => return Ok(None),
        };
        let shape = self.types[ty].shape;
        ensure!(
            shape.components() == 1 && shape.bit_size() >= 8,
            Invalid,
            "the result is no pointer or integer"
        );
        let Node::Global(id) = self.constant_tree(base, self.type_of(base))?.node() else {
            let address = self.constant_bits(base)?.wrapping_add_signed(offset);
            return Ok(Some(self.trees.add_literal([address & u64::MAX >> (64 - shape.bit_size())])));
        };
        let (global, start) = self.pointed_to(id);
        let offset = offset.checked_add(start.into()).and_then(|sum| i32::try_from(sum).ok());
        let is_whole = shape.bit_size() == self.module.kernel_pointer_bits && result < Tree::MAX_INDEX;
        let is_address = is_pointer_sized_integer(self.types.base(ty));
        let Some(offset) = offset.filter(|_| is_whole && is_address) else {
            bail!(
                Unsupported,
                "a constant address that is cut short, or lies 2 GiB from its variable, is not supported"
            );
        };
        self.kernel.get_or_insert_default().addresses.insert(result, (global, offset));
        Ok(Some(Tree::new(Node::Global(result))))
    }

    fn signed_constant(&self, id: u32) -> Result<i64> {
        Ok(self.constant(id).ok_or_else(|| self.ids.is_not(id, "a constant index"))?.int(0))
    }

    fn chain_offset(&mut self, base: u32, element: i64, indices: &[u32]) -> Result<i64> {
        let Some(pointer) = self.types.pointer(self.type_of(base)) else { bail!(base => "is not a pointer") };
        let mut ty = self.types[pointer.pointee].ir;
        let mut offset = self.layouts()?.padded_size(ty).wrapping_mul(element as u64);
        for &id in indices {
            let index = self.signed_constant(id)?;
            let Some(part) = self.b.shader().part_type(ty, index as u32) else {
                bail!(id => "is the index of no part")
            };
            offset = offset.wrapping_add(match self.b.shader().element_type(ty) {
                Some(_) => self.layouts()?.stride(ty).wrapping_mul(index as u64),
                None => self.layouts()?.member_offset(ty, index as u32),
            });
            ty = part;
        }
        Ok(offset as i64)
    }

    /// The global that the id in a [`Node::Global`] points into, and how far.
    pub(crate) fn pointed_to(&self, id: u32) -> (u32, i32) {
        self.kernel.as_ref().and_then(|kernel| kernel.addresses.get(&id).copied()).unwrap_or((id, 0))
    }

    /// The value of a [`Node::Global`] of a type. It is a plain deref if it is the global itself.
    pub(crate) fn global_address(&mut self, id: u32, ty: TypeRef) -> Result<Value> {
        let (global, offset) = self.pointed_to(id);
        let variable = self.global_variable(global)?;
        Ok(if global == id {
            self.b.deref_var(variable)
        } else {
            self.b.address_of(variable, offset, self.types[ty].shape)
        })
    }
}

/// Whether a type with this base, which a pointer lacks, can hold an address.
fn is_pointer_sized_integer(base: Option<BaseType>) -> bool {
    matches!(base, None | Some(BaseType::Uint32 | BaseType::Uint64))
}
