// Writes only depth, or one flat colour for the selection's OUTLINE.

#ifdef OUTLINE
uniform vec4 ink;
out vec4 pixel;
#endif
#ifdef CUTOUT
in vec3 cover;
uniform sampler2D image;
uniform vec2 alpha_range;  // As in solid.frag.
#endif

void main() {
#if defined(CUTOUT) && defined(TEXTURED)
    if (cover.z * texture(image, cover.xy).a < alpha_range.x) discard;
#elif defined(CUTOUT)
    if (cover.z < alpha_range.x) discard;
#endif
#ifdef OUTLINE
    pixel = ink;
#elif defined(SHEER)
    // Glass writes one texel in four, which the shadow's filter turns into a faint shade.
    if (((int(gl_FragCoord.x) | int(gl_FragCoord.y)) & 1) == 1) discard;
#elif defined(STRIPED)
    // A clear liquid writes every other row, which gives half a shadow.
    if ((int(gl_FragCoord.y) & 1) == 1) discard;
#endif
}
