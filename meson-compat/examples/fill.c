/* Builds this shader, for which the driver has no SPIR-V:
 *
 *    layout(local_size_x = 64) in;
 *    layout(set = 0, binding = 0) buffer Target { uint words[]; };
 *    layout(push_constant) uniform Fill { uint value, count; };
 *    void main() { uint i = gl_GlobalInvocationID.x; if (i < count) words[i] = value; }
 */
#include <spirv2nir_ops.h>

#include "compiler.h"

/* Declares a block, and gives a deref of it. */
static spirv2nir_handle add_block(spirv2nir_builder *b, spirv2nir_mode mode, const char *name,
                                  const spirv2nir_member *members, size_t count)
{
   spirv2nir_handle type = spirv2nir_struct_type(b, name, SPIRV2NIR_STRUCT_FLAG_BLOCK, members, count);
   spirv2nir_handle variable = spirv2nir_add_variable(b, mode, type, NULL);
   if (mode == SPIRV2NIR_MODE_SSBO) {
      spirv2nir_decorate(b, variable, SPIRV2NIR_DECORATION_SET, 0);
      spirv2nir_decorate(b, variable, SPIRV2NIR_DECORATION_BINDING, 0);
   }
   return spirv2nir_build_deref_var(b, variable);
}

static void build_fill(void *user_data, spirv2nir_builder *b)
{
   (void)user_data;
   spirv2nir_set_workgroup_size(b, 64, 1, 1);
   spirv2nir_handle word = spirv2nir_vector_type(b, SPIRV2NIR_BASE_TYPE_UINT, 1);
   const spirv2nir_member words[] = {{"words", spirv2nir_array_type(b, word, 0, 4), 0}};
   const spirv2nir_member constants[] = {{"value", word, 0}, {"count", word, 4}};
   spirv2nir_handle target = add_block(b, SPIRV2NIR_MODE_SSBO, "Target", words, 1);
   spirv2nir_handle fill = add_block(b, SPIRV2NIR_MODE_PUSH_CONST, "Fill", constants, 2);

   spirv2nir_handle id = spirv2nir_load_system_value(b, 3, 32, SPIRV2NIR_BUILT_IN_GLOBAL_INVOCATION_ID, 0, SPIRV2NIR_BASE_TYPE_UINT);
   spirv2nir_handle i = spirv2nir_channel(b, id, 0);
   spirv2nir_handle count = spirv2nir_load_deref(b, spirv2nir_build_deref_struct(b, fill, 1), 0, 0);
   spirv2nir_handle is_inside = spirv2nir_push_if(b, spirv2nir_ult(b, i, count));
   spirv2nir_handle value = spirv2nir_load_deref(b, spirv2nir_build_deref_struct(b, fill, 0), 0, 0);
   spirv2nir_store_deref(b, spirv2nir_build_deref_array(b, spirv2nir_build_deref_struct(b, target, 0), i), value, 0, 0);
   spirv2nir_pop_if(b, is_inside);
}

spirv2nir_result create_fill_shader(spirv2nir_shader **shader, spirv2nir_diagnostic **error)
{
   spirv2nir_result result = spirv2nir_shader_create(SPIRV2NIR_STAGE_CS, shader);
   return result ? result : spirv2nir_shader_build(*shader, 0, build_fill, NULL, NULL, error);
}
