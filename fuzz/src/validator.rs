//! Has spirv-val judge each module that has not been seen, many to a process.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use crate::findings;

const BATCH: usize = 100;

#[derive(Default)]
struct Pending {
    seen: HashSet<u64>,
    inputs: Vec<Vec<u8>>,
}

pub fn check(input: &[u8], module: &[u32]) {
    static PENDING: LazyLock<Mutex<Pending>> = LazyLock::new(Mutex::default);
    let mut pending = PENDING.lock().unwrap();
    if !pending.seen.insert(crate::hash(module)) {
        return;
    }
    let folder = crate::folder("modules");
    let bytes = Vec::from_iter(module.iter().flat_map(|word| word.to_le_bytes()));
    std::fs::write(folder.join(format!("{}.spv", pending.inputs.len())), bytes).unwrap();
    pending.inputs.push(input.to_vec());
    if pending.inputs.len() == BATCH {
        let inputs = std::mem::take(&mut pending.inputs);
        if let Err(complaints) = validate(&folder) {
            attribute(&folder, &inputs, &complaints);
        }
    }
}

fn attribute(folder: &Path, inputs: &[Vec<u8>], complaints: &str) {
    let name = |index| folder.join(format!("{index}.spv"));
    let is_named = |index: &usize| complaints.contains(&*name(*index).to_string_lossy());
    // If spirv-val itself has crashed, it names none.
    let names_any = (0..BATCH).any(|index| is_named(&index));
    for index in (0..BATCH).filter(|index| !names_any || is_named(index)) {
        if let Err(complaint) = validate(&name(index)) {
            findings::report(&inputs[index], complaint.rsplit(&*name(index).to_string_lossy()).next().unwrap());
        }
    }
}

fn validate(path: &Path) -> Result<(), String> {
    let mut command = Command::new("spirv-val");
    let done = command.args(["--target-env", "vulkan1.3", "--scalar-block-layout"]).arg(path).output().unwrap();
    if done.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&done.stderr).into_owned()) }
}
