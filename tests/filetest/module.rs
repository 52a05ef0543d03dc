//! A file test whose input is SPIR-V assembly, GLSL or HLSL. Each run starts the tool on the module.

use super::directives::{Directives, Run};
use super::{Input, RoundTripError};
use crate::common::{self, Outcome};

/// The position of the generator in a module's header.
const GENERATOR_WORD: usize = 2;

pub struct Module(Vec<u32>);

impl Module {
    pub fn compile(text: &str, extension: &str, directives: &Directives) -> Result<Module, String> {
        let mut words = match extension {
            "spvasm" => testkit::assemble(text, &directives.target_env),
            "hlsl" => testkit::compile_hlsl(text, "frag"),
            stage => testkit::compile_glsl(text, stage, &directives.target_env),
        }?;
        if let Some(generator) = directives.generator {
            words[GENERATOR_WORD] = generator;
        }
        Ok(Module(words))
    }

    fn run_tool(&self, arguments: &[String], more: &[&str]) -> Outcome {
        common::run(common::tool().args(arguments).args(more).arg("-"), &testkit::to_bytes(&self.0))
    }
}

impl Input for Module {
    fn run(&self, run: &Run) -> Result<Outcome, String> {
        Ok(self.run_tool(&run.arguments, &["--verbose", "--validate-each"]))
    }

    /// The back end must give SPIR-V that is valid for Vulkan. It may refuse the shader, but only a module that is
    /// invalid itself excuses invalid output.
    fn round_trip(&self, run: &Run) -> Result<(), RoundTripError> {
        let outcome = self.run_tool(&run.without_output_form().arguments, &["--emit", "spirv"]);
        match outcome.status {
            Some(0) => testkit::validate(&testkit::to_words(&outcome.stdout)).map_err(|reason| {
                let is_valid_input = testkit::validate(&self.0).is_ok();
                if is_valid_input { RoundTripError::Bug(reason) } else { RoundTripError::Impossible(reason) }
            }),
            Some(1) => Err(RoundTripError::Impossible(outcome.stderr)),
            _ => Err(RoundTripError::Bug(outcome.stderr)),
        }
    }

    fn tests_a_pass(&self) -> bool {
        false
    }
}
