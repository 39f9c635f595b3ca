//! The inspector's edits, and a text editor's beside them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use vulkiln::app::ViewerOptions;
use vulkiln_testing::{DriverKind, with_driver};

use super::{STAGE, folder};
use crate::controls::User;
use crate::support::eventually;
use crate::support::screen::Color;

const SQUARE: &str = "
# Grün
[entities.square] # the only one
  position = [ 0.5, 0,0 ]  # x, y, z
  model = 'square.gltf'
  surface = { file = \"tint.surface\", values = { tint = [0, 0.25, 1] } }

[entities.other]
";

/// The tint in sRGB.
const AZURE: Color = [0, 137, 255];

fn text() -> String {
    format!("\u{feff}{STAGE}{SQUARE}").replace('\n', "\r\n")
}

fn with_editor(act: impl FnOnce(&mut User)) {
    with_driver(DriverKind::Lavapipe, || {
        let (folder, mut options) = (folder(), ViewerOptions::default());
        options.file = Some(folder.write("level.toml", text()));
        let mut user = User::new(options, folder);
        assert_eq!(user.sees(AZURE), [35, 30, 55, 50]);
        user.click(&["square"]);
        assert!(user.labels(Vec::new()).iter().all(|(text, _)| !text.contains("widget ID")), "egui found a clash");
        act(&mut user);
    });
}

impl User {
    fn saved(&self) -> String {
        fs::read_to_string(self.folder.path().join("level.toml")).unwrap()
    }

    #[track_caller]
    fn reads(&mut self, part: &str) {
        eventually(|| {
            self.wait(0.0);
            let labels = self.labels(Vec::new());
            labels.iter().any(|(text, _)| text.contains(part)).then_some(()).ok_or_else(|| format!("{labels:?}"))
        });
    }
}

#[test]
fn edits_show_at_once_and_a_save_changes_no_other_byte() {
    with_editor(|user| {
        user.retype("0.5", "-2");
        assert_eq!(user.sees(AZURE), [10, 30, 30, 50]);
        user.click(&["Revert"]);
        assert_eq!(user.sees(AZURE), [35, 30, 55, 50]);
        user.retype("0.5", "2");
        user.retype("0.25", "1");
        user.click(&["other"]);
        assert_eq!((user.sees([0, 255, 255]), user.saved()), ([50, 30, 70, 50], text()));

        user.click(&["Settings", "none", "fxaa", "Save scene"]);
        let expected = text().replace("[ 0.5,", "[ 2.0,").replace("0.25", "1.0");
        assert_eq!(user.saved(), expected.replace("shadows = false", "shadows = false, anti_aliasing = \"fxaa\""));
        user.reads("reloaded level.toml");
        assert_eq!(user.place_of("Revert"), None);
    });
}

#[test]
fn what_an_editor_saves_meanwhile_is_never_lost() {
    with_editor(|user| {
        user.retype("0.5", "2");
        user.retype("0.25", "1");
        // The unsaved edits stay through a reload, but for the one whose value the editor has changed too.
        let edited = text().replace("[0, 0.25, 1]", "[1, 0, 0]\t");
        user.folder.write("level.toml", &edited);
        user.reads("entities.square.surface.values.tint: the inspector's edit gave way to the file");
        assert_eq!(user.sees([255, 0, 0]), [50, 30, 70, 50]);

        // No update comes between these saves and the clicks.
        let broken = edited.replace("model", "modle");
        user.folder.write("level.toml", &broken);
        user.click(&["Save scene"]);
        user.reads("cannot save");
        assert_eq!(user.saved(), broken);
        let edited = edited + "scale = 3 # new";
        let file = user.folder.write("level.toml", &edited);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        user.click(&["Save scene"]);
        assert_eq!(user.saved(), edited.replace("[ 0.5,", "[ 2.0,"));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    });
}

#[test]
fn the_running_scene_stays_until_the_file_and_its_models_are_whole_again() {
    with_editor(|user| {
        let moved = text().replace("0.5", "-2").replace("square.gltf", "new.gltf");
        user.folder.write("level.toml", &moved);
        user.reads("line 11: entities.square.model: ");
        assert_eq!(user.sees(AZURE), [35, 30, 55, 50]);
        fs::copy(user.folder.path().join("square.gltf"), user.folder.path().join("new.gltf")).unwrap();
        user.reads("-2");
        assert_eq!(user.sees(AZURE), [10, 30, 30, 50]);
    });
}
