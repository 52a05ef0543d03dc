#version 450

layout(set = 0, binding = 2) uniform Camera {
    mat4 view_projection;
} camera;

layout(push_constant) uniform Instance {
    vec3 translation;
} instance;

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 texcoord;
layout(location = 0) out vec2 uv;

void main() {
    uv = texcoord;
    gl_Position = camera.view_projection * vec4(position + instance.translation, 1.0);
}
