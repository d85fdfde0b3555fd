// On a stream of bytes, each word of the skid buffer (whose own proof runs inside this one)
// leaves as exactly four beats, lowest first, and only the last can end a reply.
reg [1:0] f_sent;
reg [23:0] f_bytes;
wire f_beat = m_axis_tvalid && m_axis_tready;

always @(posedge clk) begin
  if (f_beat) f_sent <= f_sent + 1;
  if (f_beat && f_sent != 3) f_bytes[8*f_sent+:8] <= m_axis_tdata;
  if (rst) f_sent <= 0;
end

always @(posedge clk) if (f_started) begin
  assert (beat == f_sent && beat_last == (f_sent == 3));
  assert (m_axis_tvalid == buffer_out_valid);
  if (f_sent != 0) assert (m_axis_tvalid);
  for (int sent = 0; sent < 3; sent++)
    if (sent < f_sent) assert (f_bytes[8*sent+:8] == buffer_out_data[8*sent+:8]);
  if (f_sent == 3) assert ({m_axis_tlast, m_axis_tdata, f_bytes} == buffer_out_data);
  else assert (!m_axis_tlast);
  if ($past(!rst && m_axis_tvalid && !m_axis_tready))
    assert (m_axis_tvalid && $stable(m_axis_tdata) && $stable(m_axis_tlast));
  cover (f_beat && m_axis_tlast && !ready);
end
