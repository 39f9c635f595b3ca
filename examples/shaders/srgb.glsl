// The target shows what is written as it is, so linear light is encoded once, last of all.
vec3 to_srgb(vec3 light) {
    return mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, greaterThan(light, vec3(0.0031308)));
}
