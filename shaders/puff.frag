// Shades a puff as a ragged ball that glows while it is hot, with premultiplied alpha.

#include "noise.glsl"
#include "so_far.glsl"

uniform vec3 ambient;

in vec2 at;
flat in vec3 paint, across, upward;
flat in vec4 state;
out vec4 pixel;

// From black through red and yellow to white, as heat goes from 0 to over 1.
vec3 fire(float heat) {
    float squared = heat * heat;
    return squared * heat * vec3(6.0, 0.7 + 1.1 * heat, 0.3 * squared);
}

void main() {
    float inside = 1.0 - dot(at, at);
    if (inside <= 0.0) discard;
    float room = 0.0;
    for (int tap = 0; tap < TAPS; tap++) {
        room += saturate(depth_beyond(ivec2(gl_FragCoord.xy), tap) / (gl_FragCoord.w * state.x)) / float(TAPS);
    }
    if (state.y == 0.0) {
        pixel = vec4(vec3(1.0, 0.72, 0.36) * (state.z * inside * inside * inside * room), 0.0);
        return;
    }
    vec4 billows = noise_at(vec3(0.2 * at, 0.0) + state.w * vec3(7.0, 31.0, 101.0), 0.0);
    float ragged = dot(billows, vec4(0.35, 0.35, 0.22, 0.12));
    float cover = state.y * room * smoothstep(0.0, 0.8, inside * (1.0 + 0.9 * ragged));
    vec3 normal = across * (at.x + 0.3 * billows.y) + upward * (at.y + 0.3 * billows.z) + cross(across, upward) * inside;
    vec3 light = paint * (1.3 * ambient + sunlight * saturate(0.5 + 0.45 * dot(normal, sun)));
    light += fire(max(state.z * (0.55 + 0.4 * inside + 0.45 * ragged), 0.0));
    // Each channel is clipped by itself, as on film, so that the hottest fire turns white.
    pixel = vec4(display(min(light, 1.2)), 1.0) * cover;
}
