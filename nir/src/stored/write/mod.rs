//! Writes a valid shader: its declarations here, and its functions' instructions in `code`.

mod code;

use std::collections::HashMap;

use super::Options;
use super::bytes::{Put, put_bytes};
use super::format::{ConstantTag, TypeTag, reference, shape};
use crate::analysis::EarlierUses;
use crate::order::Order;
use crate::{
    Constant, ConstantKind, FunctionId, Linkage, Literal, Name, Shader, Shape, Type, TypeKind, VariableId,
};

struct Writer<'a> {
    shader: &'a Shader,
    options: &'a Options,
    order: &'a Order,
    /// The reference to each text that has been written. Finding it by its name saves hashing a long text again.
    texts: HashMap<&'a str, u32>,
    names: HashMap<Name, u32>,
    out: Vec<u8>,
}

/// Appends a shader to `out`.
pub(super) fn shader(shader: &Shader, options: &Options, out: Vec<u8>) -> Vec<u8> {
    let order = &Order::new(shader);
    let mut w = Writer { shader, options, order, texts: HashMap::new(), names: HashMap::new(), out };
    w.put((shader.stage(), *shader.properties()));
    w.list(shader.spec_constants(), |w, constant| {
        w.put((constant.id, (constant.ty, constant.bits)));
        w.name(constant.name);
    });
    put_bytes(&shader.constant_data, &mut w.out);
    w.list(shader.declared_intrinsics(), |w, (_, info)| {
        put_bytes(info.name().as_bytes(), &mut w.out);
        info.sources.put(&mut w.out);
        w.put(info.result);
        info.indices.put(&mut w.out);
        w.put(info.effects);
    });
    w.list(order.types.iter().copied(), Writer::declared_type);
    w.list(order.constants[1..].iter().copied(), Writer::constant);
    w.list(order.variables.iter().copied(), Writer::variable);
    w.list(shader.earlier_uses.as_deref(), Writer::earlier_uses);
    w.list(shader.function_ids(), Writer::signature);
    w.put(shader.entry_point().map(|id| id.0));
    shader.functions.iter().for_each(|function| w.code(&function.body));
    w.out
}

impl Writer<'_> {
    fn put(&mut self, item: impl Put) {
        item.put(&mut self.out);
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let items = items.into_iter();
        self.put(items.len());
        items.for_each(|item| write(self, item));
    }

    fn text(&mut self, name: Name) {
        let next = reference::FIRST_LISTED + self.texts.len() as u32;
        let number = *self.names.entry(name).or_insert_with(|| match self.shader.text(name) {
            "" => reference::NOTHING,
            text => *self.texts.entry(text).or_insert(next),
        });
        if number == next {
            self.put(reference::SPELLED);
            put_bytes(self.shader.text(name).as_bytes(), &mut self.out);
        } else {
            self.put(number);
        }
    }

    /// A text that may be left out.
    fn name(&mut self, name: Name) {
        self.text(if self.options.names { name } else { Name::NONE });
    }

    fn ty(&mut self, ty: Type) {
        match (self.order.type_number(ty), ty.as_plain()) {
            (Some(number), _) => self.put(reference::FIRST_LISTED + number),
            (None, Some(base_and_components)) => self.put((reference::SPELLED, base_and_components)),
            (None, None) => self.put(reference::NOTHING),
        }
    }

    fn shape(&mut self, shape: Shape) {
        match (shape.mode(), shape.bit_size().checked_ilog2()) {
            (Some(mode), _) => {
                self.put((shape::POINTER, mode));
                self.ty(shape.pointee());
            }
            (None, Some(log2)) => self.put(u32::from(shape.components()) * shape::PER_COMPONENT + log2),
            (None, None) => self.put(shape::NONE),
        }
    }

    fn literal(&mut self, literal: Literal) {
        self.shape(literal.shape());
        literal.components().for_each(|bits| self.put(bits));
    }

    fn variable_number(&self, id: VariableId) -> u32 {
        self.order.variable_number(id).expect("a valid shader names no removed variable")
    }

    fn declared_type(&mut self, ty: Type) {
        match self.shader.type_kind(ty) {
            TypeKind::Void | TypeKind::Scalar(_) => unreachable!("these have fixed handles"),
            TypeKind::Vector(vector) => self.put((TypeTag::StridedVector, vector)),
            TypeKind::Matrix(matrix) => {
                self.put((TypeTag::Matrix, (matrix.base, [matrix.rows, matrix.columns])));
                self.put((matrix.stride, matrix.row_major));
            }
            TypeKind::Array(array) => {
                self.put(TypeTag::Array);
                self.ty(array.element);
                self.put([array.length, array.stride]);
            }
            TypeKind::Struct(structure) => {
                self.put(TypeTag::Struct);
                self.name(structure.name);
                self.put(structure.flags);
                self.list(self.shader.members(ty), |w, member| {
                    w.ty(member.ty);
                    w.name(member.name);
                    w.put(member.decorations);
                });
            }
            TypeKind::Texture(image) => self.put((TypeTag::Texture, image)),
            TypeKind::Image(image) => self.put((TypeTag::Image, image)),
            TypeKind::Sampler => self.put(TypeTag::Sampler),
            TypeKind::CombinedSampler(image) => self.put((TypeTag::CombinedSampler, image)),
            TypeKind::Pointer(mode, pointee) => {
                self.put((TypeTag::Pointer, mode));
                self.ty(pointee);
            }
            TypeKind::AccelerationStructure => self.put(TypeTag::AccelerationStructure),
            TypeKind::RayQuery => self.put(TypeTag::RayQuery),
            TypeKind::HitObject => self.put(TypeTag::HitObject),
            TypeKind::Tensor(tensor) => self.put((TypeTag::Tensor, tensor)),
            TypeKind::CooperativeMatrix(matrix) => self.put((TypeTag::CooperativeMatrix, matrix)),
            TypeKind::BufferDescriptor(mode) => self.put((TypeTag::BufferDescriptor, mode)),
        }
    }

    fn constant(&mut self, constant: Constant) {
        let (constants, order) = (&self.shader.constants, self.order);
        match constants.kind(constant) {
            ConstantKind::Null => unreachable!("the null constant has a fixed number"),
            ConstantKind::Literal(literal) => {
                self.put(ConstantTag::Literal);
                self.literal(literal);
            }
            ConstantKind::Aggregate(count) => {
                self.put((ConstantTag::Aggregate, count));
                constants.stored_parts(constant).for_each(|part| self.put(order.constant_number(part)));
            }
            ConstantKind::Splat(part) => self.put((ConstantTag::Splat, order.constant_number(part))),
            ConstantKind::Address(id, offset) => {
                self.put((ConstantTag::Address, [self.variable_number(id), offset as u32]))
            }
        }
    }

    fn variable(&mut self, id: VariableId) {
        let variable = self.shader.variable(id);
        self.put(variable.mode);
        self.ty(variable.ty);
        self.name(variable.name);
        self.put((
            variable.decorations,
            variable.initializer.map(|constant| self.order.constant_number(constant)),
        ));
    }

    /// What was recorded of a variable that has since been removed is left out.
    fn earlier_uses(&mut self, uses: &EarlierUses) {
        let number = |id| self.order.variable_number(id);
        let mut parts = Vec::from_iter(
            uses.parts().filter_map(|((id, member), usage)| Some(((number(id)?, member), usage))),
        );
        let mut laid_out =
            Vec::from_iter(uses.laid_out.iter().filter_map(|(&id, &usage)| Some((number(id)?, usage))));
        parts.sort_unstable_by_key(|entry| entry.0);
        laid_out.sort_unstable_by_key(|entry| entry.0);
        parts.put(&mut self.out);
        laid_out.put(&mut self.out);
    }

    fn signature(&mut self, id: FunctionId) {
        let function = self.shader.function(id);
        if function.linkage == Linkage::Internal && self.shader.entry_point() != Some(id) {
            self.name(function.name);
        } else {
            self.text(function.name);
        }
        self.put((function.linkage, function.hint));
        self.list(function.params(), Self::shape);
    }
}
