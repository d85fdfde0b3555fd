// Every proof of a block with a reset starts in reset, and may reset again at any time.
reg f_started = 0;
always @(posedge clk) f_started <= 1;
always @(*) if (!f_started) assume (rst);
