//! The analyses of a function. Each is made when it is first asked for, and lasts until the shader changes.

use std::sync::{Mutex, OnceLock};

use spirv2nir::nir::analysis::{Alignments, BlockId, Cfg, Divergence, Dominance, Liveness, Ranges, Uses};
use spirv2nir::nir::{Body, FunctionId, Instr, Value};

use super::{Handle, NONE, View, get, nth, or_none};
use crate::pointers::{In, Out};
use crate::shader::Shader;
use crate::status::{Result, Status};

#[derive(Default)]
pub(super) struct Analyses {
    cfg: OnceLock<Cfg>,
    dominance: OnceLock<Dominance>,
    uses: OnceLock<Uses>,
    liveness: OnceLock<Liveness>,
    divergence: OnceLock<Divergence>,
    alignments: OnceLock<Alignments>,
    /// It remembers its answers, and any number of threads may ask.
    ranges: OnceLock<Mutex<Ranges>>,
}

/// A function with its analyses.
#[derive(Clone, Copy)]
struct Analysed<'a> {
    view: View<'a>,
    id: FunctionId,
    body: &'a Body,
    made: &'a Analyses,
}

impl<'a> Analysed<'a> {
    fn new(view: View<'a>, id: FunctionId) -> Self {
        Self { view, id, body: view.shader.function(id).body(), made: view.analyses(id) }
    }

    fn of_function(view: View<'a>, function: Handle) -> Result<Self> {
        Ok(Self::new(view, view.function(function)?))
    }

    fn of_instr(view: View<'a>, instr: Handle) -> Result<(Self, Instr)> {
        view.instr(instr).map(|(id, _, instr)| (Self::new(view, id), instr))
    }

    fn of_value(view: View<'a>, value: Handle) -> Result<(Self, Value)> {
        let (function, instr) = Self::of_instr(view, value)?;
        Ok((function, function.body.result(instr).ok_or(Status::InvalidHandle)?))
    }

    fn handle(self, instr: Instr) -> Handle {
        self.view.instr_handle(self.id, instr)
    }

    fn cfg(self) -> &'a Cfg {
        self.made.cfg.get_or_init(|| Cfg::new(self.body))
    }

    fn dominance(self) -> &'a Dominance {
        self.made.dominance.get_or_init(|| Dominance::new(self.cfg()))
    }

    fn uses(self) -> &'a Uses {
        self.made.uses.get_or_init(|| Uses::new(self.body))
    }

    fn block(self, number: u32) -> Result<BlockId> {
        nth(self.cfg().blocks(), number)
    }

    fn describe_block(self, block: BlockId) -> BlockDesc {
        let (cfg, markers) = (self.cfg(), self.cfg().block(block));
        let (mut instrs, mut successors) =
            (self.body.instrs_between(markers.start(), markers.end()), cfg.successors(block));
        BlockDesc {
            first: instrs.clone().next().map(|instr| self.handle(instr)).unwrap_or_default(),
            last: instrs.next_back().map(|instr| self.handle(instr)).unwrap_or_default(),
            start: self.handle(markers.start()),
            end: self.handle(markers.end()),
            edge: self.handle(cfg.edge(block)),
            enclosing_loop: cfg
                .enclosing_loop(block)
                .map(|node| self.handle(node.start()))
                .unwrap_or_default(),
            successors: [(); 2].map(|()| or_none(successors.next().map(number))),
            predecessor_count: cfg.predecessors(block).len() as u32,
            immediate_dominator: or_none(self.dominance().immediate_dominator(block).map(number)),
            is_reachable: cfg.is_reachable(block),
        }
    }

    fn describe_divergence(self, instr: Instr) -> DivergenceDesc {
        let divergence = self.made.divergence.get_or_init(|| Divergence::new(self.view.shader, self.id));
        let node = self.body.as_loop(instr);
        DivergenceDesc {
            is_divergent: divergence.is_divergent(instr),
            has_divergent_continue: node.is_some_and(|node| divergence.has_divergent_continue(node)),
            has_divergent_exit: node.is_some_and(|node| divergence.has_divergent_exit(node)),
        }
    }

    fn describe_range(self, value: Value, component: u32) -> Result<RangeDesc> {
        let component = nth(0..self.body.shape(value).components(), component)?;
        let ranges = self.made.ranges.get_or_init(|| Ranges::new(self.view.shader).into());
        let ranges = ranges.lock().map_err(|_| Status::InternalError)?;
        let integer = ranges.integer(self.body, value, component);
        let alignment = self.made.alignments.get_or_init(|| Alignments::new(self.body)).of(value);
        Ok(RangeDesc {
            unsigned_min: *integer.unsigned().start(),
            unsigned_max: *integer.unsigned().end(),
            signed_min: *integer.signed().start(),
            signed_max: *integer.signed().end(),
            known_zeros: integer.known_zeros(),
            known_ones: integer.known_ones(),
            float_range: ranges.float(self.body, value, component).bits(),
            align_multiple: alignment.multiple(),
            align_offset: alignment.offset(),
        })
    }
}

fn number(block: BlockId) -> u32 {
    block.index() as u32
}

c_api! {
    structs {
        /// A block of a function's control-flow graph. Blocks are numbered in the order of the list, from 0.
        BlockDesc "spirv2nir_block_desc" {
            /// Its first and last instruction, or 0 if it is empty.
            first: Handle,
            last: Handle,
            /// The markers before and after it, or 0 at the ends of the function.
            start: Handle,
            end: Handle,
            /// Its jump, or else `end`. Phis name the block by it.
            edge: Handle,
            /// The marker that opens the innermost loop around it, or 0.
            enclosing_loop: Handle,
            /// Where control goes next, or SPIRV2NIR_NONE. Before an if, that is the then list and the else list.
            successors: [u32; 2],
            predecessor_count: u32,
            /// SPIRV2NIR_NONE for the entry and for a block that is unreachable.
            immediate_dominator: u32,
            is_reachable: bool,
        }

        /// One use of a value.
        UseDesc "spirv2nir_use_desc" {
            instr: Handle,
            /// Which of its sources it is.
            position: u32,
        }

        /// Where an instruction stands, and where its value lives.
        LivenessDesc "spirv2nir_liveness_desc" {
            /// Its place in the list, from 1.
            position: u32,
            /// The value may still be read after the positions from `start` up to, but not including, `end`. Two values
            /// whose ranges do not overlap can share a register.
            start: u32,
            end: u32,
        }

        /// What may differ between the invocations of a subgroup.
        DivergenceDesc "spirv2nir_divergence_desc" {
            /// Its value, or the condition of an if.
            is_divergent: bool,
            /// For a marker of a loop: some invocations may continue while others go on.
            has_divergent_continue: bool,
            /// For a marker of a loop: they may leave it in different iterations, or by different breaks.
            has_divergent_exit: bool,
        }

        /// What one component of a value may be.
        RangeDesc "spirv2nir_range_desc" {
            /// Its bounds as an integer. They are inclusive.
            unsigned_min: u64,
            unsigned_max: u64,
            signed_min: i64,
            signed_max: i64,
            known_zeros: u64,
            known_ones: u64,
            /// The spirv2nir_float_range flags of all that it may be as a float.
            float_range: u32,
            /// It is `align_offset` more than a multiple of `align_multiple`.
            align_multiple: u32,
            align_offset: u32,
        }
    }
    functions {
        /// Gives the number of a function's blocks.
        fn spirv2nir_block_count(shader: In<Shader>, function: Handle, count: Out<u32>) {
            count.set(Analysed::of_function(shader.get()?.view()?, function)?.cfg().blocks().len() as u32)
        }

        /// Describes a block.
        fn spirv2nir_get_block(shader: In<Shader>, function: Handle, block: u32, desc: Out<BlockDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| {
                let function = Analysed::of_function(view, function)?;
                Ok(function.describe_block(function.block(block)?))
            })
        }

        /// Gives a block's predecessor at an index below its `predecessor_count`.
        fn spirv2nir_predecessor_at(shader: In<Shader>, function: Handle, block: u32, index: u32, predecessor: Out<u32>) {
            let function = Analysed::of_function(shader.get()?.view()?, function)?;
            predecessor.set(number(nth(function.cfg().predecessors(function.block(block)?), index)?))
        }

        /// Gives the block that holds an instruction, or that a marker ends.
        fn spirv2nir_block_of(shader: In<Shader>, instr: Handle, block: Out<u32>) {
            let (function, instr) = Analysed::of_instr(shader.get()?.view()?, instr)?;
            block.set(number(function.cfg().block_of(instr)))
        }

        /// Says whether every path to the block `second` goes through `first`. A reachable block dominates itself.
        fn spirv2nir_dominates(shader: In<Shader>, function: Handle, first: u32, second: u32, dominates: Out<bool>) {
            let function = Analysed::of_function(shader.get()?.view()?, function)?;
            dominates.set(function.dominance().dominates(function.block(first)?, function.block(second)?))
        }

        /// Gives the nearest block that dominates both, or SPIRV2NIR_NONE.
        fn spirv2nir_common_dominator(shader: In<Shader>, function: Handle, first: u32, second: u32, block: Out<u32>) {
            let function = Analysed::of_function(shader.get()?.view()?, function)?;
            block.set(function.dominance().common_dominator(function.block(first)?, function.block(second)?).map_or(NONE, number))
        }

        /// Gives how often a value is read.
        fn spirv2nir_use_count(shader: In<Shader>, value: Handle, count: Out<u32>) {
            let (function, value) = Analysed::of_value(shader.get()?.view()?, value)?;
            count.set(function.uses().count(value) as u32)
        }

        /// Describes the use at an index below that count. They are in the order of the list.
        fn spirv2nir_get_use(shader: In<Shader>, value: Handle, index: u32, desc: Out<UseDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| {
                let (function, value) = Analysed::of_value(view, value)?;
                let found = nth(function.uses().of(value), index)?;
                Ok(UseDesc { instr: function.handle(found.instr()), position: found.position() })
            })
        }

        /// Describes an instruction's place and live range.
        fn spirv2nir_get_liveness(shader: In<Shader>, instr: Handle, desc: Out<LivenessDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| {
                let (function, instr) = Analysed::of_instr(view, instr)?;
                let liveness = function.made.liveness.get_or_init(|| Liveness::new(function.body));
                let range = function.body.result(instr).map_or(0..0, |value| liveness.range(value));
                Ok(LivenessDesc { position: liveness.position(instr), start: range.start, end: range.end })
            })
        }

        /// Lists exactly the blocks that a value is live into, in order. Room for the function's block count is enough.
        fn spirv2nir_live_in_blocks(shader: In<Shader>, value: Handle, blocks: Out<u32>, room: usize, count: Out<u32>) {
            let (function, value) = Analysed::of_value(shader.get()?.view()?, value)?;
            let found = Liveness::live_in_blocks(function.body, function.cfg(), function.uses(), value);
            count.set(found.len() as u32)?;
            blocks.copy(room, &Vec::from_iter(found.into_iter().map(number)))
        }

        /// Describes the divergence of an instruction or a marker.
        fn spirv2nir_get_divergence(shader: In<Shader>, instr: Handle, desc: Out<DivergenceDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| {
                let (function, instr) = Analysed::of_instr(view, instr)?;
                Ok(function.describe_divergence(instr))
            })
        }

        /// Describes the range of one component of a value.
        fn spirv2nir_get_range(shader: In<Shader>, value: Handle, component: u32, desc: Out<RangeDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| {
                let (function, value) = Analysed::of_value(view, value)?;
                function.describe_range(value, component)
            })
        }
    }
}
