//! A second simulator, which has four states: no unknown bit may reach a reply.

use std::process::Command;

use kenyon_golden::{Distance, Generator, Selection};
use kenyon_rtl::{Engine, Reference, Request};

use crate::{resonator, search};

const TESTBENCH: &str = "
module tb;
  reg clk = 0, rst = 1;
  reg [BITS:0] beats [0:REQUEST_BEATS - 1];
  integer sent = 0, received = 0;
  wire valid, ready, last;
  wire [BITS - 1:0] data;
  TOP core(.clk(clk), .rst(rst),
    .s_axis_tdata(beats[sent][BITS - 1:0]), .s_axis_tlast(beats[sent][BITS]),
    .s_axis_tvalid(!rst && sent < REQUEST_BEATS), .s_axis_tready(ready),
    .m_axis_tdata(data), .m_axis_tlast(last), .m_axis_tvalid(valid), .m_axis_tready(1'b1));
  initial begin $readmemh(\"requests.txt\", beats); #200000 $finish; end
  always #1 clk = !clk;
  always @(posedge clk) begin
    rst <= 0;
    if (!rst && ready && sent < REQUEST_BEATS) sent <= sent + 1;
    if (!rst && valid !== 0) begin $display(\"%h\", {last, data}); received = received + 1; end
    if (received == REPLY_BEATS) $finish;
  end
endmodule";

/// Runs the start of the engine's stimulus in Icarus and compares every beat.
pub fn agrees_in_icarus(engine: &dyn Engine) {
    let stimulus = engine.stimulus(&mut Generator::new(1));
    let queries = &stimulus.queries[..3];
    agrees_in_icarus_on(engine, &[queries, &stimulus.load, queries].concat());
}

/// Runs `stream` in Icarus and compares every beat.
pub fn agrees_in_icarus_on(engine: &dyn Engine, stream: &[Request]) {
    let protocol = engine.protocol();
    let lines = |packet: Vec<u8>| {
        let beats = packet.chunks(protocol.beat_bytes());
        let line = |(more, beat): (usize, &[u8])| {
            format!(
                "{}{}",
                u8::from(more == 0),
                hex::encode(Vec::from_iter(beat.iter().rev().copied()))
            )
        };
        (0..beats.len())
            .rev()
            .zip(beats)
            .map(line)
            .collect::<Vec<_>>()
    };
    let (mut reference, mut requests, mut replies) =
        (Reference::new(engine), Vec::new(), Vec::new());
    for request in stream {
        let packet = protocol.pack(request);
        replies.extend(lines(
            protocol.pack_words(
                reference
                    .predict(&packet)
                    .reply
                    .iter()
                    .map(|word| word.value),
            ),
        ));
        requests.extend(lines(packet));
    }

    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let files = engine.files();
    files.iter().for_each(|file| write(&file.name, &file.text));
    write("requests.txt", &requests.join("\n"));
    let testbench = TESTBENCH
        .replace("TOP", &engine.module().verilog_name(engine.prefix()))
        .replace("BITS", &protocol.stream_bits.to_string())
        .replace("REQUEST_BEATS", &requests.len().to_string())
        .replace("REPLY_BEATS", &replies.len().to_string());
    write("tb.v", &testbench);

    let run = |command: &mut Command| {
        let output = command
            .current_dir(folder.path())
            .output()
            .expect("`make test` installs Icarus");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let verilog = files
        .iter()
        .filter(|file| file.is_verilog())
        .map(|file| &file.name);
    run(Command::new("iverilog")
        .args(["-g2005", "tb.v"])
        .args(verilog));
    let printed = run(Command::new("vvp").args(["-n", "a.out"]));
    let beats: Vec<_> = printed
        .lines()
        .filter(|line| !line.contains("$finish"))
        .collect();
    assert_eq!(beats, replies);
}

#[test]
fn search_and_resonator() {
    agrees_in_icarus(&search::engine(77, 2, 21, Selection::top(5), [24, 4, 3, 8]));
    agrees_in_icarus(&search::engine(
        48,
        0,
        8,
        Selection::within(Distance::new(24)),
        [32, 1, 2, 16],
    ));
    agrees_in_icarus(&resonator::engine(107, &[3, 9, 5], [24, 2, 8], |_| {}));
}
