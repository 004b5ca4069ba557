// Places the triangles of a body's dry hollows.

#include "pose.glsl"

in float slot;
in vec3 position;

void main() { gl_Position = to_clip * vec4(origin_of(slot) + rotate(orientation_of(slot), position), 1.0); }
