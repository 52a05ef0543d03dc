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

/* The operand itself. */
static inline spirv2nir_handle spirv2nir_mov(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_MOV, sources, 1);
}

/* A vector of 2 components. */
static inline spirv2nir_handle spirv2nir_vec2(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC2, sources, 2);
}

/* A vector of 3 components. */
static inline spirv2nir_handle spirv2nir_vec3(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2)
{
   const spirv2nir_handle sources[] = {src0, src1, src2};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC3, sources, 3);
}

/* A vector of 4 components. */
static inline spirv2nir_handle spirv2nir_vec4(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC4, sources, 4);
}

/* A vector of 5 components. */
static inline spirv2nir_handle spirv2nir_vec5(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC5, sources, 5);
}

/* A vector of 6 components. */
static inline spirv2nir_handle spirv2nir_vec6(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC6, sources, 6);
}

/* A vector of 7 components. */
static inline spirv2nir_handle spirv2nir_vec7(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC7, sources, 7);
}

/* A vector of 8 components. */
static inline spirv2nir_handle spirv2nir_vec8(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6, spirv2nir_handle src7)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6, src7};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC8, sources, 8);
}

/* A vector of 9 components. */
static inline spirv2nir_handle spirv2nir_vec9(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6, spirv2nir_handle src7, spirv2nir_handle src8)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6, src7, src8};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC9, sources, 9);
}

/* A vector of 10 components. */
static inline spirv2nir_handle spirv2nir_vec10(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6, spirv2nir_handle src7, spirv2nir_handle src8, spirv2nir_handle src9)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6, src7, src8, src9};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC10, sources, 10);
}

/* A vector of 11 components. */
static inline spirv2nir_handle spirv2nir_vec11(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6, spirv2nir_handle src7, spirv2nir_handle src8, spirv2nir_handle src9, spirv2nir_handle src10)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6, src7, src8, src9, src10};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC11, sources, 11);
}

/* A vector of 12 components. */
static inline spirv2nir_handle spirv2nir_vec12(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6, spirv2nir_handle src7, spirv2nir_handle src8, spirv2nir_handle src9, spirv2nir_handle src10, spirv2nir_handle src11)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6, src7, src8, src9, src10, src11};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC12, sources, 12);
}

/* A vector of 13 components. */
static inline spirv2nir_handle spirv2nir_vec13(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6, spirv2nir_handle src7, spirv2nir_handle src8, spirv2nir_handle src9, spirv2nir_handle src10, spirv2nir_handle src11, spirv2nir_handle src12)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6, src7, src8, src9, src10, src11, src12};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC13, sources, 13);
}

/* A vector of 14 components. */
static inline spirv2nir_handle spirv2nir_vec14(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6, spirv2nir_handle src7, spirv2nir_handle src8, spirv2nir_handle src9, spirv2nir_handle src10, spirv2nir_handle src11, spirv2nir_handle src12, spirv2nir_handle src13)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6, src7, src8, src9, src10, src11, src12, src13};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC14, sources, 14);
}

/* A vector of 15 components. */
static inline spirv2nir_handle spirv2nir_vec15(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6, spirv2nir_handle src7, spirv2nir_handle src8, spirv2nir_handle src9, spirv2nir_handle src10, spirv2nir_handle src11, spirv2nir_handle src12, spirv2nir_handle src13, spirv2nir_handle src14)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6, src7, src8, src9, src10, src11, src12, src13, src14};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC15, sources, 15);
}

/* A vector of 16 components. */
static inline spirv2nir_handle spirv2nir_vec16(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3, spirv2nir_handle src4, spirv2nir_handle src5, spirv2nir_handle src6, spirv2nir_handle src7, spirv2nir_handle src8, spirv2nir_handle src9, spirv2nir_handle src10, spirv2nir_handle src11, spirv2nir_handle src12, spirv2nir_handle src13, spirv2nir_handle src14, spirv2nir_handle src15)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3, src4, src5, src6, src7, src8, src9, src10, src11, src12, src13, src14, src15};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_VEC16, sources, 16);
}

/* `a` where the condition holds, else `b`. */
static inline spirv2nir_handle spirv2nir_bcsel(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2)
{
   const spirv2nir_handle sources[] = {src0, src1, src2};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_BCSEL, sources, 3);
}

/* Bitwise not. */
static inline spirv2nir_handle spirv2nir_inot(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_INOT, sources, 1);
}

/* Bitwise and. */
static inline spirv2nir_handle spirv2nir_iand(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IAND, sources, 2);
}

/* Bitwise or. */
static inline spirv2nir_handle spirv2nir_ior(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IOR, sources, 2);
}

/* Bitwise exclusive or. */
static inline spirv2nir_handle spirv2nir_ixor(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IXOR, sources, 2);
}

/* Shifts left. A count of the bit size or more is undefined; folding takes it modulo the size. */
static inline spirv2nir_handle spirv2nir_ishl(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_ISHL, sources, 2);
}

/* Shifts right, copying the sign. The count is as for `ishl`. */
static inline spirv2nir_handle spirv2nir_ishr(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_ISHR, sources, 2);
}

/* Shifts right, bringing in zeros. The count is as for `ishl`. */
static inline spirv2nir_handle spirv2nir_ushr(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_USHR, sources, 2);
}

/* `base` with `count` bits at `offset` replaced by the low bits of `insert`. */
static inline spirv2nir_handle spirv2nir_bitfield_insert(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2, spirv2nir_handle src3)
{
   const spirv2nir_handle sources[] = {src0, src1, src2, src3};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_BITFIELD_INSERT, sources, 4);
}

/* `count` bits at `offset`, zero-extended. */
static inline spirv2nir_handle spirv2nir_ubitfield_extract(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2)
{
   const spirv2nir_handle sources[] = {src0, src1, src2};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UBITFIELD_EXTRACT, sources, 3);
}

/* `count` bits at `offset`, sign-extended. */
static inline spirv2nir_handle spirv2nir_ibitfield_extract(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2)
{
   const spirv2nir_handle sources[] = {src0, src1, src2};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IBITFIELD_EXTRACT, sources, 3);
}

/* The bits in reverse order. */
static inline spirv2nir_handle spirv2nir_bitfield_reverse(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_BITFIELD_REVERSE, sources, 1);
}

/* The number of set bits. */
static inline spirv2nir_handle spirv2nir_bit_count(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_BIT_COUNT, sources, 1);
}

/* The position of the lowest set bit, or -1. */
static inline spirv2nir_handle spirv2nir_find_lsb(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FIND_LSB, sources, 1);
}

/* The position of the highest set bit, or -1. */
static inline spirv2nir_handle spirv2nir_ufind_msb(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UFIND_MSB, sources, 1);
}

/* The position of the highest bit that differs from the sign, or -1. */
static inline spirv2nir_handle spirv2nir_ifind_msb(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IFIND_MSB, sources, 1);
}

/* Negation, which wraps. */
static inline spirv2nir_handle spirv2nir_ineg(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_INEG, sources, 1);
}

/* Absolute value, which wraps. */
static inline spirv2nir_handle spirv2nir_iabs(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IABS, sources, 1);
}

/* -1, 0 or 1. */
static inline spirv2nir_handle spirv2nir_isign(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_ISIGN, sources, 1);
}

/* Addition, which wraps. */
static inline spirv2nir_handle spirv2nir_iadd(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IADD, sources, 2);
}

/* Subtraction, which wraps. */
static inline spirv2nir_handle spirv2nir_isub(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_ISUB, sources, 2);
}

/* The low half of the product. */
static inline spirv2nir_handle spirv2nir_imul(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IMUL, sources, 2);
}

/* The high half of the signed product. */
static inline spirv2nir_handle spirv2nir_imul_high(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IMUL_HIGH, sources, 2);
}

/* The high half of the unsigned product. */
static inline spirv2nir_handle spirv2nir_umul_high(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UMUL_HIGH, sources, 2);
}

/* Signed division towards zero. In every integer division, a zero divisor gives an undefined value. */
static inline spirv2nir_handle spirv2nir_idiv(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IDIV, sources, 2);
}

/* Unsigned division. */
static inline spirv2nir_handle spirv2nir_udiv(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UDIV, sources, 2);
}

/* The signed remainder with the sign of `a`. */
static inline spirv2nir_handle spirv2nir_irem(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IREM, sources, 2);
}

/* The signed remainder with the sign of `b`. */
static inline spirv2nir_handle spirv2nir_imod(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IMOD, sources, 2);
}

/* The unsigned remainder. */
static inline spirv2nir_handle spirv2nir_umod(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UMOD, sources, 2);
}

/* The signed minimum. */
static inline spirv2nir_handle spirv2nir_imin(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IMIN, sources, 2);
}

/* The signed maximum. */
static inline spirv2nir_handle spirv2nir_imax(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IMAX, sources, 2);
}

/* The unsigned minimum. */
static inline spirv2nir_handle spirv2nir_umin(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UMIN, sources, 2);
}

/* The unsigned maximum. */
static inline spirv2nir_handle spirv2nir_umax(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UMAX, sources, 2);
}

/* 1 if the addition overflows, else 0. */
static inline spirv2nir_handle spirv2nir_uadd_carry(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UADD_CARRY, sources, 2);
}

/* 1 if the subtraction underflows, else 0. */
static inline spirv2nir_handle spirv2nir_usub_borrow(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_USUB_BORROW, sources, 2);
}

/* Signed addition that saturates. */
static inline spirv2nir_handle spirv2nir_iadd_sat(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IADD_SAT, sources, 2);
}

/* Unsigned addition that saturates. */
static inline spirv2nir_handle spirv2nir_uadd_sat(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UADD_SAT, sources, 2);
}

/* Signed subtraction that saturates. */
static inline spirv2nir_handle spirv2nir_isub_sat(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_ISUB_SAT, sources, 2);
}

/* Unsigned subtraction that saturates. */
static inline spirv2nir_handle spirv2nir_usub_sat(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_USUB_SAT, sources, 2);
}

/* The dot product of four signed bytes with four signed bytes. */
static inline spirv2nir_handle spirv2nir_sdot_4x8(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_SDOT_4X8, sources, 2);
}

/* The dot product of four unsigned bytes with four unsigned bytes. */
static inline spirv2nir_handle spirv2nir_udot_4x8(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UDOT_4X8, sources, 2);
}

/* The dot product of four signed bytes with four unsigned bytes. */
static inline spirv2nir_handle spirv2nir_sudot_4x8(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_SUDOT_4X8, sources, 2);
}

/* Whether the bits are equal. */
static inline spirv2nir_handle spirv2nir_ieq(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IEQ, sources, 2);
}

/* Whether the bits differ. */
static inline spirv2nir_handle spirv2nir_ine(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_INE, sources, 2);
}

/* Signed `a < b`. */
static inline spirv2nir_handle spirv2nir_ilt(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_ILT, sources, 2);
}

/* Signed `a >= b`. */
static inline spirv2nir_handle spirv2nir_ige(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IGE, sources, 2);
}

/* Unsigned `a < b`. */
static inline spirv2nir_handle spirv2nir_ult(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_ULT, sources, 2);
}

/* Unsigned `a >= b`. */
static inline spirv2nir_handle spirv2nir_uge(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UGE, sources, 2);
}

/* `a == b`, false for a NaN. */
static inline spirv2nir_handle spirv2nir_feq(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FEQ, sources, 2);
}

/* `a != b`, true for a NaN. */
static inline spirv2nir_handle spirv2nir_fneu(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FNEU, sources, 2);
}

/* `a < b`, false for a NaN. */
static inline spirv2nir_handle spirv2nir_flt(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FLT, sources, 2);
}

/* `a >= b`, false for a NaN. */
static inline spirv2nir_handle spirv2nir_fge(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FGE, sources, 2);
}

/* `a == b`, true for a NaN. */
static inline spirv2nir_handle spirv2nir_fequ(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FEQU, sources, 2);
}

/* `a != b`, false for a NaN. */
static inline spirv2nir_handle spirv2nir_fneo(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FNEO, sources, 2);
}

/* `a < b`, true for a NaN. */
static inline spirv2nir_handle spirv2nir_fltu(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FLTU, sources, 2);
}

/* `a >= b`, true for a NaN. */
static inline spirv2nir_handle spirv2nir_fgeu(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FGEU, sources, 2);
}

/* Whether the operand is a NaN. */
static inline spirv2nir_handle spirv2nir_fisnan(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FISNAN, sources, 1);
}

/* Whether the operand is infinite. */
static inline spirv2nir_handle spirv2nir_fisinf(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FISINF, sources, 1);
}

/* Flips the sign. */
static inline spirv2nir_handle spirv2nir_fneg(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FNEG, sources, 1);
}

/* Clears the sign. */
static inline spirv2nir_handle spirv2nir_fabs(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FABS, sources, 1);
}

/* -1, 0 or 1. */
static inline spirv2nir_handle spirv2nir_fsign(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FSIGN, sources, 1);
}

/* Clamps to the range from 0 to 1. */
static inline spirv2nir_handle spirv2nir_fsat(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FSAT, sources, 1);
}

/* Addition. */
static inline spirv2nir_handle spirv2nir_fadd(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FADD, sources, 2);
}

/* Subtraction. */
static inline spirv2nir_handle spirv2nir_fsub(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FSUB, sources, 2);
}

/* Multiplication. */
static inline spirv2nir_handle spirv2nir_fmul(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FMUL, sources, 2);
}

/* Division. */
static inline spirv2nir_handle spirv2nir_fdiv(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FDIV, sources, 2);
}

/* `a * b + c`, rounded once or twice as the hardware chooses, but always in the same way if exact. */
static inline spirv2nir_handle spirv2nir_ffma(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2)
{
   const spirv2nir_handle sources[] = {src0, src1, src2};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FFMA, sources, 3);
}

/* `a * b + c`, rounded once. */
static inline spirv2nir_handle spirv2nir_ffma_fused(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2)
{
   const spirv2nir_handle sources[] = {src0, src1, src2};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FFMA_FUSED, sources, 3);
}

/* `a - b * floor(a / b)`. */
static inline spirv2nir_handle spirv2nir_fmod(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FMOD, sources, 2);
}

/* `a - b * trunc(a / b)`. */
static inline spirv2nir_handle spirv2nir_frem(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FREM, sources, 2);
}

/* The minimum. If NaNs are preserved and one operand is a NaN, the result is the other. */
static inline spirv2nir_handle spirv2nir_fmin(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FMIN, sources, 2);
}

/* The maximum. If NaNs are preserved and one operand is a NaN, the result is the other. */
static inline spirv2nir_handle spirv2nir_fmax(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FMAX, sources, 2);
}

/* `a * (1 - t) + b * t`. */
static inline spirv2nir_handle spirv2nir_flrp(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2)
{
   const spirv2nir_handle sources[] = {src0, src1, src2};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FLRP, sources, 3);
}

/* Rounds down. */
static inline spirv2nir_handle spirv2nir_ffloor(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FFLOOR, sources, 1);
}

/* Rounds up. */
static inline spirv2nir_handle spirv2nir_fceil(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FCEIL, sources, 1);
}

/* Rounds towards zero. */
static inline spirv2nir_handle spirv2nir_ftrunc(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FTRUNC, sources, 1);
}

/* Rounds to the nearest integer, and ties to the even one. */
static inline spirv2nir_handle spirv2nir_fround_even(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FROUND_EVEN, sources, 1);
}

/* `a - floor(a)`. */
static inline spirv2nir_handle spirv2nir_ffract(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FFRACT, sources, 1);
}

/* `1 / a`. */
static inline spirv2nir_handle spirv2nir_frcp(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FRCP, sources, 1);
}

/* The square root. */
static inline spirv2nir_handle spirv2nir_fsqrt(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FSQRT, sources, 1);
}

/* `1 / sqrt(a)`. */
static inline spirv2nir_handle spirv2nir_frsq(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FRSQ, sources, 1);
}

/* 2 to the power `a`. */
static inline spirv2nir_handle spirv2nir_fexp2(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FEXP2, sources, 1);
}

/* The base-2 logarithm. */
static inline spirv2nir_handle spirv2nir_flog2(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FLOG2, sources, 1);
}

/* e to the power `a`. */
static inline spirv2nir_handle spirv2nir_fexp(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FEXP, sources, 1);
}

/* The natural logarithm. */
static inline spirv2nir_handle spirv2nir_flog(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FLOG, sources, 1);
}

/* `a` to the power `b`. It is undefined if `a` is negative, or if `a` is 0 and `b` is not positive. */
static inline spirv2nir_handle spirv2nir_fpow(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FPOW, sources, 2);
}

/* The sine. */
static inline spirv2nir_handle spirv2nir_fsin(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FSIN, sources, 1);
}

/* The cosine. */
static inline spirv2nir_handle spirv2nir_fcos(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FCOS, sources, 1);
}

/* The tangent. */
static inline spirv2nir_handle spirv2nir_ftan(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FTAN, sources, 1);
}

/* The inverse sine. */
static inline spirv2nir_handle spirv2nir_fasin(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FASIN, sources, 1);
}

/* The inverse cosine. */
static inline spirv2nir_handle spirv2nir_facos(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FACOS, sources, 1);
}

/* The inverse tangent. */
static inline spirv2nir_handle spirv2nir_fatan(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FATAN, sources, 1);
}

/* The angle of the point (`x`, `y`). */
static inline spirv2nir_handle spirv2nir_fatan2(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FATAN2, sources, 2);
}

/* The hyperbolic sine. */
static inline spirv2nir_handle spirv2nir_fsinh(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FSINH, sources, 1);
}

/* The hyperbolic cosine. */
static inline spirv2nir_handle spirv2nir_fcosh(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FCOSH, sources, 1);
}

/* The hyperbolic tangent. */
static inline spirv2nir_handle spirv2nir_ftanh(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FTANH, sources, 1);
}

/* The inverse hyperbolic sine. */
static inline spirv2nir_handle spirv2nir_fasinh(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FASINH, sources, 1);
}

/* The inverse hyperbolic cosine. */
static inline spirv2nir_handle spirv2nir_facosh(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FACOSH, sources, 1);
}

/* The inverse hyperbolic tangent. */
static inline spirv2nir_handle spirv2nir_fatanh(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FATANH, sources, 1);
}

/* `a` times 2 to the power `exponent`. */
static inline spirv2nir_handle spirv2nir_ldexp(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_LDEXP, sources, 2);
}

/* The significand, whose magnitude is at least 0.5 and below 1, or zero. */
static inline spirv2nir_handle spirv2nir_frexp_sig(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FREXP_SIG, sources, 1);
}

/* The exponent that goes with `frexp_sig`. */
static inline spirv2nir_handle spirv2nir_frexp_exp(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FREXP_EXP, sources, 1);
}

/* Rounds to a 16-bit float and back, flushing its denormals. */
static inline spirv2nir_handle spirv2nir_fquantize2f16(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FQUANTIZE2F16, sources, 1);
}

/* The dot product of 2 components. */
static inline spirv2nir_handle spirv2nir_fdot2(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FDOT2, sources, 2);
}

/* The dot product of 3 components. */
static inline spirv2nir_handle spirv2nir_fdot3(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FDOT3, sources, 2);
}

/* The dot product of 4 components. */
static inline spirv2nir_handle spirv2nir_fdot4(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FDOT4, sources, 2);
}

/* The dot product of 8 components. */
static inline spirv2nir_handle spirv2nir_fdot8(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FDOT8, sources, 2);
}

/* The dot product of 16 components. */
static inline spirv2nir_handle spirv2nir_fdot16(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FDOT16, sources, 2);
}

/* Sign-extends or truncates. */
static inline spirv2nir_handle spirv2nir_i2i(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_I2I, value, bit_size);
}

/* Zero-extends or truncates. */
static inline spirv2nir_handle spirv2nir_u2u(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_U2U, value, bit_size);
}

/* Converts a signed integer to a float. */
static inline spirv2nir_handle spirv2nir_i2f(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_I2F, value, bit_size);
}

/* Converts an unsigned integer to a float. */
static inline spirv2nir_handle spirv2nir_u2f(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_U2F, value, bit_size);
}

/* Rounds towards zero to a signed integer. Out of range, the result is undefined. */
static inline spirv2nir_handle spirv2nir_f2i(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_F2I, value, bit_size);
}

/* Rounds towards zero to an unsigned integer. Out of range, the result is undefined. */
static inline spirv2nir_handle spirv2nir_f2u(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_F2U, value, bit_size);
}

/* Converts between float sizes, rounding as the shader's float controls say. */
static inline spirv2nir_handle spirv2nir_f2f(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_F2F, value, bit_size);
}

/* Converts between float sizes, rounding to nearest even. */
static inline spirv2nir_handle spirv2nir_f2f_rtne(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_F2F_RTNE, value, bit_size);
}

/* Converts between float sizes, rounding towards zero. */
static inline spirv2nir_handle spirv2nir_f2f_rtz(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_F2F_RTZ, value, bit_size);
}

/* 1 or 0 as an integer. */
static inline spirv2nir_handle spirv2nir_b2i(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_B2I, value, bit_size);
}

/* 1 or 0 as a float. */
static inline spirv2nir_handle spirv2nir_b2f(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t bit_size)
{
   return spirv2nir_build_conversion(builder, SPIRV2NIR_ALU_B2F, value, bit_size);
}

/* Widens a bfloat16. */
static inline spirv2nir_handle spirv2nir_bf2f(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_BF2F, sources, 1);
}

/* Rounds to a bfloat16. */
static inline spirv2nir_handle spirv2nir_f2bf(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_F2BF, sources, 1);
}

/* Widens an 8-bit float with four exponent bits. */
static inline spirv2nir_handle spirv2nir_e4m3fn2f(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_E4M3FN2F, sources, 1);
}

/* Rounds to an 8-bit float with four exponent bits. Overflow gives a NaN. */
static inline spirv2nir_handle spirv2nir_f2e4m3fn(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_F2E4M3FN, sources, 1);
}

/* Like `f2e4m3fn`, but overflow gives the largest finite value. */
static inline spirv2nir_handle spirv2nir_f2e4m3fn_sat(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_F2E4M3FN_SAT, sources, 1);
}

/* Widens an 8-bit float with five exponent bits. */
static inline spirv2nir_handle spirv2nir_e5m22f(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_E5M22F, sources, 1);
}

/* Rounds to an 8-bit float with five exponent bits. */
static inline spirv2nir_handle spirv2nir_f2e5m2(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_F2E5M2, sources, 1);
}

/* Like `f2e5m2`, but overflow gives the largest finite value. */
static inline spirv2nir_handle spirv2nir_f2e5m2_sat(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_F2E5M2_SAT, sources, 1);
}

/* Joins 2 components of 8 bits, the first lowest. */
static inline spirv2nir_handle spirv2nir_pack_16_2x8(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_16_2X8, sources, 1);
}

/* Splits into 2 components of 8 bits, the lowest first. */
static inline spirv2nir_handle spirv2nir_unpack_16_2x8(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_16_2X8, sources, 1);
}

/* Joins 4 components of 8 bits, the first lowest. */
static inline spirv2nir_handle spirv2nir_pack_32_4x8(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_32_4X8, sources, 1);
}

/* Splits into 4 components of 8 bits, the lowest first. */
static inline spirv2nir_handle spirv2nir_unpack_32_4x8(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_32_4X8, sources, 1);
}

/* Joins 2 components of 16 bits, the first lowest. */
static inline spirv2nir_handle spirv2nir_pack_32_2x16(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_32_2X16, sources, 1);
}

/* Splits into 2 components of 16 bits, the lowest first. */
static inline spirv2nir_handle spirv2nir_unpack_32_2x16(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_32_2X16, sources, 1);
}

/* Joins 2 components of 32 bits, the first lowest. */
static inline spirv2nir_handle spirv2nir_pack_64_2x32(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_64_2X32, sources, 1);
}

/* Splits into 2 components of 32 bits, the lowest first. */
static inline spirv2nir_handle spirv2nir_unpack_64_2x32(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_64_2X32, sources, 1);
}

/* Joins the low and the high half of each component. */
static inline spirv2nir_handle spirv2nir_pack_64_2x32_split(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_64_2X32_SPLIT, sources, 2);
}

/* The low half of each component. */
static inline spirv2nir_handle spirv2nir_unpack_64_2x32_split_x(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_64_2X32_SPLIT_X, sources, 1);
}

/* The high half of each component. */
static inline spirv2nir_handle spirv2nir_unpack_64_2x32_split_y(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_64_2X32_SPLIT_Y, sources, 1);
}

/* Rounds two floats to 16 bits each and joins them. */
static inline spirv2nir_handle spirv2nir_pack_half_2x16(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_HALF_2X16, sources, 1);
}

/* Splits into two 16-bit floats and widens them. */
static inline spirv2nir_handle spirv2nir_unpack_half_2x16(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_HALF_2X16, sources, 1);
}

/* Packs 4 floats from 0 to 1 as 8-bit fixed-point numbers. */
static inline spirv2nir_handle spirv2nir_pack_unorm_4x8(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_UNORM_4X8, sources, 1);
}

/* The inverse of `pack_unorm_4x8`. */
static inline spirv2nir_handle spirv2nir_unpack_unorm_4x8(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_UNORM_4X8, sources, 1);
}

/* Packs 4 floats from -1 to 1 as 8-bit fixed-point numbers. */
static inline spirv2nir_handle spirv2nir_pack_snorm_4x8(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_SNORM_4X8, sources, 1);
}

/* The inverse of `pack_snorm_4x8`. */
static inline spirv2nir_handle spirv2nir_unpack_snorm_4x8(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_SNORM_4X8, sources, 1);
}

/* Packs 2 floats from 0 to 1 as 16-bit fixed-point numbers. */
static inline spirv2nir_handle spirv2nir_pack_unorm_2x16(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_UNORM_2X16, sources, 1);
}

/* The inverse of `pack_unorm_2x16`. */
static inline spirv2nir_handle spirv2nir_unpack_unorm_2x16(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_UNORM_2X16, sources, 1);
}

/* Packs 2 floats from -1 to 1 as 16-bit fixed-point numbers. */
static inline spirv2nir_handle spirv2nir_pack_snorm_2x16(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_PACK_SNORM_2X16, sources, 1);
}

/* The inverse of `pack_snorm_2x16`. */
static inline spirv2nir_handle spirv2nir_unpack_snorm_2x16(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UNPACK_SNORM_2X16, sources, 1);
}

/* A Boolean as a word: all ones for true, and 0 for false. */
static inline spirv2nir_handle spirv2nir_b2b32(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_B2B32, sources, 1);
}

/* The Boolean that a word stands for. Any word but 0 and all ones gives an undefined value. */
static inline spirv2nir_handle spirv2nir_b2b1(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_B2B1, sources, 1);
}

/* `bcsel` with a word as its condition, which is as for `b2b1`. */
static inline spirv2nir_handle spirv2nir_b32csel(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1, spirv2nir_handle src2)
{
   const spirv2nir_handle sources[] = {src0, src1, src2};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_B32CSEL, sources, 3);
}

/* `ieq` as a word. */
static inline spirv2nir_handle spirv2nir_ieq32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IEQ32, sources, 2);
}

/* `ine` as a word. */
static inline spirv2nir_handle spirv2nir_ine32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_INE32, sources, 2);
}

/* `ilt` as a word. */
static inline spirv2nir_handle spirv2nir_ilt32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_ILT32, sources, 2);
}

/* `ige` as a word. */
static inline spirv2nir_handle spirv2nir_ige32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_IGE32, sources, 2);
}

/* `ult` as a word. */
static inline spirv2nir_handle spirv2nir_ult32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_ULT32, sources, 2);
}

/* `uge` as a word. */
static inline spirv2nir_handle spirv2nir_uge32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_UGE32, sources, 2);
}

/* `feq` as a word. */
static inline spirv2nir_handle spirv2nir_feq32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FEQ32, sources, 2);
}

/* `fneu` as a word. */
static inline spirv2nir_handle spirv2nir_fneu32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FNEU32, sources, 2);
}

/* `flt` as a word. */
static inline spirv2nir_handle spirv2nir_flt32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FLT32, sources, 2);
}

/* `fge` as a word. */
static inline spirv2nir_handle spirv2nir_fge32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FGE32, sources, 2);
}

/* `fequ` as a word. */
static inline spirv2nir_handle spirv2nir_fequ32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FEQU32, sources, 2);
}

/* `fneo` as a word. */
static inline spirv2nir_handle spirv2nir_fneo32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FNEO32, sources, 2);
}

/* `fltu` as a word. */
static inline spirv2nir_handle spirv2nir_fltu32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FLTU32, sources, 2);
}

/* `fgeu` as a word. */
static inline spirv2nir_handle spirv2nir_fgeu32(spirv2nir_builder *builder, spirv2nir_handle src0, spirv2nir_handle src1)
{
   const spirv2nir_handle sources[] = {src0, src1};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FGEU32, sources, 2);
}

/* `fisnan` as a word. */
static inline spirv2nir_handle spirv2nir_fisnan32(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FISNAN32, sources, 1);
}

/* `fisinf` as a word. */
static inline spirv2nir_handle spirv2nir_fisinf32(spirv2nir_builder *builder, spirv2nir_handle src0)
{
   const spirv2nir_handle sources[] = {src0};
   return spirv2nir_build_alu(builder, SPIRV2NIR_ALU_FISINF32, sources, 1);
}

/* Loads a scalar, a vector or a pointer. */
static inline spirv2nir_handle spirv2nir_load_deref(spirv2nir_builder *builder, spirv2nir_handle pointer, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {pointer};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_DEREF, spirv2nir_shape(0, 0), sources, 1, indices, 2);
}

/* Stores a scalar, a vector or a pointer. One component of a vector is stored through a deref of it. */
static inline spirv2nir_handle spirv2nir_store_deref(spirv2nir_builder *builder, spirv2nir_handle pointer, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {pointer, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_DEREF, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* Copies an object to one of the same type. Copies between layouts are loads and stores. */
static inline spirv2nir_handle spirv2nir_copy_deref(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle source, uint32_t access, uint32_t src_access)
{
   const spirv2nir_handle sources[] = {target, source};
   const uint32_t indices[] = {access, src_access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_COPY_DEREF, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* The number of elements in a runtime array that is the last member of a buffer. */
static inline spirv2nir_handle spirv2nir_deref_array_length(spirv2nir_builder *builder, uint32_t bit_size, spirv2nir_handle array, uint32_t access)
{
   const spirv2nir_handle sources[] = {array};
   const uint32_t indices[] = {access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_ARRAY_LENGTH, spirv2nir_shape(1, bit_size), sources, 1, indices, 1);
}

/* The address that a deref points to. A cast turns it into a deref again. In a storage buffer it is a device address. */
static inline spirv2nir_handle spirv2nir_deref_address(spirv2nir_builder *builder, uint32_t bit_size, spirv2nir_handle pointer)
{
   const spirv2nir_handle sources[] = {pointer};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_ADDRESS, spirv2nir_shape(1, bit_size), sources, 1, NULL, 0);
}

/* Whether two derefs point to the same place. */
static inline spirv2nir_handle spirv2nir_deref_equal(spirv2nir_builder *builder, spirv2nir_handle a, spirv2nir_handle b)
{
   const spirv2nir_handle sources[] = {a, b};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_EQUAL, spirv2nir_shape(1, 1), sources, 2, NULL, 0);
}

/* The number of elements from `b` to `a`, which point into the same array. */
static inline spirv2nir_handle spirv2nir_deref_difference(spirv2nir_builder *builder, uint32_t bit_size, spirv2nir_handle a, spirv2nir_handle b, uint32_t stride)
{
   const spirv2nir_handle sources[] = {a, b};
   const uint32_t indices[] = {stride};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_DIFFERENCE, spirv2nir_shape(1, bit_size), sources, 2, indices, 1);
}

/* Whether a generic pointer points into memory of a mode. */
static inline spirv2nir_handle spirv2nir_deref_mode_is(spirv2nir_builder *builder, spirv2nir_handle pointer, uint32_t mode)
{
   const spirv2nir_handle sources[] = {pointer};
   const uint32_t indices[] = {mode};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_MODE_IS, spirv2nir_shape(1, 1), sources, 1, indices, 1);
}

/* Discards the fragment and ends the invocation. */
static inline spirv2nir_handle spirv2nir_terminate(spirv2nir_builder *builder)
{
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TERMINATE, spirv2nir_shape(0, 0), NULL, 0, NULL, 0);
}

/* Discards the fragment. The invocation goes on as a helper. */
static inline spirv2nir_handle spirv2nir_demote(spirv2nir_builder *builder)
{
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEMOTE, spirv2nir_shape(0, 0), NULL, 0, NULL, 0);
}

/* Whether the invocation is a helper now. */
static inline spirv2nir_handle spirv2nir_is_helper_invocation(spirv2nir_builder *builder)
{
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IS_HELPER_INVOCATION, spirv2nir_shape(1, 1), NULL, 0, NULL, 0);
}

/* Emits the outputs as a vertex of a geometry stream, and leaves them undefined. */
static inline spirv2nir_handle spirv2nir_emit_vertex(spirv2nir_builder *builder, uint32_t base)
{
   const uint32_t indices[] = {base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_EMIT_VERTEX, spirv2nir_shape(0, 0), NULL, 0, indices, 1);
}

/* Ends the strip of a geometry stream. */
static inline spirv2nir_handle spirv2nir_end_primitive(spirv2nir_builder *builder, uint32_t base)
{
   const uint32_t indices[] = {base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_END_PRIMITIVE, spirv2nir_shape(0, 0), NULL, 0, indices, 1);
}

/* Sets how many vertices and primitives a mesh workgroup emits. */
static inline spirv2nir_handle spirv2nir_set_mesh_outputs(spirv2nir_builder *builder, spirv2nir_handle vertices, spirv2nir_handle primitives)
{
   const spirv2nir_handle sources[] = {vertices, primitives};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SET_MESH_OUTPUTS, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Where the condition holds, discards the fragment and ends the invocation. Only `conditional-discards` makes it. */
static inline spirv2nir_handle spirv2nir_terminate_if(spirv2nir_builder *builder, spirv2nir_handle condition)
{
   const spirv2nir_handle sources[] = {condition};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TERMINATE_IF, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* Where the condition holds, does what `demote` does. Only `conditional-discards` makes it. */
static inline spirv2nir_handle spirv2nir_demote_if(spirv2nir_builder *builder, spirv2nir_handle condition)
{
   const spirv2nir_handle sources[] = {condition};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEMOTE_IF, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The change of a float along x, fine or coarse as the hardware chooses. */
static inline spirv2nir_handle spirv2nir_ddx(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DDX, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The change of a float along y, fine or coarse as the hardware chooses. */
static inline spirv2nir_handle spirv2nir_ddy(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DDY, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The change along x in this invocation's row of the quad. */
static inline spirv2nir_handle spirv2nir_ddx_fine(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DDX_FINE, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The change along y in this invocation's column of the quad. */
static inline spirv2nir_handle spirv2nir_ddy_fine(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DDY_FINE, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The change along x, which the whole quad may share. */
static inline spirv2nir_handle spirv2nir_ddx_coarse(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DDX_COARSE, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The change along y, which the whole quad may share. */
static inline spirv2nir_handle spirv2nir_ddy_coarse(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DDY_COARSE, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* An input, or a part of one, at the centroid of the covered samples. */
static inline spirv2nir_handle spirv2nir_interp_deref_at_centroid(spirv2nir_builder *builder, spirv2nir_handle input)
{
   const spirv2nir_handle sources[] = {input};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_INTERP_DEREF_AT_CENTROID, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* An input at the position of a sample. */
static inline spirv2nir_handle spirv2nir_interp_deref_at_sample(spirv2nir_builder *builder, spirv2nir_handle input, spirv2nir_handle sample)
{
   const spirv2nir_handle sources[] = {input, sample};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_INTERP_DEREF_AT_SAMPLE, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* An input at an offset from the pixel's centre, given as two floats in pixels. */
static inline spirv2nir_handle spirv2nir_interp_deref_at_offset(spirv2nir_builder *builder, spirv2nir_handle input, spirv2nir_handle offset)
{
   const spirv2nir_handle sources[] = {input, offset};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_INTERP_DEREF_AT_OFFSET, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* An explicitly interpolated input as vertex 0, 1 or 2 of the primitive gave it. */
static inline spirv2nir_handle spirv2nir_interp_deref_at_vertex(spirv2nir_builder *builder, spirv2nir_handle input, spirv2nir_handle vertex)
{
   const spirv2nir_handle sources[] = {input, vertex};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_INTERP_DEREF_AT_VERTEX, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Combines memory with `data` in one step, and gives the old value. */
static inline spirv2nir_handle spirv2nir_deref_atomic(spirv2nir_builder *builder, spirv2nir_handle pointer, spirv2nir_handle data, uint32_t atomic_op, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {pointer, data};
   const uint32_t indices[] = {atomic_op, access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_ATOMIC, spirv2nir_shape(0, 0), sources, 2, indices, 4);
}

/* Stores `data` if memory equals the integer `compare`, and gives the old value. If it stores nothing it is a load, with `semantics` but without their release. */
static inline spirv2nir_handle spirv2nir_deref_atomic_swap(spirv2nir_builder *builder, spirv2nir_handle pointer, spirv2nir_handle compare, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {pointer, compare, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_ATOMIC_SWAP, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* Loads atomically. */
static inline spirv2nir_handle spirv2nir_deref_atomic_load(spirv2nir_builder *builder, spirv2nir_handle pointer, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {pointer};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_ATOMIC_LOAD, spirv2nir_shape(0, 0), sources, 1, indices, 3);
}

/* Stores atomically. */
static inline spirv2nir_handle spirv2nir_deref_atomic_store(spirv2nir_builder *builder, spirv2nir_handle pointer, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {pointer, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_ATOMIC_STORE, spirv2nir_shape(0, 0), sources, 2, indices, 3);
}

/* Waits for all invocations of the execution scope, and orders memory. With the execution scope `invocation` it only orders memory, and with empty semantics it only waits. */
static inline spirv2nir_handle spirv2nir_barrier(spirv2nir_builder *builder, uint32_t execution_scope, uint32_t memory_scope, uint32_t semantics)
{
   const uint32_t indices[] = {execution_scope, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BARRIER, spirv2nir_shape(0, 0), NULL, 0, indices, 3);
}

/* The first half of a split barrier: tells the others that this invocation has arrived. */
static inline spirv2nir_handle spirv2nir_barrier_arrive(spirv2nir_builder *builder, uint32_t execution_scope, uint32_t memory_scope, uint32_t semantics)
{
   const uint32_t indices[] = {execution_scope, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BARRIER_ARRIVE, spirv2nir_shape(0, 0), NULL, 0, indices, 3);
}

/* The second half of a split barrier: waits until all have arrived. */
static inline spirv2nir_handle spirv2nir_barrier_wait(spirv2nir_builder *builder, uint32_t execution_scope, uint32_t memory_scope, uint32_t semantics)
{
   const uint32_t indices[] = {execution_scope, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BARRIER_WAIT, spirv2nir_shape(0, 0), NULL, 0, indices, 3);
}

/* Enters the fragment's critical section. */
static inline spirv2nir_handle spirv2nir_begin_invocation_interlock(spirv2nir_builder *builder)
{
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BEGIN_INVOCATION_INTERLOCK, spirv2nir_shape(0, 0), NULL, 0, NULL, 0);
}

/* Leaves the fragment's critical section. */
static inline spirv2nir_handle spirv2nir_end_invocation_interlock(spirv2nir_builder *builder)
{
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_END_INVOCATION_INTERLOCK, spirv2nir_shape(0, 0), NULL, 0, NULL, 0);
}

/* Reads the first components of a texel. An input attachment's `coord` is relative to the fragment. */
static inline spirv2nir_handle spirv2nir_image_deref_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle image, spirv2nir_handle coord, spirv2nir_handle sample, spirv2nir_handle lod, const spirv2nir_image_desc *image_desc, uint32_t access, uint32_t dest_type)
{
   const spirv2nir_handle sources[] = {image, coord, sample, lod};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access, dest_type};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_LOAD, spirv2nir_shape(components, bit_size), sources, 4, indices, 3);
}

/* Like `image_deref_load`, with one more component at the end: a residency code. */
static inline spirv2nir_handle spirv2nir_image_deref_sparse_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle image, spirv2nir_handle coord, spirv2nir_handle sample, spirv2nir_handle lod, const spirv2nir_image_desc *image_desc, uint32_t access, uint32_t dest_type)
{
   const spirv2nir_handle sources[] = {image, coord, sample, lod};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access, dest_type};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_SPARSE_LOAD, spirv2nir_shape(components, bit_size), sources, 4, indices, 3);
}

/* Writes a texel of 1 to 4 components. */
static inline spirv2nir_handle spirv2nir_image_deref_store(spirv2nir_builder *builder, spirv2nir_handle image, spirv2nir_handle coord, spirv2nir_handle sample, spirv2nir_handle texel, spirv2nir_handle lod, const spirv2nir_image_desc *image_desc, uint32_t access, uint32_t src_type)
{
   const spirv2nir_handle sources[] = {image, coord, sample, texel, lod};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access, src_type};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_STORE, spirv2nir_shape(0, 0), sources, 5, indices, 3);
}

/* Like `deref_atomic`, on a texel. */
static inline spirv2nir_handle spirv2nir_image_deref_atomic(spirv2nir_builder *builder, spirv2nir_handle image, spirv2nir_handle coord, spirv2nir_handle sample, spirv2nir_handle data, const spirv2nir_image_desc *image_desc, uint32_t atomic_op, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {image, coord, sample, data};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), atomic_op, access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_ATOMIC, spirv2nir_shape(0, 0), sources, 4, indices, 5);
}

/* Like `deref_atomic_swap`, on a texel. */
static inline spirv2nir_handle spirv2nir_image_deref_atomic_swap(spirv2nir_builder *builder, spirv2nir_handle image, spirv2nir_handle coord, spirv2nir_handle sample, spirv2nir_handle compare, spirv2nir_handle data, const spirv2nir_image_desc *image_desc, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {image, coord, sample, compare, data};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_ATOMIC_SWAP, spirv2nir_shape(0, 0), sources, 5, indices, 4);
}

/* Like `deref_atomic_load`, on a texel. */
static inline spirv2nir_handle spirv2nir_image_deref_atomic_load(spirv2nir_builder *builder, uint32_t bit_size, spirv2nir_handle image, spirv2nir_handle coord, spirv2nir_handle sample, const spirv2nir_image_desc *image_desc, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {image, coord, sample};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_ATOMIC_LOAD, spirv2nir_shape(1, bit_size), sources, 3, indices, 4);
}

/* Like `deref_atomic_store`, on a texel. */
static inline spirv2nir_handle spirv2nir_image_deref_atomic_store(spirv2nir_builder *builder, spirv2nir_handle image, spirv2nir_handle coord, spirv2nir_handle sample, spirv2nir_handle data, const spirv2nir_image_desc *image_desc, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {image, coord, sample, data};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_ATOMIC_STORE, spirv2nir_shape(0, 0), sources, 4, indices, 4);
}

/* The size of a level in texels, then the number of layers if the image has them. */
static inline spirv2nir_handle spirv2nir_image_deref_size(spirv2nir_builder *builder, uint32_t components, spirv2nir_handle image, spirv2nir_handle lod, const spirv2nir_image_desc *image_desc, uint32_t access)
{
   const spirv2nir_handle sources[] = {image, lod};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_SIZE, spirv2nir_shape(components, 32), sources, 2, indices, 2);
}

/* The number of samples in a texel. */
static inline spirv2nir_handle spirv2nir_image_deref_samples(spirv2nir_builder *builder, spirv2nir_handle image, const spirv2nir_image_desc *image_desc, uint32_t access)
{
   const spirv2nir_handle sources[] = {image};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_SAMPLES, spirv2nir_shape(1, 32), sources, 1, indices, 2);
}

/* The number of levels. */
static inline spirv2nir_handle spirv2nir_image_deref_levels(spirv2nir_builder *builder, spirv2nir_handle image, const spirv2nir_image_desc *image_desc, uint32_t access)
{
   const spirv2nir_handle sources[] = {image};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_LEVELS, spirv2nir_shape(1, 32), sources, 1, indices, 2);
}

/* The channel data type of a kernel's image, counted from 0 in OpenCL's order. */
static inline spirv2nir_handle spirv2nir_image_deref_format(spirv2nir_builder *builder, spirv2nir_handle image, const spirv2nir_image_desc *image_desc, uint32_t access)
{
   const spirv2nir_handle sources[] = {image};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_FORMAT, spirv2nir_shape(1, 32), sources, 1, indices, 2);
}

/* The channel order of a kernel's image, counted from 0 in OpenCL's order. */
static inline spirv2nir_handle spirv2nir_image_deref_order(spirv2nir_builder *builder, spirv2nir_handle image, const spirv2nir_image_desc *image_desc, uint32_t access)
{
   const spirv2nir_handle sources[] = {image};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_ORDER, spirv2nir_shape(1, 32), sources, 1, indices, 2);
}

/* The map from samples to fragments of a compressed multisampled input attachment. */
static inline spirv2nir_handle spirv2nir_image_deref_fragment_mask_load_amd(spirv2nir_builder *builder, spirv2nir_handle image, spirv2nir_handle coord, const spirv2nir_image_desc *image_desc, uint32_t access)
{
   const spirv2nir_handle sources[] = {image, coord};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_FRAGMENT_MASK_LOAD_AMD, spirv2nir_shape(1, 32), sources, 2, indices, 2);
}

/* One fragment of a compressed multisampled input attachment. */
static inline spirv2nir_handle spirv2nir_image_deref_fragment_load_amd(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle image, spirv2nir_handle coord, spirv2nir_handle fragment, const spirv2nir_image_desc *image_desc, uint32_t access, uint32_t dest_type)
{
   const spirv2nir_handle sources[] = {image, coord, fragment};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access, dest_type};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_FRAGMENT_LOAD_AMD, spirv2nir_shape(components, bit_size), sources, 3, indices, 3);
}

/* A sample of a colour attachment at this fragment, from tile memory. */
static inline spirv2nir_handle spirv2nir_image_deref_tile_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle image, spirv2nir_handle sample, const spirv2nir_image_desc *image_desc, uint32_t access, uint32_t dest_type)
{
   const spirv2nir_handle sources[] = {image, sample};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access, dest_type};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_TILE_LOAD, spirv2nir_shape(components, bit_size), sources, 2, indices, 3);
}

/* A sample of the depth attachment at this fragment, as a float. */
static inline spirv2nir_handle spirv2nir_load_tile_depth(spirv2nir_builder *builder, spirv2nir_handle sample)
{
   const spirv2nir_handle sources[] = {sample};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_TILE_DEPTH, spirv2nir_shape(1, 32), sources, 1, NULL, 0);
}

/* A sample of the stencil attachment at this fragment. */
static inline spirv2nir_handle spirv2nir_load_tile_stencil(spirv2nir_builder *builder, spirv2nir_handle sample)
{
   const spirv2nir_handle sources[] = {sample};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_TILE_STENCIL, spirv2nir_shape(1, 32), sources, 1, NULL, 0);
}

/* Whether all texels of the sparse access that gave this residency code are backed by memory. */
static inline spirv2nir_handle spirv2nir_is_sparse_texels_resident(spirv2nir_builder *builder, spirv2nir_handle code)
{
   const spirv2nir_handle sources[] = {code};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IS_SPARSE_TEXELS_RESIDENT, spirv2nir_shape(1, 1), sources, 1, NULL, 0);
}

/* Like `image_deref_size`, but counts six layers for each cube of an array. */
static inline spirv2nir_handle spirv2nir_image_deref_face_size(spirv2nir_builder *builder, uint32_t components, spirv2nir_handle image, spirv2nir_handle lod, const spirv2nir_image_desc *image_desc, uint32_t access)
{
   const spirv2nir_handle sources[] = {image, lod};
   const uint32_t indices[] = {spirv2nir_image_index(builder, image_desc), access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IMAGE_DEREF_FACE_SIZE, spirv2nir_shape(components, 32), sources, 2, indices, 2);
}

/* True in the first active invocation only. */
static inline spirv2nir_handle spirv2nir_elect(spirv2nir_builder *builder)
{
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_ELECT, spirv2nir_shape(1, 1), NULL, 0, NULL, 0);
}

/* Whether the condition holds in all invocations. */
static inline spirv2nir_handle spirv2nir_vote_all(spirv2nir_builder *builder, spirv2nir_handle condition)
{
   const spirv2nir_handle sources[] = {condition};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_VOTE_ALL, spirv2nir_shape(1, 1), sources, 1, NULL, 0);
}

/* Whether the condition holds in any invocation. */
static inline spirv2nir_handle spirv2nir_vote_any(spirv2nir_builder *builder, spirv2nir_handle condition)
{
   const spirv2nir_handle sources[] = {condition};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_VOTE_ANY, spirv2nir_shape(1, 1), sources, 1, NULL, 0);
}

/* Whether all invocations have the same bits. */
static inline spirv2nir_handle spirv2nir_vote_ieq(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_VOTE_IEQ, spirv2nir_shape(1, 1), sources, 1, NULL, 0);
}

/* Whether all invocations have equal floats. */
static inline spirv2nir_handle spirv2nir_vote_feq(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_VOTE_FEQ, spirv2nir_shape(1, 1), sources, 1, NULL, 0);
}

/* The value in one invocation, whose index must be the same in all. */
static inline spirv2nir_handle spirv2nir_read_invocation(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle invocation)
{
   const spirv2nir_handle sources[] = {value, invocation};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_READ_INVOCATION, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* The value in the first active invocation. */
static inline spirv2nir_handle spirv2nir_read_first_invocation(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_READ_FIRST_INVOCATION, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The invocations in which the condition holds. */
static inline spirv2nir_handle spirv2nir_ballot(spirv2nir_builder *builder, spirv2nir_handle condition)
{
   const spirv2nir_handle sources[] = {condition};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BALLOT, spirv2nir_shape(4, 32), sources, 1, NULL, 0);
}

/* This invocation's bit of a ballot that must be the same in all invocations. */
static inline spirv2nir_handle spirv2nir_inverse_ballot(spirv2nir_builder *builder, spirv2nir_handle ballot)
{
   const spirv2nir_handle sources[] = {ballot};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_INVERSE_BALLOT, spirv2nir_shape(1, 1), sources, 1, NULL, 0);
}

/* One invocation's bit of a ballot. */
static inline spirv2nir_handle spirv2nir_ballot_bitfield_extract(spirv2nir_builder *builder, spirv2nir_handle ballot, spirv2nir_handle invocation)
{
   const spirv2nir_handle sources[] = {ballot, invocation};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BALLOT_BITFIELD_EXTRACT, spirv2nir_shape(1, 1), sources, 2, NULL, 0);
}

/* The number of set bits below the subgroup's size. */
static inline spirv2nir_handle spirv2nir_ballot_bit_count_reduce(spirv2nir_builder *builder, spirv2nir_handle ballot)
{
   const spirv2nir_handle sources[] = {ballot};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BALLOT_BIT_COUNT_REDUCE, spirv2nir_shape(1, 32), sources, 1, NULL, 0);
}

/* The number of set bits up to and including this invocation's. */
static inline spirv2nir_handle spirv2nir_ballot_bit_count_inclusive(spirv2nir_builder *builder, spirv2nir_handle ballot)
{
   const spirv2nir_handle sources[] = {ballot};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BALLOT_BIT_COUNT_INCLUSIVE, spirv2nir_shape(1, 32), sources, 1, NULL, 0);
}

/* The number of set bits below this invocation's. */
static inline spirv2nir_handle spirv2nir_ballot_bit_count_exclusive(spirv2nir_builder *builder, spirv2nir_handle ballot)
{
   const spirv2nir_handle sources[] = {ballot};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BALLOT_BIT_COUNT_EXCLUSIVE, spirv2nir_shape(1, 32), sources, 1, NULL, 0);
}

/* The lowest set bit below the subgroup's size. It is undefined if there is none. */
static inline spirv2nir_handle spirv2nir_ballot_find_lsb(spirv2nir_builder *builder, spirv2nir_handle ballot)
{
   const spirv2nir_handle sources[] = {ballot};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BALLOT_FIND_LSB, spirv2nir_shape(1, 32), sources, 1, NULL, 0);
}

/* The highest set bit below the subgroup's size. It is undefined if there is none. */
static inline spirv2nir_handle spirv2nir_ballot_find_msb(spirv2nir_builder *builder, spirv2nir_handle ballot)
{
   const spirv2nir_handle sources[] = {ballot};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BALLOT_FIND_MSB, spirv2nir_shape(1, 32), sources, 1, NULL, 0);
}

/* The value in the invocation that each one names. */
static inline spirv2nir_handle spirv2nir_shuffle(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle invocation)
{
   const spirv2nir_handle sources[] = {value, invocation};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SHUFFLE, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* The value in the invocation whose number is this one's xor `mask`. */
static inline spirv2nir_handle spirv2nir_shuffle_xor(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle mask)
{
   const spirv2nir_handle sources[] = {value, mask};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SHUFFLE_XOR, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* The value in the invocation whose number is this one's minus `delta`. */
static inline spirv2nir_handle spirv2nir_shuffle_up(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle delta)
{
   const spirv2nir_handle sources[] = {value, delta};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SHUFFLE_UP, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* The value in the invocation whose number is this one's plus `delta`. */
static inline spirv2nir_handle spirv2nir_shuffle_down(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle delta)
{
   const spirv2nir_handle sources[] = {value, delta};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SHUFFLE_DOWN, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Like `shuffle_down`, wrapping around within the cluster. A cluster size of 0 means the subgroup. */
static inline spirv2nir_handle spirv2nir_rotate(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle delta, uint32_t cluster_size)
{
   const spirv2nir_handle sources[] = {value, delta};
   const uint32_t indices[] = {cluster_size};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_ROTATE, spirv2nir_shape(0, 0), sources, 2, indices, 1);
}

/* The value in invocation 0 to 3 of this quad. */
static inline spirv2nir_handle spirv2nir_quad_broadcast(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle invocation)
{
   const spirv2nir_handle sources[] = {value, invocation};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_QUAD_BROADCAST, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* The value in the other column of this quad. */
static inline spirv2nir_handle spirv2nir_quad_swap_horizontal(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_QUAD_SWAP_HORIZONTAL, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The value in the other row of this quad. */
static inline spirv2nir_handle spirv2nir_quad_swap_vertical(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_QUAD_SWAP_VERTICAL, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The value in the opposite corner of this quad. */
static inline spirv2nir_handle spirv2nir_quad_swap_diagonal(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_QUAD_SWAP_DIAGONAL, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* Whether the condition holds in all active invocations of this quad. */
static inline spirv2nir_handle spirv2nir_quad_vote_all(spirv2nir_builder *builder, spirv2nir_handle condition)
{
   const spirv2nir_handle sources[] = {condition};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_QUAD_VOTE_ALL, spirv2nir_shape(1, 1), sources, 1, NULL, 0);
}

/* Whether the condition holds in any active invocation of this quad. */
static inline spirv2nir_handle spirv2nir_quad_vote_any(spirv2nir_builder *builder, spirv2nir_handle condition)
{
   const spirv2nir_handle sources[] = {condition};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_QUAD_VOTE_ANY, spirv2nir_shape(1, 1), sources, 1, NULL, 0);
}

/* Combines the values of all invocations, component by component. The op is an add, mul, min or max, or `iand`, `ior` or `ixor`; only the last three take Booleans. */
static inline spirv2nir_handle spirv2nir_reduce(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t op)
{
   const spirv2nir_handle sources[] = {value};
   const uint32_t indices[] = {op};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_REDUCE, spirv2nir_shape(0, 0), sources, 1, indices, 1);
}

/* Like `reduce`, within each run of invocations of the cluster size, a power of two. */
static inline spirv2nir_handle spirv2nir_clustered_reduce(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t op, uint32_t cluster_size)
{
   const spirv2nir_handle sources[] = {value};
   const uint32_t indices[] = {op, cluster_size};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CLUSTERED_REDUCE, spirv2nir_shape(0, 0), sources, 1, indices, 2);
}

/* Like `reduce`, over the invocations up to and including this one. */
static inline spirv2nir_handle spirv2nir_inclusive_scan(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t op)
{
   const spirv2nir_handle sources[] = {value};
   const uint32_t indices[] = {op};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_INCLUSIVE_SCAN, spirv2nir_shape(0, 0), sources, 1, indices, 1);
}

/* Like `reduce`, over the invocations below this one. The first gets the op's identity. */
static inline spirv2nir_handle spirv2nir_exclusive_scan(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t op)
{
   const spirv2nir_handle sources[] = {value};
   const uint32_t indices[] = {op};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_EXCLUSIVE_SCAN, spirv2nir_shape(0, 0), sources, 1, indices, 1);
}

/* The ballot of the invocations whose value equals this one's. */
static inline spirv2nir_handle spirv2nir_partition(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t src_type)
{
   const spirv2nir_handle sources[] = {value};
   const uint32_t indices[] = {src_type};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_PARTITION, spirv2nir_shape(4, 32), sources, 1, indices, 1);
}

/* Like `reduce`, over the invocations of `ballot`. The ballots partition the active invocations. */
static inline spirv2nir_handle spirv2nir_partitioned_reduce(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle ballot, uint32_t op)
{
   const spirv2nir_handle sources[] = {value, ballot};
   const uint32_t indices[] = {op};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_PARTITIONED_REDUCE, spirv2nir_shape(0, 0), sources, 2, indices, 1);
}

/* Like `inclusive_scan`, over the invocations of `ballot`. */
static inline spirv2nir_handle spirv2nir_partitioned_inclusive_scan(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle ballot, uint32_t op)
{
   const spirv2nir_handle sources[] = {value, ballot};
   const uint32_t indices[] = {op};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_PARTITIONED_INCLUSIVE_SCAN, spirv2nir_shape(0, 0), sources, 2, indices, 1);
}

/* Like `exclusive_scan`, over the invocations of `ballot`. */
static inline spirv2nir_handle spirv2nir_partitioned_exclusive_scan(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle ballot, uint32_t op)
{
   const spirv2nir_handle sources[] = {value, ballot};
   const uint32_t indices[] = {op};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_PARTITIONED_EXCLUSIVE_SCAN, spirv2nir_shape(0, 0), sources, 2, indices, 1);
}

/* Invocation `i` of each quad reads the one that bits `2i` and `2i + 1` name. An inactive one gives 0. */
static inline spirv2nir_handle spirv2nir_quad_swizzle_amd(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t base)
{
   const spirv2nir_handle sources[] = {value};
   const uint32_t indices[] = {base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_QUAD_SWIZZLE_AMD, spirv2nir_shape(0, 0), sources, 1, indices, 1);
}

/* Invocation `i` of each 32 reads `(i & and | or) ^ xor`, whose masks are five bits each, `and` lowest. An inactive one gives 0. */
static inline spirv2nir_handle spirv2nir_masked_swizzle_amd(spirv2nir_builder *builder, spirv2nir_handle value, uint32_t base)
{
   const spirv2nir_handle sources[] = {value};
   const uint32_t indices[] = {base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_MASKED_SWIZZLE_AMD, spirv2nir_shape(0, 0), sources, 1, indices, 1);
}

/* `written` in one invocation and `value` in the others. `written` and `invocation` must be uniform. */
static inline spirv2nir_handle spirv2nir_write_invocation_amd(spirv2nir_builder *builder, spirv2nir_handle value, spirv2nir_handle written, spirv2nir_handle invocation)
{
   const spirv2nir_handle sources[] = {value, written, invocation};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_WRITE_INVOCATION_AMD, spirv2nir_shape(0, 0), sources, 3, NULL, 0);
}

/* The low bits of `ballot` as one scalar, for a machine whose subgroups fit in that. */
static inline spirv2nir_handle spirv2nir_ballot_word(spirv2nir_builder *builder, uint32_t bit_size, spirv2nir_handle condition)
{
   const spirv2nir_handle sources[] = {condition};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BALLOT_WORD, spirv2nir_shape(1, bit_size), sources, 1, NULL, 0);
}

/* Traces a ray and runs its shaders, which read and write the variable `payload`. */
static inline spirv2nir_handle spirv2nir_trace_ray(spirv2nir_builder *builder, spirv2nir_handle scene, spirv2nir_handle flags, spirv2nir_handle cull_mask, spirv2nir_handle sbt_offset, spirv2nir_handle sbt_stride, spirv2nir_handle miss_index, spirv2nir_handle origin, spirv2nir_handle tmin, spirv2nir_handle direction, spirv2nir_handle tmax, spirv2nir_handle payload, uint32_t access)
{
   const spirv2nir_handle sources[] = {scene, flags, cull_mask, sbt_offset, sbt_stride, miss_index, origin, tmin, direction, tmax, payload};
   const uint32_t indices[] = {access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TRACE_RAY, spirv2nir_shape(0, 0), sources, 11, indices, 1);
}

/* Runs a callable shader, which reads and writes the variable `data`. */
static inline spirv2nir_handle spirv2nir_execute_callable(spirv2nir_builder *builder, spirv2nir_handle sbt_index, spirv2nir_handle data)
{
   const spirv2nir_handle sources[] = {sbt_index, data};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_EXECUTE_CALLABLE, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Reports a hit at distance `t` with the current hit attributes, and tells whether it was accepted. */
static inline spirv2nir_handle spirv2nir_report_ray_intersection(spirv2nir_builder *builder, spirv2nir_handle t, spirv2nir_handle kind)
{
   const spirv2nir_handle sources[] = {t, kind};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_REPORT_RAY_INTERSECTION, spirv2nir_shape(1, 1), sources, 2, NULL, 0);
}

/* Rejects the hit and ends the any-hit shader. Its writes to the payload stay. */
static inline spirv2nir_handle spirv2nir_ignore_ray_intersection(spirv2nir_builder *builder)
{
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_IGNORE_RAY_INTERSECTION, spirv2nir_shape(0, 0), NULL, 0, NULL, 0);
}

/* Accepts the hit, stops the search and ends the any-hit shader. Its writes to the payload stay. */
static inline spirv2nir_handle spirv2nir_terminate_ray(spirv2nir_builder *builder)
{
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TERMINATE_RAY, spirv2nir_shape(0, 0), NULL, 0, NULL, 0);
}

/* Starts a ray query. */
static inline spirv2nir_handle spirv2nir_rq_initialize(spirv2nir_builder *builder, spirv2nir_handle query, spirv2nir_handle scene, spirv2nir_handle flags, spirv2nir_handle cull_mask, spirv2nir_handle origin, spirv2nir_handle tmin, spirv2nir_handle direction, spirv2nir_handle tmax, uint32_t access)
{
   const spirv2nir_handle sources[] = {query, scene, flags, cull_mask, origin, tmin, direction, tmax};
   const uint32_t indices[] = {access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_RQ_INITIALIZE, spirv2nir_shape(0, 0), sources, 8, indices, 1);
}

/* Goes on to the next candidate, and tells whether there is one. */
static inline spirv2nir_handle spirv2nir_rq_proceed(spirv2nir_builder *builder, spirv2nir_handle query)
{
   const spirv2nir_handle sources[] = {query};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_RQ_PROCEED, spirv2nir_shape(1, 1), sources, 1, NULL, 0);
}

/* Stops the search. */
static inline spirv2nir_handle spirv2nir_rq_terminate(spirv2nir_builder *builder, spirv2nir_handle query)
{
   const spirv2nir_handle sources[] = {query};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_RQ_TERMINATE, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* Commits a hit at distance `t` in the candidate box. */
static inline spirv2nir_handle spirv2nir_rq_generate_intersection(spirv2nir_builder *builder, spirv2nir_handle query, spirv2nir_handle t)
{
   const spirv2nir_handle sources[] = {query, t};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_RQ_GENERATE_INTERSECTION, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Commits the candidate triangle. */
static inline spirv2nir_handle spirv2nir_rq_confirm_intersection(spirv2nir_builder *builder, spirv2nir_handle query)
{
   const spirv2nir_handle sources[] = {query};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_RQ_CONFIRM_INTERSECTION, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* A value of the query, or one column of it. The flag picks the committed hit, not the candidate. */
static inline spirv2nir_handle spirv2nir_rq_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle query, uint32_t value, uint32_t flag, uint32_t base)
{
   const spirv2nir_handle sources[] = {query};
   const uint32_t indices[] = {value, flag, base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_RQ_LOAD, spirv2nir_shape(components, bit_size), sources, 1, indices, 3);
}

/* Sets every element to a scalar. */
static inline spirv2nir_handle spirv2nir_cmat_construct(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle element)
{
   const spirv2nir_handle sources[] = {target, element};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_CONSTRUCT, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Loads a matrix that starts at an array element. `stride` counts such elements from one row to the next, or from one column to the next if the flag says column-major. */
static inline spirv2nir_handle spirv2nir_cmat_load(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle pointer, spirv2nir_handle stride, uint32_t flag, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {target, pointer, stride};
   const uint32_t indices[] = {flag, access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_LOAD, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* Stores a matrix, laid out as for `cmat_load`. */
static inline spirv2nir_handle spirv2nir_cmat_store(spirv2nir_builder *builder, spirv2nir_handle pointer, spirv2nir_handle matrix, spirv2nir_handle stride, uint32_t flag, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {pointer, matrix, stride};
   const uint32_t indices[] = {flag, access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_STORE, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* The number of elements that each invocation holds of a matrix of this type. */
static inline spirv2nir_handle spirv2nir_cmat_length(spirv2nir_builder *builder, spirv2nir_handle type)
{
   const uint32_t indices[] = {spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_LENGTH, spirv2nir_shape(1, 32), NULL, 0, indices, 1);
}

/* `a * b + c`. */
static inline spirv2nir_handle spirv2nir_cmat_muladd(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle a, spirv2nir_handle b, spirv2nir_handle c, uint32_t flags)
{
   const spirv2nir_handle sources[] = {target, a, b, c};
   const uint32_t indices[] = {flags};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_MULADD, spirv2nir_shape(0, 0), sources, 4, indices, 1);
}

/* Converts each element. The indices give the signs of integers, and the flag makes a conversion to an 8-bit float saturate. An accumulator may become an operand of another multiplication. */
static inline spirv2nir_handle spirv2nir_cmat_convert(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle matrix, uint32_t dest_type, uint32_t src_type, uint32_t flag)
{
   const spirv2nir_handle sources[] = {target, matrix};
   const uint32_t indices[] = {dest_type, src_type, flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_CONVERT, spirv2nir_shape(0, 0), sources, 2, indices, 3);
}

/* Transposes an accumulator into the second operand of a multiplication. */
static inline spirv2nir_handle spirv2nir_cmat_transpose(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle matrix)
{
   const spirv2nir_handle sources[] = {target, matrix};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_TRANSPOSE, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Reads each element's bits as another type of the same size. */
static inline spirv2nir_handle spirv2nir_cmat_bitcast(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle matrix)
{
   const spirv2nir_handle sources[] = {target, matrix};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_BITCAST, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Applies `fneg` or `ineg` to each element. */
static inline spirv2nir_handle spirv2nir_cmat_unary_op(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle matrix, uint32_t op)
{
   const spirv2nir_handle sources[] = {target, matrix};
   const uint32_t indices[] = {op};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_UNARY_OP, spirv2nir_shape(0, 0), sources, 2, indices, 1);
}

/* Adds, subtracts, multiplies or divides element by element. */
static inline spirv2nir_handle spirv2nir_cmat_binary_op(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle a, spirv2nir_handle b, uint32_t op)
{
   const spirv2nir_handle sources[] = {target, a, b};
   const uint32_t indices[] = {op};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_BINARY_OP, spirv2nir_shape(0, 0), sources, 3, indices, 1);
}

/* Multiplies each element by a scalar, with `fmul` or `imul`. */
static inline spirv2nir_handle spirv2nir_cmat_scalar_op(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle matrix, spirv2nir_handle scalar, uint32_t op)
{
   const spirv2nir_handle sources[] = {target, matrix, scalar};
   const uint32_t indices[] = {op};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_SCALAR_OP, spirv2nir_shape(0, 0), sources, 3, indices, 1);
}

/* One of the elements that this invocation holds. */
static inline spirv2nir_handle spirv2nir_cmat_extract(spirv2nir_builder *builder, uint32_t bit_size, spirv2nir_handle matrix, spirv2nir_handle index)
{
   const spirv2nir_handle sources[] = {matrix, index};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_EXTRACT, spirv2nir_shape(1, bit_size), sources, 2, NULL, 0);
}

/* Copies `matrix` with one of this invocation's elements replaced. */
static inline spirv2nir_handle spirv2nir_cmat_insert(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle element, spirv2nir_handle matrix, spirv2nir_handle index)
{
   const spirv2nir_handle sources[] = {target, element, matrix, index};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_INSERT, spirv2nir_shape(0, 0), sources, 4, NULL, 0);
}

/* The row and the column of one of this invocation's elements in a matrix of this type. Several invocations may hold the same element. One that is only padding has a row past the last. */
static inline spirv2nir_handle spirv2nir_cmat_coordinates(spirv2nir_builder *builder, spirv2nir_handle index, spirv2nir_handle type)
{
   const spirv2nir_handle sources[] = {index};
   const uint32_t indices[] = {spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_COORDINATES, spirv2nir_shape(2, 32), sources, 1, indices, 1);
}

/* Parts an accumulator into blocks of this size, which are 2 by 2, rows, columns or all of it, and combines the elements of each in any order. Along an axis on which a block is the whole matrix, the target repeats the result. The op is a sum, a product, a minimum, a maximum, or a bitwise one, which also takes the bits of floats. */
static inline spirv2nir_handle spirv2nir_cmat_reduce(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle matrix, uint32_t op, uint32_t rows, uint32_t columns)
{
   const spirv2nir_handle sources[] = {target, matrix};
   const uint32_t indices[] = {op, rows, columns};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_REDUCE, spirv2nir_shape(0, 0), sources, 2, indices, 3);
}

/* Ends a task workgroup, which launches a grid of mesh workgroups. */
static inline spirv2nir_handle spirv2nir_launch_mesh_workgroups(spirv2nir_builder *builder, spirv2nir_handle grid)
{
   const spirv2nir_handle sources[] = {grid};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LAUNCH_MESH_WORKGROUPS, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* Like `launch_mesh_workgroups`, and passes them the variable `payload`. */
static inline spirv2nir_handle spirv2nir_launch_mesh_workgroups_with_payload_deref(spirv2nir_builder *builder, spirv2nir_handle grid, spirv2nir_handle payload)
{
   const spirv2nir_handle sources[] = {grid, payload};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD_DEREF, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* The low and the high word of a clock that the subgroup or the device shares. */
static inline spirv2nir_handle spirv2nir_shader_clock(spirv2nir_builder *builder, uint32_t execution_scope)
{
   const uint32_t indices[] = {execution_scope};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SHADER_CLOCK, spirv2nir_shape(2, 32), NULL, 0, indices, 1);
}

/* Logs scalars and vectors, whose types the format gives. The method takes one argument; `Builder::intrinsic` takes any number. */
static inline spirv2nir_handle spirv2nir_debug_printf(spirv2nir_builder *builder, const spirv2nir_handle *arguments, size_t count, const char *format)
{
   const uint32_t indices[] = {spirv2nir_format_index(builder, format)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEBUG_PRINTF, spirv2nir_shape(0, 0), arguments, count, indices, 1);
}

/* OpenCL's `printf`, which gives 0 or, on failure, -1. A string argument is an address in constant memory. */
static inline spirv2nir_handle spirv2nir_printf(spirv2nir_builder *builder, const spirv2nir_handle *arguments, size_t count, const char *format)
{
   const uint32_t indices[] = {spirv2nir_format_index(builder, format)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_PRINTF, spirv2nir_shape(1, 32), arguments, count, indices, 1);
}

/* Reports a message of `size` bytes, which the 32-bit sources hold with the lowest byte first. Earlier stores stay. */
static inline spirv2nir_handle spirv2nir_abort(spirv2nir_builder *builder, const spirv2nir_handle *words, size_t count, uint32_t range)
{
   const uint32_t indices[] = {range};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_ABORT, spirv2nir_shape(0, 0), words, count, indices, 1);
}

/* The value, in which each undefined bit is now the same for all uses. */
static inline spirv2nir_handle spirv2nir_freeze(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_FREEZE, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* The floats, whose computation is neither fused nor regrouped with that of their uses. */
static inline spirv2nir_handle spirv2nir_arithmetic_fence(spirv2nir_builder *builder, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_ARITHMETIC_FENCE, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* Loads from a uniform buffer. */
static inline spirv2nir_handle spirv2nir_load_ubo(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle buffer, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {buffer, offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_UBO, spirv2nir_shape(components, bit_size), sources, 2, indices, 2);
}

/* Loads from the push constants. */
static inline spirv2nir_handle spirv2nir_load_push_constant(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_PUSH_CONSTANT, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Loads from device memory that nothing writes while the shader runs. */
static inline spirv2nir_handle spirv2nir_load_global_constant(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle address, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {address};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_GLOBAL_CONSTANT, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Loads from the invocation's own memory. */
static inline spirv2nir_handle spirv2nir_load_scratch(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_SCRATCH, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to the invocation's own memory. */
static inline spirv2nir_handle spirv2nir_store_scratch(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_SCRATCH, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* Loads from a storage buffer. */
static inline spirv2nir_handle spirv2nir_load_ssbo(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle buffer, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {buffer, offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_SSBO, spirv2nir_shape(components, bit_size), sources, 2, indices, 2);
}

/* Stores to a storage buffer. */
static inline spirv2nir_handle spirv2nir_store_ssbo(spirv2nir_builder *builder, spirv2nir_handle buffer, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {buffer, offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_SSBO, spirv2nir_shape(0, 0), sources, 3, indices, 2);
}

/* `deref_atomic` on a storage buffer. */
static inline spirv2nir_handle spirv2nir_ssbo_atomic(spirv2nir_builder *builder, spirv2nir_handle buffer, spirv2nir_handle offset, spirv2nir_handle data, uint32_t atomic_op, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {buffer, offset, data};
   const uint32_t indices[] = {atomic_op, access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SSBO_ATOMIC, spirv2nir_shape(0, 0), sources, 3, indices, 4);
}

/* `deref_atomic_swap` on a storage buffer. */
static inline spirv2nir_handle spirv2nir_ssbo_atomic_swap(spirv2nir_builder *builder, spirv2nir_handle buffer, spirv2nir_handle offset, spirv2nir_handle compare, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {buffer, offset, compare, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SSBO_ATOMIC_SWAP, spirv2nir_shape(0, 0), sources, 4, indices, 3);
}

/* `deref_atomic_load` on a storage buffer. */
static inline spirv2nir_handle spirv2nir_ssbo_atomic_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle buffer, spirv2nir_handle offset, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {buffer, offset};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SSBO_ATOMIC_LOAD, spirv2nir_shape(components, bit_size), sources, 2, indices, 3);
}

/* `deref_atomic_store` on a storage buffer. */
static inline spirv2nir_handle spirv2nir_ssbo_atomic_store(spirv2nir_builder *builder, spirv2nir_handle buffer, spirv2nir_handle offset, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {buffer, offset, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SSBO_ATOMIC_STORE, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* `cmat_load` from a storage buffer. */
static inline spirv2nir_handle spirv2nir_cmat_load_ssbo(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle buffer, spirv2nir_handle offset, spirv2nir_handle stride, uint32_t flag, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {target, buffer, offset, stride};
   const uint32_t indices[] = {flag, access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_LOAD_SSBO, spirv2nir_shape(0, 0), sources, 4, indices, 3);
}

/* `cmat_store` to a storage buffer. */
static inline spirv2nir_handle spirv2nir_cmat_store_ssbo(spirv2nir_builder *builder, spirv2nir_handle buffer, spirv2nir_handle offset, spirv2nir_handle matrix, spirv2nir_handle stride, uint32_t flag, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {buffer, offset, matrix, stride};
   const uint32_t indices[] = {flag, access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_STORE_SSBO, spirv2nir_shape(0, 0), sources, 4, indices, 3);
}

/* Loads from the workgroup's memory. */
static inline spirv2nir_handle spirv2nir_load_shared(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_SHARED, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to the workgroup's memory. */
static inline spirv2nir_handle spirv2nir_store_shared(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_SHARED, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* `deref_atomic` on the workgroup's memory. */
static inline spirv2nir_handle spirv2nir_shared_atomic(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle data, uint32_t atomic_op, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {offset, data};
   const uint32_t indices[] = {atomic_op, access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SHARED_ATOMIC, spirv2nir_shape(0, 0), sources, 2, indices, 4);
}

/* `deref_atomic_swap` on the workgroup's memory. */
static inline spirv2nir_handle spirv2nir_shared_atomic_swap(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle compare, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {offset, compare, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SHARED_ATOMIC_SWAP, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* `deref_atomic_load` on the workgroup's memory. */
static inline spirv2nir_handle spirv2nir_shared_atomic_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SHARED_ATOMIC_LOAD, spirv2nir_shape(components, bit_size), sources, 1, indices, 3);
}

/* `deref_atomic_store` on the workgroup's memory. */
static inline spirv2nir_handle spirv2nir_shared_atomic_store(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {offset, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SHARED_ATOMIC_STORE, spirv2nir_shape(0, 0), sources, 2, indices, 3);
}

/* `cmat_load` from the workgroup's memory. */
static inline spirv2nir_handle spirv2nir_cmat_load_shared(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle offset, spirv2nir_handle stride, uint32_t flag, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {target, offset, stride};
   const uint32_t indices[] = {flag, access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_LOAD_SHARED, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* `cmat_store` to the workgroup's memory. */
static inline spirv2nir_handle spirv2nir_cmat_store_shared(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle matrix, spirv2nir_handle stride, uint32_t flag, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, matrix, stride};
   const uint32_t indices[] = {flag, access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_STORE_SHARED, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* Loads from a device address of 32 or 64 bits. */
static inline spirv2nir_handle spirv2nir_load_global(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle address, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {address};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_GLOBAL, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to a device address. */
static inline spirv2nir_handle spirv2nir_store_global(spirv2nir_builder *builder, spirv2nir_handle address, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {address, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_GLOBAL, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* `deref_atomic` on a device address. */
static inline spirv2nir_handle spirv2nir_global_atomic(spirv2nir_builder *builder, spirv2nir_handle address, spirv2nir_handle data, uint32_t atomic_op, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {address, data};
   const uint32_t indices[] = {atomic_op, access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_GLOBAL_ATOMIC, spirv2nir_shape(0, 0), sources, 2, indices, 4);
}

/* `deref_atomic_swap` on a device address. */
static inline spirv2nir_handle spirv2nir_global_atomic_swap(spirv2nir_builder *builder, spirv2nir_handle address, spirv2nir_handle compare, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {address, compare, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_GLOBAL_ATOMIC_SWAP, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* `deref_atomic_load` on a device address. */
static inline spirv2nir_handle spirv2nir_global_atomic_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle address, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {address};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_GLOBAL_ATOMIC_LOAD, spirv2nir_shape(components, bit_size), sources, 1, indices, 3);
}

/* `deref_atomic_store` on a device address. */
static inline spirv2nir_handle spirv2nir_global_atomic_store(spirv2nir_builder *builder, spirv2nir_handle address, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {address, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_GLOBAL_ATOMIC_STORE, spirv2nir_shape(0, 0), sources, 2, indices, 3);
}

/* `cmat_load` from a device address. */
static inline spirv2nir_handle spirv2nir_cmat_load_global(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle address, spirv2nir_handle stride, uint32_t flag, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {target, address, stride};
   const uint32_t indices[] = {flag, access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_LOAD_GLOBAL, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* `cmat_store` to a device address. */
static inline spirv2nir_handle spirv2nir_cmat_store_global(spirv2nir_builder *builder, spirv2nir_handle address, spirv2nir_handle matrix, spirv2nir_handle stride, uint32_t flag, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {address, matrix, stride};
   const uint32_t indices[] = {flag, access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_CMAT_STORE_GLOBAL, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* The bytes in the bound range of a uniform or storage buffer. It may be rounded down to the alignment. */
static inline spirv2nir_handle spirv2nir_buffer_size(spirv2nir_builder *builder, spirv2nir_handle buffer, uint32_t mode, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {buffer};
   const uint32_t indices[] = {mode, access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BUFFER_SIZE, spirv2nir_shape(1, 32), sources, 1, indices, 3);
}

/* The device address of the bound range of a uniform or storage buffer. */
static inline spirv2nir_handle spirv2nir_buffer_address(spirv2nir_builder *builder, uint32_t bit_size, spirv2nir_handle buffer, uint32_t mode, uint32_t access)
{
   const spirv2nir_handle sources[] = {buffer};
   const uint32_t indices[] = {mode, access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BUFFER_ADDRESS, spirv2nir_shape(1, bit_size), sources, 1, indices, 2);
}

/* The device address at which the driver keeps the push constants, the shader record or the workgroup's memory. */
static inline spirv2nir_handle spirv2nir_load_base_address(spirv2nir_builder *builder, uint32_t bit_size, uint32_t mode)
{
   const uint32_t indices[] = {mode};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_BASE_ADDRESS, spirv2nir_shape(1, bit_size), NULL, 0, indices, 1);
}

/* An offset or address plus a constant. Only accesses use it, and a back end puts the constant in their instructions. A 32-bit sum does not wrap, unless the target says that its offsets do. */
static inline spirv2nir_handle spirv2nir_add_base(spirv2nir_builder *builder, spirv2nir_handle offset, uint32_t base)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_ADD_BASE, spirv2nir_shape(0, 0), sources, 1, indices, 1);
}

/* The resource that stands for a buffer's descriptor of any width. Only accesses and queries use it, and a back end gives them the descriptor itself. */
static inline spirv2nir_handle spirv2nir_wide_resource(spirv2nir_builder *builder, spirv2nir_handle descriptor)
{
   const spirv2nir_handle sources[] = {descriptor};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_WIDE_RESOURCE, spirv2nir_shape(1, 32), sources, 1, NULL, 0);
}

/* The resource at an index in a binding of `count` descriptors. A count of 0 is left to the pipeline layout. It also has a resource type, which tells read-only from writable. */
static inline spirv2nir_handle spirv2nir_resource_index(spirv2nir_builder *builder, spirv2nir_handle index, uint32_t desc_set, uint32_t binding, uint32_t desc_type, uint32_t range)
{
   const spirv2nir_handle sources[] = {index};
   const uint32_t indices[] = {desc_set, binding, desc_type, range};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_RESOURCE_INDEX, spirv2nir_shape(1, 32), sources, 1, indices, 4);
}

/* The resource of a handle that has no binding: one in a descriptor heap, say. */
static inline spirv2nir_handle spirv2nir_deref_resource(spirv2nir_builder *builder, spirv2nir_handle descriptor)
{
   const spirv2nir_handle sources[] = {descriptor};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DEREF_RESOURCE, spirv2nir_shape(1, 32), sources, 1, NULL, 0);
}

/* An input that is not interpolated. */
static inline spirv2nir_handle spirv2nir_load_input(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t slot, uint32_t component, uint32_t range, uint32_t dest_type, uint32_t qualifiers)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {slot, component, range, dest_type, qualifiers};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_INPUT, spirv2nir_shape(components, bit_size), sources, 1, indices, 5);
}

/* An input of one vertex of the primitive or patch. */
static inline spirv2nir_handle spirv2nir_load_per_vertex_input(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle vertex, spirv2nir_handle offset, uint32_t slot, uint32_t component, uint32_t range, uint32_t dest_type, uint32_t qualifiers)
{
   const spirv2nir_handle sources[] = {vertex, offset};
   const uint32_t indices[] = {slot, component, range, dest_type, qualifiers};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_PER_VERTEX_INPUT, spirv2nir_shape(components, bit_size), sources, 2, indices, 5);
}

/* A fragment's input at the position that a `load_barycentric_*` gave. */
static inline spirv2nir_handle spirv2nir_load_interpolated_input(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle barycentric, spirv2nir_handle offset, uint32_t slot, uint32_t component, uint32_t range, uint32_t dest_type, uint32_t qualifiers)
{
   const spirv2nir_handle sources[] = {barycentric, offset};
   const uint32_t indices[] = {slot, component, range, dest_type, qualifiers};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_INTERPOLATED_INPUT, spirv2nir_shape(components, bit_size), sources, 2, indices, 5);
}

/* Reads an output back. */
static inline spirv2nir_handle spirv2nir_load_output(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t slot, uint32_t component, uint32_t range, uint32_t dest_type, uint32_t qualifiers)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {slot, component, range, dest_type, qualifiers};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_OUTPUT, spirv2nir_shape(components, bit_size), sources, 1, indices, 5);
}

/* Reads an output of one vertex back, or of one primitive if the qualifiers say so. */
static inline spirv2nir_handle spirv2nir_load_per_vertex_output(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle vertex, spirv2nir_handle offset, uint32_t slot, uint32_t component, uint32_t range, uint32_t dest_type, uint32_t qualifiers)
{
   const spirv2nir_handle sources[] = {vertex, offset};
   const uint32_t indices[] = {slot, component, range, dest_type, qualifiers};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_PER_VERTEX_OUTPUT, spirv2nir_shape(components, bit_size), sources, 2, indices, 5);
}

/* Writes an output. */
static inline spirv2nir_handle spirv2nir_store_output(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t slot, uint32_t component, uint32_t range, uint32_t src_type, uint32_t qualifiers)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {slot, component, range, src_type, qualifiers};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_OUTPUT, spirv2nir_shape(0, 0), sources, 2, indices, 5);
}

/* Writes an output of one vertex, or of one primitive if the qualifiers say so. */
static inline spirv2nir_handle spirv2nir_store_per_vertex_output(spirv2nir_builder *builder, spirv2nir_handle vertex, spirv2nir_handle offset, spirv2nir_handle value, uint32_t slot, uint32_t component, uint32_t range, uint32_t src_type, uint32_t qualifiers)
{
   const spirv2nir_handle sources[] = {vertex, offset, value};
   const uint32_t indices[] = {slot, component, range, src_type, qualifiers};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_PER_VERTEX_OUTPUT, spirv2nir_shape(0, 0), sources, 3, indices, 5);
}

/* The barycentric coordinates of the pixel's centre. */
static inline spirv2nir_handle spirv2nir_load_barycentric_pixel(spirv2nir_builder *builder, uint32_t flag)
{
   const uint32_t indices[] = {flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_BARYCENTRIC_PIXEL, spirv2nir_shape(2, 32), NULL, 0, indices, 1);
}

/* The barycentric coordinates of the centroid of the covered samples. */
static inline spirv2nir_handle spirv2nir_load_barycentric_centroid(spirv2nir_builder *builder, uint32_t flag)
{
   const uint32_t indices[] = {flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_BARYCENTRIC_CENTROID, spirv2nir_shape(2, 32), NULL, 0, indices, 1);
}

/* The barycentric coordinates of the sample that is being shaded. */
static inline spirv2nir_handle spirv2nir_load_barycentric_sample(spirv2nir_builder *builder, uint32_t flag)
{
   const uint32_t indices[] = {flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_BARYCENTRIC_SAMPLE, spirv2nir_shape(2, 32), NULL, 0, indices, 1);
}

/* The barycentric coordinates of a sample. */
static inline spirv2nir_handle spirv2nir_load_barycentric_at_sample(spirv2nir_builder *builder, spirv2nir_handle sample, uint32_t flag)
{
   const spirv2nir_handle sources[] = {sample};
   const uint32_t indices[] = {flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_BARYCENTRIC_AT_SAMPLE, spirv2nir_shape(2, 32), sources, 1, indices, 1);
}

/* The barycentric coordinates of an offset from the pixel's centre. */
static inline spirv2nir_handle spirv2nir_load_barycentric_at_offset(spirv2nir_builder *builder, spirv2nir_handle offset, uint32_t flag)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_BARYCENTRIC_AT_OFFSET, spirv2nir_shape(2, 32), sources, 1, indices, 1);
}

/* A built-in input that no earlier stage writes, or one element or column of it. */
static inline spirv2nir_handle spirv2nir_load_system_value(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, uint32_t built_in, uint32_t base, uint32_t dest_type)
{
   const uint32_t indices[] = {built_in, base, dest_type};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_SYSTEM_VALUE, spirv2nir_shape(components, bit_size), NULL, 0, indices, 3);
}

/* Like `load_system_value`, for one that may change as the invocation runs. */
static inline spirv2nir_handle spirv2nir_load_volatile_system_value(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, uint32_t built_in, uint32_t base, uint32_t dest_type)
{
   const uint32_t indices[] = {built_in, base, dest_type};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_VOLATILE_SYSTEM_VALUE, spirv2nir_shape(components, bit_size), NULL, 0, indices, 3);
}

/* Declares a register of the result's shape. Only `load_reg` and `store_reg` use the result. */
static inline spirv2nir_handle spirv2nir_decl_reg(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size)
{
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_DECL_REG, spirv2nir_shape(components, bit_size), NULL, 0, NULL, 0);
}

/* What was last stored in a register. */
static inline spirv2nir_handle spirv2nir_load_reg(spirv2nir_builder *builder, spirv2nir_handle reg)
{
   const spirv2nir_handle sources[] = {reg};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_REG, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* Sets a register. */
static inline spirv2nir_handle spirv2nir_store_reg(spirv2nir_builder *builder, spirv2nir_handle reg, spirv2nir_handle value)
{
   const spirv2nir_handle sources[] = {reg, value};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_REG, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* A system value that varies across the pixel, such as `bary_coord`, at the result of a `load_barycentric_*`. */
static inline spirv2nir_handle spirv2nir_load_interpolated_system_value(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle barycentric, uint32_t built_in, uint32_t dest_type, uint32_t qualifiers)
{
   const spirv2nir_handle sources[] = {barycentric};
   const uint32_t indices[] = {built_in, dest_type, qualifiers};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_INTERPOLATED_SYSTEM_VALUE, spirv2nir_shape(components, bit_size), sources, 1, indices, 3);
}

/* Loads from the shader's constant data. */
static inline spirv2nir_handle spirv2nir_load_constant(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_CONSTANT, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Loads from OpenGL's loose uniforms or a kernel's arguments, whose variables give their offsets. */
static inline spirv2nir_handle spirv2nir_load_uniform(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_UNIFORM, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Loads from the record of the shader binding table that this invocation was started from. */
static inline spirv2nir_handle spirv2nir_load_shader_record(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_SHADER_RECORD, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Loads from the task payload. */
static inline spirv2nir_handle spirv2nir_load_task_payload(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_TASK_PAYLOAD, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to the task payload, which the workgroup shares. */
static inline spirv2nir_handle spirv2nir_store_task_payload(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_TASK_PAYLOAD, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* `deref_atomic` on the task payload. */
static inline spirv2nir_handle spirv2nir_task_payload_atomic(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle data, uint32_t atomic_op, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {offset, data};
   const uint32_t indices[] = {atomic_op, access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TASK_PAYLOAD_ATOMIC, spirv2nir_shape(0, 0), sources, 2, indices, 4);
}

/* `deref_atomic_swap` on the task payload. */
static inline spirv2nir_handle spirv2nir_task_payload_atomic_swap(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle compare, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {offset, compare, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TASK_PAYLOAD_ATOMIC_SWAP, spirv2nir_shape(0, 0), sources, 3, indices, 3);
}

/* `deref_atomic_load` on the task payload. */
static inline spirv2nir_handle spirv2nir_task_payload_atomic_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TASK_PAYLOAD_ATOMIC_LOAD, spirv2nir_shape(components, bit_size), sources, 1, indices, 3);
}

/* `deref_atomic_store` on the task payload. */
static inline spirv2nir_handle spirv2nir_task_payload_atomic_store(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle data, uint32_t access, uint32_t memory_scope, uint32_t semantics)
{
   const spirv2nir_handle sources[] = {offset, data};
   const uint32_t indices[] = {access, memory_scope, semantics};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TASK_PAYLOAD_ATOMIC_STORE, spirv2nir_shape(0, 0), sources, 2, indices, 3);
}

/* Like `launch_mesh_workgroups`, and passes them the first `size` bytes of the task payload, which hold a value of this type. */
static inline spirv2nir_handle spirv2nir_launch_mesh_workgroups_with_payload(spirv2nir_builder *builder, spirv2nir_handle grid, uint32_t range, spirv2nir_handle type)
{
   const spirv2nir_handle sources[] = {grid};
   const uint32_t indices[] = {range, spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD, spirv2nir_shape(0, 0), sources, 1, indices, 2);
}

/* Loads from the payload that this invocation passes to a ray. */
static inline spirv2nir_handle spirv2nir_load_ray_payload(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_RAY_PAYLOAD, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to the payload that this invocation passes to a ray. */
static inline spirv2nir_handle spirv2nir_store_ray_payload(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_RAY_PAYLOAD, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* Loads from the payload of the ray that this invocation runs for. */
static inline spirv2nir_handle spirv2nir_load_incoming_ray_payload(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_INCOMING_RAY_PAYLOAD, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to the payload of the ray that this invocation runs for. */
static inline spirv2nir_handle spirv2nir_store_incoming_ray_payload(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_INCOMING_RAY_PAYLOAD, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* `trace_ray`, whose shaders read and write the first `size` bytes of the ray payload. Those hold a value of this type. */
static inline spirv2nir_handle spirv2nir_trace_ray_with_payload(spirv2nir_builder *builder, spirv2nir_handle scene, spirv2nir_handle flags, spirv2nir_handle cull_mask, spirv2nir_handle sbt_offset, spirv2nir_handle sbt_stride, spirv2nir_handle miss_index, spirv2nir_handle origin, spirv2nir_handle tmin, spirv2nir_handle direction, spirv2nir_handle tmax, uint32_t access, uint32_t range, spirv2nir_handle type)
{
   const spirv2nir_handle sources[] = {scene, flags, cull_mask, sbt_offset, sbt_stride, miss_index, origin, tmin, direction, tmax};
   const uint32_t indices[] = {access, range, spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TRACE_RAY_WITH_PAYLOAD, spirv2nir_shape(0, 0), sources, 10, indices, 3);
}

/* Loads from the data that this invocation passes to a callable shader. */
static inline spirv2nir_handle spirv2nir_load_callable_data(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_CALLABLE_DATA, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to the data that this invocation passes to a callable shader. */
static inline spirv2nir_handle spirv2nir_store_callable_data(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_CALLABLE_DATA, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* Loads from the data that this callable shader was given. */
static inline spirv2nir_handle spirv2nir_load_incoming_callable_data(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_INCOMING_CALLABLE_DATA, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to the data that this callable shader was given. */
static inline spirv2nir_handle spirv2nir_store_incoming_callable_data(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_INCOMING_CALLABLE_DATA, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* `execute_callable`, whose shader reads and writes the first `size` bytes of the callable data. Those hold a value of this type. */
static inline spirv2nir_handle spirv2nir_execute_callable_with_data(spirv2nir_builder *builder, spirv2nir_handle sbt_index, uint32_t range, spirv2nir_handle type)
{
   const spirv2nir_handle sources[] = {sbt_index};
   const uint32_t indices[] = {range, spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_EXECUTE_CALLABLE_WITH_DATA, spirv2nir_shape(0, 0), sources, 1, indices, 2);
}

/* Loads from the attributes of the hit. */
static inline spirv2nir_handle spirv2nir_load_hit_attribute(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_HIT_ATTRIBUTE, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to the attributes that `report_ray_intersection` reports. */
static inline spirv2nir_handle spirv2nir_store_hit_attribute(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_HIT_ATTRIBUTE, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* The resource of a variable that has no place in a descriptor set, or of the element at `index` of an array of them. For an atomic counter it is the buffer, which is accessed like a storage buffer. */
static inline spirv2nir_handle spirv2nir_variable_resource(spirv2nir_builder *builder, spirv2nir_handle index, uint32_t mode, uint32_t base)
{
   const spirv2nir_handle sources[] = {index};
   const uint32_t indices[] = {mode, base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_VARIABLE_RESOURCE, spirv2nir_shape(1, 32), sources, 1, indices, 2);
}

/* The device address of a kernel's global or constant variable. */
static inline spirv2nir_handle spirv2nir_variable_address(spirv2nir_builder *builder, uint32_t bit_size, uint32_t mode, uint32_t base)
{
   const uint32_t indices[] = {mode, base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_VARIABLE_ADDRESS, spirv2nir_shape(1, bit_size), NULL, 0, indices, 2);
}

/* Like `trace_ray`, but records the closest hit or the miss, and runs no shader for it. */
static inline spirv2nir_handle spirv2nir_hit_object_trace_ray(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle scene, spirv2nir_handle flags, spirv2nir_handle cull_mask, spirv2nir_handle sbt_offset, spirv2nir_handle sbt_stride, spirv2nir_handle miss_index, spirv2nir_handle origin, spirv2nir_handle tmin, spirv2nir_handle direction, spirv2nir_handle tmax, spirv2nir_handle payload, uint32_t access)
{
   const spirv2nir_handle sources[] = {object, scene, flags, cull_mask, sbt_offset, sbt_stride, miss_index, origin, tmin, direction, tmax, payload};
   const uint32_t indices[] = {access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_TRACE_RAY, spirv2nir_shape(0, 0), sources, 12, indices, 1);
}

/* `hit_object_trace_ray` with its payload by offset. */
static inline spirv2nir_handle spirv2nir_hit_object_trace_ray_with_payload(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle scene, spirv2nir_handle flags, spirv2nir_handle cull_mask, spirv2nir_handle sbt_offset, spirv2nir_handle sbt_stride, spirv2nir_handle miss_index, spirv2nir_handle origin, spirv2nir_handle tmin, spirv2nir_handle direction, spirv2nir_handle tmax, uint32_t access, uint32_t range, spirv2nir_handle type)
{
   const spirv2nir_handle sources[] = {object, scene, flags, cull_mask, sbt_offset, sbt_stride, miss_index, origin, tmin, direction, tmax};
   const uint32_t indices[] = {access, range, spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_TRACE_RAY_WITH_PAYLOAD, spirv2nir_shape(0, 0), sources, 11, indices, 3);
}

/* Runs the closest-hit or miss shader of the object, unless it is empty. */
static inline spirv2nir_handle spirv2nir_hit_object_execute_shader(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle payload)
{
   const spirv2nir_handle sources[] = {object, payload};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_EXECUTE_SHADER, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* `hit_object_execute_shader` with its payload by offset. */
static inline spirv2nir_handle spirv2nir_hit_object_execute_shader_with_payload(spirv2nir_builder *builder, spirv2nir_handle object, uint32_t range, spirv2nir_handle type)
{
   const spirv2nir_handle sources[] = {object};
   const uint32_t indices[] = {range, spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_EXECUTE_SHADER_WITH_PAYLOAD, spirv2nir_shape(0, 0), sources, 1, indices, 2);
}

/* May regroup the invocations, so that those whose hints agree in the low `bits` run together. */
static inline spirv2nir_handle spirv2nir_reorder(spirv2nir_builder *builder, spirv2nir_handle hint, spirv2nir_handle bits)
{
   const spirv2nir_handle sources[] = {hint, bits};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_REORDER, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Like `reorder`, but the object's shader counts before the hint. Without a hint, `bits` is 0. */
static inline spirv2nir_handle spirv2nir_hit_object_reorder(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle hint, spirv2nir_handle bits)
{
   const spirv2nir_handle sources[] = {object, hint, bits};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_REORDER, spirv2nir_shape(0, 0), sources, 3, NULL, 0);
}

/* Makes the object neither a hit nor a miss. */
static inline spirv2nir_handle spirv2nir_hit_object_record_empty(spirv2nir_builder *builder, spirv2nir_handle object)
{
   const spirv2nir_handle sources[] = {object};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_RECORD_EMPTY, spirv2nir_shape(0, 0), sources, 1, NULL, 0);
}

/* Records a miss. */
static inline spirv2nir_handle spirv2nir_hit_object_record_miss(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle flags, spirv2nir_handle miss_index, spirv2nir_handle origin, spirv2nir_handle tmin, spirv2nir_handle direction, spirv2nir_handle tmax)
{
   const spirv2nir_handle sources[] = {object, flags, miss_index, origin, tmin, direction, tmax};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_RECORD_MISS, spirv2nir_shape(0, 0), sources, 7, NULL, 0);
}

/* Records a hit. With the flag, `sbt_offset` is the index of the shader's record itself, and `sbt_stride` is 0. */
static inline spirv2nir_handle spirv2nir_hit_object_record_hit(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle scene, spirv2nir_handle instance, spirv2nir_handle primitive, spirv2nir_handle geometry, spirv2nir_handle kind, spirv2nir_handle sbt_offset, spirv2nir_handle sbt_stride, spirv2nir_handle origin, spirv2nir_handle tmin, spirv2nir_handle direction, spirv2nir_handle tmax, spirv2nir_handle attributes, uint32_t access, uint32_t flag)
{
   const spirv2nir_handle sources[] = {object, scene, instance, primitive, geometry, kind, sbt_offset, sbt_stride, origin, tmin, direction, tmax, attributes};
   const uint32_t indices[] = {access, flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_RECORD_HIT, spirv2nir_shape(0, 0), sources, 13, indices, 2);
}

/* `hit_object_record_hit` with its attributes by offset. */
static inline spirv2nir_handle spirv2nir_hit_object_record_hit_with_attributes(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle scene, spirv2nir_handle instance, spirv2nir_handle primitive, spirv2nir_handle geometry, spirv2nir_handle kind, spirv2nir_handle sbt_offset, spirv2nir_handle sbt_stride, spirv2nir_handle origin, spirv2nir_handle tmin, spirv2nir_handle direction, spirv2nir_handle tmax, uint32_t access, uint32_t flag, uint32_t range, spirv2nir_handle type)
{
   const spirv2nir_handle sources[] = {object, scene, instance, primitive, geometry, kind, sbt_offset, sbt_stride, origin, tmin, direction, tmax};
   const uint32_t indices[] = {access, flag, range, spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_RECORD_HIT_WITH_ATTRIBUTES, spirv2nir_shape(0, 0), sources, 12, indices, 4);
}

/* Records the committed hit of a ray query. `kind` and the attributes count only for a hit in a box, and `kind` only with the flag. */
static inline spirv2nir_handle spirv2nir_hit_object_record_query(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle query, spirv2nir_handle sbt_index, spirv2nir_handle kind, spirv2nir_handle attributes, uint32_t flag)
{
   const spirv2nir_handle sources[] = {object, query, sbt_index, kind, attributes};
   const uint32_t indices[] = {flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_RECORD_QUERY, spirv2nir_shape(0, 0), sources, 5, indices, 1);
}

/* `hit_object_record_query` with its attributes by offset. */
static inline spirv2nir_handle spirv2nir_hit_object_record_query_with_attributes(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle query, spirv2nir_handle sbt_index, spirv2nir_handle kind, uint32_t flag, uint32_t range, spirv2nir_handle type)
{
   const spirv2nir_handle sources[] = {object, query, sbt_index, kind};
   const uint32_t indices[] = {flag, range, spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_RECORD_QUERY_WITH_ATTRIBUTES, spirv2nir_shape(0, 0), sources, 4, indices, 3);
}

/* Changes which record of the shader binding table the object stands for. */
static inline spirv2nir_handle spirv2nir_hit_object_set_sbt_index(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle sbt_index)
{
   const spirv2nir_handle sources[] = {object, sbt_index};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_SET_SBT_INDEX, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* Writes the attributes of the hit to the variable. */
static inline spirv2nir_handle spirv2nir_hit_object_get_attributes(spirv2nir_builder *builder, spirv2nir_handle object, spirv2nir_handle attributes)
{
   const spirv2nir_handle sources[] = {object, attributes};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_GET_ATTRIBUTES, spirv2nir_shape(0, 0), sources, 2, NULL, 0);
}

/* `hit_object_get_attributes` with its attributes by offset. */
static inline spirv2nir_handle spirv2nir_hit_object_get_attributes_by_offset(spirv2nir_builder *builder, spirv2nir_handle object, uint32_t range, spirv2nir_handle type)
{
   const spirv2nir_handle sources[] = {object};
   const uint32_t indices[] = {range, spirv2nir_type_index(builder, type)};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_GET_ATTRIBUTES_BY_OFFSET, spirv2nir_shape(0, 0), sources, 1, indices, 2);
}

/* A value of the object, or one column of it. */
static inline spirv2nir_handle spirv2nir_hit_object_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle object, uint32_t hit_value, uint32_t base)
{
   const spirv2nir_handle sources[] = {object};
   const uint32_t indices[] = {hit_value, base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_HIT_OBJECT_LOAD, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Loads from the attributes that are recorded in, or were read from, a hit object. */
static inline spirv2nir_handle spirv2nir_load_hit_object_attribute(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle offset, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_LOAD_HIT_OBJECT_ATTRIBUTE, spirv2nir_shape(components, bit_size), sources, 1, indices, 2);
}

/* Stores to those attributes. */
static inline spirv2nir_handle spirv2nir_store_hit_object_attribute(spirv2nir_builder *builder, spirv2nir_handle offset, spirv2nir_handle value, uint32_t access, uint32_t align)
{
   const spirv2nir_handle sources[] = {offset, value};
   const uint32_t indices[] = {access, align};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_STORE_HIT_OBJECT_ATTRIBUTE, spirv2nir_shape(0, 0), sources, 2, indices, 2);
}

/* Reads 1 to 4 elements. With the flag, one that lies outside the tensor reads as the constant `outside`. */
static inline spirv2nir_handle spirv2nir_tensor_load(spirv2nir_builder *builder, uint32_t components, uint32_t bit_size, spirv2nir_handle tensor, spirv2nir_handle coord, spirv2nir_handle outside, spirv2nir_handle type, uint32_t access, uint32_t flag)
{
   const spirv2nir_handle sources[] = {tensor, coord, outside};
   const uint32_t indices[] = {spirv2nir_type_index(builder, type), access, flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TENSOR_LOAD, spirv2nir_shape(components, bit_size), sources, 3, indices, 3);
}

/* Writes 1 to 4 elements. */
static inline spirv2nir_handle spirv2nir_tensor_store(spirv2nir_builder *builder, spirv2nir_handle tensor, spirv2nir_handle coord, spirv2nir_handle elements, spirv2nir_handle type, uint32_t access)
{
   const spirv2nir_handle sources[] = {tensor, coord, elements};
   const uint32_t indices[] = {spirv2nir_type_index(builder, type), access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TENSOR_STORE, spirv2nir_shape(0, 0), sources, 3, indices, 2);
}

/* The length of one dimension. */
static inline spirv2nir_handle spirv2nir_tensor_size(spirv2nir_builder *builder, uint32_t bit_size, spirv2nir_handle tensor, spirv2nir_handle type, uint32_t access, uint32_t base)
{
   const spirv2nir_handle sources[] = {tensor};
   const uint32_t indices[] = {spirv2nir_type_index(builder, type), access, base};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_TENSOR_SIZE, spirv2nir_shape(1, bit_size), sources, 1, indices, 3);
}

/* Filters the texels around `coord` by the weights in an array of 2D textures, or of 1D ones if the flag says so. */
static inline spirv2nir_handle spirv2nir_sample_weighted(spirv2nir_builder *builder, spirv2nir_handle texture, spirv2nir_handle sampler, spirv2nir_handle weights, spirv2nir_handle weight_sampler, spirv2nir_handle coord, uint32_t access, uint32_t flag)
{
   const spirv2nir_handle sources[] = {texture, sampler, weights, weight_sampler, coord};
   const uint32_t indices[] = {access, flag};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_SAMPLE_WEIGHTED, spirv2nir_shape(4, 32), sources, 5, indices, 2);
}

/* Averages the texels in a box around `coord`. Its size is in floats. */
static inline spirv2nir_handle spirv2nir_box_filter(spirv2nir_builder *builder, spirv2nir_handle texture, spirv2nir_handle sampler, spirv2nir_handle coord, spirv2nir_handle size, uint32_t access)
{
   const spirv2nir_handle sources[] = {texture, sampler, coord, size};
   const uint32_t indices[] = {access};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BOX_FILTER, spirv2nir_shape(4, 32), sources, 4, indices, 1);
}

/* Compares a block of the target with one of the reference. The corners and the size are unsigned integers. */
static inline spirv2nir_handle spirv2nir_block_match(spirv2nir_builder *builder, spirv2nir_handle target, spirv2nir_handle target_sampler, spirv2nir_handle reference, spirv2nir_handle reference_sampler, spirv2nir_handle target_coord, spirv2nir_handle reference_coord, spirv2nir_handle size, uint32_t access, uint32_t match)
{
   const spirv2nir_handle sources[] = {target, target_sampler, reference, reference_sampler, target_coord, reference_coord, size};
   const uint32_t indices[] = {access, match};
   return spirv2nir_build_intrinsic(builder, SPIRV2NIR_INTRINSIC_BLOCK_MATCH, spirv2nir_shape(4, 32), sources, 7, indices, 2);
}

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
