use kenyon_golden::{Dim, Distance, Error, Generator, Hypervector, ItemMemory, Kernel, Selection};

use crate::plain::{self, dim};

/// Searches with every kernel, singly and in a batch.
fn assert_plain_answers(memory: &ItemMemory, queries: &[Hypervector], selection: Selection) {
    let expected: Vec<_> = queries
        .iter()
        .map(|query| plain::search(memory, query, selection))
        .collect();
    for kernel in Kernel::available() {
        let memory = memory.clone().with_kernel(kernel);
        let case = format!(
            "{kernel}, {} x {}, {selection:?}",
            memory.len(),
            memory.dim()
        );
        assert_eq!(
            memory.search_batch(queries, selection).unwrap(),
            expected,
            "{case}"
        );
        if let (Some(count), None) = (selection.top, selection.threshold) {
            let flat = (1..=memory.len())
                .contains(&count)
                .then(|| expected.concat());
            assert_eq!(memory.nearest_batch(queries, count).ok(), flat, "{case}");
        }
        assert_eq!(
            memory.search(&queries[0], selection).unwrap(),
            expected[0],
            "{case}"
        );
    }
}

/// Queries at distances 0 and D from an item, with no and all bits set, and at random.
fn queries(memory: &ItemMemory, generator: &mut Generator) -> [Hypervector; 5] {
    let (item, zeros) = (
        &memory[generator.below(memory.len())],
        Hypervector::zeros(memory.dim()),
    );
    [
        Hypervector::random(memory.dim(), generator),
        item.clone(),
        !item,
        !&zeros,
        zeros,
    ]
}

#[test]
fn every_kernel_gives_every_distance_at_every_length() {
    let mut generator = Generator::new(1);
    for bits in (1..=1100).chain([2047, 2048, 4099, 10_240, 70_001]) {
        // Rows or panels, narrow columns and, at some lengths, wide ones.
        let lens: &[_] = if bits % 13 == 1 && bits < 5000 {
            &[2, 99, 1023]
        } else {
            &[2, 99]
        };
        for &len in lens {
            let mut memory = ItemMemory::random(dim(bits), len, &mut generator);
            memory.push(Hypervector::zeros(dim(bits))).unwrap();
            memory.push(!Hypervector::zeros(dim(bits))).unwrap();
            assert_plain_answers(
                &memory,
                &queries(&memory, &mut generator),
                Selection::default(),
            );
        }
    }
}

#[test]
fn selections_match_a_plain_sort_ties_included() {
    let mut generator = Generator::new(2);
    for len in [
        1, 16, 17, 33, 99, 100, 256, 257, 1024, 1025, 1536, 4096, 4097, 13_000,
    ] {
        for bits in [1, 5, 67] {
            let memory = ItemMemory::random(dim(bits), len, &mut generator);
            let queries = queries(&memory, &mut generator);
            for top in [
                None,
                Some(0),
                Some(1),
                Some(10),
                Some(300),
                Some(usize::MAX),
            ] {
                for threshold in [None, Some(0), Some(bits as u32 * 2 / 5), Some(u32::MAX)] {
                    let threshold = threshold.map(Distance::new);
                    assert_plain_answers(&memory, &queries, Selection { top, threshold });
                }
            }
        }
    }
}

#[test]
fn a_long_batch_keeps_its_order() {
    let mut generator = Generator::new(3);
    let memory = ItemMemory::random(dim(130), 1100, &mut generator);
    let queries: Vec<_> = memory
        .iter()
        .take(300)
        .map(|item| item.with_flips(9, &mut generator))
        .collect();
    assert_plain_answers(&memory, &queries, Selection::top(2));
}

#[test]
fn a_search_sees_items_changed_since_the_last() {
    let mut generator = Generator::new(4);
    for (kernel, len) in Kernel::available().flat_map(|kernel| [(kernel, 250), (kernel, 1530)]) {
        let mut memory = ItemMemory::random(dim(90), len, &mut generator).with_kernel(kernel);
        for _ in 0..20 {
            let [pushed, replacing] =
                [(); 2].map(|()| Hypervector::random(dim(90), &mut generator));
            memory.push(pushed.clone()).unwrap();
            assert_eq!(
                memory.search(&pushed, Selection::top(1)).unwrap()[0].item,
                memory.len() - 1
            );
            let index = memory.len() - 1 - generator.below(12);
            memory.set(index, replacing.clone()).unwrap();
            assert_eq!(
                memory.search(&replacing, Selection::top(1)).unwrap()[0].item,
                index
            );
        }
    }
}

#[test]
fn the_largest_dimension_overflows_nothing() {
    let ones = !Hypervector::zeros(dim(Dim::MAX));
    for (kernel, len) in Kernel::available().flat_map(|kernel| [(kernel, 3), (kernel, 257)]) {
        let memory = ItemMemory::from_items(ones.dim(), vec![ones.clone(); len]).unwrap();
        let found = memory
            .with_kernel(kernel)
            .search(&!&ones, Selection::top(2))
            .unwrap();
        assert_eq!(found[1].distance.get() as usize, Dim::MAX);
    }
}

#[test]
fn wrong_dimensions_and_indices_are_errors() {
    let mut memory = ItemMemory::new(dim(8));
    let (right, wrong) = (Hypervector::zeros(dim(8)), Hypervector::zeros(dim(9)));
    let mismatch = Error::DimensionMismatch {
        expected: dim(8),
        found: dim(9),
    };
    assert_eq!(memory.search(&right, Selection::top(1)), Ok(vec![]));
    assert_eq!(memory.search_batch(&[], Selection::top(1)), Ok(vec![]));
    assert_eq!(
        memory.search(&wrong, Selection::top(1)),
        Err(mismatch.clone())
    );
    assert_eq!(
        memory.search_batch(&[right.clone(), wrong.clone()], Selection::top(1)),
        Err(mismatch.clone())
    );
    assert_eq!(memory.push(wrong), Err(mismatch));
    assert_eq!(
        memory.set(0, right),
        Err(Error::NoSuchItem { index: 0, len: 0 })
    );
}
