//! What the tool writes, and where.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::*;

#[test]
fn an_output_file_is_written_whole_or_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let write = |module: &[u8]| run(tool().current_dir(&folder).args(["-o", "out.nir", "-"]), module);
    let module = sample("blur.comp.spv");
    write(&module[..400]).assert_fails(1, &["error:"]);
    assert!(testkit::files_under(&folder).is_empty());
    assert_eq!(write(&module).output(), "");
    write(&module[..400]).assert_fails(1, &["error:"]);
    assert_eq!(testkit::files_under(&folder), [folder.path().join("out.nir")]);
    assert_eq!(fs::read_to_string(folder.path().join("out.nir")).unwrap(), run_on("-o -", &module).output());
    run_on("-o no/such/folder.nir", &module).assert_fails(1, &["cannot write", "no/such/folder.nir"]);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for arguments in [vec![sample_path(""); 50], vec!["--man".into()]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let result = tool().args(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((result.status.code(), &result.stderr[..]), (Some(0), &[][..]));
    }
}

/// `script` gives the tool a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_and_no_binary() {
    let line = format!("'{}' --emit spirv textured.frag.spv", env!("CARGO_BIN_EXE_spirv2nir"));
    let mut script = std::process::Command::new("script");
    script
        .args(["-qec", &line, "/dev/null"])
        .current_dir(sample_path(""))
        .env("TERM", "xterm")
        .env_remove("NO_COLOR");
    let result = run(&mut script, &[]);
    assert_eq!(result.status, Some(2));
    assert_has(&result.text(), &["\x1b[", "this is a terminal", "-o FILE"]);
}

#[test]
fn names_from_the_module_stay_text() {
    let name = "\"a\x1b[2J\n\u{202e}\\\"b\"";
    let text = TWO_STAGES.replace("\"out\"", name).replace("\"second\"", name);
    let broken = assemble(&text.replace("OpStore %out %value", "OpStore %out %out"));
    let module = assemble(&text);
    let runs = [
        "-s fs",
        "-s fs --annotate",
        "-s fs --emit dot",
        "-s fs --emit json",
        "-l",
        "",
        "-a --print-after-each",
    ];
    for result in runs.map(|arguments| run_on(arguments, &module)).into_iter().chain([run_on("-a", &broken)])
    {
        let printed = result.text() + &result.stderr;
        assert!(printed.contains("[2J") && !printed.contains(['\x1b', '\u{202e}']), "{printed}");
        assert!(!printed.contains("[2J\n"), "{printed}");
    }
}

#[test]
fn emit_spirv_is_valid_and_emit_none_is_silent() {
    let module = sample("textured.frag.spv");
    let result = run_on("--optimize --emit spirv", &module);
    assert_eq!(testkit::validate(&testkit::to_words(&result.stdout)), Ok(()), "{}", result.stderr);
    assert_eq!(run_on("--emit none", &module).output(), "");
    assert_eq!(run_on("--optimize", &module).output(), run_on("--passes optimize", &module).output());
}

#[test]
fn json_describes_the_interface() {
    let json = |name| {
        serde_json::from_str::<serde_json::Value>(&run_on("--emit json", &sample(name)).output()).unwrap()
    };
    let (fragment, vertex, compute) =
        (json("textured.frag.spv"), json("transform.vert.spv"), json("blur.comp.spv"));
    let albedo = json!({
        "name": "albedo", "type": "texture2D", "set": 0, "binding": 0,
        "descriptor_type": "sampled_image", "count": 1, "usage": ["sample"],
    });
    assert_eq!(fragment["bindings"][0], albedo);
    assert_eq!(fragment["features"], json!(["discard", "derivatives"]));
    assert_eq!(vertex["inputs"][1]["name"], "texcoord");
    assert_eq!(vertex["inputs"][1]["location"], 1);
    assert_eq!(vertex["push_constants"], json!({ "offset": 0, "size": 12 }));
    assert_eq!(compute["workgroup_size"], json!([64, 1, 1]));
    assert_eq!(compute["system_values"], json!(["global_invocation_id"]));
    assert_eq!(
        compute["spec_constants"],
        json!([{ "name": "RADIUS", "type": "int", "id": 0, "value": 2, "bits": "0x2" }])
    );
    assert_eq!(run_in(sample_path(""), "--emit json .").output().lines().count(), 3);
}

#[test]
fn annotate_shows_where_an_instruction_came_from() {
    let listing = run_on("--annotate", &sample("textured.frag.spv")).output();
    assert_has(&listing, &["OpImageSampleImplicitLod", "OpKill"]);
}

#[test]
fn reports_go_to_standard_error() {
    let module = sample("blur.comp.spv");
    let result = run_on("--passes ssa --print-after-each --stats --timings", &module);
    assert_eq!(result.output(), run_on("--passes ssa", &module).output());
    let words = result.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(
        &words,
        &[
            "// <stdin> after translation",
            "after inline",
            "functions 1",
            "tex 0",
            "call 0",
            "translate 1",
            "total",
        ],
    );
}

#[test]
fn the_tool_describes_itself() {
    assert_has(&run_in(".", "--help").output(), &["--stage", "--passes", "Exit status"]);
    assert_eq!(run_in(".", "--version").output(), format!("spirv2nir {}\n", env!("CARGO_PKG_VERSION")));
    assert_has(&run_in(".", "--man").output(), &[".TH spirv2nir 1", r"\-\-optimize"]);
    for shell in ["bash", "zsh", "fish"] {
        assert_has(&run_in(".", &format!("--completions {shell}")).output(), &["list-passes", "json"]);
    }
    let passes = run_in(".", "--list-passes").output();
    for pipeline in ["ssa ", "optimize ", "explicit-io "] {
        assert!(passes.lines().any(|line| line.trim_start().starts_with(pipeline)), "{passes}");
    }
}
