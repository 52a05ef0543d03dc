//! What the target has for ALU operations: the sizes and vector widths of each op, and the forms of Booleans and phis.

mod form;
mod presets;
mod setters;

pub(in crate::passes) use form::Form;
pub(super) use setters::SETTINGS;

use crate::stored::bytes::{Put, put_fields};
use crate::{AluClass, AluFamily, AluOp, AluProperties, AluType, Body, Instr, InstrKind, Shader, Shape};

flags! {
    /// What a machine's arithmetic has, apart from its ops.
    pub struct AluFeatures(u8): u32 {
        /// ALU ops and phis take Booleans of one bit. Without it they take 32-bit words of all ones or all zeros.
        const ONE_BIT_BOOLEANS = 1;
        /// A phi may have 64 bits. Without it, such a phi becomes one for each half.
        const WIDE_PHIS = 1 << 1;
        /// A multiply-add is as cheap as an addition, so products and sums are fused where neither is exact.
        const FAST_MULTIPLY_ADD = 1 << 2;
    }
}

/// Bit sizes are powers of two, so a set of them is their union.
const ALL_SIZES: u8 = 1 | 8 | 16 | 32 | 64;

/// The most components at each bit size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Widths([u8; 5]);

impl Widths {
    const ANY: Self = Self([Shape::MAX_COMPONENTS; 5]);
    const SIZES: [u8; 5] = [1, 8, 16, 32, 64];

    fn get(self, bit_size: u8) -> u8 {
        let position = Self::SIZES.iter().position(|&size| size == bit_size);
        position.map_or(Shape::MAX_COMPONENTS, |position| self.0[position])
    }

    fn update(&mut self, sizes: u8, update: impl Fn(u8) -> u8) {
        for (width, _) in self.0.iter_mut().zip(Self::SIZES).filter(|(_, size)| sizes & size != 0) {
            *width = update(*width);
        }
    }
}

/// What the machine has of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Support {
    /// The sizes of the operands at which it lacks the op.
    lacking_sources: u8,
    /// For a conversion, the sizes of the result at which it lacks it.
    lacking_results: u8,
    widths: Widths,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::passes) struct Arithmetic {
    ops: [Support; AluOp::COUNT],
    phi_widths: Widths,
    features: AluFeatures,
    /// Whether an op was ever taken away at all sizes. Passes skip their work if this and the next are false.
    limits_ops: bool,
    /// Whether a single size, a width or a form of Booleans or phis was ever taken away.
    limits_shapes: bool,
}

put_fields! {
    Support { lacking_sources, lacking_results, widths }
    // The last two only save work.
    Arithmetic { ops, phi_widths, features; limits_ops, limits_shapes }
}

impl Put for Widths {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
    }
}

impl Default for Arithmetic {
    fn default() -> Self {
        Self {
            ops: [Support { lacking_sources: 0, lacking_results: 0, widths: Widths::ANY }; AluOp::COUNT],
            phi_widths: Widths::ANY,
            features: Self::SHAPE_FEATURES,
            limits_ops: false,
            limits_shapes: false,
        }
    }
}

/// The questions that passes ask.
impl Arithmetic {
    const SHAPE_FEATURES: AluFeatures = AluFeatures::ONE_BIT_BOOLEANS.union(AluFeatures::WIDE_PHIS);

    pub(in crate::passes) fn has_everything(&self) -> bool {
        !self.limits_ops && !self.limits_shapes
    }

    /// Whether an op that the machine has may still be illegal, by its size or its width, or a phi may be.
    pub(in crate::passes) fn limits_shapes(&self) -> bool {
        self.limits_shapes
    }

    pub(in crate::passes) fn has_feature(&self, feature: AluFeatures) -> bool {
        self.features.contains(feature)
    }

    /// Whether the machine has an op at any size.
    pub(in crate::passes) fn has(&self, op: AluOp) -> bool {
        self.support(op).lacking_sources != ALL_SIZES
    }

    /// Whether it has an op whose operands and result are of one size.
    pub(in crate::passes) fn has_at(&self, op: AluOp, bit_size: u8) -> bool {
        self.lacking_type(Form::new(op, bit_size, bit_size, 1)).is_none()
    }

    /// Whether it has the op of a form at its sizes and its width.
    pub(in crate::passes) fn admits(&self, form: Form) -> bool {
        self.lacking_type(form).is_none() && form.width <= self.width(form)
    }

    /// The class and size of the operand or the result for which it lacks the op of a form, if it does.
    #[inline]
    pub(in crate::passes) fn lacking_type(&self, form: Form) -> Option<(AluClass, u8)> {
        let (own, plain) = (self.support(form.op), self.support(form.op.on_booleans()));
        let (source_bits, result_bits) = form.arithmetic_sizes();
        if (own.lacking_sources | plain.lacking_sources) & source_bits != 0 {
            return Some((Form::sizing_type(form.op).class, form.source_bits));
        }
        (own.lacking_results & result_bits != 0).then(|| (form.op.result().class, form.result_bits))
    }

    /// The most components that an instruction of this op and these sizes may have.
    #[inline]
    pub(in crate::passes) fn width(&self, form: Form) -> u8 {
        let widths = self.support(form.op.on_booleans()).widths;
        widths.get(form.source_bits).min(widths.get(form.result_bits))
    }

    pub(in crate::passes) fn phi_width(&self, bit_size: u8) -> u8 {
        self.phi_widths.get(bit_size)
    }

    /// Whether a form works on one-bit Booleans that the machine lacks.
    pub(in crate::passes) fn lacks_booleans_of(&self, form: Form) -> bool {
        !self.has_feature(AluFeatures::ONE_BIT_BOOLEANS) && form.has_booleans()
    }

    /// What the target lacks to run an instruction, if anything, such as "64-bit iadd".
    pub(super) fn lacks(&self, body: &Body, instr: Instr) -> Option<String> {
        if self.has_everything() {
            return None;
        }
        if body.as_phi(instr).is_some() {
            return self.lacks_phi(body.shape(body.result(instr)?));
        }
        let form = Form::of(body, body.as_alu(instr)?);
        match self.lacking_type(form) {
            Some((_, bit_size)) => Some(format!("{bit_size}-bit {}", form.op)),
            None if form.width > self.width(form) => {
                Some(format!("{} on {} components", form.op, form.width))
            }
            None => self.lacks_booleans_of(form).then(|| "one-bit Booleans".into()),
        }
    }

    fn lacks_phi(&self, shape: Shape) -> Option<String> {
        if shape.is_pointer() {
            None
        } else if !self.has_feature(feature_of_phi(shape)) {
            Some(format!("{}-bit phis", shape.bit_size()))
        } else {
            let components = shape.components();
            (components > self.phi_width(shape.bit_size()))
                .then(|| format!("phis of {components} components"))
        }
    }

    /// The same machine, taken to have all the arithmetic that a shader uses.
    pub(in crate::passes) fn with_ops_of(&self, shader: &Shader) -> Self {
        let mut this = self.clone();
        for body in shader.function_ids().map(|function| shader.function(function).body()) {
            for instr in body.instrs() {
                match (body.kind(instr), body.result(instr).map(|value| body.shape(value))) {
                    (InstrKind::Alu(alu), _) => this.allow(Form::of(body, alu)),
                    (InstrKind::Phi(_), Some(shape)) if !shape.is_pointer() => {
                        this.features |= feature_of_phi(shape);
                        this.phi_widths.update(shape.bit_size(), |width| width.max(shape.components()));
                    }
                    _ => {}
                }
            }
        }
        this
    }

    fn allow(&mut self, form: Form) {
        let (source_bits, result_bits) = form.arithmetic_sizes();
        for op in [form.op, form.op.on_booleans()] {
            let support = self.support_mut(op);
            support.lacking_sources &= !source_bits;
            support.lacking_results &= !result_bits;
            support.widths.update(form.source_bits | form.result_bits, |width| width.max(form.width));
        }
        if form.has_booleans() {
            self.features |= AluFeatures::ONE_BIT_BOOLEANS;
        }
    }

    fn support(&self, op: AluOp) -> &Support {
        &self.ops[usize::from(op.0)]
    }

    fn support_mut(&mut self, op: AluOp) -> &mut Support {
        &mut self.ops[usize::from(op.0)]
    }
}

fn feature_of_phi(shape: Shape) -> AluFeatures {
    match shape.bit_size() {
        1 => AluFeatures::ONE_BIT_BOOLEANS,
        64 => AluFeatures::WIDE_PHIS,
        _ => AluFeatures::empty(),
    }
}

/// The changes that the setters and the presets make. `sizes` is a set of bit sizes.
impl Arithmetic {
    fn set_op(&mut self, op: AluOp, sizes: u8, has: bool) {
        // Between an integer and a float, a size names the integer.
        let is_conversion = op.properties().contains(AluProperties::CONVERSION);
        let [from_float, to_float] =
            [Form::sizing_type(op), op.result()].map(|ty| ty.class == AluClass::Float);
        let names_source = sizes == ALL_SIZES || !(is_conversion && from_float && !to_float);
        let names_result = is_conversion && (sizes == ALL_SIZES || from_float || !to_float);
        self.set_sizes(
            op,
            [names_source, names_result].map(|is_named| if is_named { sizes } else { 0 }),
            has,
        );
    }

    fn set_type(&mut self, class: AluClass, sizes: u8, has: bool) {
        let sizes = if class == AluClass::Bool { 0 } else { sizes & !1 };
        let sizes_of = |ty: AluType| {
            let is_named = ty.bit_size == 0 && (ty.class == AluClass::Float) == (class == AluClass::Float);
            if is_named { sizes } else { 0 }
        };
        // The ops on word Booleans follow their one-bit forms.
        for op in AluOp::all().filter(|op| !matches!(op.family(), AluFamily::Copy | AluFamily::WordBoolean)) {
            let is_conversion = op.properties().contains(AluProperties::CONVERSION);
            let results = if is_conversion { sizes_of(op.result()) } else { 0 };
            self.set_sizes(op, [sizes_of(Form::sizing_type(op)), results], has);
        }
    }

    fn set_sizes(&mut self, op: AluOp, [sources, results]: [u8; 2], has: bool) {
        let changed = |lacking: u8, sizes: u8| if has { lacking & !sizes } else { lacking | sizes };
        let support = self.support_mut(op);
        support.lacking_sources = changed(support.lacking_sources, sources);
        support.lacking_results = changed(support.lacking_results, results);
        let Support { lacking_sources, lacking_results, .. } = *support;
        self.limits_ops |= lacking_sources == ALL_SIZES;
        self.limits_shapes |= lacking_sources != ALL_SIZES && lacking_sources | lacking_results != 0;
    }

    /// Sets the width of one op, or else of all ops and of phis.
    fn set_width(&mut self, op: Option<AluOp>, sizes: u8, width: u8) {
        let width = width.clamp(1, Shape::MAX_COMPONENTS);
        self.limits_shapes |= width < Shape::MAX_COMPONENTS;
        match op {
            Some(op) => self.support_mut(op.on_booleans()).widths.update(sizes, |_| width),
            None => {
                let all =
                    self.ops.iter_mut().map(|support| &mut support.widths).chain([&mut self.phi_widths]);
                all.for_each(|widths| widths.update(sizes, |_| width));
            }
        }
    }

    fn set_features(&mut self, features: AluFeatures) {
        self.features = features;
        self.limits_shapes |= !features.contains(Self::SHAPE_FEATURES);
    }
}
