//! Mutations that know instructions, ids and types, so that most results get deep into function bodies.

mod arithmetic;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fastrand::Rng;
use spirv::{Capability, Decoration, Op};

use crate::module::{Class, Definition, Inst, Module};

/// How many mutations are tried for one change.
const ATTEMPTS: usize = 8;

/// Changes a module in one to four places. The same seed gives the same result.
pub fn mutate(words: &[u32], seed: u64) -> Vec<u32> {
    mutate_with(MUTATIONS, words, seed)
}

/// Like [`mutate`], but half of the seeds give only changes that tend to leave the module valid and to alter its results.
pub fn mutate_meaning(words: &[u32], seed: u64) -> Vec<u32> {
    mutate_with(if Rng::with_seed(!seed).bool() { MUTATIONS } else { MUTATIONS_OF_MEANING }, words, seed)
}

fn mutate_with(mutations: &[Mutation], words: &[u32], seed: u64) -> Vec<u32> {
    let Some(module) = Module::parse(words) else { return words.to_vec() };
    let mut mutator = Mutator { module, ids: BTreeMap::new(), rng: Rng::with_seed(seed) };
    for _ in 0..[1, 1, 1, 2, 2, 4][mutator.rng.usize(..6)] {
        mutator.ids = mutator.module.definitions();
        // If a mutation finds nothing to work on, another is tried.
        for _ in 0..ATTEMPTS {
            if mutations[mutator.rng.usize(..mutations.len())](&mut mutator).is_some() {
                break;
            }
        }
    }
    mutator.module.words()
}

type Mutation = fn(&mut Mutator) -> Option<()>;

const MUTATIONS: &[Mutation] = &[
    Mutator::swap_for_similar_id,
    Mutator::swap_for_similar_id,
    Mutator::swap_for_any_id,
    Mutator::swap_for_undef_or_null,
    Mutator::change_literal,
    Mutator::change_opcode,
    Mutator::change_length,
    Mutator::remove,
    Mutator::relocate,
    Mutator::repeat,
    Mutator::invent_instruction,
    Mutator::invent_type,
    Mutator::decorate,
    Mutator::change_branch,
    Mutator::change_branch,
    Mutator::change_header,
];

const MUTATIONS_OF_MEANING: &[Mutation] = &[
    Mutator::swap_for_similar_id,
    Mutator::swap_for_similar_id,
    Mutator::repeat,
    Mutator::insert_arithmetic,
    Mutator::insert_arithmetic,
    Mutator::insert_arithmetic,
    Mutator::change_constant,
    Mutator::change_constant,
    Mutator::change_float_rules,
];

const EDGE_WORDS: [u32; 16] =
    [0, 1, 2, 3, 4, 8, 16, 31, 32, 64, 255, 0xffff, 0x7fff_ffff, 0x8000_0000, 0x7fc0_0000, u32::MAX];

/// The numbers of an enum's variants.
fn numbers<T>(from_u32: fn(u32) -> Option<T>) -> Vec<u32> {
    (0..7000).filter(|&number| from_u32(number).is_some()).collect()
}

static OPCODES: LazyLock<Vec<u32>> = LazyLock::new(|| numbers(Op::from_u32));
static DECORATIONS: LazyLock<Vec<u32>> = LazyLock::new(|| numbers(Decoration::from_u32));
static CAPABILITIES: LazyLock<Vec<u32>> = LazyLock::new(|| numbers(Capability::from_u32));

struct Mutator {
    module: Module,
    ids: BTreeMap<u32, Definition>,
    rng: Rng,
}

/// Random choices of instructions, operands and ids.
impl Mutator {
    /// One of an enum's numbers, mostly from the core of SPIR-V.
    fn number_from(&mut self, all: &[u32]) -> u32 {
        let core = all.partition_point(|&number| number < 1000);
        let end = if self.rng.u8(..4) == 0 { all.len() } else { core };
        all[self.rng.usize(..end)]
    }

    fn word(&mut self) -> u32 {
        if self.rng.bool() { EDGE_WORDS[self.rng.usize(..EDGE_WORDS.len())] } else { self.rng.u32(..80) }
    }

    /// An instruction that is not debug information, two times in three from a function.
    fn inst(&mut self) -> Option<usize> {
        let first = if self.rng.u8(..3) == 0 { 0 } else { self.module.code_start() };
        let candidates =
            (first..self.module.insts.len()).filter(|&at| !self.module.insts[at].op().is_debug());
        self.rng.choice(candidates.collect::<Vec<_>>())
    }

    /// An instruction, and the position of an operand that names an id defined elsewhere.
    fn id_operand(&mut self) -> Option<(usize, usize, Definition)> {
        let at = self.inst()?;
        let uses = self.module.insts[at].operands.iter().enumerate().filter_map(|(position, id)| {
            Some((at, position, *self.ids.get(id).filter(|definition| definition.at != at)?))
        });
        self.rng.choice(uses.collect::<Vec<_>>())
    }

    /// An id that the instruction at `at` could name, and whose class passes a test.
    fn id_for(&mut self, at: usize, test: impl Fn(Class) -> bool) -> Option<u32> {
        let function =
            self.module.insts[..at].iter().rposition(|inst| inst.op() == Op::Function).unwrap_or(0);
        let is_near = |found: &&Definition| {
            let may_be_later = matches!(found.class, Class::Label | Class::Function);
            (found.at < at || may_be_later) && (found.function == 0 || found.function == function)
        };
        let ids = self.ids.values().filter(is_near).filter(|found| test(found.class)).map(|found| found.id);
        self.rng.choice(ids.collect::<Vec<_>>())
    }

    fn value_for(&mut self, at: usize) -> Option<u32> {
        self.id_for(at, |class| matches!(class, Class::Value(_)))
    }

    fn type_for(&mut self, at: usize) -> Option<u32> {
        self.id_for(at, |class| class == Class::Type)
    }

    /// Makes one later use of something of the same class use `id` instead.
    fn put_to_use(&mut self, id: u32, class: Class, after: usize) {
        let is_alike = |word: &&mut u32| {
            self.ids.get(word).is_some_and(|found| found.class == class && found.at < after)
        };
        let uses =
            self.module.insts.iter_mut().skip(after + 1).flat_map(|inst| &mut inst.operands).filter(is_alike);
        if let Some(word) = self.rng.choice(uses.take(8).collect::<Vec<_>>()) {
            *word = id;
        }
    }
}

/// The mutations.
impl Mutator {
    fn swap_for_similar_id(&mut self) -> Option<()> {
        let (at, position, old) = self.id_operand()?;
        self.module.insts[at].operands[position] = self.id_for(at, |class| class == old.class)?;
        Some(())
    }

    fn swap_for_any_id(&mut self) -> Option<()> {
        let (at, position, _) = self.id_operand()?;
        self.module.insts[at].operands[position] = self.rng.choice(self.ids.keys().copied())?;
        Some(())
    }

    fn swap_for_undef_or_null(&mut self) -> Option<()> {
        let (at, position, Definition { class: Class::Value(ty), .. }) = self.id_operand()? else {
            return None;
        };
        let (id, op) = (self.module.fresh_id(), if self.rng.bool() { Op::Undef } else { Op::ConstantNull });
        self.module.insts[at].operands[position] = id;
        self.module.insts.insert(self.module.code_start().min(at), Inst::new(op, [ty, id]));
        Some(())
    }

    fn change_literal(&mut self) -> Option<()> {
        let (at, new) = (self.inst()?, self.word());
        let word = self.rng.choice(self.module.insts[at].operands.iter_mut().rev().take(4))?;
        *word = [new, new, *word ^ 1 << self.rng.u32(..32), word.wrapping_add(1), word.wrapping_sub(1)]
            [self.rng.usize(..5)];
        Some(())
    }

    /// Changes an opcode, half of the time to a nearby one, because related opcodes have neighbouring numbers.
    fn change_opcode(&mut self) -> Option<()> {
        let at = self.inst()?;
        let near = self.module.insts[at].opcode.wrapping_add_signed(self.rng.i16(-8..=8));
        self.module.insts[at].opcode = if self.rng.bool() { near } else { self.number_from(&OPCODES) as u16 };
        Some(())
    }

    fn change_length(&mut self) -> Option<()> {
        let at = self.inst()?;
        let added = [self.word(), self.value_for(at)?];
        let operands = &mut self.module.insts[at].operands;
        match self.rng.usize(..3) {
            0 => drop(operands.pop()?),
            count => operands.extend(&added[2 - count..]),
        }
        Some(())
    }

    fn remove(&mut self) -> Option<()> {
        let at = self.inst()?;
        self.module.insts.remove(at);
        Some(())
    }

    fn relocate(&mut self) -> Option<()> {
        let from = self.inst()?;
        let inst = self.module.insts.remove(from);
        let to = from.saturating_add_signed(self.rng.isize(-24..=24)).min(self.module.insts.len());
        self.module.insts.insert(to, inst);
        Some(())
    }

    fn repeat(&mut self) -> Option<()> {
        let (from, to) = (self.inst()?, self.inst()?);
        let (mut copy, to) = (self.module.insts[from].clone(), to.max(from));
        let defined = self.ids.values().find(|found| found.at == from).copied();
        let renamed = defined.map(|found| (found, self.module.fresh_id()));
        if let Some((found, id)) = renamed {
            *copy.operands.iter_mut().find(|word| **word == found.id)? = id;
        }
        self.module.insts.insert(to, copy);
        renamed.map(|(found, id)| self.put_to_use(id, found.class, to)).or(Some(()))
    }

    fn invent_instruction(&mut self) -> Option<()> {
        let at = self.inst()?;
        let (ty, id) = (self.type_for(at)?, self.module.fresh_id());
        let mut inst = Inst { opcode: self.number_from(&OPCODES) as u16, operands: vec![ty, id] };
        let import = self.module.insts.iter().find(|inst| inst.op() == Op::ExtInstImport);
        if let Some(&set) =
            import.and_then(|import| import.operands.first()).filter(|_| self.rng.u8(..4) == 0)
        {
            inst = Inst::new(Op::ExtInst, [ty, id, set, self.rng.u32(..190)]);
        } else if self.rng.u8(..8) == 0 {
            inst.operands.clear();
        }
        for _ in 0..self.rng.u8(1..=5) {
            let operand = match self.rng.u8(..8) {
                0 => Some(self.word()),
                1..=3 => self.value_for(at),
                _ => self.id_for(at, |class| class == Class::Value(ty)).or_else(|| self.value_for(at)),
            };
            inst.operands.push(operand?);
        }
        self.module.insts.insert(at, inst);
        self.put_to_use(id, Class::Value(ty), at);
        Some(())
    }

    fn invent_type(&mut self) -> Option<()> {
        let at = self
            .rng
            .choice(self.ids.values().filter(|found| found.class == Class::Type).collect::<Vec<_>>())?
            .at
            + 1;
        let (id, a, b, small) =
            (self.module.fresh_id(), self.type_for(at)?, self.type_for(at)?, self.rng.u32(..13));
        let inst = match self.rng.u8(..8) {
            0 => Inst::new(Op::TypeInt, [id, 8 << (small % 4), small % 2]),
            1 => Inst::new(Op::TypeFloat, [id, 16 << (small % 3)]),
            2 => Inst::new(Op::TypeVector, [id, a, [2, 3, 4, 8, 16][small as usize % 5]]),
            3 => Inst::new(Op::TypeArray, [id, a, self.value_for(at)?]),
            4 => Inst::new(Op::TypeRuntimeArray, [id, a]),
            5 => Inst::new(Op::TypeStruct, &[id, a, b][..=small as usize % 3]),
            6 => Inst::new(Op::TypeUntypedPointerKHR, [id, small]),
            _ => Inst::new(Op::TypePointer, [id, small, a]),
        };
        self.module.insts.insert(at, inst);
        self.put_to_use(id, Class::Type, at);
        Some(())
    }

    fn decorate(&mut self) -> Option<()> {
        let at = self.module.insts.iter().position(|inst| inst.op().is_type())?;
        let (target, decoration, word) =
            (self.rng.choice(self.ids.keys().copied())?, self.number_from(&DECORATIONS), self.word());
        let inst = match self.rng.u8(..8) {
            0 => Inst::new(Op::Capability, [self.number_from(&CAPABILITIES)]),
            1 | 2 => Inst::new(Op::MemberDecorate, [target, self.rng.u32(..3), decoration, word]),
            _ => Inst::new(Op::Decorate, [target, decoration, word]),
        };
        self.module.insts.insert(at, inst);
        Some(())
    }

    fn change_branch(&mut self) -> Option<()> {
        use Op::*;
        let is_branch = |inst: &Inst| {
            matches!(inst.op(), Branch | BranchConditional | Switch | Return | SelectionMerge | LoopMerge)
        };
        let at = self.rng.choice(
            (0..self.module.insts.len()).filter(|&at| is_branch(&self.module.insts[at])).collect::<Vec<_>>(),
        )?;
        let mut label = || self.id_for(at, |class| class == Class::Label);
        let (a, b) = (label()?, label()?);
        let old = self.module.insts[at].clone();
        let kept = old.operands.last().copied().unwrap_or(a);
        let boolean = self
            .module
            .insts
            .iter()
            .find(|inst| inst.op() == TypeBool)
            .and_then(|inst| inst.operands.first().copied());
        let replacement = match (old.op(), self.rng.u8(..7)) {
            (SelectionMerge | LoopMerge, 0..=2) => vec![],
            (SelectionMerge | LoopMerge, 3 | 4) => vec![Inst::new(SelectionMerge, [a])],
            (SelectionMerge | LoopMerge, _) => vec![Inst::new(LoopMerge, [*old.operands.first()?, b, 0])],
            (_, 0) => vec![Inst::new(Branch, [a])],
            (_, 1) => vec![Inst::new([Return, Kill, Unreachable][self.rng.usize(..3)], [])],
            (_, 2) => vec![
                Inst::new(SelectionMerge, [kept, 0]),
                Inst::new(Switch, [self.value_for(at)?, kept, 1, a, 2, b]),
            ],
            _ => vec![Inst::new(
                BranchConditional,
                [self.id_for(at, |class| Some(class) == boolean.map(Class::Value))?, a, kept],
            )],
        };
        self.module.insts.splice(at..=at, replacement);
        Some(())
    }

    fn change_header(&mut self) -> Option<()> {
        let value = if self.rng.bool() { self.word() } else { 0x1_0000 | self.rng.u32(..7) << 8 };
        self.module.header[self.rng.usize(1..4)] = value;
        Some(())
    }
}
