//! What is kept of one emitter, and what it does in a frame.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use vulkiln_device::{Device, Result, shader_struct};
use vulkiln_live::Pipelines;
use vulkiln_scene::{CustomShader, Emitter, NodeId};

use super::programs::Programs;
use super::ring::Ring;
use crate::custom::{ProgramId, Values};

/// Particles a second. It keeps the arithmetic finite, and fills the greatest capacity in a millisecond.
const FASTEST: f32 = 1e9;

shader_struct! {
    /// See `particles/simulate.comp`.
    pub(super) struct Advance {
        former_placement: Mat4,
        placement: Mat4,
        color: Vec4,
        time: f32,
        seconds: f32,
        seed: u32,
        first: u32,
        mask: u32,
        old_count: u32,
        pub count: u32,
        pub span: i32,
    }

    #[derive(Clone, Copy, Default)]
    pub(super) struct Birth {
        shift: Vec3,
        end: u32,
        youngest_age: f32,
        interval: f32,
        padding: [f32; 2],
    }

    /// See `particles/varyings.glsl`.
    pub(super) struct Drawn {
        emitter_position: Vec3,
        seconds: f32,
        picture_share: Vec2,
        first: u32,
        mask: u32,
        seed: u32,
    }
}

/// A frame's place in time.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub time: f32,
    /// Since the frame before.
    pub seconds: f32,
}

pub(super) struct Stream {
    shader: Option<CustomShader>,
    pub program: ProgramId,
    pub values: Values,
    pub ring: Ring,
    seed: u32,
    /// Where it was in the last frame, if it could emit then.
    placement: Option<Affine3A>,
    /// The part of a particle that the rate has earned so far.
    owed: f64,
    bursts_seen: u64,
}

impl Stream {
    pub fn new(pipelines: &mut Pipelines, programs: &mut Programs, node: NodeId, emitter: &Emitter) -> Self {
        let shader = emitter.shader.as_ref();
        Self {
            shader: shader.cloned(),
            program: programs.add(pipelines, shader),
            values: shader.map(Values::new).unwrap_or_default(),
            ring: Ring::default(),
            seed: BuildHasherDefault::<DefaultHasher>::default().hash_one(node) as u32,
            placement: None,
            owed: 0.0,
            bursts_seen: 0,
        }
    }

    /// Takes up another program or other values. The particles stay.
    pub fn follow(&mut self, pipelines: &mut Pipelines, programs: &mut Programs, emitter: &Emitter) {
        if self.shader == emitter.shader {
            return;
        }
        let [known, wanted] = [&self.shader, &emitter.shader].map(|it| it.as_ref().map(|it| (it.path(), it.source())));
        if known != wanted {
            self.program = programs.add(pipelines, emitter.shader.as_ref());
        }
        self.values = emitter.shader.as_ref().map(Values::new).unwrap_or_default();
        self.shader.clone_from(&emitter.shader);
    }

    /// Lets a frame pass while its pipelines are building. Its bursts wait.
    pub fn wait(&mut self) {
        self.placement = None;
    }

    /// Lists this frame's births and makes room for them. Returns what the GPU is to do, if anything.
    pub fn advance(
        &mut self,
        device: &mut Device,
        emitter: &Emitter,
        (placement, emits): (Affine3A, bool),
        Moment { time, seconds }: Moment,
        births: &mut Vec<Birth>,
    ) -> Result<Option<Advance>> {
        let (capacity, first_birth) = (emitter.capacity.min(Emitter::MAX_CAPACITY), births.len());
        let emits = emits && placement.is_finite();
        let former = std::mem::replace(&mut self.placement, emits.then_some(placement));
        let seen = std::mem::replace(&mut self.bursts_seen, emitter.burst_total());
        let flows = emits && former.is_some() && emitter.rate > 0.0;
        let flow = flows.then(|| self.flow(emitter.rate, seconds));
        let bursts = emitter.bursts_since(seen).filter(|_| emits).map(|(count, place)| {
            let shift = place.map_or(Vec3::ZERO, |place| place - Vec3::from(placement.translation));
            (count, Birth { shift, ..Birth::default() })
        });
        let mut born = 0;
        for (count, birth) in flow.into_iter().chain(bursts).filter(|&(count, _)| count > 0) {
            born += count.min(capacity.into()) as u32;
            births.push(Birth { end: born, ..birth });
        }
        self.ring.extend(device, born.into(), capacity)?;
        if !flows {
            self.ring.trim(device);
        }

        let count = self.ring.count();
        births[first_birth..].iter_mut().for_each(|birth| birth.end = (birth.end + count).saturating_sub(born));
        let has_work = count > 0 && (born > 0 || seconds > 0.0);
        Ok(self.ring.buffer().filter(|_| has_work).map(|(_, mask)| Advance {
            former_placement: former.unwrap_or(placement).into(),
            placement: placement.into(),
            color: emitter.color.into(),
            time,
            seconds,
            seed: self.seed,
            first: self.ring.numbers.start as u32,
            mask,
            old_count: count.saturating_sub(born),
            count,
            span: -1,
        }))
    }

    /// `None` if there is nothing to draw.
    pub fn drawn(&self, seconds: f32, picture_share: Vec2) -> Option<Drawn> {
        let (_, mask) = self.ring.buffer().filter(|_| self.ring.count() > 0)?;
        let (emitter_position, first) = (self.position()?, self.ring.numbers.start as u32);
        Some(Drawn { emitter_position, seconds, picture_share, first, mask, seed: self.seed })
    }

    /// `None` while it is hidden.
    pub fn position(&self) -> Option<Vec3> {
        self.placement.map(|placement| placement.translation.into())
    }

    /// Each particle is born at the moment at which the rate has earned it.
    fn flow(&mut self, rate: f32, seconds: f32) -> (u64, Birth) {
        let rate = f64::from(rate.min(FASTEST));
        let earned = self.owed + rate * f64::from(seconds);
        self.owed = earned.fract();
        let [youngest_age, interval] = [self.owed, 1.0].map(|particles| (particles / rate).min(seconds.into()) as f32);
        (earned as u64, Birth { youngest_age, interval, ..Birth::default() })
    }
}
