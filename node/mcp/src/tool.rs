//! A tool: a function of one request type, under a name.

use agents_api::{Failure, Result};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{schema::Schema, session::Session};

type Run = dyn Fn(&mut Session, JsonObject) -> Result<Value> + Send + Sync;

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    description: &'static str,
    annotations: ToolAnnotations,
    schema: Schema,
    run: Box<Run>,
}

impl Tool {
    /// One that changes nothing.
    pub(crate) fn reading<I: JsonSchema + DeserializeOwned + 'static>(
        name: &'static str,
        description: &'static str,
        run: fn(&mut Session, I) -> Result<Value>,
    ) -> Self {
        let run = Box::new(move |session: &mut Session, arguments| run(session, parse(arguments)?));
        let annotations = ToolAnnotations::new().read_only(true).open_world(false);
        Self { name, description, annotations, schema: Schema::of::<I>(), run }
    }

    /// One that adds to the log. None destroys anything: every earlier revision stays readable.
    pub(crate) fn writing<I: JsonSchema + DeserializeOwned + 'static>(
        name: &'static str,
        description: &'static str,
        run: fn(&mut Session, I) -> Result<Value>,
    ) -> Self {
        let annotations = ToolAnnotations::new().destructive(false).open_world(false);
        Self { annotations, ..Self::reading(name, description, run) }
    }

    /// Neither lists nor accepts these fields of the request.
    pub(crate) fn without(mut self, names: &[&str]) -> Self {
        for name in names {
            self.schema.properties.remove(*name).expect("the request has this field");
        }
        self
    }

    /// Lists and accepts no other fields of the request.
    pub(crate) fn only(mut self, names: &[&str]) -> Self {
        self.schema.properties.retain(|name, _| names.contains(&&**name));
        self
    }

    pub(crate) fn requiring(mut self, name: &str) -> Self {
        self.schema.required.push(name.into());
        self
    }

    /// Lists these arguments with their fields' comments. The others' names must speak for them.
    pub(crate) fn explaining(mut self, names: &[&str]) -> Self {
        for name in names {
            let property =
                self.schema.properties.get_mut(*name).expect("the request has this field");
            property.description = property.comment.take();
        }
        self
    }

    pub(crate) fn definition(&self) -> model::Tool {
        model::Tool::new(self.name, self.description, model::object(json!(self.schema)))
            .with_annotations(self.annotations.clone())
    }

    pub(crate) fn call(&self, session: &mut Session, mut arguments: JsonObject) -> Result<Value> {
        self.schema.check(&mut arguments)?;
        (self.run)(session, arguments)
    }
}

/// Serde does not say which argument it could not read, so that is found by leaving each out.
fn parse<I: DeserializeOwned>(arguments: JsonObject) -> Result<I> {
    let read = |arguments: JsonObject| serde_json::from_value::<I>(arguments.into());
    read(arguments.clone()).map_err(|error| {
        let is_at_fault = |name: &&String| {
            let mut others = arguments.clone();
            others.remove(*name);
            read(others).is_ok()
        };
        let name = arguments.keys().find(is_at_fault).map_or("?", String::as_str);
        Failure::new(format!("the argument `{name}`: {error}"), "nothing was done; correct it")
    })
}
