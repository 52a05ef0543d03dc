//! The variables for memory that is accessed by offset.
//!
//! SPIR-V has no byte addressing, so each buffer becomes several aliased arrays, one for each type that is accessed in
//! it.

use std::collections::{BTreeSet, HashMap};

use nir::{
    Access, ArrayType, BaseType, Builder, Constant, Decorations, Layouts, Literal, Member, Mode, Name,
    Shader, Shape, StageFlags, StructFlags, Type, TypeKind, Value, Variable, VariableId,
};

use super::resources::{Binding, Descriptor};

/// The bytes of a uniform buffer whose size is unknown. Its array needs a length, and few devices bind more.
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

    /// The offset of an array of these. A pipeline layout need not cover push constants before those that are read.
    pub(super) fn start(self, shader: &Shader, mode: Mode) -> u32 {
        let first_used =
            if mode == Mode::PushConstant { shader.properties().push_constant_start() } else { 0 };
        first_used - first_used % self.bytes()
    }
}

/// What all the accesses to one binding do.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// The bytes that those with a constant offset reach.
    constant_end: u64,
    has_dynamic_offsets: bool,
    is_written: bool,
}

/// What the type of a block depends on, besides its elements.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Extent {
    /// 0 for a runtime array.
    bytes: u32,
    is_read_only: bool,
}

#[derive(Default)]
pub(super) struct Arrays {
    /// The elements that the accesses to each kind of memory ask for.
    wanted: BTreeSet<(Mode, Element)>,
    usage: HashMap<Binding, Usage>,
    /// The size of the largest uniform block that the shader declares at each set and binding.
    declared_sizes: HashMap<(u32, u32), u64>,
    /// The size of the largest shader record that it declares.
    record_size: u32,
    types: HashMap<(Mode, Element, Extent), Type>,
    variables: HashMap<(Mode, Option<Binding>, Element), VariableId>,
}

impl Arrays {
    pub(super) fn new(shader: &Shader) -> Self {
        let (mut arrays, layouts) = (Self::default(), Layouts::new(shader));
        for (_, variable) in shader.variables().filter(|(_, variable)| variable.mode() == Mode::Ubo) {
            let place = variable.decorations();
            let key = (place.set().unwrap_or(0), place.binding().unwrap_or(0));
            let block = shader.without_arrays(variable.ty());
            // An untyped variable, or a block that ends in a runtime array, takes all that is bound.
            let is_open = shader.members(block).last().is_none_or(
                |last| matches!(shader.type_kind(last.ty()), TypeKind::Array(array) if array.length() == 0),
            );
            let size = if is_open { UNIFORM_BUFFER_SIZE.into() } else { layouts.size(block) };
            let largest = arrays.declared_sizes.entry(key).or_default();
            *largest = size.max(*largest);
        }
        let records = shader.variables().filter(|(_, variable)| variable.mode() == Mode::ShaderRecord);
        let record_size = records.map(|(_, record)| layouts.size(record.ty())).max();
        Self { record_size: record_size.unwrap_or(0).try_into().unwrap_or(u32::MAX), ..arrays }
    }

    /// Notes an access that may reach a binding. `end` is the offset just past it, if that is a constant.
    pub(super) fn note_access(&mut self, binding: Binding, end: Option<u64>, writes: bool) {
        let usage = self.usage.entry(binding).or_default();
        usage.constant_end = usage.constant_end.max(end.unwrap_or(0));
        usage.has_dynamic_offsets |= end.is_none();
        usage.is_written |= writes;
    }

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
        match mode {
            Mode::Shared => self.wanted(mode).nth(1).is_some(),
            mode => matches!(mode, Mode::Ubo | Mode::Ssbo | Mode::PushConstant | Mode::ShaderRecord),
        }
    }

    /// A deref of the array of these elements, in a buffer or in the only memory of its mode.
    pub(super) fn deref(
        &mut self,
        b: &mut Builder<'_>,
        (mode, descriptor): (Mode, Option<Descriptor>),
        element: Element,
        access: Access,
    ) -> Value {
        let binding = match descriptor {
            Some(Descriptor::Bound(binding, _)) => Some(binding),
            _ => None,
        };
        let ty = self.ty(b, mode, element, self.extent(b.shader(), mode, binding));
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

    fn extent(&self, shader: &Shader, mode: Mode, binding: Option<Binding>) -> Extent {
        let usage = binding.and_then(|binding| self.usage.get(&binding)).copied();
        let bytes = match mode {
            Mode::Ubo => {
                binding.zip(usage).map_or(UNIFORM_BUFFER_SIZE, |(it, usage)| self.uniform_size(it, usage))
            }
            Mode::PushConstant => shader.properties().push_constant_size().max(1),
            Mode::Shared => shader.properties().shared_size().max(1),
            Mode::Function => shader.properties().scratch_size().max(1),
            Mode::ShaderRecord => self.record_size.max(1),
            Mode::ConstantData => (shader.constant_data().len() as u32).max(1),
            _ => shader.properties().payload_size(mode).map_or(0, |size| size.max(1)),
        };
        // A stage without the feature for stores needs `NonWritable`. On the member, it leaves the resource type alone.
        Extent { bytes, is_read_only: mode == Mode::Ssbo && usage.is_some_and(|usage| !usage.is_written) }
    }

    /// The size of a uniform block. It must not exceed what the shader declared, because a descriptor heap may map the
    /// block to push data, which it must then fit in.
    fn uniform_size(&self, binding: Binding, usage: Usage) -> u32 {
        let declared = self.declared_sizes.get(&(binding.set, binding.binding)).copied();
        let dynamic_end =
            if usage.has_dynamic_offsets { declared.unwrap_or(UNIFORM_BUFFER_SIZE.into()) } else { 1 };
        u32::try_from(dynamic_end.max(usage.constant_end)).unwrap_or(u32::MAX)
    }

    fn ty(&mut self, b: &mut Builder<'_>, mode: Mode, element: Element, extent: Extent) -> Type {
        let (has_block, shader) = (self.has_block(mode), b.shader_mut());
        *self.types.entry((mode, element, extent)).or_insert_with(|| {
            // A wide element must not extend a uniform block past the last whole element that an access can reach.
            let start = element.start(shader, mode);
            let length = match mode {
                Mode::Ubo => (extent.bytes / element.bytes()).max(1),
                Mode::PushConstant => extent.bytes.saturating_sub(start).div_ceil(element.bytes()).max(1),
                _ => extent.bytes.div_ceil(element.bytes()),
            };
            let array = ArrayType::new(element.ty(), length);
            if !has_block {
                return shader.add_type(TypeKind::Array(array));
            }
            let array = shader.add_type(TypeKind::Array(array.with_stride(element.bytes())));
            let access = if extent.is_read_only { Access::NON_WRITEABLE } else { Access::empty() };
            let member = Member::new(array)
                .with_decorations(Decorations::new().with_offset(start).with_access(access));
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
            let variable = match binding {
                Some(binding) => binding.variable(b, mode, ty, Decorations::new()),
                None if mode == Mode::ConstantData => {
                    Variable::new(Mode::Private, ty).with_initializer(Some(constant_words(b.shader_mut())))
                }
                None => Variable::new(mode, ty).with_initializer(is_zeroed.then_some(Constant::NULL)),
            };
            b.shader_mut().add_variable(variable)
        });
        if mode == Mode::Ssbo {
            // A storage buffer is as coherent as any access to it.
            let variable = *b.shader().variable(id);
            let flags = variable.decorations().access()
                | Access::ALIASED
                | access & (Access::COHERENT | Access::VOLATILE);
            b.shader_mut()
                .set_variable(id, variable.with_decorations(variable.decorations().with_access(flags)));
        }
        id
    }
}

/// The shader's constant data, as an array of at least one word.
fn constant_words(shader: &mut Shader) -> Constant {
    let mut bytes: Vec<u8> = shader.constant_data().collect();
    bytes.resize(bytes.len().max(1).next_multiple_of(4), 0);
    let words =
        bytes.as_chunks().0.iter().map(|&word| Literal::new(Shape::WORD, [u32::from_le_bytes(word).into()]));
    let parts: Vec<Constant> = words.map(|word| shader.add_literal_constant(&word)).collect();
    shader.add_aggregate_constant(&parts)
}
