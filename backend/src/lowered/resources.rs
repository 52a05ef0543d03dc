//! Finds the bindings that a resource, the word that stands for a lowered descriptor, may refer to.
//!
//! Most resources come straight from a `resource_index`. One that is chosen at run time is encoded as the number of its
//! binding above its array index, and each use branches on that number.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use nir::{
    Access, AluOp, ArrayType, Body, Builder, Decorations, DescriptorType, Instr, InstrKind, IntrinsicOp,
    Mode, ResourceType, Shape, Type, TypeKind, Value, Variable, index,
};

use super::{replace_each, switch};
use crate::code::moves_bits;
use crate::{Error, Result};

/// The low bits of a resource, which hold its array index.
const INDEX_BITS: u64 = 20;
/// The resource of a null pointer.
const NULL_RESOURCE: u64 = u32::MAX as u64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Binding {
    pub(super) set: u32,
    pub(super) binding: u32,
    pub(super) descriptor_type: DescriptorType,
    pub(super) resource_type: ResourceType,
    count: u32,
}

impl Binding {
    fn of(body: &Body, instr: Instr) -> Option<(Self, Value)> {
        let resource =
            body.as_intrinsic(instr).filter(|resource| resource.op() == IntrinsicOp::RESOURCE_INDEX)?;
        let binding = Self {
            set: resource.get(index::DescriptorSet)?,
            binding: resource.get(index::Binding)?,
            descriptor_type: resource.get(index::DescriptorType)?,
            resource_type: resource.resource_type()?,
            count: resource.get(index::Range)?,
        };
        Some((binding, resource.src(0)))
    }

    /// A variable for this binding, whose descriptors have this type. It is read-only if and only if the resource type
    /// is.
    pub(super) fn variable(
        self,
        b: &mut Builder<'_>,
        mode: Mode,
        element: Type,
        decorations: Decorations,
    ) -> Variable {
        let array = TypeKind::Array(ArrayType::new(element, self.count));
        let ty = if self.count == 1 { element } else { b.shader_mut().add_type(array) };
        let mut access = decorations.access();
        let is_read_only =
            matches!(self.resource_type, ResourceType::ReadOnlyImage | ResourceType::ReadOnlyStorageBuffer);
        access.set(Access::NON_WRITEABLE, is_read_only);
        let decorations = decorations.with_set(self.set).with_binding(self.binding).with_access(access);
        Variable::new(mode, ty).with_decorations(decorations)
    }

    /// One descriptor of such a variable.
    pub(super) fn element(self, b: &mut Builder<'_>, variable: nir::VariableId, index: Value) -> Value {
        let whole = b.deref_var(variable);
        if self.count == 1 { whole } else { b.deref_array(whole, index) }
    }
}

/// What a resource turned out to be.
#[derive(Clone, Copy)]
pub(super) enum Descriptor {
    /// An index in a binding.
    Bound(Binding, Value),
    /// A deref, of a descriptor in a heap for instance.
    Deref(Value),
}

pub(super) struct Resources {
    /// All bindings, by their number.
    bindings: Vec<Binding>,
    /// The class of each value. Values that may pass a resource to each other are in one class.
    classes: Vec<usize>,
    /// The numbers of the bindings that enter each class. `None` stands for a resource without a binding.
    sources: HashMap<usize, BTreeSet<Option<u32>>>,
    numbers: BTreeMap<Binding, u32>,
}

impl Resources {
    pub(super) fn new(body: &Body) -> Self {
        let classes = classify(body);
        let mut resources =
            Self { bindings: Vec::new(), classes, sources: HashMap::new(), numbers: BTreeMap::new() };
        for instr in body.instrs() {
            let number = Binding::of(body, instr).map(|(binding, _)| {
                *resources.numbers.entry(binding).or_insert_with(|| {
                    resources.bindings.push(binding);
                    resources.bindings.len() as u32 - 1
                })
            });
            if number.is_some() || unbound(body, instr).is_some() {
                resources.sources.entry(resources.classes[instr.index()]).or_default().insert(number);
            }
        }
        resources
    }

    /// The bindings that a resource may stand for.
    pub(super) fn bindings_of(&self, body: &Body, resource: Value) -> Vec<Binding> {
        if let Some((binding, _)) = Binding::of(body, resource.instr()) {
            return vec![binding];
        }
        let numbers = self.sources_of(resource).flatten();
        numbers.map(|number| self.bindings[number as usize]).collect()
    }

    fn sources_of(&self, resource: Value) -> impl Iterator<Item = Option<u32>> {
        let sources = self.classes.get(resource.index()).and_then(|class| self.sources.get(class));
        sources.into_iter().flatten().copied()
    }

    /// Builds `access` for each descriptor that `resource` may stand for, among the bindings that `fits` accepts.
    ///
    /// If the resource is undefined or null, the access is left out, and its `result` is undefined.
    pub(super) fn resolve(
        &self,
        b: &mut Builder<'_>,
        (resource, result): (Value, Shape),
        fits: impl Fn(Binding) -> bool,
        mut access: impl FnMut(&mut Builder<'_>, Descriptor) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        if let Some((binding, index)) = Binding::of(b, resource.instr()) {
            return access(b, Descriptor::Bound(binding, index));
        }
        if let Some(descriptor) = unbound(b, resource.instr()) {
            return access(b, Descriptor::Deref(descriptor));
        }
        let numbers: Option<Vec<u32>> = self.sources_of(resource).collect();
        let mut numbers =
            numbers.ok_or_else(|| Error::unsupported("a choice of descriptors without a binding"))?;
        numbers.retain(|&number| fits(self.bindings[number as usize]));
        if numbers.is_empty() {
            if !b.is_undef(resource) && b.const_bits(resource) != Some(NULL_RESOURCE) {
                return Err(Error::unsupported("a resource in a driver's own layout"));
            }
            return Ok((result != Shape::NONE).then(|| b.undef(result)));
        }
        let (number, index) = (b.ushr_imm(resource, INDEX_BITS), b.iand_imm(resource, (1 << INDEX_BITS) - 1));
        switch(b, number, &numbers, |b, number| {
            access(b, Descriptor::Bound(self.bindings[number as usize], index))
        })
    }

    /// Gives each `resource_index` its value, for the choices that are left.
    pub(super) fn number(&self, b: &mut Builder<'_>) -> Result<()> {
        const MAX_BINDINGS: usize = (1 << (32 - INDEX_BITS)) - 1;
        if self.bindings.len() > MAX_BINDINGS {
            return Err(Error::limit("lowered bindings", MAX_BINDINGS));
        }
        replace_each(b, |b, instr| {
            let (binding, index) = Binding::of(b, instr)?;
            let index = b.iand_imm(index, (1 << INDEX_BITS) - 1);
            Some(Ok(Some(b.ior_imm(index, u64::from(*self.numbers.get(&binding)?) << INDEX_BITS))))
        })
    }
}

/// The deref of a resource that has no binding.
fn unbound(body: &Body, instr: Instr) -> Option<Value> {
    body.as_intrinsic(instr)
        .filter(|resource| resource.op() == IntrinsicOp::DEREF_RESOURCE)
        .map(|resource| resource.src(0))
}

/// Computes the classes by union-find, joining each value with those that it copies. All memory counts as one value,
/// for which the start marker stands.
fn classify(body: &Body) -> Vec<usize> {
    fn find(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let mut parents: Vec<usize> = (0..body.bound()).collect();
    for instr in body.instrs() {
        let (copies_sources, touches_variable) = match body.kind(instr) {
            InstrKind::Phi(_) => (true, false),
            InstrKind::Alu(alu) => (moves_bits(alu.op()) || alu.op() == AluOp::B32CSEL, false),
            InstrKind::Intrinsic(intrinsic) => match intrinsic.op() {
                IntrinsicOp::LOAD_DEREF | IntrinsicOp::STORE_DEREF => (true, true),
                IntrinsicOp::LOAD_SCRATCH | IntrinsicOp::STORE_SCRATCH => (true, true),
                IntrinsicOp::READ_FIRST_INVOCATION | IntrinsicOp::READ_INVOCATION | IntrinsicOp::SHUFFLE => {
                    (true, false)
                }
                _ => (false, false),
            },
            _ => (false, false),
        };
        let may_be_resource = |&value: &Value| {
            body.shape(value).bit_size() == 32 && body.as_const(value).is_none() && !body.is_undef(value)
        };
        let sources =
            body.sources(instr).filter(|_| copies_sources).filter(may_be_resource).map(Value::index);
        for other in sources.chain(touches_variable.then_some(Instr::START.index())) {
            let (root, other) = (find(&mut parents, instr.index()), find(&mut parents, other));
            parents[root.max(other)] = root.min(other);
        }
    }
    (0..parents.len()).map(|at| find(&mut parents, at)).collect()
}
