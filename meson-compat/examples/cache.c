/* A cache of lowered shaders on disk. Whatever goes wrong with it only costs a compilation. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler.h"

/* FNV-1a keeps the example short. A real driver needs a hash that does not collide, such as BLAKE3. */
void add_to_key(void *key, const uint8_t *bytes, size_t size)
{
   uint64_t *hash = &((cache_key *)key)->hash;
   for (size_t i = 0; i < size; i++)
      *hash = (*hash ^ bytes[i]) * 0x100000001b3u;
}

void *read_file(const char *path, size_t *size)
{
   FILE *file = fopen(path, "rb");
   long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
   void *bytes = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
   *size = bytes ? fread(bytes, 1, (size_t)length, file) : 0;
   if (file)
      fclose(file);
   return bytes;
}

typedef struct {
   char text[FILENAME_MAX];
} file_name;

static file_name name_of(const char *folder, cache_key key)
{
   file_name name;
   snprintf(name.text, sizeof name.text, "%s/%016" PRIx64 ".cache", folder, key.hash);
   return name;
}

spirv2nir_shader *cache_find(const char *folder, cache_key key)
{
   size_t size;
   const file_name name = name_of(folder, key);
   void *bytes = read_file(name.text, &size);
   spirv2nir_shader *shader = NULL;
   spirv2nir_result result = bytes ? spirv2nir_shader_load(bytes, size, &shader, NULL) : SPIRV2NIR_SUCCESS;
   if (result)
      fprintf(stderr, "warning: %s is ignored. %s\n", name.text, spirv2nir_result_message(result));
   free(bytes);
   return shader;
}

/* A file that is left half written fails its checksum, and is written again. */
static void write_file(void *path, const uint8_t *bytes, size_t size)
{
   FILE *file = fopen(path, "wb");
   bool is_written = file && fwrite(bytes, 1, size, file) == size;
   if (!file || fclose(file) || !is_written)
      perror(path);
}

void cache_add(const char *folder, cache_key key, const spirv2nir_shader *shader)
{
   file_name name = name_of(folder, key);
   spirv2nir_shader_store(shader, SPIRV2NIR_STORE_WITHOUT_NAMES, write_file, name.text, NULL);
}
