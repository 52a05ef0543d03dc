/* The parts of the toy driver's shader compiler. */
#pragma once

#include <spirv2nir.h>

/* sine.c: a pass of the driver's own. */
spirv2nir_result lower_sine(spirv2nir_shader *shader, spirv2nir_diagnostic **error);

/* fill.c: the shader behind vkCmdFillBuffer, built from nothing. */
spirv2nir_result create_fill_shader(spirv2nir_shader **shader, spirv2nir_diagnostic **error);

/* cache.c: shaders on disk, each in a file that is named after its key. */
typedef struct {
   uint64_t hash;
} cache_key;

#define CACHE_KEY_INIT {0xcbf29ce484222325u}

/* Adds bytes to a cache_key. It is also a spirv2nir_bytes_callback. */
void add_to_key(void *key, const uint8_t *bytes, size_t size);
/* Gives null if the shader is not there, or if its file is damaged. */
spirv2nir_shader *cache_find(const char *folder, cache_key key);
void cache_add(const char *folder, cache_key key, const spirv2nir_shader *shader);
/* Gives null on failure, and otherwise memory to free. */
void *read_file(const char *path, size_t *size);

/* listing.c: stands in for instruction selection. */
void list_shader(const spirv2nir_shader *shader);
