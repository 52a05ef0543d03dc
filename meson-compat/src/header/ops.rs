//! The header of inline helpers, with one for each ALU op and each intrinsic, from their tables.

use spirv2nir::nir::index::Kind;
use spirv2nir::nir::{AluOp, AluProperties, IntrinsicInfo, IntrinsicOp, Operand};

pub(super) fn header() -> String {
    let alus = AluOp::all().map(alu);
    let intrinsics = IntrinsicOp::all().filter_map(IntrinsicOp::info).map(intrinsic);
    let (start, end) =
        include_str!("ops.h").split_once("/* ops */\n").expect("the template has a place for the ops");
    [start.to_owned()].into_iter().chain(alus).chain(intrinsics).chain([end.to_owned()]).collect()
}

/// A helper's signature is on one line, which `.ci/api` relies on.
fn helper(summary: &str, name: &str, parameters: &[String], statements: &[String]) -> String {
    let parameters: String = parameters.iter().map(|parameter| format!(", {parameter}")).collect();
    let body: String = statements.iter().map(|statement| format!("   {statement}\n")).collect();
    let comment = if summary.is_empty() {
        String::new()
    } else {
        format!("/* {} */\n", summary.replace("*/", "* /").replace("/*", "/ *"))
    };
    format!(
        "{comment}static inline spirv2nir_handle spirv2nir_{name}(spirv2nir_builder *builder{parameters})\n{{\n{body}}}\n\n"
    )
}

fn alu(op: AluOp) -> String {
    let constant = format!("SPIRV2NIR_ALU_{}", op.name().to_uppercase());
    if op.properties().contains(AluProperties::CONVERSION) {
        let call = format!("return spirv2nir_build_conversion(builder, {constant}, value, bit_size);");
        return helper(
            op.summary(),
            op.name(),
            &["spirv2nir_handle value".into(), "uint32_t bit_size".into()],
            &[call],
        );
    }
    let names = Vec::from_iter((0..op.sources().len()).map(|position| format!("src{position}")));
    let statements = [
        format!("const spirv2nir_handle sources[] = {{{}}};", names.join(", ")),
        format!("return spirv2nir_build_alu(builder, {constant}, sources, {});", names.len()),
    ];
    helper(
        op.summary(),
        op.name(),
        &Vec::from_iter(names.iter().map(|name| format!("spirv2nir_handle {name}"))),
        &statements,
    )
}

/// The parameters that give the result's shape where the op leaves it open, and the expression for that shape.
fn result_shape(info: &IntrinsicInfo) -> (Vec<String>, String) {
    let (components, bit_size) = match info.result() {
        Some(Operand::Bits(bit_size, components)) => (components, bit_size),
        Some(Operand::Number(components)) => (components, 0),
        None | Some(Operand::Like(_) | Operand::PointeeOf(_)) => {
            return (Vec::new(), "spirv2nir_shape(0, 0)".into());
        }
        Some(_) => return (vec!["spirv2nir_shape_desc shape".into()], "shape".into()),
    };
    let fields = [("components", components), ("bit_size", bit_size)];
    let open = fields.iter().filter(|field| field.1 == 0).map(|field| format!("uint32_t {}", field.0));
    let [components, bit_size] =
        fields.map(|(name, fixed)| if fixed == 0 { name.into() } else { fixed.to_string() });
    (open.collect(), format!("spirv2nir_shape({components}, {bit_size})"))
}

/// The parameter for an index, and the expression for its word.
fn index(kind: Kind, name: &str) -> (String, String) {
    match kind {
        Kind::Type => (format!("spirv2nir_handle {name}"), format!("spirv2nir_type_index(builder, {name})")),
        Kind::Format => (format!("const char *{name}"), format!("spirv2nir_format_index(builder, {name})")),
        Kind::Image => {
            (format!("const spirv2nir_image_desc *{name}"), format!("spirv2nir_image_index(builder, {name})"))
        }
        _ => (format!("uint32_t {name}"), name.into()),
    }
}

fn intrinsic(info: &IntrinsicInfo) -> String {
    let ((mut parameters, shape), mut statements) = (result_shape(info), Vec::new());
    let source_names = (0..info.sources().len()).filter_map(|position| info.source_name(position));
    let names = Vec::from_iter(source_names.map(|name| if name == "register" { "reg" } else { name }));
    let mut list = |ty: &str, name: &str, items: &[String]| {
        if items.is_empty() {
            return "NULL, 0".to_owned();
        }
        statements.push(format!("const {ty} {name}[] = {{{}}};", items.join(", ")));
        format!("{name}, {}", items.len())
    };
    let sources = if info.sources().eq([Operand::Rest]) {
        parameters.extend([format!("const spirv2nir_handle *{}", names[0]), "size_t count".into()]);
        format!("{}, count", names[0])
    } else {
        parameters.extend(names.iter().map(|name| format!("spirv2nir_handle {name}")));
        list("spirv2nir_handle", "sources", &Vec::from_iter(names.iter().map(|&name| name.into())))
    };
    let name_of =
        |kind: Kind| if names.contains(&kind.name()) { format!("{kind}_desc") } else { kind.name().into() };
    let (index_parameters, words): (Vec<_>, Vec<_>) =
        info.indices().map(|kind| index(kind, &name_of(kind))).unzip();
    let (indices, constant) =
        (list("uint32_t", "indices", &words), format!("SPIRV2NIR_INTRINSIC_{}", info.name().to_uppercase()));
    parameters.extend(index_parameters);
    statements.push(format!(
        "return spirv2nir_build_intrinsic(builder, {constant}, {shape}, {sources}, {indices});"
    ));
    helper(info.summary(), info.name(), &parameters, &statements)
}
