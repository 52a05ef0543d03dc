//! Runs `finalize` or `lower-descriptors` with callbacks that build code and run passes.
//!
//! Both work on a copy, which takes the shader's place only if all went well.

use std::ops::ControlFlow;

use spirv2nir::nir::passes::{
    self, Descriptor, DescriptorPart, ImmutableSampler, Phase, PipelineLayout, Step, YcbcrConversion,
};
use spirv2nir::nir::{self, Value};

use crate::build::entry::{DescriptorCallback, PassCallback, PhaseCallback};
use crate::build::{Builder, Outcome, State};
use crate::diagnostic::{Diagnostic, ErrorOut, reporting};
use crate::pointers::{Char, In, Object, Out, UserData};
use crate::shader::Shader;
use crate::status::Status;
use crate::target::{self, Target};
use crate::ycbcr::YcbcrCallback;

struct Hooks {
    callbacks: HooksDesc,
    /// That of the handles which the callbacks see.
    generation: u32,
    /// Whether a callback has built code that has not been validated yet.
    has_built: bool,
    /// The first failure, which says more than the error of the pass that it ends.
    error: Option<Diagnostic>,
}

impl Hooks {
    /// Runs `work` on a copy of the shader.
    fn run(
        shader: &Object<Shader>,
        callbacks: HooksDesc,
        work: impl FnOnce(&mut nir::Shader, &mut Self) -> Result<bool, passes::Error>,
    ) -> Outcome<bool> {
        let (mut copy, generation) = shader.read(|shader| Ok((shader.get()?.clone(), shader.generation)))?;
        let mut hooks =
            Self { callbacks, generation: generation.wrapping_add(1), has_built: false, error: None };
        let outcome = work(&mut copy, &mut hooks);
        let progress = hooks.error.map_or_else(|| Ok(outcome?), Err)?;
        copy.validate()?;
        shader.with(|shader| shader.change(|old| *old = copy))?;
        Ok(progress)
    }

    fn keep_error<T>(&mut self, outcome: Outcome<T>) -> Result<T, passes::Error> {
        outcome.map_err(|error| {
            self.error.get_or_insert(error);
            passes::Error::from_driver("a callback has failed")
        })
    }

    /// Asks for one part of a descriptor. If that fails, what it has built is removed.
    fn build_part(
        &mut self,
        b: &mut nir::Builder<'_>,
        descriptor: Descriptor,
        part: DescriptorPart,
    ) -> Outcome<Option<Value>> {
        let (HooksDesc { user_data, descriptor: callback, .. }, first) = (self.callbacks, b.bound());
        let (mut state, cursor, flags) =
            (State::inside_pass(self.generation, first), b.cursor(), b.alu_flags());
        let (mut builder, mut result) = (Builder::new(b, &mut state), Default::default());
        let index = builder.handle(descriptor.index());
        let ask = |b, desc, result| callback.call(user_data, b, desc, index, part.number(), result);
        Object::lend(&mut builder, |b| {
            In::lend(&descriptor.into(), |desc| Out::lend(&mut result, |result| ask(b, desc, result)))
        })?;
        let value = result.given().map(|result| builder.value(result)).transpose();
        b.move_cursor(cursor);
        b.set_alu_flags(flags);
        self.has_built = true;
        state
            .finish()
            .and(value)
            .inspect_err(|_| (first..b.bound()).for_each(|index| b.remove(nir::Instr::from_index(index))))
    }

    fn lend_for_phase(&mut self, phase: Phase, shader: &mut nir::Shader) -> Outcome<bool> {
        let (HooksDesc { user_data, phase: callback, .. }, mut result) =
            (self.callbacks, Status::Success as u32);
        let mut lent =
            Shader::new(std::mem::replace(shader, nir::Shader::new(shader.stage())), self.generation);
        Object::lend(&mut lent, |lent| {
            Out::lend(&mut result, |result| callback.call(user_data, phase.number(), lent, result))
        })?;
        let progress = std::mem::replace(&mut self.generation, lent.generation) != lent.generation;
        *shader = lent.into_inner()?;
        if result != Status::Success as u32 {
            return Err(Diagnostic::new(
                Status::DriverError,
                format_args!("the driver's passes for the phase {phase} gave {result}"),
            ));
        }
        Ok(progress)
    }
}

impl passes::Hooks for Hooks {
    fn run_passes(&mut self, phase: Phase, shader: &mut nir::Shader) -> Result<bool, passes::Error> {
        let outcome =
            if self.callbacks.phase.is_given() { self.lend_for_phase(phase, shader) } else { Ok(false) };
        self.keep_error(outcome)
    }

    fn pipeline_layout(&mut self) -> Option<&mut dyn PipelineLayout> {
        if self.callbacks.descriptor.is_given() { Some(self) } else { None }
    }

    fn ycbcr_conversion(&mut self, sampler: ImmutableSampler) -> Option<YcbcrConversion> {
        let outcome = self.callbacks.ycbcr.ask(self.callbacks.user_data, sampler);
        self.keep_error(outcome.map_err(Diagnostic::from)).ok()?
    }

    fn after_pass(&mut self, step: Step<'_>) -> ControlFlow<()> {
        if std::mem::take(&mut self.has_built) {
            self.keep_error(step.shader().validate().map_err(Diagnostic::from)).ok();
        }
        if self.error.is_some() {
            return ControlFlow::Break(());
        }
        let HooksDesc { user_data, after_pass: callback, .. } = self.callbacks;
        if callback.is_given() && step.progress() {
            let copy = Shader::new(step.shader().clone(), self.generation);
            In::lend(&copy, |copy| callback.call(user_data, step.name().into(), copy)).ok();
        }
        ControlFlow::Continue(())
    }
}

impl PipelineLayout for Hooks {
    fn build(
        &mut self,
        b: &mut nir::Builder<'_>,
        descriptor: Descriptor,
        part: DescriptorPart,
    ) -> Result<Option<Value>, passes::Error> {
        let outcome = self.build_part(b, descriptor, part);
        self.keep_error(outcome)
    }
}

c_api! {
    structs {
        /// The driver's part in `spirv2nir_shader_finalize`. Any callback may be null.
        HooksDesc "spirv2nir_hooks_desc" {
            user_data: UserData,
            /// The pipeline layout. Without one, each resource_index stays, and the back end gives it a descriptor of
            /// any width.
            descriptor: DescriptorCallback,
            ycbcr: YcbcrCallback,
            phase: PhaseCallback,
            after_pass: PassCallback,
        }
    }
    functions {
        /// Takes a translated shader through all lowerings and optimisations, to what the target has. `settings` is a
        /// list such as "robust=ssbo,registers=true". The target, the settings and the hooks may be null. On failure the
        /// shader is unchanged.
        fn spirv2nir_shader_finalize(
            shader: Object<Shader>,
            target: In<Target>,
            settings: In<Char>,
            hooks: In<HooksDesc>,
            hooks_size: usize,
            error: ErrorOut,
        ) {
            reporting(&error, || {
                let options = target::pass_options(&target, &settings)?;
                let hooks = hooks.read_or_default(hooks_size)?;
                Hooks::run(&shader, hooks, |shader, hooks| {
                    passes::finalize(shader, &options, hooks).map(|()| true)
                })
                .map(drop)
            })
        }

        /// Like `spirv2nir_shader_lower_descriptors`, with a callback that builds each descriptor's handle, as one 32-bit
        /// word. On failure the shader is unchanged.
        fn spirv2nir_shader_build_descriptors(
            shader: Object<Shader>,
            callback: DescriptorCallback,
            user_data: UserData,
            progress: Out<bool>,
            error: ErrorOut,
        ) {
            reporting(&error, || {
                progress.set_optional(|| false)?;
                callback.is_given().then_some(()).ok_or(Status::NullPointer)?;
                let changed = Hooks::run(&shader, HooksDesc { user_data, descriptor: callback, ..HooksDesc::default() }, |shader, hooks| {
                    passes::lower_descriptors(shader, |b, descriptor| {
                        let unanswered = || Diagnostic::new(Status::DriverError, "the callback gave a descriptor no handle");
                        let handle = hooks.build_part(b, descriptor, DescriptorPart::Handle).and_then(|handle| handle.ok_or_else(unanswered));
                        hooks.keep_error(handle).unwrap_or(descriptor.index())
                    })
                })?;
                Ok(progress.set_optional(|| changed)?)
            })
        }
    }
}
