//! Applying the driver's pipeline layout, with descriptors of any width.
//!
//! Until here a descriptor is a *resource*, one word, which phis, selects, memory and the loops for non-uniform access
//! can carry. This pass replaces the resource where an instruction *uses* it, with the part of the descriptor that the
//! instruction needs. [`choices`] deals with a resource whose binding is known only at run time.

mod choices;
mod uses;

use choices::Choices;
use uses::{DescriptorUse, descriptor_uses};

use super::descriptors::{Descriptor, describe};
use super::memory::Offset;
use super::{all_or_nothing, remove_dead_code, unsupported};
use crate::analysis::MemoryAccess;
use crate::hash::WordMap;
use crate::passes::walk::{check_limit, try_grow_each_function};
use crate::passes::{Error, Hooks, Options};
use crate::{Builder, Cursor, Instr, Shader, Shape, Value};

numbered_enum! {
    /// What a [`PipelineLayout`] is asked to build for a descriptor.
    pub enum DescriptorPart {
        /// What an access takes to reach a buffer, a texture, an image or an acceleration structure: a scalar or a
        /// vector of any size. An access to a buffer takes one that is not a word through `wide_resource`. Without an
        /// answer, the `resource_index` stays.
        Handle = 0 "handle",
        /// The same for a sampler, also that of a combined one. Without an answer, it is the handle.
        Sampler = 1 "sampler",
        /// The device address of a buffer, of 32 or 64 bits. Without an answer, `buffer_address` reads the handle.
        Address = 2 "address",
        /// The bytes in a buffer's bound range, as a word. Without an answer, it is `buffer_size` of the handle, less
        /// the dynamic offset.
        Size = 3 "size",
        /// A word that is added to every offset in a buffer and to its address, and that is a multiple of the target's
        /// buffer alignment. Without an answer, it is 0.
        DynamicOffset = 4 "dynamic_offset",
    }
}

/// Where a driver keeps its descriptors. [`Hooks::pipeline_layout`] hands it to `finalize`.
///
/// ```
/// use nir::passes::{Descriptor, DescriptorPart, Error, PipelineLayout};
/// use nir::{Access, Builder, Shape, Value};
///
/// /// A table with an address and a size for each buffer. Its own address is in the first push constants.
/// struct Table;
///
/// impl PipelineLayout for Table {
///     fn build(&mut self, b: &mut Builder<'_>, of: Descriptor, part: DescriptorPart) -> Result<Option<Value>, Error> {
///         let (shape, field) = match part {
///             DescriptorPart::Address => (Shape::scalar(64), 0),
///             DescriptorPart::Size => (Shape::WORD, 8),
///             _ => return Ok(None),
///         };
///         let zero = b.imm_u32(0);
///         let table = b.load_push_constant(Shape::scalar(64), zero, Access::empty(), 8);
///         let element = b.imul_imm(of.index(), 16);
///         let offset = b.iadd_imm(element, u64::from(of.binding()) * 1024 + field);
///         let offset = b.u2u(offset, 64);
///         let address = b.iadd(table, offset);
///         Ok(Some(b.load_global_constant(shape, address, Access::empty(), 8)))
///     }
/// }
/// ```
pub trait PipelineLayout {
    /// Builds one part of a descriptor at the cursor, or builds nothing and gives `None`. What it builds is optimised
    /// and lowered to the target afterwards. It may not use derefs or other descriptors.
    ///
    /// # Errors
    /// Any, such as one from [`Error::from_driver`] for a binding that the layout lacks. It ends `finalize`.
    fn build(
        &mut self,
        b: &mut Builder<'_>,
        descriptor: Descriptor,
        part: DescriptorPart,
    ) -> Result<Option<Value>, Error>;
}

pub(in crate::passes) fn run(
    shader: &mut Shader,
    options: &Options,
    hooks: &mut dyn Hooks,
) -> Result<bool, Error> {
    let Some(layout) = hooks.pipeline_layout() else { return Ok(false) };
    all_or_nothing(shader, |shader| {
        shader.record_bindings();
        let choices = Choices::new(shader);
        let progress = try_grow_each_function(shader, |b| {
            let mut lowering =
                Lowering { options, layout: &mut *layout, choices: &choices, parts: WordMap::default() };
            Ok(b.try_for_each(|b, instr| lowering.visit(b, instr))? | choices.number_resources(b))
        })?;
        Ok(progress && remove_dead_code(shader) | true)
    })
}

struct Lowering<'a> {
    options: &'a Options,
    layout: &'a mut dyn PipelineLayout,
    choices: &'a Choices,
    /// The layout's answers for each `resource_index`. They are built next to it, and so serve all its uses.
    parts: WordMap<(Value, DescriptorPart), Option<Value>>,
}

impl Lowering<'_> {
    fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> Result<bool, Error> {
        let bound = b.bound();
        let mut progress = false;
        for used in descriptor_uses(b, instr) {
            check_limit(b)?;
            progress |= self.lower(b, used)?;
        }
        Ok(progress || b.bound() != bound)
    }

    fn lower(&mut self, b: &mut Builder<'_>, used: DescriptorUse) -> Result<bool, Error> {
        let Some(value) = self.resolve(b, used, used.part)? else { return Ok(false) };
        if matches!(used.part, DescriptorPart::Address | DescriptorPart::Size) {
            b.replace_instr(used.instr, Some(value));
            return Ok(true);
        }
        let Some(access) = MemoryAccess::of(b, used.instr) else {
            b.set_source(used.instr, used.position, value);
            return Ok(value != used.resource);
        };
        let start = self.resolve(b, used, DescriptorPart::DynamicOffset)?;
        if let Some(start) = start {
            let is_folded = self.options.target.memory.max_offset(access.mode) > 0;
            let offset = Offset::of(b, &access, is_folded).after(b, start).build(b);
            b.set_source(access.instr, access.position, offset);
        }
        let resource = as_resource(b, value);
        b.set_source(used.instr, used.position, resource);
        Ok(start.is_some() || value != used.resource)
    }

    /// The value that a use needs, or `None` where it stays as it is.
    fn resolve(
        &mut self,
        b: &mut Builder<'_>,
        used: DescriptorUse,
        part: DescriptorPart,
    ) -> Result<Option<Value>, Error> {
        let choices = self.choices;
        choices.for_each_binding(b, used, |b, resource| match part {
            DescriptorPart::DynamicOffset => self.ask(b, resource, part),
            DescriptorPart::Address | DescriptorPart::Size => self.query(b, used, resource),
            _ => self.handle(b, resource, part).map(Some),
        })
    }

    fn handle(&mut self, b: &mut Builder<'_>, resource: Value, part: DescriptorPart) -> Result<Value, Error> {
        match self.ask(b, resource, part)? {
            None if part == DescriptorPart::Sampler => self.handle(b, resource, DescriptorPart::Handle),
            answer => Ok(answer.unwrap_or(resource)),
        }
    }

    /// The result of a `buffer_address` or a `buffer_size`.
    fn query(
        &mut self,
        b: &mut Builder<'_>,
        used: DescriptorUse,
        resource: Value,
    ) -> Result<Option<Value>, Error> {
        let (part, Some(result)) = (used.part, b.result(used.instr)) else { return Ok(None) };
        let bit_size = b.shape(result).bit_size();
        let answer = self.ask(b, resource, part)?.map(|answer| b.u2u(answer, bit_size));
        if answer.is_some() && part == DescriptorPart::Size {
            return Ok(answer);
        }
        let start = self.ask(b, resource, DescriptorPart::DynamicOffset)?.map(|start| b.u2u(start, bit_size));
        let whole = match answer {
            Some(answer) => answer,
            None => {
                let handle = self.handle(b, resource, DescriptorPart::Handle)?;
                if start.is_none() && handle == used.resource {
                    return Ok(None);
                }
                let resource = as_resource(b, handle);
                let query = b.duplicate(used.instr);
                b.set_source(query, 0, resource);
                Value(query.0)
            }
        };
        Ok(Some(match start {
            Some(start) if part == DescriptorPart::Size => b.usub_sat(whole, start),
            Some(start) => b.iadd(whole, start),
            None => whole,
        }))
    }

    /// The layout's answer for a `resource_index`.
    fn ask(
        &mut self,
        b: &mut Builder<'_>,
        resource: Value,
        part: DescriptorPart,
    ) -> Result<Option<Value>, Error> {
        if let Some(&answer) = self.parts.get(&(resource, part)) {
            return Ok(answer);
        }
        let Some(descriptor) = describe(b, resource.instr()) else { return Ok(None) };
        let (cursor, flags) = (b.cursor(), b.alu_flags());
        b.set_cursor(Cursor::After(resource.instr()));
        let answer = self.layout.build(b, descriptor, part)?;
        b.set_cursor(cursor);
        b.set_alu_flags(flags);
        if answer.is_some_and(|answer| !b.contains(answer.instr()) || !fits(part, b.shape(answer))) {
            return Err(unsupported(format!("the pipeline layout gave a {part} of the wrong shape")));
        }
        self.parts.insert((resource, part), answer);
        Ok(answer)
    }
}

fn fits(part: DescriptorPart, shape: Shape) -> bool {
    match part {
        DescriptorPart::Handle | DescriptorPart::Sampler => shape.is_bits() && shape.bit_size() >= 8,
        DescriptorPart::Address => shape == Shape::WORD || shape == Shape::scalar(64),
        DescriptorPart::Size | DescriptorPart::DynamicOffset => shape == Shape::WORD,
    }
}

/// A buffer's handle as the word that its accesses and queries take.
fn as_resource(b: &mut Builder<'_>, handle: Value) -> Value {
    if b.shape(handle) == Shape::WORD { handle } else { b.wide_resource(Shape::WORD, handle) }
}
