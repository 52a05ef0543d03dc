project('bitflags-2-rs', 'rust', license : 'MIT OR Apache-2.0')

lib = static_library(
  'bitflags',
  'src/lib.rs',
  override_options : ['rust_std=2021'],
  rust_args : ['--cap-lints', 'allow'],
)
meson.override_dependency('bitflags-2-rs', declare_dependency(link_with : lib))
