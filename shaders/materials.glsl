// What things are made of. PATTERNED comes with one of WOOD, STEEL, RUBBER, ICE, FOAM, GLASS and CONCRETE.

#if defined(PATTERNED) || defined(FRESH)
#include "noise.glsl"
#endif

// Returns the material's finish at `local`, in the part's frame. `pattern` is as in render/geometry/layout.py.
// Every scale here is a multiple of 1/16, so that on a plane the pattern repeats with the grid.
Finish finish_of(vec3 paint, vec3 local, vec3 pattern) {
#ifdef PATTERNED
    // The grain runs along X.
    vec3 at = (pattern.z < 0.5 ? local : pattern.z < 1.5 ? local.yzx : local.zxy) / pattern.y;
    vec3 start = pattern.x * vec3(7.0, 31.0, 101.0);
    float blur = most(fwidth(at));
#endif
#if defined(WOOD)
    vec4 warp = noise_at(start + at * vec3(0.0625, 0.1875, 0.1875), 0.1875 * blur);
    float years = 5.0 * at.y + 3.0 * at.z + 1.4 * warp.x + 0.14 * warp.y + 0.05 * warp.w;
    // Each ring darkens through its year, and ends sharply.
    float season = fract(years), width = fwidth(years) + 0.08;
    float late = mix(season * season * saturate((1.0 - season) / width), 0.28, saturate(2.5 * width - 0.5));
    float fibres = noise_at(start + at * vec3(0.0625, 1.0, 1.0), 0.8 * blur).w;
    float dark = 0.5 * late + 0.1 * fibres + 0.09 * warp.x + 0.05 * warp.y;
    return Finish(paint * (1.1 - dark * vec3(0.72, 0.92, 1.08)), 0.5, 0.0);
#elif defined(STEEL)
    vec4 brushed = noise_at(start + at * vec3(0.0625, 2.0, 2.0), 1.5 * blur);
    return Finish(paint * (1.0 + 0.025 * brushed.w + 0.015 * brushed.y), 0.3 + 0.02 * brushed.z, 1.0);
#elif defined(RUBBER)
    vec4 grain = noise_at(start + at, blur);
    return Finish(paint * (1.0 + 0.07 * grain.w + 0.03 * grain.x), 0.68, 0.0);
#elif defined(FOAM)
    vec4 cells = noise_at(start + 0.625 * at, 0.625 * blur);
    float pores = 0.3 * smoothstep(0.25, 0.9, cells.w) + 0.2 * smoothstep(0.75, 1.1, cells.z);
    return Finish(paint * (1.03 - pores), 1.0, 0.0);
#elif defined(CONCRETE)
    vec4 stains = noise_at(start + 0.125 * at, 0.125 * blur), grit = noise_at(start + at, blur);
    float pits = smoothstep(0.95, 1.3, grit.z + 0.3 * stains.z);
    return Finish(paint * (1.0 + dot(stains, vec4(0.07, 0.06, 0.04, 0.04)) + 0.09 * grit.w - 0.4 * pits), 0.9, 0.0);
#elif defined(ICE)
    vec4 flaws = noise_at(start + 0.125 * at, 0.125 * blur);
    float seam = flaws.x + 0.22 * flaws.y + 0.06 * flaws.w, thin = fwidth(seam) + 0.015;
    float cracks = saturate(1.0 - abs(seam) / thin) * saturate(0.3 + flaws.y) * saturate(0.06 / thin);
    return Finish(mix(paint, vec3(1.0), saturate(0.2 + 0.22 * flaws.x + 0.08 * flaws.z + 0.8 * cracks)), 0.16, 0.0);
#elif defined(GLASS)
    return Finish(paint, 0.12, 0.0);
#elif defined(FRESH)
    vec4 grain = noise_at(2.0 * local, 2.0 * most(fwidth(local)));
    return Finish(paint * (1.0 + dot(grain, vec4(0.03, 0.04, 0.05, 0.06))), 0.9, 0.0);
#else
    return Finish(paint, 0.4, 0.0);
#endif
}
