//! Runs real shaders in the interpreter after each pass, and compares their results with those of the translated shader.
//! `docs/interpreter.md` gives the method and the figures.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use nir_interpreter::{Comparison, Verdict};
use spirv2nir::Options;
use spirv2nir::nir::{Shader, passes};
use testkit::corpus::{self, Row, Validity};

/// The shaders that programs ship, as opposed to the tests of compilers.
const FOLDERS: [&str; 4] = ["apps/", "engines/", "d3d/", "gl/"];
const STAGES: [&str; 3] = ["vs", "fs", "cs"];
const DEFAULT_PASSES: &str = "optimize,lower-all";

enum Outcome {
    Same { reached: usize, instructions: usize },
    Different(String),
    NotCompared(String),
}

fn compare_each(mut shader: Shader, list: &str) -> Outcome {
    let baseline = match Comparison::new().baseline(&shader) {
        Ok(baseline) => baseline,
        Err(error) => return Outcome::NotCompared(format!("{:?}: {error}", error.kind())),
    };
    let mut outcome =
        Outcome::Same { reached: baseline.instructions_reached(), instructions: baseline.instructions() };
    let ran = passes::run_with(&mut shader, list, &passes::Options::new(), &mut |step| {
        outcome = match step.progress().then(|| baseline.check(step.shader())) {
            None | Some(Verdict::Same) => return ControlFlow::Continue(()),
            Some(Verdict::Different(difference)) => {
                Outcome::Different(format!("after {}: {difference}", step.name()))
            }
            Some(other) => Outcome::NotCompared(format!("Undecided: after {}: {other:?}", step.name())),
        };
        ControlFlow::Break(())
    });
    match ran {
        Err(error) if error.kind() != passes::ErrorKind::Stopped => {
            Outcome::NotCompared(format!("Refused: {error}"))
        }
        _ => outcome,
    }
}

fn compare_row(row: &Row, list: &str) -> Outcome {
    let options = Options::new().stage(row.stage.parse().unwrap()).entry_point(&row.entry);
    match spirv2nir::translate(&row.words(), &options) {
        Ok(shader) => compare_each(shader, list),
        Err(error) => Outcome::NotCompared(format!("Refused: {error}")),
    }
}

/// Compares the valid rows that `is_chosen`, prints what was not compared, and fails on any difference. Gives the share
/// that was compared.
fn compare_rows(is_chosen: impl Fn(&Row) -> bool) -> f64 {
    let list = std::env::var("SPIRV2NIR_PASSES").unwrap_or(DEFAULT_PASSES.into());
    let mut rows = corpus::read_manifest(&corpus::folder());
    rows.retain(|row| row.validity == Validity::Vulkan && is_chosen(row));
    let rows = testkit::select(rows, Row::to_string);
    let outcomes = testkit::parallel_map(&rows, |row| compare_row(row, &list));

    let (mut compared, mut all_reached, mut all_instructions) = (0, 0, 0);
    let (mut differences, mut causes) = (Vec::new(), BTreeMap::<_, usize>::new());
    for (row, outcome) in rows.iter().zip(&outcomes) {
        match outcome {
            Outcome::Same { reached, instructions } => {
                (compared, all_reached, all_instructions) =
                    (compared + 1, all_reached + reached, all_instructions + instructions);
            }
            Outcome::Different(difference) => differences.push(format!("DIFFERENT {row}: {difference}")),
            Outcome::NotCompared(cause) => {
                println!("not compared: {row}: {cause}");
                *causes.entry(cause.split(':').next().unwrap()).or_default() += 1;
            }
        }
    }
    println!(
        "{compared} of {} entry points agree after each pass of {list}; not compared: {causes:?}",
        rows.len()
    );
    println!("their runs reach {all_reached} of {all_instructions} instructions");
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
    if rows.is_empty() { 1.0 } else { f64::from(compared) / rows.len() as f64 }
}

fn is_shipped(row: &Row) -> bool {
    row.is_under(&FOLDERS) && STAGES.contains(&row.stage.as_str())
}

#[test]
#[ignore = "needs the folder that SPIRV2NIR_CORPUS names"]
fn nine_in_ten_shipped_shaders_are_compared_and_all_agree() {
    assert!(compare_rows(is_shipped) >= 0.9);
}

#[test]
#[ignore = "needs the folder that SPIRV2NIR_CORPUS names"]
fn all_other_shaders_that_are_compared_agree() {
    compare_rows(|row| !is_shipped(row));
}
