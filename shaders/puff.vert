// A puff of fire, smoke or dust, as a square that faces the camera. See render/passes/bursts.py.

uniform mat4 to_clip;

in vec3 middle, color;
in float radius, opacity, heat, seed;

out vec2 at;  // Within the puff, from -1 to 1.
flat out vec3 paint, across, upward;
flat out vec4 state;  // Its radius, opacity, heat and seed.

void main() {
    vec3 sight = normalize(middle + 1e-9);
    across = normalize(cross(sight, abs(sight.y) < 0.99 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
    upward = cross(across, sight);
    at = vec2(gl_VertexID == 1 || gl_VertexID == 2 || gl_VertexID == 4, gl_VertexID == 2 || gl_VertexID > 3) * 2.0 - 1.0;
    paint = color;
    // The square stands at the front of the puff's ball, and fades as that nears the camera.
    float range = length(middle), clear = saturate(range / radius - 1.2);
    state = vec4(radius, opacity * clear, heat * (opacity > 0.0 ? clear : saturate(range / radius - 0.6)), seed);
    gl_Position = to_clip * vec4((middle + (at.x * across + at.y * upward) * radius) * (1.0 - 0.5 * radius / range), 1.0);
    if (clear == 0.0 && opacity > 0.0 || range < 0.6 * radius) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
