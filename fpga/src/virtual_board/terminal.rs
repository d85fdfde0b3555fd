//! A pseudo-terminal, which a host opens as it would a board's serial port.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

/// The longest that an idle board takes to notice that it is to stop.
const NAP: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 10_000_000,
};

pub(super) struct Terminal {
    pub path: PathBuf,
    near: File,
    /// The host's end, kept open so that the terminal outlasts each host.
    far: OwnedFd,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let near = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&near, FdFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&near, true)?;
        pty::grantpt(&near)?;
        pty::unlockpt(&near)?;
        let path = PathBuf::from(OsStr::from_bytes(pty::ptsname(&near, [])?.as_bytes()));
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let far = rustix::fs::open(&path, flags, Mode::empty())?;
        let mut settings = termios::tcgetattr(&far)?;
        settings.make_raw();
        termios::tcsetattr(&far, OptionalActions::Now, &settings)?;
        let near = near.into();
        Ok(Self { path, near, far })
    }

    /// What the host has written. If `idle`, this waits a moment for it.
    pub fn read<'b>(&mut self, buffer: &'b mut [u8], idle: bool) -> io::Result<&'b [u8]> {
        if idle {
            match poll(&mut [PollFd::new(&self.near, PollFlags::IN)], Some(&NAP)) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
        // A real port forgets a killed host's claim to it, but a terminal that stays open does not.
        termios::ioctl_tiocnxcl(&self.far)?;
        let count = unless_blocked(self.near.read(buffer))?;
        Ok(&buffer[..count])
    }

    /// Passes bytes to the host. Those that nobody reads in time are lost, as on a real port.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        unless_blocked(self.near.write(bytes)).map(drop)
    }
}

fn unless_blocked(moved: io::Result<usize>) -> io::Result<usize> {
    match moved {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(0),
        moved => moved,
    }
}
