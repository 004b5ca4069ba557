// Adds the solids that metal reflects, found by marching through the picture so far. Premultiplied alpha.

#include "so_far.glsl"

uniform mat4 to_clip;

in vec3 point;
in vec3 facing;
flat in vec4 paint;
out vec4 pixel;

const int STEPS = 16, HALVINGS = 4;
const float REACH = 0.55;  // As a share of the distance from the camera.

vec2 place_of(vec4 clip) { return (0.5 + 0.5 * clip.xy / max(clip.w, 1e-6)) * picture_size; }
ivec2 texel_of(vec4 clip) { return ivec2(clamp(place_of(clip), vec2(0.0), picture_size - 1.0)); }

// How far a point lies behind what the picture shows there, m.
float depth_past(vec4 clip) {
    return clip.w - depth_scale.x / max(depth_scale.y - texelFetch(depths, texel_of(clip), 0).x, 1e-9);
}

void main() {
    vec3 sight = normalize(point), normal = normalize(facing + 1e-9);
    normal = faceforward(normal, sight, normal);
    float range = length(point), reach = REACH * range / zoom;
    vec4 start = to_clip * vec4(point + normal * (2.0 * range / focal_length), 1.0);
    vec4 stride = to_clip * vec4(reflect(sight, normal) * reach, 0.0);
    float near = 0.0, far = -1.0;
    for (int i = 1; i <= STEPS && far < 0.0; i++) {
        float share = float(i * i) / float(STEPS * STEPS), past = depth_past(start + stride * share);
        if (past > 0.0 && past < reach * (2.0 * (share - near) + 0.03)) far = share;
        else near = share;
    }
    if (far < 0.0) discard;
    for (int i = 0; i < HALVINGS; i++) {
        float share = 0.5 * (near + far);
        if (depth_past(start + stride * share) > 0.0) far = share;
        else near = share;
    }
    vec4 met = start + stride * far;
    vec2 margin = min(place_of(met), picture_size - place_of(met)) / picture_size;
    float sure = saturate(12.0 * min(margin.x, margin.y)) * saturate(2.0 - 2.0 * far);
    sure *= saturate(2.0 - depth_past(met) / (0.03 * reach)) * saturate(8.0 * -dot(sight, normal));
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < TAPS; tap++) sum += texelFetch(behind, texel_of(met), tap) / float(TAPS);
    // Brushed steel is no true mirror, so some of its own shading stays.
    pixel = vec4(sum.rgb * display(paint.rgb), sum.a) * (0.82 * sure);
}
