// Parts with no shading: for the shadow map, ambient occlusion and the selection's outline.

#include "outline.glsl"
#include "part.glsl"

void main() { gl_Position = shift_for_outline(to_clip * vec4(place_point(part_position()), 1.0)); }
