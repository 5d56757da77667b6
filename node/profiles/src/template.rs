//! Jinja. A name that is not defined is a mistake, and a template can reach no file but those of
//! its own layers.

use std::collections::BTreeMap;

use minijinja::{AutoEscape, Environment, UndefinedBehavior, syntax::SyntaxConfig, value::Serde};
use serde_json::{Map, Value};

use crate::{Mistake, Source, manifest::Layer};

/// Steps of one template: an endless loop must not hang a launch, or a daemon.
const FUEL: u64 = 1_000_000;

pub(crate) struct Templates {
    engine: Environment<'static>,
    variables: Map<String, Value>,
}

impl Templates {
    pub(crate) fn new(
        source: &Source,
        layers: &[Layer],
        profile: &str,
        project: Option<&str>,
    ) -> Result<Self, Mistake> {
        let (mut variables, mut parts) = (Map::new(), BTreeMap::new());
        for layer in layers {
            variables.extend(layer.manifest.vars.clone());
            let folder = format!("{}/parts", layer.folder);
            for (name, _) in source.below(&folder) {
                let text = source.text(&format!("{folder}/{name}"))?;
                parts.extend(text.map(|text| (format!("parts/{name}"), text)));
            }
        }
        variables.insert("profile".into(), profile.into());
        variables.insert("project".into(), project.unwrap_or_default().into());

        let mut engine = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build();
        engine.set_syntax(syntax.expect("the delimiters are the usual ones"));
        engine.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        engine.set_auto_escape_callback(|_| AutoEscape::None);
        engine.set_debug(true);
        engine.set_fuel(Some(FUEL));
        engine.set_loader(move |name| Ok(parts.get(name).cloned()));
        Ok(Self { engine, variables })
    }

    /// Fills in `text`, which begins on the first line of `file`, with `more` variables.
    pub(crate) fn fill(
        &self,
        file: &str,
        text: &str,
        more: &Map<String, Value>,
    ) -> Result<String, Mistake> {
        if !["{{", "{%", "{#"].iter().any(|opening| text.contains(opening)) {
            return Ok(text.into());
        }
        let variables: BTreeMap<_, _> = self.variables.iter().chain(more).collect();
        self.engine
            .render_named_str(file, text, Serde(variables))
            .map_err(|error| mistake(file, &error))
    }
}

fn mistake(file: &str, error: &minijinja::Error) -> Mistake {
    if let Some(inner) = std::error::Error::source(error).and_then(|inner| inner.downcast_ref()) {
        return mistake(file, inner);
    }
    let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
    let mistake = Mistake::new(error.name().unwrap_or(file), format!("{}{detail}", error.kind()));
    let quoted = error.template_source().zip(error.range()).and_then(|(text, at)| text.get(at));
    Mistake { key: quoted.map(String::from), ..mistake }.on_line(error.line()).with_hint(
        "define a variable under [vars]; put text that only looks like Jinja between {% raw %} and {% endraw %}",
    )
}
