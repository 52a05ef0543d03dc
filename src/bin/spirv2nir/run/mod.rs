//! `--run`: interprets one shader on what the command line gives it.
//!
//! `args` and `syntax` parse the flags. `resources` binds buffers, images and samplers, and `attributes` sets the inputs
//! that `varyings` finds. After the run, `print` and `save` deliver the results, or `diagnose` explains the error.
//! Images pass between `picture`, which knows PNG, and `texels`, which knows the shader's formats.

mod args;
mod attributes;
mod diagnose;
mod picture;
mod print;
mod resources;
mod save;
mod syntax;
mod texels;
mod varyings;

pub use args::{Interpretation, RunArgs};

use nir_interpreter::{Inputs, Interpreter, Outputs};
use spirv2nir::nir::{Shader, Stage};

use crate::args::Args;
use crate::job::Event;
use crate::problem::{Escaped, Problem};
use resources::Resources;
use syntax::{Invocation, Saved};
use varyings::Varyings;

/// The most bytes in one buffer or image, which is all the memory that the interpreter allows a run.
const MOST_BYTES: usize = 64 << 20;

/// The viewport of a fragment shader whose output is saved, unless `--viewport` gives one.
const PICTURE_VIEWPORT: [u32; 2] = [256, 256];

/// How many invocations run. Which field counts depends on the stage.
#[derive(Clone, Copy)]
struct Launch {
    invocations: u32,
    viewport: [u32; 2],
}

/// A run that came to its end.
struct Finished<'a> {
    flags: &'a RunArgs,
    declared: &'a Shader,
    launch: Launch,
    resources: Resources,
    varyings: Varyings,
    outputs: Outputs,
}

/// Runs `shader`, and reports its output, files and warnings as events.
///
/// `declared` is the shader as it was translated. The flags are read against its interface, so that they mean the same
/// whatever the passes have removed.
pub fn run(
    args: &Args,
    declared: &Shader,
    shader: &Shader,
    report: &mut dyn FnMut(Event),
) -> Result<(), Problem> {
    let (flags, varyings) = (&args.run, Varyings::new(declared));
    warn_of_ignored_flags(flags, declared.stage(), report);
    let launch = Launch {
        invocations: flags.invocations.unwrap_or_else(|| attributes::vertex_count(flags, &varyings)),
        viewport: flags.viewport.unwrap_or(if saves_fragments(flags) { PICTURE_VIEWPORT } else { [1, 1] }),
    };
    let mut inputs = configure(args, launch);
    let resources = Resources::bind(flags, declared, &mut inputs)?;
    attributes::set(flags, declared.stage(), &varyings, launch.invocations, &mut inputs)?;
    save::check(flags, declared.stage(), &resources, &varyings)?;

    let traced = flags.trace.map(|invocation| launch.number_of(invocation, declared.stage())).transpose()?;
    let outputs = interpret(shader, &inputs, traced, report)?;
    let finished = Finished { flags, declared, launch, resources, varyings, outputs };
    report(Event::Output(print::results(&finished).into_bytes()));
    for warning in diagnose::undefined_results(&finished) {
        report(Event::Problem(warning));
    }
    for request in &flags.save {
        report(Event::Saved(request.path.clone(), save::contents(&finished, request.source)?));
    }
    Ok(())
}

fn saves_fragments(flags: &RunArgs) -> bool {
    flags.save.iter().any(|save| matches!(save.source, Saved::FragmentOutput(_)))
}

/// Whether a stage's invocations each have a vertex or a ray of their own, so that `--invocations` counts them.
fn has_independent_invocations(stage: Stage) -> bool {
    matches!(stage, Stage::Vertex | Stage::TessEval) || stage.is_ray_tracing()
}

fn warn_of_ignored_flags(flags: &RunArgs, stage: Stage, report: &mut dyn FnMut(Event)) {
    for (flag, is_given, applies) in [
        ("--groups", flags.groups.is_some(), stage.has_workgroups()),
        ("--invocations", flags.invocations.is_some(), has_independent_invocations(stage)),
        ("--viewport", flags.viewport.is_some(), stage == Stage::Fragment),
    ] {
        if is_given && !applies {
            report(Event::Problem(Problem::warning(format!("{flag} has no effect on a {stage} shader"))));
        }
    }
}

/// Inputs with the launch and the machine set, and nothing bound yet.
fn configure(args: &Args, launch: Launch) -> Inputs {
    let mut inputs = Inputs::new();
    inputs.set_invocations(launch.invocations);
    inputs.set_viewport(launch.viewport[0], launch.viewport[1]);
    inputs.set_robust_access(args.run.robust_access);
    if let Some(groups) = args.run.groups {
        inputs.set_groups(groups);
    }
    if let Some(size) = args.workgroup_size() {
        inputs.set_workgroup_size(size);
    }
    if let Some(size) = args.subgroup_size() {
        inputs.set_subgroup_size(size);
    }
    if let Some(steps) = args.interpretation.step_limit {
        inputs.set_step_limit(steps);
    }
    inputs
}

impl Launch {
    fn number_of(self, invocation: Invocation, stage: Stage) -> Result<u32, Problem> {
        let [width, height] = self.viewport;
        match invocation {
            Invocation::Number(number) => Ok(number),
            Invocation::Pixel(_) if stage != Stage::Fragment => {
                Err(Problem::refusal(format!("--trace names a pixel, and this is a {stage} shader"))
                    .hint("give the number of an invocation"))
            }
            Invocation::Pixel([x, y]) if x < width && y < height => Ok(y * width + x),
            Invocation::Pixel([x, y]) => Err(Problem::refusal(format!(
                "the pixel {x},{y} lies outside the viewport of {width}x{height}"
            ))
            .hint("set its size with --viewport WxH")),
        }
    }
}

/// Runs the shader. Its messages and its trace are reported even if it fails, which is when they help most.
fn interpret(
    shader: &Shader,
    inputs: &Inputs,
    traced: Option<u32>,
    report: &mut dyn FnMut(Event),
) -> Result<Outputs, Problem> {
    let failure = |error| diagnose::failure(&error, shader, traced);
    let mut interpreter = Interpreter::new(shader).map_err(failure)?;
    if let Some(invocation) = traced {
        interpreter.trace_invocation(invocation);
    }
    let result = interpreter.run(inputs);
    let lines = interpreter.messages().flat_map(str::lines);
    report(Event::Trace(lines.map(|line| format!("{}\n", Escaped(line))).collect()));
    if let Some(invocation) = traced {
        let trace = interpreter.trace().to_string();
        report(if trace == shader.to_string() {
            Event::Problem(Problem::warning(format!(
                "invocation {invocation} did not run, or computed nothing"
            )))
        } else {
            Event::Trace(trace)
        });
    }
    result.map_err(failure)
}
