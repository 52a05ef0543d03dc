/* The shader compiler of a toy Vulkan driver: from a VkPipelineShaderStageCreateInfo to a listing.
 *
 *    driver FILE STAGE ENTRY [ID=VALUE]...
 */
#include <spirv2nir.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "listing.h"
#include "vulkan_types.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* In the order of the bits of VkShaderStageFlagBits, which is also that of spirv2nir_stage. */
static const char *const STAGES[] = {"vs",   "tcs",  "tes",   "gs",    "fs",    "cs",   "task",
                                     "mesh", "rgen", "rahit", "rchit", "rmiss", "rint", "rcall"};

static const char LOWERING[] = "optimize,explicit-io,lower-system-values,scalarize-alu";

static void log_warning(void *stream, const spirv2nir_diagnostic_desc *warning)
{
   fprintf(stream, "warning: %s\n", warning->text);
}

/* This hardware has one table of descriptors, with 1024 entries for each set and 16 for each binding. */
static void place_binding(void *user_data, const spirv2nir_descriptor_desc *descriptor, uint32_t *base, uint32_t *stride)
{
   (void)user_data;
   *base = descriptor->set * 1024 + descriptor->binding * 16;
   *stride = 1;
}

static spirv2nir_result set_options(spirv2nir_options *options, const VkPipelineShaderStageCreateInfo *info)
{
   uint32_t stage = 0;
   while (stage < COUNT(STAGES) && (uint32_t)info->stage != 1u << stage)
      stage++;
   const VkSpecializationInfo *spec = info->pSpecializationInfo;
   spirv2nir_result result = spirv2nir_options_set(options, SPIRV2NIR_OPTION_STAGE, stage);
   if (!result)
      result = spirv2nir_options_set_entry_point(options, info->pName);
   if (!result)
      result = spirv2nir_options_set_log(options, log_warning, stderr);
   if (!result && spec)
      result = spirv2nir_options_set_specialization_data(
         options, (const spirv2nir_specialization_entry *)spec->pMapEntries, spec->mapEntryCount, spec->pData,
         spec->dataSize);
   return result;
}

/* The module is chained to the stage, as VK_KHR_maintenance5 allows. */
static spirv2nir_result compile_stage(const VkPipelineShaderStageCreateInfo *info)
{
   const VkShaderModuleCreateInfo *module = info->pNext;
   spirv2nir_options *options = NULL;
   spirv2nir_shader *shader = NULL;
   spirv2nir_diagnostic *error = NULL;

   spirv2nir_result result = spirv2nir_options_create(&options);
   if (!result)
      result = set_options(options, info);
   if (!result)
      result = spirv2nir_translate(module->pCode, module->codeSize, options, &shader, &error);
   if (!result)
      result = spirv2nir_shader_run_passes(shader, LOWERING, NULL, &error);
   if (!result)
      result = spirv2nir_shader_lower_descriptors(shader, place_binding, NULL, NULL, &error);

   spirv2nir_diagnostic_desc why;
   if (!result)
      list_shader(shader);
   else if (spirv2nir_get_diagnostic(error, &why, sizeof why) == SPIRV2NIR_SUCCESS)
      fprintf(stderr, "error: %s\n", why.text);
   else
      fprintf(stderr, "error: %s\n", spirv2nir_result_message(result));

   spirv2nir_diagnostic_destroy(error);
   spirv2nir_shader_destroy(shader);
   spirv2nir_options_destroy(options);
   return result;
}

/* The rest plays the application. */

static uint32_t *read_file(const char *path, size_t *size)
{
   FILE *file = fopen(path, "rb");
   long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
   uint32_t *code = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
   *size = code ? fread(code, 1, (size_t)length, file) : 0;
   if (file)
      fclose(file);
   return code;
}

int main(int argc, char **argv)
{
   uint32_t stage = 0, values[32];
   VkSpecializationMapEntry entries[COUNT(values)];
   VkSpecializationInfo spec = {.pMapEntries = entries, .pData = values};
   while (argc >= 4 && stage < COUNT(STAGES) && strcmp(STAGES[stage], argv[2]))
      stage++;
   if (argc < 4 || (size_t)argc - 4 > COUNT(values) || stage == COUNT(STAGES)) {
      fprintf(stderr, "usage: %s FILE STAGE ENTRY [ID=VALUE]...\n", argv[0]);
      return 2;
   }
   for (int i = 4; i < argc; i++) {
      char *value;
      uint32_t id = (uint32_t)strtoul(argv[i], &value, 0);
      values[spec.mapEntryCount] = (uint32_t)strtoul(value + (*value == '='), NULL, 0);
      entries[spec.mapEntryCount++] = (VkSpecializationMapEntry){id, (uint32_t)spec.dataSize, sizeof *values};
      spec.dataSize += sizeof *values;
   }

   VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
   uint32_t *code = read_file(argv[1], &module.codeSize);
   if (!code) {
      perror(argv[1]);
      return 1;
   }
   module.pCode = code;
   spirv2nir_result result = compile_stage(&(VkPipelineShaderStageCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .pNext = &module,
      .stage = (VkShaderStageFlagBits)(1u << stage),
      .pName = argv[3],
      .pSpecializationInfo = &spec,
   });
   free(code);
   return result != SPIRV2NIR_SUCCESS;
}
