// The headers are C++17 too, and what they declare has C linkage.
#include <spirv2nir_ops.h>

int main()
{
   spirv2nir_shader *shader = nullptr;
   return spirv2nir_translate(nullptr, 0, nullptr, &shader, nullptr) != SPIRV2NIR_TRUNCATED;
}
