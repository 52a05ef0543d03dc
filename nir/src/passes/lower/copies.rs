//! Expanding `copy_deref` and initializers into loads and stores, for the lowerings that only know those.

use super::flow::CountedLoop;
use crate::passes::Error;
use crate::passes::walk::check_limit;
use crate::{
    Access, Builder, Constant, ConstantKind, Cursor, Instr, IntrinsicOp, Shader, Shape, TypeKind, Value,
    Variable, index,
};

/// Longer arrays are copied by a loop, so that the code does not grow with a length that the input merely claims.
const LONGEST_UNROLLED: u32 = 32;

/// Expands each `copy_deref` of which either side `is_chosen`, by its deref or that deref's shape.
pub(super) fn expand_copies(
    b: &mut Builder<'_>,
    is_chosen: impl Fn(Value, Shape) -> bool,
) -> Result<bool, Error> {
    b.try_for_each(|b, instr| {
        let Some(copy) = b.as_intrinsic(instr).filter(|copy| copy.op() == IntrinsicOp::COPY_DEREF) else {
            return Ok(false);
        };
        if !copy.srcs().any(|pointer| is_chosen(pointer, b.shape(pointer))) {
            return Ok(false);
        }
        let source = Source::Memory(copy.src(1), copy.get(index::SourceAccess).unwrap_or_default());
        let (target, access) = (copy.src(0), copy.get(index::Access).unwrap_or_default());
        fill(b, target, access, source)?;
        b.remove(instr);
        Ok(true)
    })
}

/// Replaces the initializer of each variable that `is_chosen` by stores at the start of the entry point.
pub(super) fn expand_initializers(
    shader: &mut Shader,
    is_chosen: impl Fn(&Variable) -> bool,
) -> Result<bool, Error> {
    let Some(entry_point) = shader.entry_point() else { return Ok(false) };
    let chosen = shader.variables().filter(|(_, variable)| is_chosen(variable));
    let chosen: Vec<_> =
        chosen.filter_map(|(id, variable)| Some((id, *variable, variable.initializer()?))).collect();
    let mut b = shader.builder(entry_point);
    b.set_cursor(Cursor::After(Instr::START));
    for &(id, variable, constant) in &chosen {
        let target = b.deref_var(id);
        store_constant(&mut b, target, constant)?;
        b.shader_mut().set_variable(id, variable.with_initializer(None));
    }
    Ok(!chosen.is_empty())
}

/// Stores a constant of any type.
pub(super) fn store_constant(b: &mut Builder<'_>, target: Value, constant: Constant) -> Result<(), Error> {
    fill(b, target, Access::empty(), Source::Constant(constant))
}

/// Where the stored values come from.
#[derive(Clone, Copy)]
enum Source {
    Memory(Value, Access),
    Constant(Constant),
}

impl Source {
    /// A part, which `select` finds in memory and `position` in a constant.
    fn part(
        self,
        b: &mut Builder<'_>,
        position: u32,
        select: impl Fn(&mut Builder<'_>, Value) -> Value,
    ) -> Self {
        match self {
            Self::Memory(pointer, access) => Self::Memory(select(b, pointer), access),
            Self::Constant(whole) => {
                Self::Constant(b.shader().constant_part(whole, position).unwrap_or(Constant::NULL))
            }
        }
    }

    fn read(self, b: &mut Builder<'_>, shape: Shape) -> Value {
        match self {
            Self::Memory(pointer, access) => b.load(pointer, access),
            Self::Constant(constant) => match b.shader().constant_kind(constant) {
                ConstantKind::Literal(literal) => b.constant(&literal),
                ConstantKind::Address(variable, offset) => b.address_of(variable, offset, shape),
                _ => b.imm_splat(shape, 0),
            },
        }
    }

    fn has_distinct_parts(self, shader: &Shader) -> bool {
        matches!(self, Self::Constant(whole) if matches!(shader.constant_kind(whole), ConstantKind::Aggregate(_)))
    }
}

/// What is left to do. Types nest as deep as the input likes, so this is a stack and not recursion.
enum Task {
    /// Fills the target's parts from this position on.
    Fill(Value, Source, u32),
    /// Ends the loop over the elements of a long array.
    Close(CountedLoop),
}

/// Stores each scalar, vector and pointer of `source` in the same part of `target`.
fn fill(b: &mut Builder<'_>, target: Value, access: Access, source: Source) -> Result<(), Error> {
    let mut tasks = vec![Task::Fill(target, source, 0)];
    while let Some(task) = tasks.pop() {
        check_limit(b)?;
        let (target, source, position) = match task {
            Task::Fill(target, source, position) => (target, source, position),
            Task::Close(elements) => {
                elements.pop(b);
                continue;
            }
        };
        let kind = b.shader().type_kind(b.shape(target).pointee());
        let length = kind.length().unwrap_or(0);
        let is_long = matches!(kind, TypeKind::Array(_)) && length > LONGEST_UNROLLED;
        if let Some(shape) = kind.shape() {
            let value = source.read(b, shape);
            b.store(target, value, access);
        } else if is_long && !source.has_distinct_parts(b.shader()) {
            let elements = CountedLoop::push(b, length);
            let element = |b: &mut Builder<'_>, array| b.deref_array(array, elements.counter);
            tasks.push(Task::Close(elements));
            tasks.push(Task::Fill(element(b, target), source.part(b, 0, element), 0));
        } else if position < length {
            let part = |b: &mut Builder<'_>, whole| b.deref_part(whole, position);
            tasks.push(Task::Fill(target, source, position + 1));
            tasks.push(Task::Fill(part(b, target), source.part(b, position, part), 0));
        }
    }
    Ok(())
}
