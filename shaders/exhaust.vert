// A thruster's exhaust, as puffs that face the camera and stream from its mouth. They depend on the time alone.

#include "pose.glsl"

in vec3 mouth, plume;  // The plume runs from the mouth to its tip.
in float radius;       // Of the nozzle.
in float power;        // From 0 to 1.
in float seed;
in float wash, wet;    // 1 for a wash in place of a flame, and 1 if it is in a liquid.

uniform float clock;

out vec2 at;        // Within the puff, from -1 to 1.
flat out vec4 ink;  // sRGB, and its opacity.
flat out float bubble;

const int PUFFS = 96;  // As in render/drawers/thrusters/drawer.py.
const int CORE = 32;   // Those that are drawn last: a flame's white heart, or a wash's bubbles.

vec3 random(float puff) {
    uvec3 bits = (uint(puff) * 97u + uint(seed)) * uvec3(1597334673u, 3812015801u, 2798796415u);
    bits = (bits.yzx ^ (bits >> 15u)) * 2246822519u;
    return vec3((bits ^ (bits >> 13u)) >> 8u) / 8388608.0 - 1.0;
}

void main() {
    int index = gl_VertexID / 6, corner = gl_VertexID % 6;
    bool core = index >= PUFFS - CORE;
    float count = float(core ? CORE : PUFFS - CORE), rank = float((core ? PUFFS : PUFFS - CORE) - 1 - index);
    // The oldest is drawn first. Each keeps its own random numbers for as long as it lives.
    float born = clock * count * (wash > 0.5 ? 1.3 : 4.3), age = (rank + fract(born)) / count;
    vec3 chance = random(floor(born) - rank + (core ? 70000.0 : 100.0));
    vec3 way = normalize(plume), scatter = chance - way * dot(chance, way);
    float along, size, stray;
    if (wash > 0.5) {
        along = age;
        size = core ? 0.15 + 0.09 * chance.z : 0.75 + 0.9 * age;
        stray = core ? 0.7 + 1.3 * age : 0.3 + 0.8 * age;
        ink = core ? vec4(1.0, 1.0, 1.0, 0.95) : vec4(mix(vec3(0.62, 0.8, 0.92), vec3(1.0), 0.6 + 0.4 * chance.y), 0.3);
        ink.a *= core ? wet : 0.5 + 0.5 * wet;
        ink.a *= (1.0 - age) * min(12.0 * age, 1.0) * min(0.4 + 3.0 * power, 1.0);
    } else {
        float flicker = 1.0 + 0.06 * sin(6.2832 * 11.3 * clock + seed) + 0.05 * sin(6.2832 * 17.9 * clock + 2.0 * seed);
        along = age * flicker * (core ? 0.5 : 1.0);
        size = core ? 0.85 * (1.0 - 0.75 * age) : (1.15 + 2.2 * age) * (1.0 - 0.9 * age) * (1.0 + 0.3 * age * chance.x);
        size *= min(0.55 + 2.0 * power, 1.0);
        stray = core ? 0.1 * age : 0.55 * age;
        vec3 outer = mix(vec3(1.0, 0.68, 0.12), vec3(0.96, 0.25, 0.08), smoothstep(0.1, 0.9, age + 0.15 * chance.y));
        ink = vec4(core ? mix(vec3(1.0, 1.0, 0.94), vec3(1.0, 0.88, 0.35), age) : outer, 0.7 * (1.0 - age * age));
    }
    bubble = wash * float(core);
    vec3 middle = mouth + plume * along + scatter * (stray * radius);
    vec3 sight = normalize(middle), across = normalize(cross(sight, abs(sight.y) < 0.9 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
    at = vec2(corner == 1 || corner == 2 || corner == 4, corner == 2 || corner > 3) * 2.0 - 1.0;
    gl_Position = to_clip * vec4(middle + (at.x * across + at.y * cross(across, sight)) * (size * radius), 1.0);
}
