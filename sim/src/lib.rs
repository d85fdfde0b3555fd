//! Runs Kenyon's engines in Verilator and checks them against the golden model.
