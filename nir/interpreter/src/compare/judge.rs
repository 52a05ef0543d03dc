//! Decides whether a changed shader's results in one trial are ones that the original might have had.

use super::results::{Place, mismatches, with_events_in_memory};
use super::{Difference, Trial, Verdict};
use crate::machine::Purpose;
use crate::value::{Scalar, Shown, float_value};
use crate::{Error, ErrorKind, Inputs, Interpreter, Outputs};

/// A choice that can go either way is missed by all variations about once in 2^40 times.
const VARIATIONS: u64 = 40;

/// A short run gets more variations, up to these limits on their number and on their steps in all. They find a choice that
/// seldom goes the other way, such as a threshold on a hash made of floats.
const MOST_VARIATIONS: u64 = 2000;
const STEPS_OF_VARIATIONS: u64 = 4_000_000;
/// A result may move this many times as far as the variations moved it.
const MARGIN: f64 = 2.0;
/// A pass may multiply the steps by this much. Lowering a 64-bit division does so by about a thousand.
const GROWTH: u64 = 2048;
const MOST_STEPS: u64 = 200_000_000;

pub(super) fn judge(trial: &Trial, before: &mut Interpreter<'_>, after: &mut Interpreter<'_>) -> Verdict {
    let mut inputs = trial.inputs.clone();
    inputs.set_step_limit(
        trial.outputs.steps.saturating_mul(GROWTH).min(MOST_STEPS).max(inputs.launch.step_limit),
    );
    let found = match after.run_for(Purpose::Changed, &inputs).map(with_events_in_memory) {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Verdict::NotCompared(error),
        found => found,
    };
    let description = match &found {
        Ok(found) => first_unexplained(trial, before, found)
            .map(|place| place.map(|place| describe(place, trial, found))),
        Err(error) => check_robustness(trial, before, error)
            .map(|()| Some(format!("only the changed shader fails: {error}"))),
    };
    match description {
        Ok(None) => Verdict::Same,
        Ok(Some(description)) => {
            Verdict::Different(Box::new(Difference { description, inputs: trial.inputs.clone() }))
        }
        Err(error) => Verdict::NotCompared(error),
    }
}

fn variations(trial: &Trial) -> std::ops::Range<u64> {
    0..(STEPS_OF_VARIATIONS / trial.outputs.steps.max(1)).clamp(VARIATIONS, MOST_VARIATIONS)
}

/// Fails if the original might have had the error of the changed shader.
///
/// A variation rounds each trip of a loop anew, so it leaves a loop that one way of rounding would repeat for ever. Any
/// variation that runs for longer therefore excuses a run without an end.
fn check_robustness(trial: &Trial, before: &mut Interpreter<'_>, error: &Error) -> Result<(), Error> {
    variations(trial).try_for_each(|seed| {
        let runs_longer = vary(before, &trial.inputs, seed)?.steps > trial.outputs.steps;
        match runs_longer && error.kind() == ErrorKind::Limit {
            true => Err(error!(NoResult, "rounding or timing decides when a loop ends")),
            false => Ok(()),
        }
    })
}

/// Runs the original in one variation. If that fails, the shader might do anything on these inputs.
fn vary(before: &mut Interpreter<'_>, inputs: &Inputs, seed: u64) -> Result<Outputs, Error> {
    let outputs = before.run_for(Purpose::Variation(seed), inputs).map(with_events_in_memory);
    outputs.map_err(|error| error!(NoResult, "with other rounding or timing, {error}"))
}

fn first_unexplained(
    trial: &Trial,
    before: &mut Interpreter<'_>,
    found: &Outputs,
) -> Result<Option<Place>, Error> {
    let mut unexplained = mismatches(&trial.outputs, found);
    for seed in variations(trial) {
        if unexplained.is_empty() {
            break;
        }
        let varied = vary(before, &trial.inputs, seed)?;
        unexplained.retain(|&place| {
            !explains(place, [&trial.outputs, &varied, found].map(|run| place.value_in(run)))
        });
    }
    Ok(unexplained.first().copied())
}

/// Whether a variation's value shows that the changed shader's is allowed.
fn explains(place: Place, values: [Option<Scalar>; 3]) -> bool {
    let [Some(expected), Some(varied), Some(found)] = values else {
        // One run left the place alone, so all depends on whether it is written at all.
        return values[1] != values[0];
    };
    let relevant = !expected.undefined & !varied.undefined;
    if (expected.bits ^ found.bits) & relevant == 0 {
        return true;
    } else if (expected.bits ^ varied.bits) & relevant == 0 {
        return false;
    }
    // Values have no type. Small integers read as denormal floats, whose distances are in proportion to theirs.
    let number = |scalar: Scalar| {
        if matches!(place.size, 2 | 4 | 8) {
            float_value(scalar.bits, place.size * 8)
        } else {
            scalar.bits as f64
        }
    };
    let [allowed, distance] = [varied, found].map(|other| (number(other) - number(expected)).abs());
    distance <= MARGIN * allowed || !(allowed + distance).is_finite()
}

fn describe(place: Place, trial: &Trial, found: &Outputs) -> String {
    let [expected, found] = [&trial.outputs, found].map(|run| match place.value_in(run) {
        Some(scalar) if scalar.is_defined() => {
            format!("{} ({:#x})", Shown(scalar, place.size * 8), scalar.bits)
        }
        Some(scalar) => Shown(scalar, place.size * 8).to_string(),
        None => "not written".to_owned(),
    });
    format!("{} was {expected}, and is now {found}", place.space.describe(place.offset))
}
