//! The names of a numbered sequence, written as ffmpeg reads them: `frame-%04d.png`.

use std::path::{Path, PathBuf};

/// The file of one frame, if the file's name in `pattern` has `%d` or `%0Nd` in it.
pub fn numbered(pattern: &Path, frame: u64) -> Option<PathBuf> {
    let name = pattern.file_name()?.to_str()?;
    name.match_indices('%').find_map(|(start, _)| {
        let (digits, rest) = name[start + 1..].split_once('d')?;
        let width = match digits.as_bytes() {
            [] => 0,
            [b'0', width @ b'1'..=b'9'] => usize::from(width - b'0'),
            _ => return None,
        };
        Some(pattern.with_file_name(format!("{}{frame:0width$}{rest}", &name[..start])))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pattern_in_the_files_name_is_filled_in() {
        let name = |pattern: &str| numbered(Path::new(pattern), 12);
        assert_eq!(name("%d/100% red %04d.png"), Some("%d/100% red 0012.png".into()));
        assert_eq!(name("%d.png"), Some("12.png".into()));
        assert_eq!([name("%d/100% red.png"), name("my%20dog.png")], [None, None]);
    }
}
