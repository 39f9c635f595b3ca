//! Tests of the language. SPIRV-Tools judges the output.

mod block_order;
mod cases;
mod hosted;
mod interfaces;
mod limits;
mod modules;
mod mutation;
mod reuse;
mod round_trips;
mod settings;

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use vulkiln_shader::{Compiler, Diagnostics, NoIncludes, Options, Shader, Source, TargetEnv};

fn compile(name: &str, text: &str, options: &Options) -> Result<Shader, Diagnostics> {
    Compiler::new().compile(Source::new(name, text), options, &mut NoIncludes)
}

fn bytes(shader: &Shader) -> Vec<u8> {
    shader.spirv().iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Runs one of SPIRV-Tools on a shader, and returns its output or its complaint. `None` if it is not installed.
fn spirv_tool(name: &str, arguments: &[&str], shader: &Shader) -> Option<Result<String, String>> {
    static IS_RECENT: OnceLock<bool> = OnceLock::new();
    let program = vulkiln_testing::tool(name)?;
    let is_recent = || {
        let help = Command::new(program.with_file_name("spirv-val")).arg("--help").output();
        help.is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains("vulkan1.4"))
    };
    if !IS_RECENT.get_or_init(is_recent) {
        vulkiln_testing::leave_out("SPIRV-Tools is too old to know Vulkan 1.4");
        return None;
    }
    let mut command = Command::new(program);
    command.args(arguments).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(&bytes(shader)).unwrap();
    let done = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Some(if done.status.success() { Ok(text(&done.stdout)) } else { Err(text(&done.stderr)) })
}

const TARGETS: [(&str, TargetEnv); 5] = [
    ("1.0", TargetEnv::Vulkan1_0),
    ("1.1", TargetEnv::Vulkan1_1),
    ("1.2", TargetEnv::Vulkan1_2),
    ("1.3", TargetEnv::Vulkan1_3),
    ("1.4", TargetEnv::Vulkan1_4),
];

fn validate(shader: &Shader, target: TargetEnv) -> Result<(), String> {
    let environment = format!("vulkan{}", TARGETS.iter().find(|row| row.1 == target).unwrap().0);
    let verdict = spirv_tool("spirv-val", &["--target-env", &environment, "--scalar-block-layout"], shader);
    verdict.transpose().map(drop)
}

fn disassemble(shader: &Shader) -> Option<String> {
    spirv_tool("spirv-dis", &["--no-indent", "--no-header"], shader).map(Result::unwrap)
}
