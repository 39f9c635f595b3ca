//! Runs both engines on each load, one after the other in one Xvfb, and prints the ratios. See `run`.

use std::error::Error;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use image::RgbImage;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};
use x11rb::rust_connection::RustConnection;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const SIZE: [u16; 2] = [1280, 720];
const FLAGS: &str = "--size 1280x720 --msaa 1 --no-ao --no-bloom --no-ui --no-vsync --frames";
const MOTIONS: &str = "still camera objects";
const CACHE: &str = "XDG_CACHE_HOME";
const TARGET: f64 = 0.5;

/// A process that ends with its handle.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Bench {
    screen: RustConnection,
    display: String,
    out: PathBuf,
    _server: Process,
}

#[derive(Clone, Copy)]
struct Figures {
    median: f64,
    mean: f64,
    megabytes: f64,
    /// Milliseconds of CPU time in a frame: of all threads, and of the engine's own where it names them.
    cpu: [f64; 2],
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [command, ours, bevy, out, loads @ ..] = &arguments[..] else { return Err("see benches/frames/run".into()) };
    let setting = |name, default: &str| env::var(name).unwrap_or_else(|_| default.to_owned());
    let (bench, frames, motions) = (Bench::new(out)?, setting("FRAMES", "60"), setting("MOTIONS", MOTIONS));
    let mut all_met = true;
    println!("Each pair is Vulkiln / Bevy.");
    for load in loads {
        let play = |program: &Path, motion: &str| bench.play(bench.command(program).arg(load).args([motion, &frames]));
        println!("{}", load.file_stem().unwrap_or_default().display());
        match load.to_str() {
            Some("bodies" | "particles") => {
                let Figures { median, mean, megabytes, cpu } = play(ours, "objects")?;
                println!("  {:8} median ms {median:4.0}   mean ms {mean:4.0}   peak MB {megabytes:4.0}", "objects");
                println!("{}", cpu_line(cpu));
            }
            Some("sprites" | "characters") => {
                bench.compare_starts([ours, bevy], load)?;
                all_met &= report("objects", play(ours, "objects")?, play(bevy, "objects")?, false);
            }
            _ => {
                if motions.contains("still") {
                    bench.compare_starts([ours, bevy], load)?;
                }
                for motion in motions.split_whitespace() {
                    let (our_figures, their_figures) = (play(ours, motion)?, play(bevy, motion)?);
                    all_met &= report(motion, our_figures, their_figures, true);
                    if motion == "still" {
                        let figures =
                            bench.view(bench.command(command).env(CACHE, bench.cache_of(ours)), load, &frames)?;
                        all_met &=
                            report("run", figures, Figures { mean: their_figures.median, ..their_figures }, true);
                    }
                }
            }
        }
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn report(title: &str, ours: Figures, theirs: Figures, memory_counts: bool) -> bool {
    let pairs = [(ours.median, theirs.median), (ours.mean, theirs.mean), (ours.megabytes, theirs.megabytes)];
    let [median, mean, memory] =
        pairs.map(|(ours, theirs)| format!("{ours:4.0} / {theirs:4.0} = {:.2}", ours / theirs));
    let met = pairs[..if memory_counts { 3 } else { 2 }].iter().all(|(ours, theirs)| ours / theirs <= TARGET);
    println!(
        "  {title:8} median ms {median}   mean ms {mean}   peak MB {memory}   {}",
        if met { "met" } else { "MISSED" }
    );
    if ours.cpu[0] > 0.0 {
        println!("{} / {:.0} = {:.2}", cpu_line(ours.cpu), theirs.cpu[0], ours.cpu[0] / theirs.cpu[0]);
    }
    met
}

fn cpu_line([all, engine]: [f64; 2]) -> String {
    format!("{:11}CPU ms: engine {engine:.1} + driver {:.0} = {all:.0}", "", all - engine)
}

impl Bench {
    fn new(out: &Path) -> Result<Self> {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-screen", "0"]);
        let mut server = Process(command.arg(format!("{}x{}x24", SIZE[0], SIZE[1])).stdout(Stdio::piped()).spawn()?);
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().ok_or("no output")?).read_line(&mut number)?;
        let display = format!(":{}", number.trim());
        fs::create_dir_all(out)?;
        Ok(Self {
            screen: RustConnection::connect(Some(&display))?.0,
            display,
            out: out.canonicalize()?,
            _server: server,
        })
    }

    fn cache_of(&self, program: &Path) -> PathBuf {
        self.out.join("caches").join(program.file_name().unwrap_or_default())
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("RUST_LOG", "error");
        command.env(CACHE, self.cache_of(program)).stdout(Stdio::piped());
        command
    }

    /// Runs a command to its end, and returns what it printed and its peak memory in megabytes.
    fn finish(&self, command: &mut Command) -> Result<(String, f64)> {
        let (mut process, mut peak, mut output) = (Process(command.spawn()?), 0.0, String::new());
        let status = loop {
            let text = fs::read_to_string(format!("/proc/{}/status", process.0.id())).unwrap_or_default();
            let line = text.lines().find_map(|line| line.strip_prefix("VmHWM:"));
            peak = line.and_then(|line| line.split_whitespace().next()?.parse().ok()).unwrap_or(peak);
            match process.0.try_wait()? {
                Some(status) => break status,
                None => thread::sleep(Duration::from_millis(50)),
            }
        };
        process.0.stdout.take().ok_or("no output")?.read_to_string(&mut output)?;
        if status.success() { Ok((output, peak / 1024.0)) } else { Err(format!("{command:?}: {status}").into()) }
    }

    fn play(&self, command: &mut Command) -> Result<Figures> {
        let (output, megabytes) = self.finish(command)?;
        let numbers: Vec<f64> = output.split_whitespace().map_while(|word| word.parse().ok()).collect();
        let [median, mean, all, engine] = numbers[..] else { return Err("the program printed no times".into()) };
        Ok(Figures { median, mean, megabytes, cpu: [all, engine] })
    }

    /// `vulkiln run`, whose figures are medians.
    fn view(&self, command: &mut Command, scene: &Path, frames: &str) -> Result<Figures> {
        let stats = self.out.join("stats.json");
        command.arg("run").arg(scene).args(FLAGS.split(' ')).arg(frames).arg("--stats").arg(&stats);
        let (_, megabytes) = self.finish(command)?;
        let figures: serde_json::Value = serde_json::from_slice(&fs::read(stats)?)?;
        let median = figures["frame_ms"].as_f64().ok_or("no frame was measured")?;
        Ok(Figures { median, mean: median, megabytes, cpu: [0.0; 2] })
    }

    fn compare_starts(&self, [ours, bevy]: [&Path; 2], load: &Path) -> Result {
        let ([cold, warm], [their_cold, their_warm]) = (self.starts(ours, load)?, self.starts(bevy, load)?);
        println!("  first complete frame {cold:.2} / {their_cold:.2} s cold, {warm:.2} / {their_warm:.2} s warm");
        Ok(())
    }

    /// The seconds until the screen shows the picture that it then keeps, with empty caches and then with full ones.
    /// It saves that picture.
    fn starts(&self, program: &Path, scene: &Path) -> Result<[f64; 2]> {
        let _ = fs::remove_dir_all(self.cache_of(program));
        fs::create_dir_all(self.cache_of(program))?;
        let start = || self.command(program).arg(scene).args(["still", "11"]).spawn().map(Process);
        let (began, mut process, mut last) = (Instant::now(), start()?, None);
        let mut newest = (Vec::new(), 0.0);
        while process.0.try_wait()?.is_none() {
            let (sample, seconds) = (self.sample()?, began.elapsed().as_secs_f64());
            // A sample counts once it comes twice, since one that is taken while the window closes is torn.
            if sample != newest.0 {
                newest = (sample, seconds);
            } else if sample.iter().any(|&byte| byte != 0) {
                last = Some(newest.clone());
            }
        }
        let (complete, cold) = last.ok_or("nothing was shown")?;
        let (began, mut process) = (Instant::now(), start()?);
        while self.sample()? != complete {
            process.0.try_wait()?.map_or(Ok(()), |_| Err("the second start showed another picture"))?;
        }
        let warm = began.elapsed().as_secs_f64();
        let [scene, program] = [scene, program].map(|path| path.file_stem().unwrap_or_default().display());
        let picture = RgbImage::from_raw(SIZE[0].into(), SIZE[1].into(), self.rows(0, SIZE[1])?);
        picture.ok_or("the screen has another size")?.save(self.out.join(format!("{scene}-{program}.png")))?;
        Ok([cold, warm])
    }

    /// Some rows of the screen, after a pause that leaves the cores to the program.
    fn sample(&self) -> Result<Vec<u8>> {
        thread::sleep(Duration::from_millis(15));
        Ok((45..SIZE[1]).step_by(90).map(|row| self.rows(row, 1)).collect::<Result<Vec<_>>>()?.concat())
    }

    fn rows(&self, first: u16, count: u16) -> Result<Vec<u8>> {
        let root = self.screen.setup().roots[0].root;
        let reply = self.screen.get_image(ImageFormat::Z_PIXMAP, root, 0, first as i16, SIZE[0], count, !0)?.reply()?;
        Ok(reply.data.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect())
    }
}
