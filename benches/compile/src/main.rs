//! Times warm, in-process compiles of a folder of shaders beside glslang and naga.

mod compilers;
mod corpus;

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use vulkiln_shader::Optimization;

use compilers::{Compile, Peer};
use corpus::Shader;

/// Times warm, in-process compiles of a folder of shaders beside glslang and naga.
#[derive(Parser)]
#[command(name = "benches/compile/run")]
struct Arguments {
    /// Searched for .vert, .frag and the like, and for RetroArch's .slang
    folder: PathBuf,
    /// Only files whose path contains this
    #[arg(long = "match", default_value = "")]
    part: String,
    /// Only every Nth file
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    /// Passes over the shaders; each shader's shortest time counts
    #[arg(long, default_value = "5")]
    rounds: NonZeroUsize,
    /// With no value, Vulkiln runs alone, for profiling
    #[arg(long, value_delimiter = ',', num_args = 0.., default_value = "glslang,glslang-opt,naga")]
    peers: Vec<Peer>,
    /// List this many of the shaders on which Vulkiln does worst against the first peer
    #[arg(long, value_name = "N", default_value_t = 0)]
    worst: usize,
}

struct Contender {
    name: &'static str,
    /// The index of the Vulkiln that does the same work.
    rival: usize,
    compile: Compile,
    /// For each shader; `None` where it is refused.
    samples: Vec<Option<Sample>>,
}

#[derive(Clone, Copy)]
struct Sample {
    time: Duration,
    instructions: usize,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let shaders = match corpus::load(&arguments.folder, &arguments.part, arguments.every.get()) {
        Ok(shaders) if !shaders.is_empty() => shaders,
        result => {
            let cause = result.err().map_or("it holds no shaders".into(), |error| error.to_string());
            eprintln!("error: cannot use {}: {cause}", arguments.folder.display());
            return ExitCode::FAILURE;
        }
    };
    let ours = [("vulkiln", Optimization::None), ("vulkiln -O", Optimization::Speed)];
    let ours = ours.into_iter().enumerate().map(|(rival, (name, level))| (name, rival, compilers::vulkiln(level)));
    let peers = arguments.peers.iter().map(|&peer| (peer.name(), usize::from(peer == Peer::GlslangOpt), peer.start()));
    let warm_up = |(name, rival, compile)| Contender::warm_up(name, rival, compile, &shaders);
    let mut contenders: Vec<_> = ours.chain(peers).map(warm_up).collect();
    // Compilers take turns, so that a change in the machine's load meets them all. No shader is compiled twice in a
    // row, which would teach the branch predictor that one file.
    for _ in 0..arguments.rounds.get() {
        contenders.iter_mut().for_each(|contender| contender.time(&shaders));
    }
    let bytes: usize = shaders.iter().map(|shader| shader.text.len()).sum();
    println!("{} shaders, {} KiB; the shortest of {} rounds\n", shaders.len(), bytes >> 10, arguments.rounds);
    print_table(&contenders);
    if let [_, _, peer, ..] = contenders.as_slice() {
        let ours = &contenders[peer.rival];
        let mut ratios: Vec<_> =
            pairs(ours, peer).map(|(index, ours, theirs)| (speedup(ours, theirs), index)).collect();
        ratios.sort_by(|left, right| left.0.total_cmp(&right.0));
        for (ratio, index) in ratios.into_iter().take(arguments.worst) {
            println!("{ratio:6.1}x  {} ({})", shaders[index].path.display(), shaders[index].stage);
        }
    }
    ExitCode::SUCCESS
}

impl Contender {
    fn warm_up(name: &'static str, rival: usize, mut compile: Compile, shaders: &[Shader]) -> Contender {
        let sample = |words: Vec<u32>| Sample { time: Duration::MAX, instructions: instructions_in_functions(&words) };
        let samples = shaders.iter().map(|shader| compile(shader).map(sample)).collect();
        Contender { name, rival, compile, samples }
    }

    fn time(&mut self, shaders: &[Shader]) {
        for (shader, sample) in shaders.iter().zip(&mut self.samples) {
            let Some(sample) = sample else { continue };
            let start = Instant::now();
            black_box((self.compile)(black_box(shader)));
            sample.time = sample.time.min(start.elapsed());
        }
    }
}

fn print_table(contenders: &[Contender]) {
    println!("| compiler | accepts | median µs | mean µs | both accept | Vulkiln's speed | Vulkiln's instructions |");
    println!("| --- | --: | --: | --: | --: | --: | --: |");
    for contender in contenders {
        let mut times: Vec<_> =
            contender.samples.iter().flatten().map(|sample| sample.time.as_secs_f64() * 1e6).collect();
        times.sort_by(f64::total_cmp);
        let median = times.get(times.len() / 2).copied().unwrap_or(f64::NAN);
        let both = || pairs(&contenders[contender.rival], contender);
        println!(
            "| {} | {} | {median:.1} | {:.1} | {} | {:.1}x | {:.2}x |",
            contender.name,
            times.len(),
            geometric_mean(times.iter().copied()),
            both().count(),
            geometric_mean(both().map(|(_, ours, theirs)| speedup(ours, theirs))),
            geometric_mean(both().map(|(_, ours, theirs)| ours.instructions as f64 / theirs.instructions as f64)),
        );
    }
    println!("\nMeans are geometric. Ratios are per shader, over those that both accept; -O is compared with -O.");
}

/// The shaders that both accept, by index.
fn pairs<'a>(ours: &'a Contender, peer: &'a Contender) -> impl Iterator<Item = (usize, Sample, Sample)> + 'a {
    ours.samples
        .iter()
        .zip(&peer.samples)
        .enumerate()
        .filter_map(|(index, (&ours, &theirs))| Some((index, ours?, theirs?)))
}

fn speedup(ours: Sample, theirs: Sample) -> f64 {
    theirs.time.div_duration_f64(ours.time)
}

fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value.ln()));
    f64::exp(sum / count)
}

/// Counts from the first `OpFunction` on.
fn instructions_in_functions(words: &[u32]) -> usize {
    const HEADER_WORDS: usize = 5;
    const OP_FUNCTION: u32 = 54;
    let starts =
        std::iter::successors(Some(HEADER_WORDS), |&start| Some(start + (words.get(start)? >> 16).max(1) as usize));
    starts.map_while(|start| words.get(start)).skip_while(|&word| word & 0xFFFF != OP_FUNCTION).count()
}
