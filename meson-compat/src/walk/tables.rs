//! What is worked out for one generation of a shader, each part when it is first asked for.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use spirv2nir::nir::analysis::{CapturedOutput, ShaderInfo, TransformFeedback};
use spirv2nir::nir::{self, Constant, FunctionId, Layouts, VariableId};

use super::View;
use super::analyses::Analyses;

#[derive(Default)]
pub(crate) struct Tables {
    first_instrs: OnceLock<Vec<u32>>,
    variables: OnceLock<Vec<VariableId>>,
    constants: OnceLock<BTreeSet<Constant>>,
    info: OnceLock<ShaderInfo>,
    captured: OnceLock<Option<Vec<CapturedOutput>>>,
    layouts: OnceLock<Layouts>,
    analyses: OnceLock<Vec<Analyses>>,
}

/// A builder adds declarations within one generation.
impl Tables {
    pub(crate) fn note_new_type(&mut self) {
        self.layouts.take();
    }

    pub(crate) fn note_new_constant(&mut self, shader: &nir::Shader, constant: Constant) {
        let mut known = self.constants.take().unwrap_or_else(|| reachable_constants(shader));
        known.insert(constant);
        self.constants = known.into();
    }
}

impl<'a> View<'a> {
    /// The number of each function's first instruction, and then the count of all.
    pub(crate) fn first_instrs(self) -> &'a [u32] {
        self.tables.first_instrs.get_or_init(|| {
            let bounds = self.shader.function_ids().map(|id| self.shader.function(id).body().bound() as u32);
            let ends = bounds.scan(0_u32, |count, bound| {
                *count = count.saturating_add(bound);
                Some(*count)
            });
            std::iter::once(0).chain(ends).collect()
        })
    }

    pub(super) fn variables(self) -> &'a [VariableId] {
        self.tables.variables.get_or_init(|| self.shader.variables().map(|(id, _)| id).collect())
    }

    /// The constants that a handle may name.
    pub(super) fn constants(self) -> &'a BTreeSet<Constant> {
        self.tables.constants.get_or_init(|| reachable_constants(self.shader))
    }

    pub(super) fn info(self) -> &'a ShaderInfo {
        self.tables.info.get_or_init(|| ShaderInfo::new(self.shader))
    }

    /// `None` if the outputs have too many parts to list.
    pub(super) fn captured(self) -> Option<&'a [CapturedOutput]> {
        let list = || TransformFeedback::new(self.shader).map(|table| table.outputs().collect());
        self.tables.captured.get_or_init(list).as_deref()
    }

    pub(super) fn layouts(self) -> &'a Layouts {
        self.tables.layouts.get_or_init(|| Layouts::new(self.shader))
    }

    pub(super) fn analyses(self, function: FunctionId) -> &'a Analyses {
        let empty = || self.shader.function_ids().map(|_| Analyses::default()).collect();
        &self.tables.analyses.get_or_init(empty)[function.index()]
    }
}

fn reachable_constants(shader: &nir::Shader) -> BTreeSet<Constant> {
    let mut found = BTreeSet::new();
    let mut work: Vec<_> = shader.variables().filter_map(|(_, variable)| variable.initializer()).collect();
    while let Some(constant) = work.pop() {
        match found.insert(constant).then(|| shader.constant_kind(constant)) {
            Some(nir::ConstantKind::Splat(part)) => work.push(part),
            Some(nir::ConstantKind::Aggregate(count)) => {
                work.extend((0..count).filter_map(|at| shader.constant_part(constant, at)))
            }
            _ => {}
        }
    }
    found
}
