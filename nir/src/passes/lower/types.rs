//! Questions about all types at once, and changing the types of variables.
//!
//! A type's parts have smaller handles than the type, so one walk in order needs no recursion.

use super::{crosses_call, unsupported};
use crate::passes::Error;
use crate::passes::walk::{for_each_function, grow_each_function};
use crate::{BaseType, Builder, Decorations, DerefKind, Mode, Shader, Shape, Type, TypeKind};

fn all(shader: &Shader) -> impl Iterator<Item = Type> + use<> {
    (0..shader.type_bound()).map(Type::from_index)
}

/// The types that are, or have among their elements and members, one of some kind.
/// A plain vector counts as its scalar does.
#[derive(Default)]
pub(in crate::passes) struct Containing {
    has_void: bool,
    /// A bit for each base type.
    scalars: u32,
    declared: Vec<bool>,
}

impl Containing {
    pub(in crate::passes) fn new(shader: &Shader, is_of_kind: impl Fn(TypeKind) -> bool) -> Self {
        Self::by_induction(shader, |_, ty| is_of_kind(shader.type_kind(ty)))
    }

    /// For a kind that depends on the answer for earlier types, such as a pointer's pointee.
    pub(super) fn by_induction(shader: &Shader, is_of_kind: impl Fn(&Self, Type) -> bool) -> Self {
        let mut set = Self { declared: Vec::with_capacity(shader.declared_types().len()), ..Self::default() };
        set.has_void = is_of_kind(&set, Type::VOID);
        for base in BaseType::all() {
            set.scalars |= u32::from(is_of_kind(&set, Type::scalar(base))) << base.number();
        }
        for ty in shader.declared_types() {
            let kind = shader.type_kind(ty);
            let mut parts = kind.element().into_iter().chain(shader.members(ty).map(|member| member.ty()));
            let holds = is_of_kind(&set, ty) || parts.any(|part| set.has(part));
            set.declared.push(holds);
        }
        set
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.has_void && self.scalars == 0 && !self.declared.contains(&true)
    }

    pub(in crate::passes) fn has(&self, ty: Type) -> bool {
        match (ty.declared_index(), ty.as_plain()) {
            (Some(at), _) => self.declared.get(at) == Some(&true),
            (_, Some((base, _))) => self.scalars >> base.number() & 1 != 0,
            _ => self.has_void,
        }
    }
}

/// For each type, the one with some of its leaves replaced.
pub(super) struct Substitution(Vec<Type>);

impl Substitution {
    pub(super) fn new(shader: &mut Shader, replace: impl Fn(TypeKind) -> Option<TypeKind>) -> Self {
        let mut map = Self(Vec::with_capacity(shader.type_bound()));
        for ty in all(shader) {
            let new = match replace(shader.type_kind(ty)) {
                Some(kind) => shader.add_type(kind),
                None => map.with_new_parts(shader, ty).unwrap_or(ty),
            };
            map.0.push(new);
        }
        map
    }

    pub(super) fn get(&self, ty: Type) -> Type {
        self.0.get(ty.index()).copied().unwrap_or(ty)
    }

    fn with_new_parts(&self, shader: &mut Shader, ty: Type) -> Option<Type> {
        let changed = |part| Some(self.get(part)).filter(|&new| new != part);
        let kind = match shader.type_kind(ty) {
            TypeKind::Array(array) => TypeKind::Array(array.with_element(changed(array.element())?)),
            TypeKind::Pointer(mode, pointee) => TypeKind::Pointer(mode, changed(pointee)?),
            TypeKind::Struct(structure) => {
                shader.members(ty).find_map(|member| changed(member.ty()))?;
                let members: Vec<_> =
                    shader.members(ty).map(|member| member.with_ty(self.get(member.ty()))).collect();
                return Some(shader.add_struct(structure.name(), structure.flags(), members));
            }
            _ => return None,
        };
        Some(shader.add_type(kind))
    }

    /// Changes the types of all variables and pointers. Returns whether any variable changed.
    pub(super) fn apply_everywhere(&self, shader: &mut Shader) -> Result<bool, Error> {
        let changed = |ty| Some(self.get(ty)).filter(|&new| new != ty);
        if shader
            .function_ids()
            .flat_map(|function| shader.function(function).params())
            .any(|param| changed(param.pointee()).is_some())
        {
            return Err(crosses_call());
        }
        let variables =
            shader.variables().filter_map(|(id, old)| Some((id, old.with_ty(changed(old.ty())?))));
        let variables: Vec<_> = variables.collect();
        for &(id, variable) in &variables {
            shader.set_variable(id, variable);
        }
        let reshaped = grow_each_function(shader, |b| {
            b.for_each(|b, instr| {
                let shape = b.at(instr).shape();
                let Some((pointer, ty)) = b.result(instr).zip(changed(shape.pointee())) else { return false };
                b.set_shape(pointer, shape.with_pointee(ty));
                true
            })
        })?;
        Ok(reshaped || !variables.is_empty())
    }
}

/// Moves all variables and pointers of one mode to another. No such pointer may be held in memory.
pub(super) fn change_mode(shader: &mut Shader, from: Mode, to: Mode) -> Result<(), Error> {
    let holders = Containing::new(shader, |kind| matches!(kind, TypeKind::Pointer(mode, _) if mode == from));
    let mut params = shader.function_ids().flat_map(|function| shader.function(function).params());
    if params.any(|param| param.points_into(from)) {
        return Err(crosses_call());
    } else if shader.variables().any(|(_, variable)| holders.has(variable.ty())) {
        return Err(unsupported(format!("a pointer to {from} memory is kept in a variable")));
    }
    drop(params);
    for variable in shader.variables.iter_mut().flatten().filter(|variable| variable.mode() == from) {
        *variable = variable.with_mode(to).with_decorations(Decorations::new());
    }
    for_each_function(shader, |b| {
        b.for_each(|b, instr| {
            let Some(pointer) = b.result(instr).filter(|&value| b.shape(value).points_into(from)) else {
                return false;
            };
            b.set_shape(pointer, Shape::pointer(to, b.shape(pointer).pointee()));
            true
        })
    });
    Ok(())
}

/// Gives each chain of derefs the mode and the types that follow from its variable's, which have changed. Casts,
/// selects and phis keep theirs.
pub(in crate::passes) fn update_deref_shapes(b: &mut Builder<'_>) -> bool {
    b.for_each(|b, instr| {
        let part_of = |parent, position| {
            let whole: Shape = b.shape(parent);
            Some(whole.with_pointee(b.shader().part_type(whole.pointee(), position)?))
        };
        let shape = b.as_deref(instr).and_then(|deref| match deref.kind() {
            DerefKind::Var(id) => {
                b.shader().get_variable(id).map(|root| Shape::pointer(root.mode(), root.ty()))
            }
            DerefKind::Array(parent, _) => part_of(parent, 0),
            DerefKind::Struct(parent, member) => part_of(parent, member),
            DerefKind::PtrAsArray(parent, ..) => Some(b.shape(parent)),
            _ => None,
        });
        let stale = b.result(instr).zip(shape).filter(|&(pointer, shape)| b.shape(pointer) != shape);
        let Some((pointer, shape)) = stale else { return false };
        b.set_shape(pointer, shape);
        true
    })
}
