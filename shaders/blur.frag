// Blurs `caustics` with weights of 1, 2, 1 along each axis: the mean of what is at a texel's four corners.

uniform sampler2D caustics;
out vec4 pixel;

float at_corner(float x, float y) {
    return textureLod(caustics, (gl_FragCoord.xy + vec2(x, y)) / vec2(textureSize(caustics, 0)), 0.0).x;
}

void main() {
    pixel = vec4(0.25 * (at_corner(-0.5, -0.5) + at_corner(0.5, -0.5) + at_corner(-0.5, 0.5) + at_corner(0.5, 0.5)));
}
