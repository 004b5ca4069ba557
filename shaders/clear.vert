// See-through boxes, and a force field's ball. One of PANE, GATE and AURA is defined.

#include "part.glsl"

out vec3 point;
out vec3 local;
out vec3 outward;
flat out vec3 half_size, face, facing, paint;
flat out float highlight;

void main() {
    half_size = scale;
    local = position * half_size;
    point = place_point(local);
    face = normal;
    facing = place_direction(normal);
    outward = facing;
    paint = color;
    highlight = highlight_of(slot);
    gl_Position = to_clip * vec4(point, 1.0);
#ifdef PANE
    // Far sides are dropped, as they may lie on a wall.
    if (dot(facing, place_point(normal * half_size)) > 0.0) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
#endif
}
