//! `--link-stages` and `--rules`, which both read files beside the one that a job works on.

use super::batch::folder_of;
use super::*;

fn stages() -> tempfile::TempDir {
    let vertex = "layout(location = 0) in float x; layout(location = 3) out vec3 v; void main() { v = vec3(x, 0.5, sin(x)); }";
    let fragment =
        "layout(location = 3) in vec3 v; layout(location = 0) out vec2 color; void main() { color = v.xy; }";
    folder_of(&[
        ("a.spv", &glsl("frag", fragment)),
        ("b.spv", &glsl("vert", vertex)),
        ("c.spv", &sample("blur.comp.spv")),
    ])
}

#[test]
fn stages_are_linked_in_any_order_before_the_passes() {
    let result = run_in(stages(), "--link-stages --passes target=desktop,finalize --stats a.spv b.spv");
    let (text, counts) = (result.output(), result.stderr.split_whitespace().collect::<Vec<_>>().join(" "));
    let (fragment, vertex) = text.split_once("// b.spv").unwrap();
    assert!(fragment.contains("0.5") && !vertex.contains("0.5") && !vertex.contains("fsin"), "{text}");
    assert_has(&counts, &["varying components 3 after linking 1"]);
}

#[test]
fn what_cannot_be_linked_is_refused() {
    run_in(stages(), "--link-stages b.spv c.spv").assert_fails(1, &["no stage of a graphics pipeline"]);
    run_in(stages(), "--link-stages b.spv absent.spv").assert_fails(1, &["absent.spv: cannot read it"]);
    run_on("--link-stages", &assemble(TWO_STAGES)).assert_fails(2, &["takes files and no pipe"]);
}

#[test]
fn rules_come_from_a_file_however_it_was_saved() {
    let rule = "// A test.\r\n(fsin a) => (fcos (fadd a [-1.5707963])), rounding;\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{rule}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [rule.as_bytes(), &utf16] {
        let folder = stages();
        std::fs::write(folder.path().join("own.rules"), bytes).unwrap();
        let text = run_in(&folder, "--optimize --rules own.rules b.spv").output();
        assert!(text.contains("fcos") && !text.contains("fsin"), "{text}");
    }
    let folder = folder_of(&[("own.rules", b"\n(sine a) => a;")]);
    run_in(folder, "--rules own.rules b.spv").assert_fails(1, &["own.rules: line 2", "sine"]);
}
