//! Keeps `docs/ops.md` equal to the op tables.

use std::path::Path;

use nir::{AluOp, AluType, IntrinsicOp};

const HEAD: &str = "\
# Operations

This page is generated from the op tables in `nir/src/ops/`. After changing a row, run `.ci/generate`.
[The IR](ir.md) explains the instruction kinds, and lists the texture operations.

An op's *family* says what kind of op it is. `AluOp::family`, `IntrinsicOp::family` and `TexOp::family` return it. A new op
gets the next free number, so match on families and never on ranges of numbers.

## ALU operations

A type without a size takes any that its class has, and all such operands of an instruction share one size. The result
of a conversion has a size of its own, which is printed after the name. A type without `xN` works on each component.

| op | family | sources | result | properties | meaning |
|---|---|---|---|---|---|
";

const INTRINSICS: &str = "
## Intrinsics

`32x4` is four components of 32 bits, and `N` is any number. A numeric value has 8 bits or more. Indices are the
constants of an instruction. `nir::Effects` describes the effects.

| intrinsic | family | sources | indices | result | effects | meaning |
|---|---|---|---|---|---|---|
";

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn flag_names<T>(flags: impl Iterator<Item = (&'static str, T)>) -> String {
    list(flags.map(|(name, _)| name.to_lowercase().replace('_', " ")))
}

fn row<const N: usize>(name: &str, cells: [String; N]) -> String {
    format!("| `{name}` | {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

fn alu_type(ty: AluType) -> String {
    let unless_zero = |prefix, number| if number == 0 { String::new() } else { format!("{prefix}{number}") };
    format!("{}{}{}", ty.class(), unless_zero("", ty.bit_size()), unless_zero("x", ty.components()))
}

fn alu_row(op: AluOp) -> String {
    let sources = match op.source(0).filter(|_| op.is_vec()) {
        Some(part) => format!("{} of {}", op.sources().len(), alu_type(part)),
        None => list(op.sources().map(alu_type)),
    };
    row(
        op.name(),
        [
            op.family().to_string(),
            sources,
            alu_type(op.result()),
            flag_names(op.properties().iter_names()),
            op.summary().into(),
        ],
    )
}

fn intrinsic_row(op: IntrinsicOp) -> String {
    let info = op.info().unwrap();
    let source = |(position, operand)| format!("`{}`: {operand}", info.source_name(position).unwrap());
    let cells = [
        op.family().to_string(),
        list(info.sources().enumerate().map(source)),
        list(info.indices().map(|kind| kind.to_string())),
        info.result().map(|result| result.to_string()).unwrap_or_default(),
        flag_names(info.effects().iter_names()),
        info.summary().into(),
    ];
    row(info.name(), cells)
}

#[test]
fn the_page_is_current() {
    let alu: String = AluOp::all().map(alu_row).collect();
    let intrinsics: String = IntrinsicOp::all().map(intrinsic_row).collect();
    let page = [HEAD, &alu, INTRINSICS, &intrinsics].concat();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/ops.md");
    if std::env::var_os("SPIRV2NIR_UPDATE").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).is_ok_and(|stored| stored == page);
    assert!(is_current, "docs/ops.md is out of date: run .ci/generate");
}
