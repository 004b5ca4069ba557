// One part of a body: a row of render/geometry/layout.py, and a vertex of its model.

#include "pose.glsl"

in float slot;
in vec3 offset;
in vec4 rotation;
in vec3 scale;
in float stretch;  // Half of a capsule's straight part, or the radius of a coil's wire.
in vec3 color;
in float style;
in vec3 pattern;

in vec3 position;
in vec3 normal;

#ifdef COIL
vec3 part_position() { return position * scale + normal * stretch; }
vec3 part_normal() { return normal; }
#elif defined(ROUNDED)
vec3 part_position() { return position * scale + (normal - position) * (BEVEL * least(scale)); }
vec3 part_normal() { return normal; }
#else
vec3 part_position() { return position * scale + vec3(0.0, sign(position.y) * stretch, 0.0); }
vec3 part_normal() { return normalize(normal * (least(scale) / scale)); }
#endif

#ifdef SKIN
in vec4 bones, weights;
// A row for each figure. Each bone has two texels: its origin at rest with its slot, and its orientation at rest.
uniform sampler2D skeletons;

vec4 bone_texel(int i, int which) { return texelFetch(skeletons, ivec2(2 * int(bones[i]) + which, gl_InstanceID), 0); }

// Linear blend skinning, of a point if its w is 1, or a direction if it is 0.
vec3 skin(vec4 at_rest) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec4 bone = bone_texel(i, 0);
        vec3 own = rotate(bone_texel(i, 1) * vec4(-1.0, -1.0, -1.0, 1.0), at_rest.xyz - at_rest.w * bone.xyz);
        sum += weights[i] * (at_rest.w * origin_of(bone.w) + rotate(orientation_of(bone.w), own));
    }
    return sum;
}

vec3 place_point(vec3 point) { return skin(vec4(point, 1.0)); }
vec3 place_direction(vec3 direction) { return skin(vec4(direction, 0.0)); }
// The slot whose tint and highlight a vertex takes: that of the bone with the most weight.
float body_slot() {
    int best = 0;
    for (int i = 1; i < 4; i++) best = weights[i] > weights[best] ? i : best;
    return bone_texel(best, 0).w;
}
#else
vec3 place_point(vec3 point) { return origin_of(slot) + rotate(orientation_of(slot), offset + rotate(rotation, point)); }
vec3 place_direction(vec3 direction) { return rotate(orientation_of(slot), rotate(rotation, direction)); }
float body_slot() { return slot; }
#endif
