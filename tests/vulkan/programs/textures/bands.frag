// Each row of the 16 x 16 target reads the 4 x 4 textures in its own way. A texel is four pixels wide.
#version 460
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0) uniform texture2D first;
layout(binding = 1) uniform sampler nearest;
layout(binding = 2) uniform sampler2D second;
layout(binding = 3) uniform sampler2DShadow shadow;
layout(binding = 4) uniform texture2D depths;
layout(binding = 5) uniform samplerShadow comparing;
layout(binding = 6) uniform sampler2D both[2];
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec4 separate(texture2D image, sampler filtering, vec2 at) { return texture(sampler2D(image, filtering), at); }
vec4 combined(sampler2D image, vec2 at) { return textureOffset(image, at, ivec2(1, -1)); }
vec4 nested(sampler2D image, texture2D other, vec2 at) {
    return vec4(combined(image, at).rg, separate(other, nearest, at).ba);
}
float lit(sampler2DShadow map, vec2 at, float depth) { return texture(map, vec3(at, depth)); }

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    // The gathers read the four texels around the lower right corner of the pixel's texel.
    vec2 corner = vec2(pixel / 4 + 1) / 4;
    vec4 rows[16] = {
        texture(sampler2D(first, nearest), uv),
        texture(second, uv),
        separate(first, nearest, uv.yx),
        combined(second, uv),
        nested(second, first, uv),
        vec4(texture(shadow, vec3(uv, 0.35))),
        vec4(lit(shadow, uv.yx, 0.35)),
        vec4(texture(sampler2DShadow(depths, comparing), vec3(uv, 0.4))),
        texelFetchOffset(first, pixel / 8, 0, ivec2(2, 1)),
        textureProj(second, vec3(uv * 3, 3)),
        textureGather(second, corner, 1),
        textureGather(shadow, corner, 0.7),
        textureGradOffset(sampler2D(first, nearest), uv, vec2(0), vec2(0), ivec2(-2, 0)),
        textureLod(both[nonuniformEXT(pixel.x & 1)], uv, 0),
        vec4(textureSize(first, 0), dFdx(uv.x) * 160, dFdy(uv.y) * 320) / 255,
        vec4(1),
    };
    if (pixel.y == 15 && pixel.x < 4) {
        demote;
    }
    if (pixel.y == 15 && pixel.x >= 12) {
        discard;
    }
    color = rows[pixel.y];
}
