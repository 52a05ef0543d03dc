//! The rules that leave textures, samplers and images as direct derefs of their variables.

use super::phis::places_after;
use crate::passes::hash::WordMap;
use crate::{Builder, Cursor, DerefKind, Instr, Mode, Shape, TexSrc, TypeKind, Value};

/// Makes a texture operation on an undefined texture undefined, and one on the halves of a combined sampler name
/// that sampler.
pub(super) fn fold_tex(b: &mut Builder<'_>, tex: Value) -> bool {
    let (sources, attributes) = b.operands(tex.instr());
    let has = |role: TexSrc| attributes[0] >> role.number() & 1 != 0;
    if has(TexSrc::Texture) && b.is_undef(Value(sources[0])) {
        return discard(b, tex.instr());
    }
    let mut progress = false;
    for position in 0..usize::from(has(TexSrc::Texture)) + usize::from(has(TexSrc::Sampler)) {
        let half = Value(b.operands(tex.instr()).0[position]);
        if let Some(DerefKind::Cast(whole)) = b.as_deref(half).map(|deref| deref.kind)
            && matches!(b.shader.type_kind(b.shape(whole).pointee()), TypeKind::CombinedSampler(_))
        {
            b.set_source(tex.instr(), position, whole);
            progress = true;
        }
    }
    progress
}

/// Makes reads of an undefined image undefined, and removes writes to it.
pub(super) fn fold_intrinsic(b: &mut Builder<'_>, instr: Instr) -> bool {
    let is_image = |value: Value| b.shader.type_kind(b.shape(value).pointee()).image().is_some();
    b.sources(instr).next().is_some_and(|first| b.is_undef(first) && is_image(first)) && discard(b, instr)
}

fn discard(b: &mut Builder<'_>, instr: Instr) -> bool {
    b.set_cursor(Cursor::Before(instr));
    match b.result(instr) {
        Some(result) => {
            let undef = b.undef(b.shape(result));
            b.replace(result, undef);
        }
        None => b.remove(instr),
    }
    true
}

/// A handle behind more derefs than this stays a choice.
const MAX_STEPS: usize = 16;

/// What a phi or a select of handles can give.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// Nothing but undefs, so far.
    Undefined,
    /// Derefs that differ from this one only in their array indices.
    Like(Value),
    /// A real choice at run time.
    Several,
}

/// Replaces each phi and select, given in order, that picks from only one variable by a deref of that variable,
/// and moves the choice to the array indices.
pub(super) fn resolve_choices(b: &mut Builder<'_>, choices: &[Value]) -> bool {
    let outcomes = find_outcomes(b, choices);
    let mut resolved = Vec::new();
    // First all new derefs, with open indices, as the choices may feed each other.
    for (&choice, after) in choices.iter().zip(places_after(b, choices)) {
        let new = match outcomes[&choice] {
            Outcome::Several => continue,
            Outcome::Undefined => {
                let shape = b.shape(choice);
                b.at_start(|b| b.undef(shape))
            }
            Outcome::Like(model) => rebuild(b, choice, after, model),
        };
        resolved.push((
            choice,
            new,
            b.sources(choice.instr()).collect::<Vec<_>>(),
            b.operands(choice.instr()).1.to_vec(),
        ));
    }
    resolved.iter().for_each(|&(choice, new, ..)| b.replace(choice, new));
    for (_, new, sources, edges) in &resolved {
        for (level, index) in indices(b, *new).into_iter().enumerate() {
            choose_index(b, index, level, sources, edges);
        }
    }
    !resolved.is_empty()
}

/// Assumes the best, and corrects that until nothing changes. An outcome changes at most twice.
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
    // The first call takes the choice's location.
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
fn choose_index(b: &mut Builder<'_>, index: Value, level: usize, sources: &[Value], edges: &[u32]) {
    let Some(undef) = b.sources(index.instr()).last() else { return };
    let handles =
        sources.iter().map(|&source| b.current(source)).filter(|&source| b.shape(source).is_pointer());
    let chosen: Vec<_> =
        handles.map(|handle| indices(b, handle).get(level).copied().unwrap_or(undef)).collect();
    if b.as_phi(index).is_some() {
        let incoming: Vec<_> = edges.iter().map(|&edge| Instr(edge)).zip(chosen).collect();
        b.set_incoming(index, &incoming);
    } else {
        (1..).zip(chosen).for_each(|(position, value)| b.set_source(index.instr(), position, value));
    }
}
