//! The types of variables and pointees: aggregates, with or without their explicit layout.

use nir::{BaseType, Decorations, Shader, StructFlags, Type, TypeKind};
use spirv::{Capability, Decoration, Op};

use super::Declarations;
use crate::module::{Id, Target};
use crate::{Error, Result};

/// SPIR-V's limit on the members of a struct.
const MAX_MEMBERS: usize = 16_383;

/// SPIR-V forbids offsets and strides in memory that only the shader sees, so one IR type may become two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Without any decoration.
    Plain,
    /// With all the decorations that the IR has.
    Decorated,
}

/// What is known of a type and all its parts.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// The id in each [`Layout`].
    ids: [Option<Id>; 2],
    /// Whether the two layouts differ.
    is_decorated: bool,
    /// One bit for each base type that it holds.
    bases: u32,
}

/// The entries, by the index of their type.
pub(super) struct Types(Vec<Entry>);

impl Types {
    /// One pass in order is enough, because a type's parts come before it.
    pub(super) fn new(shader: &Shader) -> Self {
        let mut entries: Vec<Entry> = Vec::with_capacity(shader.type_bound());
        for ty in (0..shader.type_bound()).map(Type::from_index) {
            let mut entry = Entry::default();
            match shader.type_kind(ty) {
                TypeKind::Scalar(base) => entry.bases = 1 << base.number(),
                TypeKind::Vector(vector) => entry.bases = 1 << vector.base().number(),
                TypeKind::Array(array) => entry.is_decorated = array.stride() != 0,
                TypeKind::Struct(_) => {
                    entry.is_decorated = is_block(shader, ty)
                        || shader.members(ty).any(|member| member.decorations() != Decorations::new());
                }
                _ => {}
            }
            for part in parts(shader, ty).filter_map(|part| entries.get(part.index())) {
                entry.is_decorated |= part.is_decorated;
                entry.bases |= part.bases;
            }
            entries.push(entry);
        }
        Self(entries)
    }

    /// The scalar types inside a type.
    pub(super) fn bases(&self, ty: Type) -> impl Iterator<Item = BaseType> + use<> {
        let bases = self.0[ty.index()].bases;
        BaseType::all().filter(move |base| bases >> base.number() & 1 != 0)
    }

    fn id(&mut self, ty: Type, layout: Layout) -> &mut Option<Id> {
        let entry = &mut self.0[ty.index()];
        &mut entry.ids[usize::from(entry.is_decorated && layout == Layout::Decorated)]
    }
}

/// The types that a matrix, an array or a struct is made of.
fn parts(shader: &Shader, ty: Type) -> impl Iterator<Item = Type> {
    let element = match shader.type_kind(ty) {
        kind @ (TypeKind::Matrix(_) | TypeKind::Array(_)) => kind.element(),
        _ => None,
    };
    element.into_iter().chain(shader.members(ty).map(nir::Member::ty))
}

pub(super) fn is_block(shader: &Shader, ty: Type) -> bool {
    matches!(shader.type_kind(ty), TypeKind::Struct(structure) if structure.flags().contains(StructFlags::BLOCK))
}

impl Declarations<'_> {
    /// Declares a type, after its parts. Types may be thousands deep, so the stack is explicit.
    pub(super) fn ty(&mut self, ty: Type, layout: Layout) -> Result<Id> {
        let mut stack = vec![(ty, layout)];
        let mut id = 0;
        while let Some(&(ty, layout)) = stack.last() {
            if let Some(known) = *self.types.id(ty, layout) {
                id = known;
                stack.pop();
                continue;
            }
            let (depth, mut ids) = (stack.len(), Vec::new());
            for (part, layout) in self.needs(ty, layout) {
                match *self.types.id(part, layout) {
                    Some(id) => ids.push(id),
                    None => stack.push((part, layout)),
                }
            }
            // If a part was missing, this type is visited again after it.
            if stack.len() == depth {
                *self.types.id(ty, layout) = Some(self.declare_type(ty, layout, &ids)?);
                self.module.check_size(0)?;
            }
        }
        Ok(id)
    }

    /// The types that must be declared before this one.
    fn needs(&self, ty: Type, layout: Layout) -> Vec<(Type, Layout)> {
        match self.shader.type_kind(ty) {
            TypeKind::Pointer(mode, pointee) => vec![(pointee, self.layout_of(mode))],
            _ => parts(self.shader, ty).map(|part| (part, layout)).collect(),
        }
    }

    fn declare_type(&mut self, ty: Type, layout: Layout, parts: &[Id]) -> Result<Id> {
        Ok(match self.shader.type_kind(ty) {
            TypeKind::Void => self.module.ty(Op::TypeVoid, &[]),
            TypeKind::Scalar(base) => self.vector_type(base, 1),
            TypeKind::Vector(vector) => self.vector_type(vector.base(), vector.components()),
            TypeKind::Matrix(matrix) => self.module.ty(Op::TypeMatrix, &[parts[0], matrix.columns().into()]),
            TypeKind::Array(array) => {
                // The elements of an array of blocks are separate buffers.
                let has_stride = layout == Layout::Decorated && !is_block(self.shader, array.element());
                let stride = if has_stride { array.stride() } else { 0 };
                if array.length() == 0 {
                    self.module.strided_type(Op::TypeRuntimeArray, parts, stride)
                } else {
                    let length = self.word(array.length());
                    self.module.strided_type(Op::TypeArray, &[parts[0], length], stride)
                }
            }
            TypeKind::Struct(structure) => self.declare_struct(ty, structure.name(), layout, parts)?,
            TypeKind::Pointer(mode, pointee) => self.stored_pointer_type(mode, pointee)?,
            TypeKind::CooperativeMatrix(matrix) => self.cooperative_matrix_type(matrix),
            kind => self.handle_type(kind)?,
        })
    }

    fn declare_struct(&mut self, ty: Type, name: nir::Name, layout: Layout, members: &[Id]) -> Result<Id> {
        if members.len() > MAX_MEMBERS {
            return Err(Error::limit("members in a struct", MAX_MEMBERS));
        }
        let (shader, id) = (self.shader, self.module.new_id());
        self.module.globals.push(Op::TypeStruct, &[id], members);
        self.module.name(id, shader.text(name));
        if layout == Layout::Decorated && is_block(shader, ty) {
            self.module.decorate(id, Decoration::Block, &[]);
        }
        for (index, member) in (0..).zip(shader.members(ty)) {
            self.module.name(Target::Member(id, index), shader.text(member.name()));
            if layout == Layout::Decorated {
                self.decorate_member(Target::Member(id, index), member)?;
            }
        }
        Ok(id)
    }

    fn cooperative_matrix_type(&mut self, matrix: nir::CooperativeMatrixType) -> Id {
        self.module.require(Capability::CooperativeMatrixKHR);
        self.require_arithmetic(matrix.base());
        match matrix.base() {
            BaseType::BFloat16 => self.module.require(Capability::BFloat16CooperativeMatrixKHR),
            BaseType::FloatE4M3 | BaseType::FloatE5M2 => {
                self.module.require(Capability::Float8CooperativeMatrixEXT)
            }
            _ => {}
        }
        let element = self.vector_type(matrix.base(), 1);
        let literals = [matrix.scope().number(), matrix.rows(), matrix.columns(), matrix.usage().number()];
        let [scope, rows, columns, usage] = literals.map(|literal| self.word(literal));
        self.module.ty(Op::TypeCooperativeMatrixKHR, &[element, scope, rows, columns, usage])
    }
}
