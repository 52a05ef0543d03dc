#version 450
// Equal arithmetic merges into a dominating block. A derivative or an implicit-LOD sample does not cross an if.
// run: --passes optimize
// check-count: 1 fsin
// check-count: 2 @ddx
// check-count: 2 (texture_deref)
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D image;
void main() {
    color = vec4(sin(v.x) + dFdx(v.y) + dFdx(v.y)) + texture(image, v.xy);
    if (n.x > 0) color += vec4(sin(v.x) + dFdx(v.y)) + texture(image, v.xy);
}
