// The picture so far, as any liquid reads it. Vectors are in the liquid's own axes.

uniform mat3 to_camera;
// These come from render/drawers/water/optics.py.
uniform vec3 paint, haze;
uniform vec4 absorbs;  // 1/m for each channel, and for the haze.

#if SAMPLES > 0
uniform sampler2DMS behind, depths;
const int TAPS = SAMPLES;
// Where samples usually lie, from the middle of a pixel. Taking the nearest of each lets a picture bend smoothly.
const vec2 PLACES[4] = vec2[4](vec2(-0.125, -0.375), vec2(0.375, -0.125), vec2(-0.375, 0.125), vec2(0.125, 0.375));
#else
uniform sampler2D behind, depths;
const int TAPS = 1;
const vec2 PLACES[1] = vec2[1](vec2(0.0));
#endif

// Approximates Beer's law, exp(-x), at less cost.
vec4 transmittance(vec4 x) { return 1.0 / (1.0 + x * (1.0 + x * (0.5 + 0.25 * x))); }

// How far the solid in a sample lies beyond this face, as a share of the face's own distance.
float depth_beyond(ivec2 texel, int tap) {
    return depth_scale.x * gl_FragCoord.w / max(depth_scale.y - texelFetch(depths, texel, tap).x, 1e-9) - 1.0;
}

// The linear colour of one sample of the picture so far.
vec3 color_behind(ivec2 texel, int tap) {
    vec3 encoded = texelFetch(behind, texel, tap).rgb;
    return encoded * encoded * (0.75 + 0.25 * encoded);
}

// The bank of bright cloud that a liquid mirrors.
vec3 cloud_light() { return 0.9 * daylight + 0.65 * horizon; }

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
