// Enlarges `ripples` along one axis with a Lanczos filter of three lobes.

uniform sampler2D ripples;
uniform ivec2 axis;
uniform float times;
out vec4 pixel;

float lanczos(float offset) {
    float angle = max(abs(3.14159265 * offset), 0.01);  // Some cards' sines are coarse near zero.
    return 3.0 * sin(angle) * sin(angle / 3.0) / (angle * angle);
}

void main() {
    float place = dot(gl_FragCoord.xy, vec2(axis)) / times - 0.5, total = 0.0;
    ivec2 across = ivec2(gl_FragCoord.xy) * axis.yx, last = textureSize(ripples, 0) - 1;
    vec3 sum = vec3(0.0);
    for (int tap = -2; tap <= 3; tap++) {
        int texel = int(floor(place)) + tap;
        float weight = lanczos(float(texel) - place);
        sum += weight * texelFetch(ripples, clamp(across + texel * axis, ivec2(0), last), 0).xyz;
        total += weight;
    }
    pixel = vec4(sum / total, 1.0);
}
