//! The extensions and features that the layer hides from the program.
//!
//! A program that saw them could send shaders that the frontend refuses, or that bypass the layer. The frontend itself
//! is asked which capabilities it accepts, so one that it gains shows its features without a change here.

mod table;

use std::ffi::{CStr, c_void};
use std::sync::LazyLock;

use ash::vk;
use spirv::{AddressingModel, ExecutionModel, MemoryModel, Op};

use crate::raw;
use table::EXTENSIONS;

pub static HIDDEN: LazyLock<Hidden> = LazyLock::new(|| Hidden::new(frontend_accepts));

#[derive(Default)]
pub struct Hidden {
    extensions: Vec<&'static CStr>,
    features: Vec<Feature>,
}

/// One member of a feature structure.
struct Feature {
    extension: &'static CStr,
    structure: vk::StructureType,
    position: usize,
}

impl Hidden {
    /// Hides a feature if any capability that comes with it is refused, and an extension if nothing of it is left.
    fn new(accepts: impl Fn(u32) -> bool) -> Self {
        let is_refused = |capabilities: &[u32]| capabilities.iter().any(|&capability| !accepts(capability));
        let mut hidden = Self::default();
        for extension in EXTENSIONS {
            let mut is_unusable = is_refused(extension.needs);
            if let Some((structure, members)) = extension.structure {
                let refused = extension.features.iter().filter(|feature| is_refused(feature.1));
                let positions: Vec<usize> = if is_unusable {
                    (0..members).collect()
                } else {
                    refused.map(|feature| feature.0).collect()
                };
                is_unusable = positions.len() == members;
                let feature = |position| Feature { extension: extension.name, structure, position };
                hidden.features.extend(positions.into_iter().map(feature));
            }
            if is_unusable {
                hidden.extensions.push(extension.name);
            }
        }
        hidden
    }

    pub fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.contains(&name)
    }

    /// Clears the hidden features in the chain that a query has filled.
    pub unsafe fn clear_features(&self, chain: *mut c_void) {
        // SAFETY: the chain is valid and writable.
        unsafe {
            for (_, member) in self.members_in(chain) {
                *member = vk::FALSE;
            }
        }
    }

    /// The extension of the first hidden feature that a chain asks for.
    pub unsafe fn requested_feature(&self, chain: *const c_void) -> Option<&'static CStr> {
        // SAFETY: the chain is valid.
        unsafe { self.members_in(chain).find(|&(_, member)| *member != vk::FALSE) }.map(|found| found.0)
    }

    /// The address of each hidden feature in a chain, with its extension.
    unsafe fn members_in(
        &self,
        chain: *const c_void,
    ) -> impl Iterator<Item = (&'static CStr, *mut vk::Bool32)> {
        self.features.iter().flat_map(move |feature| {
            // SAFETY: the chain is valid.
            let structures = unsafe { raw::chained(chain, feature.structure) };
            structures.map(|structure| (feature.extension, raw::feature(structure, feature.position)))
        })
    }
}

/// Translates an empty compute shader that declares the capability.
fn frontend_accepts(capability: u32) -> bool {
    let [void, function_type, main, label, bound] = [1, 2, 3, 4, 5];
    let instructions: [(Op, &[u32]); 9] = [
        (Op::Capability, &[capability]),
        (Op::MemoryModel, &[AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32]),
        (Op::EntryPoint, &[ExecutionModel::GLCompute as u32, main, u32::from(b'm')]),
        (Op::TypeVoid, &[void]),
        (Op::TypeFunction, &[function_type, void]),
        (Op::Function, &[void, main, 0, function_type]),
        (Op::Label, &[label]),
        (Op::Return, &[]),
        (Op::FunctionEnd, &[]),
    ];
    let mut module = vec![spirv::MAGIC_NUMBER, 0x0001_0600, 0, bound, 0];
    for (op, operands) in instructions {
        module.push((operands.len() as u32 + 1) << 16 | op as u32);
        module.extend(operands);
    }
    spirv2nir::translate(&module, &spirv2nir::Options::new()).is_ok()
}

#[cfg(test)]
mod tests {
    use spirv::Capability::*;

    use super::*;

    fn positions(hidden: &Hidden, extension: &CStr) -> Vec<usize> {
        hidden.features.iter().filter(|it| it.extension == extension).map(|it| it.position).collect()
    }

    #[test]
    fn the_frontend_tells_what_it_accepts() {
        assert!(frontend_accepts(Shader as u32) && frontend_accepts(CooperativeMatrixConversionsNV as u32));
        assert!(!frontend_accepts(Pipes as u32) && !frontend_accepts(u32::MAX));
    }

    #[test]
    fn an_extension_stays_while_one_of_its_features_does() {
        let spheres = c"VK_NV_ray_tracing_linear_swept_spheres";
        let hidden = Hidden::new(|capability| capability == RayTracingSpheresGeometryNV as u32);
        assert_eq!((hidden.has_extension(spheres), positions(&hidden, spheres)), (false, vec![1]));
        let hidden = Hidden::new(|_| false);
        assert_eq!((hidden.has_extension(spheres), positions(&hidden, spheres)), (true, vec![0, 1]));
    }

    #[test]
    fn a_capability_of_the_whole_extension_decides_all_its_features() {
        let matrices = c"VK_NV_cooperative_matrix";
        let hidden = Hidden::new(|capability| capability != CooperativeMatrixNV as u32);
        assert_eq!((hidden.has_extension(matrices), positions(&hidden, matrices)), (true, vec![0, 1]));
        let hidden = Hidden::new(|capability| capability == CooperativeMatrixNV as u32);
        assert_eq!((hidden.has_extension(matrices), positions(&hidden, matrices)), (false, vec![]));
    }
}
