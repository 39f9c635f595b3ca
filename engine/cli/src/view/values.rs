//! The values of flags. Each error says what was expected.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use vulkiln_scene::Fog;
use vulkiln_scene::glam::Vec3;

type Parsed<T> = Result<T, &'static str>;

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=16384).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height from 1 to 16384, such as 1280x720")
}

pub fn pixel(text: &str) -> Parsed<[u32; 2]> {
    let pixel = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pixel.ok_or("expected two whole numbers, such as 320,180")
}

pub fn setting(text: &str) -> Parsed<(String, String)> {
    let parts = text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    parts.filter(|(name, value)| !name.is_empty() && !value.is_empty()).ok_or("expected NAME=VALUE, such as wear=0.7")
}

pub fn point(text: &str) -> Parsed<Vec3> {
    match text.split(',').map(number).collect::<Parsed<Vec<f32>>>().as_deref() {
        Ok(&[x, y, z]) => Ok(Vec3::new(x, y, z)),
        _ => Err("expected three numbers, such as 0,1.5,-4"),
    }
}

pub fn fog(text: &str) -> Parsed<Fog> {
    let (density, falloff) = text.split_once(',').unwrap_or((text, "0"));
    match (positive(density), number(falloff)) {
        (Ok(density), Ok(falloff)) if falloff >= 0.0 => Ok(Fog::new(density, falloff)),
        _ => Err("expected a density above 0 and perhaps a falloff, such as 0.05 or 0.05,0.5"),
    }
}

pub fn number(text: &str) -> Parsed<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite()).ok_or("expected a number")
}

pub fn positive(text: &str) -> Parsed<f32> {
    number(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

pub fn not_negative(text: &str) -> Parsed<f32> {
    number(text).ok().filter(|&number| number >= 0.0).ok_or("expected a number that is 0 or more")
}

pub fn angle(text: &str) -> Parsed<f32> {
    positive(text).ok().filter(|&degrees| degrees < 180.0).ok_or("expected an angle between 0 and 180 degrees")
}

pub fn rate(text: &str) -> Parsed<f32> {
    number(text).ok().filter(|&rate| rate >= 1.0).ok_or("expected a number from 1 up")
}

pub fn count(text: &str) -> Parsed<u64> {
    text.trim().parse().ok().filter(|&count| count > 0).ok_or("expected a whole number from 1 up")
}

pub fn samples(text: &str) -> Parsed<u32> {
    text.trim().parse().ok().filter(|count| [1, 2, 4, 8, 16].contains(count)).ok_or("expected 1, 2, 4, 8 or 16")
}

pub fn png_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.extension() {
        Some(extension) if !extension.eq_ignore_ascii_case("png") => Err("the picture is a PNG, so name it .png"),
        _ => Ok(path),
    })
}

/// One of `all`, by its name. The help lists the names.
pub fn one_of<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).try_map(move |text| {
        all.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(&text)).ok_or("no such name")
    })
}
