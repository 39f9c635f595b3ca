//! One try at the course: its rules, its camera and its score.

use vulkiln::prelude::*;

use crate::Screen;
use crate::course::{self, BEACON, Fireball, GEMS, Gem, Island, Kit, LAVA_HEIGHT};
use crate::hero::Hero;
use crate::sounds::Sounds;

const LIVES: u32 = 3;

pub struct Round {
    pub hero: Hero,
    pub gems: usize,
    pub lives: u32,
    /// How long it has been played.
    pub seconds: f32,
    /// How long the course has been moving.
    age: f32,
    /// Where the hero comes back.
    refuge: Vec3,
    flame: Entity,
    sparks: Entity,
    camera: Entity,
    /// What the camera looks at, and how near it is: 0 in play, 1 for a portrait.
    focus: Vec3,
    nearness: f32,
}

impl Round {
    pub fn new(context: &mut Context, kit: &Kit, sounds: &Sounds) -> Result<Self> {
        let (world, start) = (&mut context.world, Vec3::Z);
        world.clear();
        context.audio.stop_group(Group::EFFECTS, 0.1);
        context.audio.play(Play::new(&sounds.hum).looping().at(BEACON).range(3.0, 30.0));
        Ok(Self {
            flame: course::build(world, kit)?,
            hero: Hero::spawn(world, kit, start)?,
            sparks: world.spawn((Emitter::default().rate(0.0),)),
            camera: world.spawn((Viewpoint::new().fov(50f32.to_radians()),)),
            gems: 0,
            lives: LIVES,
            seconds: 0.0,
            age: 0.0,
            refuge: start,
            focus: start,
            nearness: 1.0,
        })
    }

    /// Plays one fixed step, and says how the round has ended if it just has.
    pub fn step(&mut self, context: &mut Context, sounds: &Sounds, is_played: bool) -> Result<Option<Screen>> {
        self.age += context.clock.delta();
        course::advance(&mut context.world, self.age);
        if self.lives > 0 {
            self.hero.step(context, sounds, is_played)?;
        }
        if !is_played {
            return Ok(None);
        }
        self.seconds += context.clock.delta();
        let Context { world, audio, .. } = context;
        let (hero, place) = (self.hero.entity, world.world_transform(self.hero.entity)?.translation);
        if let Some(island) = world.physics().character(hero).ground.and_then(|ground| world.get::<Island>(ground).ok())
        {
            self.refuge = island.refuge;
        }

        let mut is_hurt = place.y < LAVA_HEIGHT;
        let met: Vec<_> =
            world.physics().step_events().iter().filter(|it| it.began()).filter_map(|it| it.other(hero)).collect();
        for other in met {
            is_hurt |= world.has::<Fireball>(other);
            if world.has::<Gem>(other) {
                self.gems += 1;
                audio.play(Play::new(&sounds.collect).pitch(0.9 + 0.08 * self.gems as f32));
                self.hero.wave(world)?;
                world.get_mut::<Emitter>(self.sparks)?.burst_at(place + Vec3::Y, 60);
                world.despawn(other);
            }
        }
        if is_hurt {
            self.lives -= 1;
            world.get_mut::<Emitter>(self.sparks)?.burst_at(place, 200);
            audio.play(if self.lives > 0 { &sounds.hurt } else { &sounds.lose });
            world.set_hidden(hero, self.lives == 0);
            self.hero.put_back(world, self.refuge)?;
            return Ok((self.lives == 0).then_some(Screen::Lost));
        }
        if self.gems == GEMS.len() && place.distance(BEACON) < 1.8 {
            let flame = world.get_mut::<Emitter>(self.flame)?;
            flame.rate = 300.0;
            flame.set("height", 3.0);
            audio.play(&sounds.win);
            return Ok(Some(Screen::Won));
        }
        Ok(None)
    }

    pub fn present(&mut self, context: &mut Context, sounds: &Sounds, screen: Screen) -> Result {
        self.hero.present(context, sounds, screen)?;
        let Context { world, clock, hud, .. } = context;
        let ease = 1.0 - (-6.0 * clock.delta()).exp();
        let hero = world.shown_transform(self.hero.entity)?.translation;
        self.focus = self.focus.lerp(hero.with_y(hero.y.max(self.refuge.y)), ease);
        self.nearness += (f32::from(matches!(screen, Screen::Title | Screen::Won)) - self.nearness) * ease / 2.0;
        let eye = self.focus + Vec3::new(0.0, 3.6, 6.5).lerp(Vec3::new(-0.6, 1.5, 4.0), self.nearness);
        let target = self.focus + Vec3::new(0.0, 1.0, -1.5).lerp(Vec3::new(-1.0, 1.1, 0.0), self.nearness);
        *world.get_mut::<Transform>(self.camera)? = Transform::at(eye).looking_at(target);

        if screen != Screen::Title {
            let width = hud.size().x;
            hud.rectangle([16.0, 16.0], [250.0, 44.0]).rounded(22.0).color(Color::BLACK.with_alpha(0.5));
            hud.text(format_args!("Gems {} of {}", self.gems, GEMS.len()), [100.0, 38.0]).size(22.0).centered();
            for life in 0..LIVES {
                let color = if life < self.lives { Color::hex(0xff5a5f) } else { Color::WHITE.with_alpha(0.2) };
                hud.circle([190.0 + 24.0 * life as f32, 38.0], 9.0).color(color);
            }
            hud.rectangle([width - 116.0, 16.0], [100.0, 44.0]).rounded(22.0).color(Color::BLACK.with_alpha(0.5));
            hud.text(format_args!("{:.1} s", self.seconds), [width - 66.0, 38.0]).size(22.0).centered();
        }
        Ok(())
    }
}
