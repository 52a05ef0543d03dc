//! Value ranges: the bounds and known bits of integers, and the signs of floats. It is NIR's `nir_range_analysis`.
//!
//! A query follows a value's sources to a fixed depth and remembers what it finds, so all queries together are linear.
//! It does not iterate around loops: what a back edge carries is unknown while its phi is being asked for.
//!
//! The answers also hold on hardware. They rest on no promise not to wrap, and an undefined result, such as that of a
//! division by zero, may be any number. So a bounds check that they remove was really needless.

mod float;
mod integer;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

pub use float::FloatRange;
pub use integer::IntegerRange;

use crate::{
    Alu, AluOp, AluSrc, Body, BuiltIn, DerefKind, InstrKind, Intrinsic, IntrinsicOp, Literal, Shader, Value,
    VariableId, index,
};

/// How many instructions deep one query looks. It bounds the recursion.
const MAX_DEPTH: u8 = 12;

/// What each component of each value of one function may be.
///
/// It is computed on demand, so it also answers for values that were built after it. It is stale once a pass changes
/// what an existing value means, or compacts the body.
///
/// ```
/// # use nir::*;
/// use nir::analysis::{FloatRange, Ranges};
///
/// # let mut shader = Shader::new(Stage::Compute);
/// # let function = shader.add_function(Function::new(&[Shape::WORD]));
/// # let mut b = shader.builder(function);
/// let ranges = Ranges::new(b.shader());
/// let x = b.param(0);
/// let byte = b.iand_imm(x, 0xff);
/// let offset = b.ishl_imm(byte, 2);
/// let square = b.fmul(x, x);
///
/// let known = ranges.integer(&b, offset, 0);
/// assert_eq!((known.unsigned(), known.known_zeros() & 3), (0..=1020, 3));
/// assert!(!ranges.float(&b, square, 0).contains(FloatRange::NEGATIVE));
/// ```
#[derive(Clone, Debug)]
pub struct Ranges {
    workgroup_size: Option<[u32; 3]>,
    /// The variables that hold an invocation's place in its workgroup.
    local_ids: Vec<(VariableId, BuiltIn)>,
    integers: Memo<IntegerRange>,
    floats: Memo<FloatRange>,
}

impl Ranges {
    /// Prepares for questions about one function of this shader.
    pub fn new(shader: &Shader) -> Self {
        let workgroup_size = shader.properties().workgroup_size().filter(|_| shader.stage().has_workgroups());
        let variables = workgroup_size.into_iter().flat_map(|_| shader.variables());
        let built_ins = variables.filter_map(|(id, variable)| Some((id, variable.decorations().built_in()?)));
        let local_ids = built_ins
            .filter(|found| matches!(found.1, BuiltIn::LocalInvocationId | BuiltIn::LocalInvocationIndex))
            .collect();
        Self { workgroup_size, local_ids, integers: Memo::new(), floats: Memo::new() }
    }

    /// What one component of a value may be, read as an integer or a Boolean.
    pub fn integer(&self, body: &Body, value: Value, component: u8) -> IntegerRange {
        self.integer_within(body, value, component, MAX_DEPTH)
    }

    /// What one component of a value may be, read as a float.
    pub fn float(&self, body: &Body, value: Value, component: u8) -> FloatRange {
        self.float_within(body, value, component, MAX_DEPTH)
    }

    fn integer_within(&self, body: &Body, value: Value, component: u8, depth: u8) -> IntegerRange {
        let bit_size = body.shape(value).bit_size();
        let any = IntegerRange::any(bit_size);
        match body.kind(value) {
            _ if component >= body.shape(value).components() => any,
            InstrKind::Const(constant) => IntegerRange::exactly(constant.bits(component), bit_size),
            InstrKind::Intrinsic(load) => {
                self.local_id_count(body, load, component).map_or(any, |count| any.below(count))
            }
            InstrKind::Alu(alu) if depth > 0 => self.integers.get_or(body, value, component, any, || {
                let of = |(value, component)| self.integer_within(body, value, component, depth - 1);
                match copied(alu, component) {
                    Some(source) => of(source),
                    None => IntegerRange::of_op(alu.op(), bit_size, |at| of(operand(alu.src(at), component))),
                }
            }),
            InstrKind::Phi(phi) if depth > 0 => self.integers.get_or(body, value, component, any, || {
                let each = phi.incoming().map(|edge| self.integer_within(body, edge.1, component, depth - 1));
                union_of(each, any, IntegerRange::union)
            }),
            _ => any,
        }
    }

    fn float_within(&self, body: &Body, value: Value, component: u8, depth: u8) -> FloatRange {
        let (any, shape) = (FloatRange::all(), body.shape(value));
        match body.kind(value) {
            _ if component >= shape.components() || shape.bit_size() < 16 => any,
            InstrKind::Const(constant) => {
                FloatRange::of_number(Literal::float_value(constant.bits(component), shape.bit_size()))
            }
            InstrKind::Alu(alu) if depth > 0 => self.floats.get_or(body, value, component, any, || {
                let of = |(value, component)| self.float_within(body, value, component, depth - 1);
                let source = |at| of(operand(alu.src(at), component));
                match copied(alu, component) {
                    Some(source) => of(source),
                    None => FloatRange::of_op(alu.op(), is_square(alu, component), source),
                }
            }),
            InstrKind::Phi(phi) if depth > 0 => self.floats.get_or(body, value, component, any, || {
                let each = phi.incoming().map(|edge| self.float_within(body, edge.1, component, depth - 1));
                union_of(each, any, FloatRange::union)
            }),
            _ => any,
        }
    }

    /// How many values a load can give, if it loads the local invocation id or index.
    fn local_id_count(&self, body: &Body, load: Intrinsic<'_>, component: u8) -> Option<u64> {
        let sides = self.workgroup_size?.map(u64::from);
        let (built_in, axis) = match load.op() {
            IntrinsicOp::LOAD_SYSTEM_VALUE => {
                (load.get(index::BuiltIn)?, u64::from(load.get(index::Base)?) + u64::from(component))
            }
            IntrinsicOp::LOAD_DEREF => {
                let (whole, axis) = match body.as_deref(load.src(0))?.kind() {
                    DerefKind::Array(vector, axis) => (body.as_deref(vector)?.kind(), body.const_bits(axis)?),
                    whole => (whole, component.into()),
                };
                (self.local_ids.iter().find(|known| whole == DerefKind::Var(known.0))?.1, axis)
            }
            _ => return None,
        };
        match built_in {
            BuiltIn::LocalInvocationId => sides.get(usize::try_from(axis).ok()?).copied(),
            BuiltIn::LocalInvocationIndex => sides.into_iter().try_fold(1, u64::checked_mul),
            _ => None,
        }
    }
}

/// What holds for a value that is one of several. It stops once that is `any`.
fn union_of<T: Copy + PartialEq>(mut each: impl Iterator<Item = T>, any: T, union: impl Fn(T, T) -> T) -> T {
    let mut all = each.next().unwrap_or(any);
    while all != any
        && let Some(next) = each.next()
    {
        all = union(all, next);
    }
    all
}

/// The value and the component that a position of an operand reads.
fn operand(src: AluSrc, position: u8) -> (Value, u8) {
    (src.value(), src.swizzle().get(position))
}

/// What a component of a `mov` or a `vec` is a copy of.
fn copied(alu: Alu<'_>, component: u8) -> Option<(Value, u8)> {
    match alu.op() {
        AluOp::MOV => Some(operand(alu.src(0), component)),
        op => op.is_vec().then(|| operand(alu.src(component.into()), 0)),
    }
}

/// Whether the first two operands are the same, as far as this component of the result reads them.
fn is_square(alu: Alu<'_>, component: u8) -> bool {
    alu.srcs().len() > 1
        && match alu.op().is_per_component() {
            true => operand(alu.src(0), component) == operand(alu.src(1), component),
            false => alu.src(0) == alu.src(1),
        }
}

/// The answers so far. It allocates nothing until there is one.
#[derive(Clone, Debug)]
struct Memo<T>(RefCell<Answers<T>>);

#[derive(Clone, Debug)]
struct Answers<T> {
    /// For each value, the position just after its run of `components`, or 0.
    ends: Vec<u32>,
    components: Vec<Option<T>>,
}

impl<T: Copy> Memo<T> {
    fn new() -> Self {
        Self(RefCell::new(Answers { ends: Vec::new(), components: Vec::new() }))
    }

    /// While `compute` runs, the answer is `any`, which ends the cycles through phis.
    fn get_or(&self, body: &Body, value: Value, component: u8, any: T, compute: impl FnOnce() -> T) -> T {
        let position = {
            let Answers { ends, components } = &mut *self.0.borrow_mut();
            if ends.len() <= value.index() {
                const USUAL_COUNT: usize = 32;
                ends.resize(body.bound() + USUAL_COUNT, 0);
                components.reserve(USUAL_COUNT);
            }
            if ends[value.index()] == 0 {
                components.resize(components.len() + usize::from(body.shape(value).components()), None);
                ends[value.index()] = components.len() as u32;
            }
            let position = ends[value.index()] as usize - 1 - usize::from(component);
            if let Some(known) = components[position] {
                return known;
            }
            components[position] = Some(any);
            position
        };
        let answer = compute();
        self.0.borrow_mut().components[position] = Some(answer);
        answer
    }
}
