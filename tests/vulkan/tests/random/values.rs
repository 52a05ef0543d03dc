//! Writes expressions, and the statements that stay within one block.

use spirv::{Op, Scope, StorageClass};

use crate::function::{FLAG, Function, HELD};
use crate::module::{Id, Type};
use crate::program::*;

/// The indices of each word of a record.
const RECORD_PATHS: [&[u32]; RECORD_WORDS as usize] = [&[0], &[1, 0], &[1, 1], &[2, 0], &[2, 1]];

impl Function<'_> {
    pub fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            if self.is_open {
                self.statement(statement);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let (record, matrix, held) = (self.variables.record, self.variables.matrix, self.registers[HELD]);
        match statement {
            Statement::Trace(value) => {
                let value = self.expression(value);
                self.add_to_trace(value);
            }
            Statement::Assign(register, value) => self.registers[*register] = self.expression(value),
            Statement::Rotate => self.registers[..REGISTERS].rotate_left(1),
            Statement::SetFlag(condition) => self.registers[FLAG] = self.condition(condition),
            Statement::Store(lvalue, value) => {
                let value = self.expression(value);
                self.store(lvalue, value);
            }
            Statement::Hold(condition) => {
                let operands =
                    [self.condition(condition), self.value(Op::Load, Type::Record, &[record]), held];
                self.registers[HELD] = self.value(Op::Select, Type::Record, &operands);
            }
            Statement::Release => self.emit(Op::Store, &[record, held]),
            Statement::CopyArray => {
                self.emit(Op::CopyMemory, &[self.variables.array, self.module.globals.array])
            }
            Statement::SwapColumns => {
                let swapped = self.matrix_of_columns([1, 0]);
                self.emit(Op::Store, &[matrix, swapped]);
            }
            Statement::Ballot(register, condition) => {
                let operands = [self.module.word(Scope::Subgroup as u32), self.condition(condition)];
                let ballot = self.value(Op::GroupNonUniformBallot, Type::Words(4), &operands);
                let ballot = self.value(Op::CompositeExtract, Type::Word, &[ballot, 0]);
                match register {
                    Some(register) => self.registers[*register] = ballot,
                    None => self.add_to_trace(ballot),
                }
            }
            &Statement::Call { callee, result } => {
                let words = &self.registers[..REGISTERS];
                let operands = [&[self.functions[callee]], words, &[held, self.variables.array]].concat();
                self.registers[result] = self.value(Op::FunctionCall, Type::Word, &operands);
            }
            Statement::JumpIf(condition, jump, polarity) => self.jump_if(condition, *jump, *polarity),
            Statement::If(selection) => self.selection(selection),
            Statement::Loop(repeat) => self.repeat(repeat),
            Statement::Switch(switch) => self.switch(switch),
        }
    }

    /// Fills the registers from the invocation's row of the buffer.
    pub fn load_registers(&mut self) {
        for register in 0..REGISTERS {
            self.registers[register] =
                self.load(&Lvalue::Element(Array::Buffer, Expression::Constant(register as u32)));
        }
    }

    pub fn leave_function(&mut self) {
        let words = self.registers[..REGISTERS].to_vec();
        let result = words.into_iter().reduce(|a, b| self.value(Op::IAdd, Type::Word, &[a, b])).unwrap();
        if self.is_main {
            let trace = self.trace_with(result);
            self.store(&Lvalue::Element(Array::Buffer, Expression::Constant(LENGTH - 1)), trace);
            self.terminate(Op::Return, &[], &[]);
        } else {
            self.terminate(Op::ReturnValue, &[result], &[]);
        }
    }

    fn trace_with(&mut self, value: Id) -> Id {
        let trace = self.value(Op::Load, Type::Word, &[self.module.globals.trace]);
        let scaled = self.with_constant(Op::IMul, trace, HASH_FACTOR);
        self.value(Op::IAdd, Type::Word, &[scaled, value])
    }

    fn add_to_trace(&mut self, value: Id) {
        let trace = self.trace_with(value);
        self.emit(Op::Store, &[self.module.globals.trace, trace]);
    }

    pub fn with_constant(&mut self, op: Op, value: Id, constant: u32) -> Id {
        let constant = self.module.word(constant);
        self.value(op, Type::Word, &[value, constant])
    }

    /// The value of `index` modulo `length`. A constant stays one.
    pub fn index(&mut self, index: &Expression, length: u32) -> Id {
        if let Expression::Constant(index) = index {
            return self.module.word(index % length);
        }
        let index = self.expression(index);
        self.with_constant(Op::UMod, index, length)
    }

    fn pointer(&mut self, lvalue: &Lvalue) -> Id {
        let (variables, globals) = (&self.variables, self.module.globals);
        let (array, parameter, record, matrix) =
            (variables.array, variables.parameter, variables.record, variables.matrix);
        let (mut class, mut pointee) = (StorageClass::Function, Type::Word);
        let chain = match lvalue {
            Lvalue::Scalar => return variables.scalar,
            Lvalue::Element(Array::Local, index) => vec![array, self.index(index, LENGTH)],
            Lvalue::Element(Array::Parameter, index) => vec![parameter, self.index(index, LENGTH)],
            Lvalue::Element(Array::Private, index) => {
                class = StorageClass::Private;
                vec![globals.array, self.index(index, LENGTH)]
            }
            Lvalue::Element(Array::Buffer, index) => {
                class = StorageClass::StorageBuffer;
                let invocation = self.value(Op::Load, Type::Words(3), &[globals.invocation]);
                let row = self.value(Op::CompositeExtract, Type::Word, &[invocation, 0]);
                let operands = [self.with_constant(Op::IMul, row, LENGTH), self.index(index, LENGTH)];
                vec![globals.buffer, self.module.word(0), self.value(Op::IAdd, Type::Word, &operands)]
            }
            Lvalue::RecordScalar => vec![record, self.module.word(0)],
            Lvalue::RecordVector(index) => vec![record, self.module.word(1), self.index(index, 2)],
            Lvalue::RecordArray(index) => vec![record, self.module.word(2), self.index(index, 2)],
            Lvalue::Matrix(column, row) => {
                pointee = Type::Float;
                vec![matrix, self.index(column, COLUMNS), self.index(row, ROWS)]
            }
            Lvalue::Held(_) => unreachable!("the held record is not in memory"),
        };
        let ty = self.module.pointer(class, pointee);
        self.typed_value(Op::AccessChain, ty, &chain)
    }

    fn load(&mut self, lvalue: &Lvalue) -> Id {
        if let Lvalue::Held(word) = lvalue {
            let operands = [&[self.registers[HELD]], RECORD_PATHS[*word as usize]].concat();
            return self.value(Op::CompositeExtract, Type::Word, &operands);
        }
        let pointer = self.pointer(lvalue);
        if let Lvalue::Matrix(..) = lvalue {
            let element = self.value(Op::Load, Type::Float, &[pointer]);
            return self.value(Op::ConvertFToU, Type::Word, &[element]);
        }
        self.value(Op::Load, Type::Word, &[pointer])
    }

    fn store(&mut self, lvalue: &Lvalue, value: Id) {
        if let Lvalue::Held(word) = lvalue {
            let operands = [&[value, self.registers[HELD]], RECORD_PATHS[*word as usize]].concat();
            self.registers[HELD] = self.value(Op::CompositeInsert, Type::Record, &operands);
            return;
        }
        let value = if let Lvalue::Matrix(..) = lvalue { self.small_float(value) } else { value };
        let pointer = self.pointer(lvalue);
        self.emit(Op::Store, &[pointer, value]);
    }

    fn small_float(&mut self, word: Id) -> Id {
        let masked = self.with_constant(Op::BitwiseAnd, word, MATRIX_MASK);
        self.value(Op::ConvertUToF, Type::Float, &[masked])
    }

    /// A matrix made of these columns of the matrix variable.
    fn matrix_of_columns(&mut self, columns: [u32; COLUMNS as usize]) -> Id {
        let matrix = self.value(Op::Load, Type::MATRIX, &[self.variables.matrix]);
        let columns =
            columns.map(|column| self.value(Op::CompositeExtract, Type::Floats(ROWS), &[matrix, column]));
        self.value(Op::CompositeConstruct, Type::MATRIX, &columns)
    }

    /// `matrix * right`, and of that product of type `ty` the element at `path`, as a word.
    fn matrix_times(&mut self, op: Op, right: Id, ty: Type, path: &[u32]) -> Id {
        let matrix = self.value(Op::Load, Type::MATRIX, &[self.variables.matrix]);
        let product = self.value(op, ty, &[matrix, right]);
        let element = self.value(Op::CompositeExtract, Type::Float, &[&[product], path].concat());
        self.value(Op::ConvertFToU, Type::Word, &[element])
    }

    pub fn condition(&mut self, condition: &Condition) -> Id {
        let (op, operands) = match condition {
            Condition::Constant(true) => return self.module.constant(Op::ConstantTrue, Type::Bool, &[]),
            Condition::Constant(false) => return self.module.constant(Op::ConstantFalse, Type::Bool, &[]),
            Condition::Flag => return self.registers[FLAG],
            Condition::Bit(value, bit) => {
                let value = self.expression(value);
                (Op::INotEqual, [self.with_constant(Op::BitwiseAnd, value, 1 << bit), self.module.word(0)])
            }
            Condition::Less(a, b) => (Op::ULessThan, [self.expression(a), self.expression(b)]),
        };
        self.value(op, Type::Bool, &operands)
    }

    fn expression(&mut self, expression: &Expression) -> Id {
        match expression {
            Expression::Constant(value) => self.module.word(*value),
            Expression::Register(register) => self.registers[*register],
            Expression::Counter => self.counters.last().copied().unwrap_or_else(|| self.module.word(0)),
            Expression::Load(lvalue) => self.load(lvalue),
            Expression::Binary(operator, operands) => {
                let [a, b] = operands.each_ref().map(|operand| self.expression(operand));
                let (op, b) = match operator {
                    Operator::Add => (Op::IAdd, b),
                    Operator::Subtract => (Op::ISub, b),
                    Operator::Multiply => (Op::IMul, b),
                    Operator::Xor => (Op::BitwiseXor, b),
                    Operator::And => (Op::BitwiseAnd, b),
                    Operator::ShiftRight => {
                        (Op::ShiftRightLogical, self.with_constant(Op::BitwiseAnd, b, 31))
                    }
                };
                self.value(op, Type::Word, &[a, b])
            }
            Expression::Select(operands) => {
                let operands =
                    [self.condition(&operands.0), self.expression(&operands.1), self.expression(&operands.2)];
                self.value(Op::Select, Type::Word, &operands)
            }
            Expression::MatrixTimesVector(row, operands) => {
                let words = operands.each_ref().map(|operand| self.expression(operand));
                let floats = words.map(|word| self.small_float(word));
                let vector = self.value(Op::CompositeConstruct, Type::Floats(COLUMNS), &floats);
                self.matrix_times(Op::MatrixTimesVector, vector, Type::Floats(ROWS), &[*row])
            }
            &Expression::MatrixProduct(column, row) => {
                let twice = self.matrix_of_columns([0, 0]);
                let right =
                    self.value(Op::Transpose, Type::Matrix { columns: ROWS, rows: COLUMNS }, &[twice]);
                self.matrix_times(
                    Op::MatrixTimesMatrix,
                    right,
                    Type::Matrix { columns: ROWS, rows: ROWS },
                    &[column, row],
                )
            }
        }
    }
}
