//! Derefs, as SPIR-V pointers and access chains.
//!
//! Array and struct derefs write no code of their own. Each access follows its chain back to a root, such as a
//! variable, a cast or a phi, and writes one access chain from there. A root in global memory is held as its 64-bit
//! address.

use nir::{
    Access, BaseType, Deref, DerefKind, InstrKind, Layouts, Mode, Shape, Type, TypeKind, Value, VariableId,
};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::{Emitter, Typed};
use crate::module::{Id, Target};
use crate::{Error, Result};

/// SPIR-V's limit on the indices of an access chain.
const MAX_STEPS: usize = 255;

/// A deref, as its root and the steps from there.
pub(super) struct Chain {
    pub(super) root: Value,
    /// The array and struct derefs, from the root on.
    pub(super) steps: Vec<DerefKind>,
    /// What the chain points to. A cast to one half of a combined sampler does not change that.
    pub(super) shape: Shape,
}

/// A pointer in the output.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub(super) id: Id,
    pub(super) mode: Mode,
    pub(super) pointee: Type,
    pub(super) is_untyped: bool,
}

impl Emitter<'_, '_> {
    /// Writes a deref that is the root of its chains. Any other is left to the accesses that use it.
    pub(super) fn deref(&mut self, value: Value, deref: Deref) -> Result<Option<Typed>> {
        let id = match deref.kind() {
            _ if self.is_transparent(deref) => return Ok(None),
            DerefKind::Select(condition, then, otherwise) => {
                let ty = self.value_type(self.body.shape(value), BaseType::Uint64)?;
                let operands =
                    [self.get_uint(condition), self.pointer_value(then)?, self.pointer_value(otherwise)?];
                self.op(Op::Select, ty, &operands)
            }
            DerefKind::PtrAsArray(parent, index, stride) => self.step_pointer(parent, index, stride)?,
            DerefKind::Cast(source) => return self.cast_pointer(source, deref),
            _ => return Ok(None),
        };
        Ok(Some(Typed::pointer(id)))
    }

    /// Whether a deref points to just what its parent does.
    fn is_transparent(&self, deref: Deref) -> bool {
        match deref.kind() {
            DerefKind::PtrAsArray(_, index, _) => self.body.const_bits(index) == Some(0),
            DerefKind::Cast(source) => {
                let source = self.body.shape(source);
                let is_combined =
                    matches!(self.shader.type_kind(source.pointee()), TypeKind::CombinedSampler(_));
                source.mode() == Some(deref.mode()) && (source.pointee() == deref.ty() || is_combined)
            }
            _ => false,
        }
    }

    fn cast_pointer(&mut self, source: Value, cast: Deref) -> Result<Option<Typed>> {
        let (from, to) = (self.body.shape(source), cast.mode());
        let id = match from.mode() {
            None if to == Mode::Global => self.address(source)?,
            // The ray instructions convert the address themselves.
            None if self.shader.type_kind(cast.ty()) == TypeKind::AccelerationStructure => return Ok(None),
            Some(_) if self.shader.type_kind(from.pointee()) == TypeKind::BufferDescriptor(to) => {
                let (ty, descriptor) =
                    (self.decls.pointer_type(to, cast.ty(), 0)?, self.pointer_value(source)?);
                self.op(Op::BufferPointerEXT, ty, &[descriptor])
            }
            Some(mode)
                if mode == to
                    && (matches!(mode, Mode::Global | Mode::Uniform) || self.decls.is_untyped(mode)) =>
            {
                self.pointer_value(source)?
            }
            _ => {
                return Err(Error::unsupported(format_args!(
                    "a cast from {from} to {to} memory of another type"
                )));
            }
        };
        Ok(Some(Typed::pointer(id)))
    }

    /// A 64-bit address from one integer or from two halves.
    pub(super) fn address(&mut self, value: Value) -> Result<Id> {
        let shape = self.body.shape(value);
        match (shape.bit_size(), shape.components()) {
            (64, 1) => self.get_any(value, BaseType::Uint64),
            (32, 2) => {
                let halves = self.get_converted(value, BaseType::Uint32);
                Ok(self.bitcast(halves, BaseType::Uint64, 1).id)
            }
            _ => Err(Error::unsupported(format_args!("an address of {shape} bits"))),
        }
    }

    /// Moves a pointer by whole elements.
    fn step_pointer(&mut self, parent: Value, index: Value, stride: u32) -> Result<Id> {
        let base = self.strided_pointer(parent, stride)?;
        let (ty, index) = (self.decls.pointer_type(base.mode, base.pointee, 0)?, self.get_uint(index));
        if base.is_untyped {
            if matches!(base.mode, Mode::Ssbo | Mode::Shared) {
                self.decls.require_variable_pointers(base.mode)?;
            }
            let element = self.decls.memory_type(base.mode, base.pointee)?;
            return Ok(self.op(Op::UntypedPtrAccessChainKHR, ty, &[element, base.id, index]));
        }
        let moved = self.op(Op::PtrAccessChain, ty, &[base.id, index]);
        if base.mode == Mode::Global {
            return Ok(self.address_of_pointer(moved, base.pointee));
        }
        self.decls.require_variable_pointers(base.mode)?;
        Ok(moved)
    }

    fn address_of_pointer(&mut self, pointer: Id, pointee: Type) -> Id {
        let (op, ty) = (self.decls.address_conversion(pointee), self.decls.vector_type(BaseType::Uint64, 1));
        self.op(op, ty, &[pointer])
    }

    /// A stride in bytes, where 0 stands for the pointee's own.
    pub(super) fn stride_of(&mut self, pointer: Shape, stride: u32) -> u64 {
        match stride {
            0 => self
                .functions
                .layouts
                .get_or_insert_with(|| Layouts::new(self.shader))
                .padded_size(pointer.pointee()),
            _ => stride.into(),
        }
    }

    /// A pointer whose type has a stride, which is where SPIR-V's pointer arithmetic looks for it.
    pub(super) fn strided_pointer(&mut self, value: Value, stride: u32) -> Result<Pointer> {
        let chain = self.chain(value)?;
        let has_layout = chain.shape.mode().is_some_and(|mode| self.decls.has_explicit_layout(mode));
        let stride = if has_layout { self.stride_of(chain.shape, stride) } else { 0 };
        self.follow(
            &chain,
            Access::empty(),
            u32::try_from(stride).map_err(|_| Error::limit("bytes in a stride", u32::MAX))?,
        )
    }

    /// Walks a deref back to its root.
    pub(super) fn chain(&self, value: Value) -> Result<Chain> {
        let mut chain = Chain { root: value, steps: Vec::new(), shape: self.body.shape(value) };
        for _ in 0..=MAX_STEPS {
            let deref = self.body.as_deref(chain.root);
            match deref.and_then(|deref| Some((deref, deref.parent()?))) {
                Some((deref, parent))
                    if matches!(deref.kind(), DerefKind::Array(..) | DerefKind::Struct(..)) =>
                {
                    chain.steps.push(deref.kind());
                    chain.root = parent;
                }
                Some((deref, parent)) if self.is_transparent(deref) => {
                    chain.root = parent;
                    if chain.steps.is_empty() {
                        chain.shape = self.body.shape(parent);
                    }
                }
                _ => {
                    chain.steps.reverse();
                    return Ok(chain);
                }
            }
        }
        Err(Error::limit("steps in an access chain", MAX_STEPS))
    }

    /// Whether a value is a deref whose root is undefined, so that an access through it may be left out.
    pub(super) fn is_undefined_pointer(&self, value: Value) -> bool {
        self.body.shape(value).is_pointer()
            && self.chain(value).is_ok_and(|chain| self.body.is_undef(chain.root))
    }

    /// The pointer for one access.
    pub(super) fn pointer(&mut self, value: Value, access: Access) -> Result<Pointer> {
        let chain = self.chain(value)?;
        self.follow(&chain, access, 0)
    }

    /// A typed pointer into a variable, even where the other pointers to its kind of memory are untyped.
    pub(super) fn typed_pointer(&mut self, value: Value) -> Result<Id> {
        let (chain, mut indices) = (self.chain(value)?, Vec::new());
        let root = self.root(chain.root, &mut indices)?;
        if root.is_untyped {
            return Err(Error::unsupported("an untyped pointer where SPIR-V needs a typed one"));
        }
        indices.extend(Vec::from_iter(chain.steps.iter().map(|&step| self.index(step))));
        let pointee = self.decls.memory_type(root.mode, chain.shape.pointee())?;
        let ty = self.decls.pointer_to(root.mode, Some(pointee), 0)?;
        Ok(self.op(Op::AccessChain, ty, &[&[root.id], &indices[..]].concat()))
    }

    /// A deref as a value that is stored, passed on or merged.
    pub(super) fn pointer_value(&mut self, value: Value) -> Result<Id> {
        let chain = self.chain(value)?;
        if chain.shape.mode() != Some(Mode::Global) {
            return Ok(self.follow(&chain, Access::empty(), 0)?.id);
        }
        if chain.steps.is_empty() {
            return self.root_value(chain.root);
        }
        let pointer = self.follow(&chain, Access::empty(), 0)?;
        Ok(self.address_of_pointer(pointer.id, pointer.pointee))
    }

    /// Writes the access chain. A stride other than 0 decorates the type of the result.
    fn follow(&mut self, chain: &Chain, access: Access, stride: u32) -> Result<Pointer> {
        let mut indices = Vec::new();
        let root = self.root(chain.root, &mut indices)?;
        for &step in &chain.steps {
            indices.push(self.index(step));
        }
        let (mode, pointee) = (root.mode, chain.shape.pointee());
        let is_untyped = root.is_untyped || self.decls.is_untyped(mode);
        let mut pointer = Pointer { pointee, is_untyped, ..root };
        if !indices.is_empty() || stride != 0 || is_untyped != root.is_untyped {
            let ty = self.decls.pointer_type(mode, if is_untyped { Type::VOID } else { pointee }, stride)?;
            pointer.id = if is_untyped {
                let head = [self.decls.memory_type(mode, root.pointee)?, root.id];
                self.op(Op::UntypedAccessChainKHR, ty, &[&head, &indices[..]].concat())
            } else {
                self.op(Op::AccessChain, ty, &[&[root.id], &indices[..]].concat())
            };
            self.mark_descriptor_index(chain, pointer, access);
        }
        Ok(pointer)
    }

    fn index(&mut self, step: DerefKind) -> Id {
        match step {
            DerefKind::Struct(parent, index) => {
                let member = self.shader.member(self.body.shape(parent).pointee(), index);
                if let Some(built_in) = member.and_then(|member| member.decorations().built_in()) {
                    self.decls.access_built_in(built_in);
                }
                self.decls.word(index)
            }
            // An index is signed whatever its type, so any integer will do.
            DerefKind::Array(_, index) => match self.base_of(index) {
                Some(base) if base.is_integer() => self.get(index, base),
                _ => self.get_uint(index),
            },
            _ => unreachable!("a chain holds only array and struct derefs"),
        }
    }

    /// If a chain indexes an array of descriptors dynamically, declares the capability and any `NonUniform` decoration.
    fn mark_descriptor_index(&mut self, chain: &Chain, pointer: Pointer, access: Access) {
        let root = self.body.shape(chain.root).pointee();
        let Some([dynamic, non_uniform]) = self.decls.indexing_capabilities(pointer.mode, root) else {
            return;
        };
        let is_variable = self.variable_of(chain.root).is_some();
        let is_dynamic = matches!(chain.steps.first(), Some(&DerefKind::Array(_, index)) if self.body.as_const(index).is_none());

        if access.contains(Access::NON_UNIFORM) && (is_dynamic || !is_variable) {
            self.require(non_uniform);
            self.mark_non_uniform(pointer.id);
        } else if is_variable && is_dynamic {
            self.require(dynamic);
        }
    }

    pub(super) fn mark_non_uniform(&mut self, id: Id) {
        self.require(Capability::ShaderNonUniform);
        self.decorate(id, Decoration::NonUniform);
    }

    pub(super) fn variable_of(&self, root: Value) -> Option<VariableId> {
        match self.body.as_deref(root)?.kind() {
            DerefKind::Var(variable) => Some(variable),
            _ => None,
        }
    }

    /// The pointer that a chain starts from. It may point to a wrapper, whose index then goes into `indices`.
    fn root(&mut self, root: Value, indices: &mut Vec<Id>) -> Result<Pointer> {
        let shape = self.body.shape(root);
        let (mode, pointee) =
            (shape.mode().ok_or_else(|| Error::invalid("an integer is used as a deref"))?, shape.pointee());
        let mut id = self.root_value(root)?;
        let is_cast =
            self.body.as_deref(root).is_some_and(|deref| matches!(deref.kind(), DerefKind::Cast(_)));
        let is_untyped = match self.variable_of(root) {
            Some(_) => pointee == Type::VOID,
            None => pointee == Type::VOID || self.decls.is_untyped(mode) || is_cast && mode == Mode::Uniform,
        };
        if mode == Mode::Global {
            let (ty, is_wrapped) = self.decls.address_target(pointee)?;
            id = self.op(if self.decls.has_int64 { Op::ConvertUToPtr } else { Op::Bitcast }, ty, &[id]);
            if is_wrapped {
                indices.push(self.decls.word(0));
            }
        }
        Ok(Pointer { id, mode, pointee, is_untyped })
    }

    fn root_value(&mut self, root: Value) -> Result<Id> {
        if let Some(variable) = self.variable_of(root) {
            return self.variable(variable);
        }
        if let Some(held) = self.held(root) {
            return Ok(held.id);
        }
        let ty = self.value_type(self.body.shape(root), BaseType::Uint64)?;
        let op =
            if matches!(self.body.kind(root), InstrKind::Const(_)) { Op::ConstantNull } else { Op::Undef };
        Ok(self.decls.module.constant(op, ty, &[]))
    }

    /// The id of a variable, which is declared at its first use.
    fn variable(&mut self, variable: VariableId) -> Result<Id> {
        let declaration = self.shader.variable(variable);
        if declaration.mode() != Mode::Function {
            if let Some(built_in) = declaration.decorations().built_in() {
                self.decls.access_built_in(built_in);
            }
            return self.decls.variable(variable);
        }
        if let Some(&id) = self.local_ids.get(&variable) {
            return Ok(id);
        }
        let ty = self.decls.memory_type(Mode::Function, declaration.ty())?;
        let (pointer, id) = (self.decls.pointer_to(Mode::Function, Some(ty), 0)?, self.decls.module.new_id());
        self.locals.push(Op::Variable, &[pointer, id, StorageClass::Function as u32], &[]);
        self.decls.module.name(Target::Id(id), self.shader.text(declaration.name()));
        self.decls.decorate_variable(id, declaration)?;
        self.local_ids.insert(variable, id);
        Ok(id)
    }
}
