//! Many files and folders.

use std::fs;

use super::*;

pub(super) fn folder_of(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn dumps() -> tempfile::TempDir {
    folder_of(&[
        ("dumps/a-empty.spv", b""),
        ("dumps/b/two.spv", &assemble(TWO_STAGES)),
        ("dumps/c-no-extension", &sample("blur.comp.spv")),
        ("dumps/d-empty.spv", b""),
        ("dumps/e-source.spv", &sample("blur.comp")),
        ("dumps/notes.txt", b"Options are explained elsewhere"),
    ])
}

fn headings(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("// dumps/")).collect()
}

#[test]
fn a_bad_file_stops_no_other_and_failures_are_grouped() {
    let result = run_in(dumps(), "--passes ssa dumps");
    result.assert_fails(1, &["5 files: 3 entry points translated, 3 failed"]);
    assert_has(
        &result.stderr,
        &["2  the file is empty\n         first in dumps/a-empty.spv\n      1  this is GLSL"],
    );
    assert_eq!(headings(&result.text()), ["b/two.spv", "b/two.spv", "c-no-extension"]);
}

#[test]
fn a_stage_filters_a_folder() {
    let folder = dumps();
    let result = run_in(&folder, "-s cs dumps");
    assert_eq!(headings(&result.text()), ["c-no-extension"]);
    assert_has(&result.stderr, &["1 file with no matching entry point"]);
    run_in(&folder, "-s mesh dumps/b").assert_fails(1, &["no file has an entry point that matches"]);
    run_in(folder_of(&[]), ".").assert_fails(1, &["found no SPIR-V files"]);
}

#[test]
fn the_output_does_not_depend_on_the_number_of_threads() {
    let folder = dumps();
    let arguments = "dumps ".repeat(20);
    let [one, many] = [1, 8].map(|jobs| run_in(&folder, &format!("-j {jobs} {arguments}")));
    assert_eq!(headings(&one.text()).len(), 60);
    assert_eq!((one.stdout, one.stderr), (many.stdout, many.stderr));
}

#[test]
fn out_dir_mirrors_the_inputs_whatever_the_module_names() {
    let module = assemble(&TWO_STAGES.replace("first", "../../escape"));
    let folder = folder_of(&[("in/sub/two.spv", &module), ("in/one.spv", &sample("blur.comp.spv"))]);
    run_in(&folder, "--out-dir out in").output();
    let files = testkit::files_under(&folder);
    let names: Vec<_> =
        files.iter().map(|path| path.strip_prefix(&folder).unwrap().to_str().unwrap()).collect();
    assert_eq!(names[2..], ["out/one.spv.nir", "out/sub/two.spv-0.nir", "out/sub/two.spv-1.nir"]);
    assert_eq!(fs::read_to_string(&files[2]).unwrap(), run_in(&folder, "in/one.spv").output());
    run_in(&folder, "--out-dir out in in/one.spv").assert_fails(2, &["two inputs are named"]);
}
