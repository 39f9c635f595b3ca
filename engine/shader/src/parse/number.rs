//! Reads number and string literals.

use crate::evaluate::scalar::from_float;
use crate::reflect::Scalar;

/// The type and bits of a number, or why it is none.
pub(super) fn number(text: &str) -> Result<(Scalar, u64), String> {
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let is_float = |byte| matches!(byte, b'.' | b'e' | b'E' | b'f' | b'F');
    if hexadecimal.is_none() && text.bytes().any(is_float) { float(text) } else { integer(text, hexadecimal) }
}

fn float(text: &str) -> Result<(Scalar, u64), String> {
    let digits = text.trim_end_matches(['f', 'F', 'l', 'L', 'h', 'H']);
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(format!("a float needs a point or an exponent: write `{digits}.0`"));
    }
    let bits = match &text[digits.len()..] {
        "" | "f" | "F" => digits.parse::<f32>().ok().map(|value| (Scalar::F32, value.to_bits().into())),
        "lf" | "LF" | "lF" | "Lf" => digits.parse().ok().map(|value| (Scalar::F64, from_float(Scalar::F64, value))),
        "hf" | "HF" | "hF" | "Hf" => digits.parse().ok().map(|value| (Scalar::F16, from_float(Scalar::F16, value))),
        _ => None,
    };
    bits.ok_or_else(|| format!("`{text}` is not a number"))
}

fn integer(text: &str, hexadecimal: Option<&str>) -> Result<(Scalar, u64), String> {
    let body = hexadecimal.unwrap_or(text);
    let digits = body.trim_end_matches(['u', 'U', 'l', 'L', 's', 'S']);
    let scalar = match &body[digits.len()..] {
        "" => Scalar::I32,
        "u" | "U" => Scalar::U32,
        "l" | "L" => Scalar::I64,
        "ul" | "UL" | "uL" | "Ul" => Scalar::U64,
        "s" | "S" => Scalar::I16,
        "us" | "US" | "uS" | "Us" => Scalar::U16,
        suffix => return Err(format!("`{suffix}` is not a suffix of whole numbers")),
    };
    let radix = match hexadecimal {
        Some(_) => 16,
        None if digits.starts_with('0') => 8,
        None => 10,
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        let octal = radix == 8 && digits.bytes().all(|digit| digit.is_ascii_digit());
        return Err(format!("`{text}` is not a number{}", if octal { ": a leading 0 makes it octal" } else { "" }));
    }
    match u64::from_str_radix(digits, radix) {
        Ok(bits) if bits <= u64::MAX >> (64 - scalar.bits()) => Ok((scalar, bits)),
        _ => Err(format!("`{text}` does not fit in {} bits", scalar.bits())),
    }
}

/// A string's text with its escapes resolved.
pub(super) fn string(text: &str) -> Result<String, String> {
    let (mut resolved, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        resolved += before;
        let number = |digits: &str, radix, most| {
            let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
            Some((char::from(u8::from_str_radix(&digits[..length], radix).ok().filter(|&code| code != 0)?), length))
        };
        let (character, length) = match after.chars().next() {
            Some('x') => number(&after[1..], 16, usize::MAX).map(|(character, length)| (character, length + 1)),
            Some('0'..='7') => number(after, 8, 3),
            Some(letter) => "abfnrtv'\"?\\".find(letter).map(|at| (b"\x07\x08\x0c\n\r\t\x0b'\"?\\"[at].into(), 1)),
            None => None,
        }
        .ok_or_else(|| format!("`\\{}` is not a valid escape", after.chars().next().unwrap_or(' ')))?;
        resolved.push(character);
        rest = &after[length..];
    }
    Ok(resolved + rest)
}
