//! The `kenyon` command.

fn main() -> std::process::ExitCode {
    kenyon::commands::main()
}
