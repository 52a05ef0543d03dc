//! The first half of [`ShaderInfo`](super::ShaderInfo): a scan of the code that notes what each instruction touches.
//!
//! For each function, one pass traces every deref and resource back to its variable or binding. A second pass adds each
//! instruction's [`Usage`] to the origins of its sources. What an intrinsic does follows from the family and the effects
//! in its table row, so a new op needs no case here, and a new family does not compile without one.

use std::collections::{BTreeMap, BTreeSet};

use super::{Binding, Features, Usage, Varying};
use crate::code::Class;
use crate::{
    Access, AluOp, Body, BuiltIn, Deref, DerefKind, DescriptorType, Effects, Instr, InstrKind, Intrinsic,
    IntrinsicFamily as Family, IntrinsicOp, Mode, Name, ResourceType, Scope, Shader, Slot, Tex, TexFamily,
    TexSrc, Type, Value, VariableId, index,
};

/// A variable, and the member of its outermost struct if one is chosen.
pub(super) type Part = (VariableId, Option<u32>);
/// A set, a binding, and what it is declared to hold.
pub(super) type BindingKey = (u32, u32, DescriptorType, ResourceType);
/// A component and a slot.
pub(super) type VaryingKey = (u32, Slot);

/// How the derefs of each variable are used.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartUsages(BTreeMap<Part, Usage>);

impl PartUsages {
    pub(super) fn add(&mut self, part: Part, usage: Usage) {
        *self.0.entry(part).or_default() |= usage;
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Part, Usage)> {
        self.0.iter().map(|(&part, &usage)| (part, usage))
    }

    /// The usage of a member, including that of its variable as a whole, or the usage of all parts of a variable.
    pub(super) fn of(&self, (id, member): Part) -> Usage {
        match member {
            None => self.0.range((id, None)..=(id, Some(u32::MAX))).map(|(_, usage)| *usage).collect(),
            Some(_) => [None, member].iter().filter_map(|&part| self.0.get(&(id, part)).copied()).collect(),
        }
    }

    pub(crate) fn is_used(&self, id: VariableId) -> bool {
        !self.of((id, None)).is_empty()
    }
}

/// What a pointer or a resource leads back to.
#[derive(Clone, Copy)]
enum Origin {
    Unknown,
    Part(Part),
    /// Somewhere in a variable that is cast to another type.
    Cast(Part),
    Resource(BindingKey),
}

/// What the code touches. The `lowered_` maps hold the accesses that no longer name a variable.
#[derive(Default)]
pub(super) struct Scan {
    pub(super) parts: PartUsages,
    pub(super) lowered_bindings: BTreeMap<BindingKey, Binding>,
    pub(super) lowered_inputs: BTreeMap<VaryingKey, Varying>,
    pub(super) lowered_outputs: BTreeMap<VaryingKey, Varying>,
    pub(super) system_values: BTreeSet<BuiltIn>,
    pub(super) features: Features,
    /// The origin of each value of the current function.
    origins: Vec<Origin>,
    /// The variables that a lowered instruction may name by their mode and location.
    located: BTreeMap<(Mode, u32), VariableId>,
}

/// The usage of memory whose pointer goes where the scan cannot follow.
const ESCAPE: Usage = Usage::ESCAPES.union(Usage::READ).union(Usage::WRITE);

impl Scan {
    pub(super) fn new(shader: &Shader) -> Self {
        let mut scan = Self::default();
        if shader.earlier_uses.is_some() {
            let others =
                shader.variables().filter(|(_, it)| !matches!(it.mode(), Mode::ShaderIn | Mode::ShaderOut));
            scan.located =
                others.filter_map(|(id, it)| Some(((it.mode(), it.decorations().location()?), id))).collect();
        }
        for variable in shader.constants.addresses() {
            scan.parts.add((variable, None), ESCAPE);
        }
        for body in shader.function_ids().map(|function| shader.function(function).body()) {
            scan.origins = vec![Origin::Unknown; body.bound()];
            // A phi may use a deref that comes after it, so all origins are found first.
            for (instr, this) in body.ordered() {
                if matches!(this.class(), Class::Deref | Class::Intrinsic) {
                    scan.trace(body, instr);
                }
            }
            for (instr, this) in body.ordered() {
                // Most arithmetic reads nothing that has an origin.
                let has_origin =
                    |source| !matches!(scan.origins[body.current(source).index()], Origin::Unknown);
                if !matches!(this.class(), Class::Alu | Class::Const) || this.any_source(has_origin) {
                    scan.visit(shader, body, instr);
                }
            }
        }
        scan
    }

    fn trace(&mut self, body: &Body, instr: Instr) {
        self.origins[instr.index()] = match body.kind(instr) {
            InstrKind::Deref(deref) => self.deref_origin(deref),
            InstrKind::Intrinsic(intrinsic) => self.resource_origin(intrinsic).unwrap_or(Origin::Unknown),
            _ => Origin::Unknown,
        };
    }

    fn deref_origin(&self, deref: Deref) -> Origin {
        match (deref.kind(), deref.parent().map_or(Origin::Unknown, |parent| self.origins[parent.index()])) {
            (DerefKind::Var(variable), _) => Origin::Part((variable, None)),
            (DerefKind::Struct(_, member), Origin::Part((variable, None))) => {
                Origin::Part((variable, Some(member)))
            }
            (DerefKind::Cast(_) | DerefKind::PtrAsArray(..), Origin::Part((variable, _))) => {
                Origin::Cast((variable, None))
            }
            (_, parent) => parent,
        }
    }

    /// What a lowered resource stands for. It also notes the binding of a `resource_index`.
    fn resource_origin(&mut self, intrinsic: Intrinsic<'_>) -> Option<Origin> {
        if matches!(intrinsic.op(), IntrinsicOp::VARIABLE_RESOURCE | IntrinsicOp::VARIABLE_ADDRESS) {
            let place = (intrinsic.get(index::Mode)?, intrinsic.get(index::Base)?);
            return self.located.get(&place).map(|&variable| Origin::Cast((variable, None)));
        }
        let unused = Binding {
            set: intrinsic.get(index::DescriptorSet)?,
            binding: intrinsic.get(index::Binding)?,
            descriptor_type: intrinsic.get(index::DescriptorType)?,
            resource_type: intrinsic.resource_type()?,
            count: intrinsic.get(index::Range)?,
            variable: None,
            name: Name::NONE,
            usage: Usage::empty(),
        };
        self.lowered_bindings.entry(unused.key()).or_insert(unused);
        Some(Origin::Resource(unused.key()))
    }

    /// Adds a usage to the variable or binding that a value leads back to.
    fn touch(&mut self, value: Value, usage: Usage) {
        match self.origins[value.index()] {
            Origin::Unknown => {}
            Origin::Part(part) | Origin::Cast(part) => self.parts.add(part, usage),
            Origin::Resource(key) => {
                if let Some(binding) = self.lowered_bindings.get_mut(&key) {
                    binding.usage |= usage;
                }
            }
        }
    }

    fn visit(&mut self, shader: &Shader, body: &Body, instr: Instr) {
        if let Some(tex) = body.as_tex(instr) {
            return self.tex(&tex);
        }
        let usage = match body.kind(instr) {
            InstrKind::Intrinsic(intrinsic) => return self.intrinsic(shader, body, intrinsic),
            // A child deref inherits the origin, so only its own uses count.
            InstrKind::Deref(deref) if deref.parent().is_some() => return,
            // Lowering turns `deref_equal` into a comparison of resources.
            InstrKind::Alu(alu) if matches!(alu.op(), AluOp::IEQ | AluOp::INE) => Usage::QUERY,
            _ => ESCAPE,
        };
        for value in body.sources(instr) {
            self.touch(value, usage);
        }
    }

    fn tex(&mut self, tex: &Tex) {
        let mut usage = match tex.op().family() {
            TexFamily::Sample | TexFamily::Gather => Usage::SAMPLE,
            TexFamily::Fetch => Usage::READ,
            TexFamily::Query => Usage::QUERY,
        };
        usage.set(Usage::COMPARE, tex.is_shadow());
        for handle in [TexSrc::Texture, TexSrc::Sampler].into_iter().filter_map(|role| tex.src(role)) {
            self.touch(handle, usage);
        }
        if tex.has_implicit_derivatives() {
            self.features |= Features::DERIVATIVES;
        }
    }

    fn intrinsic(&mut self, shader: &Shader, body: &Body, intrinsic: Intrinsic<'_>) {
        let effects = shader.intrinsic_info(intrinsic.op()).map_or(Effects::empty(), |info| info.effects());
        for (position, value) in intrinsic.srcs().enumerate() {
            let mut usage = source_usage(intrinsic.op(), effects, position);
            // A bounds check needs the size of the buffer.
            if position == 0
                && intrinsic.get(index::Access).is_some_and(|it| it.contains(Access::BOUNDS_CHECKED))
            {
                usage |= Usage::QUERY;
            }
            self.touch(value, usage);
            if usage.contains(Usage::WRITE)
                && position == 0
                && is_external(intrinsic, body.shape(value).mode())
            {
                self.features |= Features::WRITES_MEMORY;
            }
        }
        self.features |= features(intrinsic, effects);
        match intrinsic.op().family() {
            Family::SystemValue => self.system_values.extend(intrinsic.get(index::BuiltIn)),
            Family::Io => self.lowered_varying(shader, body, intrinsic, effects),
            _ => {}
        }
    }

    /// Notes an access to a lowered input or output.
    fn lowered_varying(&mut self, shader: &Shader, body: &Body, intrinsic: Intrinsic<'_>, effects: Effects) {
        // Inputs are constant, so only accesses to outputs have memory effects.
        let is_output = effects.intersects(Effects::READS_MEMORY | Effects::WRITES_MEMORY);
        let mode = if is_output { Mode::ShaderOut } else { Mode::ShaderIn };
        let Some((slot, varying)) = accessed_varying(shader, body, intrinsic, mode) else { return };
        let varyings = if is_output { &mut self.lowered_outputs } else { &mut self.lowered_inputs };
        varyings.entry((varying.component, slot)).or_insert(varying).usage |= varying.usage;
    }
}

/// Describes the input or output that an intrinsic of the `Io` family accesses.
fn accessed_varying(
    shader: &Shader,
    body: &Body,
    intrinsic: Intrinsic<'_>,
    mode: Mode,
) -> Option<(Slot, Varying)> {
    let (slot, component) = (intrinsic.get(index::Slot)?, intrinsic.get(index::Component)?);
    let (usage, base, shape) = match intrinsic.get(index::DestType) {
        Some(base) => (Usage::READ, base, intrinsic.shape()),
        None => (Usage::WRITE, intrinsic.get(index::SourceType)?, body.shape(intrinsic.srcs().last()?)),
    };
    // The offset is the last source but for the value of a store.
    let offset = intrinsic.src(intrinsic.srcs().len().checked_sub(1 + usize::from(usage == Usage::WRITE))?);
    let (slot, _) = shader.properties().unmerged(mode, slot, body.const_bits(offset).unwrap_or(0) as u32);
    let (ty, qualifiers) = (Type::vector(base, shape.components()), intrinsic.get(index::Qualifiers)?);
    Some((
        slot,
        Varying { slot: Some(slot), component, variable: None, name: Name::NONE, ty, qualifiers, usage },
    ))
}

/// What an intrinsic does to the memory that one of its sources names.
///
/// This relies on a convention of the table: the memory that an op writes is its first source.
fn source_usage(op: IntrinsicOp, effects: Effects, position: usize) -> Usage {
    let mut access = Usage::empty();
    access.set(Usage::READ, effects.contains(Effects::READS_MEMORY));
    access.set(Usage::WRITE, effects.contains(Effects::WRITES_MEMORY));
    match (op.family(), position) {
        (Family::Declared, _) => access | Usage::ESCAPES,
        // The result stands for the memory, and is not traced further.
        (Family::Address | Family::Descriptor, _) => ESCAPE,
        // Nor is a pointer or a resource that is the value of a store.
        (_, 1) if matches!(op, IntrinsicOp::STORE_DEREF | IntrinsicOp::STORE_REG) => ESCAPE,
        (Family::Atomic, 0) => access | Usage::ATOMIC,
        // These may write a payload or a hit object, but only read the acceleration structure.
        _ if op.scene_position() == Some(position) => Usage::READ,
        (Family::RayTracing | Family::HitObject, _) => access,
        (Family::ImageProcessing, _) => Usage::SAMPLE,
        // Both pointers are in one array, so only their offsets count.
        _ if op == IntrinsicOp::DEREF_DIFFERENCE => Usage::empty(),
        (_, 0) if access.contains(Usage::WRITE) => Usage::WRITE,
        _ if effects.intersects(Effects::READS_MEMORY | Effects::DIVERGENT) => Usage::READ,
        _ => Usage::QUERY,
    }
}

/// Whether the memory that an intrinsic's first source names outlives the shader.
fn is_external(intrinsic: Intrinsic<'_>, mode: Option<Mode>) -> bool {
    let mode = mode.or(intrinsic.op().by_deref().map(|(_, mode)| mode));
    intrinsic.get(index::Image).is_some()
        || intrinsic.op().family() == Family::Tensor
        || matches!(mode, Some(Mode::Ssbo | Mode::Global | Mode::Generic | Mode::AtomicCounter))
}

/// What a pipeline must prepare for because of this intrinsic, apart from its writes to memory.
fn features(intrinsic: Intrinsic<'_>, effects: Effects) -> Features {
    match intrinsic.op().family() {
        Family::Discard
            if effects.contains(Effects::NO_RETURN) || intrinsic.op() == IntrinsicOp::TERMINATE_IF =>
        {
            Features::DISCARD
        }
        Family::Discard => Features::DISCARD | Features::DEMOTE,
        Family::Barrier if waits(intrinsic) => Features::CONTROL_BARRIERS,
        Family::Atomic => Features::ATOMICS,
        Family::Derivative => Features::DERIVATIVES,
        Family::Subgroup => Features::SUBGROUPS,
        Family::RayQuery => Features::RAY_QUERIES,
        Family::HitObject => Features::HIT_OBJECTS,
        Family::RayTracing if intrinsic.info().is_some_and(|info| info.source_name(0) == Some("object")) => {
            Features::HIT_OBJECTS
        }
        Family::Abort => Features::ABORT,
        Family::CooperativeMatrix => Features::COOPERATIVE_MATRICES,
        Family::Declared
        | Family::Memory
        | Family::PointerQuery
        | Family::Address
        | Family::Barrier
        | Family::Emit
        | Family::Interpolation
        | Family::Image
        | Family::RayTracing
        | Family::State
        | Family::Print
        | Family::Descriptor
        | Family::Io
        | Family::Barycentric
        | Family::SystemValue
        | Family::Tensor
        | Family::ImageProcessing
        | Family::Opaque
        | Family::Register => Features::empty(),
    }
}

/// Whether a barrier waits for other invocations.
fn waits(barrier: Intrinsic<'_>) -> bool {
    barrier.op() != IntrinsicOp::BARRIER_ARRIVE
        && barrier.get(index::ExecutionScope).is_some_and(|scope| scope != Scope::Invocation)
}
