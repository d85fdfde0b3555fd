//! A pseudo-terminal whose far end is a function, for faults that a test must place exactly.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use kenyon_fpga::{BAUD, VirtualBoard};
use serialport::{SerialPort, TTYPort};

const POLL: Duration = Duration::from_millis(1);

/// Runs `test` with the path of a port, on which `answer` gets each piece that a host sends.
/// It gets an empty piece when there is none.
pub fn with_port<T>(
    mut answer: impl FnMut(&[u8]) -> Vec<u8> + Send,
    test: impl FnOnce(PathBuf) -> T + Send,
) -> T
where
    T: Send,
{
    let (mut near, far) = TTYPort::pair().unwrap();
    near.set_timeout(POLL).unwrap();
    let path = far.name().unwrap().into();
    thread::scope(|scope| {
        let test = scope.spawn(|| test(path));
        while !test.is_finished() {
            let reply = answer(&waiting(&mut near));
            // Once the host has left, the terminal fills up.
            let _ = near.write_all(&reply);
        }
        test.join().unwrap()
    })
}

/// Passes a piece on to `board`, and gives what that has sent.
pub fn relay_to(board: &VirtualBoard) -> impl FnMut(&[u8]) -> Vec<u8> + use<> {
    let port = serialport::new(board.port().to_string_lossy(), BAUD);
    let mut port = port.timeout(POLL).open_native().unwrap();
    move |bytes| {
        port.write_all(bytes).unwrap();
        waiting(&mut port)
    }
}

fn waiting(port: &mut TTYPort) -> Vec<u8> {
    let mut bytes = [0; 4096];
    let count = port.read(&mut bytes).unwrap_or(0);
    bytes[..count].to_vec()
}
