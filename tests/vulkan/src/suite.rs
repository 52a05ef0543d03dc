//! Runs many cases and reports all their failures together.

use anyhow::{Result, ensure};

use crate::Level;

/// Checks the items that `SPIRV2NIR_FILTER` and `SPIRV2NIR_SAMPLE` keep, and panics with every failure.
///
/// A crash in the driver ends the process, so `SPIRV2NIR_TRACE` prints each name before it runs.
pub fn check_all<T: Sync>(
    items: Vec<T>,
    name: impl Fn(&T) -> String + Sync,
    check: impl Fn(&T) -> Result<()> + Sync,
) {
    assert!(!items.is_empty(), "there is nothing to check");
    let items = testkit::select(items, &name);
    let trace = std::env::var_os("SPIRV2NIR_TRACE").is_some();
    let results = testkit::parallel_map(&items, |item| {
        if trace {
            eprintln!("{}", name(item));
        }
        check(item).err().map(|error| format!("FAILED {}: {error:#}", name(item)))
    });
    let failures: Vec<_> = results.into_iter().flatten().collect();
    println!("{} of {} passed", items.len() - failures.len(), items.len());
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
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
