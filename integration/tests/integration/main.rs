//! What goes with a core, in the tools that users have: C compilers, Verilator and cocotb.

mod bench;
mod clients;
mod header;
