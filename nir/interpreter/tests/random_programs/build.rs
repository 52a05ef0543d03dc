//! Builds the IR of a syntax tree, in the form that a frontend gives: with calls and locals, and without phis.
//!
//! A program ends, and has no data race. This module builds its functions and control flow, `memory` its accesses and
//! `values` its arithmetic.

use nir::{
    Access, AluOp, Builder, Function, FunctionId, IntrinsicOp, Jump, Mode, Properties, Shader, Shape, Stage,
    Type, Value,
};

use crate::memory::{Globals, Places};
use crate::syntax::{Block, Condition, CountedLoop, Expression, Pick, Program, RareJump, Statement, pick};
use crate::values::Kind;

/// The workgroup has one full subgroup and one partial one.
pub const INVOCATIONS: u32 = 6;
pub const SUBGROUP_SIZE: u32 = 4;

/// The locals that live across the jumps of a wide loop.
const WIDE_LOCALS: usize = 200;

const IN_FUNCTION: &[Jump] = &[Jump::Return];
const IN_BODY: &[Jump] = &[Jump::Break, Jump::Continue, Jump::Continue, Jump::Return];
const WITHOUT_CONTINUE: &[Jump] = &[Jump::Break, Jump::Break, Jump::Return];
/// The picks from here on stand for a halt.
const FIRST_HALT: Pick = 244;

pub fn build(program: &Program) -> Shader {
    let mut shader = Shader::new(Stage::Compute);
    shader.set_properties(Properties::default().with_workgroup_size(Some([INVOCATIONS, 1, 1])));
    let (globals, mut callees) = (Globals::declare(&mut shader), Vec::new());
    for statements in program {
        let is_entry_point = callees.len() + 1 == program.len();
        let params = [Shape::pointer(Mode::Function, Type::UINT32), Shape::WORD];
        let function = shader.add_function(Function::new(if is_entry_point { &[] } else { &params }));
        shader.set_entry_point(function);
        let mut b = shader.builder(function);
        let places = Places::new(&mut b, &globals, is_entry_point);
        FunctionBuilder { b, places, callees: &callees, values: Vec::new() }
            .function(statements, is_entry_point);
        callees.push(function);
    }
    shader
}

pub struct FunctionBuilder<'a> {
    pub b: Builder<'a>,
    pub places: Places,
    /// The values that dominate the cursor.
    pub values: Vec<(Value, Kind)>,
    callees: &'a [FunctionId],
}

impl FunctionBuilder<'_> {
    fn function(mut self, statements: &[Statement], is_entry_point: bool) {
        // Generated inputs are small, so one value is spread over all bits.
        let (invocation, three) = (self.places.invocation, self.b.imm_u32(3));
        let spread = self.b.imul_imm(invocation, 0x9e37_79b9);
        self.values = [spread, three, invocation].map(|value| (value, Kind::Integer)).into();
        if is_entry_point {
            // Now even a program that halts at once has a result.
            self.print(invocation);
        } else {
            self.values.push((self.b.param(1), Kind::Integer));
        }
        for statement in statements {
            match statement {
                Statement::Exchange(place) if is_entry_point => self.exchange(place),
                _ => self.statement(statement, IN_FUNCTION),
            }
        }
    }

    fn statement(&mut self, statement: &Statement, jumps: &[Jump]) {
        match *statement {
            Statement::Let { ref value, is_silent } => {
                let (value, kind) = self.expression(value);
                if kind != Kind::Unusable {
                    self.values.push((value, kind));
                }
                if kind == Kind::Unusable || !is_silent {
                    self.print(value);
                }
            }
            Statement::Store { ref place, value } => self.store(place, value),
            Statement::Copy { target, source, member } => self.copy(target, source, member),
            Statement::Repoint(cell) => self.repoint(cell),
            Statement::Call { callee, cell, argument } if !self.callees.is_empty() => {
                let args = [self.cell(cell), self.word(argument)];
                self.b.call(pick(self.callees, callee), &args);
            }
            Statement::Call { .. } | Statement::Exchange(_) => {}
            Statement::If { ref condition, ref then, ref otherwise } => {
                let condition = self.condition(condition);
                let node = self.b.push_if(condition);
                self.block(then, jumps);
                self.b.push_else(node);
                self.block(otherwise, jumps);
                self.b.pop_if(node);
            }
            Statement::Once(ref body) => {
                let node = self.b.push_loop();
                if self.block(body, WITHOUT_CONTINUE) {
                    self.b.jump(Jump::Break);
                }
                self.b.pop_loop(node);
            }
            Statement::Loop(ref counted) => self.counted_loop(counted),
        }
    }

    fn expression(&mut self, expression: &Expression) -> (Value, Kind) {
        match *expression {
            Expression::Constant { bits, size } => {
                (self.b.imm(bits, pick(&[32, 32, 8, 16, 64], size)), Kind::Integer)
            }
            Expression::Float { quarters, size } => {
                (self.b.imm_float(f64::from(quarters) / 4.0, pick(&[32, 32, 16, 64], size)), Kind::Exact)
            }
            Expression::Alu(ref alu) => self.alu(alu),
            Expression::Load(ref place) => self.load(place),
            Expression::Atomic { op, record, data } => (self.atomic(op, record, data), Kind::Integer),
            Expression::Subgroup { op, variant, operands } => self.subgroup_op(op, variant, operands),
        }
    }

    fn condition(&mut self, condition: &Condition) -> Value {
        let operands = condition.operands.map(|operand| self.word(operand));
        self.b.alu(pick(&[AluOp::ULT, AluOp::UGE, AluOp::ILT, AluOp::INE], condition.op), &operands)
    }

    /// Returns whether control reaches the block's end.
    fn block(&mut self, block: &Block, jumps: &[Jump]) -> bool {
        let in_scope = self.values.len();
        for statement in &block.statements {
            self.statement(statement, jumps);
        }
        self.values.truncate(in_scope);
        if let Some(jump) = block.jump {
            self.b.jump(if jump >= FIRST_HALT { Jump::Halt } else { pick(jumps, jump) });
        }
        block.jump.is_none()
    }

    fn counted_loop(&mut self, counted: &CountedLoop) {
        let (zero, any) = (self.b.imm_u32(0), self.word(counted.limit));
        let (counter, limit) = (self.word_local(zero), self.b.iand_imm(any, 3));
        let is_wide = counted.rare_jumps.is_some();
        let locals: Vec<Value> =
            (0..if is_wide { WIDE_LOCALS } else { 0 }).map(|_| self.word_local(any)).collect();
        let [early_jumps, late_jumps] = counted.rare_jumps.clone().unwrap_or_default();
        let first_value = self.values.len();

        let node = self.b.push_loop();
        let count = self.b.load(counter, Access::empty());
        let next = self.b.iadd_imm(count, 1);
        self.b.store(counter, next, Access::empty());
        // What comes before the first break dominates all that follows the loop, unless an inlined return gets between.
        self.values.push((count, Kind::Integer));
        let dominating_derefs = self.rare_jumps(&early_jumps, IN_FUNCTION, &locals);
        if !counted.tests_last {
            self.break_at(count, limit);
        }
        let in_scope = self.values.len();
        self.rare_jumps(&late_jumps, IN_BODY, &locals);
        self.values.truncate(in_scope);
        self.block(&counted.body, IN_BODY);
        if counted.tests_last || counted.continuing.is_some() {
            self.b.push_continue(node);
            let goes_on = counted.continuing.as_ref().is_none_or(|list| self.block(list, WITHOUT_CONTINUE));
            if goes_on && counted.tests_last {
                self.break_at(count, limit);
            }
        }
        self.b.pop_loop(node);

        if is_wide {
            let mut live: Vec<Value> = self.values[first_value..].iter().map(|value| value.0).collect();
            live.extend(
                locals.iter().chain(&dominating_derefs).map(|&deref| self.b.load(deref, Access::empty())),
            );
            self.b.intrinsic(IntrinsicOp::DEBUG_PRINTF, Shape::NONE, &live, &[0]);
        }
    }

    /// Gives the derefs that were made among the jumps.
    fn rare_jumps(&mut self, run: &[RareJump], jumps: &[Jump], locals: &[Value]) -> Vec<Value> {
        // So many calls would multiply the size of the program.
        let (mut derefs, callees) = (Vec::new(), std::mem::take(&mut self.callees));
        for rare in run {
            self.statement(&rare.statement, jumps);
            for (local, value) in rare.stores {
                let value = self.word(value);
                self.b.store(pick(locals, local), value, Access::empty());
            }
            derefs.push(self.deref(&rare.place));
            let tested = self.word(rare.test.0);
            let byte = self.b.iand_imm(tested, 255);
            let is_taken = self.b.ieq_imm(byte, rare.test.1.into());
            self.jump_if(is_taken, pick(jumps, rare.jump));
        }
        self.callees = callees;
        derefs
    }

    fn break_at(&mut self, count: Value, limit: Value) {
        let is_done = self.b.uge(count, limit);
        self.jump_if(is_done, Jump::Break);
    }

    fn jump_if(&mut self, condition: Value, jump: Jump) {
        let node = self.b.push_if(condition);
        self.b.jump(jump);
        self.b.pop_if(node);
    }

    pub fn print(&mut self, value: Value) {
        self.b.intrinsic(IntrinsicOp::DEBUG_PRINTF, Shape::NONE, &[value], &[0]);
    }
}
