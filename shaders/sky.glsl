// The sky's gradient, without the sun's disc. Its uniforms come from render/lighting.py.

uniform vec3 zenith, horizon;
uniform vec3 sun_glow;  // What the sun adds to the low sky on its side.

vec3 sky(vec3 direction) {
    float away = 1.0 - abs(direction.y), low = away * away, sunward = 0.5 + 0.5 * dot(direction, sun);
    low *= low;
    sunward *= sunward;
    vec3 far = direction.y > 0.0 ? zenith : mix(zenith, 0.7 * horizon, 0.7);
    return mix(far, horizon, low * (0.4 + 0.6 * low)) + sun_glow * (sunward * sunward * (0.2 + 0.8 * low));
}
