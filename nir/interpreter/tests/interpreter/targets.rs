//! What `finalize` does with a driver's hooks, and memory accesses that a target lacks.

use nir::passes::{
    self, AddressFormat, DescriptorPart, Error, Hooks, Options, Phase, PipelineLayout, Target,
};
use nir::{Builder, IntrinsicOp, Mode, Shader, Value};
use nir_interpreter::Inputs;

use crate::{after, assert_words, compute, run, with_words};

/// A pipeline layout whose answers are constants, by binding.
struct Layout<F>(F);

impl<F: Fn(u32, DescriptorPart) -> Option<(u64, u8)>> Hooks for Layout<F> {
    fn pipeline_layout(&mut self) -> Option<&mut dyn PipelineLayout> {
        Some(self)
    }
}

impl<F: Fn(u32, DescriptorPart) -> Option<(u64, u8)>> PipelineLayout for Layout<F> {
    fn build(
        &mut self,
        b: &mut Builder<'_>,
        descriptor: passes::Descriptor,
        part: DescriptorPart,
    ) -> Result<Option<Value>, Error> {
        Ok(self.0(descriptor.binding(), part).map(|(bits, bit_size)| b.imm(bits, bit_size)))
    }
}

fn count(shader: &Shader, op: IntrinsicOp) -> usize {
    let body = shader.entry_body().unwrap();
    body.instrs().filter(|&instr| body.as_intrinsic(instr).is_some_and(|found| found.op() == op)).count()
}

#[test]
fn a_buffer_is_reached_and_bounded_by_the_address_and_size_that_the_layout_gives() {
    let source = compute(4, "", "", "words[id] = words[id + 1] * 0 + words.length() + id;");
    let mut inputs = Inputs::new();
    let buffer = inputs.add_buffer(&testkit::to_bytes(&[9; 5]));
    let address = inputs.buffer_address(buffer);
    for preset in [Target::minimal(), Target::desktop()] {
        let target = preset.address_format(Mode::Ssbo, AddressFormat::Address64).buffer_alignment(4);
        let mut layout = Layout(|_, part| match part {
            DescriptorPart::Address => Some((address, 64)),
            DescriptorPart::Size => Some((12, 32)),
            DescriptorPart::DynamicOffset => Some((4, 32)),
            _ => None,
        });
        let mut shader = source.clone();
        passes::finalize(
            &mut shader,
            &Options::new().target(target).robust_storage_buffers(true),
            &mut layout,
        )
        .unwrap();
        assert_eq!(count(&shader, IntrinsicOp::RESOURCE_INDEX), 0);
        assert_words(&run(&shader, &inputs), buffer, &[9, 3, 4, 5, 9]);
    }
}

#[test]
fn a_dynamic_offset_moves_the_accesses_and_shortens_the_buffer() {
    let mut shader = compute(2, "", "", "words[id] = words.length();");
    let mut layout = Layout(|_, part| (part == DescriptorPart::DynamicOffset).then_some((16, 32)));
    passes::finalize(&mut shader, &Options::new().target(Target::desktop()), &mut layout).unwrap();
    let (inputs, buffer) = with_words(&[0; 7]);
    assert_words(&run(&shader, &inputs), buffer, &[0, 0, 0, 0, 3, 3, 0]);
}

#[test]
fn a_wide_descriptor_reaches_its_accesses_as_a_resource() {
    let mut shader = compute(1, "", "", "words[0] = 1;");
    let mut layout = Layout(|_, part| (part == DescriptorPart::Handle).then_some((1 << 40, 64)));
    passes::finalize(&mut shader, &Options::new().target(Target::desktop()), &mut layout).unwrap();
    assert_eq!(
        [IntrinsicOp::WIDE_RESOURCE, IntrinsicOp::RESOURCE_INDEX].map(|op| count(&shader, op)),
        [1, 0]
    );
}

#[test]
fn a_driver_sees_derefs_and_then_offsets_and_its_error_ends_the_pipeline() {
    struct Driver(Vec<(Phase, usize)>);
    impl Hooks for Driver {
        fn run_passes(&mut self, phase: Phase, shader: &mut Shader) -> Result<bool, Error> {
            self.0.push((phase, count(shader, IntrinsicOp::STORE_SSBO)));
            if phase == Phase::Offsets { Err(Error::from_driver("no")) } else { Ok(false) }
        }
    }
    let (mut shader, mut driver) = (compute(1, "", "", "words[0] = 1;"), Driver(Vec::new()));
    let error = passes::finalize(&mut shader, &Options::new(), &mut driver).unwrap_err();
    assert_eq!(
        (error.kind(), driver.0),
        (passes::ErrorKind::Driver, vec![(Phase::Derefs, 0), (Phase::Offsets, 1)])
    );
}

#[test]
fn neighbours_store_bytes_of_one_word_without_losing_any() {
    let extensions = "EXT_shader_explicit_arithmetic_types";
    let declarations = "layout(binding = 0) buffer Bytes { uint8_t bytes[]; }; shared uint8_t staged[6];";
    let body = "staged[id] = bytes[id] + uint8_t(0x80); barrier(); bytes[id + 1] = staged[5 - id];";
    let shader = after("target=minimal,finalize", &compute(6, extensions, declarations, body));
    let (inputs, buffer) = with_words(&[0x0302_0100, 0x0706_0504]);
    assert_words(&run(&shader, &inputs), buffer, &[0x8384_8500, 0x0780_8182]);
}

#[test]
fn a_run_that_is_partly_outside_keeps_the_accesses_that_are_inside() {
    let body =
        "uint at = words[0], a = words[at], b = words[at + 1], c = words[at + 2]; words[0] = a + b + c;";
    let shader = after("target=minimal,robust=ssbo,finalize", &compute(1, "", "", body));
    for (at, sum) in [(1, 0x111), (2, 0x110), (3, 0x100), (4, 0), (0x3fff_fff0, 0)] {
        let (inputs, buffer) = with_words(&[at, 1, 0x10, 0x100]);
        assert_words(&run(&shader, &inputs), buffer, &[sum, 1, 0x10, 0x100]);
    }
}
