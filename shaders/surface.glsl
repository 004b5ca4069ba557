// A liquid's surface in detail: its ripples, from render/drawers/water/ripple_maps.py, and its WAVES.

#include "noise.glsl"

uniform vec3 box;  // Half width, depth and half length.
uniform float cell;  // The size of the ripples' cells, m.
uniform float grain;  // The period of the foam's pattern, m.
uniform vec3 drift;  // How far that pattern has moved along X and Z, and through time, in repeats.
uniform sampler2D ripples, caustics;
// Among walls, the long waves' slopes are in `ripples`. `swell` has their height over the reach of all waves, that height
// times their wavenumber, and their steepness; and then the share that is left of the short ones, which are the WAVES.
uniform float walled, swell_reach;
uniform sampler2D swell;
#if WAVES > 0
uniform vec4 waves[WAVES];  // As in render/drawers/water/height_field.py.
#endif

struct Surface {
    vec2 slope;
    float foam;
    float chop;  // How steep its waves are, all over.
    float crest;  // From -1 in the deepest trough that the waves can make, to 1.
};

vec2 on_map(vec2 at) { return at * (0.5 / box.xz) + 0.5; }

vec4 swell_at(vec2 at) { return walled > 0.0 ? textureLod(swell, on_map(at), 0.0) : vec4(0.0, 0.0, 0.0, 1.0); }

// Sums the ripples and waves at a point. Waves fade before they get too fine for `blur`, the span of a pixel.
Surface surface_at(vec2 at, float blur) {
    vec3 ripple = textureLod(ripples, on_map(at), 0.0).xyz;
    // Enlarging overshoots, and the root of negative foam would be undefined.
    Surface surface = Surface(ripple.xy * saturate(2.0 * cell / blur), max(ripple.z, 0.0), 0.0, 0.0);
    vec4 among_walls = swell_at(at);
    float sharpness = among_walls.y;
    surface.chop = 0.4 * among_walls.z;
#if WAVES > 0
    float reach = swell_reach;
    for (int i = 0; i < WAVES; i++) {
        vec4 wave = waves[i];
        float number = length(wave.yz), phase = dot(wave.yz, at) + wave.w;
        float amplitude = among_walls.w * wave.x * saturate(1.3 - 0.6 * number * blur), height = amplitude * cos(phase);
        surface.slope -= amplitude * sin(phase) * wave.yz;
        surface.crest += height;
        sharpness += number * height;
        reach += abs(wave.x);
        surface.chop += 0.4 * among_walls.w * number * abs(wave.x);
    }
    surface.crest /= reach;
#endif
    surface.crest = clamp(surface.crest + among_walls.x, -1.0, 1.0);
    surface.chop = min(surface.chop, 0.15);
    // No real wave is steeper than ka = 0.44.
    surface.foam = max(surface.foam, saturate((sharpness - 0.33) * 2.5));
    return surface;
}

// The sunlight that came in at `at` and is now `depth` down, as a share of that under a calm surface.
float caustic(vec2 at, float depth) {
    // Past the sides, the pattern is mirrored.
    float light = mix(1.0, textureLod(caustics, 1.0 - abs(1.0 - abs(on_map(at))), 0.0).x, saturate(1.5 * depth / box.y));
#if WAVES > 0 && defined(HIGH)
    // A crest is a lens. Its focus is 4/curvature down, and from there on the light spreads again.
    float gathered = 0.0;
    for (int i = 0; i < WAVES; i++) {
        float power = 0.25 * depth * waves[i].x * dot(waves[i].yz, waves[i].yz);
        gathered += power / (1.0 + power * power) * cos(dot(waves[i].yz, at) + waves[i].w);
    }
    light /= max(abs(1.0 - swell_at(at).w * gathered), 0.3);
#endif
    return light;
}

// Returns the cover of foam in a pixel. Thin foam is a lace, which closes as it thickens. Where the surface is steep or
// foaming it is also a little rough, which breaks up its glints; where it is calm, nothing is added.
float roughen(inout Surface surface, vec2 at, float blur) {
#ifdef HIGH
    vec3 place = vec3(at / grain - drift.xy + 0.12 * surface.slope, drift.z);
    vec4 first = noise_at(place, blur / grain);
    vec4 second = noise_at(vec3(0.31, 0.57, 0.0) + place * vec3(2.0, 2.0, -1.0), 2.0 * blur / grain);
    float unrest = min(length(surface.slope), 0.12) + surface.chop + 0.5 * surface.foam;
    surface.slope += 0.11 * unrest * (first.yz + first.wy * vec2(0.8, -0.6) + 0.8 * second.zw);
    float lace = abs(first.z + 0.35 * second.z) + 0.25 * (first.x + second.w);
    float sharp = smoothstep(-0.25, 0.4, 0.95 * sqrt(surface.foam) - 0.35 - lace) * saturate(5.0 * surface.foam);
    return mix(0.25 * surface.foam + 0.75 * sharp, 0.8 * surface.foam, saturate(40.0 * blur / grain - 0.8));
#else
    return 0.8 * surface.foam;
#endif
}
