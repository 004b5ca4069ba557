// Parts with no shading: for the shadow map, ambient occlusion and the selection's outline.

#include "outline.glsl"
#include "part.glsl"

#ifdef CUTOUT
in vec2 uv;
in vec4 vertex_color;
uniform vec4 base_color;
out vec3 cover;  // The place in its texture, and its alpha without that.
#endif

void main() {
    gl_Position = shift_for_outline(to_clip * vec4(place_point(part_position()), 1.0));
#ifdef CUTOUT
    cover = vec3(uv.x, 1.0 - uv.y, base_color.a * vertex_color.a);
#endif
}
