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
 * Ownership. The caller destroys what it creates, and errors, in any order. A text belongs to what it was read from.
 *
 * Threads. There is no global state. Any number of threads may use an object through const pointers, and one
 * thread alone through any other. A callback must return normally, and must not use the object that it is called for,
 * except to read a shader that a builder is changing.
 *
 * Handles. A handle names a type, a variable, a constant, a function or an instruction, and 0 names none. Running
 * passes on a shader makes all its handles stale, and ends the life of the texts that were read from it.
 *
 * Building. A function whose first parameter is a builder returns what it has made, and no result. If an operand is
 * wrong it gives 0, and so does every later call. The call that lent the builder then fails with that first error.
 * spirv2nir_ops.h has a helper for each op.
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

/* The shapes that a source or the result of a declared intrinsic may have. A size of 0 leaves that open. */
#define SPIRV2NIR_OPERAND_ANY 0x10000u
#define SPIRV2NIR_OPERAND_POINTER 0x20000u
#define SPIRV2NIR_OPERAND_BITS(components, bit_size) (0x30000u | (components) << 8 | (bit_size))
/* Any size but that of a Boolean. */
#define SPIRV2NIR_OPERAND_NUMBER(components) (0x40000u | (components) << 8)
/* The shape of the source at a position, or of what that points to. */
#define SPIRV2NIR_OPERAND_LIKE(position) (0x50000u | (position) << 8)
#define SPIRV2NIR_OPERAND_POINTEE_OF(position) (0x60000u | (position) << 8)
/* Any number of further sources. */
#define SPIRV2NIR_OPERAND_REST 0x70000u

typedef struct spirv2nir_builder spirv2nir_builder;
typedef struct spirv2nir_kernel_layout spirv2nir_kernel_layout;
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
   /* What was built, or what a stored shader holds, breaks a rule of the IR. */
   SPIRV2NIR_INVALID_IR = 16,
   /* The bytes are not a stored shader, or are cut short or changed. */
   SPIRV2NIR_DAMAGED = 17,
   /* A later release stored the shader, in a format that this one does not know. */
   SPIRV2NIR_LATER_VERSION = 18,
   /* One of the driver's callbacks has failed. */
   SPIRV2NIR_DRIVER_ERROR = 19,
   /* The text of some rules has a mistake. */
   SPIRV2NIR_BAD_RULES = 20,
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

/* Creates a shader of a spirv2nir_stage, with nothing in it but an empty entry point named "main". */
spirv2nir_result spirv2nir_shader_create(uint32_t stage, spirv2nir_shader **shader);

/* Copies a shader. Its handles serve for the copy too, until either changes. */
spirv2nir_result spirv2nir_shader_clone(const spirv2nir_shader *shader, spirv2nir_shader **copy);

/* Sets the most instructions that a pass may grow a function to. A shader that is created or loaded has the default
 * of SPIRV2NIR_LIMIT_INSTRUCTIONS. All handles become stale. */
spirv2nir_result spirv2nir_shader_set_instruction_limit(spirv2nir_shader *shader, uint32_t limit);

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

/* The components of the outputs at a location, in all stages that another follows. A 64-bit number is two. */
typedef struct spirv2nir_varying_counts_desc {
   uint32_t before;
   uint32_t after;
} spirv2nir_varying_counts_desc;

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

/* The same for a target, which may be null. */
spirv2nir_result spirv2nir_shader_run_passes_for(
   spirv2nir_shader *shader,
   const spirv2nir_target *target,
   const char *list,
   bool *progress,
   spirv2nir_diagnostic **error);

/* Links consecutive stages of one graphics pipeline, given in any order, as docs/optimization.md describes. The
 * target, the settings and `counts` may be null. On failure no shader has changed. */
spirv2nir_result spirv2nir_link_stages(
   spirv2nir_shader *const *stages,
   size_t stage_count,
   const spirv2nir_target *target,
   const char *settings,
   spirv2nir_varying_counts_desc *counts,
   size_t counts_size,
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

/* Says whether the machine has a spirv2nir_atomic_op on memory at a bit size, or at every size for 0. */
spirv2nir_result spirv2nir_target_set_atomic_op(spirv2nir_target *target, uint32_t op, uint32_t bits, bool has);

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

/* Sets the same limits for a loop that asks to be unrolled, or whose unrolling frees an indexed array. */
spirv2nir_result spirv2nir_target_set_further_unroll_limits(
   spirv2nir_target *target,
   uint32_t trips,
   uint32_t instructions);

/* Adds algebraic rules, in the form that docs/optimization.md describes. */
spirv2nir_result spirv2nir_target_add_rules(
   spirv2nir_target *target,
   const char *text,
   spirv2nir_diagnostic **error);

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

/* What a launch gives a kernel besides its arguments. An offset is in the push constants, or is SPIRV2NIR_NONE
 * if the kernel does not need that. */
typedef struct spirv2nir_kernel_layout_desc {
   /* The size and the alignment of the program's own global and constant variables. */
   uint64_t data_size;
   uint64_t data_alignment;
   /* Where their 64-bit device address goes. */
   uint32_t data_address_offset;
   /* Where the 32-bit number of dimensions goes. */
   uint32_t work_dim_offset;
} spirv2nir_kernel_layout_desc;

/* Makes a Vulkan compute shader of a linked kernel, as docs/kernels.md describes. `settings` is a list such as
 * "workgroup-size=64x1x1". It and the target may be null. On failure `*layout` is null. */
spirv2nir_result spirv2nir_shader_kernel_to_compute(
   spirv2nir_shader *shader,
   const spirv2nir_target *target,
   const char *settings,
   spirv2nir_kernel_layout **layout,
   spirv2nir_diagnostic **error);

/* Describes a layout. */
spirv2nir_result spirv2nir_get_kernel_layout(
   const spirv2nir_kernel_layout *layout,
   spirv2nir_kernel_layout_desc *desc,
   size_t desc_size);

/* Gives the offset of the argument at a position in the push constants, or SPIRV2NIR_NONE if it is unused. */
spirv2nir_result spirv2nir_kernel_argument_offset(
   const spirv2nir_kernel_layout *layout,
   uint32_t position,
   uint32_t *offset);

/* Writes the initial values of the program's variables for a buffer at a device address. `size` must be at least
 * `data_size`. */
spirv2nir_result spirv2nir_write_kernel_data(
   const spirv2nir_kernel_layout *layout,
   uint64_t address,
   uint8_t *bytes,
   size_t size);

/* Frees a layout. It may be null. */
spirv2nir_result spirv2nir_kernel_layout_destroy(spirv2nir_kernel_layout *layout);

/* What `spirv2nir_shader_store` may leave out. */
typedef enum spirv2nir_store_flags {
   /* The names that only help people. Those of the entry point, of imports and of exports stay. */
   SPIRV2NIR_STORE_WITHOUT_NAMES = 1,
   /* Source lines and SPIR-V offsets. */
   SPIRV2NIR_STORE_WITHOUT_LOCATIONS = 2,
} spirv2nir_store_flags;

/* Is called once with all the bytes, which last until it returns. */
typedef void (*spirv2nir_bytes_callback)(void *user_data, const uint8_t *bytes, size_t size);

/* Writes a shader in any state as bytes that every later release loads. Equal shaders give equal bytes, on any
 * host. docs/stored.md describes them. */
spirv2nir_result spirv2nir_shader_store(
   const spirv2nir_shader *shader,
   uint32_t flags,
   spirv2nir_bytes_callback callback,
   void *user_data,
   spirv2nir_diagnostic **error);

/* Reads and checks a stored shader. The bytes may be damaged or hostile. On failure `*shader` is null. */
spirv2nir_result spirv2nir_shader_load(
   const void *bytes,
   size_t size,
   spirv2nir_shader **shader,
   spirv2nir_diagnostic **error);

/* Gives bytes that tell these options, with their specialization, from any others. Hash them into a cache key,
 * along with the module, the lists of passes and the driver's build id. */
spirv2nir_result spirv2nir_options_cache_key(
   const spirv2nir_options *options,
   spirv2nir_bytes_callback callback,
   void *user_data);

/* The same for a target with its rules, and a list of settings. Either may be null. */
spirv2nir_result spirv2nir_target_cache_key(
   const spirv2nir_target *target,
   const char *settings,
   spirv2nir_bytes_callback callback,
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
   SPIRV2NIR_TYPE_HIT_OBJECT = 15,
   /* Its length is its rank. */
   SPIRV2NIR_TYPE_TENSOR = 16,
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
   /* A spirv2nir_hint on whether to inline it. */
   uint64_t hint;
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
   /* A parameter's position, a deref's member or stride, the component that a gather reads, the
    * spirv2nir_resource_type of a resource_index, or the spirv2nir_hint of a marker that opens an if or a loop. */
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

/* A block of a function's control-flow graph. Blocks are numbered in the order of the list, from 0. */
typedef struct spirv2nir_block_desc {
   /* Its first and last instruction, or 0 if it is empty. */
   spirv2nir_handle first;
   spirv2nir_handle last;
   /* The markers before and after it, or 0 at the ends of the function. */
   spirv2nir_handle start;
   spirv2nir_handle end;
   /* Its jump, or else `end`. Phis name the block by it. */
   spirv2nir_handle edge;
   /* The marker that opens the innermost loop around it, or 0. */
   spirv2nir_handle enclosing_loop;
   /* Where control goes next, or SPIRV2NIR_NONE. Before an if, that is the then list and the else list. */
   uint32_t successors[2];
   uint32_t predecessor_count;
   /* SPIRV2NIR_NONE for the entry and for a block that is unreachable. */
   uint32_t immediate_dominator;
   bool is_reachable;
} spirv2nir_block_desc;

/* One use of a value. */
typedef struct spirv2nir_use_desc {
   spirv2nir_handle instr;
   /* Which of its sources it is. */
   uint32_t position;
} spirv2nir_use_desc;

/* Where an instruction stands, and where its value lives. */
typedef struct spirv2nir_liveness_desc {
   /* Its place in the list, from 1. */
   uint32_t position;
   /* The value may still be read after the positions from `start` up to, but not including, `end`. Two values
    * whose ranges do not overlap can share a register. */
   uint32_t start;
   uint32_t end;
} spirv2nir_liveness_desc;

/* What may differ between the invocations of a subgroup. */
typedef struct spirv2nir_divergence_desc {
   /* Its value, or the condition of an if. */
   bool is_divergent;
   /* For a marker of a loop: some invocations may continue while others go on. */
   bool has_divergent_continue;
   /* For a marker of a loop: they may leave it in different iterations, or by different breaks. */
   bool has_divergent_exit;
} spirv2nir_divergence_desc;

/* What one component of a value may be. */
typedef struct spirv2nir_range_desc {
   /* Its bounds as an integer. They are inclusive. */
   uint64_t unsigned_min;
   uint64_t unsigned_max;
   int64_t signed_min;
   int64_t signed_max;
   uint64_t known_zeros;
   uint64_t known_ones;
   /* The spirv2nir_float_range flags of all that it may be as a float. */
   uint32_t float_range;
   /* It is `align_offset` more than a multiple of `align_multiple`. */
   uint32_t align_multiple;
   uint32_t align_offset;
} spirv2nir_range_desc;

/* Gives the number of a function's blocks. */
spirv2nir_result spirv2nir_block_count(const spirv2nir_shader *shader, spirv2nir_handle function, uint32_t *count);

/* Describes a block. */
spirv2nir_result spirv2nir_get_block(
   const spirv2nir_shader *shader,
   spirv2nir_handle function,
   uint32_t block,
   spirv2nir_block_desc *desc,
   size_t desc_size);

/* Gives a block's predecessor at an index below its `predecessor_count`. */
spirv2nir_result spirv2nir_predecessor_at(
   const spirv2nir_shader *shader,
   spirv2nir_handle function,
   uint32_t block,
   uint32_t index,
   uint32_t *predecessor);

/* Gives the block that holds an instruction, or that a marker ends. */
spirv2nir_result spirv2nir_block_of(const spirv2nir_shader *shader, spirv2nir_handle instr, uint32_t *block);

/* Says whether every path to the block `second` goes through `first`. A reachable block dominates itself. */
spirv2nir_result spirv2nir_dominates(
   const spirv2nir_shader *shader,
   spirv2nir_handle function,
   uint32_t first,
   uint32_t second,
   bool *dominates);

/* Gives the nearest block that dominates both, or SPIRV2NIR_NONE. */
spirv2nir_result spirv2nir_common_dominator(
   const spirv2nir_shader *shader,
   spirv2nir_handle function,
   uint32_t first,
   uint32_t second,
   uint32_t *block);

/* Gives how often a value is read. */
spirv2nir_result spirv2nir_use_count(const spirv2nir_shader *shader, spirv2nir_handle value, uint32_t *count);

/* Describes the use at an index below that count. They are in the order of the list. */
spirv2nir_result spirv2nir_get_use(
   const spirv2nir_shader *shader,
   spirv2nir_handle value,
   uint32_t index,
   spirv2nir_use_desc *desc,
   size_t desc_size);

/* Describes an instruction's place and live range. */
spirv2nir_result spirv2nir_get_liveness(
   const spirv2nir_shader *shader,
   spirv2nir_handle instr,
   spirv2nir_liveness_desc *desc,
   size_t desc_size);

/* Lists exactly the blocks that a value is live into, in order. Room for the function's block count is enough. */
spirv2nir_result spirv2nir_live_in_blocks(
   const spirv2nir_shader *shader,
   spirv2nir_handle value,
   uint32_t *blocks,
   size_t room,
   uint32_t *count);

/* Describes the divergence of an instruction or a marker. */
spirv2nir_result spirv2nir_get_divergence(
   const spirv2nir_shader *shader,
   spirv2nir_handle instr,
   spirv2nir_divergence_desc *desc,
   size_t desc_size);

/* Describes the range of one component of a value. */
spirv2nir_result spirv2nir_get_range(
   const spirv2nir_shader *shader,
   spirv2nir_handle value,
   uint32_t component,
   spirv2nir_range_desc *desc,
   size_t desc_size);

/* Builds code and declarations. The builder lasts until it returns. */
typedef void (*spirv2nir_build_callback)(void *user_data, spirv2nir_builder *b);

/* Visits an instruction or a marker. The cursor is before it, and new arithmetic gets its flags. The texts of
 * the description last until the builder is next given a name or an intrinsic. */
typedef void (*spirv2nir_instr_callback)(
   void *user_data,
   spirv2nir_builder *b,
   spirv2nir_handle instr,
   const spirv2nir_instr_desc *desc);

/* Builds one spirv2nir_descriptor_part of the element `index` of a binding at the cursor, and sets `*result` to
 * it. It may leave that 0 to give no answer. It can build any code without derefs, and change no other code. */
typedef void (*spirv2nir_descriptor_callback)(
   void *user_data,
   spirv2nir_builder *b,
   const spirv2nir_descriptor_desc *descriptor,
   spirv2nir_handle index,
   uint32_t part,
   spirv2nir_handle *result);

/* Runs the driver's own passes for a spirv2nir_phase, on a shader that it must not keep or destroy. It sets
 * `*result` to anything but 0 to fail. */
typedef void (*spirv2nir_phase_callback)(
   void *user_data,
   uint32_t phase,
   spirv2nir_shader *shader,
   uint32_t *result);

/* Sees a copy of the shader after each single pass that has changed it. That is slow, and meant for debugging. */
typedef void (*spirv2nir_pass_callback)(void *user_data, spirv2nir_text pass, const spirv2nir_shader *shader);

/* Lends a builder for a function, or for the entry point if that is 0, with its cursor at the end.
 *
 * The builder works on a copy, and takes the shader's handles. Meanwhile the shader and its analyses can be read,
 * and show it as it was. The copy takes its place, and all handles become stale, only if something has changed,
 * no call has failed and the result is valid. `progress` may be null. */
spirv2nir_result spirv2nir_shader_build(
   spirv2nir_shader *shader,
   spirv2nir_handle function,
   spirv2nir_build_callback callback,
   void *user_data,
   bool *progress,
   spirv2nir_diagnostic **error);

/* The same for a pass: it calls back for each instruction and marker of each function, in order. What the
 * callback inserts next to its instruction is not visited. */
spirv2nir_result spirv2nir_shader_for_each_instr(
   spirv2nir_shader *shader,
   spirv2nir_instr_callback callback,
   void *user_data,
   bool *progress,
   spirv2nir_diagnostic **error);

/* Gives the result of the builder's first call that has failed, or success. It is never needed, since the call
 * that lent the builder reports the same, with a message. */
spirv2nir_result spirv2nir_builder_result(spirv2nir_builder *b);

/* Fails with SPIRV2NIR_DRIVER_ERROR and a message of the driver's own. */
void spirv2nir_builder_fail(spirv2nir_builder *b, const char *message);

/* The driver's part in `spirv2nir_shader_finalize`. Any callback may be null. */
typedef struct spirv2nir_hooks_desc {
   void *user_data;
   /* The pipeline layout. Without one, each resource_index stays, and the back end gives it a descriptor of
    * any width. */
   spirv2nir_descriptor_callback descriptor;
   spirv2nir_ycbcr_callback ycbcr;
   spirv2nir_phase_callback phase;
   spirv2nir_pass_callback after_pass;
} spirv2nir_hooks_desc;

/* Takes a translated shader through all lowerings and optimisations, to what the target has. `settings` is a
 * list such as "robust=ssbo,registers=true". The target, the settings and the hooks may be null. On failure the
 * shader is unchanged. */
spirv2nir_result spirv2nir_shader_finalize(
   spirv2nir_shader *shader,
   const spirv2nir_target *target,
   const char *settings,
   const spirv2nir_hooks_desc *hooks,
   size_t hooks_size,
   spirv2nir_diagnostic **error);

/* Like `spirv2nir_shader_lower_descriptors`, with a callback that builds each descriptor's handle, as one 32-bit
 * word. On failure the shader is unchanged. */
spirv2nir_result spirv2nir_shader_build_descriptors(
   spirv2nir_shader *shader,
   spirv2nir_descriptor_callback callback,
   void *user_data,
   bool *progress,
   spirv2nir_diagnostic **error);

/* The shape of a value. */
spirv2nir_shape_desc spirv2nir_shape_of(spirv2nir_builder *b, spirv2nir_handle value);

/* A source of an instruction. For arithmetic that has a swizzle, it builds a `mov` that applies it. */
spirv2nir_handle spirv2nir_source_of(spirv2nir_builder *b, spirv2nir_handle instr, uint32_t position);

/* The spirv2nir_index of an intrinsic, as the word that `spirv2nir_build_intrinsic` takes. */
uint32_t spirv2nir_index_of(spirv2nir_builder *b, spirv2nir_handle instr, uint32_t index);

/* The variable that a chain of derefs starts from, or 0. */
spirv2nir_handle spirv2nir_root_variable(spirv2nir_builder *b, spirv2nir_handle deref);

/* These are like `spirv2nir_get_instr` and the others, and also know what the builder has made and changed. After
 * a failure the description is not written. Its texts last until the builder is next given a name or an intrinsic. */
void spirv2nir_builder_get_instr(
   spirv2nir_builder *b,
   spirv2nir_handle instr,
   spirv2nir_instr_desc *desc,
   size_t desc_size);

void spirv2nir_builder_get_source(
   spirv2nir_builder *b,
   spirv2nir_handle instr,
   uint32_t index,
   spirv2nir_source_desc *desc,
   size_t desc_size);

void spirv2nir_builder_get_index(
   spirv2nir_builder *b,
   spirv2nir_handle instr,
   uint32_t index,
   spirv2nir_index_desc *desc,
   size_t desc_size);

void spirv2nir_builder_get_type(
   spirv2nir_builder *b,
   spirv2nir_handle type,
   spirv2nir_type_desc *desc,
   size_t desc_size);

void spirv2nir_builder_get_member(
   spirv2nir_builder *b,
   spirv2nir_handle type,
   uint32_t index,
   spirv2nir_variable_desc *desc,
   size_t desc_size);

void spirv2nir_builder_get_variable(
   spirv2nir_builder *b,
   spirv2nir_handle variable,
   spirv2nir_variable_desc *desc,
   size_t desc_size);

/* A constant with these components. If the shape is a pointer's, it is the null pointer and `bits` is not read. */
spirv2nir_handle spirv2nir_build_constant(spirv2nir_builder *b, spirv2nir_shape_desc shape, const uint64_t *bits);

/* A scalar constant with the low bits of `bits`. */
spirv2nir_handle spirv2nir_imm_int_n(spirv2nir_builder *b, uint64_t bits, uint32_t bit_size);

/* The nearest float of 16, 32 or 64 bits. */
spirv2nir_handle spirv2nir_imm_float_n(spirv2nir_builder *b, double value, uint32_t bit_size);

/* An undefined value or deref. */
spirv2nir_handle spirv2nir_build_undef(spirv2nir_builder *b, spirv2nir_shape_desc shape);

/* The function's parameter at a position. */
spirv2nir_handle spirv2nir_build_param(spirv2nir_builder *b, uint32_t position);

/* A call. */
spirv2nir_handle spirv2nir_build_call(
   spirv2nir_builder *b,
   spirv2nir_handle function,
   const spirv2nir_handle *arguments,
   size_t count);

/* These components of a value, in this order. */
spirv2nir_handle spirv2nir_swizzle(
   spirv2nir_builder *b,
   spirv2nir_handle value,
   const uint8_t *components,
   size_t count);

/* A vector of all components of these values, which have at most 16 together. */
spirv2nir_handle spirv2nir_vec(spirv2nir_builder *b, const spirv2nir_handle *values, size_t count);

/* The same bits as components of another size, lowest first. */
spirv2nir_handle spirv2nir_bitcast(spirv2nir_builder *b, spirv2nir_handle value, uint32_t bit_size);

/* One of two values or derefs of the same shape, by a scalar condition. */
spirv2nir_handle spirv2nir_select(
   spirv2nir_builder *b,
   spirv2nir_handle condition,
   spirv2nir_handle if_true,
   spirv2nir_handle if_false);

/* A deref of a whole variable. */
spirv2nir_handle spirv2nir_build_deref_var(spirv2nir_builder *b, spirv2nir_handle variable);

/* A deref of an element, a column or a component. */
spirv2nir_handle spirv2nir_build_deref_array(
   spirv2nir_builder *b,
   spirv2nir_handle parent,
   spirv2nir_handle index);

/* A deref of a struct's member. */
spirv2nir_handle spirv2nir_build_deref_struct(spirv2nir_builder *b, spirv2nir_handle parent, uint32_t member);

/* A deref `index` times `stride` bytes after `parent`. */
spirv2nir_handle spirv2nir_build_deref_ptr_as_array(
   spirv2nir_builder *b,
   spirv2nir_handle parent,
   spirv2nir_handle index,
   uint32_t stride);

/* A deref or an integer address, seen as a pointer to a type in a spirv2nir_mode. */
spirv2nir_handle spirv2nir_build_deref_cast(
   spirv2nir_builder *b,
   spirv2nir_handle source,
   uint32_t to_mode,
   spirv2nir_handle type);

/* An operand of arithmetic, and which of its components each position reads. It never grows. */
typedef struct spirv2nir_alu_source {
   spirv2nir_handle value;
   uint8_t swizzle[16];
} spirv2nir_alu_source;

/* An intrinsic of the driver's own. What is left 0 is absent. */
typedef struct spirv2nir_intrinsic_desc {
   const char *name;
   /* Each a SPIRV2NIR_OPERAND_, up to the first 0. */
   uint32_t sources[16];
   /* A SPIRV2NIR_OPERAND_. */
   uint32_t result;
   /* spirv2nir_effects flags. Without any, passes neither move nor remove it. */
   uint32_t effects;
   /* Each a spirv2nir_index. */
   uint32_t indices[15];
   uint32_t index_count;
} spirv2nir_intrinsic_desc;

/* A texture operation. */
typedef struct spirv2nir_tex_desc {
   /* By spirv2nir_tex_src, with 0 for each that is absent. */
   spirv2nir_handle sources[32];
   /* A spirv2nir_tex_op. */
   uint32_t op;
   /* The spirv2nir_base_type of the result. */
   uint32_t result_type;
   /* spirv2nir_tex_flags. */
   uint32_t flags;
   /* The component that a gather reads. */
   uint32_t component;
   /* The components of the result, or 0 for all. */
   uint32_t result_components;
   /* Whether `image` holds even where the texture is a deref, whose type otherwise does. */
   bool has_image;
   spirv2nir_image_desc image;
} spirv2nir_tex_desc;

/* Sets the spirv2nir_alu_flags of the arithmetic that is built from now on. */
void spirv2nir_set_alu_flags(spirv2nir_builder *b, uint32_t flags);

/* A spirv2nir_alu_op whose shape follows from its sources. Scalars are repeated to fit vectors. */
spirv2nir_handle spirv2nir_build_alu(
   spirv2nir_builder *b,
   uint32_t op,
   const spirv2nir_handle *sources,
   size_t count);

/* A spirv2nir_alu_op with a given shape and swizzles. */
spirv2nir_handle spirv2nir_build_alu_with(
   spirv2nir_builder *b,
   uint32_t op,
   spirv2nir_shape_desc shape,
   const spirv2nir_alu_source *sources,
   size_t count);

/* A conversion to a bit size. It gives the value itself where the op would change nothing. */
spirv2nir_handle spirv2nir_build_conversion(
   spirv2nir_builder *b,
   uint32_t op,
   spirv2nir_handle value,
   uint32_t bit_size);

/* Declares an intrinsic, and gives its op. If one of that name is declared already, it must be the same, and its
 * op is given. So this also finds an op in a shader that was loaded. */
uint32_t spirv2nir_declare_intrinsic(spirv2nir_builder *b, const spirv2nir_intrinsic_desc *desc, size_t desc_size);

/* A spirv2nir_intrinsic_op, or a declared one. The shape may be all zeros if the op and its sources fix it. */
spirv2nir_handle spirv2nir_build_intrinsic(
   spirv2nir_builder *b,
   uint32_t op,
   spirv2nir_shape_desc shape,
   const spirv2nir_handle *sources,
   size_t source_count,
   const uint32_t *indices,
   size_t index_count);

/* The words of SPIRV2NIR_INDEX_TYPE, SPIRV2NIR_INDEX_FORMAT and SPIRV2NIR_INDEX_IMAGE. */
uint32_t spirv2nir_type_index(spirv2nir_builder *b, spirv2nir_handle type);

uint32_t spirv2nir_format_index(spirv2nir_builder *b, const char *format);

uint32_t spirv2nir_image_index(spirv2nir_builder *b, const spirv2nir_image_desc *image);

/* Sets the spirv2nir_resource_type of a resource_index, which starts as the writable one of its descriptor type. */
void spirv2nir_set_resource_type(spirv2nir_builder *b, spirv2nir_handle resource, uint32_t resource_type);

/* A texture operation. */
spirv2nir_handle spirv2nir_build_tex(spirv2nir_builder *b, const spirv2nir_tex_desc *desc, size_t desc_size);

/* Where the cursor goes. */
typedef enum spirv2nir_cursor {
   /* Just before an instruction or a marker. */
   SPIRV2NIR_CURSOR_BEFORE = 0,
   /* Just after one, and after any phis that follow it. */
   SPIRV2NIR_CURSOR_AFTER = 1,
   /* At the end of the block that a marker ends, before any jump. */
   SPIRV2NIR_CURSOR_BLOCK_END = 2,
   /* At the start of the function. The instruction is not read. */
   SPIRV2NIR_CURSOR_START = 3,
   /* At the end of the function, before any jump. The instruction is not read. */
   SPIRV2NIR_CURSOR_END = 4,
} spirv2nir_cursor;

/* Moves the cursor to a spirv2nir_cursor. New instructions take the source location of the one that is named. */
void spirv2nir_set_cursor(spirv2nir_builder *b, uint32_t place, spirv2nir_handle instr);

/* The instruction or marker that the cursor is before, or 0 at the very end. */
spirv2nir_handle spirv2nir_instr_after_cursor(spirv2nir_builder *b);

/* Sets the source location of what is built from now on. The file may be null. */
void spirv2nir_set_location(spirv2nir_builder *b, const char *file, uint32_t line, uint32_t column);

/* Inserts an empty if, puts the cursor in its then list, and gives the marker that opens it. */
spirv2nir_handle spirv2nir_push_if(spirv2nir_builder *b, spirv2nir_handle condition);

/* Puts the cursor at the end of an if's else list. Any marker of an if or a loop stands for the whole. */
void spirv2nir_push_else(spirv2nir_builder *b, spirv2nir_handle node);

/* Puts the cursor after an if. */
void spirv2nir_pop_if(spirv2nir_builder *b, spirv2nir_handle node);

/* A phi after an if of which neither list ends in a jump. */
spirv2nir_handle spirv2nir_if_phi(
   spirv2nir_builder *b,
   spirv2nir_handle node,
   spirv2nir_handle then_value,
   spirv2nir_handle else_value);

/* Inserts an empty loop, puts the cursor in its body, and gives the marker that opens it. */
spirv2nir_handle spirv2nir_push_loop(spirv2nir_builder *b);

/* Puts the cursor at the end of a loop's continue list, which is added if there is none. */
void spirv2nir_push_continue(spirv2nir_builder *b, spirv2nir_handle node);

/* Puts the cursor after a loop. */
void spirv2nir_pop_loop(spirv2nir_builder *b, spirv2nir_handle node);

/* Gives a spirv2nir_hint on whether to flatten an if, or to unroll a loop. */
void spirv2nir_set_hint(spirv2nir_builder *b, spirv2nir_handle node, uint32_t hint);

/* A spirv2nir_jump. Nothing may follow it in its block. */
spirv2nir_handle spirv2nir_build_jump(spirv2nir_builder *b, uint32_t jump);

/* A phi without values, just after a marker, wherever the cursor is. */
spirv2nir_handle spirv2nir_build_phi(spirv2nir_builder *b, spirv2nir_handle marker, spirv2nir_shape_desc shape);

/* Gives a phi its value for the predecessor that ends in `edge`: a jump, or else the marker that it runs into. For
 * a loop's own phis, those are the loop's first and last marker. A value of 0 removes the edge. */
void spirv2nir_set_phi_source(
   spirv2nir_builder *b,
   spirv2nir_handle phi,
   spirv2nir_handle edge,
   spirv2nir_handle value);

/* Restores SSA form after jumps, ifs or loops were added or removed. Phis lose the edges that are gone and are
 * undefined on new ones, and a use that its definition no longer dominates reads a new phi. All else must be valid. */
void spirv2nir_repair_ssa(spirv2nir_builder *b);

/* Removes the instruction that gives `old_value`, and makes all its uses read `new_value`, in constant time. */
void spirv2nir_replace(spirv2nir_builder *b, spirv2nir_handle old_value, spirv2nir_handle new_value);

/* Makes the uses of `old_value` that come after `point` read `new_value`. The point is usually the instruction
 * that computes the one from the other. It gives the handle that the old value has from then on. */
spirv2nir_handle spirv2nir_replace_uses_after(
   spirv2nir_builder *b,
   spirv2nir_handle old_value,
   spirv2nir_handle new_value,
   spirv2nir_handle point);

/* Removes an instruction whose value has no uses left. For a marker it removes the whole if or loop. It does
 * nothing to what has been removed or replaced. */
void spirv2nir_remove(spirv2nir_builder *b, spirv2nir_handle instr);

/* Moves an instruction that is neither a marker nor a phi to the cursor. */
void spirv2nir_move_here(spirv2nir_builder *b, spirv2nir_handle instr);

/* Inserts a copy of such an instruction, with the same sources. */
spirv2nir_handle spirv2nir_duplicate(spirv2nir_builder *b, spirv2nir_handle instr);

/* Changes one source to a value of the same shape. A swizzle stays. */
void spirv2nir_set_source(spirv2nir_builder *b, spirv2nir_handle instr, uint32_t position, spirv2nir_handle value);

/* Changes a spirv2nir_index of an intrinsic. */
void spirv2nir_set_index(spirv2nir_builder *b, spirv2nir_handle instr, uint32_t index, uint32_t value);

/* A member of a new struct. It never grows. */
typedef struct spirv2nir_member {
   /* It may be null. */
   const char *name;
   spirv2nir_handle type;
   /* Its offset in bytes, or SPIRV2NIR_NONE. */
   uint32_t offset;
} spirv2nir_member;

/* The type of a vector of a spirv2nir_base_type, or of a scalar for one component. */
spirv2nir_handle spirv2nir_vector_type(spirv2nir_builder *b, uint32_t base, uint32_t components);

/* The type of an array. A length of 0 makes a runtime array, and a stride of 0 leaves the layout open. */
spirv2nir_handle spirv2nir_array_type(
   spirv2nir_builder *b,
   spirv2nir_handle element,
   uint32_t length,
   uint32_t stride);

/* Any type but a struct, from the fields that `spirv2nir_get_type` gives for its kind. Size and alignment are not
 * read. */
spirv2nir_handle spirv2nir_add_type(spirv2nir_builder *b, const spirv2nir_type_desc *desc, size_t desc_size);

/* A struct with spirv2nir_struct_flags, distinct from every other. The name may be null. */
spirv2nir_handle spirv2nir_struct_type(
   spirv2nir_builder *b,
   const char *name,
   uint32_t flags,
   const spirv2nir_member *members,
   size_t count);

/* A new struct like this one, in which one member has another spirv2nir_decoration. */
spirv2nir_handle spirv2nir_decorate_member(
   spirv2nir_builder *b,
   spirv2nir_handle type,
   uint32_t index,
   uint32_t decoration,
   uint32_t value);

/* An initializer of any type that is all zeros. */
spirv2nir_handle spirv2nir_null_constant(spirv2nir_builder *b);

/* An initializer of a scalar or a vector. */
spirv2nir_handle spirv2nir_literal_constant(
   spirv2nir_builder *b,
   spirv2nir_shape_desc shape,
   const uint64_t *bits);

/* An initializer of a matrix, an array or a struct. */
spirv2nir_handle spirv2nir_aggregate_constant(spirv2nir_builder *b, const spirv2nir_handle *parts, size_t count);

/* An initializer of a matrix or an array whose parts are all the same. */
spirv2nir_handle spirv2nir_splat_constant(spirv2nir_builder *b, spirv2nir_handle part);

/* An initializer that is the address of a variable, plus an offset that only a kernel may have. */
spirv2nir_handle spirv2nir_address_constant(spirv2nir_builder *b, spirv2nir_handle variable, int32_t offset);

/* A field of spirv2nir_variable_desc. SPIRV2NIR_NONE takes away any but the flags. */
typedef enum spirv2nir_decoration {
   SPIRV2NIR_DECORATION_SET = 0,
   SPIRV2NIR_DECORATION_BINDING = 1,
   SPIRV2NIR_DECORATION_LOCATION = 2,
   SPIRV2NIR_DECORATION_COMPONENT = 3,
   SPIRV2NIR_DECORATION_BLEND_INDEX = 4,
   SPIRV2NIR_DECORATION_OFFSET = 5,
   SPIRV2NIR_DECORATION_INPUT_ATTACHMENT = 6,
   SPIRV2NIR_DECORATION_XFB_BUFFER = 7,
   SPIRV2NIR_DECORATION_XFB_STRIDE = 8,
   SPIRV2NIR_DECORATION_STREAM = 9,
   SPIRV2NIR_DECORATION_ALIGNMENT_LOG_2 = 10,
   SPIRV2NIR_DECORATION_BUILT_IN = 11,
   SPIRV2NIR_DECORATION_ACCESS = 12,
   SPIRV2NIR_DECORATION_QUALIFIERS = 13,
   /* 4 times a spirv2nir_sampler_addressing, plus 1 if it is normalized, plus 2 if it is linear. */
   SPIRV2NIR_DECORATION_LITERAL_SAMPLER = 14,
} spirv2nir_decoration;

/* An execution mode or a size, as spirv2nir_shader_desc and `spirv2nir_payload_size` give them. */
typedef enum spirv2nir_property {
   SPIRV2NIR_PROPERTY_SUBGROUP_SIZE = 0,
   SPIRV2NIR_PROPERTY_SUBGROUPS_PER_WORKGROUP = 1,
   SPIRV2NIR_PROPERTY_INPUT_PRIMITIVE = 2,
   SPIRV2NIR_PROPERTY_OUTPUT_PRIMITIVE = 3,
   SPIRV2NIR_PROPERTY_OUTPUT_VERTICES = 4,
   SPIRV2NIR_PROPERTY_OUTPUT_PRIMITIVES = 5,
   SPIRV2NIR_PROPERTY_INVOCATIONS = 6,
   SPIRV2NIR_PROPERTY_TESS_SPACING = 7,
   SPIRV2NIR_PROPERTY_DEPTH_LAYOUT = 8,
   SPIRV2NIR_PROPERTY_STENCIL_FRONT_LAYOUT = 9,
   SPIRV2NIR_PROPERTY_STENCIL_BACK_LAYOUT = 10,
   SPIRV2NIR_PROPERTY_FLOAT_16_CONTROLS = 11,
   SPIRV2NIR_PROPERTY_FLOAT_32_CONTROLS = 12,
   SPIRV2NIR_PROPERTY_FLOAT_64_CONTROLS = 13,
   SPIRV2NIR_PROPERTY_POINTER_BITS = 14,
   /* From here to the hit attributes, the bytes that are reached by offset. */
   SPIRV2NIR_PROPERTY_SHARED_SIZE = 15,
   SPIRV2NIR_PROPERTY_SCRATCH_SIZE = 16,
   SPIRV2NIR_PROPERTY_PUSH_CONSTANT_START = 17,
   SPIRV2NIR_PROPERTY_PUSH_CONSTANT_SIZE = 18,
   SPIRV2NIR_PROPERTY_TASK_PAYLOAD_SIZE = 19,
   SPIRV2NIR_PROPERTY_RAY_PAYLOAD_SIZE = 20,
   SPIRV2NIR_PROPERTY_INCOMING_RAY_PAYLOAD_SIZE = 21,
   SPIRV2NIR_PROPERTY_CALLABLE_DATA_SIZE = 22,
   SPIRV2NIR_PROPERTY_INCOMING_CALLABLE_DATA_SIZE = 23,
   SPIRV2NIR_PROPERTY_HIT_ATTRIBUTE_SIZE = 24,
   SPIRV2NIR_PROPERTY_INPUT_CULL_START = 25,
   SPIRV2NIR_PROPERTY_OUTPUT_CULL_START = 26,
   SPIRV2NIR_PROPERTY_VIEW_MASK = 27,
   SPIRV2NIR_PROPERTY_HIT_OBJECT_ATTRIBUTE_SIZE = 28,
} spirv2nir_property;

/* Declares a variable of a spirv2nir_mode, without decorations. The name may be null. */
spirv2nir_handle spirv2nir_add_variable(
   spirv2nir_builder *b,
   uint32_t its_mode,
   spirv2nir_handle type,
   const char *name);

/* Sets a spirv2nir_decoration of a variable. */
void spirv2nir_decorate(spirv2nir_builder *b, spirv2nir_handle variable, uint32_t decoration, uint32_t value);

/* Gives a variable another spirv2nir_mode and type, and its derefs with it. The caller mends what reads those. */
void spirv2nir_retype_variable(
   spirv2nir_builder *b,
   spirv2nir_handle variable,
   uint32_t its_mode,
   spirv2nir_handle type);

/* Gives a variable another name, which may be null. */
void spirv2nir_rename_variable(spirv2nir_builder *b, spirv2nir_handle variable, const char *name);

/* Gives a variable a constant to start with, or none for 0. */
void spirv2nir_set_initializer(spirv2nir_builder *b, spirv2nir_handle variable, spirv2nir_handle constant);

/* Removes a variable. By the end of the pass no deref may name it. */
void spirv2nir_remove_variable(spirv2nir_builder *b, spirv2nir_handle variable);

/* Declares a function with a spirv2nir_linkage, and so far without code. It comes last among the functions, where
 * a later `spirv2nir_shader_build` can find it. */
spirv2nir_handle spirv2nir_add_function(
   spirv2nir_builder *b,
   const char *name,
   uint32_t linkage,
   const spirv2nir_shape_desc *params,
   size_t count);

/* Appends to what load_constant reads, and gives the offset of the new bytes. */
uint32_t spirv2nir_add_constant_data(spirv2nir_builder *b, const void *bytes, size_t size);

/* Sets a spirv2nir_property. SPIRV2NIR_NONE takes away one that a shader need not declare. */
void spirv2nir_set_property(spirv2nir_builder *b, uint32_t property, uint32_t value);

/* Sets or clears some spirv2nir_stage_flags. */
void spirv2nir_set_stage_flags(spirv2nir_builder *b, uint64_t flags, bool on);

/* Sets the size of a workgroup. Three zeros take it away. */
void spirv2nir_set_workgroup_size(spirv2nir_builder *b, uint32_t x, uint32_t y, uint32_t z);

#ifdef __cplusplus
}
#endif

#endif
