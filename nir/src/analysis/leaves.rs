//! Splits the declared inputs and outputs into *leaves*: the scalars and vectors that they hold, cut at the end of each
//! slot. Each leaf knows its slot, its stream and where transform feedback captures it.

use crate::{
    BaseType, Decorations, Layouts, Mode, Qualifiers, Shader, Slot, StructFlags, Type, TypeKind, VariableId,
};

/// Far more than any device has. It bounds the work for lengths that the input merely claims.
pub(crate) const MAX_PARTS: usize = 1 << 16;

/// The part of a scalar or vector that lies in one slot.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub(crate) variable: VariableId,
    pub(crate) mode: Mode,
    pub(crate) slot: Slot,
    /// The element of a built-in array. It is 0 for a location.
    pub(crate) element: u32,
    /// The first component and their number, both in units of 32 bits.
    pub(crate) component: u32,
    pub(crate) words: u32,
    pub(crate) base: BaseType,
    pub(crate) qualifiers: Qualifiers,
    pub(crate) stream: u32,
    pub(crate) feedback: Option<Feedback>,
}

/// A place in a transform-feedback buffer.
#[derive(Clone, Copy)]
pub(crate) struct Feedback {
    pub(crate) buffer: u32,
    pub(crate) offset: u32,
    pub(crate) stride: u32,
}

/// The leaves of the variables of these modes, in order. Gives `None` if they have over [`MAX_PARTS`] parts.
pub(crate) fn leaves(shader: &Shader, modes: &[Mode]) -> Option<Vec<Leaf>> {
    let mut walk = Walk {
        shader,
        layouts: Layouts::new(shader),
        leaves: Vec::new(),
        parts: 0,
        offset: 0,
        is_in_block: false,
    };
    for (id, _) in shader.variables().filter(|(_, variable)| modes.contains(&variable.mode)) {
        walk.variable(id)?;
    }
    Some(walk.leaves)
}

/// A variable, or a member, element or column of one.
#[derive(Clone, Copy)]
struct Part {
    ty: Type,
    /// Its own decorations, and those that it inherits. It has an offset only if it is captured.
    decorations: Decorations,
    /// The slots of the array elements before it.
    shift: u32,
    /// Whether no struct lies around it.
    is_outermost: bool,
    /// In an array of blocks, each goes to the buffer after that of the one before it.
    blocks_before: u32,
}

struct Walk<'a> {
    shader: &'a Shader,
    layouts: Layouts,
    leaves: Vec<Leaf>,
    parts: usize,
    /// Where the next captured leaf goes in its buffer.
    offset: u32,
    /// Whether the variable is a block or an array of them.
    is_in_block: bool,
}

impl Walk<'_> {
    fn variable(&mut self, id: VariableId) -> Option<()> {
        let variable = self.shader.variable(id);
        let vertex = self.shader.part_type(variable.ty, 0).filter(|_| variable.is_arrayed(self.shader));
        let (ty, decorations) = (vertex.unwrap_or(variable.ty), variable.decorations);
        self.offset = decorations.offset().unwrap_or(0);
        self.is_in_block = match self.shader.type_kind(self.shader.without_arrays(ty)) {
            // A plain struct that has no offset itself can only be captured member by member, as a block is.
            TypeKind::Struct(it) => it.flags.contains(StructFlags::BLOCK) || decorations.offset().is_none(),
            _ => false,
        };
        let root = Part { ty, decorations, shift: 0, is_outermost: true, blocks_before: 0 };
        // Each entry is a part, the next of its own parts, and that one's location if it is a member.
        let mut stack = vec![(root, 0, decorations.location())];
        while let Some((whole, index, location)) = stack.pop() {
            let kind = self.shader.type_kind(whole.ty);
            if index == 0 && self.layouts.alignment(whole.ty) == 8 {
                // Whatever holds a 64-bit number starts at a multiple of 8.
                self.offset = self.offset.saturating_add(7) & !7;
            }
            match kind {
                TypeKind::Scalar(base) => self.vector(id, whole, base, 1),
                TypeKind::Vector(vector) => self.vector(id, whole, vector.base(), vector.components()),
                _ if index < kind.length().unwrap_or(0) => {
                    self.parts += 1;
                    let part = match kind.element() {
                        Some(element) => self.element(whole, element, index),
                        None => self.member(whole, index, location)?,
                    };
                    let first = part.decorations.location();
                    let next = first.map(|first| first.saturating_add(self.layouts.locations(part.ty)));
                    stack.extend([(whole, index + 1, next), (part, 0, first)]);
                }
                _ => {}
            }
            if self.parts > MAX_PARTS {
                return None;
            }
        }
        Some(())
    }

    /// Whether this is a block or an array of blocks, whose members each say where they are captured.
    fn is_block(&self, part: Part) -> bool {
        part.is_outermost && self.is_in_block
    }

    fn element(&mut self, whole: Part, ty: Type, index: u32) -> Part {
        let slots = self.layouts.locations(ty).saturating_mul(index);
        let mut part = Part { ty, shift: whole.shift.saturating_add(slots), ..whole };
        if self.is_block(whole) {
            self.offset = whole.decorations.offset().unwrap_or(0);
            part.blocks_before = whole.blocks_before.saturating_mul(self.length(whole)).saturating_add(index);
        }
        part
    }

    fn length(&self, part: Part) -> u32 {
        self.shader.type_kind(part.ty).length().unwrap_or(0)
    }

    fn member(&mut self, whole: Part, index: u32, location: Option<u32>) -> Option<Part> {
        let member = self.shader.member(whole.ty, index)?;
        let (own, outer) = (member.decorations, whole.decorations);
        // Inside a captured struct the members are tightly packed, whatever offsets they have.
        let offset = own.offset().filter(|_| self.is_block(whole));
        self.offset = offset.unwrap_or(self.offset);
        let either = |inner: Option<u32>, outer: Option<u32>| inner.or(outer).unwrap_or(u32::MAX);
        let decorations = (outer.with_built_in(own.built_in().or(outer.built_in())))
            .with_qualifiers(own.qualifiers() | outer.qualifiers())
            .with_location(either(own.location(), location))
            .with_component(either(own.component(), outer.component()))
            .with_stream(either(own.stream(), outer.stream()))
            .with_xfb_buffer(either(own.xfb_buffer(), outer.xfb_buffer()))
            .with_xfb_stride(either(own.xfb_stride(), outer.xfb_stride()))
            .with_offset(either(offset, outer.offset()));
        Some(Part { ty: member.ty, decorations, is_outermost: false, ..whole })
    }

    fn vector(&mut self, variable: VariableId, part: Part, base: BaseType, components: u8) {
        let decorations = part.decorations;
        let mut position = decorations.component().unwrap_or(0);
        let end = position + u32::from(components) * u32::from(base.bit_size().max(32) / 32);
        while position < end {
            let (shift, component) = (part.shift.saturating_add(position / 4), position % 4);
            let words = (end - position).min(4 - component);
            let location = decorations.location().map_or(u32::MAX, |first| first.saturating_add(shift));
            let feedback = decorations.offset().and(decorations.xfb_buffer()).map(|buffer| Feedback {
                buffer: buffer.saturating_add(part.blocks_before),
                offset: self.offset,
                stride: decorations.xfb_stride().unwrap_or(0),
            });
            self.leaves.extend(Slot::of(decorations.with_location(location)).map(|slot| Leaf {
                variable,
                mode: self.shader.variable(variable).mode,
                slot,
                element: if decorations.built_in().is_some() { shift } else { 0 },
                component,
                words,
                base,
                qualifiers: decorations.qualifiers(),
                stream: decorations.stream().unwrap_or(0),
                feedback,
            }));
            self.offset = self.offset.saturating_add(4 * words);
            position += words;
        }
    }
}
