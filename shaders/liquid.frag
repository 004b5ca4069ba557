// A liquid that pours, in place of the solids behind it. It follows water.frag, but its surface may face any way.

#define HARD_SHADOWS
#include "light.glsl"
#include "behind.glsl"

in vec3 seen;
in vec3 facing;
in vec2 state;  // Its froth, and 0 against a wall or else 1.
out vec4 pixel;

uniform sampler2D thickness;  // From thickness.frag.
uniform vec2 thickness_scale;  // From a pixel to a place in that.
uniform float spacing;
uniform float least_path;  // Even the thinnest layer is tinted as if it were so deep, m.
uniform float froth;
uniform vec4 tint;  // An overlay's colour, and its strength.

// The light from the solids at the pixel `place`. Where those lie in front of the liquid, this pixel's own stand in.
vec3 light_behind(vec2 place) {
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < TAPS; tap++) {
        ivec2 texel = ivec2(place - PLACES[tap]);
        texel = depth_beyond(texel, tap) < 0.0 ? ivec2(gl_FragCoord.xy) : texel;
        sum += vec4(color_behind(texel, tap), 1.0) * (TAPS == 1 || depth_beyond(texel, tap) > 0.0 ? 1.0 : 1e-4);
    }
    return sum.rgb / sum.a;
}

void main() {
    float range = length(seen), free = gl_FrontFacing ? saturate(state.y) : 0.0;
    vec3 sight = seen / range, normal = normalize(facing + 1e-9) * (gl_FrontFacing ? 1.0 : -1.0);
    // A smoothed normal may face away, at the outline.
    normal = normalize(normal - sight * max(dot(normal, sight) + 0.02, 0.0));
    vec3 mirrored = reflect(sight, normal);
    float beyond = -1.0;
    for (int tap = 0; tap < TAPS; tap++) beyond = max(beyond, depth_beyond(ivec2(gl_FragCoord.xy), tap));
    float grazing = 1.0 + dot(sight, normal), level = smoothstep(0.5, 0.9, normal.y);
#ifdef HIGH
    float sunlit = sun_visibility(seen + sun * spacing, normal);
#else
    const float sunlit = 1.0;
#endif
    // Level liquid mirrors the sky, as a pool does.
    mirrored.y = mix(mirrored.y, abs(mirrored.y), level);
    vec3 tilt = free * (normal - vec3(0.0, level * normal.y, 0.0));
    float lean = dot(tilt, sun);
    lean /= 0.25 + abs(lean);
#ifdef METAL
    vec3 light = vec3(0.0), reflection = chrome(mirrored) * (0.7 + 0.3 * sunlit);
    float mirror = 1.0;
#else
    float path = max(textureLod(thickness, gl_FragCoord.xy * thickness_scale, 0.0).x, 0.0) * range * gl_FragCoord.w;
    // Only slopes bend the view. A stream bends it by what lies far behind it, too.
    float lever = min(clamp(beyond * range, 0.0, path + 8.0 * spacing), 0.25 * range / zoom);
    vec3 light = light_behind(refracted_pixel(sight, range + lever, -0.3 * lever * tilt));
    vec4 left = transmittance(absorbs * (path + least_path * (1.0 - 0.5 * froth * smoothstep(0.2, 0.8, length(tilt)))));
    light = mix(haze * daylight * (0.8 + 0.2 * sunlit) * (1.0 + 0.25 * lean), light * left.rgb, left.a) * (1.0 + 0.14 * lean);
    // A curved body of it shows the surroundings far beyond the picture, bent into bands.
    float curved = smoothstep(0.15, 0.7, length(tilt));
    light *= mix(vec3(1.0), 0.68 + 0.75 * environment(normalize(sight * vec3(1.0, 0.3, 1.0) - 1.2 * tilt), 0.3) / (most(daylight) + 1e-4), curved);
    // A puddle's edge is too low for that, and is drawn by its slope alone.
    light *= 1.0 - 0.22 * level * smoothstep(0.03, 0.3, length(tilt)) * saturate(1.5 - path / spacing) * (1.0 - lean);
    // Near its outline, light is caught inside, and it shows its own colour, darker.
    float rim = curved * smoothstep(0.2, 0.75, grazing);
    light = mix(light, 0.42 * haze * daylight * (1.0 + 0.6 * lean), 0.7 * rim);
    light = mix(light, daylight * mix(paint, vec3(1.0), 0.85) * (0.85 + 0.15 * lean), froth * saturate(state.x));

    float mirror = mix(0.4, 1.0, free) * (0.035 + 0.8 * mix(0.35, 1.0, level) * grazing * grazing * grazing * (0.4 + 0.6 * grazing));
    float cloud = free * smoothstep(0.55, 0.68, 1.0 - mirrored.y - 0.16 * mirrored.x) * saturate(5.0 * mirrored.y - 0.2);
    vec3 reflection = mirrored_sky(mirrored, cloud * (1.0 - mirror)) * mix(paint, vec3(1.1), 0.55);
    mirror += 0.07 * cloud;
#endif
    light = mix(light, reflection, mirror);
    // The sun's glint; and that of a tall light beside it, which draws a line down a stream.
    vec3 halfway = normalize(sun - sight), beside = normalize(vec3(sun.x, 0.0, sun.z) - sight * vec3(1.0, 0.0, 1.0));
    float spread = 1.0 + 200.0 * (1.0 - dot(normal, halfway)), miss = 1.0 + 70.0 * (1.0 - dot(normal, beside));
    light += sunlight * (free * (2.6 * sunlit / (spread * spread) + 0.8 / (miss * miss)));
    // The waterline, where the free surface meets a wall.
    float line = saturate(1.0 - abs(state.y - 0.75) / (1.3 * pen * fwidth(state.y) + 1e-6));
    // And, as in a pool, where a solid crosses it: not at its outline, and not all over one that lies awash.
    float steepness = fwidth(beyond) + 1e-9, gap = beyond * focal_length / pen;
    line = max(line, level * free * saturate(1.8 * pen - beyond / steepness) * saturate(2.5 - abs(gap) / 3.0) * saturate(5.0 * steepness * focal_length));
    light = mix(light, daylight * mix(paint, vec3(1.0), 0.8), 0.45 * line);
    pixel = vec4(display(mix(light, tint.rgb * diffuse(normal, 1.0, 1.0), 0.8 * tint.a)), 1.0);
}
