//! Seeded mutations of real modules never cause a panic, invalid IR or a great use of memory.
//!
//! `SPIRV2NIR_MUTATIONS` sets their number, and `SPIRV2NIR_SEED` the first seed. The input of each distinct failure
//! is saved, for the tool or a fuzz target to repeat.

use std::collections::BTreeMap;
use std::panic;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect("a number"))
}

thread_local!(static LAST_PANIC: Mutex<String> = const { Mutex::new(String::new()) });

#[derive(Default)]
struct Tally {
    translated: u64,
    slowest: (Duration, u64),
    /// The highest peak of heap bytes, with its seed.
    largest: (u64, u64),
    /// By the message without its numbers: the count, and the smallest input.
    failures: BTreeMap<String, (u64, Vec<u32>)>,
}

fn try_seed(modules: &[Vec<u32>], seed: u64, tally: &Mutex<Tally>) {
    let words = stress::mutate(&modules[(seed % modules.len() as u64) as usize], seed);
    let check = if (seed / modules.len() as u64).is_multiple_of(2) {
        stress::check_pipelines
    } else {
        stress::check_frontend
    };
    let start = Instant::now();
    let mut outcome = Ok(false);
    let heap = allocation_counter::measure(|| outcome = panic::catch_unwind(|| check(&words)));
    let (time, mut tally) = (start.elapsed(), tally.lock().unwrap());
    tally.slowest = tally.slowest.max((time, seed));
    tally.largest = tally.largest.max((heap.bytes_max, seed));
    match outcome {
        Ok(translated) => tally.translated += u64::from(translated),
        Err(_) => {
            let (count, smallest) =
                tally.failures.entry(LAST_PANIC.with(|last| last.lock().unwrap().clone())).or_default();
            *count += 1;
            if smallest.is_empty() || words.len() < smallest.len() {
                *smallest = words;
            }
        }
    }
}

fn check_mutations(modules: &[Vec<u32>], default_count: u64) {
    let (first, count) = (number("SPIRV2NIR_SEED", 0), number("SPIRV2NIR_MUTATIONS", default_count));
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|info| {
        let message: String = info.to_string().chars().filter(|c| !c.is_ascii_digit()).take(200).collect();
        LAST_PANIC.with(|last| {
            *last.lock().unwrap() =
                format!("{}: {}", info.location().unwrap(), message.split_once('\n').unwrap_or_default().1)
        });
    }));
    let tally = Mutex::default();
    testkit::parallel_map(&(first..first + count).collect::<Vec<_>>(), |&seed| {
        try_seed(modules, seed, &tally)
    });
    panic::set_hook(usual_hook);

    let Tally { translated, slowest: (time, seed), largest: (bytes, largest), failures } =
        tally.into_inner().unwrap();
    println!("{count} mutations, {translated} translated; the slowest, seed {seed}, took {time:?}");
    println!("the largest, seed {largest}, took {} KiB", bytes >> 10);
    for (index, (message, (count, words))) in failures.iter().enumerate() {
        let path =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutation-{}-{index}.spv", modules.len()));
        std::fs::write(&path, testkit::to_bytes(words)).unwrap();
        println!("{count} times, as with {}: {message}", path.display());
    }
    assert!(failures.is_empty(), "{} distinct failures", failures.len());
    assert!(bytes < 256 << 20, "a mutation takes too much memory");
    assert!(translated * 10 > count, "the mutations are too rough to test the passes");
}

#[test]
fn mutations_of_the_projects_own_modules() {
    let is_assembly =
        |path: &&std::path::PathBuf| path.extension().is_some_and(|extension| extension == "spvasm");
    let files = testkit::files_under(testkit::repository().join("tests"));
    let assemble = |path: &&std::path::PathBuf| {
        testkit::assemble(&std::fs::read_to_string(path).unwrap(), "spv1.6").ok()
    };
    let modules = testkit::parallel_map(&files.iter().filter(is_assembly).collect::<Vec<_>>(), assemble);
    check_mutations(&modules.into_iter().flatten().collect::<Vec<_>>(), 20_000);
}

#[test]
#[ignore = "needs SPIRV2NIR_CORPUS"]
fn mutations_of_the_corpus() {
    let mut rows = testkit::corpus::rows();
    rows.dedup_by(|a, b| a.file == b.file);
    check_mutations(&rows.iter().map(testkit::corpus::Row::words).collect::<Vec<_>>(), 40_000);
}
