//! Long sounds, which stay in their files.

use std::path::{self, Path, PathBuf};

use vulkiln_scene::LoadError;

use crate::decoder::{self, Decoder};

/// A sound of any length that is decoded from its file as it plays.
#[derive(Clone, Debug)]
pub struct Music {
    pub(crate) path: PathBuf,
    pub(crate) sample_rate: u32,
    pub(crate) seconds: f64,
}

impl Music {
    /// Checks that a WAV, Ogg Vorbis, FLAC or MP3 file can be played, whatever its name, and measures it.
    ///
    /// # Errors
    /// If it cannot be read, is cut short, or its start cannot be decoded.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        Self::measure(path).map_err(|cause| LoadError::new(path, "", cause))
    }

    fn measure(path: &Path) -> decoder::Result<Self> {
        let mut decoder = Decoder::open(path)?;
        let frames = decoder.count_frames()?;
        decoder.check_length(frames)?;
        let sample_rate = decoder.sample_rate;
        if !decoder.rewound()?.decode(&mut Vec::new())? {
            return Err("it is damaged: none of it can be decoded".into());
        }
        // The game may change its directory before it plays this.
        let path = path::absolute(path).map_err(|error| error.to_string())?;
        Ok(Self { path, sample_rate, seconds: frames as f64 / f64::from(sample_rate) })
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f32 {
        self.seconds as f32
    }
}
