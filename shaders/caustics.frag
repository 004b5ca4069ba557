// Shares a point's light among the four texels around it. They add up by blending.

flat in vec2 landing;
out vec4 pixel;

void main() {
    vec2 shares = max(1.0 - abs(gl_FragCoord.xy - landing), 0.0);
    pixel = vec4(shares.x * shares.y);
}
