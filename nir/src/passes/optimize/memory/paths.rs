//! The alias analysis of memory forwarding: which derefs point to the same place, and which may overlap.

use crate::hash::WordMap;
use crate::{Body, Builder, DerefKind, Instr, Mode, Shader, TypeKind, Value, VariableId};

/// A place in memory that the shader can write.
#[derive(Clone, Copy)]
pub(super) struct Path {
    /// Equal for derefs that surely point to the same place.
    pub(super) id: u32,
    /// Paths of different groups never overlap.
    pub(super) group: u32,
    /// The path that it starts from.
    pub(super) root: u32,
    /// Whether only constants lead to it. Two such paths to scalars or whole vectors under one root never overlap.
    pub(super) is_direct: bool,
    pub(super) mode: Mode,
}

/// The group of all buffers, because any two may be the same memory.
const BUFFERS: u32 = 0;
/// The group of all workgroup memory, if its variables overlap.
const SHARED_BLOCKS: u32 = 1;
/// Every other variable is a group of its own.
const FIRST_VARIABLE_GROUP: u32 = 2;

/// The last deref of a path. Those that have a parent hold its id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Variable(u32),
    Constant(u32, u64),
    Indexed(u32, Value),
}

pub(super) struct Paths {
    of_value: Vec<Option<Path>>,
    ids: WordMap<Step, u32>,
    shared_overlaps: bool,
}

/// Whether workgroup memory has an explicit layout, in which variables may start at the same byte.
pub(in crate::passes) fn shared_variables_overlap(shader: &Shader) -> bool {
    shader.variables().any(|(_, variable)| shader.overlays_shared_memory(variable))
}

impl Paths {
    pub(super) fn new(b: &Builder<'_>, shared_overlaps: bool) -> Self {
        /// The table starts with room for a path for this many instructions.
        const INSTRS_PER_PATH: usize = 8;
        let ids = WordMap::with_capacity_and_hasher(b.live_count() / INSTRS_PER_PATH, Default::default());
        Self { of_value: vec![None; b.bound()], ids, shared_overlaps }
    }

    pub(super) fn group_count(shader: &Shader) -> usize {
        FIRST_VARIABLE_GROUP as usize + shader.variable_bound()
    }

    pub(super) fn get(&self, pointer: Value) -> Option<Path> {
        self.of_value[pointer.index()]
    }

    /// Takes each deref in order. An id is the index of the first deref that had it.
    pub(super) fn visit(&mut self, b: &Builder<'_>, instr: Instr) {
        self.of_value[instr.index()] = self.find(b, instr);
    }

    fn find(&mut self, b: &Builder<'_>, instr: Instr) -> Option<Path> {
        let mode = b.shape(Value(instr.0)).mode()?;
        if !matches!(
            mode,
            Mode::Function | Mode::Private | Mode::ShaderOut | Mode::Shared | Mode::Ssbo | Mode::Global
        ) {
            return None;
        }
        let is_buffer = matches!(mode, Mode::Ssbo | Mode::Global);
        let deref = b.as_deref(instr)?;
        let mut id = |step| *self.ids.entry(step).or_insert(instr.0);
        match deref.kind {
            DerefKind::Var(variable) => {
                let group = match mode {
                    _ if is_buffer => BUFFERS,
                    Mode::Shared if self.shared_overlaps => SHARED_BLOCKS,
                    _ => FIRST_VARIABLE_GROUP + variable.0,
                };
                let is_descriptor_array =
                    is_buffer && matches!(b.shader.type_kind(deref.ty), TypeKind::Array(_));
                let id = id(Step::Variable(variable.0));
                Some(Path { id, group, root: id, is_direct: !is_descriptor_array, mode })
            }
            DerefKind::Struct(parent, member) => {
                let parent = self.of_value[parent.index()]?;
                Some(Path { id: id(Step::Constant(parent.id, member.into())), ..parent })
            }
            DerefKind::Array(pointer, index) => {
                let (parent, whole) =
                    (self.of_value[pointer.index()]?, b.shader.type_kind(b.shape(pointer).pointee()));
                // A component overlaps its vector, and an element beyond the end overlaps what follows.
                let is_apart = |at: &u64| {
                    !matches!(whole, TypeKind::Vector(_))
                        && whole.length().is_some_and(|length| length == 0 || *at < length.into())
                };
                Some(match b.const_bits(index).filter(is_apart) {
                    Some(at) => Path { id: id(Step::Constant(parent.id, at)), ..parent },
                    None => Path { id: id(Step::Indexed(parent.id, index)), is_direct: false, ..parent },
                })
            }
            _ => is_buffer.then_some(Path {
                id: instr.0,
                group: BUFFERS,
                root: instr.0,
                is_direct: false,
                mode,
            }),
        }
    }
}

/// The variable that each deref starts from, if no cast or choice lies between them.
pub(in crate::passes) fn root_variables(body: &Body) -> Vec<Option<VariableId>> {
    let mut roots = vec![None; body.bound()];
    for instr in body.instrs() {
        roots[instr.index()] = match body.at(instr).deref_kind() {
            Some(DerefKind::Var(variable)) => Some(variable),
            Some(DerefKind::Array(parent, _) | DerefKind::Struct(parent, _)) => roots[parent.index()],
            _ => None,
        };
    }
    roots
}
