//! The callback for what only a driver knows.

use nir::{Intrinsic, Literal, Mode, Shape, Type};

use super::access::Target;
use super::pointer::{Pointer, Root};
use super::{Lane, Machine};
use crate::value::Vector;
use crate::{Descriptor, Error};

/// Gives meaning to ray traversal, to a driver's own intrinsics, and to the resources of its pipeline layout.
///
/// A comparison runs a shader many times, so an answer should depend only on the call.
pub trait Driver {
    /// Runs, for one invocation, an intrinsic that the interpreter cannot. Returns whether it knew the intrinsic.
    ///
    /// # Errors
    /// An error ends the run.
    fn intrinsic(&self, call: &mut Call<'_>) -> Result<bool, Error> {
        let _ = call;
        Ok(false)
    }

    /// The descriptor for which the driver's layout, given to [`lower_descriptors`](nir::passes::lower_descriptors), builds
    /// this word.
    fn descriptor(&self, resource: u32) -> Option<Descriptor> {
        let _ = resource;
        None
    }
}

/// One invocation's call of an intrinsic, as a [`Driver`] sees it.
pub struct Call<'c> {
    intrinsic: Intrinsic<'c>,
    name: &'c str,
    invocation: u32,
    context: &'c mut dyn Context,
    result: Option<Vector>,
}

/// What a call may do with the machine. It hides the machine's lifetimes from the public type.
trait Context {
    fn source(&self, value: nir::Value) -> Option<Literal>;
    fn pointer(&self, value: nir::Value) -> Result<Option<Pointer>, Error>;
    fn block(&mut self, mode: Mode) -> Pointer;
    fn load(&mut self, pointer: Pointer, shape: Shape) -> Result<Vector, Error>;
    fn store(&mut self, pointer: Pointer, value: &Vector) -> Result<(), Error>;
}

impl<'a> Context for (&mut Machine<'a>, &Lane<'_, 'a>) {
    fn source(&self, value: nir::Value) -> Option<Literal> {
        self.1.get(value).literal().filter(|_| !self.1.shape(value).is_pointer())
    }

    fn pointer(&self, value: nir::Value) -> Result<Option<Pointer>, Error> {
        self.0.handle(self.1, value)
    }

    fn block(&mut self, mode: Mode) -> Pointer {
        Pointer::new(Root::Memory(self.0.block(mode)))
    }

    fn load(&mut self, pointer: Pointer, shape: Shape) -> Result<Vector, Error> {
        self.0.load(self.1.invocation(), Target::new(pointer, Type::VOID), shape, self.1.uses())
    }

    fn store(&mut self, pointer: Pointer, value: &Vector) -> Result<(), Error> {
        self.0.store(self.1.invocation(), Target::new(pointer, Type::VOID), value)
    }
}

impl<'c> Call<'c> {
    /// The instruction, for its op, indices and shape.
    pub fn intrinsic(&self) -> Intrinsic<'c> {
        self.intrinsic
    }

    /// The name of the intrinsic.
    pub fn name(&self) -> &'c str {
        self.name
    }

    /// The [number](crate::Interpreter::trace_invocation) of the invocation.
    pub fn invocation(&self) -> u32 {
        self.invocation
    }

    /// A source, unless it is missing, a pointer, or not wholly defined.
    pub fn source(&self, position: usize) -> Option<Literal> {
        self.context.source(self.intrinsic.srcs().nth(position)?)
    }

    /// The descriptor that a source names, such as an acceleration structure's.
    pub fn descriptor(&self, position: usize) -> Option<Descriptor> {
        self.pointer(position, 0).ok()?.descriptor()
    }

    /// Reads at a byte offset from where a source points. Gives `None` if that is not wholly defined. A payload has the
    /// layout of [`nir::Layouts`], and a ray query has 256 bytes for the driver's state.
    ///
    /// # Errors
    /// If the source points nowhere, or the bytes are out of bounds.
    pub fn load(&mut self, position: usize, offset: u64, shape: Shape) -> Result<Option<Literal>, Error> {
        let pointer = self.pointer(position, offset)?;
        Ok(self.context.load(pointer, checked(shape)?)?.literal())
    }

    /// Writes at a byte offset from where a source points.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn store(&mut self, position: usize, offset: u64, value: &Literal) -> Result<(), Error> {
        checked(value.shape())?;
        let pointer = self.pointer(position, offset)?;
        self.context.store(pointer, &value.into())
    }

    /// Reads the memory of a mode that has only one, such as the push constants.
    ///
    /// # Errors
    /// If the bytes are out of bounds.
    pub fn load_block(&mut self, mode: Mode, offset: u64, shape: Shape) -> Result<Option<Literal>, Error> {
        let pointer = self.context.block(mode).plus(offset);
        Ok(self.context.load(pointer, checked(shape)?)?.literal())
    }

    /// Writes such a memory, as a ray's shaders do with a payload that is passed by offset.
    ///
    /// # Errors
    /// If the bytes are out of bounds.
    pub fn store_block(&mut self, mode: Mode, offset: u64, value: &Literal) -> Result<(), Error> {
        checked(value.shape())?;
        let pointer = self.context.block(mode).plus(offset);
        self.context.store(pointer, &value.into())
    }

    /// Sets the result, which is otherwise undefined.
    pub fn set_result(&mut self, result: &Literal) {
        self.result = Some(result.into());
    }

    fn pointer(&self, position: usize, offset: u64) -> Result<Pointer, Error> {
        let source =
            self.intrinsic.srcs().nth(position).map(|source| self.context.pointer(source)).transpose()?;
        let pointer = source
            .flatten()
            .ok_or_else(|| error!(UndefinedValue, "source {position} of {} points nowhere", self.name))?;
        Ok(pointer.plus(offset))
    }
}

fn checked(shape: Shape) -> Result<Shape, Error> {
    if shape.is_bits() {
        Ok(shape)
    } else {
        Err(error!(InvalidInputs, "a driver cannot load or store the shape {shape}"))
    }
}

impl<'a> Machine<'a> {
    /// Offers an intrinsic to the driver, and gives `refusal` if that does not take it.
    pub(super) fn call_driver(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        refusal: Error,
    ) -> Result<Option<Vector>, Error> {
        let Some(driver) = self.driver else { return Err(refusal) };
        let name = self.shader.intrinsic_info(intrinsic.op()).map_or("", |info| info.name());
        let invocation = lane.invocation().number;
        let mut call = Call { intrinsic, name, invocation, context: &mut (self, lane), result: None };
        if driver.intrinsic(&mut call)? { Ok(call.result) } else { Err(refusal) }
    }
}
