//! `simulate FIRST END` plays the seeds from `FIRST` up to but not including `END`.

use std::{
    process::ExitCode,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Instant,
};

use agents_simulation::{Tally, run};

static SEED: AtomicU64 = AtomicU64::new(0);

fn main() -> ExitCode {
    let arguments: Result<Vec<u64>, _> =
        std::env::args().skip(1).map(|text| text.parse()).collect();
    let Ok(&[first, end]) = arguments.as_deref() else {
        eprintln!("usage: simulate FIRST END");
        return ExitCode::from(2);
    };
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        eprintln!("seed {} failed: it panicked", SEED.load(Relaxed));
    }));

    let (started, mut total) = (Instant::now(), Tally::default());
    for seed in first..end {
        SEED.store(seed, Relaxed);
        match run(seed) {
            Ok(tally) => total += tally,
            Err(failure) => {
                eprintln!("{failure}");
                return ExitCode::FAILURE;
            }
        }
    }
    println!("{total}\n{} seeds passed in {:.0?}", end.saturating_sub(first), started.elapsed());
    ExitCode::SUCCESS
}
