//! The tool among files: links, outputs that meet inputs, and files too large to read.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use super::batch::folder_of;
use super::*;

fn names_under(folder: &Path) -> Vec<String> {
    let name = |path: &PathBuf| path.strip_prefix(folder).unwrap().display().to_string();
    testkit::files_under(folder).iter().map(name).collect()
}

#[test]
fn an_unwritable_output_stops_no_other() {
    let module = sample("blur.comp.spv");
    let folder = folder_of(&[
        ("in/a.spv", &module),
        ("in/b/b.spv", &module),
        ("in/c.spv", &module),
        ("out/a.spv.nir/in-the-way", b""),
        ("out/b", b"not a folder"),
    ]);
    let expected = [
        "out/a.spv.nir: cannot write",
        "out/b/b.spv.nir: cannot write",
        "1 entry point translated, 2 failed",
    ];
    run_in(&folder, "--out-dir out in").assert_fails(1, &expected);
    assert!(folder.path().join("out/c.spv.nir").is_file());
}

#[test]
fn an_input_is_never_overwritten_with_another_form() {
    let module = sample("blur.comp.spv");
    let folder =
        folder_of(&[("in/a.spv", &module), ("b.spv", &module), ("text.spvasm", TWO_STAGES.as_bytes())]);
    symlink("in/a.spv", folder.path().join("link")).unwrap();
    symlink("in", folder.path().join("linked")).unwrap();
    for arguments in [
        "in/a.spv -o in/a.spv",
        "in/a.spv -o ./in/../in/a.spv --emit json",
        "in/a.spv -o link",
        "link -o linked/a.spv -l",
        "in -o in/a.spv",
        "b.spv --link in/a.spv -o link --emit spirv",
        "text.spvasm -s vs -o text.spvasm --emit spirv",
    ] {
        run_in(&folder, arguments).assert_fails(2, &["would overwrite an input"]);
    }
    let input = File::open(folder.path().join("in/a.spv")).unwrap();
    let redirected = tool().args(["-", "-o", "in/a.spv"]).current_dir(&folder).stdin(input).output().unwrap();
    assert_eq!(redirected.status.code(), Some(2));
    assert_eq!(fs::read(folder.path().join("in/a.spv")).unwrap(), module);

    let expected = run_in(&folder, "b.spv --optimize --emit spirv").stdout;
    run_in(&folder, "b.spv --optimize --emit spirv -o b.spv").output();
    assert_eq!(fs::read(folder.path().join("b.spv")).unwrap(), expected);
}

#[test]
fn out_dir_overwrites_neither_an_input_nor_its_own_output() {
    let (one, two) = (sample("blur.comp.spv"), assemble(TWO_STAGES));
    let folder = folder_of(&[("a", &one), ("a.out.spv", &two), ("b", &two), ("b-1", &one)]);
    run_in(&folder, "--emit spirv --out-dir . a a.out.spv").assert_fails(1, &["would overwrite an input"]);
    assert_eq!(fs::read(folder.path().join("a.out.spv")).unwrap(), two);
    run_in(&folder, "--out-dir out b b-1").assert_fails(1, &["out/b-1.nir", "has the same name"]);
}

#[test]
fn a_second_run_does_not_read_the_output_of_the_first() {
    for (out_dir, output) in
        [("in/out", "out/a.spv.out.spv"), ("./in/.", "a.spv.out.spv"), ("link", "a.spv.out.spv")]
    {
        let folder = folder_of(&[("in/a.spv", &sample("blur.comp.spv"))]);
        symlink("in", folder.path().join("link")).unwrap();
        for _ in 0..2 {
            let result = run_in(&folder, &format!("--emit spirv --out-dir {out_dir} in"));
            result.assert_fails(0, &["1 file: 1 entry point translated"]);
        }
        assert_eq!(names_under(&folder.path().join("in")), ["a.spv", output]);
    }
    let folder = folder_of(&[("build/first/a.spv.out.spv", &sample("blur.comp.spv"))]);
    run_in(&folder, "--out-dir build build/first").assert_fails(0, &["1 entry point translated"]);
}

#[test]
fn links_to_folders_are_followed_once_and_the_rest_are_reported() {
    let module = sample("blur.comp.spv");
    let folder = folder_of(&[("in/sub/a.spv", &module), ("other/b.spv", &module), ("outside.spv", &module)]);
    let links = [
        ("../other", "in/first"),
        ("../other", "in/second"),
        ("sub", "in/inside"),
        ("..", "in/parent"),
        ("..", "in/sub/up"),
        ("loop", "in/loop"),
        ("absent", "in/broken"),
    ];
    for (target, name) in links {
        symlink(target, folder.path().join(name)).unwrap();
    }
    let result = run_in(&folder, "--out-dir out in");
    result.assert_fails(0, &["2 files: 2 entry points translated, 0 failed, 6 warnings (see -v)"]);
    assert_eq!(names_under(&folder.path().join("out")), ["first/b.spv.nir", "sub/a.spv.nir"]);
    let warnings = ["in/second: this folder is passed over", "in/broken: this link leads nowhere"];
    run_in(&folder, "-v --emit none in").assert_fails(0, &warnings);
}

#[test]
fn a_huge_file_is_refused_by_its_size_or_its_start() {
    let starts: [(&[u8], &str); 4] = [
        (&sample("blur.comp.spv"), "--limit module-words=N"),
        (TWO_STAGES.as_bytes(), "--limit module-words=N"),
        (b"0x07230203, 0x00010000, 0, 1, 0, ", "--limit module-words=N"),
        (b"PK\x03\x04", "a compressed archive"),
    ];
    for (start, expected) in starts {
        let folder = folder_of(&[("huge", start)]);
        // Sparse, and more than could be read.
        File::options().write(true).open(folder.path().join("huge")).unwrap().set_len(1 << 40).unwrap();
        run_in(&folder, "huge").assert_fails(1, &[expected]);
    }
}

#[test]
fn an_endless_stream_is_read_only_until_it_can_be_refused() {
    for (start, expected) in [(&sample("blur.comp.spv")[..], "module words"), (b"notes", "not SPIR-V")] {
        let mut command = tool();
        command.args(["--limit", "module-words=100000", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(start).unwrap();
        let mebibytes = (0..64).take_while(|_| stdin.write_all(&[0; 1 << 20]).is_ok()).count();
        drop(stdin);
        assert_has(&String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap(), &[expected]);
        assert!(mebibytes < 8, "{mebibytes}");
    }
}

#[test]
fn any_positive_number_of_jobs_works() {
    let folder = folder_of(&[("a.spv", &sample("transform.vert.spv"))]);
    let files = "a.spv ".repeat(5000);
    for jobs in [5000, usize::MAX] {
        run_in(&folder, &format!("-j{jobs} --emit none {files}"))
            .assert_fails(0, &["5000 entry points translated"]);
    }
    run_in(&folder, "-j0 a.spv").assert_fails(2, &["--jobs"]);
}

#[test]
fn escape_sequences_in_text_are_named_as_the_cause() {
    let binary = sample("blur.comp.spv");
    let colored = testkit::run_tool("spirv-dis", &["--color"], &binary).unwrap();
    let after_plain_lines = TWO_STAGES.replace("OpLabel", "\x1b[01;31m\x1b[KOpLabel\x1b[m\x1b[K");
    let titled = format!("\x1b]0;a title\x07{TWO_STAGES}");
    let list = "\x1b[34m0x07230203\x1b[0m, \x1b[34m0x00010000\x1b[0m";
    for text in [&colored[..], after_plain_lines.as_bytes(), titled.as_bytes(), list.as_bytes()] {
        run_on("", text).assert_fails(1, &["colour codes", "--no-color"]);
    }
    run_in(folder_of(&[("listing.txt", &colored)]), ".").assert_fails(1, &["listing.txt", "colour codes"]);
    run_on("-s fs", TWO_STAGES.replace("\"out\"", "\"\x1b[31m\"").as_bytes()).output();
}

#[test]
fn a_limit_that_a_pass_meets_names_its_flag() {
    let module = sample("blur.comp.spv");
    run_on("--limit instructions=10 --passes lower-all", &module)
        .assert_fails(1, &["--limit instructions=N"]);
    run_on("--limit id-bound=5", &module).assert_fails(1, &["--limit id-bound=N"]);
}

#[test]
fn a_senseless_size_is_wrong_usage() {
    run_on("--passes workgroup-size=65536x65536x1", &[]).assert_fails(2, &["invalid value"]);
    for setting in
        ["--passes buffer-alignment=0", "--passes workgroup-size=8x0x1", "--image-descriptor-size 0"]
    {
        run_on(setting, &sample("blur.comp.spv")).assert_fails(2, &["invalid value"]);
    }
}
