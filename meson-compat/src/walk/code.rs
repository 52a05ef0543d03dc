//! Functions and their instructions.

use spirv2nir::nir::{self, Body, DerefKind as D, FunctionId, Instr, InstrKind as I, index};

use super::declarations::{ImageDesc, components};
use super::{Handle, NONE, View, get, nth, or_none};
use crate::diagnostic::Text;
use crate::pointers::{In, Out};
use crate::shader::Shader;
use crate::status::Result;

pub(crate) fn describe_shape(view: View<'_>, shape: nir::Shape) -> ShapeDesc {
    ShapeDesc {
        pointee: shape.mode().map(|_| view.type_handle(shape.pointee())).unwrap_or_default(),
        mode: or_none(shape.mode().map(nir::Mode::number)),
        bit_size: shape.bit_size(),
        components: shape.components(),
    }
}

/// An instruction with what is needed to describe it.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    view: View<'a>,
    function: FunctionId,
    body: &'a Body,
    instr: Instr,
}

impl<'a> Found<'a> {
    pub(crate) fn new(view: View<'a>, handle: Handle) -> Result<Self> {
        view.instr(handle).map(|(function, body, instr)| Self { view, function, body, instr })
    }

    fn handle(self, instr: impl Into<Instr>) -> Handle {
        self.view.instr_handle(self.function, instr)
    }

    pub(crate) fn describe(self) -> InstrDesc {
        let Self { view, body, instr, .. } = self;
        let location = body.location(instr).unwrap_or_default();
        let (kind, desc) = self.describe_kind(InstrDesc {
            next: self.handle(body.next(instr)),
            prev: self.handle(body.prev(instr)),
            number: instr.index() as u32,
            source_count: body.sources(instr).len() as u32,
            shape: describe_shape(
                view,
                body.result(instr).map_or(nir::Shape::NONE, |value| body.shape(value)),
            ),
            source_file: view.text(location.file()),
            source_line: location.line(),
            source_column: location.column(),
            spirv_offset: location.input_offset(),
            ..InstrDesc::default()
        });
        InstrDesc { kind: kind as u32, ..desc }
    }

    fn describe_kind(self, common: InstrDesc) -> (InstrKind, InstrDesc) {
        let named = |op, name: &str| InstrDesc { op, name: name.into(), ..common };
        match self.body.kind(self.instr) {
            I::Marker(marker) => {
                let immediate = self.body.hint(self.instr).number();
                (
                    InstrKind::Marker,
                    self.with_construct(InstrDesc { immediate, ..named(marker.number(), marker.name()) }),
                )
            }
            I::Const(constant) => (
                InstrKind::Const,
                InstrDesc { bits: components(&constant.literal()), ..named(0, "load_const") },
            ),
            I::Param(position) => (InstrKind::Param, InstrDesc { immediate: position, ..named(0, "param") }),
            I::Alu(alu) => (
                InstrKind::Alu,
                InstrDesc {
                    flags: alu.flags().bits(),
                    alu_flags: alu.flags().bits(),
                    ..named(alu.op().number(), alu.op().name())
                },
            ),
            I::Deref(deref) => {
                let (op, name, immediate, variable) = deref_details(deref.kind());
                (
                    InstrKind::Deref,
                    InstrDesc {
                        immediate,
                        target: self.view.variable_handle(variable),
                        ..named(op as u32, name)
                    },
                )
            }
            I::Intrinsic(intrinsic) => {
                let info = self.view.shader.intrinsic_info(intrinsic.op());
                let desc = InstrDesc {
                    flags: info.map_or(0, |info| info.effects().bits()),
                    immediate: intrinsic.resource_type().map_or(0, nir::ResourceType::number),
                    alu_flags: intrinsic.flags().bits(),
                    index_count: intrinsic.index_words().len() as u32,
                    image: intrinsic.get(index::Image).map(ImageDesc::from).unwrap_or_default(),
                    ..named(intrinsic.op().number(), info.map_or("", |info| info.name()))
                };
                (InstrKind::Intrinsic, desc)
            }
            I::Tex => (
                InstrKind::Tex,
                self.body
                    .as_tex(self.instr)
                    .map_or(common, |tex| with_tex(named(tex.op().number(), tex.op().name()), &tex)),
            ),
            I::Phi(_) => (InstrKind::Phi, named(0, "phi")),
            I::Call(call) => (
                InstrKind::Call,
                InstrDesc { target: self.view.function_handle(Some(call.callee())), ..named(0, "call") },
            ),
            I::Jump(jump) => (InstrKind::Jump, named(jump.number(), jump.name())),
            _ => (InstrKind::Undef, named(0, "undef")),
        }
    }

    fn with_construct(self, desc: InstrDesc) -> InstrDesc {
        let as_if = self.body.as_if(self.instr).map(|node| [node.start(), node.else_marker(), node.end()]);
        let as_loop = || {
            self.body
                .as_loop(self.instr)
                .map(|node| [node.start(), node.continuing().unwrap_or(Instr::END), node.end()])
        };
        InstrDesc {
            markers: as_if
                .or_else(as_loop)
                .map(|markers| markers.map(|marker| self.handle(marker)))
                .unwrap_or_default(),
            ..desc
        }
    }

    pub(crate) fn describe_source(self, position: u32) -> Result<SourceDesc> {
        let value = nth(self.body.sources(self.instr), position)?;
        let shape = self.body.shape(value);
        let mut desc = SourceDesc {
            value: self.handle(value),
            edge: Handle::default(),
            shape: describe_shape(self.view, shape),
            number: value.index() as u32,
            role: NONE,
            components_read: shape.components().into(),
            swizzle: std::array::from_fn(|at| at as u8),
        };
        if let Some(alu) = self.body.as_alu(self.instr) {
            desc.components_read = alu.src_components(position as usize).into();
            desc.swizzle = desc.swizzle.map(|at| alu.src(position as usize).swizzle().get(at));
        } else if let Some(phi) = self.body.as_phi(self.instr) {
            desc.edge = self.handle(nth(phi.incoming(), position)?.0);
        } else if let Some(tex) = self.body.as_tex(self.instr) {
            desc.role = nth(tex.srcs(), position)?.0.number();
        }
        Ok(desc)
    }

    pub(crate) fn describe_index(self, position: u32) -> Result<IndexDesc> {
        let intrinsic = self.body.as_intrinsic(self.instr);
        let info = intrinsic.and_then(|intrinsic| self.view.shader.intrinsic_info(intrinsic.op()));
        let indices = intrinsic
            .zip(info)
            .into_iter()
            .flat_map(|(intrinsic, info)| info.indices().zip(intrinsic.index_words()));
        let (kind, value) = nth(indices, position)?;
        let only = |wanted| intrinsic.filter(|_| kind == wanted);
        Ok(IndexDesc {
            kind: kind.number(),
            value,
            name: kind.name().into(),
            r#type: only(index::Kind::Type)
                .and_then(|found| found.get(index::Type))
                .map(|ty| self.view.type_handle(ty))
                .unwrap_or_default(),
            text: only(index::Kind::Format)
                .and_then(|found| found.get(index::Format))
                .map(|name| self.view.text(name))
                .unwrap_or_default(),
        })
    }
}

fn deref_details(kind: D) -> (DerefKind, &'static str, u32, Option<nir::VariableId>) {
    match kind {
        D::Var(variable) => (DerefKind::Var, "deref_var", 0, Some(variable)),
        D::Array(..) => (DerefKind::Array, "deref_array", 0, None),
        D::Struct(_, member) => (DerefKind::Struct, "deref_struct", member, None),
        D::PtrAsArray(_, _, stride) => (DerefKind::PtrAsArray, "deref_ptr_as_array", stride, None),
        D::Select(..) => (DerefKind::Select, "deref_select", 0, None),
        _ => (DerefKind::Cast, "deref_cast", 0, None),
    }
}

fn with_tex(desc: InstrDesc, tex: &nir::Tex) -> InstrDesc {
    let (flags, immediate) = (tex.flags().bits(), tex.component().into());
    InstrDesc { flags, immediate, result_type: tex.result_type().number(), image: tex.image().into(), ..desc }
}

fn describe_function(view: View<'_>, id: FunctionId) -> FunctionDesc {
    let (function, body) = (view.shader.function(id), view.shader.function(id).body());
    FunctionDesc {
        name: view.text(function.name()),
        first: view.instr_handle(id, body.next(Instr::START)),
        last: view.instr_handle(id, body.prev(Instr::END)),
        linkage: function.linkage().number(),
        param_count: function.params().len() as u32,
        number_bound: body.bound() as u32,
        hint: function.hint().number().into(),
    }
}

c_api! {
    enums {
        /// What an instruction is, and so what its `op` is.
        InstrKind "spirv2nir_instr_kind" "Instr" {
            /// A spirv2nir_marker, which ends one block and starts the next. An if's has its condition as a source.
            Marker = 0,
            Const = 1,
            Undef = 2,
            Param = 3,
            /// A spirv2nir_alu_op.
            Alu = 4,
            /// A spirv2nir_deref_kind.
            Deref = 5,
            /// A spirv2nir_intrinsic_op.
            Intrinsic = 6,
            /// A spirv2nir_tex_op.
            Tex = 7,
            Phi = 8,
            Call = 9,
            /// A spirv2nir_jump, which is the last of its block.
            Jump = 10,
        }

        /// How a deref finds its address.
        DerefKind "spirv2nir_deref_kind" "Deref" {
            /// A whole variable.
            Var = 0,
            /// Its sources are the parent and an index.
            Array = 1,
            /// Its source is the parent.
            Struct = 2,
            /// Its sources are the parent and a number of strides to move it by.
            PtrAsArray = 3,
            /// Its source is a deref or an integer address.
            Cast = 4,
            /// Its sources are a condition and two derefs.
            Select = 5,
        }
    }
    structs {
        /// The size of a value. It has no components if it is a deref, or if there is no value.
        ShapeDesc "spirv2nir_shape_desc" {
            /// The type that a deref points to, or 0.
            pointee: Handle,
            /// A deref's spirv2nir_mode, or SPIRV2NIR_NONE.
            mode: u32,
            bit_size: u8,
            components: u8,
        }

        /// A function. Its instructions form one list, in which markers open and close ifs and loops.
        FunctionDesc "spirv2nir_function_desc" {
            name: Text,
            /// The ends of the list, or 0 if it is empty.
            first: Handle,
            last: Handle,
            /// A spirv2nir_linkage.
            linkage: u32,
            param_count: u32,
            /// Above every instruction's `number`.
            number_bound: u32,
            /// A spirv2nir_hint on whether to inline it.
            hint: u64,
        }

        /// An instruction, which is also the value that it gives. What does not apply to its kind is 0.
        InstrDesc "spirv2nir_instr_desc" {
            /// A spirv2nir_instr_kind.
            kind: u32,
            op: u32,
            /// The name of the op.
            name: Text,
            /// The neighbours in the list, or 0 at its ends.
            next: Handle,
            prev: Handle,
            shape: ShapeDesc,
            /// A small number, for indexing the back end's own tables.
            number: u32,
            source_count: u32,
            /// The number of an intrinsic's indices.
            index_count: u32,
            /// spirv2nir_alu_flags, spirv2nir_tex_flags, or an intrinsic's spirv2nir_effects.
            flags: u32,
            /// A parameter's position, a deref's member or stride, the component that a gather reads, the
            /// spirv2nir_resource_type of a resource_index, or the spirv2nir_hint of a marker that opens an if or a loop.
            immediate: u32,
            /// The spirv2nir_base_type of a texture operation's result.
            result_type: u32,
            /// A deref's variable, or a call's function.
            target: Handle,
            /// For any marker of an if, its if, else and endif. For a loop, its loop, continuing (or 0) and endloop.
            markers: [Handle; 3],
            /// The components of a constant, zero-extended.
            bits: [u64; 16],
            /// The image of a texture operation, or of an intrinsic with an image index.
            image: ImageDesc,
            /// Where it came from, if the options kept that.
            source_file: Text,
            source_line: u32,
            source_column: u32,
            spirv_offset: u32,
            /// Always 0.
            padding: u32,
            /// The spirv2nir_alu_flags of an ALU instruction, or of an intrinsic with SPIRV2NIR_EFFECT_ARITHMETIC.
            alu_flags: u32,
        }

        /// A value that an instruction reads.
        SourceDesc "spirv2nir_source_desc" {
            /// The instruction that gives it.
            value: Handle,
            /// For a phi, the jump or marker that ends the predecessor from which this value comes.
            edge: Handle,
            shape: ShapeDesc,
            /// The `number` of the instruction that gives it.
            number: u32,
            /// For a texture operation a spirv2nir_tex_src, else SPIRV2NIR_NONE.
            role: u32,
            /// How many components are read, and which. Only ALU instructions swizzle.
            components_read: u32,
            swizzle: [u8; 16],
        }

        /// A constant attribute of an intrinsic.
        IndexDesc "spirv2nir_index_desc" {
            /// A spirv2nir_index.
            kind: u32,
            /// A number, a member of the enum that the kind names, or flags. See SPIRV2NIR_SLOT_KIND for a slot.
            /// For a type, a format or an image it means nothing: read `type`, `text` or the instruction's `image`.
            value: u32,
            name: Text,
            /// The value of SPIRV2NIR_INDEX_TYPE.
            r#type: Handle,
            /// The value of SPIRV2NIR_INDEX_FORMAT.
            text: Text,
        }
    }
    functions {
        /// Gives the function at an index below the shader's `function_count`.
        fn spirv2nir_function_at(shader: In<Shader>, index: u32, function: Out<Handle>) {
            let view = shader.get()?.view()?;
            function.set(view.function_handle(Some(nth(view.shader.function_ids(), index)?)))
        }

        /// Describes a function.
        fn spirv2nir_get_function(shader: In<Shader>, function: Handle, desc: Out<FunctionDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| Ok(describe_function(view, view.function(function)?)))
        }

        /// Describes a function's parameter.
        fn spirv2nir_get_param(shader: In<Shader>, function: Handle, index: u32, desc: Out<ShapeDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| {
                Ok(describe_shape(view, nth(view.shader.function(view.function(function)?).params(), index)?))
            })
        }

        /// Describes an instruction.
        fn spirv2nir_get_instr(shader: In<Shader>, instr: Handle, desc: Out<InstrDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| Ok(Found::new(view, instr)?.describe()))
        }

        /// Describes one of an instruction's sources.
        fn spirv2nir_get_source(shader: In<Shader>, instr: Handle, index: u32, desc: Out<SourceDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| Found::new(view, instr)?.describe_source(index))
        }

        /// Describes one of an intrinsic's indices.
        fn spirv2nir_get_index(shader: In<Shader>, instr: Handle, index: u32, desc: Out<IndexDesc>, desc_size: usize) {
            get(&shader, &desc, desc_size, |view| Found::new(view, instr)?.describe_index(index))
        }
    }
}
