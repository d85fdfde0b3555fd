//! Proofs of the generated blocks, with sby and z3. Their traces stay in `target/tmp/proofs/`.
//!
//! Each file in `proofs/` is put inside the module that it is named after.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use kenyon_fpga::{Tool, Tools};
use kenyon_golden::Selection;
use kenyon_rtl::blocks::{self, RankingShape, popcount_latency};
use kenyon_rtl::builder::bits_for;
use kenyon_rtl::{Engine, Module, Protocol, SourceFile};

use crate::search;

const RESET: &str = include_str!("proofs/reset.sv");
const SKID_BUFFER: &str = include_str!("proofs/skid_buffer.sv");

struct Proof {
    name: String,
    files: Vec<SourceFile>,
    top: String,
    /// `prove` is by induction, so it holds for ever; `bmc` holds for `depth` cycles.
    mode: &'static str,
    depth: usize,
}

impl Proof {
    fn by_induction(name: &str, module: &Module, depth: usize) -> Self {
        let (files, top) = (module.files("k"), module.verilog_name("k"));
        Self {
            name: name.into(),
            files,
            top,
            mode: "prove",
            depth,
        }
    }

    fn edit(mut self, block: &str, from: &str, to: &str) -> Self {
        let file = self
            .files
            .iter_mut()
            .find(|file| file.name == format!("k_{block}.v"))
            .unwrap();
        assert!(file.text.contains(from), "no `{from}` in\n{}", file.text);
        file.text = file.text.replace(from, to);
        self
    }

    fn with(self, block: &str, properties: &[&str]) -> Self {
        self.edit(block, "endmodule", &(properties.concat() + "endmodule"))
    }

    /// The proof holds, its cover statements are reached, and it fails once `from` becomes `to`.
    fn holds_but_not_with(self, block: &str, from: &str, to: &str) {
        for (task, mode, depth) in [("proof", self.mode, self.depth), ("cover", "cover", 24)] {
            let log = self.run(task, mode, depth);
            assert!(log.contains("DONE (PASS"), "{log}");
            assert_eq!(
                log.contains("reached cover statement"),
                task == "cover",
                "{log}"
            );
        }
        let log = self.edit(block, from, to).run("broken", "bmc", 12);
        assert!(log.contains("DONE (FAIL"), "{log}");
    }

    fn run(&self, task: &str, mode: &str, depth: usize) -> String {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("proofs")
            .join(&self.name);
        std::fs::create_dir_all(&folder).unwrap();
        let names = Vec::from_iter(self.files.iter().map(|file| file.name.as_str())).join(" ");
        let mut script = format!(
            "[options]\nmode {mode}\ndepth {depth}\n[engines]\nsmtbmc --unroll z3 -- --logic QF_BV\n\
             [script]\nread_verilog -formal -sv {names}\nprep -flatten -top {}\n",
            self.top
        );
        for SourceFile { name, text } in &self.files {
            write!(script, "[file {name}]\n{text}").unwrap();
        }
        std::fs::write(folder.join(format!("{task}.sby")), script).unwrap();

        // sby and its helpers lie beside yosys, under names like its own.
        let yosys = Tools::from_env().unwrap().find(Tool::Yosys).unwrap().path;
        let beside = |tool| {
            yosys.with_file_name(
                yosys
                    .file_name()
                    .unwrap()
                    .to_str()
                    .unwrap()
                    .replace("yosys", tool),
            )
        };
        let mut sby = Command::new(beside("sby"));
        for (flag, tool) in [
            ("--yosys", "yosys"),
            ("--smtbmc", "yosys-smtbmc"),
            ("--witness", "yosys-witness"),
        ] {
            sby.arg(flag).arg(beside(tool));
        }
        let output = sby
            .args(["-f", &format!("{task}.sby")])
            .current_dir(folder)
            .output()
            .expect("`make test` installs sby");
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()
    }
}

fn protocol(stream_bits: usize) -> Protocol {
    search::engine(64, 0, 4, Selection::top(1), [64, 1, 2, stream_bits])
        .protocol()
        .clone()
}

fn latency(cycles: usize) -> String {
    format!("localparam F_LATENCY = {cycles};\n")
}

#[test]
fn the_skid_buffer_neither_loses_nor_repeats() {
    Proof::by_induction("skid_buffer", &blocks::skid_buffer(8), 3)
        .with("skid_buffer", &[RESET, SKID_BUFFER])
        .holds_but_not_with(
            "skid_buffer",
            "if (in_ready) caught",
            "if (in_valid) caught",
        );
}

#[test]
fn the_writer_sends_each_word_once() {
    Proof::by_induction("writer", &blocks::writer(&protocol(8)), 3)
        .with("skid_buffer", &[RESET, SKID_BUFFER])
        .with("writer", &[RESET, include_str!("proofs/writer.sv")])
        .holds_but_not_with("writer", "m_axis_tready & beat_last", "beat_last");
}

#[test]
fn the_reader_offers_each_packet_once() {
    Proof::by_induction("reader", &blocks::reader(&protocol(32), 2), 3)
        .with("reader", &[RESET, include_str!("proofs/reader.sv")])
        .holds_but_not_with(
            "reader",
            "arrived_1 <= s_axis_tvalid & s_axis_tready",
            "arrived_1 <= s_axis_tvalid",
        );
}

#[test]
fn a_narrow_popcount_is_the_plain_sum() {
    Proof::by_induction(
        "popcount_16",
        &blocks::popcount(16),
        popcount_latency(16) + 2,
    )
    .with(
        "popcount",
        &[
            &latency(popcount_latency(16)),
            include_str!("proofs/popcount.sv"),
        ],
    )
    .holds_but_not_with("popcount", "bits[15]", "bits[0]");
}

#[test]
fn every_stage_of_a_wide_popcount_keeps_the_sum() {
    Proof::by_induction("popcount_256", &blocks::popcount(256), 2)
        .with("popcount", &[&stages(256)])
        .holds_but_not_with(
            "popcount",
            "level2_weight1_sums = ",
            "level2_weight1_sums = ~",
        );
}

/// Equations between neighbouring levels that use each bit of both exactly once, and each of
/// which keeps the weighted sum. Together they say that `count` is the sum of `bits`.
fn stages(width: usize) -> String {
    let bits_of = |name: &str, height: usize| match height {
        1 => vec![name.to_owned()],
        _ => Vec::from_iter((0..height).map(|bit| format!("{name}[{bit}]"))),
    };
    let mut columns = vec![Vec::new(); bits_for(width)];
    columns[0] = bits_of("bits", width);
    let mut claims = String::new();
    for level in 0.. {
        if columns.iter().all(|column| column.len() <= 2) {
            break;
        }
        let earlier = |value: String| {
            if level % 2 == 0 {
                format!("$past({value})")
            } else {
                value
            }
        };
        let adders = Vec::from_iter(columns.iter().map(|column| column.len() / 3));
        let next = Vec::from_iter((0..columns.len()).map(|place| {
            let carries = place.checked_sub(1).map_or(0, |lower| adders[lower]);
            let height = columns[place].len() - 2 * adders[place] + carries;
            bits_of(&format!("level{level}_weight{}", 1 << place), height)
        }));
        for (place, column) in columns.iter().enumerate() {
            let (added, passed) = column.split_at(3 * adders[place]);
            for (old, new) in passed.iter().zip(&next[place]) {
                writeln!(claims, "assert ({new} == {});", earlier(old.clone())).unwrap();
            }
            for adder in 0..adders[place] {
                let [a, b, c] = [0, 1, 2].map(|third| &added[third * adders[place] + adder]);
                let (sum, carries) = (&next[place][passed.len() + adder], &next[place + 1]);
                let carry = &carries[carries.len() - adders[place] + adder];
                writeln!(
                    claims,
                    "assert ({{{carry}, {sum}}} == {});",
                    earlier(format!("2'({a}) + 2'({b}) + 2'({c})"))
                )
                .unwrap();
            }
        }
        columns = next;
    }
    // The last level is two numbers. Their sum cannot pass the width, so it fits `count`.
    let [low, high] = [0, 1].map(|row| {
        let bits = columns
            .iter()
            .rev()
            .map(|column| column.get(row).map_or("1'b0", String::as_str));
        Vec::from_iter(bits).join(", ")
    });
    format!(
        "reg [3:0] f_age = 0;\nalways @(posedge clk) if (f_age != 15) f_age <= f_age + 1;\n\
         always @(posedge clk) if (f_age > 0) begin\n{claims}\
         assert (count == $past({{{low}}} + {{{high}}}));\n\
         cover (f_age > {} && count == {width});\nend\n",
        popcount_latency(width),
    )
}

#[test]
fn a_sorted_list_keeps_the_best_of_any_stream() {
    let shape = RankingShape {
        lanes: 1,
        rows: 16,
        distance_bits: 4,
    };
    let proof = Proof::by_induction("sorted_list", &blocks::ranking(&shape, 3), 3);
    Proof {
        top: "k_sorted_list".into(),
        ..proof
    }
    .with(
        "sorted_list",
        &[
            "localparam F_TAG_BITS = 4;\n",
            include_str!("proofs/sorted_list.sv"),
        ],
    )
    .holds_but_not_with("sorted_list", "] < kept", "] <= kept");
}

#[test]
fn lanes_merge_into_the_best_of_all() {
    let shape = RankingShape {
        lanes: 4,
        rows: 3,
        distance_bits: 2,
    };
    let proof = Proof::by_induction("ranking", &blocks::ranking(&shape, 3), 12);
    Proof {
        mode: "bmc",
        ..proof
    }
    .with(
        "ranking",
        &[&latency(shape.latency()), include_str!("proofs/ranking.sv")],
    )
    .holds_but_not_with("ranking", "] < merge", "] <= merge");
}
