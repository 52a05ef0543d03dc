//! Moving constant tables to the shader's constant data, like `nir_opt_large_constants`.
//!
//! A *table* is a local or private variable in which each byte only ever gets one constant: from the initializer, from
//! stores at constant offsets, or from copies of one other table. It does not matter where those writes are. A load
//! that comes before them gives an undefined value, for which the constant is as good as any.

use std::collections::BTreeMap;

use super::locals::Locals;
use crate::passes::lower::explicit_io::lower_by_offset;
use crate::passes::lower::initializers::{for_each_leaf, scalar_bytes};
use crate::passes::lower::types::{Containing, update_deref_shapes};
use crate::passes::lower::{all_or_nothing, remove_dead_code};
use crate::passes::walk::for_each_function;
use crate::passes::{Error, Options};
use crate::{
    Builder, ConstantKind, Instr, IntrinsicOp, Layouts, Literal, Mode, Shader, Type, TypeKind, Value,
    VariableId,
};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let Some((entry_point, modes)) = super::traceable_locals(shader, options) else { return Ok(false) };
    all_or_nothing(shader, |shader| {
        let layouts = Layouts::new(shader);
        let tables = Tables::find(&shader.builder(entry_point), &layouts, &modes);
        if !tables.move_to_constant_data(&mut shader.builder(entry_point), &layouts) {
            return Ok(false);
        }
        lower_by_offset(shader, options, &[Mode::ConstantData])?;
        for_each_function(shader, |b| b.rewrite(fold_load));
        remove_dead_code(shader);
        Ok(true)
    })
}

/// What the writes to a variable amount to.
#[derive(Clone, PartialEq)]
enum Contents {
    Unwritten,
    /// The bytes that have been given a constant, by offset.
    Bytes(BTreeMap<u64, u8>),
    /// Its initializer.
    Initial,
    /// Those of another variable.
    CopyOf(VariableId),
    Varying,
}

struct Tables {
    /// By variable.
    contents: Vec<Contents>,
    /// The stores and copies, each with its target.
    writes: Vec<(Instr, VariableId)>,
}

impl Tables {
    fn find(b: &Builder<'_>, layouts: &Layouts, modes: &[Mode]) -> Self {
        let (shader, locals) = (b.shader(), Locals::new(b, layouts, modes));
        let has_no_bytes = Containing::by_induction(shader, |_, ty| {
            use TypeKind::{Array, Matrix, Scalar, Struct, Vector};
            !matches!(shader.type_kind(ty), Scalar(_) | Vector(_) | Matrix(_) | Array(_) | Struct(_))
                || layouts.parts_overlap(shader, ty)
        });
        let mut tables =
            Self { contents: vec![Contents::Varying; shader.variable_bound()], writes: Vec::new() };
        for (id, variable) in shader.variables() {
            if modes.contains(&variable.mode()) && !locals.escapes(id) && !has_no_bytes.has(variable.ty()) {
                tables.contents[id.index()] =
                    variable.initializer().map_or(Contents::Unwritten, |_| Contents::Initial);
            }
        }
        for instr in b.instrs() {
            tables.note_write(b, layouts, &locals, instr);
        }
        tables
    }

    fn note_write(
        &mut self,
        b: &Builder<'_>,
        layouts: &Layouts,
        locals: &Locals,
        instr: Instr,
    ) -> Option<()> {
        let write = b
            .as_intrinsic(instr)
            .filter(|it| matches!(it.op(), IntrinsicOp::STORE_DEREF | IntrinsicOp::COPY_DEREF))?;
        let (pointer, source) = (write.src(0), write.src(1));
        let (target, ty) = (locals.part(pointer)?, b.shape(pointer).pointee());
        let whole_source = || {
            let source = locals.part(source).filter(|_| write.op() == IntrinsicOp::COPY_DEREF)?.variable;
            [source, target.variable].iter().all(|&id| b.shader().variable(id).ty() == ty).then_some(source)
        };
        let contents = &mut self.contents[target.variable.index()];
        let agrees = match (target.offset.zip(b.as_const(source)), whole_source()) {
            (Some((offset, constant)), _) => {
                contents.add_bytes(scalar_bytes(layouts, (offset, ty), &constant.literal()))
            }
            (_, Some(source)) if *contents == Contents::Unwritten => {
                *contents = Contents::CopyOf(source);
                true
            }
            (_, source) => source.is_some_and(|source| *contents == Contents::CopyOf(source)),
        };
        if !agrees {
            *contents = Contents::Varying;
        }
        self.writes.push((instr, target.variable));
        Some(())
    }

    /// Gives each table its place in the constant data, and removes its writes. Returns whether there are any.
    fn move_to_constant_data(&self, b: &mut Builder<'_>, layouts: &Layouts) -> bool {
        let mut starts = vec![None; self.contents.len()];
        // The source of a copy is written before it. If it is not, as in a loop, the target is no table.
        let initial =
            b.shader().variables().filter(|(_, variable)| variable.initializer().is_some()).map(|it| it.0);
        let in_order: Vec<VariableId> = initial.chain(self.writes.iter().map(|write| write.1)).collect();
        let (mut is_seen, mut known) = (vec![false; starts.len()], BTreeMap::new());
        for id in in_order.into_iter().filter(|id| !std::mem::replace(&mut is_seen[id.index()], true)) {
            starts[id.index()] = match self.contents[id.index()] {
                Contents::CopyOf(source) => starts[source.index()],
                ref contents => contents.image(b.shader(), layouts, id).map(|bytes| {
                    *known
                        .entry(bytes)
                        .or_insert_with_key(|bytes: &Vec<u8>| b.shader_mut().add_constant_data(bytes) as u32)
                }),
            };
        }
        for &(write, _) in self.writes.iter().filter(|write| starts[write.1.index()].is_some()) {
            b.remove(write);
        }
        let placed = starts
            .iter()
            .enumerate()
            .filter_map(|(index, &start)| Some((VariableId::from_index(index), start?)));
        for (id, start) in placed {
            let table = b.shader().variable(id).with_mode(Mode::ConstantData).with_initializer(None);
            b.shader_mut().set_variable(id, table.with_decorations(table.decorations().with_offset(start)));
        }
        update_deref_shapes(b);
        starts.iter().any(Option::is_some)
    }
}

impl Contents {
    /// Notes the bytes of a constant store, and returns whether they agree with all earlier writes.
    fn add_bytes(&mut self, mut stored: impl Iterator<Item = (u64, u8)>) -> bool {
        if *self == Self::Unwritten {
            *self = Self::Bytes(BTreeMap::new());
        }
        let Self::Bytes(bytes) = self else { return false };
        stored.all(|(offset, byte)| *bytes.entry(offset).or_insert(byte) == byte)
    }

    /// All bytes of a table. The data stays within the instruction limit, so a size that is only claimed costs little.
    fn image(&self, shader: &Shader, layouts: &Layouts, id: VariableId) -> Option<Vec<u8>> {
        let (variable, size) = (shader.variable(id), layouts.size(shader.variable(id).ty()));
        let room = u64::from(shader.instruction_limit()).saturating_sub(shader.constant_data.len() as u64);
        if !matches!(self, Self::Bytes(_) | Self::Initial) || size > room.min(self.most_bytes(shader, id)) {
            return None;
        }
        let mut image = vec![0; size as usize];
        let mut set = |(offset, byte): (u64, u8)| {
            if let Some(place) = image.get_mut(offset as usize) {
                *place = byte;
            }
        };
        if let Self::Bytes(bytes) = self {
            bytes.iter().for_each(|(&offset, &byte)| set((offset, byte)));
        } else {
            let visit = |place: (u64, Type), leaf| {
                if let ConstantKind::Literal(literal) = leaf {
                    scalar_bytes(layouts, place, &literal).for_each(&mut set);
                }
                Ok(())
            };
            for_each_leaf(shader, layouts, vec![(0, variable.ty(), variable.initializer()?)], visit).ok()?;
        }
        Some(image)
    }

    /// A large variable of which little is given is no table: many such would take quadratic time.
    fn most_bytes(&self, shader: &Shader, id: VariableId) -> u64 {
        const BYTES_FOR_EACH_PART: u64 = 4096;
        let parts = match (self, shader.variable(id).initializer()) {
            (Self::Bytes(bytes), _) => bytes.len() as u64,
            (_, initializer) => {
                initializer.map_or(0, |whole| shader.constant_kind(whole).stored_parts()).into()
            }
        };
        parts.max(1) * BYTES_FOR_EACH_PART
    }
}

/// The constant that a load at a constant offset gives.
fn fold_load(b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
    let load = b.as_intrinsic(instr).filter(|load| load.op() == IntrinsicOp::LOAD_CONSTANT)?;
    let (shape, start) = (load.shape(), b.const_bits(load.src(0))? as usize);
    let size = usize::from(shape.bit_size() / 8);
    let bytes = b.shader().constant_data.get(start..)?.get(..size * usize::from(shape.components()))?;
    let scalar = |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
    let literal = Literal::new(shape, bytes.chunks(size).map(scalar));
    Some(b.constant(&literal))
}
