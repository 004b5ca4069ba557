// Shades the sky, with the sun in it.

#include "grid.glsl"
#include "noise.glsl"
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
    vec3 light = mix(0.8 * ground_color * daylight, horizon, saturate(height + 0.5));
    light = ruled(light, 0.14 * lines);
    pixel = vec4(display(ruled(light, 0.6 * saturate(pen + 0.5 - abs(height + pen)))), 1.0);
}
#elif defined(PANORAMA)
void main() { pixel = vec4(display(sky_image(pixel_sight(), 1.0 / focal_length)), 1.0); }
#else
uniform vec3 sun_disc;
uniform float cloudiness, starlight;

// A star in a few of the cells of a grid about the camera, each about a pixel wide.
float stars(vec3 sight) {
    const float CELLS = 70.0;
    vec3 cell = floor(sight * CELLS);
    uvec3 bits = uvec3(cell + 200.0) * uvec3(1597334673u, 3812015801u, 2798796415u);
    bits = (bits.x ^ bits.y ^ bits.z) * uvec3(1597334673u, 3812015801u, 2798796415u);
    vec3 chance = vec3(bits >> 8u) / 16777216.0;
    float pixels = length(normalize(cell + 0.3 + 0.4 * chance) - sight) * focal_length / pen;
    float size = fract(37.0 * chance.x + 91.0 * chance.y);
    // In a small picture a star covers less than a pixel.
    return saturate(1.2 - pixels) * pow(size, 24.0) * saturate(focal_length / 1000.0);
}

void main() {
    vec3 sight = pixel_sight(), light = sky(sight);
    // All of these are gone by the horizon, where the ground must meet the plain sky.
    float risen = saturate(9.0 * sight.y), off = 1.0 - dot(sight, sun);
    if (starlight > 0.0) light += starlight * risen * stars(sight);
    light += sun_disc * risen * (0.12 / (1.0 + 150.0 * off) + saturate(2e4 * (0.0002 - off)));
    vec2 at = sight.xz * 0.17 / (abs(sight.y) + 0.16);
    float billows = dot(noise_at(vec3(at, 0.37), 0.0), vec4(0.6, 0.3, 0.16, 0.09)) + 1.5 * cloudiness - 0.85;
    vec3 cloud = mix(0.75 * horizon + 0.42 * sunlight + sun_glow * 0.3, mix(horizon, zenith, 0.35), saturate(billows - 0.25));
    cloud *= min(1.0, 2.5 * most(horizon) / (most(cloud) + 1e-6));
    pixel = vec4(display(mix(light, cloud, 0.85 * risen * smoothstep(0.0, 0.55, billows) * saturate(10.0 * cloudiness))), 1.0);
}
#endif
