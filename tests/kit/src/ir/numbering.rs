//! Chooses the handles of types and variables, so that a parsed shader prints with the numbers that its text had.
//!
//! The text shows only some handles, and the others must be fitted in around them. Both cases are scheduling problems in
//! which each item takes one slot and has a deadline. Filling the slots in order, each with the most urgent item that is
//! ready, finds a solution whenever there is one. There is one for any text that the printer wrote.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use nir::{Name, Shader, StructFlags, Type, TypeKind};

use super::scanner::Label;

/// No test needs a higher number in a label, and each unused number below it costs memory.
pub const MAX_NUMBER: usize = 1 << 20;

/// Copies the types of `old` to a new shader, in an order in which they print with the given numbers. Also gives the new
/// handle of each. Fails with a number that cannot be had.
///
/// A type must come after its parts. `old` has each unnumbered type just before the first declaration that needs it,
/// which is the order of their deadlines. Slots that are left over get an empty struct, which is never printed.
pub fn reorder_types(
    old: &Shader,
    numbers: &HashMap<Type, usize>,
) -> Result<(Shader, HashMap<Type, Type>), usize> {
    let mut new = Shader::new(old.stage());
    let first = new.type_bound();
    let mut numbered: BTreeMap<usize, Type> = BTreeMap::new();
    for (&ty, &number) in numbers {
        if number >= MAX_NUMBER || numbered.insert(number, ty).is_some() {
            return Err(number);
        }
    }
    let mut waiting: Vec<Type> =
        (first..old.type_bound()).map(Type::from_index).filter(|ty| !numbers.contains_key(ty)).collect();
    let mut handles = HashMap::new();
    while !(waiting.is_empty() && numbered.is_empty()) {
        let slot = new.type_bound() - first;
        // Scalars and plain vectors have the same handles in every shader.
        let handle = |part: Type| if part.index() < first { Some(part) } else { handles.get(&part).copied() };
        let copied = match numbered.remove(&slot) {
            Some(ty) => Some((ty, copy_type(old, ty, &mut new, &handle).ok_or(slot)?)),
            None => waiting.iter().find_map(|&ty| Some((ty, copy_type(old, ty, &mut new, &handle)?))),
        };
        if let Some((ty, copy)) = copied {
            waiting.retain(|&other| other != ty);
            handles.insert(ty, copy);
        } else {
            new.add_struct(Name::NONE, StructFlags::empty(), []);
        }
    }
    Ok((new, handles))
}

/// Adds a type to `new`, unless one of its parts has no handle there yet.
fn copy_type(
    old: &Shader,
    ty: Type,
    new: &mut Shader,
    handle: &dyn Fn(Type) -> Option<Type>,
) -> Option<Type> {
    let kind = match old.type_kind(ty) {
        TypeKind::Struct(structure) => {
            let types: Vec<Type> =
                old.members(ty).map(|member| handle(member.ty())).collect::<Option<_>>()?;
            let mut copy_name = |name| if name == Name::NONE { name } else { new.add_text(old.text(name)) };
            let members = old.members(ty).zip(types);
            let members: Vec<_> =
                members.map(|(member, ty)| member.with_ty(ty).with_name(copy_name(member.name()))).collect();
            let name = copy_name(structure.name());
            return Some(new.add_struct(name, structure.flags(), members));
        }
        TypeKind::Matrix(matrix) => {
            handle(matrix.column())?;
            let (rows, columns) = (matrix.rows(), matrix.columns());
            return Some(new.add_matrix(matrix.base(), rows, columns, matrix.stride(), matrix.row_major()));
        }
        TypeKind::Array(array) => TypeKind::Array(array.with_element(handle(array.element())?)),
        TypeKind::Pointer(mode, pointee) => TypeKind::Pointer(mode, handle(pointee)?),
        without_parts => without_parts,
    };
    Some(new.add_type(kind))
}

/// The id of each variable, given its label and whether it is declared inside a function. Numbers must be distinct.
///
/// The text gives three constraints:
///
/// - A label such as `x#7` is the id itself.
/// - Variables outside functions are listed in the order of their ids. Locals are listed in the order of their use.
/// - Of the variables that share a name, only the one with the lowest id has a plain label.
///
/// Take the globals `a` and `b#3`, and the locals `t` and `t#1`. The id of `t` must be below 1 and that of `a` below 3,
/// so `t` gets 0 and `a` gets 2. Where there is no solution the ids are still distinct, and only the labels change.
pub fn variable_ids(variables: &[(&Label, bool)]) -> Vec<usize> {
    let deadlines = deadlines(variables);
    let mut ids: Vec<Option<usize>> = variables.iter().map(|(label, _)| label.number).collect();
    let taken: BTreeSet<usize> = ids.iter().flatten().copied().collect();
    let (mut locals, mut globals): (VecDeque<usize>, VecDeque<usize>) =
        (0..variables.len()).partition(|&at| variables[at].1);
    locals.retain(|&at| ids[at].is_none());
    locals.make_contiguous().sort_by_key(|&at| deadlines[at]);

    for id in (0..).filter(|id| !taken.contains(id)) {
        while globals.front().is_some_and(|&at| ids[at].is_some_and(|given| given < id)) {
            globals.pop_front();
        }
        // A global must wait until the numbered global before it has had its turn.
        let global = globals.front().copied().filter(|&at| ids[at].is_none());
        let local = locals.front().copied();
        match [global, local].into_iter().flatten().min_by_key(|&at| deadlines[at]) {
            Some(chosen) => {
                ids[chosen] = Some(id);
                if Some(chosen) == local {
                    locals.pop_front();
                }
            }
            None if globals.is_empty() => break,
            None => {}
        }
    }
    ids.into_iter().flatten().collect()
}

/// For each variable, a number that its id must be below.
fn deadlines(variables: &[(&Label, bool)]) -> Vec<usize> {
    let mut lowest_number: HashMap<&str, usize> = HashMap::new();
    for (label, _) in variables {
        let lowest = lowest_number.entry(&label.text).or_insert(usize::MAX);
        *lowest = label.number.unwrap_or(usize::MAX).min(*lowest);
    }
    let mut deadlines = vec![0; variables.len()];
    let mut next_global = usize::MAX;
    for (at, &(label, is_local)) in variables.iter().enumerate().rev() {
        deadlines[at] = lowest_number[&*label.text];
        if !is_local {
            deadlines[at] = deadlines[at].min(next_global);
            next_global = label.number.unwrap_or(deadlines[at].saturating_sub(1));
        }
    }
    deadlines
}
