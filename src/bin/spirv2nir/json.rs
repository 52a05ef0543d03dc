//! `--emit json`. The fields are published: add to them, but never rename or remove one.

use serde_json::{Value, json};
use spirv2nir::nir::analysis::{Binding, ShaderInfo, Varying};
use spirv2nir::nir::{BaseType, Literal, Name, Shader, Shape, Slot, SpecConstant};

/// One object, on one line if `compact`.
pub fn render(shader: &Shader, file: &str, entry: Option<&str>, compact: bool) -> String {
    let info = ShaderInfo::new(shader);
    let push_constants =
        info.push_constant_range().map(|r| json!({ "offset": r.start, "size": r.end - r.start }));
    let object = json!({
        "file": file,
        "stage": shader.stage().name(),
        "entry_point": entry,
        "inputs": Value::from_iter(info.inputs().map(|input| varying(shader, input))),
        "outputs": Value::from_iter(info.outputs().map(|output| varying(shader, output))),
        "system_values": Value::from_iter(info.system_values().map(|built_in| built_in.name())),
        "bindings": Value::from_iter(info.bindings().map(|found| binding(shader, found))),
        "push_constants": push_constants,
        "shared_size": info.shared_size(),
        "workgroup_size": shader.properties().workgroup_size(),
        "spec_constants": Value::from_iter(shader.spec_constants().map(|found| spec_constant(shader, found))),
        "features": flags(info.features().iter_names()),
        "execution_modes": flags(shader.properties().flags().iter_names()),
    });
    to_ascii(&if compact { format!("{object}\n") } else { format!("{object:#}\n") })
}

fn varying(shader: &Shader, varying: Varying) -> Value {
    let (location, built_in) = match varying.slot() {
        Some(Slot::Location(location) | Slot::SecondSource(location)) => (Some(location), None),
        Some(Slot::BuiltIn(built_in)) => (None, Some(built_in.name())),
        _ => (None, None),
    };
    json!({
        "name": name(shader, varying.name()),
        "type": shader.display_type(varying.ty()).to_string(),
        "built_in": built_in,
        "location": location,
        "component": varying.component(),
        "blend_index": u8::from(matches!(varying.slot(), Some(Slot::SecondSource(_)))),
        "qualifiers": flags(varying.qualifiers().iter_names()),
        "usage": flags(varying.usage().iter_names()),
    })
}

fn binding(shader: &Shader, binding: Binding) -> Value {
    json!({
        "name": name(shader, binding.name()),
        "type": binding.variable().map(|id| shader.display_type(shader.variable(id).ty()).to_string()),
        "set": binding.set(),
        "binding": binding.binding(),
        "descriptor_type": binding.descriptor_type().name(),
        "count": Some(binding.count()).filter(|&count| count > 0),
        "usage": flags(binding.usage().iter_names()),
    })
}

fn spec_constant(shader: &Shader, constant: SpecConstant) -> Value {
    let (ty, bits) = (constant.ty(), constant.bits());
    let literal = Literal::splat(Shape::scalar(ty.bit_size()), bits);
    let value = match ty {
        BaseType::Bool => json!(bits != 0),
        _ if ty.is_signed() => json!(literal.int(0)),
        _ if ty.is_integer() => json!(bits),
        _ if BaseType::float(ty.bit_size()) == Some(ty) => json!(literal.float(0)),
        _ => Value::Null,
    };
    let name = name(shader, constant.name());
    json!({ "name": name, "type": ty.name(), "id": constant.id(), "value": value, "bits": format!("{bits:#x}") })
}

fn name(shader: &Shader, name: Name) -> Option<&str> {
    Some(shader.text(name)).filter(|text| !text.is_empty())
}

fn flags<T>(set: impl Iterator<Item = (&'static str, T)>) -> Value {
    set.map(|(name, _)| name.to_ascii_lowercase()).collect()
}

/// JSON needs only ASCII's control characters escaped, but a terminal acts on others too.
fn to_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}
