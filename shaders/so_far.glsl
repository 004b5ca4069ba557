// The picture so far and its depth, as `SceneBuffer.begin_refraction` binds them.

#if SAMPLES > 0
uniform sampler2DMS behind, depths;
const int TAPS = SAMPLES;
// Where samples usually lie, from the middle of a pixel. Taking the nearest of each lets a picture bend smoothly.
const vec2 PLACES[4] = vec2[4](vec2(-0.125, -0.375), vec2(0.375, -0.125), vec2(-0.375, 0.125), vec2(0.125, 0.375));
#else
uniform sampler2D behind, depths;
const int TAPS = 1;
const vec2 PLACES[1] = vec2[1](vec2(0.0));
#endif

// How far the solid in a sample lies beyond this face, as a share of the face's own distance.
float depth_beyond(ivec2 texel, int tap) {
    return depth_scale.x * gl_FragCoord.w / max(depth_scale.y - texelFetch(depths, texel, tap).x, 1e-9) - 1.0;
}

// The linear colour of one sample of the picture so far.
vec3 color_behind(ivec2 texel, int tap) {
    vec4 own = texelFetch(behind, texel, tap);
    vec3 encoded = own.rgb + 0.85 * (1.0 - own.a);  // A liquid takes a transparent background to be pale.
    return encoded * encoded * (0.75 + 0.25 * encoded);
}
