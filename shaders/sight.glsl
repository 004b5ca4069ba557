uniform mat3 to_sight;  // From a pixel, as (x, y, 1), to the direction seen there.

vec3 pixel_sight() { return normalize(to_sight * vec3(gl_FragCoord.xy, 1.0)); }
