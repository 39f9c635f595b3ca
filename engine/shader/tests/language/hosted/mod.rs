//! A guest program inside a host's stage.

mod kinds;
mod live;
mod parameters;

use vulkiln_shader::{Compiler, Diagnostics, MessageStyle, NoIncludes, Options, Shader, Source, TargetEnv};

use crate::validate;

const HOST: &str = "#version 450
    #define SECRET 1.0
    layout(push_constant) uniform Frame { float time; float hidden; };
    layout(location = 0) out vec4 color;
    #pragma export time
    float helper() { return hidden; }
    void shade(out vec4 result, vec2 position);
    void main() { shade(color, gl_FragCoord.xy + helper()); }";

const SHADE: &str = "void shade(out vec4 c, vec2 p) { c = vec4(1.0); }";

fn compile(guest: &[u8], options: &Options) -> Result<Shader, Diagnostics> {
    let (host, guest) = (Source::new("host.frag", HOST), Source::new("folder/guest.glsl", guest));
    Compiler::new().compile_hosted(host, guest, &options.clone().verify(true), &mut NoIncludes)
}

/// A guest that must give a valid shader.
fn hosted(guest: impl AsRef<[u8]>, options: &Options) -> Shader {
    let shader = compile(guest.as_ref(), options).unwrap_or_else(|errors| panic!("{errors}"));
    validate(&shader, TargetEnv::Vulkan1_3).unwrap();
    shader
}

fn errors(guest: &str) -> String {
    compile(guest.as_bytes(), &Options::new()).unwrap_err().render(MessageStyle::Short)
}

#[test]
fn a_guest_may_reuse_the_names_of_its_host() {
    let guest = "#define SECRET 2.0
        const vec2 color = vec2(SECRET);
        vec2 helper() { return color * time; }
        void shade(out vec4 result, in vec2 position) { result = vec4(position, helper()) + gl_FragCoord; }";
    assert!(
        hosted(guest, &Options::new()).reflection().push_constants.as_ref().is_some_and(|it| it.block.members[0].used)
    );
}

#[test]
fn errors_name_only_the_guest() {
    assert_eq!(
        errors("void shade(out vec4 c, vec2 p) {\nc.x = hidden;\nc.y = SECRET; }"),
        "folder/guest.glsl:2:7: error: there is no variable named `hidden`\n\
         folder/guest.glsl:3:7: error: there is no variable named `SECRET`\n"
    );
    let undefined = "error: this file must define `void shade(out vec4, vec2)`\n";
    assert_eq!(errors("void shade(vec4 c, vec2 p) {}"), format!("folder/guest.glsl:1:6: {undefined}"));
    assert_eq!(errors(""), format!("folder/guest.glsl:1:1: {undefined}"));
}
