// Bodies, with premultiplied alpha. One of SPHERE, CAPSULE, CYLINDER, BOX, SLAB, HULL, FRESH, COIL and MESH is defined.

#include "grid.glsl"
#include "light.glsl"
#include "materials.glsl"

in vec3 point;
in vec3 facing;
in vec3 local;
flat in vec4 paint;
flat in float highlight, plain;
flat in vec3 half_size, grain;
out vec4 pixel;

#ifdef BOX
flat in vec3 axis_x, axis_y, axis_z;
#endif
#ifdef SLAB
flat in vec4 ruling;
flat in vec3 across;
#endif
#ifdef MESH
in vec2 texture_point;
in vec4 own_color;
uniform sampler2D image;
#endif
#ifdef FINISHED
#include "mesh_finish.glsl"
#endif
#ifdef CUTOUT
uniform vec2 alpha_range;  // What lies outside it is not drawn. If it stops short of 1, the rest is blended.
#endif

// Adds a stripe where `across` is near 0: lighter than the paint, or darker on paint that is nearly white.
vec3 add_stripe(vec3 albedo, float across, float half_width) {
#if defined(WOOD) || defined(CONCRETE) || defined(ICE)
    return albedo;  // Their own patterns show a spin.
#endif
    float blur = fwidth(across) + 1e-6;
    float cover = saturate((half_width - abs(across)) / blur + 0.5) * saturate(2.0 * half_width / blur);
    vec3 ink = least(albedo) > 0.45 ? albedo * 0.55 : mix(albedo, vec3(1.0), 0.36);
    return mix(albedo, ink, cover * (1.0 - plain));
}

// The outermost pixel or so of a box along each axis, unless the box is only a few pixels across.
vec3 rim(vec3 inset, vec3 blur) {
    return clamp(1.25 * pen - inset / blur, 0.0, 1.0) * clamp(half_size / blur * 0.4, 0.0, 1.0);
}

void main() {
    vec3 albedo = paint.rgb;
    vec3 surface = normalize(facing);
    vec3 normal = surface;
#if defined(SPHERE)
    // A tennis ball's seam, which shows a turn about any axis.
    vec3 unit = local / half_size;
    albedo = add_stripe(albedo, unit.y - 1.1 * (unit.x * unit.x - unit.z * unit.z), 0.075);
#elif defined(CAPSULE) || defined(CYLINDER)
    albedo = add_stripe(albedo, local.x / half_size.x, 0.07);
#elif defined(BOX)
    // Edges are shaded as if rounded, and darken at the very rim, which parts boxes of one colour.
    vec3 inset = half_size - abs(local);
    vec3 blur = fwidth(local) + 1e-9;
#ifndef ROUNDED
    vec3 bend = clamp(1.0 - inset / max(vec3(BEVEL * least(half_size)), blur), 0.0, 1.0) * sign(local);
    normal = normalize(surface + mat3(axis_x, axis_y, axis_z) * bend * 0.8);
#endif
    vec3 across = step(abs(surface * mat3(axis_x, axis_y, axis_z)), vec3(0.5));
    albedo *= 1.0 - 0.3 * most(across * rim(inset, blur));
#elif defined(SLAB)
    vec3 blur = fwidth(local) + 1e-9;
    vec3 lines = 0.14 * step(1.0, half_size) * grid(local + ruling.xyz, blur);
    albedo *= 1.0 - most(across * max(lines, 0.25 * ruling.w * rim(half_size - abs(local), blur)));
#elif defined(MESH)
    // Meshes may be open or inside out, so each face is lit on the side that is seen.
    vec3 flat_normal = normalize(cross(normalize(dFdx(point)), normalize(dFdy(point))));
    normal = dot(facing, facing) > 1e-6 ? faceforward(surface, -flat_normal, surface) : flat_normal;
    surface = normal;
    vec4 own = own_color;
#ifdef TEXTURED
    vec4 texel = texture(image, texture_point);
    own *= vec4(decode(texel.rgb), texel.a);
#endif
    albedo = mix(own.rgb, albedo, paint.a);
#endif
    vec3 sight = normalize(point);
    float sunlit = sun_visibility(point, surface);
#ifdef FINISHED
    Finish finish = mesh_finish_of(albedo, texture_point);
    normal = bumped(normal, point, texture_point);
#else
    Finish finish = finish_of(albedo, local, grain);
#endif
    float opacity = 1.0;
#ifdef CUTOUT
    if (own.a < alpha_range.x || own.a >= alpha_range.y) discard;
    if (alpha_range.y < 1.0) opacity = own.a;
#endif
#if (defined(STEEL) || defined(GLASS)) && defined(BOX)
    // No real sheet is flat enough to mirror one tone all over.
    normal = normalize(normal + mat3(axis_x, axis_y, axis_z) * (0.08 * across * local / half_size));
#endif
#if defined(GLASS)
    // Both sides are drawn, in any order. Glass shows by what it mirrors, and is green where one looks along it.
    normal = faceforward(normal, sight, normal);
    float facing_share = -dot(normal, sight), mirror = 0.07 + 0.8 * fresnel(facing_share);
    float body = 0.09 + 0.45 * (1.0 - facing_share) * (1.0 - facing_share) + 0.25 * highlight;
#if defined(FRESH)
    body += 0.35;
#elif defined(BOX) || defined(SLAB)
    float narrow = step(4.0 * least(half_size), most((1.0 - across) * half_size));
    vec3 margins = half_size - abs(local) - BEVEL * least(half_size);
    body += 0.45 * max(narrow, most(across * rim(margins, blur)));
#endif
    vec3 shine = 0.04 * specular(normal, sight, finish.roughness, sunlit);
    opacity = saturate(body + mirror + most(shine));
    vec3 light = finish.albedo * finish.albedo * mix(daylight, ground_light, 0.6) * 0.6 * body + 1.3 * mirror * environment(reflect(sight, normal), 0.1);
    light = (light + shine) / opacity;
#else
    vec3 light = shade(finish, normal, sight, sunlit, ambient_visibility(point)) + finish.albedo * flash_on(point, normal);
#endif
#ifdef ICE
    // Light that scatters inside leaves by the shaded sides too.
    light = mix(light, finish.albedo * finish.albedo * daylight, 0.3);
    float frost = 2.5 * (least(finish.albedo) - least(albedo)) - 0.2;
    opacity = mix(0.72, 1.0, saturate(frost + fresnel(-dot(normal, sight))));
#endif
    pixel = vec4(display(light + highlight * 0.06 * selected_color), 1.0) * opacity;
}
