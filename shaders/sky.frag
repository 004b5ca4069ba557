// Shades the sky, with the sun in it.

#include "grid.glsl"
#include "sight.glsl"
#include "sky.glsl"

#ifdef SECTION
uniform vec3 grid_middle;  // The place of what is looked at within the grid's pattern.
uniform vec2 other_grid;
uniform vec4 ground;  // Its normal, and the height over it of what is looked at.
uniform vec3 ground_color;
#endif
out vec4 pixel;

#ifdef SECTION
// From the side, a flat view shows the ground cut through, on squared paper.
void main() {
    vec3 offset = to_sight * vec3(gl_FragCoord.xy - 0.5 * picture_size, 0.0) * focus;
    vec3 at = grid_middle + offset, blur = vec3(focus / focal_length), across = step(1e-3, fwidth(offset) / blur);
    float lines = most(across * max(grid(at, blur), other_grid.y * grid(at * other_grid.x, blur * other_grid.x)));
    float height = (dot(offset, ground.xyz) + ground.w) / blur.x;
    vec3 light = mix(0.8 * ground_color, HORIZON, saturate(height + 0.5)) * (1.0 - 0.14 * lines);
    pixel = vec4(display(light * (1.0 - 0.6 * saturate(pen + 0.5 - abs(height + pen)))), 1.0);
}
#else
void main() {
    vec3 sight = pixel_sight();
    // The sun, in a glow that is gone by the horizon, where the ground must meet the plain sky.
    float glow = 1.0 / (1.0 + 60.0 * (1.0 - dot(sight, sun))), disc = saturate(2e4 * (dot(sight, sun) - 0.9998));
    pixel = vec4(display(sky(sight) + vec3(0.9, 0.72, 0.4) * (glow * saturate(2.0 * sight.y) + 4.0 * disc)), 1.0);
}
#endif
