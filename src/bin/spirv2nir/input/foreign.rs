//! Says what a file that is not SPIR-V is, and how to get SPIR-V from it.

use crate::problem::Problem;

struct Format {
    /// Any one of these strings identifies the format.
    marks: &'static [&'static [u8]],
    name: &'static str,
    hint: &'static str,
}

/// Formats known by how a file starts.
const BY_START: &[Format] = &[
    Format {
        marks: &[b"BC\xc0\xde", b"\xde\xc0\x17\x0b"],
        name: "LLVM bitcode",
        hint: "convert it with `llvm-spirv FILE -o FILE.spv`",
    },
    Format {
        marks: &[b"version https://git-lfs"],
        name: "a Git LFS pointer",
        hint: "fetch the real file with `git lfs pull`",
    },
    Format {
        marks: &[b"\x03\x02#\x07"],
        name: "a binary module that was re-encoded as text",
        hint: "a shell's `>` or an editor has damaged it; write it again with the compiler's -o option",
    },
    Format {
        marks: &[b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ"],
        name: "a compressed archive",
        hint: "unpack it first",
    },
];

const DXIL: Format = Format {
    marks: &[b"DXIL"],
    name: "a DXIL container",
    hint: "convert it with dxil-spirv, or compile its source with `dxc -spirv`",
};

const DXBC: Format = Format {
    marks: &[b"DXBC"],
    name: "a DXBC container",
    hint: "convert it with vkd3d-compiler, or compile its source with `dxc -spirv`",
};

/// Languages known by what their source contains, the most distinctive first.
const BY_CONTENT: &[Format] = &[
    Format { marks: &[b"#version "], ..GLSL },
    Format {
        marks: &[b"@vertex", b"@fragment", b"@compute", b"@group(", b"@location(", b"var<"],
        name: "WGSL source",
        hint: "compile it with `naga FILE FILE.spv` or `tint FILE -o FILE.spv`",
    },
    Format {
        marks: &[b"metal_stdlib"],
        name: "Metal source",
        hint: "give the SPIR-V of the same shader; Metal does not compile to it",
    },
    Format {
        marks: &[b"__kernel", b"kernel void", b"get_global_id"],
        name: "OpenCL C source",
        hint: "compile it with `clang -c --target=spirv64 FILE -o FILE.spv`",
    },
    Format {
        marks: &[b"SV_", b"numthreads", b"cbuffer", b"register(", b"float4", b"float3", b"Texture2D"],
        name: "HLSL source",
        hint: "compile it with `dxc -spirv -T PROFILE -E ENTRY FILE -Fo FILE.spv`",
    },
    GLSL,
];

const GLSL: Format = Format {
    marks: &[b"gl_", b"layout(", b"layout (", b"vec4", b"void main"],
    name: "GLSL source",
    hint: "compile it with `glslang -V FILE -o FILE.spv`",
};

impl Format {
    fn starts(&self, bytes: &[u8]) -> bool {
        self.marks.iter().any(|mark| bytes.starts_with(mark))
    }

    fn occurs_in(&self, bytes: &[u8]) -> bool {
        self.marks.iter().any(|&mark| bytes.windows(mark.len()).any(|window| window == mark))
    }
}

/// The refusal of a file that is no form of SPIR-V. `text` is `bytes` decoded.
pub fn explain(bytes: &[u8], text: &str) -> Problem {
    if text.trim().is_empty() {
        return Problem::refusal("the file is empty")
            .hint("check that the compile or dump that wrote it succeeded");
    }
    if [spirv::MAGIC_NUMBER.to_le_bytes(), spirv::MAGIC_NUMBER.to_be_bytes()]
        .iter()
        .any(|m| m.starts_with(bytes))
    {
        return Problem::refusal("the module is truncated inside its first word")
            .hint("copy or dump it again");
    }
    match identify(bytes, text) {
        Some(format) => Problem::refusal(format!("this is {}, not SPIR-V", format.name)).hint(format.hint),
        None => Problem::refusal("this is not SPIR-V: it does not start with the magic number 0x07230203")
            .hint("give a binary module, a C array or list of its words, or SPIR-V assembly"),
    }
}

fn identify(bytes: &[u8], text: &str) -> Option<&'static Format> {
    if DXBC.starts(bytes) || DXIL.starts(bytes) {
        return Some(if DXIL.occurs_in(bytes) { &DXIL } else { &DXBC });
    }
    let by_start = BY_START.iter().find(|format| format.starts(bytes) || format.starts(text.as_bytes()));
    let is_text = !text.contains('\0');
    by_start.or_else(|| BY_CONTENT.iter().find(|format| is_text && format.occurs_in(text.as_bytes())))
}
