// Sun, sky and shadow. By day, a level surface in the sun shows its own colour.

#include "sky.glsl"

// These come from render/lighting.py.
uniform vec3 ambient;  // The light from all but the sun is this, plus `ambient_slope` times the normal.
uniform mat3 ambient_slope;
uniform vec3 ground_light, rim_light, lamp_light;

uniform sampler2DShadow shadow_map;  // The cascades, side by side.
uniform mat3 to_sun;                 // To the sun's right, up and backward axes.
uniform vec4 cascades[2];            // Middle, in those axes, and half width.
uniform float shadow_size;           // Texels across one cascade.
uniform float shadow_depth;          // Half the depth of a cascade, in half widths.
uniform float striped;               // 1 if some shadows fill only every other row.

// The share of the sun that reaches a point.
float sun_visibility(vec3 point, vec3 normal) {
    vec3 at = to_sun * point;
    vec3 lean = to_sun * normal;
#ifdef HIGH
    vec2 inner = abs(at.xy - cascades[0].xy);
    float which = float(max(inner.x, inner.y) > 0.98 * cascades[0].w);
    vec4 cascade = which > 0.5 ? cascades[1] : cascades[0];
    const float CLEARANCE = 2.6;
#else
    vec4 cascade = cascades[0];
    const float CLEARANCE = 1.5;
#endif
    // Looking up from a little off the surface keeps it from shading itself under the filter.
    at = (at - cascade.xyz) / cascade.w + lean * (CLEARANCE * 2.0 / shadow_size);
    float depth = min(0.5 - 0.5 * at.z / shadow_depth, 1.0);
    float fade = saturate((max(abs(at.x), abs(at.y)) - 0.88) * 10.0);
    vec2 uv = at.xy * 0.5 + 0.5;
#if !defined(HIGH) || defined(HARD_SHADOWS)
    uv.y = mix(uv.y, floor(uv.y * shadow_size + 0.5) / shadow_size, striped);
#endif
#if defined(HIGH) && defined(HARD_SHADOWS)
    return mix(texture(shadow_map, vec3(0.5 * (uv.x + which), uv.y, depth)), 1.0, fade * which);
#elif defined(HIGH)
    // A 5×5 tent filter from nine bilinear comparisons (Castaño, "Shadow Mapping Summary", 2013).
    vec2 texel = vec2(uv.x + which, uv.y) * shadow_size + 0.5;
    vec2 s = fract(texel), base = floor(texel) - 0.5;
    vec2 weights[3] = vec2[3](4.0 - 3.0 * s, vec2(7.0), 1.0 + 3.0 * s);
    vec2 steps[3] = vec2[3]((3.0 - 2.0 * s) / weights[0] - 2.0, (3.0 + s) / 7.0, s / weights[2] + 2.0);
    float lit = 0.0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            vec2 tap = (base + vec2(steps[i].x, steps[j].y)) / (shadow_size * vec2(2.0, 1.0));
            lit += weights[i].x * weights[j].y * texture(shadow_map, vec3(tap, depth));
        }
    }
    return mix(lit / 144.0, 1.0, fade * which);
#else
    return mix(texture(shadow_map, vec3(uv, depth)), 1.0, fade);
#endif
}

#ifdef HIGH
uniform sampler2D occlusion;
uniform vec3 backward;  // The camera's backward direction.

// The share of the sky that this pixel's surface sees: the occlusion map, upsampled with weights by depth.
float ambient_visibility(vec3 point) {
    float nearness = -1.0 / dot(point, backward);
    ivec2 size = textureSize(occlusion, 0);
    vec2 place = gl_FragCoord.xy / picture_size * vec2(size) - 0.5, share = fract(place);
    float sum = 1e-3, weights = 1e-3;
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec2 texel = texelFetch(occlusion, clamp(ivec2(floor(place)) + corner, ivec2(0), size - 1), 0).xy;
        vec2 near = mix(1.0 - share, share, vec2(corner));
        float weight = near.x * near.y * saturate(1.5 - 50.0 * zoom * abs(texel.y * nearness - 1.0));
        sum += weight * texel.x;
        weights += weight;
    }
    return max(sum / weights, 0.15);
}
#else
float ambient_visibility(vec3 point) { return 1.0; }
#endif

vec3 diffuse(vec3 normal, float sunlit, float open) {
    // Occlusion dims the sun too, which is untrue, but draws a contact shadow on the lit side of what stands on a floor.
    return max(ambient + ambient_slope * normal, 0.0) * open + sunlight * (sunlit * max(dot(normal, sun), 0.0) * (0.4 + 0.6 * open));
}

uniform vec4 flash;  // The place of the newest blast, and how far its light reaches. See render/passes/bursts.py.
uniform vec3 flash_light;

// What a blast's flash sheds on a surface. It casts no shadows.
vec3 flash_on(vec3 point, vec3 normal) {
#ifdef HIGH
    vec3 way = (flash.xyz - point) / flash.w;
    float spread = 1.0 + dot(way, way);
    return flash_light * (max(dot(way, normal), 0.0) / (spread * sqrt(spread)));
#else
    return vec3(0.0);
#endif
}

// The far surroundings, as mirrors show them. Metal needs contrast, so the ground darkens towards the horizon, and
// there are tall lights around it, as in a studio.
vec3 environment(vec3 way, float roughness) {
    if (panorama_gain > 0.0) return min(sky_image(way, 0.01 + 0.8 * roughness * roughness), 8.0 * panorama_gain);
    float soft = 0.03 + 2.0 * roughness * roughness, down = saturate(-way.y);
    vec3 ground = (0.8 * ground_light + 0.06 * daylight) * (0.4 + 0.6 * down);
    vec3 above = mix(sky(vec3(way.x, abs(way.y), way.z)), 0.8 * daylight, 0.3);
    float around = (way.x * (4.0 * way.x * way.x - 3.0) * 0.6 - way.x * way.z) * (1.0 - way.y * way.y);
    float up = smoothstep(-soft, soft, way.y);
    return mix(ground, above, up) * (1.0 + 0.4 * around) + lamp_light * (smoothstep(0.15, 0.6, around) * (0.3 + 0.7 * up));
}

struct Finish {
    vec3 albedo;
    float roughness;
    float metal;
};

// Schlick's Fresnel weight: the share of the way from a surface's own reflectance to 1.
float fresnel(float cosine) {
    float grazing = 1.0 - saturate(cosine), squared = grazing * grazing;
    return squared * squared * grazing;
}

// The sun's highlight: GGX, with the shadowing of Kelemen and Szirmay-Kalos, for a reflectance of 1.
vec3 specular(vec3 normal, vec3 sight, float roughness, float sunlit) {
    vec3 halfway = sun - sight;
    float squared = dot(halfway, halfway) + 1e-3, aligned = max(dot(normal, halfway), 0.0);
    float alpha2 = roughness * roughness * roughness * roughness;
    float spread = 1.0 + aligned * aligned / squared * (alpha2 - 1.0);
    return sunlight * (sunlit * saturate(dot(normal, sun)) * alpha2 / (spread * spread * max(squared, 0.5)));
}

// The light that leaves a surface. `sunlit` and `open` are the shares of the sun and the sky that it sees.
vec3 shade(Finish finish, vec3 normal, vec3 sight, float sunlit, float open) {
    float grazing = fresnel(-dot(normal, sight)) * (1.0 - finish.roughness) * (1.0 - finish.roughness);
    vec3 shine = specular(normal, sight, finish.roughness, sunlit), matte = finish.albedo * diffuse(normal, sunlit, open);
    vec3 metal = vec3(0.0);
    if (finish.metal > 0.0) {
        vec3 mirrored = environment(reflect(sight, normal), finish.roughness) * (open * (0.8 + 0.2 * sunlit));
        metal = mix(mix(finish.albedo, vec3(1.0), grazing) * (mirrored + 0.4 * shine), matte, 0.22);
    }
    float outline = saturate(1.0 + dot(normal, sight));
    matte += rim_light * (0.35 + finish.albedo) * (open * outline * outline * outline * (1.0 - normal.y * normal.y));
    // The sky's reflection is held below its 4%, which would turn dark colours grey (as in Khronos PBR Neutral).
    return mix(mix(matte, horizon * open, 0.008 + 0.6 * grazing) + 0.04 * shine, metal, finish.metal);
}
