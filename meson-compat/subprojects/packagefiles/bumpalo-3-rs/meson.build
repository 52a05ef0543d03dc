project('bumpalo-3-rs', 'rust', license : 'MIT OR Apache-2.0')

lib = static_library(
  'bumpalo',
  'src/lib.rs',
  override_options : ['rust_std=2021'],
  rust_args : ['--cap-lints', 'allow', '--cfg', 'feature="collections"'],
)
meson.override_dependency('bumpalo-3-rs', declare_dependency(link_with : lib))
