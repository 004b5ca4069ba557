// What a mesh's file says of its surface, besides its colour. See `MeshFinish` in physics/geometry/mesh_pieces.py.

uniform sampler2D normal_map, roughness_map;
uniform vec3 mesh_finish;  // Its roughness, how metallic it is, and 1 if the roughness map scales those.
uniform float bump;        // The scale of the normal map, or 0 with none.

Finish mesh_finish_of(vec3 albedo, vec2 uv) {
    vec2 own = mesh_finish.xy;
    if (mesh_finish.z > 0.0) own *= texture(roughness_map, uv).gb;
    return Finish(albedo, max(own.x, 0.12), own.y);
}

// Tilts a normal by the map, in the frame that the texture's own derivatives give (Schüler, 2013).
vec3 bumped(vec3 normal, vec3 point, vec2 uv) {
    if (bump == 0.0) return normal;
    vec3 right = dFdx(point), up = dFdy(point);
    float size = length(right) + length(up), side = sign(dot(cross(right / size, up / size), normal));
    vec3 along_x = cross(up / size, normal), along_y = cross(normal, right / size);
    vec2 by_x = dFdx(uv), by_y = dFdy(uv);
    // V runs down the image, and a map's green points up it.
    vec3 tangent = along_x * by_x.x + along_y * by_y.x, bitangent = -along_x * by_x.y - along_y * by_y.y;
    vec3 tilt = (2.0 * texture(normal_map, uv).xyz - 1.0) * vec3(bump * side, bump * side, 1.0);
    return normalize(normalize(tangent + 1e-15) * tilt.x + normalize(bitangent + 1e-15) * tilt.y + normal * max(tilt.z, 0.05));
}
