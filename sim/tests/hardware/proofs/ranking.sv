// From any state, with any distances and any gaps in three rows of four lanes, the entry after
// n pops has exactly n entries before it by distance and then item.
localparam LANES = 4, ROWS = 3, TOP = 3, ITEMS = LANES * ROWS, BITS = $bits(distance);
localparam FIRST_OUT = ROWS + F_LATENCY;
(* anyconst *) reg [ITEMS-1:0] f_valid;
(* anyconst *) reg [ITEMS*BITS-1:0] f_distances;
reg [3:0] f_cycle = 0;
reg [3:0] f_before, f_stored;

always @(*) begin
  assume (first == (f_cycle == 0) && capture == (f_cycle == ROWS) && pop == (f_cycle >= FIRST_OUT));
  if (f_cycle < ROWS) begin
    assume (row == f_cycle && valid == f_valid[LANES*f_cycle+:LANES]);
    assume (distances == f_distances[LANES*BITS*f_cycle+:LANES*BITS]);
  end
  {f_before, f_stored} = 0;
  for (int other = 0; other < ITEMS; other++) begin
    f_stored = f_stored + f_valid[other];
    f_before = f_before + (f_valid[other] && {f_distances[BITS*other+:BITS], 4'(other)} < {distance, item});
  end
end

wire [3:0] f_pops = f_cycle - FIRST_OUT;
always @(posedge clk) begin
  if (f_cycle != 15) f_cycle <= f_cycle + 1;
  if (f_pops < TOP) begin
    assert (empty == (f_pops >= f_stored));
    if (!empty) assert (item < ITEMS && f_valid[item] && f_distances[BITS*item+:BITS] == distance);
    if (!empty) assert (f_before == f_pops);
    cover (f_pops == TOP - 1 && !empty && $stable(distance) && item > 8);
  end
end
