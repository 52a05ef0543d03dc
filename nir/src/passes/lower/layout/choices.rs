//! Resources whose binding is chosen at run time, by a phi, a select or a variable pointer in memory.
//!
//! A `resource_index` *escapes* if anything reads it other than as a descriptor. It then becomes the number of its
//! binding above its array index. A use of such a word branches on the number, so the layout always sees a constant
//! set and binding.

use std::collections::{BTreeMap, BTreeSet};

use super::uses::{DescriptorUse, descriptor_uses};
use crate::passes::Error;
use crate::passes::lower::descriptors::{Descriptor, describe};
use crate::passes::lower::unsupported;
use crate::passes::walk::check_limit;
use crate::{Builder, Cursor, DescriptorType, FunctionId, IntrinsicOp, Shader, Shape, Value};

#[derive(Default)]
pub(super) struct Choices {
    /// Each `resource_index` that escapes, with the number of its binding.
    escaping: BTreeMap<(FunctionId, Value), u32>,
    /// The numbered bindings of each type. Their indices mean nothing.
    bindings: BTreeMap<DescriptorType, Vec<(u32, Descriptor)>>,
    /// The low bits of a resource, which hold its array index.
    index_bits: u32,
    /// Whether a resource without a binding escapes too, which no number could tell from the others.
    has_unbound: bool,
}

impl Choices {
    pub(super) fn new(shader: &Shader) -> Self {
        let (mut choices, mut numbers) = (Self::default(), BTreeMap::new());
        for function in shader.function_ids() {
            let body = shader.function(function).body();
            let mut escaping = BTreeSet::new();
            for instr in body.instrs() {
                let uses = descriptor_uses(body, instr);
                let others = body
                    .sources(instr)
                    .enumerate()
                    .filter(|it| uses.iter().all(|used| used.position != it.0));
                escaping.extend(others.map(|it| it.1).filter(|&source| body.as_intrinsic(source).is_some()));
            }
            for value in escaping {
                choices.has_unbound |=
                    body.as_intrinsic(value).is_some_and(|it| it.op() == IntrinsicOp::DEREF_RESOURCE);
                let Some(found) = describe(body, value.instr()) else { continue };
                let next = numbers.len() as u32;
                let key = (found.set, found.binding, found.descriptor_type, found.resource_type);
                let number = *numbers.entry(key).or_insert_with(|| {
                    choices.bindings.entry(found.descriptor_type).or_default().push((next, found));
                    next
                });
                choices.escaping.insert((function, value), number);
            }
        }
        // No binding gets the highest number, so no resource equals that of a null pointer, which is all ones.
        choices.index_bits = (numbers.len() as u32).max(1).leading_zeros();
        choices
    }

    /// Calls `build` with a `resource_index` for each binding that a use may mean, and merges the results. A result of
    /// `None` counts as 0 beside others. Gives `None` also for a resource that has no binding.
    pub(super) fn for_each_binding(
        &self,
        b: &mut Builder<'_>,
        used: DescriptorUse,
        mut build: impl FnMut(&mut Builder<'_>, Value) -> Result<Option<Value>, Error>,
    ) -> Result<Option<Value>, Error> {
        let resource = used.resource;
        match b.as_intrinsic(resource).map(|source| source.op()) {
            // The escaping one is about to become a number, and may lie where its descriptor is not valid.
            Some(IntrinsicOp::RESOURCE_INDEX) if self.escaping.contains_key(&(b.function(), resource)) => {
                let copy = Value(b.duplicate(resource.instr()).0);
                return build(b, copy);
            }
            Some(IntrinsicOp::RESOURCE_INDEX) => return build(b, resource),
            Some(IntrinsicOp::DEREF_RESOURCE) => return Ok(None),
            _ => {}
        }
        let mut candidates =
            used.types.iter().filter_map(|holds| self.bindings.get(holds)).flatten().peekable();
        if candidates.peek().is_none() {
            return Ok(None);
        } else if self.has_unbound {
            return Err(unsupported("a choice among descriptors with and without a binding"));
        }
        let chosen = b.ushr_imm(resource, self.index_bits.into());
        let index = b.iand_imm(resource, self.index_mask());
        let (mut open, mut merged) = (Vec::new(), None);
        while let Some(&(number, binding)) = candidates.next() {
            check_limit(b)?;
            // The last binding needs no test.
            let node = candidates.peek().map(|_| {
                let is_chosen = b.ieq_imm(chosen, number.into());
                b.push_if(is_chosen)
            });
            let resource = resource_index(b, binding, index);
            let result = build(b, resource)?;
            match node {
                Some(node) => {
                    open.push((node, result));
                    b.push_else(node);
                }
                None => merged = result,
            }
        }
        for (node, then) in open.into_iter().rev() {
            b.pop_if(node);
            let Some(shape) = then.or(merged).map(|value| b.shape(value)) else { continue };
            let [then, otherwise] =
                [then, merged].map(|it| it.unwrap_or_else(|| b.at_start(|b| b.imm_splat(shape, 0))));
            if b.shape(then) != b.shape(otherwise) {
                return Err(unsupported("the pipeline layout gave handles of different shapes for one use"));
            }
            merged = Some(b.if_phi(node, then, otherwise));
        }
        Ok(merged)
    }

    /// Replaces each escaping `resource_index` of the builder's function by its number and index.
    pub(super) fn number_resources(&self, b: &mut Builder<'_>) -> bool {
        let function = b.function();
        let own = self.escaping.range((function, Value(0))..=(function, Value(u32::MAX)));
        for (&(_, resource), &number) in own.clone() {
            let Some(descriptor) = describe(b, resource.instr()) else { continue };
            b.set_cursor(Cursor::Before(resource.instr()));
            let index = b.iand_imm(descriptor.index, self.index_mask());
            let word = b.ior_imm(index, u64::from(number) << self.index_bits);
            b.replace(resource, word);
        }
        own.count() != 0
    }

    fn index_mask(&self) -> u64 {
        (1 << self.index_bits) - 1
    }
}

fn resource_index(b: &mut Builder<'_>, of: Descriptor, index: Value) -> Value {
    let index = if of.count == 1 { b.imm_u32(0) } else { index };
    let resource = b.resource_index(Shape::WORD, index, of.set, of.binding, of.descriptor_type, of.count);
    b.set_resource_type(resource, of.resource_type);
    resource
}
