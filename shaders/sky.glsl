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

uniform sampler2D panorama;   // See render/panorama.py.
uniform float panorama_gain;  // 0 with no image.
uniform float panorama_turn;  // In whole turns.

// The sky's image, blurred over about so many radians.
vec3 sky_image(vec3 direction, float blur) {
    vec2 at = vec2(atan(direction.x, 1e-9 - direction.z) / 6.283185 + panorama_turn, acos(clamp(direction.y, -1.0, 1.0)) / 3.141593);
    float level = log2(max(blur * float(textureSize(panorama, 0).y) / 3.141593, 1.0));
    return panorama_gain * textureLod(panorama, at + vec2(0.5, 0.0), level).rgb;
}
