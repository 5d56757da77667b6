//! A [`Setup`] in one vendor's own form. Nothing here touches a disk.
//!
//! Each vendor has two forms. `stored` is files in its home. `passed` is arguments and variables for
//! one launch, with files in a folder of ours that they point to; it leaves the home alone, so
//! sessions in different projects can share one.

mod claude;
mod codex;
mod gemini;
mod grok;
mod parts;

use std::{collections::BTreeMap, path::Path};

use agents_providers::Vendor;
use serde_json::{Value, json};

pub(crate) use self::parts::Parts;
use crate::{Document, File, Setup, Skill, merge};

/// How rendered hooks and servers call `agents`.
#[derive(Debug, Default, Clone)]
pub struct Target {
    /// The program's absolute path.
    pub program: String,
    /// Variables that it must be started with.
    pub env: Vec<(&'static str, String)>,
}

/// What a vendor's program is given. No secret is in it.
#[derive(Debug, Default, Clone)]
pub struct Rendering {
    /// Files, by their path below the folder that it is for.
    pub files: BTreeMap<String, File>,
    /// Arguments, which go before any others.
    pub args: Vec<String>,
    /// Variables.
    pub env: BTreeMap<String, String>,
    /// What the vendor cannot take, each in a few words.
    pub omitted: Vec<String>,
    pub(crate) settings: Option<SettingsFile>,
}

/// The one file that both we and the vendor's program write.
#[derive(Debug, Clone)]
pub(crate) struct SettingsFile {
    pub(crate) path: &'static str,
    /// What the vendor's program may change.
    pub(crate) chosen: Value,
    /// What is put back at every launch.
    pub(crate) fixed: Value,
}

impl Setup {
    /// All of it, for a home that only one session uses, such as a job's. The files belong below the
    /// folder that [`Vendor::home_variable`] names.
    pub fn render(&self, vendor: Vendor, target: &Target) -> Rendering {
        let mut rendering = Parts::of(self, self, vendor, target).stored();
        if let Some(settings) = rendering.settings.take().filter(|it| it.whole() != json!({})) {
            rendering.file(settings.path, merge::print(settings.path, &settings.whole()));
        }
        rendering
    }
}

impl Parts {
    pub(crate) fn stored(&self) -> Rendering {
        match self.vendor {
            Vendor::Claude => claude::stored(self),
            Vendor::Codex => codex::stored(self),
            Vendor::Gemini => gemini::stored(self),
            Vendor::Grok => grok::stored(self),
        }
    }

    /// With files that belong in `folder`.
    pub(crate) fn passed(&self, folder: &Path) -> Rendering {
        let folder = folder.to_string_lossy();
        match self.vendor {
            Vendor::Claude => claude::passed(self, &folder),
            Vendor::Codex => codex::passed(self, &folder),
            Vendor::Gemini => gemini::passed(self, &folder),
            Vendor::Grok => grok::passed(self, &folder),
        }
    }
}

impl SettingsFile {
    pub(crate) fn whole(&self) -> Value {
        let mut whole = self.chosen.clone();
        merge::unite(&mut whole, &self.fixed);
        whole
    }
}

impl Rendering {
    fn with_settings(path: &'static str, parts: &Parts, fixed: Value) -> Self {
        let mut fixed = without_blanks(fixed);
        merge::unite(&mut fixed, &parts.denial_settings());
        let settings = SettingsFile { path, chosen: parts.settings.clone(), fixed };
        Self { settings: Some(settings), ..Self::default() }
    }

    /// Adds a file, unless it would be empty.
    fn file(&mut self, path: impl Into<String>, text: String) {
        if !text.is_empty() {
            self.files.insert(path.into(), (text.trim_end().to_owned() + "\n").into());
        }
    }

    /// Adds each as `folder/NAME.md`.
    fn documents(&mut self, folder: &str, documents: &BTreeMap<String, Document>) {
        for (name, document) in documents {
            self.file(format!("{folder}/{name}.md"), document.to_markdown(name));
        }
    }

    fn skills(&mut self, folder: &str, skills: &BTreeMap<String, Skill>) {
        for (name, skill) in skills {
            self.file(format!("{folder}/{name}/SKILL.md"), skill.document.to_markdown(name));
            let files = skill.files.iter();
            self.files.extend(
                files.map(|(path, file)| (format!("{folder}/{name}/{path}"), file.clone())),
            );
        }
    }

    /// For a vendor that takes no skills for one launch: puts them in `folder`, and returns the
    /// instructions with a list of them, which is all that a vendor does with a skill of its own.
    fn instructions_with_skills(
        &mut self,
        instructions: &str,
        skills: &BTreeMap<String, Skill>,
        folder: &str,
    ) -> String {
        const HEADING: &str = "## More skills\n\nBefore a task that one of these describes, read its \
            file and follow it, in place of any other skill of that name.\n";
        self.skills("skills", skills);
        let line = |(name, skill): (&String, &Skill)| {
            let description = skill.document.description.replace('\n', " ");
            format!("\n- {name}: {description} (file: {folder}/skills/{name}/SKILL.md)")
        };
        let list: String = skills.iter().map(line).collect();
        let list = if list.is_empty() { list } else { HEADING.to_owned() + &list };
        crate::resolve::paragraphs([instructions, &list])
    }

    /// Notes that these cannot be given, if there are any.
    pub(crate) fn omit(&mut self, what: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let names = Vec::from_iter(names.into_iter().map(|name| name.as_ref().to_owned()));
        if !names.is_empty() {
            self.omitted.push(format!("{what}: {}", names.join(", ")));
        }
    }

    /// Front matter such as `tools` and `model` is in Claude Code's terms.
    fn omit_subagent_fields(&mut self, parts: &Parts) {
        for (name, subagent) in &parts.subagents {
            self.omit(&format!("the fields of the subagent {name}"), subagent.fields.keys());
        }
    }
}

/// Without its empty lists and tables, so that a vendor is only told what there is.
fn without_blanks(settings: Value) -> Value {
    let Value::Object(fields) = settings else { return settings };
    let fields = fields.into_iter().map(|(key, value)| (key, without_blanks(value)));
    fields.filter(|(_, value)| ![json!({}), json!([]), Value::Null].contains(value)).collect()
}
