// What shows through a body of water. Vectors are in its own axes.

#include "behind.glsl"
#include "surface.glsl"

uniform mat3 to_world;
uniform vec3 own_sun;
uniform vec3 eye;  // The camera, from the middle of the liquid's level.
uniform float murk;  // See render/drawers/water/optics.py.

// The distances at which a line of sight enters and leaves the space within the sides and over the bed.
vec2 liquid_interval(vec3 sight) {
    vec3 per_metre = 1.0 / (sight + 1e-12);
    vec3 a = (-box - eye) * per_metre, b = (vec3(box.x, 1e9, box.z) - eye) * per_metre;
    return vec2(max(most(min(a, b)), 0.0), least(max(a, b)));
}

// Attenuates light over `path` metres of liquid. Its source lies `sunk` metres deep, and was lit through that much too.
vec3 absorb(vec3 light, float path, float sunk, vec3 glow) {
    // Even the thinnest layer is tinted a little, so that it is plain what is under water.
    vec4 left = transmittance(absorbs * (path + 0.35 * min(box.y, 3.0) + vec4(vec3(0.4 * sunk), 0.0)));
    return mix(glow, light * left.rgb, left.a);
}

// The light that the liquid scatters into a line of sight. It is darker deeper down.
vec3 glow_along(vec3 sight, float enter, float path) {
    float height = eye.y + sight.y * (enter + min(0.5 * path, 1.0 / absorbs.a));
    return haze * daylight * (1.0 - 0.6 * saturate(-height / box.y));
}

// The light from the solids at the pixel `place`, seen through the liquid from `enter` to `leave`, with caustics.
// Where those lie in front of the liquid, this pixel's own solids stand in.
vec3 transmitted_light(vec2 place, float own, vec3 sight, float range, float enter, float leave, float brightness) {
    vec3 lights[TAPS];
    float ends[TAPS];
    float count = 0.0, farthest = 0.0;
    for (int tap = 0; tap < TAPS; tap++) {
        ivec2 texel = ivec2(place - PLACES[tap]);
#ifdef TOP
        float gap = depth_beyond(texel, tap);
        texel = gap < 0.0 ? ivec2(gl_FragCoord.xy) : texel;
        gap = gap < 0.0 ? (TAPS == 1 ? own : depth_beyond(texel, tap)) : gap;
#else
        float gap = TAPS == 1 ? own : depth_beyond(texel, tap);
#endif
        lights[tap] = color_behind(texel, tap);
        ends[tap] = range * (1.0 + gap);
        farthest = max(farthest, ends[tap]);
    }
    float slack = 6.0 * leave / focal_length;
    vec3 end = eye + sight * min(farthest, leave);
    float sunk = max(-end.y, 0.0);
    float play = caustic(end.xz + 0.75 * sunk * own_sun.xz, sunk) - 1.0;
    play /= 0.45 + 0.4 * abs(play);
#ifdef HIGH
    play *= 0.15 + 0.85 * sun_visibility(to_world * (end - eye), sun);
#endif
    vec3 glow = brightness * glow_along(sight, enter, min(farthest, leave) - enter), sum = vec3(0.0);
    for (int tap = 0; tap < TAPS; tap++) {
        // What is in the liquid, or is its wall or bed, is lit through it.
        float wet = saturate(2.0 - (ends[tap] - leave) / slack), stop = min(ends[tap], leave);
        vec3 light = lights[tap] * (1.0 + 0.3 * play * wet);
        // A sample that is dry belongs to a solid's outline, and must not bleed into the liquid beside it.
        float weight = ends[tap] > range ? 1.0 : 1e-4;
        sum += weight * absorb(light, max(min(ends[tap], leave + murk) - enter, 0.0), wet * max(-eye.y - sight.y * stop, 0.0), glow);
        count += weight;
    }
    return sum / count;
}

#ifdef HIGH
// Marches a reflected ray through the picture. Returns the colour of the solid that it meets, and how sure that is.
vec4 screen_reflection(vec3 seen, vec3 way) {
    const int STEPS = 12;
    vec3 start = to_camera * seen, stride = to_camera * way * (-0.3 * start.z / zoom);
    float before = 0.0, sure = 0.0;
    ivec2 met = ivec2(0);
    for (int i = 0; i < STEPS; i++) {
        float share = (float(i) + 0.5) / float(STEPS);
        vec3 point = start + stride * share * share;
        vec2 place = 0.5 * picture_size - point.xy * (focal_length / point.z);
        vec2 margin = min(place, picture_size - place) / picture_size;
        ivec2 texel = ivec2(clamp(place, vec2(0.0), picture_size - 1.0));
        float past = -point.z - depth_scale.x / max(depth_scale.y - texelFetch(depths, texel, 0).x, 1e-9);
        float allowed = -start.z / zoom * (0.3 * (share * share - before) * 1.5 + 0.012);
        float hit = float(past > 0.0 && sure == 0.0) * saturate(2.0 - past / allowed);
        hit *= saturate(20.0 * min(margin.x, margin.y));
        met = hit > 0.0 ? texel : met;
        sure += hit * saturate(2.5 - 2.5 * share * share);
        before = share * share;
    }
    return vec4(color_behind(met, 0), sure);
}
#endif
