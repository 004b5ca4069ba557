// Added up over a closed mesh, this is how far each line of sight runs within it, up to the solids. It is in depth.

#include "light.glsl"
#include "behind.glsl"

uniform float coarseness;  // Pixels of the picture to one of these.
out float term;

void main() {
    ivec2 texel = ivec2(min(gl_FragCoord.xy * coarseness, picture_size - 1.0));
    float depth = (1.0 + min(depth_beyond(texel, 0), 0.0)) / gl_FragCoord.w;
    term = gl_FrontFacing ? -depth : depth;
}
