//! The glTF 2.0 loader.
//!
//! The schema is our own, over serde: the `gltf` crate refuses or panics on valid files (accessors with no buffer
//! view, quantised attributes) and lacks half of the extensions.

mod accessor;
mod animation;
mod container;
#[cfg(feature = "draco")]
mod draco;
mod material;
mod mesh;
mod meshopt;
mod nodes;
mod schema;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use self::accessor::Data;
use self::container::Files;
use crate::error::{Fault, Result, read_file};
use crate::{LoadError, Scene};

/// The extensions that a file may require, and whether this build has each.
const EXTENSIONS: [(&str, bool); 22] = [
    ("EXT_mesh_gpu_instancing", true),
    ("EXT_meshopt_compression", true),
    ("EXT_texture_webp", cfg!(feature = "webp")),
    ("KHR_draco_mesh_compression", cfg!(feature = "draco")),
    ("KHR_lights_punctual", true),
    ("KHR_materials_anisotropy", true),
    ("KHR_materials_clearcoat", true),
    ("KHR_materials_dispersion", true),
    ("KHR_materials_emissive_strength", true),
    ("KHR_materials_ior", true),
    ("KHR_materials_iridescence", true),
    ("KHR_materials_pbrSpecularGlossiness", true),
    ("KHR_materials_sheen", true),
    ("KHR_materials_specular", true),
    ("KHR_materials_transmission", true),
    ("KHR_materials_unlit", true),
    ("KHR_materials_variants", true),
    ("KHR_materials_volume", true),
    ("KHR_mesh_quantization", true),
    ("KHR_meshopt_compression", true),
    ("KHR_texture_basisu", cfg!(feature = "ktx2")),
    ("KHR_texture_transform", true),
];

/// A loaded glTF file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// The file's default scene, in its stored pose.
    pub scene: Scene,
    /// Faults that did not stop the load, such as a missing texture.
    pub warnings: Vec<LoadError>,
    /// The file and all that it names, missing ones too: what to watch for changes.
    pub files: Vec<PathBuf>,
}

impl Model {
    /// Reads a `.gltf` or `.glb` file, using all cores.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Loader::new().load(path)
    }
}

/// How far a load has come. Clones share their state, so another thread can watch.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<[AtomicUsize; 2]>);

impl Progress {
    /// The share of pictures and primitives that are decoded, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        let [done, total] = self.0.each_ref().map(|count| count.load(Ordering::Relaxed));
        (done as f32 / total.max(1) as f32).min(1.0)
    }

    fn start(&self, total: usize) {
        self.0[0].store(0, Ordering::Relaxed);
        self.0[1].store(total, Ordering::Relaxed);
    }

    fn step(&self) {
        self.0[0].fetch_add(1, Ordering::Relaxed);
    }
}

/// Loads glTF, with more control than [`Model::load`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    progress: Progress,
    memory_limit: Option<usize>,
}

impl Loader {
    /// A loader with the default limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// A view of this loader's progress, to keep on another thread.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    /// The most bytes that a file's geometry and animation may decode to. The default is 256 MiB plus 256 times the
    /// size of its buffers.
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Reads a `.gltf` or `.glb` file. Its content, not its name, tells which it is.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model, LoadError> {
        let path = path.as_ref();
        self.load_bytes(&read_file(path).map_err(|error| Fault::whole_file(error).in_file(path))?, path)
    }

    /// Reads a file that is already in memory. `path` names it in errors, and relative URIs start from its folder.
    pub fn load_bytes(&self, bytes: &[u8], path: impl AsRef<Path>) -> Result<Model, LoadError> {
        let path = path.as_ref();
        self.import(bytes, path).map_err(|fault| fault.in_file(path))
    }

    fn import(&self, bytes: &[u8], path: &Path) -> Result<Model> {
        let (root, binary) = container::parse(bytes)?;
        check_extensions(&root)?;
        let files = Files::new(path);
        let buffers = container::read_buffers(&root, binary, &files)?;
        let data = Data::new(&root, &buffers, self.memory_limit)?;
        let import = Import { root: &root, data, files, progress: &self.progress, warnings: Mutex::default() };
        self.progress
            .start(1 + root.images.len() + root.meshes.iter().map(|mesh| mesh.primitives.len()).sum::<usize>());

        let (materials, geometries) = on_loading_threads(|| rayon::join(|| import.materials(), || import.geometries()));
        let mut scene = Scene::new();
        let meshes = import.add_meshes(&mut scene, materials?, geometries?)?;
        let nodes = import.add_nodes(&mut scene, &meshes)?;
        import.add_animations(&mut scene, &nodes)?;
        self.progress.step();

        let warnings = import.warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut warnings: Vec<_> = warnings.into_iter().map(|fault| fault.in_file(path)).collect();
        warnings.sort_by(|a, b| a.place().cmp(b.place()));
        Ok(Model { scene, warnings, files: import.files.into_named() })
    }
}

/// Frames use rayon's global pool, and must not queue there behind a picture that is being decoded.
fn on_loading_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: OnceLock<Option<rayon::ThreadPool>> = OnceLock::new();
    let start = || rayon::ThreadPoolBuilder::new().thread_name(|_| "vulkiln load".to_owned()).build().ok();
    match POOL.get_or_init(start) {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

fn check_extensions(root: &schema::Root) -> Result<()> {
    for (index, name) in root.extensions_required.iter().enumerate() {
        let cause = match EXTENSIONS.iter().find(|(known, _)| known == name) {
            Some((_, true)) => continue,
            Some((_, false)) => "whose cargo feature is off in this build",
            None => "which is not supported",
        };
        let place = format_args!("extensionsRequired[{index}]");
        return Err(Fault::new(place, format_args!("the file requires the extension {name:?}, {cause}")));
    }
    Ok(())
}

/// What the steps of one load share.
struct Import<'a> {
    root: &'a schema::Root,
    data: Data<'a>,
    files: Files,
    progress: &'a Progress,
    warnings: Mutex<Vec<Fault>>,
}

impl Import<'_> {
    fn warn(&self, place: impl Display, cause: impl Display) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(Fault::new(place, cause));
    }
}

/// A path into the JSON. It becomes text only if there is something to report.
#[derive(Clone, Copy)]
enum Place<'a> {
    Root(&'a str),
    Key(&'a Place<'a>, &'a str),
    Index(&'a Place<'a>, usize),
}

impl<'a> Place<'a> {
    fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }

    fn fault<T>(self, cause: impl Display) -> Result<T> {
        Err(Fault::new(self, cause))
    }

    /// Follows the index that is written here into a list of `what`.
    fn follow<'l, T>(self, index: impl Into<Option<usize>>, list: &'l [T], what: &str) -> Result<(usize, &'l T)> {
        let Some(index) = index.into() else { return self.fault("this index is required, but missing") };
        match list.get(index) {
            Some(item) => Ok((index, item)),
            None => self.fault(format_args!("index {index} is out of range: there are {} {what}", list.len())),
        }
    }
}

impl Display for Place<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(key) => formatter.write_str(key),
            Self::Key(parent, key) => write!(formatter, "{parent}.{key}"),
            Self::Index(parent, index) => write!(formatter, "{parent}[{index}]"),
        }
    }
}
