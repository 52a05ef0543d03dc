//! Writing each output once, where the invocation ends or emits a vertex, like `nir_lower_io_to_temporaries`.
//!
//! Each component that the shader stores gets a private variable, its *shadow*, which takes the loads and stores. The
//! shadows are written to the outputs at each exit, and then promoted to SSA values. A component that no store reaches
//! has no shadow, so it is never written. One that only some paths store is undefined on the others, as it was.
//!
//! Emitting a vertex leaves the outputs undefined, but many shaders expect them to stay. The shadows do.

use std::collections::BTreeMap;

use super::access::IoAccess;
use super::declared::{Declared, Holder, Position};
use super::exits::{Exit, is_written_once};
use super::indexing::select;
use crate::passes::lower::{all_or_nothing, remove_dead_code, unsupported};
use crate::passes::ssa::locals;
use crate::passes::walk::{check_limit, for_each_function, try_grow_each_function};
use crate::passes::{Error, ErrorKind, IoFeatures, Options};
use crate::{
    Access, BaseType, Body, Builder, Cursor, Instr, IntrinsicOp as Op, Mode, Shader, Type, Value, Variable,
    VariableId,
};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let is_needed = !options.target.interface.has(IoFeatures::READ_OUTPUTS)
        && !shader.stage().shares_outputs()
        && shader.entry_point().is_some()
        && IoAccess::all(shader).any(|(_, access)| access.is_plain_output());
    if !is_needed || is_written_once(shader) {
        return Ok(false);
    }
    check_lowered(shader)?;
    all_or_nothing(shader, |shader| {
        let shadows = Shadows::new(shader)?;
        try_grow_each_function(shader, |b| shadows.rewrite(b))?;
        locals::run_with_dead_code(shader)?;
        for_each_function(shader, remove_undefined_stores);
        remove_dead_code(shader);
        Ok(true)
    })
}

/// A shadow would miss what a deref or an initializer writes.
fn check_lowered(shader: &Shader) -> Result<(), Error> {
    let mut bodies = shader.function_ids().map(|function| shader.function(function).body());
    let has_deref =
        bodies.any(|body| body.instrs().any(|instr| body.at(instr).shape().points_into(Mode::ShaderOut)));
    let has_initializer = shader
        .variables()
        .any(|(_, output)| output.mode() == Mode::ShaderOut && output.initializer().is_some());
    match has_deref || has_initializer {
        true => Err(unsupported("only some outputs are lowered: run lower-io first")),
        false => Ok(()),
    }
}

/// One stored component.
struct Shadow {
    variable: VariableId,
    /// A store that reaches it, for the indices, with that store's offset and the lane.
    store: IoAccess,
    offset: u32,
    lane: u8,
    holder: Option<Holder>,
}

impl Shadow {
    /// Whether one store can write this and `next`.
    fn adjoins(&self, next: &Self) -> bool {
        let indices = |shadow: &Self| {
            let IoAccess { slot, range, base, qualifiers, shape, .. } = shadow.store;
            (slot, range, base, qualifiers, shape.bit_size(), shadow.offset, shadow.holder)
        };
        let position = next.store.position(next.lane);
        indices(self) == indices(next) && self.store.position(self.lane + 1) == position && position < 4
    }
}

struct Shadows {
    declared: Declared,
    /// By position and bit size. Two sizes at one position mean that outputs overlap, which Vulkan forbids.
    by_position: BTreeMap<(Position, u8), Shadow>,
}

impl Shadows {
    fn new(shader: &mut Shader) -> Result<Self, Error> {
        let mut shadows = Self { declared: Declared::new(shader)?, by_position: BTreeMap::new() };
        let stores = IoAccess::all(shader).filter(|(_, access)| access.op == Op::STORE_OUTPUT);
        let mut reached = BTreeMap::new();
        for (body, store) in stores {
            for offset in shadows.offsets(body, &store)? {
                for lane in 0..store.shape.components() {
                    reached.entry(key(&store, offset, lane)).or_insert((store, offset, lane));
                }
            }
            if reached.len() > shader.instruction_limit() as usize {
                return Err(Error::new(ErrorKind::Limit, "the outputs have too many components"));
            }
        }
        for (key, (store, offset, lane)) in reached {
            let ty = Type::scalar(BaseType::uint(store.shape.bit_size()).unwrap_or(BaseType::Bool));
            let variable = shader.add_variable(Variable::new(Mode::Private, ty));
            let holder = shadows.declared.holder(&store, offset, lane);
            shadows.by_position.insert(key, Shadow { variable, store, offset, lane, holder });
        }
        Ok(shadows)
    }

    /// The offsets that an access can have. A constant one that is out of bounds reaches nothing.
    fn offsets(&self, body: &Body, access: &IoAccess) -> Result<Vec<u32>, Error> {
        let Some(offset) = body.const_bits(access.offset) else { return self.declared.cases(body, access) };
        let is_in_bounds = access.range == 0 || offset < access.range.into();
        Ok(Vec::from_iter(is_in_bounds.then_some(offset as u32)))
    }

    fn rewrite(&self, b: &mut Builder<'_>) -> Result<bool, Error> {
        let is_entry_point = b.shader().entry_point() == Some(b.function());
        let progress = b.try_for_each(|b, instr| {
            check_limit(b)?;
            let Some(access) = IoAccess::of(b, instr).filter(IoAccess::is_plain_output) else {
                return Ok(self.write_outputs(b, is_entry_point, instr));
            };
            let offsets = self.offsets(b, &access)?;
            let loaded = match access.data {
                Some(data) => {
                    offsets.iter().for_each(|&offset| self.store(b, &access, offset, data));
                    None
                }
                None => select(b, access.offset, &offsets, |b, offset| Some(self.load(b, &access, offset)))
                    .or_else(|| Some(b.undef(access.shape))),
            };
            b.replace_instr(instr, loaded);
            Ok(true)
        })?;
        b.set_cursor(Cursor::Before(Instr::END));
        Ok(progress | self.write_outputs(b, is_entry_point, Instr::END))
    }

    fn load(&self, b: &mut Builder<'_>, access: &IoAccess, offset: u32) -> Value {
        let lanes = (0..access.shape.components()).map(|lane| {
            match self.by_position.get(&key(access, offset, lane)) {
                Some(shadow) => read(b, shadow),
                None => b.undef(access.shape.with_components(1)),
            }
        });
        let lanes: Vec<Value> = lanes.collect();
        b.vec(&lanes)
    }

    /// Stores `data` in the shadows at `offset`, if that is the offset of the access.
    fn store(&self, b: &mut Builder<'_>, access: &IoAccess, offset: u32, data: Value) {
        let is_chosen =
            b.const_bits(access.offset).is_none().then(|| b.ieq_imm(access.offset, offset.into()));
        for lane in 0..access.shape.components() {
            let Some(shadow) = self.by_position.get(&key(access, offset, lane)) else { continue };
            let mut value = b.channel(data, lane);
            if let Some(is_chosen) = is_chosen {
                let old = read(b, shadow);
                value = b.bcsel(is_chosen, value, old);
            }
            let pointer = b.deref_var(shadow.variable);
            b.store(pointer, value, Access::empty());
        }
    }

    /// Writes the outputs at the cursor if `instr` is an exit, and returns whether it is.
    fn write_outputs(&self, b: &mut Builder<'_>, is_entry_point: bool, instr: Instr) -> bool {
        let Some(exit) = Exit::at(b.shader(), b, is_entry_point, instr) else { return false };
        let leaves_here = |shadow: &&Shadow| match (exit, shadow.holder) {
            (Exit::Vertex(stream), Some(holder)) => holder.stream == stream,
            _ => true,
        };
        let shadows: Vec<&Shadow> = self.by_position.values().filter(leaves_here).collect();
        for run in shadows.chunk_by(|one, next| one.adjoins(next)) {
            let lanes: Vec<Value> = run.iter().map(|shadow| read(b, shadow)).collect();
            let (first, data) = (run[0], b.vec(&lanes));
            let component = first.store.position(first.lane);
            IoAccess { component, data: Some(data), ..first.store }.build_at(b, first.offset);
        }
        true
    }
}

fn key(access: &IoAccess, offset: u32, lane: u8) -> (Position, u8) {
    (Position::of(access, offset, lane), access.shape.bit_size())
}

fn read(b: &mut Builder<'_>, shadow: &Shadow) -> Value {
    let pointer = b.deref_var(shadow.variable);
    b.load(pointer, Access::empty())
}

/// Removes the stores at an exit that no store of the original reaches.
fn remove_undefined_stores(b: &mut Builder<'_>) -> bool {
    b.for_each(|b, instr| {
        let data = IoAccess::of(b, instr).filter(IoAccess::is_plain_output).and_then(|store| store.data);
        let is_undefined = data.is_some_and(|data| {
            b.is_undef(data) || b.at(data).is_copy() && b.sources(data.instr()).all(|part| b.is_undef(part))
        });
        if is_undefined {
            b.remove(instr);
        }
        is_undefined
    })
}
