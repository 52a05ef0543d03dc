//! Random calls of the builder. Most operands come from what earlier calls gave, so that many changes are valid and stay.

use std::collections::BTreeSet;
use std::ffi::c_char;
use std::ptr::{null, null_mut};

use fastrand::Rng;

use crate::{Desc, Object, ok};

#[derive(Clone, Copy)]
#[repr(C)]
struct Shape {
    pointee: u64,
    mode: u32,
    bit_size: u8,
    components: u8,
}

#[repr(C)]
struct IntrinsicDesc {
    name: *const c_char,
    sources: [u32; 16],
    result: u32,
    effects: u32,
    indices: [u32; 15],
    index_count: u32,
}

#[repr(C)]
struct Hooks {
    user_data: *mut Script,
    descriptor: extern "C" fn(&mut Script, Object, *const Desc, u64, u32, &mut u64),
    ycbcr: usize,
    phase: extern "C" fn(&mut Script, u32, Object, &mut u32),
}

type Visit = extern "C" fn(&mut Script, Object, u64, *const Desc);

// The library only hands the pointer to the script back.
#[expect(improper_ctypes)]
unsafe extern "C" {
    fn spirv2nir_shader_build(
        shader: Object,
        function: u64,
        build: extern "C" fn(&mut Script, Object),
        script: *mut Script,
        progress: *mut bool,
        error: *mut Object,
    ) -> u32;
    fn spirv2nir_shader_for_each_instr(
        shader: Object,
        visit: Visit,
        script: *mut Script,
        progress: *mut bool,
        error: *mut Object,
    ) -> u32;
    fn spirv2nir_shader_finalize(
        shader: Object,
        target: Object,
        settings: *const c_char,
        hooks: &Hooks,
        size: usize,
        error: *mut Object,
    ) -> u32;
    fn spirv2nir_builder_result(b: Object) -> u32;
}

/// The kinds of handle, by their bits 32 to 35.
const TYPE: u64 = 1;
const VARIABLE: u64 = 2;
const CONSTANT: u64 = 3;
const FUNCTION: u64 = 4;
const INSTR: u64 = 5;

/// The callbacks' state. C sees only a pointer to it.
#[repr(C)]
struct Script {
    rng: Rng,
    handles: Vec<u64>,
    calls_left: u32,
    declared: u32,
    /// What a call's pointers point to.
    list: [u64; 4],
    words: [u32; 6],
    bytes: [u8; 4],
    desc: Desc,
}

impl Script {
    /// Mostly one of the latest handles of a kind.
    fn handle(&mut self, kind: u64) -> u64 {
        let skipped = self.rng.usize(..8) * self.rng.usize(..4) / 3;
        let is_any = self.rng.u8(..) == 0;
        let found =
            self.handles.iter().rev().filter(|&&handle| is_any || (handle >> 32 & 15).min(INSTR) == kind);
        found.take(skipped + 1).last().copied().unwrap_or(0)
    }

    fn instr(&mut self) -> u64 {
        self.handle(INSTR)
    }

    /// Mostly a number below a bound.
    fn below(&mut self, bound: u32) -> u32 {
        if self.rng.u8(..64) == 0 { self.rng.u32(..) >> self.rng.u32(..32) } else { self.rng.u32(..bound) }
    }

    fn bit_size(&mut self) -> u32 {
        [32, 32, 32, 32, 1, 1, 8, 16, 64][self.rng.usize(..9)] + u32::from(self.rng.u8(..) == 0)
    }

    fn shape(&mut self) -> Shape {
        let pointee = if self.rng.u8(..8) == 0 { self.handle(TYPE) } else { 0 };
        let (bit_size, components) = (self.bit_size() as u8, [1, 1, 1, 2, 4, 16][self.rng.usize(..6)]);
        Shape { pointee, mode: self.below(22), bit_size, components }
    }

    fn list(&mut self, kind: u64) -> *const u64 {
        self.list = [(); 4].map(|()| self.handle(kind));
        self.list.as_ptr()
    }

    fn words(&mut self, bound: u32) -> *const u32 {
        self.words = [(); 6].map(|()| if self.rng.bool() { 0 } else { self.below(bound) });
        self.words.as_ptr()
    }

    /// A description of a type, or of a texture operation. Both keep their Booleans 0.
    fn desc(&mut self, is_tex: bool) -> *const Desc {
        self.desc = [0; 48];
        if is_tex {
            (self.desc[0], self.desc[1], self.desc[2]) = (self.instr(), self.instr(), self.instr());
            self.desc[32] = u64::from(self.below(14)) | u64::from(self.below(16)) << 32;
        } else {
            self.desc[0] = u64::from(self.below(15)) | u64::from(self.below(16)) << 32;
            self.desc[1] = u64::from(self.below(5)) | u64::from(self.below(5)) << 32;
            (self.desc[2], self.desc[4]) = (self.below(17).into(), self.handle(TYPE));
        }
        &self.desc
    }

    fn intrinsic_desc(&mut self) -> IntrinsicDesc {
        let operands = [0, 0x10000, 0x20000, 0x30120, 0x30000, 0x40000, 0x50000, 0x60000, 0x70000];
        let mut operand = || operands[self.rng.usize(..operands.len())];
        let (sources, result) = (std::array::from_fn(|at| if at < 2 { operand() } else { 0 }), operand());
        let name = [c"a", c"b", c"c", c"load_deref", c""][self.rng.usize(..5)].as_ptr();
        IntrinsicDesc {
            name,
            sources,
            result,
            effects: self.below(1024),
            indices: [self.below(29); 15],
            index_count: self.below(2),
        }
    }

    fn intrinsic_op(&mut self) -> u32 {
        if self.rng.bool() { self.declared } else { self.below(14) << 8 | self.below(24) }
    }
}

/// What a call gives.
trait Gain {
    fn keep(self, _: &mut Script)
    where
        Self: Sized,
    {
    }
}

impl Gain for () {}

impl Gain for u32 {
    fn keep(self, script: &mut Script) {
        script.declared = script.declared.max(self);
    }
}

impl Gain for u64 {
    fn keep(self, script: &mut Script) {
        script.handles.extend((self != 0).then_some(self));
    }
}

type Calls = &'static [fn(&mut Script, Object)];

/// Declares functions of the builder, and a list of calls of them with these arguments.
macro_rules! calls {
    ($list:ident($s:ident): $($name:ident($($ty:ty = $argument:expr),*) $(-> $result:ty)?;)*) => {
        const $list: Calls = &[$(|$s, b| {
            unsafe extern "C" { fn $name(b: Object $(, _: $ty)*) $(-> $result)?; }
            // SAFETY: the builder is lent, and each pointer is to enough live data.
            unsafe { $name(b $(, $argument)*) }.keep($s)
        }),*];
    };
}

calls! { VALUES(s):
    spirv2nir_imm_int_n(u64 = s.below(4).into(), u32 = s.bit_size()) -> u64;
    spirv2nir_imm_float_n(f64 = s.rng.f64(), u32 = s.bit_size().max(16)) -> u64;
    spirv2nir_build_constant(Shape = s.shape(), *const Desc = s.desc(false)) -> u64;
    spirv2nir_build_undef(Shape = s.shape()) -> u64;
    spirv2nir_build_alu(u32 = s.below(170), *const u64 = s.list(INSTR), usize = s.rng.usize(1..3)) -> u64;
    spirv2nir_build_conversion(u32 = s.below(170), u64 = s.instr(), u32 = s.bit_size()) -> u64;
    spirv2nir_swizzle(u64 = s.instr(), *const u8 = s.bytes.as_ptr(), usize = s.rng.usize(..5)) -> u64;
    spirv2nir_vec(*const u64 = s.list(INSTR), usize = s.rng.usize(..5)) -> u64;
    spirv2nir_bitcast(u64 = s.instr(), u32 = s.bit_size()) -> u64;
    spirv2nir_select(u64 = s.instr(), u64 = s.instr(), u64 = s.instr()) -> u64;
    spirv2nir_declare_intrinsic(&IntrinsicDesc = &s.intrinsic_desc(), usize = size_of::<IntrinsicDesc>()) -> u32;
}

calls! { OTHERS(s):
    spirv2nir_build_param(u32 = s.below(2)) -> u64;
    spirv2nir_build_call(u64 = s.handle(FUNCTION), *const u64 = s.list(INSTR), usize = s.rng.usize(..3)) -> u64;
    spirv2nir_build_intrinsic(
        u32 = s.intrinsic_op(), Shape = Shape { bit_size: 0, components: 0, ..s.shape() }, *const u64 = s.list(INSTR),
        usize = s.rng.usize(..3), *const u32 = s.words(5), usize = s.rng.usize(..3)
    ) -> u64;
    spirv2nir_build_tex(*const Desc = s.desc(true), usize = size_of::<Desc>()) -> u64;
    spirv2nir_build_deref_var(u64 = s.handle(VARIABLE)) -> u64;
    spirv2nir_build_deref_array(u64 = s.instr(), u64 = s.instr()) -> u64;
    spirv2nir_build_deref_struct(u64 = s.instr(), u32 = s.below(2)) -> u64;
    spirv2nir_build_deref_ptr_as_array(u64 = s.instr(), u64 = s.instr(), u32 = s.below(9)) -> u64;
    spirv2nir_build_deref_cast(u64 = s.instr(), u32 = s.below(22), u64 = s.handle(TYPE)) -> u64;
    spirv2nir_set_alu_flags(u32 = s.below(128));
    spirv2nir_set_cursor(u32 = s.below(5), u64 = s.instr());
    spirv2nir_set_location(*const c_char = c"file".as_ptr(), u32 = s.below(9), u32 = 0);
    spirv2nir_push_if(u64 = s.instr()) -> u64;
    spirv2nir_push_else(u64 = s.instr());
    spirv2nir_pop_if(u64 = s.instr());
    spirv2nir_if_phi(u64 = s.instr(), u64 = s.instr(), u64 = s.instr()) -> u64;
    spirv2nir_push_loop() -> u64;
    spirv2nir_push_continue(u64 = s.instr());
    spirv2nir_pop_loop(u64 = s.instr());
    spirv2nir_set_hint(u64 = s.instr(), u32 = s.below(3));
    spirv2nir_build_jump(u32 = s.below(4)) -> u64;
    spirv2nir_build_phi(u64 = s.instr(), Shape = s.shape()) -> u64;
    spirv2nir_set_phi_source(u64 = s.instr(), u64 = s.instr(), u64 = s.instr());
    spirv2nir_replace(u64 = s.instr(), u64 = s.instr());
    spirv2nir_replace_uses_after(u64 = s.instr(), u64 = s.instr(), u64 = s.instr()) -> u64;
    spirv2nir_remove(u64 = s.instr());
    spirv2nir_move_here(u64 = s.instr());
    spirv2nir_duplicate(u64 = s.instr()) -> u64;
    spirv2nir_set_source(u64 = s.instr(), u32 = s.below(2), u64 = s.instr());
    spirv2nir_set_index(u64 = s.instr(), u32 = s.below(4), u32 = s.below(9));
    spirv2nir_source_of(u64 = s.instr(), u32 = s.below(2)) -> u64;
    spirv2nir_root_variable(u64 = s.instr()) -> u64;
    spirv2nir_builder_get_instr(u64 = s.instr(), *mut Desc = &mut s.desc, usize = size_of::<Desc>());
    spirv2nir_builder_get_source(u64 = s.instr(), u32 = 0, *mut Desc = &mut s.desc, usize = size_of::<Desc>());
    spirv2nir_builder_get_type(u64 = s.handle(TYPE), *mut Desc = &mut s.desc, usize = size_of::<Desc>());
    spirv2nir_vector_type(u32 = s.below(16), u32 = s.below(4).wrapping_add(1)) -> u64;
    spirv2nir_array_type(u64 = s.handle(TYPE), u32 = s.below(5), u32 = s.below(17)) -> u64;
    spirv2nir_add_type(*const Desc = s.desc(false), usize = size_of::<Desc>()) -> u64;
    spirv2nir_struct_type(*const c_char = null(), u32 = s.below(4), &[u64; 3] = &[0, s.handle(TYPE), s.below(9).into()], usize = s.rng.usize(..2)) -> u64;
    spirv2nir_decorate_member(u64 = s.handle(TYPE), u32 = s.below(2), u32 = s.below(15), u32 = s.below(9)) -> u64;
    spirv2nir_null_constant() -> u64;
    spirv2nir_literal_constant(Shape = s.shape(), *const Desc = s.desc(false)) -> u64;
    spirv2nir_aggregate_constant(*const u64 = s.list(CONSTANT), usize = s.rng.usize(..5)) -> u64;
    spirv2nir_splat_constant(u64 = s.handle(CONSTANT)) -> u64;
    spirv2nir_address_constant(u64 = s.handle(VARIABLE), i32 = 0) -> u64;
    spirv2nir_add_variable(u32 = s.below(22), u64 = s.handle(TYPE), *const c_char = c"v".as_ptr()) -> u64;
    spirv2nir_decorate(u64 = s.handle(VARIABLE), u32 = s.below(15), u32 = s.below(9));
    spirv2nir_retype_variable(u64 = s.handle(VARIABLE), u32 = s.below(22), u64 = s.handle(TYPE));
    spirv2nir_set_initializer(u64 = s.handle(VARIABLE), u64 = s.handle(CONSTANT));
    spirv2nir_remove_variable(u64 = s.handle(VARIABLE));
    spirv2nir_add_function(*const c_char = c"f".as_ptr(), u32 = s.below(3), &Shape = &s.shape(), usize = s.rng.usize(..2)) -> u64;
    spirv2nir_add_constant_data(*const u8 = s.bytes.as_ptr(), usize = 4) -> u32;
    spirv2nir_set_property(u32 = s.below(28), u32 = s.below(9));
    spirv2nir_set_stage_flags(u64 = 1 << s.rng.u32(..28), bool = s.rng.bool());
    spirv2nir_set_workgroup_size(u32 = s.below(9), u32 = 1, u32 = s.below(3));
}

calls! { REPAIR(s): spirv2nir_repair_ssa(); }

fn make_calls(script: &mut Script, b: Object, lists: &[Calls]) {
    for _ in 0..script.rng.u32(1..5).min(script.calls_left) {
        script.calls_left -= 1;
        script.bytes = [(); 4].map(|()| script.below(2) as u8);
        let list = lists[script.rng.usize(..lists.len())];
        list[script.rng.usize(..list.len())](script, b);
        // SAFETY: the builder is lent.
        ok(unsafe { spirv2nir_builder_result(b) });
    }
}

extern "C" fn build(script: &mut Script, b: Object) {
    make_calls(script, b, &[VALUES, OTHERS, OTHERS]);
    if script.rng.bool() {
        make_calls(script, b, &[REPAIR]);
    }
}

extern "C" fn visit(script: &mut Script, b: Object, instr: u64, _: *const Desc) {
    script.handles.push(instr);
    if script.rng.u8(..32) == 0 {
        build(script, b);
    }
}

extern "C" fn describe(script: &mut Script, b: Object, _: *const Desc, index: u64, _: u32, result: &mut u64) {
    script.handles = vec![index];
    if script.rng.u8(..4) == 0 {
        make_calls(script, b, &[VALUES]);
    }
    *result = if script.rng.bool() { script.instr() } else { 0 };
}

extern "C" fn run_phase(script: &mut Script, _: u32, shader: Object, _: &mut u32) {
    // SAFETY: the shader is lent, and the script outlives the call.
    ok(unsafe { spirv2nir_shader_for_each_instr(shader, visit, script, null_mut(), null_mut()) });
}

/// Tries one random change. `seen` has handles of the shader, and stale ones.
pub unsafe fn change(shader: Object, seen: &BTreeSet<u64>, rng: &mut Rng) {
    let generation = seen.last().map_or(0, |handle| handle >> 36);
    let mut handles = Vec::from_iter(seen.iter().copied().filter(|handle| handle >> 36 == generation));
    rng.shuffle(&mut handles);
    let (calls_left, desc) = (rng.u32(1..12), [0; 48]);
    let mut script = Script {
        rng: rng.fork(),
        handles,
        calls_left,
        declared: 0,
        list: [0; 4],
        words: [0; 6],
        bytes: [0; 4],
        desc,
    };
    let (function, script) = (if rng.u8(..4) == 0 { script.handle(FUNCTION) } else { 0 }, &raw mut script);
    let hooks = Hooks { user_data: script, descriptor: describe, ycbcr: 0, phase: run_phase };
    let settings = [c"", c"target=minimal", c"target=desktop,robust=ssbo"][rng.usize(..3)].as_ptr();
    // SAFETY: the caller has a live shader, and the script outlives the call.
    ok(unsafe {
        match rng.u8(..16) {
            0 => spirv2nir_shader_finalize(
                shader,
                null_mut(),
                settings,
                &hooks,
                size_of::<Hooks>(),
                null_mut(),
            ),
            1..8 => spirv2nir_shader_build(shader, function, build, script, null_mut(), null_mut()),
            _ => spirv2nir_shader_for_each_instr(shader, visit, script, null_mut(), null_mut()),
        }
    });
}
