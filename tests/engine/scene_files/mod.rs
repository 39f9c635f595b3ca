//! Scene files: in a game, in the viewer and in the inspector.

mod editing;
mod mistakes;
mod viewing;
mod world;

use crate::support::files::Folder;
use crate::support::screen::RED;

/// Shows an unlit colour as it is. From 4 away at 90 degrees, 80 pixels span 8 metres.
const STAGE: &str = r#"format_version = 1
environment.color = [0, 0, 0]
settings = { exposure = 1, tone_map = "none", msaa = 1, ambient_occlusion = false, bloom = false, shadows = false }
[entities.eye]
position = [0, 0, 4]
camera.fov = 90
"#;

/// With the files that the scenes name.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write_model("square.gltf", RED, |model| model["materials"][0]["name"] = "Paint".into());
    folder.write(
        "tint.surface",
        "#pragma surface unlit\nuniform vec3 tint = vec3(1);\nuniform float gain = 1.0;\n\
         void surface(inout Surface s) { s.base_color.rgb = tint * gain; }",
    );
    folder.write(
        "dim.post",
        "#pragma post after_tonemap\nuniform float level = 1.0;\n\
         vec4 effect(vec2 uv) { return scene_color(uv) * vec4(vec3(level), 1); }",
    );
    folder
}
