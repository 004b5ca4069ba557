// A ROPE or a CLOTH, from render/drawers/soft/drawer.py.

#include "outline.glsl"
#include "pose.glsl"

in vec3 position, normal;
in vec2 weave;
in float slot;
in vec3 color;
in float girth, visible;

out vec3 point;
out vec3 facing;
out vec2 thread;
flat out vec3 paint;
flat out float highlight;

void main() {
    point = position;
    facing = normal;
    thread = weave;
    vec4 tint = tint_of(slot);
    paint = mix(color, tint.rgb, tint.a);
    highlight = highlight_of(slot);
    vec3 drawn = position;
#if defined(CLOTH) && !defined(SHADOW)
    // It is drawn at the depth of its near side, and a little more, to win over what it lies on.
    drawn *= 1.0 - min(girth / length(position), 0.1) - 3e-4 / zoom;
#elif defined(ROPE) && defined(SHADOW)
    // Much thinner than a texel of the shadow map, its shadow would break into dashes.
    drawn += normal * max(6e-4 / length(to_clip[0].xy) - girth, 0.0);
#endif
    gl_Position = shift_for_outline(to_clip * vec4(drawn, 1.0));
#ifdef OUTLINE
    bool shown = highlight > 0.5;
#else
    bool shown = visible > 0.5;
#endif
    if (!shown) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
