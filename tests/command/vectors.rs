//! Plain vectors and `.npy` files for tests, made without Kenyon's own reader or writer.

use kenyon_golden::Generator;

pub type Bits = Vec<bool>;

pub fn random(rows: usize, dim: usize, seed: u64) -> Vec<Bits> {
    let mut generator = Generator::new(seed);
    let mut row = || (0..dim).map(|_| generator.below(2) == 1).collect();
    (0..rows).map(|_| row()).collect()
}

pub fn distance(a: &Bits, b: &Bits) -> usize {
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}

/// What `kenyon query` must print for a search, by sorting every distance.
pub fn nearest(items: &[Bits], queries: &[Bits], top: usize, threshold: usize) -> String {
    let mut csv = String::from("row,rank,item,distance\n");
    for (row, query) in queries.iter().enumerate() {
        let mut all: Vec<_> = items
            .iter()
            .map(|item| distance(item, query))
            .zip(0..)
            .collect();
        all.sort_unstable();
        all.retain(|&(distance, _)| distance <= threshold);
        for (rank, (distance, item)) in all.into_iter().take(top).enumerate() {
            csv += &format!("{row},{rank},{item},{distance}\n");
        }
    }
    csv
}

/// A version 1.0 file, as NumPy's format document lays it out.
pub fn npy(descr: &str, fortran: bool, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let axes: String = shape.iter().map(|axis| format!("{axis}, ")).collect();
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({axes}), }}");
    let header = format!("{header:<117}\n");
    let length = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), data].concat()
}

/// A matrix of the type `descr`, such as `>f4`, with `values[0]` for bit 0 and `values[1]` for bit 1.
pub fn matrix(rows: &[Bits], descr: &str, values: [i8; 2], fortran: bool) -> Vec<u8> {
    let encode = |value: i8| {
        let mut bytes = match &descr[1..] {
            "f2" => [0xbc00_u16, 0, 0x3c00][(value + 1) as usize]
                .to_le_bytes()
                .to_vec(),
            "f4" => f32::from(value).to_le_bytes().to_vec(),
            "f8" => f64::from(value).to_le_bytes().to_vec(),
            _ => i64::from(value).to_le_bytes()[..descr[2..].parse().unwrap()].to_vec(),
        };
        if descr.starts_with('>') {
            bytes.reverse();
        }
        bytes
    };
    let encoded = values.map(encode);
    let cells: Vec<Vec<&[u8]>> = (rows.iter())
        .map(|row| {
            row.iter()
                .map(|&bit| &encoded[usize::from(bit)][..])
                .collect()
        })
        .collect();
    let data = in_order(&cells, fortran).concat();
    npy(descr, fortran, &[rows.len(), rows[0].len()], &data)
}

pub fn signs(rows: &[Bits]) -> Vec<u8> {
    matrix(rows, "|i1", [1, -1], false)
}

/// What `numpy.packbits(rows, axis=1)` gives.
pub fn packed(rows: &[Bits], fortran: bool) -> Vec<u8> {
    let byte = |bits: &[bool]| {
        (bits.iter().zip(0..))
            .map(|(&b, i)| u8::from(b) << (7 - i))
            .sum()
    };
    let bytes: Vec<Vec<u8>> = (rows.iter().map(|row| row.chunks(8).map(byte).collect())).collect();
    let shape = [rows.len(), bytes[0].len()];
    npy("|u1", fortran, &shape, &in_order(&bytes, fortran))
}

fn in_order<T: Copy>(rows: &[Vec<T>], fortran: bool) -> Vec<T> {
    let column = |index: usize| rows.iter().map(move |row| row[index]);
    match fortran {
        true => (0..rows[0].len()).flat_map(column).collect(),
        false => rows.concat(),
    }
}
