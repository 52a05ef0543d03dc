//! The arrays through which memory is reached by offset: one for each type of access, all aliased.

use std::collections::{BTreeSet, HashMap};

use nir::{
    Access, ArrayType, BaseType, Builder, Constant, Decorations, Member, Mode, Name, StageFlags, StructFlags,
    Type, TypeKind, Value, Variable, VariableId,
};

use super::resources::{Binding, Descriptor};

/// A uniform buffer's array needs a length, and few devices bind more bytes than this.
const UNIFORM_BUFFER_SIZE: u32 = 65536;

/// The type of an array's elements: a scalar, or the vector that an atomic works on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Element {
    pub(super) base: BaseType,
    pub(super) components: u8,
}

impl Element {
    pub(super) fn uint(bit_size: u8) -> Self {
        Self { base: BaseType::uint(bit_size).unwrap_or(BaseType::Uint32), components: 1 }
    }

    pub(super) fn ty(self) -> Type {
        Type::vector(self.base, self.components)
    }

    pub(super) fn bytes(self) -> u32 {
        u32::from(self.base.bit_size() / 8) * u32::from(self.components)
    }
}

#[derive(Default)]
pub(super) struct Arrays {
    /// The elements that the accesses to each kind of memory ask for.
    wanted: BTreeSet<(Mode, Element)>,
    types: HashMap<(Mode, Element), Type>,
    variables: HashMap<(Mode, Option<Binding>, Element), VariableId>,
}

impl Arrays {
    pub(super) fn want(&mut self, mode: Mode, element: Element) {
        self.wanted.insert((mode, element));
    }

    fn wanted(&self, mode: Mode) -> impl Iterator<Item = Element> + '_ {
        self.wanted.iter().filter(move |entry| entry.0 == mode).map(|entry| entry.1)
    }

    /// The element that an access gets. Push constants and scratch memory cannot alias, so they have only the smallest.
    pub(super) fn granted(&self, mode: Mode, wanted: Element) -> Element {
        let is_single = matches!(mode, Mode::PushConstant | Mode::Function);
        self.wanted(mode).filter(|_| is_single).min_by_key(|element| element.bytes()).unwrap_or(wanted)
    }

    /// Whether the array lies in a block. Shared memory needs that, and a device feature with it, only to alias.
    fn has_block(&self, mode: Mode) -> bool {
        mode != Mode::Function && (mode != Mode::Shared || self.wanted(mode).nth(1).is_some())
    }

    /// A deref of the array of these elements, in a buffer or in the only memory of its mode.
    pub(super) fn deref(
        &mut self,
        b: &mut Builder<'_>,
        (mode, descriptor): (Mode, Option<Descriptor>),
        element: Element,
        access: Access,
    ) -> Value {
        let ty = self.ty(b, mode, element);
        let whole = match descriptor {
            Some(Descriptor::Deref(descriptor)) => b.deref_cast(descriptor, mode, ty),
            Some(Descriptor::Bound(binding, index)) => {
                let variable = self.variable(b, (mode, Some(binding), element), ty, access);
                binding.element(b, variable, index)
            }
            None => {
                let variable = self.variable(b, (mode, None, element), ty, access);
                b.deref_var(variable)
            }
        };
        if self.has_block(mode) { b.deref_struct(whole, 0) } else { whole }
    }

    fn ty(&mut self, b: &mut Builder<'_>, mode: Mode, element: Element) -> Type {
        let (has_block, shader) = (self.has_block(mode), b.shader_mut());
        *self.types.entry((mode, element)).or_insert_with(|| {
            let bytes = match mode {
                Mode::Ubo => UNIFORM_BUFFER_SIZE,
                Mode::PushConstant => shader.properties().push_constant_size().max(1),
                Mode::Shared => shader.properties().shared_size().max(1),
                Mode::Function => shader.properties().scratch_size().max(1),
                _ => 0,
            };
            let array = ArrayType::new(element.ty(), bytes.div_ceil(element.bytes()));
            if !has_block {
                return shader.add_type(TypeKind::Array(array));
            }
            let array = shader.add_type(TypeKind::Array(array.with_stride(element.bytes())));
            let member = Member::new(array).with_decorations(Decorations::new().with_offset(0));
            shader.add_struct(Name::NONE, StructFlags::BLOCK, [member])
        })
    }

    fn variable(
        &mut self,
        b: &mut Builder<'_>,
        key: (Mode, Option<Binding>, Element),
        ty: Type,
        access: Access,
    ) -> VariableId {
        let (mode, binding, _) = key;
        let id = *self.variables.entry(key).or_insert_with(|| {
            let is_zeroed = mode == Mode::Shared
                && b.shader().properties().flags().contains(StageFlags::ZERO_SHARED_MEMORY);
            let aliased = Decorations::new().with_access(Access::ALIASED | Access::NON_WRITEABLE);
            let variable = match binding {
                Some(binding) => binding.variable(b, mode, ty, aliased),
                None => Variable::new(mode, ty).with_initializer(is_zeroed.then_some(Constant::NULL)),
            };
            b.shader_mut().add_variable(variable)
        });
        // A storage buffer is as coherent as any access to it, and read-only if all are.
        let variable = *b.shader().variable(id);
        let mut flags = variable.decorations().access() | access & (Access::COHERENT | Access::VOLATILE);
        flags -= Access::NON_WRITEABLE - access;
        let flags = if mode == Mode::Ssbo { flags } else { Access::empty() };
        b.shader_mut().set_variable(id, variable.with_decorations(variable.decorations().with_access(flags)));
        id
    }
}
