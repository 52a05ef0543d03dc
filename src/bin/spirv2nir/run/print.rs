//! The text that `--run` prints: a line for each buffer, and then the outputs and events of the stage.
//!
//! Programs outside read the lines of buffers, so their form is fixed.

use std::collections::BTreeSet;

use nir_interpreter::{Event, Outputs};
use spirv2nir::nir::{BaseType, BuiltIn, IntrinsicOp, Literal, Qualifiers, Shape, Slot, Stage};

use super::args::WordForm;
use super::syntax::Saved;
use super::varyings::{Leaf, SLOT_WORDS};
use super::{Finished, saves_fragments};

const UNDEFINED: &str = "undefined";

/// A mesh shader's counts are cut off here, far above what a device allows.
const MOST_MESH_OUTPUTS: u32 = 4096;

pub fn results(run: &Finished<'_>) -> String {
    let mut printer = Printer { run, form: run.flags.print_as.unwrap_or_default(), text: String::new() };
    printer.buffers();
    printer.events();
    printer.outputs();
    printer.text
}

/// The bits of each component of an output, with `None` for one that is undefined.
pub fn components(outputs: &Outputs, vertex: u32, leaf: &Leaf) -> impl Iterator<Item = Option<u64>> {
    let word = move |at: usize| {
        let element = leaf.element.unwrap_or(0) + (at / SLOT_WORDS) as u32;
        outputs.output(vertex, leaf.slot, element)[at % SLOT_WORDS].map(u64::from)
    };
    (0..leaf.components).map(move |index| match leaf.words_per_component() {
        1 => word(leaf.component + index),
        _ => Some(word(leaf.component + 2 * index)? | word(leaf.component + 2 * index + 1)? << 32),
    })
}

struct Printer<'a> {
    run: &'a Finished<'a>,
    form: WordForm,
    text: String,
}

impl Printer<'_> {
    fn line(&mut self, label: &str, values: impl IntoIterator<Item = String>) {
        self.text.extend([label, ":"]);
        for value in values {
            self.text.extend([" ", &value]);
        }
        self.text.push('\n');
    }

    fn buffers(&mut self) {
        let (run, form) = (self.run, self.form);
        for (&descriptor, &buffer) in &run.resources.buffers {
            if run.flags.save.iter().all(|save| save.source != Saved::Resource(descriptor)) {
                let mut bytes = run.outputs.buffer(buffer);
                bytes.resize(bytes.len().next_multiple_of(4), 0);
                let words = bytes.as_chunks().0.iter().map(|&bytes| word(u32::from_le_bytes(bytes), form));
                self.line(&descriptor.to_string(), words);
            }
        }
    }

    /// Prints the vertices that a geometry shader emits, and the other events that nothing else shows.
    fn events(&mut self) {
        let mut emitted = 0;
        for event in self.run.outputs.events() {
            match event.op() {
                IntrinsicOp::DEBUG_PRINTF | IntrinsicOp::PRINTF | IntrinsicOp::DEMOTE => {}
                IntrinsicOp::EMIT_VERTEX => {
                    let [stream, vertex] = counts(event);
                    let stream = if stream == 0 { String::new() } else { format!(" stream {stream}") };
                    self.vertex(&format!("vertex {emitted}{stream}"), vertex, |_| true);
                    emitted += 1;
                }
                op => {
                    let (name, form) = (op.info().map_or("event", |info| info.name()), self.form);
                    let operands = event.operands().map(|operand| operand_text(operand, form));
                    self.line(&format!("invocation {} {name}", event.invocation()), operands);
                }
            }
        }
    }

    fn outputs(&mut self) {
        let run = self.run;
        match run.declared.stage() {
            Stage::Vertex | Stage::TessEval => self.vertices("vertex", run.launch.invocations, |_| true),
            Stage::TessControl => {
                let count = run.declared.properties().output_vertices().unwrap_or(1);
                self.vertices("vertex", count, |leaf| leaf.is_arrayed);
                self.vertex("patch", 0, |leaf| !leaf.is_arrayed);
            }
            Stage::Mesh => {
                // Each workgroup overwrites the outputs of the one before.
                let last =
                    run.outputs.events().filter(|event| event.op() == IntrinsicOp::SET_MESH_OUTPUTS).last();
                let [vertices, primitives] =
                    last.map_or([0; 2], counts).map(|count| count.min(MOST_MESH_OUTPUTS));
                self.vertices("vertex", vertices, |leaf| !is_per_primitive(leaf));
                self.vertices("primitive", primitives, is_per_primitive);
            }
            Stage::Fragment if !saves_fragments(run.flags) => self.pixels(),
            _ => {}
        }
    }

    fn pixels(&mut self) {
        let (run, [width, height]) = (self.run, self.run.launch.viewport);
        let demotions = run.outputs.events().filter(|event| event.op() == IntrinsicOp::DEMOTE);
        let discarded: BTreeSet<u32> = demotions.map(Event::invocation).collect();
        for pixel in 0..width * height {
            let label = format!("pixel {},{}", pixel % width, pixel / width);
            let is_defined = |leaf| components(&run.outputs, pixel, leaf).any(|bits| bits.is_some());
            if discarded.contains(&pixel) {
                self.line(&label, ["discarded".into()]);
            } else if run.varyings.outputs.iter().any(is_defined) {
                self.vertex(&label, pixel, |_| true);
            } else if !run.varyings.outputs.is_empty() {
                self.line(&label, ["no output".into()]);
            }
        }
    }

    fn vertices(&mut self, noun: &str, count: u32, is_wanted: fn(&Leaf) -> bool) {
        for vertex in 0..count {
            self.vertex(&format!("{noun} {vertex}"), vertex, is_wanted);
        }
    }

    fn vertex(&mut self, label: &str, vertex: u32, is_wanted: fn(&Leaf) -> bool) {
        let run = self.run;
        for leaf in run.varyings.outputs.iter().filter(|leaf| is_wanted(leaf)) {
            let values = components(&run.outputs, vertex, leaf)
                .map(|bits| bits.map_or(UNDEFINED.into(), |bits| typed(bits, leaf.base)));
            self.line(&format!("{label} {}", leaf.label()), values);
        }
    }
}

fn is_per_primitive(leaf: &Leaf) -> bool {
    use BuiltIn::{PrimitiveLineIndices, PrimitivePointIndices, PrimitiveTriangleIndices};
    leaf.qualifiers.contains(Qualifiers::PER_PRIMITIVE)
        || matches!(
            leaf.slot,
            Slot::BuiltIn(PrimitivePointIndices | PrimitiveLineIndices | PrimitiveTriangleIndices)
        )
}

/// The first two operands of an event, with 0 for one that is undefined.
fn counts(event: &Event) -> [u32; 2] {
    [0, 1]
        .map(|position| event.operands().nth(position).flatten().map_or(0, |operand| operand.bits(0) as u32))
}

fn operand_text(operand: Option<Literal>, form: WordForm) -> String {
    let Some(operand) = operand else { return UNDEFINED.into() };
    let is_word = operand.shape().bit_size() == 32;
    let component = |bits: u64| if is_word { word(bits as u32, form) } else { bits.to_string() };
    operand.components().map(component).collect::<Vec<_>>().join(",")
}

fn word(bits: u32, form: WordForm) -> String {
    match form {
        WordForm::Uint => bits.to_string(),
        WordForm::Int => typed(bits.into(), BaseType::Int32),
        WordForm::Float => typed(bits.into(), BaseType::Float32),
        WordForm::Hex => format!("{bits:#010x}"),
    }
}

fn typed(bits: u64, base: BaseType) -> String {
    let literal = Literal::splat(Shape::scalar(base.bit_size()), bits);
    match base {
        BaseType::Bool => (bits != 0).to_string(),
        BaseType::Float16 | BaseType::Float32 => format!("{:?}", literal.float(0) as f32),
        BaseType::Float64 => format!("{:?}", literal.float(0)),
        _ if base.is_integer() && base.is_signed() => literal.int(0).to_string(),
        _ => literal.bits(0).to_string(),
    }
}
