/* The toy hardware's sine takes turns and not radians, so the driver declares an intrinsic for it. */
#include <spirv2nir_ops.h>

#include "compiler.h"

static const spirv2nir_intrinsic_desc SIN_TURNS = {
   .name = "sin_turns",
   .sources = {SPIRV2NIR_OPERAND_NUMBER(0)},
   .result = SPIRV2NIR_OPERAND_LIKE(0),
   .effects = SPIRV2NIR_EFFECT_CAN_ELIMINATE | SPIRV2NIR_EFFECT_CAN_REORDER | SPIRV2NIR_EFFECT_ARITHMETIC,
};

static void lower_instr(void *user_data, spirv2nir_builder *b, spirv2nir_handle instr, const spirv2nir_instr_desc *desc)
{
   (void)user_data;
   if (desc->kind != SPIRV2NIR_INSTR_ALU || desc->op != SPIRV2NIR_ALU_FSIN)
      return;
   uint32_t op = spirv2nir_declare_intrinsic(b, &SIN_TURNS, sizeof SIN_TURNS);
   spirv2nir_handle turns = spirv2nir_fmul_imm(b, spirv2nir_source_of(b, instr, 0), 0.15915494309189535);
   spirv2nir_replace(b, instr, spirv2nir_build_intrinsic(b, op, desc->shape, &turns, 1, NULL, 0));
}

spirv2nir_result lower_sine(spirv2nir_shader *shader, spirv2nir_diagnostic **error)
{
   return spirv2nir_shader_for_each_instr(shader, lower_instr, NULL, NULL, error);
}
