/* Vulkan's own header where it is installed, and otherwise the few types that the example reads. */
#pragma once

#if __has_include(<vulkan/vulkan_core.h>)
#include <vulkan/vulkan_core.h>
#else
#include <stddef.h>
#include <stdint.h>

typedef enum {
   VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO = 16,
   VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO = 18,
} VkStructureType;

typedef uint32_t VkShaderStageFlagBits;

typedef struct {
   uint32_t constantID, offset;
   size_t size;
} VkSpecializationMapEntry;

typedef struct {
   uint32_t mapEntryCount;
   const VkSpecializationMapEntry *pMapEntries;
   size_t dataSize;
   const void *pData;
} VkSpecializationInfo;

typedef struct {
   VkStructureType sType;
   const void *pNext;
   uint32_t flags;
   size_t codeSize;
   const uint32_t *pCode;
} VkShaderModuleCreateInfo;

typedef struct {
   VkStructureType sType;
   const void *pNext;
   uint32_t flags;
   VkShaderStageFlagBits stage;
   uint64_t module;
   const char *pName;
   const VkSpecializationInfo *pSpecializationInfo;
} VkPipelineShaderStageCreateInfo;
#endif
