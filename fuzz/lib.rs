//! The checks that the property tests run on a few inputs, for libFuzzer to run on many.

#[path = "../tests/formats/cast.rs"]
pub mod cast;
#[path = "../tests/formats/checks/mod.rs"]
pub mod checks;
#[path = "../tests/formats/golden.rs"]
pub mod golden;

use std::{fs, path::Path};

/// Puts inputs made from the golden files where `cargo fuzz run` looks for a corpus.
pub fn seed(target: &checks::Target) {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target.name);
    fs::create_dir_all(&dir).unwrap();
    for (number, seed) in (target.seeds)().iter().enumerate() {
        fs::write(dir.join(format!("golden-{number}")), seed).unwrap();
    }
}
