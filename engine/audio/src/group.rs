//! Sounds that are turned down or paused together.

/// Sounds that share a volume and a pause. Groups with the same name are the same group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group(&'static str);

impl Group {
    /// Every sound, whatever its own group.
    pub const MASTER: Self = Self("master");
    /// Where music goes unless told otherwise.
    pub const MUSIC: Self = Self("music");
    /// Where other sounds go unless told otherwise.
    pub const EFFECTS: Self = Self("effects");

    /// A group of the game's own, beneath the master.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// Its name, for a menu or a settings file.
    pub const fn name(self) -> &'static str {
        self.0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub(crate) volume: f32,
    pub(crate) paused: bool,
}

impl Setting {
    const NEUTRAL: Self = Self { volume: 1.0, paused: false };
}

/// The groups that a game has changed, which are few.
#[derive(Default)]
pub(crate) struct Groups(Vec<(Group, Setting)>);

impl Groups {
    pub(crate) fn get(&self, group: Group) -> Setting {
        self.0.iter().find(|(other, _)| *other == group).map_or(Setting::NEUTRAL, |(_, setting)| *setting)
    }

    pub(crate) fn get_mut(&mut self, group: Group) -> &mut Setting {
        let index = self.0.iter().position(|(other, _)| *other == group).unwrap_or_else(|| {
            self.0.push((group, Setting::NEUTRAL));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    /// The group's setting together with the master's.
    pub(crate) fn combined(&self, group: Group) -> Setting {
        let master = self.get(Group::MASTER);
        let own = if group == Group::MASTER { Setting::NEUTRAL } else { self.get(group) };
        Setting { volume: master.volume * own.volume, paused: master.paused || own.paused }
    }
}
