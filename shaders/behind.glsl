// The picture so far, as any liquid reads it. Vectors are in the liquid's own axes.

#include "so_far.glsl"

uniform mat3 to_camera;
// These come from render/drawers/water/optics.py.
uniform vec3 paint, haze;
uniform vec4 absorbs;  // 1/m for each channel, and for the haze.

// Approximates Beer's law, exp(-x), at less cost.
vec4 transmittance(vec4 x) { return 1.0 / (1.0 + x * (1.0 + x * (0.5 + 0.25 * x))); }

// The sky as a liquid mirrors it, with a share of bright cloud unless it is an image.
vec3 mirrored_sky(vec3 way, float cloud) {
    if (panorama_gain > 0.0) return min(sky_image(way, 0.02), 4.0 * panorama_gain);
    return mix(sky(way), 0.9 * daylight + 0.65 * horizon, cloud);
}

// Polished metal shows nothing but its surroundings, so it is given some with contrast: bright sky, a dark horizon.
vec3 chrome(vec3 mirrored) {
    float bands = 0.5 + 0.5 * sin(9.0 * mirrored.y + 4.0 * mirrored.x + 1.0);
    float shine = mix(0.16, 1.25, smoothstep(-0.5, 0.5, mirrored.y)) * (0.4 + 0.6 * bands * bands);
    return paint * shine * mix(sky(mirrored), daylight, 0.75);
}

// Where the picture shows a point that lies `shift` from the one `range` along this pixel's own line of sight.
vec2 refracted_pixel(vec3 sight, float range, vec3 shift) {
    vec3 point = to_camera * (sight * range + shift);
    vec2 place = 0.5 * picture_size - point.xy * (focal_length / point.z);
    // Mirrored at the picture's edges, beyond which nothing is known.
    return clamp(picture_size - abs(picture_size - abs(place)), vec2(0.5), picture_size - 0.5);
}
