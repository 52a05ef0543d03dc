//! Processes one input file: translates its entry points, runs the passes and renders the output.
//!
//! A job prints nothing. It records its output and messages as events, so that many jobs can run in parallel while
//! `session` delivers their events in the order of the inputs.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Instant;

use spirv2nir::nir::{Shader, Stage, passes};
use spirv2nir::{EntryPoint, Limit, Options};

use crate::args::{Args, Emit, entry_name};
use crate::common::Common;
use crate::compare::{Comparer, Outcome};
use crate::emit::{self, Origin};
use crate::input::{self, Contents, Input};
use crate::listing::Listing;
use crate::module::Module;
use crate::problem::{BOLD, Escaped, Problem, Severity, YELLOW};
use crate::statistics::Statistics;
use crate::{diagnose, run};

/// All that a job produced.
#[derive(Default)]
pub struct Report {
    pub events: Vec<Event>,
    pub statistics: Statistics,
}

pub enum Event {
    /// Bytes for the main output.
    Output(Vec<u8>),
    /// The file of an entry point for `--out-dir`. Once it is written, that entry point is done.
    File(PathBuf, Vec<u8>),
    /// A file of `--save`.
    Saved(PathBuf, Vec<u8>),
    /// What `--compare-each` found for the named entry point.
    Compared(String, Outcome),
    /// Text for standard error.
    Trace(String),
    Problem(Problem),
    HiddenWarning,
    /// An entry point is done.
    Translated,
    /// The file has no entry point of the wanted stage and name.
    Unmatched,
}

impl Event {
    fn held_bytes(&self) -> usize {
        match self {
            Event::Output(bytes) | Event::File(_, bytes) => bytes.capacity(),
            Event::Trace(text) => text.capacity(),
            _ => 0,
        }
    }
}

/// With `batch`, every matching entry point is taken. Without it, exactly one must match.
pub fn run(args: &Args, common: &Common, batch: bool, input: &Input) -> Report {
    let mut job = Job { args, common, batch, input, subject: input.name(), report: Report::default() };
    job.attempt(|job| match input::read(&input.path, &args.translation)? {
        Contents::Module(module) => job.module(module),
        Contents::Stored(shader) => job.stored(*shader),
    });
    job.report
}

struct Job<'a> {
    args: &'a Args,
    common: &'a Common,
    batch: bool,
    input: &'a Input,
    /// What messages are about: the file, and the entry point if the file has several.
    subject: String,
    report: Report,
}

impl Job<'_> {
    /// Reports the failure of `step`. A panic is our bug, but must not stop the other files.
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), Problem>) {
        let result = catch_unwind(AssertUnwindSafe(|| step(self)));
        if let Err(problem) = result.unwrap_or_else(|_| Err(Problem::bug("spirv2nir panicked"))) {
            self.report_problem(problem);
        }
    }

    fn report_problem(&mut self, problem: Problem) {
        let hidden = problem.severity == Severity::Warning && !self.args.verbose;
        self.report.events.push(if hidden {
            Event::HiddenWarning
        } else {
            Event::Problem(problem.about(&self.subject))
        });
    }

    fn stored(&mut self, shader: Shader) -> Result<(), Problem> {
        let (stage, entry) = (shader.stage(), entry_name(&shader).map(str::to_owned));
        if !self.args.selection.matches_stored(&shader) {
            if !self.input.found {
                let held = entry.map_or("a library".into(), |name| format!("{stage} {name}"));
                return Err(Problem::refusal(format!(
                    "no entry point matches: this stored shader holds {held}"
                )));
            }
            self.report.events.push(Event::Unmatched);
        } else if self.args.selection.list_entry_points {
            entry.iter().for_each(|name| self.list_entry_point(stage, name));
        } else {
            self.trace("loading", Some(&shader));
            return self.process(
                shader,
                Origin { module: &Module::new(&[], 0, false), entry: entry.as_deref(), index: None },
            );
        }
        Ok(())
    }

    fn module(&mut self, input::Module { words, warning }: input::Module) -> Result<(), Problem> {
        let (selection, max_words) = (&self.args.selection, self.args.translation.limit(Limit::ModuleWords));
        if let Some(warning) = warning {
            self.report_problem(warning);
        }
        if !selection.library {
            let all = spirv2nir::entry_points(&words)
                .map_err(|error| diagnose::refusal(&error, &Listing::new(&words)))?;
            let matching: Vec<_> =
                all.iter().enumerate().filter(|(_, entry)| selection.matches(entry)).collect();
            if matching.is_empty() && self.input.found && !all.is_empty() {
                self.report.events.push(Event::Unmatched);
                return Ok(());
            }
            let takes_all = self.batch || selection.list_entry_points;
            if matching.len() == 1 || (takes_all && !matching.is_empty()) {
                // An annotation needs the byte offsets of the whole module.
                let module = Module::new(&words, max_words, matching.len() > 1 && !self.args.annotate);
                return self.entry_points(&module, &matching, all.len() > 1);
            }
        }
        // Unless a library is wanted, the frontend refuses this and lists the candidates.
        let module = Module::new(&words, max_words, false);
        self.shader(Origin { module: &module, entry: None, index: None }, &self.args.options())
    }

    /// Processes the `chosen` entry points, each given with its number. `several` says whether the module has more than one.
    fn entry_points<'m>(
        &mut self,
        module: &'m Module<'m>,
        chosen: &[(usize, &'m EntryPoint)],
        several: bool,
    ) -> Result<(), Problem> {
        let mut held_bytes = 0;
        for (done, &(index, entry)) in chosen.iter().enumerate() {
            self.subject = self.input.name();
            if !self.args.selection.list_entry_points {
                module.check_work(chosen.len() - done, held_bytes)?;
            }
            let earlier = self.report.events.len();
            self.entry_point(module, entry, several.then_some(index));
            held_bytes += self.report.events[earlier..].iter().map(Event::held_bytes).sum::<usize>();
        }
        Ok(())
    }

    fn entry_point<'m>(&mut self, module: &'m Module<'m>, entry: &'m EntryPoint, index: Option<usize>) {
        let (file, stage, name) = (self.input.name(), entry.stage(), entry.name());
        if self.args.selection.list_entry_points {
            return self.list_entry_point(stage, name);
        }
        if index.is_some() {
            self.subject = format!("{file} ({stage} {name})");
        }
        let options = self.args.options().stage(stage).entry_point(name);
        self.attempt(|job| job.shader(Origin { module, entry: Some(name), index }, &options));
    }

    fn list_entry_point(&mut self, stage: Stage, name: &str) {
        let line = format!("{}\t{stage}\t{}\n", Escaped(&self.input.name()), Escaped(name));
        self.report.events.push(Event::Output(line.into_bytes()));
    }

    fn shader(&mut self, origin: Origin<'_>, options: &Options) -> Result<(), Problem> {
        let shader = self.translate(origin, options)?;
        self.process(shader, origin)
    }

    fn process(&mut self, mut shader: Shader, origin: Origin<'_>) -> Result<(), Problem> {
        if let Some(linked) = self.common.linked(shader.stage()) {
            shader = linked.clone();
            self.trace("link-stages", Some(&shader));
            validate(&shader, "link-stages")?;
        }
        let declared = self.args.interpretation.run.then(|| shader.clone());
        let mut comparer = self.args.interpretation.compare_each.then(|| Comparer::new(self.args, &shader));
        let passed = self.run_passes(&mut shader, comparer.as_mut());
        if let Some(comparer) = comparer.filter(|comparer| passed.is_ok() || comparer.is_different()) {
            self.report_comparison(comparer);
        }
        passed?;
        if let Some(declared) = declared {
            self.interpret(&declared, &shader)?;
        }
        if self.args.stats {
            self.report.statistics.count(origin.module.listing().instruction_count(), &shader);
        }
        if self.args.emit() != Emit::None {
            let shares_output = self.batch && self.args.out_dir.is_none();
            let bytes = emit::render(self.args, &shader, origin, &self.input.name(), shares_output)?;
            if let Some(folder) = &self.args.out_dir {
                self.report.events.push(Event::File(folder.join(self.file_name(origin.index)), bytes));
                return Ok(());
            }
            self.report.events.push(Event::Output(bytes));
        }
        self.report.events.push(Event::Translated);
        Ok(())
    }

    fn report_comparison(&mut self, comparer: Comparer) {
        let (outcome, notes) = comparer.finish();
        for note in notes {
            let line =
                format!("{}: {YELLOW}not compared:{YELLOW:#} {}\n", Escaped(&self.subject), Escaped(&note));
            self.report.events.push(Event::Trace(line));
        }
        self.report.events.push(Event::Compared(self.subject.clone(), outcome));
    }

    /// Does `--run`. Its warnings are about the results, so they show without `-v`.
    fn interpret(&mut self, declared: &Shader, shader: &Shader) -> Result<(), Problem> {
        run::run(self.args, declared, shader, &mut |event| {
            self.report.events.push(match event {
                Event::Problem(problem) => Event::Problem(problem.about(&self.subject)),
                event => event,
            })
        })
    }

    /// The name of a file of `--out-dir`. It has the entry point's number and not its name, so a module cannot choose a path.
    fn file_name(&self, index: Option<usize>) -> PathBuf {
        let mut name = self.input.relative.clone().into_os_string();
        name.push(index.map_or_else(String::new, |index| format!("-{index}")));
        name.push(self.args.emit().extension());
        name.into()
    }

    fn translate(&mut self, origin: Origin<'_>, options: &Options) -> Result<Shader, Problem> {
        let start = Instant::now();
        let (result, warnings) = origin.module.translate(origin.entry, options, self.args.verbose);
        self.report.statistics.time("translate", start.elapsed());
        for warning in &warnings {
            if self.args.verbose {
                self.report_problem(diagnose::warning(warning, origin.module.listing()));
            } else {
                self.report.events.push(Event::HiddenWarning);
            }
        }
        let shader = result.map_err(|error| diagnose::refusal(&error, origin.module.listing()))?;
        self.trace("translation", Some(&shader));
        validate(&shader, "translation")?;
        Ok(shader)
    }

    fn run_passes(
        &mut self,
        shader: &mut Shader,
        mut comparer: Option<&mut Comparer>,
    ) -> Result<(), Problem> {
        let passes = self.args.passes();
        if passes.is_empty() {
            return Ok(());
        }
        let (mut start, mut valid) = (Instant::now(), Ok(()));
        let result = passes::run_with(shader, &passes, &self.common.pass_options, &mut |step| {
            self.report.statistics.time(step.name(), start.elapsed());
            self.trace(step.name(), step.progress().then_some(step.shader()));
            if self.args.validate_each || comparer.is_some() {
                valid = validate(step.shader(), step.name());
            }
            if let Some(comparer) = comparer.as_mut().filter(|_| valid.is_ok() && step.progress()) {
                valid = comparer.check(step.name(), step.shader());
            }
            start = Instant::now();
            if valid.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        valid?;
        result.map_err(|error| diagnose::pass_refusal(&error))?;
        validate(shader, &passes)
    }

    /// Records the IR for `--print-after-each`. `shader` is `None` where the step changed nothing.
    fn trace(&mut self, step: &str, shader: Option<&Shader>) {
        if self.args.print_after_each {
            let (note, text) =
                shader.map_or((": no change", String::new()), |shader| ("", shader.to_string()));
            let heading = format!("{BOLD}// {} after {step}{note}{BOLD:#}", Escaped(&self.subject));
            self.report.events.push(Event::Trace(format!("{heading}\n{text}")));
        }
    }
}

fn validate(shader: &Shader, step: &str) -> Result<(), Problem> {
    shader.validate().map_err(|error| Problem::bug(format!("the IR is invalid after {step}: {error}")))
}
