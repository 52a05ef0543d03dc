//! The scan before promotion: which parts of locals can live in SSA values, and where they are accessed.
//!
//! One walk gives each local a run of [slots](super::slots) when its first deref is met, and each deref into a local its
//! [`Place`]. A slot that must stay in memory is *pinned*:
//!
//! | cause | pins |
//! |---|---|
//! | a volatile access | its slot |
//! | an array index that is not a constant in range | the array |
//! | a `copy_deref` that was not split | what it copies |
//! | any other use of a deref, through which the address *escapes* | the whole variable |
//!
//! Pinning a run costs constant time: the walk only notes where each starts and ends, and a prefix sum does the rest.

use super::slots::SlotLayout;
use crate::code::{Class, DerefAccess, InstrRef};
use crate::{Access, Body, DerefKind, Instr, IntrinsicOp, Mode, Shader, Type, TypeKind, Value, VariableId};

/// The first slot of what a deref points to, and whether it points to one component of that slot's vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place(u32);

impl Place {
    /// Not in a local. It has slot 0, which is always pinned.
    pub(super) const NONE: Self = Self(0);
    const COMPONENT: u32 = 1 << 31;

    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.0 & !Self::COMPONENT
    }

    #[inline]
    pub(super) fn is_component(self) -> bool {
        self.0 & Self::COMPONENT != 0
    }
}

/// A load or a store of a local. The list of them also holds each `mov` and `vec`, which promotion folds in turn.
#[derive(Clone, Copy)]
pub(super) struct LocalAccess {
    pub(super) instr: Instr,
    pub(super) place: Place,
    pub(super) block: u32,
    pub(super) is_store: bool,
}

impl LocalAccess {
    fn alu_copy(instr: Instr) -> Self {
        Self { instr, place: Place::NONE, block: 0, is_store: false }
    }

    #[inline]
    pub(super) fn is_alu_copy(&self) -> bool {
        self.place == Place::NONE
    }
}

#[derive(Clone, Copy)]
struct Slot {
    variable: VariableId,
    /// How many causes pin it. During the walk: how many more than the slot before.
    pins: i32,
}

/// What keeps locals in memory, and may go away once others are promoted.
#[derive(Default)]
pub(super) struct Obstacles {
    /// Array indices that are not constant.
    pub(super) indices: Vec<Value>,
    /// Whether the address of a local is stored, cast or chosen by a phi or a select.
    pub(super) has_escapes: bool,
    /// Whether there is something that only copy propagation folds: a phi, a cast, or a pointer that is chosen or may
    /// be undefined.
    pub(super) needs_copy_prop: bool,
}

/// What the scan does with a `copy_deref` to or from a local.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Copies {
    /// Lists it for splitting, if its type can be split.
    List,
    Pin,
}

/// The result of the scan.
pub(super) struct LocalScan {
    /// The place of each value, then that of each variable.
    places: Vec<Place>,
    first_variable: usize,
    /// Ends with a spare slot, in which the last run of pins can end.
    slots: Vec<Slot>,
    /// Whether any slot of a variable is pinned.
    pub(super) has_pins: bool,
    pub(super) layout: SlotLayout,
    pub(super) accesses: Vec<LocalAccess>,
    /// The copies that [`Copies::List`] asks for.
    pub(super) copies: Vec<Instr>,
    pub(super) markers: Vec<Instr>,
    /// The number of edges of the phis that the body has already.
    pub(super) phi_edges: u64,
    pub(super) obstacles: Obstacles,
}

/// Aggregates get slots only up to these many, so that memory follows the size of the code and not of its types.
const SLOTS_PER_INSTR: usize = 16;
const SLOTS_FOR_ANY_BODY: usize = 4096;

/// How many slots, accesses and markers the lists are given room for, per [`SAMPLE`] instructions. Growing them
/// from nothing executes 2% more instructions from SPIR-V to SSA form.
const USUAL_SLOTS: usize = 2;
const USUAL_ACCESSES: usize = 5;
const USUAL_MARKERS: usize = 1;
const SAMPLE: usize = 8;

impl LocalScan {
    /// Scans a body in which no rewrite is pending.
    pub(super) fn new(shader: &Shader, body: &Body, privates_are_local: bool, copies: Copies) -> Self {
        let room = |usual: usize| body.bound() * usual / SAMPLE;
        let mut scan = Self {
            places: vec![Place::NONE; body.bound() + shader.variable_bound()],
            first_variable: body.bound(),
            slots: Vec::with_capacity((room(USUAL_SLOTS) + SAMPLE).min(SLOTS_FOR_ANY_BODY)),
            has_pins: false,
            layout: SlotLayout::default(),
            accesses: Vec::with_capacity(room(USUAL_ACCESSES)),
            copies: Vec::new(),
            markers: Vec::with_capacity(room(USUAL_MARKERS)),
            phi_edges: 0,
            obstacles: Obstacles::default(),
        };
        // The pinned slot of `Place::NONE`, and the spare one.
        scan.slots.extend([1, -1].map(|pins| Slot { variable: VariableId(0), pins }));
        let mut pointer_phis = Vec::new();
        let mut next = body.next(Instr::START);
        while next != Instr::END {
            let (instr, this) = (next, body.at(next));
            next = this.next();
            // The classes are tested in the order of their frequency.
            if this.class() == Class::Alu {
                if this.is_copy() {
                    scan.accesses.push(LocalAccess::alu_copy(instr));
                }
            } else if this.class() == Class::Deref {
                scan.visit_deref(shader, body, instr, this, privates_are_local);
            } else if this.class() == Class::Intrinsic {
                scan.visit_intrinsic(shader, body, instr, this, copies);
            } else if !this.is_word_of(Class::Const) {
                scan.visit_other(shader, instr, this, &mut pointer_phis);
            }
        }
        // A phi can read a later deref, whose place is only known now.
        for phi in pointer_phis {
            scan.escape_sources(shader, body.at(phi));
        }
        if privates_are_local {
            for variable in shader.constants.addresses() {
                scan.pin_variable(shader, variable);
            }
        }
        let mut pins = 0;
        for slot in &mut scan.slots {
            pins += slot.pins;
            slot.pins = pins;
        }
        scan
    }

    #[inline]
    pub(super) fn place(&self, pointer: Value) -> Place {
        self.places[pointer.index()]
    }

    pub(super) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(super) fn is_promotable(&self, slot: u32) -> bool {
        self.slots[slot as usize].pins == 0
    }

    /// The variable that a slot is part of.
    pub(super) fn variable(&self, slot: u32) -> VariableId {
        self.slots[slot as usize].variable
    }

    #[inline(never)]
    fn visit_other(
        &mut self,
        shader: &Shader,
        instr: Instr,
        this: InstrRef<'_>,
        pointer_phis: &mut Vec<Instr>,
    ) {
        match this.class() {
            Class::Marker => self.markers.push(instr),
            Class::Call => self.pin_sources(shader, this),
            Class::Undef => self.obstacles.needs_copy_prop |= this.shape().is_pointer(),
            Class::Phi => {
                self.obstacles.needs_copy_prop = true;
                self.phi_edges += this.sources().len() as u64;
                if this.shape().is_pointer() {
                    pointer_phis.push(instr);
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn visit_deref(
        &mut self,
        shader: &Shader,
        body: &Body,
        instr: Instr,
        this: InstrRef<'_>,
        privates_are_local: bool,
    ) {
        let shape = this.shape();
        self.places[instr.index()] = match this.deref_kind() {
            Some(DerefKind::Var(variable)) => {
                if !(shape.points_into(Mode::Function)
                    || privates_are_local && shape.points_into(Mode::Private))
                {
                    return;
                }
                self.place_of_variable(shader, variable, shape.pointee())
            }
            Some(DerefKind::Array(parent, _) | DerefKind::Struct(parent, _)) => match self.place(parent) {
                Place::NONE => return,
                whole => self.place_of_part(shader, body, this, body.shape(parent).pointee(), whole),
            },
            _ => {
                self.obstacles.needs_copy_prop = true;
                return self.escape_sources(shader, this);
            }
        };
    }

    /// Gives a local its slots, unless it has them.
    #[inline]
    fn place_of_variable(&mut self, shader: &Shader, variable: VariableId, ty: Type) -> Place {
        let index = self.first_variable + variable.index();
        if self.places[index] == Place::NONE {
            // The spare slot becomes its first, and the last new one is the next spare.
            let (first, count) = (self.slots.len() - 1, self.layout.count(shader, ty) as usize);
            if count > 1 && first + count > SLOTS_FOR_ANY_BODY + SLOTS_PER_INSTR * self.first_variable {
                return Place::NONE;
            }
            self.slots[first].variable = variable;
            for _ in 0..count {
                self.slots.push(Slot { variable, pins: 0 });
            }
            self.places[index] = Place(first as u32);
        }
        self.places[index]
    }

    /// The place of a member, an element or a component of `whole`, whose type is `ty`.
    #[inline(never)]
    fn place_of_part(
        &mut self,
        shader: &Shader,
        body: &Body,
        deref: InstrRef<'_>,
        ty: Type,
        whole: Place,
    ) -> Place {
        let Some(count) = self.layout.split_count(shader, ty) else {
            if ty.as_plain().is_some() || matches!(shader.type_kind(ty), TypeKind::Vector(_)) {
                return Place(whole.0 | Place::COMPONENT);
            }
            // An aggregate that is too large to split has one slot.
            self.pin(whole, 1);
            return Place::NONE;
        };
        let index = match deref.deref_kind() {
            Some(DerefKind::Struct(_, member)) => {
                return Place(whole.0 + self.layout.member_offset(shader, ty, member));
            }
            Some(DerefKind::Array(_, index)) => index,
            _ => return Place::NONE,
        };
        let stride = self.layout.count(shader, deref.shape().pointee());
        let offset = body.const_bits(index).and_then(|index| index.checked_mul(stride.into()));
        if let Some(offset) = offset.filter(|&offset| offset < count.into()) {
            return Place(whole.0 + offset as u32);
        }
        if body.as_const(index).is_none() {
            self.obstacles.indices.push(index);
        }
        self.pin(whole, count);
        whole
    }

    #[inline]
    fn visit_intrinsic(
        &mut self,
        shader: &Shader,
        body: &Body,
        instr: Instr,
        this: InstrRef<'_>,
        copies: Copies,
    ) {
        let (pointer, access, is_store) = match this.deref_access() {
            Some(DerefAccess::Load { pointer, access }) => (pointer, access, false),
            Some(DerefAccess::Store { pointer, value, access }) => {
                self.escape(shader, value);
                (pointer, access, true)
            }
            Some(DerefAccess::Copy { target, source, access }) if !access.contains(Access::VOLATILE) => {
                return self.visit_copy(
                    shader,
                    instr,
                    [target, source],
                    body.shape(target).pointee(),
                    copies,
                );
            }
            _ if this.is_intrinsic(IntrinsicOp::DEREF_ADDRESS) => return self.escape_sources(shader, this),
            _ => return self.pin_sources(shader, this),
        };
        match self.place(pointer) {
            Place::NONE => {}
            place if access.contains(Access::VOLATILE) => self.pin(place, 1),
            place => {
                // A pointer that is loaded from a local may turn out to be undefined.
                if this.shape().is_pointer() {
                    self.obstacles.needs_copy_prop = true;
                }
                self.accesses.push(LocalAccess { instr, place, block: self.markers.len() as u32, is_store })
            }
        }
    }

    #[inline(never)]
    fn visit_copy(&mut self, shader: &Shader, instr: Instr, pointers: [Value; 2], ty: Type, copies: Copies) {
        let places = pointers.map(|pointer| self.place(pointer));
        if places == [Place::NONE; 2] {
            return;
        }
        if copies == Copies::List
            && (shader.type_shape(ty).is_some() || self.layout.split_count(shader, ty).is_some())
        {
            return self.copies.push(instr);
        }
        let count = self.layout.count(shader, ty);
        for place in places.into_iter().filter(|&place| place != Place::NONE) {
            self.pin(place, count);
        }
    }

    /// Pins the variables that an instruction's sources point into. No later round can free them.
    #[inline(never)]
    fn pin_sources(&mut self, shader: &Shader, instr: InstrRef<'_>) {
        let has_escapes = self.obstacles.has_escapes;
        self.escape_sources(shader, instr);
        self.obstacles.has_escapes = has_escapes;
    }

    #[inline(never)]
    fn escape_sources(&mut self, shader: &Shader, instr: InstrRef<'_>) {
        for source in instr.sources() {
            self.escape(shader, source);
        }
    }

    /// Notes a use through which any part of a local may be reached unseen. A later round may find it gone.
    #[inline]
    fn escape(&mut self, shader: &Shader, value: Value) {
        if self.place(value) != Place::NONE {
            self.pin_variable(shader, self.variable(self.place(value).slot()));
            self.obstacles.has_escapes = true;
        }
    }

    #[inline(never)]
    fn pin_variable(&mut self, shader: &Shader, variable: VariableId) {
        let place = self.places[self.first_variable + variable.index()];
        if place != Place::NONE {
            let count = self.layout.count(shader, shader.variable(variable).ty);
            self.pin(place, count);
        }
    }

    #[inline]
    fn pin(&mut self, place: Place, count: u32) {
        self.has_pins = true;
        self.slots[place.slot() as usize].pins += 1;
        self.slots[(place.slot() + count) as usize].pins -= 1;
    }
}
