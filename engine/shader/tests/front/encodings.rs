//! How a file is encoded, and how its lines end, changes neither its tokens nor the places in its messages.

use crate::{only_message, preprocess};

const GOOD: &str =
    "#version 450\n// café\n#define SUM(a) a + \\\n  1 /* é\n */\nSUM(__LINE__); // end \\\nhidden\nlast";
const FAULTY: &str = "#version 450\n/* é */\n/* e */ $";

fn variants(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{FEFF}{text}");
    vec![
        ("UTF-8", text.into()),
        ("a final newline", format!("{text}\n").into()),
        ("a byte-order mark", marked.clone().into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("Latin-1", text.chars().map(|letter| letter as u8).collect()),
        ("UTF-16LE", utf16(&marked.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
    ]
}

#[test]
fn tokens_are_the_same() {
    for (name, bytes) in variants(GOOD) {
        assert_eq!(preprocess(bytes).unwrap(), "6 + 1; last", "with {name}");
    }
}

#[test]
fn messages_are_the_same() {
    let expected = preprocess(FAULTY).unwrap_err().to_string();
    assert!(expected.contains("main.frag:3:9"), "{expected}");
    for (name, bytes) in variants(FAULTY) {
        assert_eq!(preprocess(bytes).unwrap_err().to_string(), expected, "with {name}");
    }
}

#[test]
fn what_is_not_text_is_named() {
    let utf32: Vec<_> = "\u{FEFF}a".chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
    let unmarked = |bytes: fn(u16) -> [u8; 2]| GOOD.encode_utf16().flat_map(bytes).collect();
    for bytes in [utf32, unmarked(u16::to_le_bytes), unmarked(u16::to_be_bytes)] {
        let expected = "`main.frag` is binary, UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8";
        assert_eq!(only_message(preprocess(bytes)), expected);
    }
    assert_eq!(only_message(preprocess(0x0723_0203_u32.to_le_bytes())), "`main.frag` holds SPIR-V, not GLSL");
}
