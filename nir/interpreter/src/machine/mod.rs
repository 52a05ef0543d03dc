//! Executes a shader.
//!
//! `launch` forms the invocations into workgroups, and `schedule` runs the subgroups of one in turn. A [`Subgroup`] has
//! the control flow and the registers. `dispatch` hands each other instruction, one invocation at a time, to the module of
//! its family. Those modules are methods of [`Machine`], which holds what all invocations share, and they reach memory only
//! through `pointer` and `access`.

mod access;
mod cooperative;
mod dispatch;
mod driver;
mod events;
mod images;
mod interface;
mod launch;
mod output_lifetime;
mod pointer;
mod program;
mod promises;
mod raster;
mod rays;
mod schedule;
mod subgroup;
mod subgroup_ops;
mod system_values;
mod texture;
mod uses;
mod variables;
mod widened;

use std::collections::{BTreeMap, HashMap};

pub use driver::{Call, Driver};
use nir::Shader;
pub(crate) use program::Program;

use self::interface::Varying;
use self::launch::Workgroup;
use self::pointer::Pointers;
use self::subgroup::{Lane, Subgroup};
use crate::arithmetic::Arithmetic;
use crate::error::Result;
use crate::inputs::Launch;
use crate::memory::Layout;
use crate::random::Random;
use crate::resources::{MemoryId, Resources};
use crate::trace::Trace;
use crate::value::Scalar;
use crate::{Descriptor, Event, Inputs, Outputs};

/// What a run is for. That decides how it treats what the IR leaves open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The caller wants its results.
    Result,
    /// It gives a comparison's expected results.
    Baseline,
    /// It gives the results of a changed shader. Undefined bits are used as the junk that they hold: a pass may make it
    /// harder to see that a value is defined, and a value that really is undefined shows in the results.
    Changed,
    /// It gives other results that the baseline's shader may have. It draws float results and the order of invocations from
    /// this seed, and makes the outcome of a data race undefined.
    Variation(u64),
}

impl Purpose {
    /// One in this many float operations gets noise. Noise on all of them finds the widest range. But where early errors
    /// grow, it never comes near the original's values, so every second of the later variations spares most operations.
    fn noise_spacing(self) -> u64 {
        match self {
            Self::Variation(seed @ 32..) if seed % 2 == 1 => 2 << (seed / 2 % 4),
            _ => 1,
        }
    }
}

struct Machine<'a> {
    program: &'a Program<'a>,
    shader: &'a Shader,
    launch: Launch,
    purpose: Purpose,
    driver: Option<&'a dyn Driver>,
    trace: &'a mut Trace,
    resources: Resources,
    layout: Layout,
    pointers: Pointers,
    arithmetic: Arithmetic,
    /// In a variation, the source of its choices.
    choices: Option<Random>,
    workgroup: Workgroup,
    /// The descriptors that the running instruction has used so far, by the position of their source.
    descriptors_used: [Option<Descriptor>; 2],
    /// In a variation, the declaration through which each component of an output was first reached.
    output_owners: HashMap<(MemoryId, u64), Varying>,
    /// The size of each scalar that a variation has loaded as read-only.
    read_only_scalars: BTreeMap<(MemoryId, u64), u8>,
    events: Vec<Event>,
    event_operands: usize,
    steps: u64,
    registers: usize,
}

pub(crate) fn run<'a>(
    program: &'a Program<'a>,
    inputs: &Inputs,
    purpose: Purpose,
    driver: Option<&'a dyn Driver>,
    trace: &'a mut Trace,
) -> Result<Outputs> {
    let (shader, mut launch) = (program.shader, inputs.launch);
    launch.subgroup_size = shader.properties().subgroup_size().unwrap_or(launch.subgroup_size);
    let derivatives = nir::StageFlags::DERIVATIVE_QUADS | nir::StageFlags::DERIVATIVE_LINEAR;
    let has_quads =
        shader.stage() == nir::Stage::Fragment || shader.properties().flags().intersects(derivatives);
    let least = if has_quads { 4 } else { 1 };
    if !launch.subgroup_size.is_power_of_two() || !(least..=128).contains(&launch.subgroup_size) {
        return Err(error!(
            InvalidInputs,
            "the subgroup size {} is no power of two from {least} to 128", launch.subgroup_size
        ));
    }
    let random = |stream: u32| match purpose {
        Purpose::Variation(seed) => Some(Random::keyed((seed, stream))),
        _ => None,
    };
    let mut machine = Machine {
        program,
        shader,
        launch,
        purpose,
        driver,
        trace,
        resources: inputs.resources.clone(),
        layout: Layout::new(shader, launch.subgroup_size),
        pointers: Pointers::default(),
        arithmetic: Arithmetic::new(shader, random(0), purpose.noise_spacing()),
        choices: random(1),
        workgroup: Workgroup::default(),
        descriptors_used: [None; 2],
        output_owners: HashMap::new(),
        read_only_scalars: BTreeMap::new(),
        events: Vec::new(),
        event_operands: 0,
        steps: 0,
        registers: 0,
    };
    machine.launch_all()?;
    machine.events.sort_by_key(|event| event.invocation);
    Ok(Outputs { resources: machine.resources, events: machine.events, steps: machine.steps })
}

impl Machine<'_> {
    /// Counts work against the step limit. Every loop whose length the shader decides calls this.
    fn charge(&mut self, steps: u64) -> Result {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.launch.step_limit {
            return Err(error!(Limit, "the run passed the limit of {} steps", self.launch.step_limit));
        }
        Ok(())
    }

    /// The bits of a value that the shader may not leave undefined. `role` says what it is used as.
    fn require_defined(&self, scalar: Scalar, role: &str) -> Result<u64> {
        if !scalar.is_defined() && self.purpose != Purpose::Changed {
            return Err(error!(UndefinedValue, "{role} is undefined"));
        }
        Ok(scalar.bits)
    }

    /// In a variation, a random number below `count`, and otherwise 0.
    fn choose(&mut self, count: u64) -> u64 {
        self.choices.as_mut().map_or(0, |choices| choices.below(count))
    }
}

/// The error for an intrinsic that only a driver can implement.
fn unsupported(shader: &Shader, intrinsic: nir::Intrinsic<'_>) -> crate::Error {
    let name = shader.intrinsic_info(intrinsic.op()).map_or("an intrinsic", |info| info.name());
    error!(Unsupported, "{name} needs a driver's callback")
}
