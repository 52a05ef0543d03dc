// The header is C++17 too, and what it declares has C linkage.
#include <spirv2nir.h>

int main()
{
   spirv2nir_shader *shader = nullptr;
   return spirv2nir_translate(nullptr, 0, nullptr, &shader, nullptr) != SPIRV2NIR_TRUNCATED;
}
