//! Reading where each block of a function branches to, before any of it is translated.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use spirv::Op;

use super::graph::Graph;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind};
use crate::words::{Inst, ends_block};

/// A literal of a switch that does not lead to the default.
#[derive(Clone, Copy)]
pub(super) struct Case {
    block: u32,
    pub(super) literal: u64,
    /// The position of its target among the block's successors. The default is first.
    pub(super) successor: usize,
}

/// A function's graph, in which no block has a successor twice.
#[derive(Default)]
pub(super) struct Branches {
    pub(super) graph: Graph,
    /// In the order of their blocks.
    cases: Vec<Case>,
}

impl Branches {
    pub(super) fn cases(&self, block: u32) -> &[Case] {
        let rest = &self.cases[self.cases.partition_point(|case| case.block < block)..];
        &rest[..rest.partition_point(|case| case.block == block)]
    }
}

impl<'a> Translator<'a> {
    pub(super) fn read_branches(&mut self, words: Range<usize>) -> Result<Branches> {
        let (mut branches, mut wide_values) = (Branches::default(), None);
        for block in self.flow.own_blocks.clone() {
            let inst = self.find_terminator(self.flow.blocks[block as usize].start as usize)?;
            match_opcode! { inst.opcode;
                Branch => branches.graph.push([self.own_block(inst.first::<1>()?[0])?]),
                BranchConditional => {
                    let [_, then, otherwise] = inst.first()?;
                    let (then, otherwise) = (self.own_block(then)?, self.own_block(otherwise)?);
                    branches.graph.push([then].into_iter().chain((otherwise != then).then_some(otherwise)));
                },
                Switch => {
                    let wide = match &mut wide_values {
                        Some(known) => known,
                        unknown => unknown.insert(self.wide_values(words.clone())?),
                    };
                    self.read_switch(inst, wide, &mut branches)?;
                },
                _ => branches.graph.push([]),
            }
        }
        Ok(branches)
    }

    /// The number of a label's block within the current function.
    fn own_block(&self, label: u32) -> Result<u32> {
        Ok(self.block(label)? - self.flow.own_blocks.start)
    }

    fn find_terminator(&mut self, mut offset: usize) -> Result<Inst<'a>> {
        loop {
            let inst = self.go_to(offset)?;
            if inst.is(Op::Label)
                || inst.is(Op::FunctionEnd)
                || Op::from_u32(inst.opcode.into()).is_some_and(ends_block)
            {
                return Ok(inst);
            }
            offset += inst.size();
        }
    }

    fn read_switch(
        &mut self,
        inst: Inst<'a>,
        wide_values: &BTreeSet<u32>,
        branches: &mut Branches,
    ) -> Result {
        let ([selector, default], pairs) = inst.split()?;
        let is_wide = wide_values.contains(&selector) || self.ids.get(selector).shape.bit_size() == 64;
        let pair_words = 2 + usize::from(is_wide);
        ensure!(
            pairs.len().is_multiple_of(pair_words),
            Malformed,
            "the literals do not have the size of the selector"
        );
        let (block, mut targets) = (branches.graph.block_count() as u32, vec![self.own_block(default)?]);
        let mut positions = BTreeMap::from([(default, 0)]);
        for pair in pairs.chunks_exact(pair_words) {
            let (literal, label) = (&pair[..pair_words - 1], pair[pair_words - 1]);
            let successor = *positions.entry(label).or_insert(targets.len());
            if successor == targets.len() {
                targets.push(self.own_block(label)?);
            }
            let literal = literal.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word));
            branches.cases.extend((successor != 0).then_some(Case { block, literal, successor }));
        }
        branches.graph.push(targets);
        Ok(())
    }

    /// The function's results of 64 bits. A switch on one of them has literals of two words.
    fn wide_values(&self, words: Range<usize>) -> Result<BTreeSet<u32>> {
        let results =
            self.function_instructions(words)?.into_iter().filter_map(|inst| self.typed_result(inst));
        Ok(results.filter(|(ty, _)| ty.shape.bit_size() == 64).map(|(_, result)| result).collect())
    }

    pub(super) fn function_instructions(&self, mut words: Range<usize>) -> Result<Vec<Inst<'a>>> {
        let mut all = Vec::new();
        while !words.is_empty() {
            let inst = Inst::at(self.words, words.start)?;
            words.start += inst.size();
            all.push(inst);
        }
        Ok(all)
    }

    /// The type and the id of an instruction's result. In a function, only a result type can be a first operand.
    pub(super) fn typed_result(&self, inst: Inst<'_>) -> Option<(Entry, u32)> {
        let &[ty, result] = inst.operands.first_chunk()?;
        Some((*self.ids.get(ty), result)).filter(|(ty, _)| ty.kind == Kind::Type)
    }
}
