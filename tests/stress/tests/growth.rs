//! The shapes whose phis could be quadratic: how their IR grows, and that the limit bounds them.

use nir_interpreter::{Descriptor, Inputs, Interpreter};
use spirv2nir::nir::{Mode, Shader, passes};
use spirv2nir::{Limit, Options};
use testkit::shapes::{PHI_SHAPES, Shape};

/// Half of what a process has under a cap of 1 GiB.
const MEMORY_BOUND: u64 = 512 << 20;

/// The shape whose SSA form has a phi for each local at each if around its store.
const QUADRATIC: &str = "nested ifs";
/// The shape whose code, at ten times its base size, is near the default limit before it has any phi.
const HUGE: &str = "repeated returns";

fn shape(name: &str) -> &'static Shape {
    testkit::shapes::all().find(|shape| shape.name == name).unwrap()
}

/// Runs passes, and the back end if they succeed, in bounded memory. The shader validates either way.
fn compile(words: &[u32], options: &Options, list: &str) -> Result<Shader, passes::Error> {
    let mut shader = spirv2nir::translate(words, options).unwrap();
    let mut outcome = Ok(false);
    let heap = allocation_counter::measure(|| {
        outcome = passes::run(&mut shader, list);
        shader.validate().unwrap();
        if outcome.is_ok() {
            spirv2nir_backend::emit(&shader, &spirv2nir_backend::Options::new()).unwrap();
        }
    });
    assert!(heap.bytes_max < MEMORY_BOUND, "{list} took {} bytes", heap.bytes_max);
    outcome.map(|_| shader)
}

/// The instructions and their sources, among which are the edges of phis.
fn size(shader: &Shader) -> usize {
    let body = shader.entry_body().unwrap();
    body.instrs().map(|instr| 1 + body.sources(instr).len()).sum()
}

#[track_caller]
fn assert_refused(outcome: Result<Shader, passes::Error>, limit: u32) {
    let error = outcome.map(drop).unwrap_err();
    assert_eq!(error.kind(), passes::ErrorKind::Limit);
    assert!(error.message().ends_with(&format!("instruction limit of {limit}")), "{error}");
}

#[test]
fn ten_times_the_jumps_give_about_ten_times_the_ir() {
    for shape in
        PHI_SHAPES.iter().map(|phi| &phi.shape).filter(|shape| ![QUADRATIC, HUGE].contains(&shape.name))
    {
        let modules = [1, 10].map(|factor| shape.words(shape.base_size * factor));
        for list in ["optimize", "lower-all", "ssa,remove-continue-lists"] {
            let [small, large] =
                modules.each_ref().map(|words| compile(words, &Options::new(), list).unwrap());
            // The logarithm adds a level of phis.
            assert!(
                size(&large) < 15 * size(&small),
                "{} at {list}: {} to {}",
                shape.name,
                size(&small),
                size(&large)
            );
            assert!(
                large.variables().all(|(_, variable)| variable.mode() != Mode::Function),
                "{}",
                shape.name
            );
        }
    }
}

#[test]
fn a_thousand_nested_ifs_get_through_lower_all() {
    compile(&shape(QUADRATIC).words(1000), &Options::new(), "lower-all").unwrap();
}

#[test]
fn finalize_keeps_the_deepest_locals_in_memory() {
    const DEPTH: usize = 1000;
    let nested = PHI_SHAPES.iter().find(|phi| phi.shape.name == QUADRATIC).unwrap();
    let shader = compile(&nested.shape.words(DEPTH), &Options::new(), "target=minimal,finalize").unwrap();
    assert!(size(&shader) < 50 * DEPTH, "{}", size(&shader));
    for x in [0, 20, 500, 2000] {
        let mut inputs = Inputs::new();
        let buffer = inputs.add_buffer(&u32::to_le_bytes(x));
        inputs.bind_buffer(Descriptor::new(0, 0), buffer, ..);
        let outputs = Interpreter::new(&shader).unwrap().run(&inputs).unwrap();
        assert_eq!(outputs.buffer(buffer), (nested.result)(DEPTH, x).to_le_bytes(), "{x}");
    }

    let shallow = compile(&nested.shape.words(50), &Options::new(), "target=minimal,finalize").unwrap();
    assert_eq!(shallow.properties().scratch_size(), 0);
}

#[test]
fn what_must_be_quadratic_is_refused() {
    let limit = Limit::Instructions.default_value();
    assert_refused(compile(&shape(QUADRATIC).words(4000), &Options::new(), "ssa"), limit);
}

#[test]
fn sixty_calls_with_two_thousand_returns_stay_in_bounds() {
    let outcome = compile(&shape(HUGE).words(2000), &Options::new(), "ssa");
    assert_refused(outcome, Limit::Instructions.default_value());
}

#[test]
fn a_lowered_limit_bounds_the_repair_after_inlining() {
    let words = shape("values past returns").words(5000);
    let inlined = compile(&words, &Options::new(), "inline").unwrap();
    let body = inlined.entry_body().unwrap();
    let edges: usize =
        body.instrs().filter_map(|instr| body.as_phi(instr)).map(|phi| phi.incoming().len()).sum();
    let limit = edges as u32 - 1;
    let outcome = compile(&words, &Options::new().limit(Limit::Instructions, limit), "inline");
    assert!(outcome.as_ref().is_err_and(|error| error.message().contains("phis")));
    assert_refused(outcome, limit);
}
