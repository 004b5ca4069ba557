// The cover of grid lines at whole numbers, along each axis. They fade before they crowd. `blur` is what a pixel spans.
vec3 grid(vec3 at, vec3 blur) {
    vec3 gap = abs(fract(at + 0.5) - 0.5) / blur;
    return clamp(0.5 + 0.55 * pen - gap, 0.0, 1.0) * clamp(1.1 - 7.0 * pen * blur, 0.0, 1.0);
}

// Draws lines on a colour: darker, or lighter on one that is nearly black.
vec3 ruled(vec3 color, float strength) {
    return mix(color * (1.0 - strength), color + strength * (0.012 + 3.0 * color), saturate(3.0 - 35.0 * most(color)));
}
