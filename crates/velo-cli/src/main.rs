//! The `velo` command.

fn main() -> std::process::ExitCode {
    velo_cli::run()
}
