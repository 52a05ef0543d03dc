/* spirv2nir: translates SPIR-V to a compact NIR-style IR. SPDX-License-Identifier: MIT
 *
 * This file is written from the declarations in meson-compat/src; change those.
 *
 * Results. Every function that can fail returns a spirv2nir_result. Where it takes `error`, that may be null;
 * otherwise `*error` becomes null, or on failure a diagnostic to destroy.
 *
 * Pointers. Each must be null or valid. A null or misaligned one that is needed gives an error. The library copies
 * what it needs of an argument, and keeps only a callback and its `user_data`.
 *
 * Ownership. The caller destroys options, shaders and errors, in any order. A text belongs to what it was read from.
 *
 * Threads. There is no global state. Any number of threads may use an object through const pointers, and one
 * thread alone through any other. A callback must return normally, and must not use the object that it is called for.
 *
 * Handles. A handle names a type, a variable, a constant, a function or an instruction, and 0 names none. Running
 * passes on a shader makes all its handles stale, and ends the life of the texts that were read from it.
 *
 * Compatibility. Numbers are never changed, and structs only grow at their end. So pass `sizeof desc`, and expect
 * numbers and flags that this header does not have. spirv2nir_text, spirv2nir_shape_desc, spirv2nir_image_desc and
 * spirv2nir_specialization_entry lie inside other structs or in arrays, and never grow.
 */
#ifndef SPIRV2NIR_H
#define SPIRV2NIR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "spirv2nir_numbers.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A number that is not set. */
#define SPIRV2NIR_NONE UINT32_MAX

/* A slot is a kind and a number: a location, a location's second blend source, or a spirv2nir_built_in. */
#define SPIRV2NIR_SLOT_KIND(slot) ((slot) >> 16)
#define SPIRV2NIR_SLOT_NUMBER(slot) ((slot) & 0xffffu)
enum { SPIRV2NIR_SLOT_LOCATION = 0, SPIRV2NIR_SLOT_SECOND_SOURCE = 1, SPIRV2NIR_SLOT_BUILT_IN = 2 };

typedef struct spirv2nir_options spirv2nir_options;
typedef struct spirv2nir_shader spirv2nir_shader;
typedef struct spirv2nir_target spirv2nir_target;
typedef struct spirv2nir_diagnostic spirv2nir_diagnostic;
typedef uint64_t spirv2nir_handle;

/* The meaning of a spirv2nir_result, as a static string. */
const char *spirv2nir_result_message(uint32_t result);

/* The outcome of a call. `spirv2nir_result_message` gives the text. */
typedef enum spirv2nir_result {
   /* The call succeeded. */
   SPIRV2NIR_SUCCESS = 0,
   /* A pointer that is needed is null. */
   SPIRV2NIR_NULL_POINTER = 1,
   /* A pointer is not aligned for its type. */
   SPIRV2NIR_MISALIGNED = 2,
   /* An index, a size or a number is out of range. */
   SPIRV2NIR_OUT_OF_RANGE = 3,
   /* The handle is from before the shader last changed. */
   SPIRV2NIR_STALE_HANDLE = 4,
   /* The handle does not name an object of the kind that is needed. */
   SPIRV2NIR_INVALID_HANDLE = 5,
   /* A string is not UTF-8. */
   SPIRV2NIR_BAD_STRING = 6,
   /* The module ends too early. */
   SPIRV2NIR_TRUNCATED = 7,
   /* The input is not a sequence of SPIR-V instructions. */
   SPIRV2NIR_MALFORMED = 8,
   /* The module breaks a rule of SPIR-V. */
   SPIRV2NIR_INVALID_MODULE = 9,
   /* The shader needs a feature that the library, the options or a pass lack. */
   SPIRV2NIR_UNSUPPORTED = 10,
   /* No entry point, or more than one, matches the options. */
   SPIRV2NIR_NO_ENTRY_POINT = 11,
   /* A specialization value does not fit its constant. */
   SPIRV2NIR_BAD_SPECIALIZATION = 12,
   /* A limit is exceeded. */
   SPIRV2NIR_LIMIT_EXCEEDED = 13,
   /* The list names a pass or a setting that does not exist. */
   SPIRV2NIR_UNKNOWN_PASS = 14,
   /* The library has a bug. A shader that it was changing can only be destroyed. */
   SPIRV2NIR_INTERNAL_ERROR = 15,
   /* No result. It makes the type hold those that are added later. */
   SPIRV2NIR_RESULT_MAX_ENUM = 0x7fffffff,
} spirv2nir_result;

/* UTF-8 that need not end in a zero. Print it with "%.*s". A name from a module may hold control characters. */
typedef struct spirv2nir_text {
   const char *data;
   size_t length;
} spirv2nir_text;

/* An error or a warning. A field that is unknown is 0 or empty. */
typedef struct spirv2nir_diagnostic_desc {
   /* A spirv2nir_result. */
   uint32_t result;
   /* The opcode of the offending instruction. */
   uint32_t opcode;
   /* The offending id, or else that instruction's result. */
   uint32_t id;
   uint32_t source_line;
   /* The offset of that instruction in the module. */
   size_t byte_offset;
   /* One line with the cause and the place. It ends in a zero, and its wording may change. */
   const char *text;
   spirv2nir_text id_name;
   spirv2nir_text source_file;
} spirv2nir_diagnostic_desc;

/* Describes an error. The texts last as long as the diagnostic. */
spirv2nir_result spirv2nir_get_diagnostic(
   const spirv2nir_diagnostic *diagnostic,
   spirv2nir_diagnostic_desc *desc,
   size_t desc_size);

/* Frees an error. It may be null. */
spirv2nir_result spirv2nir_diagnostic_destroy(spirv2nir_diagnostic *diagnostic);

/* What `spirv2nir_options_set` sets. A switch is on for any value but 0, and off by default. */
typedef enum spirv2nir_option {
   /* Chooses among entry points by their spirv2nir_stage. */
   SPIRV2NIR_OPTION_STAGE = 0,
   /* The module is for OpenGL, not Vulkan. */
   SPIRV2NIR_OPTION_OPENGL = 1,
   /* Translates the exported functions instead of an entry point. */
   SPIRV2NIR_OPTION_LIBRARY = 2,
   /* Keeps the names of variables, functions, structs and members. This one is on by default. */
   SPIRV2NIR_OPTION_NAMES = 3,
   /* Keeps each instruction's source file, line and column. */
   SPIRV2NIR_OPTION_SOURCE_LINES = 4,
   /* Keeps the byte offset of the SPIR-V that each instruction came from. */
   SPIRV2NIR_OPTION_SPIRV_OFFSETS = 5,
   /* Computes in 16 bits what is marked RelaxedPrecision. */
   SPIRV2NIR_OPTION_RELAXED_PRECISION_AS_16_BIT = 6,
   /* Treats every texture, sampler and image as non-uniform. */
   SPIRV2NIR_OPTION_NON_UNIFORM_TEXTURES = 7,
   /* Treats every uniform and storage buffer as non-uniform. */
   SPIRV2NIR_OPTION_NON_UNIFORM_BUFFERS = 8,
   /* Translates OpKill and OpTerminateInvocation as a demotion. */
   SPIRV2NIR_OPTION_TERMINATE_AS_DEMOTE = 9,
   /* Makes FMin, FMax and FClamp prefer a number to a NaN. */
   SPIRV2NIR_OPTION_NAN_PRESERVING_MIN_MAX = 10,
   /* The bytes that each kind of descriptor takes in a heap. Each defaults to 64, and cannot be 0. */
   SPIRV2NIR_OPTION_SAMPLER_DESCRIPTOR_SIZE = 11,
   SPIRV2NIR_OPTION_IMAGE_DESCRIPTOR_SIZE = 12,
   SPIRV2NIR_OPTION_BUFFER_DESCRIPTOR_SIZE = 13,
} spirv2nir_option;

/* What `spirv2nir_options_set_limit` sets. */
typedef enum spirv2nir_limit {
   /* The words in the module. */
   SPIRV2NIR_LIMIT_MODULE_WORDS = 0,
   /* The id bound in the header. */
   SPIRV2NIR_LIMIT_ID_BOUND = 1,
   /* The depth of arrays and structs inside each other. */
   SPIRV2NIR_LIMIT_TYPE_NESTING = 2,
   /* The depth of selections, switches and loops inside each other. */
   SPIRV2NIR_LIMIT_CONTROL_FLOW_NESTING = 3,
   /* The parts of aggregates that are handled one by one. */
   SPIRV2NIR_LIMIT_EXPANSION = 4,
   /* The instructions that passes may grow a function to. */
   SPIRV2NIR_LIMIT_INSTRUCTIONS = 5,
} spirv2nir_limit;

/* The same as VkSpecializationMapEntry, so that an array of those can be cast to this. */
typedef struct spirv2nir_specialization_entry {
   uint32_t constant_id;
   uint32_t offset;
   size_t size;
} spirv2nir_specialization_entry;

/* Receives a warning about invalid SPIR-V that was tolerated. The description lasts until it returns. */
typedef void (*spirv2nir_log_callback)(void *user_data, const spirv2nir_diagnostic_desc *warning);

/* Makes the default options: the module's only entry point, for Vulkan, with every implemented capability. */
spirv2nir_result spirv2nir_options_create(spirv2nir_options **options);

/* Frees options. They may be null. */
spirv2nir_result spirv2nir_options_destroy(spirv2nir_options *options);

/* Sets a spirv2nir_option. */
spirv2nir_result spirv2nir_options_set(spirv2nir_options *options, uint32_t option, uint32_t value);

/* Sets a spirv2nir_limit. */
spirv2nir_result spirv2nir_options_set_limit(spirv2nir_options *options, uint32_t limit, uint32_t value);

/* Chooses among entry points by name. */
spirv2nir_result spirv2nir_options_set_entry_point(spirv2nir_options *options, const char *name);

/* Admits only these capabilities, by their SPIR-V numbers. */
spirv2nir_result spirv2nir_options_set_capabilities(
   spirv2nir_options *options,
   const uint32_t *capabilities,
   size_t count);

/* Sets specialization constants from the four members of a VkSpecializationInfo. The data is copied. */
spirv2nir_result spirv2nir_options_set_specialization_data(
   spirv2nir_options *options,
   const spirv2nir_specialization_entry *entries,
   size_t entry_count,
   const void *data,
   size_t data_size);

/* Sets the callback that receives warnings, on the thread that translates. A null callback drops them. */
spirv2nir_result spirv2nir_options_set_log(
   spirv2nir_options *options,
   spirv2nir_log_callback callback,
   void *user_data);

/* An entry point that a module declares. */
typedef struct spirv2nir_entry_point_desc {
   spirv2nir_text name;
   /* A spirv2nir_stage. */
   uint32_t stage;
} spirv2nir_entry_point_desc;

/* Receives one entry point. The description lasts until it returns. */
typedef void (*spirv2nir_entry_point_callback)(void *user_data, const spirv2nir_entry_point_desc *entry_point);

/* Receives the next piece of a text, which lasts until it returns. */
typedef void (*spirv2nir_write_callback)(void *user_data, spirv2nir_text text);

/* Calls back for each entry point of a module. `code_size` counts bytes. */
spirv2nir_result spirv2nir_list_entry_points(
   const uint32_t *code,
   size_t code_size,
   spirv2nir_entry_point_callback callback,
   void *user_data,
   spirv2nir_diagnostic **error);

/* Translates a module, which need not be valid. `code_size` counts bytes, and null options are the defaults.
 * The shader keeps nothing of the code or the options. On failure `*shader` is null. */
spirv2nir_result spirv2nir_translate(
   const uint32_t *code,
   size_t code_size,
   const spirv2nir_options *options,
   spirv2nir_shader **shader,
   spirv2nir_diagnostic **error);

/* Copies a shader. Its handles serve for the copy too, until either changes. */
spirv2nir_result spirv2nir_shader_clone(const spirv2nir_shader *shader, spirv2nir_shader **copy);

/* Frees a shader. It may be null. */
spirv2nir_result spirv2nir_shader_destroy(spirv2nir_shader *shader);

/* Checks every rule of the IR. A failure is a bug of the library. */
spirv2nir_result spirv2nir_shader_validate(const spirv2nir_shader *shader, spirv2nir_diagnostic **error);

/* Prints the IR for people. The form may change. */
spirv2nir_result spirv2nir_shader_print(
   const spirv2nir_shader *shader,
   spirv2nir_write_callback callback,
   void *user_data);

/* A pass, a pipeline of passes, or a setting that a list of passes can hold as `name=value`. */
typedef struct spirv2nir_pass_desc {
   spirv2nir_text name;
   spirv2nir_text summary;
   bool is_pipeline;
   bool is_setting;
} spirv2nir_pass_desc;

/* A descriptor, or an array of them, that the code uses. */
typedef struct spirv2nir_descriptor_desc {
   uint32_t set;
   uint32_t binding;
   /* A spirv2nir_descriptor_type, whose numbers are Vulkan's. */
   uint32_t descriptor_type;
   /* 0 if the pipeline layout decides. */
   uint32_t count;
   /* A spirv2nir_resource_type, whose numbers are those of VkSpirvResourceTypeFlagBitsEXT. */
   uint32_t resource_type;
} spirv2nir_descriptor_desc;

/* Says where a binding lies: its element i becomes `*base + i * *stride`. */
typedef void (*spirv2nir_layout_callback)(
   void *user_data,
   const spirv2nir_descriptor_desc *descriptor,
   uint32_t *base,
   uint32_t *stride);

/* Describes the pass or setting at an index, which counts up from 0 until it is out of range. */
spirv2nir_result spirv2nir_get_pass(uint32_t index, spirv2nir_pass_desc *desc, size_t desc_size);

/* Runs a comma-separated list, such as "optimize,explicit-io,without=fdiv,robust=ssbo". `progress` may be
 * null. If a pass fails, the shader stays valid and keeps its meaning. */
spirv2nir_result spirv2nir_shader_run_passes(
   spirv2nir_shader *shader,
   const char *list,
   bool *progress,
   spirv2nir_diagnostic **error);

/* Removes the outputs that the next stage, which is another shader, does not read. */
spirv2nir_result spirv2nir_shader_remove_unread_varyings(
   spirv2nir_shader *shader,
   const spirv2nir_shader *next_stage,
   bool *progress,
   spirv2nir_diagnostic **error);

/* Gives the shader's imports their code from a library, which is another shader. */
spirv2nir_result spirv2nir_shader_link(
   spirv2nir_shader *shader,
   const spirv2nir_shader *library,
   bool *progress,
   spirv2nir_diagnostic **error);

/* Runs "lower-descriptors", and replaces each descriptor with the number that the pipeline layout gives it. */
spirv2nir_result spirv2nir_shader_lower_descriptors(
   spirv2nir_shader *shader,
   spirv2nir_layout_callback callback,
   void *user_data,
   bool *progress,
   spirv2nir_diagnostic **error);

/* The machine that a target starts as. */
typedef enum spirv2nir_preset {
   /* It has everything. */
   SPIRV2NIR_PRESET_EVERYTHING = 0,
   /* A scalar 32-bit machine with as little as the lowerings can do with. */
   SPIRV2NIR_PRESET_MINIMAL = 1,
   /* A machine like a current desktop GPU. */
   SPIRV2NIR_PRESET_DESKTOP = 2,
} spirv2nir_preset;

/* A set of features. The flags of SPIRV2NIR_AREA_ALU are spirv2nir_alu_features, and so on. */
typedef enum spirv2nir_area {
   SPIRV2NIR_AREA_ALU = 0,
   SPIRV2NIR_AREA_VARIABLE = 1,
   SPIRV2NIR_AREA_MEMORY = 2,
   SPIRV2NIR_AREA_IO = 3,
   SPIRV2NIR_AREA_TEXTURE = 4,
   SPIRV2NIR_AREA_SUBGROUP = 5,
} spirv2nir_area;

/* How a kind of memory is addressed. */
typedef enum spirv2nir_address_format {
   /* The derefs stay. */
   SPIRV2NIR_ADDRESS_FORMAT_DEREF = 0,
   /* A resource and a 32-bit offset. Only uniform and storage buffers have resources. */
   SPIRV2NIR_ADDRESS_FORMAT_INDEX_OFFSET = 1,
   /* One 32-bit offset. */
   SPIRV2NIR_ADDRESS_FORMAT_OFFSET_32 = 2,
   /* A 64-bit device address. */
   SPIRV2NIR_ADDRESS_FORMAT_ADDRESS_64 = 3,
} spirv2nir_address_format;

/* Creates a target from a spirv2nir_preset. docs/target.md explains what its setters set. */
spirv2nir_result spirv2nir_target_create(uint32_t preset, spirv2nir_target **target);

/* Frees a target. Null is allowed. */
spirv2nir_result spirv2nir_target_destroy(spirv2nir_target *target);

/* Says whether the machine has some features of a spirv2nir_area. The others stay as they are. */
spirv2nir_result spirv2nir_target_set_features(spirv2nir_target *target, uint32_t area, uint32_t flags, bool has);

/* Says whether the machine has a spirv2nir_alu_op at a bit size, or at every size for 0. */
spirv2nir_result spirv2nir_target_set_alu_op(spirv2nir_target *target, uint32_t op, uint32_t bits, bool has);

/* The same for all ops of a spirv2nir_alu_class. */
spirv2nir_result spirv2nir_target_set_alu_type(
   spirv2nir_target *target,
   uint32_t alu_class,
   uint32_t bits,
   bool has);

/* Sets the most components of a spirv2nir_alu_op at a bit size, or of all ops and phis for SPIRV2NIR_NONE. */
spirv2nir_result spirv2nir_target_set_vector_width(
   spirv2nir_target *target,
   uint32_t op,
   uint32_t bits,
   uint32_t components);

/* Sets the spirv2nir_address_format of a spirv2nir_mode. Scratch memory is SPIRV2NIR_MODE_FUNCTION_TEMP. */
spirv2nir_result spirv2nir_target_set_address_format(spirv2nir_target *target, uint32_t mode, uint32_t format);

/* Sets the loads and stores of a mode: the union of their bit sizes, the size of the largest, and the most
 * alignment that one needs. */
spirv2nir_result spirv2nir_target_set_access_sizes(
   spirv2nir_target *target,
   uint32_t mode,
   uint32_t bit_sizes,
   uint32_t max_bytes,
   uint32_t max_alignment);

/* Sets the largest constant that an access to a mode can add to its offset. */
spirv2nir_result spirv2nir_target_set_max_constant_offset(spirv2nir_target *target, uint32_t mode, uint32_t bytes);

/* Sets what the start of every bound buffer range is a multiple of. */
spirv2nir_result spirv2nir_target_set_buffer_alignment(spirv2nir_target *target, uint32_t bytes);

/* Sets the invocations in a subgroup, or 0 if that varies, and the width of a ballot: 32, 64 or 128. */
spirv2nir_result spirv2nir_target_set_subgroup_size(spirv2nir_target *target, uint32_t size, uint32_t ballot_bits);

/* Says whether the driver reports Vulkan's quadDivergentImplicitLod. */
spirv2nir_result spirv2nir_target_set_quad_divergent_lod(spirv2nir_target *target, bool is_reported);

/* Sets the most trips of a loop that is unrolled, and the most instructions that it may become. */
spirv2nir_result spirv2nir_target_set_unroll_limits(
   spirv2nir_target *target,
   uint32_t trips,
   uint32_t instructions);

/* Sets the most bytes of an indexed local that becomes selects, and the scratch memory of an invocation. */
spirv2nir_result spirv2nir_target_set_scratch_limits(spirv2nir_target *target, uint32_t threshold, uint32_t most);

/* Gives SPIRV2NIR_UNSUPPORTED, and names the instruction, if the shader holds what the machine lacks. */
spirv2nir_result spirv2nir_target_check(
   const spirv2nir_target *target,
   const spirv2nir_shader *shader,
   spirv2nir_diagnostic **error);

/* A VkSamplerYcbcrConversion, with what its format implies. */
typedef struct spirv2nir_ycbcr_desc {
   /* 1, 2 or 3, or 0 if the sampler has no conversion. Of two planes, the second has Cb and then Cr. */
   uint32_t planes;
   /* 0 for 4:4:4, 1 for 4:2:2 and 2 for 4:2:0. */
   uint32_t subsampled_axes;
   /* The bit depths of R, G and B after the swizzle. */
   uint32_t bits[3];
   /* A VkSamplerYcbcrModelConversion. */
   uint32_t model;
   /* A VkSamplerYcbcrRange. */
   uint32_t range;
   /* Each a VkComponentSwizzle. */
   uint32_t swizzle[4];
   /* The VkChromaLocation along x and y. */
   uint32_t chroma_locations[2];
   /* A VkFilter. */
   uint32_t chroma_filter;
   /* The sampler's own VkFilter, which only explicit reconstruction reads. */
   uint32_t filter;
   /* Whether chroma is reconstructed explicitly. */
   bool is_explicit;
} spirv2nir_ycbcr_desc;

/* Fills in the conversion of a combined sampler, if it has one. The struct starts as zeros. `index` is the
 * element of the binding, or SPIRV2NIR_NONE if that is chosen at run time. */
typedef void (*spirv2nir_ycbcr_callback)(
   void *user_data,
   uint32_t set,
   uint32_t binding,
   uint32_t index,
   spirv2nir_ycbcr_desc *conversion);

/* Takes a translated shader through all lowerings and optimisations, to what the target has. `settings` is a
 * list such as "robust=ssbo,registers=true", or empty. Either callback may be null. Without a layout, each
 * resource_index stays, and the back end gives it a descriptor of any width. */
spirv2nir_result spirv2nir_shader_finalize(
   spirv2nir_shader *shader,
   const spirv2nir_target *target,
   const char *settings,
   spirv2nir_layout_callback layout,
   spirv2nir_ycbcr_callback ycbcr,
   void *user_data,
   spirv2nir_diagnostic **error);

/* A shader's execution modes, and what its code uses. That is most precise after the "ssa" pipeline. */
typedef struct spirv2nir_shader_desc {
   /* The function that the pipeline runs, or 0 in a library. */
   spirv2nir_handle entry_point;
   /* spirv2nir_stage_flags. */
   uint64_t stage_flags;
   /* The bytes of the push constants that are read. */
   uint64_t push_constant_start;
   uint64_t push_constant_end;
   /* The bytes of workgroup memory, and of each invocation's memory that "explicit-io" has given offsets. */
   uint64_t shared_size;
   uint32_t scratch_size;
   /* A spirv2nir_stage. */
   uint32_t stage;
   /* spirv2nir_features flags. */
   uint32_t features;
   uint32_t function_count;
   uint32_t variable_count;
   uint32_t input_count;
   uint32_t output_count;
   uint32_t system_value_count;
   uint32_t binding_count;
   uint32_t spec_constant_count;
   /* After specialization, or zeros if the shader gives none. */
   uint32_t workgroup_size[3];
   uint32_t workgroup_size_hint[3];
   /* The spirv2nir_float_controls of 16-, 32- and 64-bit floats. */
   uint32_t float_controls[3];
   /* From here on, what the shader does not declare is SPIRV2NIR_NONE. */
   uint32_t subgroup_size;
   uint32_t subgroups_per_workgroup;
   /* Each a spirv2nir_primitive. The input is also the tessellator's domain. */
   uint32_t input_primitive;
   uint32_t output_primitive;
   uint32_t output_vertices;
   uint32_t output_primitives;
   uint32_t invocations;
   /* A spirv2nir_tess_spacing. */
   uint32_t tess_spacing;
   /* Each a spirv2nir_depth_layout. */
   uint32_t depth_layout;
   uint32_t stencil_front_layout;
   uint32_t stencil_back_layout;
   /* The size of a kernel's pointers. */
   uint32_t pointer_bits;
   /* The outputs that transform feedback captures. It is SPIRV2NIR_NONE only for more than any device allows. */
   uint32_t captured_output_count;
   /* Where the cull distances start among the clip distances, if they are merged. */
   uint32_t input_cull_start;
   uint32_t output_cull_start;
   /* The views that multiview has been lowered for, or 0. */
   uint32_t view_mask;
   /* The bytes that load_constant reads from. */
   uint32_t constant_data_size;
} spirv2nir_shader_desc;

/* Consecutive 32-bit components of one output slot, and where transform feedback records them. */
typedef struct spirv2nir_captured_output_desc {
   uint32_t buffer;
   /* The byte offset in a vertex's record, and the bytes from one record to the next. */
   uint32_t offset;
   uint32_t stride;
   uint32_t stream;
   /* The location or the built-in (see SPIRV2NIR_SLOT_KIND), and the element of a built-in array. */
   uint32_t slot;
   uint32_t element;
   /* The first component, and their number. */
   uint32_t component;
   uint32_t components;
} spirv2nir_captured_output_desc;

/* An input or an output: a variable, a member of a block, or the lowered accesses to a slot that has neither. */
typedef struct spirv2nir_varying_desc {
   spirv2nir_text name;
   /* 0 if there is none. The lowerings keep it. */
   spirv2nir_handle variable;
   spirv2nir_handle type;
   /* Where it starts (see SPIRV2NIR_SLOT_KIND), or SPIRV2NIR_NONE. */
   uint32_t slot;
   uint32_t component;
   /* spirv2nir_qualifiers flags. */
   uint32_t qualifiers;
   /* spirv2nir_usage flags. */
   uint32_t usage;
} spirv2nir_varying_desc;

/* A descriptor, or an array of them. Variables that share a binding each have one of these. */
typedef struct spirv2nir_binding_desc {
   spirv2nir_text name;
   /* 0 if there is none. The lowerings keep it. */
   spirv2nir_handle variable;
   uint32_t set;
   uint32_t binding;
   /* A spirv2nir_descriptor_type, whose numbers are Vulkan's. */
   uint32_t descriptor_type;
   /* 0 if the pipeline layout decides. */
   uint32_t count;
   /* spirv2nir_usage flags. */
   uint32_t usage;
   /* A spirv2nir_resource_type, whose numbers are those of VkSpirvResourceTypeFlagBitsEXT. */
   uint64_t resource_type;
} spirv2nir_binding_desc;

/* A specialization constant, with the value that translation gave it. */
typedef struct spirv2nir_spec_constant_desc {
   spirv2nir_text name;
   uint64_t bits;
   uint32_t id;
   /* A spirv2nir_base_type. */
   uint32_t base_type;
} spirv2nir_spec_constant_desc;

/* Describes a shader. Every walk starts here. */
spirv2nir_result spirv2nir_get_shader(
   const spirv2nir_shader *shader,
   spirv2nir_shader_desc *desc,
   size_t desc_size);

/* Describes the input at an index below `input_count`. */
spirv2nir_result spirv2nir_get_input(
   const spirv2nir_shader *shader,
   uint32_t index,
   spirv2nir_varying_desc *desc,
   size_t desc_size);

/* Describes the output at an index below `output_count`. */
spirv2nir_result spirv2nir_get_output(
   const spirv2nir_shader *shader,
   uint32_t index,
   spirv2nir_varying_desc *desc,
   size_t desc_size);

/* Gives the spirv2nir_built_in at an index below `system_value_count`. */
spirv2nir_result spirv2nir_system_value_at(const spirv2nir_shader *shader, uint32_t index, uint32_t *built_in);

/* Describes the captured output at an index below `captured_output_count`. */
spirv2nir_result spirv2nir_get_captured_output(
   const spirv2nir_shader *shader,
   uint32_t index,
   spirv2nir_captured_output_desc *desc,
   size_t desc_size);

/* Copies the constant data to `size` bytes, which must be at least `constant_data_size`. */
spirv2nir_result spirv2nir_copy_constant_data(const spirv2nir_shader *shader, uint8_t *bytes, size_t size);

/* Gives the bytes that are reached by offset in a payload or the hit attributes, by their spirv2nir_mode. */
spirv2nir_result spirv2nir_payload_size(const spirv2nir_shader *shader, uint32_t mode, uint32_t *size);

/* Describes the binding at an index below `binding_count`. */
spirv2nir_result spirv2nir_get_binding(
   const spirv2nir_shader *shader,
   uint32_t index,
   spirv2nir_binding_desc *desc,
   size_t desc_size);

/* Describes the specialization constant at an index below `spec_constant_count`. */
spirv2nir_result spirv2nir_get_spec_constant(
   const spirv2nir_shader *shader,
   uint32_t index,
   spirv2nir_spec_constant_desc *desc,
   size_t desc_size);

/* What a type is. */
typedef enum spirv2nir_type_kind {
   /* What an untyped pointer points to. */
   SPIRV2NIR_TYPE_VOID = 0,
   SPIRV2NIR_TYPE_SCALAR = 1,
   SPIRV2NIR_TYPE_VECTOR = 2,
   /* It is indexed by column, whatever its layout. */
   SPIRV2NIR_TYPE_MATRIX = 3,
   SPIRV2NIR_TYPE_ARRAY = 4,
   SPIRV2NIR_TYPE_STRUCT = 5,
   /* An image that is sampled or fetched from. */
   SPIRV2NIR_TYPE_TEXTURE = 6,
   /* A storage image, an input attachment or a tile image. */
   SPIRV2NIR_TYPE_IMAGE = 7,
   /* A bare sampler. */
   SPIRV2NIR_TYPE_SAMPLER = 8,
   SPIRV2NIR_TYPE_COMBINED_SAMPLER = 9,
   /* A stored deref. */
   SPIRV2NIR_TYPE_POINTER = 10,
   SPIRV2NIR_TYPE_ACCELERATION_STRUCTURE = 11,
   SPIRV2NIR_TYPE_RAY_QUERY = 12,
   SPIRV2NIR_TYPE_COOPERATIVE_MATRIX = 13,
   /* The descriptor of a buffer, in a heap. */
   SPIRV2NIR_TYPE_BUFFER_DESCRIPTOR = 14,
} spirv2nir_type_kind;

/* What an initializer, or a part of one, is. Its variable gives its type. */
typedef enum spirv2nir_constant_kind {
   /* All zeros. */
   SPIRV2NIR_CONSTANT_NULL = 0,
   /* A scalar or a vector. */
   SPIRV2NIR_CONSTANT_LITERAL = 1,
   /* A matrix, an array or a struct. */
   SPIRV2NIR_CONSTANT_AGGREGATE = 2,
   /* An aggregate whose parts all equal its one part. */
   SPIRV2NIR_CONSTANT_SPLAT = 3,
   /* The address of a variable, plus an offset. */
   SPIRV2NIR_CONSTANT_ADDRESS = 4,
} spirv2nir_constant_kind;

/* The properties of an image. */
typedef struct spirv2nir_image_desc {
   /* A spirv2nir_image_dim. */
   uint32_t dim;
   /* A spirv2nir_base_type, or SPIRV2NIR_NONE in a kernel. */
   uint32_t texel_type;
   /* A spirv2nir_depth_hint. The operation, not this, decides whether depth is compared. */
   uint32_t depth_hint;
   /* A spirv2nir_image_format. */
   uint32_t format;
   /* A spirv2nir_image_access, or SPIRV2NIR_NONE outside a kernel. */
   uint32_t access;
   bool is_arrayed;
   bool is_multisampled;
} spirv2nir_image_desc;

/* A type. What does not apply to its kind is 0. Equal types have equal handles, but each struct is its own. */
typedef struct spirv2nir_type_desc {
   /* A spirv2nir_type_kind. */
   uint32_t kind;
   /* The spirv2nir_base_type of a scalar, a vector or a matrix. */
   uint32_t base_type;
   /* The components, columns, elements or members. A runtime array has 0. */
   uint32_t length;
   /* A matrix's rows. */
   uint32_t rows;
   /* The explicit stride of an array, a matrix, or a column of a row-major matrix. */
   uint32_t stride;
   /* The alignment and the size in bytes, by the explicit layout or else the natural one. */
   uint32_t alignment;
   uint64_t size;
   /* The type of an element, a column, a component or a pointee. */
   spirv2nir_handle element;
   /* A struct's name and spirv2nir_struct_flags. */
   spirv2nir_text name;
   uint32_t struct_flags;
   /* The spirv2nir_mode of a pointer or a buffer descriptor. */
   uint32_t mode;
   /* A cooperative matrix's spirv2nir_scope and spirv2nir_matrix_use. */
   uint32_t scope;
   uint32_t matrix_use;
   spirv2nir_image_desc image;
   bool is_row_major;
} spirv2nir_type_desc;

/* A variable, or a member of a struct. A number that is not set is SPIRV2NIR_NONE. */
typedef struct spirv2nir_variable_desc {
   spirv2nir_text name;
   spirv2nir_handle type;
   /* A constant, or 0. */
   spirv2nir_handle initializer;
   /* A variable's spirv2nir_mode. */
   uint32_t mode;
   /* spirv2nir_access flags. */
   uint32_t access;
   /* spirv2nir_qualifiers flags. */
   uint32_t qualifiers;
   /* A spirv2nir_built_in. */
   uint32_t built_in;
   uint32_t set;
   uint32_t binding;
   /* Also the position of a kernel's argument. */
   uint32_t location;
   uint32_t component;
   uint32_t blend_index;
   /* In the struct, a transform-feedback buffer or an atomic-counter buffer. */
   uint32_t offset;
   uint32_t input_attachment;
   uint32_t xfb_buffer;
   uint32_t xfb_stride;
   uint32_t stream;
   uint32_t alignment_log2;
   /* The spirv2nir_sampler_addressing of a kernel's literal sampler, and its other state. */
   uint32_t sampler_addressing;
   bool sampler_is_normalized;
   bool sampler_is_linear;
   /* 1 for an input or an output whose outermost array counts vertices or primitives, else 0. */
   uint64_t is_arrayed;
} spirv2nir_variable_desc;

/* An initializer, or a part of one. */
typedef struct spirv2nir_constant_desc {
   /* A spirv2nir_constant_kind. */
   uint32_t kind;
   uint32_t part_count;
   /* The variable and the byte offset of an address. */
   spirv2nir_handle variable;
   int64_t offset;
   /* The components of a literal, zero-extended. */
   uint64_t bits[16];
} spirv2nir_constant_desc;

/* Describes a type. */
spirv2nir_result spirv2nir_get_type(
   const spirv2nir_shader *shader,
   spirv2nir_handle type,
   spirv2nir_type_desc *desc,
   size_t desc_size);

/* Describes a member of a struct type. */
spirv2nir_result spirv2nir_get_member(
   const spirv2nir_shader *shader,
   spirv2nir_handle type,
   uint32_t index,
   spirv2nir_variable_desc *desc,
   size_t desc_size);

/* Gives the variable at an index below the shader's `variable_count`. Locals are among them. */
spirv2nir_result spirv2nir_variable_at(const spirv2nir_shader *shader, uint32_t index, spirv2nir_handle *variable);

/* Describes a variable. */
spirv2nir_result spirv2nir_get_variable(
   const spirv2nir_shader *shader,
   spirv2nir_handle variable,
   spirv2nir_variable_desc *desc,
   size_t desc_size);

/* Describes a constant. */
spirv2nir_result spirv2nir_get_constant(
   const spirv2nir_shader *shader,
   spirv2nir_handle constant,
   spirv2nir_constant_desc *desc,
   size_t desc_size);

/* Gives a part of an aggregate or a splat. */
spirv2nir_result spirv2nir_constant_part(
   const spirv2nir_shader *shader,
   spirv2nir_handle constant,
   uint32_t index,
   spirv2nir_handle *part);

/* What an instruction is, and so what its `op` is. */
typedef enum spirv2nir_instr_kind {
   /* A spirv2nir_marker, which ends one block and starts the next. An if's has its condition as a source. */
   SPIRV2NIR_INSTR_MARKER = 0,
   SPIRV2NIR_INSTR_CONST = 1,
   SPIRV2NIR_INSTR_UNDEF = 2,
   SPIRV2NIR_INSTR_PARAM = 3,
   /* A spirv2nir_alu_op. */
   SPIRV2NIR_INSTR_ALU = 4,
   /* A spirv2nir_deref_kind. */
   SPIRV2NIR_INSTR_DEREF = 5,
   /* A spirv2nir_intrinsic_op. */
   SPIRV2NIR_INSTR_INTRINSIC = 6,
   /* A spirv2nir_tex_op. */
   SPIRV2NIR_INSTR_TEX = 7,
   SPIRV2NIR_INSTR_PHI = 8,
   SPIRV2NIR_INSTR_CALL = 9,
   /* A spirv2nir_jump, which is the last of its block. */
   SPIRV2NIR_INSTR_JUMP = 10,
} spirv2nir_instr_kind;

/* How a deref finds its address. */
typedef enum spirv2nir_deref_kind {
   /* A whole variable. */
   SPIRV2NIR_DEREF_VAR = 0,
   /* Its sources are the parent and an index. */
   SPIRV2NIR_DEREF_ARRAY = 1,
   /* Its source is the parent. */
   SPIRV2NIR_DEREF_STRUCT = 2,
   /* Its sources are the parent and a number of strides to move it by. */
   SPIRV2NIR_DEREF_PTR_AS_ARRAY = 3,
   /* Its source is a deref or an integer address. */
   SPIRV2NIR_DEREF_CAST = 4,
   /* Its sources are a condition and two derefs. */
   SPIRV2NIR_DEREF_SELECT = 5,
} spirv2nir_deref_kind;

/* The size of a value. It has no components if it is a deref, or if there is no value. */
typedef struct spirv2nir_shape_desc {
   /* The type that a deref points to, or 0. */
   spirv2nir_handle pointee;
   /* A deref's spirv2nir_mode, or SPIRV2NIR_NONE. */
   uint32_t mode;
   uint8_t bit_size;
   uint8_t components;
} spirv2nir_shape_desc;

/* A function. Its instructions form one list, in which markers open and close ifs and loops. */
typedef struct spirv2nir_function_desc {
   spirv2nir_text name;
   /* The ends of the list, or 0 if it is empty. */
   spirv2nir_handle first;
   spirv2nir_handle last;
   /* A spirv2nir_linkage. */
   uint32_t linkage;
   uint32_t param_count;
   /* Above every instruction's `number`. */
   uint32_t number_bound;
} spirv2nir_function_desc;

/* An instruction, which is also the value that it gives. What does not apply to its kind is 0. */
typedef struct spirv2nir_instr_desc {
   /* A spirv2nir_instr_kind. */
   uint32_t kind;
   uint32_t op;
   /* The name of the op. */
   spirv2nir_text name;
   /* The neighbours in the list, or 0 at its ends. */
   spirv2nir_handle next;
   spirv2nir_handle prev;
   spirv2nir_shape_desc shape;
   /* A small number, for indexing the back end's own tables. */
   uint32_t number;
   uint32_t source_count;
   /* The number of an intrinsic's indices. */
   uint32_t index_count;
   /* spirv2nir_alu_flags, spirv2nir_tex_flags, or an intrinsic's spirv2nir_effects. */
   uint32_t flags;
   /* A parameter's position, a deref's member or stride, the component that a gather reads, or the
    * spirv2nir_resource_type of a resource_index. */
   uint32_t immediate;
   /* The spirv2nir_base_type of a texture operation's result. */
   uint32_t result_type;
   /* A deref's variable, or a call's function. */
   spirv2nir_handle target;
   /* For any marker of an if, its if, else and endif. For a loop, its loop, continuing (or 0) and endloop. */
   spirv2nir_handle markers[3];
   /* The components of a constant, zero-extended. */
   uint64_t bits[16];
   /* The image of a texture operation, or of an intrinsic with an image index. */
   spirv2nir_image_desc image;
   /* Where it came from, if the options kept that. */
   spirv2nir_text source_file;
   uint32_t source_line;
   uint32_t source_column;
   uint32_t spirv_offset;
   /* Always 0. */
   uint32_t padding;
   /* The spirv2nir_alu_flags of an ALU instruction, or of an intrinsic with SPIRV2NIR_EFFECT_ARITHMETIC. */
   uint32_t alu_flags;
} spirv2nir_instr_desc;

/* A value that an instruction reads. */
typedef struct spirv2nir_source_desc {
   /* The instruction that gives it. */
   spirv2nir_handle value;
   /* For a phi, the jump or marker that ends the predecessor from which this value comes. */
   spirv2nir_handle edge;
   spirv2nir_shape_desc shape;
   /* The `number` of the instruction that gives it. */
   uint32_t number;
   /* For a texture operation a spirv2nir_tex_src, else SPIRV2NIR_NONE. */
   uint32_t role;
   /* How many components are read, and which. Only ALU instructions swizzle. */
   uint32_t components_read;
   uint8_t swizzle[16];
} spirv2nir_source_desc;

/* A constant attribute of an intrinsic. */
typedef struct spirv2nir_index_desc {
   /* A spirv2nir_index. */
   uint32_t kind;
   /* A number, a member of the enum that the kind names, or flags. See SPIRV2NIR_SLOT_KIND for a slot.
    * For a type, a format or an image it means nothing: read `type`, `text` or the instruction's `image`. */
   uint32_t value;
   spirv2nir_text name;
   /* The value of SPIRV2NIR_INDEX_TYPE. */
   spirv2nir_handle type;
   /* The value of SPIRV2NIR_INDEX_FORMAT. */
   spirv2nir_text text;
} spirv2nir_index_desc;

/* Gives the function at an index below the shader's `function_count`. */
spirv2nir_result spirv2nir_function_at(const spirv2nir_shader *shader, uint32_t index, spirv2nir_handle *function);

/* Describes a function. */
spirv2nir_result spirv2nir_get_function(
   const spirv2nir_shader *shader,
   spirv2nir_handle function,
   spirv2nir_function_desc *desc,
   size_t desc_size);

/* Describes a function's parameter. */
spirv2nir_result spirv2nir_get_param(
   const spirv2nir_shader *shader,
   spirv2nir_handle function,
   uint32_t index,
   spirv2nir_shape_desc *desc,
   size_t desc_size);

/* Describes an instruction. */
spirv2nir_result spirv2nir_get_instr(
   const spirv2nir_shader *shader,
   spirv2nir_handle instr,
   spirv2nir_instr_desc *desc,
   size_t desc_size);

/* Describes one of an instruction's sources. */
spirv2nir_result spirv2nir_get_source(
   const spirv2nir_shader *shader,
   spirv2nir_handle instr,
   uint32_t index,
   spirv2nir_source_desc *desc,
   size_t desc_size);

/* Describes one of an intrinsic's indices. */
spirv2nir_result spirv2nir_get_index(
   const spirv2nir_shader *shader,
   spirv2nir_handle instr,
   uint32_t index,
   spirv2nir_index_desc *desc,
   size_t desc_size);

#ifdef __cplusplus
}
#endif

#endif
