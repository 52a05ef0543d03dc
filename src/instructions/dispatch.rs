//! The one table from opcodes to handlers, and the loop that runs it over a block.

use spirv::Op;

use super::context::Context;
use super::{
    access_chain, alu, atomic, call, composite, convert, cooperative, extended, fast_paths, hit_object,
    image, load_store, locals, long_vector, matrix, mesh, opaque, opencl, per_element, pointers, processing,
    ray, select, stage, subgroup, sync, tensor, tensor_access, tensor_layout, texture, vector,
};
use crate::error::{RawError, Result};
use crate::function::FunctionTranslator;
use crate::words::Inst;

pub(super) type Handler = fn(&mut Context<'_, '_>) -> Result;

/// What to do with an instruction. The row alone decides whether the handler's IR is checked.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// Runs the handler, and then the IR's validator on the instructions that it built. A mistake in the handler's own
    /// checks then becomes an error, and never invalid IR. Use this unless the instruction is common.
    Validated(Handler),
    /// Runs the handler alone, which must check everything that the validity of its IR depends on. Validating these
    /// handlers too would add 43% to the instructions that translating small shaders takes, and 14% for large ones.
    SelfChecked(Handler),
    /// Stops the loop. The instruction ends a block, or announces its end, and is left to [`flow`](crate::flow).
    EndsBlock,
}

impl Action {
    pub(super) fn run(self, cx: &mut Context<'_, '_>) -> Result {
        match self {
            Self::Validated(handler) => {
                let first = cx.t.b.bound();
                handler(cx)?;
                Ok(cx.t.b.check_since(first)?)
            }
            Self::SelfChecked(handler) => handler(cx),
            Self::EndsBlock => Ok(()),
        }
    }
}

pub(super) struct Row {
    pub(super) opcodes: &'static [u16],
    pub(super) action: Action,
}

/// Makes a family's table from rows of the form `Opcode | Opcode => Validated(handler),`.
macro_rules! handlers {
    ($($($opcode:ident)|+ => $action:expr,)+) => {{
        use $crate::instructions::dispatch::{Action::*, Row};
        #[allow(unused_imports)]
        use $crate::numbers::NewerOps;
        &[$(Row { opcodes: &[$(::spirv::Op::$opcode as u16),+], action: $action }),+]
    }};
}

const CONTROL_FLOW_AND_HINTS: &[Row] = handlers! {
    SelectionMerge | LoopMerge | Branch | BranchConditional | Switch => EndsBlock,
    Return | ReturnValue | Unreachable => EndsBlock,
    Kill | TerminateInvocation | IgnoreIntersectionKHR | TerminateRayKHR | EmitMeshTasksEXT | AbortKHR => EndsBlock,
    // Only a block without a terminator runs into these.
    Label | FunctionEnd => EndsBlock,
    Nop | AssumeTrueKHR | LifetimeStart | LifetimeStop | UntypedPrefetchKHR => SelfChecked(|_| Ok(())),
};

const FAMILIES: &[&[Row]] = &[
    CONTROL_FLOW_AND_HINTS,
    access_chain::HANDLERS,
    alu::SINGLE_OPS,
    alu::HANDLERS,
    atomic::HANDLERS,
    call::HANDLERS,
    composite::HANDLERS,
    convert::HANDLERS,
    cooperative::HANDLERS,
    extended::HANDLERS,
    hit_object::HANDLERS,
    image::HANDLERS,
    load_store::HANDLERS,
    locals::HANDLERS,
    matrix::HANDLERS,
    mesh::HANDLERS,
    opaque::HANDLERS,
    opencl::HANDLERS,
    per_element::HANDLERS,
    pointers::HANDLERS,
    processing::HANDLERS,
    ray::HANDLERS,
    select::HANDLERS,
    stage::HANDLERS,
    subgroup::HANDLERS,
    sync::HANDLERS,
    tensor::HANDLERS,
    tensor_access::HANDLERS,
    tensor_layout::HANDLERS,
    texture::HANDLERS,
    vector::HANDLERS,
];

/// Every opcode with a handler is below this, and the families have fewer rows than this. The build fails otherwise.
const OPCODE_BOUND: usize = 6928;
const ROW_BOUND: usize = 384;

/// The rows of all families, indexed by opcode.
struct Table {
    /// The index in `actions` for each opcode, or 0.
    rows: [u16; OPCODE_BOUND],
    actions: [Option<Action>; ROW_BOUND],
}

static TABLE: Table = {
    let mut table = Table { rows: [0; OPCODE_BOUND], actions: [None; ROW_BOUND] };
    let (mut families, mut index) = (FAMILIES, 0);
    while let [family, later_families @ ..] = families {
        let mut rows = *family;
        while let [row, later_rows @ ..] = rows {
            index += 1;
            table.actions[index as usize] = Some(row.action);
            let mut opcodes = row.opcodes;
            while let [opcode, later_opcodes @ ..] = opcodes {
                assert!(table.rows[*opcode as usize] == 0, "an opcode has two rows");
                table.rows[*opcode as usize] = index;
                opcodes = later_opcodes;
            }
            rows = later_rows;
        }
        families = later_families;
    }
    table
};

fn action_of(opcode: u16) -> Option<Action> {
    *TABLE.actions.get(usize::from(*TABLE.rows.get(usize::from(opcode))?))?
}

/// Translates the instructions from a word offset on. It stops with the module's position at the first instruction
/// that [ends the block](Action::EndsBlock) or cannot be read.
#[inline(never)]
pub(crate) fn translate_straight_line(t: &mut FunctionTranslator<'_>, offset: usize) -> Result {
    let (words, switches) = (t.module.words, t.module.options.switches);
    let keeps_locations = switches.source_lines || switches.spirv_offsets;
    let is_unusual = keeps_locations || t.module.features.has_long_vectors();
    let mut rest = words.get(offset..).unwrap_or_default();
    loop {
        t.module.set_position(words.len() - rest.len());
        if is_unusual
            && let Some((inst, after)) = Inst::take(rest)
            && translate_unusual(t, inst, keeps_locations)?
        {
            rest = after;
            continue;
        }
        if fast_paths::translate(t, &mut rest)? {
            continue;
        }
        let Some((Inst { opcode, operands }, after)) = Inst::take(rest) else { return Ok(()) };
        rest = after;
        match action_of(opcode) {
            Some(Action::EndsBlock) => return Ok(()),
            Some(action) => action.run(&mut Context::new(t, Inst { opcode, operands }))?,
            None => return Err(unsupported_opcode(Inst { opcode, operands })),
        }
    }
}

/// Does what only few modules or options need before each instruction. Returns whether that has translated it.
#[cold]
fn translate_unusual<'a>(
    t: &mut FunctionTranslator<'a>,
    inst: Inst<'a>,
    keeps_locations: bool,
) -> Result<bool> {
    if keeps_locations {
        t.b.set_location(t.module.location());
    }
    Ok(t.module.features.has_long_vectors() && long_vector::translate(t, inst)?)
}

/// Runs the handler of an instruction that the frontend has made up.
#[cold]
pub(super) fn run_handler<'a>(t: &mut FunctionTranslator<'a>, inst: Inst<'a>) -> Result {
    action_of(inst.opcode).ok_or_else(|| unsupported_opcode(inst))?.run(&mut Context::new(t, inst))
}

/// Defines the [deferred](crate::module::Kind::Deferred) constants for the current function, as if they were its first
/// instructions.
#[cold]
pub(crate) fn compute_deferred(t: &mut FunctionTranslator<'_>) -> Result {
    for position in 0..t.module.deferred().len() {
        let declaration = t.module.go_to(t.module.deferred()[position] as usize)?;
        t.module.spend(declaration.size() as u32)?;
        let ([result_type, result], operands) = declaration.split()?;
        let (opcode, operands) = match operands {
            [opcode, rest @ ..] if declaration.is(Op::SpecConstantOp) => (*opcode as u16, rest),
            _ if declaration.is(Op::SpecConstantComposite) => (Op::CompositeConstruct as u16, operands),
            _ => (Op::CompositeConstructReplicateEXT as u16, operands),
        };
        let inst = Inst {
            opcode,
            operands: t.module.arena.alloc_slice_copy(&[&[result_type, result], operands].concat()),
        };
        ensure!(
            is_pure(opcode),
            Unsupported,
            "Op{:?} is not supported in a specialization constant",
            inst.op()?
        );
        t.module.ids.undefine(result)?;
        if !translate_unusual(t, inst, false)? {
            run_handler(t, inst)?;
        }
    }
    Ok(())
}

/// Whether an instruction only computes its result from its operands.
fn is_pure(opcode: u16) -> bool {
    match_opcode! { opcode;
        CompositeConstruct | CompositeConstructReplicateEXT | CompositeExtract | CompositeInsert => true,
        VectorShuffle | Select | Bitcast | CooperativeMatrixLengthKHR => true,
        SConvert | UConvert | FConvert | QuantizeToF16 => true,
        _ => crate::expand::single_op::single_op(opcode).is_some(),
    }
}

#[cold]
fn unsupported_opcode(inst: Inst<'_>) -> RawError {
    match inst.op() {
        Ok(op) => error!(Unsupported, "Op{op:?} is not supported in a function"),
        Err(unknown) => unknown,
    }
}
