//! The console's operations as JSON Schema, from which its TypeScript types are generated.

use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use crate::{Operation, errand, job, node};

/// Two schemas, each of an object with a property for every operation, and one for errands.
pub struct Catalog {
    requests: Side,
    replies: Side,
}

struct Side {
    generator: SchemaGenerator,
    properties: Map<String, Value>,
}

impl Catalog {
    /// All that the console may use.
    pub fn of_console() -> Self {
        let side = |settings: SchemaSettings| Side {
            generator: settings.into_generator(),
            properties: Map::new(),
        };
        let mut catalog = Self {
            requests: side(SchemaSettings::draft07().for_deserialize()),
            replies: side(SchemaSettings::draft07().for_serialize()),
        };
        for register in crate::MODULES {
            register(&mut catalog);
        }
        catalog.requests.add::<errand::Order>("errand");
        catalog.replies.add::<errand::Update>("errand");
        catalog.add_value::<job::Diff>();
        catalog.add_value::<node::Check>();
        catalog
    }

    /// Defines something that an errand gives.
    pub fn add_value<T: JsonSchema>(&mut self) {
        self.replies.generator.subschema_for::<T>();
    }

    /// The schema of the requests, and that of the replies.
    pub fn finish(self) -> [Value; 2] {
        [self.requests.finish("Requests"), self.replies.finish("Replies")]
    }

    pub(crate) fn add<O: Operation<Reply: JsonSchema> + JsonSchema>(&mut self) {
        // Many modules have a `List` or a `Show`, and those need no name of their own.
        let request = O::json_schema(&mut self.requests.generator);
        self.requests.properties.insert(O::NAME.into(), request.into());
        self.replies.add::<O::Reply>(O::NAME);
    }
}

impl Side {
    fn add<T: JsonSchema>(&mut self, name: &str) {
        self.properties.insert(name.into(), self.generator.subschema_for::<T>().into());
    }

    fn finish(mut self, title: &str) -> Value {
        json!({
            "title": title,
            "type": "object",
            "required": Vec::from_iter(self.properties.keys()),
            "properties": self.properties,
            "definitions": self.generator.take_definitions(true),
        })
    }
}
