// Shades an endless plane, with its grid, and fades it into the sky far away.

#include "grid.glsl"
#include "light.glsl"
#include "materials.glsl"
#include "sight.glsl"

flat in vec3 albedo, along_x, normal, along_z, viewpoint, grain;
uniform vec2 other_grid;  // Beside the metre grid: lines per metre, and their strength.
uniform float reach;      // From the camera to its target, m.
uniform vec3 target;      // From the camera.
uniform float ruling_strength, spot, haze_reach;  // See render/lighting.py.
out vec4 pixel;

void main() {
    vec3 sight = pixel_sight();
    float range = viewpoint.y / max(-dot(sight, normal), 1e-6);
    vec3 point = sight * range;
    vec2 at = viewpoint.xz + vec2(dot(point, along_x), dot(point, along_z));
    vec2 blur = fwidth(at) + 1e-9;
    vec3 metres = grid(at.xyy, blur.xyy), others = grid(at.xyy * other_grid.x, blur.xyy * other_grid.x);
    float lines = most(max(metres, other_grid.y * others));
    float sunlit = sun_visibility(point, normal), open = ambient_visibility(point);
#ifdef PATTERNED
    Finish finish = finish_of(ruled(albedo, ruling_strength * lines), vec3(at.x, 0.0, at.y), grain);
    vec3 light = shade(finish, normal, sight, sunlit, open);
#else
    vec3 light = ruled(albedo, ruling_strength * lines) * diffuse(normal, sunlit, open);
#endif
    vec3 aside = point - target;
    aside -= normal * dot(aside, normal);
    light *= 1.0 - spot + spot / (1.0 + 3.0 * zoom * zoom * dot(aside, aside) / (reach * reach));
    light += albedo * flash_on(point, normal);
    float far = range / (haze_reach * max(reach, viewpoint.y));
#if defined(MATTE)
    // Only the shade on it is drawn, as black.
    float shaded = most(diffuse(normal, sunlit, open)) / (most(diffuse(normal, 1.0, 1.0)) + 1e-6);
    pixel = vec4(0.0, 0.0, 0.0, saturate(0.99 - sqrt(shaded)));
#elif defined(PANORAMA)
    pixel = vec4(mix(display(sky_image(sight, 1.0 / focal_length)), display(light), 1.0 / (1.0 + far * far * far * far)), 1.0);
#else
    pixel = vec4(display(mix(sky(sight), light, 1.0 / (1.0 + far * far))), 1.0);
#endif
}
