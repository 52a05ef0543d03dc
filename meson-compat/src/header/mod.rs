//! Writes the headers from the Rust declarations, and checks that the committed ones say the same.
//!
//! `.ci/generate` rewrites them, by running that test with `SPIRV2NIR_UPDATE` set.

mod numbers;
mod ops;

use std::ffi::c_void;
use std::path::Path;

use crate::pointers::{Chars, In, Object, Out, UserData};

const WIDTH: usize = 116;

/// A type that C has a name for. An array's length follows a `@`, where the declared name goes.
pub(crate) trait Spelled {
    fn spelling() -> String;
}

macro_rules! spellings {
    ($($ty:ty $(where $generic:ident)? => $spelling:expr,)*) => {$(
        impl<$($generic: Spelled)?> Spelled for $ty {
            fn spelling() -> String {
                $spelling.into()
            }
        }
    )*};
}

spellings! {
    bool => "bool",
    u8 => "uint8_t",
    u32 => "uint32_t",
    u64 => "uint64_t",
    i32 => "int32_t",
    i64 => "int64_t",
    f64 => "double",
    () => "void",
    crate::build::Builder<'_, '_> => "spirv2nir_builder",
    spirv2nir::nir::passes::KernelLayout => "spirv2nir_kernel_layout",
    usize => "size_t",
    c_void => "void",
    crate::pointers::Char => "char",
    Chars => "const char *",
    UserData => "void *",
    crate::walk::Handle => "spirv2nir_handle",
    crate::options::Options => "spirv2nir_options",
    crate::shader::Shader => "spirv2nir_shader",
    crate::target::Target => "spirv2nir_target",
    crate::diagnostic::Diagnostic => "spirv2nir_diagnostic",
    Object<T> where T => pointer_to::<T>(),
    In<T> where T => if T::spelling().ends_with('*') { T::spelling() + "const *" } else { format!("const {} *", T::spelling()) },
    Out<T> where T => pointer_to::<T>(),
}

fn pointer_to<T: Spelled>() -> String {
    (T::spelling() + " *").replace("* *", "**")
}

impl<T: Spelled, const N: usize> Spelled for [T; N] {
    fn spelling() -> String {
        format!("{} @[{N}]", T::spelling())
    }
}

/// The declaration of a field or a parameter.
pub(crate) fn typed<T: Spelled>(name: &str) -> String {
    let (spelling, name) = (T::spelling(), name.trim_start_matches("r#"));
    if spelling.contains('@') {
        spelling.replace('@', name)
    } else {
        format!("{spelling} {name}").replace("* ", "*")
    }
}

/// `OptionSourceLines` as `SPIRV2NIR_OPTION_SOURCE_LINES`.
fn constant_name(camel_case: &str) -> String {
    let mut name = String::from("SPIRV2NIR");
    let mut previous = ' ';
    for letter in camel_case.chars() {
        if letter.is_uppercase() || letter.is_ascii_digit() && !previous.is_ascii_digit() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
        previous = letter;
    }
    name
}

type Doc<'a> = &'a [&'a str];

#[derive(Default)]
pub(crate) struct Header(String);

impl Header {
    fn comment(&mut self, indent: &str, doc: Doc<'_>) {
        if !doc.is_empty() {
            self.0 += &format!("{indent}/*{} */\n", doc.join(&format!("\n{indent} *")));
        }
    }

    fn begin(&mut self, doc: Doc<'_>) {
        self.0 += "\n";
        self.comment("", doc);
    }

    fn block<'a>(
        &mut self,
        doc: Doc<'_>,
        keyword: &str,
        name: &str,
        lines: impl Iterator<Item = (Doc<'a>, String)>,
    ) {
        self.begin(doc);
        self.0 += &format!("typedef {keyword} {name} {{\n");
        for (doc, line) in lines {
            self.comment("   ", doc);
            self.0 += &format!("   {line}\n");
        }
        self.0 += &format!("}} {name};\n");
    }

    pub(crate) fn enumeration(&mut self, doc: Doc<'_>, name: &str, variants: &[(Doc<'_>, &str, u32)]) {
        let lines = variants
            .iter()
            .map(|&(doc, variant, number)| (doc, format!("{} = {number},", constant_name(variant))));
        // Functions return this enum itself, where they pass the others as `uint32_t`.
        let widest = (name == crate::status::Status::spelling()).then(|| {
            let doc = &[" No result. It makes the type hold those that are added later."][..];
            (doc, "SPIRV2NIR_RESULT_MAX_ENUM = 0x7fffffff,".into())
        });
        self.block(doc, "enum", name, lines.chain(widest));
    }

    pub(crate) fn structure(&mut self, doc: Doc<'_>, name: &str, fields: &[(Doc<'_>, String)]) {
        self.block(doc, "struct", name, fields.iter().map(|(doc, field)| (*doc, format!("{field};"))));
    }

    pub(crate) fn prototype(&mut self, doc: Doc<'_>, start: &str, parameters: &[String]) {
        self.begin(doc);
        let one_line = format!("{start}({});\n", parameters.join(", "));
        self.0 += &if one_line.len() <= WIDTH {
            one_line
        } else {
            format!("{start}(\n   {});\n", parameters.join(",\n   "))
        };
    }

    pub(crate) fn callback(&mut self, doc: Doc<'_>, name: &str, parameters: &[String]) {
        self.prototype(doc, &format!("typedef void (*{name})"), parameters);
    }

    pub(crate) fn function(&mut self, doc: Doc<'_>, name: &str, parameters: &[String]) {
        self.prototype(doc, &format!("spirv2nir_result {name}"), parameters);
    }
}

fn main_header() -> String {
    use crate::{
        build, cache, diagnostic, hooks, kernel, options, passes, shader, status, target, walk, ycbcr,
    };
    // A struct or a callback must come before what names it.
    const MODULES: [fn(&mut Header); 22] = [
        status::declare,
        diagnostic::declare,
        options::declare,
        shader::declare,
        passes::declare,
        target::declare,
        ycbcr::declare,
        kernel::declare,
        cache::declare,
        walk::info::declare,
        walk::declarations::declare,
        walk::code::declare,
        walk::analyses::declare,
        build::entry::declare,
        hooks::declare,
        build::read::declare,
        build::values::declare,
        build::ops::declare,
        build::flow::declare,
        build::edit::declare,
        build::types::declare,
        build::declarations::declare,
    ];
    let mut header = Header(include_str!("preamble.h").into());
    for declare in MODULES {
        declare(&mut header);
    }
    header.0 + "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n"
}

#[test]
fn the_committed_headers_match_the_rust_side() {
    for (name, written) in [
        ("spirv2nir.h", main_header()),
        ("spirv2nir_numbers.h", numbers::header()),
        ("spirv2nir_ops.h", ops::header()),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("include").join(name);
        if std::env::var_os("SPIRV2NIR_UPDATE").is_some() {
            std::fs::write(&path, &written).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == written,
            "{name} is out of date: run .ci/generate"
        );
    }
}

#[test]
fn the_structs_that_lie_inside_others_keep_their_size() {
    use crate::walk::{code::ShapeDesc, declarations::ImageDesc};
    assert_eq!((size_of::<ShapeDesc>(), size_of::<ImageDesc>()), (16, 24));
    assert_eq!(size_of::<crate::diagnostic::Text>(), 2 * size_of::<usize>());
}

#[test]
fn the_meson_version_is_the_cargo_version() {
    for project in [include_str!("../../meson.build"), include_str!("../../../meson.build")] {
        assert!(project.contains(concat!("\n  version : '", env!("CARGO_PKG_VERSION"), "',")));
    }
}
