//! The rows that are kept from training.

use std::collections::BTreeMap;

use kenyon_golden::Generator;

/// The generator's stream for the split, apart from those that training uses.
const SPLIT_STREAM: u64 = 0x5711;

/// Which rows are kept from training, to test the model on.
#[derive(Clone, Copy, Debug)]
pub enum Split {
    /// This share of each class, rounded, at random. Each class keeps one row to train on.
    Stratified {
        /// From 0 to below 1.
        share: f64,
        /// Chooses the rows.
        seed: u64,
    },
    /// Every row whose number, counted from 1, is a multiple of this.
    Every(usize),
    /// No row.
    None,
}

impl Split {
    /// The rows to train on and those held out, each in order.
    pub(super) fn apply(
        self,
        rows: &[usize],
        class_of: impl Fn(usize) -> Option<usize>,
    ) -> [Vec<usize>; 2] {
        let mut held_out: Vec<usize> = Vec::new();
        match self {
            Self::Stratified { share, seed } => {
                let mut classes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
                rows.iter()
                    .for_each(|&row| classes.entry(class_of(row)).or_default().push(row));
                let mut generator = Generator::stream(seed, SPLIT_STREAM);
                // By first row, so that renaming a class does not change the split.
                let mut classes: Vec<_> = classes.into_values().collect();
                classes.sort();
                for mut members in classes {
                    generator.shuffle(&mut members);
                    let count = (share * members.len() as f64).round() as usize;
                    held_out.extend(&members[..count.min(members.len() - 1)]);
                }
                held_out.sort_unstable();
            }
            Self::Every(step) => held_out.extend(rows.iter().skip(step - 1).step_by(step)),
            Self::None => {}
        }
        let train = rows
            .iter()
            .filter(|row| held_out.binary_search(row).is_err());
        [train.copied().collect(), held_out]
    }
}
