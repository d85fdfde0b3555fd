//! Kenyon's golden model: hyperdimensional arithmetic, defined bit for bit.
