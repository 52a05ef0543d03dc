//! Control flow. Each marker starts a block, and the phis after it are that block's parameters.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder};
use nir::{Body, Instr, Jump, Loop, Marker, Value};

use super::{Scalar, Selector};
use crate::Error;

pub(super) struct Flow {
    /// The block that each marker starts, once something has named it.
    blocks: Vec<Option<Block>>,
    /// For each edge, the values that it hands to the phis of its target, in their order.
    arguments: Vec<Vec<Value>>,
    /// The loops around the instruction that is being selected.
    loops: Vec<Loop>,
}

impl Flow {
    pub(super) fn new(body: &Body) -> Self {
        let mut arguments = vec![Vec::new(); body.bound()];
        for (edge, value) in
            body.instrs().filter_map(|instr| body.as_phi(instr)).flat_map(|phi| phi.incoming())
        {
            arguments[edge.index()].push(value);
        }
        Self { blocks: vec![None; body.bound()], arguments, loops: Vec::new() }
    }
}

impl Selector<'_> {
    /// Ends the block before a marker, unless a jump has, and starts the one after it.
    pub(super) fn marker(&mut self, instr: Instr, marker: Marker) -> Result<(), Error> {
        let (choice, repeated) = (self.body.as_if(instr), self.body.as_loop(instr));
        match (marker, choice, repeated) {
            _ if self.body.edge_before(instr) != instr => {}
            (Marker::If, Some(node), _) => {
                let condition = self.integer(self.body.condition(node), 0);
                let (then, otherwise) = (self.block(node.start()), self.block(node.else_marker()));
                self.cursor.ins().brif(condition, then, &[], otherwise, &[]);
            }
            (Marker::Else, Some(node), _) => self.go(instr, node.end()),
            (Marker::EndLoop, _, Some(node)) => self.go(instr, node.start()),
            (Marker::EndIf | Marker::Loop | Marker::Continuing, ..) => self.go(instr, instr),
            _ => return Err(format!("the driver does not know the marker {marker}").into()),
        }
        match marker {
            Marker::Loop => self.flow.loops.extend(repeated),
            Marker::EndLoop => drop(self.flow.loops.pop()),
            _ => {}
        }
        let block = self.block(instr);
        self.cursor.insert_block(block);
        self.wait_at(instr);
        Ok(())
    }

    pub(super) fn jump(&mut self, instr: Instr, jump: Jump) -> Result<(), Error> {
        match (jump, self.flow.loops.last().copied()) {
            (Jump::Break, Some(node)) => self.go(instr, node.end()),
            (Jump::Continue, Some(node)) => self.go(instr, node.continuing().unwrap_or(node.start())),
            (Jump::Return | Jump::Halt, _) => drop(self.cursor.ins().return_(&[])),
            _ => return Err(format!("the driver does not know the jump {jump}").into()),
        }
        Ok(())
    }

    /// Ends the last block, unless a jump has.
    pub(super) fn finish(&mut self) {
        if self.body.edge_before(Instr::END) == Instr::END {
            self.cursor.ins().return_(&[]);
        }
    }

    /// Takes an edge to the block that a marker starts.
    fn go(&mut self, edge: Instr, target: Instr) {
        let block = self.block(target);
        let values = self.flow.arguments[edge.index()].iter();
        let scalars: Vec<Scalar> = values.flat_map(|value| &self.values[value.index()]).copied().collect();
        let mut arguments = Vec::new();
        for (position, scalar) in scalars.into_iter().enumerate() {
            let graph = &self.cursor.func.dfg;
            arguments.push(BlockArg::Value(
                self.typed(scalar, graph.value_type(graph.block_params(block)[position])),
            ));
        }
        self.cursor.ins().jump(block, &arguments);
    }

    fn block(&mut self, marker: Instr) -> Block {
        if let Some(block) = self.flow.blocks[marker.index()] {
            return block;
        }
        let block = self.cursor.func.dfg.make_block();
        // The target's vectors have one component, so each phi is one parameter.
        for phi in self.body.phis_after(marker) {
            let ty = self.result_type(phi.instr());
            self.values[phi.index()] =
                vec![Scalar::Register(self.cursor.func.dfg.append_block_param(block, ty))];
        }
        *self.flow.blocks[marker.index()].insert(block)
    }
}
