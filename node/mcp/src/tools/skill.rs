//! Skills, for a client that has no skills of its own. One tool lists and reads, to keep prompts small.

use agents_api::{Failure, Result, project, record::Page};
use agents_profiles::Skill;
use agents_shared::text;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    parts,
    registry::Registry,
    reply::{self, MAX_ROWS, PAGE, with},
    session::Session,
    tool::Tool,
};

/// Characters of a description, as the Agent Skills format has it.
const DESCRIPTION: usize = 1024;

pub(super) fn tools() -> Vec<Tool> {
    vec![Tool::reading("skill", "List the user's skills, or read one or its file", skill)]
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Request {
    name: Option<String>,
    file: Option<String>,
    offset: usize,
}

fn skill(session: &mut Session, Request { name, file, offset }: Request) -> Result<Value> {
    let registry = Registry::read(&session.home)?;
    // A folder that belongs to no project is no failure.
    let here = || Ok(session.call(&project::Show { name: ".".into() }).ok().map(|it| it.name));
    let skills = registry.setup(None, registry.layer(here)?.as_deref())?.skills;
    let Some(name) = name else {
        if file.is_some() {
            return Err(Failure::new("`file` needs a `name`", "name the skill that has the file"));
        }
        let page = Page { offset, limit: Some(MAX_ROWS), ..Page::default() };
        let fetch = |_| Ok(skills.iter().skip(offset).collect());
        return reply::page("skills", page, fetch, |(name, skill)| {
            let description = text::excerpt(&skill.document.description, DESCRIPTION);
            json!({ "name": name, "description": description })
        });
    };
    let skill = skills.get(&name).ok_or_else(|| {
        Failure::new(format!("there is no skill `{name}`"), "leave out `name` to list the skills")
    })?;
    let (text, next) = parts::stretch(text_of(skill, file.as_deref())?.into(), offset, PAGE);
    let files = skill.files.keys().filter(|_| file.is_none() && offset == 0);
    let files = reply::fit(files.map(|path| json!(path)), PAGE);
    Ok(with(with(json!({ "text": text }), "next", next), "files", files))
}

fn text_of<'a>(skill: &'a Skill, file: Option<&str>) -> Result<&'a str> {
    let Some(path) = file else { return Ok(&skill.document.body) };
    let file = skill.files.get(path).ok_or_else(|| {
        Failure::new(format!("the skill has no file `{path}`"), "leave out `file` to see its files")
    })?;
    str::from_utf8(&file.bytes)
        .map_err(|_| Failure::new(format!("`{path}` is not text"), "only text can be read here"))
}
