//! The validator: every rule that the frontend gives and every pass keeps.

/// Fails with a formatted reason unless a condition holds. Nothing is formatted on success.
macro_rules! ensure {
    ($condition:expr, $($reason:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(fault!($($reason)+).into());
        }
    };
}

/// A [`ValidationError`] with a formatted reason and no place yet.
macro_rules! fault {
    ($($reason:tt)+) => {
        $crate::ValidationError::new(format_args!($($reason)+))
    };
}

mod declarations;
mod error;
mod instr;
mod intrinsic;
mod ssa;
mod structure;
mod tex;

pub use error::ValidationError;

use self::instr::Rules;
use crate::{Body, Builder, DerefKind, FunctionId, Instr, Linkage, Mode, Shader};

type Verdict<T = ()> = Result<T, ValidationError>;

impl Shader {
    /// Checks every rule of the IR, in nearly linear time, and gives the first fault.
    pub fn validate(&self) -> Result<(), ValidationError> {
        declarations::check(self)?;
        let mut references = References { owners: vec![None; self.variable_bound()], calls: Vec::new() };
        for function in self.function_ids() {
            let rules = Rules { shader: self, function, body: self.function(function).body() };
            check_function(rules, &mut references).map_err(|error| error.placed(rules))?;
        }
        declarations::check_no_recursion(self, &references.calls)
    }
}

impl Builder<'_> {
    /// Checks each instruction that was made since [`bound`](crate::Body::bound) was `first` against its op: the
    /// number and shapes of its operands, its indices and its types. Allocates nothing on success.
    ///
    /// These are the very rules of [`Shader::validate`], less those that depend on where an instruction stands.
    #[doc(hidden)]
    pub fn check_since(&self, first: usize) -> Result<(), ValidationError> {
        let rules = Rules { shader: self.shader(), function: self.function(), body: self };
        let mut made = (first.max(2)..self.bound()).map(Instr::from_index);
        made.try_for_each(|instr| rules.check(instr)).map_err(|error| error.placed(rules))
    }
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

fn check_function(rules: Rules<'_>, references: &mut References) -> Verdict {
    let Rules { shader, function, body } = rules;
    shader.function(function).params().try_for_each(|shape| rules.legal_shape(shape))?;
    let positions = structure::check_links(body)?;
    let is_import = shader.function(function).linkage() == Linkage::Import;
    ensure!(!is_import || body.instrs().next().is_none(), "an imported function has code");
    for instr in body.instrs() {
        rules.check(instr)?;
        references.note(rules, instr).map_err(|error| error.at(instr))?;
    }
    structure::check_nesting(shader, body)?;
    ssa::check(body, &positions)
}

impl References {
    fn note(&mut self, Rules { shader, function, body }: Rules<'_>, instr: Instr) -> Verdict {
        if let Some(call) = body.as_call(instr) {
            self.calls.push((function.0, call.callee()));
        } else if let Some(DerefKind::Var(variable)) = body.as_deref(instr).map(|deref| deref.kind)
            && shader.variable(variable).mode == Mode::Function
        {
            let owner = *self.owners[variable.index()].get_or_insert(function);
            ensure!(owner == function, "the local belongs to another function");
        }
        Ok(())
    }
}
