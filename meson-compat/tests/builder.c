/* Building and changing shaders, analysing them, linking stages, the hooks of finalize, and the cache.
 *
 * Its argument is the bundled fragment shader, which samples a texture at its input and may discard.
 */
#include <spirv2nir_ops.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define BUILDER(name) static void name(void *data, spirv2nir_builder *b)

typedef spirv2nir_handle handle;
typedef struct {
   char bytes[16384];
   size_t size;
} buffer;

static uint32_t code[4096];
static size_t code_size;

static void append(void *out, const uint8_t *bytes, size_t size)
{
   buffer *to = out;
   CHECK(to->size + size < sizeof to->bytes);
   memcpy(to->bytes + to->size, bytes, size);
   to->bytes[to->size += size] = 0;
}

static void append_text(void *out, spirv2nir_text text)
{
   append(out, (const uint8_t *)text.data, text.length);
}

static bool prints(const spirv2nir_shader *shader, const char *part)
{
   buffer text = {.size = 0};
   CHECK(!spirv2nir_shader_print(shader, append_text, &text));
   return strstr(text.bytes, part);
}

static spirv2nir_shader *translated(void)
{
   spirv2nir_shader *shader;
   CHECK(!spirv2nir_translate(code, code_size, NULL, &shader, NULL));
   return shader;
}

static void check_error(spirv2nir_result result, spirv2nir_diagnostic **error, spirv2nir_result expected, const char *part)
{
   spirv2nir_diagnostic_desc desc;
   CHECK(result && !spirv2nir_get_diagnostic(*error, &desc, sizeof desc));
   if (result != expected || !strstr(desc.text, part)) {
      fprintf(stderr, "expected %d with \"%s\", but got %d: %s\n", expected, part, result, desc.text);
      exit(1);
   }
   spirv2nir_diagnostic_destroy(*error);
}

static spirv2nir_shader *built(spirv2nir_stage stage, spirv2nir_build_callback build)
{
   spirv2nir_shader *shader;
   spirv2nir_diagnostic *error;
   bool progress;
   CHECK(!spirv2nir_shader_create(stage, &shader));
   spirv2nir_result result = spirv2nir_shader_build(shader, 0, build, NULL, &progress, &error);
   if (result)
      check_error(result, &error, SPIRV2NIR_SUCCESS, "");
   CHECK(progress);
   return shader;
}

static handle located(spirv2nir_builder *b, spirv2nir_mode mode, spirv2nir_base_type base, uint32_t components, uint32_t location)
{
   handle variable = spirv2nir_add_variable(b, mode, spirv2nir_vector_type(b, base, components), NULL);
   spirv2nir_decorate(b, variable, SPIRV2NIR_DECORATION_LOCATION, location);
   return variable;
}

/* The first instruction of the entry point whose op has this name. */
static handle find(const spirv2nir_shader *shader, const char *name)
{
   spirv2nir_shader_desc info;
   spirv2nir_function_desc function;
   spirv2nir_instr_desc instr;
   CHECK(!spirv2nir_get_shader(shader, &info, sizeof info) && !spirv2nir_get_function(shader, info.entry_point, &function, sizeof function));
   for (handle at = function.first;; at = instr.next) {
      CHECK(!spirv2nir_get_instr(shader, at, &instr, sizeof instr));
      if (instr.name.length == strlen(name) && !memcmp(instr.name.data, name, instr.name.length))
         return at;
   }
}

BUILDER(build_loop);

BUILDER(make_mistake)
{
   handle word = spirv2nir_imm_int(b, 1), half = spirv2nir_imm_int_n(b, 1, 16);
   switch (*(int *)data) {
   case 0:
      CHECK(!spirv2nir_builder_result(b) && !spirv2nir_iadd(b, word, half));
      CHECK(spirv2nir_builder_result(b) == SPIRV2NIR_INVALID_IR && !spirv2nir_imm_int(b, 2));
      break;
   case 1: spirv2nir_push_if(b, word); break;
   case 2: spirv2nir_ineg(b, spirv2nir_vector_type(b, SPIRV2NIR_BASE_TYPE_UINT, 1)); break;
   case 3: spirv2nir_channel(b, word, 1); break;
   case 4: spirv2nir_replace(b, word, half); break;
   case 5: spirv2nir_load_shared(b, 1, 32, word, 0, 3); break;
   case 6: spirv2nir_decorate(b, located(b, SPIRV2NIR_MODE_SHADER_IN, SPIRV2NIR_BASE_TYPE_UINT, 1, 0), SPIRV2NIR_DECORATION_STREAM, 300); break;
   case 7: spirv2nir_builder_fail(b, "out of registers"); break;
   case 8: spirv2nir_build_jump(b, SPIRV2NIR_JUMP_BREAK); break;
   case 9: spirv2nir_ineg(b, word), spirv2nir_remove(b, word); break;
   }
}

static void mistakes_are_named_and_change_nothing(void)
{
   static const struct {
      spirv2nir_result result;
      const char *text;
   } MISTAKES[] = {
      {SPIRV2NIR_INVALID_IR, "source 1 of iadd is 16"},
      {SPIRV2NIR_INVALID_IR, "spirv2nir_push_if"},
      {SPIRV2NIR_INVALID_HANDLE, "no instruction"},
      {SPIRV2NIR_INVALID_IR, "lacks a component"},
      {SPIRV2NIR_INVALID_IR, "spirv2nir_replace: the new value is 16"},
      {SPIRV2NIR_INVALID_IR, "align of load_shared"},
      {SPIRV2NIR_OUT_OF_RANGE, "300 is no stream"},
      {SPIRV2NIR_DRIVER_ERROR, "out of registers"},
      {SPIRV2NIR_INVALID_IR, "in no loop"},
      {SPIRV2NIR_INVALID_IR, "was removed"},
   };
   spirv2nir_shader *shader;
   spirv2nir_diagnostic *error;
   CHECK(!spirv2nir_shader_create(SPIRV2NIR_STAGE_CS, &shader));
   for (int i = 0; i < (int)(sizeof MISTAKES / sizeof *MISTAKES); i++)
      check_error(spirv2nir_shader_build(shader, 0, make_mistake, &i, NULL, &error), &error, MISTAKES[i].result, MISTAKES[i].text);
   CHECK(!spirv2nir_shader_set_instruction_limit(shader, 1));
   check_error(spirv2nir_shader_build(shader, 0, build_loop, NULL, NULL, &error), &error, SPIRV2NIR_LIMIT_EXCEEDED, "over 1 instructions");
   CHECK(!prints(shader, "load_const") && !spirv2nir_imm_int(NULL, 1));
   spirv2nir_shader_destroy(shader);
}

/* for (i = 0; i < (input & 12); i++) {} output = i; */
BUILDER(build_loop)
{
   (void)data;
   handle input = located(b, SPIRV2NIR_MODE_SHADER_IN, SPIRV2NIR_BASE_TYPE_UINT, 1, 0);
   handle zero = spirv2nir_imm_int(b, 0), limit = spirv2nir_iand_imm(b, spirv2nir_load_var(b, input), 12);
   handle loop = spirv2nir_push_loop(b), end = spirv2nir_instr_after_cursor(b);
   handle i = spirv2nir_build_phi(b, loop, spirv2nir_shape(1, 32)), is_done = spirv2nir_push_if(b, spirv2nir_uge(b, i, limit));
   spirv2nir_build_jump(b, SPIRV2NIR_JUMP_BREAK);
   spirv2nir_pop_if(b, is_done);
   spirv2nir_set_phi_source(b, i, loop, zero);
   spirv2nir_set_phi_source(b, i, end, spirv2nir_iadd_imm(b, i, 1));
   spirv2nir_set_hint(b, loop, SPIRV2NIR_HINT_AVOID);
   spirv2nir_pop_loop(b, loop);
   spirv2nir_store_var(b, located(b, SPIRV2NIR_MODE_SHADER_OUT, SPIRV2NIR_BASE_TYPE_UINT, 1, 0), i);
}

static void a_loop_is_analysed(void)
{
   spirv2nir_shader *shader = built(SPIRV2NIR_STAGE_VS, build_loop);
   handle function, limit = find(shader, "iand"), phi = find(shader, "phi"), loop = find(shader, "loop");
   uint32_t count, block, blocks[6];
   CHECK(prints(shader, "loop (dont_unroll)") && !spirv2nir_function_at(shader, 0, &function));

   /* The blocks are the entry, the header, the two lists of the if, the latch and the exit. */
   spirv2nir_block_desc header;
   bool dominates;
   CHECK(!spirv2nir_block_count(shader, function, &count) && count == 6 && !spirv2nir_block_of(shader, phi, &block) && block == 1);
   CHECK(!spirv2nir_get_block(shader, function, 1, &header, sizeof header) && header.first == phi && header.enclosing_loop == loop);
   CHECK(header.predecessor_count == 2 && header.successors[0] == 2 && header.successors[1] == 3 && header.immediate_dominator == 0);
   CHECK(!spirv2nir_predecessor_at(shader, function, 1, 1, &block) && block == 4);
   CHECK(!spirv2nir_dominates(shader, function, 2, 5, &dominates) && dominates);
   CHECK(!spirv2nir_common_dominator(shader, function, 4, 5, &block) && block == 1);
   CHECK(spirv2nir_get_block(shader, function, 6, &header, sizeof header) == SPIRV2NIR_OUT_OF_RANGE);

   spirv2nir_use_desc use;
   spirv2nir_liveness_desc live, last;
   CHECK(!spirv2nir_use_count(shader, phi, &count) && count == 3);
   CHECK(!spirv2nir_get_use(shader, limit, 0, &use, sizeof use) && use.instr == find(shader, "uge") && use.position == 1);
   CHECK(!spirv2nir_get_liveness(shader, limit, &live, sizeof live) && !spirv2nir_get_liveness(shader, find(shader, "iadd"), &last, sizeof last));
   CHECK(live.start == live.position && live.end > last.position);
   CHECK(!spirv2nir_live_in_blocks(shader, limit, blocks, 6, &count) && count == 3 && blocks[0] == 1 && blocks[1] == 3 && blocks[2] == 4);

   spirv2nir_divergence_desc divergence;
   spirv2nir_range_desc range;
   CHECK(!spirv2nir_get_divergence(shader, loop, &divergence, sizeof divergence) && divergence.has_divergent_exit);
   CHECK(!spirv2nir_get_divergence(shader, find(shader, "load_const"), &divergence, sizeof divergence) && !divergence.is_divergent);
   CHECK(!spirv2nir_get_range(shader, limit, 0, &range, sizeof range) && range.unsigned_max == 12 && (range.known_zeros & 15) == 3);
   spirv2nir_shader_destroy(shader);
}

/* Samples at level 0 and saturates, and moves the output. It reads the unchanged shader meanwhile. */
static void change_sample(void *shader, spirv2nir_builder *b, handle instr, const spirv2nir_instr_desc *desc)
{
   if (desc->kind == SPIRV2NIR_INSTR_INTRINSIC && desc->op == SPIRV2NIR_INTRINSIC_STORE_DEREF)
      spirv2nir_decorate(b, spirv2nir_root_variable(b, spirv2nir_source_of(b, instr, 0)), SPIRV2NIR_DECORATION_LOCATION, 3);
   if (desc->kind != SPIRV2NIR_INSTR_TEX)
      return;
   spirv2nir_tex_desc tex = {.op = SPIRV2NIR_TEX_TXL, .result_type = desc->result_type};
   for (uint32_t i = 0; i < desc->source_count; i++) {
      spirv2nir_source_desc source;
      CHECK(!spirv2nir_get_source(shader, instr, i, &source, sizeof source));
      tex.sources[source.role] = source.value;
   }
   tex.sources[SPIRV2NIR_TEX_SRC_LOD] = spirv2nir_imm_float(b, 0);
   spirv2nir_replace(b, instr, spirv2nir_fsat(b, spirv2nir_build_tex(b, &tex, sizeof tex)));
   spirv2nir_remove(b, instr);
}

static void only_look(void *count, spirv2nir_builder *b, handle instr, const spirv2nir_instr_desc *desc)
{
   *(int *)count += desc->kind == SPIRV2NIR_INSTR_TEX && spirv2nir_shape_of(b, instr).components == 4;
}

static void remove_ifs(void *data, spirv2nir_builder *b, handle instr, const spirv2nir_instr_desc *desc)
{
   (void)data;
   if (desc->kind == SPIRV2NIR_INSTR_MARKER) {
      spirv2nir_remove(b, instr);
      spirv2nir_repair_ssa(b);
   }
}

static void passes_change_code_and_variables(void)
{
   spirv2nir_shader *shader = translated();
   spirv2nir_instr_desc desc;
   bool progress;
   int samples = 0;
   CHECK(!spirv2nir_shader_run_passes(shader, "ssa", NULL, NULL));
   handle sample = find(shader, "tex");
   CHECK(!spirv2nir_shader_for_each_instr(shader, only_look, &samples, &progress, NULL) && !progress && samples == 1);
   CHECK(!spirv2nir_get_instr(shader, sample, &desc, sizeof desc));
   CHECK(!spirv2nir_shader_for_each_instr(shader, change_sample, shader, &progress, NULL) && progress);
   CHECK(spirv2nir_get_instr(shader, sample, &desc, sizeof desc) == SPIRV2NIR_STALE_HANDLE);
   CHECK(prints(shader, "txl") && prints(shader, "fsat") && prints(shader, "color (location=3)") && prints(shader, "@terminate"));
   CHECK(!spirv2nir_shader_for_each_instr(shader, remove_ifs, NULL, NULL, NULL) && !prints(shader, "@terminate"));
   spirv2nir_shader_destroy(shader);
}

BUILDER(build_table)
{
   (void)data;
   const uint64_t values[] = {5, 9};
   const handle parts[] = {spirv2nir_literal_constant(b, spirv2nir_shape(1, 32), &values[0]),
                           spirv2nir_literal_constant(b, spirv2nir_shape(1, 32), &values[1])};
   handle type = spirv2nir_array_type(b, spirv2nir_vector_type(b, SPIRV2NIR_BASE_TYPE_UINT, 1), 2, 0);
   handle table = spirv2nir_add_variable(b, SPIRV2NIR_MODE_SHARED, type, "table");
   handle element = spirv2nir_build_deref_array(b, spirv2nir_build_deref_var(b, table), spirv2nir_imm_int(b, 1));
   spirv2nir_retype_variable(b, table, SPIRV2NIR_MODE_SHADER_TEMP, type);
   CHECK(spirv2nir_shape_of(b, element).mode == SPIRV2NIR_MODE_SHADER_TEMP);
   spirv2nir_set_initializer(b, table, spirv2nir_aggregate_constant(b, parts, 2));
   handle output = located(b, SPIRV2NIR_MODE_SHADER_OUT, SPIRV2NIR_BASE_TYPE_UINT, 1, 0);
   spirv2nir_store_var(b, output, spirv2nir_imul_imm(b, spirv2nir_load_deref(b, element, 0, 0), 11));
   spirv2nir_set_property(b, SPIRV2NIR_PROPERTY_DEPTH_LAYOUT, SPIRV2NIR_DEPTH_LAYOUT_LESS);
   spirv2nir_set_stage_flags(b, SPIRV2NIR_STAGE_FLAG_EARLY_FRAGMENT_TESTS, true);
}

static void declarations_reach_the_passes(void)
{
   spirv2nir_shader *shader = built(SPIRV2NIR_STAGE_FS, build_table);
   CHECK(!spirv2nir_shader_run_passes(shader, "optimize", NULL, NULL));
   CHECK(prints(shader, "= 99)") && prints(shader, "depth_layout: less") && prints(shader, "early_fragment_tests"));
   spirv2nir_shader_destroy(shader);
}

BUILDER(build_vertex)
{
   (void)data;
   handle x = spirv2nir_load_var(b, located(b, SPIRV2NIR_MODE_SHADER_IN, SPIRV2NIR_BASE_TYPE_FLOAT, 1, 0));
   const handle uv[] = {spirv2nir_fsin(b, x), spirv2nir_imm_float(b, 0.25f)};
   spirv2nir_store_var(b, located(b, SPIRV2NIR_MODE_SHADER_OUT, SPIRV2NIR_BASE_TYPE_FLOAT, 2, 0), spirv2nir_vec(b, uv, 2));
}

static void stages_are_linked_with_the_drivers_rules(void)
{
   spirv2nir_shader *stages[] = {translated(), built(SPIRV2NIR_STAGE_VS, build_vertex)}, *twice[] = {stages[0], stages[0]};
   spirv2nir_target *target;
   spirv2nir_diagnostic *error;
   spirv2nir_varying_counts_desc counts;
   CHECK(!spirv2nir_target_create(SPIRV2NIR_PRESET_EVERYTHING, &target));
   check_error(spirv2nir_target_add_rules(target, "(fsin a) => b;", &error), &error, SPIRV2NIR_BAD_RULES, "line 1");
   CHECK(!spirv2nir_target_add_rules(target, "(fsin a) => (fcos (fadd a [-1.5707963])), rounding;", NULL));
   check_error(spirv2nir_link_stages(twice, 2, NULL, NULL, NULL, 0, &error), &error, SPIRV2NIR_UNSUPPORTED, "cannot follow");
   CHECK(!spirv2nir_link_stages(stages, 2, target, NULL, &counts, sizeof counts, NULL) && counts.before == 2 && counts.after == 1);
   CHECK(prints(stages[0], "0.25") && prints(stages[1], "fcos") && !prints(stages[1], "0.25"));
   spirv2nir_target_destroy(target);
   spirv2nir_shader_destroy(stages[0]);
   spirv2nir_shader_destroy(stages[1]);
}

/* Each descriptor is two words of the push constants. With `is_wrong` it builds a mistake. */
static void load_descriptor(void *is_wrong, spirv2nir_builder *b, const spirv2nir_descriptor_desc *descriptor, handle index,
                            uint32_t part, handle *result)
{
   handle offset = spirv2nir_iadd_imm(b, spirv2nir_imul_imm(b, index, 8), 64 + 8 * descriptor->binding);
   if (part == SPIRV2NIR_DESCRIPTOR_PART_HANDLE)
      *result = spirv2nir_load_push_constant(b, 2, 32, is_wrong ? spirv2nir_imm_bool(b, true) : offset, 0, 8);
}

static void choose_descriptor(void *data, spirv2nir_builder *b, const spirv2nir_descriptor_desc *descriptor, handle index,
                              uint32_t part, handle *result)
{
   (void)data, (void)part;
   handle choice = spirv2nir_push_if(b, spirv2nir_ieq(b, index, spirv2nir_imm_int(b, 0)));
   handle first = spirv2nir_imm_int(b, 770 + descriptor->binding);
   spirv2nir_pop_if(b, choice);
   *result = spirv2nir_if_phi(b, choice, first, index);
}

static void run_own_passes(void *data, uint32_t phase, spirv2nir_shader *shader, uint32_t *result)
{
   (void)data;
   if (phase == SPIRV2NIR_PHASE_DEREFS)
      *result = spirv2nir_shader_for_each_instr(shader, change_sample, shader, NULL, NULL);
}

static void hooks_build_descriptors_and_run_passes(void)
{
   spirv2nir_shader *shader = translated();
   spirv2nir_diagnostic *error;
   spirv2nir_hooks_desc hooks = {.user_data = &hooks, .descriptor = load_descriptor, .phase = run_own_passes};
   check_error(spirv2nir_shader_finalize(shader, NULL, "target=desktop", &hooks, sizeof hooks, &error), &error,
               SPIRV2NIR_INVALID_IR, "source 0 of load_push_constant");
   CHECK(!prints(shader, "txl"));
   hooks.user_data = NULL;
   CHECK(!spirv2nir_shader_finalize(shader, NULL, "target=desktop", &hooks, sizeof hooks, NULL));
   CHECK(prints(shader, "txl") && prints(shader, "@load_push_constant") && !prints(shader, "@resource_index"));
   spirv2nir_shader_destroy(shader);

   shader = translated();
   CHECK(!spirv2nir_shader_run_passes(shader, "ssa", NULL, NULL) && !spirv2nir_shader_build_descriptors(shader, choose_descriptor, NULL, NULL, NULL));
   CHECK(!spirv2nir_shader_run_passes(shader, "optimize", NULL, NULL) && prints(shader, "(770) (texture") && prints(shader, "(771) (sampler"));
   spirv2nir_shader_destroy(shader);
}

/* kernel void main(uint unused, uint value, global uint *place) { *place = value; } */
BUILDER(build_kernel)
{
   (void)data;
   handle word = spirv2nir_vector_type(b, SPIRV2NIR_BASE_TYPE_UINT, 1);
   spirv2nir_set_property(b, SPIRV2NIR_PROPERTY_POINTER_BITS, 64);
   handle value = spirv2nir_load_var(b, located(b, SPIRV2NIR_MODE_UNIFORM, SPIRV2NIR_BASE_TYPE_UINT, 1, 1));
   handle address = spirv2nir_load_var(b, located(b, SPIRV2NIR_MODE_UNIFORM, SPIRV2NIR_BASE_TYPE_UINT64_T, 1, 2));
   spirv2nir_store_deref(b, spirv2nir_build_deref_cast(b, address, SPIRV2NIR_MODE_GLOBAL, word), value, 0, 4);
}

static void a_kernel_gets_a_layout(void)
{
   spirv2nir_shader *shader = built(SPIRV2NIR_STAGE_CL, build_kernel);
   spirv2nir_kernel_layout *layout;
   spirv2nir_kernel_layout_desc desc;
   uint32_t offsets[3];
   CHECK(!spirv2nir_shader_kernel_to_compute(shader, NULL, "workgroup-size=4x1x1", &layout, NULL) && prints(shader, "shader: cs"));
   for (uint32_t i = 0; i < 3; i++)
      CHECK(!spirv2nir_kernel_argument_offset(layout, i, &offsets[i]));
   CHECK(offsets[0] == SPIRV2NIR_NONE && offsets[1] % 4 == 0 && offsets[2] % 8 == 0 && offsets[1] != offsets[2]);
   CHECK(!spirv2nir_get_kernel_layout(layout, &desc, sizeof desc) && !desc.data_size && desc.work_dim_offset == SPIRV2NIR_NONE);
   spirv2nir_kernel_layout_destroy(layout);
   spirv2nir_shader_destroy(shader);
}

static void shaders_are_stored_and_keys_tell_targets_apart(void)
{
   spirv2nir_shader *shader = translated(), *loaded;
   spirv2nir_diagnostic *error;
   static buffer stored, keys[2];
   CHECK(!spirv2nir_shader_store(shader, SPIRV2NIR_STORE_WITHOUT_NAMES, append, &stored, NULL));
   CHECK(!spirv2nir_shader_load(stored.bytes, stored.size, &loaded, NULL) && prints(loaded, "@terminate") && !prints(loaded, "albedo"));
   spirv2nir_shader_destroy(loaded);
   check_error(spirv2nir_shader_load(stored.bytes, stored.size - 1, &loaded, &error), &error, SPIRV2NIR_DAMAGED, "checksum");
   stored.bytes[4] = 9;
   check_error(spirv2nir_shader_load(stored.bytes, stored.size, &loaded, &error), &error, SPIRV2NIR_LATER_VERSION, "version 9");
   CHECK(!loaded && spirv2nir_shader_store(shader, 4, append, &stored, NULL) == SPIRV2NIR_OUT_OF_RANGE);
   spirv2nir_shader_destroy(shader);

   CHECK(!spirv2nir_target_cache_key(NULL, NULL, append, &keys[0], NULL) && !spirv2nir_target_cache_key(NULL, "robust=ssbo", append, &keys[1], NULL));
   CHECK(memcmp(&keys[0], &keys[1], sizeof keys[0]));
}

int main(int argc, char **argv)
{
   FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
   CHECK(file);
   code_size = fread(code, 1, sizeof code, file);
   fclose(file);

   mistakes_are_named_and_change_nothing();
   a_loop_is_analysed();
   passes_change_code_and_variables();
   declarations_reach_the_passes();
   stages_are_linked_with_the_drivers_rules();
   hooks_build_descriptors_and_run_passes();
   a_kernel_gets_a_layout();
   shaders_are_stored_and_keys_tell_targets_apart();
}
