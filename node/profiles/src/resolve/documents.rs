//! Skills, subagents and commands. A later layer's replaces one of the same name, unless it extends it.

use std::collections::{BTreeMap, BTreeSet};

use agents_shared::text::excerpt;
use serde_json::{Map, Value};

use super::paragraphs;
use crate::{
    Document, Mistake, Skill, Source, layout::is_readme, manifest::Layer, template::Templates,
};

/// A file's front matter and body, as it was written.
struct Written {
    file: String,
    text: String,
    fields: Map<String, Value>,
    body: String,
}

/// The Markdown files in the layers' folder `kind`.
pub(super) fn files_in(
    kind: &str,
    source: &Source,
    layers: &[Layer],
    templates: &Templates,
) -> Result<BTreeMap<String, Document>, Mistake> {
    let mut all = BTreeMap::new();
    for folder in layers.iter().map(|layer| format!("{}/{kind}", layer.folder)) {
        for (path, _) in source.below(&folder).filter(|(path, _)| !is_readme(path)) {
            let file = format!("{folder}/{path}");
            let name = path.strip_suffix(".md").filter(|name| is_title(name));
            let name = name.ok_or_else(|| misnamed(&file, &format!("{kind}/NAME.md")))?;
            let written = Written::read(source, file, templates)?;
            if written.fields.contains_key("extends") {
                return Err(written.mistake("extends", "only a skill can extend another"));
            }
            all.insert(name.into(), written.over(&Document::default())?);
        }
    }
    Ok(all)
}

pub(super) fn skills(
    source: &Source,
    layers: &[Layer],
    templates: &Templates,
) -> Result<BTreeMap<String, Skill>, Mistake> {
    let mut all = BTreeMap::<String, Skill>::new();
    for folder in layers.iter().map(|layer| format!("{}/skills", layer.folder)) {
        let mut waiting = BTreeMap::new();
        for name in skill_names(source, &folder)? {
            let mut written =
                Written::read(source, format!("{folder}/{name}/SKILL.md"), templates)?;
            waiting.insert(name, (written.take_text("extends")?, written));
        }
        // Its own name means the skill of an earlier layer. Any other is this layer's, if it has one.
        while let Some((&first, (_, stuck))) = waiting.first_key_value() {
            let ready = waiting.iter().find(|(name, (parent, _))| {
                parent.as_deref().is_none_or(|it| it == **name || !waiting.contains_key(it))
            });
            let circle = || stuck.mistake("extends", format!("`{first}` leads into a circle"));
            let (&name, (parent, written)) = ready.ok_or_else(circle)?;
            let mut skill = match parent {
                None => Skill::default(),
                Some(parent) => all.get(parent).cloned().ok_or_else(|| {
                    let problem =
                        format!("there is no skill `{parent}` in this or an earlier layer");
                    written.mistake("extends", problem)
                })?,
            };
            skill.document = written.over(&skill.document)?;
            let files = source.below(&format!("{folder}/{name}")).filter(|it| it.0 != "SKILL.md");
            skill.files.extend(files.map(|(path, file)| (path.to_owned(), file.clone())));
            all.insert(name.into(), skill);
            waiting.remove(name);
        }
    }
    Ok(all)
}

fn skill_names<'a>(source: &'a Source, folder: &str) -> Result<BTreeSet<&'a str>, Mistake> {
    // A README or a licence often lies beside the skills.
    let names = source.below(folder).filter_map(|(path, _)| Some(path.split_once('/')?.0));
    let checked = |name: &'a str| match is_title(name) {
        true => Ok(name),
        false => Err(misnamed(&format!("{folder}/{name}"), "skills/NAME/SKILL.md")),
    };
    names.map(checked).collect()
}

impl Document {
    /// One of our own.
    pub(crate) fn built_in(text: &str) -> Self {
        let written = Written::parse(String::new(), text.into());
        written.and_then(|written| written.over(&Self::default())).expect("it is valid")
    }
}

impl Written {
    fn read(source: &Source, file: String, templates: &Templates) -> Result<Self, Mistake> {
        let text =
            source.text(&file)?.ok_or_else(|| Mistake::new(&file, "this file is missing"))?;
        let mut written = Self::parse(file, text)?;
        // Not by default: skills from elsewhere are full of braces that mean something else.
        match written.fields.remove("template") {
            None | Some(Value::Bool(false)) => {}
            Some(Value::Bool(true)) => {
                let filled = templates.fill(&written.file, &written.text, &Map::new())?;
                written = Self::parse(written.file, filled)?;
                written.fields.remove("template");
            }
            Some(_) => return Err(written.mistake("template", "this is `true` or `false`")),
        }
        Ok(written)
    }

    fn parse(file: String, text: String) -> Result<Self, Mistake> {
        let blank = text.lines().take_while(|line| line.trim().is_empty()).count();
        let (mut lines, fence) = (text.split_inclusive('\n').skip(blank), blank + 1);
        let is_fence = |line: &str| line.trim_end() == "---";
        if !lines.next().is_some_and(is_fence) {
            return Ok(Self { file, fields: Map::new(), body: text.clone(), text });
        }
        if !lines.clone().any(is_fence) {
            return Err(Mistake::new(&file, "no `---` ends the front matter").on_line(fence));
        }
        let yaml: String =
            lines.by_ref().take_while(|line| !is_fence(line)).map(quote_hint).collect();
        let fields: Option<_> = serde_saphyr::from_str(&yaml).map_err(|error| {
            let line = error.location().map(|at| at.line() as usize + fence);
            let key = line.and_then(|line| text.lines().nth(line - 1)?.split_once(':'));
            let said = error.without_snippet().to_string();
            // Its own count of lines leaves out the fence.
            let problem = said.split(" at line ").next().unwrap_or_default();
            let mistake = Mistake::new(&file, format!("the front matter is not YAML: {problem}"));
            Mistake { key: key.map(|it| it.0.trim().into()), ..mistake }
                .on_line(line)
                .with_hint("put a value that has `: ` or starts with a bracket in double quotes")
        })?;
        let body = lines.collect();
        Ok(Self { file, fields: fields.unwrap_or_default(), body, text })
    }

    /// This, laid over what it extends.
    fn over(&self, base: &Document) -> Result<Document, Mistake> {
        let body = paragraphs([base.body.as_str(), &self.body]);
        let first_line = body.lines().next().unwrap_or_default();
        let description = match self.fields.get("description") {
            Some(Value::String(text)) => text.trim().into(),
            Some(Value::Null) | None if !base.description.is_empty() => base.description.clone(),
            Some(Value::Null) | None => excerpt(first_line.trim_start_matches('#'), 200),
            Some(_) => return Err(self.mistake("description", "this must be text")),
        };
        if description.is_empty() {
            return Err(Mistake::new(&self.file, "it has no description and no text").on_line(1));
        }
        let mut fields = base.fields.clone();
        fields.extend(self.fields.clone());
        fields.retain(|key, _| !["name", "description"].contains(&key.as_str()));
        Ok(Document { description, fields, body })
    }

    fn take_text(&mut self, key: &str) -> Result<Option<String>, Mistake> {
        match self.fields.remove(key) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(self.mistake(key, "this must be text")),
        }
    }

    fn mistake(&self, key: &str, problem: impl std::fmt::Display) -> Mistake {
        let line = self.text.lines().position(|line| line.starts_with(key));
        Mistake::new(&self.file, problem).on_line(line.map(|line| line + 1)).at_key(key)
    }
}

/// Claude Code's `argument-hint: [pr] [who]` is text to show, though YAML takes it for a list.
fn quote_hint(line: &str) -> String {
    const KEY: &str = "argument-hint:";
    match line.strip_prefix(KEY).map(str::trim) {
        Some(hint) if !hint.is_empty() && !hint.starts_with(['"', '\'', '|', '>']) => {
            format!("{KEY} {}\n", Value::from(hint))
        }
        _ => line.into(),
    }
}

fn is_title(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
    (1..=64).contains(&name.len()) && name.chars().all(is_plain)
}

fn misnamed(path: &str, form: &str) -> Mistake {
    let problem = format!("expected {form}, with up to 64 of a-z, 0-9, `-` and `_` in NAME");
    Mistake::new(path, problem).with_hint("rename it, or move it out of this folder")
}
