//! `.npy` files as users save them, and those that must be refused.

use kenyon::npy::Array;

use crate::sandbox::{Sandbox, assert_mentions};
use crate::vectors::{matrix, nearest, npy, packed, random, signs};

const QUERY: &str = "query . queries.npy";

fn search(keys: &str, items: &[u8], queries: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    let design = format!("engine = 'search'\nitems = 'items.npy'\ntop = 1000\n{keys}");
    sandbox.write("design.toml", design);
    sandbox.write("items.npy", items);
    sandbox.write("queries.npy", queries);
    sandbox
}

#[test]
fn every_type_order_and_spelling_gives_the_same_answers() {
    // More values than the reader takes at a time, and no side a multiple of 8.
    let (items, queries) = (random(131, 277, 1), random(2, 277, 2));
    let expected = nearest(&items, &queries, 1000, 277);
    let signed = "|i1 <i2 >i2 <i4 >i4 <i8 >i8 <f2 >f2 <f4 >f4 <f8 >f8";
    let unsigned = "|b1 |u1 <u2 >u4 <u8";
    for (types, values) in [(signed, [1, -1]), (signed, [0, 1]), (unsigned, [0, 1])] {
        for descr in types.split(' ') {
            for fortran in [false, true] {
                let items = matrix(&items, descr, values, fortran);
                let answers = search("", &items, &signs(&queries)).run(QUERY).ok();
                assert!(answers == expected, "{descr} {values:?} fortran={fortran}");
            }
        }
    }
}

#[test]
fn packed_rows_are_those_of_packbits() {
    for (dim, keys) in [(136, ""), (77, "dim = 77"), (3, "dim = 3")] {
        let (items, queries) = (random(9, dim, 3), random(4, dim, 4));
        let keys = format!("packed = true\n{keys}");
        for (items_file, queries_file) in [
            (packed(&items, false), packed(&queries, true)),
            (packed(&items, true), signs(&queries)),
        ] {
            let answers = search(&keys, &items_file, &queries_file).run(QUERY).ok();
            assert_eq!(answers, nearest(&items, &queries, 1000, dim));
        }
    }
    let too_long = packed(&[vec![true; 16]], false);
    let error = search("packed = true\ndim = 13", &too_long, &too_long).run(QUERY);
    assert_mentions(&error.refused(), &["row 0", "past the dimension"]);
}

#[test]
fn a_single_vector_needs_no_row_axis_and_no_queries_give_a_header() {
    let items = [vec![false, true, true], vec![true, true, true]];
    let one = npy("|i1", false, &[3], &[1, 255, 255]);
    let answers = search("", &signs(&items), &one).run(QUERY).ok();
    assert_eq!(answers, "row,rank,item,distance\n0,0,0,0\n0,1,1,1\n");

    let none = search("", &signs(&items), &npy("<f8", false, &[0, 3], &[]));
    assert_eq!(none.run(QUERY).ok(), "row,rank,item,distance\n");
    assert_eq!(none.run("query . queries.npy --json").ok(), "[]\n");
}

#[test]
fn a_file_of_ones_follows_the_items_or_is_refused() {
    let (items, ones) = (random(5, 20, 5), npy("|i1", false, &[1, 20], &[1; 20]));
    for (values, bit) in [([1, -1], false), ([0, 1], true)] {
        let outcome = search("", &matrix(&items, "<f4", values, false), &ones).run(QUERY);
        assert_eq!(outcome.stderr, "");
        assert_eq!(outcome.ok(), nearest(&items, &[vec![bit; 20]], 1000, 20));
    }
    let error = search("", &ones, &signs(&items)).run(QUERY).refused();
    assert_mentions(&error, &["items.npy holds only ones", "bool"]);
}

#[test]
fn mixed_spellings_get_a_note() {
    let items = random(5, 20, 6);
    let bits = matrix(&items, "|b1", [0, 1], false);
    let outcome = search("", &signs(&items), &bits).run(QUERY).exited(0);
    assert_mentions(&outcome.stderr, &["queries.npy holds bits", "bit 1 as -1"]);
}

#[test]
fn bad_arrays_are_refused_by_name_before_any_answer() {
    let good = signs(&random(3, 16, 7));
    let with = |index: usize, byte: u8| {
        let mut data = [255; 48];
        data[index] = byte;
        data
    };
    let nan = [[0.0_f32; 15].as_slice(), &[f32::NAN]].concat();
    let nan: Vec<u8> = nan.into_iter().flat_map(f32::to_le_bytes).collect();
    let cases: [(Vec<u8>, &str); 20] = [
        (
            npy("|i1", false, &[3, 16], &with(21, 2)),
            "2 at row 1, column 5",
        ),
        (
            npy("|i1", true, &[3, 16], &with(22, 2)),
            "2 at row 1, column 7",
        ),
        (
            npy("|i1", false, &[3, 16], &with(47, 0)),
            "0 (at row 2, column 15)",
        ),
        (
            npy("|u1", false, &[3, 16], &with(0, 1)),
            "255 at row 0, column 1",
        ),
        (npy("<f4", false, &[16], &nan), "NaN at row 0, column 15"),
        (signs(&random(3, 17, 8)), "dimension is 16"),
        (signs(&random(16, 3, 8)), "array.T"),
        (packed(&random(3, 16, 8), false), "packed = true"),
        (npy("|i1", false, &[1, 3, 16], &[1; 48]), "[1, 3, 16]"),
        (npy("|i1", false, &[], &[1]), "shape []"),
        (good[..good.len() - 1].to_vec(), "cut off"),
        (good[..40].to_vec(), "header is cut off"),
        (npy("|i1", false, &[1 << 40, 16], &[1; 16]), "cut off"),
        (npy("<f8", false, &[1 << 62, 16], &[]), "damaged"),
        ([&good[..], &good].concat(), "goes on after"),
        (npy("|O", false, &[3], b"pickle"), "pickled"),
        (npy("<c8", false, &[16], &[0; 128]), "`phase_bits` of 2"),
        (npy("<U1", false, &[16], &[0; 64]), "text"),
        (b"PK\x03\x04 and so on".to_vec(), ".npz"),
        (Vec::new(), "not a .npy file"),
    ];
    for (file, cause) in cases {
        let error = search("", &good, &file).run(QUERY).refused();
        assert_mentions(&error, &["queries.npy", cause]);
    }
}

#[test]
fn a_file_past_the_limits_is_refused_without_being_read() {
    let sandbox = search("", &npy("|b1", false, &[1 << 27, 8], &[]), &[]);
    let sparse = std::fs::File::options()
        .write(true)
        .open(sandbox.path("items.npy"));
    sparse.unwrap().set_len(128 + (1 << 30)).unwrap();
    assert_mentions(&sandbox.run(QUERY).refused(), &["134,217,728", "limits"]);
}

#[test]
fn numeric_arrays_come_out_row_by_row_in_either_order() {
    // numpy.asfortranarray(numpy.arange(12).reshape(2, 2, 3) - 3).astype(">i2")
    let stored = [0_i16, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11].map(|n| (n - 3).to_be_bytes());
    let file = npy(">i2", true, &[2, 2, 3], stored.as_flattened());
    let array = Array::from_reader("a.npy".as_ref(), file.as_slice()).unwrap();
    assert_eq!((array.rows(), array.columns()), (2, 6));
    let expected: Vec<f64> = (-3..9).map(f64::from).collect();
    assert_eq!(array.into_values().unwrap(), expected);
}
