// Shades the sky, with the sun in it.

#include "sight.glsl"
#include "sky.glsl"

out vec4 pixel;

void main() {
    vec3 sight = pixel_sight();
    // The sun, in a glow that is gone by the horizon, where the ground must meet the plain sky.
    float glow = 1.0 / (1.0 + 60.0 * (1.0 - dot(sight, sun))), disc = saturate(2e4 * (dot(sight, sun) - 0.9998));
    pixel = vec4(display(sky(sight) + vec3(0.9, 0.72, 0.4) * (glow * saturate(2.0 * sight.y) + 4.0 * disc)), 1.0);
}
