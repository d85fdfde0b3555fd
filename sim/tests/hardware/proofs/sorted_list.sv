// However long the stream, the list is the three smallest entries since `first`, in order. Tags
// rise, so comparing whole entries is the tie rule: of equal keys, the lowest tag goes first.
localparam EMPTY = {$bits(entry) {1'b1}};
(* anyconst *) reg [$bits(entry)-1:0] f_any;
reg f_begun = 0, f_seen;
reg [F_TAG_BITS:0] f_next_tag;
wire f_real = entry != EMPTY;
wire [F_TAG_BITS:0] f_tag = entry[F_TAG_BITS-1:0];
wire f_listed = kept0 == f_any || kept1 == f_any || kept2 == f_any;

function automatic f_fits(input [$bits(entry)-1:0] kept);
  f_fits = kept == EMPTY || (!kept[$bits(entry)-1] && kept[F_TAG_BITS-1:0] < f_next_tag);
endfunction

always @(*) begin
  assume (!f_any[$bits(entry)-1]);
  if (f_real) assume (!entry[$bits(entry)-1] && (first || f_tag >= f_next_tag));
end

always @(posedge clk) begin
  if (first) {f_begun, f_seen, f_next_tag} <= {1'b1, 1'b0, {(F_TAG_BITS + 1) {1'b0}}};
  if (entry == f_any) f_seen <= 1;
  if (f_real) f_next_tag <= f_tag + 1;
end

always @(posedge clk) if (f_begun) begin
  assert ((kept0 < kept1 || kept1 == EMPTY) && (kept1 < kept2 || kept2 == EMPTY));
  assert (kept0 <= kept1 && kept1 <= kept2);
  if (f_listed) assert (f_seen);
  if (f_seen) assert (f_listed || kept2 < f_any);
  assert (f_fits(kept0) && f_fits(kept1) && f_fits(kept2));
  if ($past(capture)) assert ({head, queued1, queued2} == $past({kept0, kept1, kept2}));
  else if ($past(pop)) assert ({head, queued1, queued2} == {$past({queued1, queued2}), EMPTY});
  cover (f_seen && !f_listed && kept2 >> F_TAG_BITS == f_any >> F_TAG_BITS);
end
