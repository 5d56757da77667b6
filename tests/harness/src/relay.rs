//! A relay process.

use std::{
    fs::File,
    path::PathBuf,
    process::{Child, Command},
};

use rustix::process::Signal;

use crate::{eventually, signal};

/// A relay that can be stopped and started again at the same address.
pub struct Relay {
    program: PathBuf,
    /// Holds `data`, and all that it has printed in `output`.
    pub dir: PathBuf,
    /// The address to listen on. Its port is fixed by the first start.
    pub listen: String,
    /// A command to run it through, such as `ip netns exec NAME`.
    pub wrapper: Vec<String>,
    process: Option<Child>,
}

impl Relay {
    pub(crate) fn new(program: PathBuf, dir: PathBuf) -> Self {
        std::fs::create_dir_all(&dir).unwrap();
        Self { program, dir, listen: "127.0.0.1:0".into(), wrapper: Vec::new(), process: None }
    }

    /// Its `--data`.
    pub fn data(&self) -> PathBuf {
        self.dir.join("data")
    }

    /// The bytes that it holds.
    pub fn stored(&self) -> u64 {
        let entries = walkdir::WalkDir::new(self.data()).into_iter().flatten();
        entries
            .filter_map(|it| it.path().metadata().ok())
            .filter(|it| it.is_file())
            .map(|it| it.len())
            .sum()
    }

    /// Starts it with more `options`, and returns once it listens.
    pub fn start(&mut self, options: &[&str]) {
        let output =
            File::options().create(true).append(true).open(self.dir.join("output")).unwrap();
        let earlier = output.metadata().unwrap().len() as usize;
        let mut command = self.command("serve");
        command
            .args(["--listen", &self.listen])
            .args(options)
            .stdout(output.try_clone().unwrap())
            .stderr(output);
        self.process = Some(command.spawn().unwrap());
        let url = eventually("the relay listens", || {
            let exit = self.process.as_mut()?.try_wait().unwrap();
            assert!(
                exit.is_none(),
                "the relay ended: {}",
                std::fs::read_to_string(self.dir.join("output")).unwrap()
            );
            let said = std::fs::read_to_string(self.dir.join("output")).unwrap();
            said[earlier..].contains("listening").then_some(())?;
            std::fs::read_to_string(self.data().join("url")).ok()
        });
        self.listen = url.trim().trim_start_matches("http://").trim_end_matches('/').to_owned();
    }

    /// A new ticket.
    pub fn invite(&self) -> String {
        let output = self.command("invite").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Its process, while it runs.
    pub fn pid(&self) -> u32 {
        self.process.as_ref().unwrap().id()
    }

    /// Stops it in good order.
    pub fn stop(&mut self) {
        self.end(Signal::TERM);
    }

    /// Stops it with no warning.
    pub fn kill(&mut self) {
        self.end(Signal::KILL);
    }

    fn end(&mut self, how: Signal) {
        if let Some(mut process) = self.process.take() {
            signal(process.id(), how);
            process.wait().unwrap();
        }
    }

    fn command(&self, action: &str) -> Command {
        let mut command = crate::machine::wrapped(&self.wrapper, &self.program);
        command.args([action, "--data"]).arg(self.data());
        command
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.kill();
    }
}
