//! Polygons and polylines as quads, with an edge one pixel wide over which they fade out.

use glam::Vec2;

/// A point in pixels, and how much of it is covered.
pub(super) type Corner = (Vec2, f32);

/// A path in pixels, and the memory to work on it.
#[derive(Default)]
pub(super) struct Path {
    points: Vec<Vec2>,
    closed: bool,
    /// Each point's neighbours among those that ear clipping has left.
    links: Vec<[usize; 2]>,
    /// The points that were not convex at first. Only they can lie within an ear.
    dents: Vec<usize>,
}

impl Path {
    /// Returns false if there is nothing to draw.
    pub fn set(&mut self, points: impl Iterator<Item = Vec2>, closed: bool) -> bool {
        let same = |a: Vec2, b: Vec2| a.abs_diff_eq(b, 1e-3);
        self.closed = closed;
        self.points.clear();
        self.points.extend(points);
        self.points.dedup_by(|a, b| same(*a, *b));
        if closed && matches!(self.points[..], [first, .., last] if same(first, last)) {
            self.points.pop();
        }
        self.points.len() >= 2 && self.points.iter().all(|point| point.length_squared().is_finite())
    }

    /// The directions in which the path reaches and leaves a point.
    fn directions(&self, index: usize) -> [Vec2; 2] {
        let (count, at) = (self.points.len(), self.points[index]);
        let arriving = (at - self.points[(index + count - 1) % count]).normalize_or(Vec2::X);
        let leaving = (self.points[(index + 1) % count] - at).normalize_or(Vec2::X);
        match self.closed {
            false if index == 0 => [leaving; 2],
            false if index == count - 1 => [arriving; 2],
            _ => [arriving, leaving],
        }
    }

    pub fn fill(&mut self, mut emit: impl FnMut([Corner; 4])) {
        let (count, first) = (self.points.len(), self.points[0]);
        let area: f32 = self.points.windows(2).map(|pair| (pair[0] - first).perp_dot(pair[1] - first)).sum();
        if count < 3 || area == 0.0 {
            return;
        } else if area < 0.0 {
            self.points.reverse();
        }
        let edge = |path: &Self, index: usize| {
            let inward = mitre(path.directions(index)).clamp_length_max(4.0) * 0.5;
            [(path.points[index] + inward, 1.0), (path.points[index] - inward, 0.0)]
        };
        for index in 0..count {
            let ([inner, outer], [next_inner, next_outer]) = (edge(self, index), edge(self, (index + 1) % count));
            emit([inner, outer, next_outer, next_inner]);
        }
        self.clip_ears(|path, triangle| {
            let [a, b, c] = triangle.map(|index| edge(path, index)[0]);
            emit([a, b, c, c]);
        });
    }

    fn clip_ears(&mut self, mut emit: impl FnMut(&Self, [usize; 3])) {
        let count = self.points.len();
        self.links.clear();
        self.links.extend((0..count).map(|index| [(index + count - 1) % count, (index + 1) % count]));
        self.dents.clear();
        self.dents.extend((0..count).filter(|&index| {
            let [before, after] = self.links[index].map(|other| self.points[other]);
            turn(before, self.points[index], after) <= 0.0
        }));
        let (mut left, mut at, mut refused) = (count, 0, 0);
        while left >= 3 {
            let [before, after] = self.links[at];
            // Edges that cross can leave no ear. The rest is then cut up as it comes.
            if refused > left || self.is_ear([before, at, after]) {
                emit(self, [before, at, after]);
                (self.links[before][1], self.links[after][0]) = (after, before);
                refused = if refused > left { refused } else { 0 };
                left -= 1;
                // Passing over a point keeps the triangles from becoming a fan of slivers.
                at = self.links[after][1];
            } else {
                (at, refused) = (after, refused + 1);
            }
        }
    }

    fn is_ear(&self, corners: [usize; 3]) -> bool {
        let [a, b, c] = corners.map(|index| self.points[index]);
        let is_left = |index: usize| self.links[self.links[index][0]][1] == index;
        let is_inside = |point: Vec2| {
            ![a, b, c].contains(&point) && turn(a, b, point).min(turn(b, c, point)).min(turn(c, a, point)) >= 0.0
        };
        let bend = turn(a, b, c);
        bend == 0.0 || bend > 0.0 && !self.dents.iter().any(|&dent| is_inside(self.points[dent]) && is_left(dent))
    }

    pub fn stroke(&self, width: f32, mut emit: impl FnMut([Corner; 4])) {
        // A line thinner than a pixel is fainter instead.
        let (half, strength) = (width.max(1.0) / 2.0, width.min(1.0));
        let mut previous: Option<[Corner; 4]> = None;
        let mut cross = |center: Vec2, across: Vec2, strength: f32| {
            let steps = [(-half - 0.5, 0.0), (0.5 - half, strength), (half - 0.5, strength), (half + 0.5, 0.0)];
            let section = steps.map(|(offset, covered)| (center + across * offset, covered));
            if let Some(last) = previous.replace(section) {
                (0..3).for_each(|band| emit([last[band], last[band + 1], section[band + 1], section[band]]));
            }
        };
        let count = self.points.len();
        for step in 0..if self.closed { count + 1 } else { count } {
            let (point, directions @ [arriving, leaving]) = (self.points[step % count], self.directions(step % count));
            if !self.closed && (step == 0 || step == count - 1) {
                let strengths = if step == 0 { [0.0, strength] } else { [strength, 0.0] };
                cross(point - leaving / 2.0, leaving.perp(), strengths[0]);
                cross(point + leaving / 2.0, leaving.perp(), strengths[1]);
            } else if arriving.dot(leaving) > SHARPEST_MITRE {
                cross(point, mitre(directions), strength);
            } else {
                if step > 0 {
                    cross(point, arriving.perp(), strength);
                }
                cross(point, leaving.perp(), strength);
            }
        }
    }
}

/// The cosine of the turn at which a mitre is four times as long as the line is wide. Sharper ones are bevelled.
const SHARPEST_MITRE: f32 = -0.875;

/// The offset from a point that is one unit to the right of both its edges, as seen with Y down.
fn mitre([arriving, leaving]: [Vec2; 2]) -> Vec2 {
    (arriving + leaving).perp() / (1.0 + arriving.dot(leaving)).max(1e-6)
}

fn turn(a: Vec2, b: Vec2, c: Vec2) -> f32 {
    (b - a).perp_dot(c - b)
}
