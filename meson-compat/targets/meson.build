# Meson makes a wrap of each crate in Cargo.lock, and subprojects/packagefiles has their build files.
bitflags = dependency('bitflags-2-rs')
bumpalo = dependency('bumpalo-3-rs')
log = dependency('log-0.4-rs')
spirv = dependency('spirv-0.4-rs')

edition = ['rust_std=2024']

# `nir` and `frontend` are links to the crates' sources, because a subproject may not reach outside its folder.
nir = static_library('nir', 'nir/lib.rs', dependencies : [bitflags, log], override_options : edition)
frontend = static_library(
  'spirv2nir_frontend',
  'frontend/lib.rs',
  dependencies : [bitflags, bumpalo, log, spirv],
  link_with : nir,
  override_options : edition,
)
static = static_library(
  'spirv2nir',
  '../src/lib.rs',
  rust_abi : 'c',
  link_with : frontend,
  rust_dependency_map : {'spirv2nir_frontend' : 'spirv2nir'},
  override_options : edition,
  install : true,
)

# Linked as C, so that it exports the API and nothing of Rust's runtime, which a driver may have its own copy of.
cc = meson.get_compiler('c')
system = [dependency('threads'), dependency('dl'), cc.find_library('m', required : false)]
exports = meson.current_source_dir() / 'exports.map'
shared = shared_library(
  'spirv2nir',
  link_whole : static,
  dependencies : system,
  link_args : cc.get_supported_link_arguments('-Wl,--version-script=' + exports, '-Wl,--gc-sections'),
  link_depends : exports,
  version : meson.project_version(),
  soversion : 0,
  install : true,
)

install_headers('../include/spirv2nir.h', '../include/spirv2nir_numbers.h', '../include/spirv2nir_ops.h')
import('pkgconfig').generate(
  name : 'spirv2nir',
  description : 'Translates SPIR-V to a compact NIR-style IR',
  libraries : ['-L${libdir}', '-lspirv2nir'],
  libraries_private : ['-lpthread', '-ldl', '-lm'],
)

headers = include_directories('../include')
spirv2nir_dep = declare_dependency(
  link_with : get_option('default_library') == 'static' ? static : shared,
  dependencies : system,
  include_directories : headers,
)
meson.override_dependency('spirv2nir', spirv2nir_dep)

if not meson.is_subproject()
  shader = files('textured.frag.spv')
  parts = []
  foreach part : ['driver', 'cache', 'fill', 'listing', 'sine']
    parts += '../examples' / part + '.c'
  endforeach
  driver = executable('driver', parts, dependencies : spirv2nir_dep)
  test('example driver', driver, args : [shader, 'fs', 'main', '0=7'])
  test('example driver with its own shader', driver, args : ['--cache', meson.current_build_dir(), '--fill'])
  test('builder', executable('builder', '../tests/builder.c', dependencies : spirv2nir_dep), args : shader)
  test('API', executable('api', '../tests/api.c', dependencies : spirv2nir_dep), args : shader)
  if add_languages('cpp', required : false, native : false)
    test('C++ and the static library', executable('cpp', '../tests/header.cpp', include_directories : headers, link_with : static, dependencies : system))
  endif
endif
