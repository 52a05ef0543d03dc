#include "compiler.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Reading fails only for a wrong handle or index, which would be a bug here. */
static void must(spirv2nir_result result)
{
   if (result != SPIRV2NIR_SUCCESS) {
      fprintf(stderr, "listing: %s\n", spirv2nir_result_message(result));
      abort();
   }
}

/* Declares `desc` and fills it in. */
#define GET(type, desc, function, ...)                                                                            \
   type desc;                                                                                                     \
   must(function(__VA_ARGS__, &desc, sizeof desc))

#define TEXT(text) (int)(text).length, (text).data

/* Names come from the module, so control characters are replaced. */
static void print_name(spirv2nir_text name)
{
   putchar('"');
   for (size_t i = 0; i < name.length; i++)
      putchar((unsigned char)name.data[i] < ' ' ? '?' : name.data[i]);
   putchar('"');
}

static void print_type(const spirv2nir_shader *shader, spirv2nir_handle type)
{
   while (type) {
      GET(spirv2nir_type_desc, desc, spirv2nir_get_type, shader, type);
      printf(" <kind %" PRIu32 ", %" PRIu32 " parts, %" PRIu64 " bytes>", desc.kind, desc.length, desc.size);
      for (uint32_t i = 0; desc.kind == SPIRV2NIR_TYPE_STRUCT && i < desc.length; i++) {
         GET(spirv2nir_variable_desc, member, spirv2nir_get_member, shader, type, i);
         putchar(' ');
         print_name(member.name);
         if (member.offset != SPIRV2NIR_NONE)
            printf("@%" PRIu32, member.offset);
      }
      type = desc.kind == SPIRV2NIR_TYPE_ARRAY ? desc.element : 0;
   }
}

/* Follows first parts down to one scalar or vector. */
static void print_initializer(const spirv2nir_shader *shader, spirv2nir_handle constant)
{
   for (;;) {
      GET(spirv2nir_constant_desc, desc, spirv2nir_get_constant, shader, constant);
      if (desc.part_count == 0) {
         printf(" = %#" PRIx64 "...", desc.bits[0]);
         return;
      }
      must(spirv2nir_constant_part(shader, constant, 0, &constant));
   }
}

static void list_variables(const spirv2nir_shader *shader, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      spirv2nir_handle variable;
      must(spirv2nir_variable_at(shader, i, &variable));
      GET(spirv2nir_variable_desc, desc, spirv2nir_get_variable, shader, variable);
      printf("variable in mode %" PRIu32 " ", desc.mode);
      print_name(desc.name);
      print_type(shader, desc.type);
      if (desc.initializer)
         print_initializer(shader, desc.initializer);
      putchar('\n');
   }
}

static void list_interface(const spirv2nir_shader *shader, const spirv2nir_shader_desc *info)
{
   for (uint32_t i = 0; i < info->input_count; i++) {
      GET(spirv2nir_varying_desc, input, spirv2nir_get_input, shader, i);
      printf("input in slot %#" PRIx32 "\n", input.slot);
   }
   for (uint32_t i = 0; i < info->output_count; i++) {
      GET(spirv2nir_varying_desc, output, spirv2nir_get_output, shader, i);
      printf("output in slot %#" PRIx32 "\n", output.slot);
   }
   for (uint32_t i = 0, built_in; i < info->system_value_count; i++) {
      must(spirv2nir_system_value_at(shader, i, &built_in));
      printf("system value %" PRIu32 "\n", built_in);
   }
   for (uint32_t i = 0; i < info->binding_count; i++) {
      GET(spirv2nir_binding_desc, binding, spirv2nir_get_binding, shader, i);
      printf("binding %" PRIu32 ".%" PRIu32 " of type %" PRIu32 "\n", binding.set, binding.binding,
             binding.descriptor_type);
   }
   for (uint32_t i = 0; i < info->spec_constant_count; i++) {
      GET(spirv2nir_spec_constant_desc, constant, spirv2nir_get_spec_constant, shader, i);
      printf("specialization constant %" PRIu32 " = %" PRIu64 "\n", constant.id, constant.bits);
   }
}

static void print_source(const spirv2nir_shader *shader, const spirv2nir_instr_desc *instr,
                         const spirv2nir_source_desc *source)
{
   printf(" %%%" PRIu32, source->number);
   for (uint32_t c = 0; instr->kind == SPIRV2NIR_INSTR_ALU && c < source->components_read; c++)
      printf(".%d", source->swizzle[c]);
   if (source->role != SPIRV2NIR_NONE)
      printf(":%" PRIu32, source->role);
   if (source->edge) {
      GET(spirv2nir_instr_desc, edge, spirv2nir_get_instr, shader, source->edge);
      printf("<%" PRIu32, edge.number);
   }
}

/* Prints one line, and gives the next instruction. Markers open and close ifs and loops, so nothing recurses. */
static spirv2nir_handle list_instr(const spirv2nir_shader *shader, spirv2nir_handle handle)
{
   GET(spirv2nir_instr_desc, instr, spirv2nir_get_instr, shader, handle);
   printf("  %%%" PRIu32 " %dx%d %.*s", instr.number, instr.shape.bit_size, instr.shape.components, TEXT(instr.name));
   for (uint32_t i = 0; i < instr.source_count; i++) {
      GET(spirv2nir_source_desc, source, spirv2nir_get_source, shader, handle, i);
      print_source(shader, &instr, &source);
   }
   for (uint32_t i = 0; i < instr.index_count; i++) {
      GET(spirv2nir_index_desc, index, spirv2nir_get_index, shader, handle, i);
      printf(" %.*s=%" PRIu32, TEXT(index.name), index.value);
   }
   for (int c = 0; instr.kind == SPIRV2NIR_INSTR_CONST && c < instr.shape.components; c++)
      printf(" #%" PRIx64, instr.bits[c]);
   putchar('\n');
   return instr.next;
}

void list_shader(const spirv2nir_shader *shader)
{
   GET(spirv2nir_shader_desc, info, spirv2nir_get_shader, shader);
   list_interface(shader, &info);
   list_variables(shader, info.variable_count);
   for (uint32_t i = 0; i < info.function_count; i++) {
      spirv2nir_handle handle;
      must(spirv2nir_function_at(shader, i, &handle));
      GET(spirv2nir_function_desc, function, spirv2nir_get_function, shader, handle);
      printf("function ");
      print_name(function.name);
      printf(" with %" PRIu32 " parameters\n", function.param_count);
      for (spirv2nir_handle instr = function.first; instr;)
         instr = list_instr(shader, instr);
   }
}
