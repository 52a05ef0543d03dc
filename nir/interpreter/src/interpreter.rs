//! The entry to the interpreter.

use std::fmt;

use nir::Shader;

use crate::error::Error;
use crate::machine::{self, Program, Purpose};
use crate::trace::Trace;
use crate::{Driver, Inputs, Outputs};

/// Runs one shader, any number of times.
pub struct Interpreter<'a> {
    program: Program<'a>,
    driver: Option<&'a dyn Driver>,
    trace: Trace,
}

impl<'a> Interpreter<'a> {
    /// Prepares a shader to run, in time linear in its size.
    ///
    /// # Errors
    /// If the shader fails validation, or has no entry point.
    pub fn new(shader: &'a Shader) -> Result<Self, Error> {
        Ok(Self { program: Program::new(shader)?, driver: None, trace: Trace::new(shader) })
    }

    /// Hands ray traversal, the driver's own intrinsics and its pipeline layout to a driver.
    pub fn set_driver(&mut self, driver: &'a dyn Driver) {
        self.driver = Some(driver);
    }

    /// Records the values of one invocation in each later run, for [`trace`](Self::trace).
    ///
    /// Invocations are numbered from 0. A fragment has the number `y * width + x`. In a dispatch, the number is the local
    /// invocation index plus the invocations of all earlier workgroups, whose x varies fastest.
    pub fn trace_invocation(&mut self, invocation: u32) {
        self.trace.invocation = Some(invocation);
    }

    /// Runs the shader. The inputs do not change.
    ///
    /// # Errors
    /// If the shader does what is undefined, needs what the inputs lack, or reaches the step limit.
    pub fn run(&mut self, inputs: &Inputs) -> Result<Outputs, Error> {
        self.run_for(Purpose::Result, inputs)
    }

    pub(crate) fn run_for(&mut self, purpose: Purpose, inputs: &Inputs) -> Result<Outputs, Error> {
        self.trace.restart();
        machine::run(&self.program, inputs, purpose, self.driver, &mut self.trace)
    }

    /// What the last run printed, in order, even if it then failed.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = &str> {
        self.trace.messages.iter().map(String::as_str)
    }

    /// The printed shader, with the values that the traced invocation had in the last run, even if that failed. The text is
    /// for people, and may change.
    pub fn trace(&self) -> impl fmt::Display + '_ {
        self.trace.display(self.program.shader)
    }

    /// The instructions that the last run reached.
    pub(crate) fn reached(&self) -> impl Iterator<Item = (nir::FunctionId, nir::Instr)> + '_ {
        self.trace.reached()
    }
}
