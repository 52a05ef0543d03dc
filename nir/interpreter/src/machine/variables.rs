//! Where each variable lives, and what it holds at the start.

use nir::{
    Access, BuiltIn, Constant, ConstantKind, FunctionId, Mode, Stage, StageFlags, StructFlags, Type,
    TypeKind, Variable, VariableId,
};

use super::Machine;
use super::interface::Varying;
use super::pointer::{Pointer, Root};
use super::subgroup::Invocation;
use crate::Descriptor;
use crate::error::Result;
use crate::memory::{Fill, Owner, REGION_SIZE, Space};
use crate::resources::MemoryId;
use crate::value::{Scalar, Vector};

/// The most bytes that are given to a payload that the caller did not set.
const PAYLOAD_SIZE: u64 = 1 << 16;
/// On generated inputs, a kernel's shared memory has this many parts of this size. The first holds its own variables, and
/// each other one a `local` argument.
const LOCAL_PARTS: u64 = 64;
const LOCAL_PART_SIZE: u64 = 1 << 20;

impl Machine<'_> {
    pub(super) fn variable(&mut self, id: VariableId) -> Result<Pointer> {
        self.pointers.variables.resize(self.shader.variable_bound(), None);
        if let Some(pointer) = self.pointers.variables[id.index()] {
            return Ok(pointer);
        }
        // An initializer may hold the address of another variable, so those are initialized from a list, not by recursion.
        let mut uninitialized = Vec::new();
        let pointer = self.place_variable(id, &mut uninitialized);
        while let Some(next) = uninitialized.pop() {
            self.initialize(next, &mut uninitialized)?;
        }
        Ok(pointer)
    }

    /// The start of the variable that has this location.
    pub(super) fn located_variable(&mut self, mode: Mode, location: u32) -> Result<Pointer> {
        self.charge(self.shader.variable_bound() as u64 / 16)?;
        let is_there = |it: &Variable| it.mode() == mode && it.decorations().location() == Some(location);
        let found = self.shader.variables().find(|(_, variable)| is_there(variable));
        let missing = || error!(OutOfBounds, "no {mode} variable has the location {location}");
        self.variable(found.ok_or_else(missing)?.0)
    }

    /// What lies at an offset of the memory that `load_uniform` reads.
    pub(super) fn uniform_at(&mut self, offset: Scalar) -> Result<Pointer> {
        self.charge(self.shader.variable_bound() as u64 / 16)?;
        let offset = self.require_defined(offset, "the address of an access")?;
        let uniforms = self.shader.variables().filter(|(_, variable)| variable.mode() == Mode::Uniform);
        let starts = uniforms.filter_map(|(id, it)| Some((u64::from(it.decorations().offset()?), id)));
        let (start, id) = starts
            .filter(|&(start, _)| start <= offset)
            .max_by_key(|&(start, _)| start)
            .ok_or_else(|| error!(OutOfBounds, "no uniform lies at byte {offset}"))?;
        Ok(self.variable(id)?.plus(offset - start))
    }

    fn place_variable(&mut self, id: VariableId, uninitialized: &mut Vec<VariableId>) -> Pointer {
        if let Some(pointer) = self.pointers.variables[id.index()] {
            return pointer;
        }
        uninitialized.push(id);
        let pointer = self.locate_variable(id, self.shader.variable(id));
        *self.pointers.variables[id.index()].insert(pointer)
    }

    fn locate_variable(&mut self, id: VariableId, variable: &Variable) -> Pointer {
        let (mode, decorations) = (variable.mode(), variable.decorations());
        let binding = Descriptor::new(decorations.set().unwrap_or(0), decorations.binding().unwrap_or(0));
        let is_loose_uniform = nir::DescriptorType::of(self.shader, mode, variable.ty()).is_none();
        Pointer::new(match (mode, decorations.built_in(), decorations.literal_sampler()) {
            (_, Some(BuiltIn::ResourceHeap), _) => Root::Heap(Descriptor::resource_heap()),
            (_, Some(BuiltIn::SamplerHeap), _) => Root::Heap(Descriptor::sampler_heap()),
            (_, _, Some(literal)) => Root::Sampler(literal),
            (Mode::ShaderIn | Mode::ShaderOut, ..) => Root::Varying(Varying::of_variable(self.shader, id)),
            (Mode::AtomicCounter, ..) => {
                return Pointer::new(Root::of(binding)).plus(decorations.offset().unwrap_or(0).into());
            }
            (Mode::Uniform, ..) if is_loose_uniform && variable.initializer().is_none() => {
                let space = Space::Uniform(decorations.location().unwrap_or(u32::MAX));
                let memory = self.resources.input_memory(space, Fill::Undefined, 0);
                self.generate_local_argument(variable, memory);
                Root::Memory(memory)
            }
            (Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::TileImage, ..)
                if variable.initializer().is_none() =>
            {
                // A kernel's image has no binding, so its position among the arguments serves as one.
                let argument = decorations.location().filter(|_| decorations.binding().is_none());
                let descriptor = argument.map_or(binding, |position| Descriptor::new(0, position));
                Root::Descriptor { descriptor, rest: variable.ty(), is_element: false }
            }
            _ => Root::Memory(self.variable_memory(id, variable)),
        })
    }

    /// Any other pointer argument is generated as a device address, when it is first read.
    fn generate_local_argument(&mut self, argument: &Variable, memory: MemoryId) {
        if let TypeKind::Pointer(Mode::Shared, _) = self.shader.type_kind(argument.ty())
            && let (Some(tag), Some(location)) = (self.local_tag(), argument.decorations().location())
        {
            let address = tag + (1 + u64::from(location) % (LOCAL_PARTS - 1)) * LOCAL_PART_SIZE;
            self.resources.change(memory, |memory| memory.add_initial(0, &address.to_le_bytes()));
        }
    }

    fn variable_memory(&mut self, id: VariableId, variable: &Variable) -> MemoryId {
        let owner = match variable.mode() {
            Mode::Function
            | Mode::Private
            | Mode::RayPayload
            | Mode::CallableData
            | Mode::HitObjectAttribute => Owner::Invocation,
            Mode::Shared if self.overlays_shared_memory(variable) => return self.block(Mode::Shared),
            Mode::Shared => Owner::Workgroup,
            Mode::TaskPayload if self.shader.stage() == Stage::Task => Owner::Workgroup,
            Mode::Global | Mode::Constant | Mode::Uniform => Owner::Run,
            mode => return self.block(mode),
        };
        let size = self.layout.size(variable.ty()).min(REGION_SIZE - 1);
        self.resources.memory_of(Space::Variable(id), owner, Fill::Undefined, size)
    }

    fn overlays_shared_memory(&self, variable: &Variable) -> bool {
        let kind = self.shader.type_kind(variable.ty());
        variable.mode() == Mode::Shared
            && matches!(kind, TypeKind::Struct(block) if block.flags().contains(StructFlags::BLOCK))
            && !variable.decorations().access().contains(Access::RESTRICT)
    }

    /// The only memory of a mode.
    pub(super) fn block(&mut self, mode: Mode) -> MemoryId {
        let (space, properties) = (Space::Block(mode), self.shader.properties());
        if let Some(memory) = self.resources.find(space) {
            return memory;
        }
        match mode {
            Mode::Shared => {
                let overlays = self
                    .shader
                    .variables()
                    .map(|it| it.1)
                    .filter(|variable| self.overlays_shared_memory(variable));
                let size = overlays
                    .map(|block| self.layout.size(block.ty()))
                    .fold(properties.shared_size().into(), u64::max);
                let is_zeroed = properties.flags().contains(StageFlags::ZERO_SHARED_MEMORY)
                    || self
                        .shader
                        .variables()
                        .any(|(_, it)| self.overlays_shared_memory(it) && it.initializer().is_some());
                let size =
                    if self.local_tag().is_some() { size.max(LOCAL_PARTS * LOCAL_PART_SIZE) } else { size };
                let fill = if is_zeroed { Fill::Zero } else { Fill::Undefined };
                self.resources.memory_of(space, Owner::Workgroup, fill, size.min(REGION_SIZE - 1))
            }
            Mode::Function | Mode::RayPayload | Mode::CallableData | Mode::HitObjectAttribute => {
                let size = properties.payload_size(mode).unwrap_or(properties.scratch_size());
                self.resources.memory_of(space, Owner::Invocation, Fill::Undefined, size.into())
            }
            Mode::TaskPayload if self.shader.stage() == Stage::Task => {
                let size = properties.task_payload_size().into();
                self.resources.memory_of(space, Owner::Workgroup, Fill::Undefined, size)
            }
            Mode::ConstantData => {
                let bytes: Vec<u8> = self.shader.constant_data().collect();
                let memory = self.resources.memory_of(space, Owner::Run, Fill::Undefined, bytes.len() as u64);
                self.resources.change(memory, |memory| memory.set_initial(0, &bytes));
                memory
            }
            Mode::PushConstant | Mode::ShaderRecord => self.resources.input_memory(space, Fill::Undefined, 0),
            _ => self.resources.input_memory(space, Fill::Undefined, PAYLOAD_SIZE),
        }
    }

    /// Makes an initializer the initial bytes of its variable. An output's is stored by each invocation instead.
    fn initialize(&mut self, id: VariableId, uninitialized: &mut Vec<VariableId>) -> Result {
        let (variable, start) = (self.shader.variable(id), self.place_variable(id, uninitialized));
        let (Root::Memory(memory), Some(initializer)) = (start.root, variable.initializer()) else {
            return Ok(());
        };
        if self.resources.memory(memory).owner == Owner::Outside {
            return Ok(());
        }
        self.resources.change(memory, |memory| memory.fill = Fill::Zero);
        if self.shader.constant_kind(initializer) == ConstantKind::Null {
            return Ok(());
        }
        self.for_each_constant_leaf(start, variable.ty(), initializer, |machine, pointer, ty, constant| {
            let value = match (constant, machine.shader.type_kind(ty)) {
                (ConstantKind::Literal(literal), _) => Vector::from(&literal),
                (ConstantKind::Address(target, offset), kind) => {
                    let target = machine.place_variable(target, uninitialized).plus(offset as u64);
                    match kind.shape().filter(|shape| !shape.is_pointer()) {
                        Some(shape) => Vector::of(shape, [machine.address(target)?]),
                        None => machine.pointers.encode(target),
                    }
                }
                _ => return Ok(()),
            };
            let (size, stride) = machine.component_layout(ty, value.shape());
            machine.resources.write(memory, |memory| {
                for (at, component) in (0..).zip(value.components()) {
                    let offset = pointer.offset.bits.wrapping_add(at * stride);
                    memory.set_initial(offset, &component.bits.to_le_bytes()[..size.into()]);
                }
            })
        })
    }

    /// A local starts undefined in each call.
    pub(super) fn forget_locals(&mut self, function: FunctionId, invocation: Invocation) -> Result {
        let locals = &self.program.function(function).locals;
        for &local in locals {
            if let Some(memory) = self.resources.find(Space::Variable(local)) {
                self.resources.change(memory, |memory| memory.move_region(invocation.position, None));
            }
        }
        self.charge(locals.len() as u64 / 4)
    }

    /// Visits the scalars, vectors and pointers of a constant, each with the pointer to its place.
    pub(super) fn for_each_constant_leaf(
        &mut self,
        start: Pointer,
        ty: Type,
        constant: Constant,
        mut visit: impl FnMut(&mut Self, Pointer, Type, ConstantKind) -> Result,
    ) -> Result {
        let part = |machine: &Self, (pointer, constant), ty, index: u32| {
            let constant = machine.shader.constant_part(constant, index).unwrap_or(Constant::NULL);
            (machine.part(pointer, ty, index.into()), constant)
        };
        self.for_each_leaf((start, constant), ty, part, |machine, (pointer, constant), ty| {
            visit(machine, pointer, ty, machine.shader.constant_kind(constant))
        })
    }

    /// Visits the parts of a type that have no parts themselves, taking a vector as one. `part` goes from what the caller
    /// knows of an aggregate to what it knows of one of its parts.
    pub(super) fn for_each_leaf<T: Copy>(
        &mut self,
        whole: T,
        ty: Type,
        part: impl Fn(&Self, T, Type, u32) -> T,
        mut visit: impl FnMut(&mut Self, T, Type) -> Result,
    ) -> Result {
        let mut pending = vec![(whole, ty, 0)];
        while let Some((item, ty, next)) = pending.pop() {
            self.charge(1)?;
            let length = match self.shader.type_kind(ty) {
                TypeKind::Vector(_) => None,
                TypeKind::CooperativeMatrix(matrix) => Some(self.layout.elements_per_invocation(matrix)),
                kind => kind.length(),
            };
            match (length, self.shader.part_type(ty, next)) {
                (None, _) => visit(self, item, ty)?,
                (Some(length), Some(part_type)) if next < length => {
                    pending.extend([(item, ty, next + 1), (part(self, item, ty, next), part_type, 0)]);
                }
                _ => {}
            }
        }
        Ok(())
    }
}
