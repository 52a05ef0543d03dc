//! The stored form: its bytes, the files of version 1, damaged input, and the keys of a cache.

mod keys;
mod samples;

use std::fs;

use nir_interpreter::{Verdict, compare};
use spirv2nir::nir::analysis::ShaderInfo;
use spirv2nir::nir::stored::{self, ErrorKind};
use spirv2nir::nir::{self, Shader, passes};
use stress::{assert_round_trip, mend_checksum};

fn bytes_of(shader: &Shader) -> Vec<u8> {
    stored::store(shader, &stored::Options::new()).unwrap()
}

/// A file with this body, as `docs/stored.md` describes it.
fn file_of(body: &[u8]) -> Vec<u8> {
    let mut bytes = [b"\x89NIR\x01\0\0\0", &[0; 8], body].concat();
    mend_checksum(&mut bytes);
    bytes
}

/// Never write one of these again: each stands for what users have on their disks.
fn load_version_1(name: &str) -> Shader {
    let path = testkit::repository().join(format!("tests/stored/v1/{name}.cache"));
    stored::load(&fs::read(path).unwrap()).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn translate(words: &[u32]) -> Shader {
    spirv2nir::translate(words, &spirv2nir::Options::new().source_lines(true).spirv_offsets(true)).unwrap()
}

fn source_of(name: &str) -> Shader {
    let (text, stage) = (
        fs::read_to_string(testkit::repository().join("tests/stored").join(name)).unwrap(),
        &name[name.len() - 4..],
    );
    translate(&testkit::compile_glsl(&text, stage, "vulkan1.3").unwrap())
}

#[test]
fn the_bytes_are_those_of_the_manual() {
    let text = "shader: fs
        decl_var shader_out vec2 color (location=200)
        impl main {
            %place = deref_var &color
            32 %one = load_const (1.0)
            32x2 %both = fneg %one.xx
            @store_deref (%place, %both)
        }";
    let store_deref = nir::IntrinsicOp::STORE_DEREF.number() as u8;
    let body: &[&[u8]] = &[
        &[4, 0],          // The stage, and no properties.
        &[0, 0, 0, 0, 0], // No specialization constants, data, intrinsics, types or constants.
        &[1, 3, 1, 11, 2, 1, 5],
        b"color",            // One variable: its mode, type and name,
        &[3, 0xc8, 1, 0, 0], // its location, and no initializer.
        &[0, 1, 1, 4],
        b"main",
        &[0, 0, 0], // No earlier uses, and one function without parameters,
        &[1, 0, 4], // which is the entry point and has four instructions.
        &[12, 0],
        &[0, 13, 0x80, 0x80, 0x80, 0xfc, 3],
        &[4, nir::AluOp::FNEG.number() as u8, 21, 1, 0],
        &[5, store_deref, 0, 2, 3, 1, 0, 0],
    ];
    assert_eq!(bytes_of(&testkit::parse_ir(text).unwrap()), file_of(&body.concat()));
}

#[test]
fn every_kind_of_declaration_and_instruction_of_version_1_still_loads() {
    for (name, shader) in [
        ("declarations", samples::declarations()),
        ("code", samples::code()),
        ("objects", samples::objects()),
    ] {
        let loaded = load_version_1(name);
        assert_eq!(loaded.to_string(), shader.to_string());
        // The bytes also hold what is not printed, such as columns and the signatures of declared intrinsics.
        assert_eq!(bytes_of(&loaded), assert_round_trip(&shader));
    }
}

#[test]
fn real_shaders_of_version_1_still_mean_the_same_and_can_be_lowered() {
    let bindings = |shader: &Shader| {
        Vec::from_iter(ShaderInfo::new(shader).bindings().map(|it| (it.binding(), it.usage())))
    };
    for (name, source) in [("translated", "invariant.vert"), ("finalized", "buffers.comp")] {
        let (mut loaded, original) = (load_version_1(name), source_of(source));
        assert_eq!(bindings(&loaded), bindings(&original));
        for list in ["", "optimize,lower-all"] {
            passes::run(&mut loaded, list).unwrap();
            let verdict = compare(&original, &loaded);
            assert!(matches!(verdict, Verdict::Same), "{name} after {list:?}: {verdict:?}");
        }
    }
}

#[test]
fn exactness_that_is_only_provisional_stays_so() {
    let mut shader = load_version_1("translated");
    let is_exact = |shader: &Shader, op: &str| {
        shader.to_string().lines().any(|line| line.contains(op) && line.contains("exact"))
    };
    assert!(is_exact(&shader, "fmul") && is_exact(&shader, "fsub"));
    passes::to_ssa(&mut shader).unwrap();
    assert!(is_exact(&shader, "fmul") && !is_exact(&shader, "fsub"));
}

#[test]
fn history_leaves_no_trace() {
    let (plain, detoured) = (samples::with_history(false), samples::with_history(true));
    assert_ne!(plain.type_bound(), detoured.type_bound());
    assert_eq!((bytes_of(&plain), plain.to_string()), (bytes_of(&detoured), detoured.to_string()));
}

#[test]
fn names_and_locations_can_be_left_out() {
    let text = |shader: Shader, options: stored::Options| {
        stored::load(&stored::store(&shader, &options).unwrap()).unwrap().to_string()
    };
    let nameless = text(samples::declarations(), stored::Options::new().names(false));
    assert!(["main", "imported", "exported"].iter().all(|kept| nameless.contains(kept)), "{nameless}");
    assert!(
        ["Block", "member", "table", "helper", "scale"].iter().all(|name| !nameless.contains(name)),
        "{nameless}"
    );
    let placeless = text(samples::code(), stored::Options::new().names(false).locations(false));
    assert!(
        placeless.contains("got %d") && placeless.contains("@own") && !placeless.contains("main.glsl"),
        "{placeless}"
    );
}

#[test]
fn each_cause_of_a_refusal_is_named() {
    let (good, refusal) = (bytes_of(&samples::code()), |bytes: &[u8]| stored::load(bytes).unwrap_err());
    assert_eq!(refusal(&spirv::MAGIC_NUMBER.to_le_bytes()).kind(), ErrorKind::NotStored);
    let later = refusal(&[&good[..4], &[2, 0, 0, 0]].concat());
    assert!(later.kind() == ErrorKind::Version && later.to_string().contains("version 2"), "{later}");
    for at in 8..good.len() {
        let mut changed = good.clone();
        changed[at] ^= 0x10;
        assert_eq!([&good[..at], &changed].map(|bytes| refusal(bytes).kind()), [ErrorKind::Damaged; 2]);
    }
    // A list of 2^35 specialization constants, and then a function that only breaks.
    assert!(
        refusal(&file_of(&[5, 0, 0x80, 0x80, 0x80, 0x80, 0x80, 1]))
            .to_string()
            .contains("longer than the rest")
    );
    assert_eq!(
        refusal(&file_of(&[5, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 10, 0])).kind(),
        ErrorKind::Invalid
    );

    let mut invalid = samples::code();
    invalid.builder(nir::FunctionId::from_index(0)).jump(nir::Jump::Break);
    assert_eq!(stored::store(&invalid, &stored::Options::new()).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn one_initializer_for_many_types_is_refused_before_it_takes_quadratic_time() {
    let mut shader = Shader::new(nir::Stage::Compute);
    let table = shader.add_aggregate_constant(&[nir::Constant::NULL; 1500]);
    for stride in 1..=1500 {
        let ty = shader
            .add_type(nir::TypeKind::Array(nir::ArrayType::new(nir::Type::UINT32, 1500).with_stride(stride)));
        shader.add_variable(nir::Variable::new(nir::Mode::Private, ty).with_initializer(Some(table)));
    }
    assert!(stored::load(&bytes_of(&shader)).unwrap_err().to_string().contains("too many parts"));
}

#[test]
fn forged_files_give_an_error_or_a_valid_shader() {
    let files =
        [samples::declarations(), samples::code(), source_of("buffers.comp")].map(|shader| bytes_of(&shader));
    let loads = |&seed: &u64| {
        let mut bytes = files[seed as usize % files.len()].clone();
        stress::mutate_stored(&mut bytes, seed);
        mend_checksum(&mut bytes);
        stress::check_stored(&bytes)
    };
    let loaded = (0..1500).filter(loads).count();
    assert!((100..1000).contains(&loaded), "{loaded}");
}
