//! Lays the layers over one another: global, then the profile's, then the project's.

mod documents;
mod servers;
mod settings;

use std::collections::{BTreeMap, BTreeSet};

use agents_providers::Vendor;
use serde_json::Map;

pub(crate) use self::settings::denial_list;
use crate::{
    DEFAULT, Mistake, NAME_RULE, Profile, Setup, Source, VENDORS, is_name, manifest::Layer,
    server::secrets_in, template::Templates,
};

/// Bytes of instructions. Two vendors take them as one argument, which Linux limits to 128 KiB.
const INSTRUCTIONS: usize = 100_000;

impl Source {
    /// Every profile, the default one first.
    pub fn profiles(&self) -> Result<Vec<Profile>, Mistake> {
        let named = self.layers_in("profiles").into_iter().filter(|name| *name != DEFAULT);
        let describe = |name: &str| {
            let manifest = self.profile_layer(name)?.manifest;
            Ok(Profile {
                name: name.into(),
                description: manifest.description.unwrap_or_default(),
                providers: manifest.providers.unwrap_or(VENDORS.into()),
            })
        };
        [DEFAULT].into_iter().chain(named).map(describe).collect()
    }

    /// The projects that have a layer.
    pub fn projects(&self) -> BTreeSet<&str> {
        self.layers_in("projects")
    }

    /// The profile that `project` is launched with, unless another is named.
    pub fn project_profile(&self, project: &str) -> Result<Option<String>, Mistake> {
        let layer = Layer::read(self, format!("projects/{project}"))?;
        match &layer.manifest.profile {
            Some(name) if !self.has_profile(name) => {
                Err(layer.mistake(&["profile"], format_args!("there is no profile `{name}`")))
            }
            _ => Ok(layer.manifest.profile),
        }
    }

    /// Finds the first mistake in any profile, or in any project under its own profile.
    pub fn check(&self) -> Result<(), Mistake> {
        let profiles = self.profiles()?;
        profiles.iter().try_for_each(|profile| self.resolve(&profile.name, None).map(drop))?;
        for project in self.projects() {
            let with = |profile: &str| self.resolve(profile, Some(project)).map(drop);
            match self.project_profile(project)? {
                Some(profile) => with(&profile)?,
                // It may need the secrets or variables of one profile, without naming that.
                None if profiles.iter().any(|profile| with(&profile.name).is_ok()) => {}
                None => with(DEFAULT)?,
            }
        }
        Ok(())
    }

    /// What `profile` has in `project`. A project without a layer adds nothing.
    pub fn resolve(&self, profile: &str, project: Option<&str>) -> Result<Setup, Mistake> {
        let project = project.and_then(|project| self.layer_of(project));
        let mut layers =
            vec![Layer::read(self, Layer::GLOBAL.into())?, self.profile_layer(profile)?];
        if let Some(project) = project {
            layers.push(Layer::read(self, format!("projects/{project}"))?);
        }
        let templates = Templates::new(self, &layers, profile, project)?;
        let manifests = || layers.iter().map(|layer| &layer.manifest);
        let secrets = manifests().flat_map(|it| it.secrets.clone()).collect();
        let guards: BTreeMap<_, _> = manifests().flat_map(|it| it.guards.clone()).collect();
        let values = Values { templates: &templates, secrets: &secrets, profile };
        let mut setup = Setup {
            profile: profile.into(),
            project: project.map(String::from),
            providers: manifests().find_map(|it| it.providers.clone()).unwrap_or(VENDORS.into()),
            skills: documents::skills(self, &layers, &templates)?,
            subagents: documents::files_in("subagents", self, &layers, &templates)?,
            commands: documents::files_in("commands", self, &layers, &templates)?,
            plugins: manifests().flat_map(|it| it.plugins.clone()).collect(),
            servers: servers::resolve(&layers, &values)?,
            guards: guards.into_iter().filter_map(|(guard, on)| on.then_some(guard)).collect(),
            secrets: secrets.clone(),
            ..Setup::default()
        };
        for layer in &layers {
            settings::check_names(self, layer)?;
            for (at, hook) in layer.manifest.hooks.iter().enumerate() {
                let keys = ["hooks", &at.to_string(), "command"];
                let command = values.plain(layer, &keys, &hook.command, &Map::new())?;
                setup.hooks.push(crate::Hook { command, ..hook.clone() });
            }
            for (name, text) in &layer.manifest.env {
                let value = values.secret(layer, &["env", name], text, &Map::new())?;
                setup.env.insert(name.clone(), value);
            }
        }
        for vendor in VENDORS.iter().copied() {
            setup.instructions.insert(vendor, self.instructions(&layers, &templates, vendor)?);
            setup.settings.insert(vendor, settings::resolve(self, &layers, vendor)?);
        }
        Ok(setup)
    }

    fn instructions(
        &self,
        layers: &[Layer],
        templates: &Templates,
        vendor: Vendor,
    ) -> Result<String, Mistake> {
        let provider = Map::from_iter([("provider".into(), vendor.to_string().into())]);
        let mut all = String::new();
        for layer in layers {
            let file = format!("{}/instructions.md", layer.folder);
            let Some(text) = self.text(&file)? else { continue };
            all = paragraphs([all.as_str(), &templates.fill(&file, &text, &provider)?]);
            if all.len() > INSTRUCTIONS {
                let problem = format!("the instructions come to more than {INSTRUCTIONS} bytes");
                return Err(Mistake::new(&file, problem).with_hint("move some into a skill"));
            }
        }
        Ok(all)
    }

    fn profile_layer(&self, name: &str) -> Result<Layer, Mistake> {
        let folder = format!("profiles/{name}");
        if !self.has_profile(name) {
            let hint = "`agents profile list` shows them, and `agents profile add` makes one";
            return Err(
                Mistake::new(&folder, format!("there is no profile `{name}`")).with_hint(hint)
            );
        }
        if !is_name(name) {
            return Err(Mistake::new(&folder, NAME_RULE).with_hint("rename the folder"));
        }
        Layer::read(self, folder)
    }

    fn has_profile(&self, name: &str) -> bool {
        name == DEFAULT || self.layers_in("profiles").contains(name)
    }

    fn layers_in(&self, folder: &str) -> BTreeSet<&str> {
        self.below(folder).filter_map(|(path, _)| Some(path.split_once('/')?.0)).collect()
    }
}

/// Fills in the strings of an `agents.toml`, and keeps secrets where they belong.
struct Values<'a> {
    templates: &'a Templates,
    secrets: &'a BTreeSet<String>,
    profile: &'a str,
}

type Variables = Map<String, serde_json::Value>;

impl Values<'_> {
    /// A value that other processes can see.
    fn plain(
        &self,
        layer: &Layer,
        keys: &[&str],
        text: &str,
        more: &Variables,
    ) -> Result<String, Mistake> {
        let value = self.fill(layer, keys, text, more)?;
        if secrets_in(&value).next().is_some() {
            let mistake = layer.mistake(keys, "other programs could read a secret here");
            return Err(mistake.with_hint("pass it in `env` or `headers`"));
        }
        Ok(value)
    }

    /// A value that may name the profile's secrets.
    fn secret(
        &self,
        layer: &Layer,
        keys: &[&str],
        text: &str,
        more: &Variables,
    ) -> Result<String, Mistake> {
        let (value, profile) = (self.fill(layer, keys, text, more)?, self.profile);
        if let Some(name) = secrets_in(&value).find(|name| !self.secrets.contains(*name)) {
            let problem = format!("`{name}` is not among the secrets of the profile `{profile}`");
            return Err(layer.mistake(keys, problem).with_hint(format!(
                "write it as ${{vault:NAME}}, and add NAME to `secrets` in profiles/{profile}/agents.toml"
            )));
        }
        Ok(value)
    }

    fn fill(
        &self,
        layer: &Layer,
        keys: &[&str],
        text: &str,
        more: &Variables,
    ) -> Result<String, Mistake> {
        self.templates.fill("", text, more).map_err(|inner| {
            let quoted = inner.key.map(|key| format!(" at `{key}`")).unwrap_or_default();
            layer.mistake(keys, inner.problem + &quoted).with_hint(inner.hint)
        })
    }
}

/// The texts that are not blank, with an empty line between them.
pub(crate) fn paragraphs<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let texts = texts.into_iter().map(|text| text.trim_start_matches('\n').trim_end());
    Vec::from_iter(texts.filter(|text| !text.is_empty())).join("\n\n")
}
