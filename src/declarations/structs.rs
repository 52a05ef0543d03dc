//! Struct types. A member's name, layout and qualifiers are gathered from the struct's decorations.

use nir::{Access, Decorations, Member, Name, Shape, StructFlags, TypeKind};
use spirv::Decoration as D;

use super::Reader;
use crate::api::Limit;
use crate::error::Result;
use crate::module::{DecorationRecord, Role, Type, TypeInfo, apply_decoration};
use crate::words::Inst;

/// A member whose decorations are being read. SPIR-V puts a matrix's layout on the member, but the IR in the matrix
/// type.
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

    fn member(&self) -> Member {
        Member::new(self.ty).with_name(self.name).with_decorations(self.decorations)
    }
}

/// The decorations that belong on a member or a variable, and get a warning on the struct itself.
const NOT_FOR_TYPES: [D; 7] =
    [D::Offset, D::MatrixStride, D::RowMajor, D::Location, D::Binding, D::DescriptorSet, D::BuiltIn];

impl<'a> Reader<'_, 'a> {
    #[inline(never)]
    pub(super) fn type_struct(&mut self, inst: Inst<'a>) -> Result {
        let ([result], member_ids) = inst.split()?;
        let first = self.module.types.next_member();

        let drafts = self.module.arena.alloc_slice_fill_copy(member_ids.len(), Draft::BLANK);
        let (mut depth, mut holds_handles, mut is_plain_data) = (0, false, true);
        let (mut leaves, mut member_access, mut holds_objects) = (0u16, Access::empty(), false);
        for (draft, &id) in drafts.iter_mut().zip(member_ids) {
            let ty = self.module.part_type(self.shader, id)?;
            self.module.types.push_member(ty);
            let info = &self.module.types[ty];
            draft.ty = info.ir;
            is_plain_data &= info.is_plain_data;
            holds_objects |= info.holds_objects;
            (leaves, member_access) =
                (leaves.saturating_add(info.leaves), member_access | info.member_access);
            (depth, holds_handles) = (depth.max(info.depth + 1), holds_handles | info.holds_handles());
        }
        self.module.options.check(Limit::TypeNesting, depth as usize)?;

        let (flags, buffer_block) = self.read_struct_decorations(result, drafts)?;
        for draft in drafts.iter_mut() {
            member_access |= draft.decorations.access() & (Access::COHERENT | Access::VOLATILE);
            if draft.matrix_stride != 0 {
                draft.ty = self.with_matrix_layout(draft)?;
            }
        }
        let name = self.module.name_of(result);
        let ir = self.shader.add_struct(name, flags, drafts.iter().map(Draft::member));
        let mut local = ir;
        if holds_handles {
            let types = self.module.types.members_from(first).iter().map(|&ty| self.module.types[ty].local);
            let members = drafts.iter().zip(types).map(|(draft, ty)| draft.member().with_ty(ty));
            local = self.shader.add_struct(name, flags, members);
        }
        let kind = Type::Struct { first, count: member_ids.len() as u32 };
        self.module.define_type(
            result,
            TypeInfo {
                kind,
                shape: Shape::NONE,
                ir,
                local,
                depth,
                buffer_block,
                is_plain_data,
                holds_objects,
                leaves,
                member_access,
            },
        )?;
        if self.module.features.has_nv_mesh()
            && self.module.decorations(result).any(|found| found.is(D::PerTaskNV))
        {
            self.module.give_role(result, Role::TaskMemory)?;
        }
        Ok(())
    }

    /// `OpTypeOpaque`: a kernel's struct whose members are not declared.
    pub(super) fn type_incomplete_struct(&mut self, inst: Inst<'a>) -> Result {
        let ([result], name) = inst.split()?;
        let name = self.shader.add_packed_text(name);
        let ir = self.shader.add_struct(name, StructFlags::empty(), []);
        self.module.define_type(result, TypeInfo::new(Type::Struct { first: 0, count: 0 }, Shape::NONE, ir))
    }

    /// Applies the members' decorations to the drafts. Returns the struct's flags, and whether it is a
    /// `BufferBlock`.
    #[inline]
    fn read_struct_decorations(&mut self, id: u32, drafts: &mut [Draft]) -> Result<(StructFlags, bool)> {
        let (mut flags, mut buffer_block) = (StructFlags::empty(), false);
        let mut cursor = self.module.decoration_cursor(id);
        while let Some(decoration) = self.module.next_decoration(&mut cursor) {
            if let Some(draft) = drafts.get_mut(decoration.member as usize) {
                self.decorate_member(draft, decoration)?;
            } else if decoration.member != DecorationRecord::WHOLE {
                self.module.warn("a decoration or a name is for a member that the struct does not have");
            } else if decoration.is(D::Block) || decoration.is(D::BufferBlock) {
                flags |= StructFlags::BLOCK;
                buffer_block |= decoration.is(D::BufferBlock);
            } else if decoration.is(D::CPacked) {
                flags |= StructFlags::PACKED;
            } else if NOT_FOR_TYPES.iter().any(|&kind| decoration.is(kind)) {
                self.module.warn("a struct type has a decoration that belongs on a member or a variable");
            }
        }
        Ok((flags, buffer_block))
    }

    fn decorate_member(&self, draft: &mut Draft, decoration: &DecorationRecord<'a>) -> Result {
        if decoration.number == DecorationRecord::MEMBER_NAME {
            draft.name = decoration.name;
        } else if decoration.is(D::Offset) {
            draft.decorations = draft.decorations.with_offset(decoration.operand()?);
        } else if decoration.is(D::MatrixStride) {
            draft.matrix_stride = decoration.operand()?;
        } else if decoration.is(D::RowMajor) {
            draft.row_major = true;
        } else if decoration.is(D::OffsetIdEXT) {
            draft.decorations =
                draft.decorations.with_offset(self.module.constant_u32(decoration.operand()?)?);
        } else if !decoration.is(D::ColMajor) {
            apply_decoration(&mut draft.decorations, decoration)?;
        }
        Ok(())
    }

    /// The member's type with its layout applied to the matrix, which may lie inside arrays.
    #[inline(never)]
    fn with_matrix_layout(&mut self, draft: &Draft) -> Result<nir::Type> {
        let (mut arrays, mut inner) = (Vec::new(), self.shader.type_kind(draft.ty));
        while let TypeKind::Array(array) = inner {
            self.module.spend(1)?;
            arrays.push(array);
            inner = self.shader.type_kind(array.element());
        }
        let TypeKind::Matrix(matrix) = inner else {
            self.module.warn("MatrixStride decorates a member that is not a matrix");
            return Ok(draft.ty);
        };
        let shader = &mut *self.shader;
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
