// The surface of a liquid that pours, from physics/liquid/surface/mesher.py.

#include "outline.glsl"

uniform mat4 to_clip;
uniform vec3 origin;

in vec3 position, normal;
in vec2 traits;  // Its froth, and 0 against a wall or else 1.

out vec3 seen;
out vec3 facing;
out vec2 state;

void main() {
    seen = origin + position;
    facing = normal;
    state = traits;
    gl_Position = shift_for_outline(to_clip * vec4(seen, 1.0));
}
