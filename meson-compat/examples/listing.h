#pragma once

#include <spirv2nir.h>

/* Stands in for instruction selection: walks all of a shader and prints what it finds. */
void list_shader(const spirv2nir_shader *shader);
