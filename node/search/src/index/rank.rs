//! Finds the best documents in the layers and the committed segments, scored as if they were one index.

use std::{cmp::Reverse, collections::BinaryHeap};

use tantivy::{
    DocId, DocSet, Score, SegmentReader, Term,
    postings::SegmentPostings,
    query::{Bm25StatisticsProvider, EnableScoring, Weight},
    schema::{Field, IndexRecordOption},
};

use super::{Error, Index, schema};
use crate::Query;

/// With more terms than this, working out which documents to skip takes longer than scoring them all.
const FEW_TERMS: usize = 8;

impl Index {
    /// The keys of the best `limit` documents, best first. A document must have at least one fact
    /// from each list in `filter`.
    pub fn search(
        &self,
        query: &Query,
        filter: &[Vec<String>],
        limit: usize,
    ) -> Result<Vec<u64>, Error> {
        self.best(query, filter, &|_| true, limit)
    }

    /// The same, for a caller that knows which keys it wants.
    pub fn search_among(
        &self,
        query: &Query,
        wants: impl Fn(u64) -> bool,
        limit: usize,
    ) -> Result<Vec<u64>, Error> {
        self.best(query, &[], &wants, limit)
    }

    fn best(
        &self,
        query: &Query,
        filter: &[Vec<String>],
        wants: &dyn Fn(u64) -> bool,
        limit: usize,
    ) -> Result<Vec<u64>, Error> {
        let (searcher, skips) = (self.committed.searcher(), query.terms().len() <= FEW_TERMS);
        let layers = self.layers.iter().enumerate().rev().map(|(at, layer)| (Some(at), layer));
        let committed = searcher.segment_readers().iter().map(|segment| (None, segment));
        let segments = Segments(layers.chain(committed).collect());
        for attempt in query.attempts(schema::TEXT) {
            let scoring = EnableScoring::enabled_from_statistics_provider(&segments, &searcher);
            let (weight, mut best) =
                (attempt.weight(scoring)?, Best { limit, skips, ..Best::default() });
            for &(layer, segment) in &segments.0 {
                let is_latest = |key| self.layered.get(&key).map(|(at, _)| *at) == layer;
                best.collect(segment, &*weight, filter, |key| wants(key) && is_latest(key))?;
            }
            if !best.kept.is_empty() {
                return Ok(best.kept.into_sorted_vec().into_iter().map(|(.., key)| key).collect());
            }
        }
        Ok(Vec::new())
    }
}

/// Every segment, with its number if it is a layer.
struct Segments<'a>(Vec<(Option<usize>, &'a SegmentReader)>);

impl Segments<'_> {
    fn sum(&self, of: impl Fn(&SegmentReader) -> tantivy::Result<u64>) -> tantivy::Result<u64> {
        self.0.iter().map(|(_, segment)| of(segment)).sum()
    }
}

impl Bm25StatisticsProvider for Segments<'_> {
    fn total_num_tokens(&self, field: Field) -> tantivy::Result<u64> {
        self.sum(|segment| Ok(segment.inverted_index(field)?.total_num_tokens()))
    }

    fn total_num_docs(&self) -> tantivy::Result<u64> {
        self.sum(|segment| Ok(segment.max_doc().into()))
    }

    fn doc_freq(&self, term: &Term) -> tantivy::Result<u64> {
        self.sum(|segment| Ok(segment.inverted_index(term.field())?.doc_freq(term)?.into()))
    }
}

/// The documents of one segment that have each fact. It stands outside the query, where it would keep
/// tantivy from skipping documents that score too low.
struct Filter(Vec<Vec<SegmentPostings>>);

impl Filter {
    /// Gives nothing if no document of the segment can pass.
    fn open(filter: &[Vec<String>], segment: &SegmentReader) -> tantivy::Result<Option<Self>> {
        let facts = segment.inverted_index(schema::FACTS)?;
        let read = |fact: &String| {
            let term = Term::from_field_text(schema::FACTS, fact);
            facts.read_postings(&term, IndexRecordOption::Basic).transpose()
        };
        let lists = filter.iter().map(|any| any.iter().filter_map(read).collect());
        let lists: Vec<Vec<_>> = lists.collect::<Result<_, _>>()?;
        Ok((!lists.iter().any(Vec::is_empty)).then_some(Self(lists)))
    }

    /// Must be asked in rising order.
    fn admits(&mut self, doc: DocId) -> bool {
        let has = |list: &mut SegmentPostings| list.doc() <= doc && list.seek(doc) == doc;
        self.0.iter_mut().all(|any| any.iter_mut().any(has))
    }
}

/// The best so far. Of equals the first offered wins, so a higher limit only adds to the end.
#[derive(Default)]
struct Best {
    limit: usize,
    /// Whether tantivy is to skip documents that cannot beat them.
    skips: bool,
    offered: usize,
    /// The score's bits, which sort as positive floats do; the turn; the key. The worst is on top.
    kept: BinaryHeap<(Reverse<u32>, usize, u64)>,
}

impl Best {
    fn collect(
        &mut self,
        segment: &SegmentReader,
        weight: &dyn Weight,
        filter: &[Vec<String>],
        wants: impl Fn(u64) -> bool,
    ) -> tantivy::Result<()> {
        let Some(mut filter) = Filter::open(filter, segment)? else { return Ok(()) };
        let keys = schema::keys(segment)?;
        let (skips, mut threshold) = (self.skips, self.threshold());
        let first_threshold = threshold;
        let mut consider = |doc, score| {
            if score > threshold
                && !segment.is_deleted(doc)
                && filter.admits(doc)
                && let Some(key) = keys.first(doc).filter(|&key| wants(key))
            {
                self.offer(score, key);
                threshold = self.threshold();
            }
            threshold
        };
        match skips {
            true => weight.for_each_pruning(first_threshold, segment, &mut consider),
            false => weight.for_each(segment, &mut |doc, score| _ = consider(doc, score)),
        }
    }

    fn offer(&mut self, score: Score, key: u64) {
        self.offered += 1;
        self.kept.push((Reverse(score.to_bits()), self.offered, key));
        if self.kept.len() > self.limit {
            self.kept.pop();
        }
    }

    /// What a document must beat.
    fn threshold(&self) -> Score {
        let worst = self.kept.peek().filter(|_| self.kept.len() == self.limit);
        worst.map_or(Score::MIN, |(Reverse(bits), ..)| Score::from_bits(*bits))
    }
}
