// Replaces what lies behind glass with what it refracts. The glass's own surfaces are drawn over this.

#include "so_far.glsl"

uniform mat4 to_clip;

in vec3 point;
in vec3 facing;
in vec3 local;
flat in vec3 half_size, grain;
flat in vec3 axis_x, axis_y, axis_z;
out vec4 pixel;

const float INDEX = 1.5;

void main() {
    vec3 sight = normalize(point), normal = normalize(facing + 1e-9);
    normal = faceforward(normal, sight, normal);
    mat3 axes = mat3(axis_x, axis_y, axis_z);
    vec3 within = refract(sight, normal, 1.0 / INDEX), way = within * axes + 1e-9;
    // The ray crosses `path` of glass, and leaves it along `onward`. Between parallel faces that is the way it came.
    vec3 onward = sight;
#if defined(SPHERE) || defined(CAPSULE)
    float path = -2.0 * half_size.x * dot(within, normal);
    onward = refract(within, -normalize(normal * half_size.x + within * path), INDEX);
#elif defined(CYLINDER)
    float square = dot(way.xz, way.xz), along = dot(local.xz, way.xz);
    float inset = max(half_size.x * half_size.x - dot(local.xz, local.xz), 0.0);
    float to_side = (sqrt(along * along + square * inset) - along) / square;
    float path = min(to_side, (sign(way.y) * half_size.y - local.y) / way.y);
    vec3 out_of_side = refract(within, -axes * normalize((local + way * path) * vec3(1.0, 0.0, 1.0) + 1e-9), INDEX);
    if (path == to_side && out_of_side != vec3(0.0)) onward = out_of_side;
#elif defined(BOX) || defined(SLAB)
    float path = min(least((sign(way) * half_size - local) / way), 3.0 * least(half_size));
#else
    float path = 0.25 * grain.y;  // Its far side is unknown.
#endif
    vec4 seen = to_clip * vec4(point + within * path + onward * (onward == sight ? 0.0 : 4.0 * half_size.x), 1.0);
    vec2 place = (0.5 + 0.5 * seen.xy / max(seen.w, 1e-6)) * picture_size;
    // Mirrored at the picture's edges, beyond which nothing is known.
    place = clamp(picture_size - abs(picture_size - abs(place)), vec2(0.5), picture_size - 0.5);
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < TAPS; tap++) {
        ivec2 texel = ivec2(place - PLACES[tap]);
        // What stands well in front of the glass cannot be seen through it.
        texel = depth_beyond(texel, tap) < -path * gl_FragCoord.w ? ivec2(gl_FragCoord.xy) : texel;
        sum += texelFetch(behind, texel, tap);
    }
    pixel = sum / float(TAPS);
}
