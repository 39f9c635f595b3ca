// What is seen through glass: the picture of the opaque things, bent, blurred and tinted.

vec3 refracted(Lobes lobes, vec3 position, float ior, float thickness) {
    vec3 direction = refract(-lobes.view, lobes.normal, 1.0 / ior);
    vec4 clip = view.clip_from_world * vec4(position + direction * thickness, 1.0);
    // A GGX lobe is about alpha radians wide; what is behind is taken to be about as far again as the glass.
    float blur = square(lobes.transmitted_roughness) * view.size.y;
    vec4 seen = textureLod(opaque_color, uv_from_clip(vec4(clip.xyz, max(clip.w, 1e-6))), log2(1.0 + blur));
    // Where the background is left transparent, glass still shows the environment.
    vec3 onward = thickness > 0.0 ? direction : -lobes.view;
    return seen.rgb + (1.0 - seen.a) * environment_radiance(onward, lobes.transmitted_roughness);
}

vec3 transmit_scene(Lobes lobes, vec3 position, float thickness) {
    float ior = max(material.ior, 1.0);
#ifdef DISPERSION
    float spread = (ior - 1.0) * 0.025 * material.dispersion;
    vec3 seen;
    for (int channel = 0; channel < 3; channel++) {
        seen[channel] = refracted(lobes, position, max(ior + spread * float(channel - 1), 1.0), thickness)[channel];
    }
#else
    vec3 seen = refracted(lobes, position, ior, thickness);
#endif
    return seen * lobes.transmitted * lobes.base_share;
}
