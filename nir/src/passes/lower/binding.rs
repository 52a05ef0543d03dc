//! Following the derefs into an array of descriptors, to a set, a binding and one flat index.

use crate::{Builder, DescriptorType, ResourceType, Shape, Type, TypeKind, Value, VariableId};

/// A bound variable, or a part of its array. Arrays of arrays are flattened.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    variable: VariableId,
    descriptor_type: DescriptorType,
    /// What is left of the variable's type after the indices so far.
    rest: Type,
    /// Counted in units of `rest`.
    index: Option<Value>,
    /// How many of `rest` the variable has, or 0 for a runtime array.
    count: u32,
}

impl Binding {
    /// Gives `None` for a variable that holds no descriptors.
    pub(super) fn of(b: &Builder<'_>, variable: VariableId) -> Option<Self> {
        let declared = b.shader().variable(variable);
        let descriptor_type = DescriptorType::of(b.shader(), declared.mode(), declared.ty())?;
        Some(Self { variable, descriptor_type, rest: declared.ty(), index: None, count: 1 })
    }

    /// One element, if this is still an array of descriptors.
    pub(super) fn element(self, b: &mut Builder<'_>, index: Value) -> Option<Self> {
        let TypeKind::Array(array) = b.shader().type_kind(self.rest) else { return None };
        let first = self.index.map(|outer| b.imul_imm(outer, array.length().into()));
        let count = self.count.saturating_mul(array.length());
        Some(Self { rest: array.element(), index: first, count, ..self }.moved(b, index))
    }

    /// The neighbour `distance` places on, if this is a whole block in an array of them.
    pub(super) fn neighbour(self, b: &mut Builder<'_>, pointee: Type, distance: Value) -> Option<Self> {
        (self.index.is_some() && pointee == self.rest).then(|| self.moved(b, distance))
    }

    /// The descriptor, or the array of them, that lies `distance` places on.
    fn moved(self, b: &mut Builder<'_>, distance: Value) -> Self {
        let distance = b.i2i(distance, 32);
        Self { index: Some(self.index.map_or(distance, |index| b.iadd(index, distance))), ..self }
    }

    /// The resource of the first descriptor.
    pub(super) fn resource(mut self, b: &mut Builder<'_>) -> Value {
        let zero = b.imm_u32(0);
        while let Some(first) = self.element(b, zero) {
            self = first;
        }
        let declared = b.shader().variable(self.variable);
        let (place, resource_type) = (declared.decorations(), ResourceType::of(b.shader(), declared));
        let (set, binding) = (place.set().unwrap_or(0), place.binding().unwrap_or(0));
        let index = self.index.unwrap_or(zero);
        let resource = b.resource_index(Shape::WORD, index, set, binding, self.descriptor_type, self.count);
        if let Some(resource_type) = resource_type {
            b.set_resource_type(resource, resource_type);
        }
        resource
    }
}
