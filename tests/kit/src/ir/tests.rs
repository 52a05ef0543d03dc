//! The shorthands and the errors. The file tests and the corpus test parse what the printer writes.

use super::parse_ir;

/// The printed form of a text, with single spaces and without comments.
fn printed(text: &str) -> Vec<String> {
    let shader = parse_ir(text).unwrap();
    let code = |line: &str| line.split("//").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    shader.to_string().lines().map(code).collect()
}

#[track_caller]
fn assert_has(lines: &[String], expected: &[&str]) {
    for line in expected {
        assert!(lines.iter().any(|found| found == line), "no `{line}` in\n{}", lines.join("\n"));
    }
}

#[test]
fn shapes_constants_and_derefs_are_inferred() {
    let lines = printed(
        "decl_struct block Data {
            vec4[](stride=16) items (offset=0)
         }
         decl_var ssbo Data data (set=0, binding=1)
         impl f (32 %i) {
            %item = @load_deref (&data->items[%i])
            %half = fmul %item.zy, 0.5 (exact)
            %narrow = f2f16_rtz %half
         }",
    );
    assert_has(
        &lines,
        &[
            "32 %0 = load_const (0x3f000000 = 0.5)",
            "32 %1 = load_param 0",
            "ptr %4 = deref_array &(*%3)[%1] (ssbo vec4)",
            "32x4 %5 = @load_deref (%4)",
            "32x2 %6 = fmul %5.zy, %0.xx (0.5) (exact)",
            "16x2 %7 = f2f16_rtz %6",
        ],
    );
}

#[test]
fn phi_sources_follow_their_labels_or_else_the_predecessors() {
    let lines = printed(
        "impl f (32 %x, 32 %y, 1 %c) {
            if %c {
                block taken:
            } else {
                block other:
            }
            %in_order = phi %x, %y
            %labelled = phi other: %x, taken: %y
         }",
    );
    assert_has(&lines, &["32 %3 = phi b1: %0, b2: %1", "32 %4 = phi b1: %1, b2: %0"]);
}

#[test]
fn a_constant_index_takes_no_constant_that_does_not_dominate_it() {
    let lines = printed(
        "decl_var shared uint[4] table
         impl f (1 %c) {
            if %c {
                %hidden = load_const (2)
            }
            %element = deref_array &table[2]
         }",
    );
    assert_has(&lines, &["32 %0 = load_const (0x00000002 = 2)", "32 %2 = load_const (0x00000002 = 2)"]);
}

#[test]
fn numbers_in_labels_only_tell_declarations_apart() {
    let lines = printed(
        "decl_struct Pair#5 {
            float[2] #0
        }
        decl_var shader_temp Pair#5 a
        decl_var shader_temp uint \"b c\" = (0x00000007 = 7)
        decl_var shader_temp uint #6
        impl main {
            decl_var function_temp uint t#1
            decl_var function_temp uint t
            @copy_deref (&t#1, &t)
        }",
    );
    assert_has(
        &lines,
        &[
            "decl_var shader_temp Pair#1 a",
            "decl_var shader_temp uint \"b c\" = (0x00000007 = 7)",
            "decl_var shader_temp uint #2",
        ],
    );
    assert_has(&lines, &["decl_var function_temp uint t", "decl_var function_temp uint t#4"]);
}

#[test]
fn the_text_keeps_what_a_label_or_a_geometry_cannot_show() {
    let long = "x".repeat(200);
    let lines = printed(&format!(
        "decl_struct Twins {{
            uint x
            uint x
         }}
         decl_text text#0 = \"{long}\"
         decl_var shared Twins twins
         decl_function f () (import=text#0)
         impl main {{
            %second = deref_struct &twins->x#1
            @debug_printf () (format=\"{long}%d\")
            %handle = @resource_index (0) (desc_type=storage_image, range=1)
            %size = @image_deref_samples (%handle) (image=r32ui uimage2DMS)
            32 %levels = (int)query_levels %handle (texture_deref), depth texture2D
         }}"
    ));
    assert_has(
        &lines,
        &[
            &format!("decl_text text#0 = \"{long}\""),
            &format!("decl_text text#1 = \"{long}%d\""),
            &format!("decl_function {} () (import=text#0)", &long[..160]),
            "ptr %2 = deref_struct &%1->x#1 (shared uint)",
            "@debug_printf () (format=text#1)",
            "32 %4 = @image_deref_samples (%3) (image=r32ui uimage2DMS)",
            "32 %5 = (int)query_levels %3 (texture_deref), depth texture2D",
        ],
    );
}

#[test]
fn errors_name_their_line() {
    let cases = [
        ("%x = fadd %y, 1.0", "`%y` is not defined"),
        ("%x = fadd 1.0", "expected `,` before the end of the line"),
        ("%x = frobnicate 1", "there is no op `frobnicate`"),
        ("@store_deref (&nothing, 1)", "there is no variable `nothing`"),
        ("@barrier () (align=4)", "barrier has no index `align`"),
        ("8 %x = load_const (256)", "256 does not fit in 8 bits"),
        ("64 %x = iadd 1, 2", "the result has the shape 32"),
        ("%x = @demote ()", "the instruction gives no value"),
        ("%x = phi 1, 2", "the phi has 2 sources for 0 predecessors"),
        ("break", "`break` is in no loop"),
        ("%x = bcsel 1, 2, 3", "the IR is not valid"),
    ];
    for (code, message) in cases {
        let error = parse_ir(&format!("// A comment.\nimpl main {{\n{code}\n}}")).unwrap_err().to_string();
        assert!(error.starts_with("line 3: ") && error.contains(message), "{code}: {error}");
    }
}
