//! Writes a function's blocks, and keeps its registers in SSA form.

use std::collections::BTreeMap;

use spirv::{Op, StorageClass};

use crate::module::{Id, Module, Type, instruction};
use crate::program::{Jump, LENGTH, Program, REGISTERS};

pub const FLAG: usize = REGISTERS;
pub const HELD: usize = REGISTERS + 1;
pub const REGISTER_TYPES: [Type; REGISTERS + 2] =
    [Type::Word, Type::Word, Type::Word, Type::Bool, Type::Record];
pub type Registers = [Id; REGISTER_TYPES.len()];

#[derive(Default)]
pub struct Variables {
    pub scalar: Id,
    pub array: Id,
    pub record: Id,
    pub matrix: Id,
    pub parameter: Id,
}

pub struct BasicBlock {
    pub label: Id,
    pub words: Vec<u32>,
    successors: Vec<Id>,
}

pub struct Function<'a> {
    pub module: &'a mut Module,
    /// The id of each function of the program.
    pub functions: &'a [Id],
    pub is_main: bool,
    pub variables: Variables,
    pub registers: Registers,
    /// The label for each jump, innermost last.
    pub targets: Vec<(Jump, Id)>,
    pub counters: Vec<Id>,
    pub blocks: Vec<BasicBlock>,
    /// Whether the last block still lacks its terminator.
    pub is_open: bool,
    /// For each label, the blocks that branch to it and their registers.
    edges: BTreeMap<Id, Vec<(Id, Registers)>>,
}

/// The SPIR-V of a program, in which a workgroup has `size` invocations.
pub fn emit(program: &Program, size: u32) -> Vec<u32> {
    let mut module = Module::new();
    let functions: Vec<_> = program.functions.iter().map(|_| module.new_id()).collect();
    for (&id, statements) in functions.iter().zip(&program.functions) {
        let mut function = Function::new(&mut module, &functions, id);
        function.statements(statements);
        function.jump(Jump::Return);
        function.finish(program.breadth_first);
    }
    module.finish(functions[0], size, program.reconverges)
}

impl<'a> Function<'a> {
    fn new(module: &'a mut Module, functions: &'a [Id], id: Id) -> Self {
        let is_main = id == functions[0];
        let [word, record] = [Type::Word, Type::Record].map(|ty| module.ty(ty));
        let array = module.pointer(StorageClass::Function, Type::Array(LENGTH));
        let signature =
            if is_main { vec![module.ty(Type::Void)] } else { vec![word, word, word, word, record, array] };
        let ty = module.declare(Op::TypeFunction, None, &signature);
        instruction(&mut module.functions, Op::Function, &[signature[0], id, 0, ty]);
        let parameters: Vec<_> = signature[1..].iter().map(|_| module.new_id()).collect();
        for (&ty, &id) in signature[1..].iter().zip(&parameters) {
            instruction(&mut module.functions, Op::FunctionParameter, &[ty, id]);
        }

        let (variables, registers, targets, counters, blocks, edges) = Default::default();
        let mut function = Function {
            module,
            functions,
            is_main,
            variables,
            registers,
            targets,
            counters,
            blocks,
            is_open: false,
            edges,
        };
        let entry = function.module.new_id();
        function.open(entry);
        function.declare_variables();
        function.registers = REGISTER_TYPES.map(|ty| function.module.constant(Op::ConstantNull, ty, &[]));
        if let [ref words @ .., held, array] = parameters[..] {
            function.registers[..REGISTERS].copy_from_slice(words);
            function.registers[HELD] = held;
            function.variables.parameter = array;
        } else {
            function.load_registers();
        }
        function
    }

    fn declare_variables(&mut self) {
        let [scalar, array, record, matrix] = [
            (Type::Word, self.module.word(0)),
            (Type::Array(LENGTH), self.module.initial_array()),
            (Type::Record, self.module.constant(Op::ConstantNull, Type::Record, &[])),
            (Type::MATRIX, self.module.initial_matrix()),
        ]
        .map(|(ty, initializer)| {
            let pointer = self.module.pointer(StorageClass::Function, ty);
            self.typed_value(Op::Variable, pointer, &[StorageClass::Function as u32, initializer])
        });
        self.variables = Variables { scalar, array, record, matrix, parameter: array };
    }

    pub fn current(&mut self) -> &mut BasicBlock {
        self.blocks.last_mut().unwrap()
    }

    pub fn emit(&mut self, op: Op, operands: &[u32]) {
        instruction(&mut self.current().words, op, operands);
    }

    pub fn typed_value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.module.new_id();
        self.emit(op, &[&[ty, id], operands].concat());
        id
    }

    pub fn value(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        let ty = self.module.ty(ty);
        self.typed_value(op, ty, operands)
    }

    /// Ends the current block.
    pub fn terminate(&mut self, op: Op, operands: &[u32], successors: &[Id]) {
        self.emit(op, operands);
        let edge = (self.current().label, self.registers);
        for &successor in successors {
            let edges = self.edges.entry(successor).or_default();
            if !edges.contains(&edge) {
                edges.push(edge);
            }
        }
        self.current().successors = successors.to_vec();
        self.is_open = false;
    }

    /// Branches to `label`, unless the current block has ended.
    pub fn branch(&mut self, label: Id) {
        if self.is_open {
            self.terminate(Op::Branch, &[label], &[label]);
        }
    }

    /// Starts a block, without phis.
    pub fn open(&mut self, label: Id) {
        self.blocks.push(BasicBlock { label, words: Vec::new(), successors: Vec::new() });
        self.emit(Op::Label, &[label]);
        self.is_open = true;
    }

    /// Starts a block whose predecessors are all known. Where it has none, the registers are undefined.
    pub fn begin(&mut self, label: Id) {
        self.open(label);
        let edges = self.edges.get(&label).cloned().unwrap_or_default();
        for (register, ty) in REGISTER_TYPES.into_iter().enumerate() {
            let operands: Vec<_> =
                edges.iter().flat_map(|(from, values)| [values[register], *from]).collect();
            self.registers[register] = match operands[..] {
                [] => self.module.constant(Op::Undef, ty, &[]),
                // A few phis with one value in all their operands stay.
                [first, ..]
                    if operands.iter().step_by(2).all(|&value| value == first)
                        && !label.is_multiple_of(16) =>
                {
                    first
                }
                _ => self.value(Op::Phi, ty, &operands),
            };
        }
    }

    /// Starts a merge block. Of those that nothing branches to, half go on as dead code and half end at once.
    pub fn begin_merge(&mut self, label: Id) {
        self.begin(label);
        if !self.edges.contains_key(&label) && label.is_multiple_of(2) {
            self.terminate(Op::Unreachable, &[], &[]);
        }
    }

    fn finish(mut self, breadth_first: bool) {
        if breadth_first {
            let mut order = vec![self.blocks[0].label];
            let mut next = 0;
            while let Some(block) =
                order.get(next).and_then(|&label| self.blocks.iter().find(|it| it.label == label))
            {
                for &successor in block.successors.iter().rev() {
                    if !order.contains(&successor) {
                        order.push(successor);
                    }
                }
                next += 1;
            }
            self.blocks
                .sort_by_key(|block| order.iter().position(|&it| it == block.label).unwrap_or(usize::MAX));
        }
        self.module.functions.extend(self.blocks.iter().flat_map(|block| &block.words));
        instruction(&mut self.module.functions, Op::FunctionEnd, &[]);
    }
}
