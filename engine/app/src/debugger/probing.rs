//! From a wish to see a pixel to its traces: probes a frame, waits for it without blocking, and traces on a thread.

use std::collections::{HashMap, VecDeque};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use vulkiln_device::{Device, DrawNumber, Features, Painted, PendingProbe, ProbeReport, ProbeRequest};
use vulkiln_live::ProbedStage;
use vulkiln_render::{PixelTrace, trace_fragments};
use vulkiln_shader::probe::WatchLook;

use crate::{Context, Error, Result};

/// A game whose draws are never twice the same gets what there is after this many frames.
const MOST_TRIES: u32 = 4;

/// The traces of one pixel, in the order of drawing.
pub(crate) type Traces = ([u32; 2], Vec<PixelTrace>);

#[derive(Default)]
pub(crate) struct Prober {
    /// The pixel that is wanted, until a frame is probed for it.
    pub wanted: Option<[u32; 2]>,
    /// What the watched value spanned in the last frame that has come back.
    pub watched_range: Option<[f32; 2]>,
    /// The draws that the pixel was last found in.
    draws: Vec<DrawNumber>,
    tries: u32,
    /// While a frame is recorded with the probe on: its pixel.
    recording: Option<Option<[u32; 2]>>,
    frames: VecDeque<(PendingProbe, Option<Question>)>,
    tracer: Option<Tracer>,
}

struct Tracer {
    answer: Receiver<Traces>,
    thread: Option<thread::JoinHandle<bool>>,
}

/// The thread holds on to the driver, and a process must not end while that is being let go. The VM's budget bounds
/// the wait.
impl Drop for Tracer {
    fn drop(&mut self) {
        let _ = self.thread.take().map(thread::JoinHandle::join);
    }
}

struct Question {
    pixel: [u32; 2],
    /// As they were in that frame, whatever has been saved since.
    stages: HashMap<u64, ProbedStage>,
}

impl Prober {
    /// Has users' programs built with probes.
    pub fn start(context: &mut Context) -> Result<Self> {
        if !context.device.capabilities().features.contains(Features::FRAGMENT_STORES) {
            return Err(Error::new("this GPU's fragment shaders cannot write to buffers, which the debugger needs"));
        }
        context.pipelines.set_probing(true);
        Ok(Self::default())
    }

    pub fn stop(self, context: &mut Context) {
        self.frames.into_iter().for_each(|(frame, _)| frame.cancel(&mut context.device));
        context.device.release_probe();
        context.pipelines.set_probing(false);
    }

    /// Whether traces are still to come.
    pub fn is_busy(&self) -> bool {
        self.wanted.is_some() || self.is_answering()
    }

    fn is_answering(&self) -> bool {
        self.tracer.is_some() || self.frames.iter().any(|(_, question)| question.is_some())
    }

    /// Comes before the game draws.
    pub fn begin_frame(&mut self, context: &mut Context, look: Option<WatchLook>) -> Result {
        let may_ask = !self.is_answering() && context.pipelines.is_idle();
        let pixel = self.wanted.take_if(|_| may_ask);
        if pixel.is_some() || look.is_some() {
            context.device.begin_probe(ProbeRequest {
                picture: context.size,
                pixel,
                draws: self.draws.clone(),
                look,
            })?;
            self.recording = Some(pixel);
        }
        Ok(())
    }

    /// Comes after the game has drawn.
    pub fn end_frame(&mut self, context: &mut Context) -> Result<Option<Painted>> {
        let Some(pixel) = self.recording.take() else { return Ok(None) };
        let (frame, painted) = context.device.end_probe()?;
        self.frames
            .push_back((frame, pixel.map(|pixel| Question { pixel, stages: context.pipelines.probed_stages() })));
        Ok(Some(painted))
    }

    /// Takes in the frames that have finished; with `wait`, all of them.
    pub fn collect(&mut self, device: &mut Device, wait: bool) -> Result {
        while let Some((frame, _)) = self.frames.front()
            && (wait || frame.is_ready(device)?)
            && let Some((frame, question)) = self.frames.pop_front()
        {
            let report = frame.finish(device)?;
            self.watched_range = report.watched_range;
            question.map(|question| self.answer(report, question)).transpose()?;
        }
        Ok(())
    }

    fn answer(&mut self, report: ProbeReport, Question { pixel, stages }: Question) -> Result {
        self.draws = report.fragments.iter().map(|fragment| fragment.draw).collect();
        self.tries += 1;
        if self.tries < MOST_TRIES && report.fragments.iter().any(|fragment| fragment.resources.is_none()) {
            self.wanted.get_or_insert(pixel);
            return Ok(());
        }
        let (sender, answer) = mpsc::channel();
        let trace = move || sender.send((pixel, trace_fragments(report, &stages))).is_ok();
        let thread = Some(thread::Builder::new().name("vulkiln trace".into()).spawn(trace)?);
        (self.tracer, self.tries) = (Some(Tracer { answer, thread }), 0);
        Ok(())
    }

    /// The traces, if they are ready within this time.
    pub fn take_traces(&mut self, patience: Duration) -> Result<Option<Traces>> {
        let Some(tracer) = self.tracer.take() else { return Ok(None) };
        match tracer.answer.recv_timeout(patience) {
            Ok(traces) => return Ok(Some(traces)),
            Err(RecvTimeoutError::Timeout) => self.tracer = Some(tracer),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::new("the trace crashed, which is a bug in Vulkiln"));
            }
        }
        Ok(None)
    }
}
