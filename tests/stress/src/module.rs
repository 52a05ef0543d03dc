//! A module as a list of instructions, with a guess at what each id is.

use std::collections::BTreeMap;

use spirv::Op;

const HEADER_WORDS: usize = 5;
const BOUND: usize = 3;

#[derive(Clone)]
pub(crate) struct Inst {
    pub(crate) opcode: u16,
    pub(crate) operands: Vec<u32>,
}

impl Inst {
    pub(crate) fn new(op: Op, operands: impl Into<Vec<u32>>) -> Self {
        Self { opcode: op as u16, operands: operands.into() }
    }

    pub(crate) fn op(&self) -> Op {
        Op::from_u32(self.opcode.into()).unwrap_or(Op::Nop)
    }
}

/// What an id can stand in for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Type,
    Label,
    Function,
    /// A value of the type with this id.
    Value(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub(crate) id: u32,
    pub(crate) class: Class,
    /// The index of its instruction.
    pub(crate) at: usize,
    /// The index of the `OpFunction` that it is inside, or 0.
    pub(crate) function: usize,
}

pub(crate) struct Module {
    pub(crate) header: [u32; HEADER_WORDS],
    pub(crate) insts: Vec<Inst>,
}

impl Module {
    /// Reads as many instructions as are whole.
    pub(crate) fn parse(words: &[u32]) -> Option<Self> {
        let (&header, mut rest) = words.split_first_chunk()?;
        let mut insts = Vec::new();
        while let Some(&[first, ref operands @ ..]) =
            rest.first().and_then(|first| rest.get(..(first >> 16) as usize))
        {
            insts.push(Inst { opcode: first as u16, operands: operands.to_vec() });
            rest = &rest[1 + operands.len()..];
        }
        (!insts.is_empty()).then_some(Self { header, insts })
    }

    pub(crate) fn words(&self) -> Vec<u32> {
        let mut words = self.header.to_vec();
        for inst in &self.insts {
            words.push((inst.operands.len() as u32 + 1) << 16 | u32::from(inst.opcode));
            words.extend(&inst.operands);
        }
        words
    }

    pub(crate) fn fresh_id(&mut self) -> u32 {
        let id = self.header[BOUND];
        self.header[BOUND] = id.wrapping_add(1);
        id
    }

    /// The index of the first function.
    pub(crate) fn code_start(&self) -> usize {
        self.insts.iter().position(|inst| inst.op() == Op::Function).unwrap_or(self.insts.len())
    }

    /// All definitions by id. An instruction is taken to define a value if it starts with a type and a new id.
    pub(crate) fn definitions(&self) -> BTreeMap<u32, Definition> {
        let (mut found, mut function) = (BTreeMap::<u32, Definition>::new(), 0);
        for (at, inst) in self.insts.iter().enumerate() {
            let is_type = |id| found.get(&id).is_some_and(|definition| definition.class == Class::Type);
            let (id, class) = match (inst.op(), &inst.operands[..]) {
                (Op::Label, &[id, ..]) => (id, Class::Label),
                (Op::Function, &[_, id, ..]) => (id, Class::Function),
                (op, &[id, ..]) if op.is_type() => (id, Class::Type),
                (_, &[ty, id, ..]) if is_type(ty) => (id, Class::Value(ty)),
                _ => continue,
            };
            found.entry(id).or_insert(Definition {
                id,
                class,
                at,
                function: if class == Class::Function { 0 } else { function },
            });
            if class == Class::Function {
                function = at;
            }
        }
        found
    }
}
