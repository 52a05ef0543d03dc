//! Finding the parts of locals that can live in SSA values, and the accesses to them. One walk.

use super::slots::SlotLayout;
use super::swizzles;
use crate::code::record::{Class, Record, deref_op};
use crate::{Access, Body, Instr, IntrinsicOp, Mode, Shader, Shape, Type, TypeKind, Value, VariableId};

/// The first slot of what a deref points to, and whether it points to one component of that slot's vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place(u32);

impl Place {
    /// Not in a local. Its slot is always pinned.
    const ELSEWHERE: Self = Self(0);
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

/// A load or a store of a local, or else a `mov` or a `vec`, which must be propagated in turn with those.
#[derive(Clone, Copy)]
pub(super) struct LocalAccess {
    pub(super) instr: Instr,
    pub(super) place: Place,
    pub(super) block: u32,
    pub(super) is_store: bool,
}

impl LocalAccess {
    #[inline]
    pub(super) fn is_copy(&self) -> bool {
        self.place == Place::ELSEWHERE
    }
}

#[derive(Clone, Copy)]
struct Slot {
    variable: VariableId,
    /// How many reasons keep it in memory. During the walk: how many more than the slot before.
    pins: i32,
}

/// What keeps locals in memory, and may go away once others are promoted.
#[derive(Default)]
pub(super) struct Obstacles {
    /// Array indices that are not constant.
    pub(super) indices: Vec<Value>,
    /// Whether the address of a local is stored, cast or chosen.
    pub(super) has_escapes: bool,
    /// Whether there is something that only the walk of [`copy_prop`](super::copy_prop) folds: an older phi, a cast, or
    /// a pointer that is chosen or may be undefined.
    pub(super) needs_walk: bool,
}

/// What the walk found.
pub(super) struct Places {
    /// The place of each value, then that of each variable.
    places: Vec<u32>,
    first_variable: usize,
    /// Ends with a spare one, for pins to end in.
    slots: Vec<Slot>,
    /// Whether any slot of a variable may have to stay in memory.
    pub(super) has_pins: bool,
    pub(super) layout: SlotLayout,
    pub(super) accesses: Vec<LocalAccess>,
    /// The copies to or from a local, unless they were told to pin it.
    pub(super) copies: Vec<Instr>,
    pub(super) markers: Vec<Instr>,
    /// The edges of the phis that the body has already.
    pub(super) phi_edges: u64,
    pub(super) obstacles: Obstacles,
}

/// Slots beyond this many for each instruction are refused, so that memory follows the size of the code.
const SLOTS_PER_INSTR: usize = 16;
const SLOTS_FOR_ANY_BODY: usize = 4096;

impl Places {
    /// `privates` says whether private variables count as locals.
    pub(super) fn find(shader: &Shader, body: &Body, privates: bool, copies_pin: bool) -> Self {
        let mut found = Self {
            places: super::filled(body.bound() + shader.variable_bound(), Place::ELSEWHERE.0),
            first_variable: body.bound(),
            slots: Vec::with_capacity((body.bound() / 4 + 8).min(SLOTS_FOR_ANY_BODY)),
            has_pins: false,
            layout: SlotLayout::default(),
            accesses: Vec::with_capacity(body.bound() * 5 / 8),
            copies: Vec::new(),
            markers: Vec::with_capacity(body.bound() / 8),
            phi_edges: 0,
            obstacles: Obstacles::default(),
        };
        found.slots.extend([1, -1].map(|pins| Slot { variable: VariableId(0), pins }));
        let mut pointer_phis = Vec::new();
        let (records, mut next) = (&body.records[..], body.next(Instr::START));
        while next != Instr::END {
            let (instr, record) = (next, &records[next.index()]);
            next = Instr(record.next);
            if record.class == Class::Alu {
                if swizzles::is_copy(record) {
                    found.accesses.push(LocalAccess {
                        instr,
                        place: Place::ELSEWHERE,
                        block: 0,
                        is_store: false,
                    });
                }
            } else if record.class == Class::Deref {
                found.deref(shader, body, instr, record, privates);
            } else if record.class == Class::Intrinsic {
                found.intrinsic(shader, body, instr, record, copies_pin);
            } else if record.class != Class::Const {
                found.other(shader, body, instr, &mut pointer_phis);
            }
        }
        pointer_phis.into_iter().for_each(|phi| found.escape_sources(shader, body, phi));
        if privates {
            shader.constants.addresses().for_each(|variable| found.pin_variable(shader, variable));
        }
        found.slots.iter_mut().fold(0, |before, slot| {
            slot.pins += before;
            slot.pins
        });
        found
    }

    #[inline]
    pub(super) fn place(&self, value: u32) -> Place {
        Place(self.places[value as usize])
    }

    pub(super) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Whether the slot can live in SSA values.
    #[inline]
    pub(super) fn is_free(&self, slot: u32) -> bool {
        self.slots[slot as usize].pins == 0
    }

    pub(super) fn variable(&self, slot: u32) -> VariableId {
        self.slots[slot as usize].variable
    }

    #[inline(never)]
    fn other(&mut self, shader: &Shader, body: &Body, instr: Instr, pointer_phis: &mut Vec<Instr>) {
        let record = body.record(instr);
        match record.class {
            Class::Marker => self.markers.push(instr),
            Class::Call => self.pin_sources(shader, body, instr),
            Class::Phi | Class::Undef => {
                self.obstacles.needs_walk |= record.class == Class::Phi || record.shape.is_pointer();
                self.phi_edges += body.sources(instr).len() as u64;
                pointer_phis.extend(record.shape.is_pointer().then_some(instr));
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn deref(&mut self, shader: &Shader, body: &Body, instr: Instr, record: &Record, privates: bool) {
        let [first, second, ..] = record.words;
        let is_in = |mode| record.shape.with_pointee(Type::VOID) == Shape::pointer(mode, Type::VOID);
        let place = match record.op {
            deref_op::VAR if is_in(Mode::Function) || privates && is_in(Mode::Private) => {
                self.variable_place(shader, VariableId(first), record.shape.pointee())
            }
            deref_op::VAR => return,
            deref_op::ARRAY | deref_op::STRUCT => match self.place(first) {
                Place::ELSEWHERE => return,
                parent => self.part(shader, body, record, parent, second),
            },
            _ => {
                self.obstacles.needs_walk = true;
                return self.escape_sources(shader, body, instr);
            }
        };
        self.places[instr.index()] = place.0;
    }

    #[inline(always)]
    fn variable_place(&mut self, shader: &Shader, variable: VariableId, ty: Type) -> Place {
        let index = self.first_variable + variable.index();
        if self.places[index] == Place::ELSEWHERE.0 {
            let (first, count) = (self.slots.len() - 1, self.layout.count(shader, ty) as usize);
            if count > 1 && first + count > SLOTS_FOR_ANY_BODY + SLOTS_PER_INSTR * self.first_variable {
                return Place::ELSEWHERE;
            }
            self.slots[first].variable = variable;
            (0..count).for_each(|_| self.slots.push(Slot { variable, pins: 0 }));
            self.places[index] = first as u32;
        }
        Place(self.places[index])
    }

    /// The place of a member, an element or a component of a local.
    #[inline(never)]
    fn part(&mut self, shader: &Shader, body: &Body, record: &Record, parent: Place, index: u32) -> Place {
        let ty = body.shape(Value(record.words[0])).pointee();
        let Some(count) = self.layout.split_count(shader, ty) else {
            if ty.as_plain().is_some() || matches!(shader.type_kind(ty), TypeKind::Vector(_)) {
                return Place(parent.0 | Place::COMPONENT);
            }
            self.pin(parent, 1);
            return Place::ELSEWHERE;
        };
        if record.op == deref_op::STRUCT {
            return Place(parent.0 + self.layout.member_offset(shader, ty, index));
        }
        let stride = self.layout.count(shader, record.shape.pointee());
        let offset = body.const_bits(Value(index)).and_then(|index| index.checked_mul(stride.into()));
        match offset.filter(|&offset| offset < count.into()) {
            Some(offset) => Place(parent.0 + offset as u32),
            None => {
                self.obstacles.indices.extend(body.as_const(Value(index)).is_none().then_some(Value(index)));
                self.pin(parent, count);
                parent
            }
        }
    }

    #[inline(always)]
    fn intrinsic(&mut self, shader: &Shader, body: &Body, instr: Instr, record: &Record, copies_pin: bool) {
        let [first, second, third, fourth] = record.words;
        let is_volatile = |access: u32| access & Access::VOLATILE.bits() != 0;
        let (is_store, access) = match IntrinsicOp(record.op) {
            IntrinsicOp::LOAD_DEREF => (false, second),
            IntrinsicOp::STORE_DEREF => {
                self.escape(shader, second);
                (true, third)
            }
            IntrinsicOp::COPY_DEREF if !is_volatile(third | fourth) => {
                return self.copy(shader, body, instr, copies_pin);
            }
            IntrinsicOp::DEREF_ADDRESS => return self.escape(shader, first),
            _ => return self.pin_sources(shader, body, instr),
        };
        match self.place(first) {
            Place::ELSEWHERE => {}
            place if is_volatile(access) => self.pin(place, 1),
            place => {
                if record.shape.is_pointer() {
                    self.obstacles.needs_walk = true;
                }
                self.accesses.push(LocalAccess { instr, place, block: self.markers.len() as u32, is_store })
            }
        }
    }

    #[inline(never)]
    fn copy(&mut self, shader: &Shader, body: &Body, instr: Instr, copies_pin: bool) {
        let ty = body.shape(Value(body.record(instr).words[0])).pointee();
        let copies_pin =
            copies_pin || shader.type_shape(ty).is_none() && self.layout.split_count(shader, ty).is_none();
        let mut is_local = false;
        for pointer in body.sources(instr) {
            let place = self.place(pointer.0);
            is_local |= place != Place::ELSEWHERE;
            if copies_pin && place != Place::ELSEWHERE {
                let count = self.layout.count(shader, ty);
                self.pin(place, count);
            }
        }
        if is_local && !copies_pin {
            self.copies.push(instr);
        }
    }

    /// Pins the whole variables that an instruction names, for good.
    #[inline(never)]
    fn pin_sources(&mut self, shader: &Shader, body: &Body, instr: Instr) {
        let has_escapes = self.obstacles.has_escapes;
        self.escape_sources(shader, body, instr);
        self.obstacles.has_escapes = has_escapes;
    }

    #[inline(never)]
    fn escape_sources(&mut self, shader: &Shader, body: &Body, instr: Instr) {
        body.operands(instr).0.iter().for_each(|&source| self.escape(shader, source));
    }

    /// Notes a use through which any part of the variable may be reached unseen.
    #[inline]
    fn escape(&mut self, shader: &Shader, value: u32) {
        if self.place(value) != Place::ELSEWHERE {
            self.pin_variable(shader, self.variable(self.place(value).slot()));
            self.obstacles.has_escapes = true;
        }
    }

    #[inline(never)]
    fn pin_variable(&mut self, shader: &Shader, variable: VariableId) {
        let place = Place(self.places[self.first_variable + variable.index()]);
        if place != Place::ELSEWHERE {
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
