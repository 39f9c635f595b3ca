//! The format strings of `printf`.

use std::fmt::Write;

use crate::diagnostics::printable;
use crate::reflect::Scalar;

/// Bounds a width or precision, and so the text of one number.
const WIDEST: usize = 64;

/// A format, matched with the types of its arguments.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Format {
    /// Each conversion with the text before it.
    conversions: Vec<(String, Conversion)>,
    end: String,
}

/// The type of an argument, which takes a word for each component: `Bool`, `I32`, `U32` or `F32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Argument {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
}

/// `%[flags][width][.precision][vN][l]letter`
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
struct Conversion {
    flags: String,
    width: usize,
    precision: Option<usize>,
    letter: char,
    argument: Argument,
}

impl Format {
    /// Text with no conversions.
    pub fn plain(text: String) -> Format {
        Format { conversions: Vec::new(), end: text }
    }

    /// An error is a message. Any conversion takes a vector or matrix too, so `%v3f` and `%f` mean the same.
    pub fn parse(mut text: &str, arguments: &[Argument]) -> Result<Format, String> {
        let (mut format, mut given) = (Format::default(), arguments.iter());
        while let Some((before, after)) = text.split_once('%') {
            format.end.push_str(before);
            text = after;
            if let Some(rest) = text.strip_prefix('%') {
                format.end.push('%');
                text = rest;
                continue;
            }
            let count = arguments.len();
            let argument =
                given.next().ok_or(format!("the format has more conversions than arguments, which are {count}"))?;
            format.conversions.push((std::mem::take(&mut format.end), Conversion::parse(&mut text, *argument)?));
        }
        // Each print is a line of its own.
        format.end.push_str(text.strip_suffix('\n').unwrap_or(text));
        match given.len() {
            0 => Ok(format),
            _ => Err(format!("the format shows {} of its {} arguments", format.conversions.len(), arguments.len())),
        }
    }

    pub fn text(&self, mut words: &[u32]) -> String {
        let mut text = String::new();
        for (before, conversion) in &self.conversions {
            let Argument { rows, columns, .. } = conversion.argument;
            let Some(own) = words.split_off(..usize::from(rows * columns)) else { break };
            let column = |words: &[u32]| listed(words.iter().map(|&word| conversion.number(word)).collect());
            let _ = write!(text, "{before}{}", listed(own.chunks(rows.into()).map(column).collect()));
        }
        printable(&(text + &self.end))
    }
}

fn listed(parts: Vec<String>) -> String {
    if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) }
}

/// Takes the characters that `wanted` accepts off the start of the text.
fn take<'a>(text: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let (taken, rest) = text.split_at(text.find(|letter| !wanted(letter)).unwrap_or(text.len()));
    *text = rest;
    taken
}

impl Conversion {
    fn parse(text: &mut &str, argument: Argument) -> Result<Conversion, String> {
        let count = |text: &mut &str| match take(text, |digit| digit.is_ascii_digit()) {
            "" => 0,
            digits => digits.parse().unwrap_or(WIDEST).min(WIDEST),
        };
        let flags = take(text, |flag| "-+ 0".contains(flag)).to_owned();
        let width = count(text);
        let precision = (!take(text, |dot| dot == '.').is_empty()).then(|| count(text));
        take(text, |size| "v234l".contains(size));
        let letter = text.chars().next().filter(|&letter| "diuxXfFeEgG".contains(letter));
        let letter = letter.ok_or("`%` must be followed by one of `d`, `i`, `u`, `x`, `f`, `e`, `g` and `%`")?;
        *text = &text[1..];
        if argument.scalar == Scalar::F32 && "diu".contains(letter) {
            return Err(format!("`%{letter}` shows whole numbers, but its argument holds floats; write `%f` or `%g`"));
        }
        Ok(Conversion { flags, width, precision, letter, argument })
    }

    fn number(&self, word: u32) -> String {
        let number = match self.argument.scalar {
            Scalar::F32 => f64::from(f32::from_bits(word)),
            Scalar::I32 if self.letter != 'u' => f64::from(word.cast_signed()),
            _ => f64::from(word),
        };
        let (letter, precision) = (self.letter.to_ascii_lowercase(), self.precision.unwrap_or(6));
        let digits = match letter {
            'x' => format!("{word:x}"),
            _ if number.is_nan() => "nan".into(),
            _ if number.is_infinite() => "inf".into(),
            'f' => format!("{:.precision$}", number.abs()),
            'e' => scientific(number.abs(), precision),
            'g' => shortest(number.abs(), precision.max(1)),
            _ => number.abs().to_string(),
        };
        let digits = if letter == self.letter { digits } else { digits.to_ascii_uppercase() };
        let sign = match ["+", " "].into_iter().find(|&flag| self.flags.contains(flag)) {
            _ if letter == 'x' || number.is_nan() => "",
            _ if number.is_sign_negative() => "-",
            flag => flag.unwrap_or_default(),
        };
        let missing = self.width.saturating_sub(sign.len() + digits.len());
        if self.flags.contains('-') {
            format!("{sign}{digits}{}", " ".repeat(missing))
        } else if self.flags.contains('0') && number.is_finite() {
            format!("{sign}{}{digits}", "0".repeat(missing))
        } else {
            format!("{}{sign}{digits}", " ".repeat(missing))
        }
    }
}

fn mantissa_and_exponent(number: f64, decimals: usize) -> (String, i32) {
    let text = format!("{number:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

fn scientific(number: f64, decimals: usize) -> String {
    let (mantissa, exponent) = mantissa_and_exponent(number, decimals);
    format!("{mantissa}e{exponent:+03}")
}

/// C's `%g`.
fn shortest(number: f64, digits: usize) -> String {
    let trimmed = |text: String| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
    };
    let (mantissa, exponent) = mantissa_and_exponent(number, digits - 1);
    match usize::try_from(digits as i32 - 1 - exponent) {
        Ok(decimals) if exponent >= -4 => trimmed(format!("{number:.decimals$}")),
        _ => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(format: &str, scalar: Scalar, words: &[u32]) -> String {
        Format::parse(format, &[Argument { scalar, rows: words.len() as u8, columns: 1 }]).unwrap().text(words)
    }

    /// The expected texts are those of C's `printf`.
    #[test]
    fn numbers_are_shown_as_c_shows_them() {
        let floats = [
            ("%f", 1.5, "1.500000"),
            ("%8.2f|", -3.256, "   -3.26|"),
            ("%-6.1f|", 2.0, "2.0   |"),
            ("%+07.2f", 2.5, "+002.50"),
            ("%e", 1234.5, "1.234500e+03"),
            ("%.1E", 0.00012, "1.2E-04"),
            ("%g", 0.0001, "0.0001"),
            ("%g", 0.00001, "1e-05"),
            ("%g", 100000.0, "100000"),
            ("%g", 1234567.0, "1.23457e+06"),
            ("%g", 0.0, "0"),
            ("%f", f32::NEG_INFINITY, "-inf"),
            ("%x", 1.0, "3f800000"),
            ("100%% %.0f\n", 2.0, "100% 2"),
        ];
        for (format, number, expected) in floats {
            assert_eq!(shown(format, Scalar::F32, &[f32::to_bits(number)]), expected);
        }
        assert_eq!(shown("%04d", Scalar::I32, &[(-7i32).cast_unsigned()]), "-007");
        assert_eq!(shown("%u", Scalar::I32, &[u32::MAX]), "4294967295");
        assert_eq!(shown("%v2X", Scalar::U32, &[255, 16]), "(FF, 10)");
    }
}
