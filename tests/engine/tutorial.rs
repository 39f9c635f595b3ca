//! The code in `docs/tutorial.md` does what the text says.

use crate::render::render;
use crate::support::files::Folder;

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");

#[test]
fn each_listing_builds_and_changes_the_picture() {
    let Some(folder) = Folder::for_drawing() else { return };
    let listings = TUTORIAL.split("```glsl\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let (mut pictures, mut effect) = (Vec::new(), "");
    for listing in listings {
        if listing.contains("vec4 effect(") {
            effect = "--post vignette.post";
            folder.write("vignette.post", listing);
        } else {
            folder.write("rust.surface", listing);
        }
        let picture = render(&folder, &format!("rust.surface --size 32x32 --msaa 1 --no-ao --no-bloom {effect}"));
        assert!(!pictures.contains(&picture), "this changes nothing:\n{listing}");
        pictures.push(picture);
    }
    assert_eq!(pictures.len(), 4);
}
