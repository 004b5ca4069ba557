// Records where each pixel enters and leaves dry hollows. Blending keeps the maximum, from 0: in x and y, 1/depth of
// the nearest entry and exit; in z and w, the depth of the farthest.

out vec4 pixel;

void main() {
    vec2 face = gl_FrontFacing ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    pixel = vec4(face * gl_FragCoord.w, face / gl_FragCoord.w);
}
