//! Interprets a program, a subgroup at a time. This is what the specification says the buffer must hold.

use std::array;

use crate::program::*;

type Words = [u32; LENGTH as usize];
type Record = [u32; RECORD_WORDS as usize];

#[derive(Clone, Default)]
struct Frame {
    registers: [u32; REGISTERS],
    flag: bool,
    held: Record,
    scalar: u32,
    array: Words,
    record: Record,
    matrix: [[u32; ROWS as usize]; COLUMNS as usize],
    counters: Vec<u32>,
}

impl Frame {
    fn new(registers: [u32; REGISTERS], held: Record) -> Frame {
        let matrix =
            array::from_fn(|column| array::from_fn(|row| initial_value(column as u32 * ROWS + row as u32)));
        Frame { registers, held, array: initial_array(), matrix, ..Frame::default() }
    }

    fn result(&self) -> u32 {
        self.registers.into_iter().fold(0, u32::wrapping_add)
    }
}

fn initial_array() -> Words {
    array::from_fn(|index| initial_value(index as u32))
}

struct Invocation {
    frames: Vec<Frame>,
    private: Words,
    row: Words,
    trace: u32,
    /// The jump that the invocation has taken, until the construct that it names ends.
    jump: Option<Jump>,
}

/// The buffer after the run.
pub fn run(program: &Program, subgroup_size: u32) -> Vec<u32> {
    let start = |&row: &Words| {
        let frames = vec![Frame::new(array::from_fn(|index| row[index]), Record::default())];
        Invocation { frames, private: initial_array(), row, trace: 0, jump: None }
    };
    let mut output = Vec::new();
    for rows in program.input.as_chunks().0.chunks(subgroup_size as usize) {
        let mut subgroup = Subgroup { program, lanes: rows.iter().map(start).collect() };
        subgroup.statements(&program.functions[0], &Vec::from_iter(0..rows.len()));
        for mut invocation in subgroup.lanes {
            invocation.add_to_trace(invocation.frames[0].result());
            invocation.row[LENGTH as usize - 1] = invocation.trace;
            output.extend(invocation.row);
        }
    }
    output
}

struct Subgroup<'a> {
    program: &'a Program,
    lanes: Vec<Invocation>,
}

impl Subgroup<'_> {
    /// Those of `lanes` that have not jumped and that pass `test`.
    fn running(&mut self, lanes: &[usize], test: impl Fn(&mut Invocation) -> bool) -> Vec<usize> {
        lanes
            .iter()
            .copied()
            .filter(|&lane| self.lanes[lane].jump.is_none() && test(&mut self.lanes[lane]))
            .collect()
    }

    fn each(&mut self, lanes: &[usize], mut action: impl FnMut(&mut Invocation)) {
        for &lane in lanes {
            action(&mut self.lanes[lane]);
        }
    }

    /// Ends the construct that `jump` leaves.
    fn land(&mut self, lanes: &[usize], jump: Jump) {
        self.each(lanes, |lane| lane.jump = lane.jump.filter(|&taken| taken != jump));
    }

    fn statements(&mut self, statements: &[Statement], lanes: &[usize]) {
        for statement in statements {
            let lanes = self.running(lanes, |_| true);
            self.statement(statement, &lanes);
        }
    }

    fn block(&mut self, block: &Block, lanes: &[usize]) {
        self.statements(&block.statements, lanes);
        self.each(lanes, |lane| lane.jump = lane.jump.or(block.exit));
    }

    fn statement(&mut self, statement: &Statement, lanes: &[usize]) {
        match statement {
            Statement::Ballot(register, condition) => {
                let ballot =
                    self.running(lanes, |lane| lane.holds(condition)).iter().map(|lane| 1 << lane).sum();
                self.each(lanes, |lane| match register {
                    Some(register) => lane.frame().registers[*register] = ballot,
                    None => lane.add_to_trace(ballot),
                });
            }
            &Statement::Call { callee, result } => {
                self.each(lanes, |lane| {
                    let frame = Frame::new(lane.frame().registers, lane.frame().held);
                    lane.frames.push(frame);
                });
                self.statements(&self.program.functions[callee], lanes);
                self.land(lanes, Jump::Return);
                self.each(lanes, |lane| lane.frame().registers[result] = lane.frames.pop().unwrap().result());
            }
            Statement::If(If { condition, arms, .. }) => {
                let taken = [true, false].map(|arm| self.running(lanes, |lane| lane.holds(condition) == arm));
                for (arm, lanes) in std::iter::zip(arms, taken) {
                    self.block(arm, &lanes);
                }
                self.land(lanes, Jump::LeaveIf);
            }
            Statement::Loop(repeat) => self.repeat(repeat, lanes),
            Statement::Switch(switch) => {
                for &lane in lanes {
                    self.switch(switch, lane);
                }
            }
            _ => self.each(lanes, |lane| lane.statement(statement)),
        }
    }

    fn repeat(&mut self, repeat: &Loop, lanes: &[usize]) {
        let least = u32::from(matches!(repeat.shape, LoopShape::TestAtEnd | LoopShape::SingleBlock));
        let mut trip_count = Vec::new();
        self.each(lanes, |lane| trip_count.push((lane.value(&repeat.trip_count) % LENGTH).max(least)));
        for counter in 0..LENGTH {
            let going = std::iter::zip(lanes, &trip_count).filter(|&(_, &trip_count)| counter < trip_count);
            let going = self.running(&going.map(|(&lane, _)| lane).collect::<Vec<_>>(), |_| true);
            self.each(&going, |lane| lane.frame().counters.push(counter));
            self.block(&repeat.body, &going);
            self.land(&going, Jump::Continue);
            self.statements(&repeat.continuing, &going);
            self.each(&going, |lane| _ = lane.frame().counters.pop());
        }
        self.land(lanes, Jump::Break);
    }

    /// A switch holds no ballot, so each lane can go through it alone.
    fn switch(&mut self, switch: &Switch, lane: usize) {
        let value = self.lanes[lane].value(&switch.selector) % Switch::VALUES;
        for (case, falls_through) in &switch.cases[switch.targets[value as usize].unwrap_or(switch.default)..]
        {
            self.block(case, &[lane]);
            if !falls_through {
                break;
            }
        }
        self.land(&[lane], Jump::LeaveSwitch);
    }
}

impl Invocation {
    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().unwrap()
    }

    fn add_to_trace(&mut self, value: u32) {
        self.trace = self.trace.wrapping_mul(HASH_FACTOR).wrapping_add(value);
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Trace(value) => {
                let value = self.value(value);
                self.add_to_trace(value);
            }
            Statement::Assign(register, value) => self.frame().registers[*register] = self.value(value),
            Statement::Rotate => self.frame().registers.rotate_left(1),
            Statement::SetFlag(condition) => self.frame().flag = self.holds(condition),
            Statement::Store(lvalue @ Lvalue::Matrix(..), value) => {
                *self.word(lvalue) = self.value(value) & MATRIX_MASK
            }
            Statement::Store(lvalue, value) => *self.word(lvalue) = self.value(value),
            Statement::Hold(condition) => {
                if self.holds(condition) {
                    self.frame().held = self.frame().record;
                }
            }
            Statement::Release => self.frame().record = self.frame().held,
            Statement::CopyArray => self.frame().array = self.private,
            Statement::SwapColumns => self.frame().matrix.reverse(),
            Statement::JumpIf(condition, jump, _) => self.jump = self.holds(condition).then_some(*jump),
            _ => unreachable!("the subgroup runs {statement:?}"),
        }
    }

    fn word(&mut self, lvalue: &Lvalue) -> &mut u32 {
        let mut index = |index, length: u32| (self.value(index) % length) as usize;
        match lvalue {
            Lvalue::Scalar => &mut self.frame().scalar,
            Lvalue::Element(array, element) => {
                let element = index(element, LENGTH);
                let caller = self.frames.len().saturating_sub(2);
                match array {
                    Array::Local => &mut self.frame().array[element],
                    Array::Private => &mut self.private[element],
                    Array::Parameter => &mut self.frames[caller].array[element],
                    Array::Buffer => &mut self.row[element],
                }
            }
            Lvalue::RecordScalar => &mut self.frame().record[0],
            Lvalue::RecordVector(element) | Lvalue::RecordArray(element) => {
                let word = index(element, 2) + if matches!(lvalue, Lvalue::RecordVector(_)) { 1 } else { 3 };
                &mut self.frame().record[word]
            }
            Lvalue::Held(word) => &mut self.frame().held[*word as usize],
            Lvalue::Matrix(column, row) => {
                let (column, row) = (index(column, COLUMNS), index(row, ROWS));
                &mut self.frame().matrix[column][row]
            }
        }
    }

    fn holds(&mut self, condition: &Condition) -> bool {
        match condition {
            Condition::Constant(value) => *value,
            Condition::Flag => self.frame().flag,
            Condition::Bit(value, bit) => self.value(value) >> bit & 1 == 1,
            Condition::Less(a, b) => self.value(a) < self.value(b),
        }
    }

    fn value(&mut self, expression: &Expression) -> u32 {
        let [first, second] = self.frame().matrix;
        match expression {
            Expression::Constant(value) => *value,
            Expression::Register(register) => self.frame().registers[*register],
            Expression::Counter => self.frame().counters.last().copied().unwrap_or(0),
            Expression::Load(lvalue) => *self.word(lvalue),
            Expression::Binary(operator, operands) => {
                let [a, b] = operands.each_ref().map(|operand| self.value(operand));
                match operator {
                    Operator::Add => a.wrapping_add(b),
                    Operator::Subtract => a.wrapping_sub(b),
                    Operator::Multiply => a.wrapping_mul(b),
                    Operator::Xor => a ^ b,
                    Operator::And => a & b,
                    Operator::ShiftRight => a.wrapping_shr(b),
                }
            }
            Expression::Select(operands) => {
                let chosen = if self.holds(&operands.0) { &operands.1 } else { &operands.2 };
                self.value(chosen)
            }
            Expression::MatrixTimesVector(row, operands) => {
                let [a, b] = operands.each_ref().map(|operand| self.value(operand) & MATRIX_MASK);
                first[*row as usize] * a + second[*row as usize] * b
            }
            &Expression::MatrixProduct(column, row) => {
                let (column, row) = (column as usize, row as usize);
                (first[row] + second[row]) * first[column]
            }
        }
    }
}
