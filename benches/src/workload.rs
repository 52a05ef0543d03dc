//! The entry points to measure.

use std::path::Path;

use spirv2nir::Options;
use spirv2nir::nir::Stage;
use testkit::corpus;

/// The folders of a corpus that make each set.
const SETS: [(&str, &[&str]); 2] = [("small", &["apps/"]), ("large", &["engines/", "compute/"])];

/// The folders and the stages on which code quality is measured.
const QUALITY_FOLDERS: &[&str] = &["apps/", "engines/", "compute/", "d3d/"];
const QUALITY_STAGES: [Stage; 3] = [Stage::Vertex, Stage::Fragment, Stage::Compute];

pub struct Set {
    pub name: &'static str,
    pub jobs: Vec<Job>,
}

/// One entry point.
pub struct Job {
    pub file: String,
    pub words: Vec<u32>,
    pub stage: Stage,
    pub entry: String,
    /// The default options, with this entry point chosen.
    pub options: Options,
}

impl Job {
    pub fn new(file: String, words: Vec<u32>, stage: Stage, entry: &str) -> Job {
        Job {
            file,
            words,
            stage,
            entry: entry.to_owned(),
            options: Options::new().stage(stage).entry_point(entry),
        }
    }

    pub fn spirv_instructions(&self) -> usize {
        let next = |&start: &usize| self.words.get(start).map(|word| start + (*word as usize >> 16).max(1));
        std::iter::successors(Some(5), next).count() - 1
    }
}

/// The two sets of a corpus with a manifest, or else one set of every entry point in the folder.
pub fn load(folder: &Path) -> Vec<Set> {
    load_sets(folder, &SETS)
}

/// The entry points on which code quality is measured.
pub fn load_for_quality(folder: &Path) -> Vec<Job> {
    let jobs = load_sets(folder, &[("quality", QUALITY_FOLDERS)]).into_iter().flat_map(|set| set.jobs);
    jobs.filter(|job| QUALITY_STAGES.contains(&job.stage)).collect()
}

/// The compute shaders on which drivers are compared.
pub fn load_kernels(folder: &Path) -> Vec<Job> {
    let jobs = load_sets(folder, &[("kernels", &["compute/ncnn/"])]).into_iter().flat_map(|set| set.jobs);
    jobs.filter(|job| job.stage == Stage::Compute).collect()
}

fn load_sets(folder: &Path, sets: &[(&'static str, &[&str])]) -> Vec<Set> {
    let mut sets =
        if folder.join("manifest.tsv").exists() { from_manifest(folder, sets) } else { vec![scan(folder)] };
    sets.retain(|set| !set.jobs.is_empty());
    sets
}

fn from_manifest(folder: &Path, sets: &[(&'static str, &[&str])]) -> Vec<Set> {
    let rows = testkit::select(corpus::read_manifest(folder), corpus::Row::to_string);
    let job = |row: &corpus::Row| {
        Job::new(
            row.file.clone(),
            row.words(),
            row.stage.parse().expect("a stage in the manifest"),
            &row.entry,
        )
    };
    let jobs =
        |folders| rows.iter().filter(|row| row.mesa_accepts && row.is_under(folders)).map(job).collect();
    sets.iter().map(|&(name, folders)| Set { name, jobs: jobs(folders) }).collect()
}

fn scan(folder: &Path) -> Set {
    let mut files = testkit::files_under(folder);
    files.retain(|path| path.extension().is_some_and(|extension| extension == "spv"));
    let mut jobs = Vec::new();
    for path in testkit::select(files, |path| path.display().to_string()) {
        let file = path.strip_prefix(folder).unwrap_or(&path).display().to_string();
        let words = testkit::read_words(&path);
        match spirv2nir::entry_points(&words) {
            Ok(found) => {
                jobs.extend(found.iter().map(|e| Job::new(file.clone(), words.clone(), e.stage(), e.name())))
            }
            Err(error) => println!("left out {file}: {error}"),
        }
    }
    Set { name: "all", jobs }
}
