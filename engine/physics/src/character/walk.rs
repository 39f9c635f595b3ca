//! One step of a character: be carried, go across, go up or down, and find the ground.

use hecs::Entity;
use rapier3d::math::Vector;

use super::Character;
use super::surroundings::{Obstacles, SLOP, Surroundings, Touch};

/// How many surfaces one move may slide along.
const TURNS: usize = 8;
/// A move shorter than this is over.
const STILL: f32 = 1e-6;

/// The horizontal part.
pub fn level(vector: Vector) -> Vector {
    vector.with_y(0.0)
}

#[derive(Clone)]
pub struct Walk<'a> {
    surroundings: &'a Surroundings<'a>,
    character: &'a Character,
    /// The least Y of a normal that can be stood on.
    flat_enough: f32,
    pub feet: Vector,
    pub hit_ceiling: bool,
    /// What it ran into on the way.
    pub touches: Vec<Touch>,
}

impl<'a> Walk<'a> {
    pub fn new(surroundings: &'a Surroundings<'a>, character: &'a Character, feet: Vector) -> Self {
        let flat_enough = character.max_slope.cos() - 1e-3;
        Self { surroundings, character, flat_enough, feet, hit_ceiling: false, touches: Vec::new() }
    }

    /// Goes with the ground, and gets out of whatever has moved into the capsule.
    pub fn ride(&mut self, carry: Vector, ground: Option<Entity>) {
        self.slide(carry, ground.map_or(Obstacles::All, Obstacles::Except), |_, _| false);
        self.get_clear(ground);
    }

    /// Makes the character's own move, and returns what it then stands on.
    pub fn go(&mut self, motion: Vector, was_grounded: bool) -> Option<Touch> {
        let walking = was_grounded && motion.y <= 0.0;
        let start = self.clone();
        let across = level(motion);
        let stepped = if self.cross(across) && walking { start.step_up(across, self.feet) } else { None };
        let ground = if let Some((walk, ground)) = stepped {
            *self = walk;
            return Some(ground);
        } else if motion.y > 0.0 {
            self.hit_ceiling =
                self.slide(Vector::Y * motion.y, Obstacles::All, |_, touch| touch.normal.y < -0.7).is_some();
            None
        } else {
            let snap = self.character.snap_distance;
            let reach =
                if walking && snap > 0.0 { snap + across.length() * self.character.max_slope.tan() } else { 0.0 };
            self.snap(reach).or_else(|| self.fall(motion.y))
        };
        self.get_clear(ground.map(|touch| touch.entity));
        ground
    }

    fn walkable(&self, normal: Vector) -> bool {
        normal.y >= self.flat_enough
    }

    /// Moves as far as is free, and returns what is in the way and the rest of the move.
    fn advance(&mut self, motion: Vector, obstacles: Obstacles) -> Option<(Touch, Vector)> {
        if motion.length() < STILL {
            return None;
        }
        let hit = self.surroundings.cast(self.feet, motion, obstacles);
        self.feet += motion * hit.map_or(1.0, |(share, _)| share);
        hit.map(|(share, touch)| (touch, motion * (1.0 - share)))
    }

    /// Slides along surfaces and the creases between them. Returns what stopped it, by `stops` or by wedging it.
    fn slide(&mut self, motion: Vector, obstacles: Obstacles, stops: fn(&Self, &Touch) -> bool) -> Option<Touch> {
        let (mut rest, mut former) = (motion, None::<Vector>);
        for _ in 0..TURNS {
            let (touch, left) = self.advance(rest, obstacles)?;
            self.touches.push(touch);
            if stops(self, &touch) {
                return Some(touch);
            }
            rest = left.reject_from_normalized(touch.normal);
            if let Some(former) = former.filter(|former| rest.dot(*former) < -STILL) {
                let crease = former.cross(touch.normal).normalize_or_zero();
                rest = crease * left.dot(crease);
                if rest.dot(motion) <= 0.05 * left.length() * motion.length() {
                    return Some(touch);
                }
            }
            former = Some(touch.normal);
        }
        self.touches.last().copied()
    }

    /// Moves across, up slopes at full speed and along anything steeper as if it were upright. True if it met such a wall.
    fn cross(&mut self, across: Vector) -> bool {
        let (mut rest, mut former) = (across, None::<Vector>);
        for _ in 0..TURNS {
            let Some((touch, left)) = self.advance(rest, Obstacles::All) else { break };
            self.touches.push(touch);
            rest = level(left);
            if self.walkable(touch.normal) {
                rest.y = -rest.dot(touch.normal) / touch.normal.y;
                continue;
            }
            let Some(wall) = level(touch.normal).try_normalize() else { return true };
            rest -= wall * rest.dot(wall).min(0.0);
            if rest.dot(across) <= 0.0 || former.is_some_and(|former| rest.dot(former) < -STILL) {
                return true;
            }
            former = Some(wall);
        }
        former.is_some()
    }

    /// Tries the move again by going up, across and down, and keeps that if it gets further than `blocked`.
    fn step_up(mut self, across: Vector, blocked: Vector) -> Option<(Self, Touch)> {
        let (start, height) = (self.feet, self.character.step_height);
        let floor = self.footing(false).map_or(start.y, |touch| touch.point.y);
        self.advance(Vector::Y * height, Obstacles::All);
        let raised = self.feet.y - start.y;
        self.cross(across);
        self.advance(Vector::NEG_Y * (raised + 2.0 * SLOP), Obstacles::All);
        let ground = self.footing(true)?;
        let further = (self.feet - blocked).dot(across) > 0.01 * across.length_squared();
        // What is light enough to slide at the usual friction is pushed instead.
        let firm = ground.mass.is_none_or(|mass| mass * 5.0 > self.character.push_force);
        (further && firm && ground.point.y - floor <= height + SLOP).then_some((self, ground))
    }

    /// Goes down to ground that is within reach, or stays.
    fn snap(&mut self, reach: f32) -> Option<Touch> {
        let start = self.feet;
        self.advance(Vector::NEG_Y * (reach + 2.0 * SLOP), Obstacles::All);
        let ground = self.footing(false);
        if ground.is_none() {
            self.feet = start;
        }
        ground
    }

    fn fall(&mut self, drop: f32) -> Option<Touch> {
        let stop = self.slide(Vector::Y * drop, Obstacles::All, |walk, _| walk.footing(false).is_some());
        // Wedged between steep surfaces it stands too, or it could never jump out.
        self.footing(false).or(stop)
    }

    /// The flattest thing here that can be stood on.
    fn footing(&self, climbing: bool) -> Option<Touch> {
        let supports = |touch: &Touch| self.walkable(touch.normal) || self.on_stair(touch, climbing);
        self.surroundings.touches(self.feet).filter(supports).max_by(|a, b| a.normal.y.total_cmp(&b.normal.y))
    }

    /// The capsule meets a stair's edge at a steep angle. That holds it if there is a tread beyond and a floor below,
    /// so that it does not hang from the edge of a cliff.
    fn on_stair(&self, touch: &Touch, climbing: bool) -> bool {
        let floor_below = |point: Vector, distance: f32| {
            self.surroundings.surface_below(point, distance).is_some_and(|normal| self.walkable(normal))
        };
        let Character { radius, step_height, .. } = *self.character;
        let beyond = touch.point - level(touch.normal).normalize_or_zero() * 0.01;
        touch.normal.y > 0.02
            && floor_below(beyond + Vector::Y * 0.03, 0.06)
            && (climbing || floor_below(self.feet + Vector::Y * radius, radius + step_height + SLOP))
    }

    /// Ends overlaps. Scenery has the last word, so that a character is never squeezed through it, and loose bodies
    /// give way to the character unless it stands on them.
    fn get_clear(&mut self, ground: Option<Entity>) {
        for only_fixed in [false, true] {
            for _ in 0..TURNS {
                let counts = |touch: &Touch| {
                    touch.gap < -1e-4
                        && (touch.fixed || !only_fixed && (touch.mass.is_none() || ground == Some(touch.entity)))
                };
                let overlaps = self.surroundings.touches(self.feet).filter(counts);
                let Some(touch) = overlaps.min_by(|a, b| a.gap.total_cmp(&b.gap)) else { break };
                // Straight up from a slope and straight out from a steep one: along the normal it would creep.
                let way = match touch.normal {
                    normal if self.walkable(normal) => Vector::Y,
                    normal if normal.y > 0.0 && touch.gap > -2.0 * SLOP => level(normal).normalize_or(normal),
                    normal => normal,
                };
                let push = way * (-touch.gap / way.dot(touch.normal));
                if touch.fixed {
                    self.feet += push;
                } else {
                    self.slide(push, Obstacles::Scenery, |_, _| false);
                }
            }
        }
    }
}
