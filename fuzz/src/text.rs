//! Changes text by whole words and lines, since a changed letter seldom gets past a parser.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use fastrand::Rng;

const NUMBERS: [&str; 24] = [
    "0",
    "1",
    "2",
    "3",
    "4",
    "5",
    "8",
    "16",
    "33",
    "255",
    "256",
    "65535",
    "65536",
    "100000000",
    "2147483647",
    "2147483648",
    "4294967295",
    "4294967296",
    "18446744073709551615",
    "-1",
    "0.0",
    "1e38",
    "1e-44",
    "1e400",
];

/// The words and the lines of the seeds.
static STOCK: OnceLock<[Vec<Vec<u8>>; 2]> = OnceLock::new();

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn pieces(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|&one, &next| is_word(one) && is_word(next) || one == b' ' && next == b' ').collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

pub fn learn<'a>(texts: impl Iterator<Item = &'a [u8]> + Clone) {
    let gather = |split: fn(&[u8]) -> Vec<&[u8]>| BTreeSet::from_iter(texts.clone().flat_map(split).map(Vec::from));
    STOCK.get_or_init(|| [pieces, lines].map(|split| Vec::from_iter(gather(split))));
}

pub fn mutate(text: &[u8], random: &mut Rng) -> Vec<u8> {
    let by_lines = random.u8(..3) == 0;
    let (mut parts, stock) =
        (if by_lines { lines(text) } else { pieces(text) }, &STOCK.get().unwrap()[by_lines as usize]);
    let foreign = &stock[random.usize(..stock.len())][..];
    let places = Vec::from_iter((0..parts.len()).filter(|&at| by_lines || !parts[at][0].is_ascii_whitespace()));
    let Some(&at) = random.choice(&places) else { return foreign.to_vec() };
    let class = |part: &[u8]| (is_word(part[0]), part[0].is_ascii_digit());
    let alike = Vec::from_iter(places.iter().filter(|&&other| class(parts[other]) == class(parts[at])));
    let (other, end) = (*alike[random.usize(..alike.len())], (at + random.usize(1..5)).min(parts.len()));
    match random.u8(..10) {
        0 => drop(parts.drain(at..end)),
        1 => drop(parts.splice(at..at, [foreign, b" "])),
        2 => drop(parts.splice(other..other, parts[at..end].repeat(1 << random.u8(..3).pow(2)))),
        3 => parts.swap(at, other),
        4..7 if parts[at][0].is_ascii_digit() => parts[at] = NUMBERS[random.usize(..NUMBERS.len())].as_bytes(),
        // Neighbours in the sorted stock are often of a kind, as `ivec2` and `ivec3` are.
        4 => {
            let near = stock.partition_point(|it| it[..] < *parts[at]) + random.usize(..12);
            parts[at] = &stock[near.saturating_sub(6).min(stock.len() - 1)];
        }
        5 => parts[at] = foreign,
        _ => parts[at] = parts[other],
    }
    parts.concat()
}
