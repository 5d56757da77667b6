//! How a document is laid out in tantivy.
//!
//! Title, tags and body share one field, and the first two are repeated to give them weight. That
//! scores as BM25F does, and makes each word of a query a single list, which tantivy can skip through.

use tantivy::{
    IndexBuilder, IndexSettings, SegmentReader, TantivyDocument, Term,
    columnar::Column,
    schema::{
        FAST, Field, INDEXED, IndexRecordOption, STRING, Schema, TextFieldIndexing, TextOptions,
    },
    tokenizer::TokenizerManager,
};

use crate::terms::Splitter;

const TITLE_WEIGHT: usize = 5;
const TAG_WEIGHT: usize = 3;

// In the order in which `builder` adds them.
const KEY: Field = Field::from_field_id(0);
pub(super) const TEXT: Field = Field::from_field_id(1);
pub(super) const FACTS: Field = Field::from_field_id(2);

/// Something to find.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// What a search returns for it.
    pub key: u64,
    /// A word here counts five times.
    pub title: String,
    /// A word here counts three times.
    pub tags: Vec<String>,
    /// A word here counts once.
    pub body: String,
    /// What a filter may ask of it, such as `open`. They are compared exactly, and no query finds them.
    pub facts: Vec<String>,
}

impl Document {
    /// About how many bytes it takes while it waits to be written.
    pub(super) fn size(&self) -> usize {
        let short = self.tags.iter().chain(&self.facts).map(String::len).sum::<usize>();
        size_of::<Self>() + TITLE_WEIGHT * self.title.len() + short + self.body.len()
    }

    pub(super) fn fields(&self) -> TantivyDocument {
        let mut fields = TantivyDocument::with_capacity(self.size());
        fields.add_u64(KEY, self.key);
        let title = std::iter::repeat_n(&self.title, TITLE_WEIGHT);
        let tags = std::iter::repeat_n(&self.tags, TAG_WEIGHT).flatten();
        title.chain(tags).chain([&self.body]).for_each(|text| fields.add_text(TEXT, text));
        self.facts.iter().for_each(|fact| fields.add_text(FACTS, fact));
        fields
    }
}

pub(super) fn builder() -> IndexBuilder {
    let terms = TextFieldIndexing::default()
        .set_tokenizer("terms")
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema.add_u64_field("key", INDEXED | FAST);
    schema.add_text_field("text", TextOptions::default().set_indexing_options(terms));
    schema.add_text_field("facts", STRING);
    // Nothing is stored, so a thread to compress it would only slow each layer down.
    let settings =
        IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
    IndexBuilder::new().schema(schema.build()).settings(settings).tokenizers(tokenizers())
}

/// Gives an index that was opened what [`builder`] gives a new one.
pub(super) fn adopt(index: &mut tantivy::Index) {
    index.set_tokenizers(tokenizers());
}

pub(super) fn key_term(key: u64) -> Term {
    Term::from_field_u64(KEY, key)
}

pub(super) fn keys(segment: &SegmentReader) -> tantivy::Result<Column<u64>> {
    segment.fast_fields().u64("key")
}

fn tokenizers() -> TokenizerManager {
    let tokenizers = TokenizerManager::default();
    tokenizers.register("terms", Splitter);
    tokenizers
}
