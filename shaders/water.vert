// A liquid's TOP, UNDERSIDE or SIDE, from render/drawers/water/mesh.py.

uniform mat4 to_clip;
uniform mat3 to_world;

in vec3 position;
out vec3 seen;

#ifdef SIDE
in vec3 normal;
in float sunk;
flat out vec3 face;
out float below;
#endif

void main() {
    seen = position;
    gl_Position = to_clip * vec4(to_world * position, 1.0);
#ifdef SIDE
    face = normal;
    below = sunk;
#endif
}
