/* What the API does with wrong arguments, from other threads, and with structs of other sizes. */
#include <pthread.h>
#include <spirv2nir.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static uint32_t code[4096];
static size_t code_size;

static spirv2nir_shader *translated(void)
{
   spirv2nir_shader *shader;
   CHECK(!spirv2nir_translate(code, code_size, NULL, &shader, NULL));
   return shader;
}

static void check_refusal(const void *words, size_t size, const spirv2nir_options *options, spirv2nir_result expected,
                          const char *text)
{
   spirv2nir_shader *shader;
   spirv2nir_diagnostic *error;
   spirv2nir_diagnostic_desc desc;
   CHECK(spirv2nir_translate(words, size, options, &shader, &error) == expected && !shader);
   CHECK(!spirv2nir_get_diagnostic(error, &desc, sizeof desc));
   CHECK(desc.result == expected && strstr(desc.text, text));
   spirv2nir_diagnostic_destroy(error);
}

static void bad_input_is_explained(void)
{
   check_refusal(NULL, code_size, NULL, SPIRV2NIR_NULL_POINTER, "null");
   check_refusal((char *)code + 1, code_size, NULL, SPIRV2NIR_MISALIGNED, "not aligned");
   check_refusal(code, 8, NULL, SPIRV2NIR_TRUNCATED, "header");
   check_refusal(code, code_size - 1, NULL, SPIRV2NIR_TRUNCATED, "whole number of words");
   check_refusal(code + 1, code_size - 4, NULL, SPIRV2NIR_MALFORMED, "not SPIR-V");
   CHECK(spirv2nir_translate(code, code_size, NULL, NULL, NULL) == SPIRV2NIR_NULL_POINTER);
}

static void count_warning(void *count, const spirv2nir_diagnostic_desc *warning)
{
   *(int *)count += strstr(warning->text, "zeros") && warning->byte_offset == code_size;
}

static void options_take_effect(void)
{
   spirv2nir_options *options;
   spirv2nir_shader *shader;
   int warnings = 0;
   CHECK(!spirv2nir_options_create(&options) && !spirv2nir_options_set_log(options, count_warning, &warnings));
   CHECK(!spirv2nir_translate(code, code_size + 8, options, &shader, NULL) && warnings == 1);
   spirv2nir_shader_destroy(shader);

   CHECK(spirv2nir_options_set(options, 1000, 1) == SPIRV2NIR_OUT_OF_RANGE);
   CHECK(spirv2nir_options_set(options, SPIRV2NIR_OPTION_BUFFER_DESCRIPTOR_SIZE, 0) == SPIRV2NIR_OUT_OF_RANGE);
   CHECK(spirv2nir_options_set_entry_point(options, "\xff") == SPIRV2NIR_BAD_STRING);
   CHECK(!spirv2nir_options_set_capabilities(options, NULL, 0));
   check_refusal(code, code_size, options, SPIRV2NIR_UNSUPPORTED, "Shader");
   CHECK(!spirv2nir_options_set(options, SPIRV2NIR_OPTION_STAGE, SPIRV2NIR_STAGE_VS));
   check_refusal(code, code_size, options, SPIRV2NIR_NO_ENTRY_POINT, "fs \"main\"");
   CHECK(!spirv2nir_options_set_limit(options, SPIRV2NIR_LIMIT_MODULE_WORDS, 10));
   check_refusal(code, code_size, options, SPIRV2NIR_LIMIT_EXCEEDED, "module words");
   spirv2nir_options_destroy(options);
}

static void count_main(void *count, const spirv2nir_entry_point_desc *entry)
{
   *(int *)count += entry->stage == SPIRV2NIR_STAGE_FS && entry->name.length == 4 && !memcmp(entry->name.data, "main", 4);
}

static void note_descriptor(void *types, const spirv2nir_descriptor_desc *descriptor, uint32_t *base, uint32_t *stride)
{
   CHECK(descriptor->set == 0 && descriptor->binding < 2 && descriptor->count == 1 && *stride == 1);
   CHECK(descriptor->resource_type == (descriptor->binding ? SPIRV2NIR_RESOURCE_TYPE_SAMPLER : SPIRV2NIR_RESOURCE_TYPE_SAMPLED_IMAGE));
   ((uint32_t *)types)[descriptor->binding] = descriptor->descriptor_type;
   *base = descriptor->binding;
}

static void callbacks_get_descriptions(void)
{
   int found = 0;
   CHECK(!spirv2nir_list_entry_points(code, code_size, count_main, &found, NULL) && found == 1);

   spirv2nir_shader *shader = translated();
   uint32_t types[2] = {SPIRV2NIR_NONE, SPIRV2NIR_NONE};
   CHECK(!spirv2nir_shader_lower_descriptors(shader, note_descriptor, types, NULL, NULL));
   CHECK(types[0] == SPIRV2NIR_DESCRIPTOR_TYPE_SAMPLED_IMAGE && types[1] == SPIRV2NIR_DESCRIPTOR_TYPE_SAMPLER);
   spirv2nir_shader_destroy(shader);
}

static void finalize_reaches_the_target(void)
{
   spirv2nir_target *target;
   CHECK(spirv2nir_target_create(99, &target) == SPIRV2NIR_OUT_OF_RANGE && !target);
   CHECK(!spirv2nir_target_create(SPIRV2NIR_PRESET_MINIMAL, &target));
   CHECK(!spirv2nir_target_set_alu_op(target, SPIRV2NIR_ALU_FDIV, 32, false));
   CHECK(spirv2nir_target_set_alu_op(target, SPIRV2NIR_ALU_FDIV, 31, false) == SPIRV2NIR_OUT_OF_RANGE);
   CHECK(spirv2nir_target_set_features(target, SPIRV2NIR_AREA_MEMORY, 1u << 31, true) == SPIRV2NIR_OUT_OF_RANGE);
   CHECK(!spirv2nir_target_set_features(target, SPIRV2NIR_AREA_MEMORY, SPIRV2NIR_MEMORY_FEATURE_BOUNDED_ACCESS, true));

   spirv2nir_shader *shader = translated();
   spirv2nir_diagnostic *error;
   spirv2nir_diagnostic_desc why;
   CHECK(spirv2nir_target_check(target, shader, &error) == SPIRV2NIR_UNSUPPORTED);
   CHECK(!spirv2nir_get_diagnostic(error, &why, sizeof why) && strstr(why.text, "the target lacks"));
   spirv2nir_diagnostic_destroy(error);

   CHECK(spirv2nir_shader_finalize(shader, target, "optimize", NULL, 0, NULL) == SPIRV2NIR_UNKNOWN_PASS);
   CHECK(!spirv2nir_shader_finalize(shader, target, "robust=ssbo", NULL, 0, NULL));
   CHECK(!spirv2nir_target_check(target, shader, NULL) && !spirv2nir_shader_validate(shader, NULL));
   spirv2nir_shader_destroy(shader);
   spirv2nir_target_destroy(target);
}

static void a_failed_pass_leaves_a_usable_shader(void)
{
   spirv2nir_options *options;
   spirv2nir_shader *shader;
   CHECK(!spirv2nir_options_create(&options) && !spirv2nir_options_set_limit(options, SPIRV2NIR_LIMIT_INSTRUCTIONS, 1));
   CHECK(!spirv2nir_translate(code, code_size, options, &shader, NULL));
   CHECK(spirv2nir_shader_run_passes(shader, "lower-all", NULL, NULL) == SPIRV2NIR_LIMIT_EXCEEDED);
   CHECK(!spirv2nir_shader_validate(shader, NULL) && !spirv2nir_shader_run_passes(shader, "dead-code", NULL, NULL));
   spirv2nir_shader_destroy(shader);
   spirv2nir_options_destroy(options);
}

static void handles_are_checked(void)
{
   spirv2nir_shader *shader = translated(), *copy;
   spirv2nir_shader_desc info;
   spirv2nir_function_desc function;
   spirv2nir_instr_desc instr;
   spirv2nir_source_desc source;
   bool progress;
   CHECK(!spirv2nir_get_shader(shader, &info, sizeof info) && info.stage == SPIRV2NIR_STAGE_FS);
   CHECK(!spirv2nir_get_function(shader, info.entry_point, &function, sizeof function));
   CHECK(spirv2nir_get_instr(shader, 0, &instr, sizeof instr) == SPIRV2NIR_INVALID_HANDLE);
   CHECK(spirv2nir_get_instr(shader, info.entry_point, &instr, sizeof instr) == SPIRV2NIR_INVALID_HANDLE);
   CHECK(spirv2nir_get_instr(shader, function.first + 100000, &instr, sizeof instr) == SPIRV2NIR_INVALID_HANDLE);
   CHECK(spirv2nir_get_source(shader, function.last, 99, &source, sizeof source) == SPIRV2NIR_OUT_OF_RANGE);

   CHECK(!spirv2nir_shader_clone(shader, &copy));
   CHECK(spirv2nir_shader_run_passes(shader, "nonsense", NULL, NULL) == SPIRV2NIR_UNKNOWN_PASS);
   CHECK(spirv2nir_shader_run_passes(shader, "buffer-alignment=0", NULL, NULL) == SPIRV2NIR_UNKNOWN_PASS);
   CHECK(spirv2nir_shader_link(shader, shader, NULL, NULL) == SPIRV2NIR_INVALID_HANDLE);
   CHECK(!spirv2nir_shader_run_passes(shader, "lower-descriptors", &progress, NULL) && progress);
   CHECK(spirv2nir_get_instr(shader, function.first, &instr, sizeof instr) == SPIRV2NIR_STALE_HANDLE);
   CHECK(strstr(spirv2nir_result_message(SPIRV2NIR_STALE_HANDLE), "before the shader last changed"));
   CHECK(!spirv2nir_get_instr(copy, function.first, &instr, sizeof instr));
   spirv2nir_shader_destroy(copy);
   spirv2nir_shader_destroy(shader);
}

static void structs_of_other_versions_are_filled(void)
{
   spirv2nir_shader *shader = translated();
   spirv2nir_shader_desc descs[2];
   memset(descs, 0xff, sizeof descs);
   CHECK(!spirv2nir_get_shader(shader, descs, offsetof(spirv2nir_shader_desc, stage)));
   CHECK(descs[0].shared_size == 0 && descs[0].stage == UINT32_MAX);
   CHECK(!spirv2nir_get_shader(shader, descs, sizeof descs));
   CHECK(descs[0].stage == SPIRV2NIR_STAGE_FS && descs[1].entry_point == 0);
   spirv2nir_shader_destroy(shader);
}

static void hash_text(void *hash, spirv2nir_text text)
{
   for (size_t i = 0; i < text.length; i++)
      *(uint64_t *)hash = *(uint64_t *)hash * 31 + (unsigned char)text.data[i];
}

static void *compile_and_hash(void *hash)
{
   for (int round = 0; round < 20; round++) {
      spirv2nir_shader *shader = translated();
      CHECK(!spirv2nir_shader_run_passes(shader, "optimize", NULL, NULL) && !spirv2nir_shader_validate(shader, NULL));
      CHECK(!spirv2nir_shader_print(shader, hash_text, hash));
      spirv2nir_shader_destroy(shader);
   }
   return NULL;
}

static void threads_do_not_meet(void)
{
   uint64_t hashes[2] = {0, 0};
   pthread_t thread;
   CHECK(!pthread_create(&thread, NULL, compile_and_hash, &hashes[0]));
   compile_and_hash(&hashes[1]);
   CHECK(!pthread_join(thread, NULL) && hashes[0] == hashes[1] && hashes[0] != 0);
}

/* The argument is a fragment shader that samples a texture. */
int main(int argc, char **argv)
{
   FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
   CHECK(file);
   code_size = fread(code, 1, sizeof code - 8, file);
   fclose(file);
   bad_input_is_explained();
   options_take_effect();
   callbacks_get_descriptions();
   a_failed_pass_leaves_a_usable_shader();
   finalize_reaches_the_target();
   handles_are_checked();
   structs_of_other_versions_are_filled();
   threads_do_not_meet();
   return 0;
}
