//! Look-up tables for grading.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glam::{UVec3, Vec3};
use vulkiln_scene::LoadError;

/// A 3D look-up table from sRGB-encoded colours to others. Clones share their entries.
#[derive(Clone, PartialEq, Eq)]
pub struct ColorTable {
    size: u32,
    /// Ten bits a channel, with red changing fastest.
    texels: Arc<[u32]>,
}

impl ColorTable {
    /// The most entries along each axis.
    pub const MAX_SIZE: u32 = 256;

    /// A table of `size` entries along each axis, from 2 to [`Self::MAX_SIZE`]. Colours run from 0 to 1.
    pub fn from_fn(size: u32, grade: impl Fn(Vec3) -> Vec3) -> Self {
        let size = size.clamp(2, Self::MAX_SIZE);
        let input = |index| UVec3::new(index % size, index / size % size, index / size / size).as_vec3();
        Self { size, texels: (0..size.pow(3)).map(|index| pack(grade(input(index) / (size - 1) as f32))).collect() }
    }

    /// Reads a 3D table in the `.cube` format, whose domain is 0 to 1.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let place = |line: Option<usize>| line.map(|line| format!("line {line}")).unwrap_or_default();
        let fail = |(line, cause)| LoadError::new(path, place(line), cause);
        let bytes = vulkiln_files::read(path, 256).map_err(|error| fail((None, error.to_string())))?;
        Self::parse(&String::from_utf8_lossy(&bytes)).map_err(fail)
    }

    fn parse(text: &str) -> Result<Self, (Option<usize>, String)> {
        let (mut size, mut texels) = (None, Vec::new());
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            match parse_line(line).map_err(|cause| (Some(index + 1), cause))? {
                Line::Size(stated) => size = Some(stated),
                Line::Entry(color) => texels.push(pack(color)),
                Line::Other => {}
            }
        }
        match size {
            None => Err((None, "there is no LUT_3D_SIZE line".into())),
            Some(size) if texels.len() == size.pow(3) as usize => Ok(Self { size, texels: texels.into() }),
            Some(size) => Err((None, format!("size {size} needs {} entries, not {}", size.pow(3), texels.len()))),
        }
    }

    pub(crate) fn size(&self) -> u32 {
        self.size
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.texels)
    }
}

impl fmt::Debug for ColorTable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "ColorTable({})", self.size)
    }
}

enum Line {
    Size(u32),
    Entry(Vec3),
    Other,
}

fn parse_line(line: &str) -> Result<Line, String> {
    let words: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
    let Some((first, rest)) = words.split_first() else { return Ok(Line::Other) };
    let numbers = |words: &[&str]| words.iter().map(|word| word.parse().ok()).collect::<Option<Vec<f32>>>();
    let domain = |expected: &[f32]| match numbers(rest).as_deref() == Some(expected) {
        true => Ok(Line::Other),
        false => Err("only a domain of 0 to 1 is supported".to_owned()),
    };
    match first.to_ascii_uppercase().as_str() {
        "TITLE" => Ok(Line::Other),
        "DOMAIN_MIN" => domain(&[0.0; 3]),
        "DOMAIN_MAX" => domain(&[1.0; 3]),
        "LUT_3D_INPUT_RANGE" => domain(&[0.0, 1.0]),
        "LUT_1D_SIZE" => Err("only 3D tables are supported".into()),
        "LUT_3D_SIZE" => match rest.join(" ").parse() {
            Ok(size @ 2..=ColorTable::MAX_SIZE) => Ok(Line::Size(size)),
            _ => Err(format!("the size must be from 2 to {}", ColorTable::MAX_SIZE)),
        },
        _ => match numbers(&words).as_deref() {
            Some(&[red, green, blue]) if (red + green + blue).is_finite() => {
                Ok(Line::Entry(Vec3::new(red, green, blue)))
            }
            _ => Err("expected three numbers or a keyword of the .cube format".into()),
        },
    }
}

fn pack(color: Vec3) -> u32 {
    let steps = (color.clamp(Vec3::ZERO, Vec3::ONE) * 1023.0).round().as_uvec3();
    steps.x | steps.y << 10 | steps.z << 20 | 3 << 30
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDENTITY: &str = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1.0 1e0 1\n";

    #[test]
    fn red_changes_fastest_however_the_file_is_saved() {
        let text = format!("\u{feff}# made by hand\nTITLE \"a b\"\nlut_3d_size 2\nDOMAIN_MIN 0 0 0\n\n{IDENTITY}");
        assert_eq!(ColorTable::parse(&text.replace('\n', "\r\n")), Ok(ColorTable::from_fn(2, |color| color)));
    }

    #[test]
    fn faults_name_their_line() {
        let fault = |text: &str| ColorTable::parse(text).unwrap_err();
        assert_eq!(fault("LUT_3D_SIZE 2\n0 0,5 0").0, Some(2));
        assert_eq!(fault("\nLUT_3D_SIZE 9999"), (Some(2), "the size must be from 2 to 256".into()));
        assert_eq!(fault(&format!("LUT_3D_SIZE 3\n{IDENTITY}")), (None, "size 3 needs 27 entries, not 8".into()));
    }
}
