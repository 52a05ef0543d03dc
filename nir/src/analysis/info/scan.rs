//! One walk over the code that notes what each instruction touches.

use std::collections::{BTreeMap, BTreeSet};

use super::{Binding, Features, Usage, Varying};
use crate::{
    Access, AluOp, Body, BuiltIn, Deref, DerefKind, DescriptorType, Effects, Instr, InstrKind, Intrinsic,
    IntrinsicOp, Mode, Name, ResourceType, Scope, Shader, Slot, Tex, TexOp, TexSrc, Type, Value, VariableId,
    index,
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

    /// How a member is used, alone or with the whole variable, or how any part of a variable is.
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
    /// Somewhere in a variable that is seen as another type.
    Cast(Part),
    Resource(BindingKey),
}

#[derive(Default)]
pub(super) struct Scan {
    pub(super) parts: PartUsages,
    pub(super) lowered_bindings: BTreeMap<BindingKey, Binding>,
    pub(super) lowered_inputs: BTreeMap<VaryingKey, Varying>,
    pub(super) lowered_outputs: BTreeMap<VaryingKey, Varying>,
    pub(super) system_values: BTreeSet<BuiltIn>,
    pub(super) features: Features,
    origins: Vec<Origin>,
}

const ESCAPE: Usage = Usage::ESCAPES.union(Usage::READ).union(Usage::WRITE);

impl Scan {
    pub(super) fn new(shader: &Shader) -> Self {
        let mut scan = Self::default();
        shader.constants.addresses().for_each(|variable| scan.parts.add((variable, None), ESCAPE));
        for body in shader.functions.iter().map(|function| &function.body) {
            scan.origins = vec![Origin::Unknown; body.bound()];
            body.instrs().for_each(|instr| scan.trace(body, instr));
            body.instrs().for_each(|instr| scan.visit(shader, body, instr));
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
        match (deref.kind, deref.parent().map_or(Origin::Unknown, |parent| self.origins[parent.index()])) {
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

    fn resource_origin(&mut self, intrinsic: Intrinsic<'_>) -> Option<Origin> {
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

    fn touch(&mut self, value: Value, usage: Usage) {
        match self.origins[value.index()] {
            Origin::Unknown => {}
            Origin::Part(part) | Origin::Cast(part) => self.parts.add(part, usage),
            Origin::Resource(key) => {
                self.lowered_bindings.entry(key).and_modify(|binding| binding.usage |= usage);
            }
        }
    }

    fn visit(&mut self, shader: &Shader, body: &Body, instr: Instr) {
        match body.kind(instr) {
            InstrKind::Deref(deref) if deref.parent().is_some() => {}
            InstrKind::Intrinsic(intrinsic) => self.intrinsic(shader, body, intrinsic),
            InstrKind::Tex => body.as_tex(instr).iter().for_each(|tex| self.tex(tex)),
            // This is what `deref_equal` becomes.
            InstrKind::Alu(alu) if matches!(alu.op(), AluOp::IEQ | AluOp::INE) => {
                body.sources(instr).for_each(|value| self.touch(value, Usage::QUERY));
            }
            _ => body.sources(instr).for_each(|value| self.touch(value, ESCAPE)),
        }
    }

    fn tex(&mut self, tex: &Tex) {
        let mut usage = match tex.op() {
            TexOp::Txs | TexOp::Lod | TexOp::QueryLevels | TexOp::TextureSamples => Usage::QUERY,
            op if op.needs_sampler() => Usage::SAMPLE,
            _ => Usage::READ,
        };
        usage.set(Usage::COMPARE, tex.is_shadow());
        let handles = [TexSrc::Texture, TexSrc::Sampler].into_iter().filter_map(|role| tex.src(role));
        handles.for_each(|handle| self.touch(handle, usage));
        if tex.has_implicit_derivatives() {
            self.features |= Features::DERIVATIVES;
        }
    }

    fn intrinsic(&mut self, shader: &Shader, body: &Body, intrinsic: Intrinsic<'_>) {
        let effects = shader.intrinsic_info(intrinsic.op()).map_or(Effects::empty(), |info| info.effects);
        for (position, value) in intrinsic.srcs().enumerate() {
            let mut usage = source_usage(intrinsic, effects, position);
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
        // Only the driver knows what the indices of its own intrinsics mean.
        if intrinsic.op().custom_index().is_some() {
            return;
        }
        self.features |= features(intrinsic);
        self.system_values.extend(intrinsic.get(index::BuiltIn));
        self.lowered_varying(body, intrinsic, effects);
    }

    fn lowered_varying(&mut self, body: &Body, intrinsic: Intrinsic<'_>, effects: Effects) -> Option<()> {
        let (slot, component) = (intrinsic.get(index::Slot)?, intrinsic.get(index::Component)?);
        let (usage, base, shape) = match intrinsic.get(index::DestType) {
            Some(base) => (Usage::READ, base, intrinsic.shape()),
            None => (Usage::WRITE, intrinsic.get(index::SourceType)?, body.shape(intrinsic.srcs().last()?)),
        };
        let (ty, qualifiers) = (Type::vector(base, shape.components()), intrinsic.get(index::Qualifiers)?);
        let varying =
            Varying { slot: Some(slot), component, variable: None, name: Name::NONE, ty, qualifiers, usage };
        let is_output = effects.intersects(Effects::READS_MEMORY | Effects::WRITES_MEMORY);
        let varyings = if is_output { &mut self.lowered_outputs } else { &mut self.lowered_inputs };
        varyings.entry((component, slot)).or_insert(varying).usage |= usage;
        Some(())
    }
}

fn is_atomic(intrinsic: Intrinsic<'_>) -> bool {
    intrinsic.get(index::Semantics).is_some() && intrinsic.get(index::ExecutionScope).is_none()
}

/// What an intrinsic does to the memory that one of its sources names. Whatever it writes comes first.
fn source_usage(intrinsic: Intrinsic<'_>, effects: Effects, position: usize) -> Usage {
    let (reads, writes) = (effects.contains(Effects::READS_MEMORY), effects.contains(Effects::WRITES_MEMORY));
    let only = |holds, usage| if holds { usage } else { Usage::empty() };
    match (intrinsic.op(), position) {
        (IntrinsicOp::STORE_DEREF | IntrinsicOp::STORE_REG, 1) => ESCAPE,
        (IntrinsicOp::DEREF_ADDRESS | IntrinsicOp::BUFFER_ADDRESS | IntrinsicOp::DEREF_RESOURCE, _) => ESCAPE,
        (op, _) if op.custom_index().is_some() => {
            only(reads, Usage::READ) | only(writes, Usage::WRITE) | Usage::ESCAPES
        }
        (_, 0) if is_atomic(intrinsic) => {
            Usage::ATOMIC | only(reads, Usage::READ) | only(writes, Usage::WRITE)
        }
        (IntrinsicOp::TRACE_RAY, 0) => Usage::READ,
        // Both pointers are in one array, so only their offsets count.
        (IntrinsicOp::DEREF_DIFFERENCE, _) => Usage::empty(),
        (_, 0) if writes => Usage::WRITE,
        _ if reads || effects.contains(Effects::DIVERGENT) => Usage::READ,
        _ => Usage::QUERY,
    }
}

/// Whether the memory that an intrinsic's first source names outlives the shader.
fn is_external(intrinsic: Intrinsic<'_>, mode: Option<Mode>) -> bool {
    let mode = mode.or(intrinsic.op().by_deref().map(|(_, mode)| mode));
    intrinsic.get(index::Image).is_some()
        || matches!(mode, Some(Mode::Ssbo | Mode::Global | Mode::Generic | Mode::AtomicCounter))
}

fn features(intrinsic: Intrinsic<'_>) -> Features {
    let op = intrinsic.op();
    let is_in_family_of = |other: IntrinsicOp| op.0 >> 8 == other.0 >> 8;
    let waits = intrinsic.get(index::ExecutionScope).is_some_and(|scope| scope != Scope::Invocation);
    match op {
        IntrinsicOp::TERMINATE => Features::DISCARD,
        IntrinsicOp::DEMOTE => Features::DISCARD | Features::DEMOTE,
        IntrinsicOp::BARRIER | IntrinsicOp::BARRIER_WAIT if waits => Features::CONTROL_BARRIERS,
        IntrinsicOp::RQ_INITIALIZE => Features::RAY_QUERIES,
        _ if (IntrinsicOp::DDX..=IntrinsicOp::DDY_COARSE).contains(&op) => Features::DERIVATIVES,
        _ if is_in_family_of(IntrinsicOp::BALLOT) => Features::SUBGROUPS,
        _ if is_in_family_of(IntrinsicOp::CMAT_LOAD) => Features::COOPERATIVE_MATRICES,
        _ if is_atomic(intrinsic) => Features::ATOMICS,
        _ => Features::empty(),
    }
}
