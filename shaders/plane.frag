#include "light.glsl"
#include "sight.glsl"
#include "water.glsl"

flat in vec3 albedo, along_x, normal, along_z, viewpoint;
uniform vec2 other_grid;  // Beside the metre grid: lines per metre, and their strength.
out vec4 pixel;

// Lines at whole numbers, which fade before they crowd.
float grid(vec2 at, vec2 blur) {
    vec2 gap = abs(fract(at + 0.5) - 0.5) / blur;
    vec2 line = clamp(0.5 + 0.55 * pen - gap, 0.0, 1.0) * clamp(1.1 - 7.0 * pen * blur, 0.0, 1.0);
    return max(line.x, line.y);
}

void main() {
    vec3 sight = pixel_sight();
    float range = viewpoint.y / max(-dot(sight, normal), 1e-6);
    vec3 point = sight * range;
    vec2 at = viewpoint.xz + vec2(dot(point, along_x), dot(point, along_z));
    vec2 blur = fwidth(at) + 1e-9;
    float lines = max(grid(at, blur), other_grid.y * grid(at * other_grid.x, blur * other_grid.x));
    vec3 light = albedo * (1.0 - 0.17 * lines) * diffuse(normal, sunlight(point, normal));
    float far = range / (5.0 * max(focus, viewpoint.y));
    light = mix(sky(sight), light, 1.0 / (1.0 + far * far));
    pixel = vec4(display(through_water(light, sight, range, fwidth(point.y))), 1.0);
}
