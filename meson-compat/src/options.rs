//! `spirv2nir_options`: the settings of a translation.

use std::ffi::c_void;

use spirv2nir::{Environment, Limit, nir};

use crate::diagnostic::{Diagnostic, DiagnosticDesc};
use crate::pointers::{Char, In, Object, Out, UserData};
use crate::status::{Result, Status};

pub(crate) struct Options {
    pub(crate) inner: spirv2nir::Options,
    log: Option<(LogCallback, UserData)>,
}

impl Options {
    pub(crate) fn warn(&self, warning: spirv2nir::Diagnostic) {
        if let Some((callback, user_data)) = self.log {
            let warning = Diagnostic::from(warning);
            // A null callback has turned the log off.
            In::lend(&warning.describe(), |desc| callback.call(user_data, desc)).ok();
        }
    }
}

fn change(options: Object<Options>, set: impl FnOnce(spirv2nir::Options) -> spirv2nir::Options) -> Result {
    options.with(|options| {
        options.inner = set(std::mem::take(&mut options.inner));
        Ok(())
    })
}

fn set(options: Object<Options>, option: Setting, value: u32) -> Result {
    let (stage, on) = (nir::Stage::from_number(value), value != 0);
    let is_legal = match option {
        Setting::Stage => stage.is_some(),
        Setting::SamplerDescriptorSize | Setting::ImageDescriptorSize | Setting::BufferDescriptorSize => {
            value != 0
        }
        _ => true,
    };
    if !is_legal {
        return Err(Status::OutOfRange);
    }
    change(options, |options| match option {
        Setting::Stage => stage.into_iter().fold(options, spirv2nir::Options::stage),
        Setting::Opengl => options.environment(if on { Environment::OpenGl } else { Environment::Vulkan }),
        Setting::Library => options.library(on),
        Setting::Names => options.names(on),
        Setting::SourceLines => options.source_lines(on),
        Setting::SpirvOffsets => options.spirv_offsets(on),
        Setting::RelaxedPrecisionAs16Bit => options.relaxed_precision_as_16_bit(on),
        Setting::NonUniformTextures => options.non_uniform_textures(on),
        Setting::NonUniformBuffers => options.non_uniform_buffers(on),
        Setting::TerminateAsDemote => options.terminate_as_demote(on),
        Setting::NanPreservingMinMax => options.nan_preserving_min_max(on),
        Setting::SamplerDescriptorSize => options.sampler_descriptor_size(value),
        Setting::ImageDescriptorSize => options.image_descriptor_size(value),
        Setting::BufferDescriptorSize => options.buffer_descriptor_size(value),
    })
}

/// By the numbers of [`LimitName`].
const LIMITS: [Limit; LimitName::ALL.len()] = [
    Limit::ModuleWords,
    Limit::IdBound,
    Limit::TypeNesting,
    Limit::ControlFlowNesting,
    Limit::Expansion,
    Limit::Instructions,
];

c_api! {
    enums {
        /// What `spirv2nir_options_set` sets. A switch is on for any value but 0, and off by default.
        Setting "spirv2nir_option" "Option" {
            /// Chooses among entry points by their spirv2nir_stage.
            Stage = 0,
            /// The module is for OpenGL, not Vulkan.
            Opengl = 1,
            /// Translates the exported functions instead of an entry point.
            Library = 2,
            /// Keeps the names of variables, functions, structs and members. This one is on by default.
            Names = 3,
            /// Keeps each instruction's source file, line and column.
            SourceLines = 4,
            /// Keeps the byte offset of the SPIR-V that each instruction came from.
            SpirvOffsets = 5,
            /// Computes in 16 bits what is marked RelaxedPrecision.
            RelaxedPrecisionAs16Bit = 6,
            /// Treats every texture, sampler and image as non-uniform.
            NonUniformTextures = 7,
            /// Treats every uniform and storage buffer as non-uniform.
            NonUniformBuffers = 8,
            /// Translates OpKill and OpTerminateInvocation as a demotion.
            TerminateAsDemote = 9,
            /// Makes FMin, FMax and FClamp prefer a number to a NaN.
            NanPreservingMinMax = 10,
            /// The bytes that each kind of descriptor takes in a heap. Each defaults to 64, and cannot be 0.
            SamplerDescriptorSize = 11,
            ImageDescriptorSize = 12,
            BufferDescriptorSize = 13,
        }

        /// What `spirv2nir_options_set_limit` sets.
        LimitName "spirv2nir_limit" "Limit" {
            /// The words in the module.
            ModuleWords = 0,
            /// The id bound in the header.
            IdBound = 1,
            /// The depth of arrays and structs inside each other.
            TypeNesting = 2,
            /// The depth of selections, switches and loops inside each other.
            ControlFlowNesting = 3,
            /// The parts of aggregates that are handled one by one.
            Expansion = 4,
            /// The instructions that passes may grow a function to.
            Instructions = 5,
        }
    }
    structs {
        /// The same as VkSpecializationMapEntry, so that an array of those can be cast to this.
        SpecializationEntry "spirv2nir_specialization_entry" {
            constant_id: u32,
            offset: u32,
            size: usize,
        }
    }
    callbacks {
        /// Receives a warning about invalid SPIR-V that was tolerated. The description lasts until it returns.
        LogCallback "spirv2nir_log_callback" (user_data: UserData, warning: In<DiagnosticDesc>);
    }
    functions {
        /// Makes the default options: the module's only entry point, for Vulkan, with every implemented capability.
        fn spirv2nir_options_create(options: Out<Object<Options>>) {
            options.set(Object::NULL)?;
            options.set(Object::new(Options { inner: spirv2nir::Options::new(), log: None }))
        }

        /// Frees options. They may be null.
        fn spirv2nir_options_destroy(options: Object<Options>) {
            options.destroy()
        }

        /// Sets a spirv2nir_option.
        fn spirv2nir_options_set(options: Object<Options>, option: u32, value: u32) {
            set(options, Setting::ALL.get(option as usize).ok_or(Status::OutOfRange)?.0, value)
        }

        /// Sets a spirv2nir_limit.
        fn spirv2nir_options_set_limit(options: Object<Options>, limit: u32, value: u32) {
            let limit = *LIMITS.get(limit as usize).ok_or(Status::OutOfRange)?;
            change(options, |options| options.limit(limit, value))
        }

        /// Chooses among entry points by name.
        fn spirv2nir_options_set_entry_point(options: Object<Options>, name: In<Char>) {
            let name = name.text()?;
            change(options, |options| options.entry_point(name))
        }

        /// Admits only these capabilities, by their SPIR-V numbers.
        fn spirv2nir_options_set_capabilities(options: Object<Options>, capabilities: In<u32>, count: usize) {
            let capabilities = capabilities.slice(count)?;
            change(options, |options| options.capabilities(capabilities.iter().copied()))
        }

        /// Sets specialization constants from the four members of a VkSpecializationInfo. The data is copied.
        fn spirv2nir_options_set_specialization_data(
            options: Object<Options>,
            entries: In<SpecializationEntry>,
            entry_count: usize,
            data: In<c_void>,
            data_size: usize,
        ) {
            let entries = entries.slice(entry_count)?.iter().map(|entry| (entry.constant_id, entry.offset as usize, entry.size));
            let data = data.bytes(data_size)?;
            change(options, |options| options.specialization_data(entries, &data))
        }

        /// Sets the callback that receives warnings, on the thread that translates. A null callback drops them.
        fn spirv2nir_options_set_log(options: Object<Options>, callback: LogCallback, user_data: UserData) {
            options.with(|options| {
                options.log = Some((callback, user_data));
                Ok(())
            })
        }
    }
}
