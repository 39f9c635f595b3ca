//! Changes SPIR-V by operands and instructions, so that most results can still be split.

use fastrand::Rng;

const HEADER: usize = 5;
const NUMBERS: [u32; 12] = [0, 1, 2, 3, 4, 8, 16, 32, 64, 0xFFFF, 0x7FFF_FFFF, u32::MAX];

/// `None` if the module cannot be split.
pub fn mutate(module: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let words = Vec::from_iter(module.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    let ((header, mut rest), mut instructions) = (words.split_at_checked(HEADER)?, Vec::new());
    while let Some(first) = rest.first() {
        instructions.push(rest.split_off(..(first >> 16).max(1) as usize)?.to_vec());
    }
    let (at, other) = (random.choice(0..instructions.len())?, random.usize(..instructions.len()));
    let (mut header, index) = (header.to_vec(), random.usize(..instructions[at].len()));
    let alike = Vec::from_iter(instructions.iter().filter(|it| it.len() == instructions[at].len()));
    let (borrowed, word) = (random.choice(alike)?[index], instructions[at][index]);
    match random.u8(..40) {
        0 => header[1] = 0x1_0000 | random.u32(..7) << 8,
        1..6 => drop(instructions.remove(at)),
        6..8 => instructions.swap(at, other),
        8..11 => {
            let mut copy = instructions[at].clone();
            copy[index] = borrowed;
            instructions.insert(at, copy);
        }
        11 => instructions[at].push(borrowed),
        12 => instructions[at].truncate(index + 1),
        13..20 => instructions[at][index] = word.wrapping_add_signed(random.i32(-4..5)),
        20..22 => instructions[at][index] ^= 1 << random.u32(..16),
        22..25 => instructions[at][index] = NUMBERS[random.usize(..NUMBERS.len())],
        25..30 => instructions[at][index] = random.u32(..header[3].max(1)),
        30 => instructions[at][index] = random.u32(4400..5400),
        _ => instructions[at][index] = borrowed,
    }
    instructions.iter_mut().for_each(|it| it[0] = it[0] & 0xFFFF | (it.len() as u32) << 16);
    Some(header.into_iter().chain(instructions.concat()).flat_map(u32::to_le_bytes).collect())
}
