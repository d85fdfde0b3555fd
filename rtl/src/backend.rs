//! The seam between a host and a running engine.

use crate::{Packet, Protocol, Request};

/// Why a back end stopped.
pub type BackendError = Box<dyn std::error::Error + Send + Sync>;

/// Moves packets to and from a running engine.
pub trait Backend {
    /// Sends `requests` back to back, and hands each reply, in order, to `on_reply`. That may
    /// end the exchange with an error, after which the engine's state is unknown.
    fn exchange(
        &mut self,
        requests: &[Packet],
        on_reply: &mut dyn FnMut(Packet) -> Result<(), BackendError>,
    ) -> Result<(), BackendError>;
}

/// Sends `requests` and returns the body of each reply. A refusal is an error.
/// `progress` is called after every reply.
pub fn ask(
    backend: &mut dyn Backend,
    protocol: &Protocol,
    requests: &[Request],
    progress: &mut dyn FnMut(),
) -> Result<Vec<Vec<u32>>, BackendError> {
    let packets: Vec<_> = requests
        .iter()
        .map(|request| protocol.pack(request))
        .collect();
    let mut bodies = Vec::with_capacity(requests.len());
    backend.exchange(&packets, &mut |reply| {
        bodies.push(protocol.body(&reply)?);
        progress();
        Ok(())
    })?;
    Ok(bodies)
}
