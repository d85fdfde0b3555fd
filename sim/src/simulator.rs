//! The binding to a compiled simulation.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::fs::File;
use std::path::Path;

use kenyon_golden::Generator;
use kenyon_rtl::builder::Port;
use libloading::Library;

use crate::verilator::LIBRARY;
use crate::{Compiled, Error};

type Open = unsafe extern "C" fn(c_int, *const c_char, *const c_char) -> *mut c_void;
type Pins = unsafe extern "C" fn(*mut c_void, *mut *mut u8);
type SetClock = unsafe extern "C" fn(*mut c_void, u8);
type Close = unsafe extern "C" fn(*mut c_void);

/// A port of a [`Simulator`].
#[derive(Clone, Copy, Debug)]
pub struct Pin(usize);

/// A running module. A cycle is: set the inputs, [`settle`](Self::settle), read the outputs,
/// [`clock`](Self::clock).
pub struct Simulator {
    handle: *mut c_void,
    ports: Vec<Port>,
    storage: Vec<*mut u8>,
    set_clock: SetClock,
    close: Close,
    _library: Library,
}

impl Simulator {
    /// Starts the module with every register, memory and input set at random from `seed`.
    pub fn new(compiled: &Compiled, seed: u64) -> Result<Self, Error> {
        let failed = |source| Error::Load {
            folder: compiled.folder.clone(),
            source,
        };
        let folder = c_path(&compiled.folder)?;
        let mut waveform = CString::default();
        if let Some(path) = &compiled.waveform {
            // Verilator says nothing when it cannot write a waveform.
            File::create(path).map_err(Error::file(path))?;
            waveform = c_path(path)?;
        }
        // Verilator takes a positive 31-bit seed.
        let seed = (Generator::new(seed).next_u64() >> 33).max(1) as c_int;
        let mut storage = vec![std::ptr::null_mut(); compiled.ports.len()];

        // SAFETY: the library was built from `shim.cpp`, which defines these functions with these
        // types, and which fills one pointer for each of `compiled.ports`.
        let mut simulator = unsafe {
            let library = Library::new(compiled.folder.join(LIBRARY)).map_err(failed)?;
            let open = *library.get::<Open>("kenyon_open").map_err(failed)?;
            let pins = *library.get::<Pins>("kenyon_pins").map_err(failed)?;
            let set_clock = *library.get("kenyon_set_clock").map_err(failed)?;
            let close = *library.get("kenyon_close").map_err(failed)?;
            let handle = open(seed, folder.as_ptr(), waveform.as_ptr());
            pins(handle, storage.as_mut_ptr());
            Self {
                handle,
                ports: compiled.ports.clone(),
                storage,
                set_clock,
                close,
                _library: library,
            }
        };
        for (port, bytes) in &compiled.held {
            simulator.write(simulator.pin(port), bytes);
        }
        Ok(simulator)
    }

    /// The port with this name.
    ///
    /// # Panics
    /// If the module has none.
    pub fn pin(&self, name: &str) -> Pin {
        let position = self.ports.iter().position(|port| port.name == name);
        Pin(position.unwrap_or_else(|| panic!("the module has no port named {name}")))
    }

    /// A port's value, least significant byte first.
    pub fn read(&self, Pin(pin): Pin) -> &[u8] {
        // SAFETY: a port's storage covers its width and lives until `drop`. The simulation
        // changes it only in methods that borrow `self` mutably.
        unsafe { std::slice::from_raw_parts(self.storage[pin], self.ports[pin].width.div_ceil(8)) }
    }

    /// Sets an input from its bytes, least significant first.
    ///
    /// # Panics
    /// If there are not exactly enough bytes for its width.
    pub fn write(&mut self, Pin(pin): Pin, bytes: &[u8]) {
        let width = self.ports[pin].width;
        // SAFETY: as in `read`, and `self` is borrowed mutably.
        let storage =
            unsafe { std::slice::from_raw_parts_mut(self.storage[pin], width.div_ceil(8)) };
        storage.copy_from_slice(bytes);
        // Verilator relies on the bits past a port's width being zero.
        storage[bytes.len() - 1] &= u8::MAX >> (8 * bytes.len() - width);
    }

    /// Whether a one-bit port is high.
    pub fn is_high(&self, pin: Pin) -> bool {
        self.read(pin)[0] != 0
    }

    /// Sets a one-bit input.
    pub fn set(&mut self, pin: Pin, high: bool) {
        self.write(pin, &[u8::from(high)]);
    }

    /// Lowers the clock, and lets the outputs follow the inputs.
    pub fn settle(&mut self) {
        // SAFETY: the handle is open until `drop`.
        unsafe { (self.set_clock)(self.handle, 0) }
    }

    /// Raises the clock, after a [`settle`](Self::settle).
    pub fn clock(&mut self) {
        // SAFETY: the handle is open until `drop`.
        unsafe { (self.set_clock)(self.handle, 1) }
    }

    /// A whole cycle.
    pub fn step(&mut self) {
        self.settle();
        self.clock();
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and the library is unloaded only after this.
        unsafe { (self.close)(self.handle) }
    }
}

fn c_path(path: &Path) -> Result<CString, Error> {
    CString::new(path.as_os_str().as_encoded_bytes())
        .map_err(|error| Error::file(path)(error.into()))
}
