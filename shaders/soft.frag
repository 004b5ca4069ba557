// Shades a ROPE's strands or a CLOTH's checks.

#include "light.glsl"

in vec3 point;
in vec3 facing;
in vec2 thread;
flat in vec3 paint;
flat in float highlight;
out vec4 pixel;

// The share of a pixel that stripes cover. A stripe fills the middle `duty` of each unit of `at`.
float stripes(float at, float duty) {
    float blur = fwidth(at) + 1e-5;
    float sharp = saturate((0.5 * duty - abs(fract(at) - 0.5)) / blur + 0.5);
    return mix(sharp, duty, saturate(3.0 * blur - 0.6));
}

void main() {
    vec3 sight = normalize(point), normal = normalize(facing + 1e-9);
    vec3 ink = least(paint) > 0.45 ? paint * 0.6 : mix(paint, vec3(1.0), 0.4);
#ifdef ROPE
    // Three laid strands, one of them paler. From too far to see those, there are marks at even distances.
    float lay = thread.x / 11.0 - thread.y, strand = 2.0 * fract(3.0 * lay) - 1.0;
    float clear = saturate(1.6 - 9.0 * fwidth(lay));
    vec3 albedo = mix(paint, ink, 0.5 * stripes(lay + 1.0 / 3.0, 1.0 / 3.0));
    albedo *= 1.08 - 0.55 * mix(0.25, strand * strand * abs(strand), clear);
    albedo = mix(albedo, ink, 0.5 * (1.0 - clear) * stripes(thread.x / 44.0, 0.25));
    vec3 light = shade(Finish(albedo, 0.75, 0.0), normal, sight, sun_visibility(point, normal), ambient_visibility(point));
#else
    normal *= gl_FrontFacing ? 1.0 : -1.0;
    vec3 albedo = mix(paint, ink, 0.21 * (stripes(thread.x, 0.5) + stripes(thread.y, 0.5)));
    albedo *= 1.0 + 0.07 * (stripes(12.0 * thread.x, 0.5) - stripes(12.0 * thread.y, 0.5));
    // The sun comes through to the other side, with the shadows that fall on its own.
    float cosine = dot(normal, sun), sunlit = sun_visibility(point, normal * (cosine < 0.0 ? -1.5 : 1.5));
    vec3 light = albedo * (diffuse(normal, sunlit, ambient_visibility(point)) + sunlight * (0.3 * sunlit * max(-cosine, 0.0)));
    // Fibres catch the light at a glancing angle, which draws the folds.
    float grazing = 1.0 - abs(dot(normal, sight));
    light += mix(albedo, horizon, 0.3) * (0.14 * grazing * grazing * grazing);
#endif
    pixel = vec4(display(light + highlight * 0.06 * selected_color), 1.0);
}
