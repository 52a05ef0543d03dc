/* What a driver reads after `finalize`, besides the code. The argument is results.vert, compiled. */
#include <spirv2nir.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static uint32_t code[4096];
static size_t code_size;

static void describe_video(void *planes, uint32_t set, uint32_t binding, uint32_t index, spirv2nir_ycbcr_desc *conversion)
{
   CHECK(set == 0 && binding == 3 && index == 0 && conversion->planes == 0);
   *conversion = (spirv2nir_ycbcr_desc){.planes = *(uint32_t *)planes, .bits = {8, 8, 8}, .model = 2};
}

static spirv2nir_result finalize(uint32_t planes, spirv2nir_shader **shader)
{
   spirv2nir_target *target;
   CHECK(!spirv2nir_target_create(SPIRV2NIR_PRESET_DESKTOP, &target));
   CHECK(!spirv2nir_translate(code, code_size, NULL, shader, NULL));
   spirv2nir_hooks_desc hooks = {.user_data = &planes, .ycbcr = describe_video};
   spirv2nir_result result = spirv2nir_shader_finalize(*shader, target, "", &hooks, sizeof hooks, NULL);
   spirv2nir_target_destroy(target);
   return result;
}

static void each_plane_is_sampled(void)
{
   for (uint32_t planes = 0; planes <= 4; planes++) {
      spirv2nir_shader *shader;
      spirv2nir_shader_desc info;
      spirv2nir_function_desc function;
      spirv2nir_instr_desc instr;
      uint32_t samples = 0;
      CHECK(finalize(planes, &shader) == (planes == 4 ? SPIRV2NIR_OUT_OF_RANGE : 0));
      CHECK(!spirv2nir_get_shader(shader, &info, sizeof info));
      CHECK(!spirv2nir_get_function(shader, info.entry_point, &function, sizeof function));
      for (spirv2nir_handle at = function.first; at; at = instr.next) {
         CHECK(!spirv2nir_get_instr(shader, at, &instr, sizeof instr));
         samples += instr.kind == SPIRV2NIR_INSTR_TEX;
      }
      CHECK(samples == (planes == 2 || planes == 3 ? planes : 1));
      spirv2nir_shader_destroy(shader);
   }
}

static void tables_are_read(void)
{
   spirv2nir_shader *shader;
   spirv2nir_shader_desc info;
   CHECK(!finalize(0, &shader) && !spirv2nir_get_shader(shader, &info, sizeof info));

   uint8_t bytes[16];
   CHECK(info.constant_data_size == sizeof bytes && !spirv2nir_copy_constant_data(shader, bytes, sizeof bytes));
   for (size_t i = 0; i < sizeof bytes; i++)
      CHECK(bytes[i] == i + 1);
   CHECK(spirv2nir_copy_constant_data(shader, bytes, sizeof bytes - 1) == SPIRV2NIR_OUT_OF_RANGE);

   spirv2nir_captured_output_desc output;
   CHECK(info.captured_output_count == 1 && !spirv2nir_get_captured_output(shader, 0, &output, sizeof output));
   CHECK(output.buffer == 2 && output.offset == 8 && output.stride == 20 && output.components == 3);
   CHECK(SPIRV2NIR_SLOT_NUMBER(output.slot) == 1);
   CHECK(spirv2nir_get_captured_output(shader, 1, &output, sizeof output) == SPIRV2NIR_OUT_OF_RANGE);

   uint32_t size;
   CHECK(!spirv2nir_payload_size(shader, SPIRV2NIR_MODE_RAY_PAYLOAD, &size) && size == 0);
   CHECK(spirv2nir_payload_size(shader, SPIRV2NIR_MODE_SSBO, &size) == SPIRV2NIR_OUT_OF_RANGE);
   spirv2nir_shader_destroy(shader);
}

int main(int argc, char **argv)
{
   FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
   CHECK(file);
   code_size = fread(code, 1, sizeof code, file);
   fclose(file);
   each_plane_is_sampled();
   tables_are_read();
   return 0;
}
