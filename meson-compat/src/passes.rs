//! Lists and runs passes, including those that take a second shader or a callback.

use std::ops::ControlFlow;

use spirv2nir::nir::{self, Builder, Value, passes};

use crate::diagnostic::{ErrorOut, Text, reporting};
use crate::pointers::{Char, In, Object, Out, UserData};
use crate::shader::Shader;
use crate::status::{Result, Status};
use crate::target::{self, Target};

type Outcome = std::result::Result<bool, passes::Error>;

pub(crate) fn run(
    shader: Object<Shader>,
    progress: Option<&Out<bool>>,
    error: &ErrorOut,
    pass: impl FnOnce(&mut nir::Shader) -> Result<Outcome>,
) -> Result {
    let report = |changed| progress.map_or(Ok(()), |progress| progress.set_optional(|| changed));
    reporting(error, || {
        report(false)?;
        let changed = shader.with(|shader| shader.change(pass)?)??;
        Ok(report(changed)?)
    })
}

/// A second shader that a pass reads while it changes the first.
fn other<'a>(shader: &Object<Shader>, other: &'a In<Shader>) -> Result<&'a nir::Shader> {
    if shader.is(other) { Err(Status::InvalidHandle) } else { other.get()?.get() }
}

impl From<passes::Descriptor> for DescriptorDesc {
    fn from(descriptor: passes::Descriptor) -> Self {
        Self {
            set: descriptor.set(),
            binding: descriptor.binding(),
            descriptor_type: descriptor.descriptor_type().number(),
            count: descriptor.count(),
            resource_type: descriptor.resource_type().number(),
        }
    }
}

impl LayoutCallback {
    /// Builds the number that the pipeline layout gives a descriptor.
    pub(crate) fn number(
        self,
        b: &mut Builder<'_>,
        descriptor: passes::Descriptor,
        user_data: UserData,
    ) -> Value {
        let (desc, mut base, mut stride) = (descriptor.into(), 0, 1);
        let mut ask = |desc, base| Out::lend(&mut stride, |stride| self.call(user_data, desc, base, stride));
        In::lend(&desc, |desc| Out::lend(&mut base, |base| ask(desc, base))).ok();
        let offset = b.imul_imm(descriptor.index(), stride.into());
        b.iadd_imm(offset, base.into())
    }
}

c_api! {
    structs {
        /// A pass, a pipeline of passes, or a setting that a list of passes can hold as `name=value`.
        PassDesc "spirv2nir_pass_desc" {
            name: Text,
            summary: Text,
            is_pipeline: bool,
            is_setting: bool,
        }

        /// The components of the outputs at a location, in all stages that another follows. A 64-bit number is two.
        VaryingCountsDesc "spirv2nir_varying_counts_desc" {
            before: u32,
            after: u32,
        }

        /// A descriptor, or an array of them, that the code uses.
        DescriptorDesc "spirv2nir_descriptor_desc" {
            set: u32,
            binding: u32,
            /// A spirv2nir_descriptor_type, whose numbers are Vulkan's.
            descriptor_type: u32,
            /// 0 if the pipeline layout decides.
            count: u32,
            /// A spirv2nir_resource_type, whose numbers are those of VkSpirvResourceTypeFlagBitsEXT.
            resource_type: u32,
        }
    }
    callbacks {
        /// Says where a binding lies: its element i becomes `*base + i * *stride`.
        LayoutCallback "spirv2nir_layout_callback" (
            user_data: UserData, descriptor: In<DescriptorDesc>, base: Out<u32>, stride: Out<u32>
        );
    }
    functions {
        /// Describes the pass or setting at an index, which counts up from 0 until it is out of range.
        fn spirv2nir_get_pass(index: u32, desc: Out<PassDesc>, desc_size: usize) {
            let describe = |name: &str, summary: &str, is_pipeline, is_setting| {
                PassDesc { name: name.into(), summary: summary.into(), is_pipeline, is_setting }
            };
            let passes = passes::all().map(|pass| describe(pass.name(), pass.summary(), pass.is_pipeline(), false));
            let settings = passes::settings().map(|setting| describe(setting.name(), setting.summary(), false, true));
            desc.fill(desc_size, passes.chain(settings).nth(index as usize).ok_or(Status::OutOfRange)?)
        }

        /// Runs a comma-separated list, such as "optimize,explicit-io,without=fdiv,robust=ssbo". `progress` may be
        /// null. If a pass fails, the shader stays valid and keeps its meaning.
        fn spirv2nir_shader_run_passes(shader: Object<Shader>, list: In<Char>, progress: Out<bool>, error: ErrorOut) {
            run(shader, Some(&progress), &error, |shader| Ok(passes::run(shader, list.text()?)))
        }

        /// The same for a target, which may be null.
        fn spirv2nir_shader_run_passes_for(
            shader: Object<Shader>,
            target: In<Target>,
            list: In<Char>,
            progress: Out<bool>,
            error: ErrorOut,
        ) {
            run(shader, Some(&progress), &error, |shader| {
                let options = target::options_for(target.optional()?);
                Ok(passes::run_with(shader, list.text()?, &options, &mut |_| ControlFlow::Continue(())))
            })
        }

        /// Links consecutive stages of one graphics pipeline, given in any order, as docs/optimization.md describes. The
        /// target, the settings and `counts` may be null. On failure no shader has changed.
        fn spirv2nir_link_stages(
            stages: In<Object<Shader>>,
            stage_count: usize,
            target: In<Target>,
            settings: In<Char>,
            counts: Out<VaryingCountsDesc>,
            counts_size: usize,
            error: ErrorOut,
        ) {
            reporting(&error, || {
                let stages = stages.slice(stage_count)?;
                let copies = stages.iter().map(|stage| stage.read(|stage| stage.get().cloned()));
                let mut copies = copies.collect::<Result<Vec<_>>>()?;
                let found = passes::link_stages(&mut Vec::from_iter(&mut copies), &target::pass_options(&target, &settings)?)?;
                match counts.fill(counts_size, VaryingCountsDesc { before: found.before(), after: found.after() }) {
                    Ok(()) | Err(Status::NullPointer) => {}
                    Err(other) => return Err(other.into()),
                }
                Ok(stages.iter().zip(copies).try_for_each(|(stage, copy)| stage.with(|stage| stage.change(|old| *old = copy)))?)
            })
        }

        /// Removes the outputs that the next stage, which is another shader, does not read.
        fn spirv2nir_shader_remove_unread_varyings(
            shader: Object<Shader>,
            next_stage: In<Shader>,
            progress: Out<bool>,
            error: ErrorOut,
        ) {
            let options = other(&shader, &next_stage).map(|next| passes::Options::new().next_stage(next));
            run(shader, Some(&progress), &error, |shader| {
                Ok(passes::run_with(shader, "remove-unread-varyings", &options?, &mut |_| ControlFlow::Continue(())))
            })
        }

        /// Gives the shader's imports their code from a library, which is another shader.
        fn spirv2nir_shader_link(shader: Object<Shader>, library: In<Shader>, progress: Out<bool>, error: ErrorOut) {
            let library = other(&shader, &library);
            run(shader, Some(&progress), &error, |shader| Ok(passes::link(shader, &[library?])))
        }

        /// Runs "lower-descriptors", and replaces each descriptor with the number that the pipeline layout gives it.
        fn spirv2nir_shader_lower_descriptors(
            shader: Object<Shader>,
            callback: LayoutCallback,
            user_data: UserData,
            progress: Out<bool>,
            error: ErrorOut,
        ) {
            run(shader, Some(&progress), &error, |shader| {
                callback.0.ok_or(Status::NullPointer)?;
                Ok(passes::lower_descriptors(shader, |b, descriptor| callback.number(b, descriptor, user_data)))
            })
        }
    }
}
