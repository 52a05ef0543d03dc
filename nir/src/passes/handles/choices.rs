//! Resolving *choices*, which are phis and selects of handles, that can only give parts of one variable.
//!
//! Choices can feed each other, in loops too. So an optimistic data-flow analysis first finds what each can give, on
//! the lattice of [`Outcome`]. Each choice with one possible path of derefs is then replaced by that path, and the choice
//! moves to its array indices. The [module above](super) has an example.

use crate::hash::WordMap;
use crate::passes::phis::cursors_after;
use crate::{Builder, Cursor, DerefKind, Instr, Mode, Shape, Value};

/// A handle behind more derefs than this stays a choice.
const MAX_STEPS: usize = 16;

/// What a choice can give. The analysis only ever moves it down this list.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// Nothing but undefs, so far.
    Undefined,
    /// Derefs that differ from this one only in their array indices.
    Like(Value),
    /// A real choice at run time.
    Several,
}

/// A choice whose replacement has been built, but whose indices are still open.
struct Resolved {
    choice: Value,
    replacement: Value,
    sources: Vec<Value>,
    /// The edge of each source of a phi.
    edges: Vec<Instr>,
}

/// Resolves what it can of these choices, which are given in list order. Returns whether it resolved any.
pub(in crate::passes) fn resolve_choices(b: &mut Builder<'_>, choices: &[Value]) -> bool {
    let outcomes = find_outcomes(b, choices);
    let mut resolved = Vec::new();
    // All new derefs come first, because the indices of one may be needed to fill in those of an earlier one.
    for (&choice, after) in choices.iter().zip(cursors_after(b, choices)) {
        let replacement = match outcomes[&choice] {
            Outcome::Several => continue,
            Outcome::Undefined => b.at_start(|b| b.undef(b.shape(choice))),
            Outcome::Like(model) => rebuild(b, choice, after, model),
        };
        let edges =
            b.as_phi(choice).into_iter().flat_map(|phi| phi.incoming()).map(|(edge, _)| edge).collect();
        resolved.push(Resolved { choice, replacement, sources: b.sources(choice.instr()).collect(), edges });
    }
    for found in &resolved {
        b.replace(found.choice, found.replacement);
    }
    for found in &resolved {
        for (level, index) in indices(b, found.replacement).into_iter().enumerate() {
            choose_index(b, index, level, &found.sources, &found.edges);
        }
    }
    !resolved.is_empty()
}

/// The worklist analysis. An outcome changes at most twice, so it takes linear time.
fn find_outcomes(b: &Builder<'_>, choices: &[Value]) -> WordMap<Value, Outcome> {
    let mut outcomes: WordMap<_, _> = choices.iter().map(|&choice| (choice, Outcome::Undefined)).collect();
    let mut users: WordMap<Value, Vec<Value>> = WordMap::default();
    let mut pending = Vec::new();
    for &choice in choices {
        for source in b.sources(choice.instr()).filter(|&source| b.shape(source).is_pointer()) {
            if outcomes.contains_key(&source) {
                users.entry(source).or_default().push(choice);
            } else if !b.is_undef(source) {
                pending.push((
                    choice,
                    if steps(b, source).is_some() { Outcome::Like(source) } else { Outcome::Several },
                ));
            }
        }
    }
    while let Some((choice, arriving)) = pending.pop() {
        let outcome = match (outcomes[&choice], arriving) {
            (Outcome::Undefined, _) => arriving,
            (Outcome::Like(known), Outcome::Like(other)) if steps(b, known) == steps(b, other) => continue,
            (Outcome::Several, _) => continue,
            _ => Outcome::Several,
        };
        outcomes.insert(choice, outcome);
        pending.extend(users.get(&choice).into_iter().flatten().map(|&user| (user, outcome)));
    }
    outcomes
}

/// A deref without its parent, and with only the shape of its index.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Variable(crate::VariableId),
    Element(Shape),
    Member(u32),
    Cast(Shape),
}

/// The steps from a handle up to its variable.
fn steps(b: &Builder<'_>, mut handle: Value) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    while steps.len() < MAX_STEPS {
        let deref = b.as_deref(handle).filter(|deref| deref.mode == Mode::Uniform)?;
        steps.push(match deref.kind {
            DerefKind::Var(variable) => Step::Variable(variable),
            DerefKind::Array(_, index) => Step::Element(b.shape(index)),
            DerefKind::Struct(_, member) => Step::Member(member),
            DerefKind::Cast(_) => Step::Cast(b.shape(handle)),
            _ => return None,
        });
        let Some(parent) = deref.parent() else { return Some(steps) };
        handle = parent;
    }
    None
}

/// The array indices from a handle up to its variable.
fn indices(b: &Builder<'_>, handle: Value) -> Vec<Value> {
    let chain = std::iter::successors(b.as_deref(handle), |deref| b.as_deref(deref.parent()?));
    chain
        .filter_map(|deref| if let DerefKind::Array(_, index) = deref.kind { Some(index) } else { None })
        .collect()
}

/// Builds a deref like `model` at the place after `choice`. Each index is a choice of the same kind, among undefs.
fn rebuild(b: &mut Builder<'_>, choice: Value, after: Cursor, model: Value) -> Value {
    // The first call only serves to give the new derefs the choice's location.
    b.set_cursor(Cursor::Before(choice.instr()));
    b.move_cursor(after);
    let mut handle = choice;
    for step in steps(b, model).into_iter().flatten().rev() {
        handle = match step {
            Step::Variable(variable) => b.deref_var(variable),
            Step::Member(member) => b.deref_struct(handle, member),
            Step::Cast(shape) => b.deref_cast(handle, Mode::Uniform, shape.pointee()),
            Step::Element(shape) => {
                let undef = b.at_start(|b| b.undef(shape));
                let index = match b.as_deref(choice).map(|deref| deref.kind) {
                    Some(DerefKind::Select(condition, ..)) => b.bcsel(condition, undef, undef),
                    _ => b.phi(choice.instr(), shape, &[(Instr::START, undef)]),
                };
                b.deref_array(handle, index)
            }
        };
    }
    handle
}

/// Makes an open index choose among the indices of the handles that were chosen from.
fn choose_index(b: &mut Builder<'_>, index: Value, level: usize, sources: &[Value], edges: &[Instr]) {
    let Some(undef) = b.sources(index.instr()).last() else { return };
    let handles =
        sources.iter().map(|&source| b.current(source)).filter(|&source| b.shape(source).is_pointer());
    let chosen: Vec<_> =
        handles.map(|handle| indices(b, handle).get(level).copied().unwrap_or(undef)).collect();
    if b.as_phi(index).is_some() {
        let incoming: Vec<_> = edges.iter().copied().zip(chosen).collect();
        b.set_incoming(index, &incoming);
    } else {
        // Source 0 of the `bcsel` is its condition.
        for (position, value) in (1..).zip(chosen) {
            b.set_source(index.instr(), position, value);
        }
    }
}
