// Each opaque pixel works out how much water it is seen through. That needs no depth texture, is as smooth as the
// pixel's own edges, and leaves nothing to fight with a pool's walls. See render/water.py for the uniforms.

#ifdef WATER
uniform int water_count;
uniform vec4 water_eyes[WATER];     // The camera, from the middle of the surface in the water's axes; and the cosine,
uniform vec4 water_boxes[WATER];    // half width, depth, half length; and the sine, of the water's turn about Y.
uniform vec4 water_absorbs[WATER];  // 1/m for each channel, and for the haze.
uniform vec3 water_hazes[WATER];

// Close to exp(-x), and cheaper.
vec4 fading(vec4 x) { return 1.0 / (1.0 + x * (1.0 + x * (0.5 + 0.25 * x))); }

vec3 through_one(int i, vec3 light, vec3 sight, float range, float pixel_height) {
    vec3 eye = water_eyes[i].xyz, box = water_boxes[i].xyz;
    float c = water_eyes[i].w, s = water_boxes[i].w;
    vec3 way = vec3(c * sight.x - s * sight.z, sight.y, s * sight.x + c * sight.z);
    vec3 per_metre = 1.0 / (way + 1e-12);
    vec3 a = (-box - eye) * per_metre, b = (vec3(box.x, 0.0, box.z) - eye) * per_metre;
    float enter = max(most(min(a, b)), 0.0), leave = min(least(max(a, b)), range);
    float path = max(leave - enter, 0.0);

    // What is in the water, or is its wall or bed, is lit through it too.
    vec3 end = eye + way * range;
    float wet = step(most(vec3(abs(end.x), -end.y, abs(end.z)) - box), 1e-3 * box.y + 1e-4 * focus);
    float depth = wet * max(-end.y, 0.0);
    // Even the thinnest layer is tinted a little, so that it is plain what is under water.
    float film = 0.35 * box.y * saturate(path / box.y * 200.0);
    vec4 left = fading(water_absorbs[i] * (path + film + vec4(vec3(0.4 * depth), 0.0)));

    float sunk = saturate(-(eye.y + way.y * (enter + 0.5 * path)) / box.y);
    light = mix(water_hazes[i] * (1.0 - 0.6 * sunk), light * left.rgb, left.a);

    float line = saturate(1.25 * pen - abs(end.y) / (pixel_height + 1e-9)) * saturate(pixel_height / focus * 2e4);
    return mix(light, vec3(0.8, 0.95, 1.0), 0.5 * wet * line);
}
#endif

// `light` leaves a surface `range` metres along `sight`, where a pixel spans `pixel_height` metres of height.
vec3 through_water(vec3 light, vec3 sight, float range, float pixel_height) {
#if defined(WATER)
#if WATER == 1
    light = through_one(0, light, sight, range, pixel_height);
#else
    for (int i = 0; i < water_count; i++) light = through_one(i, light, sight, range, pixel_height);
#endif
#endif
    return light;
}
