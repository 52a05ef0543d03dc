//! Multiview for a machine that does not route views to layers by itself.
//!
//! Every stage before the rasterizer writes its view to the layer, so none needs to know whether it is the last, and
//! the fragment shader reads its view from there. If the machine has no view index either, the driver draws each
//! instance once for each view. The vertex shader then takes the view from the instance, and the layer also carries it
//! to the stages that follow.

use super::access::IoAccess;
use super::mesh;
use crate::passes::lower::{all_or_nothing, unsupported};
use crate::passes::walk::grow_each_function;
use crate::passes::{Error, IoFeatures, Options};
use crate::{
    BaseType, Builder, BuiltIn, Cursor, Instr, IntrinsicOp as Op, Mode, Qualifiers, Shader, Shape, Slot,
    Stage, Value, index,
};

const LAYER: Slot = Slot::BuiltIn(BuiltIn::Layer);

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let (mask, stage, interface) = (options.lower.view_mask, shader.stage(), &options.target.interface);
    let draws = !stage.is_ray_tracing() && !matches!(stage, Stage::Compute | Stage::Kernel);
    let is_lowered = shader.properties().view_mask() != 0;
    if mask == 0 || !draws || is_lowered || interface.has(IoFeatures::MULTIVIEW) {
        return Ok(false);
    }
    let views = Views { mask, stage, are_instances: !interface.has(IoFeatures::VIEW_INDEX) };
    if views.are_instances && stage.has_workgroups() && mask.count_ones() > 1 {
        return Err(unsupported("a task or mesh shader has no instances to draw its views as"));
    }
    let mut bodies = shader.function_ids().map(|function| shader.function(function).body());
    if bodies.any(|body| {
        body.instrs()
            .any(|instr| matches!(body.at(instr).shape().mode(), Some(Mode::ShaderIn | Mode::ShaderOut)))
    }) {
        return Err(unsupported(
            "inputs or outputs are still derefs: run lower-system-values and lower-io first",
        ));
    }
    all_or_nothing(shader, |shader| {
        grow_each_function(shader, |b| b.for_each(|b, instr| views.lower(b, instr)))?;
        views.write_layer(shader)?;
        shader.set_properties(shader.properties().with_view_mask(mask));
        Ok(true)
    })
}

struct Views {
    mask: u32,
    stage: Stage,
    are_instances: bool,
}

impl Views {
    fn lower(&self, b: &mut Builder<'_>, instr: Instr) -> bool {
        let Some(intrinsic) = b.as_intrinsic(instr) else { return false };
        let loaded = intrinsic.get(index::BuiltIn).filter(|_| intrinsic.shape() == Shape::WORD);
        let is_instanced = self.are_instances && self.stage == Stage::Vertex;
        let result = match loaded {
            Some(BuiltIn::ViewIndex) => Some(self.view(b)),
            Some(BuiltIn::InstanceIndex) if is_instanced => {
                let (drawn, first) = (drawn_instance(b), load(b, BuiltIn::BaseInstance));
                let count = b.imm_u32(self.mask.count_ones());
                let instance = b.udiv(drawn, count);
                Some(b.iadd(first, instance))
            }
            Some(BuiltIn::InstanceId) if is_instanced => {
                let (drawn, count) = (load(b, BuiltIn::InstanceId), b.imm_u32(self.mask.count_ones()));
                Some(b.udiv(drawn, count))
            }
            _ if intrinsic.op() == Op::EMIT_VERTEX => {
                self.store_view(b, None, Qualifiers::empty());
                return true;
            }
            // Vulkan forbids writing the layer with multiview.
            _ if IoAccess::of(b, instr).is_some_and(|store| store.slot == LAYER && store.data.is_some()) => {
                None
            }
            _ => return false,
        };
        b.replace_instr(instr, result);
        true
    }

    fn view(&self, b: &mut Builder<'_>) -> Value {
        if self.mask.is_power_of_two() {
            return b.imm_u32(self.mask.trailing_zeros());
        }
        let (base, zero) = (BaseType::Int32, b.imm_u32(0));
        match self.stage {
            Stage::Fragment => b.load_input(Shape::WORD, zero, LAYER, 0, 1, base, Qualifiers::FLAT),
            _ if !self.are_instances => load(b, BuiltIn::ViewIndex),
            Stage::Vertex => {
                let (drawn, count) = (drawn_instance(b), b.imm_u32(self.mask.count_ones()));
                let number = b.umod(drawn, count);
                self.nth_view(b, number)
            }
            _ => b.load_per_vertex_input(Shape::WORD, zero, zero, LAYER, 0, 1, base, Qualifiers::empty()),
        }
    }

    /// The position of the set bit of the mask that has `number` set bits below it.
    fn nth_view(&self, b: &mut Builder<'_>, number: Value) -> Value {
        let views = (0..u32::BITS).filter(|view| self.mask >> view & 1 == 1);
        // Each gap in the mask moves the views above it further from their numbers.
        let (mut view, mut distance) =
            (b.iadd_imm(number, self.mask.trailing_zeros().into()), self.mask.trailing_zeros());
        for (below, position) in (0u32..).zip(views) {
            if position - below != distance {
                distance = position - below;
                let (is_above, moved) =
                    (b.uge_imm(number, below.into()), b.iadd_imm(number, distance.into()));
                view = b.bcsel(is_above, moved, view);
            }
        }
        view
    }

    fn store_view(&self, b: &mut Builder<'_>, vertex: Option<Value>, qualifiers: Qualifiers) {
        let (view, zero, base) = (self.view(b), b.imm_u32(0), BaseType::Int32);
        match vertex {
            Some(vertex) => b.store_per_vertex_output(vertex, zero, view, LAYER, 0, 1, base, qualifiers),
            None => b.store_output(zero, view, LAYER, 0, 1, base, qualifiers),
        };
    }

    /// Stores the layer in the stages that emit no vertices.
    fn write_layer(&self, shader: &mut Shader) -> Result<(), Error> {
        if self.stage == Stage::Mesh {
            let most = shader.properties().output_primitives().unwrap_or(0);
            mesh::after_counts(shader, |b, counts| {
                mesh::for_each_below(b, counts.primitives, most, |b, primitive| {
                    self.store_view(b, Some(primitive), Qualifiers::PER_PRIMITIVE);
                    Ok(())
                })
            })?;
        }
        let is_control = self.stage == Stage::TessControl;
        let has_layer =
            matches!(self.stage, Stage::Vertex | Stage::TessEval) || is_control && self.are_instances;
        if let Some(entry_point) = shader.entry_point().filter(|_| has_layer) {
            let b = &mut shader.builder(entry_point);
            b.set_cursor(Cursor::After(Instr::START));
            let vertex = is_control.then(|| load(b, BuiltIn::InvocationId));
            self.store_view(b, vertex, Qualifiers::empty());
        }
        Ok(())
    }
}

fn load(b: &mut Builder<'_>, built_in: BuiltIn) -> Value {
    b.load_system_value(Shape::WORD, built_in, 0, BaseType::Int32)
}

/// The number of the instance within the draw, which the driver has multiplied by the number of views.
fn drawn_instance(b: &mut Builder<'_>) -> Value {
    let (index, first) = (load(b, BuiltIn::InstanceIndex), load(b, BuiltIn::BaseInstance));
    b.isub(index, first)
}
