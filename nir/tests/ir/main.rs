//! Tests of the validator, the printer, the analyses and the lowerings, through the public API.

mod analyses;
mod declared_intrinsics;
mod info;
mod integer_lowering;
mod link;
mod op_reference;
mod printer;
mod repair;
mod rules;
mod validator;

use nir::{Builder, Function, Mode, Shader, Stage, Type, Value, Variable};

/// A shader whose entry point is what `build` makes, and what that returns.
fn build<T>(stage: Stage, build: impl FnOnce(&mut Builder<'_>) -> T) -> (Shader, T) {
    let mut shader = Shader::new(stage);
    let name = shader.add_text("main");
    let main = shader.add_function(Function::new(&[]).with_name(name));
    shader.set_entry_point(main);
    let result = build(&mut shader.builder(main));
    (shader, result)
}

/// Like [`build`], for a shader that must validate.
fn build_valid<T>(stage: Stage, code: impl FnOnce(&mut Builder<'_>) -> T) -> (Shader, T) {
    let (shader, result) = build(stage, code);
    shader.validate().unwrap_or_else(|error| panic!("{error}\n{shader}"));
    (shader, result)
}

/// Declares a variable and gives a deref of it.
fn declare(b: &mut Builder<'_>, name: &str, variable: Variable) -> Value {
    let name = b.shader_mut().add_text(name);
    let id = b.shader_mut().add_variable(variable.with_name(name));
    b.deref_var(id)
}

/// Loads a new variable.
fn load_new(b: &mut Builder<'_>, mode: Mode, ty: Type) -> Value {
    let pointer = declare(b, "", Variable::new(mode, ty));
    b.load(pointer, nir::Access::empty())
}
