//! The engines after synthesis.

use kenyon_fpga::{Board, Tools, gates};
use kenyon_golden::Selection;
use kenyon_rtl::Engine;
use kenyon_sim::{Options, Sources, cosim};

use crate::random::{Dice, ENGINES};
use crate::{search, succeeds, verilator};

const BOARDS: [&str; 2] = ["icebreaker", "ulx3s-25f"];

/// The mismatches of `engine`'s golden model with the netlist of `built`.
fn mismatches(engine: &dyn Engine, built: &dyn Engine, board: &str) -> usize {
    let (tools, board, module) = (
        Tools::from_env().unwrap(),
        Board::find(board).unwrap(),
        built.module(),
    );
    let files = gates(
        &module,
        built.prefix(),
        &board,
        &tools,
        env!("CARGO_TARGET_TMPDIR").as_ref(),
    )
    .unwrap();
    let compiled = succeeds(verilator().compile(&Sources {
        files,
        ..Sources::new(&module, built.prefix())
    }));
    let options = Options {
        stalls: false,
        stop_early: true,
        ..Options::default()
    };
    cosim(engine, &compiled, &options, &mut |_, _| {})
        .unwrap()
        .mismatches
}

#[test]
fn preloaded_and_written_block_ram_on_both_families() {
    // Words of 12 bits leave part of an iCE40 block RAM masked, and its contents undefined.
    let engine = |preloaded| search::engine(12, preloaded, 100, Selection::top(2), [12, 1, 1, 16]);
    for board in BOARDS {
        assert_eq!(mismatches(&engine(40), &engine(40), board), 0, "on {board}");
        assert!(
            mismatches(&engine(41), &engine(40), board) > 0,
            "on {board}"
        );
    }
}

#[test]
#[ignore = "takes minutes: make netlists"]
fn every_engine_on_both_families() {
    for (index, design) in ENGINES.iter().enumerate() {
        let engine = design(&mut Dice::new(index));
        for board in BOARDS {
            assert_eq!(
                mismatches(&*engine, &*engine, board),
                0,
                "engine {index} on {board}"
            );
        }
    }
}
