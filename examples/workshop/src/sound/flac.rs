//! As much of a FLAC encoder as halves the music: a fixed predictor, and one Rice code for each block.

use super::RATE;

const BLOCK: usize = 1024;
const ORDER: usize = 2;

#[derive(Default)]
struct Bits {
    bytes: Vec<u8>,
    count: usize,
}

impl Bits {
    /// Each field is a value and its width. The highest bit goes first.
    fn put<const N: usize>(&mut self, fields: [(usize, u32); N]) {
        for (value, width) in fields {
            for bit in (0..width).rev() {
                self.bytes.resize(self.count / 8 + 1, 0);
                self.bytes[self.count / 8] |= (value.unbounded_shr(bit) as u8 & 1) << (7 - self.count % 8);
                self.count += 1;
            }
        }
    }

    /// Fills the byte, and appends the CRC of everything so far.
    fn seal(&mut self, polynomial: usize, width: u32) {
        self.count = self.count.next_multiple_of(8);
        let shift = |crc: usize, _| if crc >> (width - 1) == 1 { (crc << 1) ^ polynomial } else { crc << 1 };
        let add = |crc: usize, &byte: &u8| (0..8).fold(crc ^ (usize::from(byte) << (width - 8)), shift);
        self.put([(self.bytes.iter().fold(0, add), width)]);
    }
}

pub fn encode(samples: &[i16]) -> Vec<u8> {
    let mut info = Bits::default();
    // The last block of metadata: the stream's description, 34 bytes long. Sizes of frames are left unknown.
    info.put([(1, 1), (0, 7), (34, 24), (BLOCK, 16), (BLOCK, 16), (0, 48)]);
    // One channel of 16 bits, and no checksum of the samples.
    info.put([(RATE as usize, 20), (0, 3), (15, 5), (samples.len(), 36), (0, 128)]);
    let frames = samples.chunks(BLOCK).zip('\0'..).flat_map(|(block, number)| frame(block, number));
    b"fLaC".iter().copied().chain(info.bytes).chain(frames).collect()
}

/// A frame's number is coded as UTF-8 codes a character.
fn frame(block: &[i16], number: char) -> Vec<u8> {
    assert!(block.len() > ORDER, "the last block is too short to predict");
    let mut bits = Bits::default();
    // The sync code, then: the block's length follows, 22.05 kHz, mono, 16 bits.
    bits.put([(0xFFF8, 16), (0b0111, 4), (0b0110, 4), (0, 4), (0b100, 3), (0, 1)]);
    number.to_string().bytes().for_each(|byte| bits.put([(byte.into(), 8)]));
    bits.put([(block.len() - 1, 16)]);
    bits.seal(0x107, 8);

    let residual = |three: &[i16]| i32::from(three[2]) - 2 * i32::from(three[1]) + i32::from(three[0]);
    let folded: Vec<_> = block.windows(3).map(residual).map(|error| ((error << 1) ^ (error >> 31)) as usize).collect();
    let cost = |&low_bits: &u32| folded.iter().map(|value| (value >> low_bits) + low_bits as usize).sum::<usize>();
    let low_bits = (0..15).min_by_key(cost).unwrap_or(0);
    bits.put([(0, 1), (0b1000 | ORDER, 6), (0, 1)]);
    block[..ORDER].iter().for_each(|sample| bits.put([(sample.cast_unsigned().into(), 16)]));
    bits.put([(0, 2), (0, 4), (low_bits as usize, 4)]);
    for value in folded {
        bits.put([(1, (value >> low_bits) as u32 + 1), (value, low_bits)]);
    }
    bits.seal(0x1_8005, 16);
    bits.bytes
}
