//! Runs every file under `tests/files` against the directives in its comments. `docs/contributing.md` lists them.

mod common;
mod filetest;

use std::path::Path;

use filetest::FileTest;

#[test]
fn files_meet_their_checks() {
    for_each_file(FileTest::check);
}

#[test]
fn valid_files_come_back_as_valid_spirv() {
    for_each_file(FileTest::round_trip);
}

fn for_each_file(test: fn(&FileTest) -> Result<(), String>) {
    let root = testkit::repository().join("tests/files");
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
