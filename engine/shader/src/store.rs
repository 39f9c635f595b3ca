//! Compiled shaders as bytes, for caches.

use std::path::PathBuf;

use crate::Shader;

impl Shader {
    /// The whole shader, for a cache. Only the same build of the compiler can read it, so key the cache on
    /// [`crate::BUILD_ID`], and guard it with a checksum. `None` if it names a file whose path is not UTF-8.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        postcard::to_extend(self, Vec::new()).ok()
    }

    /// Reads what [`Shader::to_bytes`] wrote. The SPIR-V in it is trusted, as that of a fresh compile is.
    pub fn from_bytes(bytes: &[u8]) -> Option<Shader> {
        postcard::from_bytes(bytes).ok()
    }

    /// The name of every file that its warnings, parameters and messages point to, for a cache whose sources move.
    #[doc(hidden)]
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let uniforms = self.parameters.uniforms.iter_mut().map(|uniform| &mut uniform.path);
        let textures = self.parameters.textures.iter_mut().flat_map(|it| it.file.iter_mut().chain([&mut it.path]));
        let sites = self.sites.iter_mut().map(|site| &mut site.path);
        self.warnings.paths_mut().chain(uniforms).chain(textures).chain(sites)
    }
}

/// An image's format qualifier, which is a static string.
pub(crate) fn format<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<&'static str>, D::Error> {
    let name: Option<String> = serde::Deserialize::deserialize(deserializer)?;
    Ok(name.and_then(|name| crate::check::FORMATS.into_iter().find(|known| *known == name)))
}

/// The size of a vector or of a matrix's side.
pub(crate) fn size<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    checked(deserializer, |size| (1..=4).contains(size))
}

/// For a value of which the rest of the crate assumes more than its type says.
pub(crate) fn checked<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(
    deserializer: D,
    holds: impl FnOnce(&T) -> bool,
) -> Result<T, D::Error> {
    Some(T::deserialize(deserializer)?).filter(holds).ok_or_else(|| serde::de::Error::custom("out of range"))
}
