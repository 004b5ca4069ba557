// A flat shape over the picture, as a quad. `render/marks/sketch.py` says what each kind's numbers are.

in float kind;
in vec4 ends;    // Two points, in pixels from the top left.
in vec2 detail;  // A radius; for a glyph, its top left in the atlas.
in vec4 color;

out vec2 at;  // Pixels from the first point: along and across for a stroke or a head, else right and down.
flat out vec2 extent, source;
flat out vec4 ink;
flat out int shape;

void main() {
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1), span = ends.zw - ends.xy, point;
    shape = int(kind);
    source = detail;
    ink = color;
    if (shape < 2) {
        extent = vec2(length(span), detail.x);
        vec2 along = extent.x > 1e-3 ? span / extent.x : vec2(1.0, 0.0);
        at = (2.0 * side - 1.0) * (detail.x + detail.y + 1.0) + vec2(side.x * extent.x, 0.0);
        point = ends.xy + at.x * along + at.y * vec2(-along.y, along.x);
    } else {
        extent = span;
        at = side * span + (2.0 * side - 1.0) * float(shape == 2);
        point = ends.xy + at;
    }
    gl_Position = vec4((point / picture_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
