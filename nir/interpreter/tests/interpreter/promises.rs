//! Shaders that validate but break a rule on which passes rely, and freedoms that only some passes use. Each case is the
//! kind of a difference that was no miscompilation.

use nir::Shader;
use nir_interpreter::{ErrorKind, Verdict, compare};

use crate::after;

fn parse(text: &str) -> Shader {
    testkit::parse_ir(&text.replace("; ", "\n")).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Compares a shader with itself after some passes. Gives the reason if it was not compared.
#[track_caller]
fn refusal(text: &str, passes: &str) -> Option<ErrorKind> {
    let shader = parse(text);
    match compare(&shader, &after(passes, &shader)) {
        Verdict::Same => None,
        Verdict::NotCompared(error) => Some(error.kind()),
        verdict => panic!("{verdict:?}\n{text}"),
    }
}

/// A compute shader with a buffer `data` of these members, which runs `body` and stores `%result` in `data.last`.
fn with_buffer(members: &str, body: &str) -> String {
    format!(
        "workgroup_size: 4, 1, 1
        decl_struct block Data#8 {{; {members}; uint last (offset=256); }}
        decl_var ssbo Data#8 data (set=0, binding=0)
        impl main {{; {body}; @store_deref (&data->last, %result); }}"
    )
}

#[test]
fn what_is_loaded_as_read_only_may_not_be_written_later() {
    let text = "impl main {; %data = @resource_index (0) (desc_type=storage_buffer, range=1)
        32 %old = @load_ssbo (%data, 0) (access=restrict|non_writeable, align=4)
        @store_ssbo (%data, 0, 77) (align=4); @store_ssbo (%data, 4, %old) (align=4); }";
    assert_eq!(refusal(text, "target=desktop,sink"), Some(ErrorKind::NoResult));
}

#[test]
fn push_constants_may_not_be_written() {
    let text = "decl_struct block Push#1 {; uint word (offset=0); }; decl_var push_const Push#1 push
        impl main {; @store_deref (&push->word, 1); }";
    assert_eq!(refusal(text, "optimize"), Some(ErrorKind::InvalidShader));
}

#[test]
fn a_gather_far_from_the_origin_may_lose_its_offset() {
    let source = "layout(binding = 0) uniform sampler2D map; layout(location = 0) out vec4 color;
        void main() { color = textureGatherOffset(map, vec2(1e8), ivec2(5)); }";
    let shader = after("ssa", &crate::glsl("frag", "", source));
    let lowered = after("target=minimal,lower-tex-coordinates", &shader);
    assert!(!lowered.to_string().contains("(offset)"));
    assert!(matches!(compare(&shader, &lowered), Verdict::Same));
}

#[test]
fn the_parts_of_writable_memory_may_not_overlap() {
    let body = "@store_deref (&data->a[0], 1); @store_deref (&data->a[1], 2); @store_deref (&data->b, 3)
        %result = @load_deref (&data->a[0])";
    for (stride, offset, expected) in
        [(4, 8, None), (4, 0, Some(ErrorKind::InvalidShader)), (2, 8, Some(ErrorKind::InvalidShader))]
    {
        let members = format!("uint[2](stride={stride}) a (offset=0); uint b (offset={offset})");
        assert_eq!(refusal(&with_buffer(&members, body), "optimize"), expected, "{members}");
    }
}

#[test]
fn a_buffer_may_not_hold_a_logical_pointer() {
    let text =
        with_buffer("(shared uint)* a (offset=0); uint b (offset=4)", "%result = @load_deref (&data->b)");
    assert_eq!(refusal(&text, "explicit-io"), Some(ErrorKind::InvalidShader));
}

#[test]
fn a_pointer_that_derives_from_null_reaches_no_memory() {
    let body =
        "ptr %null = load_const (null) (shared uint[2]); ptr %second = deref_array &(*%null)[1] (shared uint)
        %result = @load_deref (%second)";
    assert_eq!(refusal(&with_buffer("uint a (offset=0)", body), "explicit-io"), Some(ErrorKind::OutOfBounds));
}

#[test]
fn only_pointers_into_one_array_have_a_difference() {
    for (first, expected) in [
        ("&data->a[3]", None),
        ("&data->a[2143289344]", Some(ErrorKind::NoResult)),
        ("&data->b", Some(ErrorKind::NoResult)),
    ] {
        let body = format!("32 %result = @deref_difference ({first}, &data->a[1]) (stride=8)");
        let text = with_buffer("uint[4](stride=8) a (offset=0); uint b (offset=36)", &body);
        assert_eq!(refusal(&text, "explicit-io"), expected, "{first}");
    }
}

#[test]
fn an_input_must_fit_its_location() {
    for (component, expected) in
        [(2, None), (3, Some(ErrorKind::InvalidShader)), (45, Some(ErrorKind::InvalidShader))]
    {
        let text = format!(
            "shader: vs; decl_var shader_in vec2 given (location=0, component={component})
            decl_var shader_out vec2 passed (location=0)
            impl main {{; %value = @load_deref (&given); @store_deref (&passed, %value); }}"
        );
        assert_eq!(refusal(&text, "lower-io"), expected, "component {component}");
    }
}

#[test]
fn two_outputs_may_not_overlap() {
    for (location, expected) in [(1, None), (0, Some(ErrorKind::NoResult))] {
        let text = format!(
            "shader: vs; decl_var shader_out uint a (location=0); decl_var shader_out uint b (location={location})
            decl_var shader_out uint c (location=2)
            impl main {{; @store_deref (&a, 1); @store_deref (&b, 2); %a = @load_deref (&a); @store_deref (&c, %a); }}"
        );
        assert_eq!(refusal(&text, "optimize"), expected, "location {location}");
    }
}

#[test]
fn an_image_is_read_as_the_type_that_it_declares() {
    for (image, expected) in [("image2D", None), ("uimage2D", Some(ErrorKind::InvalidShader))] {
        let text = format!(
            "shader: vs; decl_var uniform {image} photo (set=0, binding=0); decl_var shader_out vec4 color (location=0)
            impl main {{; 32x2 %at = load_const (0, 0)
                32x4 %texel = @image_deref_load (&photo, %at, 0, 0) (image=2D, dest_type=float)
                @store_deref (&color, %texel); }}"
        );
        assert_eq!(refusal(&text, "readonly-images-to-tex"), expected, "{image}");
    }
}

#[test]
fn only_a_heap_holds_the_descriptors_of_buffers() {
    for (decoration, expected) in [("(built_in=resource_heap)", None), ("", Some(ErrorKind::InvalidShader))] {
        let text = format!(
            "decl_var uniform void heap {decoration}
            impl main {{; ptr %heap = deref_var &heap (uniform void)
                ptr %all = deref_cast %heap (uniform descriptor<ssbo>[](stride=64))
                ptr %third = deref_array &(*%all)[2] (uniform descriptor<ssbo>)
                ptr %word = deref_cast %third (ssbo uint); @store_deref (%word, 7); }}"
        );
        assert_eq!(refusal(&text, "explicit-io"), expected, "{decoration}");
    }
}

#[test]
fn a_heap_holds_no_pointers() {
    let text = "decl_var uniform void heap (built_in=sampler_heap)
        impl main {; ptr %heap = deref_var &heap (uniform void)
            ptr %all = deref_cast %heap (uniform (shared uint)*[](stride=64)); }";
    assert_eq!(refusal(text, "explicit-io"), Some(ErrorKind::InvalidShader));
}

#[test]
fn a_kernels_pointer_arguments_serve_before_and_after_lowering() {
    for bits in [32, 64] {
        let text = format!(
            "shader: cl; pointer_bits: {bits}
            decl_var uniform (global uint)* out (location=0); decl_var uniform (shared uint)* work (location=1)
            impl main {{; %out = @load_deref (&out); %work = @load_deref (&work)
                @store_deref (%work, 5); %five = @load_deref (%work); @store_deref (%out, %five); }}"
        );
        assert_eq!(refusal(&text, "explicit-io"), None, "{bits} bits");
    }
}

#[test]
fn ballots_that_are_no_partition_give_an_undefined_result() {
    for (ballot, expected) in [(15, None), (3, Some(ErrorKind::NoResult))] {
        let body = format!(
            "32x4 %ballot = load_const ({ballot}, 0, 0, 0); %result = @partitioned_reduce (1, %ballot) (op=iadd)"
        );
        assert_eq!(
            refusal(&with_buffer("uint a (offset=0)", &body), "lower-partitions"),
            expected,
            "{ballot}"
        );
    }
}

/// The two sums need no rounding, so they cancel the rounded product. Once fused, each rounds by itself.
#[test]
fn each_sum_may_fuse_with_a_product_that_several_share() {
    let apart = "%product = fmul 0.22, 6.6666665; %up = fadd %product, 0.5; %down = fsub 0.5, %product";
    let fused = "%up = ffma_fused 0.22, 6.6666665, 0.5; %down = ffma_fused -0.22, 6.6666665, 0.5";
    let [before, changed] = [apart, fused]
        .map(|sums| parse(&with_buffer("uint a (offset=0)", &format!("{sums}; %result = fadd %up, %down"))));
    let verdict = compare(&before, &changed);
    assert!(matches!(verdict, Verdict::Same), "{verdict:?}");
}

#[test]
fn an_initialized_output_may_not_hold_a_logical_pointer() {
    for (member, expected) in [("uint", None), ("(push_const uint)*", Some(ErrorKind::InvalidShader))] {
        let text = format!(
            "shader: vs; decl_struct Out#8 {{; {member} a; uint b; }}
            decl_var shader_out Out#8 out (location=0) = null; impl main {{; }}"
        );
        assert_eq!(refusal(&text, "optimize"), expected, "{member}");
    }
}

#[test]
fn only_its_own_stage_ends_an_invocation_early() {
    for (stage, op, expected) in [
        ("fs", "terminate", None),
        ("vs", "terminate", Some(ErrorKind::InvalidShader)),
        ("vs", "terminate_ray", Some(ErrorKind::InvalidShader)),
    ] {
        let text = format!(
            "shader: {stage}; decl_var shader_out uint out (location=0)
            impl main {{; @store_deref (&out, 1); @{op} (); halt; }}"
        );
        assert_eq!(refusal(&text, "write-outputs-once"), expected, "{op} in {stage}");
    }
}

#[test]
fn no_memory_lies_next_to_the_null_address() {
    for (address, expected) in [(1, Some(ErrorKind::OutOfBounds)), (17, None)] {
        let text = format!(
            "impl main {{; %low = load_const ({address}); 64 %address = u2u64 %low
            @store_global (%address, 31) (align=1); }}"
        );
        assert_eq!(refusal(&text, "target=minimal,legalize-memory"), expected, "{address}");
    }
}

#[test]
fn a_loop_that_rounding_ends_may_never_end() {
    let shader = |quotient: &str| {
        let body = format!(
            "loop {{; {quotient}; %is_one = feq %q, 1.0; if %is_one {{; break; }}; }}; %result = iadd 1, 2"
        );
        parse(&with_buffer("uint a (offset=0)", &body))
    };
    // 41 times its rounded reciprocal is just below 1.
    let endless = shader("%r = frcp 41.0; %q = fmul 41.0, %r");
    assert!(matches!(compare(&shader("%q = fdiv 41.0, 41.0"), &endless), Verdict::NotCompared(_)));
    assert!(matches!(compare(&shader("%q = fmul 1.0, 1.0"), &endless), Verdict::Different(_)));
}
