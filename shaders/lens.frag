// Depth of field, in three stages: SHRINK, GATHER and MIX. See render/passes/lens.py.

#if SAMPLES > 0
uniform sampler2DMS depths;
#else
uniform sampler2D depths;
#endif
uniform sampler2D behind;  // The sharp picture.
uniform sampler2D image, blurs;  // From the stage before.
uniform float widest;    // The radius of the blur at infinity, in pixels.
uniform float sharpest;  // The depth that is in focus, m.

layout(location = 0) out vec4 pixel;
#ifndef MIX
layout(location = 1) out float blur;
#endif

// A thin lens's circle of confusion, in pixels. It is negative in front of the focus.
float radius_at(ivec2 texel) {
    float nearness = (depth_scale.y - texelFetch(depths, min(texel, ivec2(picture_size) - 1), 0).x) / depth_scale.x;
    return widest * max(1.0 - sharpest * nearness, -1.0);
}

void main() {
    ivec2 here = ivec2(gl_FragCoord.xy);
#if defined(SHRINK)
    pixel = texture(behind, gl_FragCoord.xy / ceil(0.5 * picture_size));
    pixel.rgb *= pixel.rgb;  // Near enough to linear light.
    blur = widest;
    for (int i = 0; i < 4; i++) blur = min(blur, radius_at(2 * here + ivec2(i & 1, i >> 1)));
#elif defined(GATHER)
    // A spiral of taps, each counted if its own blur reaches here (Gustafsson, 2018).
    const int TAPS = 64;
    ivec2 last = textureSize(image, 0) - 1;
    float own = texelFetch(blurs, here, 0).x, covered = 0.0;
    vec2 way = vec2(1.0, 0.0);
    pixel = texelFetch(image, here, 0);
    for (int i = 1; i <= TAPS; i++) {
        float away = widest * pow(float(i) / float(TAPS), 0.6);
        ivec2 texel = clamp(here + ivec2(round(0.5 * away * way)), ivec2(0), last);
        float other = texelFetch(blurs, texel, 0).x;
        // What lies behind does not spread over what is sharper in front.
        float reaches = saturate((other > own ? min(abs(other), 1.5 * abs(own)) : abs(other)) - away + 0.5);
        pixel += mix(pixel / float(i), texelFetch(image, texel, 0), reaches);
        covered += reaches * float(other < min(own, 0.0) - 1.0);
        way = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * way;  // The golden angle.
    }
    pixel /= float(TAPS + 1);
    blur = saturate(6.0 * covered / float(TAPS));  // How far the blur of something in front covers this.
#else
    vec2 place = gl_FragCoord.xy / picture_size;
    vec4 soft = texture(image, place);
    float share = max(smoothstep(0.6, 2.2, abs(radius_at(here))), texture(blurs, place).x);
    pixel = mix(texelFetch(behind, here, 0), vec4(sqrt(soft.rgb), soft.a), share);
#endif
}
