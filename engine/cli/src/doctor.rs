//! `vulkiln doctor`.

use std::io::Write;
use std::process::ExitCode;

use vulkiln_app::{Checkup, Gpu};
use vulkiln_device::{Error, GpuKind};

/// What to install, for Debian and Ubuntu, Fedora, and Arch.
type Packages = [&'static str; 3];

const LOADER: Packages =
    ["libvulkan1 mesa-vulkan-drivers", "vulkan-loader mesa-vulkan-drivers", "vulkan-icd-loader vulkan-swrast"];
const DRIVER: Packages = ["mesa-vulkan-drivers", "mesa-vulkan-drivers", "vulkan-radeon, vulkan-intel or vulkan-swrast"];
const WINDOW_LIBRARIES: Packages = [
    "libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libwayland-client0",
    "libX11-xcb libXcursor libXi libxkbcommon-x11 libwayland-client",
    "libxcursor libxi libxkbcommon-x11 wayland",
];

/// Prints the report. The status is 1 if no GPU can be used; having no display is no failure.
pub fn main() -> ExitCode {
    let checkup = Checkup::run();
    let mut lines = vec![format!("vulkiln {}", env!("CARGO_PKG_VERSION")), String::new()];
    let usable = match &checkup.gpus {
        Ok(gpus) => describe_gpus(gpus, &mut lines),
        Err(error) => {
            lines.push(format!("GPUs: none; {error}"));
            advise(if matches!(error, Error::NoLoader(_)) { LOADER } else { DRIVER }, &mut lines);
            false
        }
    };
    lines.push(String::new());
    match &checkup.display {
        Ok(display) => lines.push(format!("Display: {display}")),
        Err(problem) => {
            lines.push(format!("Display: {problem}"));
            lines.push("  `vulkiln run` needs one, and `vulkiln render` does not.".into());
            if problem.to_lowercase().contains("librar") {
                advise(WINDOW_LIBRARIES, &mut lines);
            }
        }
    }
    let _ = writeln!(std::io::stdout(), "{}", lines.join("\n"));
    if usable { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn describe_gpus(gpus: &[Gpu], lines: &mut Vec<String>) -> bool {
    lines.push(if gpus.is_empty() { "GPUs: none" } else { "GPUs (choose with --gpu NAME):" }.into());
    let chosen = gpus.iter().position(|gpu| gpu.problem.is_none());
    for (index, Gpu { info, problem, .. }) in gpus.iter().enumerate() {
        let [major, minor, patch] = info.api_version;
        lines.push(format!("  {}{}", info.name, if chosen == Some(index) { " (the default)" } else { "" }));
        lines.push(format!(
            "    {}, Vulkan {major}.{minor}.{patch}, {} MiB, driver {}",
            info.kind,
            info.memory >> 20,
            info.driver
        ));
        lines.extend(problem.iter().map(|problem| format!("    cannot be used: {problem}")));
    }
    match chosen.map(|index| gpus[index].info.kind) {
        None => advise(DRIVER, lines),
        Some(GpuKind::Software) => {
            lines.push("  Drawing runs on the CPU. If this machine has a GPU, install its Vulkan driver.".into());
        }
        Some(_) => {}
    }
    chosen.is_some()
}

fn advise(packages: Packages, lines: &mut Vec<String>) {
    if cfg!(target_os = "linux") {
        let systems = ["Debian or Ubuntu", "Fedora", "Arch"].into_iter().zip(packages);
        lines.extend(systems.map(|(system, packages)| format!("  On {system}, install {packages}")));
    } else {
        lines.push("  Install your GPU's latest driver; it must support Vulkan 1.3.".into());
    }
}
