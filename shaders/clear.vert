// See-through boxes, and a force field's ball. One of LIQUID, GLASS, GATE and AURA is defined.

#include "part.glsl"

out vec3 point;
out vec3 local;
out vec3 outward;
flat out vec3 half_size, face, facing, paint;
flat out float highlight;

void main() {
    half_size = scale;
    vec3 lift = vec3(0.0);
#ifdef LIQUID
    lift.y = 0.5 * rise_of(slot);
    half_size += lift;
#endif
    local = position * half_size;
    point = placed(local + lift);
    face = normal;
    facing = turned(normal);
    outward = facing;
    paint = color;
    highlight = highlight_of(slot);
    gl_Position = to_clip * vec4(point, 1.0);
#if defined(LIQUID) || defined(GLASS)
    // Far sides are dropped, as they may lie on a wall. Only the water's surface shows from behind.
    bool hidden = dot(facing, placed(normal * half_size + lift)) > 0.0;
#ifdef LIQUID
    hidden = hidden && normal.y < 0.5;
#endif
    if (hidden) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
#endif
}
