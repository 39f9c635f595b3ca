use vulkiln::prelude::*;

struct Catch {
    bowl: Entity,
    apple: Shape,
    chime: Handle<Sound>,
    score: Score,
}

#[derive(Default)]
struct Score {
    dropped: u32,
    caught: u32,
    missed: u32,
    until_next: f32,
}

/// A component of our own: how fast an apple is falling.
struct Falling(f32);

impl Catch {
    fn new(context: &mut Context) -> Result<Self> {
        context.input.bind("left", (Key::ArrowLeft, Key::A));
        context.input.bind("right", (Key::ArrowRight, Key::D));

        let world = &mut context.world;
        world.spawn((Transform::at(Vec3::new(0.0, 4.0, 11.0)).looking_at(Vec3::Y * 2.5), Viewpoint::new()));
        world.spawn((Shape::new(Geometry::plane(Vec2::splat(40.0)), Material::dielectric(Color::hex(0x6a9a50), 0.9)),));
        let bowl = Shape::new(Geometry::torus(0.8, 0.2), Material::metal(Color::hex(0xe8b868), 0.3));
        Ok(Self {
            bowl: world.spawn((Transform::at(Vec3::Y * 0.2), bowl)),
            apple: Shape::new(Geometry::sphere(0.35), Material::default().with_surface("apple.surface")),
            chime: context.assets.load("collect.wav"),
            score: Score::default(),
        })
    }

    fn drop_apples(&mut self, context: &mut Context, bowl_x: f32) {
        let (seconds, score) = (context.clock.delta(), &mut self.score);
        score.until_next -= seconds;
        if score.until_next <= 0.0 && score.dropped < 10 {
            (score.dropped, score.until_next) = (score.dropped + 1, 1.2);
            let place = Vec3::new(4.5 * (score.dropped as f32 * 2.4).sin(), 8.0, 0.0);
            context.world.spawn((Transform::at(place), self.apple.clone(), Falling(0.0)));
        }

        let mut landed = Vec::new();
        for (apple, at, Falling(speed)) in context.world.query_mut::<(Entity, &mut Transform, &mut Falling)>() {
            *speed += 6.0 * seconds;
            at.translation.y -= *speed * seconds;
            if at.translation.y < 0.3 {
                landed.push((apple, at.translation.x));
            }
        }
        for (apple, x) in landed {
            context.world.despawn(apple);
            if (x - bowl_x).abs() < 1.0 {
                score.caught += 1;
                context.audio.play(&self.chime);
            } else {
                score.missed += 1;
            }
        }
    }
}

impl Game for Catch {
    fn fixed_update(&mut self, context: &mut Context) -> Result {
        let stride = context.input.axis("left", "right") * 9.0 * context.clock.delta();
        let bowl = &mut context.world.get_mut::<Transform>(self.bowl)?.translation;
        bowl.x = (bowl.x + stride).clamp(-5.0, 5.0);
        let bowl_x = bowl.x;
        self.drop_apples(context, bowl_x);
        Ok(())
    }

    fn update(&mut self, context: &mut Context) -> Result {
        let Score { caught, missed, .. } = self.score;
        context.hud.text(format_args!("Caught {caught}, missed {missed}"), [20.0, 16.0]).size(28.0);
        if caught + missed == 10 {
            let (verdict, middle) = (if missed <= 2 { "You win!" } else { "You lose." }, context.hud.size() / 2.0);
            context.hud.text(format_args!("{verdict}\nEnter plays again."), middle).size(48.0).centered();
            if context.input.pressed(Key::Enter) {
                self.score = Score::default();
            }
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    App::new("Catch").run(Catch::new)
}

fn following_the_lowest_apple_catches_all() -> Result {
    let mut run = App::new("Catch").headless(Catch::new)?;
    for _ in 0..15 * 60 {
        let (game, context) = run.parts();
        let bowl = context.world.get::<Transform>(game.bowl)?.translation;
        let mut apples = context.world.query::<(&Transform, &Falling)>();
        let lowest = apples.iter().map(|(at, _)| at.translation).min_by(|a, b| a.y.total_cmp(&b.y));
        let way = lowest.unwrap_or(bowl).x - bowl.x;
        drop(apples);
        run.hold(Key::ArrowLeft, way < -0.2);
        run.hold(Key::ArrowRight, way > 0.2);
        run.update(1.0 / 60.0)?;
    }
    assert_eq!(run.game().score.caught, 10);
    Ok(())
}
