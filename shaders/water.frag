// A liquid's TOP, UNDERSIDE or SIDE, in place of the solids behind it. Vectors are in the liquid's own axes.

#define HARD_SHADOWS
#include "light.glsl"
#include "depths.glsl"
#include "hollows.glsl"

in vec3 seen;  // From the camera.
#ifdef SIDE
flat in vec3 face;  // Zero in front of a camera that is in the liquid.
in float below;     // The depth under the surface, m.
#endif
out vec4 pixel;

uniform float highlight;
uniform float contrast, froth;  // See render/drawers/water/volumes.py.

#ifndef SIDE
// Adds the reflections and the sun's glints to the light that comes up through the surface.
vec3 from_above(vec3 light, Surface surface, vec3 sight, vec3 normal, float sunlit) {
    vec3 mirrored = reflect(sight, normal);
    mirrored.y = abs(mirrored.y);
    float grazing = 1.0 - saturate(-dot(sight, normal));
    // Fresnel's curve, raised: this sky is no brighter than the ground, while a real one is many times so.
    float mirror = contrast * (0.035 + 0.8 * grazing * grazing * grazing * (0.4 + 0.6 * grazing));
#ifdef METAL
    vec3 reflection = chrome(mirrored) * (0.7 + 0.3 * sunlit);
    mirror = 1.0;
#else
    // A bank of bright cloud, whose edge draws the ripples.
    float cloud = smoothstep(0.55, 0.68, 1.0 - mirrored.y - 0.16 * mirrored.x) * saturate(5.0 * mirrored.y - 0.2);
    cloud *= 1.0 - 5.0 * surface.chop;
    vec3 reflection = mirrored_sky(mirrored, cloud * (1.0 - mirror)) * mix(paint, vec3(1.1), 0.55);
    mirror += 0.04 * contrast * cloud;
#endif
#ifdef HIGH
    vec4 solid = screen_reflection(seen, mirrored);
    reflection = mix(reflection, 0.8 * solid.rgb, solid.a);
#endif
    light = mix(light, reflection, mirror);
    // A sun behind the camera would glint on no real slope, so the slope that it needs is held to a gentle one.
    vec3 halfway = own_sun - sight;
    vec2 needed = -halfway.xz / max(halfway.y, 1e-3);
    vec2 miss = surface.slope - needed * min(1.0, 0.15 * inversesqrt(dot(needed, needed) + 1e-9));
    float spread = 1.0 + 1500.0 * dot(miss, miss);
    return light + sunlight * (contrast * sunlit * 1.6 / (spread * spread));
}

// Shades the surface as seen from under it. Outside Snell's window, it is a mirror of the depths.
vec3 from_below(vec3 light, vec3 sight, vec3 normal) {
    float cosine = dot(sight, normal);
    vec3 depths = mix(1.15 * mix(haze * daylight, horizon, 0.5), 0.6 * haze * daylight, smoothstep(0.0, 0.75, -reflect(sight, normal).y));
    return mix(light * 1.15, depths, contrast * mix(0.9, 0.08, smoothstep(0.56, 0.72, cosine)));
}
#endif

void main() {
    float range = length(seen);
    vec3 sight = seen / range, point = eye + seen;
    vec2 ranges = liquid_interval(sight);
    vec3 blur = fwidth(seen) + 1e-9;
    float own = -1.0;
    for (int tap = 0; tap < TAPS; tap++) own = max(own, depth_beyond(ivec2(gl_FragCoord.xy), tap));
    vec3 insets = (box - abs(point)) / blur;  // Pixels.
#ifndef SIDE
    float footprint = max(blur.x, blur.z);
    Surface surface = surface_at(point.xz, footprint);
    float foam = froth * roughen(surface, point.xz, footprint);
    vec3 tilt = vec3(surface.slope.x, 0.0, surface.slope.y);
    // Gentle ripples are shaded as steeper than they are, or a wake would not show in so even a light.
    vec3 normal = normalize(vec3(0.0, 1.0, 0.0) - tilt * (1.1 + 0.3 / (0.07 + length(tilt) + 3.0 * surface.chop)));
    // Only slopes bend the view. Under a calm surface things show where they are, as their labels and handles do.
    float path = clamp(min(own * range, ranges.y - range), 0.0, 0.25 * range);
    vec2 place = refracted_pixel(sight, range + path, 0.3 * contrast * path * tilt);
#ifdef HIGH
    float sunlit = sun_visibility(to_world * seen, vec3(0.0, 1.0, 0.0));
#else
    const float sunlit = 1.0;
#endif
    // Slopes that face the sun let more of it in, and crests are thin enough to glow.
    float lean = dot(normal.xz, own_sun.xz);
    lean /= 0.25 + abs(lean);
    float brightness = (0.8 + 0.2 * sunlit) * (1.0 + 0.25 * lean + 0.3 * surface.crest);
#ifdef TOP
    vec3 light = transmitted_light(place, own, sight, range, range, ranges.y, brightness) * (1.0 + 0.2 * lean);
    light = from_above(light, surface, sight, normal, sunlit);
#else
    vec3 light = from_below(color_behind(ivec2(place), 0), sight, normal);
    foam *= 0.35;
#endif
    light = mix(light, daylight * mix(paint, vec3(1.0), 0.85 + 0.15 * lean) * (0.78 + 0.2 * sunlit + 0.2 * lean), foam);
    // A line where a solid crosses the surface: not at its outline, and not all over one that lies awash.
    float steepness = fwidth(own) + 1e-9, gap = own * focal_length / pen;
    float waterline = saturate(1.8 * pen - own / steepness) * saturate(2.5 - abs(gap) / 3.0);
    light = mix(light, daylight * mix(paint, vec3(1.0), 0.8), 0.7 * waterline * saturate(5.0 * steepness * focal_length));
    float edge = min(insets.x, insets.z), strength = 0.6;
#else
    bool outside = face != vec3(0.0);
    vec3 light = transmitted_light(gl_FragCoord.xy, own, sight, range, outside ? range : 0.0, ranges.y, 1.0);
    float grazing = 1.0 - abs(dot(sight, face));
    vec3 mirrored = reflect(sight, face);
    light = mix(light, sky(mirrored), float(outside) * (0.02 + 0.25 * grazing * grazing * grazing));
#ifdef METAL
    light = chrome(mirrored + vec3(0.0, 0.55 + 0.7 * point.y / box.y, 0.0));
#endif
    float to_top = below / (fwidth(below) + 1e-9);
    insets.y = (box.y + point.y) / blur.y;
    float edge = outside ? min(to_top, least(abs(insets) + 1e6 * abs(face))) : 1e6;
    float strength = edge == to_top ? 0.6 : 0.2;
#endif
    vec4 rim = mix(vec4(daylight * mix(paint, vec3(1.0), 0.75), strength), vec4(selected_color, 1.0), highlight);
    light = mix(light, rim.rgb, rim.a * saturate((1.4 + 1.2 * highlight) * pen - edge));
#ifdef UNDERSIDE
    float inside = max(range - ranges.x, 0.0);
    light = absorb(light, inside, 0.0, glow_along(sight, ranges.x, inside));
#endif
    pixel = vec4(display(light), 1.0);
#ifdef HOLLOWS
    if (is_dry(1.0 / gl_FragCoord.w)) discard;
#endif
}
