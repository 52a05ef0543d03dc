//! Instruction selection: one pass over each function that the entry point reaches.
//!
//! An [`Emitter`] holds the state of one function, and each file here adds the methods for one kind of instruction.
//! `values` gives types to the IR's typeless values, and `flow` and `loops` write the control flow. `alu_table` and
//! `intrinsics` choose the SPIR-V instruction for each op.

mod alu;
mod alu_table;
mod atomics;
mod calls;
mod conversions;
mod cooperative;
mod demand;
mod derivatives;
mod float_modes;
mod flow;
mod helpers;
mod hit_objects;
mod images;
mod intrinsics;
mod loops;
mod memory;
mod pointers;
mod printf;
mod processing;
mod rays;
mod stage;
mod subgroups;
mod tensors;
mod textures;
mod values;

use std::collections::HashMap;

pub(crate) use alu_table::moves_bits;
pub(crate) use calls::{is_whole_object, write_functions};
pub(crate) use loops::continue_lists_fit;
use nir::{Body, Instr, InstrKind, Location, Shader, Value, VariableId};
use spirv::{Capability, Decoration, GlslStd450Op, Op};
use values::Typed;

use crate::declare::Declarations;
use crate::module::{Id, Section};
use crate::{Error, Result};

/// Writes one function.
struct Emitter<'a, 's> {
    shader: &'s Shader,
    body: &'s Body,
    decls: &'a mut Declarations<'s>,
    functions: &'a mut calls::Functions,
    demands: &'a demand::Demands,
    /// The function's variables, which SPIR-V requires before all its code.
    locals: Section,
    local_ids: HashMap<VariableId, Id>,
    code: Section,
    params: Vec<Typed>,
    /// What each value became in the output, by its index.
    values: Vec<Option<Typed>>,
    flow: flow::Flow,
    /// The source line that the current block last got from an `OpLine`.
    line: Location,
}

impl Emitter<'_, '_> {
    /// Writes all reachable code. The list is flat, so nesting costs no recursion.
    fn write_body(&mut self) -> Result<()> {
        let mut instr = self.body.next(Instr::START);
        while instr != Instr::END {
            match self.body.as_marker(instr) {
                // A marker may skip a whole construct.
                Some(marker) => instr = self.marker(instr, marker)?,
                None if self.is_reachable() => self.instr(instr)?,
                None => {}
            }
            self.decls.module.check_size(self.code.position())?;
            instr = self.body.next(instr);
        }
        self.terminate(Op::Return, &[]);
        Ok(())
    }

    fn instr(&mut self, instr: Instr) -> Result<()> {
        self.mark_line(instr);
        let value = Value::from_index(instr.index());
        let result = match self.body.kind(instr) {
            // Constants take their type from each use. Parameters and phis come with their block.
            InstrKind::Const(_) | InstrKind::Undef | InstrKind::Param(_) | InstrKind::Phi(_) => None,
            InstrKind::Alu(alu) => Some(self.alu(value, alu)?),
            InstrKind::Deref(deref) => self.deref(value, deref)?,
            InstrKind::Intrinsic(intrinsic) => self.intrinsic(value, intrinsic)?,
            InstrKind::Tex => self.tex(value)?,
            InstrKind::Call(call) => return self.call(call),
            InstrKind::Jump(jump) => return self.jump(instr, jump),
            kind => return Err(Error::unsupported(format_args!("the instruction {kind:?}"))),
        };
        if let Some(result) = result {
            self.define(value, result);
        }
        Ok(())
    }

    /// Writes an `OpLine` if the instruction starts a new source line.
    fn mark_line(&mut self, instr: Instr) {
        let location = self.body.location(instr).unwrap_or_default().with_input_offset(0);
        if location.line() != 0 && location != self.line {
            let file = self.decls.string(location.file());
            self.effect(Op::Line, &[file, location.line(), location.column()]);
            self.line = location;
        }
    }

    /// Writes an instruction without a result.
    fn effect(&mut self, op: Op, operands: &[u32]) {
        self.code.push(op, &[], operands);
    }

    /// Writes an instruction with a result of any type.
    fn op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.decls.module.new_id();
        self.code.push(op, &[ty, id], operands);
        id
    }

    /// Writes an instruction that computes a scalar or a vector.
    fn compute(&mut self, op: Op, base: nir::BaseType, components: u8, operands: &[u32]) -> Typed {
        self.decls.require_arithmetic(base);
        let ty = self.decls.vector_type(base, components);
        Typed { id: self.op(op, ty, operands), base, components }
    }

    /// The operands of an `OpExtInst` from GLSL's set.
    fn glsl(&mut self, op: GlslStd450Op, operands: &[Id]) -> Vec<u32> {
        [&[self.decls.module.import("GLSL.std.450"), op as u32], operands].concat()
    }

    fn require(&mut self, capability: Capability) {
        self.decls.module.require(capability);
    }

    fn decorate(&mut self, id: Id, decoration: Decoration) {
        self.decls.module.decorate(id, decoration, &[]);
    }

    fn has_version(&self, major: u8, minor: u8) -> bool {
        self.decls.module.version() >= (major, minor)
    }
}
