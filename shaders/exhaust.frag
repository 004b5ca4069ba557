// Shades a puff of exhaust, or a bubble, with premultiplied alpha.

in vec2 at;
flat in vec4 ink;
flat in float bubble;
out vec4 pixel;

void main() {
    float out_by = dot(at, at), inside = saturate(1.0 - out_by);
    float cover = mix(inside * inside, saturate(5.0 * inside) * (0.45 + 0.55 * out_by), bubble);
    // A bubble's rim is darker, so that it shows against the sky too.
    vec3 color = mix(ink.rgb, vec3(0.5, 0.7, 0.85), bubble * smoothstep(0.55, 0.9, out_by));
    pixel = vec4(color, 1.0) * (ink.a * cover);
}
