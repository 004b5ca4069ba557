// One part of a body: a row of render/layout.py, and a vertex of its model.

#include "pose.glsl"

in float slot;
in vec3 offset;
in vec4 turn;
in vec3 scale;
in float stretch;  // Half of a capsule's straight part.
in vec3 color;
in float style;

in vec3 position;
in vec3 normal;

vec3 part_position() { return position * scale + vec3(0.0, sign(position.y) * stretch, 0.0); }
vec3 placed(vec3 point) { return origin_of(slot) + rotate(orientation_of(slot), offset + rotate(turn, point)); }
vec3 turned(vec3 direction) { return rotate(orientation_of(slot), rotate(turn, direction)); }
