project('spirv-0.4-rs', 'rust', license : 'Apache-2.0')

lib = static_library(
  'spirv',
  'lib.rs',
  override_options : ['rust_std=2018'],
  dependencies : dependency('bitflags-2-rs'),
  rust_args : ['--cap-lints', 'allow'],
)
meson.override_dependency('spirv-0.4-rs', declare_dependency(link_with : lib))
