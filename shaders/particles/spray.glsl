// The particles of an emitter that has no program: sparks that rise, fall and fade.

void spawn(inout Particle p) {
    p.velocity = random_in_cone(0.45) * random(2.5, 4.5);
    p.lifetime = random(0.7, 1.3);
    p.size = random(0.05, 0.1);
    p.stretch = 0.02;
    p.additive = 0.5;
    p.color.rgb *= random(1.0, 2.5);
    p.custom.x = p.color.a;
}

void update(inout Particle p) {
    p.velocity.y -= 6.0 * delta_time;
    p.color.a = p.custom.x * (1.0 - smoothstep(0.5, 1.0, p.age / p.lifetime));
}
