// A glyph, or the rounded plate behind a text.

in vec4 box;    // Left, top, width and height, in pixels from the top left.
in vec2 glyph;  // Its top left in the atlas. For a plate: -1, and the radius of its corners.

out vec2 at;
flat out vec2 size, source;

void main() {
    size = box.zw;
    source = glyph;
    at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * size;
    gl_Position = vec4(((box.xy + at) / picture_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
