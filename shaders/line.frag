// Shades a line with round ends and smooth edges, with premultiplied alpha.

#include "hollows.glsl"

noperspective in vec2 at;
flat in vec2 extent;
flat in vec4 ink;
uniform float opacity;
out vec4 pixel;

void main() {
    float gap = length(vec2(at.x - clamp(at.x, 0.0, extent.x), at.y));
    pixel = vec4(ink.rgb, 1.0) * (ink.a * opacity * saturate(extent.y + 0.5 - gap));
#ifdef HOLLOWS
    if (is_dry(depth_scale.x / (depth_scale.y - gl_FragCoord.z))) discard;
#endif
}
