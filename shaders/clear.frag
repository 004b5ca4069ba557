// The faces of see-through things, with premultiplied alpha. What lies behind water is tinted by water.glsl.

#include "sky.glsl"

in vec3 point;
in vec3 local;
in vec3 outward;
flat in vec3 half_size, face, facing, paint;
flat in float highlight;
uniform float ripple_phase;
out vec4 pixel;

void main() {
    vec3 sight = normalize(point);
    vec3 blur = fwidth(local) + 1e-9;
    float edge = saturate((1.4 + 1.2 * highlight) * pen - least((half_size - abs(local)) / blur + 1e6 * abs(face)));
    float cosine = abs(dot(sight, facing));
#if defined(LIQUID)
    // The surface is level; only its reflection shimmers, which tells water from tinted glass.
    float top = step(0.5, face.y);
    float scale = 14.0 / min(half_size.y + 0.1 * (half_size.x + half_size.z), least(half_size.xzx));
    vec2 at = local.xz * scale;
    vec2 warp = sin(at.yx * vec2(0.43, 0.37) + ripple_phase * vec2(1.0, -1.0));
    vec2 slope = sin(vec2(at.x + 0.5 * at.y, 1.3 * at.y - 0.4 * at.x) + 1.7 * warp + ripple_phase * vec2(2.0, 1.0));
    slope *= 0.06 * top * saturate(1.0 - scale * (blur.x + blur.z));
    vec3 normal = facing + vec3(slope.x, 0.0, slope.y);
    float grazing = 1.0 - saturate(abs(dot(sight, normal)));
    float mirror = grazing * grazing * grazing;
    vec3 mirrored = reflect(sight, normal);
    float below = top * step(0.0, sight.y);
    vec3 reflection = mix(sky(mirrored) * mix(paint, vec3(1.0), 0.55), paint * 0.75 + 0.08, below);
    // From below, the surface is a mirror outside Snell's window.
    mirror = mix(0.03 + mix(0.25, 0.62, top) * mirror, 0.15 + 0.6 * smoothstep(0.25, 0.75, grazing), below);
    float opacity = mirror + 0.14;
    vec3 light = (reflection * mirror + paint * 0.14) / opacity;
    // Broad glints of the bright sky around the sun.
    float glint = 0.12 * (1.0 - below) * smoothstep(0.0, 0.11, dot(slope, vec2(0.6, 1.0)));
    light = (light * opacity + glint * mix(paint, vec3(1.0), 0.5)) / (opacity + glint);
    opacity += glint;
    vec4 rim = vec4(mix(paint, vec3(1.0), 0.75), local.y > 0.9 * half_size.y ? 0.6 : 0.2);
#elif defined(GLASS)
    float grazing = 1.0 - cosine;
    vec3 light = paint;
    float opacity = 0.05 + 0.25 * grazing * grazing * grazing;
    vec4 rim = vec4(paint * vec3(0.3, 0.45, 0.45), 0.4);
#elif defined(AURA)
    // Like a bubble, it shows mostly at its outline.
    float grazing = 1.0 - abs(dot(sight, normalize(outward)));
    vec3 light = paint;
    float opacity = 0.03 + 0.25 * grazing * grazing * grazing;
    vec4 rim = vec4(0.0);
    edge = 0.0;
#else
    vec3 light = paint;
    float opacity = 0.11;
    vec4 rim = vec4(paint * 0.8, 0.75);
#endif
    rim = mix(rim, vec4(selected_color, 1.0), highlight);
    edge *= rim.a;
    float alpha = mix(opacity, 1.0, edge);
    pixel = vec4(display(mix(light, rim.rgb, edge / alpha)) * alpha, alpha);
}
