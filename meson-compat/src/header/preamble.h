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
