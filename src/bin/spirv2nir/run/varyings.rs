//! A shader's inputs and outputs, split into the scalars and vectors that the interpreter stores by slot.

use spirv2nir::nir::analysis::{ShaderInfo, Usage, Varying};
use spirv2nir::nir::{BaseType, BuiltIn, Layouts, Mode, Qualifiers, Shader, Slot, Stage, Type, TypeKind};

/// No device has this many locations. It bounds the work for a variable whose array merely claims to be long.
const MOST_PARTS: u32 = 256;

/// The words of one location.
pub const SLOT_WORDS: usize = 4;

/// A scalar, a vector or a matrix column of an input or output.
#[derive(Clone, Copy)]
pub struct Leaf {
    /// The location of the leaf itself, or the built-in.
    pub slot: Slot,
    /// The index, if the built-in is an array.
    pub element: Option<u32>,
    /// The first word within the slot.
    pub component: usize,
    pub base: BaseType,
    pub components: usize,
    pub qualifiers: Qualifiers,
    /// Whether the variable has an outer array of vertices or primitives.
    pub is_arrayed: bool,
    /// Tells apart the variables and block members that leaves come from.
    pub owner: usize,
}

impl Leaf {
    pub fn words_per_component(&self) -> usize {
        if self.base.bit_size() == 64 { 2 } else { 1 }
    }

    /// The name of the slot, as the flags take it and as the output shows it.
    pub fn label(&self) -> String {
        let slot = match self.slot {
            Slot::Location(location) => format!("location {location}"),
            Slot::SecondSource(location) => format!("location {location} index 1"),
            built_in => built_in.to_string(),
        };
        match (self.element, self.component) {
            (Some(element), _) => format!("{slot}[{element}]"),
            (None, 0) => slot,
            (None, component) => format!("{slot} component {component}"),
        }
    }
}

/// The leaves of all inputs, and of the outputs that the shader writes, in the order of their slots.
pub struct Varyings {
    pub inputs: Vec<Leaf>,
    pub outputs: Vec<Leaf>,
}

impl Varyings {
    pub fn new(shader: &Shader) -> Self {
        let (info, layouts) = (ShaderInfo::new(shader), Layouts::new(shader));
        let split = |roots: Vec<Root>| {
            roots.iter().enumerate().flat_map(|(owner, root)| root.leaves(owner, shader, &layouts)).collect()
        };
        let written = info.outputs().filter(|output| output.usage().contains(Usage::WRITE));
        let inputs = info.inputs().filter_map(|input| Root::of(shader, input));
        Self {
            inputs: split(inputs.chain(other_inputs(shader)).collect()),
            outputs: split(written.filter_map(|output| Root::of(shader, output)).collect()),
        }
    }
}

/// The inputs that no earlier stage's output stands for: system values, and the corners of a fragment shader's triangle.
fn other_inputs(shader: &Shader) -> impl Iterator<Item = Root> {
    let root = |built_in, ty| Root {
        slot: Slot::BuiltIn(built_in),
        component: 0,
        ty,
        qualifiers: Qualifiers::empty(),
        is_arrayed: false,
    };
    let inputs = shader.variables().filter(|(_, variable)| variable.mode() == Mode::ShaderIn);
    let system_values = inputs.filter_map(move |(_, variable)| {
        let built_in = variable.decorations().built_in()?;
        built_in.is_system_value(shader.stage()).then(|| root(built_in, variable.ty()))
    });
    let corners = root(BuiltIn::Position, Type::vector(BaseType::Float32, 4));
    system_values.chain((shader.stage() == Stage::Fragment).then_some(corners))
}

/// A variable or a member of a block, for one vertex.
struct Root {
    slot: Slot,
    component: usize,
    ty: Type,
    qualifiers: Qualifiers,
    is_arrayed: bool,
}

impl Root {
    fn of(shader: &Shader, varying: Varying) -> Option<Self> {
        let variable = shader.variable(varying.variable()?);
        let is_arrayed = variable.is_arrayed(shader);
        let has_outer_array = is_arrayed && varying.ty() == variable.ty();
        Some(Self {
            slot: varying.slot()?,
            component: varying.component() as usize % SLOT_WORDS,
            ty: if has_outer_array { shader.part_type(varying.ty(), 0)? } else { varying.ty() },
            qualifiers: varying.qualifiers(),
            is_arrayed,
        })
    }

    /// Walks the type in order. Each leaf takes the locations that follow the leaf before it.
    fn leaves(&self, owner: usize, shader: &Shader, layouts: &Layouts) -> Vec<Leaf> {
        let is_aggregate = shader.type_shape(self.ty).is_none();
        let (mut leaves, mut pending, mut offset) = (Vec::new(), vec![self.ty], 0);
        for _ in 0..MOST_PARTS {
            let Some(ty) = pending.pop() else { break };
            let (base, components) = match shader.type_kind(ty) {
                TypeKind::Scalar(base) => (base, 1),
                TypeKind::Vector(vector) => (vector.base(), vector.components().into()),
                kind => {
                    let count = kind.length().unwrap_or(shader.members(ty).len() as u32).min(MOST_PARTS);
                    pending.extend((0..count).rev().filter_map(|index| shader.part_type(ty, index)));
                    continue;
                }
            };
            let (slot, element) = match self.slot {
                Slot::Location(first) => (Slot::Location(first.wrapping_add(offset as u16)), None),
                Slot::SecondSource(first) => (Slot::SecondSource(first.wrapping_add(offset as u16)), None),
                built_in => (built_in, is_aggregate.then_some(offset)),
            };
            let Self { component, qualifiers, is_arrayed, .. } = *self;
            leaves.push(Leaf { slot, element, component, base, components, qualifiers, is_arrayed, owner });
            offset += layouts.locations(ty);
        }
        leaves
    }
}
