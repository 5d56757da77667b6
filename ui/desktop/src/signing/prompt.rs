//! What a signing window shows and sends back. `ui/web/src/desktop/prompt.ts` is the other side.

use agents_api::{errand::Update, form::Form};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

#[derive(Clone, Serialize)]
pub(crate) struct Prompt {
    pub(super) form: Option<Form>,
    /// The notes and warnings so far.
    pub(super) said: Vec<Update>,
    pub(super) ask: Ask,
}

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Ask {
    Confirmation { question: String },
    Signature { question: String, unlocked: bool },
    NewPassphrase,
    Acknowledgement { recovery_code: Zeroizing<String> },
}

/// A yes, with whatever was typed. A no is the closing of the window.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Answer {
    pub(super) passphrase: Option<Zeroizing<String>>,
    pub(super) repeated: Zeroizing<String>,
    pub(super) keep_minutes: Option<u8>,
}

impl Prompt {
    /// A recovery code is shown only once, so nothing but its acknowledgement takes it away.
    pub(super) fn can_be_declined(&self) -> bool {
        !matches!(self.ask, Ask::Acknowledgement { .. })
    }

    pub(super) fn title(&self) -> &'static str {
        match self.ask {
            Ask::Confirmation { .. } => "Confirm – agents",
            Ask::Signature { .. } => "Sign – agents",
            Ask::NewPassphrase => "New passphrase – agents",
            Ask::Acknowledgement { .. } => "Recovery code – agents",
        }
    }

    /// The window's width and height.
    pub(super) fn size(&self) -> (f64, f64) {
        match (&self.form, &self.ask) {
            // Wide enough for a job's id on one line.
            (Some(_), _) => (690.0, 660.0),
            (None, Ask::NewPassphrase | Ask::Acknowledgement { .. }) => (540.0, 380.0),
            (None, _) => (540.0, 340.0),
        }
    }
}
