//! Listing a module's entry points, and choosing one.

use nir::Stage;
use spirv::{ExecutionModel, Op};

use super::{Error, Options};
use crate::error::{RawError, Result};
use crate::words::{self, HEADER_WORDS, Header, Inst, Text};

/// An entry point that a module declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    name: String,
    stage: Stage,
}

impl EntryPoint {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The stage.
    pub fn stage(&self) -> Stage {
        self.stage
    }
}

/// The entry points of a module, in its order. Those of an unknown execution model are left out.
///
/// ```
/// use spirv2nir::{Options, entry_points, translate};
///
/// # let bytes = std::fs::read("examples/shaders/blur.comp.spv")?;
/// # let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
/// for entry in entry_points(&words)? {
///     let shader = translate(&words, &Options::new().stage(entry.stage()).entry_point(entry.name()))?;
///     assert_eq!((entry.name(), shader.stage().name()), ("main", "cs"));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the header or an instruction up to the last entry point is malformed. The rest is not read.
pub fn entry_points(words: &[u32]) -> Result<Vec<EntryPoint>, Error> {
    let (mut found, mut at) = (Vec::new(), 0);
    let mut list = |entry: EntryDeclaration<'_>| {
        found.push(EntryPoint { name: entry.name.decode(), stage: entry.stage })
    };
    let result = Header::read(words).and_then(|_| EntryDeclaration::for_each(words, &mut at, &mut list));
    result.map_err(|error| Error::new(error, words, at))?;
    Ok(found)
}

const STAGES: [(ExecutionModel, Stage); 17] = [
    (ExecutionModel::Vertex, Stage::Vertex),
    (ExecutionModel::Fragment, Stage::Fragment),
    (ExecutionModel::GLCompute, Stage::Compute),
    (ExecutionModel::TessellationControl, Stage::TessControl),
    (ExecutionModel::TessellationEvaluation, Stage::TessEval),
    (ExecutionModel::Geometry, Stage::Geometry),
    (ExecutionModel::Kernel, Stage::Kernel),
    (ExecutionModel::TaskEXT, Stage::Task),
    (ExecutionModel::TaskNV, Stage::Task),
    (ExecutionModel::MeshEXT, Stage::Mesh),
    (ExecutionModel::MeshNV, Stage::Mesh),
    (ExecutionModel::RayGenerationKHR, Stage::RayGen),
    (ExecutionModel::AnyHitKHR, Stage::AnyHit),
    (ExecutionModel::ClosestHitKHR, Stage::ClosestHit),
    (ExecutionModel::MissKHR, Stage::Miss),
    (ExecutionModel::IntersectionKHR, Stage::Intersection),
    (ExecutionModel::CallableKHR, Stage::Callable),
];

/// An `OpEntryPoint`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EntryDeclaration<'a> {
    pub(crate) stage: Stage,
    /// Whether it is a task or mesh shader of NVIDIA's extension.
    pub(crate) is_nv_mesh: bool,
    pub(crate) function: u32,
    pub(crate) name: Text<'a>,
    pub(crate) interface: &'a [u32],
}

impl<'a> EntryDeclaration<'a> {
    /// Visits the entry points, keeping `at` on the instruction that is being read.
    fn for_each(words: &'a [u32], at: &mut usize, visit: &mut impl FnMut(Self)) -> Result {
        let (mut rest, mut seen_any) = (words.get(HEADER_WORDS..).unwrap_or_default(), false);
        while let Some((inst, after)) = Inst::take(rest) {
            if inst.is(Op::EntryPoint) {
                *at = words.len() - rest.len();
                let ([model, function], rest) = inst.split()?;
                let (name, interface) = Text::split(rest);
                if let Some(&(_, stage)) = STAGES.iter().find(|(known, _)| *known as u32 == model) {
                    let is_nv_mesh =
                        model == ExecutionModel::TaskNV as u32 || model == ExecutionModel::MeshNV as u32;
                    visit(Self { stage, is_nv_mesh, function, name, interface });
                }
                (*at, seen_any) = (0, true);
            } else if inst.is(Op::Function) || seen_any && !inst.is(Op::ExecutionMode) {
                return Ok(());
            }
            rest = after;
        }
        if rest.first().is_some_and(|&first| first != 0) {
            *at = words.len() - rest.len();
            return Err(words::unreadable(words, *at));
        }
        Ok(())
    }

    /// The stand-in for an entry point when a library is translated. It has only a stage, which decides whose rules
    /// apply.
    pub(crate) fn of_library(words: &[u32], options: &Options) -> Self {
        let mut capabilities = words::instructions(words).take_while(|(_, inst)| inst.is(Op::Capability));
        let is_kernel = capabilities.any(|(_, inst)| inst.operands == [spirv::Capability::Kernel as u32]);
        let stage = options.stage.unwrap_or(if is_kernel { Stage::Kernel } else { Stage::Compute });
        Self { stage, is_nv_mesh: false, function: 0, name: Text(&[]), interface: &[] }
    }

    /// The one entry point that matches the options.
    pub(crate) fn choose(words: &'a [u32], options: &Options, at: &mut usize) -> Result<Self> {
        let (mut chosen, mut matches) = (None, 0);
        Self::for_each(words, at, &mut |entry: Self| {
            let named = options.entry_point.as_ref().is_none_or(|name| entry.name.is(name));
            if named && options.stage.is_none_or(|stage| stage == entry.stage) {
                (chosen, matches) = (Some(entry), matches + 1);
            }
        })?;
        chosen.filter(|_| matches == 1).ok_or_else(|| no_choice(words, options, matches))
    }
}

/// The error for options that match no entry point, or several. It lists the candidates.
#[cold]
fn no_choice(words: &[u32], options: &Options, matches: usize) -> RawError {
    const MOST_LISTED: usize = 32;
    let all = entry_points(words).unwrap_or_default();
    if all.is_empty() {
        let declares_some = words::instructions(words).any(|(_, inst)| inst.is(Op::EntryPoint));
        return error!(
            EntryPoint,
            "the module has no entry point{}",
            if declares_some { " of a known stage" } else { "" }
        );
    }
    let listed: Vec<_> =
        all.iter().take(MOST_LISTED).map(|entry| format!("{} {:?}", entry.stage, entry.name)).collect();
    let candidates = listed.join(", ") + if all.len() > MOST_LISTED { ", ..." } else { "" };
    if matches > 1 {
        return error!(
            EntryPoint,
            "{matches} entry points match, so give a stage and a name; the module has {candidates}"
        );
    }
    let stage = options.stage.map(|stage| format!(" {stage}")).unwrap_or_default();
    let name = options.entry_point.as_ref().map(|name| format!(" {name:?}")).unwrap_or_default();
    error!(EntryPoint, "there is no{stage} entry point{name}; the module has {candidates}")
}
