//! Lowering [handles](crate::passes::handles) and acceleration structures to *resources*.
//!
//! A resource is a 32-bit value that stands for a descriptor. `resource_index` gives it from a set, a binding and an
//! array index, and the driver's pipeline layout then replaces that intrinsic.

use super::binding::Binding;
use super::phis::DerivedPhi;
use super::{ByValue, all_or_nothing, remove_dead_code, unsupported};
use crate::passes::Error;
use crate::passes::walk::{grow_each_function, try_grow_each_function};
use crate::{
    Body, Builder, DerefKind, DescriptorType, Instr, InstrKind, IntrinsicOp, Mode, Operand, ResourceType,
    Shader, Shape, Value, index,
};

record! {
    /// One use of a descriptor, as [`lower_descriptors`] hands it to the driver.
    pub struct Descriptor {
        /// The descriptor set.
        set: u32,
        /// The binding within the set.
        binding: u32,
        /// What the binding holds.
        descriptor_type: DescriptorType,
        /// The number of descriptors that the shader declares, or 0 for a runtime array.
        count: u32,
        /// Which of them is used: a 32-bit scalar, which is the constant 0 outside an array.
        index: Value,
        /// How the shader declares it, which a descriptor heap's `resourceMask` is matched against.
        resource_type: ResourceType,
    }
}

/// Runs `lower-descriptors`, then applies the driver's pipeline layout. Returns whether the shader changed.
///
/// For each `resource_index`, also those of buffers that `explicit-io` has lowered, `layout` builds the 32-bit scalar
/// that stands for the descriptor on this hardware.
///
/// ```
/// # use nir::*;
/// # let mut shader = Shader::new(Stage::Compute);
/// # let main = shader.add_function(Function::new(&[]));
/// # shader.set_entry_point(main);
/// let image = ImageType::new(ImageDim::D2, Some(BaseType::Float32));
/// let texture = Variable::new(Mode::Uniform, shader.add_type(TypeKind::Texture(image)));
/// let texture = shader.add_variable(texture.with_decorations(Decorations::new().with_set(1).with_binding(2)));
/// let mut b = shader.builder(main);
/// let mut query = Tex::new(TexOp::QueryLevels, image, BaseType::Uint32);
/// query.set_src(TexSrc::Texture, b.deref_var(texture));
/// # let levels =
/// b.tex(Shape::WORD, &query);
/// # let output = b.shader_mut().add_variable(Variable::new(Mode::Shared, Type::UINT32));
/// # let output = b.deref_var(output);
/// # b.store(output, levels, Access::VOLATILE);
/// drop(b);
///
/// // One table, with 64 entries for each set and 8 for each binding.
/// passes::lower_descriptors(&mut shader, |b, descriptor| {
///     b.iadd_imm(descriptor.index(), u64::from(descriptor.set() * 64 + descriptor.binding() * 8))
/// })?;
///
/// passes::run(&mut shader, "fold-constants")?;
/// let body = shader.function(main).body();
/// let query = body.instrs().find_map(|instr| body.as_tex(instr)).unwrap();
/// assert_eq!(query.src(TexSrc::Texture).and_then(|entry| body.const_bits(entry)), Some(80));
/// # Ok::<(), nir::passes::Error>(())
/// ```
///
/// # Errors
/// If `layout` gives another shape, or the instruction limit is passed. The shader is then unchanged.
pub fn lower_descriptors(
    shader: &mut Shader,
    mut layout: impl FnMut(&mut Builder<'_>, Descriptor) -> Value,
) -> Result<bool, Error> {
    let mut apply = |b: &mut Builder<'_>, instr| {
        let Some(descriptor) = describe(b, instr) else { return Ok(false) };
        let resource = layout(b, descriptor);
        if b.shape(resource) != Shape::WORD {
            return Err(unsupported("the pipeline layout must give a 32-bit scalar"));
        }
        b.replace_instr(instr, Some(resource));
        Ok(true)
    };
    all_or_nothing(shader, |shader| {
        let lowered = run(shader)?;
        shader.record_bindings();
        Ok(lowered | try_grow_each_function(shader, |b| b.try_for_each(&mut apply))?)
    })
}

pub(super) fn describe(b: &Body, instr: Instr) -> Option<Descriptor> {
    let resource = b.as_intrinsic(instr).filter(|intrinsic| intrinsic.op() == IntrinsicOp::RESOURCE_INDEX)?;
    Some(Descriptor {
        set: resource.get(index::DescriptorSet)?,
        binding: resource.get(index::Binding)?,
        descriptor_type: resource.get(index::DescriptorType)?,
        count: resource.get(index::Range)?,
        index: resource.src(0),
        resource_type: resource.resource_type()?,
    })
}

/// Gives each instruction that takes a handle a resource instead. The variables stay, for reflection.
pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    shader.record_uses(&[Mode::Uniform]);
    let progress = grow_each_function(shader, |b| {
        let mut lowering = HandleLowering { handles: ByValue::new(b), phis: Vec::new() };
        let progress = b.for_each(|b, instr| lowering.visit(b, instr));
        let has_phis = !lowering.phis.is_empty();
        for phi in std::mem::take(&mut lowering.phis) {
            phi.connect(b, |b, handle| lowering.resource(b, handle));
        }
        progress | has_phis
    })?;
    Ok(remove_dead_code(shader) | progress)
}

/// What a deref of descriptors has been lowered to.
#[derive(Clone, Copy)]
enum Handle {
    /// A part of a known variable. Its resource is built at each use.
    Bound(Binding),
    /// A resource that is chosen at run time.
    Chosen(Value),
}

struct HandleLowering {
    handles: ByValue<Handle>,
    phis: Vec<DerivedPhi>,
}

/// Whether this is a deref of one descriptor, or of an array of them.
fn is_handle(b: &Builder<'_>, value: Value) -> bool {
    let shape = b.shape(value);
    shape.mode() == Some(Mode::Uniform)
        && DescriptorType::of(b.shader(), Mode::Uniform, shape.pointee()).is_some()
}

impl HandleLowering {
    fn visit(&mut self, b: &mut Builder<'_>, instr: Instr) -> bool {
        if let Some(pointer) = b.result(instr).filter(|&value| is_handle(b, value)) {
            let handle = self.follow(b, pointer);
            self.handles.set(pointer, handle);
            return false;
        }
        let takes_resource = |position| match b.kind(instr) {
            InstrKind::Intrinsic(intrinsic) => {
                let operand =
                    b.shader().intrinsic_info(intrinsic.op()).and_then(|info| info.sources().nth(position));
                operand == Some(Operand::Any)
            }
            kind => matches!(kind, InstrKind::Tex),
        };
        let used =
            b.sources(instr).enumerate().filter(|&(at, source)| is_handle(b, source) && takes_resource(at));
        let used: Vec<_> = used.collect();
        // Both halves of a combined sampler are one resource.
        let mut last = None;
        for &(position, handle) in &used {
            let known = last.filter(|&(previous, _)| previous == handle).map(|(_, resource)| resource);
            let resource = known.unwrap_or_else(|| self.resource(b, handle));
            b.set_source(instr, position, resource);
            last = Some((handle, resource));
        }
        !used.is_empty()
    }

    /// Lowers a handle whose sources have been lowered. Gives `None` for one without a binding, which stays a deref.
    fn follow(&mut self, b: &mut Builder<'_>, pointer: Value) -> Option<Handle> {
        let is_single = b.shader().type_kind(b.shape(pointer).pointee()).element().is_none();
        let chosen = match b.kind(pointer) {
            InstrKind::Deref(deref) => match deref.kind() {
                DerefKind::Var(variable) => {
                    b.shader().variable(variable).decorations().binding()?;
                    return Binding::of(b, variable).map(Handle::Bound);
                }
                DerefKind::Array(parent, index) => {
                    let Handle::Bound(binding) = self.handles.get(parent)? else { return None };
                    return binding.element(b, index).map(Handle::Bound);
                }
                DerefKind::Cast(whole) => return self.handles.get(whole),
                DerefKind::Select(condition, then, otherwise) if is_single => {
                    let (then, otherwise) = (self.resource(b, then), self.resource(b, otherwise));
                    b.bcsel(condition, then, otherwise)
                }
                _ => return None,
            },
            InstrKind::Phi(_) if is_single => {
                self.phis.push(DerivedPhi::new(b, pointer, Shape::WORD));
                self.phis.last()?.value
            }
            InstrKind::Undef if is_single => b.undef(Shape::WORD),
            _ => return None,
        };
        Some(Handle::Chosen(chosen))
    }

    fn resource(&self, b: &mut Builder<'_>, handle: Value) -> Value {
        match self.handles.get(handle) {
            Some(Handle::Bound(binding)) => binding.resource(b),
            Some(Handle::Chosen(resource)) => resource,
            None => b.deref_resource(Shape::WORD, handle),
        }
    }
}
