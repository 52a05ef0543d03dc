//! Files as people have them.

use super::*;

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

fn glslang(flags: &[&str]) -> Vec<u8> {
    let arguments = [&["-V", "-S", "frag", "-o", "output"], flags].concat();
    testkit::run_tool("glslangValidator", &arguments, &sample("textured.frag")).unwrap()
}

fn glslc(format: &str) -> Vec<u8> {
    testkit::run_tool("glslc", &["-fshader-stage=frag", format, "-o", "output"], &sample("textured.frag"))
        .unwrap()
}

#[test]
fn every_form_of_a_module_gives_the_same_ir() {
    let binary = glslang(&[]);
    let words = testkit::to_words(&binary);
    let expected = run_on("", &binary).output();
    assert_has(&expected, &["texture2D albedo"]);

    let big_endian = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    let bytes: Vec<_> = binary.iter().map(|byte| format!("{byte:#04x}")).collect();
    let texts = [
        String::from_utf8(glslang(&["-x"])).unwrap(),
        String::from_utf8(glslang(&["--vn", "shader"])).unwrap(),
        testkit::disassemble(&words).unwrap(),
        format!("unsigned char spv[] = {{\n{}\n}}; /* {{ */\nunsigned spv_len = 1;\n", bytes.join(", ")),
        words.iter().map(|word| format!("{word:08X}\n")).collect(),
        words.iter().map(|word| format!("{word}u, ")).collect(),
        format!("{words:?}"),
    ];
    let saved = texts.iter().flat_map(|text| {
        let crlf = text.replace('\n', "\r\n");
        let with_mark = format!("\u{feff}{crlf}").into_bytes();
        [text.clone().into_bytes(), with_mark, utf16(&crlf, u16::to_le_bytes), utf16(text, u16::to_be_bytes)]
    });
    for (index, form) in saved.chain([big_endian]).enumerate() {
        assert_eq!(run_on("", &form).output(), expected, "form {index}");
    }
}

#[test]
fn the_lists_of_glslc_give_the_ir_of_its_binary() {
    let expected = run_on("", &glslc("-mfmt=bin")).output();
    assert_eq!(run_on("", &glslc("-mfmt=c")).output(), expected);
    assert_eq!(run_on("", &glslc("-mfmt=num")).output(), expected);
}

#[test]
fn zero_padding_is_accepted_with_a_warning() {
    let module = sample("textured.frag.spv");
    for padding in [1, 4, 67] {
        let padded = [&module[..], &vec![0; padding]].concat();
        let (quiet, verbose) = (run_on("", &padded), run_on("-v", &padded));
        assert_eq!((quiet.output(), quiet.stderr), (run_on("", &module).output(), String::new()));
        assert_has(&verbose.stderr, &["warning:", "zero"]);
    }
}

#[test]
fn other_files_are_named_with_what_to_do() {
    let module = sample("textured.frag.spv");
    let redirected = utf16(&String::from_utf8_lossy(&module), u16::to_le_bytes);
    let cases: [(&[u8], [&str; 2]); 14] = [
        (b"", ["empty", "hint:"]),
        (&module[..2], ["truncated", "hint:"]),
        (&module[..101], ["truncated", "hint:"]),
        (&redirected, ["re-encoded as text", "-o option"]),
        (&sample("textured.frag"), ["GLSL source", "glslang -V"]),
        (b"float4 main() : SV_Target { return 0; }", ["HLSL source", "dxc -spirv"]),
        (b"@fragment fn main() -> @location(0) vec4f { return vec4f(); }", ["WGSL source", "naga"]),
        (b"DXBC\0\0\0\0SHEX", ["DXBC container", "vkd3d"]),
        (b"DXBC\0\0\0\0DXIL", ["DXIL container", "dxil-spirv"]),
        (b"BC\xc0\xde\x35\x14\0\0", ["LLVM bitcode", "llvm-spirv"]),
        (b"version https://git-lfs.github.com/spec/v1\nsize 12\n", ["Git LFS pointer", "git lfs pull"]),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", ["not SPIR-V", "magic number"]),
        (b"a[] = {0x07230203, 0x10000}; b[] = {0x07230203};", ["several SPIR-V arrays", "hint:"]),
        (b"a[] = {0x07230203, 0x10000, 0x", ["truncated", "closing brace"]),
    ];
    for (file, parts) in cases {
        run_on("", file).assert_fails(1, &parts);
    }
    run_on("", b"0x07230203, 0x10000, 0x1ffffffff").assert_fails(1, &["item 3", "0x1ffffffff"]);
}

#[test]
fn a_module_cut_anywhere_is_refused() {
    let module = sample("textured.frag.spv");
    for length in (4..module.len()).step_by(28) {
        run_on("", &module[..length]).assert_fails(1, &["error:", "hint:"]);
    }
}

#[test]
fn assembly_needs_a_working_assembler() {
    run(tool().env("PATH", "").arg("-"), TWO_STAGES.as_bytes())
        .assert_fails(1, &["assembly", "install SPIRV-Tools"]);
    run_on("", b"OpCapability Nonsense").assert_fails(1, &["spirv-as refuses", "Nonsense"]);
}

#[test]
fn the_bundled_binaries_are_those_of_their_sources() {
    for (name, stage) in [("textured.frag", "frag"), ("transform.vert", "vert"), ("blur.comp", "comp")] {
        let compiled =
            testkit::compile_glsl(&String::from_utf8(sample(name)).unwrap(), stage, "vulkan1.0").unwrap();
        let bundled = run_on("", &sample(&format!("{name}.spv"))).output();
        assert_eq!(run_on("", &testkit::to_bytes(&compiled)).output(), bundled);
    }
}
