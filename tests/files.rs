//! Runs every file under `tests/files` against the directives in its comments. `docs/contributing.md` lists them.

mod common;
mod filetest;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use filetest::FileTest;
use spirv2nir::nir::passes;

/// It only renumbers instructions, which the printed IR cannot show. So a test below checks that it works.
const INVISIBLE_PASS: &str = "compact";
/// No file can make these change anything: one is a check, and the other needs a driver's hooks.
const PASSIVE_PASSES: [&str; 2] = ["check-target", "apply-pipeline-layout"];

#[test]
fn files_meet_their_checks() {
    for_each_file(FileTest::check);
}

#[test]
fn results_survive_a_round_trip() {
    for_each_file(FileTest::round_trip);
}

#[test]
fn every_pass_has_a_case_that_it_changes_and_one_that_it_leaves_alone() {
    let mut covered = BTreeSet::from([(INVISIBLE_PASS.to_owned(), true)]);
    covered.extend(PASSIVE_PASSES.map(|pass| (pass.to_owned(), true)));
    for path in testkit::files_under(root().join("passes")) {
        let file = FileTest::load(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        covered.extend(file.passes_run_alone().map(|(pass, changes)| (pass.to_owned(), changes)));
    }
    let mut missing = Vec::new();
    for pass in passes::all() {
        for (changes, kind) in [(true, "that it changes"), (false, "with `unchanged:`")] {
            if !covered.contains(&(pass.name().to_owned(), changes)) {
                missing.push(format!("tests/files/passes/{} needs a case {kind}", pass.name()));
            }
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
}

#[test]
fn compact_numbers_the_instructions_in_order_without_gaps() {
    let mut shader = testkit::parse_ir(
        "impl main {
            %unused = iadd 1, 2
            @store_shared (0, 3)
         }",
    )
    .unwrap();
    let is_compact = |shader: &spirv2nir::nir::Shader| {
        let body = shader.entry_body().unwrap();
        // The two ends of the list take the first two indices.
        body.instrs().map(|instr| instr.index()).eq(2..body.bound())
    };
    passes::run(&mut shader, "dead-code").unwrap();
    assert!(!is_compact(&shader));
    passes::run(&mut shader, INVISIBLE_PASS).unwrap();
    assert!(is_compact(&shader));
}

fn root() -> PathBuf {
    testkit::repository().join("tests/files")
}

fn for_each_file(test: fn(&FileTest) -> Result<(), String>) {
    let root = root();
    let name = |path: &Path| path.strip_prefix(&root).unwrap().display().to_string();
    let files = testkit::select(testkit::files_under(&root), |path| name(path));
    assert!(!files.is_empty(), "no file matches SPIRV2NIR_FILTER");
    let results = testkit::parallel_map(&files, |path| FileTest::load(path).and_then(|file| test(&file)));
    let mut failed = Vec::new();
    for (path, result) in files.iter().zip(results) {
        if let Err(reason) = result {
            println!("---- tests/files/{}\n{reason}\n", name(path));
            failed.push(name(path));
        }
    }
    assert!(failed.is_empty(), "{} of {} files failed: {}", failed.len(), files.len(), failed.join(", "));
}
