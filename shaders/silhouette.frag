// Writes only depth, or one flat colour for the selection's OUTLINE.

#ifdef OUTLINE
uniform vec4 ink;
out vec4 pixel;
void main() { pixel = ink; }
#elif defined(SHEER)
// Glass writes one texel in four, which the shadow's filter turns into a faint shade.
void main() {
    if (((int(gl_FragCoord.x) | int(gl_FragCoord.y)) & 1) == 1) discard;
}
#elif defined(STRIPED)
// A clear liquid writes every other row, which gives half a shadow.
void main() {
    if ((int(gl_FragCoord.y) & 1) == 1) discard;
}
#else
void main() {}
#endif
