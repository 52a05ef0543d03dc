//! Runs the jobs, and delivers their output and messages in the order of the inputs.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::args::Args;
use crate::common::Common;
use crate::input::{Input, Inputs};
use crate::job::{self, Event, Report};
use crate::output::{self, Output};
use crate::parallel;
use crate::problem::{Problem, Severity};
use crate::statistics::Statistics;
use crate::summary::Summary;
use indicatif::{ProgressBar, ProgressStyle};

/// Works through the inputs, and returns the worst problem that it met.
pub fn run(args: &Args, inputs: &Inputs) -> Option<Severity> {
    if args.verbose || inputs.files.is_empty() {
        for warning in &inputs.warnings {
            show(warning);
        }
    }
    if inputs.files.is_empty() {
        let hint = "in a folder, files are taken if they end in .spv or .spvasm, or start as SPIR-V does";
        show(Problem::refusal("found no SPIR-V files").hint(hint));
        return Some(Severity::Refusal);
    }
    let common = match Common::new(args, &inputs.files) {
        Ok(common) => common,
        Err(problem) => {
            show(problem);
            return Some(Severity::Refusal);
        }
    };
    let mut session = Session {
        args,
        inputs,
        written: HashSet::new(),
        progress: progress_bar(inputs.files.len()),
        summary: Summary::default(),
        statistics: Statistics::default(),
        worst: None,
    };
    if !args.verbose {
        session.summary.hidden_warnings += inputs.warnings.len();
    }
    let written = session.work(&common);
    if let Some(counts) = common.varyings {
        session.statistics.count_varyings(counts);
    }
    session.progress.finish_and_clear();
    match written {
        Ok(()) => session.conclude(),
        Err(error) => session.worst.max(report_write_error(&error)),
    }
}

/// Shows a failure to write the output. A closed pipe only means that the reader has seen enough, so it is no error.
pub fn report_write_error(error: &io::Error) -> Option<Severity> {
    if error.kind() == io::ErrorKind::BrokenPipe {
        return None;
    }
    show(cannot_write(error));
    Some(Severity::Refusal)
}

fn cannot_write(error: &io::Error) -> Problem {
    Problem::refusal(format!("cannot write the output: {error}"))
}

/// Writes to standard error. If that fails there is nobody left to tell.
fn show(text: impl Display) {
    anstream::stderr().write_all(text.to_string().as_bytes()).ok();
}

/// A progress bar over the files, which is drawn only on a terminal.
fn progress_bar(files: usize) -> ProgressBar {
    if files == 1 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("[{wide_bar}] {pos}/{len} files, {eta} left");
    ProgressBar::new(files as u64).with_style(style.expect("the template is valid").progress_chars("=> "))
}

fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

struct Session<'a> {
    args: &'a Args,
    inputs: &'a Inputs,
    /// The files that have been written for `--out-dir` and `--save`.
    written: HashSet<PathBuf>,
    progress: ProgressBar,
    summary: Summary,
    statistics: Statistics,
    worst: Option<Severity>,
}

impl Session<'_> {
    fn work(&mut self, common: &Common) -> io::Result<()> {
        let (args, inputs) = (self.args, &self.inputs.files);
        let mut output = match args.output_file() {
            Some(path) => Output::file(path).map_err(naming(path))?,
            None => Output::stdout(),
        };
        let batch = args.is_batch();
        let work = |input: &Input| job::run(args, common, batch, input);
        parallel::for_each_in_order(inputs, args.threads(), work, |report| {
            self.deliver(report, &mut output)
        })?;
        // If nothing was produced, an existing output file is left as it was.
        let produced =
            self.summary.translated > 0 || (args.selection.list_entry_points && self.worst.is_none());
        if produced && args.has_output() { output.finish() } else { Ok(()) }
    }

    fn deliver(&mut self, report: Report, output: &mut Output) -> io::Result<()> {
        for event in report.events {
            match event {
                Event::Output(bytes) => self.progress.suspend(|| output.write(&bytes))?,
                Event::File(path, bytes) => match self.write_file(&path, &bytes) {
                    Ok(()) => self.summary.translated += 1,
                    Err(error) => {
                        self.report_problem(&cannot_write(&error).about(path.display().to_string()))
                    }
                },
                Event::Saved(path, bytes) => {
                    if let Err(error) = self.write_file(&path, &bytes) {
                        self.report_problem(&cannot_write(&error).about(path.display().to_string()));
                    }
                }
                Event::Compared(subject, outcome) => self.summary.comparisons.add(&subject, outcome),
                Event::Trace(text) => self.progress.suspend(|| show(text)),
                Event::Problem(problem) => self.report_problem(&problem),
                Event::Translated => self.summary.translated += 1,
                Event::Unmatched => self.summary.unmatched += 1,
                Event::HiddenWarning => self.summary.hidden_warnings += 1,
            }
        }
        self.statistics.add(report.statistics);
        self.summary.files += 1;
        self.progress.inc(1);
        Ok(())
    }

    /// Writes a file of `--out-dir` or `--save`, but never over an input or over another output of this run.
    fn write_file(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if self.inputs.contains(path) {
            return Err(io::Error::other("it would overwrite an input"));
        }
        if !self.written.insert(path.to_owned()) {
            return Err(io::Error::other("the output of another input has the same name"));
        }
        output::write_file(path, bytes)
    }

    fn report_problem(&mut self, problem: &Problem) {
        if problem.severity > Severity::Warning {
            self.summary.add_failure(problem);
            self.worst = self.worst.max(Some(problem.severity));
        }
        self.progress.suspend(|| show(problem));
    }

    fn conclude(&mut self) -> Option<Severity> {
        if self.summary.unmatched == self.summary.files {
            let hint = "--list-entry-points, without -s and -e, shows what there is";
            show(Problem::refusal("no file has an entry point that matches").hint(hint));
            return Some(Severity::Refusal);
        }
        if self.args.stats && self.summary.translated > 0 {
            show(self.statistics.counts());
        }
        if self.args.timings && self.summary.translated > 0 {
            show(self.statistics.timings());
        }
        if self.args.is_batch() && !self.args.selection.list_entry_points {
            show(&self.summary);
        }
        if self.args.interpretation.compare_each {
            show(self.summary.comparisons.report(self.args.is_batch()));
        }
        self.worst
    }
}
