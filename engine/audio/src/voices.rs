//! All the playing sounds, and the choice of which are heard.

use crate::mixer::Mixer;
use crate::voice::Voice;

/// How many sounds are mixed at once.
pub(crate) const MOST_HEARD: usize = 64;
/// How many sounds can play at once, heard or not.
const MOST_PLAYING: usize = 1024;

/// Names one playing of a sound. Dropping it does not stop the sound, and using it after the end does nothing.
/// The default names no sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Playing(u64);

#[derive(Default)]
pub(crate) struct Voices {
    /// From the oldest to the newest.
    list: Vec<(Playing, Voice)>,
    last: u64,
    /// Indices into `list`, kept to save an allocation in each frame.
    ranking: Vec<usize>,
}

impl Voices {
    pub(crate) fn add(&mut self, voice: Voice) -> Playing {
        if self.list.len() == MOST_PLAYING {
            let worth = |voice: &Voice| (voice.is_playing(), voice.is_music(), voice.loops());
            let least = (0..MOST_PLAYING).min_by_key(|&index| worth(&self.list[index].1));
            self.list.remove(least.unwrap_or(0));
        }
        self.last += 1;
        self.list.push((Playing(self.last), voice));
        Playing(self.last)
    }

    fn index(&self, playing: Playing) -> Option<usize> {
        self.list.binary_search_by_key(&playing.0, |(id, _)| id.0).ok()
    }

    pub(crate) fn get(&self, playing: Playing) -> Option<&Voice> {
        self.index(playing).map(|index| &self.list[index].1)
    }

    pub(crate) fn change(&mut self, playing: Playing, change: impl FnOnce(&mut Voice)) {
        if let Some(index) = self.index(playing) {
            change(&mut self.list[index].1);
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Voice> {
        self.list.iter().map(|(_, voice)| voice)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Voice> {
        self.list.iter_mut().map(|(_, voice)| voice)
    }

    /// Mixes the voices with the best claims, the newer among equals, and no others.
    pub(crate) fn sound(&mut self, mixer: &mut dyn Mixer) {
        let Self { list, ranking, .. } = self;
        ranking.clear();
        ranking.extend(0..list.len());
        if list.len() > MOST_HEARD {
            let priority = |index: usize| list[index].1.priority();
            ranking.select_nth_unstable_by(MOST_HEARD, |&a, &b| priority(b).total_cmp(&priority(a)).then(b.cmp(&a)));
        }
        for (rank, &index) in ranking.iter().enumerate() {
            if rank < MOST_HEARD { list[index].1.sound(mixer) } else { list[index].1.silence() }
        }
    }

    pub(crate) fn remove_gone(&mut self) {
        self.list.retain(|(_, voice)| !voice.is_gone());
    }
}
