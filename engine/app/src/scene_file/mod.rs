//! Scene files: from TOML to what the world places.

#[cfg(feature = "tools")]
mod draft;
mod entities;
mod library;
mod looks;
mod physical;
mod properties;
mod source;
#[cfg(feature = "tools")]
mod splice;
mod surroundings;
mod table;
mod uniforms;
mod values;

use std::fmt;
use std::path::{Path, PathBuf};

use toml_edit::Document;
use vulkiln_scene::LoadError;

#[cfg(feature = "tools")]
pub(crate) use self::draft::Draft;
pub(crate) use self::entities::{Plan, Playing};
use self::library::{Library, Shelves};
pub use self::properties::Properties;
use self::source::Source;
pub(crate) use self::surroundings::{Overlay, Surroundings};
use self::table::Table;
use self::uniforms::GivenValue;
#[cfg(feature = "tools")]
pub(crate) use self::uniforms::program_of;
pub(crate) use self::values::Field;
#[cfg(feature = "tools")]
pub(crate) use self::values::Holds;
use crate::Asset;

type Result<T = (), E = LoadError> = std::result::Result<T, E>;

const MOST_MATERIALS: usize = 4096;

/// A level or any other arrangement of entities, with its environment and effects, as a TOML file describes it.
///
/// An entity with a `Handle<SceneFile>` gets the file's entities as its children, and they follow its saves. The models
/// and pictures that it names load with it, so it is there whole or not at all.
///
/// ```no_run
/// # use vulkiln_app::{Context, Properties, Result, SceneFile};
/// # struct Coin(u32);
/// fn start(context: &mut Context) {
///     context.world.spawn((context.assets.load::<SceneFile>("level.toml"),));
/// }
///
/// fn update(context: &mut Context) -> Result {
///     for entity in context.world.take_placed() {
///         let properties = Properties::clone(&*context.world.get(entity)?);
///         if properties.has_tag("coin") {
///             context.world.insert(entity, (Coin(properties.get("worth")?),))?;
///         }
///     }
///     Ok(())
/// }
/// ```
pub struct SceneFile {
    pub(crate) path: PathBuf,
    /// Each comes before those beneath it, and otherwise in the file's order.
    pub(crate) plans: Vec<Plan>,
    pub(crate) surroundings: Surroundings,
    #[cfg(feature = "tools")]
    pub(crate) material_names: Vec<String>,
    #[cfg(feature = "tools")]
    text: String,
    given_values: Vec<GivenValue>,
    shelves: Shelves,
    warnings: Vec<String>,
}

/// What the parts of a file are read with.
struct Reader<'a> {
    library: Library<'a>,
    given_values: Vec<GivenValue>,
}

impl SceneFile {
    /// The newest `format_version` that this build reads.
    pub const FORMAT_VERSION: u32 = 1;

    /// Also returns the fields of the table at `focus`.
    fn read(path: &Path, text: &str, library: Library, focus: &[String]) -> Result<(Self, Vec<Field>)> {
        let source = Source::new(path, text, focus);
        let document = Document::parse(text).map_err(|error| source.syntax_error(&error))?;
        let (mut root, mut reader) =
            (Table::root(&source, document.as_table()), Reader { library, given_values: Vec::new() });
        check_version(&mut root)?;
        let surroundings = Surroundings::read(&mut root, &mut reader)?;
        let materials = root
            .each("materials", MOST_MATERIALS, |name, table| Ok((name, looks::material(name, table, &mut reader)?)))?;
        let plans = entities::read(&mut root, &materials, &mut reader)?;
        root.finish()?;
        let (shelves, warnings) = reader.library.close();
        let file = Self {
            path: path.to_owned(),
            plans,
            surroundings,
            #[cfg(feature = "tools")]
            material_names: materials.iter().map(|(name, _)| (*name).to_owned()).collect(),
            #[cfg(feature = "tools")]
            text: text.to_owned(),
            given_values: reader.given_values,
            shelves,
            warnings,
        };
        Ok((file, source.take_fields()))
    }
}

/// Before all else, since a newer file's other keys may mean anything.
fn check_version(root: &mut Table) -> Result {
    const KEY: &str = "format_version";
    let newest = SceneFile::FORMAT_VERSION;
    let Some(item) = root.get(KEY) else {
        return Err(root.missing(KEY, format_args!("a scene file begins with `{KEY} = {newest}`")));
    };
    match item.as_integer() {
        Some(version) if version > newest.into() => Err(root.fault(
            KEY,
            format_args!(
                "the file has format version {version}, and Vulkiln {} reads up to version {newest}",
                env!("CARGO_PKG_VERSION")
            ),
        )),
        Some(1..) => Ok(()),
        _ => Err(root.expected(KEY, format_args!("a version such as {newest}"))),
    }
}

impl Asset for SceneFile {
    fn load(path: &Path) -> Result<Self> {
        Ok(Self::read(path, &source::read_text(path)?, Library::new(&Shelves::default()), &[])?.0)
    }

    fn reload(&self, path: &Path) -> Result<Self> {
        Ok(Self::read(path, &source::read_text(path)?, Library::new(&self.shelves), &[])?.0)
    }

    fn files(&self) -> Vec<PathBuf> {
        self.shelves.files()
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

impl fmt::Debug for SceneFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "SceneFile({:?}, {} entities)", self.path, self.plans.len())
    }
}
