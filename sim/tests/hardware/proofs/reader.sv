// Each packet's first beat becomes the header, and each later one is written exactly once. The
// packet is then offered once, to the engine or the port, and no beat is taken until that is done.
reg f_inside;         // a packet has begun and not ended
reg [2:0] f_waiting;  // cycles since it ended, up to the latency
reg f_first, f_later;
reg [31:0] f_beat, f_header;
wire f_taken = s_axis_tvalid && s_axis_tready;
wire f_offered = for_engine || for_port;

always @(*) if (!f_offered) assume (!done);

always @(posedge clk) begin
  {f_first, f_later} <= {f_taken && !f_inside, f_taken && f_inside};
  f_beat <= s_axis_tdata;
  if (f_taken && !f_inside) f_header <= s_axis_tdata;
  if (f_taken) f_inside <= !s_axis_tlast;
  if ((f_taken && s_axis_tlast) || (f_waiting != 0 && f_waiting != 4)) f_waiting <= f_waiting + 1;
  if (done) f_waiting <= 0;
  if (rst) {f_inside, f_waiting, f_first, f_later} <= 0;
end

wire f_begun = f_inside || f_waiting != 0;
always @(posedge clk) if (f_started) begin
  assert (write == f_later && header_step == f_first);
  assert (beat == f_beat);
  if (f_first) assert (f_beat == f_header);
  if (f_begun && !f_first) assert ({argument, code} == f_header);
  assert (s_axis_tready == (f_waiting == 0));
  assert (f_offered == (f_waiting == 4) && !(for_engine && for_port));
  if ($past(!rst && !done && f_offered)) assert ($stable(for_engine));

  // What induction needs to know of the inside.
  assert (f_waiting <= 4 && !(f_inside && f_waiting != 0));
  assert (ended_history == 3'((4'd1 << f_waiting) >> 1));
  if (f_begun) assert (!done_1);
  if (f_first || f_later) assert (f_begun && f_waiting <= 1);
  if (!done_1) assert (in_payload == (f_begun && !f_first));

  cover (for_engine && done);
  cover (for_port && done && status == 3);
end
