//! A guest program inside a host's stage.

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

fn compile(guest: &str) -> Result<Shader, Diagnostics> {
    let (host, guest) = (Source::new("host.frag", HOST), Source::new("guest.glsl", guest));
    Compiler::new().compile_hosted(host, guest, &Options::new().verify(true), &mut NoIncludes)
}

#[test]
fn a_guest_may_reuse_the_names_of_its_host() {
    let guest = "#define SECRET 2.0
        const vec2 color = vec2(SECRET);
        vec2 helper() { return color * time; }
        void shade(out vec4 result, in vec2 position) { result = vec4(position, helper()) + gl_FragCoord; }";
    validate(&compile(guest).unwrap(), TargetEnv::Vulkan1_3).unwrap();
}

#[test]
fn errors_name_only_the_guest() {
    let errors = |guest: &str| compile(guest).unwrap_err().render(MessageStyle::Short);
    assert_eq!(
        errors("void shade(out vec4 c, vec2 p) {\nc.x = hidden;\nc.y = SECRET; }"),
        "guest.glsl:2:7: error: there is no variable named `hidden`\n\
         guest.glsl:3:7: error: there is no variable named `SECRET`\n"
    );
    let undefined = "error: this file must define `void shade(out vec4, vec2)`\n";
    assert_eq!(errors("void shade(vec4 c, vec2 p) {}"), format!("guest.glsl:1:6: {undefined}"));
    assert_eq!(errors(""), format!("guest.glsl:1:1: {undefined}"));
}
