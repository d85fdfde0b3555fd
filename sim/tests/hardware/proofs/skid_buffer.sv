// Any one word, picked by its number, leaves as it came and in its turn. So none is lost,
// repeated or changed. An offer holds until it is taken, and never waits for `out_ready`.
(* anyconst *) reg [2:0] f_picked;
reg [2:0] f_in, f_out;
reg [$bits(in_data)-1:0] f_word;
wire [2:0] f_held = f_in - f_out;

always @(posedge clk) begin
  if (in_valid && in_ready) f_in <= f_in + 1;
  if (in_valid && in_ready && f_in == f_picked) f_word <= in_data;
  if (out_valid && out_ready) f_out <= f_out + 1;
  if (rst) {f_in, f_out} <= 0;
end

always @(posedge clk) if (f_started) begin
  assert (f_held <= 2);
  assert (out_valid == (f_held != 0));
  assert (in_ready == (f_held != 2));
  if (out_valid && f_out == f_picked) assert (out_data == f_word);
  if (!in_ready && f_out + 3'd1 == f_picked) assert (caught == f_word);
  if ($past(!rst && out_valid && !out_ready)) assert (out_valid && $stable(out_data));
  cover (f_out == 3 && !in_ready);
end
