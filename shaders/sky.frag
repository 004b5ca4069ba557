#include "sight.glsl"
#include "sky.glsl"
#include "water.glsl"

out vec4 pixel;

void main() {
    vec3 sight = pixel_sight();
    pixel = vec4(display(through_water(sky(sight), sight, 1e12, 0.0)), 1.0);
}
