//! Declares the commands, so that a window may invoke only those that its file in `capabilities` lists.

use tauri_build::{AppManifest, Attributes};

const COMMANDS: &[&str] = &["run_errand", "end_errand", "read_prompt", "answer_prompt", "dismiss"];

fn main() {
    println!("cargo::rerun-if-changed=dist");
    tauri_build::try_build(Attributes::new().app_manifest(AppManifest::new().commands(COMMANDS)))
        .expect("tauri.conf.json and the capabilities are valid");
}
