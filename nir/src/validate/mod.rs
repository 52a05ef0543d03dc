//! The validator, like `nir_validate`: it checks every rule that a frontend establishes and every pass keeps.
//!
//! It takes any shader that the builder can make, so the checks run in an order in which each may rely on those before:
//! the declarations, then for each function the links of its list, each instruction by itself, the nesting of its markers
//! and SSA form, and last the call graph.

/// Fails with a formatted reason unless a condition holds. Nothing is formatted on success.
macro_rules! ensure {
    ($condition:expr, $($reason:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(invalid!($($reason)+).into());
        }
    };
}

/// A [`ValidationError`] with a formatted reason and no place yet.
macro_rules! invalid {
    ($($reason:tt)+) => {
        $crate::ValidationError::new(format_args!($($reason)+))
    };
}

mod declarations;
mod error;
mod instr;
mod intrinsic;
mod objects;
mod ssa;
mod structure;
mod tex;

pub use error::ValidationError;

use self::instr::Rules;
use crate::{Body, Builder, FunctionId, Instr, Linkage, Mode, Shader};

type Check<T = ()> = Result<T, ValidationError>;

impl Shader {
    /// Checks every rule of the IR, in nearly linear time, and returns the first error.
    pub fn validate(&self) -> Result<(), ValidationError> {
        self.validate_within(usize::MAX)
    }

    /// The same, but it also fails if checking the initializers visits more than `max_parts`. That is quadratic where
    /// one large constant initializes variables of many types.
    pub(crate) fn validate_within(&self, max_parts: usize) -> Check {
        declarations::check(self, max_parts)?;
        let mut references = References { owners: vec![None; self.variable_bound()], calls: Vec::new() };
        for function in self.function_ids() {
            let rules = Rules { shader: self, function, body: self.function(function).body() };
            check_function(rules, &mut references).map_err(|error| error.placed(rules))?;
        }
        declarations::check_no_recursion(self, &references.calls)
    }
}

/// Checks each of these instructions by itself: its operands, its indices and its types.
pub(crate) fn check_instrs(b: &Builder<'_>, mut instrs: impl Iterator<Item = Instr>) -> Check {
    let rules = Rules { shader: b.shader(), function: b.function(), body: b };
    instrs.try_for_each(|instr| rules.check(instr)).map_err(|error| error.placed(rules))
}

/// Checks all rules of a builder's function but those that [`Builder::repair_ssa`] restores.
pub(crate) fn check_repairable(b: &Builder<'_>) -> Check {
    let rules = Rules { shader: b.shader(), function: b.function(), body: b };
    let check = || {
        let positions = structure::check_links(b)?;
        b.instrs().try_for_each(|instr| rules.check(instr))?;
        structure::check_nesting(b.shader(), b)?;
        ssa::check_order(b, &positions)
    };
    check().map_err(|error| error.placed(rules))
}

/// Whether a body's list and markers are sound enough for it to have a control-flow graph.
pub(crate) fn has_sound_structure(shader: &Shader, body: &Body) -> bool {
    structure::check_links(body).is_ok() && structure::check_nesting(shader, body).is_ok()
}

/// What the functions that are checked so far name.
struct References {
    /// The function that names each local.
    owners: Vec<Option<FunctionId>>,
    /// Each caller's index, with its callee.
    calls: Vec<(u32, FunctionId)>,
}

fn check_function(rules: Rules<'_>, references: &mut References) -> Check {
    let Rules { shader, function, body } = rules;
    shader.function(function).params().try_for_each(|shape| rules.legal_shape(shape))?;
    let positions = structure::check_links(body)?;
    let is_import = shader.function(function).linkage() == Linkage::Import;
    ensure!(!is_import || body.instrs().next().is_none(), "an imported function has code");
    for instr in body.instrs() {
        rules.check(instr)?;
        references.note(rules, instr).map_err(|error| error.at(instr))?;
    }
    match structure::check_nesting(shader, body)? {
        true => ssa::check(body, &positions),
        false => ssa::check_single_block(body, &positions),
    }
}

impl References {
    fn note(&mut self, Rules { shader, function, body }: Rules<'_>, instr: Instr) -> Check {
        if let Some(call) = body.as_call(instr) {
            self.calls.push((function.0, call.callee()));
        } else if let Some(variable) = body.at(instr).variable()
            && shader.variable(variable).mode == Mode::Function
        {
            let owner = *self.owners[variable.index()].get_or_insert(function);
            ensure!(owner == function, "the local belongs to another function");
        }
        Ok(())
    }
}
