//! `agents-relay`.

fn main() -> std::process::ExitCode {
    agents_relay::main()
}
