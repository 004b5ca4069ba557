// The faces of see-through things, with premultiplied alpha.

in vec3 point;
in vec3 local;
in vec3 outward;
flat in vec3 half_size, face, facing, paint;
flat in float highlight;
out vec4 pixel;

void main() {
    vec3 sight = normalize(point);
    vec3 blur = fwidth(local) + 1e-9;
    float edge = saturate((1.4 + 1.2 * highlight) * pen - least((half_size - abs(local)) / blur + 1e6 * abs(face)));
    float cosine = abs(dot(sight, facing));
#if defined(PANE)
    float grazing = 1.0 - cosine;
    vec3 light = paint * daylight * 0.8;
    float opacity = 0.07 + 0.25 * grazing * grazing * grazing;
    vec4 rim = vec4(paint * daylight * vec3(0.22, 0.38, 0.38), 0.55);
#elif defined(AURA)
    // Like a bubble, it shows mostly at its outline.
    float grazing = 1.0 - abs(dot(sight, normalize(outward)));
    vec3 light = paint;
    float opacity = 0.03 + 0.25 * grazing * grazing * grazing;
    vec4 rim = vec4(0.0);
    edge = 0.0;
#else
    vec3 light = paint;
    float opacity = 0.11;
    vec4 rim = vec4(paint * 0.8, 0.75);
#endif
    rim = mix(rim, vec4(selected_color, 1.0), highlight);
    edge *= rim.a;
    float alpha = mix(opacity, 1.0, edge);
    pixel = vec4(display(mix(light, rim.rgb, edge / alpha)) * alpha, alpha);
}
