//! Translates modules with and without the fast paths, and compares the IR, the warnings and the errors.
//!
//! Mutated modules are mostly invalid, so they are what compares the errors. `SPIRV2NIR_MUTATIONS` sets their number.

use super::ALL;
use crate::{Options, entry_points, translate_with_warnings};

/// Everything that a translation reports, as text, and whether it succeeded.
fn outcome(words: &[u32], options: &Options, disabled_fast_paths: u32) -> (String, bool) {
    let (mut options, mut text) = (options.clone(), String::new());
    options.disabled_fast_paths = disabled_fast_paths;
    let result =
        translate_with_warnings(words, &options, &mut |warning| text += &format!("warning: {warning}\n"));
    match result {
        Ok(shader) => (text + &shader.to_string(), true),
        Err(error) => (text + &format!("error: {:?}: {error}", error.kind()), false),
    }
}

/// The options for each entry point of a module, with or without the switches that fast paths must respect.
fn options_for(words: &[u32], has_switches: bool) -> Vec<Options> {
    let base = Options::new()
        .relaxed_precision_as_16_bit(has_switches)
        .spirv_offsets(has_switches)
        .non_uniform_textures(has_switches)
        .non_uniform_buffers(has_switches);
    match entry_points(words) {
        Ok(entries) if !entries.is_empty() => {
            entries.iter().map(|entry| base.clone().stage(entry.stage()).entry_point(entry.name())).collect()
        }
        _ => vec![base.library(true)],
    }
}

/// Returns whether the module translates, or else how the two ways differ and which fast paths cause that.
fn compare(words: &[u32], has_switches: bool) -> Result<bool, String> {
    let mut translates = true;
    for options in options_for(words, has_switches) {
        let (fast, general) = (outcome(words, &options, 0), outcome(words, &options, u32::MAX));
        if fast != general {
            let causes: Vec<_> =
                ALL.iter().filter(|path| outcome(words, &options, path.bit()) != fast).collect();
            let lines = fast.0.lines().zip(general.0.lines()).find(|(fast, general)| fast != general);
            return Err(format!("{causes:?}: with and without fast paths: {lines:#?}"));
        }
        translates &= fast.1;
    }
    Ok(translates)
}

fn check(modules: &[(String, Vec<u32>)], default_mutations: u64) {
    let unchanged = testkit::parallel_map(modules, |(name, words)| {
        compare(words, false).and_then(|_| compare(words, true)).map_err(|why| format!("{name}: {why}"))
    });
    let count = std::env::var("SPIRV2NIR_MUTATIONS")
        .map_or(default_mutations, |text| text.parse().expect("a number"));
    let mutated = testkit::parallel_map(&(0..count).collect::<Vec<u64>>(), |&seed| {
        let (round, index) = (seed / modules.len() as u64, seed % modules.len() as u64);
        let (name, words) = &modules[index as usize];
        compare(&stress::mutate(words, seed), round % 2 == 1)
            .map_err(|why| format!("{name}, seed {seed}: {why}"))
    });

    let differences: Vec<&str> = unchanged
        .iter()
        .chain(&mutated)
        .filter_map(|result| result.as_ref().err())
        .map(String::as_str)
        .collect();
    let shown = differences[..differences.len().min(20)].join("\n");
    assert!(differences.is_empty(), "{} modules differ:\n{shown}", differences.len());
    let refused = mutated.iter().filter(|&result| *result == Ok(false)).count();
    println!("{} modules, and {count} mutations of which {refused} are refused", modules.len());
    assert!(
        (mutated.len() / 10..=mutated.len() * 9 / 10).contains(&refused),
        "the mutations must compare both errors and IR"
    );
}

#[test]
fn fast_paths_change_nothing_in_the_projects_own_modules() {
    let files = testkit::files_under(testkit::repository().join("tests"));
    let modules = testkit::parallel_map(&files, |path| {
        let text = || std::fs::read_to_string(path).unwrap();
        // A file that does not assemble or compile for this target is left out.
        let words = match path.extension()?.to_str()? {
            "spv" => testkit::read_words(path),
            "spvasm" => testkit::assemble(&text(), "spv1.6").ok()?,
            stage @ ("vert" | "tesc" | "geom" | "frag" | "comp" | "mesh" | "rgen") => {
                testkit::compile_glsl(&text(), stage, "vulkan1.3").ok()?
            }
            _ => return None,
        };
        Some((path.display().to_string(), words))
    });
    check(&modules.into_iter().flatten().collect::<Vec<_>>(), 20_000);
}

#[test]
#[ignore = "needs SPIRV2NIR_CORPUS"]
fn fast_paths_change_nothing_in_the_corpus() {
    let mut rows = testkit::corpus::rows();
    rows.dedup_by(|a, b| a.file == b.file);
    check(&rows.iter().map(|row| (row.file.clone(), row.words())).collect::<Vec<_>>(), 20_000);
}
