//! The calls that lend a builder, and the types of the callbacks that get one.
//!
//! The builder works on a copy. So the shader itself can still be read and analysed, and stays as it is after a failure.

use spirv2nir::nir::{self, FunctionId, Linkage};

use super::{Builder, Lent, Outcome, State, declarations};
use crate::diagnostic::{Diagnostic, ErrorOut, Text, reporting};
use crate::passes::DescriptorDesc;
use crate::pointers::{Char, In, Object, Out, UserData};
use crate::shader::Shader;
use crate::status::{Result, Status};
use crate::walk::Handle;
use crate::walk::code::{Found, InstrDesc};

/// A copy of a shader that is being changed.
struct Draft {
    shader: nir::Shader,
    first_instrs: Vec<u32>,
    state: State,
}

impl Draft {
    /// Runs `work` on a copy of the shader, which takes its place if it has changed and is valid.
    fn run(shader: &Object<Shader>, progress: &Out<bool>, work: impl FnOnce(&mut Self) -> Result) -> Outcome {
        progress.set_optional(|| false)?;
        let mut draft = shader.read(|shader| {
            let state = State { generation: shader.generation, ..State::default() };
            Ok(Self {
                shader: shader.get()?.clone(),
                first_instrs: shader.view()?.first_instrs().into(),
                state,
            })
        })?;
        work(&mut draft)?;
        let Self { shader: mut changed, state: state @ State { has_changed, has_retyped, .. }, .. } = draft;
        state.finish()?;
        if has_retyped {
            changed.function_ids().for_each(|id| declarations::update_derefs(&mut changed.builder(id)));
        }
        if has_changed {
            changed.validate()?;
            shader.with(|shader| shader.change(|old| *old = changed))?;
        }
        Ok(progress.set_optional(|| has_changed)?)
    }

    fn open(&mut self, function: FunctionId) -> (nir::Builder<'_>, &mut State) {
        let [first, end] = [0, 1].map(|next| self.first_instrs[function.index() + next] as usize);
        self.state.earlier = (first, end - first);
        (self.shader.builder(function), &mut self.state)
    }
}

fn visit(b: &mut Builder<'_, '_>, instr: nir::Instr, callback: InstrCallback, user_data: UserData) -> Result {
    if b.state.error.is_some() {
        return Ok(());
    }
    let handle = b.handle(instr);
    let desc = Found::new(b.view(), handle)?.describe();
    Object::lend(b, |b| In::lend(&desc, |desc| callback.call(user_data, b, handle, desc)))
}

c_api! {
    callbacks {
        /// Builds code and declarations. The builder lasts until it returns.
        BuildCallback "spirv2nir_build_callback" (user_data: UserData, b: Lent<'_, '_>);
        /// Visits an instruction or a marker. The cursor is before it, and new arithmetic gets its flags. The texts of
        /// the description last until the builder is next given a name or an intrinsic.
        InstrCallback "spirv2nir_instr_callback" (user_data: UserData, b: Lent<'_, '_>, instr: Handle, desc: In<InstrDesc>);
        /// Builds one spirv2nir_descriptor_part of the element `index` of a binding at the cursor, and sets `*result` to
        /// it. It may leave that 0 to give no answer. It can build any code without derefs, and change no other code.
        DescriptorCallback "spirv2nir_descriptor_callback" (
            user_data: UserData, b: Lent<'_, '_>, descriptor: In<DescriptorDesc>, index: Handle, part: u32, result: Out<Handle>
        );
        /// Runs the driver's own passes for a spirv2nir_phase, on a shader that it must not keep or destroy. It sets
        /// `*result` to anything but 0 to fail.
        PhaseCallback "spirv2nir_phase_callback" (user_data: UserData, phase: u32, shader: Object<Shader>, result: Out<u32>);
        /// Sees a copy of the shader after each single pass that has changed it. That is slow, and meant for debugging.
        PassCallback "spirv2nir_pass_callback" (user_data: UserData, pass: Text, shader: In<Shader>);
    }
    functions {
        /// Lends a builder for a function, or for the entry point if that is 0, with its cursor at the end.
        ///
        /// The builder works on a copy, and takes the shader's handles. Meanwhile the shader and its analyses can be read,
        /// and show it as it was. The copy takes its place, and all handles become stale, only if something has changed,
        /// no call has failed and the result is valid. `progress` may be null.
        fn spirv2nir_shader_build(
            shader: Object<Shader>,
            function: Handle,
            callback: BuildCallback,
            user_data: UserData,
            progress: Out<bool>,
            error: ErrorOut,
        ) {
            reporting(&error, || Draft::run(&shader, &progress, |draft| {
                let id = match function.given() {
                    Some(function) => shader.read(|shader| shader.view()?.function(function))?,
                    None => draft.shader.entry_point().ok_or(Status::NoEntryPoint)?,
                };
                let (mut inner, state) = draft.open(id);
                Object::lend(&mut Builder::new(&mut inner, state), |b| callback.call(user_data, b))
            }))
        }

        /// The same for a pass: it calls back for each instruction and marker of each function, in order. What the
        /// callback inserts next to its instruction is not visited.
        fn spirv2nir_shader_for_each_instr(
            shader: Object<Shader>,
            callback: InstrCallback,
            user_data: UserData,
            progress: Out<bool>,
            error: ErrorOut,
        ) {
            reporting(&error, || Draft::run(&shader, &progress, |draft| {
                callback.is_given().then_some(()).ok_or(Status::NullPointer)?;
                for id in draft.shader.function_ids() {
                    if draft.shader.function(id).linkage() != Linkage::Import {
                        let (mut inner, state) = draft.open(id);
                        inner.try_for_each(|inner, instr| {
                            visit(&mut Builder::new(inner, state), instr, callback, user_data).map(|()| false)
                        })?;
                    }
                }
                Ok(())
            }))
        }

        /// Gives the result of the builder's first call that has failed, or success. It is never needed, since the call
        /// that lent the builder reports the same, with a message.
        fn spirv2nir_builder_result(b: Lent<'_, '_>) {
            b.read(|b| b.state.error.as_ref().map_or(Ok(()), |error| Err(error.status())))
        }
    }
    builder {
        /// Fails with SPIRV2NIR_DRIVER_ERROR and a message of the driver's own.
        fn spirv2nir_builder_fail(_b, message: In<Char>) {
            Err(Diagnostic::new(Status::DriverError, message.text()?))
        }
    }
}
