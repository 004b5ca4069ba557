// Shades a stroke, an arrow's head, a rounded box or a glyph, with smooth edges and premultiplied alpha.

in vec2 at;
flat in vec2 extent, source;
flat in vec4 ink;
flat in int shape;
uniform sampler2D image;
out vec4 pixel;

// The signed distance to a triangle whose base is across the origin, and whose tip is along x.
float head_gap(vec2 point) {
    point.y = abs(point.y);
    vec2 corner = vec2(0.0, extent.y), edge = vec2(extent.x, -extent.y), arm = point - corner;
    float to_edge = length(arm - edge * saturate(dot(arm, edge) / max(dot(edge, edge), 1e-6)));
    float to_base = length(vec2(point.x, max(point.y - extent.y, 0.0)));
    bool inside = point.x > 0.0 && arm.x * edge.y - arm.y * edge.x > 0.0;
    return min(to_edge, to_base) * (inside ? -1.0 : 1.0);
}

void main() {
    float cover;
    if (shape == 0) {
        cover = 0.5 + extent.y - length(vec2(at.x - clamp(at.x, 0.0, extent.x), at.y));
    } else if (shape == 1) {
        cover = 0.5 + source.y - head_gap(at);
    } else if (shape == 2) {
        vec2 beyond = abs(at - 0.5 * extent) - 0.5 * extent + source.x;
        cover = 0.5 + source.x - length(max(beyond, 0.0)) - min(max(beyond.x, beyond.y), 0.0);
    } else {
        // Light text blended in sRGB looks thin without this.
        cover = pow(texelFetch(image, ivec2(source + at), 0).r, 0.8);
    }
    pixel = vec4(ink.rgb, 1.0) * (ink.a * saturate(cover));
}
