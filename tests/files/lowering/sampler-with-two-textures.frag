#version 450
// A sampler that also serves a texture at another binding stays for that use.
// run: --passes combine-samplers
// check-any: sampler2D near (set=0, binding=0)
// check-any: texture2D far (set=0, binding=1)
// check-any: sampler shared_sampler (set=0, binding=0)
// check-any: $near = deref_var &near
// check-any: $far = deref_var &far
// check-any: $sampler = deref_var &shared_sampler
// check-any: tex $near (...), $near
// check-any: tex $far (...), $sampler
layout(binding = 0) uniform texture2D near;
layout(binding = 0) uniform sampler shared_sampler;
layout(binding = 1) uniform texture2D far;
layout(location = 0) out vec4 color;
void main() {
    color = texture(sampler2D(near, shared_sampler), vec2(0)) + texture(sampler2D(far, shared_sampler), vec2(0));
}
