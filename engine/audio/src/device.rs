//! The system's sound device.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::thread::{self, JoinHandle};

use kira::AudioManager;
use kira::backend::cpal::CpalBackend;

use crate::mixer::{self, Mixer};
use crate::player::Player;
use crate::stream::Stream;

pub(crate) struct Device(AudioManager<CpalBackend>);

pub(crate) type Opening = JoinHandle<Result<Box<Device>, String>>;

impl Device {
    /// Opens the default device on a thread, since a sound server can take seconds to answer.
    pub(crate) fn open() -> Result<Opening, String> {
        if cfg!(target_os = "linux") && !alsa_may_have_output(Path::new("/"), |name| env::var_os(name)) {
            return Err("no sound device was found".into());
        }
        let open = || match mixer::manager(Default::default()) {
            Ok(manager) => Ok(Box::new(Self(manager))),
            Err(error) => Err(format!("the sound device could not be opened ({error})")),
        };
        thread::Builder::new().name("open sound".into()).spawn(open).map_err(|error| error.to_string())
    }
}

impl Mixer for Device {
    fn start(&mut self, player: Player, stream: Option<Stream>) -> bool {
        let started = self.0.play(player).is_ok();
        if started && let Some(stream) = stream {
            stream.spawn();
        }
        started
    }
}

/// With nothing to play on, ALSA prints a screenful of errors. So it is asked only if there is a card, a sound server,
/// or a configuration that may name something else.
fn alsa_may_have_output(root: &Path, variable: impl Fn(&str) -> Option<OsString>) -> bool {
    let is_playback = |name: OsString| name.to_str().is_some_and(|name| name.starts_with("pcm") && name.ends_with('p'));
    let has_card =
        fs::read_dir(root.join("dev/snd")).is_ok_and(|nodes| nodes.flatten().any(|node| is_playback(node.file_name())));
    let any_in = |folder: &Path, files: &[&str]| files.iter().any(|file| folder.join(file).exists());
    let any_under = |name, files: &[&str]| variable(name).is_some_and(|folder| any_in(folder.as_ref(), files));
    let overrides =
        ["PULSE_SERVER", "PULSE_RUNTIME_PATH", "PIPEWIRE_REMOTE", "PIPEWIRE_RUNTIME_DIR", "ALSA_CONFIG_PATH"];
    has_card
        || overrides.into_iter().any(|name| variable(name).is_some())
        || any_under("XDG_RUNTIME_DIR", &["pulse/native", "pipewire-0"])
        || any_under("XDG_CONFIG_HOME", &["alsa/asoundrc", "pulse/client.conf"])
        || any_under("HOME", &[".asoundrc", ".config/alsa/asoundrc", ".config/pulse/client.conf"])
        || any_in(root, &["etc/asound.conf", "run/pulse/native", "run/pipewire/pipewire-0"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alsa_is_asked_only_when_something_could_answer() {
        let asked = |file: &str, set: &str| {
            let root = tempfile::tempdir().unwrap();
            let file = root.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
            alsa_may_have_output(root.path(), |name| (name == set).then(|| root.path().join("user").into()))
        };
        assert!(!asked("dev/snd/timer", "HOME"));
        assert!(!asked("dev/snd/pcmC0D0c", "XDG_RUNTIME_DIR"));
        assert!(asked("dev/snd/pcmC0D0p", ""));
        assert!(asked("user/pipewire-0", "XDG_RUNTIME_DIR"));
        assert!(asked("user/pulse/native", "XDG_RUNTIME_DIR"));
        assert!(asked("user/.asoundrc", "HOME"));
        assert!(asked("nothing", "PULSE_SERVER"));
    }
}
