//! The builder, which C gets in a callback.
//!
//! Its functions return what they have made and no status. Each checks its operands, and then validates the instructions
//! that it has added. The first failure is kept, all later calls do nothing, and the call that lent the builder reports
//! it. What depends on where an instruction stands is checked there too, since a pass may break it for a while.
//!
//! `entry` has the calls that lend a builder. `values`, `ops`, `flow` and `edit` make and change code, `types` and
//! `declarations` all else, and `read` shows the present state.

pub(crate) mod declarations;
pub(crate) mod edit;
pub(crate) mod entry;
pub(crate) mod flow;
pub(crate) mod ops;
pub(crate) mod read;
pub(crate) mod types;
pub(crate) mod values;

use std::panic::{AssertUnwindSafe, catch_unwind};

use spirv2nir::nir::{self, Instr, Mode, Name, Shape, Value};

use crate::diagnostic::Diagnostic;
use crate::pointers::{Char, In, Object};
use crate::status::Status;
use crate::walk::code::ShapeDesc;
use crate::walk::{Handle, Open, Tables, View};

pub(crate) type Outcome<T = ()> = Result<T, Diagnostic>;

/// `spirv2nir_builder *`.
pub(crate) type Lent<'a, 's> = Object<Builder<'a, 's>>;

pub(crate) struct Builder<'a, 's> {
    inner: &'a mut nir::Builder<'s>,
    state: &'a mut State,
}

/// What lasts from one callback to the next.
#[derive(Default)]
pub(crate) struct State {
    generation: u32,
    tables: Tables,
    /// See [`Open::earlier`].
    earlier: (usize, usize),
    /// Inside one of our passes, the first handle of the callback's own instructions. It may change no others.
    first_own: Option<usize>,
    has_changed: bool,
    /// Whether a variable has another mode or type, which the derefs in all functions must follow.
    has_retyped: bool,
    error: Option<Diagnostic>,
}

impl State {
    pub(crate) fn inside_pass(generation: u32, first_own: usize) -> Self {
        Self { generation, first_own: Some(first_own), ..Self::default() }
    }

    pub(crate) fn finish(self) -> Outcome {
        self.error.map_or(Ok(()), Err)
    }
}

/// Runs the body of one of the builder's functions, unless an earlier one has failed. A failure gives 0.
pub(crate) fn guard<T: Default>(
    builder: Lent<'_, '_>,
    name: &str,
    call: impl FnOnce(&mut Builder<'_, '_>) -> Outcome<T>,
) -> T {
    let guarded = |b: &mut Builder<'_, '_>| {
        if b.state.error.is_some() {
            return Ok(T::default());
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| b.checked(call)))
            .unwrap_or_else(|_| Err(Status::InternalError.into()));
        Ok(outcome.map_err(|error| b.state.error = Some(error.in_call(name))).unwrap_or_default())
    };
    builder.with(guarded).unwrap_or_default()
}

fn invalid(why: impl ToString) -> Diagnostic {
    Diagnostic::new(Status::InvalidIr, why)
}

/// The member of an enum, or the flags, that a number from C stands for. `what` names them in the error.
fn numbered<N: Copy + std::fmt::Display, T>(
    number: N,
    what: &str,
    find: impl FnOnce(N) -> Option<T>,
) -> Outcome<T> {
    find(number).ok_or_else(|| Diagnostic::new(Status::OutOfRange, format_args!("{number} is no {what}")))
}

fn mode(number: u32) -> Outcome<Mode> {
    numbered(number, "mode", Mode::from_number)
}

fn bits_shape(components: usize, bit_size: u32) -> Outcome<Shape> {
    let shape = u8::try_from(bit_size)
        .ok()
        .zip(u8::try_from(components).ok())
        .map(|(bits, count)| Shape::new(bits, count));
    shape
        .filter(|shape| shape.is_bits())
        .ok_or_else(|| invalid(format_args!("no value has {components} components of {bit_size} bits")))
}

impl<'a, 's> Builder<'a, 's> {
    pub(crate) fn new(inner: &'a mut nir::Builder<'s>, state: &'a mut State) -> Self {
        Self { inner, state }
    }

    fn checked<T>(&mut self, call: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let (first, limit) = (self.inner.bound(), self.inner.shader().instruction_limit());
        let result = call(self)?;
        if self.inner.bound() > first {
            self.state.has_changed = true;
            self.inner.check_since(first)?;
            if self.inner.bound() > limit as usize {
                return Err(Diagnostic::new(
                    Status::LimitExceeded,
                    format_args!("the function has over {limit} instructions"),
                ));
            }
        }
        Ok(result)
    }

    fn view(&self) -> View<'_> {
        let open = Open { function: self.inner.function(), body: self.inner, earlier: self.state.earlier };
        View::new(self.inner.shader(), self.state.generation, &self.state.tables, Some(open))
    }

    pub(crate) fn handle(&self, instr: impl Into<Instr>) -> Handle {
        self.view().instr_handle(self.inner.function(), instr)
    }

    /// Builds something, and gives its handle.
    fn build<T: Into<Instr>>(&mut self, build: impl FnOnce(&mut nir::Builder<'s>) -> T) -> Outcome<Handle> {
        let made = build(self.inner);
        Ok(self.handle(made))
    }

    fn instr_or_removed(&self, handle: Handle) -> Outcome<Instr> {
        match self.view().instr_or_removed(handle) {
            Ok((_, _, instr)) => Ok(instr),
            Err(Status::InvalidHandle) => {
                Err(Diagnostic::new(Status::InvalidHandle, "an operand is no instruction of this function"))
            }
            Err(other) => Err(other.into()),
        }
    }

    fn live(&self, instr: Instr) -> Outcome<Instr> {
        if self.inner.contains(instr) {
            Ok(instr)
        } else {
            Err(Diagnostic::new(Status::InvalidHandle, "an operand has been removed"))
        }
    }

    fn instr(&self, handle: Handle) -> Outcome<Instr> {
        self.live(self.instr_or_removed(handle)?)
    }

    /// An instruction that may be changed, or beside which the cursor may stand.
    fn own(&self, handle: Handle) -> Outcome<Instr> {
        let instr = self.instr(handle)?;
        if self.state.first_own.is_some_and(|first| instr.index() < first) {
            self.check_outside_pass()?;
        }
        Ok(instr)
    }

    fn check_outside_pass(&self) -> Outcome {
        let refusal = || {
            Diagnostic::new(Status::Unsupported, "a descriptor's callback can change only what it has built")
        };
        if self.state.first_own.is_none() { Ok(()) } else { Err(refusal()) }
    }

    /// The handle of a value that has been replaced stands for what has taken its place.
    pub(crate) fn value(&self, handle: Handle) -> Outcome<Value> {
        let current = self.inner.current(Value::from_index(self.instr_or_removed(handle)?.index()));
        self.inner.result(self.live(current.instr())?).ok_or_else(|| invalid("an operand gives no value"))
    }

    fn values(&self, handles: &In<Handle>, count: usize) -> Outcome<Vec<Value>> {
        handles.slice(count)?.iter().map(|&handle| self.value(handle)).collect()
    }

    /// `None` for a description that is all zeros.
    fn optional_shape(&self, desc: ShapeDesc) -> Outcome<Option<Shape>> {
        Ok(match desc.pointee.given() {
            Some(pointee) => Some(Shape::pointer(mode(desc.mode)?, self.view().ty(pointee)?)),
            None if (desc.components, desc.bit_size) == (0, 0) => None,
            None => Some(bits_shape(desc.components.into(), desc.bit_size.into())?),
        })
    }

    fn shape(&self, desc: ShapeDesc) -> Outcome<Shape> {
        self.optional_shape(desc)?.ok_or_else(|| invalid("the shape is empty"))
    }

    /// The builder, for a change that adds no instruction.
    fn edit(&mut self) -> &mut nir::Builder<'s> {
        self.state.has_changed = true;
        self.inner
    }

    fn name(&mut self, text: &In<Char>) -> Outcome<Name> {
        Ok(self.add_text(text.text_or_empty()?))
    }

    fn add_text(&mut self, text: &str) -> Name {
        if text.is_empty() { Name::NONE } else { self.inner.shader_mut().add_text(text) }
    }
}
