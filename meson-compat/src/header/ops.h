/* Helpers for spirv2nir's builder: one for each ALU op and each intrinsic, and a few shorthands. docs/ops.md describes
 * the ops. This file is written from the IR's tables. SPDX-License-Identifier: MIT
 *
 * An intrinsic's helper takes the size of its result where the op leaves that open, then its sources, then its indices.
 */
#ifndef SPIRV2NIR_OPS_H
#define SPIRV2NIR_OPS_H

#include "spirv2nir.h"

/* The shape of a scalar or a vector. */
static inline spirv2nir_shape_desc spirv2nir_shape(uint32_t components, uint32_t bit_size)
{
   /* A number that does not fit must stay wrong. */
   const spirv2nir_shape_desc shape = {0, SPIRV2NIR_NONE, (uint8_t)(bit_size < 255 ? bit_size : 255),
                                       (uint8_t)(components < 255 ? components : 255)};
   return shape;
}

/* ops */
static inline spirv2nir_handle spirv2nir_imm_bool(spirv2nir_builder *builder, bool value)
{
   return spirv2nir_imm_int_n(builder, value, 1);
}

static inline spirv2nir_handle spirv2nir_imm_int(spirv2nir_builder *builder, uint32_t value)
{
   return spirv2nir_imm_int_n(builder, value, 32);
}

static inline spirv2nir_handle spirv2nir_imm_float(spirv2nir_builder *builder, float value)
{
   return spirv2nir_imm_float_n(builder, value, 32);
}

/* These take a constant at the bit size of their other operand. */
static inline spirv2nir_handle spirv2nir_iadd_imm(spirv2nir_builder *builder, spirv2nir_handle value, uint64_t constant)
{
   return spirv2nir_iadd(builder, value, spirv2nir_imm_int_n(builder, constant, spirv2nir_shape_of(builder, value).bit_size));
}

static inline spirv2nir_handle spirv2nir_imul_imm(spirv2nir_builder *builder, spirv2nir_handle value, uint64_t constant)
{
   return spirv2nir_imul(builder, value, spirv2nir_imm_int_n(builder, constant, spirv2nir_shape_of(builder, value).bit_size));
}

static inline spirv2nir_handle spirv2nir_iand_imm(spirv2nir_builder *builder, spirv2nir_handle value, uint64_t constant)
{
   return spirv2nir_iand(builder, value, spirv2nir_imm_int_n(builder, constant, spirv2nir_shape_of(builder, value).bit_size));
}

static inline spirv2nir_handle spirv2nir_fadd_imm(spirv2nir_builder *builder, spirv2nir_handle value, double constant)
{
   return spirv2nir_fadd(builder, value, spirv2nir_imm_float_n(builder, constant, spirv2nir_shape_of(builder, value).bit_size));
}

static inline spirv2nir_handle spirv2nir_fmul_imm(spirv2nir_builder *builder, spirv2nir_handle value, double constant)
{
   return spirv2nir_fmul(builder, value, spirv2nir_imm_float_n(builder, constant, spirv2nir_shape_of(builder, value).bit_size));
}

/* One component of a vector. */
static inline spirv2nir_handle spirv2nir_channel(spirv2nir_builder *builder, spirv2nir_handle value, uint8_t component)
{
   return spirv2nir_swizzle(builder, value, &component, 1);
}

/* A plain load of a whole variable. */
static inline spirv2nir_handle spirv2nir_load_var(spirv2nir_builder *builder, spirv2nir_handle variable)
{
   return spirv2nir_load_deref(builder, spirv2nir_build_deref_var(builder, variable), 0, 0);
}

/* A plain store to a whole variable. */
static inline spirv2nir_handle spirv2nir_store_var(spirv2nir_builder *builder, spirv2nir_handle variable, spirv2nir_handle value)
{
   return spirv2nir_store_deref(builder, spirv2nir_build_deref_var(builder, variable), value, 0, 0);
}

#endif
