//! A numbering of a shader's variables, types and constants that depends only on its contents.
//!
//! Handles tell the history: what was removed leaves a gap, and what a pass added comes last. The printer and the stored
//! form both go by this order instead, so equal shaders give equal text and equal bytes. The shader need not be valid.

use std::collections::hash_map::{Entry, HashMap};

use crate::print::listed;
use crate::{
    Constant, ConstantKind, DerefKind, FunctionId, Literal, Mode, Shader, Shape, Type, TypeKind, VariableId,
    index,
};

/// The number of what is not listed.
const UNLISTED: u32 = u32::MAX;
/// The number of a type whose parts are still being listed.
const OPEN: u32 = u32::MAX - 1;

#[derive(Default)]
pub(crate) struct Order {
    /// The globals and the unused locals in the order of their handles, and then the locals of each function in the order
    /// of their first use.
    pub(crate) variables: Vec<VariableId>,
    /// Where the locals of each function start among those, and then where the last end.
    local_starts: Vec<usize>,
    variable_numbers: Vec<u32>,
    /// The declared types that are in use, in the order of their first use, each after its parts.
    pub(crate) types: Vec<Type>,
    type_numbers: Vec<u32>,
    /// One of each set of equal constants that initializers reach, each after its parts. The null constant is first.
    pub(crate) constants: Vec<Constant>,
    constant_numbers: HashMap<Constant, u32>,
}

/// What two constants must share to be equal. Parts are given by their numbers.
#[derive(PartialEq, Eq, Hash)]
enum ConstantKey {
    Null,
    Literal(Shape, Vec<u64>),
    Aggregate(Vec<u32>),
    Splat(u32),
    Address(VariableId, i32),
}

impl Order {
    pub(crate) fn new(shader: &Shader) -> Self {
        let mut order = Self::default();
        order.list_variables(shader);
        order.list_types(shader);
        order.list_constants(shader);
        order
    }

    pub(crate) fn variable_number(&self, id: VariableId) -> Option<u32> {
        self.variable_numbers.get(id.index()).copied().filter(|&number| number != UNLISTED)
    }

    /// Scalars and plain vectors are not declared, and have no number.
    pub(crate) fn type_number(&self, ty: Type) -> Option<u32> {
        self.type_numbers.get(ty.declared_index()?).copied().filter(|&number| number != UNLISTED)
    }

    pub(crate) fn constant_number(&self, constant: Constant) -> u32 {
        self.constant_numbers.get(&constant).copied().unwrap_or(0)
    }

    /// The variables that no function owns.
    pub(crate) fn globals(&self) -> &[VariableId] {
        &self.variables[..self.local_starts[0]]
    }

    pub(crate) fn locals(&self, function: FunctionId) -> &[VariableId] {
        &self.variables[self.local_starts[function.index()]..self.local_starts[function.index() + 1]]
    }

    fn list_variables(&mut self, shader: &Shader) {
        let (mut is_owned, mut locals, mut ends) =
            (vec![false; shader.variable_bound()], Vec::new(), vec![0]);
        for body in shader.functions.iter().map(|function| &function.body) {
            for deref in listed(body).filter_map(|instr| body.as_deref(instr)) {
                if let DerefKind::Var(id) = deref.kind
                    && shader.get_variable(id).is_some_and(|variable| variable.mode == Mode::Function)
                    && !std::mem::replace(&mut is_owned[id.index()], true)
                {
                    locals.push(id);
                }
            }
            ends.push(locals.len());
        }
        self.variables = shader.variables().map(|(id, _)| id).filter(|id| !is_owned[id.index()]).collect();
        self.local_starts = ends.iter().map(|end| self.variables.len() + end).collect();
        self.variables.append(&mut locals);
        self.variable_numbers = vec![UNLISTED; shader.variable_bound()];
        for (number, id) in (0..).zip(&self.variables) {
            self.variable_numbers[id.index()] = number;
        }
    }

    fn list_types(&mut self, shader: &Shader) {
        self.type_numbers = vec![UNLISTED; shader.declared_types().count()];
        for position in 0..self.variables.len() {
            self.list_type(shader, shader.variable(self.variables[position]).ty);
        }
        for function in &shader.functions {
            function.params().for_each(|shape| self.list_type(shader, shape.pointee()));
            for instr in listed(&function.body) {
                let operand = function.body.as_intrinsic(instr).and_then(|it| it.get(index::Type));
                self.list_type(shader, function.body.at(instr).shape().pointee());
                self.list_type(shader, operand.unwrap_or(Type::VOID));
            }
        }
    }

    /// Marks a declared type as open, and returns whether it was not listed yet.
    fn open(&mut self, ty: Type) -> bool {
        let number = ty.declared_index().and_then(|index| self.type_numbers.get_mut(index));
        number.filter(|number| **number == UNLISTED).map(|number| *number = OPEN).is_some()
    }

    fn list_type(&mut self, shader: &Shader, root: Type) {
        let mut open = Vec::from_iter(self.open(root).then_some((root, 0)));
        while let Some((ty, position)) = open.pop() {
            let part = match shader.type_kind(ty) {
                TypeKind::Array(array) => (position == 0).then_some(array.element),
                TypeKind::Pointer(_, pointee) => (position == 0).then_some(pointee),
                _ => shader.member(ty, position).map(|member| member.ty),
            };
            if let Some(part) = part {
                open.push((ty, position + 1));
                open.extend(self.open(part).then_some((part, 0)));
            } else if let Some(index) = ty.declared_index() {
                self.type_numbers[index] = self.types.len() as u32;
                self.types.push(ty);
            }
        }
    }

    fn list_constants(&mut self, shader: &Shader) {
        self.constants.push(Constant::NULL);
        let initializers = self.variables.iter().rev().filter_map(|&id| shader.variable(id).initializer);
        // Each constant, and whether its parts have been listed.
        let mut pending: Vec<(Constant, bool)> = initializers.map(|constant| (constant, false)).collect();
        let mut numbers = HashMap::new();
        while let Some((constant, has_parts)) = pending.pop() {
            if has_parts {
                let number = match self.key(shader, constant) {
                    ConstantKey::Null => 0,
                    key => *numbers.entry(key).or_insert(self.constants.len() as u32),
                };
                self.constants.extend((number as usize == self.constants.len()).then_some(constant));
                self.constant_numbers.insert(constant, number);
            } else if let Entry::Vacant(unseen) = self.constant_numbers.entry(constant) {
                unseen.insert(0);
                let parts = Vec::from_iter(shader.constants.stored_parts(constant));
                pending.push((constant, true));
                pending.extend(parts.into_iter().rev().map(|part| (part, false)));
            }
        }
    }

    fn key(&self, shader: &Shader, constant: Constant) -> ConstantKey {
        let bits = |literal: Literal| ConstantKey::Literal(literal.shape(), literal.components().collect());
        match shader.constant_kind(constant) {
            ConstantKind::Null => ConstantKey::Null,
            ConstantKind::Literal(literal) => bits(literal),
            ConstantKind::Aggregate(_) => ConstantKey::Aggregate(
                shader.constants.stored_parts(constant).map(|part| self.constant_number(part)).collect(),
            ),
            ConstantKind::Splat(part) => ConstantKey::Splat(self.constant_number(part)),
            ConstantKind::Address(variable, offset) => ConstantKey::Address(variable, offset),
        }
    }
}

/// The position of each instruction and marker in its list, by its index. The edges of a phi go by this order.
pub(crate) fn positions(body: &crate::Body) -> Vec<u32> {
    let mut positions = vec![0; body.bound()];
    for (position, instr) in (0..).zip(listed(body)) {
        positions[instr.index()] = position;
    }
    positions
}
