//! Compiled shaders as bytes, for caches.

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
}

/// An image's format qualifier, which is a static string.
pub(crate) fn format<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<&'static str>, D::Error> {
    let name: Option<String> = serde::Deserialize::deserialize(deserializer)?;
    Ok(name.and_then(|name| crate::check::FORMATS.into_iter().find(|known| *known == name)))
}
