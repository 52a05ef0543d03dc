//! Finds the part of an input or output variable that lies at a slot and a component.
//!
//! The locations are assigned here anew, by Vulkan's rules, so a wrong slot or offset in an intrinsic reaches the wrong
//! part and the shader gives a wrong result.

use std::collections::HashMap;

use nir::{
    BaseType, Builder, Decorations, Layouts, Mode, Qualifiers, Shader, Slot, Type, TypeKind, Value, Variable,
    VariableId,
};

use crate::{Error, Result};

/// Far more than any device has. It bounds the work for a length that the input merely claims.
const MAX_PARTS: usize = 1 << 16;
/// Only vertex attributes may alias each other, so a longer list for one position is never searched.
const MAX_ALIASES: usize = 16;

/// One component of a location, or a whole built-in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    mode: Mode,
    slot: Slot,
    component: u32,
    /// Zink numbers the locations of patches apart from those of vertices.
    is_per_patch: bool,
}

impl Position {
    pub(super) fn new(mode: Mode, slot: Slot, component: u32, qualifiers: Qualifiers) -> Self {
        match slot {
            Slot::BuiltIn(_) => Self { mode, slot, component: 0, is_per_patch: false },
            _ => Self { mode, slot, component, is_per_patch: qualifiers.contains(Qualifiers::PATCH) },
        }
    }
}

/// The scalar, vector or built-in that holds a position.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub(super) variable: VariableId,
    /// Whether the variable has an outer array of vertices or primitives.
    pub(super) is_arrayed: bool,
    pub(super) base: BaseType,
    /// Those of the variable and of each member on the way.
    pub(super) qualifiers: Qualifiers,
    /// Which component of the vector lies at the position.
    pub(super) lane: u32,
    /// The last step of the access chain, in [`Interface::steps`].
    last_step: Option<usize>,
}

/// A part of a variable whose leaves are still to be found.
#[derive(Clone, Copy)]
struct Part {
    ty: Type,
    /// With the location of the part itself, apart from `shift`.
    decorations: Decorations,
    /// The locations of the array elements before it.
    shift: u32,
    last_step: Option<usize>,
}

#[derive(Default)]
pub(super) struct Interface {
    leaves: HashMap<Position, Vec<Leaf>>,
    /// The access chains as a tree: the step before, and the index of a member, an element or a column.
    steps: Vec<(Option<usize>, u32)>,
}

impl Interface {
    pub(super) fn new(shader: &Shader) -> Result<Self> {
        let (mut interface, layouts) = (Self::default(), Layouts::new(shader));
        for (id, variable) in shader.variables() {
            if matches!(variable.mode(), Mode::ShaderIn | Mode::ShaderOut) && !variable.is_per_view(shader) {
                interface.add(shader, &layouts, id)?;
            }
        }
        Ok(interface)
    }

    /// The leaves at a position, without those of variables that have been removed.
    pub(super) fn at<'a>(
        &'a self,
        shader: &'a Shader,
        position: Position,
    ) -> impl Iterator<Item = Leaf> + 'a {
        let leaves = self.leaves.get(&position).into_iter().flatten().copied();
        leaves.filter(|leaf| shader.get_variable(leaf.variable).is_some())
    }

    /// Adds a variable to the shader, which is one built-in or scalar, or an array of them for each vertex.
    pub(super) fn declare(
        &mut self,
        shader: &mut Shader,
        variable: Variable,
        (position, base, is_arrayed): (Position, BaseType, bool),
    ) -> Leaf {
        let qualifiers = variable.decorations().qualifiers();
        let variable = shader.add_variable(variable);
        let leaf = Leaf { variable, is_arrayed, base, qualifiers, lane: 0, last_step: None };
        self.leaves.entry(position).or_default().push(leaf);
        leaf
    }

    /// Builds the access chain to a leaf.
    pub(super) fn deref(&self, b: &mut Builder<'_>, leaf: Leaf, vertex: Option<Value>) -> Value {
        let steps = std::iter::successors(leaf.last_step, |&step| self.steps[step].0);
        let indices: Vec<u32> = steps.map(|step| self.steps[step].1).collect();
        let whole = b.deref_var(leaf.variable);
        let first = vertex.map_or(whole, |vertex| b.deref_array(whole, vertex));
        indices.into_iter().rev().fold(first, |parent, index| b.deref_part(parent, index))
    }

    fn add(&mut self, shader: &Shader, layouts: &Layouts, id: VariableId) -> Result<()> {
        let variable = shader.variable(id);
        let is_arrayed = variable.is_arrayed(shader);
        let ty = shader.part_type(variable.ty(), 0).filter(|_| is_arrayed).unwrap_or(variable.ty());
        let mut parts = vec![Part { ty, decorations: variable.decorations(), shift: 0, last_step: None }];
        while let Some(part) = parts.pop() {
            let Some((base, components)) = part.leaf_shape(shader) else {
                self.split(shader, layouts, part, &mut parts)?;
                continue;
            };
            let (qualifiers, last_step) = (part.decorations.qualifiers(), part.last_step);
            for lane in 0..components {
                let Some(position) = part.position(variable.mode(), base, lane) else { continue };
                let aliases = self.leaves.entry(position).or_default();
                if aliases.len() < MAX_ALIASES {
                    aliases.push(Leaf { variable: id, is_arrayed, base, qualifiers, lane, last_step });
                }
            }
        }
        Ok(())
    }

    /// Lists the members, elements or columns of an aggregate.
    fn split(
        &mut self,
        shader: &Shader,
        layouts: &Layouts,
        whole: Part,
        parts: &mut Vec<Part>,
    ) -> Result<()> {
        let kind = shader.type_kind(whole.ty);
        let mut next_location = whole.decorations.location();
        for index in 0..kind.length().unwrap_or(0) {
            if self.steps.len() == MAX_PARTS {
                return Err(Error::limit("parts of lowered inputs and outputs", MAX_PARTS));
            }
            let mut part = Part { last_step: Some(self.steps.len()), ..whole };
            self.steps.push((whole.last_step, index));
            if let Some(member) = shader.member(whole.ty, index) {
                let own = member.decorations();
                let location = own.location().or(next_location);
                next_location = location.map(|first| first.saturating_add(layouts.locations(member.ty())));
                part.ty = member.ty();
                part.decorations = (whole.decorations.with_built_in(own.built_in()))
                    .with_location(location.unwrap_or(u32::MAX))
                    .with_component(own.component().or(whole.decorations.component()).unwrap_or(0))
                    .with_qualifiers(own.qualifiers() | whole.decorations.qualifiers());
            } else if let Some(element) = kind.element() {
                part.ty = element;
                part.shift = whole.shift.saturating_add(layouts.locations(element).saturating_mul(index));
            }
            parts.push(part);
        }
        Ok(())
    }
}

impl Part {
    /// If this is a leaf, the type of its components and the number of its positions.
    fn leaf_shape(self, shader: &Shader) -> Option<(BaseType, u32)> {
        let is_built_in = self.decorations.built_in().is_some();
        match shader.type_kind(if is_built_in { shader.without_arrays(self.ty) } else { self.ty }) {
            TypeKind::Scalar(base) => Some((base, 1)),
            TypeKind::Vector(vector) if is_built_in => Some((vector.base(), 1)),
            TypeKind::Matrix(matrix) if is_built_in => Some((matrix.base(), 1)),
            TypeKind::Vector(vector) => Some((vector.base(), vector.components().into())),
            _ => None,
        }
    }

    fn position(self, mode: Mode, base: BaseType, lane: u32) -> Option<Position> {
        let component = self.decorations.component().unwrap_or(0) + lane * words(base);
        let first = self.decorations.location().unwrap_or(u32::MAX);
        let location = first.saturating_add(self.shift).saturating_add(component / 4);
        let slot = Slot::of(self.decorations.with_location(location))?;
        Some(Position::new(mode, slot, component % 4, self.decorations.qualifiers()))
    }
}

/// The number of 32-bit components of a location that a scalar takes.
pub(super) fn words(base: BaseType) -> u32 {
    u32::from(base.bit_size().max(32) / 32)
}
