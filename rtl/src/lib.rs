//! Kenyon's Verilog generator: a width-checked builder, blocks and engines.
