/* The shader compiler of a toy Vulkan driver: from a VkPipelineShaderStageCreateInfo to a listing.
 *
 *    driver [--cache FOLDER] FILE STAGE ENTRY [ID=VALUE]...
 *    driver [--cache FOLDER] --fill
 */
#include <spirv2nir.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler.h"
#include "vulkan_types.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* In the order of the bits of VkShaderStageFlagBits, which is also that of spirv2nir_stage. */
static const char *const STAGES[] = {"vs",   "tcs",  "tes",   "gs",    "fs",    "cs",   "task",
                                     "mesh", "rgen", "rahit", "rchit", "rmiss", "rint", "rcall"};

static const char LOWERING[] = "optimize,explicit-io,lower-system-values,scalarize-alu";
/* It stands for the driver's build id, which every cache key must include. */
static const char BUILD[] = __DATE__ " " __TIME__;

/* Null without a cache. */
static const char *cache_folder;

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

/* Makes a shader from a module, or the fill shader without one, and lowers it as far as it is cached. */
static spirv2nir_result compile(const VkShaderModuleCreateInfo *module, const spirv2nir_options *options,
                                spirv2nir_shader **shader, spirv2nir_diagnostic **error)
{
   spirv2nir_result result = module ? spirv2nir_translate(module->pCode, module->codeSize, options, shader, error)
                                    : create_fill_shader(shader, error);
   if (!result)
      result = spirv2nir_shader_run_passes(*shader, LOWERING, NULL, error);
   return result ? result : lower_sine(*shader, error);
}

static spirv2nir_result find_or_compile(const VkShaderModuleCreateInfo *module, const spirv2nir_options *options,
                                        spirv2nir_shader **shader, spirv2nir_diagnostic **error)
{
   if (!cache_folder)
      return compile(module, options, shader, error);
   cache_key key = CACHE_KEY_INIT;
   add_to_key(&key, (const uint8_t *)BUILD, sizeof BUILD);
   spirv2nir_options_cache_key(options, add_to_key, &key);
   if (module)
      add_to_key(&key, (const uint8_t *)module->pCode, module->codeSize);
   *shader = cache_find(cache_folder, key);
   fprintf(stderr, "cache %s\n", *shader ? "hit" : "miss");
   if (*shader)
      return SPIRV2NIR_SUCCESS;
   spirv2nir_result result = compile(module, options, shader, error);
   if (!result)
      cache_add(cache_folder, key, *shader);
   return result;
}

/* The module is chained to the stage, as VK_KHR_maintenance5 allows. Without a stage it compiles the fill shader. */
static spirv2nir_result compile_stage(const VkPipelineShaderStageCreateInfo *info)
{
   spirv2nir_options *options = NULL;
   spirv2nir_shader *shader = NULL;
   spirv2nir_diagnostic *error = NULL;

   spirv2nir_result result = spirv2nir_options_create(&options);
   if (!result && info)
      result = set_options(options, info);
   if (!result)
      result = find_or_compile(info ? info->pNext : NULL, options, &shader, &error);
   /* The pipeline layout comes after the cache, so that one entry serves every layout. */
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

int main(int argc, char **argv)
{
   const char *program = argv[0];
   if (argc > 2 && !strcmp(argv[1], "--cache")) {
      cache_folder = argv[2];
      argc -= 2;
      argv += 2;
   }
   if (argc == 2 && !strcmp(argv[1], "--fill"))
      return compile_stage(NULL) != SPIRV2NIR_SUCCESS;

   uint32_t stage = 0, values[32];
   VkSpecializationMapEntry entries[COUNT(values)];
   VkSpecializationInfo spec = {.pMapEntries = entries, .pData = values};
   while (argc >= 4 && stage < COUNT(STAGES) && strcmp(STAGES[stage], argv[2]))
      stage++;
   if (argc < 4 || (size_t)argc - 4 > COUNT(values) || stage == COUNT(STAGES)) {
      fprintf(stderr, "usage: %s [--cache FOLDER] (FILE STAGE ENTRY [ID=VALUE]... | --fill)\n", program);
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
