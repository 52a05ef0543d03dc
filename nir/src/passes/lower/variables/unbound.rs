//! Lowering what the application supplies outside of descriptor sets. The variables stay, and tell the driver what lies
//! at each offset or location.
//!
//! | variable | becomes |
//! |---|---|
//! | a loose uniform, a kernel's argument | `load_uniform` at its `offset` |
//! | an image or a sampler of a kernel, a tile image | the `variable_resource` of its `location` |
//! | an atomic counter | a storage-buffer access at its `offset`, with such a resource |
//! | a kernel's global or constant variable | the `variable_address` of its `location` |
//!
//! An acceleration structure that is given by its address becomes that address.

use crate::passes::lower::binding::Binding;
use crate::passes::lower::explicit_io::lower_by_offset;
use crate::passes::lower::types::Containing;
use crate::passes::lower::{ByValue, all_or_nothing, remove_dead_code, unsupported};
use crate::passes::walk::grow_each_function;
use crate::passes::{Error, Options, VariableFeatures};
use crate::{
    Builder, BuiltIn, DerefKind, DescriptorType, Instr, IntrinsicOp, Layouts, Mode, Shader, Shape, TypeKind,
    Value, Variable, VariableId, index,
};

const MODES: [Mode; 5] = [Mode::Uniform, Mode::AtomicCounter, Mode::TileImage, Mode::Global, Mode::Constant];

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let mut bodies = shader.function_ids().map(|function| shader.function(function).body());
    let has_deref = bodies.any(|body| {
        body.instrs().filter_map(|instr| body.as_deref(instr)).any(|deref| MODES.contains(&deref.mode()))
    });
    if options.target.variables.has(VariableFeatures::DEREFS) || !has_deref {
        return Ok(false);
    }
    all_or_nothing(shader, |shader| {
        shader.record_uses(&MODES);
        give_locations(shader);
        // Without loose uniforms, what is left in that mode are handles and descriptor heaps.
        let modes: &[Mode] = if give_offsets(shader)? {
            &[Mode::Uniform, Mode::AtomicCounter]
        } else {
            &[Mode::AtomicCounter]
        };
        let by_offset = super::declared_modes(shader, options, modes);
        let progress = lower_by_offset(shader, options, &by_offset)?
            | grow_each_function(shader, |b| {
                let mut handles = ByValue::new(b);
                b.for_each(|b, instr| lower(b, &mut handles, instr))
            })?;
        Ok(progress | remove_dead_code(shader))
    })
}

/// Numbers the variables that need a location and have none, after all that have one.
fn give_locations(shader: &mut Shader) {
    let own = || shader.variables().filter(|(_, variable)| MODES.contains(&variable.mode()));
    let first = own()
        .filter_map(|(_, variable)| variable.decorations().location()?.checked_add(1))
        .max()
        .unwrap_or(0);
    let needs_one = |variable: &Variable| {
        let decorations = variable.decorations();
        decorations.location().is_none()
            && (variable.mode() != Mode::Uniform || decorations.literal_sampler().is_some())
    };
    let unnumbered: Vec<VariableId> =
        own().filter(|(_, variable)| needs_one(variable)).map(|(id, _)| id).collect();
    for (id, location) in unnumbered.into_iter().zip(first..u32::MAX) {
        *shader.decorations_mut(id) = shader.variable(id).decorations().with_location(location);
    }
}

/// Lays out the uniforms that hold numbers, one after another. Returns whether there are any.
fn give_offsets(shader: &mut Shader) -> Result<bool, Error> {
    let layouts = Layouts::new(shader);
    let numbers = Containing::new(shader, |kind| matches!(kind, TypeKind::Scalar(_)));
    let loose = shader
        .variables()
        .filter(|(_, it)| it.mode() == Mode::Uniform && numbers.has(it.ty()) && !is_heap(it));
    let mut end = 0_u64;
    for (id, ty) in Vec::from_iter(loose.map(|(id, variable)| (id, variable.ty()))) {
        let start = end.next_multiple_of(layouts.alignment(ty).max(4).into());
        end = start.saturating_add(layouts.size(ty).max(1));
        if end >= 1 << 30 {
            return Err(unsupported("the uniforms take a gibibyte or more"));
        }
        *shader.decorations_mut(id) = shader.variable(id).decorations().with_offset(start as u32);
    }
    Ok(end > 0)
}

fn is_heap(variable: &Variable) -> bool {
    matches!(variable.decorations().built_in(), Some(BuiltIn::ResourceHeap | BuiltIn::SamplerHeap))
}

/// What a deref of handles stands for.
#[derive(Clone, Copy)]
enum Handle {
    /// A variable at a location, and the flat index of the part so far.
    Located(Mode, u32, Value),
    /// A variable without a binding or a location, which counts as binding 0.
    Bound(Binding),
    Address(Value),
}

fn lower(b: &mut Builder<'_>, handles: &mut ByValue<Handle>, instr: Instr) -> bool {
    if let Some((pointer, deref)) = b.result(instr).zip(b.as_deref(instr)) {
        if matches!(deref.mode(), Mode::Uniform | Mode::TileImage) {
            let handle = follow(b, handles, deref.kind());
            handles.set(pointer, handle);
        }
        return false;
    }
    let Some(intrinsic) = b.as_intrinsic(instr) else { return false };
    let (op, shape, Some(source)) = (intrinsic.op(), intrinsic.shape(), intrinsic.srcs().next()) else {
        return false;
    };
    if op.scene_position().is_some() {
        return pass_scene_address(b, handles, instr);
    }
    let is_image_access =
        intrinsic.get(index::Image).is_some() && b.shape(source).points_into(Mode::TileImage);
    let new = match (op, handles.get(source)) {
        (IntrinsicOp::DEREF_ADDRESS, _) => variable_address(b, source, shape),
        (_, Some(Handle::Located(mode, location, index)))
            if op == IntrinsicOp::DEREF_RESOURCE || is_image_access =>
        {
            Some(b.variable_resource(Shape::WORD, index, mode, location))
        }
        (IntrinsicOp::DEREF_RESOURCE, Some(Handle::Bound(binding))) => Some(binding.resource(b)),
        _ => None,
    };
    match new {
        Some(resource) if is_image_access => b.set_source(instr, 0, resource),
        Some(_) => b.replace_instr(instr, new),
        None => {}
    }
    new.is_some()
}

fn follow(b: &mut Builder<'_>, handles: &ByValue<Handle>, kind: DerefKind) -> Option<Handle> {
    match kind {
        DerefKind::Var(id) => {
            let variable = *b.shader().variable(id);
            let is_unbound = variable.mode() == Mode::TileImage
                || variable.decorations().binding().is_none()
                    && !is_heap(&variable)
                    && DescriptorType::of(b.shader(), variable.mode(), variable.ty()).is_some();
            match variable.decorations().location() {
                _ if !is_unbound => None,
                Some(location) => Some(Handle::Located(variable.mode(), location, b.imm_u32(0))),
                None => Binding::of(b, id).map(Handle::Bound),
            }
        }
        DerefKind::Array(parent, index) => match handles.get(parent)? {
            Handle::Located(mode, location, outer) => {
                let length = b.shader().type_kind(b.shape(parent).pointee()).length()?;
                let (first, index) = (b.imul_imm(outer, length.into()), b.i2i(index, 32));
                Some(Handle::Located(mode, location, b.iadd(first, index)))
            }
            Handle::Bound(binding) => binding.element(b, index).map(Handle::Bound),
            Handle::Address(_) => None,
        },
        DerefKind::Cast(address) if b.shape(address) == Shape::scalar(64) => Some(Handle::Address(address)),
        DerefKind::Cast(whole) => handles.get(whole),
        _ => None,
    }
}

fn pass_scene_address(b: &mut Builder<'_>, handles: &ByValue<Handle>, instr: Instr) -> bool {
    let address_of = |(position, source)| {
        let resource = b.as_intrinsic(source).filter(|it| it.op() == IntrinsicOp::DEREF_RESOURCE)?;
        let Handle::Address(address) = handles.get(resource.src(0))? else { return None };
        Some((position, address))
    };
    let Some((position, address)) = b.sources(instr).enumerate().find_map(address_of) else { return false };
    b.set_source(instr, position, b.current(address));
    true
}

fn variable_address(b: &mut Builder<'_>, pointer: Value, shape: Shape) -> Option<Value> {
    let DerefKind::Var(id) = b.as_deref(pointer)?.kind() else { return None };
    let (mode, location) =
        (b.shader().variable(id).mode(), b.shader().variable(id).decorations().location()?);
    matches!(mode, Mode::Global | Mode::Constant).then(|| b.variable_address(shape, mode, location))
}
