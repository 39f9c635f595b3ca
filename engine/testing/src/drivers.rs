//! The software drivers or one that stands in for them, and the environment that makes a process use one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use tempfile::TempDir;

use crate::tools_prefix;

/// What each message of the validation layer starts with, on standard error.
pub const VALIDATION_PREFIX: &str = "Vulkan validation:";

/// The drivers that tests run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriverKind {
    /// The system's lavapipe, with the system's validation layer. It can draw to X11 and Wayland.
    Lavapipe,
    /// conda-forge's lavapipe, which has mesh shaders and ray tracing, with the newer validation layer. It links
    /// pipelines from libraries.
    NewLavapipe,
    /// Chromium's SwiftShader, with the newer validation layer where that is installed.
    SwiftShader,
}

impl DriverKind {
    /// All of them, the default first.
    pub const ALL: [DriverKind; 3] = [DriverKind::Lavapipe, DriverKind::NewLavapipe, DriverKind::SwiftShader];

    /// The driver, if it is installed, or the [stand-in](stand_in) if there is one.
    pub fn find(self) -> Option<TestDriver> {
        if let Some(manifest) = stand_in() {
            assert!(manifest.is_file(), "VULKILN_TEST_DRIVER names {}, which is not a file", manifest.display());
            return Some(TestDriver { kind: self, manifest, layer: None }.with_newer_layer());
        }
        let (folders, start) = match self {
            DriverKind::Lavapipe => (vec!["/usr/share/vulkan/icd.d".into()], "lvp_icd"),
            DriverKind::NewLavapipe => (vec![tools_prefix()?.join("share/vulkan/icd.d")], "lvp_icd"),
            DriverKind::SwiftShader => (
                ["/usr/lib/chromium", "/usr/lib64/chromium-browser", "/opt/google/chrome"].map(PathBuf::from).into(),
                "vk_swiftshader_icd",
            ),
        };
        let names = [format!("{start}.{}.json", env::consts::ARCH), format!("{start}.json")];
        let mut manifests = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        let driver = TestDriver { kind: self, manifest: manifests.find(|manifest| manifest.is_file())?, layer: None };
        Some(if self == DriverKind::Lavapipe { driver } else { driver.with_newer_layer() })
    }
}

impl fmt::Display for DriverKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(["the system's lavapipe", "conda-forge's lavapipe", "SwiftShader"][*self as usize])
    }
}

/// The manifest that `VULKILN_TEST_DRIVER` names, usually a real GPU's. Its driver takes the place of every kind.
pub fn stand_in() -> Option<PathBuf> {
    let manifest = env::var_os("VULKILN_TEST_DRIVER").filter(|manifest| !manifest.is_empty())?;
    std::path::absolute(manifest).ok()
}

/// The installed drivers. The test is [left out](crate::leave_out) for each that is missing.
pub fn drivers() -> Vec<TestDriver> {
    let find = |kind: DriverKind| {
        let driver = kind.find();
        if driver.is_none() {
            crate::leave_out(&format!("{kind} is not installed"));
        }
        driver
    };
    let count = if stand_in().is_some() { 1 } else { DriverKind::ALL.len() };
    DriverKind::ALL.into_iter().take(count).filter_map(find).collect()
}

/// An installed driver. Keep it until the processes that it configured have ended.
#[derive(Debug)]
pub struct TestDriver {
    /// Which it is.
    pub kind: DriverKind,
    manifest: PathBuf,
    layer: Option<TempDir>,
}

impl fmt::Display for TestDriver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if stand_in().is_some() { self.manifest.display().fmt(formatter) } else { self.kind.fmt(formatter) }
    }
}

impl TestDriver {
    /// Uses conda-forge's validation layer, if it is installed. Only that one knows the recent rules for swapchains.
    pub fn with_newer_layer(self) -> Self {
        Self { layer: tools_prefix().and_then(|prefix| layer_folder(&prefix)), ..self }
    }

    /// Makes a process see only this driver, with validation on.
    pub fn configure<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        if let Some(folder) = &self.layer {
            command.env("VK_LAYER_PATH", folder.path());
            // The layer needs its own, newer C++ library, but the system's driver would load the system's first.
            command.envs(tools_prefix().map(|prefix| ("LD_PRELOAD", prefix.join("lib/libstdc++.so.6"))));
        }
        command.env("VK_DRIVER_FILES", &self.manifest).env("VK_ICD_FILENAMES", &self.manifest);
        command.env_remove("VULKILN_LINKING");
        if stand_in().is_none() && self.kind == DriverKind::NewLavapipe {
            // Real GPUs link their pipelines from libraries, which this driver does only when told to.
            command.env("VULKILN_LINKING", "quick");
        }
        command.env("VULKILN_VALIDATION", "1").env_remove("VULKILN_GPU")
    }
}

/// The layer's manifest names its library without a folder, which would find the system's. Putting the prefix on the
/// library path would replace other libraries too, so this writes a manifest with the whole path.
fn layer_folder(prefix: &Path) -> Option<TempDir> {
    const FILE: &str = "VkLayer_khronos_validation.json";
    let text = fs::read(prefix.join("share/vulkan/explicit_layer.d").join(FILE)).ok()?;
    let mut manifest: serde_json::Value = serde_json::from_slice(&text).ok()?;
    let library = &mut manifest["layer"]["library_path"];
    *library = std::path::absolute(prefix.join("lib").join(library.as_str()?)).ok()?.to_str()?.into();
    let folder = TempDir::new().ok()?;
    fs::write(folder.path().join(FILE), manifest.to_string()).ok()?;
    Some(folder)
}
