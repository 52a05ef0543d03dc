//! Linking a shader's imports against libraries.

use nir::*;

use crate::build_valid;

fn pair(shader: &mut Shader, second: Type) -> Type {
    shader.add_struct(Name::NONE, StructFlags::empty(), [Type::UINT32, second].map(Member::new))
}

fn declare(shader: &mut Shader, name: &str, linkage: Linkage, ty: Type) -> FunctionId {
    let function = Function::new(&[Shape::pointer(Mode::Function, ty)]).with_name(shader.add_text(name));
    shader.add_function(function.with_linkage(linkage))
}

/// A library whose export passes its parameter to an import, or else copies a constant pair of 3 and 4 to it.
fn library(export: &str, import: Option<&str>) -> Shader {
    let mut library = Shader::new(Stage::Compute);
    let ty = pair(&mut library, Type::UINT32);
    let (own, unused) = (
        declare(&mut library, export, Linkage::Export, ty),
        declare(&mut library, "unused", Linkage::Export, ty),
    );
    let import = import.map(|name| declare(&mut library, name, Linkage::Import, ty));
    let parts = [3, 4].map(|number| library.add_literal_constant(&Literal::splat(Shape::WORD, number)));
    let initializer = library.add_aggregate_constant(&parts);
    let table = library.add_variable(Variable::new(Mode::Private, ty).with_initializer(Some(initializer)));
    library.builder(unused).imm_u32(0);
    let mut b = library.builder(own);
    let (target, source) = (b.param(0), b.deref_var(table));
    match import {
        Some(import) => b.call(import, &[target]),
        None => b.copy_deref(target, source, Access::empty(), Access::empty()),
    };
    drop(b);
    library
}

/// A shader that has `get` fill a pair, and writes its second member to a buffer.
fn caller(second: Type) -> Shader {
    let code = |b: &mut Builder<'_>| {
        let ty = pair(b.shader_mut(), second);
        let get = declare(b.shader_mut(), "get", Linkage::Import, ty);
        let local = crate::declare(b, "", Variable::new(Mode::Function, ty));
        b.call(get, &[local]);
        let (member, output) =
            (b.deref_struct(local, 1), crate::declare(b, "", Variable::new(Mode::Ssbo, second)));
        b.copy_deref(output, member, Access::empty(), Access::empty());
    };
    build_valid(Stage::Compute, code).0
}

#[test]
fn an_import_is_followed_through_two_libraries() {
    let mut shader = caller(Type::UINT32);
    assert_eq!(passes::link(&mut shader, &[&library("get", Some("fill")), &library("fill", None)]), Ok(true));
    assert_eq!(shader.function_ids().len(), 3);
    assert_eq!(passes::link(&mut shader, &[]), Ok(false));
    passes::run(&mut shader, "optimize").unwrap();
    let body = shader.entry_body().unwrap();
    let stored: Vec<_> =
        body.instrs().filter_map(|instr| body.const_bits(body.as_intrinsic(instr)?.src(1))).collect();
    assert_eq!(stored, [4], "{shader}");
}

#[test]
fn a_refusal_says_why_and_changes_nothing() {
    let cases = [
        (Type::UINT32, library("get", Some("fill")), "no library exports the function \"fill\""),
        (Type::FLOAT32, library("get", None), "\"get\" has other parameters"),
        (Type::UINT32, library("get", Some("get")), "recursion"),
        (Type::UINT32, Shader::new(Stage::Kernel), "addressing model"),
    ];
    for (second, library, reason) in cases {
        let mut shader = caller(second);
        let error = passes::link(&mut shader, &[&library]).unwrap_err();
        assert!(error.message().contains(reason), "{error}");
        assert_eq!(shader.to_string(), caller(second).to_string());
    }
}

#[test]
fn every_pass_takes_functions_that_were_never_built() {
    let (shader, _) = crate::build_valid(Stage::Compute, |b| {
        let callee = b.shader_mut().add_function(Function::new(&[]));
        b.call(callee, &[]);
    });
    for pass in passes::all() {
        let mut changed = shader.clone();
        pass.run(&mut changed, &passes::Options::new()).ok();
        changed.validate().unwrap();
        assert!(pass.name() != "inline" || changed.entry_body().unwrap().instrs().next().is_none());
    }
}
