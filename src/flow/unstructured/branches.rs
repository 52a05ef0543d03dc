//! Reads where each block of a function branches to, before any of the function is translated.

use std::collections::{BTreeMap, BTreeSet};

use nir::Shape;
use spirv::Op;

use super::graph::Graph;
use crate::error::Result;
use crate::flow::blocks::{BlockRef, Blocks};
use crate::module::{FunctionInfo, Kind, Module};
use crate::words::{Inst, ends_block};

/// A literal of a switch whose target is not the default.
#[derive(Clone, Copy)]
pub(super) struct Case {
    block: u32,
    pub(super) literal: u64,
    /// The position of its target among the block's successors. The default is first.
    pub(super) successor: usize,
}

/// A function's control-flow graph, in which no block has the same successor twice, and the literals of its switches.
#[derive(Default)]
pub(super) struct Branches {
    pub(super) graph: Graph,
    /// In the order of their blocks.
    cases: Vec<Case>,
}

impl Branches {
    pub(super) fn read(
        module: &mut Module<'_>,
        blocks: &Blocks<'_>,
        function: &FunctionInfo,
    ) -> Result<Self> {
        let (mut branches, mut wide_values) = (Self::default(), None);
        for block in 0..blocks.count() as BlockRef {
            let inst = find_terminator(module, blocks.info(block).start as usize)?;
            match_opcode! { inst.opcode;
                Branch => branches.graph.push([blocks.find(module, inst.first::<1>()?[0])?]),
                BranchConditional => {
                    let [_, then, otherwise] = inst.first()?;
                    let (then, otherwise) = (blocks.find(module, then)?, blocks.find(module, otherwise)?);
                    branches.graph.push([then].into_iter().chain((otherwise != then).then_some(otherwise)));
                },
                Switch => {
                    let wide = match &mut wide_values {
                        Some(known) => known,
                        unknown => unknown.insert(find_wide_values(module, function)?),
                    };
                    branches.read_switch(module, blocks, inst, wide)?;
                },
                _ => branches.graph.push([]),
            }
        }
        Ok(branches)
    }

    /// The cases of the switch that ends a block.
    pub(super) fn cases(&self, block: u32) -> &[Case] {
        let rest = &self.cases[self.cases.partition_point(|case| case.block < block)..];
        &rest[..rest.partition_point(|case| case.block == block)]
    }

    fn read_switch(
        &mut self,
        module: &Module<'_>,
        blocks: &Blocks<'_>,
        inst: Inst<'_>,
        wide_values: &BTreeSet<u32>,
    ) -> Result {
        let ([selector, default], pairs) = inst.split()?;
        let is_wide = wide_values.contains(&selector) || module.ids.get(selector).shape.bit_size() == 64;
        let pair_words = if is_wide { 3 } else { 2 };
        ensure!(
            pairs.len().is_multiple_of(pair_words),
            Malformed,
            "the literals do not have the size of the selector"
        );
        let (block, mut targets) = (self.graph.block_count() as u32, vec![blocks.find(module, default)?]);
        let mut positions = BTreeMap::from([(default, 0)]);
        for pair in pairs.chunks_exact(pair_words) {
            let (literal, label) = (&pair[..pair_words - 1], pair[pair_words - 1]);
            let successor = *positions.entry(label).or_insert(targets.len());
            if successor == targets.len() {
                targets.push(blocks.find(module, label)?);
            }
            if successor != 0 {
                self.cases.push(Case { block, literal: crate::words::wide_literal(literal), successor });
            }
        }
        self.graph.push(targets);
        Ok(())
    }
}

/// The first instruction from `offset` on that ends a block, or that shows that its terminator is missing.
fn find_terminator<'a>(module: &mut Module<'a>, mut offset: usize) -> Result<Inst<'a>> {
    loop {
        let inst = module.go_to(offset)?;
        if inst.is(Op::Label) || inst.is(Op::FunctionEnd) || ends_block(inst.opcode) {
            return Ok(inst);
        }
        offset += inst.size();
    }
}

/// The function's results of 64 bits. A switch on one of them has literals of two words.
fn find_wide_values(module: &Module<'_>, function: &FunctionInfo) -> Result<BTreeSet<u32>> {
    let results = typed_results(module, function)?.into_iter();
    Ok(results.filter(|(shape, _)| shape.bit_size() == 64).map(|(_, result)| result).collect())
}

/// The shape and the id of each result in a function that has a type. No grammar is needed, because inside a function a
/// first operand that is a type is always a result type.
pub(in crate::flow) fn typed_results(
    module: &Module<'_>,
    function: &FunctionInfo,
) -> Result<Vec<(Shape, u32)>> {
    let (mut results, mut offset) = (Vec::new(), function.words.start);
    while offset < function.words.end {
        let inst = Inst::at(module.words, offset)?;
        offset += inst.size();
        if let [ty, result, ..] = *inst.operands
            && module.ids.get(ty).kind == Kind::Type
        {
            results.push((module.ids.get(ty).shape, result));
        }
    }
    Ok(results)
}
