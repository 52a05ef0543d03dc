//! Struct declarations, whose members gather their names, layouts and qualifiers from decorations.

use nir::{Access, Decorations, Member, Name, Shape, StructFlags, TypeKind};
use spirv::Decoration as D;

use super::decorations::{self, Decoration};
use crate::Limit;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Type, TypeInfo};
use crate::words::split;

/// A member while its decorations are read. SPIR-V puts a matrix's layout here, and the IR in the matrix type.
#[derive(Clone, Copy)]
struct Draft {
    ty: nir::Type,
    name: Name,
    decorations: Decorations,
    matrix_stride: u32,
    row_major: bool,
}

impl Draft {
    const BLANK: Self = Self {
        ty: nir::Type::VOID,
        name: Name::NONE,
        decorations: Decorations::new(),
        matrix_stride: 0,
        row_major: false,
    };

    #[inline(always)]
    fn member(&self) -> Member {
        Member::new(self.ty).with_name(self.name).with_decorations(self.decorations)
    }
}

const NOT_FOR_TYPES: [D; 7] =
    [D::Offset, D::MatrixStride, D::RowMajor, D::Location, D::Binding, D::DescriptorSet, D::BuiltIn];

impl<'a> Translator<'a> {
    #[inline(never)]
    pub(super) fn type_struct(&mut self, operands: &[u32]) -> Result {
        let ([result], member_ids) = split(operands)?;
        let first = self.types.members.len();

        let drafts = self.arena.alloc_slice_fill_copy(member_ids.len(), Draft::BLANK);
        let (mut depth, mut holds_handles, mut is_numbers) = (0, false, true);
        let (mut leaves, mut member_access) = (0u16, Access::empty());
        for (draft, &id) in drafts.iter_mut().zip(member_ids) {
            let ty = self.part_type(id)?;
            self.types.members.push(ty);
            let info = &self.types[ty];
            draft.ty = info.ir;
            is_numbers &= info.is_numbers;
            (leaves, member_access) =
                (leaves.saturating_add(info.leaves), member_access | info.member_access);
            (depth, holds_handles) = (depth.max(info.depth + 1), holds_handles | (info.local != info.ir));
        }
        self.options.check(Limit::TypeNesting, depth as usize)?;

        let (flags, buffer_block) = self.read_struct_decorations(result, drafts)?;
        for draft in drafts.iter_mut() {
            member_access |= draft.decorations.access() & (Access::COHERENT | Access::VOLATILE);
            if draft.matrix_stride != 0 {
                draft.ty = self.with_matrix_layout(draft)?;
            }
        }
        let name = self.name_of(result);
        let ir = self.b.shader_mut().add_struct(name, flags, drafts.iter().map(Draft::member));
        let mut local = ir;
        if holds_handles {
            let types = self.types.members[first..].iter().map(|&ty| self.types[ty].local);
            let members = drafts.iter().zip(types).map(|(draft, ty)| draft.member().with_ty(ty));
            local = self.b.shader_mut().add_struct(name, flags, members);
        }
        let kind = Type::Struct { first: first as u32, count: member_ids.len() as u32 };
        self.define_type(
            result,
            TypeInfo {
                kind,
                shape: Shape::NONE,
                ir,
                local,
                depth,
                buffer_block,
                is_numbers,
                leaves,
                member_access,
            },
        )
    }

    /// Fills in the drafts, and gives the struct's flags and whether it is a `BufferBlock`.
    #[inline]
    fn read_struct_decorations(&mut self, id: u32, drafts: &mut [Draft]) -> Result<(StructFlags, bool)> {
        let (mut flags, mut buffer_block) = (StructFlags::empty(), false);
        let mut link = self.ids.get(id).decorations;
        while let Some(decoration) = self.next_decoration(&mut link) {
            if let Some(draft) = drafts.get_mut(decoration.member as usize) {
                self.decorate_member(draft, decoration)?;
            } else if decoration.member != Decoration::WHOLE {
                self.warn("a decoration or a name is for a member that the struct does not have");
            } else if decoration.is(D::Block) || decoration.is(D::BufferBlock) {
                flags |= StructFlags::BLOCK;
                buffer_block |= decoration.is(D::BufferBlock);
            } else if decoration.is(D::CPacked) {
                flags |= StructFlags::PACKED;
            } else if NOT_FOR_TYPES.iter().any(|&kind| decoration.is(kind)) {
                self.warn("a struct type has a decoration that belongs on a member or a variable");
            }
        }
        Ok((flags, buffer_block))
    }

    #[inline(always)]
    fn decorate_member(&self, draft: &mut Draft, decoration: &Decoration<'a>) -> Result {
        if decoration.number == Decoration::MEMBER_NAME {
            draft.name = decoration.name;
        } else if decoration.is(D::Offset) {
            draft.decorations = draft.decorations.with_offset(decoration.operand()?);
        } else if decoration.is(D::MatrixStride) {
            draft.matrix_stride = decoration.operand()?;
        } else if decoration.is(D::RowMajor) {
            draft.row_major = true;
        } else if decoration.is(D::OffsetIdEXT) {
            draft.decorations = draft.decorations.with_offset(self.constant_u32(decoration.operand()?)?);
        } else if !decoration.is(D::ColMajor) {
            decorations::apply(&mut draft.decorations, decoration)?;
        }
        Ok(())
    }

    /// The type of a matrix member, or of arrays of matrices, with the member's layout.
    #[inline(never)]
    fn with_matrix_layout(&mut self, draft: &Draft) -> Result<nir::Type> {
        let (mut arrays, mut inner) = (Vec::new(), self.b.shader().type_kind(draft.ty));
        while let TypeKind::Array(array) = inner {
            self.spend(1)?;
            arrays.push(array);
            inner = self.b.shader().type_kind(array.element());
        }
        let TypeKind::Matrix(matrix) = inner else {
            self.warn("MatrixStride decorates a member that is not a matrix");
            return Ok(draft.ty);
        };
        let shader = self.b.shader_mut();
        let laid_out = shader.add_matrix(
            matrix.base(),
            matrix.rows(),
            matrix.columns(),
            draft.matrix_stride,
            draft.row_major,
        );
        Ok(arrays
            .iter()
            .rfold(laid_out, |ty, array| shader.add_type(TypeKind::Array(array.with_element(ty)))))
    }
}
