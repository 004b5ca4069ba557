// The selection's outline is drawn as shifted copies, each in a layer of depth.

#ifdef OUTLINE
uniform vec2 shift;  // Pixels.
uniform float layer;

vec4 shift_for_outline(vec4 clip) { return vec4(clip.xy + 2.0 * shift / picture_size * clip.w, layer * clip.w, clip.w); }
#else
vec4 shift_for_outline(vec4 clip) { return clip; }
#endif
