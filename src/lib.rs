//! The `kenyon` command as a library: design files, data readers and reports.
