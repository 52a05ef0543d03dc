//! From a finalized shader to executable memory, with Cranelift.

use std::sync::LazyLock;

use cranelift_codegen::ir::{AbiParam, types};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use nir::Shader;

use super::select::select;
use crate::Error;
use crate::runtime::{Entry, MAX_FRAME_SIZE, MAX_INVOCATIONS, MAX_SHARED_SIZE, Program};

/// The host, with all the instructions that its processor has.
static HOST: LazyLock<Result<OwnedTargetIsa, Error>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    // The IR is optimised already, so Cranelift only selects instructions and allocates registers.
    flags.set("opt_level", "none")?;
    flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
    flags.set("unwind_info", "false")?;
    Ok(cranelift_native::builder()?.finish(settings::Flags::new(flags))?)
});

/// The memory of the machine code.
struct Code(Option<JITModule>);

// SAFETY: the module is finished, and only `drop` touches it.
unsafe impl Sync for Code {}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the program that owns the code is gone, so nothing runs it.
        self.0.take().into_iter().for_each(|module| unsafe { module.free_memory() });
    }
}

/// Compiles a shader that [`Source::lower`](super::Source::lower) has given, now or in an earlier run.
pub fn generate(shader: &Shader) -> Result<Program, Error> {
    let properties = shader.properties();
    let workgroup_size = properties.workgroup_size().ok_or("the shader has no workgroup size")?;
    let invocations = workgroup_size.into_iter().fold(1, u32::saturating_mul);
    check("invocations in a workgroup", invocations, MAX_INVOCATIONS)?;
    check("bytes of shared memory", properties.shared_size(), MAX_SHARED_SIZE)?;

    let host = HOST.as_ref().map_err(|error| format!("Cranelift cannot compile for this host: {error}"))?;
    let mut code = Code(None);
    let module = code.0.insert(JITModule::new(JITBuilder::with_isa(host.clone(), default_libcall_names())));
    let mut context = module.make_context();
    context.func.signature.params.push(AbiParam::new(types::I64));
    let selection = select(shader, &mut context.func)?;

    let function = module.declare_anonymous_function(&context.func.signature)?;
    module.define_function(function, &mut context)?;
    check("bytes of stack", context.compiled_code().map_or(0, |code| code.frame_size), MAX_FRAME_SIZE)?;
    module.finalize_definitions()?;
    Ok(Program {
        // SAFETY: the function has this signature and the host's calling convention.
        entry: unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(function)) },
        workgroup_size,
        shared_size: properties.shared_size(),
        scratch_size: properties.scratch_size(),
        suspends: selection.suspends,
        _owned: Box::new((code, selection)),
    })
}

fn check(what: &str, needed: u32, most: u32) -> Result<(), Error> {
    if needed <= most {
        Ok(())
    } else {
        Err(format!("the shader needs {needed} {what}, and the limit is {most}").into())
    }
}
