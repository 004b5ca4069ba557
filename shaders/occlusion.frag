// Screen-space ambient occlusion. It writes the share of the sky that a texel sees, and its depth.
// Each texel of a 4×4 block looks in other directions, and the SMOOTH pass takes their mean.

out vec2 pixel;

#ifdef SMOOTH
uniform sampler2D occlusion;

void main() {
    ivec2 here = ivec2(gl_FragCoord.xy), last = textureSize(occlusion, 0) - 1;
    float depth = texelFetch(occlusion, here, 0).y, sum = 0.0, weights = 0.0;
    for (int i = 0; i < 16; i++) {
        vec2 other = texelFetch(occlusion, clamp(here + ivec2(i & 3, i >> 2) - 2, ivec2(0), last), 0).xy;
        float weight = saturate(1.5 - 30.0 * zoom * abs(other.y - depth) / depth);
        sum += weight * other.x;
        weights += weight;
    }
    pixel = vec2(sum / weights, depth);
}
#else
uniform sampler2D depths;

const int TAPS = 8;
const float REACH = 0.055;  // The radius searched, as a share of the focus distance.

// The point that a texel shows, in the camera's axes, with Z away from it.
vec3 point_at(ivec2 texel) {
    ivec2 size = textureSize(depths, 0);
    texel = clamp(texel, ivec2(0), size - 1);
    float depth = depth_scale.x / max(depth_scale.y - texelFetch(depths, texel, 0).x, 1e-7);
    return vec3(((vec2(texel) + 0.5) / vec2(size) - 0.5) * picture_size / focal_length, 1.0) * depth;
}

// The step along the surface, to the neighbour on the flatter side, as the other may lie past an edge.
// W is how far from flat that side is.
vec4 surface_step(ivec2 here, vec3 point, ivec2 way) {
    vec3 on = point_at(here + way), back = point_at(here - way);
    // On a plane, 1/depth is linear.
    vec2 further = vec2(point_at(here + 2 * way).z, point_at(here - 2 * way).z);
    vec2 bends = abs(2.0 * point.z / vec2(on.z, back.z) - point.z / further - 1.0);
    if (any(greaterThanEqual(here + 2 * way, textureSize(depths, 0)))) bends.x = 1e9;
    if (any(lessThan(here, 2 * way))) bends.y = 1e9;
    return bends.x < bends.y ? vec4((on - point) / point.z, bends.x) : vec4((point - back) / point.z, bends.y);
}

void main() {
    ivec2 here = ivec2(gl_FragCoord.xy);
    vec3 point = point_at(here);
    vec4 up = surface_step(here, point, ivec2(0, 1)), across = surface_step(here, point, ivec2(1, 0));
    vec3 normal = normalize(cross(up.xyz, across.xyz));
    // A face that is only a texel or two wide has no normal to go by, and would show as a row of blots.
    float sure = saturate(1.5 - 4.0 * max(up.w / length(up.xyz), across.w / length(across.xyz)));
    float reach = REACH * min(focus, 2.0 * point.z) / zoom;
    float texels = reach / point.z * focal_length * float(textureSize(depths, 0).y) / picture_size.y;
    float turn = float(((here.x & 3) * 5 + (here.y & 3) * 12) & 15) / 16.0;
    vec2 way = vec2(cos(6.2832 * turn), sin(6.2832 * turn));
    float stagger = float(((here.y & 3) * 4 + (here.x & 3)) * 7 & 15) / 16.0, hidden = 0.0;
    for (int i = 0; i < TAPS; i++) {
        float share = (float(i) + stagger) / float(TAPS);
        vec3 span = (point_at(here + ivec2(round(way * (1.0 + texels * share * sqrt(share))))) - point) / reach;
        float squared = dot(span, span);
        hidden += saturate((dot(span, normal) - 1.2 / texels) * inversesqrt(squared + 0.02) - 0.1) * saturate(1.2 - 0.6 * squared);
        way = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * way;  // The golden angle.
    }
    pixel = vec2(1.0 - 3.3 * sure * hidden / float(TAPS), point.z);
}
#endif
