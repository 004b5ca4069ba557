// Parts with no shading: for the shadow map, and for the selection's outline.

#include "part.glsl"

#ifdef OUTLINE
uniform vec2 shift;  // Pixels.
uniform float layer;
#endif

void main() {
    gl_Position = to_clip * vec4(placed(part_position()), 1.0);
#ifdef OUTLINE
    gl_Position.xy += 2.0 * shift / picture_size * gl_Position.w;
    gl_Position.z = layer * gl_Position.w;
#endif
}
