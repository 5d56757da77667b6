//! What a running job asks, as its approver sees it.

use agents_crdt::job::{Request, Sandbox, Spec};
use serde_json::Value;

use super::Form;
use crate::{job, phrase};

impl Form {
    /// For a request by the job of `spec`, which runs on `machine`.
    pub fn of_request(request: &Request, spec: &Spec, machine: &str) -> Self {
        let Request { nonce: _, tool, input, why, asked_at, expires_at } = request;
        let mut form = Self::default();
        let arguments = arguments(input);
        // A long one must not hide that there are others.
        let sizes = arguments
            .iter()
            .map(|(name, value)| format!("{} ({} bytes)", phrase::excerpt(name), value.len()));
        arguments.iter().for_each(|(name, value)| form.add_text(name, value));
        let (job, action) = (spec.job().short(), phrase::excerpt(&job::describe(&spec.action)));
        let waived = (spec.terms.sandbox == Sandbox::Waived).then_some("WAIVED");
        form.add_fields([
            ("Request", request.id().to_string()),
            ("Tool", tool.clone()),
            ("Arguments", format!("{}, shown above", Vec::from_iter(sizes).join(", "))),
            ("Asked because", why.clone()),
            ("Job", format!("{job}-{}: {action}", spec.attempt)),
            ("Machine", machine.into()),
            ("Sandbox", phrase::optional(waived)),
            ("Asked", phrase::time(*asked_at)),
            ("Expires", phrase::time(*expires_at)),
        ]);
        form.mark_grave("Sandbox", true);
        form
    }
}

/// Each by its name, or the JSON as it is if reading it would lose anything.
fn arguments(input: &str) -> Vec<(String, String)> {
    let parsed = serde_json::from_str::<Value>(input).ok();
    match parsed.filter(|parsed| serde_json::to_string(parsed).is_ok_and(|again| again == input)) {
        Some(Value::Object(arguments)) => {
            let argument = |(name, value)| match value {
                Value::String(text) => (name, text),
                other => (format!("{name} (JSON)"), other.to_string()),
            };
            arguments.into_iter().map(argument).collect()
        }
        _ => vec![("JSON".into(), input.into())],
    }
}
