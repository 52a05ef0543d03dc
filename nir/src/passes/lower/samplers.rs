//! Converting between combined samplers, and pairs of a texture and a bare sampler at one binding.
//!
//! [`handles`](crate::passes::handles) describes both forms. Hardware usually wants only one of them.

use std::collections::BTreeSet;

use super::phis::DerivedPhi;
use super::types::{Substitution, update_deref_shapes};
use super::{ByValue, all_or_nothing, remove_dead_code, unsupported_use};
use crate::passes::Error;
use crate::passes::walk::{for_each_function, grow_each_function, try_grow_each_function};
use crate::{
    Builder, Cursor, DerefKind, DescriptorType, Instr, InstrKind, IntrinsicFamily, IntrinsicOp, Mode, Shader,
    TexSrc, TypeKind, Value, Variable, VariableId,
};

/// The textures that an instruction samples, each with its sampler and that one's position among the sources.
fn sampled_pairs(b: &Builder<'_>, instr: Instr) -> Vec<(Value, Value, usize)> {
    let count = match b.as_intrinsic(instr).map(|intrinsic| intrinsic.op()) {
        Some(IntrinsicOp::BOX_FILTER) => 1,
        Some(op) if op.family() == IntrinsicFamily::ImageProcessing => 2,
        _ => usize::from(b.as_tex(instr).is_some_and(|tex| tex.src(TexSrc::Sampler).is_some())),
    };
    let source = |position| b.sources(instr).nth(position);
    (0..count).filter_map(|pair| Some((source(2 * pair)?, source(2 * pair + 1)?, 2 * pair + 1))).collect()
}

/// A variable's set and binding.
fn place(variable: &Variable) -> Option<(u32, u32)> {
    Some((variable.decorations().set().unwrap_or(0), variable.decorations().binding()?))
}

fn variables_of(shader: &Shader, wanted: DescriptorType) -> Vec<(VariableId, Variable)> {
    let variables = shader.variables().map(|(id, variable)| (id, *variable));
    variables.filter(|(_, held)| DescriptorType::of(shader, held.mode(), held.ty()) == Some(wanted)).collect()
}

/// Makes each texture that shares its binding with a bare sampler a combined sampler.
///
/// The sampler goes, unless it also serves another texture or another element. For those uses it stays, as a view of
/// the sampler half of the same binding.
pub(in crate::passes) fn combine(shader: &mut Shader) -> bool {
    let samplers = variables_of(shader, DescriptorType::Sampler);
    let sampler_places: BTreeSet<_> = samplers.iter().filter_map(|(_, sampler)| place(sampler)).collect();
    let mut textures = variables_of(shader, DescriptorType::SampledImage);
    textures.retain(|(_, texture)| place(texture).is_some_and(|place| sampler_places.contains(&place)));
    if textures.is_empty() {
        return false;
    }
    let combined = Substitution::new(shader, |kind| match kind {
        TypeKind::Texture(image) => Some(TypeKind::CombinedSampler(image)),
        _ => None,
    });
    for &(id, texture) in &textures {
        shader.set_variable(id, texture.with_ty(combined.get(texture.ty())));
    }
    for_each_function(shader, use_combined);
    remove_dead_code(shader);
    let joined: BTreeSet<_> = textures.iter().filter_map(|(_, texture)| place(texture)).collect();
    let named = named_variables(shader);
    for (id, sampler) in samplers {
        if !named.contains(&id) && place(&sampler).is_some_and(|place| joined.contains(&place)) {
            shader.remove_variable(id);
        }
    }
    true
}

/// Updates a function for the textures that have become combined samplers.
fn use_combined(b: &mut Builder<'_>) -> bool {
    let mut old_shapes = ByValue::new(b);
    for value in b.instrs().filter_map(|instr| b.result(instr)) {
        old_shapes.set(value, Some(b.shape(value)));
    }
    update_deref_shapes(b);
    b.for_each(|b, instr| {
        let mut pairs = sampled_pairs(b, instr);
        if !pairs.is_empty() || b.as_tex(instr).is_some() {
            pairs.retain(|&(texture, sampler, _)| is_one_descriptor(b, texture, sampler));
            pairs.iter().for_each(|&(texture, _, position)| b.set_source(instr, position, texture));
            return !pairs.is_empty();
        }
        if b.as_deref(instr).is_some_and(|deref| deref.parent().is_some()) {
            return false;
        }
        // Calls, choices and stores still expect a texture, and get that half.
        b.map_sources(instr, |b, source| {
            match old_shapes.get(source).filter(|&old| old != b.shape(source)) {
                Some(old) => {
                    b.set_cursor(Cursor::After(source.instr()));
                    b.deref_cast(source, Mode::Uniform, old.pointee())
                }
                None => source,
            }
        });
        false
    })
}

/// Whether a combined sampler and a sampler are the same element of the same binding.
fn is_one_descriptor(b: &Builder<'_>, mut texture: Value, mut sampler: Value) -> bool {
    const DEEPEST_ARRAY: usize = 16;
    let kind = |pointer| b.shader().type_kind(b.shape(pointer).pointee());
    if !matches!(kind(texture), TypeKind::CombinedSampler(_)) {
        return false;
    }
    for _ in 0..DEEPEST_ARRAY {
        match [texture, sampler].map(|pointer| b.as_deref(pointer).map(|deref| deref.kind())) {
            [Some(DerefKind::Var(x)), Some(DerefKind::Var(y))] => {
                let [x, y] = [x, y].map(|id| place(b.shader().variable(id)));
                return x.is_some() && x == y;
            }
            [Some(DerefKind::Array(textures, i)), Some(DerefKind::Array(samplers, j))]
                if (i == j || b.const_bits(i).is_some_and(|i| Some(i) == b.const_bits(j)))
                    && kind(texture).length() == kind(sampler).length() =>
            {
                (texture, sampler) = (textures, samplers);
            }
            _ => break,
        }
    }
    false
}

fn named_variables(shader: &Shader) -> BTreeSet<VariableId> {
    let bodies = shader.function_ids().map(|function| shader.function(function).body());
    let derefs = bodies.flat_map(|body| body.instrs().filter_map(|instr| body.as_deref(instr)));
    derefs.filter_map(|deref| if let DerefKind::Var(id) = deref.kind() { Some(id) } else { None }).collect()
}

/// Makes each combined sampler a texture, and declares a bare sampler beside it at the same binding.
pub(in crate::passes) fn split(shader: &mut Shader) -> Result<bool, Error> {
    all_or_nothing(shader, |shader| {
        let half = |kind, half: fn(_) -> TypeKind| {
            if let TypeKind::CombinedSampler(image) = kind { Some(half(image)) } else { None }
        };
        let samplers = Substitution::new(shader, |kind| half(kind, |_| TypeKind::Sampler));
        let textures = Substitution::new(shader, |kind| half(kind, TypeKind::Texture));
        let mut twins = vec![None; shader.variable_bound()];
        let combined = shader
            .variables()
            .filter(|(_, held)| held.mode() == Mode::Uniform && samplers.get(held.ty()) != held.ty());
        for (id, variable) in combined.map(|(id, variable)| (id, *variable)).collect::<Vec<_>>() {
            // A texel buffer is never sampled.
            if DescriptorType::of(shader, Mode::Uniform, variable.ty())
                != Some(DescriptorType::UniformTexelBuffer)
            {
                let name = format!("{}_sampler", shader.text(variable.name()));
                let twin = variable.with_ty(samplers.get(variable.ty())).with_name(shader.add_text(&name));
                twins[id.index()] = Some(shader.add_variable(twin));
            }
        }
        try_grow_each_function(shader, |b| {
            Splitter { samplers: &samplers, twins: &twins, halves: ByValue::new(b) }.run(b)
        })?;
        let progress = textures.apply_everywhere(shader)?;
        grow_each_function(shader, |b| b.rewrite(needless_cast))?;
        remove_dead_code(shader);
        Ok(progress)
    })
}

fn needless_cast(b: &mut Builder<'_>, instr: Instr) -> Option<Value> {
    let DerefKind::Cast(source) = b.as_deref(instr)?.kind() else { return None };
    (b.shape(source) == b.shape(b.result(instr)?)).then_some(source)
}

/// Builds, beside each deref of a combined sampler, the same deref of its bare sampler.
struct Splitter<'a> {
    samplers: &'a Substitution,
    /// The bare sampler that was declared beside each combined one.
    twins: &'a [Option<VariableId>],
    /// The deref of the bare sampler that goes with each deref of a combined one.
    halves: ByValue<Value>,
}

impl Splitter<'_> {
    fn run(mut self, b: &mut Builder<'_>) -> Result<bool, Error> {
        let mut phis = Vec::new();
        let progress = b.try_for_each(|b, instr| {
            if let Some(pointer) =
                b.result(instr).filter(|&value| b.shape(value).mode() == Some(Mode::Uniform))
            {
                self.follow(b, pointer, &mut phis)?;
            }
            let mut progress = false;
            for (_, whole, position) in sampled_pairs(b, instr) {
                let is_combined = self.samplers.get(b.shape(whole).pointee()) != b.shape(whole).pointee();
                match self.halves.get(whole) {
                    Some(sampler) => b.set_source(instr, position, sampler),
                    // It is no descriptor, so it has no bare sampler beside it.
                    None if is_combined => return Err(unsupported_use(b, instr)),
                    None => continue,
                }
                progress = true;
            }
            Ok(progress)
        })?;
        for phi in phis {
            let shape = b.shape(phi.value);
            phi.connect(b, |b, whole| self.halves.get(whole).unwrap_or_else(|| b.undef(shape)));
        }
        Ok(progress)
    }

    fn follow(
        &mut self,
        b: &mut Builder<'_>,
        pointer: Value,
        phis: &mut Vec<DerivedPhi>,
    ) -> Result<(), Error> {
        let whole = b.shape(pointer);
        let shape = whole.with_pointee(self.samplers.get(whole.pointee()));
        let kind = b.as_deref(pointer).map(|deref| deref.kind());
        if let Some(DerefKind::Cast(source)) = kind
            && let Some(half) = self.halves.get(source).filter(|&half| b.shape(half) == whole)
        {
            b.replace(pointer, half);
        }
        if shape == whole {
            return Ok(());
        }
        let half = match (kind, b.kind(pointer)) {
            (Some(DerefKind::Var(id)), _) => {
                self.twins.get(id.index()).copied().flatten().map(|twin| b.deref_var(twin))
            }
            (Some(DerefKind::Array(parent, index)), _) => {
                self.halves.get(parent).map(|array| b.deref_array(array, index))
            }
            (Some(DerefKind::Struct(parent, member)), _) => {
                self.halves.get(parent).map(|all| b.deref_struct(all, member))
            }
            (Some(DerefKind::Select(condition, x, y)), _) => {
                self.halves.get(x).zip(self.halves.get(y)).map(|(x, y)| b.select(condition, x, y))
            }
            (_, InstrKind::Undef) => Some(b.undef(shape)),
            (_, InstrKind::Phi(_)) => {
                phis.push(DerivedPhi::new(b, pointer, shape));
                phis.last().map(|phi| phi.value)
            }
            _ => return Err(unsupported_use(b, pointer.instr())),
        };
        self.halves.set(pointer, half);
        Ok(())
    }
}
