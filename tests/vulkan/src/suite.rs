//! Runs many cases and reports all their failures together.

use anyhow::{Result, ensure};

use crate::{Device, Level};

/// Checks the items that `SPIRV2NIR_FILTER` and `SPIRV2NIR_SAMPLE` keep, and panics with every failure.
///
/// A crash in the driver ends the process, so `SPIRV2NIR_TRACE` prints each name before it runs.
pub fn check_all<T: Sync>(
    items: Vec<T>,
    name: impl Fn(&T) -> String + Sync,
    check: impl Fn(&T) -> Result<()> + Sync,
) {
    assert!(!items.is_empty(), "there is nothing to check");
    let mut items = testkit::select(items, &name);
    let selected = items.len();
    if Device::shared().is_example_driver() {
        items.retain(|item| !is_beyond_example_driver(&name(item)));
    }
    let trace = std::env::var_os("SPIRV2NIR_TRACE").is_some();
    let results = testkit::parallel_map(&items, |item| {
        if trace {
            eprintln!("{}", name(item));
        }
        check(item).err().map(|error| format!("FAILED {}: {error:#}", name(item)))
    });
    let failures: Vec<_> = results.into_iter().flatten().collect();
    println!(
        "{} of {} passed, {} skipped",
        items.len() - failures.len(),
        items.len(),
        selected - items.len()
    );
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

/// Whether the driver's list names an item. It then says which feature is missing.
fn is_beyond_example_driver(name: &str) -> bool {
    let list = include_str!("../../../backend/driver/skipped.tsv");
    let feature = list.lines().find_map(|row| row.strip_prefix(name)?.strip_prefix('\t'));
    feature.inspect(|feature| println!("SKIPPED {name}: needs {feature}")).is_some()
}

/// Runs `check` at every one of `levels`. The error names each level that failed.
pub fn at_each(levels: &[Level], mut check: impl FnMut(&Level) -> Result<()>) -> Result<()> {
    let failures: Vec<_> = levels
        .iter()
        .filter_map(|level| check(level).err().map(|error| format!("\n    at {level}: {error:#}")))
        .collect();
    ensure!(failures.is_empty(), "{}", failures.concat());
    Ok(())
}
