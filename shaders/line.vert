// A line of even width with round ends, as a quad. With both ends at one place it is a dot.

#include "pose.glsl"

in float slot;  // The body whose frame the ends are in, or -1 for none.
in vec3 start, end;
in vec4 color;
in float width;

uniform float near;

noperspective out vec2 at;  // Pixels along and across, from the start.
flat out vec2 extent;       // Length and half width.
flat out vec4 ink;

vec4 clip_of(vec3 point) {
    if (slot >= 0.0) point = origin_of(slot) + rotate(orientation_of(slot), point);
    // Nearer along the line of sight, so that a line wins over the surface that it lies on.
    return to_clip * vec4(point * 0.995, 1.0);
}

void main() {
    vec4 a = clip_of(start), b = clip_of(end);
    float limit = 1.01 * near;
    if (max(a.w, b.w) < limit) {
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
        return;
    }
    if (a.w < limit) a = mix(a, b, (limit - a.w) / (b.w - a.w));
    if (b.w < limit) b = mix(b, a, (limit - b.w) / (a.w - b.w));
    vec2 span = (b.xy / b.w - a.xy / a.w) * 0.5 * picture_size;
    extent = vec2(length(span), 0.5 * width * pen);
    vec2 along = extent.x > 1e-3 ? span / extent.x : vec2(1.0, 0.0);
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 margin = (2.0 * side - 1.0) * (extent.y + 0.5);
    at = margin + vec2(side.x * extent.x, 0.0);
    ink = color;
    vec4 tip = side.x > 0.5 ? b : a;
    vec2 shift = margin.x * along + margin.y * vec2(-along.y, along.x);
    gl_Position = vec4(tip.xyz / tip.w + vec3(2.0 * shift / picture_size, 0.0), 1.0);
}
