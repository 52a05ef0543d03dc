//! Copying a library's types, variables, constants and names into a shader, each when it is first needed.

use std::collections::HashMap;

use crate::{
    Constant, ConstantKind, Member, Mode, Name, Shader, Shape, Type, TypeKind, Variable, VariableId,
};

/// A library, and what its declarations have become in the shader.
pub(super) struct Copier<'a> {
    pub(super) library: &'a Shader,
    types: HashMap<Type, Type>,
    globals: HashMap<VariableId, VariableId>,
    /// Those of the function that is being copied.
    locals: HashMap<VariableId, VariableId>,
    constants: HashMap<Constant, Constant>,
    names: HashMap<Name, Name>,
    /// Copied variables that still need their initializers, which may name further variables.
    uninitialized: Vec<(VariableId, Constant)>,
}

impl<'a> Copier<'a> {
    pub(super) fn new(library: &'a Shader) -> Self {
        Self {
            library,
            types: HashMap::new(),
            globals: HashMap::new(),
            locals: HashMap::new(),
            constants: HashMap::new(),
            names: HashMap::from([(Name::NONE, Name::NONE)]),
            uninitialized: Vec::new(),
        }
    }

    pub(super) fn start_function(&mut self) {
        self.locals = HashMap::new();
    }

    pub(super) fn name(&mut self, shader: &mut Shader, name: Name) -> Name {
        *self.names.entry(name).or_insert_with(|| shader.add_text(self.library.text(name)))
    }

    pub(super) fn shape(&mut self, shader: &mut Shader, shape: Shape) -> Shape {
        if shape.is_pointer() { shape.with_pointee(self.ty(shader, shape.pointee())) } else { shape }
    }

    /// Whether the library's shape and the shader's are alike. If so, the library's structs in it are the shader's.
    pub(super) fn unify(&mut self, shader: &Shader, theirs: Shape, ours: Shape) -> bool {
        if !theirs.is_pointer() || theirs.mode() != ours.mode() {
            return theirs == ours;
        }
        let mut pairs = vec![(theirs.pointee(), ours.pointee())];
        while let Some((theirs, ours)) = pairs.pop() {
            let fits = match self.types.insert(theirs, ours) {
                Some(known) => known == ours,
                None => {
                    pairs.extend(parts(self.library, theirs).zip(parts(shader, ours)));
                    layout_key(self.library, theirs) == layout_key(shader, ours)
                }
            };
            if !fits {
                return false;
            }
        }
        true
    }

    pub(super) fn ty(&mut self, shader: &mut Shader, root: Type) -> Type {
        let library = self.library;
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            let missing: Vec<Type> = match self.types.contains_key(&ty) {
                true => continue,
                false => parts(library, ty).filter(|part| !self.types.contains_key(part)).collect(),
            };
            if missing.is_empty() {
                let copy = self.type_from_parts(shader, ty);
                self.types.insert(ty, copy);
            } else {
                pending.extend([ty].into_iter().chain(missing));
            }
        }
        self.types[&root]
    }

    fn type_from_parts(&mut self, shader: &mut Shader, ty: Type) -> Type {
        let library = self.library;
        match library.type_kind(ty) {
            TypeKind::Array(array) => {
                shader.add_type(TypeKind::Array(array.with_element(self.types[&array.element])))
            }
            TypeKind::Pointer(mode, pointee) => {
                shader.add_type(TypeKind::Pointer(mode, self.types[&pointee]))
            }
            TypeKind::Matrix(matrix) => {
                shader.add_matrix(matrix.base, matrix.rows, matrix.columns, matrix.stride, matrix.row_major)
            }
            TypeKind::Struct(structure) => {
                let name = self.name(shader, structure.name);
                let copy = |member: &Member| {
                    member.with_ty(self.types[&member.ty]).with_name(self.name(shader, member.name))
                };
                let members: Vec<Member> = library.members(ty).map(copy).collect();
                shader.add_struct(name, structure.flags, members)
            }
            kind => shader.add_type(kind),
        }
    }

    pub(super) fn variable(&mut self, shader: &mut Shader, id: VariableId) -> VariableId {
        if let Some(&copy) = self.locals.get(&id).or(self.globals.get(&id)) {
            return copy;
        }
        let original = self.library.variable(id);
        let variable = original.with_ty(self.ty(shader, original.ty)).with_initializer(None);
        let copy = same_built_in(shader, &variable).unwrap_or_else(|| {
            let name = self.name(shader, original.name);
            shader.add_variable(variable.with_name(name))
        });
        if let Some(constant) = original.initializer {
            self.uninitialized.push((copy, constant));
        }
        if original.mode == Mode::Function { &mut self.locals } else { &mut self.globals }.insert(id, copy);
        copy
    }

    pub(super) fn copy_initializers(&mut self, shader: &mut Shader) {
        while let Some((id, constant)) = self.uninitialized.pop() {
            let copy = self.constant(shader, constant);
            shader.set_variable(id, shader.variable(id).with_initializer(Some(copy)));
        }
    }

    fn constant(&mut self, shader: &mut Shader, root: Constant) -> Constant {
        let library = self.library;
        let mut pending = vec![(root, false)];
        while let Some((constant, has_parts)) = pending.pop() {
            if self.constants.contains_key(&constant) {
                continue;
            }
            let kind = library.constant_kind(constant);
            let parts = (0..kind.stored_parts()).filter_map(|index| library.constant_part(constant, index));
            if !has_parts {
                pending.extend([(constant, true)].into_iter().chain(parts.map(|part| (part, false))));
                continue;
            }
            let copy = match kind {
                ConstantKind::Null => Constant::NULL,
                ConstantKind::Literal(literal) => shader.add_literal_constant(&literal),
                ConstantKind::Splat(part) => shader.add_splat_constant(self.constants[&part]),
                ConstantKind::Aggregate(_) => shader
                    .add_aggregate_constant(&parts.map(|part| self.constants[&part]).collect::<Vec<_>>()),
                ConstantKind::Address(variable, offset) => {
                    let variable = self.variable(shader, variable);
                    shader.add_address_constant(variable, offset)
                }
            };
            self.constants.insert(constant, copy);
        }
        self.constants[&root]
    }
}

/// The declared types that a type names.
fn parts(shader: &Shader, ty: Type) -> impl Iterator<Item = Type> + '_ {
    let only = match shader.type_kind(ty) {
        TypeKind::Array(array) => Some(array.element),
        TypeKind::Pointer(_, pointee) => Some(pointee),
        _ => None,
    };
    only.into_iter().chain(shader.members(ty).map(Member::ty))
}

/// All that decides a type's layout, apart from its parts.
fn layout_key(shader: &Shader, ty: Type) -> (TypeKind, Vec<Option<u32>>) {
    let kind = match shader.type_kind(ty) {
        TypeKind::Array(array) => TypeKind::Array(array.with_element(Type::VOID)),
        TypeKind::Pointer(mode, _) => TypeKind::Pointer(mode, Type::VOID),
        TypeKind::Matrix(matrix) => TypeKind::Matrix(crate::MatrixType { column: Type::VOID, ..matrix }),
        TypeKind::Struct(structure) => {
            TypeKind::Struct(crate::StructType { name: Name::NONE, first_member: 0, ..structure })
        }
        kind => kind,
    };
    (kind, shader.members(ty).map(|member| member.decorations.offset()).collect())
}

/// A stage has each built-in once.
fn same_built_in(shader: &Shader, wanted: &Variable) -> Option<VariableId> {
    let key = |variable: &Variable| (variable.decorations.built_in(), variable.mode, variable.ty);
    wanted.decorations.built_in()?;
    shader.variables().find(|(_, variable)| key(variable) == key(wanted)).map(|(id, _)| id)
}
