//! Reads a sound file, a packet at a time.

use std::fs::{self, File};
use std::io::{ErrorKind, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use crate::{SAMPLE_RATES, valid_sample};

/// A failure is its cause, without the file's name.
pub(crate) type Result<T> = std::result::Result<T, String>;

const UNKNOWN_FORMAT: &str = "not a WAV, Ogg Vorbis, FLAC or MP3 file";

pub(crate) struct Decoder {
    reader: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    /// The length that a lossy format states may differ a little from what it decodes to.
    exact_length: bool,
    pub(crate) stated_frames: Option<u64>,
    pub(crate) sample_rate: u32,
    pub(crate) channels: usize,
}

impl Decoder {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        // A pipe would block for ever.
        let metadata = fs::metadata(path).map_err(|error| error.to_string())?;
        if !metadata.is_file() {
            return Err("it is not a file".into());
        }
        if metadata.len() == 0 {
            return Err("the file is empty".into());
        }
        let file = File::open(path).map_err(|error| error.to_string())?;
        Self::read(MediaSourceStream::new(Box::new(file), Default::default()))
    }

    /// Starts again on the same open file. Unlike a seek, this gives the same samples as the first time in every format.
    pub(crate) fn rewound(self) -> Result<Self> {
        let mut source = self.reader.into_inner();
        source.rewind().map_err(|error| error.to_string())?;
        Self::read(source)
    }

    fn read(source: MediaSourceStream<'static>) -> Result<Self> {
        let probe = symphonia::default::get_probe();
        let reader =
            guarded(|| probe.probe(&Hint::new(), source, Default::default(), Default::default())).map_err(|error| {
                match error {
                    Error::Unsupported(what) if what.contains("probe") => UNKNOWN_FORMAT.into(),
                    other => describe(other),
                }
            })?;
        let track = reader.default_track(TrackType::Audio).ok_or(UNKNOWN_FORMAT)?;
        let Some(CodecParameters::Audio(parameters)) = &track.codec_params else { return Err(UNKNOWN_FORMAT.into()) };
        let sample_rate = parameters.sample_rate.unwrap_or(0);
        if !SAMPLE_RATES.contains(&sample_rate) {
            let (least, most) = SAMPLE_RATES.into_inner();
            return Err(format!("its sample rate is {sample_rate} Hz; it must be from {least} to {most}"));
        }
        let channels = parameters.channels.as_ref().map_or(0, |channels| channels.count());
        if !(1..=2).contains(&channels) {
            return Err(format!("it has {channels} channels; it must be mono or stereo"));
        }
        // An MP3 without an encoder's header only has a guess at its length, and must not be trimmed to that.
        let is_guess = parameters.codec == CODEC_ID_MP3 && track.delay.is_none();
        let options = AudioDecoderOptions::default().gapless(!is_guess);
        let codec = guarded(|| symphonia::default::get_codecs().make_audio_decoder(parameters, &options))
            .map_err(|error| format!("{}; use PCM WAV, Ogg Vorbis, FLAC or MP3", describe(error)))?;
        let exact_length = ![CODEC_ID_MP3, CODEC_ID_VORBIS].contains(&parameters.codec);
        let (track, stated_frames) = (track.id, track.num_frames.filter(|_| !is_guess));
        Ok(Self { reader, codec, track, exact_length, stated_frames, sample_rate, channels })
    }

    fn next_packet(&mut self) -> Result<Option<Packet>> {
        loop {
            match guarded(|| self.reader.next_packet()) {
                Ok(Some(packet)) if packet.track_id != self.track => {}
                Ok(packet) => return Ok(packet),
                // Of chained Ogg streams only the first plays. `check_length` judges an early end.
                Err(Error::ResetRequired) => return Ok(None),
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
                Err(error) => return Err(describe(error)),
            }
        }
    }

    /// Replaces `samples` with the next few, interleaved. At the end it leaves none, and returns false.
    pub(crate) fn decode(&mut self, samples: &mut Vec<f32>) -> Result<bool> {
        samples.clear();
        while let Some(packet) = self.next_packet()? {
            let decoded = guarded(|| {
                let buffer = self.codec.decode(&packet)?;
                if buffer.num_planes() != self.channels {
                    return Err(Error::Unsupported("a change in the number of channels"));
                }
                buffer.copy_to_vec_interleaved(samples);
                Ok(())
            });
            match decoded {
                Ok(()) if !samples.is_empty() => break,
                // Players skip a bad packet: tags in the middle of an MP3 look like one.
                Ok(()) | Err(Error::DecodeError(_)) => samples.clear(),
                Err(error) => return Err(describe(error)),
            }
        }
        samples.iter_mut().for_each(|sample| *sample = valid_sample(*sample));
        Ok(!samples.is_empty())
    }

    /// Counts the frames up to the end, without decoding them.
    pub(crate) fn count_frames(&mut self) -> Result<u64> {
        let mut frames = 0u64;
        while let Some(packet) = self.next_packet()? {
            frames = frames.saturating_add(packet.dur.get());
        }
        // The packets of an MP3 count the encoder's padding too.
        Ok(self.stated_frames.map_or(frames, |stated| frames.min(stated)))
    }

    /// Refuses a file that gave nothing, or less than it promised, as one does that is still being written.
    pub(crate) fn check_length(&self, frames: u64) -> Result<()> {
        match self.stated_frames {
            Some(stated) if self.exact_length && frames < stated => {
                Err(format!("it is cut short or damaged: its header promises {stated} frames"))
            }
            _ if frames == 0 => Err("it holds no sound".into()),
            _ => Ok(()),
        }
    }
}

/// A decoder that panics on a damaged file must not take the game with it.
fn guarded<T>(work: impl FnOnce() -> std::result::Result<T, Error>) -> std::result::Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::LimitError("the decoder failed")))
}

fn describe(error: Error) -> String {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => "it is cut short".into(),
        Error::DecodeError(what) | Error::LimitError(what) => format!("it is damaged ({what})"),
        Error::Unsupported(what) => format!("its encoding is not supported ({what})"),
        other => other.to_string(),
    }
}
