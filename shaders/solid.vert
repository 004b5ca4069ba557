// Places a part, for solid.frag to shade.

#include "part.glsl"

out vec3 point;
out vec3 facing;
out vec3 local;  // In the part's own frame, m.
flat out vec4 paint;  // A colour, and how far it replaces a mesh's own.
flat out float highlight, plain;
flat out vec3 half_size, grain;

#if defined(BOX) || defined(BENDING)
flat out vec3 axis_x, axis_y, axis_z;
#endif
#ifdef SLAB
flat out vec4 ruling;  // The slab's place in its body, along its own axes; and whether its edges are drawn.
flat out vec3 across;  // 1 for the two axes that lie in this face.
#endif
#ifdef MESH
in vec2 uv;
in vec4 vertex_color;
uniform vec4 base_color;
out vec2 texture_point;
out vec4 own_color;
#endif

void main() {
    local = part_position();
    point = place_point(local);
    facing = place_direction(part_normal());
    half_size = scale;
    plain = style;
    grain = pattern;
    highlight = highlight_of(body_slot());
    vec4 tint = tint_of(body_slot());
    paint = vec4(mix(color, tint.rgb, tint.a), max(style, tint.a));
    gl_Position = to_clip * vec4(point, 1.0);
#if defined(BOX) || defined(BENDING)
    axis_x = place_direction(vec3(1.0, 0.0, 0.0));
    axis_y = place_direction(vec3(0.0, 1.0, 0.0));
    axis_z = cross(axis_x, axis_y);
#endif
#ifdef SLAB
    ruling = vec4(rotate(vec4(-rotation.xyz, rotation.w), offset), style);
    across = 1.0 - abs(normal);
#endif
#ifdef MESH
    texture_point = vec2(uv.x, 1.0 - uv.y);  // Images are stored top row first.
    own_color = base_color * vec4(decode(vertex_color.rgb), vertex_color.a);
#endif
}
