//! Blocks come in reading order: each branch whole, then the continue block, then the merge.

use vulkiln_shader::Options;

use crate::{compile, disassemble};

#[test]
fn blocks_follow_the_source() {
    // Each store is numbered by where it must come. A loop's step comes after its body.
    let text = "#version 450
        layout(binding = 0) buffer Data { int mark; int n; };
        void main() {
            mark = 1;
            for (mark = 2; n > 0; mark = 11) {
                if (n == 1) {
                    mark = 3;
                    if (n == 2) { mark = 4; continue; }
                    mark = 5;
                } else {
                    switch (n) {
                        case 9: mark = 6;
                        default: mark = 7; break;
                        case 3: do { mark = 8; } while ((mark = 9) < n);
                    }
                }
                mark = 10;
            }
            mark = 12;
        }";
    let Some(module) = disassemble(&compile("a.comp", text, &Options::new()).unwrap()) else { return };
    let stored =
        module.lines().filter(|line| line.starts_with("OpStore")).filter_map(|line| line.split("%int_").nth(1));
    assert_eq!(stored.map(|number| number.parse().unwrap()).collect::<Vec<u32>>(), Vec::from_iter(1..=12), "{module}");
}
