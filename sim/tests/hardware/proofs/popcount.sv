// `count` is the plain sum of the bits of F_LATENCY cycles ago.
reg [3:0] f_age = 0;
reg [$bits(count)-1:0] f_sum;
always @(*) begin
  f_sum = 0;
  for (int place = 0; place < $bits(bits); place++) f_sum = f_sum + bits[place];
end

always @(posedge clk) begin
  if (f_age < F_LATENCY) f_age <= f_age + 1;
  else begin
    assert (count == $past(f_sum, F_LATENCY));
    cover (count == $bits(bits));
  end
end
