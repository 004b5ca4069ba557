// Shades a glyph or its plate, with premultiplied alpha.

in vec2 at;
flat in vec2 size, source;
uniform sampler2D image;
out vec4 pixel;

const vec4 PLATE = vec4(0.10, 0.12, 0.17, 1.0) * 0.8;

void main() {
    if (source.x < 0.0) {
        float gap = length(max(abs(at - 0.5 * size) - 0.5 * size + source.y, 0.0)) - source.y;
        pixel = PLATE * saturate(0.5 - gap);
    } else {
        // Light text blended in sRGB looks thin without this.
        pixel = vec4(pow(texelFetch(image, ivec2(source + at), 0).r, 0.8));
    }
}
