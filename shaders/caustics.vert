// A point for each texel of `ripples`, where the sunlight that comes in there lands.

uniform sampler2D ripples;
uniform vec2 deflection;  // Texels, for a slope of one.
in float number;  // Not gl_VertexID, which Mesa's softpipe starts again within a long draw.
flat out vec2 landing;

void main() {
    ivec2 size = textureSize(ripples, 0), texel = ivec2(int(number) % size.x, int(number) / size.x);
    landing = clamp(vec2(texel) + deflection * texelFetch(ripples, texel, 0).xy, vec2(0.0), vec2(size - 1)) + 0.5;
    gl_Position = vec4(2.0 * landing / vec2(size) - 1.0, 0.0, 1.0);
    gl_PointSize = 3.0;  // Two would do, but drivers differ in how they round a point to texels.
}
