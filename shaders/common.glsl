// Positions are in world axes, measured from the camera, so that float32 serves anywhere in the world.
// Colours are linear light until `display`.

uniform vec2 picture_size;
uniform float focal_length;  // Pixels.
uniform vec2 depth_scale;  // A value d in the depth buffer lies x / (y − d) in front of the camera.
uniform float focus;      // The distance to what is looked at, m.
uniform float zoom;       // How many times further off the camera stands for a flat view; otherwise 1.
uniform float pen;        // Pixels per unit of line width: lines grow with the picture.
uniform vec3 selected_color;
uniform vec3 sun;         // The direction towards the sun.
uniform vec3 sunlight;    // What it sheds on a face that is square to it.
uniform vec3 daylight;    // What sun and sky shed on a level face: about 1 by day.

const float BEVEL = 0.07;  // The radius of a box's edges, as a share of its least half size.

float saturate(float x) { return clamp(x, 0.0, 1.0); }
float least(vec3 v) { return min(v.x, min(v.y, v.z)); }
float most(vec3 v) { return max(v.x, max(v.y, v.z)); }

vec3 rotate(vec4 q, vec3 v) {
    vec3 twice = 2.0 * cross(q.xyz, v);
    return v + q.w * twice + cross(q.xyz, twice);
}

// Converts sRGB to linear light.
vec3 decode(vec3 encoded) { return pow(encoded, vec3(2.2)); }

// Tone maps linear light, and encodes it as sRGB.
// Highlights roll off by one factor for all three channels, which keeps their hue (as in Khronos PBR Neutral).
vec3 display(vec3 light) {
    const float KNEE = 0.82;
    float peak = max(most(light), KNEE);
    float rolled = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    // Within 1% of the power 1/2.2, and much cheaper on a software renderer.
    vec3 root = sqrt(max(light * (rolled / peak), 0.0));
    return mix(root, sqrt(root), 0.155);
}
