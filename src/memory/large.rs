//! Large aggregates as values.
//!
//! Taken apart, an array of thousands of elements would cost as many instructions at each load, store and call. So its
//! load emits only an *anchor*, and the value stays in memory until its use shows what is needed:
//!
//! | use | IR |
//! |---|---|
//! | a store or a return | one copy, or a loop where the layouts differ |
//! | an argument | a pointer to a local, which the callee only reads |
//! | an extract | a load of that part, at the anchor |
//! | anything else | loads of all leaves, at the anchor |
//!
//! Where the memory may have changed between the load and a copy, a *snapshot* is taken at the anchor and copied instead.

use nir::{Access, Cursor, Effects, Instr, InstrKind, Mode, Shape, Value};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind, Pointer, Tree, TypeRef};

/// An aggregate with more leaves than this is large.
const MOST_LEAVES: u16 = 256;
/// How many instructions are searched for a write between a load and its use. Beyond that, one is assumed.
const SEARCH_DISTANCE: usize = 32;

/// Where a large value lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LargeValue {
    pointer: Pointer,
    /// Just before this instruction, the memory holds the value.
    anchor: Instr,
    /// Whether it still does wherever the value is used.
    is_stable: bool,
}

impl Translator<'_> {
    /// Kernels have no large values, because the parameters of their functions must match those of any library.
    #[inline]
    pub(crate) fn is_large(&self, ty: TypeRef) -> bool {
        let info = &self.types[ty];
        info.leaves > MOST_LEAVES && info.is_numbers && !self.is_kernel()
    }

    /// Whether a pointer leads to a large aggregate of just this type.
    #[inline]
    pub(crate) fn points_to_large(&self, pointer: Pointer, ty: TypeRef) -> bool {
        self.is_large(ty) && self.b.shape(pointer.deref).pointee() == self.types[ty].ir
    }

    /// Defines a result as what a pointer leads to now.
    #[cold]
    pub(crate) fn defer_load(&mut self, ty: TypeRef, result: u32, mut pointer: Pointer) -> Result {
        pointer.access |= self.types[ty].member_access;
        let mode = self.b.shape(pointer.deref).mode();
        let mut value = self.anchor(pointer, matches!(mode, Some(Mode::Ubo | Mode::PushConstant)));
        if pointer.access.is_observable() {
            // Such memory is read exactly once, whatever becomes of the value.
            value = self.snapshot(value);
        }
        self.define_large(ty, result, value)
    }

    /// Defines a result as the contents of a local that nothing writes again.
    #[cold]
    pub(crate) fn define_in_local(&mut self, ty: TypeRef, result: u32, local: Value) -> Result {
        let value = self.anchor(Pointer { deref: local, access: Access::empty() }, true);
        self.define_large(ty, result, value)
    }

    fn anchor(&mut self, pointer: Pointer, is_stable: bool) -> LargeValue {
        LargeValue { pointer, anchor: self.b.undef(Shape::BOOL).instr(), is_stable }
    }

    /// Defines a result as a value whose memory has the structure of `ty`, in any layout.
    pub(crate) fn define_large(&mut self, ty: TypeRef, result: u32, value: LargeValue) -> Result {
        let entry = self.ids.define(result, Kind::InMemory, self.flow.large_values.len() as u32)?;
        (entry.ty, entry.owner) = (ty, self.flow.visibility.current | Entry::INDIRECT);
        self.flow.large_values.push(value);
        Ok(())
    }

    /// An operand, if it is a large value of this function that is still in memory.
    #[inline]
    pub(crate) fn large_value(&mut self, id: u32) -> Option<LargeValue> {
        let entry = self.ids.get(id);
        let is_large = entry.kind == Kind::InMemory && self.flow.visibility.admit(entry.region());
        is_large.then(|| self.flow.large_values[entry.payload as usize])
    }

    fn at_anchor<T>(&mut self, value: LargeValue, build: impl FnOnce(&mut Self) -> T) -> T {
        let cursor = self.b.cursor();
        self.b.move_cursor(Cursor::Before(value.anchor));
        let result = build(self);
        self.b.move_cursor(cursor);
        result
    }

    fn snapshot(&mut self, value: LargeValue) -> LargeValue {
        let Pointer { deref: source, access } = value.pointer;
        let deref = self.at_anchor(value, |t| {
            let local = t.temporary(t.b.shape(source).pointee());
            t.b.copy_deref(local, source, Access::empty(), access);
            local
        });
        LargeValue { pointer: Pointer { deref, access: Access::empty() }, is_stable: true, ..value }
    }

    /// Makes sure that no later write changes an operand, if it is a large value.
    pub(crate) fn stabilize(&mut self, id: u32) -> Option<LargeValue> {
        let mut value = self.large_value(id)?;
        if !value.is_stable {
            value = self.snapshot(value);
            self.flow.large_values[self.ids.get(id).payload as usize] = value;
        }
        Some(value)
    }

    /// Whether the memory surely holds the value at the cursor.
    fn is_current(&self, value: LargeValue) -> bool {
        let changes_nothing = |&instr: &Instr| match self.b.kind(instr) {
            InstrKind::Intrinsic(found) => {
                found.op().info().is_some_and(|info| info.effects().contains(Effects::CAN_ELIMINATE))
            }
            InstrKind::Alu(_) | InstrKind::Deref(_) | InstrKind::Const(_) | InstrKind::Undef => true,
            _ => false,
        };
        let earlier = std::iter::successors(Some(self.b.last_built()), |&instr| Some(self.b.prev(instr)));
        value.is_stable
            || earlier.take(SEARCH_DISTANCE).take_while(changes_nothing).any(|instr| instr == value.anchor)
    }

    /// Loads all leaves of a large value, which from now on is an aggregate like any other.
    #[cold]
    pub(crate) fn load_large_value(&mut self, id: u32) -> Result<Tree> {
        let Some(value) = self.large_value(id) else { bail!(id => "belongs to another function") };
        let tree = self.at_anchor(value, |t| t.load_tree(value.pointer, 0, t.type_of(id)))?;
        let entry = self.ids.get_mut(id)?;
        (entry.kind, entry.payload) = (Kind::Aggregate, tree.to_word());
        Ok(tree)
    }

    /// Stores an operand by copying it, if it is a large value that fits the target. Returns whether it is.
    #[inline]
    pub(super) fn store_large_value(&mut self, target: Pointer, object: u32) -> Result<bool> {
        let ty = self.type_of(object);
        let Some(value) = self.large_value(object).filter(|_| self.points_to_large(target, ty)) else {
            return Ok(false);
        };
        // Two buffers may overlap in part, and a copy may then read what it has written.
        let is_local = |pointer: Pointer| {
            matches!(self.b.shape(pointer.deref).mode(), Some(Mode::Function | Mode::Private))
        };
        let is_direct = self.is_current(value) && (is_local(target) || is_local(value.pointer));
        let source = if is_direct { value } else { self.stabilize(object).unwrap_or(value) };
        let access = target.access | self.types[ty].member_access;
        self.copy_between_layouts(Pointer { access, ..target }, source.pointer).map(|()| true)
    }

    /// A local that holds an operand of the large type `ty`, for a callee to read. `may_write` tells whether the callee
    /// is given any pointer through which it could change the operand's own variable.
    #[cold]
    pub(crate) fn large_argument(&mut self, id: u32, ty: TypeRef, may_write: bool) -> Result<Value> {
        let shape = Shape::pointer(Mode::Function, self.types[ty].ir);
        if let Some(value) = self.large_value(id)
            && self.b.shape(value.pointer.deref) == shape
            && (value.is_stable || !may_write && self.is_current(value))
        {
            return Ok(value.pointer.deref);
        }
        let deref = self.temporary(shape.pointee());
        self.store_as(Pointer { deref, access: Access::empty() }, 0, id, ty).map(|()| deref)
    }

    /// Follows literal indices into a large value for as long as what they reach is large. Gives the part there, its type
    /// and the other indices, unless the part is itself large and has become the result.
    #[cold]
    pub(crate) fn extract_from_large<'i>(
        &mut self,
        [result, composite]: [u32; 2],
        result_type: TypeRef,
        mut value: LargeValue,
        mut indices: &'i [u32],
    ) -> Result<Option<(Tree, TypeRef, &'i [u32])>> {
        let mut ty = self.type_of(composite);
        while self.is_large(ty)
            && let Some(&index) = indices.split_off_first()
        {
            let has_part = self.types.length(ty).is_some_and(|length| index < length);
            ensure!(has_part, Invalid, "the composite has no part at index {index}");
            let (whole, shape) = (value.pointer, self.b.shape(value.pointer.deref));
            value.pointer = self.at_anchor(value, |t| t.pointer_to_part(whole, shape, index).0);
            ty = self.types.part(ty, index);
        }
        if self.is_large(ty) && ty == result_type {
            return self.define_large(ty, result, value).map(|()| None);
        }
        let tree = self.at_anchor(value, |t| t.load_tree(value.pointer, 0, ty))?;
        Ok(Some((tree, ty, indices)))
    }
}
