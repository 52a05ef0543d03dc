# The same project as meson-compat/, for a parent whose subproject is this whole repository. `subprojects` is a link
# to the folder there.
project(
  'spirv2nir',
  'c',
  'rust',
  version : '0.1.0',
  license : 'MIT',
  meson_version : '>= 1.9',
  default_options : ['buildtype=release', 'b_ndebug=if-release', 'c_std=c11', 'cpp_std=c++17', 'warning_level=2'],
)

subdir('meson-compat/targets')
