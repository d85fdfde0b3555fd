//! Holds Ctrl-C back for the moment in which outputs are put in place.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

static INTERRUPTIBLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static HELD_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static ONE_WRITER: Mutex<()> = Mutex::new(());

/// Makes SIGINT and SIGTERM wait while outputs are written. At other times they act as usual.
pub fn finish_writes_before_interrupts() {
    for signal in [SIGINT, SIGTERM] {
        // Without the handlers each file is still whole or absent, so a failure is no reason to stop.
        let _ = flag::register_usize(signal, HELD_SIGNAL.clone(), signal as usize)
            .and_then(|_| flag::register_conditional_default(signal, INTERRUPTIBLE.clone()));
    }
}

/// Runs `write` to its end, then obeys a signal that came meanwhile.
pub(super) fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    let _turn = ONE_WRITER.lock().unwrap_or_else(PoisonError::into_inner);
    INTERRUPTIBLE.store(false, SeqCst);
    let written = write();
    INTERRUPTIBLE.store(true, SeqCst);
    if let signal @ 1.. = HELD_SIGNAL.load(SeqCst) {
        let _ = low_level::emulate_default_handler(signal as i32);
    }
    written
}
