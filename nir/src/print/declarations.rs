//! Prints a whole shader: its properties, types, variables and function signatures, and through `code` its functions.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use super::constants::{Sharing, guess};
use super::names::label;
use super::types::{SPELLED_LEVELS, wrapped};
use super::{Annotate, Printer, flag_words, join, show};
use crate::{Decorations, FunctionId, Linkage, Literal, Shape, Type, TypeKind, VariableId};

impl Printer<'_> {
    pub(super) fn write_shader(&self, f: &mut Formatter<'_>, annotate: Annotate<'_>) -> fmt::Result {
        let sharing = self.sharing();
        writeln!(f, "shader: {}", self.shader.stage())?;
        self.write_properties(f)?;
        self.write_spec_constants(f)?;
        self.write_constant_data(f)?;
        self.write_types(f)?;
        self.write_long_texts(f)?;
        self.write_shared_constants(f, &sharing)?;
        for &id in self.order.globals() {
            self.write_variable(f, &sharing, id)?;
        }
        for id in self.shader.function_ids() {
            self.write_signature(f, id)?;
            if self.shader.function(id).linkage != Linkage::Import {
                writeln!(f, "\nimpl {} {{", self.function_label(id))?;
                for &id in self.order.locals(id) {
                    f.write_str("    ")?;
                    self.write_variable(f, &sharing, id)?;
                }
                self.code(self.shader.function(id).body()).write(f, annotate)?;
                writeln!(f, "}}")?;
            }
        }
        Ok(())
    }

    /// Writes a line `name: value` for each property that is set.
    fn write_properties(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let properties = self.shader.properties();
        macro_rules! lines {
            ($($($field:ident)+ => $shown:expr;)*) => {$($(
                if let Some(value) = $shown(properties.$field) {
                    writeln!(f, "{}: {value}", stringify!($field))?;
                }
            )+)*};
        }
        lines! {
            flags float16_controls float32_controls float64_controls => flags_if_any;
            workgroup_size workgroup_size_hint => |size: Option<[u32; 3]>| size.map(|size| show(move |f| join(f, ", ", size)));
            subgroup_size subgroups_per_workgroup input_primitive output_primitive output_vertices output_primitives
            invocations tess_spacing depth_layout stencil_front_layout stencil_back_layout pointer_bits
            input_cull_start output_cull_start
                => std::convert::identity;
            shared_size scratch_size push_constant_start push_constant_size task_payload_size ray_payload_size
            incoming_ray_payload_size callable_data_size incoming_callable_data_size hit_attribute_size view_mask
            hit_object_attribute_size
                => std::num::NonZeroU32::new;
        }
        Ok(())
    }

    fn write_spec_constants(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for constant in self.shader.spec_constants() {
            let value = Literal::splat(Shape::scalar(constant.ty.bit_size()), constant.bits);
            let name = label(self.shader, constant.name, Some(constant.id as usize));
            write!(f, "decl_spec_const {} {name} = ", constant.ty)?;
            match constant.ty {
                ty if ty.is_signed() => writeln!(f, "{}", value.int(0)),
                ty if ty.is_integer() => writeln!(f, "{}", value.bits(0)),
                _ => writeln!(f, "{}", guess(value, 0)),
            }?;
        }
        Ok(())
    }

    /// Writes the constant data as words, eight to a line.
    fn write_constant_data(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (words, _) = self.shader.constant_data.as_chunks();
        for line in words.chunks(8) {
            let line =
                line.iter().map(|&word| show(move |f| write!(f, "{:#010x}", u32::from_le_bytes(word))));
            writeln!(f, "decl_constant_data {}", show(|f| join(f, " ", line.clone())))?;
        }
        Ok(())
    }

    /// Declares the structs, and the types that are nested too deeply in another to be spelled out in its name.
    fn write_types(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shader = self.shader;
        let deep = |ty| std::iter::successors(Some(ty), |&ty| wrapped(shader, ty)).nth(SPELLED_LEVELS);
        let used = &self.order.types;
        let numbered: BTreeSet<Type> = used.iter().copied().filter_map(deep).collect();
        for &ty in used {
            if let TypeKind::Struct(structure) = shader.type_kind(ty) {
                writeln!(
                    f,
                    "decl_struct {}{} {{",
                    flag_words(structure.flags.iter_names()),
                    self.type_name(ty)
                )?;
                for (index, member) in shader.members(ty).enumerate() {
                    let name = self.member_label(ty, index as u32);
                    writeln!(f, "    {}", self.decorated(member.ty, name, member.decorations))?;
                }
                writeln!(f, "}}")?;
            } else if numbered.contains(&ty) && wrapped(shader, ty).is_some() {
                writeln!(f, "decl_type <{}> = {}", self.type_number(ty), self.type_name(ty))?;
            }
        }
        Ok(())
    }

    fn write_long_texts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let texts: BTreeMap<_, _> = self.long_texts.iter().map(|(&name, &number)| (number, name)).collect();
        for (number, name) in texts {
            writeln!(f, "decl_text text#{number} = {:?}", self.shader.text(name))?;
        }
        Ok(())
    }

    fn write_variable(&self, f: &mut Formatter<'_>, sharing: &Sharing, id: VariableId) -> fmt::Result {
        let variable = self.shader.variable(id);
        let decorated = self.decorated(variable.ty, self.variable_label(id), variable.decorations);
        write!(f, "decl_var {} {decorated}", variable.mode)?;
        if let Some(initializer) = variable.initializer {
            write!(f, " = {}", show(|f| self.write_constant(f, sharing, initializer)))?;
        }
        writeln!(f)
    }

    /// A variable or a member with its decorations: `flat vec4 color (location=1)`.
    fn decorated(&self, ty: Type, name: impl Display, decorations: Decorations) -> impl Display {
        macro_rules! placements {
            ($($field:ident)*) => {
                [$(decorations.$field().map(|value| format!("{}={value}", stringify!($field)))),*]
            };
        }
        show(move |f| {
            let (access, qualifiers) = (
                flag_words(decorations.access().iter_names()),
                flag_words(decorations.qualifiers().iter_names()),
            );
            write!(f, "{qualifiers}{access}{} {name}", self.type_name(ty))?;
            let placements = placements!(
                built_in set binding input_attachment location component blend_index offset stream xfb_buffer
                xfb_stride alignment_log2 literal_sampler
            );
            if placements.iter().any(Option::is_some) {
                write!(f, " ({})", show(|f| join(f, ", ", placements.iter().flatten())))?;
            }
            Ok(())
        })
    }

    fn write_signature(&self, f: &mut Formatter<'_>, id: FunctionId) -> fmt::Result {
        let function = self.shader.function(id);
        let params = show(|f| join(f, ", ", function.params().map(|shape| self.shape_name(shape))));
        write!(
            f,
            "{}decl_function {} ({params})",
            if id.0 == 0 { "" } else { "\n" },
            self.function_label(id)
        )?;
        match (function.linkage, self.long_texts.get(&function.name)) {
            (Linkage::Internal, _) => {}
            (linkage, Some(number)) => write!(f, " ({linkage}=text#{number})")?,
            (linkage, None) => write!(f, " ({linkage})")?,
        }
        write!(f, "{}", function.hint.suffix("inline"))?;
        writeln!(f, "{}", if self.shader.entry_point() == Some(id) { " (entrypoint)" } else { "" })
    }
}

fn flags_if_any<Flags: Default + PartialEq>(flags: Flags) -> Option<Flags> {
    (flags != Flags::default()).then_some(flags)
}
