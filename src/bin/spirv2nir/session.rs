//! Runs the jobs, and delivers their output and messages in the order of the inputs.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use spirv2nir::nir::passes;

use crate::args::{Args, Emit};
use crate::input::Input;
use crate::job::{self, Event, Report};
use crate::output::{self, Output};
use crate::parallel;
use crate::problem::{Problem, Severity};
use crate::statistics::Statistics;
use crate::summary::Summary;

/// Works through the inputs, and returns the worst problem that it met.
pub fn run(args: &Args, inputs: &[Input]) -> Option<Severity> {
    if inputs.is_empty() {
        let hint = "in a folder, files are taken if they end in .spv or .spvasm, or start as SPIR-V does";
        show(Problem::refusal("found no SPIR-V files").hint(hint));
        return Some(Severity::Refusal);
    }
    let Ok(pass_options) = job::pass_options(args).map_err(show) else { return Some(Severity::Refusal) };
    let mut session = Session {
        args,
        progress: progress_bar(inputs.len()),
        summary: Summary::default(),
        statistics: Statistics::default(),
        worst: None,
    };
    let written = session.work(inputs, &pass_options);
    session.progress.finish_and_clear();
    match written {
        Ok(()) => session.conclude(),
        Err(error) => session.worst.max(report_write_error(&error)),
    }
}

/// A closed pipe means that the reader has seen enough, and is no error.
pub fn report_write_error(error: &io::Error) -> Option<Severity> {
    (error.kind() != io::ErrorKind::BrokenPipe).then(|| {
        show(Problem::refusal(format!("cannot write the output: {error}")));
        Severity::Refusal
    })
}

/// Writes to standard error. If that fails there is nobody left to tell.
fn show(text: impl Display) {
    anstream::stderr().write_all(text.to_string().as_bytes()).ok();
}

/// It draws only on a terminal.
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
    progress: ProgressBar,
    summary: Summary,
    statistics: Statistics,
    worst: Option<Severity>,
}

impl Session<'_> {
    fn work(&mut self, inputs: &[Input], pass_options: &passes::Options) -> io::Result<()> {
        let args = self.args;
        let mut output = match args.output_file() {
            Some(path) => Output::file(path).map_err(naming(path))?,
            None => Output::stdout(),
        };
        let threads = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let batch = args.is_batch();
        let work = |input: &Input| job::run(args, pass_options, batch, input);
        parallel::for_each_in_order(inputs, threads, work, |report| self.deliver(report, &mut output))?;
        // With nothing to say, an earlier file of that name stays.
        let produced =
            self.summary.translated > 0 || (args.selection.list_entry_points && self.worst.is_none());
        if produced && args.emit != Emit::None { output.finish() } else { Ok(()) }
    }

    fn deliver(&mut self, report: Report, output: &mut Output) -> io::Result<()> {
        for event in report.events {
            match event {
                Event::Output(bytes) => self.progress.suspend(|| output.write(&bytes))?,
                Event::File(path, bytes) => output::write_file(&path, &bytes).map_err(naming(&path))?,
                Event::Trace(text) => self.progress.suspend(|| show(text)),
                Event::Problem(problem) => self.tell(&problem),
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

    fn tell(&mut self, problem: &Problem) {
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
        self.worst
    }
}
