//! A job to sign.

use agents_harness::{Machine, field};

use crate::rig::{Desktop, Window};

pub(crate) const SIGN: &str = "Sign – agents";

pub(crate) struct Job {
    pub(crate) id: String,
    script: &'static str,
}

impl Job {
    pub(crate) fn propose(from: &Machine, to: &Machine, script: &'static str) -> Self {
        Self { id: from.propose(to, None, &["--no-sandbox"], script), script }
    }

    pub(crate) fn status(&self, machine: &Machine) -> String {
        field(&machine.json(&["job", "show", &self.id]), "status")
    }

    /// Goes from the list of what waits to the signing window.
    pub(crate) fn ask_to_approve<'a>(&self, desktop: &'a Desktop) -> Window<'a> {
        let console = desktop.console();
        console.open_row(self.script);
        console.shows(&self.id);
        console.click("Approve");
        let prompt = desktop.window(SIGN);
        prompt.shows(&self.id);
        prompt
    }
}

pub(crate) fn sign(prompt: &Window, passphrase: &str) {
    prompt.fill("Passphrase", passphrase);
    prompt.click("Sign");
}
