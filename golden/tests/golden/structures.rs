use kenyon_golden::structures::{BinarySet, Record, RecordCode, SequenceCode, Set, Value};
use kenyon_golden::{Bundler, Error, Generator, Hypervector, ItemMemory};

use crate::plain::{self, bipolar, dim};

fn sign_of(sum: &Bundler, generator: &mut Generator) -> Bundler {
    let mut sign = Bundler::new(sum.dim());
    sign.add(&sum.majority(&Hypervector::random(sum.dim(), generator)));
    sign
}

#[test]
fn a_dot_product_matches_a_plain_loop_at_every_length() {
    let mut generator = Generator::new(1);
    for bits in 1..=300 {
        let [a, b, probe] = [(); 3].map(|()| Hypervector::random(dim(bits), &mut generator));
        let mut sum = Bundler::new(dim(bits));
        sum.add_weighted(&a, 2_000_000_000);
        sum.add_weighted(&b, -7);
        let dot = |vector| plain::dot(&bipolar(vector), &bipolar(&probe));
        assert_eq!(sum.dot(&probe), 2_000_000_000 * dot(&a) - 7 * dot(&b));
    }
}

#[test]
fn a_set_lists_what_was_inserted_and_not_removed() {
    let mut generator = Generator::new(2);
    let symbols = ItemMemory::random(dim(4001), 500, &mut generator);
    let ties = Hypervector::random(symbols.dim(), &mut generator);
    let mut set = Set::new(symbols.dim());
    for len in 0..20 {
        let expected: Vec<_> = (0..len).collect();
        assert_eq!(set.members(&symbols).unwrap(), expected);
        assert_eq!(
            set.to_binary(&ties).unwrap().members(&symbols).unwrap(),
            expected
        );
        set.insert(&symbols[len]).unwrap();
    }
    assert_eq!(set.remove(&symbols[20]), Ok(false));
    for member in 0..20 {
        assert_eq!(set.remove(&symbols[member]), Ok(true));
    }
    assert_eq!(set, Set::new(symbols.dim()));
    assert!(set.insert(&Hypervector::zeros(dim(5))).is_err());
}

#[test]
fn error_rates_follow_the_normal_table() {
    assert!((Set::error_rate(dim(1600), 100) - 0.02275).abs() < 1e-5);
    // A member agrees with the majority of three in three components of four.
    assert!((BinarySet::error_rate(dim(16), 3) - 0.15866).abs() < 1e-5);
    assert_eq!(Set::error_rate(dim(1600), 0), 0.0);
}

fn random_record(terms: usize, generator: &mut Generator) -> Record {
    let mut root = Record::new();
    for _ in 0..terms {
        let mut record = &mut root;
        let mut role = generator.below(8);
        while record.contains_key(&role) {
            let value = record.get_mut(&role).unwrap();
            if let Value::Filler(_) = value {
                *value = Value::Record(Record::new());
            }
            let Value::Record(inner) = value else {
                unreachable!()
            };
            (record, role) = (inner, generator.below(8));
        }
        record.insert(role, Value::Filler(generator.below(200)));
    }
    root
}

fn record_code(bits: usize, generator: &mut Generator) -> RecordCode {
    let fillers = ItemMemory::random(dim(bits), 200, generator);
    let roles = ItemMemory::from_items(dim(bits), fillers.iter().take(8).cloned()).unwrap();
    RecordCode::new(roles, fillers).unwrap()
}

#[test]
fn nested_records_come_back_whole_or_not_at_all() {
    let mut generator = Generator::new(3);
    let code = record_code(2001, &mut generator);
    for terms in 0..=40 {
        let record = random_record(terms, &mut generator);
        assert_eq!(code.decode(&code.encode(&record).unwrap()), Ok(record));
    }
    let overfull = code.encode(&random_record(2000, &mut generator)).unwrap();
    assert_eq!(code.decode(&overfull), Err(Error::Undecodable));
}

#[test]
fn paths_keep_their_order_and_survive_the_sign() {
    let mut generator = Generator::new(4);
    let code = record_code(2048, &mut generator);
    let pair = |first, second| {
        Value::Record(Record::from([
            (0, Value::Filler(first)),
            (1, Value::Filler(second)),
        ]))
    };
    let family = Record::from([
        (0, pair(0, 1)),
        (1, pair(12, 13)),
        (2, Value::Record(Record::new())),
    ]);
    let sum = code.encode(&family).unwrap();
    assert_eq!(code.decode(&sum), Ok(family));
    for sum in [sign_of(&sum, &mut generator), sum] {
        for (path, filler) in [([0, 0], 0), ([0, 1], 1), ([1, 0], 12), ([1, 1], 13)] {
            assert_eq!(code.get(&sum, &path), Ok(Some(filler)));
        }
        for path in [&[0][..], &[3], &[2, 0], &[0, 0, 0]] {
            assert_eq!(code.get(&sum, path), Ok(None));
        }
    }
}

#[test]
fn unknown_symbols_and_endless_nesting_are_refused() {
    let code = record_code(256, &mut Generator::new(5));
    let missing = |index, len| Err(Error::NoSuchItem { index, len });
    assert_eq!(
        code.encode(&Record::from([(8, Value::Filler(0))])),
        missing(8, 8)
    );
    assert_eq!(
        code.encode(&Record::from([(0, Value::Filler(200))])),
        missing(200, 200)
    );
    let deep = (0..65).fold(Record::new(), |inner, _| {
        Record::from([(0, Value::Record(inner))])
    });
    assert!(
        code.encode(&deep)
            .unwrap_err()
            .to_string()
            .contains("depth")
    );
    assert!(code.decode(&Bundler::new(dim(255))).is_err());
}

#[test]
fn sequences_come_back_whole_or_not_at_all() {
    let mut generator = Generator::new(6);
    let code = SequenceCode::new(ItemMemory::random(dim(1000), 27, &mut generator)).unwrap();
    let mut round_trip = |len| {
        let sequence: Vec<_> = (0..len).map(|_| generator.below(27)).collect();
        let sum = code.encode(&sequence).unwrap();
        (
            code.decode(&sum, len),
            sequence,
            sign_of(&sum, &mut generator),
        )
    };
    for len in [0, 1, 2, 15, 50, 100] {
        let (decoded, sequence, _) = round_trip(len);
        assert_eq!(decoded, Ok(sequence));
    }
    assert_eq!(round_trip(1000).0, Err(Error::Undecodable));
    let (_, sequence, sign) = round_trip(15);
    for (position, symbol) in sequence.into_iter().enumerate() {
        assert_eq!(code.get(&sign, position), Ok(symbol));
    }
    let sum = code.encode(&[1, 2, 3]).unwrap();
    assert_eq!(code.decode(&sum, 2), Err(Error::Undecodable));
    assert_eq!(code.decode(&sum, 4), Err(Error::Undecodable));
    assert!(code.encode(&[27]).is_err());
    assert!(code.encode(&[0; 1001]).is_err());
}
