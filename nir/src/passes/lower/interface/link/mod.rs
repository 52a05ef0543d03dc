//! Linking the stages of a graphics pipeline, like `nir_opt_varyings`.
//!
//! It works on lowered accesses, one [`Cell`](cells::Cell) at a time, in three sweeps over the pairs of stages:
//!
//! 1. From first to last, [`forward`] passes constants and duplicates on, so that one can travel through all stages.
//! 2. From last to first, [`unread`] removes the stores that nothing reads, which may leave inputs unread in turn.
//! 3. [`pack`] moves what is left to the lowest locations, and declares variables for it.
//!
//! A stage that has changed is optimised before the next pair is looked at. Built-ins are left alone.

mod cells;
mod forward;
mod pack;
mod unread;

use crate::passes::optimize::to_fixed_point;
use crate::passes::runner::Runner;
use crate::passes::{Error, ErrorKind, Options};
use crate::{Shader, Stage};

record! {
    /// How many components the outputs at a location had, in all stages that another follows. A 64-bit number is two.
    #[derive(Default)]
    pub struct VaryingCounts {
        /// Those that were declared before linking.
        before: u32,
        /// Those that are declared after it.
        after: u32,
    }
}

/// The stages in the order in which they run, each with those that may follow it.
const SUCCESSORS: [(Stage, &[Stage]); 7] = [
    (Stage::Vertex, &[Stage::TessControl, Stage::Geometry, Stage::Fragment]),
    (Stage::TessControl, &[Stage::TessEval]),
    (Stage::TessEval, &[Stage::Geometry, Stage::Fragment]),
    (Stage::Geometry, &[Stage::Fragment]),
    (Stage::Task, &[Stage::Mesh]),
    (Stage::Mesh, &[Stage::Fragment]),
    (Stage::Fragment, &[]),
];

/// Links consecutive stages of one graphics pipeline, given in any order.
///
/// It removes the components of outputs that the next stage does not read, passes constants and duplicates across, and
/// packs the rest into the lowest locations. What transform feedback captures stays where it is, as do built-ins, the
/// inputs of the first stage and the outputs of the last. An input that no store reaches becomes 0.
///
/// Each stage comes back optimised, with its inputs and outputs lowered, and is ready for [`finalize`](crate::passes::finalize()).
/// It then works only with the others.
///
/// ```
/// # use nir::*;
/// # let stage = |stage, mode| {
/// #     let mut shader = Shader::new(stage);
/// #     let main = shader.add_function(Function::new(&[]));
/// #     shader.set_entry_point(main);
/// #     shader.add_variable(Variable::new(mode, Type::FLOAT32).with_decorations(Decorations::new().with_location(0)));
/// #     shader
/// # };
/// # let (mut vertex, mut fragment) = (stage(Stage::Vertex, Mode::ShaderOut), stage(Stage::Fragment, Mode::ShaderIn));
/// let counts = passes::link_stages(&mut [&mut vertex, &mut fragment], &passes::Options::new())?;
/// assert_eq!((counts.before(), counts.after()), (1, 0));
/// # Ok::<(), passes::Error>(())
/// ```
///
/// # Errors
/// [`ErrorKind::Unsupported`] if the shaders are not consecutive stages or have per-view outputs, or any error of a pass.
/// No shader has then changed.
pub fn link_stages(stages: &mut [&mut Shader], options: &Options) -> Result<VaryingCounts, Error> {
    let mut link_copies = || {
        let order = in_order(stages)?;
        let mut copies: Vec<Shader> = order.iter().map(|&position| stages[position].clone()).collect();
        let counts = link(&mut copies, options)?;
        order.into_iter().zip(copies).for_each(|(position, linked)| *stages[position] = linked);
        Ok(counts)
    };
    link_copies().map_err(|error: Error| error.in_pass("link-stages"))
}

/// The positions of the stages, in the order in which they run.
fn in_order(stages: &[&mut Shader]) -> Result<Vec<usize>, Error> {
    let refuse = |message| Error::new(ErrorKind::Unsupported, message);
    let ranked = stages.iter().enumerate().map(|(position, shader)| {
        let rank = SUCCESSORS
            .iter()
            .position(|row| row.0 == shader.stage())
            .filter(|_| shader.entry_point().is_some());
        Ok((
            rank.ok_or_else(|| {
                refuse(format!("this {} shader is no stage of a graphics pipeline", shader.stage()))
            })?,
            position,
        ))
    });
    if stages.iter().any(|shader| shader.variables().any(|(_, output)| output.is_per_view(shader))) {
        return Err(refuse("a stage with per-view outputs cannot be linked".into()));
    }
    let mut ranked: Vec<(usize, usize)> = ranked.collect::<Result<_, Error>>()?;
    ranked.sort_unstable();
    for pair in ranked.windows(2) {
        let ((first, successors), (second, _)) = (SUCCESSORS[pair[0].0], SUCCESSORS[pair[1].0]);
        if !successors.contains(&second) {
            return Err(refuse(format!("the stage {second} cannot follow the stage {first}")));
        }
    }
    Ok(ranked.into_iter().map(|(_, position)| position).collect())
}

fn link(stages: &mut [Shader], options: &Options) -> Result<VaryingCounts, Error> {
    let optimize = |shader: &mut Shader, first: &str| {
        let hooks = &mut ();
        let runner = &mut Runner::new(shader, options, hooks);
        runner.run(first).and_then(|_| to_fixed_point(runner))
    };
    for shader in stages.iter_mut() {
        // Unrolling comes first, because it makes the indices of arrays constant.
        optimize(shader, "ssa")?;
        optimize(shader, "lower-input-selects,lower-io")?;
    }
    let pairs = 0..stages.len().saturating_sub(1);
    for first in pairs.clone() {
        let (producer, consumer) = pair(stages, first);
        if forward::run(producer, consumer)? {
            optimize(consumer, "")?;
            forward::keep_equalities(consumer);
        }
    }
    for first in pairs.clone().rev() {
        let (producer, consumer) = pair(stages, first);
        if unread::run(producer, consumer)? {
            optimize(producer, "")?;
        }
    }
    let mut counts = VaryingCounts::default();
    for first in pairs {
        let (producer, consumer) = pair(stages, first);
        counts.before += cells::declared_components(producer)?;
        pack::run(producer, consumer)?;
        counts.after += cells::declared_components(producer)?;
    }
    for shader in stages {
        optimize(shader, "")?;
    }
    Ok(counts)
}

fn pair(stages: &mut [Shader], first: usize) -> (&mut Shader, &mut Shader) {
    let (earlier, later) = stages.split_at_mut(first + 1);
    (&mut earlier[first], &mut later[0])
}
