//! Which changes a comparison lets pass, and which it catches.

use nir::Shader;
use nir_interpreter::{Comparison, ErrorKind, Verdict, compare};

use crate::{after, compute, glsl, run};

/// A shader of IR text that has loaded `%a` and `%b` from `%in`, and stores `%result` to `%out`.
fn computing(body: &str) -> Shader {
    let text = format!(
        "impl main {{
            %in = @resource_index (0) (desc_type=storage_buffer, range=1)
            %out = @resource_index (0) (binding=1, desc_type=storage_buffer, range=1)
            32 %a = @load_ssbo (%in, 0) (align=4)
            32 %b = @load_ssbo (%in, 4) (align=4)
            @store_ssbo (%out, 4, %a) (align=4)
            {}
            @store_ssbo (%out, 0, %result) (align=4)
        }}",
        body.replace("; ", "\n")
    );
    testkit::parse_ir(&text).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_verdict(before: &Shader, after: &Shader, is_same: bool, what: &str) {
    match compare(before, after) {
        Verdict::Same if is_same => {}
        Verdict::Different(_) if !is_same => {}
        verdict => panic!("{what}: {verdict:?}"),
    }
}

/// The addend cancels the rounded product, so that fusing changes the result from 0 to the rounding error.
#[test]
fn only_inexact_arithmetic_may_be_fused() {
    for (flag, is_same) in [("", true), ("(exact)", false)] {
        let prefix =
            "%x = fmul %a, 0.1 (exact); %rounded = fmul %x, %x (exact); %addend = fneg %rounded (exact)";
        let apart = computing(&format!(
            "{prefix}; %product = fmul %x, %x {flag}; %result = fadd %product, %addend {flag}"
        ));
        let fused = computing(&format!("{prefix}; %result = ffma_fused %x, %x, %addend"));
        assert_verdict(&apart, &fused, is_same, flag);
    }
}

/// Each of eight products may round up, so that all do in one variation of 256.
#[test]
fn a_rare_choice_is_found() {
    let rounds_up = |at: u32| {
        format!(
            "%near{at} = fmul 0.1, 0.{at}1 (exact); %any{at} = fmul 0.1, 0.{at}1; %up{at} = flt %near{at}, %any{at} (exact); \
             %all{at} = iand %all{}, %up{at}; ",
            at - 1
        )
    };
    let products: String = (1..=8).map(rounds_up).collect();
    let before = computing(&format!("%all0 = ieq %a, %a; {products}%result = b2i32 %all8"));
    assert_verdict(&before, &computing("32 %result = load_const (1)"), true, "all round up");
}

/// The result is 1 only if the first product keeps its nearest value, and the second does not.
#[test]
fn a_choice_that_needs_an_earlier_result_unchanged_is_found() {
    let before = computing(
        "%near = fmul 0.1, 0.3 (exact); %first = fmul 0.1, 0.3; %second = fmul 0.1, 0.3; %kept = feq %first, %near (exact); \
         %moved = flt %near, %second (exact); %both = iand %kept, %moved; %result = b2i32 %both",
    );
    assert_verdict(&before, &computing("32 %result = load_const (1)"), true, "only the second moves");
}

#[test]
fn results_may_change_only_as_far_as_the_ir_allows() {
    const STORE: &str = "%result = mov %b; @store_ssbo (%out, 8, 77) (align=4)";
    for (before, after, is_same) in [
        ("%result = imul %a, 2", "%result = iadd %a, %a", true),
        ("%result = iadd %a, 1000", "%result = iadd %a, 1001", false),
        ("%result = fdiv %a, 3.0", "%result = fmul %a, 0.33333334", true),
        ("%result = fdiv %a, 3.0", "%result = fmul %a, 0.3333", false),
        ("%result = fmul %a, 0.1 (exact)", "%result = fmul %a, 0.10000001 (exact)", false),
        ("32 %result = undefined", "%result = iadd %a, 5", true),
        ("%result = udiv %a, 0", "%result = iadd %a, 5", true),
        ("%result = iadd %a, 5", "32 %result = undefined", false),
        ("32 %u = undefined; %result = iand %u, 255", "%result = iand %a, 15", true),
        ("32 %u = undefined; %result = iand %u, 255", "%result = ior %a, 256", false),
        (STORE, "%result = mov %b", false),
        ("%result = mov %b", STORE, false),
        ("%result = mov %b", "32 %result = @load_ssbo (%in, 0x7ffffff0) (align=4)", false),
    ] {
        assert_verdict(&computing(before), &computing(after), is_same, &format!("{before} to {after}"));
    }
}

#[test]
fn races_and_the_order_of_atomics_are_open() {
    let tables = "layout(binding = 1) buffer Table { uint entry; } tables[4];";
    for (before, after, is_same) in [
        ("words[0] = id;", "words[0] = 3 - id;", true),
        ("words[0] = 5;", "words[0] = 6;", false),
        // A second write by one invocation does not settle its race with another.
        (
            "if (id == 0) words[0] = 1; if (id == 1) { words[0] = 2; words[0] = 3; } words[1] = 4;",
            "words[0] = 1; words[1] = 4;",
            true,
        ),
        // The change lets the invocations take their tickets in reverse order.
        (
            "words[1 + id] = atomicAdd(words[0], 1);",
            "for (int turn = 3; turn >= 0; turn--) if (id == turn) words[1 + id] = atomicAdd(words[0], 1);",
            true,
        ),
        ("words[1 + id] = atomicAdd(words[0], 1);", "words[1 + id] = atomicAdd(words[0], 2);", false),
        ("words[id] = tables[nonuniformEXT(id)].entry;", "words[id] = tables[id].entry;", false),
    ] {
        let [original, changed] =
            [before, after].map(|body| compute(4, "EXT_nonuniform_qualifier", tables, body));
        assert_verdict(&original, &changed, is_same, after);
    }
}

#[test]
fn a_discard_and_a_texture_coordinate_are_results() {
    let shader = |discard: &str, swizzle: &str| {
        let declarations = "layout(binding = 0) uniform sampler2D photo; layout(location = 0) in vec2 at;
            layout(location = 0) out vec4 color;";
        let main =
            format!("color = texture(photo, at.{swizzle} / 64); if (gl_FragCoord.x < 1) {{ {discard} }}");
        glsl("frag", "", &format!("{declarations} void main() {{ {main} }}"))
    };
    let (original, kept) = (shader("discard;", "xy"), shader("", "xy"));
    assert_verdict(&original, &after("optimize,lower-all", &original), true, "lowering");
    assert_verdict(&original, &kept, false, "a lost discard");
    assert_verdict(&kept, &original, false, "a new discard");
    assert_verdict(&kept, &shader("", "yx"), false, "other coordinates");
}

#[test]
fn the_scene_of_a_ray_matters() {
    let shader = |index: &str| {
        let main = format!(
            "traceRayEXT(scenes[{index}], 0, 0, 0, 0, 0, vec3(0), 0, vec3(1), 1, 0); colors[id] = color;"
        );
        let declarations = "layout(binding = 0) buffer Colors { vec4 colors[]; };
            layout(binding = 1) uniform accelerationStructureEXT scenes[4];
            layout(location = 0) rayPayloadEXT vec4 color;";
        let source = format!("{declarations} void main() {{ uint id = gl_LaunchIDEXT.x; {main} }}");
        glsl("rgen", "EXT_ray_tracing EXT_nonuniform_qualifier", &source)
    };
    let original = shader("nonuniformEXT(id)");
    assert_verdict(&original, &after("optimize,lower-all", &original), true, "lowering");
    assert_verdict(&original, &shader("0"), false, "another scene");
    assert_verdict(&original, &shader("id"), false, "a lost flag");
}

#[test]
fn a_difference_comes_with_the_inputs_that_show_it() {
    let [before, changed] = ["1", "2"].map(|addend| {
        let declarations = "layout(location = 0) in uint given; layout(location = 3) out uint sum;";
        glsl("vert", "", &format!("{declarations} void main() {{ sum = given + {addend}; }}"))
    });
    let Verdict::Different(difference) = compare(&before, &changed) else { panic!("no difference") };
    let [old, new] = [&before, &changed]
        .map(|shader| run(shader, difference.inputs()).output(0, nir::Slot::Location(3), 0)[0].unwrap());
    assert_eq!(new, old + 1);
    let expected = format!("location 3, component 0 was {old} ({old:#x}), and is now {new} ({new:#x})");
    assert!(difference.to_string().ends_with(&expected), "{difference}");
    assert!(
        difference.inputs().to_string().contains(&format!("vertex 0, location 0, component 0: {}", old - 1))
    );
}

#[test]
fn a_shader_without_a_defined_result_is_not_compared() {
    for (body, kind) in [
        ("", ErrorKind::NoResult),
        ("words[0] = unset;", ErrorKind::NoResult),
        ("words[unset] = 1;", ErrorKind::UndefinedValue),
        ("while (id == 0) words[0] = 1;", ErrorKind::Limit),
    ] {
        let shader = compute(1, "", "shared uint unset;", body);
        let verdict = Comparison::new().with_step_limit(1000).compare(&shader, &shader);
        assert!(
            matches!(&verdict, Verdict::NotCompared(error) if error.kind() == kind),
            "{body}: {verdict:?}"
        );
    }
}

#[test]
fn an_exact_reduction_may_add_in_any_order() {
    let body = "precise float term = 0.1 + 0.7 * id + words[1], sum = subgroupAdd(term); words[2 + id] = floatBitsToUint(sum);";
    // glslang does not mark the reduction itself.
    let text = after("ssa", &compute(8, "KHR_shader_subgroup_arithmetic", "", body)).to_string();
    let shader = testkit::parse_ir(&text.replace("(op=fadd)", "(op=fadd) (exact)")).unwrap();
    let lowered = after("target=minimal,finalize", &shader);
    assert!(shader.to_string().lines().any(|line| line.contains("@reduce") && line.contains("exact")));
    assert_verdict(&shader, &lowered, true, "a tree of sums");
}

#[test]
fn push_constants_end_where_their_addresses_do() {
    let verdict = |offset: u32| {
        let declaration =
            format!("layout(push_constant) uniform P {{ layout(offset = {offset}) uint far; }};");
        let shader = compute(1, "", &declaration, "words[0] = far;");
        compare(&shader, &after("address-format=push_const:address64,explicit-io", &shader))
    };
    assert!(matches!(verdict(4096), Verdict::Same));
    assert!(
        matches!(verdict(1 << 22), Verdict::NotCompared(error) if error.kind() == ErrorKind::OutOfBounds)
    );
}
